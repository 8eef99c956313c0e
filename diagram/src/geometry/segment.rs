//! Directions, distances and sample points of line segments.

use kurbo::{Axis, Line, ParamCurve, ParamCurveNearest, Point, Rect, Vec2};

/// The bound on rounding error, in px or as a sine. Unlike a tolerance, it is not configurable.
pub const EPSILON: f64 = 1e-3;
/// The largest distance between sample points, until [`MAX_SAMPLE_COUNT`] is reached.
const SAMPLE_SPACING_PX: f64 = 0.5;
const MAX_SAMPLE_COUNT: u8 = 64;

/// Returns the unit vector from the start of `segment` to its end.
#[must_use]
pub fn compute_unit_direction(segment: Line) -> Vec2 {
    (segment.p1 - segment.p0).normalize()
}

/// Whether two segments are parallel and not opposed.
#[must_use]
pub fn has_same_direction(first: Line, second: Line) -> bool {
    (compute_unit_direction(first) - compute_unit_direction(second)).hypot2() < EPSILON * EPSILON
}

/// Whether two segments are at a right angle.
#[must_use]
pub fn is_perpendicular(first: Line, second: Line) -> bool {
    compute_unit_direction(first).dot(compute_unit_direction(second)).abs() < EPSILON
}

/// Returns the axis that `segment` is parallel to, or `None` if it is diagonal.
#[must_use]
pub fn find_axis(segment: Line) -> Option<Axis> {
    let is_parallel =
        |axis: &Axis| (segment.p1 - segment.p0).get_coord(axis.cross()).abs() < EPSILON;
    [Axis::Horizontal, Axis::Vertical].into_iter().find(is_parallel)
}

/// Returns the bounding box of `segment`.
#[must_use]
pub fn compute_segment_bounds(segment: Line) -> Rect {
    Rect::from_points(segment.p0, segment.p1)
}

/// Returns the distance from `point` to the nearest point of `segment`.
#[must_use]
pub fn compute_segment_distance(segment: Line, point: Point) -> f64 {
    segment.nearest(point, EPSILON).distance_sq.sqrt()
}

/// Divides `segment` into equal intervals, and returns the midpoint and length of each.
pub fn sample_segment(segment: Line) -> impl Iterator<Item = (Point, f64)> {
    let length = segment.length();
    let sample_count = (1..MAX_SAMPLE_COUNT)
        .find(|&count| f64::from(count) * SAMPLE_SPACING_PX >= length)
        .unwrap_or(MAX_SAMPLE_COUNT);
    let fraction = 1.0 / f64::from(sample_count);
    (0..sample_count)
        .map(move |index| (segment.eval((f64::from(index) + 0.5) * fraction), length * fraction))
}
