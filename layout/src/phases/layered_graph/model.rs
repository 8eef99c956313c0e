//! The layered graph, and the input from which it is built.

use railcheck_diagram::Side;

use crate::map::{LineId, Map};
use crate::phases::channel_routing::trunks::{RouteStep, TrunkRouting};
use crate::phases::global_routing::GlobalRouting;
use crate::phases::grid::Grid;
use crate::phases::ids::{
    BundleEdgeId, ClusterId, LaneId, NodeId, PortId, SubEdgeId, TrunkId, VertexId,
};
use crate::phases::preprocess::ClusteredGraph;
use crate::util::index::TiVec;
use crate::util::pair::{End, LayerSide};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub map: &'a Map,
    pub graph: &'a ClusteredGraph,
    pub grid: &'a Grid,
    pub routing: &'a GlobalRouting,
    pub trunk_routing: &'a TrunkRouting,
}

/// A proper layered graph for each cluster, joined by the trunks between clusters.
#[derive(Default)]
pub struct LayeredGraph {
    pub nodes: TiVec<NodeId, Node>,
    pub lanes: TiVec<LaneId, Lane>,
    pub edges: TiVec<BundleEdgeId, BundleEdge>,
    /// The lanes of each sub-edge, from source to target.
    pub lane_paths: TiVec<SubEdgeId, Vec<LaneId>>,
    /// The nodes of each vertex; an interchange has more than one.
    pub vertex_nodes: TiVec<VertexId, Vec<NodeId>>,
    pub port_nodes: TiVec<PortId, NodeId>,
    pub trunk_nodes: TiVec<TrunkId, NodeId>,
}

/// A bundle of parallel lanes.
pub struct Node {
    pub kind: NodeKind,
    /// The direction of its lanes.
    pub direction: Side,
    /// `None` for a trunk.
    pub location: Option<NodeLocation>,
    /// The first of the nodes that must be contiguous with it in their layer.
    pub order_group: NodeId,
    /// With `line_spread: rails`, the mean line rank of its rails.
    pub rail_rank: Option<f64>,
    pub lanes: Vec<LaneId>,
    /// Indexed by the [`End`] at which the other node is: incoming edges, then outgoing ones.
    pub edges: [Vec<BundleEdgeId>; 2],
}

#[derive(Clone, Copy, Default)]
pub struct NodeLocation {
    pub cluster: ClusterId,
    /// Layer 0 holds ports, so a vertex is in layer `column + 1`.
    pub layer: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    /// A vertex, or one rail of an interchange.
    Vertex(VertexId),
    /// A port in the first or last layer.
    Port(PortId),
    /// A port with a `turn_vertex`. It has that vertex's layer, but is not ordered in it.
    CrossAxisPort(PortId),
    /// The side of a U-turn that runs against the flow, next to the vertex node at which it turns.
    ReversalDummy,
    /// A long edge in a layer between its ends.
    LongEdgeDummy,
    Trunk(TrunkId),
}

pub struct Lane {
    pub node: NodeId,
    pub line: LineId,
}

/// A lane's connection to a lane of the next node, indexed by [`End`].
pub type LaneEdge = [LaneId; 2];

/// All lane edges from one node to another.
pub struct BundleEdge {
    /// Indexed by [`End`].
    pub nodes: [NodeId; 2],
    pub lane_edges: Vec<LaneEdge>,
    /// For an edge between clusters, its position on one of the routes that use it.
    pub route_step: Option<RouteStep>,
}

impl NodeKind {
    pub fn as_port(self) -> Option<PortId> {
        if let Self::Port(port) | Self::CrossAxisPort(port) = self { Some(port) } else { None }
    }

    pub fn as_vertex(self) -> Option<VertexId> {
        if let Self::Vertex(vertex) = self { Some(vertex) } else { None }
    }
}

impl Node {
    pub fn new(
        kind: NodeKind,
        direction: Side,
        location: Option<NodeLocation>,
        order_group: NodeId,
    ) -> Self {
        Self {
            kind,
            direction,
            location,
            order_group,
            rail_rank: None,
            lanes: Vec::new(),
            edges: Default::default(),
        }
    }

    /// Returns `location` if the node has an index in that layer.
    pub fn get_ordered_location(&self) -> Option<NodeLocation> {
        self.location.filter(|_| !matches!(self.kind, NodeKind::CrossAxisPort(_)))
    }
}

impl LayeredGraph {
    /// Returns the layer of `node`, or 0 for a trunk.
    pub fn get_layer(&self, node: NodeId) -> usize {
        self.nodes[node].location.map_or(0, |location| location.layer)
    }

    /// Returns the cluster of `node`, which must not be a trunk.
    pub fn get_cluster(&self, node: NodeId) -> ClusterId {
        self.nodes[node].location.unwrap_or_default().cluster
    }

    pub fn get_vertex(&self, node: NodeId) -> Option<VertexId> {
        self.nodes[node].kind.as_vertex()
    }

    pub fn get_lane_node(&self, lane: LaneId) -> &Node {
        &self.nodes[self.lanes[lane].node]
    }

    /// Returns the nodes of `edge`, indexed by [`LayerSide`], if it joins two layers of a cluster.
    pub fn get_inter_layer_ends(&self, edge: BundleEdgeId) -> Option<[NodeId; 2]> {
        let BundleEdge { nodes: [source, target], route_step: None, .. } = self.edges[edge] else {
            return None;
        };
        let order = self.get_layer(source).cmp(&self.get_layer(target));
        order.is_ne().then_some(if order.is_lt() { [source, target] } else { [target, source] })
    }

    /// Yields each edge from `node` to the layer on `side`, with its other node.
    pub fn iter_neighbours(
        &self,
        node: NodeId,
        side: LayerSide,
    ) -> impl Iterator<Item = (BundleEdgeId, NodeId)> {
        self.nodes[node].edges.iter().flatten().filter_map(move |&edge| {
            let neighbour = self.get_inter_layer_ends(edge)?[side];
            (neighbour != node).then_some((edge, neighbour))
        })
    }

    /// Yields the incoming, then the outgoing edges of `node`, each with the end of its other node.
    pub fn iter_incident_edges(&self, node: NodeId) -> impl Iterator<Item = (End, &BundleEdge)> {
        End::BOTH.into_iter().flat_map(move |end| {
            self.nodes[node].edges[end].iter().map(move |&edge| (end, &self.edges[edge]))
        })
    }

    /// Whether `node` is a source or sink with an `off_track` directive, beside a main path.
    pub fn is_off_track(&self, map: &Map, node: NodeId) -> bool {
        let station = self.get_vertex(node).and_then(|vertex| map.stations.get(vertex.0));
        // A dummy or port that leads only to `node` is not a main path.
        let has_main_path = |side: LayerSide| {
            self.iter_neighbours(node, side).any(|(_, neighbour)| {
                self.get_vertex(neighbour).is_some()
                    || self.iter_neighbours(neighbour, side.opposite()).count() > 1
            })
        };
        station.is_some_and(|station| station.off_track)
            && self.nodes[node].edges.iter().any(Vec::is_empty)
            && LayerSide::BOTH.into_iter().any(has_main_path)
    }
}
