//! Corner radii: concentric within a bundle, equal for all routes through one corner, and reduced
//! where a segment is too short for its arcs.

use itertools::Itertools;
use kurbo::{Point, Vec2};
use railcheck_diagram::{Route, Waypoint};

use crate::Style;
use crate::util::index::{Interner, TiVec, define_ids, fill_table_for};
use crate::util::numeric::round_to_i32;

/// Corners less than this far apart on one bisector are concentric.
const MAX_NESTING_GAP_LANES: f64 = 2.5;
/// Bisectors less than this far apart are the same line.
const BISECTOR_TOLERANCE_PX: f64 = 0.05;
/// Quantisation steps per px of a position.
pub const POSITION_RESOLUTION: f64 = 64.0;
/// Quantisation steps per unit of a normalised direction.
pub const DIRECTION_RESOLUTION: f64 = 1024.0;

define_ids! {
    /// A distinct corner, which several routes may share.
    CornerId
}

/// Rounds `vector` to steps of `1 / resolution`, for use as a key.
pub fn quantise_vector(vector: Vec2, resolution: f64) -> [i32; 2] {
    [round_to_i32(vector.x * resolution), round_to_i32(vector.y * resolution)]
}

struct Corner {
    position: Point,
    /// The unit vectors from `position` along its two segments.
    directions: [Vec2; 2],
    radius: f64,
}

/// A corner's coordinates in the frame of its bisector, in px.
struct BisectorPosition {
    corner: CornerId,
    shape: [[i32; 2]; 2],
    /// The signed distance of the bisector from the origin.
    lateral: f64,
    /// The outward position on the bisector, measured perpendicular to the segments.
    outward: f64,
}

impl Corner {
    /// Returns a key that is equal for corners with the same two directions, in either order.
    fn compute_shape(&self) -> [[i32; 2]; 2] {
        let [first, second] =
            self.directions.map(|direction| quantise_vector(direction, DIRECTION_RESOLUTION));
        [first.min(second), first.max(second)]
    }

    fn project_on_bisector(&self, corner: CornerId) -> BisectorPosition {
        let ([first, second], position) = (self.directions, self.position.to_vec2());
        let inward = (first + second).normalize();
        let outward = -inward.dot(position) * inward.cross(first).abs();
        BisectorPosition {
            corner,
            shape: self.compute_shape(),
            lateral: inward.cross(position),
            outward,
        }
    }

    /// Returns the length that its arc takes from each of its segments.
    fn compute_tangent_length(&self) -> f64 {
        let [first, second] = self.directions;
        self.radius * ((first + second).length() / (first - second).length())
    }
}

/// Returns the route for each of `polylines`, and the ids of its corners.
pub fn round_corners(polylines: &[Vec<Point>], style: &Style) -> (Vec<Route>, Vec<Vec<CornerId>>) {
    let (mut corners, mut interner) = (TiVec::new(), Interner::default());
    let mut intern_corner = |&[before, position, after]: &[Point; 3]| -> CornerId {
        let directions = [before, after].map(|neighbour| (neighbour - position).normalize());
        let corner = Corner { position, directions, radius: style.curve_radius };
        let key =
            (quantise_vector(position.to_vec2(), POSITION_RESOLUTION), corner.compute_shape());
        interner.intern_with(key, &mut corners, || corner)
    };
    let corner_ids = polylines
        .iter()
        .map(|points| points.array_windows().map(&mut intern_corner).collect_vec())
        .collect_vec();
    make_concentric(&mut corners, style);
    let mut scales = fill_table_for(&corners, 1.0_f64);
    for (points, ids) in polylines.iter().zip(&corner_ids) {
        for (index, &[start, end]) in points.array_windows().enumerate() {
            let end_corners = &ids[index.saturating_sub(1)..ids.len().min(index + 1)];
            let required_length: f64 =
                end_corners.iter().map(|&id| corners[id].compute_tangent_length()).sum();
            for &id in end_corners {
                scales[id] = scales[id].min(start.distance(end) / required_length);
            }
        }
    }
    let build_route = |(points, ids): (&Vec<Point>, &Vec<CornerId>)| {
        let radii =
            itertools::chain!([0.0], ids.iter().map(|&id| corners[id].radius * scales[id]), [0.0]);
        Route(
            points
                .iter()
                .zip(radii)
                .map(|(&position, radius)| Waypoint { position, radius })
                .collect(),
        )
    };
    (polylines.iter().zip(&corner_ids).map(build_route).collect(), corner_ids)
}

/// Increases the radius of each corner just outside another of its shape, to share its centre.
fn make_concentric(corners: &mut TiVec<CornerId, Corner>, style: &Style) {
    let mut positions =
        corners.iter_enumerated().map(|(id, corner)| corner.project_on_bisector(id)).collect_vec();
    positions.sort_by(|a, b| a.shape.cmp(&b.shape).then(a.lateral.total_cmp(&b.lateral)));
    for bisector in positions
        .chunk_by_mut(|a, b| a.shape == b.shape && b.lateral - a.lateral < BISECTOR_TOLERANCE_PX)
    {
        bisector.sort_by(|a, b| a.outward.total_cmp(&b.outward));
        for [inner, outer] in bisector.array_windows() {
            let gap = outer.outward - inner.outward;
            if gap < MAX_NESTING_GAP_LANES * style.pitch {
                corners[outer.corner].radius = corners[inner.corner].radius + gap;
            }
        }
    }
}
