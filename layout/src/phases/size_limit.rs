//! Rejects a graph that needs too many long-edge dummy nodes, before they are allocated.

use itertools::Itertools;

use super::ids::SubEdgeId;
use super::preprocess::{ClusteredGraph, SubEdge, Vertex};
use crate::{Diagnostic, Map, limits};

/// Returns an error at the longest edge if the total span of the edges exceeds a limit.
pub fn find_span_limit_error(map: &Map, graph: &ClusteredGraph) -> Option<Diagnostic> {
    let count_spanned_columns = |sub_edge: &SubEdge| {
        let [source, target] = sub_edge.ends.map(|vertex| &graph.vertices[vertex]);
        if source.cluster == target.cluster {
            source.column.abs_diff(target.column).saturating_sub(1)
        } else {
            graph.clusters[source.cluster].column_count - 1 - source.column + target.column
        }
    };
    // Long edges with a common source share their dummy nodes, as do those with a common target.
    let sum_bundle_spans = |get_sub_edges: fn(&Vertex) -> &Vec<SubEdgeId>| {
        let find_max_span = |vertex| {
            get_sub_edges(vertex)
                .iter()
                .map(|&id| count_spanned_columns(&graph.sub_edges[id]))
                .max()
        };
        graph.vertices.iter().filter_map(find_max_span).sum::<usize>()
    };
    let bundle_span = sum_bundle_spans(|vertex| &vertex.outgoing)
        .min(sum_bundle_spans(|vertex| &vertex.incoming));
    let edge_span = graph.sub_edges.iter().map(count_spanned_columns).sum();
    let totals =
        [(bundle_span, limits::MAX_TOTAL_BUNDLE_SPAN), (edge_span, limits::MAX_TOTAL_EDGE_SPAN)];
    let (total, limit) = totals.into_iter().find(|(total, limit)| total > limit)?;
    let longest = graph.sub_edges.iter().position_max_by_key(|edge| count_spanned_columns(edge))?;
    let message =
        format!("long edges span {total} station columns in total, over the limit of {limit}");
    let span = map.edges[graph.sub_edges[SubEdgeId(longest)].edge_index].span;
    Some(Diagnostic::error(span, message).with_hint(
        "this edge is the longest; group the stations in sections, which an edge bypasses whole",
    ))
}
