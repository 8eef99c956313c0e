use railcheck_diagram::Routing;
use railcheck_diagram::geometry::compute_segment_bounds;

use super::near_horizontal::has_right_angle;
use crate::analysis::EdgePaths;
use crate::analysis::routing_style::{MAX_CORNER_LENGTH_PX, RoutingStyle, is_axis_aligned};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "non-orthogonal-segment",
    layers: &[Layer::Route, Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Graph, Need::Paths],
    summary: "A segment of an orthogonal layout is neither horizontal nor vertical.",
    doc: "The router has not produced the style that was requested. It is an error if the layout \
          declares orthogonal routing. If it declares no style, five orthogonal edges for each \
          other edge show one; a long diagonal in an otherwise orthogonal edge is then a \
          warning. `near-horizontal` reports a slight slope in a layout.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.node("a", (0.0, 0.0, 40.0, 30.0)).node("b", (120.0, 50.0, 160.0, 80.0));
            builder.edge("a", "b", [(40.0, 15.0), (90.0 - x, 15.0), (90.0, 65.0), (120.0, 65.0)]);
            builder.routing(Routing::Orthogonal)
        },
        defects: &[25.0, 1.1],
        near_misses: &[0.0, 0.9],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let style = context.shared(RoutingStyle::new);
    for path in context.shared(EdgePaths::new).iter() {
        let edge = &context.model.edges[path.edge_index];
        let is_declared = edge.routing == Some(Routing::Orthogonal);
        // Without a declaration, an edge that is diagonal throughout is drawn so on purpose.
        if !style.expects_orthogonal(context, path)
            || !is_declared && !path.iter_straight_segments().any(is_axis_aligned)
        {
            continue;
        }
        let diagonals = path.iter_straight_segments().filter(|&segment| !is_axis_aligned(segment));
        findings.extend(diagonals.filter_map(|segment| {
            let bbox = compute_segment_bounds(segment);
            let slope = bbox.size().min_side() / bbox.size().max_side();
            let is_slight = slope <= context.tolerances.drift_slope;
            let is_chamfer = segment.length() <= MAX_CORNER_LENGTH_PX;
            if is_slight && edge.route.is_some() && has_right_angle(path)
                || (is_chamfer || is_slight) && !is_declared
            {
                return None;
            }
            let angle = slope.atan().to_degrees();
            let description =
                format!("has a segment {angle:.0}° off its axis in an orthogonal layout");
            Some(
                path.build_finding(context, bbox, description)
                    .amount(angle)
                    .warning_if(!is_declared || is_slight),
            )
        }));
    }
}
