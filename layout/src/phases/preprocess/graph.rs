//! The output of preprocessing.

use crate::map::{LineId, Map, Section, SectionId, Spread, Station, StationId};
use crate::phases::ids::{ClusterId, SubEdgeId, VertexId};
use crate::util::index::TiVec;
use crate::util::numeric::compute_weighted_mean;

/// The map's graph, partitioned into clusters.
pub struct ClusteredGraph {
    /// The map's stations in its order, then the dummy vertices.
    pub vertices: TiVec<VertexId, Vertex>,
    /// In the order of the map's edges.
    pub sub_edges: TiVec<SubEdgeId, SubEdge>,
    /// In topological order, if feedback edges are ignored.
    pub clusters: TiVec<ClusterId, Cluster>,
    /// Each line's rank in the preferred lane order, from the left of the flow direction.
    pub line_ranks: Vec<f64>,
}

pub struct Vertex {
    pub kind: VertexKind,
    pub cluster: ClusterId,
    /// Whether it is the label of a feedback edge, whose lanes run against the flow.
    pub is_reversed: bool,
    /// Its column in the cluster, from 0.
    pub column: usize,
    pub incoming: Vec<SubEdgeId>,
    pub outgoing: Vec<SubEdgeId>,
}

#[derive(Clone, Copy)]
pub enum VertexKind {
    Station(StationId),
    /// Reserves space for the label of `Map::edges[edge_index]`.
    LabelDummy {
        edge_index: usize,
    },
    /// The vertex through which all edges of a biclique are routed.
    Concentrator,
}

/// An edge, or the part of one on either side of a dummy vertex.
pub struct SubEdge {
    /// Indexed by `End`.
    pub ends: [VertexId; 2],
    pub line: LineId,
    /// An index into `Map::edges`.
    pub edge_index: usize,
    /// Whether it closes a cycle of vertices in one cluster, or a cycle of clusters.
    pub is_feedback: bool,
}

/// A section, or ungrouped stations that are laid out together.
pub struct Cluster {
    pub section: Option<SectionId>,
    pub spread: Spread,
    pub vertices: Vec<VertexId>,
    pub column_count: usize,
}

impl Vertex {
    pub fn new(kind: VertexKind, cluster: ClusterId) -> Self {
        Self { kind, cluster, is_reversed: false, column: 0, incoming: vec![], outgoing: vec![] }
    }

    pub fn get_station<'m>(&self, map: &'m Map) -> Option<&'m Station> {
        if let VertexKind::Station(station) = self.kind { Some(&map[station]) } else { None }
    }
}

impl Cluster {
    pub fn get_section<'m>(&self, map: &'m Map) -> Option<&'m Section> {
        self.section.map(|section| &map[section])
    }

    /// Returns its name in error messages.
    pub fn get_name<'m>(&self, map: &'m Map) -> &'m str {
        self.get_section(map).map_or("ungrouped stations", |section| &section.id)
    }
}

impl ClusteredGraph {
    /// Returns the clusters of a sub-edge's vertices, indexed by `End`.
    pub fn get_end_clusters(&self, sub_edge: SubEdgeId) -> [ClusterId; 2] {
        self.sub_edges[sub_edge].ends.map(|vertex| self.vertices[vertex].cluster)
    }

    pub fn get_station_cluster(&self, station: StationId) -> ClusterId {
        self.vertices[VertexId::from_station(station)].cluster
    }

    pub fn is_inter_cluster(&self, sub_edge: SubEdgeId) -> bool {
        let [source, target] = self.get_end_clusters(sub_edge);
        source != target
    }

    pub fn iter_inter_cluster_edges(&self) -> impl Iterator<Item = SubEdgeId> {
        self.sub_edges.keys().filter(|&sub_edge| self.is_inter_cluster(sub_edge))
    }

    /// Yields the line of each incoming, then each outgoing sub-edge of `vertex`.
    pub fn iter_incident_lines(&self, vertex: VertexId) -> impl Iterator<Item = LineId> {
        let Vertex { incoming, outgoing, .. } = &self.vertices[vertex];
        incoming.iter().chain(outgoing).map(|&sub_edge| self.sub_edges[sub_edge].line)
    }

    /// Returns the mean of `line_ranks` over `lines`, or `f64::MAX` if there are none.
    pub fn compute_mean_line_rank(&self, lines: impl IntoIterator<Item = LineId>) -> f64 {
        compute_weighted_mean(lines.into_iter().map(|line| (self.line_ranks[line.0], 1.0)))
            .unwrap_or(f64::MAX)
    }
}
