//! Phase `lanes`: metro-line crossing minimisation, by order propagation and local search.
//!
//! Input: the layered graph, its node order and its blocks. Output: a [`LineOrdering`] with a slot
//! for each lane. Slots increase from the left of the lane's direction, so a bundle keeps its order
//! through every bend.

mod lane_order;
mod local_search;
mod offsets;
mod propagation;

use railcheck_oracle::{Class, Guard, Phase};

use self::lane_order::LaneOrder;
use super::block_alignment::BlockAlignment;
use super::crossing_minimisation::NodeOrder;
use super::ids::{LaneId, NodeId};
use super::layered_graph::{self, LayeredGraph};
use crate::util::direction::Direction;
use crate::util::guard::fail_on_first;
use crate::util::index::TiVec;
use crate::util::pair::find_bounds;

pub struct LineOrdering {
    /// The nodes of a block have a common slot 0. Slots may be empty.
    pub slots: TiVec<LaneId, i32>,
    /// Each node's lanes, from the left of its direction.
    pub sequences: TiVec<NodeId, Vec<LaneId>>,
}

impl LineOrdering {
    /// Returns the cross-axis offset of `lane` from its block's origin, in lanes.
    pub fn get_offset(&self, layered: &LayeredGraph, lane: LaneId) -> i32 {
        self.slots[lane] * layered.get_lane_node(lane).direction.right_sign()
    }

    /// Returns the minimum and maximum offset of the lanes of `node`.
    pub fn compute_offset_bounds(&self, layered: &LayeredGraph, node: NodeId) -> [i32; 2] {
        find_bounds(layered.nodes[node].lanes.iter().map(|&lane| self.get_offset(layered, lane)))
    }
}

type Input<'a> = (layered_graph::Input<'a>, &'a LayeredGraph, &'a NodeOrder, &'a BlockAlignment);

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, LineOrdering> {
    Phase {
        name: "lanes",
        body: order_lines,
        guards: &[Guard {
            id: "slot-shared",
            class: Class::AlwaysOn,
            reason: "Each lane of a node has a distinct slot, so no two lines are drawn on top of each other.",
            check: |&(_, layered, ..), ordering| slot_shared(layered, ordering),
        }],
    }
}

fn order_lines(&(input, layered, node_order, alignment): &Input) -> LineOrdering {
    let preserves_slots = offsets::choose_slot_preserving_edges(layered, alignment);
    let mut order = LaneOrder::new(input, layered, node_order);
    propagation::propagate_order(input, layered, &preserves_slots, &mut order);
    local_search::reduce_crossings(layered, &mut order);
    let slots = if input.map.options.compact_offsets {
        offsets::assign_contiguous_slots(layered, &order, &preserves_slots)
    } else {
        offsets::assign_aligned_slots(layered, &order, &preserves_slots)
    };
    LineOrdering { slots, sequences: order.sequences }
}

fn slot_shared(layered: &LayeredGraph, ordering: &LineOrdering) -> Result<(), String> {
    fail_on_first(ordering.sequences.iter_enumerated().filter_map(|(node, sequence)| {
        let is_increasing = sequence.is_sorted_by(|&a, &b| ordering.slots[a] < ordering.slots[b]);
        let is_complete = sequence.len() == layered.nodes[node].lanes.len();
        (!is_increasing || !is_complete)
            .then(|| format!("the lanes of node {node} do not have distinct slots"))
    }))
}
