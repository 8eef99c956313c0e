//! Routes lanes across the gap between two layers, or across a jog region: straight, diagonal,
//! straight. The diagonals' positions solve a system of difference constraints (Bellman-Ford).
//!
//! Input: the cross-axis coordinates of each lane's two ends. Output: [`DiagonalGroup`]s.
//!
//! Diagonals with the same direction are parallel, so no two cross at a shallow angle. The branches
//! of one lane share a diagonal. At each coordinate, every lane leaves before any arrives, so a
//! merge never leads into a fork, which would show a connection that the map does not have.
//!
//! "Rise" is a distance on the cross axis and "run" one on the main axis.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ids::NodeId;
use crate::Style;
use crate::util::index::{Interner, TiVec, define_ids, fill_table_for};
use crate::util::numeric::EPSILON;
use crate::util::pair::End::{self, Source, Target};
use crate::util::pair::{Bound, find_bounds};

/// A smaller rise, in lanes, is too short for the corner arcs of a steep diagonal.
const MIN_STEEP_RISE_LANES: i32 = 4;
/// Run per unit of rise of such a shallow diagonal.
const SHALLOW_INVERSE_SLOPE: f64 = 1.5;
/// Up to this rise, a group with shallow diagonals is shallow throughout, so bundles stay parallel.
const MAX_SHALLOW_GROUP_RISE_PX: f64 = 72.0;
/// The maximum run per unit of rise to which `diagonal_run` extends a diagonal.
const MAX_INVERSE_SLOPE: f64 = 4.0;
/// The run of a steep diagonal, in corner radii, up to a rise of [`BASE_RISE_PX`].
const BASE_RUN_RADII: f64 = 3.0;
const BASE_RISE_PX: f64 = 40.0;
/// Beyond [`BASE_RISE_PX`], the rise per additional unit of run.
const MARGINAL_SLOPE: f64 = 4.0;
/// The minimum straight length before and after a diagonal, in corner radii.
const MIN_LEAD_RADII: f64 = 0.5;
/// Connections at most this many lanes apart are in the same group.
const MAX_GROUP_GAP_LANES: i32 = 2;
/// Between perpendicular segments from different nodes, so that they are seen as two bundles.
const BUNDLE_GAP_LANES: f64 = 3.0;
/// Between a diagonal that leaves a coordinate and an opposed one that arrives there.
const CROSSOVER_GAP_LANES: f64 = 2.0;
/// Bellman-Ford passes of the first attempt. Each retry doubles them.
const INITIAL_PASS_COUNT: usize = 16;
/// Multiplies the inverse slope on each retry.
const INVERSE_SLOPE_GROWTH: f64 = 1.4;

define_ids! {
    /// Indexes `DiagonalSystem::diagonals`.
    DiagonalId
}

/// One lane across the gap. Arrays are indexed by [`End`]: the start of the gap, then its end.
#[derive(Clone, Copy)]
pub struct Connection {
    /// In lanes.
    pub cross_coordinates: [i32; 2],
    /// Connections between the same two nodes are a bundle.
    pub nodes: [NodeId; 2],
}

impl Connection {
    fn get_rise(&self) -> i32 {
        (self.cross_coordinates[Target] - self.cross_coordinates[Source]).abs()
    }

    fn get_cross_bounds(&self) -> [i32; 2] {
        let [source, target] = self.cross_coordinates;
        [source.min(target), source.max(target)]
    }
}

/// Diagonals whose cross-axis intervals overlap, so that they are positioned together.
pub struct DiagonalGroup {
    /// The minimum and maximum cross-axis coordinate, in lanes.
    pub cross_bounds: [i32; 2],
    /// Its length on the main axis, in px.
    pub width: f64,
    /// The straight length that its corner arcs need before and after it, in px.
    pub lead_length: f64,
    /// The index of each connection, and the main-axis start and end of its diagonal, in px.
    pub diagonals: Vec<(usize, [f64; 2])>,
}

