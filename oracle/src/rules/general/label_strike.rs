use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use railcheck_diagram::{ElementRef, SceneItem};

use crate::analysis::visibility::{Strike, VisibleText, compute_opacity};
use crate::analysis::{describe_item, identify_item, iter_texts};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "label-strike",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "A line runs through text.",
    doc: "All text is checked: labels, including the line's own, headers, the title and the \
          legend. Each label has one violation. It is an error if a line runs along the text, if \
          lines cross most of its glyphs, if three or more cross a quarter of them, or if the line \
          is thick. A thin or faint line across legible text is a warning, except in a metro map. \
          A line that only touches the glyphs, or passes behind an opaque background, a halo or a \
          gap in a mask, is exempt.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.node("a", (0.0, 0.0, 20.0, 40.0)).node("b", (140.0, 0.0, 160.0, 40.0));
            builder
                .edge("a", "b", [(20.0, y), (140.0, y)])
                .label("aligned reads", (45.0, 14.0, 115.0, 26.0))
        },
        defects: &[21.0, 25.4, 14.6],
        near_misses: &[25.6, 14.4],
    },
};

/// The width from which a line erases the glyph that it crosses, in em.
const THICK_STROKE_WIDTH_EM: f64 = 0.3;
/// The width from which a line behind text is its background, in em.
const BACKGROUND_STROKE_WIDTH_EM: f64 = 1.0;
/// The length from which a line passes through a glyph and not only its corner, in em.
const MIN_CROSSING_LENGTH_EM: f64 = 0.35;
/// The number of solid lines from which crossings clutter a text.
const MIN_CLUTTER_LINE_COUNT: usize = 3;

/// The strokes of one edge or metro line across one line of text.
struct Crossing<'a> {
    stroke: &'a SceneItem,
    /// The stroke width, in px.
    width: f64,
    strike: Strike,
}

fn check(context: &Context, findings: &mut Findings) {
    // Keyed by the node or group that owns the label, or else by the index of its first line.
    let mut labels: BTreeMap<Result<ElementRef, usize>, Vec<(Finding, bool)>> = BTreeMap::new();
    let mut stroke_owners: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let (mut first_line_index, mut finding_count) = (0, 0);
    for (index, item, _) in iter_texts(context) {
        if index == 0 || !context.scene.items[index - 1].is_followed_by(item) {
            first_line_index = index;
        }
        if context.strokes().near(item.bounds()).next().is_none() {
            continue;
        }
        let Some(text) = VisibleText::new(context, index) else { break };
        let crossings = find_crossings(context, &text);
        let is_legible = is_legible(context, &text, &crossings);
        let owner =
            item.owner.filter(|owner| matches!(owner, ElementRef::Node(_) | ElementRef::Group(_)));
        let key = owner.ok_or(first_line_index);
        for Crossing { stroke, strike: Strike { length, .. }, .. } in crossings {
            let [stroke_name, text_name] = [stroke, item].map(|item| describe_item(context, item));
            let message = format!("{stroke_name} runs through {text_name} for {length:.1} px");
            let finding = Finding::new(item.bounds(), message).amount(length);
            let finding = finding.on(identify_item(item)).on(identify_item(stroke));
            labels.entry(key).or_default().push((finding.grade(context, is_legible), is_legible));
            stroke_owners.entry(key).or_default().insert(stroke.owner);
            finding_count += 1;
        }
        if finding_count >= Findings::LIMIT {
            // The remaining texts are not checked, so the result must be reported as incomplete.
            context.consume_budget(usize::MAX);
            break;
        }
    }
    for (members, owners) in labels.into_values().zip(stroke_owners.into_values()) {
        let members = members.into_iter().sorted_by_key(|&(_, is_legible)| is_legible);
        let members = members.map(|(finding, _)| finding).collect_vec();
        let summary = match owners.len() {
            1 => format!(
                "{}, and through {} lines of that label in all",
                members[0].message,
                members.len()
            ),
            count => format!("{}; {count} lines cross that label in all", members[0].message),
        };
        findings.push_group(summary, members);
    }
}

/// Returns the lines that are visible across `text`, longest first.
fn find_crossings<'a>(context: &Context<'a>, text: &VisibleText) -> Vec<Crossing<'a>> {
    let em = text.compute_em_size();
    let has_halo = text.item.stroke_style.colors.is_some();
    // Keyed by owner, because one line may consist of many strokes.
    let mut crossings = BTreeMap::new();
    for (_, segment) in context.charge_lookups(context.strokes().near(text.item.bounds())) {
        let (index, width) = (segment.item_index, segment.width);
        if index < text.item_index && (has_halo || width >= BACKGROUND_STROKE_WIDTH_EM * em) {
            continue;
        }
        let stroke = &context.scene.items[index];
        let crossing = crossings.entry(stroke.owner).or_insert_with(|| Crossing {
            stroke,
            width,
            strike: Strike::default(),
        });
        let paint = (index, compute_opacity(stroke.colors));
        text.accumulate_strike(context, &mut crossing.strike, paint, (segment.line, width));
    }
    (crossings.into_values())
        .filter(|crossing| crossing.strike.length > context.tolerances.strike_length * em)
        .sorted_by(|a, b| b.strike.length.total_cmp(&a.strike.length))
        .collect()
}

/// Returns whether `text` is easy to read despite `crossings`.
fn is_legible(context: &Context, text: &VisibleText, crossings: &[Crossing]) -> bool {
    let em = text.compute_em_size();
    let crossings = crossings
        .iter()
        .filter(|crossing| crossing.strike.core_length >= MIN_CROSSING_LENGTH_EM * em);
    let struck_count =
        crossings.clone().flat_map(|crossing| &crossing.strike.glyph_indices).unique().count();
    let solid_count =
        crossings.clone().filter(|crossing| !crossing.stroke.stroke_style.is_dashed).count();
    let is_struck_out = crossings.clone().any(|crossing| {
        crossing.strike.is_along(context, text) || crossing.width >= THICK_STROKE_WIDTH_EM * em
    });
    let is_cluttered =
        solid_count >= MIN_CLUTTER_LINE_COUNT && 4 * struck_count >= text.glyphs.len();
    let is_mostly_struck = 3 * struck_count > 2 * text.glyphs.len()
        && crossings.clone().any(|crossing| crossing.strike.bisects_glyph);
    !(is_struck_out || is_cluttered || is_mostly_struck)
}
