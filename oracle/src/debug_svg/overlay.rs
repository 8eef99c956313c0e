//! Inserts markup on top of an existing SVG.

use itertools::Itertools;
use kurbo::{Rect, Size};
use railcheck_diagram::text::{self, Font};
use railcheck_diagram::xml::escape;
use railcheck_import::json::round_to_thousandth;
use roxmltree::{Document, Node, ParsingOptions};

use super::format_rect;

/// The display width, in px, at which one overlay unit is one pixel for a large SVG.
const DISPLAY_WIDTH: f64 = 1200.0;
/// The overlay is scaled down for a viewport whose longest side is below this, in user units.
const SMALL_VIEWPORT_SIZE: f64 = 200.0;

/// The font size of a label, in overlay units.
const LABEL_FONT_SIZE: f64 = 9.0;
/// The horizontal padding on each side of a label, in em.
const LABEL_PADDING: f64 = 0.3;
/// The height of a label, in em.
const LABEL_HEIGHT: f64 = 1.3;

/// Returns `svg` with a last child group of `class`, whose content `render_content` builds from the
/// viewport. If `svg` is not well-formed XML or has no closing tag, it is returned unchanged.
pub(super) fn insert_overlay(
    svg: &str,
    class: &str,
    render_content: impl FnOnce(Option<Rect>) -> String,
) -> String {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let Ok(document) = Document::parse_with_options(svg, options) else { return svg.to_owned() };
    let root = document.root_element();
    let closing_tag =
        svg[..root.range().end].rfind("</").filter(|&offset| offset > root.range().start);
    let Some(end) = closing_tag else { return svg.to_owned() };
    let ((before, after), content) = (svg.split_at(end), render_content(parse_viewport(root)));
    let group_start = format!(r#"<g xmlns="http://www.w3.org/2000/svg" class="{class}">"#);
    format!("{before}{group_start}\n{content}</g>\n{after}")
}

/// Returns the overlay unit in user units: about one screen pixel at a typical display size.
pub(super) fn compute_overlay_unit(viewport: Rect) -> f64 {
    let longest_side = viewport.size().max_side();
    (longest_side / DISPLAY_WIDTH).max((longest_side / SMALL_VIEWPORT_SIZE).min(1.0))
}

fn compute_font_size(unit: f64) -> f64 {
    round_to_thousandth(LABEL_FONT_SIZE * unit)
}

/// Returns the size of the label `text`, for the overlay unit `unit`.
pub(super) fn measure_label(text: &str, unit: f64) -> Size {
    let width = text::measure_advance(text, Font::SANS_BOLD) + 2.0 * LABEL_PADDING;
    Size::new(width, LABEL_HEIGHT) * compute_font_size(unit)
}

/// Renders `text` in white on a box of `color` at `bounds`.
pub(super) fn render_label(text: &str, bounds: Rect, color: &str, unit: f64) -> String {
    let (size, text) = (compute_font_size(unit), escape(text));
    let [x, y] = [bounds.x0 + LABEL_PADDING * size, bounds.y0 + size].map(round_to_thousandth);
    let font = format!("font:bold {size}px Arial,Helvetica,sans-serif;text-anchor:start");
    let background = format_rect(bounds, &format!("fill:{color};stroke:none"));
    format!(
        r#"{background}<text x="{x}" y="{y}" style="fill:#fff;stroke:none;{font}">{text}</text>"#
    )
}

/// Parses the visible area, in the user units of `root`.
fn parse_viewport(root: Node) -> Option<Rect> {
    let parse_numbers = |name| {
        let tokens = root.attribute(name).unwrap_or_default().split([' ', ',', '\n', '\t']);
        tokens.filter_map(|token| token.trim_end_matches("px").parse::<f64>().ok())
    };
    let parse_size =
        || Some((0.0, 0.0, parse_numbers("width").next()?, parse_numbers("height").next()?));
    let (x, y, width, height) = parse_numbers("viewBox").collect_tuple().or_else(parse_size)?;
    Some(Rect::new(x, y, x + width, y + height))
        .filter(|viewport| viewport.is_finite() && viewport.area() > 0.0)
}
