//! The graph that a drawing is compared with.

use std::collections::HashMap;

use itertools::Itertools;
use railcheck_layout::Map;
use railcheck_oracle::diagram::{
    Diagram, DiagramKind, Edge, LineId, Model, Node, NodeId, NodeKind,
};
use railcheck_oracle::import::json::read_graph;

use crate::{Error, Settings, Source, parse_map};

/// The nodes and edges that an SVG or a layout must draw.
#[derive(Debug, Clone)]
pub struct InputGraph {
    pub(crate) diagram: Diagram,
    /// For a map: the source, the target and the line id of each edge of each line.
    line_edges: Vec<(NodeId, NodeId, String)>,
}

impl InputGraph {
    /// Parses a JSON graph in any layout format, with or without geometry, or else a map or a
    /// Mermaid flowchart.
    ///
    /// # Errors
    /// If `source` is neither.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        if source.text_without_bom().trim_start().starts_with('{') {
            let diagram = read_graph(&source.text).map_err(|error| source.wrap_error(error))?;
            return Ok(Self { diagram, line_edges: Vec::new() });
        }
        Ok(Self::from_map(&parse_map(source, &Settings::default())?.0))
    }

    /// Converts `map`, with one edge for all lines between two stations.
    fn from_map(map: &Map) -> Self {
        let nodes = map.stations.iter().map(|station| Node {
            id: station.id.clone(),
            label: station.label.clone(),
            kind: if station.hidden { NodeKind::Hidden } else { NodeKind::Plain },
            ..Node::default()
        });
        let line_edges = (map.edges.iter())
            .map(|edge| (NodeId(edge.from.0), NodeId(edge.to.0), map[edge.line].id.clone()))
            .collect_vec();
        let mut model = Model { nodes: nodes.collect(), ..Model::default() };
        let node_pairs = line_edges.iter().map(|&(from, to, _)| (from, to)).unique();
        model.edges = node_pairs.map(|(from, to)| create_edge(&model, from, to)).collect();
        Self { diagram: Diagram { model, ..Diagram::default() }, line_edges }
    }

    /// Gives `model` the edges of this map if it is a metro map that lists none, as in nf-metro's
    /// SVGs, so that the connectivity rules can trace each of them. Returns whether it added any.
    pub(crate) fn complete_metro_model(&self, model: &mut Model) -> bool {
        if model.kind == DiagramKind::Graph || !model.edges.is_empty() {
            return false;
        }
        let node_ids: HashMap<_, _> =
            model.nodes.iter().map(|node| node.id.clone()).zip((0..).map(NodeId)).collect();
        let line_ids: HashMap<_, _> =
            model.lines.iter().map(|line| line.id.clone()).zip((0..).map(LineId)).collect();
        let find_or_add_node = |node: &Node| {
            node_ids.get(&node.id).copied().or_else(|| {
                (node.kind == NodeKind::Hidden).then(|| {
                    model.nodes.push(node.clone());
                    NodeId(model.nodes.len() - 1)
                })
            })
        };
        let drawn_nodes = self.diagram.model.nodes.iter().map(find_or_add_node).collect_vec();
        let edges = self.line_edges.iter().filter_map(|(from, to, line)| {
            let edge = create_edge(model, drawn_nodes[from.0]?, drawn_nodes[to.0]?);
            Some(Edge { line: Some(*line_ids.get(line)?), ..edge })
        });
        model.edges = edges.collect();
        !model.edges.is_empty()
    }
}

fn create_edge(model: &Model, from: NodeId, to: NodeId) -> Edge {
    let id = format!("{}->{}", model[from].id, model[to].id);
    Edge { id, from: Some(from), to: Some(to), ..Edge::default() }
}
