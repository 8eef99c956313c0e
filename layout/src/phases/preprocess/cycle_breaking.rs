//! Depth-first cycle breaking: the back edges of a search in source order become feedback edges.

use itertools::Itertools;

use super::graph::{ClusteredGraph, Vertex, VertexKind};
use crate::util::dag;
use crate::util::pair::End;

/// Sets `SubEdge::is_feedback` and `Vertex::is_reversed`.
pub fn mark_feedback_edges(graph: &mut ClusteredGraph) {
    let internal_arcs = (graph.sub_edges.iter_enumerated())
        .filter(|&(id, _)| !graph.is_inter_cluster(id))
        .map(|(_, sub_edge)| sub_edge.ends.into())
        .collect_vec();
    let indices = dag::compute_topological_indices(graph.vertices.len(), &internal_arcs);
    for id in indices.keys() {
        let Vertex { kind: VertexKind::LabelDummy { .. }, incoming, outgoing, cluster, .. } =
            &graph.vertices[id]
        else {
            continue;
        };
        let source = graph.sub_edges[incoming[0]].ends[End::Source];
        let target = graph.sub_edges[outgoing[0]].ends[End::Target];
        graph.vertices[id].is_reversed =
            graph.vertices[target].cluster == *cluster && indices[target] < indices[source];
    }
    for sub_edge in &mut graph.sub_edges {
        let [source, target] = sub_edge.ends.map(|id| &graph.vertices[id]);
        let [source_index, target_index] = sub_edge.ends.map(|id| indices[id]);
        sub_edge.is_feedback = if source.cluster == target.cluster {
            source.is_reversed || target.is_reversed || target_index <= source_index
        } else {
            target.cluster < source.cluster
        };
    }
}
