//! Liang-Barsky clipping of a segment to an axis-aligned rectangle.

use std::ops::Range;

use kurbo::{Axis, Line, ParamCurve, Rect};

/// Returns the parameters in `0..=1` at which `segment` enters and leaves `bounds`, boundary
/// included. They are equal if it touches at one point. Bounds of negative size contain nothing.
#[inline]
#[must_use]
pub fn clip_parameter_range(segment: Line, bounds: Rect) -> Option<Range<f64>> {
    let (mut entry, mut exit) = (0.0_f64, 1.0_f64);
    for axis in [Axis::Horizontal, Axis::Vertical] {
        let start = segment.p0.get_coord(axis);
        let delta = segment.p1.get_coord(axis) - start;
        let (min, max) = bounds.get_coords(axis);
        if min > max || delta == 0.0 && !(min..=max).contains(&start) {
            return None;
        } else if delta != 0.0 {
            let (t_min, t_max) = ((min - start) / delta, (max - start) / delta);
            (entry, exit) = (entry.max(t_min.min(t_max)), exit.min(t_min.max(t_max)));
        }
    }
    (entry <= exit).then_some(entry..exit)
}

/// Returns the part of `segment` in `bounds`, unless they only touch at one point.
#[must_use]
pub fn clip_segment(segment: Line, bounds: Rect) -> Option<Line> {
    let range = clip_parameter_range(segment, bounds)?;
    (!range.is_empty()).then(|| segment.subsegment(range))
}

/// Returns the part of `segment` in `bounds`, which has length 0 if they touch at one point.
#[must_use]
pub fn clip_segment_inclusive(segment: Line, bounds: Rect) -> Option<Line> {
    clip_parameter_range(segment, bounds).map(|range| segment.subsegment(range))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOUNDS: Rect = Rect::new(0.0, 0.0, 10.0, 10.0);

    #[test]
    fn parameter_range_includes_the_boundary() {
        let clip = |start, end| clip_parameter_range(Line::new(start, end), BOUNDS);
        assert_eq!(clip((30.0, 5.0), (-10.0, 5.0)), Some(0.5..0.75));
        assert_eq!(clip((0.0, 10.0), (20.0, 10.0)), Some(0.0..0.5));
        assert_eq!(clip((0.0, 10.5), (20.0, 10.5)), None);
        assert_eq!(clip((5.0, 20.0), (20.0, 5.0)), None);
    }

    #[test]
    fn only_inclusive_clipping_returns_a_point_contact() {
        let segment = Line::new((-5.0, 5.0), (5.0, -5.0));
        assert_eq!(clip_segment(segment, BOUNDS), None);
        assert_eq!(
            clip_segment_inclusive(segment, BOUNDS),
            Some(Line::new((0.0, 0.0), (0.0, 0.0)))
        );
    }

    #[test]
    fn bounds_of_negative_size_contain_nothing() {
        let segment = Line::new((0.0, 0.0), (10.0, 10.0));
        assert_eq!(clip_parameter_range(segment, BOUNDS.inflate(-6.0, -6.0)), None);
    }
}
