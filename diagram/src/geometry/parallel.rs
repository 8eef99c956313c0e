//! Parallel parts of two segments.

use kurbo::{Affine, Line, ParamCurve, Rect};

use super::clipping::clip_parameter_range;
use super::segment::compute_unit_direction;

/// Segments with a larger relative slope, about 3°, cross each other.
const MAX_PARALLEL_SLOPE: f64 = 0.05;
/// Makes the distance threshold exclusive despite rounding error.
const DISTANCE_EPSILON_PX: f64 = 1e-6;

/// Returns the part of `second` that is closer than `max_distance` to `first`, unless it is a
/// crossing of at most `max_crossing_length`.
#[must_use]
pub fn find_coincident_part(
    first: Line,
    second: Line,
    max_distance: f64,
    max_crossing_length: f64,
) -> Option<Line> {
    let direction = compute_unit_direction(first);
    // In local coordinates, `first` starts at the origin and lies on the x axis.
    let rotation = Affine::new([direction.x, -direction.y, direction.y, direction.x, 0.0, 0.0]);
    let local_second = rotation.pre_translate(-first.p0.to_vec2()) * second;
    let half_height = max_distance - DISTANCE_EPSILON_PX;
    let corridor = Rect::new(0.0, -half_height, first.length(), half_height);
    let range = clip_parameter_range(local_second, corridor).filter(|range| !range.is_empty())?;
    let (part, delta) = (second.subsegment(range), local_second.p1 - local_second.p0);
    let is_crossing = delta.y.abs() > MAX_PARALLEL_SLOPE * delta.x.abs();
    (!is_crossing || part.length() > max_crossing_length).then_some(part)
}
