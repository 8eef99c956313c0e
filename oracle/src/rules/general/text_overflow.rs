use std::collections::HashMap;

use railcheck_diagram::geometry::compute_max_protrusion;
use railcheck_diagram::{ElementRef, Geometry, GroupId, NodeKind, Role, SceneItem, TextRun};

use crate::analysis::contrast::{MAX_FAINT_RATIO, measure_contrast};
use crate::analysis::grading::is_panel;
use crate::analysis::visibility::{VisibleText, compute_opacity, depends_on_font, is_hidden_at};
use crate::analysis::{
    ElementShapes, ShapeIndex, describe_element, describe_item, identify_item, iter_texts,
};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "text-overflow",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "Text extends outside its container.",
    doc: "The container is the text's node, icon, badge or legend, the group for a title inside \
          it, and the section for a station's label. Headers and captions that are positioned \
          outside deliberately are exempt. Text that its `foreignObject` cuts off is reported too. \
          An overflow of less than a glyph is a warning, except in a metro map. So is one that \
          may be caused by a substitute font, and its message says so.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.node("a", (0.0, 0.0, 70.0, 30.0)).label("Mark duplicates", (5.0, 9.0, x, 21.0))
        },
        defects: &[92.0, 71.1],
        near_misses: &[70.9],
    },
};

/// The size of the chamfer at each corner of the glyph bounds, which glyphs rarely fill, in em.
const CORNER_CHAMFER_EM: f64 = 0.2;

fn check(context: &Context, findings: &mut Findings) {
    let shape_index = context.shared(ShapeIndex::new);
    let shapes_by_owner: HashMap<_, _> =
        shape_index.iter().map(|(_, element)| (element.owner, element)).collect();
    findings.extend(iter_texts(context).filter_map(|(index, item, run)| {
        let (container, shapes) = if item.role == Role::InnerLabel {
            (item.owner?, Some(*shapes_by_owner.get(&item.owner?)?))
        } else {
            (ElementRef::Group(find_containing_group(context, item)?), None)
        };
        let measure_overflow = |bounds: Rect| match (shapes, container) {
            (Some(shapes), _) => measure_shape_overflow(context, shapes, item, run, bounds),
            (None, ElementRef::Group(group)) => context.model[group].bounds.map_or(0.0, |group| {
                compute_max_protrusion(run.transform.transform_rect_bbox(bounds), group)
            }),
            (None, _) => 0.0,
        };
        // The bounds of the line are an inexpensive filter for those of its glyphs.
        if measure_overflow(run.glyph_bounds) <= context.tolerances.text_overflow {
            return None;
        }
        let text = VisibleText::new(context, index)?;
        let overflow = if run.layout.glyph_boxes.is_empty() {
            measure_overflow(run.glyph_bounds)
        } else {
            text.glyphs.iter().map(|glyph| measure_overflow(glyph.bounds)).fold(0.0, f64::max)
        };
        (overflow > context.tolerances.text_overflow).then(|| {
            let (text_name, container_name) =
                (describe_item(context, item), describe_element(context, container));
            let message = format!("{text_name} overflows {container_name} by {overflow:.1} px");
            let finding = build_finding(context, &text, message, overflow);
            let is_unbounded = context.profile.is_manual()
                && shapes.is_some_and(|shapes| !has_visible_boundary(context, shapes, item));
            let finding = finding
                .grade(context, is_unbounded)
                .grade_by_font(context, depends_on_font(run, overflow));
            if item.owner == Some(container) { finding } else { finding.on(container) }
        })
    }));
    check_truncated_texts(context, findings);
}

/// Returns whether a shape of `element` reads as the container of `text`: it is visible behind it,
/// has an outline or a distinct fill, and is not a panel.
fn has_visible_boundary(context: &Context, element: &ElementShapes, text: &SceneItem) -> bool {
    element.shapes.iter().any(|(bounds, shape)| {
        let (item, index) = (shape.item(context), shape.item_index);
        let has_outline = !matches!(item.geometry, Geometry::Shape { outline_width: 0.0, .. });
        let has_distinct_fill = || {
            item.colors.is_some()
                && measure_contrast(context, index, bounds.center(), |_| true) >= MAX_FAINT_RATIO
        };
        (has_outline || has_distinct_fill())
            && !is_hidden_at(context, index, text.bounds().center())
            && !is_panel(context, item.owner, *bounds)
    })
}

