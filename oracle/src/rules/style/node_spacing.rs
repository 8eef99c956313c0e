use kurbo::Axis;
use railcheck_diagram::NodeKind;
use railcheck_diagram::geometry::{compute_axis_overlap, compute_gap_rect, compute_rect_distance};

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "node-spacing",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::OptIn, Need::Roles],
    summary: "Two nodes that face each other are closer than the limit. Off by default.",
    doc: "They leave no space for an edge or a label. The gap is measured between bounding boxes. \
          Diagonal neighbours are exempt, and `node-overlap` reports nodes that overlap.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.node("a", (0.0, 0.0, 60.0, 30.0)).node("b", (x, 10.0, x + 60.0, 40.0))
        },
        defects: &[72.0, 89.9],
        near_misses: &[90.0, 50.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let min_gap = context.tolerances.min_node_spacing;
    let pairs = context.charge_lookups(context.nodes().pairs(min_gap));
    findings.extend(pairs.filter_map(|[(first_box, &first), (second_box, &second)]| {
        let overlaps_on = |axis| compute_axis_overlap(first_box, second_box, axis) > 0.0;
        let is_facing = overlaps_on(Axis::Horizontal) != overlaps_on(Axis::Vertical);
        let is_drawn = [first, second].iter().all(|&id| context.model[id].kind != NodeKind::Hidden);
        let gap = compute_rect_distance(first_box, second_box);
        (is_facing && is_drawn && gap < min_gap).then(|| {
            let (noun, names) =
                (context.profile.node_noun, [first, second].map(|id| context.name(id)));
            let message = format!(
                "{noun}s `{}` and `{}` are {gap:.1} px apart; the minimum is {min_gap} px",
                names[0], names[1]
            );
            let bbox = compute_gap_rect(first_box, second_box);
            Finding::new(bbox, message).on(first).on(second).amount(gap)
        })
    }));
}
