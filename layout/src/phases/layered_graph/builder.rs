//! Builds the layered graph in two steps: the anchor lanes of each sub-edge (at vertices, U-turns,
//! ports and trunks), then the long-edge dummies between consecutive anchors.

use std::collections::BTreeMap;

use itertools::Itertools;
use railcheck_diagram::PortRole;
use rustc_hash::{FxHashMap, FxHashSet};

use super::interchange::{find_rail_representative, partition_lines};
use super::model::{BundleEdge, Input, Lane, LaneEdge, LayeredGraph, Node, NodeKind, NodeLocation};
use crate::map::{LineId, Spread};
use crate::phases::channel_routing::trunks::RouteStep;
use crate::phases::ids::{
    BundleEdgeId, ClusterId, LaneId, NodeId, PortId, RouteId, SubEdgeId, VertexId,
};
use crate::phases::preprocess::SubEdge;
use crate::util::index::{Interner, TiVec, define_ids, fill_table_for};
use crate::util::pair::End;

/// Up to this many long edges of a node have separate dummies, and so can pass on either side of a
/// station. More are concentrated in one bundle, which is narrower.
const MAX_SEPARATE_LONG_EDGE_COUNT: usize = 3;

define_ids! {
    /// Identifies the sources or the targets of a biclique.
    VertexSetId
}

/// What the sub-edges on a lane have in common, besides their node and line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum LaneSharing {
    Vertex,
    VertexSet(VertexSetId),
    Lane(LaneId),
}

/// Which lanes make a U-turn at a vertex.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reversal {
    Outgoing,
    Incoming,
    SelfLoop,
}

/// Long edges with equal keys share a dummy node.
#[derive(PartialEq, Eq, Hash)]
struct DummyKey {
    shared_node: NodeId,
    shared_end: End,
    layer: usize,
    /// The edge's first line, if the long edges of `shared_node` are not concentrated.
    first_line: Option<LineId>,
}

/// Statistics of the edges that span more than one layer.
struct LongEdges {
    /// For each node, how many have it at each [`End`].
    degrees: TiVec<NodeId, [usize; 2]>,
    first_lines: FxHashMap<[NodeId; 2], LineId>,
}

struct LayeredGraphBuilder<'a> {
    input: Input<'a>,
    output: LayeredGraph,
    lane_ids: Interner<(NodeId, LineId, LaneSharing), LaneId>,
    edge_ids: Interner<[NodeId; 2], BundleEdgeId>,
    lane_edges: FxHashSet<LaneEdge>,
    long_edge_dummies: Interner<DummyKey, NodeId>,
    reversal_dummies: Interner<(NodeId, Reversal), NodeId>,
    vertex_sets: Interner<Vec<VertexId>, VertexSetId>,
}

pub fn build_layered_graph(input: Input) -> LayeredGraph {
    let mut builder = LayeredGraphBuilder {
        input,
        output: LayeredGraph::default(),
        lane_ids: Interner::default(),
        edge_ids: Interner::default(),
        lane_edges: FxHashSet::default(),
        long_edge_dummies: Interner::default(),
        reversal_dummies: Interner::default(),
        vertex_sets: Interner::default(),
    };
    builder.add_vertex_nodes();
    builder.add_port_and_trunk_nodes();
    let mut anchor_paths = fill_table_for(&input.graph.sub_edges, Vec::new());
    for route in input.routing.routes.keys() {
        builder.add_route_anchors(route, &mut anchor_paths);
    }
    for (sub_edge, anchors) in input.graph.sub_edges.iter().zip(&mut anchor_paths) {
        if anchors.is_empty() {
            *anchors = builder.add_internal_anchors(sub_edge);
        }
    }
    let long_edges = builder.count_long_edges(&anchor_paths);
    builder.output.lane_paths =
        anchor_paths.iter().map(|anchors| builder.split_long_edges(anchors, &long_edges)).collect();
    builder.output
}

/// Whether `port` is an exit on its cluster's start side or an entry on its end side.
fn is_inverted_port(input: Input, port: PortId) -> bool {
    let port = &input.routing.ports[port];
    let flow = input.grid.placements[port.cluster].flow;
    port.side == if port.role == PortRole::Exit { flow.start_side() } else { flow.end_side() }
}

