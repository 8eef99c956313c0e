use kurbo::Axis;
use railcheck_diagram::geometry::{build_square, compute_axis_overlap};
use railcheck_diagram::{ElementRef, FlowDirection, NodeId};

use crate::analysis::Adjacency;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "unbalanced",
    layers: &[Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::Metro],
    summary: "A section's only column is off centre, or a diamond's fork and join are not aligned.",
    doc: "Both look asymmetric. A column is centred if its markers are, with or without their \
          labels and icons. Vertical sections, and sections with a port on the cross axis, are \
          exempt.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.metro().group("qc", (0.0, 0.0, 140.0, 50.0)).flow(FlowDirection::Right);
            builder.station("a", (x, 25.0)).inside("qc")
        },
        defects: &[25.0, 80.1],
        near_misses: &[80.0, 60.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    check_column_centering(context, findings);
    check_diamond_alignment(context, findings);
}

fn check_column_centering(context: &Context, findings: &mut Findings) {
    let (model, tolerances) = (context.model, context.tolerances);
    // The bounding box of the node centres in each group.
    let mut center_bounds = vec![None::<Rect>; model.groups.len()];
    for node in &model.nodes {
        let center = build_square(node.center(), 0.0);
        for group in model.ancestors(node.group) {
            center_bounds[group.0] =
                Some(center_bounds[group.0].map_or(center, |union| union.union(center)));
        }
    }
    for port in model.ports.iter().filter(|port| port.side.axis() == Axis::Vertical) {
        center_bounds[port.group.0] = None;
    }
    for (bounds, &group) in context.groups().iter() {
        let is_horizontal =
            matches!(model[group].flow, Some(FlowDirection::Left | FlowDirection::Right));
        let measure_offset = |extent: Rect| (extent.center().x - bounds.center().x).abs();
        let Some(column) = center_bounds[group.0]
            .filter(|column| is_horizontal && column.width() <= tolerances.same_place)
            .filter(|&column| measure_offset(column) > tolerances.centering)
        else {
            continue;
        };
        let extent = context
            .ink()
            .near(bounds)
            .filter(|&(_, &index)| {
                matches!(context.scene.items[index].owner, Some(ElementRef::Node(_)))
            })
            .fold(column, |union, (item_bounds, _)| union.union(item_bounds));
        if measure_offset(extent) > tolerances.centering {
            let (name, offset) = (context.name(group), measure_offset(column));
            let message = format!("the only column of `{name}` is {offset:.1} px off centre");
            findings.push(Finding::new(bounds, message).on(group).amount(offset));
        }
    }
}

fn check_diamond_alignment(context: &Context, findings: &mut Findings) {
    let (model, adjacency) = (context.model, context.shared(Adjacency::new));
    findings.extend((0..model.nodes.len()).map(NodeId).filter_map(|fork| {
        let branches @ [first_branch, _, ..] = adjacency.successors(fork) else { return None };
        let &[join] = adjacency.successors(*first_branch) else { return None };
        let (fork_node, join_node) = (&model[fork], &model[join]);
        let is_branch =
            |&node| adjacency.predecessors(node) == [fork] && adjacency.successors(node) == [join];
        let is_diamond = adjacency.predecessors(join) == branches && branches.iter().all(is_branch);
        let group = fork_node.group.filter(|_| fork_node.group == join_node.group)?;
        let gap = -compute_axis_overlap(
            fork_node.bounds,
            join_node.bounds,
            model[group].flow?.axis().cross(),
        );
        (is_diamond && gap > 0.0).then(|| {
            let message = format!(
                "the fork `{}` and its join `{}` are not aligned",
                fork_node.id, join_node.id
            );
            Finding::new(fork_node.bounds.union(join_node.bounds), message)
                .on(fork)
                .on(join)
                .amount(gap)
        })
    }));
}
