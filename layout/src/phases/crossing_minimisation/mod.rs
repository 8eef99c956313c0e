//! Phase `order`: crossing minimisation by layer sweeps (step 3 of Sugiyama, Tagawa and Toda, 1981).
//!
//! Input: the [`LayeredGraph`]. Output: a [`NodeOrder`]. Clusters are ordered one at a time, in
//! topological order, with their ports constrained by their routes and by the clusters before them.

mod layer_sweep;
mod port_position;

use std::cmp::Reverse;

use itertools::Itertools;
use railcheck_diagram::PortRole;
use railcheck_oracle::{Class, Guard, Phase};
use rustc_hash::FxHashMap;

use self::layer_sweep::{LayerSweep, NodeConstraints};
pub use self::port_position::PortPosition;
use super::channel_routing::trunks::TurnSequence;
use super::global_routing::Port;
use super::ids::{ClusterId, NodeId, PortId, RouteId};
use super::layered_graph::{self, LayeredGraph, NodeLocation};
use crate::map::LineId;
use crate::util::direction::Direction;
use crate::util::guard::fail_on_first;
use crate::util::index::{TiVec, fill_table_for, group_by_id};
use crate::util::numeric::{compute_weighted_mean, usize_to_i32};
use crate::util::pair::End;

pub struct NodeOrder {
    /// For each cluster and layer, its nodes by increasing cross-axis coordinate.
    pub layers: TiVec<ClusterId, Vec<Vec<NodeId>>>,
    pub index_in_layer: TiVec<NodeId, usize>,
    /// Increases from the left of the outward normal of the port's side.
    pub port_positions: TiVec<PortId, PortPosition>,
}

type Input<'a> = (layered_graph::Input<'a>, &'a LayeredGraph);

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, NodeOrder> {
    Phase {
        name: "order",
        body: minimise_crossings,
        guards: &[Guard {
            id: "node-lost",
            class: Class::Defensive,
            reason: "Each node is at its recorded index in its layer; later phases rely on that index.",
            check: |&(_, layered), order| node_lost(layered, order),
        }],
    }
}

/// Sorts the routes at a cluster's ports from left to right, as seen from inside the cluster.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct RouteKey {
    /// -1 or 1 for the cross-axis side on the left or right; 0 for a side on the flow axis.
    side: i32,
    turns: TurnSequence,
    /// The reversed position of the route's other port, if its cluster is already ordered.
    opposite_port: Option<PortPosition>,
}

struct CrossingMinimiser<'a> {
    input: layered_graph::Input<'a>,
    layered: &'a LayeredGraph,
    sweep: LayerSweep<'a>,
    port_routes: TiVec<PortId, Vec<RouteId>>,
    port_positions: TiVec<PortId, Option<PortPosition>>,
    /// Overrides `ClusteredGraph::line_ranks` for the lines that use a cluster's ports.
    local_line_ranks: FxHashMap<(ClusterId, LineId), f64>,
}

fn minimise_crossings(&(input, layered): &Input) -> NodeOrder {
    let layered_graph::Input { graph, routing, .. } = input;
    let mut layers = fill_table_for(&graph.clusters, Vec::<Vec<NodeId>>::new());
    for (id, node) in layered.nodes.iter_enumerated() {
        let Some(NodeLocation { cluster, layer }) = node.get_ordered_location() else { continue };
        let layer_count = layers[cluster].len().max(layer + 1);
        layers[cluster].resize(layer_count, Vec::new());
        layers[cluster][layer].push(id);
    }
    let route_ends =
        routing.routes.iter_enumerated().flat_map(|(id, route)| route.ports.map(|port| (port, id)));
    let mut minimiser = CrossingMinimiser {
        input,
        layered,
        sweep: LayerSweep::new(layered),
        port_routes: group_by_id(routing.ports.len(), route_ends),
        port_positions: fill_table_for(&routing.ports, None),
        local_line_ranks: FxHashMap::default(),
    };
    let cluster_ports = group_by_id(
        layers.len(),
        routing.ports.iter_enumerated().map(|(id, port)| (port.cluster, id)),
    );
    for (cluster, ports) in cluster_ports.iter_enumerated() {
        minimiser.assign_local_line_ranks(cluster, ports);
        layers[cluster].iter().flatten().for_each(|&node| minimiser.constrain_node(cluster, node));
        minimiser.constrain_ports(ports);
        minimiser.sweep.sort_layers(&mut layers[cluster]);
        for &port in ports {
            minimiser.port_positions[port] = Some(minimiser.compute_port_position(port));
        }
    }
    NodeOrder {
        layers,
        index_in_layer: minimiser.sweep.index_in_layer,
        port_positions: minimiser.port_positions.into_iter().flatten().collect(),
    }
}

