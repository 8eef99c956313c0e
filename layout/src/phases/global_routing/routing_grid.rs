//! The obstacles of the routing grid, and the resources that earlier routes use.
//!
//! A route is a stub out of a cluster side, trunks along channels, and a stub into a cluster side.
//! Stubs run through empty cells. Those from the two ends of a free span never overlap.

use std::collections::BTreeMap;

use kurbo::Axis;
use railcheck_diagram::Side;
use rustc_hash::FxHashMap;

use super::model::{GridSegment, get_port_location};
use crate::phases::grid::Grid;
use crate::phases::ids::ClusterId;
use crate::util::direction::{Direction, GridPoint};
use crate::util::pair::{AXES, Bound, End};

/// The coordinate before the first channel.
const BEFORE_GRID: i32 = -1;
/// A coordinate after the last channel, from which others can be subtracted without overflow.
const AFTER_GRID: i32 = i32::MAX / 2;

/// A cluster side that a route may use.
#[derive(Clone, Copy)]
pub struct PortCandidate {
    pub side: Side,
    /// The cluster's grid point next to `side`.
    pub point: GridPoint,
    pub cost: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FreeSpanKey {
    pub axis: Axis,
    cross_coordinate: i32,
    /// The last coordinate of the obstacle before the span.
    obstacle_end: i32,
}

pub struct RoutingGrid {
    max_point: GridPoint,
    /// For each axis and cross-axis coordinate, each cluster's first and last coordinate.
    obstacles: FxHashMap<(Axis, i32), BTreeMap<i32, i32>>,
    /// Where the longest stub from each end of a free span ends, indexed by [`Bound`].
    stub_ends: FxHashMap<FreeSpanKey, [i32; 2]>,
    /// The clusters of the last route through each point on each axis, indexed by [`End`].
    last_users: FxHashMap<(GridPoint, Axis), [ClusterId; 2]>,
}

impl RoutingGrid {
    pub fn new(grid: &Grid) -> Self {
        let mut obstacles: FxHashMap<_, BTreeMap<_, _>> = FxHashMap::default();
        let mut max_point = GridPoint::default();
        for [min, max] in grid.placements.iter().map(|placement| placement.corners) {
            for axis in AXES {
                max_point[axis] = max_point[axis].max(max[axis] + 1);
                for cross_coordinate in min[axis.cross()]..=max[axis.cross()] {
                    obstacles
                        .entry((axis, cross_coordinate))
                        .or_default()
                        .insert(min[axis], max[axis]);
                }
            }
        }
        Self {
            max_point,
            obstacles,
            stub_ends: FxHashMap::default(),
            last_users: FxHashMap::default(),
        }
    }

    /// Returns the last coordinate of the nearest cluster that starts at or before `point`.
    fn find_obstacle_end(&self, point: GridPoint, axis: Axis) -> i32 {
        let obstacles = self.obstacles.get(&(axis, point[axis.cross()]));
        let nearest = obstacles.and_then(|obstacles| obstacles.range(..=point[axis]).next_back());
        nearest.map_or(BEFORE_GRID, |(_, &end)| end)
    }

    pub fn is_free(&self, point: GridPoint) -> bool {
        AXES.iter().all(|&axis| (0..=self.max_point[axis]).contains(&point[axis]))
            && self.find_obstacle_end(point, Axis::Horizontal) < point.x
    }

    /// Returns the free span next to `side` of the cluster at `point`.
    pub fn find_free_span(&self, point: GridPoint, side: Side) -> FreeSpanKey {
        FreeSpanKey {
            axis: side.axis(),
            cross_coordinate: point[side.cross_axis()],
            obstacle_end: self.find_obstacle_end(side.step_from(point), side.axis()),
        }
    }

    /// Returns the first channel point of `span` that no stub from its minimum end passes.
    pub fn find_jog_point(&self, span: FreeSpanKey) -> GridPoint {
        let stub_end = self.stub_ends.get(&span).map_or(0, |ends| ends[Bound::Min]);
        let coordinate = stub_end.max(span.obstacle_end + 1);
        GridPoint::from_main_and_cross(
            span.axis,
            coordinate + coordinate % 2,
            span.cross_coordinate,
        )
    }

    /// Whether a stub from `port` may end at `point`.
    pub fn is_valid_stub_end(&self, port: PortCandidate, point: GridPoint) -> bool {
        let axis = port.side.axis();
        if point[axis.cross()] != port.point[axis.cross()] || !self.is_free(point) {
            return false;
        }
        let span = self.find_free_span(port.point, port.side);
        let facing_stub_end = self.stub_ends.get(&span).map(|ends| ends[port.side.bound()]);
        let coordinate = point[axis];
        self.find_obstacle_end(point, axis) == span.obstacle_end
            && facing_stub_end.is_none_or(|facing| {
                (facing - coordinate).signum() == port.side.sign()
                    || (facing == coordinate && coordinate % 2 == 0)
            })
    }

    pub fn get_last_user(&self, point: GridPoint, axis: Axis) -> Option<[ClusterId; 2]> {
        self.last_users.get(&(point, axis)).copied()
    }

    /// Records a route between `clusters` as a constraint and a cost for later routes.
    pub fn commit_route(&mut self, segments: &[GridSegment], clusters: [ClusterId; 2]) {
        for end in End::BOTH.into_iter().filter(|_| segments.len() > 1) {
            let (point, side) = get_port_location(segments, end);
            let stub = segments[end.index_in(segments.len())];
            let coordinate = stub.get_endpoint(end.opposite())[side.axis()];
            let span = self.find_free_span(point, side);
            let [from_min, from_max] =
                self.stub_ends.entry(span).or_insert([BEFORE_GRID, AFTER_GRID]);
            match side.bound() {
                Bound::Max => *from_min = coordinate.max(*from_min),
                Bound::Min => *from_max = coordinate.min(*from_max),
            }
        }
        for &GridSegment { direction, start, end } in segments {
            let points =
                std::iter::successors(Some(start), |&point| Some(direction.step_from(point)));
            for point in points.take_while(|&point| point != end).skip(1) {
                self.last_users.insert((point, direction.axis()), clusters);
            }
        }
    }
}
