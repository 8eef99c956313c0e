//! Decides whether a drawing is a graph, a chart, an illustration or an icon.

use itertools::Itertools;
use kurbo::{Axis, Rect};
use railcheck_diagram::ContentKind;

use crate::svg::dialect::inference::drawing::{Anchor, BodyKind, Curve, CurveKind, Drawing, Text};

const MIN_TICK_COUNT: usize = 3;
/// The largest relative difference between the steps of an axis, in position or in value.
const MAX_STEP_DEVIATION: f64 = 0.12;
/// The smallest distance between ticks. The numbers of a list or listing are closer.
const MIN_TICK_SPACING_EM: f64 = 1.9;
/// The longest unit or currency symbol around a number.
const MAX_UNIT_CHARACTERS: usize = 3;
/// The largest distance between coordinates that are aligned.
const ALIGNMENT_TOLERANCE_PX: f64 = 1.5;
const MIN_BAR_COUNT: usize = 3;
const MAX_GANTT_BAR_HEIGHT_EM: f64 = 3.0;
const MIN_GRID_LINE_COUNT: usize = 4;
const MIN_GRID_LINE_LENGTH_EM: f64 = 8.0;
const MIN_DATA_LABEL_COUNT: usize = 6;
const MAX_TEXTS_PER_DATA_LABEL: usize = 3;
/// A drawing with this many arrows between labelled nodes is a graph, even if it has an axis.
const MIN_GRAPH_EDGE_COUNT: usize = 2;
/// The same for edges between shapes without text, whose pins a schematic numbers.
const MIN_SCHEMATIC_EDGE_COUNT: usize = 8;
const MAX_ICON_SIZE_PX: f64 = 128.0;
/// The largest number of shapes and strokes in an icon of any size.
const MAX_ICON_SHAPE_COUNT: usize = 40;
const MAX_LOGO_TEXT_COUNT: usize = 4;
/// The smallest font size of a logo, as a fraction of the height of the canvas.
const MIN_LOGO_TEXT_RATIO: f64 = 0.25;

/// Returns the coordinate on which the labels of an axis are aligned.
type GetOffset = fn(Rect) -> f64;

pub(super) fn classify_content(drawing: &Drawing) -> ContentKind {
    let edges = || drawing.curves.iter().filter(|curve| curve.is_edge());
    let count_labelled_ends = |anchors: [Anchor; 2]| {
        let is_labelled = |anchor: &&Anchor| match **anchor {
            Anchor::Body(body, _) => !drawing.bodies[body].texts.is_empty(),
            Anchor::Curve(curve) => drawing.curves[curve].kind == CurveKind::Lifeline,
            _ => false,
        };
        anchors.iter().filter(is_labelled).count()
    };
    let edge_count = edges()
        .filter(|edge| count_labelled_ends(edge.ends.each_ref().map(|end| end.anchor)) == 2)
        .count();
    let is_connecting =
        |edge: &&Curve| edge.ends.iter().all(|end| matches!(end.anchor, Anchor::Body(..)));
    if edge_count < MIN_GRAPH_EDGE_COUNT
        && edges().filter(is_connecting).count() < MIN_SCHEMATIC_EDGE_COUNT
        && [has_axis, has_bars, is_numeric, is_gantt_chart].iter().any(|matches| matches(drawing))
    {
        return ContentKind::Chart;
    }
    let has_lines = drawing.curves.iter().any(|curve| curve.kind == CurveKind::MetroLine)
        || !drawing.texts.is_empty() && edges().next().is_some()
        || edges().filter(is_connecting).any(Curve::is_directed);
    let has_nodes =
        drawing.bodies.iter().any(|body| body.kind == BodyKind::Node && !body.texts.is_empty());
    let has_connected_node = drawing.curves.iter().any(|curve| {
        curve.kind != CurveKind::Decoration
            && count_labelled_ends(curve.ends.each_ref().map(|end| end.anchor)) > 0
    });
    if !has_connected_node && is_icon(drawing, has_lines) {
        ContentKind::Icon
    } else if has_nodes || has_lines {
        ContentKind::Graph
    } else {
        ContentKind::Illustration
    }
}

fn is_icon(drawing: &Drawing, has_lines: bool) -> bool {
    let shape_count = drawing.regions.len() + drawing.curves.len();
    let is_small = drawing.canvas.size().max_side() <= MAX_ICON_SIZE_PX;
    if drawing.texts.is_empty() {
        let has_image = drawing.regions.iter().any(|region| region.is_image);
        return shape_count > 0
            && (is_small || shape_count <= MAX_ICON_SHAPE_COUNT && !has_image && !has_lines);
    }
    let is_large = |text: &Text| text.size >= MIN_LOGO_TEXT_RATIO * drawing.canvas.height();
    shape_count > 0
        && drawing.texts.len() <= MAX_LOGO_TEXT_COUNT
        && drawing.texts.iter().any(is_large)
}

/// Parses a number with an optional short unit, such as `$1,200` or `75 %`.
fn parse_quantity(text: &Text) -> Option<f64> {
    let text = text.content.as_ref()?;
    let digits = text.trim_matches(|character: char| !character.is_ascii_digit());
    let prefix = text.split(|character: char| character.is_ascii_digit()).next()?;
    let unit_length = text.chars().count() - digits.chars().count();
    let sign = if prefix.contains(['-', '−']) { -1.0 } else { 1.0 };
    let value: f64 = digits.replace([',', ' '], "").parse().ok()?;
    (unit_length <= MAX_UNIT_CHARACTERS + 1 && !prefix.contains(char::is_alphabetic))
        .then_some(sign * value)
}

