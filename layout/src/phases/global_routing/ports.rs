//! Groups the endpoints of routed sub-edges into ports, by union-find.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use railcheck_diagram::PortRole;
use rustc_hash::FxHashMap;

use super::model::{
    FreeSpan, GlobalRoute, GlobalRouting, GridSegment, PORT_ROLES, Port, get_port_location,
};
use super::routing_grid::RoutingGrid;
use crate::map::Map;
use crate::phases::grid::Grid;
use crate::phases::ids::SubEdgeId;
use crate::phases::preprocess::ClusteredGraph;
use crate::util::index::{Interner, fill_table_for, group_by_id};
use crate::util::pair::End;

/// The maximum number of vertices that have a port each at one end of a route with bends.
const MAX_SEPARATE_PORT_COUNT: usize = 6;

/// Sub-edges with the same clusters and side hints, and their common route.
pub struct RoutedNet {
    pub sub_edges: Vec<SubEdgeId>,
    pub segments: Vec<GridSegment>,
    /// Indexed by [`End`].
    pub is_hinted: [bool; 2],
}

/// Returns the index of one end of a sub-edge in the union-find structure.
fn get_endpoint_index(sub_edge: SubEdgeId, end: End) -> usize {
    2 * sub_edge.0 + end as usize
}

/// Endpoints share a port if they have the same vertex and side. Sub-edges of a net that have a
/// common vertex also share the port at their other end, if the net is merged there.
fn merge_endpoints(graph: &ClusteredGraph, nets: &[RoutedNet]) -> UnionFind<usize> {
    let get_vertex = |sub_edge: SubEdgeId, end: End| graph.sub_edges[sub_edge].ends[end];
    let mut endpoint_sets = UnionFind::new(2 * graph.sub_edges.len());
    let (mut first_by_side, mut first_by_net) = (FxHashMap::default(), FxHashMap::default());
    for (net_index, RoutedNet { sub_edges, segments, .. }) in nets.iter().enumerate() {
        // Lanes that turn on to a trunk merge there without extra bends, unless they are many.
        let is_merged = End::BOTH.map(|end| {
            segments.len() == 1
                || sub_edges.iter().map(|&id| get_vertex(id, end)).unique().count()
                    > MAX_SEPARATE_PORT_COUNT
        });
        for (&id, end) in sub_edges.iter().cartesian_product(End::BOTH) {
            let (vertex, (_, side)) = (get_vertex(id, end), get_port_location(segments, end));
            let first = *first_by_side.entry((vertex, side, end)).or_insert(id);
            endpoint_sets.union(get_endpoint_index(id, end), get_endpoint_index(first, end));
            let other_end = end.opposite();
            if is_merged[other_end] {
                let first = *first_by_net.entry((net_index, vertex)).or_insert(id);
                endpoint_sets
                    .union(get_endpoint_index(id, other_end), get_endpoint_index(first, other_end));
            }
        }
    }
    endpoint_sets
}

/// Creates the ports, their free spans, and one route for each pair of ports that a sub-edge joins.
pub fn assign_ports(
    graph: &ClusteredGraph,
    routing_grid: &RoutingGrid,
    nets: &[RoutedNet],
) -> GlobalRouting {
    let mut endpoint_sets = merge_endpoints(graph, nets);
    let mut routing = GlobalRouting::default();
    let (mut port_ids, mut route_ids, mut free_span_ids) =
        (Interner::default(), Interner::default(), Interner::default());
    for net in nets {
        for &sub_edge in &net.sub_edges {
            let ports = End::BOTH.map(|end| {
                let (point, side) = get_port_location(&net.segments, end);
                let key = routing_grid.find_free_span(point, side);
                let free_span = free_span_ids.intern_with(key, &mut routing.free_spans, || {
                    FreeSpan { axis: key.axis, jog_point: routing_grid.find_jog_point(key) }
                });
                let endpoint_set = endpoint_sets.find_mut(get_endpoint_index(sub_edge, end));
                port_ids.intern_with(endpoint_set, &mut routing.ports, || Port {
                    cluster: graph.get_end_clusters(sub_edge)[end],
                    side,
                    role: PORT_ROLES[end],
                    is_hinted: net.is_hinted[end],
                    point,
                    free_span,
                    turn_vertex: None,
                })
            });
            let route = route_ids.intern_with(ports, &mut routing.routes, || GlobalRoute {
                ports,
                sub_edges: Vec::new(),
                segments: net.segments.clone(),
            });
            routing.routes[route].sub_edges.push(sub_edge);
        }
    }
    routing
}

/// Sets `Port::turn_vertex` for each cross-axis port whose sub-edges have one vertex in the cluster,
/// if continuing to the padding would need an additional block.
pub fn assign_turn_vertices(
    map: &Map,
    graph: &ClusteredGraph,
    grid: &Grid,
    routing: &mut GlobalRouting,
) {
    let endpoints = routing.routes.iter().flat_map(|route| {
        route.sub_edges.iter().flat_map(|&id| route.ports.into_iter().zip(graph.sub_edges[id].ends))
    });
    let port_vertices = group_by_id(routing.ports.len(), endpoints);
    // The caption of a group bracket lies between the vertices and the cluster side.
    let mut has_bracket = fill_table_for(&graph.clusters, false);
    for &station in map.groups.iter().flat_map(|group| &group.stations) {
        has_bracket[graph.get_station_cluster(station)] = true;
    }
    for (port, vertices) in routing.ports.iter_mut().zip(port_vertices) {
        let (placement, vertex) = (&grid.placements[port.cluster], &graph.vertices[vertices[0]]);
        let (sub_edges, outermost_column) = match port.role {
            PortRole::Exit => (&vertex.outgoing, graph.clusters[port.cluster].column_count - 1),
            PortRole::Entry => (&vertex.incoming, 0),
        };
        let (axis, [min, max]) = (placement.flow.axis(), placement.corners);
        let is_allowed =
            port.side.axis() != axis && min[axis] == max[axis] && !has_bracket[port.cluster];
        let saves_block = sub_edges.len() > vertices.len() || vertex.column != outermost_column;
        port.turn_vertex =
            (is_allowed && saves_block && vertices.iter().all_equal()).then_some(vertices[0]);
    }
}
