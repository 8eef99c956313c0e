use railcheck_diagram::geometry::compute_max_protrusion;
use railcheck_diagram::{ElementRef, GroupId, NodeId, NodeKind, Role};

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "station-outside-section",
    layers: &[Layer::Layout, Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "A node's marker or icon, or a nested group, extends outside its group's box.",
    doc: "The node appears to belong to no group, or to another one. Hidden nodes are exempt. In \
          a hand-drawn SVG, a node may be on the boundary on purpose, so it is a warning.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.group("qc", (0.0, 0.0, 100.0, 60.0)).station("trim", (x, 30.0)).inside("qc")
        },
        defects: &[120.0, 100.1, -0.1],
        near_misses: &[100.0, 0.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    // An inferred parent is no declaration. `node-in-foreign-group` reports a node on a boundary.
    if context.diagram.inference.is_some() {
        return;
    }
    let model = context.model;
    let mut extents: Vec<_> = model.nodes.iter().map(|node| node.bounds).collect();
    for item in &context.scene.items {
        if let (Role::Icon, Some(ElementRef::Node(node))) = (item.role, item.owner) {
            extents[node.0] = extents[node.0].union(item.bounds());
        }
    }
    let nodes =
        model.nodes.iter().zip(extents).enumerate().filter_map(|(index, (node, extent))| {
            let group = node.group.filter(|_| node.kind != NodeKind::Hidden)?;
            Some((Element::Node(NodeId(index)), extent, group))
        });
    let groups = model.groups.iter().enumerate().filter_map(|(index, group)| {
        let parent = group.parent.filter(|_| context.profile.containment_implies_nesting)?;
        Some((Element::Group(GroupId(index)), group.bounds?, parent))
    });
    findings.extend(nodes.chain(groups).filter_map(|(element, extent, group)| {
        let protrusion = compute_max_protrusion(extent, model[group].bounds?);
        (extent.is_finite() && protrusion > context.tolerances.outside_section).then(|| {
            let name = context.name(element.clone());
            let message = format!("`{name}` is {protrusion:.1} px outside `{}`", model[group].id);
            let finding = Finding::new(extent, message).on(element).on(group).amount(protrusion);
            finding.warning_if(context.profile.is_manual())
        })
    }));
}