fn collect_quantities(drawing: &Drawing) -> Vec<(Rect, f64)> {
    let texts = drawing.texts.iter().enumerate().filter(|&(index, _)| {
        drawing.find_host_body(index).is_none_or(|body| {
            drawing.bodies[body].bounds.size().min_side() > 2.0 * MIN_TICK_SPACING_EM * drawing.em
        })
    });
    texts.filter_map(|(_, text)| Some((text.bounds, parse_quantity(text)?))).collect()
}

/// Whether much of the text is numbers outside nodes, as on a plot without a regular axis.
fn is_numeric(drawing: &Drawing) -> bool {
    let count = collect_quantities(drawing).len();
    count >= MIN_DATA_LABEL_COUNT && count * MAX_TEXTS_PER_DATA_LABEL >= drawing.texts.len()
}

/// Whether aligned numbers increase rightward or upward, linearly or geometrically, in even steps.
fn has_axis(drawing: &Drawing) -> bool {
    let mut quantities = collect_quantities(drawing);
    let alignments: [(Axis, GetOffset); 4] = [
        (Axis::Horizontal, |bounds| bounds.center().y),
        (Axis::Vertical, |bounds| bounds.x0),
        (Axis::Vertical, |bounds| bounds.center().x),
        (Axis::Vertical, |bounds| bounds.x1),
    ];
    alignments.into_iter().any(|(axis, get_offset)| {
        quantities.sort_by(|a, b| get_offset(a.0).total_cmp(&get_offset(b.0)));
        let mut rows =
            quantities.chunk_by(|a, b| get_offset(b.0) - get_offset(a.0) <= ALIGNMENT_TOLERANCE_PX);
        rows.any(|row| {
            let sign = if axis == Axis::Horizontal { 1.0 } else { -1.0 };
            let ticks =
                row.iter().map(|(bounds, value)| (sign * bounds.center().get_coord(axis), *value));
            let ticks = ticks.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
            ticks.windows(MIN_TICK_COUNT).any(|ticks| is_scale(ticks, axis, drawing.em))
        })
    })
}

fn is_scale(ticks: &[(f64, f64)], axis: Axis, em: f64) -> bool {
    let &[(p0, v0), (p1, v1), (p2, v2)] = ticks else { return false };
    let is_even = |a: f64, b: f64| a > 0.0 && (a - b).abs() <= MAX_STEP_DEVIATION * a;
    // The steps of a process are numbered from left to right, starting at 1.
    let is_enumeration =
        axis == Axis::Horizontal && v0 > 0.0 && (v1 - v0 - 1.0).abs() < f64::EPSILON;
    p1 - p0 >= MIN_TICK_SPACING_EM * em / 2.0
        && is_even(p1 - p0, p2 - p1)
        && v1 > v0
        && (is_even(v1 - v0, v2 - v1)
            || v0 > 0.0 && is_even(v1 / v0 - 1.0, v2 / v1 - 1.0) && v1 >= 2.0 * v0)
        && !is_enumeration
}

/// Whether rectangles of one thickness and different lengths share a baseline, beside numbers.
fn has_bars(drawing: &Drawing) -> bool {
    let quantity_count = drawing.texts.iter().filter_map(parse_quantity).count();
    let orientations: [fn(Rect) -> [f64; 3]; 2] =
        [|bar| [bar.x0, bar.height(), bar.width()], |bar| [bar.y1, bar.width(), bar.height()]];
    quantity_count >= MIN_BAR_COUNT
        && orientations.into_iter().any(|measure| {
            let bars = drawing.bodies.iter().filter(|body| {
                body.kind != BodyKind::Group
                    && body.texts.iter().all(|&text| parse_quantity(&drawing.texts[text]).is_some())
            });
            let keys = bars.map(|body| measure(body.bounds).map(|length| length.round().to_bits()));
            let counts = keys.unique().counts_by(|[baseline, thickness, _]| (baseline, thickness));
            counts.into_values().any(|count| count >= MIN_BAR_COUNT)
        })
}

/// Whether rectangles of one height and different lengths and offsets lie across vertical grid lines.
fn is_gantt_chart(drawing: &Drawing) -> bool {
    let round = |length: f64| length.round().to_bits();
    let verticals = drawing.curves.iter().filter(|curve| {
        curve.is_unassigned()
            && curve.bounds.width() <= ALIGNMENT_TOLERANCE_PX
            && curve.bounds.height() >= MIN_GRID_LINE_LENGTH_EM * drawing.em
    });
    let grid_line_counts = verticals.counts_by(|curve| round(curve.bounds.height()));
    let bars = drawing
        .bodies
        .iter()
        .map(|body| body.bounds)
        .filter(|bar| bar.height() <= MAX_GANTT_BAR_HEIGHT_EM * drawing.em);
    let bars = bars
        .unique_by(|bar| [bar.height(), bar.width()].map(round))
        .unique_by(|bar| [bar.height(), bar.x0].map(round))
        .unique_by(|bar| [bar.height(), bar.y0].map(round));
    grid_line_counts.into_values().any(|count| count >= MIN_GRID_LINE_COUNT)
        && bars
            .counts_by(|bar| round(bar.height()))
            .into_values()
            .any(|count| count >= MIN_BAR_COUNT)
}
