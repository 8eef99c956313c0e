//! A* search (Hart, Nilsson and Raphael, 1968) for the cheapest route between two clusters. A
//! state is a grid point and a direction, so that bends have a cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use railcheck_diagram::Side;
use rustc_hash::FxHashMap;

use super::model::GridSegment;
use super::routing_grid::{PortCandidate, RoutingGrid};
use crate::phases::ids::ClusterId;
use crate::util::direction::{Direction, GridPoint, get_sides};
use crate::util::pair::{AXES, End, PerAxis};

/// Cost of one grid step. All costs are in the same arbitrary unit.
const STEP_COST: PerAxis<i32> = PerAxis { x: 6, y: 4 };
pub const BEND_COST: i32 = 24;
/// Cost of crossing an earlier route that has no cluster in common with this one.
const CROSSING_COST: i32 = 14;
/// Subtracted from a step along an earlier route with the same source or target cluster.
const SHARED_STEP_DISCOUNT: i32 = 1;
/// Cost of a first turn against `RouteRequest::preferred_turn`; it only breaks ties.
const NON_PREFERRED_TURN_COST: i32 = 1;

/// Arrays are indexed by [`End`].
pub struct RouteRequest {
    pub clusters: [ClusterId; 2],
    pub candidates: [Vec<PortCandidate>; 2],
    /// The direction of the first turn, if both have the same cost.
    pub preferred_turn: Side,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct State {
    point: GridPoint,
    direction: Side,
}

impl State {
    fn step_towards(self, direction: Side) -> Self {
        Self { point: direction.step_from(self.point), direction }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueueEntry {
    estimated_total_cost: i32,
    heuristic: i32,
    cost: i32,
    state: State,
    is_goal: bool,
}

/// The cheapest known path to a state.
struct PathLabel {
    cost: i32,
    predecessor: Option<State>,
}

struct Search<'a> {
    grid: &'a RoutingGrid,
    request: &'a RouteRequest,
    labels: FxHashMap<State, PathLabel>,
    queue: BinaryHeap<Reverse<QueueEntry>>,
}

/// Returns the segments of the cheapest route, or `None` if there is no route.
pub fn find_route(grid: &RoutingGrid, request: &RouteRequest) -> Option<Vec<GridSegment>> {
    let [exits, entries] = &request.candidates;
    let mut search =
        Search { grid, request, labels: FxHashMap::default(), queue: BinaryHeap::new() };
    for exit in exits {
        let start = State { point: exit.point, direction: exit.side };
        search.enqueue_state(start, exit.cost, None);
        let span = grid.find_free_span(exit.point, exit.side);
        for &entry in entries.iter().filter(|entry| entry.side == exit.side.opposite()) {
            if grid.find_free_span(entry.point, entry.side) == span {
                search.enqueue_goal(entry, start, exit.cost);
            }
        }
    }
    while let Some(Reverse(QueueEntry { cost, state, is_goal, .. })) = search.queue.pop() {
        if is_goal {
            return Some(search.reconstruct_segments(state));
        } else if cost <= search.labels[&state].cost {
            search.expand_state(state, cost);
        }
    }
    None
}

fn compute_distance_cost(start: GridPoint, end: GridPoint) -> i32 {
    AXES.iter().map(|&axis| (start[axis] - end[axis]).abs() * STEP_COST[axis]).sum()
}

impl Search<'_> {
    fn expand_state(&mut self, state @ State { point, direction }: State, cost: i32) {
        let (grid, [exits, entries]) = (self.grid, &self.request.candidates);
        // A state in a row or column of cells is still on the stub from an exit.
        let stub_exit = exits
            .iter()
            .find(|exit| exit.side == direction && point[direction.cross_axis()] % 2 == 1);
        let ahead = state.step_towards(direction);
        if stub_exit.map_or_else(
            || grid.is_free(ahead.point),
            |&exit| grid.is_valid_stub_end(exit, ahead.point),
        ) {
            self.enqueue_state(ahead, cost + self.compute_step_cost(ahead), Some(state));
        }
        if stub_exit.is_some_and(|exit| exit.point == point) {
            return;
        }
        for &entry in entries {
            if entry.side.axis() != direction.axis() && grid.is_valid_stub_end(entry, point) {
                self.enqueue_goal(entry, state, cost + BEND_COST);
            }
        }
        if point[direction.axis()] % 2 != 0 {
            return;
        }
        for next in get_sides(direction.cross_axis()).map(|turn| state.step_towards(turn)) {
            if grid.is_free(next.point) {
                let is_non_preferred =
                    stub_exit.is_some() && next.direction == self.request.preferred_turn.opposite();
                let turn_cost = BEND_COST + NON_PREFERRED_TURN_COST * i32::from(is_non_preferred);
                self.enqueue_state(
                    next,
                    cost + turn_cost + self.compute_step_cost(next),
                    Some(state),
                );
            }
        }
    }

