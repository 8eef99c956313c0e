//! Phase `normalise`: clustering, edge concentration, cycle breaking and layering (steps 1 and 2 of
//! Sugiyama, Tagawa and Toda, 1981).
//!
//! Input: a [`Map`]. Output: a [`ClusteredGraph`] in which each vertex has a column and each
//! sub-edge that closes a cycle is marked as feedback.

mod clusters;
mod cycle_breaking;
mod edge_concentration;
mod graph;
mod layering;

use itertools::Itertools;
use railcheck_oracle::{Class, Guard, Phase};

pub use self::graph::{Cluster, ClusteredGraph, SubEdge, Vertex, VertexKind};
use super::ids::VertexId;
use crate::map::{LineOrder, Map, SectionId, StationId};
use crate::util::dag;
use crate::util::guard::fail_on_first;
use crate::util::index::{Interner, TiVec, group_by_id};
use crate::util::numeric::usize_to_f64;

pub fn define_phase<'a>() -> Phase<'a, &'a Map, ClusteredGraph> {
    Phase {
        name: "normalise",
        body: |map| build_clustered_graph(map),
        guards: &[Guard {
            id: "unmarked-cycle",
            class: Class::AlwaysOn,
            reason: "Each edge that is not marked as feedback ends in a later column or cluster.",
            check: |_, graph| unmarked_cycle(graph),
        }],
    }
}

fn build_clustered_graph(map: &Map) -> ClusteredGraph {
    let arcs = (map.edges.iter())
        .map(|edge| (VertexId::from_station(edge.from), VertexId::from_station(edge.to)))
        .collect_vec();
    let topological_indices = dag::compute_topological_indices(map.stations.len(), &arcs);
    let (station_clusters, sections) = clusters::assign_clusters(map, &arcs, &topological_indices);
    let bicliques =
        edge_concentration::find_bicliques(map, &arcs, &topological_indices, &station_clusters);

    let mut vertices: TiVec<VertexId, _> = (station_clusters.iter().enumerate())
        .map(|(index, &cluster)| Vertex::new(VertexKind::Station(StationId(index)), cluster))
        .collect();
    let (mut sub_edges, mut concentrators) = (TiVec::new(), Interner::default());
    for (edge_index, (edge, &(source, target))) in map.edges.iter().zip(&arcs).enumerate() {
        let create_dummy = |kind| Vertex::new(kind, station_clusters[source]);
        let label_dummy = (edge.label.as_ref()).map(|_| {
            vertices.push_and_get_key(create_dummy(VertexKind::LabelDummy { edge_index }))
        });
        let concentrator = bicliques[edge_index].map(|biclique| {
            concentrators
                .intern_with(biclique, &mut vertices, || create_dummy(VertexKind::Concentrator))
        });
        let path = itertools::chain!([source], label_dummy, concentrator, [target]);
        for (source, target) in path.tuple_windows() {
            let (ends, line) = ([source, target], edge.line);
            let id =
                sub_edges.push_and_get_key(SubEdge { ends, line, edge_index, is_feedback: false });
            vertices[source].outgoing.push(id);
            vertices[target].incoming.push(id);
        }
    }

    let members = group_by_id(
        sections.len(),
        vertices.iter_enumerated().map(|(id, vertex)| (vertex.cluster, id)),
    );
    let create_cluster = |(section, vertices): (Option<SectionId>, _)| {
        let spread = map.ancestors(section).find_map(|id| map[id].spread);
        Cluster { section, spread: spread.unwrap_or(map.options.spread), vertices, column_count: 0 }
    };
    let clusters = sections.into_iter().zip(members).map(create_cluster).collect();
    let mut graph = ClusteredGraph { vertices, sub_edges, clusters, line_ranks: Vec::new() };
    cycle_breaking::mark_feedback_edges(&mut graph);
    layering::assign_columns(&mut graph);
    graph.line_ranks = rank_lines(map, &graph);
    graph
}

/// Ranks the lines in source order or, for `line_order: span`, by descending cluster count.
/// The lines of each `bundle_order` edit then exchange their ranks.
fn rank_lines(map: &Map, graph: &ClusteredGraph) -> Vec<f64> {
    let mut cluster_counts = vec![0_usize; map.lines.len()];
    if map.options.line_order == LineOrder::Span {
        let visits = graph.sub_edges.iter_enumerated().flat_map(|(id, sub_edge)| {
            graph.get_end_clusters(id).map(|cluster| (sub_edge.line, cluster))
        });
        visits.unique().for_each(|(line, _)| cluster_counts[line.0] += 1);
    }
    let mut ranks = vec![0.0; map.lines.len()];
    let lines = (0..ranks.len()).sorted_by_key(|&line| std::cmp::Reverse(cluster_counts[line]));
    for (rank, line) in lines.enumerate() {
        ranks[line] = usize_to_f64(rank);
    }
    for lane_order in &map.edits.value.lane_orders {
        let sorted_ranks = lane_order.iter().map(|line| ranks[line.0]).sorted_by(f64::total_cmp);
        for (line, rank) in lane_order.iter().zip(sorted_ranks) {
            ranks[line.0] = rank;
        }
    }
    ranks
}

fn unmarked_cycle(graph: &ClusteredGraph) -> Result<(), String> {
    fail_on_first(graph.sub_edges.iter().filter_map(|sub_edge| {
        let [source, target] =
            sub_edge.ends.map(|id| (graph.vertices[id].cluster, graph.vertices[id].column));
        (!sub_edge.is_feedback && target <= source).then(|| {
            format!("edge {} is neither a forward nor a feedback edge", sub_edge.edge_index)
        })
    }))
}