/// Positions the diagonals of a gap. A group that rises more than `max_diagonal_rise_px` uses right
/// angles instead, unless two of its lanes would then overlap.
pub fn route_diagonals(
    connections: &[Connection],
    style: &Style,
    max_diagonal_rise_px: f64,
) -> Vec<DiagonalGroup> {
    let share_node = |a: usize, b: usize| {
        End::BOTH.iter().any(|&end| connections[a].nodes[end] == connections[b].nodes[end])
    };
    let non_straight = (0..connections.len()).filter(|&index| connections[index].get_rise() != 0);
    let mut groups: Vec<([i32; 2], Vec<usize>)> = Vec::new();
    for index in non_straight.sorted_by_key(|&index| connections[index].get_cross_bounds()) {
        let [min, max] = connections[index].get_cross_bounds();
        match groups.last_mut() {
            // The two halves of a fan are one group, although straight lanes lie between them.
            Some(([_, group_max], members))
                if min <= *group_max + MAX_GROUP_GAP_LANES
                    || members.last().is_some_and(|&last| share_node(last, index)) =>
            {
                *group_max = max.max(*group_max);
                members.push(index);
            }
            _ => groups.push(([min, max], vec![index])),
        }
    }
    (groups.into_iter())
        .map(|(bounds, members)| {
            route_group(connections, &members, bounds, style, max_diagonal_rise_px)
        })
        .collect()
}

fn route_group(
    all_connections: &[Connection],
    members: &[usize],
    cross_bounds: [i32; 2],
    style: &Style,
    max_diagonal_rise_px: f64,
) -> DiagonalGroup {
    let mut connections = members.iter().map(|&index| all_connections[index]).collect_vec();
    // A merge is routed as a mirrored fork.
    let count_nodes =
        |end: End| connections.iter().map(|connection| connection.nodes[end]).unique().count();
    let is_mirrored = count_nodes(Target) < count_nodes(Source);
    for connection in connections.iter_mut().filter(|_| is_mirrored) {
        connection.cross_coordinates.reverse();
        connection.nodes.reverse();
    }
    let rise =
        f64::from(connections.iter().map(Connection::get_rise).max().unwrap_or(1)) * style.pitch;
    let run = (BASE_RUN_RADII * style.corner_radius
        + (rise - BASE_RISE_PX).max(0.0) / MARGINAL_SLOPE)
        .min(rise)
        .max(style.min_diagonal_run.min(MAX_INVERSE_SLOPE * rise));
    let is_perpendicular = rise > max_diagonal_rise_px && !has_opposed_overlap(&connections);
    let mut inverse_slope = if is_perpendicular { 0.0 } else { run / rise };
    if inverse_slope > 0.0
        && rise <= MAX_SHALLOW_GROUP_RISE_PX
        && connections
            .iter()
            .filter(|connection| connection.get_rise() < MIN_STEEP_RISE_LANES)
            .count()
            > 1
    {
        inverse_slope = inverse_slope.max(SHALLOW_INVERSE_SLOPE);
    }
    let mut pass_count = INITIAL_PASS_COUNT;
    // Bound: O(log n) retries for n diagonals. No constraint cycle has a positive weight once
    // `inverse_slope` exceeds 2 + sqrt(n), and Bellman-Ford then converges in n + 1 passes.
    let intervals = loop {
        let system = DiagonalSystem::new(&connections, inverse_slope, style);
        if let Some(intervals) = system.solve_intervals(&connections, style.pitch, pass_count) {
            break intervals;
        }
        inverse_slope = (inverse_slope * INVERSE_SLOPE_GROWTH).max(run / rise);
        pass_count *= 2;
    };
    let width = intervals.iter().map(|interval| interval[Target]).fold(0.0, f64::max);
    let undo_mirroring = |[start, end]: [f64; 2]| {
        if is_mirrored { [width - end, width - start] } else { [start, end] }
    };
    DiagonalGroup {
        cross_bounds,
        width,
        lead_length: style.corner_radius
            * (inverse_slope.hypot(1.0) - inverse_slope).max(MIN_LEAD_RADII),
        diagonals: members.iter().copied().zip(intervals.into_iter().map(undo_mirroring)).collect(),
    }
}

/// Whether two of `connections`, which are sorted by their minimum coordinate, have opposite
/// directions and overlapping intervals.
fn has_opposed_overlap(connections: &[Connection]) -> bool {
    let mut max_by_direction = [i32::MIN; 2];
    connections.iter().any(|&Connection { cross_coordinates: [source, target], .. }| {
        let direction = Bound::max_if(source < target);
        max_by_direction[direction] = max_by_direction[direction].max(source.max(target));
        source.min(target) < max_by_direction[direction.opposite()]
    })
}

/// A diagonal that one or more connections with the same start coordinate share.
struct SharedDiagonal {
    source_node: NodeId,
    /// 1 if the cross-axis coordinate increases along it, else -1.
    sign: i32,
    /// Its first and last cross-axis coordinate in lanes, each multiplied by `sign`.
    start: i32,
    end: i32,
    /// Run per unit of rise.
    inverse_slope: f64,
}

