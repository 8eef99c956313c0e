//! The output of the grid phase, and the input of its two placement algorithms.

use itertools::Itertools;
use railcheck_diagram::FlowDirection;

use crate::Diagnostic;
use crate::map::GridCell;
use crate::phases::decision::Reason;
use crate::phases::ids::ClusterId;
use crate::phases::preprocess::ClusteredGraph;
use crate::util::direction::GridPoint;
use crate::util::index::{TiVec, group_by_id};
use crate::util::pair::PerAxis;

pub struct Grid {
    pub placements: TiVec<ClusterId, GridPlacement>,
    /// Warnings about directives that were overridden.
    pub diagnostics: Vec<Diagnostic>,
}

/// A cluster's position on the routing grid.
#[derive(Clone)]
pub struct GridPlacement {
    /// The cell, in the coordinates of the `grid` directive.
    pub cell: GridCell,
    pub cell_reason: Reason,
    pub flow: FlowDirection,
    pub flow_reason: Reason,
    /// The first and last grid point that it occupies, indexed by `Bound`.
    pub corners: [GridPoint; 2],
    /// A point in the row or column of its main path: the one that most lines connect it to.
    pub anchor: GridPoint,
    pub grid_lines: PerAxis<GridLinePair>,
    /// Whether compaction moves it to the maximum coordinate of its slack.
    pub aligns_to_max: PerAxis<bool>,
}

impl GridPlacement {
    /// Whether the cluster has a `grid` directive.
    pub fn is_fixed(&self) -> bool {
        self.cell_reason != Reason::AdjacentToNeighbours
    }
}

/// The two grid lines that bound a cluster on one axis. Clusters of one `group` share their lines.
#[derive(Clone, Copy)]
pub struct GridLinePair {
    pub group: usize,
    /// Even grid coordinates, indexed by `Bound`.
    pub coordinates: [i32; 2],
}

/// An edge of the quotient graph.
#[derive(Clone, Copy)]
pub struct ClusterEdge {
    pub source: ClusterId,
    pub target: ClusterId,
    pub line_count: usize,
}

/// The acyclic graph of clusters, without feedback edges.
pub struct QuotientGraph {
    pub incoming: TiVec<ClusterId, Vec<ClusterEdge>>,
    pub outgoing: TiVec<ClusterId, Vec<ClusterEdge>>,
}

impl QuotientGraph {
    pub fn new(graph: &ClusteredGraph) -> Self {
        let edges = graph
            .iter_inter_cluster_edges()
            .filter(|&id| !graph.sub_edges[id].is_feedback)
            .map(|id| (graph.get_end_clusters(id), graph.sub_edges[id].line))
            .sorted()
            .dedup()
            .map(|(clusters, _)| clusters)
            .dedup_with_count()
            .map(|(line_count, [source, target])| ClusterEdge { source, target, line_count })
            .collect_vec();
        let cluster_count = graph.clusters.len();
        Self {
            incoming: group_by_id(cluster_count, edges.iter().map(|&edge| (edge.target, edge))),
            outgoing: group_by_id(cluster_count, edges.iter().map(|&edge| (edge.source, edge))),
        }
    }
}
