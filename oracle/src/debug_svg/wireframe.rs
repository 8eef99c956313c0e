//! Renders a diagram as a wireframe, for layouts that have no SVG.

use itertools::Itertools;
use kurbo::{Affine, BezPath, PathEl, Point, Rect};

use super::format_rect;
use railcheck_diagram::xml::escape;
use railcheck_diagram::{Diagram, ElementRef, Geometry, Node, NodeKind, Role, SceneItem};
use railcheck_import::json::round_to_thousandth;

const LINE_COLORS: [&str; 6] = ["#1b9e77", "#4f6bd8", "#c49000", "#9a4fc4", "#1499c4", "#a6612d"];

/// The minimum width of the view box in px, so that an annotation label fits.
const MIN_WIDTH: f64 = 200.0;
/// How far the view box may extend beyond the canvas, as a fraction of the canvas's longest side.
const MAX_OVERFLOW_FRACTION: f64 = 0.25;
/// The margin around the content, in px.
const MARGIN: f64 = 8.0;
/// The padding that makes a port's box visible, in px.
const PORT_PADDING: f64 = 3.0;
/// A node with a side shorter than this, in px, has its id below it instead of inside it.
const MIN_NODE_SIZE_FOR_ID: f64 = 16.0;
/// The baseline of an id below the node's bottom edge, and below the node's centre, in px.
const OUTER_ID_OFFSET: f64 = 9.0;
const INNER_ID_OFFSET: f64 = 3.0;

/// Renders the scene items of `diagram`, its ports and the ids of its unlabelled nodes as SVG.
///
/// The canvas is white. Items outside it are shown on a grey background.
#[must_use]
pub fn render_wireframe(diagram: &Diagram) -> String {
    let (model, canvas) = (&diagram.model, diagram.canvas.abs());
    let mut items =
        diagram.scene.items.iter().filter(|item| item.bounds().is_finite()).collect_vec();
    let max_overflow = canvas.size().max_side() * MAX_OVERFLOW_FRACTION;
    let content_bounds =
        items.iter().fold(canvas, |content_bounds, item| content_bounds.union(item.bounds()));
    let visible_bounds = content_bounds
        .intersect(canvas.inflate(max_overflow, max_overflow))
        .inflate(MARGIN, MARGIN);
    let view_box =
        visible_bounds.union(Rect::from_center_size(visible_bounds.center(), (MIN_WIDTH, 0.0)));
    // A layout has no paint order, so group boxes are painted first, then routes, then other items.
    items.sort_by_key(|item| (item.role != Role::GroupBox, item.role != Role::Route));

    let [x, y, width, height] =
        [view_box.x0, view_box.y0, view_box.width(), view_box.height()].map(round_to_thousandth);
    let svg_start = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" width="{width}" height="{height}" font-family="Arial, Helvetica, sans-serif">"#
    );
    let canvas_color =
        diagram.scene.background.map_or("#fff".to_owned(), |colors| colors.light.to_hex());
    let outer_color = if canvas.contains_rect(content_bounds) { &canvas_color } else { "#ddd" };
    let ports = model
        .ports
        .iter()
        .map(|port| format_rect(port.bounds.inflate(PORT_PADDING, PORT_PADDING), "fill:#333"));
    let is_unlabelled = |node: &&Node| node.label.is_empty() && node.kind != NodeKind::Hidden;
    let mut lines = [
        svg_start,
        format_rect(view_box, &format!("fill:{outer_color}")),
        format_rect(canvas, &format!("fill:{canvas_color}")),
    ]
    .into_iter()
    .chain(items.into_iter().map(render_item))
    .chain(ports)
    .chain(
        model
            .nodes
            .iter()
            .filter(is_unlabelled)
            .filter(|node| node.bounds.is_finite())
            .map(render_node_id),
    );
    lines.join("\n") + "\n</svg>\n"
}

fn render_item(item: &SceneItem) -> String {
    let resolve_color = |default_color: &str| {
        item.colors.map_or(default_color.to_owned(), |colors| colors.light.to_hex())
    };
    match &item.geometry {
        Geometry::Stroke { path, width } => {
            let color = resolve_color(match item.owner {
                Some(ElementRef::Line(line)) => LINE_COLORS[line.0 % LINE_COLORS.len()],
                _ => "#555",
            });
            let (data, width) = (format_path_data(path), round_to_thousandth(*width));
            format!(r#"<path d="{data}" fill="none" stroke="{color}" stroke-width="{width}"/>"#)
        }
        Geometry::Shape { path, .. } => {
            let (fill, stroke) = match item.role {
                Role::GroupBox | Role::LegendBox => ("#88888822", "#999"),
                _ => ("#ffffffcc", "#333"),
            };
            format!(
                r#"<path d="{}" fill="{}" stroke="{stroke}"/>"#,
                format_path_data(path),
                resolve_color(fill)
            )
        }
        Geometry::Text(run) => {
            // `textLength` scales the text to the box that the rules measure, independent of the
            // viewer's font.
            let transform = run.transform * Affine::translate((run.glyph_bounds.x0, 0.0));
            let matrix = transform.as_coeffs().map(round_to_thousandth).iter().join(" ");
            let (size, width, fill) = (
                round_to_thousandth(run.font_size),
                round_to_thousandth(run.glyph_bounds.width()),
                resolve_color("#222"),
            );
            format!(
                r#"<text transform="matrix({matrix})" font-size="{size}" textLength="{width}" lengthAdjust="spacingAndGlyphs" fill="{fill}">{}</text>"#,
                escape(&run.text)
            )
        }
    }
}

/// Renders the id of `node`: inside it if it is large enough, and otherwise below it.
fn render_node_id(node: &Node) -> String {
    let is_small = node.bounds.size().min_side() < MIN_NODE_SIZE_FOR_ID;
    let baseline =
        if is_small { node.bounds.y1 + OUTER_ID_OFFSET } else { node.center().y + INNER_ID_OFFSET };
    let (x, y, id) =
        (round_to_thousandth(node.center().x), round_to_thousandth(baseline), escape(&node.id));
    format!(r##"<text x="{x}" y="{y}" font-size="8" text-anchor="middle" fill="#666">{id}</text>"##)
}

fn format_path_data(path: &BezPath) -> String {
    let format_command = |command: char, points: &[Point]| {
        let mut numbers = points
            .iter()
            .flat_map(|point| [round_to_thousandth(point.x), round_to_thousandth(point.y)]);
        format!("{command}{}", numbers.join(" "))
    };
    let commands = path.iter().map(|element| match element {
        PathEl::MoveTo(to) => format_command('M', &[to]),
        PathEl::LineTo(to) => format_command('L', &[to]),
        PathEl::QuadTo(control, to) => format_command('Q', &[control, to]),
        PathEl::CurveTo(first, second, to) => format_command('C', &[first, second, to]),
        PathEl::ClosePath => format_command('Z', &[]),
    });
    commands.collect()
}
