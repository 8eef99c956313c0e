//! Local search by adjacent transpositions: two lanes are swapped along their whole common subpath
//! if that removes crossings at its ends.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::lane_order::LaneOrder;
use crate::phases::ids::LaneId;
use crate::phases::layered_graph::LayeredGraph;
use crate::util::index::{TiVec, fill_table_for};
use crate::util::numeric::usize_to_i32;
use crate::util::pair::End;

/// Each pass moves a lane by about one index.
const MAX_PASS_COUNT: usize = 8;
/// Cost of a crossing where two lanes diverge.
const FORK_CROSSING_COST: i32 = 2;
/// Cost of a crossing within a common subpath, where it has no visible cause.
const SUBPATH_CROSSING_COST: i32 = 3;

/// The left and the right lane of one node.
type LanePair = [LaneId; 2];

/// One of a node's edges, in the order of `LaneOrder::sorted_edges`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EdgePosition {
    end: End,
    index: usize,
}

/// A lane edge, as an entry in the adjacency list of one of its lanes.
#[derive(Clone, Copy)]
struct Adjacency {
    edge: EdgePosition,
    neighbour: LaneId,
}

pub fn reduce_crossings(
    layered: &LayeredGraph,
    LaneOrder { sorted_edges, sequences, indices }: &mut LaneOrder,
) {
    let mut adjacencies = fill_table_for(&layered.lanes, Vec::new());
    for (edges, end) in sorted_edges.iter().cartesian_product(End::BOTH) {
        for (index, &edge) in edges[end].iter().enumerate() {
            for lanes in &layered.edges[edge].lane_edges {
                adjacencies[lanes[end.opposite()]]
                    .push(Adjacency { edge: EdgePosition { end, index }, neighbour: lanes[end] });
            }
        }
    }
    for _ in 0..MAX_PASS_COUNT {
        let (mut visited, mut has_improved) = (FxHashMap::default(), false);
        for node in layered.nodes.keys() {
            for index in 1..sequences[node].len() {
                let start = [sequences[node][index - 1], sequences[node][index]];
                let Some((pairs, gain)) =
                    find_common_subpath(start, &adjacencies, indices, &mut visited)
                else {
                    continue;
                };
                let is_adjacent = |&[left, right]: &LanePair| indices[left] + 1 == indices[right];
                if gain > 0 && pairs.iter().all(is_adjacent) && pairs.iter().flatten().all_unique()
                {
                    for [left, right] in pairs {
                        sequences[layered.lanes[left].node].swap(indices[left], indices[right]);
                        indices.swap(left, right);
                    }
                    has_improved = true;
                }
            }
        }
        if !has_improved {
            break;
        }
    }
}

/// Returns the pairs on the common subpath through `start`, and the cost that swapping all of them
/// saves. `visited` maps each pair to the start that reached it; `None` if another start did.
fn find_common_subpath(
    start: LanePair,
    adjacencies: &TiVec<LaneId, Vec<Adjacency>>,
    indices: &TiVec<LaneId, usize>,
    visited: &mut FxHashMap<LanePair, LanePair>,
) -> Option<(Vec<LanePair>, i32)> {
    if visited.insert(start, start).is_some() {
        return None;
    }
    let (mut pairs, mut gain, mut stack) = (Vec::new(), 0, vec![start]);
    while let Some(pair @ [left, right]) = stack.pop() {
        pairs.push(pair);
        let mut right_adjacencies = adjacencies[right].iter().peekable();
        // For each end, the lane edges of `right` in total, and those left of the current one.
        let total_counts = End::BOTH.map(|end| {
            usize_to_i32(adjacencies[right].iter().filter(|other| other.edge.end == end).count())
        });
        let mut preceding_counts = [0, 0];
        for &Adjacency { edge, neighbour } in &adjacencies[left] {
            while let Some(other) = right_adjacencies.next_if(|other| other.edge < edge) {
                preceding_counts[other.edge.end] += 1;
            }
            let mut shared_count = 0;
            for other in right_adjacencies.clone().take_while(|other| other.edge == edge) {
                shared_count += 1;
                let next = [neighbour, other.neighbour];
                if indices[neighbour] > indices[other.neighbour] {
                    gain += SUBPATH_CROSSING_COST;
                } else if neighbour != other.neighbour {
                    match visited.insert(next, start) {
                        None => stack.push(next),
                        Some(other_start) if other_start != start => return None,
                        Some(_) => {}
                    }
                }
            }
            gain += FORK_CROSSING_COST
                * (2 * preceding_counts[edge.end] + shared_count - total_counts[edge.end]);
        }
    }
    Some((pairs, gain))
}
