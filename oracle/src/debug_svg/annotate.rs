//! Overlays violations on an SVG.

use kurbo::{Point, Rect, Size};

use super::format_rect;
use super::overlay::{compute_overlay_unit, insert_overlay, measure_label, render_label};
use crate::Violation;
use railcheck_diagram::Severity;
use railcheck_diagram::xml::escape;
use railcheck_import::json::round_to_thousandth;

/// The padding around a violation's box, and the minimum side of a frame, in overlay units.
const FRAME_PADDING: f64 = 8.0;
/// The stroke width of a frame, in overlay units.
const FRAME_STROKE_WIDTH: f64 = 1.5;
/// The number of candidate label positions below a frame.
const MAX_POSITIONS_BELOW: usize = 6;

/// Returns `svg` with a numbered frame around each violation: red for an error, amber for a
/// warning.
///
/// The message is the frame's tooltip. The viewport does not change, so a violation outside it is
/// marked at the nearest edge. If `svg` is not well-formed XML, it is returned unchanged.
///
/// ```
/// use railcheck_diagram::Diagram;
/// use railcheck_oracle::debug_svg::{annotate_svg, render_wireframe};
/// use railcheck_oracle::{Layer, Oracle};
///
/// let diagram = Diagram::builder()
///     .group("qc", (0.0, 0.0, 100.0, 60.0))
///     .group("align", (90.0, 0.0, 200.0, 60.0))
///     .build()?;
/// let result = Oracle::new().run(&[Layer::Layout], &diagram, None);
/// let svg = annotate_svg(&render_wireframe(&diagram), &result.violations);
/// assert!(svg.contains("1 section-overlap"));
/// # Ok::<(), railcheck_diagram::BuildError>(())
/// ```
#[must_use]
pub fn annotate_svg(svg: &str, violations: &[Violation]) -> String {
    if violations.is_empty() {
        return svg.to_owned();
    }
    insert_overlay(svg, "railcheck-violations", |viewport| {
        let boxes = violations.iter().map(|violation| violation.bbox);
        let viewport = viewport.unwrap_or_else(|| boxes.fold(Rect::ZERO, |a, b| a.union(b)));
        let mut overlay = Overlay { viewport, labels: Vec::new() };
        let (frames, labels): (String, String) = violations
            .iter()
            .zip(1..)
            .map(|(violation, number)| overlay.render_violation(violation, number))
            .unzip();
        frames + &labels
    })
}

struct Overlay {
    viewport: Rect,
    /// The boxes of the labels positioned so far.
    labels: Vec<Rect>,
}

impl Overlay {
    /// The number of most recent labels that a new label is tested against.
    const MAX_AVOIDED_LABELS: usize = 64;

    /// Returns the markup of the frame and of the label for `violation`.
    fn render_violation(&mut self, violation: &Violation, number: usize) -> (String, String) {
        let color = match violation.severity {
            Severity::Error => "#d1242f",
            Severity::Warning => "#b45309",
        };
        let unit = compute_overlay_unit(self.viewport);
        let padded_bounds = violation.bbox.inflate(FRAME_PADDING * unit, FRAME_PADDING * unit);
        let frame = self.clamp_to_viewport(
            padded_bounds.origin(),
            padded_bounds.intersect(self.viewport).size(),
            FRAME_PADDING * unit,
        );
        let title = format!("<title>{}</title>", escape(&violation.to_string()));
        let width = round_to_thousandth(FRAME_STROKE_WIDTH * unit);
        let style = format!("fill:{color};fill-opacity:0.12;stroke:{color};stroke-width:{width}");

        let text = format!("{number} {}", violation.rule);
        let label = self.position_label(frame, measure_label(&text, unit));
        (
            format!("<g>{title}{}</g>\n", format_rect(frame, &style)),
            format!("<g>{title}{}</g>\n", render_label(&text, label, color, unit)),
        )
    }

