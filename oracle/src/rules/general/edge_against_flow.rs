use itertools::Itertools;
use railcheck_diagram::geometry::compute_axis_overlap;
use railcheck_diagram::{FlowDirection, Side};

use crate::analysis::cycles::{find_common_group, find_cyclic_edges};
use crate::analysis::routing_style::MIN_CONVENTION_RATIO;
use crate::analysis::{EdgePath, EdgePaths};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "edge-against-flow",
    layers: &[Layer::Layout, Layer::Render],
    severity: Severity::Warning,
    needs: &[Need::Graph, Need::Paths],
    summary: "An edge that is on no cycle runs against the direction of the layout.",
    doc: "Its target appears to precede its source. Exempt are edges on a cycle of nodes or of \
          groups, and edges marked as backward. If no direction is declared, five edges in one \
          direction for each other edge show one; only an edge that leaves and arrives in that \
          direction, and so doubles back, is then reported.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.edit(|diagram| diagram.model.flow = Some(FlowDirection::Right));
            builder.node("a", (80.0, 0.0, 120.0, 30.0)).node("b", (x, 60.0, x + 40.0, 90.0));
            builder.edge(
                "a",
                "b",
                [(100.0, 30.0), (100.0, 45.0), (x + 20.0, 45.0), (x + 20.0, 60.0)],
            )
        },
        defects: &[0.0, 39.0],
        near_misses: &[41.0, 160.0],
    },
};

/// The minimum cosine between an end of an edge and a direction that it follows.
const MIN_ALIGNED_COSINE: f64 = 0.99;

fn check(context: &Context, findings: &mut Findings) {
    let (model, paths) = (context.model, context.shared(EdgePaths::new));
    let is_cyclic = find_cyclic_edges(model);
    let paths =
        paths.iter().filter(|path| !is_cyclic[path.edge_index] && !path.is_backward).collect_vec();
    let default_flow =
        model.flow.or_else(|| context.input_graph?.model.flow.filter(|_| model.groups.is_empty()));
    // Without the members of the groups, a cycle of groups cannot be found.
    let has_known_members =
        model.groups.is_empty() || model.nodes.iter().any(|node| node.group.is_some());
    let observed_flow = Side::ALL.into_iter().map(FlowDirection::from_end_side).find(|&flow| {
        let count = paths.iter().filter(|path| measure_advance(context, path, flow) > 0.0).count();
        has_known_members && count >= MIN_CONVENTION_RATIO * (paths.len() - count)
    });
    findings.extend(paths.iter().filter_map(|path| {
        let common_group = find_common_group(model, [path.ends[0].vertex?, path.ends[1].vertex?]);
        let declared_flow =
            model.ancestors(common_group).find_map(|group| model[group].flow).or(default_flow);
        let flow = declared_flow.or(observed_flow.filter(|&flow| has_ends_along(path, flow)))?;
        let distance = -measure_advance(context, path, flow);
        (distance > 0.0).then(|| {
            let description =
                format!("runs against the flow, which is to the {}", flow.end_side().name());
            path.build_finding(context, path.bounds(), description).amount(distance)
        })
    }));
}

/// Returns the gap in px from the source to the target along `flow`. It is negative if the target
/// is upstream, and 0 if their extents overlap or are unknown.
fn measure_advance(context: &Context, path: &EdgePath, flow: FlowDirection) -> f64 {
    let bounds = path
        .ends
        .each_ref()
        .map(|end| context.model.get_bounds(end.vertex?).filter(Rect::is_finite));
    let [Some(source), Some(target)] = bounds else { return 0.0 };
    let gap = (-compute_axis_overlap(source, target, flow.axis())).max(0.0);
    gap.copysign((target.center() - source.center()).dot(flow.end_side().outward_normal()))
}

fn has_ends_along(path: &EdgePath, flow: FlowDirection) -> bool {
    let downstream = flow.end_side().outward_normal();
    [-path.ends[0].direction, path.ends[1].direction]
        .iter()
        .all(|direction| direction.dot(downstream) > MIN_ALIGNED_COSINE)
}
