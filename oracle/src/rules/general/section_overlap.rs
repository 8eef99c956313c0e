use std::cell::LazyCell;
use std::collections::HashMap;

use railcheck_diagram::{GroupId, NodeKind};

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "section-overlap",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "The boxes of two groups overlap.",
    doc: "A node in the intersection appears to belong to both. Boxes may touch, and one may be \
          entirely inside another, unless they are sibling sections of a metro map. In a tool's \
          SVG, an overlap of up to 3 px is a warning.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.group("qc", (0.0, 0.0, 100.0, 60.0)).group("map", (x, 15.0, 190.0, 75.0))
        },
        defects: &[70.0, 98.9],
        near_misses: &[99.0],
    },
};

/// The depth up to which two groups of a tool's SVG read as touching, in px.
const MAX_CONTACT_DEPTH_PX: f64 = 3.0;

fn check(context: &Context, findings: &mut Findings) {
    let (model, tolerance) = (context.model, context.tolerances.section_overlap);
    // A layout, which has routes, declares each group's parent. An SVG does not.
    let has_declared_parents = model.edges.iter().any(|edge| edge.route.is_some());
    let member_centers = LazyCell::new(|| {
        let visible = model.nodes.iter().filter(|node| node.kind != NodeKind::Hidden);
        visible.filter_map(|node| Some((node.group?, node.center()))).collect::<HashMap<_, _>>()
    });
    let contains_member = |bounds: Rect, group| {
        member_centers.get(&group).is_none_or(|&center| bounds.contains(center))
    };
    let is_nested = |(outer, &parent): (Rect, &GroupId), (inner, &child): (Rect, &GroupId)| {
        if !outer.inflate(tolerance, tolerance).contains_rect(inner) {
            false
        } else if context.profile.containment_implies_nesting {
            true
        } else if has_declared_parents {
            model.ancestors(Some(child)).any(|group| group == parent)
        } else {
            // Each box contains its own nodes, and `inner` contains no direct member of `parent`.
            contains_member(outer, parent)
                && contains_member(inner, child)
                && context.nodes().near(inner).all(|(_, &node)| model[node].group != Some(parent))
        }
    };
    findings.extend(context.groups().pairs(0.0).filter_map(|[first, second]| {
        let intersection = first.0.intersect(second.0);
        let depth = intersection.size().min_side();
        (depth > tolerance && !is_nested(first, second) && !is_nested(second, first)).then(|| {
            let (first, second, noun) = (*first.1, *second.1, context.profile.group_noun);
            let (first_name, second_name) = (context.name(first), context.name(second));
            let message =
                format!("{noun}s `{first_name}` and `{second_name}` overlap by {depth:.1} px");
            let is_legible =
                context.profile.origin == Origin::Engine && depth <= MAX_CONTACT_DEPTH_PX;
            let finding = Finding::new(intersection, message).on(first).on(second).amount(depth);
            finding.grade(context, is_legible)
        })
    }));
}
