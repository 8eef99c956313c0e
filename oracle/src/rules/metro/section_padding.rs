use railcheck_diagram::geometry::compute_max_protrusion;
use railcheck_diagram::{GroupId, NodeKind, Role, Side};

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "section-padding",
    layers: &[Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::Metro],
    summary: "A section has too little padding around a marker, or too much at its top or bottom.",
    doc: "Both make the spacing look inconsistent. A side that is aligned with the same side of \
          another section is exempt from the maximum, because rows and spans are aligned \
          deliberately.",
    check,
    example: Example {
        draw: |builder, y| {
            builder
                .metro()
                .group("qc", (0.0, 0.0, 120.0, y))
                .station("a", (60.0, 25.0))
                .inside("qc")
        },
        defects: &[32.0, 37.9, 130.1],
        near_misses: &[38.0, 130.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (model, tolerances) = (context.model, context.tolerances);
    let mut content_bounds = vec![None::<Rect>; model.groups.len()];
    for node in model.nodes.iter().filter(|node| node.kind != NodeKind::Hidden) {
        for group in model.ancestors(node.group) {
            let extent = &mut content_bounds[group.0];
            *extent = Some(extent.map_or(node.bounds, |union| union.union(node.bounds)));
        }
    }
    for (bounds, &group) in context.groups().iter() {
        let Some(extent) = content_bounds[group.0] else { continue };
        let (name, min_padding) = (&model[group].id, -compute_max_protrusion(extent, bounds));
        // `station-outside-section` reports a marker that protrudes further.
        if (-tolerances.outside_section..tolerances.least_padding).contains(&min_padding) {
            let message =
                format!("`{name}` has only {:.1} px of padding around a marker", min_padding + 0.0);
            findings.push(Finding::new(bounds, message).on(group).amount(min_padding));
        }
        for side in [Side::Top, Side::Bottom] {
            let (boundary, sign) = (side.coordinate_in(bounds), side.outward_normal().y);
            let padding = (boundary - side.coordinate_in(extent)) * sign;
            let mut strip = bounds;
            strip.set_coords(side.axis(), boundary, boundary - tolerances.most_padding * sign);
            if padding > tolerances.most_padding
                && is_empty(context, strip.abs())
                && !is_aligned(context, group, side, bounds)
            {
                let message =
                    format!("`{name}` has {padding:.0} px of unused space at its {}", side.name());
                findings.push(Finding::new(strip, message).on(group).amount(padding));
            }
        }
    }
}

/// Returns whether the only scene items in `strip` are group boxes that enclose it.
fn is_empty(context: &Context, strip: Rect) -> bool {
    let interior = strip.inset(-context.tolerances.least_padding);
    context.ink().near(interior).all(|(bounds, &index)| {
        context.scene.items[index].role == Role::GroupBox && bounds.contains_rect(interior)
    })
}

/// Returns whether `side` of `bounds` has the same y as that side of a group other than `group`.
fn is_aligned(context: &Context, group: GroupId, side: Side, bounds: Rect) -> bool {
    let (y, tolerance) = (side.coordinate_in(bounds), context.tolerances.coordinate);
    let row = Rect { y0: y, y1: y, ..context.diagram.canvas }.inset(tolerance);
    context.groups().near(row).any(|(other_bounds, &other)| {
        other != group && (side.coordinate_in(other_bounds) - y).abs() <= tolerance
    })
}
