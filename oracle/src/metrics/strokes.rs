//! The length and direction of strokes.

use itertools::Itertools;
use kurbo::{Axis, Point, Rect};
use railcheck_diagram::ElementRef;
use railcheck_diagram::geometry::{
    RTree, compute_axis_overlap, compute_segment_bounds, find_axis, quantise_point,
};

use crate::context::{Context, StrokeSegment};

/// Segments are collinear if the components of their unit directions are in one cell of this size,
/// and their distances from the origin are in one cell of [`OFFSET_CELL_PX`].
const DIRECTION_CELL: f64 = 1e-3;
const OFFSET_CELL_PX: f64 = 0.5;
/// The largest angle between a segment and the nearest axis.
const MAX_AXIS_DEVIATION_DEGREES: f64 = 45.0;
/// A shorter axis-aligned segment does not count towards the parallel length.
const MIN_PARALLEL_SEGMENT_PX: f64 = 20.0;
/// The distances at which two segments of one line count towards the parallel length.
const PARALLEL_DISTANCE_PX: std::ops::RangeInclusive<f64> = 2.0..=24.0;

/// Returns the line or edge of a stroke, or `Err(item_index)` as a unique key if it has none.
pub(super) fn get_stroke_owner(context: &Context, item_index: usize) -> Result<ElementRef, usize> {
    context.scene.items[item_index].owner.ok_or(item_index)
}

/// Returns the length of the union of each owner's collinear segments, by an interval sweep.
pub(super) fn compute_stroke_length(context: &Context) -> f64 {
    let segments = context.strokes().iter().filter(|(_, stroke)| stroke.line.length() > 0.0);
    let intervals = segments.map(|(_, &StrokeSegment { item_index, line, .. })| {
        let direction = (line.p1 - line.p0).normalize();
        let axis =
            if direction.x + direction.y * DIRECTION_CELL < 0.0 { -direction } else { direction };
        let [from, to] = [line.p0, line.p1].map(|end| axis.dot(end.to_vec2()));
        let offset = Point::new(axis.cross(line.p0.to_vec2()), 0.0);
        let supporting_line = (
            get_stroke_owner(context, item_index),
            quantise_point(axis.to_point(), DIRECTION_CELL),
            quantise_point(offset, OFFSET_CELL_PX),
        );
        (supporting_line, from.min(to), from.max(to))
    });
    let (mut total_length, mut previous_line, mut covered_end) = (0.0, None, 0.0_f64);
    for (supporting_line, from, to) in
        intervals.sorted_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
    {
        let start = if previous_line.replace(supporting_line) == Some(supporting_line) {
            covered_end.max(from)
        } else {
            from
        };
        covered_end = to.max(start);
        total_length += covered_end - start;
    }
    total_length
}

/// Returns 1 minus the length-weighted mean angle to the nearest axis, as a fraction of 45°.
pub(super) fn compute_orthogonality(context: &Context) -> Option<f64> {
    let (mut total_length, mut weighted_degrees) = (0.0, 0.0);
    for (_, StrokeSegment { line, .. }) in context.strokes().iter() {
        let size = compute_segment_bounds(*line).size();
        total_length += line.length();
        weighted_degrees += line.length() * size.min_side().atan2(size.max_side()).to_degrees();
    }
    (total_length > 0.0).then(|| 1.0 - weighted_degrees / total_length / MAX_AXIS_DEVIATION_DEGREES)
}

/// Returns the length over which two axis-aligned segments of one metro line are side by side.
pub(super) fn compute_parallel_length(context: &Context) -> f64 {
    let segments = context.strokes().iter().filter_map(|(_, stroke)| {
        let Ok(ElementRef::Line(line)) = get_stroke_owner(context, stroke.item_index) else {
            return None;
        };
        let axis = find_axis(stroke.line)?;
        (stroke.line.length() > MIN_PARALLEL_SEGMENT_PX)
            .then(|| (compute_segment_bounds(stroke.line), (line, axis)))
    });
    let tree = RTree::new(segments);
    let measure_pair = |[(first, key), (second, other_key)]: [(Rect, &(_, Axis)); 2]| {
        let distance = -compute_axis_overlap(first, second, key.1.cross());
        (key == other_key && PARALLEL_DISTANCE_PX.contains(&distance))
            .then(|| compute_axis_overlap(first, second, key.1).max(0.0))
    };
    let pairs = context.charge_lookups(tree.pairs(*PARALLEL_DISTANCE_PX.end()));
    pairs.filter_map(measure_pair).fold(0.0, |total, length| total + length)
}
