use railcheck_diagram::geometry::{build_square, compute_max_protrusion, compute_rect_distance};
use railcheck_diagram::{Geometry, NodeId, Role, Vertex};

use crate::analysis::{EdgePath, EdgePaths, NodeShapes, PathEnd, describe_element};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "endpoint-inside-node",
    layers: &[Layer::Route, Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Graph, Need::Paths],
    summary: "An edge ends inside its node, and not at the outline.",
    doc: "The arrowhead is hidden, or the edge runs into the node's text. The same applies to an \
          edge that ends at a group. Exempt are an edge to the centre without an arrowhead, an \
          end that an opaque node covers, and an end at a port. It is a warning in a hand-drawn \
          SVG and at a node with several fields, where the edge may point at one of them.",
    check,
    example: Example {
        draw: |builder, depth| {
            builder.node("a", (0.0, 0.0, 40.0, 30.0)).node("b", (100.0, 0.0, 160.0, 30.0));
            builder.edge("a", "b", [(40.0, 15.0), (100.0 + depth, 15.0)])
        },
        defects: &[14.0, 4.1],
        near_misses: &[3.9, 30.0],
    },
};

/// The multiple of the `endpoint_depth` tolerance from which a depth is an error.
const ERROR_FACTOR: f64 = 1.75;
/// The maximum distance at which an end counts as at a node's centre, a port or a field, in px.
const MAX_CONTACT_DISTANCE_PX: f64 = 2.0;

fn check(context: &Context, findings: &mut Findings) {
    let (shapes, max_depth) = (context.shared(NodeShapes::new), context.tolerances.endpoint_depth);
    for path in context.shared(EdgePaths::new).iter() {
        findings.extend(path.ends.iter().filter_map(|end| {
            let vertex = end.vertex?;
            let depth = match vertex {
                Vertex::Node(node) => shapes.measure_depth(context, node, end.tip)?,
                Vertex::Group(group) => -compute_max_protrusion(
                    build_square(end.tip, 0.0),
                    context.model[group].bounds?,
                ),
            };
            if !(depth > max_depth && depth.is_finite()) || is_at_port(context, end) {
                return None;
            }
            let has_fields = match vertex {
                Vertex::Node(node) if is_exempt(context, path, end, node) => return None,
                Vertex::Node(node) => {
                    shapes.iter_items(context, node).filter(|item| item.role.is_text()).count() > 1
                }
                Vertex::Group(_) if context.profile.is_manual() => return None,
                // An edge between a group and its member ends on the inner side of the boundary.
                Vertex::Group(_) => depth <= context.tolerances.route_end,
            };
            let is_legible =
                has_fields || context.profile.is_manual() || depth <= ERROR_FACTOR * max_depth;
            let name = describe_element(context, vertex.into());
            let bbox = Rect::from_points(end.tip, end.tip - end.direction * depth);
            let finding =
                path.build_finding(context, bbox, format!("ends {depth:.1} px inside {name}"));
            Some(finding.on(vertex).amount(depth).warning_if(is_legible))
        }));
    }
}

fn is_at_port(context: &Context, end: &PathEnd) -> bool {
    end.port.is_some_and(|port| {
        let bounds = context.model.node_ports[port].bounds;
        compute_rect_distance(bounds, build_square(end.tip, 0.0)) <= MAX_CONTACT_DISTANCE_PX
    })
}

fn is_exempt(context: &Context, path: &EdgePath, end: &PathEnd, node: NodeId) -> bool {
    let (shapes, bounds) = (context.shared(NodeShapes::new), context.model[node].bounds);
    let is_centered =
        end.arrow_length.is_none() && end.tip.distance(bounds.center()) <= MAX_CONTACT_DISTANCE_PX;
    // A divider of a record, a cell of a table, or a port that is drawn inside the node.
    let mut inner_parts = shapes.iter_items(context, node).filter(|item| {
        !matches!(item.geometry, Geometry::Text(_))
            && (item.role != Role::Marker || item.bounds().area() < bounds.area() / 2.0)
            && !item.bounds().inset(MAX_CONTACT_DISTANCE_PX).contains_rect(bounds)
    });
    let site = Rect::from_points(end.point, end.tip).inset(MAX_CONTACT_DISTANCE_PX);
    // In a hand-drawn SVG, any other end may be at an icon that the shape encloses.
    let is_overshoot = end.arrow_length.is_some()
        && !context.model[node].label.is_empty()
        && shapes.find_rectangle(context, node).is_some()
        && shapes.measure_depth(context, node, end.tip) <= Some(context.tolerances.route_end);
    is_centered
        || context.profile.is_manual() && !is_overshoot
        || shapes.covers_stroke(context, node, path.edge_index, end.point)
        || inner_parts.any(|item| item.bounds().overlaps(site))
}
