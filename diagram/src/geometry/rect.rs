//! Distances and overlaps of axis-aligned rectangles.

use kurbo::{Axis, Point, Rect, Vec2};

/// Returns the square with the given `center` and a side of twice `half_side`.
#[must_use]
pub fn build_square(center: Point, half_side: f64) -> Rect {
    Rect::from_points(center, center).inflate(half_side, half_side)
}

/// Returns the overlap of two rectangles on `axis`. A gap is negative.
#[must_use]
pub fn compute_axis_overlap(first: Rect, second: Rect, axis: Axis) -> f64 {
    let (first_min, first_max) = first.get_coords(axis);
    let (second_min, second_max) = second.get_coords(axis);
    first_max.min(second_max) - first_min.max(second_min)
}

/// Returns the Euclidean distance between two rectangles, which is 0 if they intersect.
#[must_use]
pub fn compute_rect_distance(first: Rect, second: Rect) -> f64 {
    let gap = |axis| compute_axis_overlap(first, second, axis).min(0.0);
    Vec2::new(gap(Axis::Horizontal), gap(Axis::Vertical)).hypot()
}

/// Returns the rectangle that spans, on each axis, the gap or the overlap of `a` and `b`.
#[must_use]
pub fn compute_gap_rect(a: Rect, b: Rect) -> Rect {
    Rect::new(a.x0.max(b.x0), a.y0.max(b.y0), a.x1.min(b.x1), a.y1.min(b.y1)).abs()
}

/// Returns the largest distance by which `inner` extends past a side of `outer`. It is negative
/// if `inner` is strictly inside.
#[must_use]
pub fn compute_max_protrusion(inner: Rect, outer: Rect) -> f64 {
    (outer.x0 - inner.x0).max(inner.x1 - outer.x1).max(outer.y0 - inner.y0).max(inner.y1 - outer.y1)
}

/// Returns the column and row of the cell that contains `point`, in a grid of squares with side
/// `cell_size` that has a cell centred on the origin.
#[inline]
#[must_use]
#[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
pub fn quantise_point(point: Point, cell_size: f64) -> (i64, i64) {
    ((point.x / cell_size).round() as i64, (point.y / cell_size).round() as i64)
}
