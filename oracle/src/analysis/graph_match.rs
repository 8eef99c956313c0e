//! Matches the elements of the input graph to those of the diagram.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use railcheck_diagram::{Edge, GroupId, Model, NodeId, NodeKind, Vertex};

use super::edge_paths::EdgePaths;
use crate::context::Context;
use crate::profile::Origin;

/// The drawn counterpart of each element of [`Context::input_graph`].
#[derive(Default)]
pub(crate) struct GraphMatch {
    /// The drawn vertex of each expected one that has any.
    pub vertices: HashMap<Vertex, Vertex>,
    /// The expected vertices that are not drawn.
    pub missing_vertices: Vec<Vertex>,
    /// For each expected edge, the index of the drawn one.
    pub edges: Vec<Option<usize>>,
}

/// The property by which vertices are compared.
#[derive(Clone, Copy, PartialEq)]
enum Identity {
    Id,
    /// The label without white space, since a renderer may wrap it; or else the id.
    Label,
}

impl Identity {
    fn build_key(self, model: &Model, vertex: Vertex) -> String {
        let label = match vertex {
            Vertex::Node(node) => &model[node].label,
            Vertex::Group(group) => &model[group].label,
        };
        match self {
            Self::Id => model.get_id(vertex).to_owned(),
            Self::Label if label.is_empty() => model.get_id(vertex).split_whitespace().collect(),
            Self::Label => label.split_whitespace().collect(),
        }
    }

    fn build_end_keys(self, model: &Model, edge: &Edge) -> [Option<String>; 2] {
        edge.vertices().map(|vertex| Some(self.build_key(model, vertex?)))
    }
}

impl GraphMatch {
    /// Compares by id, or by label if the diagram is an SVG in which more labels match than ids.
    pub(crate) fn new(context: &Context) -> Self {
        let Some(graph) = context.input_graph else { return Self::default() };
        let (expected, drawn) = (&graph.model, context.model);
        let mut result = (Identity::Id, match_vertices(expected, drawn, Identity::Id));
        if context.profile.origin != Origin::Layout {
            let by_label = match_vertices(expected, drawn, Identity::Label);
            if by_label.len() > result.1.len() {
                result = (Identity::Label, by_label);
            }
        }
        let (identity, vertices) = result;
        let is_required = |vertex: &Vertex| match *vertex {
            Vertex::Node(node) => expected[node].kind != NodeKind::Hidden,
            // An SVG need not draw a group.
            Vertex::Group(_) => context.profile.origin == Origin::Layout,
        };
        let missing = iter_vertices(expected).filter(|vertex| !vertices.contains_key(vertex));
        let missing_vertices = missing.filter(is_required).collect();
        Self { vertices, missing_vertices, edges: match_edges(context, expected, identity) }
    }
}

fn iter_vertices(model: &Model) -> impl DoubleEndedIterator<Item = Vertex> {
    let nodes = (0..model.nodes.len()).map(|index| Vertex::Node(NodeId(index)));
    nodes.chain((0..model.groups.len()).map(|index| Vertex::Group(GroupId(index))))
}

fn match_vertices(expected: &Model, drawn: &Model, identity: Identity) -> HashMap<Vertex, Vertex> {
    let mut unmatched =
        iter_vertices(drawn).rev().into_group_map_by(|&vertex| identity.build_key(drawn, vertex));
    let pairs = iter_vertices(expected).filter_map(|vertex| {
        Some((vertex, unmatched.get_mut(&identity.build_key(expected, vertex))?.pop()?))
    });
    pairs.collect()
}

/// Matches edges with equal ends, then undirected edges of an SVG in reverse, then drawn edges of
/// which only one end is known, such as the branches of a trunk.
fn match_edges(context: &Context, expected: &Model, identity: Identity) -> Vec<Option<usize>> {
    let drawn = context.model;
    let mut unmatched = (0..drawn.edges.len())
        .rev()
        .into_group_map_by(|&index| identity.build_end_keys(drawn, &drawn.edges[index]));
    let paths = context.shared(EdgePaths::new);
    let directed_paths = paths
        .iter()
        .filter(|path| path.ends[0].arrow_length.is_some() != path.ends[1].arrow_length.is_some());
    let directed_edges: HashSet<_> = directed_paths.map(|path| path.edge_index).collect();
    let is_undirected =
        |index: &usize| context.profile.origin != Origin::Layout && !directed_edges.contains(index);
    let keys =
        expected.edges.iter().map(|edge| identity.build_end_keys(expected, edge)).collect_vec();
    let mut matches = keys.iter().map(|key| unmatched.get_mut(key)?.pop()).collect_vec();
    for ([source, target], drawn_index) in keys.into_iter().zip(&mut matches) {
        let mut take_edge = |key, predicate: &dyn Fn(&usize) -> bool| {
            unmatched.get_mut(&key)?.pop_if(|index| predicate(index))
        };
        *drawn_index = drawn_index
            .or_else(|| take_edge([target.clone(), source.clone()], &is_undirected))
            .or_else(|| take_edge([None, target], &|_| true))
            .or_else(|| take_edge([source, None], &|_| true));
    }
    matches
}
