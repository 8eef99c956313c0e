//! Layer coordinates and bend points, by contour packing: each layer and each group of diagonals
//! gets the minimum coordinate that clears the contour, so labels can extend into any free space.

use std::ops::Range;

use itertools::Itertools;
use kurbo::{Point, Rect, Vec2};

use super::assigner::CoordinateAssigner;
use super::turns::UNBOUNDED_PX;
use crate::phases::diagonal_routing::{Connection, DiagonalGroup, route_diagonals};
use crate::phases::ids::{ClusterId, LaneId, NodeId};
use crate::phases::labels::{self, compute_bounding_box};
use crate::phases::layered_graph::LaneEdge;
use crate::util::interval_map::IntervalMap;
use crate::util::numeric::{ceil_to_lanes, round_to_i32};
use crate::util::pair::{LayerSide, find_bounds};

/// Before and after each marker, label and icon.
const VERTEX_MARGIN_PX: f64 = 6.5;
/// Beyond the strokes of a group of diagonals, on the cross axis.
const DIAGONAL_MARGIN_PX: f64 = 1.0;
/// A diagonal with a greater rise would be almost perpendicular, so right angles replace it.
const MAX_DIAGONAL_RISE_PX: f64 = 480.0;

/// The maximum occupied main-axis coordinate for each px of the cross axis.
#[derive(Default)]
struct Contour {
    extents: IntervalMap<f64>,
    bounds: Option<Rect>,
}

impl Contour {
    fn get_cross_interval(rect: Rect) -> Range<i64> {
        i64::from(round_to_i32(rect.y0.floor()))..i64::from(round_to_i32(rect.y1.ceil()))
    }

    /// Returns the minimum main-axis translation with which `rect` clears the contour.
    fn compute_min_shift(&self, rect: Rect) -> f64 {
        let overlaps = self.extents.find_overlaps(Self::get_cross_interval(rect));
        overlaps.map(|(_, extent)| extent - rect.x0).fold(f64::MIN, f64::max)
    }

    /// Adds `rects`, translated by `shift` on the main axis.
    fn add_rects(&mut self, rects: &[Rect], shift: f64) {
        let shifted = rects.iter().map(|&rect| rect + Vec2::new(shift, 0.0));
        for rect in shifted.sorted_by(|a, b| a.x1.total_cmp(&b.x1)) {
            self.extents.insert(Self::get_cross_interval(rect), rect.x1);
            let [y0, y1] =
                find_bounds([rect.y0, rect.y1].into_iter().filter(|y| y.abs() < UNBOUNDED_PX));
            let rect = Rect { y0, y1, ..rect };
            self.bounds = Some(self.bounds.map_or(rect, |bounds| bounds.union(rect)));
        }
    }
}

/// The constraints on the start of a group of diagonals.
struct DiagonalFit {
    obstacle: Rect,
    min_start: f64,
    /// The minimum distance from its start to the next layer.
    min_length: f64,
}

