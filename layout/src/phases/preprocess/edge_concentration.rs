//! Edge concentration (Newbery, 1989): finds the bicliques that one concentrator can replace.

use itertools::Itertools;

use crate::map::{LineId, Map};
use crate::phases::ids::{ClusterId, VertexId};
use crate::util::index::{Interner, TiVec, define_ids};

define_ids! {
    /// Identifies a set of sources together with a set of targets.
    BicliqueId
}

/// The edges of one line from one source.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Star<'a> {
    line: LineId,
    targets: Vec<VertexId>,
    edge_indices: &'a [usize],
}

/// Returns the biclique of each edge, if any: two or more stations of a cluster whose unlabelled
/// forward edges on one line have the same two or more targets in that cluster.
pub fn find_bicliques(
    map: &Map,
    arcs: &[(VertexId, VertexId)],
    topological_indices: &TiVec<VertexId, usize>,
    clusters: &TiVec<VertexId, ClusterId>,
) -> Vec<Option<BicliqueId>> {
    let is_candidate = |&edge: &usize| {
        let (source, target) = arcs[edge];
        clusters[source] == clusters[target]
            && topological_indices[source] < topological_indices[target]
            && map.edges[edge].label.is_none()
    };
    let get_line = |edge: usize| map.edges[edge].line;
    let get_source = |edge: usize| arcs[edge].0;
    let candidates = (0..arcs.len())
        .filter(is_candidate)
        .sorted_by_key(|&edge| (get_line(edge), arcs[edge]))
        .collect_vec();
    let stars = candidates
        .chunk_by(|&a, &b| get_line(a) == get_line(b) && get_source(a) == get_source(b))
        .filter(|edge_indices| edge_indices.len() > 1)
        .map(|edge_indices| Star {
            line: get_line(edge_indices[0]),
            targets: edge_indices.iter().map(|&edge| arcs[edge].1).collect(),
            edge_indices,
        })
        .sorted()
        .collect_vec();
    let (mut bicliques, mut interner) = (vec![None; arcs.len()], Interner::default());
    let groups = stars.chunk_by(|a, b| a.line == b.line && a.targets == b.targets);
    for group in groups.filter(|group| group.len() > 1) {
        let sources = group.iter().map(|star| get_source(star.edge_indices[0])).collect_vec();
        let biclique = interner.intern((sources, &group[0].targets));
        for &edge in group.iter().flat_map(|star| star.edge_indices) {
            bicliques[edge] = Some(biclique);
        }
    }
    bicliques
}
