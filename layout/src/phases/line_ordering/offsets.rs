//! Assigns slots so that a line stays straight while others join and leave its bundle: lanes are
//! merged into chains, and the chains are compacted by longest paths.

use std::cmp::Reverse;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::lane_order::LaneOrder;
use crate::phases::block_alignment::BlockAlignment;
use crate::phases::ids::{BundleEdgeId, LaneId};
use crate::phases::layered_graph::{BundleEdge, LayeredGraph};
use crate::util::dag;
use crate::util::index::{TiVec, define_ids, fill_table, fill_table_for, group_by_id};
use crate::util::numeric::usize_to_i32;
use crate::util::pair::End::{self, Source, Target};

const MAX_GAP_CLOSING_ROUND_COUNT: usize = 4;

define_ids! {
    /// A set of connected lanes that have the same slot.
    ChainId
}

/// Chooses the edges along which lanes keep their slots: the straight ones, then the heaviest of
/// the turns in a cluster and the direct routes. They form disjoint paths, and none has a trunk.
pub fn choose_slot_preserving_edges(
    layered: &LayeredGraph,
    alignment: &BlockAlignment,
) -> TiVec<BundleEdgeId, bool> {
    let mut is_chosen = fill_table_for(&layered.edges, false);
    // Whether each node is the source, and the target, of a chosen edge.
    let mut is_used = fill_table_for(&layered.nodes, [false; 2]);
    let mut paths = UnionFind::new(layered.nodes.len());
    let has_trunk = |edge: BundleEdgeId| {
        layered.edges[edge].nodes.iter().any(|&node| layered.nodes[node].location.is_none())
    };
    let candidates = layered.edges.keys().filter(|&edge| {
        alignment.is_straight[edge]
            || (layered.get_inter_layer_ends(edge).is_none() && !has_trunk(edge))
    });
    let get_priority =
        |edge: BundleEdgeId| (alignment.is_straight[edge], layered.edges[edge].lane_edges.len());
    for edge in candidates.sorted_by_key(|&edge| Reverse(get_priority(edge))) {
        let [source, target] = layered.edges[edge].nodes;
        if !is_used[source][Source] && !is_used[target][Target] && paths.union(source.0, target.0) {
            (is_used[source][Source], is_used[target][Target], is_chosen[edge]) =
                (true, true, true);
        }
    }
    is_chosen
}

fn iter_chosen_edges<'a>(
    layered: &'a LayeredGraph,
    is_chosen: &TiVec<BundleEdgeId, bool>,
) -> impl Iterator<Item = &'a BundleEdge> {
    layered.edges.iter().zip(is_chosen).filter_map(|(edge, &is_chosen)| is_chosen.then_some(edge))
}

/// For `compact_offsets`: no node has empty slots, and each is shifted to keep most lanes straight.
pub fn assign_contiguous_slots(
    layered: &LayeredGraph,
    order: &LaneOrder,
    preserves_slots: &TiVec<BundleEdgeId, bool>,
) -> TiVec<LaneId, i32> {
    let mut slots: TiVec<LaneId, i32> = order.indices.iter().copied().map(usize_to_i32).collect();
    let arcs =
        iter_chosen_edges(layered, preserves_slots).map(|edge| edge.nodes.into()).collect_vec();
    let node_indices = dag::compute_topological_indices(layered.nodes.len(), &arcs);
    for edge in iter_chosen_edges(layered, preserves_slots)
        .sorted_by_key(|edge| node_indices[edge.nodes[Source]])
    {
        let shifts = edge.lane_edges.iter().map(|&[source, target]| slots[source] - slots[target]);
        let modal_shift = shifts.sorted().dedup_with_count().max().map_or(0, |(_, shift)| shift);
        for &lane in &order.sequences[edge.nodes[Target]] {
            slots[lane] += modal_shift;
        }
    }
    slots
}

