//! Splits a vertex into nodes: one for a plain station, and one per rail for an interchange.

use itertools::Itertools;

use crate::map::{LineId, Map, Spread};
use crate::phases::ids::VertexId;
use crate::phases::preprocess::{ClusteredGraph, Vertex};

/// Returns the lines of each node of `vertex`.
pub fn partition_lines(map: &Map, graph: &ClusteredGraph, vertex: VertexId) -> Vec<Vec<LineId>> {
    let lines = graph.iter_incident_lines(vertex).sorted().dedup().collect_vec();
    let Some(station) = graph.vertices[vertex].get_station(map).filter(|_| lines.len() > 1) else {
        return vec![lines];
    };
    let partition_by = |get_rail: &dyn Fn(LineId) -> Option<usize>| {
        let sorted = lines.iter().copied().sorted_by_key(|&line| get_rail(line)).collect_vec();
        sorted.chunk_by(|&a, &b| get_rail(a) == get_rail(b)).map(<[_]>::to_vec).collect()
    };
    if !station.rails.is_empty() {
        partition_by(&|line| station.rails.iter().position(|rail| rail.contains(&line)))
    } else if !station.icons.is_empty() {
        vec![lines]
    } else if graph.clusters[graph.vertices[vertex].cluster].spread == Spread::Rails {
        partition_by(&|line| Some(find_rail_representative(map, line).0))
    } else if station.marker.is_none()
        && has_disjoint_lines(graph, &graph.vertices[vertex], lines.len())
    {
        partition_by(&|line| Some(line.0))
    } else {
        vec![lines]
    }
}

/// Returns the first of the lines that share a rail with `line`.
pub fn find_rail_representative(map: &Map, line: LineId) -> LineId {
    let group = map.line_groups.iter().find(|group| group.lines.contains(&line));
    group.and_then(|group| group.lines.iter().copied().min()).unwrap_or(line)
}

/// Whether each line has a distinct predecessor and a distinct successor in the cluster, so that
/// all can pass `vertex` without a bend.
fn has_disjoint_lines(graph: &ClusteredGraph, vertex: &Vertex, line_count: usize) -> bool {
    [&vertex.incoming, &vertex.outgoing].into_iter().all(|ids| {
        let sub_edges = ids.iter().map(|&id| &graph.sub_edges[id]);
        ids.len() == line_count
            && ids.iter().all(|&id| !graph.is_inter_cluster(id) && !graph.sub_edges[id].is_feedback)
            && sub_edges.clone().map(|sub_edge| sub_edge.line).all_unique()
            && sub_edges.map(|sub_edge| sub_edge.ends).all_unique()
    })
}