impl SharedDiagonal {
    /// Returns the run in px from `start` to `coordinate`, which is multiplied by `sign` too.
    fn compute_run_to(&self, coordinate: i32, pitch: f64) -> f64 {
        f64::from(coordinate - self.start) * pitch * self.inverse_slope
    }
}

/// `second` starts at least `min_gap` px after `first`.
struct DifferenceConstraint {
    first: DiagonalId,
    second: DiagonalId,
    min_gap: f64,
}

/// The connections between two nodes. All values are in lanes.
struct BundleExtent {
    min_rise: i32,
    min_start: i32,
    max_start: i32,
}

struct DiagonalSystem {
    diagonals: TiVec<DiagonalId, SharedDiagonal>,
    connection_diagonals: Vec<DiagonalId>,
}

impl DiagonalSystem {
    fn new(connections: &[Connection], default_inverse_slope: f64, style: &Style) -> Self {
        let mut bundles = FxHashMap::default();
        for connection in connections {
            let (rise, start) = (connection.get_rise(), connection.cross_coordinates[Source]);
            let bundle = (bundles.entry(connection.nodes)).or_insert(BundleExtent {
                min_rise: rise,
                min_start: start,
                max_start: start,
            });
            bundle.min_rise = bundle.min_rise.min(rise);
            bundle.min_start = bundle.min_start.min(start);
            bundle.max_start = bundle.max_start.max(start);
        }
        // The corners of all bundles at a node are concentric, so they need the width of them all.
        let node_widths = End::BOTH.map(|end| {
            let by_node = connections
                .iter()
                .map(|item| (item.nodes[end], item.cross_coordinates[end]))
                .into_group_map();
            let widths = by_node.into_iter().map(|(node, coordinates)| {
                let [min, max] = find_bounds(coordinates.into_iter());
                (node, max - min)
            });
            widths.collect::<FxHashMap<_, _>>()
        });
        let (mut diagonals, mut interner) = (TiVec::new(), Interner::default());
        let intern_diagonal = |&Connection { cross_coordinates, nodes }: &Connection| {
            let BundleExtent { min_rise, min_start, max_start } = bundles[&nodes];
            let [source_width, target_width] = End::BOTH.map(|end| node_widths[end][&nodes[end]]);
            let clearance =
                f64::from(min_rise + (max_start - min_start) - source_width - target_width)
                    * style.pitch;
            let inverse_slope = if min_rise < MIN_STEEP_RISE_LANES {
                default_inverse_slope.max(SHALLOW_INVERSE_SLOPE)
            } else if default_inverse_slope == 0.0 && clearance < 2.0 * style.corner_radius {
                1.0
            } else {
                default_inverse_slope
            };
            let sign = (cross_coordinates[Target] - cross_coordinates[Source]).signum();
            let [start, end] = cross_coordinates.map(|coordinate| coordinate * sign);
            let id: DiagonalId = interner.intern_with(
                (sign, start, inverse_slope.to_bits()),
                &mut diagonals,
                || SharedDiagonal { source_node: nodes[Source], sign, start, end, inverse_slope },
            );
            diagonals[id].end = diagonals[id].end.max(end);
            id
        };
        let connection_diagonals = connections.iter().map(intern_diagonal).collect();
        Self { diagonals, connection_diagonals }
    }

