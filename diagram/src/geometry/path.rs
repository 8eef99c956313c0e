//! Flattening of Bézier paths.

use kurbo::{BezPath, Line, PathEl, Point};

/// The largest distance between a curve and its approximation.
pub(crate) const CURVE_TOLERANCE_PX: f64 = 0.1;
/// The smallest tolerance as a fraction of the path's size, which bounds the segment count.
const MIN_RELATIVE_TOLERANCE: f64 = 1e-6;

/// Calls `on_segment` with each segment of a polyline that approximates `path`.
pub fn flatten_path(path: &BezPath, mut on_segment: impl FnMut(Line)) {
    let (mut subpath_start, mut current_point) = (Point::ZERO, Point::ZERO);
    let tolerance =
        CURVE_TOLERANCE_PX.max(path.control_box().size().max_side() * MIN_RELATIVE_TOLERANCE);
    kurbo::flatten(path, tolerance, |element| {
        let end_point = element.end_point().unwrap_or(subpath_start);
        if let PathEl::MoveTo(_) = element {
            subpath_start = end_point;
        } else {
            on_segment(Line::new(current_point, end_point));
        }
        current_point = end_point;
    });
}