    /// Positions a label above `frame` if it fits, and otherwise at the first free position below
    /// it.
    fn position_label(&mut self, frame: Rect, size: Size) -> Rect {
        let below = std::iter::successors(Some(frame.y1), |y| Some(y + size.height))
            .take(MAX_POSITIONS_BELOW);
        let above = Some(frame.y0 - size.height).filter(|&y| y >= self.viewport.y0);
        let box_at_y = |y| self.clamp_to_viewport(Point::new(frame.x0, y), size, 0.0);
        let recent = self.labels.iter().rev().take(Self::MAX_AVOIDED_LABELS);
        let is_free =
            |label: &Rect| recent.clone().all(|other| other.intersect(*label).is_zero_area());
        let label = above
            .into_iter()
            .chain(below)
            .map(box_at_y)
            .find(is_free)
            .unwrap_or(box_at_y(frame.y0));
        self.labels.push(label);
        label
    }

    /// Returns a box with sides of at least `min_side`, translated into the viewport.
    fn clamp_to_viewport(&self, origin: Point, size: Size, min_side: f64) -> Rect {
        let (viewport, size) = (self.viewport, size.max(Size::new(min_side, min_side)));
        let x = origin.x.min(viewport.x1 - size.width).max(viewport.x0);
        let y = origin.y.min(viewport.y1 - size.height).max(viewport.y0);
        Rect::from_origin_size((x, y), size)
    }
}

#[cfg(test)]
mod tests {
    use roxmltree::{Document, Node};

    use super::*;
    use crate::GuardError;

    const SPECIAL_CHARS: &str = "</title><script>\"&\u{1}";

    fn create_violation(bbox: Rect) -> Violation {
        Violation {
            bbox,
            ..GuardError { phase: "p", guard: "g", detail: SPECIAL_CHARS.into() }.into()
        }
    }

    fn parse_rects(svg: &str) -> Vec<Rect> {
        let document = Document::parse(svg).unwrap();
        let rects = document.descendants().filter(|node| node.has_tag_name("rect"));
        let parse_rect = |node: Node| {
            let [x, y, width, height] = ["x", "y", "width", "height"]
                .map(|name| node.attribute(name).unwrap().parse::<f64>().unwrap());
            Rect::new(x, y, x + width, y + height)
        };
        rects.map(parse_rect).collect()
    }

    #[test]
    fn frames_are_clamped_to_the_viewport_and_labels_do_not_overlap() {
        let inside = create_violation(Rect::new(50.0, 50.0, 70.0, 60.0));
        let violations =
            [inside.clone(), inside, create_violation(Rect::new(900.0, -90.0, 910.0, -80.0))];
        for size in [r#"viewBox="0,0 400 200" width="9""#, r#"width="400px" height="200""#] {
            let rects = parse_rects(&annotate_svg(
                &format!("<svg {size}></svg><!-- </a> -->"),
                &violations,
            ));
            assert_eq!(rects[0], Rect::new(42.0, 42.0, 78.0, 68.0));
            assert_eq!(rects[2], Rect::new(392.0, 0.0, 400.0, 8.0));
            assert!(rects[3].y1 <= 42.01 && rects[4].y0 >= 68.0 && rects[5].y0 >= 8.0);
        }
    }

    #[test]
    fn message_is_escaped() {
        let svg = annotate_svg("<svg></svg>", &[create_violation(Rect::ZERO)]);
        let document = Document::parse(&svg).unwrap();
        let title = document.descendants().find(|node| node.has_tag_name("title")).unwrap();
        assert!(title.text().unwrap().ends_with("</title><script>\"& "));
    }

    #[test]
    fn svg_without_violations_or_closing_tag_is_unchanged() {
        assert_eq!(annotate_svg("<svg></svg>", &[]), "<svg></svg>");
        for svg in ["<svg", "<svg/>", "<!-- </a> --><svg/>"] {
            assert_eq!(annotate_svg(svg, &[create_violation(Rect::ZERO)]), svg);
        }
    }
}
