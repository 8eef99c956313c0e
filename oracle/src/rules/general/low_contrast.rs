use std::collections::BTreeMap;

use kurbo::ParamCurve;
use railcheck_diagram::{ElementRef, Geometry, Rgba, Role, SceneItem, SchemeColors};

use crate::analysis::contrast::{
    Contrast, ContrastCalculator, SchemeContrasts, select_highest, select_lowest,
};
use crate::analysis::visibility::is_hidden_at;
use crate::analysis::{describe_item, identify_item, iter_texts};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "low-contrast",
    layers: &[Layer::Render],
    severity: Severity::Warning,
    needs: &[Need::Paint],
    summary: "Text, a line or a marker has too little contrast with its background.",
    doc: "The minimum ratios are those of WCAG, and apply in both colour schemes. Each pair of \
          colours has one violation, with a count. A marker passes if its fill or its outline does, \
          and text if it contrasts with its halo. Exempt are inactive lines and their stations, \
          watermarks, hidden text, and items on a transparent page, an image or a gradient.",
    check,
    example: Example {
        draw: |builder, intensity| {
            builder
                .background(build_gray(1.0))
                .label("Caption", (0.0, 0.0, 42.0, 12.0))
                .colors(build_gray(intensity))
        },
        defects: &[0.85, 0.467],
        near_misses: &[0.463],
    },
};

/// The font size from which WCAG counts regular text as large, in px (18 pt).
const LARGE_TEXT_SIZE: f64 = 24.0;
/// The font size from which WCAG counts bold text as large, in px (14 pt).
const LARGE_BOLD_TEXT_SIZE: f64 = 18.66;

fn build_gray(intensity: f64) -> SchemeColors {
    let channel = Rgba::quantise_channel(intensity);
    let color = Rgba([channel, channel, channel, u8::MAX]);
    SchemeColors { light: color, dark: color }
}

/// The findings of each pair of foreground and background colours.
type FindingsByColors = BTreeMap<[[u8; 4]; 2], Vec<Finding>>;

fn check(context: &Context, findings: &mut Findings) {
    let mut calculator = ContrastCalculator::new(context);
    let mut groups = FindingsByColors::new();
    check_texts(context, &mut calculator, &mut groups);
    check_graphics(context, &mut calculator, &mut groups);
    for members in groups.into_values() {
        let summary = format!("{}; {} items have these colours", members[0].message, members.len());
        findings.push_group(summary, members);
    }
}

fn check_texts(
    context: &Context,
    calculator: &mut ContrastCalculator,
    groups: &mut FindingsByColors,
) {
    let tolerances = context.tolerances;
    for (index, text, run) in iter_texts(context).filter(|(_, text, _)| !is_inactive(context, text))
    {
        let large_size = if run.bold { LARGE_BOLD_TEXT_SIZE } else { LARGE_TEXT_SIZE };
        let is_large = run.font_size * run.scale() >= large_size;
        let min_ratio =
            if is_large { tolerances.graphic_contrast } else { tolerances.text_contrast };
        let mut contrasts =
            calculator
                .compute_contrasts(index, run.transform * run.glyph_bounds.center(), |_| true);
        if let Some((fill, halo)) = text.colors.zip(text.stroke_style.colors) {
            let on_halo = [[fill.light, halo.light], [fill.dark, halo.dark]].map(Contrast::new);
            contrasts = select_highest(contrasts, on_halo);
        }
        if select_lowest(contrasts).ratio < min_ratio
            && !is_hidden_at(context, index, text.bounds().center())
        {
            check_contrasts(context, text, contrasts, min_ratio, groups);
        }
    }
}

/// Checks each line by its stroke of lowest contrast, and each node by its part of highest contrast.
fn check_graphics(
    context: &Context,
    calculator: &mut ContrastCalculator,
    groups: &mut FindingsByColors,
) {
    let mut contrasts_by_owner: BTreeMap<ElementRef, (&SceneItem, SchemeContrasts)> =
        BTreeMap::new();
    for (index, item) in
        context.scene.items.iter().enumerate().filter(|(_, item)| !is_inactive(context, item))
    {
        let (Some(owner), Geometry::Stroke { path, .. } | Geometry::Shape { path, .. }) =
            (item.owner, &item.geometry)
        else {
            continue;
        };
        let is_node = matches!(owner, ElementRef::Node(_));
        let is_measured = if is_node {
            // The strokes of a sketched node precede its marker in paint order.
            let is_sketch = context.profile.has_sketched_nodes
                && matches!(item.geometry, Geometry::Stroke { .. });
            item.role == Role::Marker || is_sketch || contrasts_by_owner.contains_key(&owner)
        } else {
            item.role == Role::Route
        };
        let Some(first_segment) = path.segments().next().filter(|_| is_measured) else { continue };
        let contrasts = calculator.compute_contrasts(index, first_segment.eval(0.5), |shape| {
            shape.role != Role::Arrow
                && !matches!(shape.owner, Some(ElementRef::Node(_) | ElementRef::Edge(_)))
        });
        let (reported_item, recorded) =
            contrasts_by_owner.entry(owner).or_insert((item, contrasts));
        if is_node {
            *recorded = select_highest(*recorded, contrasts);
        } else if select_lowest(contrasts).ratio < select_lowest(*recorded).ratio {
            (*reported_item, *recorded) = (item, contrasts);
        }
    }
    for (item, contrasts) in contrasts_by_owner.into_values() {
        check_contrasts(context, item, contrasts, context.tolerances.graphic_contrast, groups);
    }
}

/// Adds a finding to `groups` if the contrast ratio of `item` is below `min_ratio` in either scheme.
fn check_contrasts(
    context: &Context,
    item: &SceneItem,
    contrasts: SchemeContrasts,
    min_ratio: f64,
    groups: &mut FindingsByColors,
) {
    let scheme = match contrasts.map(|contrast| contrast.ratio < min_ratio) {
        [false, false] => return,
        [true, false] => " in the light scheme",
        [false, true] => " in the dark scheme",
        [true, true] => "",
    };
    let Contrast { colors, ratio } = select_lowest(contrasts);
    // Rounded down to two decimals, so that a failing ratio never prints as `min_ratio`.
    let ratio = (ratio * 100.0).floor() / 100.0;
    let name = describe_item(context, item);
    let [foreground, background] = colors.map(Rgba::to_rgb_hex);
    let message = format!(
        "{name} has a contrast of {ratio}:1{scheme} ({foreground} on {background}), under {min_ratio}:1"
    );
    let finding = Finding::new(item.bounds(), message).on(identify_item(item)).amount(ratio);
    groups.entry(colors.map(|color| color.0)).or_default().push(finding);
}

fn is_inactive(context: &Context, item: &SceneItem) -> bool {
    let lines = match &item.owner {
        Some(ElementRef::Line(line)) => std::slice::from_ref(line),
        Some(ElementRef::Node(node)) => &context.model[*node].lines,
        Some(ElementRef::Edge(edge)) => context.model.edges[*edge].line.as_slice(),
        _ => &[],
    };
    !lines.is_empty() && lines.iter().all(|&line| context.model[line].inactive)
}
