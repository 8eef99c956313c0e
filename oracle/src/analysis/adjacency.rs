//! Adjacency lists of the model's graph.

use railcheck_diagram::NodeId;

use crate::context::Context;

/// The neighbours of each node, sorted and without duplicates, regardless of metro line.
pub struct Adjacency {
    successors: Vec<Vec<NodeId>>,
    predecessors: Vec<Vec<NodeId>>,
}

impl Adjacency {
    /// Builds the lists from the edges whose source and target are both known.
    pub fn new(context: &Context) -> Self {
        let mut pairs: Vec<_> =
            context.model.edges.iter().filter_map(|edge| edge.from.zip(edge.to)).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let empty_lists = vec![Vec::new(); context.model.nodes.len()];
        let mut adjacency = Self { successors: empty_lists.clone(), predecessors: empty_lists };
        for (source, target) in pairs {
            adjacency.successors[source.0].push(target);
            adjacency.predecessors[target.0].push(source);
        }
        adjacency
    }

    /// Returns the targets of the edges from `node`.
    #[must_use]
    pub fn successors(&self, node: NodeId) -> &[NodeId] {
        &self.successors[node.0]
    }

    /// Returns the sources of the edges to `node`.
    #[must_use]
    pub fn predecessors(&self, node: NodeId) -> &[NodeId] {
        &self.predecessors[node.0]
    }
}
