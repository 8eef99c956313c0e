//! Phase `tracks`: vertical alignment of nodes into blocks, after Brandes and Köpf (2001), with
//! edges chosen greedily by priority instead of by median.
//!
//! Input: the layered graph and its [`NodeOrder`]. Output: a [`BlockAlignment`] in which no two
//! straight edges cross or share a node in one pair of layers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use railcheck_oracle::{Class, Guard, Phase};

use super::crossing_minimisation::NodeOrder;
use super::ids::{BundleEdgeId, NodeId};
use super::layered_graph::{LayeredGraph, NodeKind};
use super::preprocess::{Cluster, ClusteredGraph};
use crate::map::{DiamondStyle, Map, Spread};
use crate::util::guard::fail_on_first;
use crate::util::index::{TiVec, fill_table_for};
use crate::util::pair::LayerSide::{self, Next, Previous};

pub struct BlockAlignment {
    pub is_straight: TiVec<BundleEdgeId, bool>,
    /// The first node of each node's block.
    pub block_roots: TiVec<NodeId, NodeId>,
}

type Input<'a> = (&'a Map, &'a ClusteredGraph, &'a LayeredGraph, &'a NodeOrder);

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, BlockAlignment> {
    Phase {
        name: "tracks",
        body: align_blocks,
        guards: &[Guard {
            id: "tracks-cross",
            class: Class::AlwaysOn,
            reason: "Straight edges keep the node order of both their layers, so blocks can be stacked.",
            check: tracks_cross,
        }],
    }
}

/// An edge that may become straight.
#[derive(Clone, Copy)]
struct Candidate {
    edge: BundleEdgeId,
    /// Indexed by [`LayerSide`].
    nodes: [NodeId; 2],
}

/// The greatest priority is aligned first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AlignmentPriority {
    stays_on_rail: bool,
    lane_count: usize,
    /// Whether both nodes are long-edge dummies.
    is_inner_segment: bool,
    longest_path_length: usize,
    extends_block: bool,
    index_sum: Reverse<usize>,
}

/// Whether the branches of `cluster` are on both sides of its main path, instead of on one.
pub fn is_centered(map: &Map, cluster: &Cluster) -> bool {
    centers_all_branches(map, cluster) || map.options.diamond_style == DiamondStyle::Symmetric
}

fn centers_all_branches(map: &Map, cluster: &Cluster) -> bool {
    cluster.spread != Spread::Bundle || map.options.center_ports
}

fn align_blocks(&(map, graph, layered, order): &Input) -> BlockAlignment {
    let mut is_straight = fill_table_for(&layered.edges, false);
    let mut block_roots: TiVec<NodeId, NodeId> = layered.nodes.keys().collect();
    let path_lengths = compute_longest_path_lengths(layered, order);
    let is_on_track = |node: NodeId| !layered.is_off_track(map, node);
    for (cluster, layers) in graph.clusters.iter().zip(&order.layers) {
        for layer in layers {
            let mut candidates = Vec::new();
            for &node in layer.iter().filter(|&&node| is_on_track(node)) {
                let neighbours =
                    layered.iter_neighbours(node, Next).filter(|&(_, next)| is_on_track(next));
                candidates
                    .extend(neighbours.map(|(edge, next)| Candidate { edge, nodes: [node, next] }));
            }
            if is_centered(map, cluster) {
                retain_median_edges(layered, order, &mut candidates, |node, side| {
                    centers_all_branches(map, cluster)
                        || has_reconverging_branches(layered, node, side)
                });
            }
            candidates.sort_by_cached_key(|&Candidate { edge, nodes: nodes @ [node, next] }| {
                Reverse(AlignmentPriority {
                    stays_on_rail: layered.nodes[node].rail_rank == layered.nodes[next].rail_rank,
                    lane_count: layered.edges[edge].lane_edges.len(),
                    is_inner_segment: nodes
                        .iter()
                        .all(|&id| layered.nodes[id].kind == NodeKind::LongEdgeDummy),
                    longest_path_length: path_lengths[node][Previous] + path_lengths[next][Next],
                    extends_block: block_roots[node] != node,
                    index_sum: Reverse(order.index_in_layer[node] + order.index_in_layer[next]),
                })
            });
            // Maps the index in this layer to the index in the next, for each straight edge.
            let mut aligned: BTreeMap<usize, usize> = BTreeMap::new();
            for Candidate { edge, nodes } in candidates {
                let [index, next_index] = nodes.map(|node| order.index_in_layer[node]);
                let (before, after) =
                    (aligned.range(..index).next_back(), aligned.range(index..).next());
                if before.is_none_or(|(_, &other_next)| other_next < next_index)
                    && after.is_none_or(|(&other, &other_next)| {
                        other > index && other_next > next_index
                    })
                {
                    aligned.insert(index, next_index);
                    is_straight[edge] = true;
                    block_roots[nodes[Next]] = block_roots[nodes[Previous]];
                }
            }
        }
    }
    BlockAlignment { is_straight, block_roots }
}