    fn compute_step_cost(&self, State { point, direction }: State) -> i32 {
        let shares_cluster = |axis| {
            let clusters = self.grid.get_last_user(point, axis)?;
            Some(End::BOTH.iter().any(|&end| clusters[end] == self.request.clusters[end]))
        };
        STEP_COST[direction.axis()]
            - SHARED_STEP_DISCOUNT * i32::from(shares_cluster(direction.axis()) == Some(true))
            + CROSSING_COST * i32::from(shares_cluster(direction.cross_axis()) == Some(false))
    }

    /// Updates the label of `state` if `cost` is lower, and returns whether it is.
    fn relax_label(&mut self, state: State, cost: i32, predecessor: Option<State>) -> bool {
        let is_lower = self.labels.get(&state).is_none_or(|label| cost < label.cost);
        if is_lower {
            self.labels.insert(state, PathLabel { cost, predecessor });
        }
        is_lower
    }

    fn enqueue_state(&mut self, state: State, cost: i32, predecessor: Option<State>) {
        let estimate_cost_to = |entry: &PortCandidate| {
            let bend_count = 1 + i32::from(entry.side.axis() == state.direction.axis());
            let distance_cost =
                compute_distance_cost(state.point, entry.side.step_from(entry.point));
            entry.cost + bend_count * BEND_COST + distance_cost + STEP_COST[entry.side.axis()]
        };
        if self.relax_label(state, cost, predecessor) {
            let entries = &self.request.candidates[End::Target];
            let heuristic = entries.iter().map(estimate_cost_to).min().unwrap_or(0);
            let estimated_total_cost = cost + heuristic;
            self.queue.push(Reverse(QueueEntry {
                estimated_total_cost,
                heuristic,
                cost,
                state,
                is_goal: false,
            }));
        }
    }

    fn enqueue_goal(&mut self, entry: PortCandidate, predecessor: State, cost: i32) {
        let cost = cost + entry.cost + compute_distance_cost(predecessor.point, entry.point);
        let state = State { point: entry.point, direction: entry.side.opposite() };
        if self.relax_label(state, cost, Some(predecessor)) {
            self.queue.push(Reverse(QueueEntry {
                estimated_total_cost: cost,
                heuristic: 0,
                cost,
                state,
                is_goal: true,
            }));
        }
    }

    fn reconstruct_segments(&self, goal: State) -> Vec<GridSegment> {
        let mut segments: Vec<GridSegment> = Vec::new();
        for State { point, direction } in
            std::iter::successors(Some(goal), |state| self.labels[state].predecessor)
        {
            if let Some(segment) = segments.last_mut() {
                segment.start = point;
            }
            if segments.last().is_none_or(|segment| segment.direction != direction) {
                segments.push(GridSegment { direction, start: point, end: point });
            }
        }
        segments.reverse();
        segments
    }
}
