use kurbo::Shape;
use railcheck_diagram::geometry::build_square;
use railcheck_diagram::{Geometry, NodeId, Side, Vertex};

use crate::analysis::{EdgePath, EdgePaths, NodeShapes};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "corner-attachment",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::OptIn, Need::Graph, Need::Paths],
    summary: "An edge meets a box near a corner, or a diamond away from its vertices. Off by \
              default.",
    doc: "The attachment looks accidental. An edge with a bend must avoid the outer 15% of a \
          side, and a straight one the last 3 px. At a diamond, an edge must end within 8 px of \
          a vertex.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.node("a", (0.0, 60.0, 40.0, 80.0)).node("b", (80.0, 0.0, 140.0, 40.0));
            builder.edge("a", "b", [(20.0, 60.0), (20.0, y), (80.0, y)])
        },
        defects: &[2.0, 5.9, 34.1],
        near_misses: &[6.1, 20.0],
    },
};

/// The minimum distance from a corner at which a straight edge may end, in px.
const MIN_CORNER_DISTANCE_PX: f64 = 3.0;
/// The maximum distance from a vertex of a diamond at which an edge may end, in px.
const MAX_VERTEX_DISTANCE_PX: f64 = 8.0;
/// The fractions of its bounding box that a diamond fills, with rounded vertices.
const DIAMOND_FILL_RANGE: std::ops::Range<f64> = 0.45..0.6;

fn check(context: &Context, findings: &mut Findings) {
    for path in context.shared(EdgePaths::new).iter() {
        findings.extend(path.ends.iter().filter_map(|end| {
            let Vertex::Node(node) = end.vertex? else { return None };
            let (distance, location) = check_box(context, path, node, end.tip)
                .map(|distance| (distance, "a corner"))
                .or_else(|| Some((check_diamond(context, node, end.tip)?, "the nearest vertex")))?;
            let description =
                format!("ends {distance:.1} px from {location} of `{}`", context.name(node));
            Some(
                path.build_finding(context, build_square(end.tip, 0.0), description)
                    .on(node)
                    .amount(distance),
            )
        }));
    }
}

/// Returns the distance in px from `tip` to a corner, if `node` is a box and that is too small.
fn check_box(context: &Context, path: &EdgePath, node: NodeId, tip: Point) -> Option<f64> {
    let bounds = context.shared(NodeShapes::new).find_rectangle(context, node)?;
    let axis = Side::find_nearest(bounds, tip).axis().cross();
    let ((start, end), position) = (bounds.get_coords(axis), tip.get_coord(axis));
    let distance = (position - start).min(end - position).max(0.0);
    let fraction =
        if path.segments.len() > 1 { context.tolerances.min_corner_fraction } else { 0.0 };
    (distance < MIN_CORNER_DISTANCE_PX.max(fraction * (end - start))).then_some(distance)
}

/// Returns the distance in px from `tip` to a vertex, if `node` is a diamond and that is too large.
fn check_diamond(context: &Context, node: NodeId, tip: Point) -> Option<f64> {
    let shapes = context.shared(NodeShapes::new);
    let Geometry::Shape { path, .. } = &shapes.get_body(node)?.item(context).geometry else {
        return None;
    };
    let bounds = path.bounding_box();
    let vertices = Side::ALL.map(|side| side.to_segment(bounds).midpoint());
    let is_on_outline = |&point: &Point| {
        shapes
            .measure_depth(context, node, point)
            .is_some_and(|depth| depth > -MIN_CORNER_DISTANCE_PX)
    };
    let is_diamond = DIAMOND_FILL_RANGE.contains(&(path.area().abs() / bounds.area()))
        && vertices.iter().all(is_on_outline);
    let distance = vertices.iter().map(|vertex| vertex.distance(tip)).fold(f64::INFINITY, f64::min);
    (is_diamond && distance > MAX_VERTEX_DISTANCE_PX).then_some(distance)
}
