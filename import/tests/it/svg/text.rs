//! SVG text and HTML labels are laid out as in a browser.

use itertools::Itertools;
use railcheck_diagram::{Geometry, Limitation, Role, SceneItem, TextRun};
use railcheck_import::svg::read_svg;
use rstest::rstest;

use super::wrap_in_svg;

fn wrap_in_label(attributes: &str, html: &str) -> String {
    wrap_in_svg(&format!(
        r#"<foreignObject {attributes}><div xmlns="http://www.w3.org/1999/xhtml">{html}</div></foreignObject>"#
    ))
}

fn read_runs(svg: &str) -> Vec<TextRun> {
    let items = read_svg(svg).unwrap().scene.items.into_iter();
    let runs = items.filter_map(|item| match item.geometry {
        Geometry::Text(run) => Some(run),
        _ => None,
    });
    runs.collect()
}

/// `tests/browser/svg_reader.test.js` compares the same files with Chromium.
#[rstest]
#[case::svg_text("svg_text", include_str!("../../fixtures/browser/svg_text.svg"))]
#[case::html_labels("html_labels", include_str!("../../fixtures/browser/html_labels.svg"))]
fn lines_have_the_bounds_that_a_browser_gives(#[case] name: &str, #[case] svg: &str) {
    let format_item = |item: &SceneItem| {
        let text = if let Geometry::Text(run) = &item.geometry { &run.text } else { "(fill)" };
        format!("{:.0} {text}", item.bounds())
    };
    insta::assert_snapshot!(
        name,
        read_svg(svg).unwrap().scene.items.iter().map(format_item).join("\n")
    );
}

#[rstest]
#[case::at_spaces(60, "Mark <b>duplicate</b> reads", "Mark|duplicate|reads")]
#[case::forced(200, "one<br>two&nbsp;three", "one|two\u{a0}three")]
#[case::after_hyphen(30, "well-known", "well-|known")]
#[case::not_in_a_path(10, "a/b/c", "a/b/c")]
#[case::between_ideographs(25, "比对比对", "比对|比对")]
#[case::no_wrap(10, "<nobr>one two</nobr>", "one two")]
fn html_lines_break(#[case] width: u8, #[case] html: &str, #[case] expected_lines: &str) {
    let svg = wrap_in_label(&format!(r#"width="{width}" height="90" overflow="visible""#), html);
    assert_eq!(read_runs(&svg).iter().map(|run| &run.text).join("|"), expected_lines);
}

#[rstest]
#[case::fits(r#"width="60" height="12""#, 0.0, 10)]
#[case::last_glyphs(r#"width="48" height="12" style="white-space: nowrap""#, 12.0, 8)]
#[case::last_line(r#"width="36" height="12""#, 24.0, 6)]
#[case::visible_overflow(r#"width="36" height="12" style="overflow: visible""#, 0.0, 6)]
fn foreign_object_cuts_off_text(
    #[case] attributes: &str,
    #[case] expected_hidden_width: f64,
    #[case] expected_glyph_count: usize,
) {
    let html = r#"<span style="font: 9.99px Courier">HHHHHH&#x200b;HHHH</span>"#;
    let layout = read_runs(&wrap_in_label(attributes, html)).remove(0).layout;
    assert!((layout.hidden_width - expected_hidden_width).abs() < 0.1, "{layout:?}");
    assert_eq!(layout.glyph_boxes.len(), expected_glyph_count);
}

#[rstest]
#[case::metric_compatible("Helvetica, Verdana", None)]
#[case::unavailable("'Trebuchet MS', Arial", Some("Trebuchet MS"))]
fn substituted_font_is_recorded(#[case] families: &str, #[case] missing_family: Option<&str>) {
    let svg = wrap_in_svg(&format!(r#"<text y="20" font-family="{families}">label</text>"#));
    assert_eq!(read_runs(&svg)[0].layout.font_substituted, missing_family.is_some());
    let expected = missing_family.map(|family| Limitation::MissingFont(family.into()));
    assert_eq!(read_svg(&svg).unwrap().limitations.first(), expected.as_ref());
}

#[test]
fn label_background_is_a_decoration_behind_the_text() {
    let html = r#"<span style="background: red; padding: 0 5px">a</span>"#;
    let items = read_svg(&wrap_in_label(r#"width="90" height="20""#, html)).unwrap().scene.items;
    assert_eq!(items[0].role, Role::Decoration);
    assert_eq!(format!("{:.0}", items[0].bounds().size()), "(16×11)");
}

#[test]
fn deeply_nested_inline_blocks_are_laid_out() {
    let open = r#"<div style="display: inline-block"><div style="display: flex">"#.repeat(100);
    let html = format!("{open}deep{}", "</div>".repeat(200));
    assert_eq!(read_runs(&wrap_in_label(r#"width="90" height="20""#, &html))[0].text, "deep");
}

#[rstest]
#[case::unknown("Nonesuch", "Times")]
#[case::commonly_installed("Verdana", "Arial")]
#[case::emoji_font("Nonesuch, Segoe UI Emoji", "Times")]
#[case::monospace("Menlo", "Courier")]
fn unavailable_family_is_measured_with_a_substitute(
    #[case] families: &str,
    #[case] substitute: &str,
) {
    let [actual, expected] = [families, substitute].map(|families| {
        let svg = wrap_in_svg(&format!(r#"<text y="20" font-family="{families}">label</text>"#));
        read_runs(&svg)[0].glyph_bounds
    });
    assert_eq!(actual, expected);
}
