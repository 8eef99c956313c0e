//! Phase `channels`: sequential global routing by A* search, with port side assignment.
//!
//! Input: the clustered graph and its [`Grid`]. Output: a [`GlobalRouting`] with one route for each
//! inter-cluster sub-edge. Nets are routed in order of increasing Manhattan distance.

mod astar;
mod model;
mod ports;
mod routing_grid;

use std::collections::BTreeMap;

use itertools::Itertools;
use railcheck_diagram::{PortRole, Side};
use railcheck_oracle::{Class, Guard, Phase};

use self::astar::{BEND_COST, RouteRequest, find_route};
use self::model::get_port_location;
pub use self::model::{GlobalRouting, GridSegment, Port};
use self::ports::RoutedNet;
use self::routing_grid::{PortCandidate, RoutingGrid};
use super::decision::{Decision, Reason};
use super::grid::{Grid, GridPlacement};
use super::ids::{ClusterId, SubEdgeId};
use super::preprocess::{Cluster, ClusteredGraph};
use crate::map::Map;
use crate::util::direction::{Direction, get_sides};
use crate::util::guard::fail_on_first;
use crate::util::index::{TiVec, fill_table_for};
use crate::util::pair::{Bound, End};

/// Cost of a port on the side opposite to the default one: two bends and a detour.
const REVERSE_SIDE_COST: i32 = 5 * BEND_COST;
/// Cost of the first port on a cross-axis side, which needs a bend inside the cluster.
const NEW_CROSS_SIDE_COST: i32 = BEND_COST * 7 / 4;
/// Cost of a cross-axis side that an earlier route uses in the same role.
const USED_CROSS_SIDE_COST: i32 = BEND_COST / 2;

type Input<'a> = (&'a Map, &'a ClusteredGraph, &'a Grid);

/// What the sub-edges of a net have in common, in routing order. Arrays are indexed by [`End`].
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NetKey {
    manhattan_distance: u32,
    clusters: [ClusterId; 2],
    hinted_sides: [Vec<Side>; 2],
}

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, GlobalRouting> {
    Phase {
        name: "channels",
        body: route_nets,
        guards: &[
            Guard {
                id: "leg-unrouted",
                class: Class::AlwaysOn,
                reason: "Each edge between sections has exactly one connected route, from a port of its source section to a port of its target section.",
                check: leg_unrouted,
            },
            Guard {
                id: "side-hint-lost",
                class: Class::AlwaysOn,
                reason: "A line that has an entry or exit hint uses a side that the hint names.",
                check: side_hint_lost,
            },
        ],
    }
}

/// Yields the recorded side of each distinct section, role and side among the ports.
pub fn iter_decisions(
    graph: &ClusteredGraph,
    routing: &GlobalRouting,
) -> impl Iterator<Item = Decision> {
    routing.ports.iter().unique_by(|port| (port.cluster, port.role, port.side)).map(|port| {
        let aspect = if port.role == PortRole::Entry { "entry_side" } else { "exit_side" };
        let reason = if port.is_hinted { Reason::Directive } else { Reason::MinRouteCost };
        Decision::new(
            graph.clusters[port.cluster].section,
            aspect,
            port.side.name().to_owned(),
            reason,
        )
    })
}

fn route_nets(&(map, graph, grid): &Input) -> GlobalRouting {
    let mut nets: BTreeMap<NetKey, Vec<SubEdgeId>> = BTreeMap::new();
    for sub_edge in graph.iter_inter_cluster_edges() {
        let clusters = graph.get_end_clusters(sub_edge);
        let [source, target] = clusters.map(|cluster| grid.placements[cluster].corners[Bound::Min]);
        let manhattan_distance = source.x.abs_diff(target.x) + source.y.abs_diff(target.y);
        let hinted_sides = End::BOTH.map(|end| list_hinted_sides(map, graph, sub_edge, end));
        nets.entry(NetKey { manhattan_distance, clusters, hinted_sides })
            .or_default()
            .push(sub_edge);
    }
    let mut routing_grid = RoutingGrid::new(grid);
    let mean_exit_ranks = compute_mean_exit_ranks(graph);
    let mut routed_nets = Vec::new();
    let mut used_sides = fill_table_for(&graph.clusters, [Vec::new(), Vec::new()]);
    for (NetKey { clusters, hinted_sides, .. }, sub_edges) in nets {
        let candidates = End::BOTH.map(|end| {
            let cluster = clusters[end];
            list_port_candidates(
                &grid.placements[cluster],
                end,
                &hinted_sides[end],
                &used_sides[cluster][end],
            )
        });
        let source = clusters[End::Source];
        let direction = grid.placements[source].flow.end_side();
        let lines = sub_edges.iter().map(|&id| graph.sub_edges[id].line);
        let relative_rank = graph.compute_mean_line_rank(lines) - mean_exit_ranks[source];
        let bound = Bound::max_if(relative_rank * f64::from(direction.right_sign()) >= 0.0);
        let preferred_turn = get_sides(direction.cross_axis())[bound];
        let request = RouteRequest { clusters, candidates, preferred_turn };
        // `leg-unrouted` reports a net without a route.
        let Some(segments) = find_route(&routing_grid, &request) else { continue };
        routing_grid.commit_route(&segments, clusters);
        for end in End::BOTH {
            let (_, side) = get_port_location(&segments, end);
            if !used_sides[clusters[end]][end].contains(&side) {
                used_sides[clusters[end]][end].push(side);
            }
        }
        let is_hinted = hinted_sides.map(|sides| !sides.is_empty());
        routed_nets.push(RoutedNet { sub_edges, segments, is_hinted });
    }
    let mut routing = ports::assign_ports(graph, &routing_grid, &routed_nets);
    ports::assign_turn_vertices(map, graph, grid, &mut routing);
    routing
}

