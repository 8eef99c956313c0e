//! Phase `place`: coordinate assignment within each cluster (step 4 of Sugiyama, Tagawa and Toda,
//! 1981), first on the cross axis and then on the main axis.
//!
//! Input: the ordered and aligned layered graph, the ports and the [`Labels`]. Output:
//! [`LocalCoordinates`], in which any two lanes of a cluster are a whole number of lanes apart.

mod assigner;
mod cross_axis;
mod group_brackets;
mod header;
mod main_axis;
mod model;
mod turns;

use itertools::Itertools;
use kurbo::{Point, Rect, Vec2};
use railcheck_diagram::Side;
use railcheck_oracle::{Class, Guard, Phase};

use self::assigner::CoordinateAssigner;
use self::header::HeaderLayout;
pub use self::model::{ClusterLayout, LocalCoordinates};
use super::global_routing::GlobalRouting;
use super::ids::{ClusterId, NodeId, PortId};
use super::labels::{self, Labels};
use super::layered_graph::NodeKind;
use crate::geometry::GroupBracket;
use crate::util::direction::{Direction, get_sides};
use crate::util::guard::fail_on_first;
use crate::util::index::{fill_table_for, group_by_id};
use crate::util::numeric::ceil_to_lanes;
use crate::util::pair::{Bound, End, find_bounds};

/// Between a section's content and its box, on the main and the cross axis.
const SECTION_PADDING_PX: Vec2 = Vec2::new(9.5, 12.0);
/// The cross-axis padding of a cluster that has no box.
const UNGROUPED_PADDING_PX: f64 = 4.0;
/// The minimum distance from a lane to a parallel side of its section.
const LANE_PADDING_PX: f64 = 22.0;

type Input<'a> = (labels::Input<'a>, &'a GlobalRouting, &'a Labels);

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, LocalCoordinates> {
    Phase {
        name: "place",
        body: assign_coordinates,
        guards: &[Guard {
            id: "plate-too-small",
            class: Class::AlwaysOn,
            reason: "The centre of each station is a finite point inside the box of its section.",
            check: plate_too_small,
        }],
    }
}

fn assign_coordinates(&(input, routing, labels): &Input) -> LocalCoordinates {
    let labels::Input { map, graph, layered, .. } = input;
    let mut assigner = CoordinateAssigner {
        input,
        routing,
        labels,
        cross_origins: fill_table_for(&layered.nodes, 0),
        main_coordinates: fill_table_for(&layered.nodes, 0.0),
        output: LocalCoordinates {
            lane_points: fill_table_for(&layered.lanes, Point::ZERO),
            ..LocalCoordinates::default()
        },
    };
    let ports = group_by_id(
        graph.clusters.len(),
        routing.ports.iter_enumerated().map(|(id, port)| (port.cluster, id)),
    );
    let memberships = map.groups.iter().flat_map(|group| {
        let clusters = group.stations.iter().map(|&station| graph.get_station_cluster(station));
        clusters.unique().map(move |cluster| (cluster, group))
    });
    for (cluster, groups) in group_by_id(graph.clusters.len(), memberships).iter_enumerated() {
        assigner.assign_cross_coordinates(cluster);
        let content = assigner.assign_main_coordinates(cluster);
        let (brackets, content) = assigner.lay_out_group_brackets(cluster, groups, content);
        let content = assigner.place_padding_bends(cluster, content);
        let layout = assigner.build_cluster_layout(cluster, &ports[cluster], content, brackets);
        assigner.output.clusters.push(layout);
    }
    assigner.output.node_centers =
        layered.nodes.keys().map(|node| assigner.compute_center(node)).collect();
    assigner.output
}

