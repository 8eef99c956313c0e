use railcheck_diagram::geometry::{compute_segment_bounds, compute_segment_distance};
use railcheck_diagram::{Side, Vertex};

use crate::analysis::routing_style::RoutingStyle;
use crate::analysis::{EdgePath, EdgePaths, NodeShapes};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "port-direction",
    layers: &[Layer::Route, Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Graph, Need::Paths],
    summary: "An edge leaves a port inward, or an orthogonal edge leaves a node along its side.",
    doc: "An edge that leaves a port inward runs through the node, and the port appears \
          unconnected. An edge that leaves along the side has its arrowhead on the outline, \
          which is a warning. The ports of a group are exempt, because edges pass them in both \
          directions.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.node("a", (0.0, 0.0, 40.0, 30.0)).node("b", (100.0, 0.0, 160.0, 30.0));
            builder.node_port("a", "out", Side::Right, (40.0, 12.0, 46.0, 18.0));
            builder.edge(
                "a",
                "b",
                [(46.0, 15.0), (x, 15.0), (x, 45.0), (130.0, 45.0), (130.0, 30.0)],
            );
            builder.source_port("out")
        },
        defects: &[25.0],
        near_misses: &[60.0],
    },
};

/// The cosine with a side's outward normal below which an edge leaves inward.
const MAX_INWARD_COSINE: f64 = -0.5;
/// The absolute cosine with a side's normal below which an edge leaves along the side.
const MAX_TANGENT_COSINE: f64 = 0.1;
/// The maximum distance at which an end counts as on a side, in px.
const MAX_SIDE_DISTANCE_PX: f64 = 1.0;

fn check(context: &Context, findings: &mut Findings) {
    for path in context.shared(EdgePaths::new).iter() {
        findings.extend((0..2).filter_map(|end_index| {
            let inward_side = find_inward_port_side(context, path, end_index);
            let side = inward_side.or_else(|| find_tangent_side(context, path, end_index))?;
            let (vertex, side) = (path.ends[end_index].vertex?, side.name());
            let description = match inward_side {
                Some(_) => {
                    format!("leaves a port on the {side} of `{}` inward", context.name(vertex))
                }
                None => format!("ends along the {side} side of `{}`", context.name(vertex)),
            };
            let bbox = compute_segment_bounds(path.iter_from_end(end_index).next()?.0);
            Some(
                path.build_finding(context, bbox, description)
                    .on(vertex)
                    .warning_if(inward_side.is_none()),
            )
        }));
    }
}

/// Returns the side of the port at `end_index`, if `path` runs from that port into its node.
pub(super) fn find_inward_port_side(
    context: &Context,
    path: &EdgePath,
    end_index: usize,
) -> Option<Side> {
    let end = &path.ends[end_index];
    let port = &context.model.node_ports[end.port?];
    let Vertex::Node(node) = port.owner else { return None };
    let bounds = context.model[node].bounds;
    let side = Side::find_nearest(bounds, port.bounds.center());
    let (segment, _) = path.iter_from_end(end_index).next()?;
    let enters_node = bounds.inset(-MAX_SIDE_DISTANCE_PX).overlaps(compute_segment_bounds(segment));
    (enters_node && -end.direction.dot(side.outward_normal()) < MAX_INWARD_COSINE).then_some(side)
}

fn find_tangent_side(context: &Context, path: &EdgePath, end_index: usize) -> Option<Side> {
    let end = &path.ends[end_index];
    let Vertex::Node(node) = end.vertex? else { return None };
    let (segment, true) = path.iter_from_end(end_index).next()? else { return None };
    // In an SVG, a stroke on the outline is invisible without an arrowhead.
    let is_visible = end.arrow_length.is_some() || context.profile.origin == Origin::Layout;
    if !is_visible || segment.p1.distance(end.tip) < context.tolerances.terminal_length {
        return None;
    }
    let bounds = context.shared(NodeShapes::new).find_rectangle(context, node)?;
    let inner_point = end.tip - end.direction * context.tolerances.terminal_length;
    let side = Side::find_nearest(bounds, inner_point);
    let is_on_side =
        |point| compute_segment_distance(side.to_segment(bounds), point) <= MAX_SIDE_DISTANCE_PX;

    let is_tangent = end.direction.dot(side.outward_normal()).abs() < MAX_TANGENT_COSINE
        && is_on_side(end.tip)
        && is_on_side(inner_point);
    (is_tangent && context.shared(RoutingStyle::new).expects_orthogonal(context, path))
        .then_some(side)
}
