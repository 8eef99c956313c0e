//! Phase `grid`: places the clusters on a grid, by their `grid` directives (`fixed_cells`) or, if
//! there are none, by layering and wrapping the quotient graph (`wrapped`).
//!
//! Input: the [`ClusteredGraph`]. Output: a [`Grid`] with a cell and a flow direction per cluster.

mod fixed_cells;
mod flow_direction;
mod model;
mod wrapped;

use itertools::Itertools;
use railcheck_oracle::{Class, Guard, Phase};

use self::flow_direction::{get_direction_keyword, resolve_explicit_flow};
use self::model::QuotientGraph;
pub use self::model::{Grid, GridPlacement};
use super::decision::Decision;
use super::ids::ClusterId;
use super::preprocess::ClusteredGraph;
use crate::map::Map;
use crate::util::guard::fail_on_first;
use crate::util::index::TiVec;
use crate::util::interval_map::IntervalMap;
use crate::util::pair::Bound;

type Input<'a> = (&'a Map, &'a ClusteredGraph);

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, Grid> {
    Phase {
        name: "grid",
        body: place_clusters,
        guards: &[
            Guard {
                id: "grid-conflict",
                class: Class::AlwaysOn,
                reason: "No two sections occupy the same grid point.",
                check: grid_conflict,
            },
            Guard {
                id: "authored-choice-lost",
                class: Class::AlwaysOn,
                reason: "Each `grid` and `direction` directive is applied, or a warning reports that it is not.",
                check: authored_choice_lost,
            },
        ],
    }
}

fn place_clusters(&(map, graph): &Input) -> Grid {
    let mut diagnostics = Vec::new();
    let sections: TiVec<ClusterId, _> =
        graph.clusters.iter().map(|cluster| cluster.get_section(map)).collect();
    let explicit_flows = sections
        .iter()
        .map(|&section| resolve_explicit_flow(map, section?, &mut diagnostics))
        .collect();
    let quotient = QuotientGraph::new(graph);
    let placements = if sections.iter().flatten().any(|section| section.cell.is_some()) {
        fixed_cells::place_clusters(map, &sections, &explicit_flows, &quotient, &mut diagnostics)
    } else {
        wrapped::place_clusters(map, graph, &explicit_flows, &quotient)
    };
    Grid { placements, diagnostics }
}

/// Yields the recorded cell and flow direction of each cluster.
pub fn iter_decisions(graph: &ClusteredGraph, grid: &Grid) -> impl Iterator<Item = Decision> {
    graph.clusters.iter().zip(&grid.placements).flat_map(|(cluster, placement)| {
        let cell = format!("{},{}", placement.cell.column, placement.cell.row);
        let direction = get_direction_keyword(placement.flow).to_owned();
        [
            Decision::new(cluster.section, "grid", cell, placement.cell_reason),
            Decision::new(cluster.section, "direction", direction, placement.flow_reason),
        ]
    })
}

fn grid_conflict(&(map, graph): &Input, grid: &Grid) -> Result<(), String> {
    let get_corners = |cluster: ClusterId| grid.placements[cluster].corners;
    let mut occupants = IntervalMap::default();
    for cluster in
        grid.placements.keys().sorted_by_key(|&cluster| get_corners(cluster)[Bound::Min].y)
    {
        let [min, max] = get_corners(cluster);
        let columns = i64::from(min.x)..i64::from(max.x) + 1;
        let overlaps_rows =
            |&(_, above): &(_, ClusterId)| get_corners(above)[Bound::Max].y >= min.y;
        if let Some((_, above)) = occupants.find_overlaps(columns.clone()).find(overlaps_rows) {
            let [first, second] = [above, cluster].map(|id| graph.clusters[id].get_name(map));
            return Err(format!("`{first}` and `{second}` occupy the same grid point"));
        }
        occupants.insert(columns, cluster);
    }
    Ok(())
}

fn authored_choice_lost(&(map, graph): &Input, grid: &Grid) -> Result<(), String> {
    let has_warning = |span| grid.diagnostics.iter().any(|diagnostic| diagnostic.span == span);
    fail_on_first(graph.clusters.iter().zip(&grid.placements).filter_map(|(cluster, placement)| {
        let section = cluster.get_section(map)?;
        let is_cell_lost = section
            .cell
            .is_some_and(|cell| cell.value != placement.cell && !has_warning(cell.span));
        let is_flow_lost = (section.direction)
            .is_some_and(|flow| flow.value != placement.flow && !has_warning(flow.span));
        (is_cell_lost || is_flow_lost).then(|| {
            format!(
                "the `grid` or `direction` of `{}` was overridden without a warning",
                section.id
            )
        })
    }))
}
