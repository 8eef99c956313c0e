//! Intersection of two segments.

use kurbo::{Line, Point};

use super::segment::EPSILON;

/// Segments whose direction vectors have at most this cross product, in px², are parallel.
const MAX_PARALLEL_DETERMINANT: f64 = 1e-6;
/// The rounding error that is allowed in a segment parameter.
const PARAMETER_EPSILON: f64 = 1e-6;

/// The common point of two segments.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Intersection {
    /// The point, evaluated on the second segment.
    pub point: Point,
    /// Its parameter on each segment, from 0 at the start to 1 at the end.
    parameters: [f64; 2],
    /// The cross product of the direction vectors, in px².
    determinant: f64,
}

impl Intersection {
    /// Whether the point is not an endpoint of either segment.
    #[must_use]
    pub fn is_interior(&self) -> bool {
        self.parameters.iter().all(|t| (PARAMETER_EPSILON..=1.0 - PARAMETER_EPSILON).contains(t))
    }
}

/// Returns the common point of two segments, endpoints included, unless they are parallel.
#[inline]
#[must_use]
pub fn intersect_segments(first: Line, second: Line) -> Option<Intersection> {
    let (first_vector, second_vector) = (first.p1 - first.p0, second.p1 - second.p0);
    let (determinant, offset) = (first_vector.cross(second_vector), first.p0 - second.p0);
    let parameters = [second_vector, first_vector].map(|other| other.cross(offset) / determinant);
    let is_in_range = |t: &f64| (-PARAMETER_EPSILON..=1.0 + PARAMETER_EPSILON).contains(t);
    (determinant.abs() > MAX_PARALLEL_DETERMINANT && parameters.iter().all(is_in_range)).then(
        || Intersection {
            point: second.p0 + second_vector * parameters[1],
            parameters,
            determinant,
        },
    )
}

/// Returns the point at which two segments cross properly: the endpoints of each are on opposite
/// sides of the other, with signed areas whose product is below `-EPSILON`.
#[must_use]
pub fn find_crossing(first: Line, second: Line) -> Option<Point> {
    let Intersection { point, parameters, determinant } = intersect_segments(first, second)?;
    let is_proper = |t: &f64| t * (1.0 - t) * determinant * determinant > EPSILON;
    parameters.iter().all(is_proper).then_some(point)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HORIZONTAL: Line = Line { p0: Point::ZERO, p1: Point::new(10.0, 0.0) };

    #[test]
    fn endpoint_contact_is_an_intersection_but_not_a_crossing() {
        for (start_y, is_crossing) in [(-1.0, true), (0.0, false)] {
            let vertical = Line::new((4.0, start_y), (4.0, 3.0));
            let intersection = intersect_segments(HORIZONTAL, vertical).unwrap();
            assert_eq!(intersection.point, Point::new(4.0, 0.0));
            assert_eq!(intersection.is_interior(), is_crossing);
            assert_eq!(find_crossing(HORIZONTAL, vertical).is_some(), is_crossing);
        }
    }

    #[test]
    fn disjoint_and_collinear_segments_have_no_intersection() {
        for (start, end) in
            [((4.0, 1.0), (4.0, 3.0)), ((11.0, -1.0), (11.0, 1.0)), ((2.0, 0.0), (8.0, 0.0))]
        {
            assert_eq!(intersect_segments(HORIZONTAL, Line::new(start, end)), None);
        }
    }
}