/// Partitions `sub_edges` into bicliques, by the neighbour sets of their sources or of their
/// targets, whichever gives fewer.
fn partition_into_bicliques(
    input: Input,
    sub_edges: &[SubEdgeId],
) -> impl Iterator<Item = Vec<SubEdgeId>> + use<> {
    let get_ends = |id: SubEdgeId| input.graph.sub_edges[id].ends;
    let [by_source, by_target] = End::BOTH.map(|end| {
        let sorted = sub_edges
            .iter()
            .copied()
            .sorted_by_key(|&id| (get_ends(id)[end], get_ends(id)))
            .collect_vec();
        let mut bicliques: BTreeMap<Vec<VertexId>, Vec<SubEdgeId>> = BTreeMap::new();
        for star in sorted.chunk_by(|&a, &b| get_ends(a)[end] == get_ends(b)[end]) {
            let neighbours = star.iter().map(|&id| get_ends(id)[end.opposite()]).collect();
            bicliques.entry(neighbours).or_default().extend(star);
        }
        bicliques
    });
    std::cmp::min_by_key(by_source, by_target, BTreeMap::len).into_values()
}

impl LayeredGraphBuilder<'_> {
    fn intern_lane(&mut self, node: NodeId, line: LineId, sharing: LaneSharing) -> LaneId {
        let next_id = self.output.lanes.next_key();
        self.lane_ids.intern_with((node, line, sharing), &mut self.output.lanes, || {
            self.output.nodes[node].lanes.push(next_id);
            Lane { node, line }
        })
    }

    /// Returns the lane of `node` for the sub-edges that use `shared_lane`.
    fn intern_continuation(&mut self, node: NodeId, shared_lane: LaneId) -> LaneId {
        self.intern_lane(node, self.output.lanes[shared_lane].line, LaneSharing::Lane(shared_lane))
    }

    fn add_lane_edge(&mut self, lane_edge: LaneEdge, route_step: Option<RouteStep>) {
        let nodes = lane_edge.map(|lane| self.output.lanes[lane].node);
        let next_id = self.output.edges.next_key();
        let edge = self.edge_ids.intern_with(nodes, &mut self.output.edges, || {
            for end in End::BOTH {
                self.output.nodes[nodes[end]].edges[end.opposite()].push(next_id);
            }
            BundleEdge { nodes, lane_edges: Vec::new(), route_step }
        });
        if self.lane_edges.insert(lane_edge) {
            self.output.edges[edge].lane_edges.push(lane_edge);
        }
    }

    fn add_vertex_nodes(&mut self) {
        let Input { map, graph, grid, .. } = self.input;
        for (id, vertex) in graph.vertices.iter_enumerated() {
            let order_group = self.output.nodes.next_key();
            let location = Some(NodeLocation { cluster: vertex.cluster, layer: 1 + vertex.column });
            let flow = grid.placements[vertex.cluster].flow;
            let direction = if vertex.is_reversed { flow.start_side() } else { flow.end_side() };
            let has_rails = graph.clusters[vertex.cluster].spread == Spread::Rails;
            let mut nodes = Vec::new();
            for lines in partition_lines(map, graph, id) {
                let rails = lines.iter().map(|&line| find_rail_representative(map, line));
                let node = self.output.nodes.push_and_get_key(Node {
                    rail_rank: has_rails.then(|| graph.compute_mean_line_rank(rails)),
                    ..Node::new(NodeKind::Vertex(id), direction, location, order_group)
                });
                for line in lines {
                    self.intern_lane(node, line, LaneSharing::Vertex);
                }
                nodes.push(node);
            }
            self.output.vertex_nodes.push(nodes);
        }
    }

    fn add_port_and_trunk_nodes(&mut self) {
        let Input { graph, grid, routing, trunk_routing, .. } = self.input;
        for (id, port) in routing.ports.iter_enumerated() {
            let (flow, is_inverted) =
                (grid.placements[port.cluster].flow, is_inverted_port(self.input, id));
            let direction = if is_inverted { flow.start_side() } else { flow.end_side() };
            let (kind, layer) = match port.turn_vertex {
                Some(vertex) => (NodeKind::CrossAxisPort(id), 1 + graph.vertices[vertex].column),
                None if (port.role == PortRole::Exit) == is_inverted => (NodeKind::Port(id), 0),
                None => (NodeKind::Port(id), 1 + graph.clusters[port.cluster].column_count),
            };
            let node = self.output.nodes.next_key();
            let location = Some(NodeLocation { cluster: port.cluster, layer });
            self.output.nodes.push(Node::new(kind, direction, location, node));
            self.output.port_nodes.push(node);
        }
        for (id, trunk) in trunk_routing.trunks.iter_enumerated() {
            let node = self.output.nodes.next_key();
            self.output.nodes.push(Node::new(NodeKind::Trunk(id), trunk.direction, None, node));
            self.output.trunk_nodes.push(node);
        }
    }

    /// Returns the lane of `line` at `vertex`. A vertex has a lane for each incident line.
    fn find_vertex_lane(&self, vertex: VertexId, line: LineId) -> LaneId {
        let mut lanes = self.output.vertex_nodes[vertex]
            .iter()
            .flat_map(|&node| &self.output.nodes[node].lanes);
        lanes.find(|&&lane| self.output.lanes[lane].line == line).copied().unwrap_or_default()
    }

    /// Returns the reversed lane that a U-turn joins to `vertex_lane`.
    fn intern_reversal_lane(&mut self, vertex_lane: LaneId, reversal: Reversal) -> LaneId {
        let vertex_node = self.output.lanes[vertex_lane].node;
        let Node { direction, location, order_group, rail_rank, .. } =
            self.output.nodes[vertex_node];
        let dummy = self.reversal_dummies.intern_with(
            (vertex_node, reversal),
            &mut self.output.nodes,
            || Node {
                rail_rank,
                ..Node::new(NodeKind::ReversalDummy, direction.opposite(), location, order_group)
            },
        );
        self.intern_continuation(dummy, vertex_lane)
    }

    /// Returns the anchors of `sub_edge`: `inner_lanes` between its vertex lanes, with a U-turn at
    /// each [`End`] for which `is_reversed` is true.
    fn add_anchors(
        &mut self,
        sub_edge: &SubEdge,
        inner_lanes: &[LaneId],
        is_reversed: [bool; 2],
    ) -> Vec<LaneId> {
        let [source, target] =
            sub_edge.ends.map(|vertex| self.find_vertex_lane(vertex, sub_edge.line));
        let outgoing =
            is_reversed[End::Source].then(|| self.intern_reversal_lane(source, Reversal::Outgoing));
        let incoming =
            is_reversed[End::Target].then(|| self.intern_reversal_lane(target, Reversal::Incoming));
        itertools::chain!([source], outgoing, inner_lanes.iter().copied(), incoming, [target])
            .collect()
    }

    /// Returns the anchors of a sub-edge within one cluster.
    fn add_internal_anchors(&mut self, sub_edge: &SubEdge) -> Vec<LaneId> {
        let [source, target] = sub_edge.ends;
        if source == target {
            let lane = self.find_vertex_lane(source, sub_edge.line);
            return vec![lane, self.intern_reversal_lane(lane, Reversal::SelfLoop), lane];
        }
        let vertices = &self.input.graph.vertices;
        let is_reversed =
            sub_edge.ends.map(|vertex| sub_edge.is_feedback && !vertices[vertex].is_reversed);
        self.add_anchors(sub_edge, &[], is_reversed)
    }

    /// Sets the anchors of the sub-edges of a route. On each line, the exit has a lane for each
    /// biclique's set of sources, and the entry has one for each set of targets.
    fn add_route_anchors(
        &mut self,
        route: RouteId,
        anchor_paths: &mut TiVec<SubEdgeId, Vec<LaneId>>,
    ) {
        let Input { graph, routing, trunk_routing, .. } = self.input;
        let ports = routing.routes[route].ports;
        let is_reversed = ports.map(|port| is_inverted_port(self.input, port));
        let get_line = |&id: &SubEdgeId| graph.sub_edges[id].line;
        let sorted =
            routing.routes[route].sub_edges.iter().copied().sorted_by_key(get_line).collect_vec();
        for sub_edges in sorted.chunk_by(|a, b| get_line(a) == get_line(b)) {
            let line = get_line(&sub_edges[0]);
            for biclique in partition_into_bicliques(self.input, sub_edges) {
                let port_lanes = End::BOTH.map(|end| {
                    let vertices = biclique.iter().map(|&id| graph.sub_edges[id].ends[end]);
                    let vertex_set = self.vertex_sets.intern(vertices.sorted().dedup().collect());
                    self.intern_lane(
                        self.output.port_nodes[ports[end]],
                        line,
                        LaneSharing::VertexSet(vertex_set),
                    )
                });
                let mut lanes = vec![port_lanes[End::Source]];
                for &trunk in &trunk_routing.route_trunks[route] {
                    let shared_lane = port_lanes[trunk_routing.trunks[trunk].shared_end];
                    lanes.push(
                        self.intern_continuation(self.output.trunk_nodes[trunk], shared_lane),
                    );
                }
                lanes.push(port_lanes[End::Target]);
                for (segment_index, &lane_edge) in lanes.array_windows().enumerate() {
                    self.add_lane_edge(lane_edge, Some(RouteStep { route, segment_index }));
                }
                for id in biclique {
                    anchor_paths[id] = self.add_anchors(&graph.sub_edges[id], &lanes, is_reversed);
                }
            }
        }
    }

    /// If both `lanes` are in one cluster, returns it and the layers strictly between them, from
    /// source to target.
    fn list_intermediate_layers(&self, lanes: [LaneId; 2]) -> Option<(ClusterId, Vec<usize>)> {
        let [source, target] = lanes.map(|lane| self.output.get_lane_node(lane).location);
        let (source, target) = (source?, target?);
        let list_layers = || {
            if source.layer < target.layer {
                (source.layer + 1..target.layer).collect()
            } else {
                (target.layer + 1..source.layer).rev().collect()
            }
        };
        (source.cluster == target.cluster).then(|| (source.cluster, list_layers()))
    }

    fn count_long_edges(&self, anchor_paths: &TiVec<SubEdgeId, Vec<LaneId>>) -> LongEdges {
        let mut degrees = fill_table_for(&self.output.nodes, [0, 0]);
        let mut first_lines = FxHashMap::default();
        for &lanes in anchor_paths.iter().flat_map(|anchors| anchors.array_windows()) {
            if self.list_intermediate_layers(lanes).is_none_or(|(_, layers)| layers.is_empty()) {
                continue;
            }
            let nodes = lanes.map(|lane| self.output.lanes[lane].node);
            let line = self.output.lanes[lanes[End::Source]].line;
            let first_line = first_lines.entry(nodes).or_insert_with(|| {
                for end in End::BOTH {
                    degrees[nodes[end]][end] += 1;
                }
                line
            });
            *first_line = line.min(*first_line);
        }
        LongEdges { degrees, first_lines }
    }

    /// Returns the complete lane path through `anchors`. A long edge shares dummies with the others
    /// of its source or of its target: the end that is on its own rail, or else the one with more.
    fn split_long_edges(&mut self, anchors: &[LaneId], long_edges: &LongEdges) -> Vec<LaneId> {
        let Input { map, graph, .. } = self.input;
        let mut path = anchors[..1].to_vec();
        for &lanes in anchors.array_windows() {
            let Some((cluster, layers)) = self.list_intermediate_layers(lanes) else {
                path.push(lanes[End::Target]);
                continue;
            };
            let nodes = lanes.map(|lane| self.output.lanes[lane].node);
            let line = self.output.lanes[lanes[End::Source]].line;
            let line_rail_rank =
                graph.compute_mean_line_rank([find_rail_representative(map, line)]);
            let [source_priority, target_priority] = End::BOTH.map(|end| {
                let rail_rank = self.output.nodes[nodes[end]].rail_rank;
                let is_on_line_rail = rail_rank.map(|rank| rank.total_cmp(&line_rail_rank).is_eq());
                (is_on_line_rail, long_edges.degrees[nodes[end]][end])
            });
            let shared_end = End::target_if(target_priority > source_priority);
            let shared_node = nodes[shared_end];
            let Node { direction, rail_rank, .. } = self.output.nodes[shared_node];
            let is_separate = long_edges.degrees[shared_node][shared_end]
                <= MAX_SEPARATE_LONG_EDGE_COUNT
                && rail_rank.is_none();
            let first_line = long_edges.first_lines.get(&nodes).copied().filter(|_| is_separate);
            let start_index = path.len() - 1;
            for layer in layers {
                let (order_group, location) =
                    (self.output.nodes.next_key(), Some(NodeLocation { cluster, layer }));
                let key = DummyKey { shared_node, shared_end, layer, first_line };
                let dummy =
                    self.long_edge_dummies.intern_with(key, &mut self.output.nodes, || Node {
                        rail_rank,
                        ..Node::new(NodeKind::LongEdgeDummy, direction, location, order_group)
                    });
                path.push(self.intern_continuation(dummy, lanes[shared_end]));
            }
            path.push(lanes[End::Target]);
            for &lane_edge in path[start_index..].array_windows() {
                self.add_lane_edge(lane_edge, None);
            }
        }
        path
    }
}