impl CoordinateAssigner<'_> {
    /// Sets the lane points and bend points of `cluster`, and returns the bounding box of its
    /// content in the flow frame.
    pub fn assign_main_coordinates(&mut self, cluster: ClusterId) -> Rect {
        let labels::Input { map, style, graph, grid, layered, order, .. } = self.input;
        let column_pitch = self.input.get_column_pitch(grid.placements[cluster].flow.axis());
        let to_page = self.get_page_transform(cluster);
        let is_station = |&node: &NodeId| {
            layered
                .get_vertex(node)
                .is_some_and(|vertex| graph.vertices[vertex].get_station(map).is_some())
        };
        let mut contour = Contour::default();
        let (mut previous_layer, mut previous_station_layer) = (0.0, f64::MIN);
        for layer in &order.layers[cluster] {
            let (lane_pairs, groups) = self.route_incoming_diagonals(layer);
            let mut obstacles = self.list_layer_obstacles(layer);
            let u_turns = self.place_u_turns(layer, &mut obstacles);
            let port_bends = self.place_port_bends(layer, &mut obstacles);
            let has_station = layer.iter().any(is_station);
            let fits = groups
                .iter()
                .map(|group| self.fit_diagonals(group, &contour, &obstacles, previous_layer))
                .collect_vec();

            let lower_bounds = itertools::chain!(
                obstacles.iter().map(|&rect| contour.compute_min_shift(rect)),
                has_station.then_some(previous_station_layer + column_pitch),
                fits.iter().map(|fit| fit.min_start + fit.min_length),
            );
            let mut main = lower_bounds.fold(previous_layer, f64::max);
            if !port_bends.is_empty() {
                main = f64::from(ceil_to_lanes(main, style.pitch)) * style.pitch;
            }

            for (lane, bend) in port_bends {
                self.output.lane_points[lane] = to_page * (bend + Vec2::new(main, 0.0));
            }
            for (group, fit) in groups.iter().zip(fits) {
                let centered_start = previous_layer.midpoint(main) - group.width / 2.0;
                let start = centered_start.min(main - fit.min_length).max(fit.min_start);
                contour.add_rects(&[fit.obstacle], start);
                for &(index, interval) in &group.diagonals {
                    let (mut lanes, mut coordinates) =
                        (lane_pairs[index], interval.map(|offset| start + offset));
                    if layered.get_lane_node(lanes[LayerSide::Previous]).direction
                        != grid.placements[cluster].flow.end_side()
                    {
                        lanes.reverse();
                        coordinates.reverse();
                    }
                    self.set_bend_points(cluster, lanes, coordinates);
                }
            }
            contour.add_rects(&obstacles, main);
            for &node in layer {
                self.main_coordinates[node] = main;
                for &lane in &layered.nodes[node].lanes {
                    self.output.lane_points[lane] =
                        to_page * Point::new(main, self.get_cross_px(lane));
                }
            }
            for (lanes, offset) in u_turns {
                self.set_bend_points(cluster, lanes, [main + offset; 2]);
            }
            previous_layer = main;
            if has_station {
                previous_station_layer = main;
            }
        }
        contour.bounds.unwrap_or_default()
    }

    /// Returns the lane edges from the previous layer, indexed by [`LayerSide`], and their diagonals.
    fn route_incoming_diagonals(&self, layer: &[NodeId]) -> (Vec<[LaneId; 2]>, Vec<DiagonalGroup>) {
        let layered = self.input.layered;
        let (mut lane_pairs, mut connections) = (Vec::new(), Vec::new());
        for &node in layer {
            for (edge, neighbour) in layered.iter_neighbours(node, LayerSide::Previous) {
                for &[source, target] in &layered.edges[edge].lane_edges {
                    let lanes = if layered.lanes[target].node == node {
                        [source, target]
                    } else {
                        [target, source]
                    };
                    lane_pairs.push(lanes);
                    let cross_coordinates = lanes.map(|lane| self.get_cross_lanes(lane));
                    connections.push(Connection { cross_coordinates, nodes: [neighbour, node] });
                }
            }
        }
        (lane_pairs, route_diagonals(&connections, self.input.style, MAX_DIAGONAL_RISE_PX))
    }

    fn fit_diagonals(
        &self,
        group: &DiagonalGroup,
        contour: &Contour,
        layer_obstacles: &[Rect],
        previous_layer: f64,
    ) -> DiagonalFit {
        let style = self.input.style;
        let [min, max] = group.cross_bounds.map(|lanes| f64::from(lanes) * style.pitch);
        let obstacle = Rect::new(0.0, min, group.width, max)
            .inflate(group.lead_length, style.stroke_width / 2.0 + DIAGONAL_MARGIN_PX);
        let overlapping =
            layer_obstacles.iter().filter(|other| other.y0 < obstacle.y1 && other.y1 > obstacle.y0);
        DiagonalFit {
            obstacle,
            min_start: contour.compute_min_shift(obstacle).max(previous_layer + group.lead_length),
            min_length: obstacle.x1 - overlapping.map(|other| other.x0).fold(0.0, f64::min),
        }
    }

    /// Returns the boxes of the nodes and interchange bars of `layer` at main-axis coordinate 0.
    fn list_layer_obstacles(&self, layer: &[NodeId]) -> Vec<Rect> {
        let labels::Input { style, layered, .. } = self.input;
        let get_origin =
            |node: NodeId| Vec2::new(0.0, f64::from(self.cross_origins[node]) * style.pitch);
        let mut obstacles = Vec::new();
        for &node in layer {
            let margin = if layered.get_vertex(node).is_some() { VERTEX_MARGIN_PX } else { 0.0 };
            obstacles.extend(
                self.iter_node_boxes(node)
                    .map(|rect| (rect + get_origin(node)).inflate(margin, 0.0)),
            );
        }
        let vertices = layer.iter().filter_map(|&node| layered.get_vertex(node));
        for vertex in
            vertices.filter(|&vertex| layered.vertex_nodes[vertex].len() > 1).sorted().dedup()
        {
            let marker_boxes = layered.vertex_nodes[vertex]
                .iter()
                .map(|&node| self.compute_marker_box(node) + get_origin(node));
            obstacles.push(compute_bounding_box(marker_boxes).inflate(VERTEX_MARGIN_PX, 0.0));
        }
        obstacles
    }

    fn set_bend_points(&mut self, cluster: ClusterId, lanes: LaneEdge, main_coordinates: [f64; 2]) {
        let to_page = self.get_page_transform(cluster);
        let points = std::array::from_fn(|index| {
            to_page * Point::new(main_coordinates[index], self.get_cross_px(lanes[index]))
        });
        self.output.bend_points.insert(lanes, points);
    }
}
