//! Node placement: longest-path compaction of the blocks, then coordinate descent on the rise of
//! the edges between them. Coordinates are in whole lanes.

use itertools::Itertools;

use super::assigner::CoordinateAssigner;
use crate::phases::block_alignment::is_centered;
use crate::phases::ids::{BundleEdgeId, ClusterId, NodeId};
use crate::phases::labels;
use crate::phases::layered_graph::NodeKind;
use crate::util::dag;
use crate::util::index::{Interner, TiVec, define_ids, fill_table_for, group_by_id};
use crate::util::numeric::{ceil_to_lanes, compute_weighted_mean, round_to_i32, usize_to_f64};
use crate::util::pair::{Bound, End, LayerSide, PerAxis};

/// A diagonal with a smaller rise looks like a misalignment.
const MIN_RISE_LANES: i32 = 5;
/// The cost of a diagonal, in lanes of rise.
const DIAGONAL_COST: f64 = 12.0;
/// The same for one that rises less than [`MIN_RISE_LANES`].
const SHORT_DIAGONAL_COST: f64 = 36.0;
/// The cost of such a diagonal in a centred cluster, in squared lanes. Others are free there.
const CENTERED_SHORT_DIAGONAL_COST: f64 = 288.0;
/// By flow axis, between a label and the adjacent block, before `font_scale`. It exceeds the gap
/// between a label and its marker, so that the label's owner is unambiguous.
const BLOCK_GAP_PX: PerAxis<f64> = PerAxis { x: 9.0, y: 20.0 };
/// The default distance between the stations of a layer, before scaling.
const DEFAULT_STATION_PITCH_PX: f64 = 40.0;
/// Between the lanes of a vertex and those of a dummy or port, in corner radii.
const VERTEX_CLEARANCE_RADII: f64 = 2.8;
/// Between any two bundles, in corner radii: enough for two right-angle corners.
const MIN_CLEARANCE_RADII: f64 = 2.0;
/// Each sweep visits the blocks backward, then forward.
const SWEEP_COUNT: usize = 3;
/// How many distinct targets on each side of the median are candidates for a block's coordinate.
const MEDIAN_WINDOW_RADIUS: usize = 3;

define_ids! {
    /// A block of one cluster.
    BlockId
}

/// An edge to another block. It is straight if this block is at that of `block` plus `offset`.
struct AlignmentTarget {
    block: BlockId,
    offset: i32,
    lane_count: f64,
    /// The rise that the edge should have; nonzero for an off-track station.
    expected_rise: i32,
}

/// `second` is at least `min_gap` lanes after `first`.
struct Separation {
    first: BlockId,
    second: BlockId,
    min_gap: i32,
}

impl CoordinateAssigner<'_> {
    /// Sets `cross_origins` for the nodes of `cluster`.
    pub fn assign_cross_coordinates(&mut self, cluster: ClusterId) {
        let labels::Input { map, graph, layered, order, alignment, .. } = self.input;
        let layers = &order.layers[cluster];
        let mut block_ids = Interner::default();
        let mut get_block =
            |node: NodeId| -> BlockId { block_ids.intern(alignment.block_roots[node]) };
        let nodes = layers.iter().flatten().map(|&node| (node, get_block(node))).collect_vec();
        let separations = (layers.iter())
            .flat_map(|layer| layer.array_windows())
            .map(|&[first, second]| Separation {
                first: get_block(first),
                second: get_block(second),
                min_gap: self.compute_separation(first, second),
            })
            .collect_vec();
        let mut targets = Vec::new();
        for &(node, block) in &nodes {
            let neighbours = layered.iter_neighbours(node, LayerSide::Next);
            for (edge, neighbour) in neighbours.filter(|&(edge, _)| !alignment.is_straight[edge]) {
                let (other_block, offset) =
                    (get_block(neighbour), self.compute_median_offset(edge, node));
                let lane_count = usize_to_f64(layered.edges[edge].lane_edges.len());
                let [node_off_track, neighbour_off_track] =
                    [node, neighbour].map(|node| i32::from(layered.is_off_track(map, node)));
                let expected_rise =
                    (neighbour_off_track - node_off_track) * self.get_station_pitch();
                let forward =
                    AlignmentTarget { block: other_block, offset, lane_count, expected_rise };
                let backward = AlignmentTarget {
                    block,
                    offset: -offset,
                    lane_count,
                    expected_rise: -expected_rise,
                };
                // An off-track station does not attract the main path.
                let pair = [(block, forward), (other_block, backward)];
                targets.extend(pair.into_iter().filter(|(_, target)| target.expected_rise <= 0));
            }
        }
        let targets = group_by_id(block_ids.len(), targets);
        let coordinates =
            place_blocks(&separations, &targets, is_centered(map, &graph.clusters[cluster]));
        for (node, block) in nodes {
            self.cross_origins[node] = coordinates[block];
        }
    }

    /// Returns the offset of the block of `node` from the other block of `edge` that makes the
    /// median lane edge straight.
    fn compute_median_offset(&self, edge: BundleEdgeId, node: NodeId) -> i32 {
        let labels::Input { layered, ordering, .. } = self.input;
        let edge = &layered.edges[edge];
        let differences = (edge.lane_edges.iter())
            .map(|&[source, target]| {
                ordering.get_offset(layered, target) - ordering.get_offset(layered, source)
            })
            .sorted()
            .collect_vec();
        differences[differences.len() / 2] * if edge.nodes[End::Source] == node { 1 } else { -1 }
    }

    /// Returns the minimum distance in lanes between the stations of a layer.
    fn get_station_pitch(&self) -> i32 {
        let labels::Input { map, style, .. } = self.input;
        let default = DEFAULT_STATION_PITCH_PX * style.font_scale.max(style.stroke_scale);
        ceil_to_lanes(
            map.options.y_spacing.unwrap_or(default).max(MIN_CLEARANCE_RADII * style.corner_radius),
            style.pitch,
        )
    }

    /// Returns the minimum distance in lanes between the block origins of two adjacent nodes.
    fn compute_separation(&self, first: NodeId, second: NodeId) -> i32 {
        let labels::Input { style, layered, ordering, .. } = self.input;
        let [first_node, second_node] = [first, second].map(|node| &layered.nodes[node]);
        let clearance = match (first_node.kind, second_node.kind) {
            _ if first_node.rail_rank.is_some()
                && first_node.rail_rank != second_node.rail_rank =>
            {
                self.get_station_pitch()
            }
            (NodeKind::Vertex(_), NodeKind::Vertex(_)) => self.get_station_pitch(),
            (NodeKind::Vertex(_), _) | (_, NodeKind::Vertex(_)) => {
                ceil_to_lanes(VERTEX_CLEARANCE_RADII * style.corner_radius, style.pitch)
            }
            _ => ceil_to_lanes(MIN_CLEARANCE_RADII * style.corner_radius, style.pitch),
        };
        let lane_separation = ordering.compute_offset_bounds(layered, first)[Bound::Max]
            - ordering.compute_offset_bounds(layered, second)[Bound::Min]
            + clearance;
        let label_separation = self.compute_node_bounds(first).y1
            - self.compute_node_bounds(second).y0
            + BLOCK_GAP_PX[first_node.direction.axis()] * style.font_scale;
        lane_separation.max(ceil_to_lanes(label_separation, style.pitch))
    }
}

