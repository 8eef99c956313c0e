//! Phase `trace`: joins the lanes of each edge into one route (ELK's long edge joiner), rounds its
//! corners, and removes the overlap between routes.
//!
//! Input: the local and global coordinates, and the labels. Output: the [`GraphGeometry`].

mod corners;
mod overlap_removal;

use itertools::Itertools;
use kurbo::{Axis, Circle, ParamCurveNearest, Point, Rect, Shape, Vec2};
use railcheck_oracle::{Class, Guard, Phase};

use self::overlap_removal::StrokeBuilder;
use super::compaction::{self, GlobalCoordinates};
use super::ids::{ClusterId, LaneId, NodeId, PortId, SubEdgeId, VertexId};
use super::labels::{LabelGeometry, Labels, compute_bounding_box};
use super::layered_graph::NodeKind;
use super::preprocess::{Cluster, ClusteredGraph};
use crate::geometry::{
    GraphGeometry, InterchangeMarker, PlacedEdge, PlacedPort, PlacedSection, PlacedStation,
};
use crate::map::{LineId, Spread};
use crate::util::guard::fail_on_first;
use crate::util::pair::{End, find_bounds};

/// The squared distance, in px², from which a route misses its port.
const PORT_TOLERANCE_SQUARED_PX: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub layout: compaction::Input<'a>,
    pub graph: &'a ClusteredGraph,
    pub labels: &'a Labels,
    pub global: &'a GlobalCoordinates,
}

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, GraphGeometry> {
    Phase {
        name: "trace",
        body: |input| input.build_geometry(),
        guards: &[Guard {
            id: "port-moved",
            class: Class::AlwaysOn,
            reason: "Ports are frozen after compaction: each route crosses a section side at the coordinate of its lane.",
            check: port_moved,
        }],
    }
}

