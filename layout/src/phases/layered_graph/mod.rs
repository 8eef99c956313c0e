//! Phase `layers`: builds the proper layered graph, by long-edge splitting and edge concentration.
//!
//! Input: the sub-edges, their routes and the trunks. Output: a [`LayeredGraph`] with a path of
//! lanes for each sub-edge. Sub-edges share a lane only if they share the whole path before it or
//! the whole path after it, so each path that can be traced in the diagram is an edge of the map.

mod builder;
mod connectivity_guard;
mod interchange;
mod model;

use railcheck_oracle::{Class, Guard, Phase};

pub use self::model::{BundleEdge, Input, Lane, LaneEdge, LayeredGraph, NodeKind, NodeLocation};
use crate::util::guard::fail_on_first;

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, LayeredGraph> {
    Phase {
        name: "layers",
        body: |input| builder::build_layered_graph(*input),
        guards: &[
            Guard {
                id: "link-skips-layer",
                class: Class::AlwaysOn,
                reason: "An edge inside a section joins adjacent layers, or turns within one layer.",
                check: |_, layered| link_skips_layer(layered),
            },
            Guard {
                id: "phantom-edge",
                class: Class::AlwaysOn,
                reason: "The stations reachable from a station along lanes are exactly the targets of its edges.",
                check: |input, layered| connectivity_guard::phantom_edge(input.graph, layered),
            },
        ],
    }
}

fn link_skips_layer(layered: &LayeredGraph) -> Result<(), String> {
    fail_on_first(layered.edges.iter().filter(|edge| edge.route_step.is_none()).filter_map(|edge| {
        let [source, target] = edge.nodes;
        let span = layered.get_layer(source).abs_diff(layered.get_layer(target));
        let is_turn = layered.nodes[source].direction != layered.nodes[target].direction
            || edge.nodes.iter().any(|&node| matches!(layered.nodes[node].kind, NodeKind::CrossAxisPort(_)));
        let expected = usize::from(!is_turn);
        (span != expected)
            .then(|| format!("the edge from node {source} to {target} spans {span} layers; expected {expected}"))
    }))
}
