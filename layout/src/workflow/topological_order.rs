//! Topological ordering of graphs that may contain cycles, by strongly connected component (SCC).

use petgraph::graph::DiGraph;

use super::graph::WorkflowGraph;

/// A total order of processes, in which only an edge inside an SCC can point backward.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    component_index: usize,
    process_index: usize,
}

/// Returns, for each node in `0..node_count`, the topological index of its SCC.
pub(super) fn compute_component_indices(
    node_count: usize,
    edges: impl Iterator<Item = (usize, usize)>,
) -> Vec<usize> {
    let mut graph = DiGraph::<(), (), usize>::default();
    for _ in 0..node_count {
        graph.add_node(());
    }
    graph.extend_with_edges(edges);
    let mut component_indices = vec![0; node_count];
    for (index, nodes) in petgraph::algo::kosaraju_scc(&graph).into_iter().rev().enumerate() {
        for node in nodes {
            component_indices[node.index()] = index;
        }
    }
    component_indices
}

pub(super) fn compute_process_ranks(graph: &WorkflowGraph) -> Vec<Rank> {
    compute_component_indices(graph.processes.len(), graph.dependencies.iter().copied())
        .into_iter()
        .enumerate()
        .map(|(process_index, component_index)| Rank { component_index, process_index })
        .collect()
}
