use railcheck_diagram::GroupId;

use crate::analysis::swimlanes::is_swimlane;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "group-proportions",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::OptIn, Need::Graph, Need::Roles],
    summary: "A group is mostly empty, or is very narrow. Off by default.",
    doc: "It takes space without showing more, or reads as a stripe. The fill is the area of its \
          nodes and nested groups divided by its own. Swimlanes are exempt.",
    check,
    example: Example {
        draw: |builder, width| {
            builder
                .group("backend", (0.0, 0.0, width, 50.0))
                .node("api", (5.0, 5.0, 65.0, 45.0))
                .inside("backend")
        },
        defects: &[140.0, 96.1],
        near_misses: &[95.9],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (model, tolerances) = (context.model, context.tolerances);
    let nodes = model.nodes.iter().filter_map(|node| Some((node.group?, node.bounds)));
    let groups = model.groups.iter().filter_map(|group| group.parent.zip(group.bounds));
    let mut member_areas = vec![0.0; model.groups.len()];
    for (GroupId(parent), bounds) in nodes.chain(groups) {
        member_areas[parent] += bounds.area();
    }
    findings.extend(context.groups().iter().filter_map(|(bounds, &group)| {
        let fill = member_areas[group.0] / bounds.area();
        let ratio = bounds.size().max_side() / bounds.size().min_side();
        let (amount, description) = if fill > 0.0 && fill < tolerances.min_group_fill {
            (fill, format!("is {:.0}% filled by its members", fill * 100.0))
        } else if ratio > tolerances.max_group_aspect_ratio && ratio.is_finite() {
            (ratio, format!("has an aspect ratio of {ratio:.1}"))
        } else {
            return None;
        };
        let message = format!("group `{}` {description}", context.name(group));
        (!is_swimlane(context, group, bounds))
            .then(|| Finding::new(bounds, message).on(group).amount(amount))
    }));
}