impl CrossingMinimiser<'_> {
    /// Returns 1 if the layer index increases from left to right, looking out of `port`; else -1.
    fn get_index_sign(&self, port: PortId) -> i32 {
        let right_sign = self.layered.nodes[self.layered.port_nodes[port]].direction.right_sign();
        if self.input.routing.ports[port].role == PortRole::Exit { right_sign } else { -right_sign }
    }

    fn compute_route_key(&self, port: PortId, route: RouteId) -> RouteKey {
        let layered_graph::Input { grid, routing, trunk_routing, .. } = self.input;
        let Port { cluster, side, role, .. } = routing.ports[port];
        let is_on_flow_axis = side.axis() == grid.placements[cluster].flow.axis();
        let end = End::target_if(role == PortRole::Entry);
        let stub_index = end.index_in(trunk_routing.segments[route].len());
        let opposite_port = routing.routes[route].ports[end.opposite()];
        RouteKey {
            side: if is_on_flow_axis { 0 } else { side.sign() * self.get_index_sign(port) },
            turns: trunk_routing.compute_turn_sequence(route, stub_index, end.opposite()),
            opposite_port: self.port_positions[opposite_port].map(|position| position * -1),
        }
    }

    fn get_line_rank(&self, cluster: ClusterId, line: LineId) -> f64 {
        let local_rank = self.local_line_ranks.get(&(cluster, line));
        local_rank.copied().unwrap_or(self.input.graph.line_ranks[line.0])
    }

    /// Permutes the ranks of the lines that enter `cluster` (or, if none does, that leave it) into
    /// their order at its ports. Each branch is then placed on the side where its lanes are.
    fn assign_local_line_ranks(&mut self, cluster: ClusterId, ports: &[PortId]) {
        let layered_graph::Input { graph, routing, .. } = self.input;
        let role = ports.iter().map(|&port| routing.ports[port].role).min();
        let sign = if role == Some(PortRole::Exit) { 1.0 } else { -1.0 };
        let mut keyed_lines = Vec::new();
        for &port in ports.iter().filter(|&&port| Some(routing.ports[port].role) == role) {
            for &id in &self.port_routes[port] {
                let (key, route) = (self.compute_route_key(port, id), &routing.routes[id]);
                let source = routing.ports[route.ports[End::Source]].cluster;
                let lines =
                    route.sub_edges.iter().map(|&sub_edge| graph.sub_edges[sub_edge].line).unique();
                keyed_lines.extend(
                    lines.map(|line| (key.clone(), sign * self.get_line_rank(source, line), line)),
                );
            }
        }
        keyed_lines.sort_by(|(key_a, rank_a, _), (key_b, rank_b, _)| {
            key_a.cmp(key_b).then(rank_a.total_cmp(rank_b))
        });
        let lines = keyed_lines.iter().map(|&(.., line)| line).unique().collect_vec();
        let ranks = lines
            .iter()
            .map(|line| graph.line_ranks[line.0])
            .sorted_by(|a, b| (sign * a).total_cmp(&(sign * b)));
        self.local_line_ranks.extend(lines.iter().map(|&line| (cluster, line)).zip(ranks));
    }

    fn constrain_node(&mut self, cluster: ClusterId, id: NodeId) {
        let (layered, node) = (self.layered, &self.layered.nodes[id]);
        let right_sign =
            f64::from(self.input.grid.placements[cluster].flow.end_side().right_sign());
        let ranks =
            node.lanes.iter().map(|&lane| self.get_line_rank(cluster, layered.lanes[lane].line));
        let mean_rank = compute_weighted_mean(ranks.map(|rank| (right_sign * rank, 1.0)));
        self.sweep.constraints[id] = NodeConstraints {
            fixed_rank: right_sign * node.rail_rank.unwrap_or(0.0),
            tie_breaker: (!layered.is_off_track(self.input.map, id))
                .then_some(mean_rank.unwrap_or(f64::MAX)),
        };
    }

    /// Fixes `ports` in the order of their heaviest routes, so that those do not cross outside.
    fn constrain_ports(&mut self, ports: &[PortId]) {
        let layered_graph::Input { routing, trunk_routing, .. } = self.input;
        let compute_keyed_port = |&port: &PortId| {
            let heaviest = self.port_routes[port].iter().min_by_key(|&&route| {
                (
                    Reverse(routing.routes[route].sub_edges.len()),
                    trunk_routing.segments[route].len(),
                )
            })?;
            Some((self.compute_route_key(port, *heaviest), port))
        };
        let sorted = ports.iter().filter_map(compute_keyed_port).sorted().collect_vec();
        for (rank, equal_ports) in sorted.chunk_by(|(a, _), (b, _)| a == b).enumerate() {
            for &(_, port) in equal_ports {
                self.sweep.constraints[self.layered.port_nodes[port]].fixed_rank =
                    f64::from(usize_to_i32(rank) * self.get_index_sign(port));
            }
        }
    }

    fn compute_port_position(&self, port: PortId) -> PortPosition {
        let Port { cluster, side, role, .. } = self.input.routing.ports[port];
        let (node, flow) =
            (self.layered.port_nodes[port], self.input.grid.placements[cluster].flow);
        let layer_sign =
            flow.end_side().sign() * side.right_sign() * i32::from(side.axis() != flow.axis());
        let (layer, index) = (self.layered.get_layer(node), self.sweep.index_in_layer[node]);
        PortPosition::new(layer, role, layer_sign, index, self.get_index_sign(port))
    }
}

fn node_lost(layered: &LayeredGraph, order: &NodeOrder) -> Result<(), String> {
    fail_on_first(layered.nodes.iter_enumerated().filter_map(|(id, node)| {
        let NodeLocation { cluster, layer } = node.get_ordered_location()?;
        let index = order.index_in_layer[id];
        (order.layers[cluster][layer].get(index) != Some(&id))
            .then(|| format!("node {id} is not at index {index} of layer {layer}"))
    }))
}
