use itertools::Itertools;
use railcheck_diagram::{ElementRef, NodeKind};

use crate::analysis::describe_element;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "empty-box",
    layers: &[Layer::Guard],
    severity: Severity::Error,
    needs: &[],
    summary: "A node, or a group that contains nodes, has no positive width or height.",
    doc: "Its size was never set, or is negative, so its box is not drawn. A group without nodes \
          and a hidden node are exempt. A node without a label may be a junction, so it is a warning.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.group("qc", (0.0, 0.0, x, 60.0)).station("a", (30.0, 30.0)).inside("qc")
        },
        defects: &[0.0, -20.0],
        near_misses: &[0.1],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let model = context.model;
    let nodes = context.nodes().iter().filter(|_| context.profile.has_separate_edges);
    findings.extend(nodes.filter_map(|(bounds, &node)| {
        let is_empty =
            model[node].kind == NodeKind::Plain && model[node].bounds.size().min_side() <= 0.0;
        is_empty.then(|| {
            build_finding(context, ElementRef::Node(node), bounds)
                .warning_if(model[node].label.is_empty())
        })
    }));
    let occupied_groups = model.nodes.iter().filter_map(|node| node.group).dedup();
    findings.extend(occupied_groups.flat_map(|group| model.ancestors(Some(group))).filter_map(
        |group| {
            let bounds = model[group].bounds.filter(|bounds| bounds.size().min_side() <= 0.0)?;
            Some(build_finding(context, ElementRef::Group(group), bounds))
        },
    ));
}

fn build_finding(context: &Context, element: ElementRef, bounds: Rect) -> Finding {
    let name = describe_element(context, element);
    let message = format!("{name} measures {:.1} by {:.1} px", bounds.width(), bounds.height());
    Finding::new(bounds, message).on(element)
}
