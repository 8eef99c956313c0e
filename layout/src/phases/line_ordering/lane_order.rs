//! The state of line ordering: the fixed order of each node's edges, and the order of its lanes.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::phases::channel_routing::trunks::{RouteStep, TurnSequence};
use crate::phases::crossing_minimisation::{NodeOrder, PortPosition};
use crate::phases::ids::{BundleEdgeId, LaneId, NodeId};
use crate::phases::layered_graph::{Input, LayeredGraph, NodeKind};
use crate::util::direction::Direction;
use crate::util::index::{TiVec, fill_table_for};
use crate::util::numeric::usize_to_i32;
use crate::util::pair::End;

/// All orders are from the left of the node's direction.
pub struct LaneOrder {
    /// Indexed as `Node::edges` is.
    pub sorted_edges: TiVec<NodeId, [Vec<BundleEdgeId>; 2]>,
    pub sequences: TiVec<NodeId, Vec<LaneId>>,
    /// Each lane's index in its sequence.
    pub indices: TiVec<LaneId, usize>,
}

/// Sorts the edges at one end of a node from left to right, looking from the node along them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum EdgeKey {
    Internal {
        /// -1 or 1 for a turn within the layer, which leaves the bundle before any diagonal does.
        turn_side: i32,
        /// -1 or 1 for a cross-axis port, which is beyond every node of its layer.
        port_side: i32,
        index_in_layer: i32,
    },
    InterCluster {
        turns: TurnSequence,
        port_position: Reverse<PortPosition>,
    },
}

impl LaneOrder {
    /// Orders the lanes of each node by line rank.
    pub fn new(input: Input, layered: &LayeredGraph, node_order: &NodeOrder) -> Self {
        let mut order = Self {
            sorted_edges: (layered.nodes.keys())
                .map(|node| End::BOTH.map(|end| sort_edges(input, layered, node_order, node, end)))
                .collect(),
            sequences: fill_table_for(&layered.nodes, Vec::new()),
            indices: fill_table_for(&layered.lanes, 0),
        };
        let get_rank = |lane: LaneId| input.graph.line_ranks[layered.lanes[lane].line.0];
        for (id, node) in layered.nodes.iter_enumerated() {
            let sequence =
                node.lanes.iter().copied().sorted_by(|&a, &b| get_rank(a).total_cmp(&get_rank(b)));
            order.set_sequence(id, sequence.collect());
        }
        order
    }

    pub fn set_sequence(&mut self, node: NodeId, sequence: Vec<LaneId>) {
        for (index, &lane) in sequence.iter().enumerate() {
            self.indices[lane] = index;
        }
        self.sequences[node] = sequence;
    }
}

/// Sorts the edges of `node` whose other node is at `end`.
fn sort_edges(
    input: Input,
    layered: &LayeredGraph,
    node_order: &NodeOrder,
    node: NodeId,
    end: End,
) -> Vec<BundleEdgeId> {
    let Input { routing, trunk_routing, .. } = input;
    let get_cross_position = |node: NodeId| match layered.nodes[node].kind {
        NodeKind::CrossAxisPort(port) => (routing.ports[port].side.sign(), 0),
        _ => (0, usize_to_i32(node_order.index_in_layer[node])),
    };
    let compute_key = |&edge: &BundleEdgeId| {
        if let Some(RouteStep { route, segment_index }) = layered.edges[edge].route_step {
            let last_index = trunk_routing.segments[route].len() - 1;
            let node_segment_index =
                (segment_index + usize::from(end == End::Source)).min(last_index);
            return EdgeKey::InterCluster {
                turns: trunk_routing.compute_turn_sequence(route, node_segment_index, end),
                port_position: Reverse(node_order.port_positions[routing.routes[route].ports[end]]),
            };
        }
        let position @ (port_side, index) = get_cross_position(layered.edges[edge].nodes[end]);
        let sign = layered.nodes[node].direction.right_sign() * end.sign();
        // Turns nest: the one to the nearest node is outermost.
        let (turn_side, sign) = match layered.get_inter_layer_ends(edge) {
            Some(_) => (0, sign),
            None => (position.cmp(&get_cross_position(node)) as i32 * sign, -sign),
        };
        EdgeKey::Internal { turn_side, port_side: port_side * sign, index_in_layer: index * sign }
    };
    let mut edges = layered.nodes[node].edges[end].clone();
    edges.sort_by_cached_key(compute_key);
    if end == End::Source {
        edges.reverse();
    }
    edges
}