    /// Returns the main-axis start and end of each connection's diagonal, or `None` if the
    /// constraints do not converge in `pass_count` passes.
    fn solve_intervals(
        &self,
        connections: &[Connection],
        pitch: f64,
        pass_count: usize,
    ) -> Option<Vec<[f64; 2]>> {
        let diagonals = &self.diagonals;
        let compute_run = |connection: &Connection, id: DiagonalId| {
            diagonals[id].inverse_slope * f64::from(connection.get_rise()) * pitch
        };
        let mut constraints = self.list_separation_constraints(pitch);
        let by_start =
            diagonals.keys().into_group_map_by(|&id| diagonals[id].start * diagonals[id].sign);
        for (connection, &arriving) in connections.iter().zip(&self.connection_diagonals) {
            let run = compute_run(connection, arriving);
            // Right angles have longer corner arcs.
            let gap_lanes =
                if run == 0.0 { 2.0 * CROSSOVER_GAP_LANES } else { CROSSOVER_GAP_LANES };
            for &leaving in
                by_start.get(&connection.cross_coordinates[Target]).into_iter().flatten()
            {
                if diagonals[leaving].sign != diagonals[arriving].sign {
                    constraints.push(DifferenceConstraint {
                        first: leaving,
                        second: arriving,
                        min_gap: gap_lanes * pitch - run,
                    });
                }
            }
        }
        let mut starts = fill_table_for(diagonals, 0.0_f64);
        let has_converged = (0..pass_count).any(|_| {
            let mut is_unchanged = true;
            for &DifferenceConstraint { first, second, min_gap } in &constraints {
                if starts[second] < starts[first] + min_gap - EPSILON {
                    starts[second] = starts[first] + min_gap;
                    is_unchanged = false;
                }
            }
            is_unchanged
        });
        let intervals = (connections.iter().zip(&self.connection_diagonals))
            .map(|(connection, &id)| [starts[id], starts[id] + compute_run(connection, id)]);
        has_converged.then(|| intervals.collect())
    }

    /// Keeps diagonals with the same direction one lane apart. The greater `start` comes first.
    fn list_separation_constraints(&self, pitch: f64) -> Vec<DifferenceConstraint> {
        let sorted = (self.diagonals.iter_enumerated())
            .sorted_by_key(|(_, diagonal)| {
                (diagonal.sign, -diagonal.start, diagonal.inverse_slope.to_bits())
            })
            .collect_vec();
        let mut constraints = Vec::new();
        for (index, &(second, later)) in sorted.iter().enumerate() {
            let overlapping = sorted[..index]
                .iter()
                .rev()
                .take_while(|(_, other)| other.sign == later.sign && other.start <= later.end);
            for &(first, earlier) in overlapping {
                let compute_lag = |coordinate| {
                    earlier.compute_run_to(coordinate, pitch)
                        - later.compute_run_to(coordinate, pitch)
                };
                let max_lag =
                    compute_lag(earlier.start).max(compute_lag(earlier.end.min(later.end)));
                let inverse_slope = earlier.inverse_slope.max(later.inverse_slope);
                let gap_lanes = if inverse_slope == 0.0 && earlier.source_node != later.source_node
                {
                    BUNDLE_GAP_LANES
                } else {
                    inverse_slope.hypot(1.0)
                };
                constraints.push(DifferenceConstraint {
                    first,
                    second,
                    min_gap: max_lag + pitch * gap_lanes,
                });
                // The constraints of a longer parallel diagonal imply all the remaining ones.
                if earlier.end >= later.end
                    && earlier.inverse_slope.total_cmp(&later.inverse_slope).is_eq()
                {
                    break;
                }
            }
        }
        constraints
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_intervals(coordinates: &[[i32; 2]], max_diagonal_rise_px: f64) -> Vec<[f64; 2]> {
        let create_connection = |&cross_coordinates: &[i32; 2]| Connection {
            cross_coordinates,
            nodes: cross_coordinates.map(|coordinate| NodeId(usize::from(coordinate > 5))),
        };
        let connections = coordinates.iter().map(create_connection).collect_vec();
        let style = Style::new(&crate::map::Options::default());
        (route_diagonals(&connections, &style, max_diagonal_rise_px).into_iter())
            .flat_map(|group| group.diagonals)
            .sorted_by_key(|&(index, _)| index)
            .map(|(_, interval)| interval)
            .collect()
    }

    #[test]
    fn the_lanes_of_a_bundle_stay_one_pitch_apart() {
        // A 3-4-5 diagonal: each lane starts pitch * tan(angle / 2) after the one inside the bend.
        assert_eq!(compute_intervals(&[[0, 10], [1, 11]], 400.0), [[2.0, 32.0], [0.0, 30.0]]);
        assert_eq!(compute_intervals(&[[0, 10], [1, 11]], 30.0), [[4.0, 4.0], [0.0, 0.0]]);
    }

    #[test]
    fn lanes_that_swap_coordinates_each_leave_before_the_other_arrives() {
        for coordinates in [[[0, 10], [10, 0]], [[0, 1], [1, 0]]] {
            let intervals = compute_intervals(&coordinates, 0.0);
            let (first, second) = (intervals[0], intervals[1]);
            assert!(
                first[Source] + 8.0 <= second[Target] && second[Source] + 8.0 <= first[Target],
                "{intervals:?}"
            );
        }
    }
}
