use itertools::Itertools;
use railcheck_diagram::{ElementRef, Rgba, Role, SchemeColors};

use crate::analysis::visibility::{VisibleText, depends_on_font, is_opaque};
use crate::analysis::{FillIndex, LazyPolygon, TextIndex, describe_item, identify_item};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "label-hidden",
    layers: &[Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Paint],
    summary: "An opaque shape is painted over part of a text.",
    doc: "It is an error if whole glyphs of a node's, edge's or group's label are missing. It is a \
          warning if a node covers only the margin of the glyphs, or if the text belongs to no \
          element. Text that is hidden entirely is reported only if a node covers the label of an \
          edge or group, and in a hand-placed drawing only as a warning. The lower cards of a stack \
          are exempt. In a metro map, `label-overlap` reports this defect.",
    check,
    example: Example {
        draw: |builder, x| {
            let [white, black] = [255, 0].map(|level| Rgba([level, level, level, 255]));
            let [white, black] =
                [white, black].map(|color| SchemeColors { light: color, dark: color });
            builder.background(white).group("billing", (0.0, 0.0, 160.0, 50.0));
            builder.label("Payments", (10.0, 10.0, 65.0, 22.0)).colors(black);
            builder.node("api", (x, 5.0, 140.0, 40.0)).colors(black)
        },
        defects: &[45.0, 62.9],
        near_misses: &[63.1],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    // Otherwise `label-overlap` reports the overlap, in either paint order.
    if !context.profile.allows_text_over_nodes {
        return;
    }
    let (texts, fills) = (context.shared(TextIndex::new), context.shared(FillIndex::new));
    for (bounds, polygon) in texts.iter() {
        let covers = context.charge_lookups(fills.near(bounds)).filter(|shape| {
            let item = shape.item(context);
            shape.item_index > polygon.item_index
                && item.role != Role::Arrow
                && is_opaque(context, item)
        });
        let covers = covers.collect_vec();
        if covers.is_empty() {
            continue;
        }
        let Some(text) = VisibleText::new(context, polygon.item_index) else { return };
        if text.is_stacked_copy(context) {
            continue;
        }
        // `label-overlap` reports a label whose background hides this text.
        let is_under_text = context.charge_lookups(texts.near(bounds)).any(|(_, other)| {
            other.item_index > text.item_index && other.item(context).owner != text.item.owner
        });
        let candidates = (covers.into_iter())
            .filter(|cover| !is_under_text || cover.item(context).role == Role::Marker)
            .filter_map(|cover| check_cover(context, &text, polygon, cover));
        findings.extend(candidates.unique_by(|finding| finding.elements.clone()));
    }
}

/// Returns a finding if `cover` hides part of `text`, whose outline is `polygon`.
fn check_cover(
    context: &Context,
    text: &VisibleText,
    polygon: &LazyPolygon,
    cover: &LazyPolygon,
) -> Option<Finding> {
    let (shape, outline) = (cover.item(context), cover.polygon(context));
    let is_foreign_node = shape.role == Role::Marker && shape.owner != text.item.owner;
    let hidden_glyphs = (text.hidden_glyphs.iter())
        .take_while(|_| context.consume_budget(outline.side_count()))
        .filter(|glyph| outline.contains(text.run.transform * glyph.bounds.center()));
    let hidden_width =
        hidden_glyphs.map(|glyph| glyph.bounds.width()).sum::<f64>() * text.run.scale();
    let is_reported = if text.glyphs.is_empty() {
        is_foreign_node
            && hidden_width > 0.0
            && matches!(text.item.owner, Some(ElementRef::Edge(_) | ElementRef::Group(_)))
    } else {
        is_foreign_node || hidden_width > 0.0
    };
    let depth = is_reported.then(|| polygon.measure_overlap(cover, context))?;
    (depth > context.tolerances.label_intrusion).then(|| {
        let [shape_name, text_name] = [shape, text.item].map(|item| describe_item(context, item));
        let message = format!("{shape_name} hides {depth:.1} px of {text_name}");
        let is_legible = hidden_width
            <= context.tolerances.legible_overflow * text.compute_em_size()
            || text.glyphs.is_empty() && context.profile.is_manual()
            || text.item.owner.is_none();
        Finding::new(text.item.bounds(), message)
            .on(identify_item(text.item))
            .on(identify_item(shape))
            .amount(depth)
            .grade(context, is_legible)
            .grade_by_font(context, !is_legible && depends_on_font(text.run, hidden_width))
    })
}
