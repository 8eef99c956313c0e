use railcheck_diagram::geometry::{compute_gap_rect, compute_rect_distance};
use railcheck_diagram::{ElementRef, GroupId, Role};

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "section-gap",
    layers: &[Layer::Layout],
    severity: Severity::Warning,
    needs: &[],
    summary: "Two groups are too close together, or a header is too close to another group.",
    doc: "The groups read as one, or the header reads as the other group's footer. Nested groups \
          are exempt, and `section-overlap` reports groups that overlap.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.group("qc", (0.0, 0.0, 80.0, 50.0)).group("map", (x, 0.0, 160.0, 50.0))
        },
        defects: &[82.0, 84.9, 79.0],
        near_misses: &[85.0, 78.9],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (min_gap, max_overlap) =
        (context.tolerances.section_gap, context.tolerances.section_overlap);
    let mut check_gap = |part: &str,
                         (bounds, &group): (Rect, &GroupId),
                         (other_bounds, &other): (Rect, &GroupId)| {
        let gap = compute_rect_distance(bounds, other_bounds);
        if gap < min_gap && bounds.intersect(other_bounds).size().min_side() <= max_overlap {
            let (name, other_name) = (context.name(group), context.name(other));
            let message = format!("the {part} of `{name}` is {gap:.1} px from `{other_name}`");
            let bbox = compute_gap_rect(bounds, other_bounds);
            findings.push(Finding::new(bbox, message).on(group).on(other).amount(gap));
        }
    };
    for [first, second] in context.groups().pairs(min_gap) {
        check_gap("box", first, second);
    }
    for item in &context.scene.items {
        if let (Role::Header | Role::Badge, Some(ElementRef::Group(group))) =
            (item.role, item.owner)
        {
            let header = item.bounds();
            for other in
                context.groups().near(header.inset(min_gap)).filter(|other| *other.1 != group)
            {
                check_gap("header", (header, &group), other);
            }
        }
    }
}