/// Compacts the blocks towards the minimum coordinate, or about the centre if `is_centered`, then
/// moves each towards its targets within its slack.
fn place_blocks(
    separations: &[Separation],
    targets: &TiVec<BlockId, Vec<AlignmentTarget>>,
    is_centered: bool,
) -> TiVec<BlockId, i32> {
    let incoming = group_by_id(targets.len(), separations.iter().map(|arc| (arc.second, arc)));
    let outgoing = group_by_id(targets.len(), separations.iter().map(|arc| (arc.first, arc)));
    let find_lower_bound = |coordinates: &TiVec<BlockId, i32>, block: BlockId| {
        incoming[block].iter().map(|arc| coordinates[arc.first] + arc.min_gap).max()
    };
    let find_upper_bound = |coordinates: &TiVec<BlockId, i32>, block: BlockId| {
        outgoing[block].iter().map(|arc| coordinates[arc.second] - arc.min_gap).min()
    };
    let arcs = separations.iter().map(|arc| (arc.first, arc.second)).collect_vec();
    let order = dag::sort_topologically(targets.len(), &arcs);
    let mut coordinates = fill_table_for(targets, 0);
    for &block in &order {
        coordinates[block] = find_lower_bound(&coordinates, block).unwrap_or(0);
    }
    if is_centered {
        let mut max_coordinates = fill_table_for(targets, 0);
        for &block in order.iter().rev() {
            max_coordinates[block] = find_upper_bound(&max_coordinates, block).unwrap_or(0);
        }
        coordinates = coordinates
            .iter()
            .zip(max_coordinates)
            .map(|(min, max)| (min + max).div_euclid(2))
            .collect();
    }
    for &block in (0..SWEEP_COUNT).flat_map(|_| order.iter().rev().chain(&order)) {
        let bounds = [
            find_lower_bound(&coordinates, block).unwrap_or(i32::MIN),
            find_upper_bound(&coordinates, block).unwrap_or(i32::MAX),
        ];
        coordinates[block] =
            choose_coordinate(block, &targets[block], &coordinates, bounds, is_centered);
    }
    coordinates
}

/// Returns the cheapest of the current coordinate of `block` and the candidates in `min..=max`.
fn choose_coordinate(
    block: BlockId,
    targets: &[AlignmentTarget],
    coordinates: &TiVec<BlockId, i32>,
    [min, max]: [i32; 2],
    is_centered: bool,
) -> i32 {
    let get_ideal =
        |target: &AlignmentTarget| coordinates[target.block] + target.offset + target.expected_rise;
    let compute_cost = |&coordinate: &i32| {
        let costs = targets.iter().map(|target| {
            let error = f64::from(coordinate - get_ideal(target)).abs();
            let (linear_cost, centered_cost) =
                match (coordinate + target.expected_rise - get_ideal(target)).abs() {
                    0 if target.expected_rise == 0 => (0.0, 0.0),
                    0..MIN_RISE_LANES => (SHORT_DIAGONAL_COST, CENTERED_SHORT_DIAGONAL_COST),
                    _ => (DIAGONAL_COST, 0.0),
                };
            target.lane_count
                * if is_centered { error * error + centered_cost } else { error + linear_cost }
        });
        round_to_i32(costs.sum())
    };
    let ideals = targets.iter().map(get_ideal).sorted().dedup().collect_vec();
    let median_index = ideals.len() / 2;
    let window = median_index.saturating_sub(MEDIAN_WINDOW_RADIUS)
        ..ideals.len().min(median_index + MEDIAN_WINDOW_RADIUS);
    let mean = compute_weighted_mean(
        targets.iter().map(|target| (f64::from(get_ideal(target)), target.lane_count)),
    );
    let candidates = (ideals[window].iter())
        .flat_map(|&ideal| [ideal, ideal - MIN_RISE_LANES, ideal + MIN_RISE_LANES])
        .chain(mean.map(round_to_i32))
        .map(|candidate| candidate.max(min).min(max));
    let current = coordinates[block];
    std::iter::once(current).chain(candidates).min_by_key(compute_cost).unwrap_or(current)
}