impl Input<'_> {
    fn build_geometry(&self) -> GraphGeometry {
        let (compaction::Input { map, style, routing, layered, local, .. }, graph) =
            (self.layout, self.graph);
        let sub_edges = graph.sub_edges.keys().collect_vec();
        let paths = sub_edges
            .chunk_by(|&a, &b| graph.sub_edges[a].edge_index == graph.sub_edges[b].edge_index)
            .collect_vec();
        let polylines = paths.iter().map(|path| self.build_polyline(path)).collect_vec();
        let (routes, corners) = corners::round_corners(&polylines, style);
        let is_feedback =
            |path: &[SubEdgeId]| path.iter().any(|&id| graph.sub_edges[id].is_feedback);
        let create_edge = |(&path, route): (&&[SubEdgeId], _)| {
            let mut lanes = path.iter().flat_map(|&id| &layered.lane_paths[id]);
            let backward = is_feedback(path)
                || lanes.any(|&lane| layered.get_lane_node(lane).kind == NodeKind::ReversalDummy);
            let dummy = (path.len() > 1).then(|| graph.sub_edges[path[0]].ends[End::Target]);
            PlacedEdge {
                route,
                backward,
                label: dummy.and_then(|vertex| self.position_label(vertex).label),
            }
        };
        let edges = paths.iter().zip(routes).map(create_edge).collect_vec();
        // Routes with few corners come first, so that main paths are one stroke and branches start on it.
        let mut builder = StrokeBuilder::default();
        for index in
            (0..edges.len()).sorted_by_key(|&index| (map.edges[index].line, corners[index].len()))
        {
            let chevrons = map.options.directional
                || is_feedback(paths[index]) && !map.edges[index].undirected;
            builder.add_route(
                map.edges[index].line,
                &edges[index].route,
                &corners[index],
                chevrons,
            );
        }
        let group_brackets = local.clusters.iter().zip(&self.global.cluster_offsets).flat_map(
            |(layout, &offset)| {
                layout.group_brackets.iter().map(move |bracket| bracket.clone().translated(offset))
            },
        );
        let mut geometry = GraphGeometry {
            style: *style,
            bounds: Rect::ZERO,
            sections: self.build_sections(),
            stations: (0..map.stations.len())
                .map(|index| self.build_station(VertexId(index)))
                .collect(),
            ports: routing.ports.keys().map(|port| self.build_port(port)).collect(),
            edges,
            strokes: builder.strokes,
            group_brackets: group_brackets.collect(),
        };
        geometry.bounds = self.compute_bounds(&geometry);
        let to_origin = -geometry.bounds.origin().to_vec2();
        geometry.translated(to_origin)
    }

    /// Returns the translation from the local coordinates of `node` to the page.
    fn get_node_offset(&self, node: NodeId) -> Vec2 {
        let location = self.layout.layered.nodes[node].location;
        location.map_or(Vec2::ZERO, |location| self.global.cluster_offsets[location.cluster])
    }

    /// Returns the axis of the segment between clusters that a port or trunk lane is on.
    fn get_external_axis(&self, lane: LaneId) -> Option<Axis> {
        let node = self.layout.layered.get_lane_node(lane);
        match node.kind {
            NodeKind::Trunk(_) => Some(node.direction.axis()),
            kind => kind.as_port().map(|port| self.layout.routing.ports[port].side.axis()),
        }
    }

    /// Returns the endpoints and bend points of the edge that consists of `sub_edges`.
    fn build_polyline(&self, sub_edges: &[SubEdgeId]) -> Vec<Point> {
        let compaction::Input { layered, local, .. } = self.layout;
        let lanes = sub_edges.iter().flat_map(|&id| &layered.lane_paths[id]).copied().collect_vec();
        let get_offset = |lane: LaneId| self.get_node_offset(layered.lanes[lane].node);
        let get_point = |lane: LaneId| local.lane_points[lane] + get_offset(lane);
        let mut points = vec![get_point(lanes[0])];
        for lane_edge @ &[source, target] in lanes.array_windows() {
            let axes = self.get_external_axis(source).zip(self.get_external_axis(target));
            let (bend_points, offset) = if axes.is_some() {
                (&self.global.bend_points, Vec2::ZERO)
            } else {
                (&local.bend_points, get_offset(source))
            };
            points.extend(
                bend_points.get(lane_edge).into_iter().flatten().map(|&point| point + offset),
            );
            if let Some((source_axis, _)) =
                axes.filter(|(source_axis, target_axis)| source_axis != target_axis)
            {
                points.push(source_axis.pack_point(
                    self.global.lane_coordinates[target],
                    self.global.lane_coordinates[source],
                ));
            }
            let node = layered.get_lane_node(target);
            if let Some(port) = node.kind.as_port()
                && self.get_external_axis(target) != Some(node.direction.axis())
            {
                points.push(local.lane_points[target] + self.global.port_offsets[port]);
            }
        }
        points.extend(lanes.last().copied().map(get_point));
        points
    }

    fn get_node_center(&self, node: NodeId) -> Point {
        self.layout.local.node_centers[node] + self.get_node_offset(node)
    }

    /// Returns the label and icons of `vertex` in page coordinates.
    fn position_label(&self, vertex: VertexId) -> LabelGeometry {
        let geometries = &self.labels.geometries;
        (self.layout.layered.vertex_nodes[vertex].iter())
            .find(|&&node| !geometries[node].boxes.is_empty())
            .map(|&node| geometries[node].clone().translate(self.get_node_center(node).to_vec2()))
            .unwrap_or_default()
    }

    fn list_lines(&self, node: NodeId) -> Vec<LineId> {
        self.layout.ordering.sequences[node]
            .iter()
            .map(|&lane| self.layout.layered.lanes[lane].line)
            .collect()
    }

    /// Returns the box of the marker of `node` or, if it has none, of its lane points.
    fn compute_marker_bounds(&self, node: NodeId) -> Rect {
        if let Some(size) = self.labels.marker_sizes[node] {
            return Rect::from_center_size(self.get_node_center(node), size);
        }
        let compaction::Input { layered, local, .. } = self.layout;
        let center = Rect::from_origin_size(local.node_centers[node], (0.0, 0.0));
        layered.nodes[node]
            .lanes
            .iter()
            .fold(center, |bounds, &lane| bounds.union_pt(local.lane_points[lane]))
            + self.get_node_offset(node)
    }

    fn build_station(&self, vertex: VertexId) -> PlacedStation {
        let mut markers = (self.layout.layered.vertex_nodes[vertex].iter())
            .map(|&node| InterchangeMarker {
                bounds: self.compute_marker_bounds(node),
                lines: self.list_lines(node),
            })
            .collect_vec();
        markers.sort_by(|a, b| (a.bounds.x0 + a.bounds.y0).total_cmp(&(b.bounds.x0 + b.bounds.y0)));
        let marker = compute_bounding_box(markers.iter().map(|marker| marker.bounds));
        let lines = markers.iter().flat_map(|marker| marker.lines.iter().copied()).collect();
        if markers.len() == 1 || self.layout.map.stations[vertex.0].hidden {
            markers.clear();
        }
        let LabelGeometry { label, icons, .. } = self.position_label(vertex);
        let section = self.graph.vertices[vertex].cluster.0;
        PlacedStation { section, marker, interchange_markers: markers, lines, label, icons }
    }

    fn iter_port_coordinates(&self, port: PortId) -> impl Iterator<Item = f64> {
        let layered = self.layout.layered;
        layered.nodes[layered.port_nodes[port]]
            .lanes
            .iter()
            .map(|&lane| self.global.lane_coordinates[lane])
    }

    /// Returns the point on the side of `port` that has `coordinate` along that side.
    fn get_port_point(&self, port: PortId, coordinate: f64) -> Point {
        let port = &self.layout.routing.ports[port];
        port.side
            .axis()
            .pack_point(port.side.coordinate_in(self.global.boxes[port.cluster]), coordinate)
    }

    fn build_port(&self, id: PortId) -> PlacedPort {
        let port = &self.layout.routing.ports[id];
        let [min, max] = find_bounds(self.iter_port_coordinates(id))
            .map(|coordinate| self.get_port_point(id, coordinate));
        PlacedPort {
            section: port.cluster.0,
            side: port.side,
            role: port.role,
            hinted: port.is_hinted,
            bounds: Rect::from_points(min, max),
            lines: self
                .list_lines(self.layout.layered.port_nodes[id])
                .into_iter()
                .unique()
                .collect(),
        }
    }

    /// Sections without a `number` directive get the lowest unused numbers, in topological order.
    fn build_sections(&self) -> Vec<PlacedSection> {
        let compaction::Input { map, grid, local, .. } = self.layout;
        let used_numbers =
            map.sections.iter().filter_map(|section| section.number).sorted().collect_vec();
        let mut unused_numbers =
            (1..u32::MAX).filter(|number| used_numbers.binary_search(number).is_err());
        let build_section = |(id, cluster): (ClusterId, &Cluster)| {
            let (layout, placement, bounds) =
                (&local.clusters[id], &grid.placements[id], self.global.boxes[id]);
            let header =
                layout.header.as_ref().zip(cluster.get_section(map)).map(|(header, section)| {
                    let lane_xs =
                        layout.top_ports.iter().flat_map(|&port| self.iter_port_coordinates(port));
                    let number =
                        section.number.or_else(|| unused_numbers.next()).unwrap_or_default();
                    header.position_above(
                        bounds,
                        &lane_xs.sorted_by(f64::total_cmp).collect_vec(),
                        number,
                    )
                });
            let rails = cluster.spread == Spread::Rails;
            PlacedSection {
                section: cluster.section.filter(|&section| !map[section].hidden),
                bounds,
                flow: placement.flow,
                cell: placement.cell,
                rails,
                header,
            }
        };
        self.graph.clusters.iter_enumerated().map(build_section).collect()
    }

    fn compute_bounds(&self, geometry: &GraphGeometry) -> Rect {
        let section_boxes =
            (geometry.sections.iter().zip(&self.layout.local.clusters)).map(|(section, layout)| {
                Rect { y0: section.bounds.y0 - layout.get_header_height(), ..section.bounds }
            });
        let half_stroke = geometry.style.stroke_width / 2.0;
        // A chevron's stroke is half as wide as a line's.
        let chevron_extent = geometry.style.chevron_radius() + half_stroke / 2.0;
        let waypoint_boxes = geometry.strokes.iter().flat_map(|stroke| {
            let radius = if stroke.chevrons { chevron_extent } else { half_stroke };
            stroke
                .route
                .0
                .iter()
                .map(move |waypoint| Circle::new(waypoint.position, radius).bounding_box())
        });
        compute_bounding_box(section_boxes.chain(waypoint_boxes)).expand()
    }
}

fn port_moved(input: &Input, geometry: &GraphGeometry) -> Result<(), String> {
    let (compaction::Input { layered, routing, .. }, global) = (input.layout, input.global);
    let edge_lanes = (input.graph.sub_edges.iter().zip(&layered.lane_paths))
        .flat_map(|(sub_edge, path)| path.iter().map(move |&lane| (sub_edge.edge_index, lane)));
    fail_on_first(edge_lanes.filter_map(|(edge_index, lane)| {
        let port = layered.get_lane_node(lane).kind.as_port()?;
        let cluster = routing.ports[port].cluster;
        let translation =
            geometry.sections[cluster.0].bounds.origin() - global.boxes[cluster].origin();
        let expected = input.get_port_point(port, global.lane_coordinates[lane]) + translation;
        let is_on_route = (geometry.edges[edge_index].route.segments())
            .any(|segment| segment.nearest(expected, 0.0).distance_sq < PORT_TOLERANCE_SQUARED_PX);
        (!is_on_route)
            .then(|| format!("edge {edge_index} does not pass through its port at {expected:.1}"))
    }))
}
