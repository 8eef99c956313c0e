//! Partitions the stations into clusters, and sorts the clusters topologically.

use itertools::Itertools;

use crate::map::{Map, SectionId};
use crate::phases::ids::{ClusterId, VertexId};
use crate::util::dag;
use crate::util::index::{Interner, TiVec, fill_table_for};

/// Returns each station's cluster and each cluster's section. Ungrouped stations upstream and
/// downstream of a section are in different clusters, so that they form no cycle with it.
pub fn assign_clusters(
    map: &Map,
    arcs: &[(VertexId, VertexId)],
    topological_indices: &TiVec<VertexId, usize>,
) -> (TiVec<VertexId, ClusterId>, TiVec<ClusterId, Option<SectionId>>) {
    let get_section = |station: VertexId| map.stations[station.0].section;
    // The maximum number of section exits on a path to each station.
    let mut depths = fill_table_for(topological_indices, 0_usize);
    let forward_arcs = (arcs.iter())
        .filter(|&&(source, target)| topological_indices[source] < topological_indices[target]);
    for &(source, target) in forward_arcs.sorted_by_key(|&&(source, _)| topological_indices[source])
    {
        let exits_section =
            get_section(source).is_some() && get_section(source) != get_section(target);
        depths[target] = depths[target].max(depths[source] + usize::from(exits_section));
    }

    let get_source_span = |&station: &VertexId| {
        get_section(station).map_or(map.stations[station.0].span, |id| map[id].span)
    };
    let (mut interner, mut sections) = (Interner::default(), TiVec::new());
    let mut clusters = fill_table_for(&depths, ClusterId::default());
    for station in depths.keys().sorted_by_key(get_source_span) {
        let section = get_section(station);
        let key = (section, section.is_none().then_some(depths[station]));
        clusters[station] = interner.intern_with(key, &mut sections, || section);
    }

    let cluster_arcs =
        arcs.iter().map(|&(source, target)| (clusters[source], clusters[target])).collect_vec();
    let new_indices = dag::compute_topological_indices(sections.len(), &cluster_arcs);
    let sections = new_indices.iter().zip(sections).sorted().map(|(_, section)| section).collect();
    (clusters.into_iter().map(|cluster| ClusterId(new_indices[cluster])).collect(), sections)
}
