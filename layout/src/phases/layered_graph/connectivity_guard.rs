//! Checks reachability along lanes against the input edges, by depth-first search.

use std::collections::BTreeSet;

use super::model::LayeredGraph;
use crate::phases::ids::LaneId;
use crate::phases::preprocess::ClusteredGraph;
use crate::util::index::{fill_table_for, group_by_id};
use crate::util::pair::End;

pub fn phantom_edge(graph: &ClusteredGraph, layered: &LayeredGraph) -> Result<(), String> {
    let lane_edges = layered.edges.iter().flat_map(|edge| &edge.lane_edges);
    let successors =
        group_by_id(layered.lanes.len(), lane_edges.map(|&[source, target]| (source, target)));
    let mut last_visitors = fill_table_for(&layered.lanes, None);
    for (source, nodes) in layered.vertex_nodes.iter_enumerated() {
        let mut reached = BTreeSet::new();
        let mut stack: Vec<LaneId> =
            nodes.iter().flat_map(|&node| &layered.nodes[node].lanes).copied().collect();
        while let Some(lane) = stack.pop() {
            for &next in &successors[lane] {
                if let Some(target) = layered.get_lane_node(next).kind.as_vertex() {
                    reached.insert((target, layered.lanes[next].line));
                } else if last_visitors[next].replace(source) != Some(source) {
                    stack.push(next);
                }
            }
        }
        let sub_edges = graph.vertices[source].outgoing.iter().map(|&id| &graph.sub_edges[id]);
        let expected =
            sub_edges.map(|sub_edge| (sub_edge.ends[End::Target], sub_edge.line)).collect();
        if let Some((target, line)) = reached.symmetric_difference(&expected).next() {
            return Err(format!(
                "the lanes from vertex {source} to {target} on line {} do not match the map's edges",
                line.0
            ));
        }
    }
    Ok(())
}
