use std::collections::HashSet;

use railcheck_diagram::geometry::compute_max_protrusion;
use railcheck_diagram::{NodeKind, Vertex};

use crate::analysis::{NodeShapes, describe_element};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "node-in-foreign-group",
    layers: &[Layer::Layout, Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Graph, Need::Roles],
    summary: "A node overlaps a group that it does not belong to.",
    doc: "The node appears to be a member. An SVG declares no members, so there only a node \
          across a group's boundary is reported. In a hand-drawn SVG that is a warning, and a \
          shape without edges, such as a title on the frame, is exempt, as are \
          three or more nodes on boundaries.",
    check,
    example: Example {
        draw: |builder, x| {
            builder
                .group("backend", (0.0, 0.0, 100.0, 60.0))
                .node("client", (x, 15.0, x + 50.0, 45.0))
        },
        defects: &[75.0, 25.0, 94.9],
        near_misses: &[95.1],
    },
};

/// The number of nodes on boundaries from which they are a convention of a hand-drawn SVG, as the
/// activation bars of a sequence diagram are.
const MIN_CONVENTION_COUNT: usize = 3;

fn check(context: &Context, findings: &mut Findings) {
    let mut overlaps = Findings::default();
    find_overlaps(context, &mut overlaps);
    if !context.profile.is_manual() || overlaps.0.len() < MIN_CONVENTION_COUNT {
        findings.extend(overlaps.0);
    }
}

fn find_overlaps(context: &Context, findings: &mut Findings) {
    let (model, profile, tolerance) =
        (context.model, context.profile, context.tolerances.outside_section);
    if model.groups.is_empty() {
        return;
    }
    let connected: HashSet<_> =
        model.edges.iter().flat_map(|edge| [edge.from, edge.to]).flatten().collect();
    for (node_bounds, &node) in context.nodes().iter() {
        // A shape without edges may be a title on a frame, or a note with a pointer into a group.
        let is_annotation = !connected.contains(&node)
            && match profile.origin {
                Origin::Layout => false,
                Origin::Engine => {
                    context.shared(NodeShapes::new).find_rectangle(context, node).is_none()
                }
                Origin::Manual => true,
            };
        if model[node].kind == NodeKind::Hidden || is_annotation {
            continue;
        }
        let groups = context.charge_lookups(context.groups().near(node_bounds));
        findings.extend(groups.filter_map(|(group_bounds, &group)| {
            let intersection = node_bounds.intersect(group_bounds);
            let depth = intersection.size().min_side();
            let is_inside = compute_max_protrusion(node_bounds, group_bounds) <= tolerance;
            let is_member = context.diagram.inference.is_none()
                && model.iter_enclosing_groups(Vertex::Node(node)).any(|other| other == group)
                || profile.origin != Origin::Layout
                    && (is_inside || node_bounds.contains_rect(group_bounds));
            (depth > tolerance && !is_member).then(|| {
                let [node_name, group_name] = [Vertex::Node(node), Vertex::Group(group)]
                    .map(|vertex| describe_element(context, vertex.into()));
                let message = if is_inside {
                    format!("{node_name} is inside {group_name}, which it does not belong to")
                } else {
                    format!("{node_name} crosses the boundary of {group_name} by {depth:.1} px")
                };
                Finding::new(intersection, message)
                    .on(node)
                    .on(group)
                    .amount(depth)
                    .warning_if(profile.is_manual())
            })
        }));
    }
}
