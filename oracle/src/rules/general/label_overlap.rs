use railcheck_diagram::{ElementRef, Role, SceneItem};

use crate::analysis::visibility::{VisibleText, depends_on_font, is_painted, is_shadow_copy};
use crate::analysis::{LazyPolygon, ShapeIndex, TextIndex, describe_item, identify_item};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "label-overlap",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Error,
    needs: &[],
    summary: "Text overlaps other text or a marker.",
    doc: "The rule compares glyphs with glyphs. Texts that only touch are a warning, except in a \
          metro map. Exempt are consecutive lines of one label, text that is hidden entirely by \
          anything but an edge's label, copies in a shadow or a stack, and text inside its own \
          icon, badge or legend. In an SVG that is not a metro map, text on a node is left to \
          `label-hidden` and `label-on-border`.",
    check,
    example: Example {
        draw: |builder, x| {
            builder
                .label("Trim adapters", (0.0, 0.0, 75.0, 12.0))
                .label("Align reads", (x, 4.0, x + 62.0, 16.0))
        },
        defects: &[50.0, 73.9],
        near_misses: &[74.1],
    },
};

/// The minimum height of the intersection of two glyphs at which they merge, in em.
const MIN_MERGED_HEIGHT_EM: f64 = 0.25;
/// The minimum total width of merged glyphs that impairs reading, in em.
const MIN_ILLEGIBLE_WIDTH_EM: f64 = 0.15;

fn check(context: &Context, findings: &mut Findings) {
    let texts = context.shared(TextIndex::new);
    let pairs = context.charge_lookups(texts.pairs(0.0));
    findings
        .extend(pairs.filter_map(|[(_, first), (_, second)]| check_texts(context, first, second)));

    // With colours, other rules decide whether text on a node is legible.
    if context.profile.allows_text_over_nodes && context.meets_need(Need::Paint) {
        return;
    }
    let shape_index = context.shared(ShapeIndex::new);
    findings.extend(texts.iter().flat_map(|(bounds, text)| {
        context
            .charge_lookups(shape_index.near(bounds))
            .filter(|(_, element)| !is_inner_label_of(text.item(context), element.owner))
            .filter_map(move |(_, element)| {
                element.near(bounds).find_map(|shape| {
                    let depth = text.measure_overlap(shape, context);
                    (depth > context.tolerances.label_intrusion).then(|| {
                        build_finding(context, text.item(context), shape.item(context), depth)
                    })
                })
            })
    }));
}

/// Returns a finding if the glyphs of `first` and `second`, which is painted later, collide.
fn check_texts(context: &Context, first: &LazyPolygon, second: &LazyPolygon) -> Option<Finding> {
    if second.item_index == first.item_index + 1
        && first.item(context).is_followed_by(second.item(context))
    {
        return None;
    }
    let depth = first.measure_overlap(second, context);
    if depth <= context.tolerances.label_overlap {
        return None;
    }
    let first = VisibleText::new(context, first.item_index)?;
    let second = VisibleText::new(context, second.item_index)?;
    // A layout engine never hides text behind an edge's label on purpose.
    let is_edge_label =
        matches!(second.item.owner, Some(ElementRef::Edge(_))) && !context.profile.is_manual();
    let is_replaced = first.glyphs.is_empty() && !(is_edge_label && first.item.owner.is_some());
    let is_copy = is_painted(context)
        && first.run.text == second.run.text
        && (is_shadow_copy(first.run, second.run) || first.is_stacked_copy(context));
    if is_replaced || is_copy || second.glyphs.is_empty() {
        return None;
    }
    let em = first.compute_em_size().min(second.compute_em_size());
    let merged_width = measure_merged_width(context, &first, &second, em)?;
    let overlap_size = first.item.bounds().intersect(second.item.bounds()).size();
    let is_font_dependent =
        [first.run, second.run].iter().any(|run| depends_on_font(run, overlap_size.width));
    let is_legible = merged_width < MIN_ILLEGIBLE_WIDTH_EM * em;
    let finding = build_finding(context, first.item, second.item, depth).grade(context, is_legible);
    Some(finding.grade_by_font(context, is_font_dependent && !is_legible))
}

/// Returns the total width in px of the glyphs that merge, or `None` if no glyph cells intersect.
/// Hidden glyphs of `first` count, since the background of `second` is what hides them.
fn measure_merged_width(
    context: &Context,
    first: &VisibleText,
    second: &VisibleText,
    em: f64,
) -> Option<f64> {
    let (to_first, scale) =
        (first.run.transform.inverse() * second.run.transform, first.run.scale());
    let mut merged_width = None;
    let cost = first.glyphs.len() + first.hidden_glyphs.len();
    for other in second.glyphs.iter().take_while(|_| context.consume_budget(cost)) {
        let [bounds, cell] =
            [other.bounds, other.cell].map(|rect| to_first.transform_rect_bbox(rect));
        for glyph in first.glyphs.iter().chain(&first.hidden_glyphs) {
            if glyph.cell.intersect(cell).area() > 0.0 {
                let size = glyph.bounds.intersect(bounds).size() * scale;
                let is_merged = size.height >= MIN_MERGED_HEIGHT_EM * em;
                *merged_width.get_or_insert(0.0) += if is_merged { size.width } else { 0.0 };
            }
        }
    }
    merged_width
}

fn build_finding(context: &Context, text: &SceneItem, other: &SceneItem, depth: f64) -> Finding {
    let [text_name, other_name] = [text, other].map(|item| describe_item(context, item));
    let message = format!("{text_name} overlaps {other_name} by {depth:.1} px");
    let bbox = text.bounds().intersect(other.bounds());
    Finding::new(bbox, message).on(identify_item(text)).on(identify_item(other)).amount(depth)
}

fn is_inner_label_of(text: &SceneItem, owner: ElementRef) -> bool {
    text.role == Role::InnerLabel && text.owner == Some(owner)
}