/// Gives the lanes of each chain the same slot, leaving slots empty where that is necessary.
pub fn assign_aligned_slots(
    layered: &LayeredGraph,
    order: &LaneOrder,
    preserves_slots: &TiVec<BundleEdgeId, bool>,
) -> TiVec<LaneId, i32> {
    let mut chains = UnionFind::new(layered.lanes.len());
    for edge in iter_chosen_edges(layered, preserves_slots) {
        // Of lane edges that cross or share a lane, only one can be in a chain.
        let mut min_indices = [0, 0];
        let indexed =
            edge.lane_edges.iter().map(|lanes| (lanes, lanes.map(|lane| order.indices[lane])));
        for (lanes, indices) in
            indexed.sorted_by_key(|&(_, [source, target])| (source + target, source))
        {
            if End::BOTH.iter().all(|&end| indices[end] >= min_indices[end]) {
                chains.union(lanes[Source].0, lanes[Target].0);
                min_indices = indices.map(|index| index + 1);
            }
        }
    }
    let chains: TiVec<LaneId, ChainId> = chains.into_labeling().into_iter().map(ChainId).collect();
    let adjacent_pairs = order
        .sequences
        .iter()
        .flat_map(|sequence| sequence.iter().map(|&lane| chains[lane]).tuple_windows());
    let slots = compact_chains(chains.len(), &adjacent_pairs.collect_vec());
    chains.into_iter().map(|chain| slots[chain]).collect()
}

/// Returns slots in which the first chain of each of `adjacent_pairs` is left of the second. Each
/// chain moves to the side on which it has more neighbours, which removes most empty slots.
fn compact_chains(
    chain_count: usize,
    adjacent_pairs: &[(ChainId, ChainId)],
) -> TiVec<ChainId, i32> {
    let right_neighbours = group_by_id(chain_count, adjacent_pairs.iter().copied());
    let left_neighbours =
        group_by_id(chain_count, adjacent_pairs.iter().map(|&(left, right)| (right, left)));
    let order = dag::sort_topologically(chain_count, adjacent_pairs);
    let mut slots: TiVec<ChainId, i32> = fill_table(chain_count, 0);
    let find_min_slot = |slots: &TiVec<ChainId, i32>, chain: ChainId| {
        left_neighbours[chain].iter().map(|&left| slots[left] + 1).max().unwrap_or(0)
    };
    for &chain in &order {
        slots[chain] = find_min_slot(&slots, chain);
    }
    for &chain in order
        .iter()
        .rev()
        .filter(|&&chain| right_neighbours[chain].len() >= left_neighbours[chain].len())
    {
        slots[chain] =
            right_neighbours[chain].iter().map(|&right| slots[right] - 1).min().unwrap_or(0);
    }
    for &chain in
        order.iter().filter(|&&chain| left_neighbours[chain].len() >= right_neighbours[chain].len())
    {
        slots[chain] = find_min_slot(&slots, chain);
    }
    for _ in 0..MAX_GAP_CLOSING_ROUND_COUNT {
        if !close_gaps(&mut slots, adjacent_pairs) {
            break;
        }
    }
    slots
}

/// Moves each component of touching chains to the right if it has more gaps on that side, and
/// returns whether any moved.
fn close_gaps(slots: &mut TiVec<ChainId, i32>, adjacent_pairs: &[(ChainId, ChainId)]) -> bool {
    let get_gap = |left: ChainId, right: ChainId| slots[right] - slots[left] - 1;
    let mut components = UnionFind::new(slots.len());
    for &(left, right) in adjacent_pairs.iter().filter(|&&(left, right)| get_gap(left, right) == 0)
    {
        components.union(left.0, right.0);
    }
    let components: TiVec<ChainId, ChainId> =
        components.into_labeling().into_iter().map(ChainId).collect();
    // For each component: its gaps on the right minus those on the left, and its slack on the right.
    let (mut balances, mut slacks) = (fill_table_for(slots, 0), fill_table_for(slots, i32::MAX));
    for &(left, right) in
        adjacent_pairs.iter().filter(|&&(left, right)| components[left] != components[right])
    {
        balances[components[left]] += 1;
        balances[components[right]] -= 1;
        slacks[components[left]] = slacks[components[left]].min(get_gap(left, right));
    }
    for (slot, component) in slots.iter_mut().zip(components) {
        *slot += if balances[component] > 0 { slacks[component] } else { 0 };
    }
    balances.iter().any(|&balance| balance > 0)
}
