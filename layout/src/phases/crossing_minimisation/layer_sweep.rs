//! Layer sweeps with the barycentre and transpose heuristics (Gansner et al., 1993), weighted by
//! lane count. Crossings are counted as in Barth, Jünger and Mutzel (2002).

use itertools::Itertools;

use crate::phases::ids::NodeId;
use crate::phases::layered_graph::LayeredGraph;
use crate::util::index::{TiVec, fill_table_for};
use crate::util::numeric::{compute_weighted_mean, usize_to_f64};
use crate::util::pair::LayerSide;

/// For each restart, the sign of the tie-breakers, indexed by the fixed [`LayerSide`] of a sweep.
const TIE_SIGNS: [[f64; 2]; 4] = [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]];

/// The bounds of the three nested loops.
struct IterationLimits {
    restart_count: usize,
    sweeps_per_restart: usize,
    transpose_pass_count: usize,
}

const DEFAULT_LIMITS: IterationLimits = IterationLimits {
    restart_count: TIE_SIGNS.len(),
    sweeps_per_restart: 6,
    transpose_pass_count: 8,
};
const LARGE_CLUSTER_LIMITS: IterationLimits =
    IterationLimits { restart_count: 1, sweeps_per_restart: 3, transpose_pass_count: 2 };
/// A cluster with more nodes than this uses [`LARGE_CLUSTER_LIMITS`].
const MAX_SMALL_CLUSTER_NODE_COUNT: usize = 2_000;

#[derive(Clone, Copy, Default)]
pub struct NodeConstraints {
    /// Takes precedence over the barycentre.
    pub fixed_rank: f64,
    /// Orders nodes with equal barycentres. `None`, for an off-track node, sorts first.
    pub tie_breaker: Option<f64>,
}

/// The part of a sort key that the nodes of an order group share.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct GroupKey {
    barycenter: f64,
    tie_breaker: f64,
    source_order: f64,
    /// For a group without a barycentre, its index before sorting; else 0.
    previous_index: usize,
}

#[derive(PartialEq, PartialOrd)]
struct NodeKey {
    fixed_rank: f64,
    group: GroupKey,
    barycenter: f64,
    tie_breaker: f64,
    source_order: f64,
}

#[derive(Clone, Copy)]
struct Neighbour {
    node: NodeId,
    lane_count: usize,
}

pub struct LayerSweep<'a> {
    layered: &'a LayeredGraph,
    pub constraints: TiVec<NodeId, NodeConstraints>,
    pub index_in_layer: TiVec<NodeId, usize>,
    tie_sign: f64,
    /// Indexed by node, then by [`LayerSide`].
    neighbours: TiVec<NodeId, [Vec<Neighbour>; 2]>,
}

impl<'a> LayerSweep<'a> {
    pub fn new(layered: &'a LayeredGraph) -> Self {
        let list_neighbours = |node, side| {
            (layered.iter_neighbours(node, side))
                .map(|(edge, node)| Neighbour {
                    node,
                    lane_count: layered.edges[edge].lane_edges.len(),
                })
                .collect()
        };
        Self {
            layered,
            constraints: fill_table_for(&layered.nodes, NodeConstraints::default()),
            index_in_layer: fill_table_for(&layered.nodes, 0),
            tie_sign: 1.0,
            neighbours: (layered.nodes.keys())
                .map(|node| LayerSide::BOTH.map(|side| list_neighbours(node, side)))
                .collect(),
        }
    }

