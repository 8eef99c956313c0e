use std::collections::BTreeMap;

use railcheck_diagram::geometry::{Polygon, compute_segment_bounds, flatten_path};
use railcheck_diagram::{Geometry, Role, SceneItem};

use crate::analysis::grading::is_panel;
use crate::analysis::visibility::{
    Strike, VisibleText, compute_opacity, depends_on_font, is_opaque,
};
use crate::analysis::{TextIndex, describe_item, identify_item};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "label-on-border",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "The outline of a node or group cuts text that belongs to another element.",
    doc: "Text that lies partly on a node is an error, because it reads as part of that node. Text \
          that only touches a node, or crosses the border of a group or of a plain fill, is a warning. An outline \
          behind the text's background is exempt, as is a title that is set into its own frame. \
          For metro maps, and for the nodes of a layout, `label-overlap` and `text-overflow` \
          report this defect.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.group("backend", (100.0, 0.0, 200.0, 60.0));
            builder.node("web", (0.0, 20.0, 30.0, 50.0)).node("api", (160.0, 20.0, 190.0, 50.0));
            builder.inside("backend").edge("web", "api", [(30.0, 35.0), (160.0, 35.0)]);
            builder.label("request", (x - 42.0, 18.0, x, 30.0))
        },
        defects: &[120.0, 101.1],
        near_misses: &[100.9],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    if !context.profile.allows_text_over_nodes {
        return;
    }
    let (texts, is_painted) = (context.shared(TextIndex::new), context.meets_need(Need::Paint));
    // For each text and each element whose outline cuts it: the shape and its visible outline.
    let mut strikes = BTreeMap::new();
    for (index, shape) in context.scene.items.iter().enumerate() {
        let Geometry::Shape { path, outline_width } = &shape.geometry else { continue };
        let opacity = match shape.role {
            Role::GroupBox if !is_painted => 1.0,
            Role::GroupBox | Role::Marker if *outline_width > 0.0 => {
                compute_opacity(shape.stroke_style.colors)
            }
            // The boundary of a fill is as visible as an outline.
            Role::Marker if shape.colors.is_some() => compute_opacity(shape.colors),
            _ => continue,
        };
        // `label-hidden` reports text behind an opaque shape.
        let find_texts = |area| {
            context.charge_lookups(texts.near(area)).map(|(_, text)| text).filter(|text| {
                text.item(context).owner != shape.owner
                    && (text.item_index > index || !is_opaque(context, shape))
            })
        };
        if find_texts(shape.bounds()).next().is_none() {
            continue;
        }
        flatten_path(path, |side| {
            for text in find_texts(compute_segment_bounds(side)) {
                let (text, _, strike) =
                    strikes.entry((text.item_index, shape.owner)).or_insert_with(|| {
                        (VisibleText::new(context, text.item_index), shape, Strike::default())
                    });
                if let Some(text) = text {
                    text.accumulate_strike(
                        context,
                        strike,
                        (index, opacity),
                        (side, *outline_width),
                    );
                }
            }
        });
    }
    let strikes = strikes.into_values();
    findings.extend(
        strikes.filter_map(|(text, shape, strike)| check_strike(context, &text?, shape, &strike)),
    );
}

/// Returns a finding if `strike`, the part of the outline of `shape` across `text`, cuts glyphs.
fn check_strike(
    context: &Context,
    text: &VisibleText,
    shape: &SceneItem,
    strike: &Strike,
) -> Option<Finding> {
    let (em, tolerances) = (text.compute_em_size(), context.tolerances);
    if strike.length <= tolerances.strike_length * em {
        return None;
    }
    let polygon = Polygon::from_item(shape);
    // The total width of the glyphs outside the shape and inside it, in px.
    let mut widths = [0.0; 2];
    for glyph in text.glyphs.iter().take_while(|_| context.consume_budget(polygon.side_count())) {
        let is_inside = polygon.contains(text.run.transform * glyph.bounds.center());
        widths[usize::from(is_inside)] += glyph.cell.width() * text.run.scale();
    }
    let split_width = widths[0].min(widths[1]);
    let is_struck_out = strike.is_along(context, text);
    let is_split = strike.core_length > 0.0 && split_width > tolerances.legible_overflow * em;
    let has_outline = !matches!(shape.geometry, Geometry::Shape { outline_width: 0.0, .. });
    let is_legible = shape.role == Role::GroupBox
        || !has_outline
        || !(is_struck_out || is_split)
        || is_panel(context, shape.owner, polygon.bounds);
    let [shape_name, text_name] = [shape, text.item].map(|item| describe_item(context, item));
    let message =
        format!("the outline of {shape_name} cuts {text_name} for {:.1} px", strike.length);
    let finding = Finding::new(text.item.bounds(), message).amount(strike.length);
    let finding =
        finding.on(identify_item(text.item)).on(identify_item(shape)).grade(context, is_legible);
    Some(finding.grade_by_font(
        context,
        !is_legible && !is_struck_out && depends_on_font(text.run, split_width),
    ))
}