/// Returns the sides that hints allow at `end` of `sub_edge`; empty if no hint applies.
fn list_hinted_sides(
    map: &Map,
    graph: &ClusteredGraph,
    sub_edge: SubEdgeId,
    end: End,
) -> Vec<Side> {
    let section = graph.clusters[graph.get_end_clusters(sub_edge)[end]].get_section(map);
    let line = graph.sub_edges[sub_edge].line;
    (section.into_iter())
        .flat_map(|section| [&section.exits, &section.entries][end])
        .filter(|hint| hint.value.lines.is_empty() || hint.value.lines.contains(&line))
        .map(|hint| hint.value.side)
        .sorted()
        .dedup()
        .collect()
}

fn list_port_candidates(
    placement: &GridPlacement,
    end: End,
    hinted_sides: &[Side],
    used_sides: &[Side],
) -> Vec<PortCandidate> {
    let default_side = [placement.flow.end_side(), placement.flow.start_side()][end];
    let create_candidate = |&side: &Side| {
        let mut point = placement.anchor;
        for side in [default_side, side] {
            point[side.axis()] = placement.corners[side.bound()][side.axis()];
        }
        let cost = match side {
            _ if side == default_side => 0,
            _ if side == default_side.opposite() => REVERSE_SIDE_COST,
            _ if used_sides.contains(&side) => USED_CROSS_SIDE_COST,
            _ => NEW_CROSS_SIDE_COST,
        };
        PortCandidate { side, point, cost }
    };
    let sides = if hinted_sides.is_empty() { &Side::ALL[..] } else { hinted_sides };
    sides.iter().map(create_candidate).collect()
}

/// Returns, for each cluster, the mean line rank of the sub-edges that leave it.
fn compute_mean_exit_ranks(graph: &ClusteredGraph) -> TiVec<ClusterId, f64> {
    let compute_mean = |cluster: &Cluster| {
        let outgoing = cluster.vertices.iter().flat_map(|&vertex| &graph.vertices[vertex].outgoing);
        let exits = outgoing.filter(|&&id| graph.is_inter_cluster(id));
        graph.compute_mean_line_rank(exits.map(|&id| graph.sub_edges[id].line))
    };
    graph.clusters.iter().map(compute_mean).collect()
}

fn leg_unrouted(&(_, graph, _): &Input, routing: &GlobalRouting) -> Result<(), String> {
    let mut route_counts = fill_table_for(&graph.sub_edges, 0);
    for route in &routing.routes {
        let [exit, entry] = route.ports.map(|port| &routing.ports[port]);
        let starts = route.segments.iter().map(|segment| segment.start).chain([entry.point]);
        let ends =
            std::iter::once(exit.point).chain(route.segments.iter().map(|segment| segment.end));
        let is_connected = starts.eq(ends);
        for &id in &route.sub_edges {
            route_counts[id] += usize::from(
                is_connected && graph.get_end_clusters(id) == [exit.cluster, entry.cluster],
            );
        }
    }
    fail_on_first(graph.iter_inter_cluster_edges().filter(|&id| route_counts[id] != 1).map(|id| {
        format!(
            "edge {} has {} routes; expected 1",
            graph.sub_edges[id].edge_index, route_counts[id]
        )
    }))
}

fn side_hint_lost(&(map, graph, _): &Input, routing: &GlobalRouting) -> Result<(), String> {
    let endpoints = routing.routes.iter().flat_map(|route| {
        route.sub_edges.iter().flat_map(|&id| End::BOTH.map(|end| (id, end, route.ports[end])))
    });
    fail_on_first(endpoints.filter_map(|(sub_edge, end, port)| {
        let Port { cluster, side, .. } = routing.ports[port];
        let hinted_sides = list_hinted_sides(map, graph, sub_edge, end);
        (!hinted_sides.is_empty() && !hinted_sides.contains(&side)).then(|| {
            let line = &map[graph.sub_edges[sub_edge].line].id;
            let section = graph.clusters[cluster].get_name(map);
            format!(
                "line `{line}` uses the {} side of `{section}`, which no hint names",
                side.name()
            )
        })
    }))
}
