//! Longest-path layering within each cluster.

use itertools::Itertools;

use super::graph::ClusteredGraph;
use crate::map::Spread;
use crate::phases::ids::VertexId;
use crate::util::dag;
use crate::util::index::{Interner, TiVec, fill_table_for};

/// Isolated vertices fill this many rows before they use a second column.
const MIN_ISOLATED_ROW_COUNT: usize = 4;

/// Sets `Vertex::column` and `Cluster::column_count`.
pub fn assign_columns(graph: &mut ClusteredGraph) {
    let (mut arcs, mut external_in_degrees) = (Vec::new(), fill_table_for(&graph.vertices, 0));
    for (id, sub_edge) in graph.sub_edges.iter_enumerated() {
        let [source, target] = sub_edge.ends;
        if graph.is_inter_cluster(id) {
            external_in_degrees[target] += 1;
        } else if graph.vertices[source].is_reversed || graph.vertices[target].is_reversed {
            arcs.push((target, source));
        } else if !sub_edge.is_feedback {
            arcs.push((source, target));
        }
    }
    let mut ranks = dag::assign_ranks(&arcs, external_in_degrees);
    distribute_isolated_vertices(graph, &mut ranks);
    for cluster in &mut graph.clusters {
        // With `line_spread: rails`, each vertex has a column of its own.
        let has_rails = cluster.spread == Spread::Rails;
        let get_column_key = |vertex: &VertexId| (ranks[*vertex], has_rails.then_some(*vertex));
        let mut columns = Interner::default();
        for vertex in cluster.vertices.iter().copied().sorted_by_key(get_column_key) {
            graph.vertices[vertex].column = columns.intern(get_column_key(&vertex));
        }
        cluster.column_count = columns.len();
    }
}

/// Ranks the vertices of degree 0 so that they form a near-square grid instead of one column.
fn distribute_isolated_vertices(graph: &ClusteredGraph, ranks: &mut TiVec<VertexId, usize>) {
    let is_isolated = |&&vertex: &&VertexId| graph.iter_incident_lines(vertex).next().is_none();
    for cluster in &graph.clusters {
        let isolated = cluster.vertices.iter().filter(is_isolated).collect_vec();
        let column_count =
            isolated.len().div_ceil(isolated.len().isqrt().max(MIN_ISOLATED_ROW_COUNT));
        for (index, &vertex) in isolated.into_iter().enumerate() {
            ranks[vertex] = index % column_count;
        }
    }
}
