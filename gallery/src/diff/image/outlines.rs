//! Tests whether the outlines of two scenes lie within a distance of each other.

use kurbo::{BezPath, ParamCurve, ParamCurveNearest, Point, Shape};
use railcheck_oracle::diagram::geometry::{RTree, build_square};
use railcheck_oracle::diagram::{Geometry, Scene};

/// The number of intervals into which a path segment is divided for sampling.
const INTERVALS_PER_SEGMENT: u32 = 8;

/// The accuracy of a distance, as a fraction of the tolerance.
const RELATIVE_ACCURACY: f64 = 0.1;

/// Returns the number of items whose outline differs, or `None` if an outline moved by more than
/// `tolerance` or any text differs. Items are compared in paint order.
pub(super) fn count_perturbed_outlines([base, head]: [&Scene; 2], tolerance: f64) -> Option<usize> {
    let mut perturbed_count = 0;
    for (old, new) in
        base.items.iter().zip(&head.items).filter(|(old, new)| old.geometry != new.geometry)
    {
        let (
            Geometry::Stroke { path: old_path, .. } | Geometry::Shape { path: old_path, .. },
            Geometry::Stroke { path: new_path, .. } | Geometry::Shape { path: new_path, .. },
        ) = (&old.geometry, &new.geometry)
        else {
            return None;
        };
        // The dashes of a path depend on its start and direction as well as on its outline.
        if new.stroke_style.is_dashed && !have_same_vertices([old_path, new_path], tolerance)
            || !is_near_path(old_path, new_path, tolerance)
            || !is_near_path(new_path, old_path, tolerance)
        {
            return None;
        }
        perturbed_count += 1;
    }
    (base.items.len() == head.items.len()).then_some(perturbed_count)
}

fn have_same_vertices([old, new]: [&BezPath; 2], tolerance: f64) -> bool {
    old.segments().count() == new.segments().count()
        && old
            .segments()
            .zip(new.segments())
            .all(|(a, b)| a.start().distance(b.start()) <= tolerance)
}

/// Whether every sample point of `path` is within `tolerance` of `other`.
fn is_near_path(path: &BezPath, other: &BezPath, tolerance: f64) -> bool {
    let index = RTree::new(other.segments().map(|segment| (segment.bounding_box(), segment)));
    let is_near = |point: Point| {
        index.near(build_square(point, tolerance)).any(|(_, segment)| {
            segment.nearest(point, tolerance * RELATIVE_ACCURACY).distance_sq
                <= tolerance * tolerance
        })
    };
    path.segments().all(|segment| {
        let parameters = (0..=INTERVALS_PER_SEGMENT)
            .map(|step| f64::from(step) / f64::from(INTERVALS_PER_SEGMENT));
        parameters.map(|parameter| segment.eval(parameter)).all(is_near)
    })
}
