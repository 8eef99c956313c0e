//! The user-agent style sheet and presentational attributes of HTML, from the "Rendering" chapter
//! of the HTML Standard.

use crate::svg::element::{Element, get_tag};

const XHTML_NAMESPACE: &str = "http://www.w3.org/1999/xhtml";
/// The font sizes of `<font size="1">` to `<font size="7">`.
const LEGACY_FONT_SIZES: [&str; 7] = ["10px", "13px", "16px", "18px", "24px", "32px", "48px"];
const DEFAULT_LEGACY_FONT_SIZE: i64 = 3;

pub(crate) fn is_html(element: Element) -> bool {
    element.tag_name().namespace() == Some(XHTML_NAMESPACE)
}

/// Iterates over the property names and values that apply to the HTML `element` before any author
/// style.
pub(crate) fn iter_html_defaults(element: Element<'_>) -> impl Iterator<Item = (&str, &str)> {
    let tag = get_tag(element);
    let hints = element.attributes().filter_map(move |attribute| {
        let value = attribute.value();
        Some(match (tag, attribute.name()) {
            ("font", "face") => ("font-family", value),
            ("font", "size") => ("font-size", parse_legacy_font_size(value)?),
            ("table", "align") if value == "center" => ("margin", "0 auto"),
            ("table", "cellspacing") => ("border-spacing", value),
            ("table" | "img", "align") => return None,
            (_, "align") => ("text-align", value),
            (_, "valign") => ("vertical-align", value),
            (_, "dir") => ("direction", value),
            (_, "hidden") => ("display", "none"),
            ("table" | "td" | "th" | "img" | "svg", name @ ("width" | "height")) => (name, value),
            _ => return None,
        })
    });
    get_tag_defaults(tag).split(';').filter_map(|pair| pair.split_once(':')).chain(hints)
}

fn get_tag_defaults(tag: &str) -> &'static str {
    match tag {
        "html" | "div" | "li" | "dt" | "section" | "article" | "header" | "footer" | "main"
        | "nav" | "aside" | "figcaption" | "details" | "summary" | "form" => "display:block",
        "head" | "style" | "script" | "title" | "template" | "annotation" => "display:none",
        "body" => "display:block;margin:8px",
        "p" | "dl" => "display:block;margin:1em 0",
        "ul" | "ol" => "display:block;margin:1em 0;padding-left:40px",
        "dd" => "display:block;margin-left:40px",
        "blockquote" | "figure" => "display:block;margin:1em 40px",
        "center" | "caption" => "display:block;text-align:center",
        "hr" => "display:block;margin:.5em auto;border:1px inset gray",
        "pre" => "display:block;margin:1em 0;white-space:pre;font-family:monospace",
        "h1" => "display:block;margin:.67em 0;font-size:2em;font-weight:bold",
        "h2" => "display:block;margin:.83em 0;font-size:1.5em;font-weight:bold",
        "h3" => "display:block;margin:1em 0;font-size:1.17em;font-weight:bold",
        "h4" => "display:block;margin:1.33em 0;font-weight:bold",
        "h5" => "display:block;margin:1.67em 0;font-size:.83em;font-weight:bold",
        "h6" => "display:block;margin:2.33em 0;font-size:.67em;font-weight:bold",
        "table" => "display:table;box-sizing:border-box;border-spacing:2px",
        "thead" | "tbody" | "tfoot" => "display:table-row-group",
        "tr" => "display:table-row",
        "td" => "display:table-cell;padding:1px;vertical-align:middle",
        "th" => {
            "display:table-cell;padding:1px;vertical-align:middle;font-weight:bold;text-align:center"
        }
        "img" | "svg" | "button" => "display:inline-block",
        "b" | "strong" => "font-weight:bold",
        "i" | "em" | "cite" | "var" | "dfn" => "font-style:italic",
        "code" | "kbd" | "samp" | "tt" => "font-family:monospace",
        "u" | "ins" => "text-decoration:underline",
        "s" | "strike" | "del" => "text-decoration:line-through",
        "small" => "font-size:smaller",
        "big" => "font-size:larger",
        "sub" => "font-size:smaller;vertical-align:sub",
        "sup" => "font-size:smaller;vertical-align:super",
        "nobr" => "white-space:nowrap",
        _ => "",
    }
}

fn parse_legacy_font_size(value: &str) -> Option<&'static str> {
    let base = if value.starts_with(['+', '-']) { DEFAULT_LEGACY_FONT_SIZE } else { 0 };
    let size = base + i64::from(value.trim_end_matches("px").parse::<i32>().ok()?);
    Some(LEGACY_FONT_SIZES[usize::try_from(size.clamp(1, 7) - 1).ok()?])
}