/// Returns, for each node and [`LayerSide`], the maximum vertex count of a path from the node to
/// that side. A path through a port is longer than any that ends in the cluster.
fn compute_longest_path_lengths(
    layered: &LayeredGraph,
    order: &NodeOrder,
) -> TiVec<NodeId, [usize; 2]> {
    let mut lengths = fill_table_for(&layered.nodes, [0, 0]);
    let nodes = order.layers.iter().flatten().flatten();
    let forward = nodes.clone().map(|&node| (node, Previous));
    for (node, side) in forward.chain(nodes.rev().map(|&node| (node, Next))) {
        let longest = layered
            .iter_neighbours(node, side)
            .map(|(_, neighbour)| lengths[neighbour][side])
            .max();
        let weight = match layered.nodes[node].kind {
            NodeKind::Port(_) => layered.nodes.len(),
            NodeKind::Vertex(_) => 1,
            _ => 0,
        };
        lengths[node][side] = longest.unwrap_or(0) + weight;
    }
    lengths
}

/// Whether two branches of `node` on `side` meet again, if each follows its first edges.
fn has_reconverging_branches(layered: &LayeredGraph, node: NodeId, side: LayerSide) -> bool {
    let iter_successors =
        |node| layered.iter_neighbours(node, side).map(|(_, neighbour)| neighbour);
    let mut branches = iter_successors(node).collect_vec();
    // Bound: each iteration advances by one layer.
    while branches.len() > 1 && branches.iter().all_unique() {
        branches = branches.iter().filter_map(|&node| iter_successors(node).next()).collect();
    }
    branches.len() > 1
}

/// Of the edges on each side of a node for which `is_fan_centered` is true, keeps only the median
/// of the heaviest, or none if their number is even.
fn retain_median_edges(
    layered: &LayeredGraph,
    order: &NodeOrder,
    candidates: &mut Vec<Candidate>,
    is_fan_centered: impl Fn(NodeId, LayerSide) -> bool,
) {
    let retained_by_side = LayerSide::BOTH.map(|root| {
        let leaf = root.opposite();
        let sorted = (candidates.iter())
            .sorted_by_key(|candidate| {
                (candidate.nodes[root], order.index_in_layer[candidate.nodes[leaf]])
            })
            .collect_vec();
        let retained = sorted.chunk_by(|a, b| a.nodes[root] == b.nodes[root]).flat_map(|fan| {
            if !is_fan_centered(fan[0].nodes[root], leaf) {
                return fan.iter().map(|candidate| candidate.edge).collect();
            }
            let heaviest = fan.iter().max_set_by_key(|candidate| {
                // A dummy that concentrates several long edges is already the main path.
                let node = &layered.nodes[candidate.nodes[leaf]];
                let is_concentrator = node.kind == NodeKind::LongEdgeDummy
                    && node.edges.iter().any(|edges| edges.len() > 1);
                (layered.edges[candidate.edge].lane_edges.len(), is_concentrator)
            });
            Vec::from_iter((heaviest.len() % 2 == 1).then(|| heaviest[heaviest.len() / 2].edge))
        });
        retained.sorted().collect_vec()
    });
    candidates.retain(|candidate| {
        retained_by_side.iter().all(|edges| edges.binary_search(&candidate.edge).is_ok())
    });
}

fn tracks_cross(&(_, _, layered, order): &Input, alignment: &BlockAlignment) -> Result<(), String> {
    fail_on_first(order.layers.iter().flatten().filter_map(|layer| {
        let straight_edges = layer.iter().flat_map(|&node| {
            let neighbours = layered.iter_neighbours(node, Next);
            neighbours
                .filter(|&(edge, _)| alignment.is_straight[edge])
                .map(move |(_, next)| [node, next])
        });
        let (first, second) = straight_edges.tuple_windows().find(|(a, b)| {
            a[Previous] == b[Previous]
                || order.index_in_layer[a[Next]] >= order.index_in_layer[b[Next]]
        })?;
        Some(format!(
            "the straight edges to nodes {} and {} cross or share a node",
            first[Next], second[Next]
        ))
    }))
}
