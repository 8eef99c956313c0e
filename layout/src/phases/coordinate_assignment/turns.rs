//! Places the segments that cross the flow beside a layer: U-turns, and stubs to cross-axis ports.
//! Coordinates are in the flow frame, with the layer at main-axis coordinate 0.

use itertools::Itertools;
use kurbo::{Point, Rect};

use super::assigner::CoordinateAssigner;
use crate::phases::ids::{LaneId, NodeId};
use crate::phases::labels;
use crate::phases::layered_graph::{LaneEdge, NodeKind};
use crate::util::direction::{Direction, get_sides};
use crate::util::numeric::ceil_to_lanes;
use crate::util::pair::{Bound, End, find_bounds};

/// The magnitude of the cross-axis coordinate of a cluster side, which is not yet known.
pub const UNBOUNDED_PX: f64 = 1e9;

impl CoordinateAssigner<'_> {
    /// Returns how far the `obstacles` in `[min, max]` on the cross axis extend towards `bound`.
    fn compute_obstacle_extent(
        &self,
        obstacles: &[Rect],
        [min, max]: [f64; 2],
        bound: Bound,
    ) -> f64 {
        let margin = self.input.style.stroke_width;
        let overlapping =
            obstacles.iter().filter(|rect| rect.y0 < max + margin && rect.y1 > min - margin);
        overlapping.map(|rect| [-rect.x0, rect.x1][bound]).fold(0.0, f64::max)
    }

    /// Returns the obstacle for a bundle across the flow. A stub beside it adds half a corner radius.
    fn create_bundle_obstacle(&self, [x0, x1]: [f64; 2], [y0, y1]: [f64; 2]) -> Rect {
        let style = self.input.style;
        Rect::new(x0, y0, x1, y1)
            .inflate(style.bundle_gap() - style.corner_radius / 2.0, style.stroke_width)
    }

    /// Returns the main-axis coordinate of each lane edge of the U-turns of `layer`. Each U-turn
    /// clears `obstacles`, and is then added to them.
    pub fn place_u_turns(
        &self,
        layer: &[NodeId],
        obstacles: &mut Vec<Rect>,
    ) -> Vec<(LaneEdge, f64)> {
        let labels::Input { style, layered, .. } = self.input;
        let get_rise = |[source, target]: LaneEdge| {
            (self.get_cross_lanes(source) - self.get_cross_lanes(target)).abs()
        };
        let u_turns = (layer.iter())
            .filter(|&&node| layered.nodes[node].kind == NodeKind::ReversalDummy)
            .flat_map(|&node| layered.iter_incident_edges(node))
            .filter(|(_, edge)| edge.nodes.iter().map(|&node| layered.get_layer(node)).all_equal())
            .sorted_by_key(|(_, edge)| get_rise(edge.lane_edges[0]));
        let mut coordinates = Vec::new();
        for (vertex_end, edge) in u_turns {
            let (dummy_end, first_lanes) = (vertex_end.opposite(), edge.lane_edges[0]);
            let cross_bounds =
                find_bounds(edge.lane_edges.iter().flatten().map(|&lane| self.get_cross_px(lane)));
            let bound = Bound::max_if(vertex_end == End::Source);
            let clearance =
                self.compute_obstacle_extent(obstacles, cross_bounds, bound) + style.corner_radius;
            let is_vertex_greater = self.get_cross_lanes(first_lanes[vertex_end])
                > self.get_cross_lanes(first_lanes[dummy_end]);
            let cross_axis = layered.nodes[edge.nodes[End::Source]].direction.cross_axis();
            let vertex_side = get_sides(cross_axis)[Bound::max_if(is_vertex_greater)];
            let offsets = edge.lane_edges.iter().map(|lanes| {
                let nesting = f64::from(self.compute_nesting_depth(lanes[dummy_end], vertex_side))
                    * style.pitch;
                f64::from(bound.sign()) * (clearance + nesting)
            });
            obstacles.push(self.create_bundle_obstacle(find_bounds(offsets.clone()), cross_bounds));
            coordinates.extend(edge.lane_edges.iter().copied().zip(offsets));
        }
        coordinates
    }

    /// Returns the bend point of each lane of the cross-axis ports of `layer`. Each stub clears
    /// `obstacles` all the way to the cluster side, and is then added to them.
    pub fn place_port_bends(
        &self,
        layer: &[NodeId],
        obstacles: &mut Vec<Rect>,
    ) -> Vec<(LaneId, Point)> {
        let labels::Input { style, layered, .. } = self.input;
        let edges_by_port = (layer.iter())
            .flat_map(|&node| layered.iter_incident_edges(node))
            .filter_map(|(port_end, edge)| match layered.nodes[edge.nodes[port_end]].kind {
                NodeKind::CrossAxisPort(port) if edge.route_step.is_none() => {
                    Some((port, (port_end, edge)))
                }
                _ => None,
            })
            .into_group_map();
        // The stub that starts nearest to its side is innermost.
        let sorted = edges_by_port.into_iter().sorted_by_key(|(port, edges)| {
            let (port_end, edge) = edges[0];
            (
                -self.routing.ports[*port].side.sign()
                    * self.get_cross_lanes(edge.lane_edges[0][port_end.opposite()]),
                *port,
            )
        });
        let mut bends = Vec::new();
        for (port, edges) in sorted {
            let (side, (port_end, _)) = (self.routing.ports[port].side, edges[0]);
            let lane_edges = edges.iter().flat_map(|(_, edge)| &edge.lane_edges);
            let get_cross = |lanes: &LaneEdge| self.get_cross_px(lanes[port_end.opposite()]);
            let cross_bounds = find_bounds(
                lane_edges.clone().map(get_cross).chain([f64::from(side.sign()) * UNBOUNDED_PX]),
            );
            let bound = Bound::max_if(port_end == End::Target);
            let extent = self.compute_obstacle_extent(obstacles, cross_bounds, bound);
            let clearance = ceil_to_lanes(
                extent.max(style.marker_radius + style.corner_radius) + style.corner_radius / 2.0,
                style.pitch,
            );
            let get_main = |lanes: &LaneEdge| {
                f64::from(clearance + self.compute_nesting_depth(lanes[port_end], side))
                    * [-style.pitch, style.pitch][bound]
            };
            obstacles.push(self.create_bundle_obstacle(
                find_bounds(lane_edges.clone().map(get_main)),
                cross_bounds,
            ));
            bends.extend(
                lane_edges
                    .map(|lanes| (lanes[port_end], Point::new(get_main(lanes), get_cross(lanes)))),
            );
        }
        bends
    }
}
