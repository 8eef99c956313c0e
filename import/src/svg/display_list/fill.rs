//! The area that filling a path covers.

use kurbo::{BezPath, PathEl, Point, Shape, Vec2};

/// Points within this distance of a line, in user units, are collinear.
const COLLINEAR_TOLERANCE: f64 = 1e-6;
/// A path with more subpaths is left as it is, because comparing them takes quadratic time.
const MAX_ORIENTED_SUBPATHS: usize = 64;

/// Whether any subpath has points that are not collinear.
pub(crate) fn encloses_area(path: &BezPath) -> bool {
    path.subpaths().any(|subpath| {
        let mut points = subpath
            .iter()
            .flat_map(|element| match *element {
                PathEl::MoveTo(to) | PathEl::LineTo(to) => [Some(to), None, None],
                PathEl::QuadTo(control, to) => [Some(control), Some(to), None],
                PathEl::CurveTo(first, second, to) => [Some(first), Some(second), Some(to)],
                PathEl::ClosePath => [None; 3],
            })
            .flatten();
        let start = points.next().unwrap_or(Point::ZERO);
        let mut offsets = points.map(|point| point - start);
        let direction =
            offsets.find(|offset| offset.hypot() > COLLINEAR_TOLERANCE).map(Vec2::normalize);
        direction.is_some_and(|direction| {
            offsets.any(|offset| offset.cross(direction).abs() > COLLINEAR_TOLERANCE)
        })
    })
}

/// Reverses subpaths so that the non-zero rule, which the scene uses, gives nested subpaths the
/// holes that the even-odd rule gives them.
pub(crate) fn orient_for_even_odd(path: BezPath) -> BezPath {
    if !(2..=MAX_ORIENTED_SUBPATHS).contains(&path.subpaths().count()) {
        return path;
    }
    let subpaths: Vec<_> =
        path.subpaths().map(|subpath| (subpath, subpath.bounding_box())).collect();
    let mut oriented = BezPath::with_capacity(path.elements().len());
    for (index, &(subpath, bounds)) in subpaths.iter().enumerate() {
        let start = subpath.first().and_then(PathEl::end_point).unwrap_or_default();
        let containers =
            subpaths.iter().enumerate().filter(|&(other_index, (other, other_bounds))| {
                other_index != index && other_bounds.contains_rect(bounds) && other.contains(start)
            });
        let is_hole = containers.count() % 2 == 1;
        let subpath = BezPath::from_vec(subpath.to_vec());
        oriented.extend(if (subpath.area() < 0.0) == is_hole {
            subpath
        } else {
            subpath.reverse_subpaths()
        });
    }
    oriented
}