    /// Sweeps alternately forward and backward, and keeps the order with the fewest crossings. Each
    /// restart breaks ties differently, to leave a local minimum.
    pub fn sort_layers(&mut self, layers: &mut [Vec<NodeId>]) {
        let is_small = layers.iter().map(Vec::len).sum::<usize>() <= MAX_SMALL_CLUSTER_NODE_COUNT;
        let limits = if is_small { DEFAULT_LIMITS } else { LARGE_CLUSTER_LIMITS };
        let (mut min_crossing_count, mut best_layers) = (usize::MAX, Vec::new());
        'restarts: for tie_signs in &TIE_SIGNS[..limits.restart_count] {
            self.tie_sign = tie_signs[LayerSide::Previous];
            for layer in &mut *layers {
                self.sort_layer(layer, |_, _| Some(0.0));
            }
            for fixed_side in LayerSide::BOTH.into_iter().cycle().take(limits.sweeps_per_restart) {
                self.tie_sign = tie_signs[fixed_side];
                let crossing_count =
                    self.sweep_layers(layers, fixed_side, limits.transpose_pass_count);
                if crossing_count < min_crossing_count {
                    (min_crossing_count, best_layers) = (crossing_count, layers.to_vec());
                }
                if crossing_count == 0 {
                    break 'restarts;
                }
            }
        }
        layers.swap_with_slice(&mut best_layers);
        for layer in layers {
            self.update_indices(layer);
        }
    }

    /// Sorts each layer by its neighbours on `fixed_side`, and returns the crossing count.
    fn sweep_layers(
        &mut self,
        layers: &mut [Vec<NodeId>],
        fixed_side: LayerSide,
        transpose_pass_count: usize,
    ) -> usize {
        for index in 0..layers.len() {
            let layer = &mut layers[[index, layers.len() - 1 - index][fixed_side]];
            self.sort_layer(layer, |sweep, node| sweep.compute_barycenter(node, fixed_side));
        }
        for _ in 0..transpose_pass_count {
            if !layers
                .iter_mut()
                .fold(false, |has_swapped, layer| self.transpose_layer(layer) | has_swapped)
            {
                break;
            }
        }
        layers.iter().map(|layer| self.count_crossings_after(layer)).sum()
    }

    fn update_indices(&mut self, layer: &[NodeId]) {
        for (index, &node) in layer.iter().enumerate() {
            self.index_in_layer[node] = index;
        }
    }

    fn get_tie_breaker(&self, node: NodeId) -> f64 {
        self.constraints[node].tie_breaker.map_or(f64::MIN, |value| value * self.tie_sign)
    }

    fn compute_barycenter(&self, node: NodeId, side: LayerSide) -> Option<f64> {
        compute_weighted_mean(self.neighbours[node][side].iter().map(|neighbour| {
            (usize_to_f64(self.index_in_layer[neighbour.node]), usize_to_f64(neighbour.lane_count))
        }))
    }

    /// Sorts `layer` by `get_barycenter`, keeping each order group contiguous. A group without a
    /// barycentre stays after the group that precedes it.
    fn sort_layer(
        &mut self,
        layer: &mut [NodeId],
        get_barycenter: impl Fn(&Self, NodeId) -> Option<f64>,
    ) {
        if layer.len() < 2 {
            return;
        }
        let get_group = |node: NodeId| self.layered.nodes[node].order_group;
        let mut keyed_nodes = Vec::with_capacity(layer.len());
        let mut group = GroupKey {
            barycenter: f64::MIN,
            tie_breaker: f64::MIN,
            source_order: 0.0,
            previous_index: 0,
        };
        for members in layer.chunk_by(|&a, &b| get_group(a) == get_group(b)) {
            let barycenters =
                members.iter().filter_map(|&node| Some((get_barycenter(self, node)?, 1.0)));
            group = match compute_weighted_mean(barycenters) {
                Some(barycenter) => GroupKey {
                    barycenter,
                    tie_breaker: members
                        .iter()
                        .map(|&node| self.get_tie_breaker(node) / usize_to_f64(members.len()))
                        .sum(),
                    source_order: self.tie_sign * usize_to_f64(get_group(members[0]).0),
                    previous_index: 0,
                },
                None => {
                    GroupKey { source_order: f64::MAX, previous_index: keyed_nodes.len(), ..group }
                }
            };
            for &node in members {
                let key = NodeKey {
                    fixed_rank: self.constraints[node].fixed_rank,
                    group,
                    barycenter: get_barycenter(self, node).unwrap_or(group.barycenter),
                    tie_breaker: self.get_tie_breaker(node),
                    source_order: self.tie_sign * usize_to_f64(node.0),
                };
                keyed_nodes.push((key, node));
            }
        }
        keyed_nodes.sort_by(|(a, _), (b, _)| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        for (element, (_, node)) in layer.iter_mut().zip(keyed_nodes) {
            *element = node;
        }
        self.update_indices(layer);
    }

    /// Returns the crossings between the lanes of two nodes if `first` precedes `second`.
    fn count_pair_crossings(&self, first: NodeId, second: NodeId) -> usize {
        let count_on_side = |side: LayerSide| {
            (self.neighbours[first][side].iter())
                .cartesian_product(&self.neighbours[second][side])
                .filter(|(a, b)| self.index_in_layer[a.node] > self.index_in_layer[b.node])
                .map(|(a, b)| a.lane_count * b.lane_count)
                .sum::<usize>()
        };
        count_on_side(LayerSide::Previous) + count_on_side(LayerSide::Next)
    }

    /// Swaps adjacent nodes where that removes crossings, and returns whether it swapped any.
    fn transpose_layer(&mut self, layer: &mut [NodeId]) -> bool {
        let mut has_swapped = false;
        for index in 1..layer.len() {
            let (first, second) = (layer[index - 1], layer[index]);
            let get_group =
                |index: usize| layer.get(index).map(|&node| self.layered.nodes[node].order_group);
            let keeps_groups = get_group(index - 1) == get_group(index)
                || (get_group(index.wrapping_sub(2)) != get_group(index - 1)
                    && get_group(index + 1) != get_group(index));
            if keeps_groups
                && self.constraints[first].fixed_rank >= self.constraints[second].fixed_rank
                && self.count_pair_crossings(second, first)
                    < self.count_pair_crossings(first, second)
            {
                layer.swap(index - 1, index);
                self.index_in_layer.swap(first, second);
                has_swapped = true;
            }
        }
        has_swapped
    }

    /// Returns the lane crossings between `layer` and the next, using a Fenwick tree of suffix sums.
    fn count_crossings_after(&self, layer: &[NodeId]) -> usize {
        if layer.len() < 2 {
            return 0;
        }
        let iter_targets = |node: NodeId| {
            let neighbours = self.neighbours[node][LayerSide::Next].iter();
            neighbours
                .map(|neighbour| (self.index_in_layer[neighbour.node] + 1, neighbour.lane_count))
        };
        let max_index = layer
            .iter()
            .flat_map(|&node| iter_targets(node))
            .map(|(index, _)| index)
            .max()
            .unwrap_or(0);
        let (mut tree, mut crossing_count) = (vec![0; max_index + 2], 0);
        let get_lowest_bit = |index: usize| index & index.wrapping_neg();
        for &node in layer {
            for (index, lane_count) in iter_targets(node) {
                let query_path =
                    std::iter::successors(Some(index + 1), |&i| Some(i + get_lowest_bit(i)));
                crossing_count += lane_count
                    * query_path.take_while(|&i| i <= max_index).map(|i| tree[i]).sum::<usize>();
            }
            for (index, lane_count) in iter_targets(node) {
                let update_path =
                    std::iter::successors(Some(index), |&i| Some(i - get_lowest_bit(i)));
                update_path.take_while(|&i| i > 0).for_each(|i| tree[i] += lane_count);
            }
        }
        crossing_count
    }
}
