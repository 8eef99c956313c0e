//! The polygon that a scene item covers, and penetration depths into it.

use itertools::Itertools;
use kurbo::{BezPath, Line, ParamCurve, ParamCurveNearest, Point, Rect, Shape, Stroke, StrokeOpts};

use super::clipping::clip_segment_inclusive;
use super::path::{CURVE_TOLERANCE_PX, flatten_path};
use super::segment::sample_segment;
use crate::scene::{Geometry, SceneItem};

/// An outline with more sides is decimated, which bounds the cost of comparing two polygons.
const MAX_SIDE_COUNT: usize = 256;

/// A polygon with the non-zero fill rule.
pub struct Polygon {
    sides: Vec<Line>,
    /// The bounding box.
    pub bounds: Rect,
}

impl Polygon {
    /// The interior of a shape, the outline of a stroke, or the glyph bounds of a text run.
    #[must_use]
    pub fn from_item(item: &SceneItem) -> Self {
        match &item.geometry {
            Geometry::Shape { path, .. } => Self::from_path(path),
            Geometry::Stroke { path, width } => {
                let (style, options) = (Stroke::new(*width), StrokeOpts::default());
                Self::from_path(&kurbo::stroke(path, &style, &options, CURVE_TOLERANCE_PX))
            }
            Geometry::Text(text) => {
                Self::from_path(&(text.transform * text.glyph_bounds.to_path(0.0)))
            }
        }
    }

    /// The interior of `path`, whose subpaths are closed.
    #[must_use]
    pub fn from_path(path: &BezPath) -> Self {
        let mut sides = Vec::new();
        flatten_path(path, |side| sides.push(side));
        if sides.len() > MAX_SIDE_COUNT {
            let stride = sides.len().div_ceil(MAX_SIDE_COUNT);
            let vertices = sides.iter().step_by(stride).map(Line::start);
            sides = vertices.circular_tuple_windows().map(|(a, b)| Line::new(a, b)).collect();
        }
        let bounds = sides.iter().map(Shape::bounding_box).reduce(|a, b| a.union(b));
        Self { sides, bounds: bounds.unwrap_or_default() }
    }

    /// The number of sides, which is proportional to the cost of a point query.
    #[must_use]
    pub fn side_count(&self) -> usize {
        self.sides.len()
    }

    /// Whether the winding number of `point` is non-zero.
    #[must_use]
    pub fn contains(&self, point: Point) -> bool {
        let straddling_sides =
            self.sides.iter().filter(|side| (side.p0.y <= point.y) != (side.p1.y <= point.y));
        let windings = straddling_sides.map(|side| {
            let is_downward = side.p1.y > side.p0.y;
            let is_left = ((side.p1 - side.p0).cross(point - side.p0) > 0.0) == is_downward;
            i32::from(is_left) * if is_downward { 1 } else { -1 }
        });
        windings.sum::<i32>() != 0
    }

    /// Returns the signed distance from `point` to the outline, positive inside.
    #[must_use]
    pub fn compute_penetration_depth(&self, point: Point) -> f64 {
        let squared_distances = self.sides.iter().map(|side| side.nearest(point, 0.0).distance_sq);
        let distance = squared_distances.fold(f64::INFINITY, f64::min).sqrt();
        if self.contains(point) { distance } else { -distance }
    }

    /// Returns the largest penetration depth of sample points on `segment`, or `None` if it does
    /// not come within `margin` of the bounding box.
    #[must_use]
    pub fn compute_max_depth(&self, segment: Line, margin: f64) -> Option<f64> {
        let clipped = clip_segment_inclusive(segment, self.bounds.inflate(margin, margin))?;
        sample_segment(clipped)
            .map(|(point, _)| self.compute_penetration_depth(point))
            .reduce(f64::max)
    }

    /// Returns the largest penetration depth of either polygon into the other. It is at most 0 if
    /// they do not overlap.
    #[must_use]
    pub fn compute_overlap_depth(&self, other: &Self) -> f64 {
        // The outlines of identical polygons have depth 0, so an interior point is tested too.
        let center = self.bounds.intersect(other.bounds).center();
        let measure_outline_depth = |source: &Self, target: &Self| {
            let depths =
                source.sides.iter().filter_map(|&side| target.compute_max_depth(side, 0.0));
            depths.fold(0.0, f64::max)
        };
        self.compute_penetration_depth(center)
            .min(other.compute_penetration_depth(center))
            .max(measure_outline_depth(self, other))
            .max(measure_outline_depth(other, self))
    }
}