impl CoordinateAssigner<'_> {
    /// Returns the centre of `node` in page orientation, relative to its cluster.
    fn compute_center(&self, node: NodeId) -> Point {
        let Some(location) = self.input.layered.nodes[node].location else { return Point::ZERO };
        let cross = f64::from(self.cross_origins[node]) * self.input.style.pitch
            + self.compute_marker_box(node).center().y;
        self.get_page_transform(location.cluster) * Point::new(self.main_coordinates[node], cross)
    }

    /// Returns `bounds`, grown to the section padding options around each vertex of `cluster`.
    fn apply_section_padding(&self, cluster: ClusterId, bounds: Rect) -> Rect {
        let labels::Input { map, layered, order, .. } = self.input;
        let [x, y] = [map.options.section_x_padding, map.options.section_y_padding]
            .map(|padding| 2.0 * padding.unwrap_or(0.0));
        let nodes = order.layers[cluster].iter().flatten();
        nodes.filter(|&&node| layered.get_vertex(node).is_some()).fold(bounds, |bounds, &node| {
            bounds.union(Rect::from_center_size(self.compute_center(node), (x, y)))
        })
    }

    /// Returns the port nodes on `side` in the first or last layer, from that side inward.
    fn list_padding_ports(&self, cluster: ClusterId, end: End, side: Side) -> Vec<NodeId> {
        let layers = &self.input.order.layers[cluster];
        let is_on_side = |&node: &NodeId| matches!(self.input.layered.nodes[node].kind, NodeKind::Port(port) if self.routing.ports[port].side == side);
        let mut nodes =
            layers[end.index_in(layers.len())].iter().copied().filter(is_on_side).collect_vec();
        if side.bound() == Bound::Max {
            nodes.reverse();
        }
        nodes
    }

    /// Places the bends of the cross-axis ports in the first and last layer outside `content`,
    /// nested so that none cross. Returns the bounding box of `content` and the bends.
    fn place_padding_bends(&mut self, cluster: ClusterId, content: Rect) -> Rect {
        let labels::Input { style, grid, layered, ordering, .. } = self.input;
        let mut bounds = content;
        let cross_sides = get_sides(grid.placements[cluster].flow.axis().cross());
        for (end, side) in End::BOTH.into_iter().cartesian_product(cross_sides) {
            let mut distance =
                ceil_to_lanes([-content.x0, content.x1][end] + style.corner_radius, style.pitch);
            for node in self.list_padding_ports(cluster, end, side) {
                for &lane in &layered.nodes[node].lanes {
                    let lane_distance = distance + self.compute_nesting_depth(lane, side);
                    let bend = Point::new(
                        f64::from(lane_distance) * [-style.pitch, style.pitch][end],
                        self.get_cross_px(lane),
                    );
                    self.output.lane_points[lane] = self.get_page_transform(cluster) * bend;
                    bounds = bounds.union(Rect::from_center_size(
                        bend,
                        (2.0 * (LANE_PADDING_PX - SECTION_PADDING_PX.x), 0.0),
                    ));
                }
                let [min_offset, max_offset] = ordering.compute_offset_bounds(layered, node);
                distance +=
                    max_offset - min_offset + ceil_to_lanes(style.bundle_gap(), style.pitch);
            }
        }
        bounds
    }

    fn build_cluster_layout(
        &self,
        cluster: ClusterId,
        ports: &[PortId],
        content: Rect,
        group_brackets: Vec<GroupBracket>,
    ) -> ClusterLayout {
        let labels::Input { map, style, graph, grid, layered, order, ordering, .. } = self.input;
        let cross_coordinates = order.layers[cluster].iter().flatten().flat_map(|&node| {
            ordering
                .compute_offset_bounds(layered, node)
                .map(|offset| offset + self.cross_origins[node])
        });
        let [y0, y1] = find_bounds(cross_coordinates).map(|lanes| f64::from(lanes) * style.pitch);
        let section = graph.clusters[cluster].section;
        let padded = match section {
            Some(_) => (content.inflate(SECTION_PADDING_PX.x, SECTION_PADDING_PX.y))
                .union(Rect { y0, y1, ..content }.inflate(0.0, LANE_PADDING_PX)),
            None => content.inflate(0.0, UNGROUPED_PADDING_PX),
        };
        let bounds = self.get_page_transform(cluster).transform_rect_bbox(padded);
        let bounds = section.map_or(bounds, |_| self.apply_section_padding(cluster, bounds));
        let top_ports = ports
            .iter()
            .copied()
            .filter(|&port| self.routing.ports[port].side == Side::Top)
            .collect_vec();
        let flow_axis = grid.placements[cluster].flow.axis();
        let has_sliding_exit =
            ports.iter().any(|&port| self.routing.ports[port].is_sliding_exit(flow_axis));
        let header =
            section.and_then(|section| HeaderLayout::new(map, section, bounds.width(), style));
        let lane_xs = (top_ports.iter())
            .flat_map(|&port| &layered.nodes[layered.port_nodes[port]].lanes)
            .map(|&lane| self.output.lane_points[lane].x)
            .sorted_by(f64::total_cmp)
            .collect_vec();
        let bounds = header.as_ref().map_or(bounds, |header| header.widen_bounds(bounds, &lane_xs));
        ClusterLayout { bounds, header, group_brackets, top_ports, has_sliding_exit }
    }
}

fn plate_too_small(&(input, ..): &Input, local: &LocalCoordinates) -> Result<(), String> {
    fail_on_first(input.graph.vertices.iter().zip(&input.layered.vertex_nodes).filter_map(
        |(vertex, nodes)| {
            let bounds = local.clusters[vertex.cluster].bounds;
            let node = nodes.iter().find(|&&node| !bounds.contains(local.node_centers[node]))?;
            Some(format!(
                "node {node} is outside `{}`",
                input.graph.clusters[vertex.cluster].get_name(input.map)
            ))
        },
    ))
}
