use crate::rules::prelude::*;
use railcheck_diagram::NodeKind;
use railcheck_diagram::geometry::{
    compute_gap_rect, compute_max_protrusion, compute_rect_distance,
};

pub(crate) const RULE: Rule = Rule {
    id: "group-clearance",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::OptIn, Need::Graph, Need::Roles],
    summary: "A node is closer than the limit to another group, or touches its own group's \
              outline. Off by default.",
    doc: "The node appears attached to the frame. `node-in-foreign-group` and \
          `station-outside-section` report a node that crosses it.",
    check,
    example: Example {
        draw: |builder, x| {
            builder
                .group("backend", (0.0, 0.0, 100.0, 60.0))
                .node("client", (x, 15.0, x + 50.0, 45.0))
        },
        defects: &[110.0, 129.9, 1.0],
        near_misses: &[130.1, 25.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (min_gap, border_gap) =
        (context.tolerances.min_group_clearance, context.tolerances.border_gap);
    let nodes =
        context.nodes().iter().filter(|&(_, &node)| context.model[node].kind != NodeKind::Hidden);
    for (node_bounds, &node) in nodes {
        let groups = context.charge_lookups(context.groups().near(node_bounds.inset(min_gap)));
        findings.extend(groups.filter_map(|(group_bounds, &group)| {
            let (gap, limit) = if group_bounds.contains(node_bounds.center()) {
                (compute_max_protrusion(node_bounds, group_bounds).abs(), border_gap)
            } else {
                (compute_rect_distance(node_bounds, group_bounds), min_gap)
            };
            (gap < limit).then(|| {
                let message = format!(
                    "`{}` is {gap:.1} px from the outline of `{}`",
                    context.name(node),
                    context.name(group)
                );
                Finding::new(compute_gap_rect(node_bounds, group_bounds), message)
                    .on(node)
                    .on(group)
                    .amount(gap)
            })
        }));
    }
}
