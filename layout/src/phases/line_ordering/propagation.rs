//! The initial lane order, by a backward and a forward pass in topological order.
//!
//! The backward pass orders lanes by where they diverge. The forward pass keeps each bundle's
//! order, inserts merging lanes on the side that they come from, and starts new lanes where the
//! backward pass put them. The remaining crossings are at forks, never between two of them.

use std::cmp::Reverse;

use itertools::Itertools;

use super::lane_order::LaneOrder;
use crate::phases::channel_routing::trunks::{RouteStep, TrunkRouting};
use crate::phases::ids::{BundleEdgeId, LaneId, NodeId};
use crate::phases::layered_graph::{Input, LayeredGraph};
use crate::util::dag;
use crate::util::direction::Direction;
use crate::util::index::TiVec;
use crate::util::pair::End;

/// The edge of greatest priority determines a node's lane order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct EdgePriority {
    preserves_slots: bool,
    bend: Option<BendPosition>,
    lane_count: usize,
}

/// How far from its node an edge between clusters bends. The farthest edge is alone at its bend,
/// where a crossing would have no visible cause.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BendPosition {
    distance: i32,
    /// Increases towards the outside of the bend.
    nesting_index: i32,
}

struct LineOrderer<'a> {
    layered: &'a LayeredGraph,
    trunk_routing: &'a TrunkRouting,
    preserves_slots: &'a TiVec<BundleEdgeId, bool>,
    order: &'a mut LaneOrder,
}

pub fn propagate_order(
    input: Input,
    layered: &LayeredGraph,
    preserves_slots: &TiVec<BundleEdgeId, bool>,
    order: &mut LaneOrder,
) {
    let mut orderer =
        LineOrderer { layered, trunk_routing: input.trunk_routing, preserves_slots, order };
    let arcs = layered.edges.iter().map(|edge| edge.nodes.into()).collect_vec();
    let nodes = dag::sort_topologically(layered.nodes.len(), &arcs);
    nodes.iter().rev().for_each(|&node| orderer.adopt_neighbour_order(node, End::Target));
    // A feedback edge ends at a node that the pass has already visited, so it needs a second pass.
    let has_feedback = input.graph.sub_edges.iter().any(|sub_edge| sub_edge.is_feedback);
    for _ in 0..=usize::from(has_feedback) {
        for &node in &nodes {
            orderer.adopt_neighbour_order(node, End::Source);
        }
    }
}

impl LineOrderer<'_> {
    /// `edge_index` is the index of `edge` among the sorted edges whose other node is at `end`.
    fn compute_bend_position(
        &self,
        edge: BundleEdgeId,
        end: End,
        edge_index: i32,
    ) -> Option<BendPosition> {
        let RouteStep { route, segment_index } = self.layered.edges[edge].route_step?;
        let [before, after] = self.trunk_routing.segments[route][segment_index..].first_chunk()?;
        let segment = [after, before][end];
        let direction = segment.get_direction_towards(end);
        Some(BendPosition {
            distance: segment.get_endpoint(end)[direction.axis()] * direction.sign(),
            nesting_index: if before.direction.is_right_turn(after.direction) {
                -edge_index
            } else {
                edge_index
            },
        })
    }

    /// Orders the lanes of `node` like those of its neighbours at `end`.
    fn adopt_neighbour_order(&mut self, node: NodeId, end: End) {
        if self.order.sequences[node].len() < 2 {
            return;
        }
        let (edges, indices) = (&self.order.sorted_edges[node][end], &self.order.indices);
        let main_index = edges.iter().zip(0..).position_min_by_key(|&(&edge, edge_index)| {
            Reverse(EdgePriority {
                preserves_slots: self.preserves_slots[edge],
                bend: self.compute_bend_position(edge, end, edge_index),
                lane_count: self.layered.edges[edge].lane_edges.len(),
            })
        });
        let Some(main_index) = main_index else { return };
        let iter_bundle = |edge: BundleEdgeId| {
            (self.layered.edges[edge].lane_edges.iter())
                .sorted_by_key(|lanes| (indices[lanes[end]], indices[lanes[end.opposite()]]))
                .map(|lanes| lanes[end.opposite()])
        };
        let mut sequence = Vec::new();
        for &edge in edges[..=main_index].iter().rev() {
            merge_at_front(&mut sequence, iter_bundle(edge));
        }
        sequence.reverse();
        for &edge in &edges[main_index + 1..] {
            merge_at_front(&mut sequence, iter_bundle(edge).rev());
        }
        sequence.reverse();
        for &lane in &self.order.sequences[node] {
            if !sequence.contains(&lane) {
                sequence.insert(find_insertion_index(&sequence, lane, indices), lane);
            }
        }
        self.order.set_sequence(node, sequence);
    }
}

/// Returns the index in `sequence` at which `lane` has the fewest inversions against
/// `previous_indices`. Ties go to the outermost index.
fn find_insertion_index(
    sequence: &[LaneId],
    lane: LaneId,
    previous_indices: &TiVec<LaneId, usize>,
) -> usize {
    let costs = sequence.iter().scan(0, |cost, &other| {
        *cost += if previous_indices[other] < previous_indices[lane] { -1 } else { 1 };
        Some(*cost)
    });
    let candidates = std::iter::once(0).chain(costs).enumerate();
    let best = candidates.min_by_key(|&(index, cost)| (cost, index.min(sequence.len() - index)));
    best.map_or(0, |(index, _)| index)
}

/// Inserts the new lanes of `bundle` at the lowest indices that keep the bundle's order.
fn merge_at_front(sequence: &mut Vec<LaneId>, bundle: impl Iterator<Item = LaneId>) {
    let mut cursor = 0;
    for lane in bundle {
        if let Some(index) = sequence.iter().position(|&other| other == lane) {
            cursor = cursor.max(index + 1);
        } else {
            sequence.insert(cursor, lane);
            cursor += 1;
        }
    }
}