/// Reports text that its own box cuts off. A tool sized that box for the preferred font, so all
/// truncations in a substitute font have one cause.
fn check_truncated_texts(context: &Context, findings: &mut Findings) {
    let mut font_dependent = Vec::new();
    for (index, item, run) in iter_texts(context) {
        let width = run.layout.hidden_width * run.scale();
        if width > context.tolerances.clipped
            && let Some(text) =
                VisibleText::new(context, index).filter(|text| !text.glyphs.is_empty())
        {
            let message = format!("{} is cut off by {width:.1} px", describe_item(context, item));
            let finding = build_finding(context, &text, message, width);
            if run.layout.font_substituted {
                font_dependent.push(finding.grade_by_font(context, true));
            } else {
                findings.push(finding);
            }
        }
    }
    font_dependent.sort_by(|a, b| b.amount.unwrap_or(0.0).total_cmp(&a.amount.unwrap_or(0.0)));
    if let Some(first) = font_dependent.first() {
        let summary = format!("{} ({} texts in all)", first.message, font_dependent.len());
        findings.push_group(summary, font_dependent);
    }
}

fn build_finding(context: &Context, text: &VisibleText, message: String, overflow: f64) -> Finding {
    let is_legible = overflow <= context.tolerances.legible_overflow * text.compute_em_size();
    let finding = Finding::new(text.item.bounds(), message).on(identify_item(text.item));
    finding.amount(overflow).grade(context, is_legible)
}

/// Returns the group whose box must contain `text`, if any.
fn find_containing_group(context: &Context, text: &SceneItem) -> Option<GroupId> {
    let (model, profile) = (context.model, &context.profile);
    match (text.role, text.owner?) {
        (Role::Label, ElementRef::Node(node)) if profile.confines_node_labels_to_group => {
            model[node].group.filter(|_| model[node].kind != NodeKind::Icon)
        }
        (Role::Header, ElementRef::Group(group)) if profile.confines_titles_to_group => {
            model[group].bounds?.contains(text.bounds().center()).then_some(group)
        }
        _ => None,
    }
}

/// Returns the largest distance in px from a vertex of `bounds`, a chamfered box in the coordinates
/// of `run`, to the nearest shape of `element`, or to a frame of `element` that cuts `text`.
fn measure_shape_overflow(
    context: &Context,
    element: &ElementShapes,
    text: &SceneItem,
    run: &TextRun,
    bounds: Rect,
) -> f64 {
    let Rect { x0, y0, x1, y1 } = bounds;
    let chamfer = (CORNER_CHAMFER_EM * run.font_size).min(bounds.size().min_side() / 2.0);
    let on_vertical_sides = [x0, x1].map(|x| [(x, y0 + chamfer), (x, y1 - chamfer)]);
    let on_horizontal_sides = [x0 + chamfer, x1 - chamfer].map(|x| [(x, y0), (x, y1)]);
    let measure_distance = |point: Point| {
        let polygons = element.shapes.iter().map(|(_, shape)| shape.polygon(context));
        if polygons.clone().any(|polygon| polygon.contains(point)) {
            return 0.0;
        }
        polygons
            .map(|polygon| -polygon.compute_penetration_depth(point))
            .fold(f64::INFINITY, f64::min)
    };
    let vertices = on_vertical_sides.iter().chain(&on_horizontal_sides).flatten();
    let distances = vertices.map(|&vertex| measure_distance(run.transform * Point::from(vertex)));
    // A cell can be wider than its table, whose unfilled frame then cuts the text.
    let line = text.bounds();
    let frames = element.shapes.iter().filter(|(frame, shape)| {
        compute_opacity(shape.item(context).colors) == 0.0
            && frame.contains_rect(Rect { x1: line.x0 + line.height(), ..line })
    });
    let right = run.transform.transform_rect_bbox(bounds).x1;
    distances.chain(frames.map(|(frame, _)| right - frame.x1)).fold(0.0, f64::max)
}
