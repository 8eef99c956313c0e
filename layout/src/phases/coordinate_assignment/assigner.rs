//! The state that the steps of coordinate assignment share, and node geometry in the flow frame,
//! where x is the main axis and y the cross axis.

use kurbo::{Affine, Rect};
use railcheck_diagram::Side;

use super::model::LocalCoordinates;
use crate::phases::global_routing::GlobalRouting;
use crate::phases::ids::{ClusterId, LaneId, NodeId};
use crate::phases::labels::{self, Labels, compute_bounding_box};
use crate::util::direction::{Direction, get_flow_transform};
use crate::util::index::TiVec;

pub struct CoordinateAssigner<'a> {
    pub input: labels::Input<'a>,
    pub routing: &'a GlobalRouting,
    pub labels: &'a Labels,
    /// The cross-axis coordinate of the origin of each node's block, in lanes.
    pub cross_origins: TiVec<NodeId, i32>,
    /// The main-axis coordinate of each node, in px.
    pub main_coordinates: TiVec<NodeId, f64>,
    pub output: LocalCoordinates,
}

impl CoordinateAssigner<'_> {
    pub fn get_page_transform(&self, cluster: ClusterId) -> Affine {
        get_flow_transform(self.input.grid.placements[cluster].flow)
    }

    /// Returns the cross-axis coordinate of `lane`, in lanes.
    pub fn get_cross_lanes(&self, lane: LaneId) -> i32 {
        let labels::Input { layered, ordering, .. } = self.input;
        self.cross_origins[layered.lanes[lane].node] + ordering.get_offset(layered, lane)
    }

    /// Returns the cross-axis coordinate of `lane`, in px.
    pub fn get_cross_px(&self, lane: LaneId) -> f64 {
        f64::from(self.get_cross_lanes(lane)) * self.input.style.pitch
    }

    /// Returns the box of the marker of `node`, or else of its lanes, relative to its block origin.
    pub fn compute_marker_box(&self, node: NodeId) -> Rect {
        let labels::Input { style, layered, ordering, .. } = self.input;
        let [min, max] = ordering
            .compute_offset_bounds(layered, node)
            .map(|offset| f64::from(offset) * style.pitch);
        let lanes_box = Rect::new(0.0, min, 0.0, max).inflate(0.0, style.stroke_width / 2.0);
        let Some(marker_size) = self.labels.marker_sizes[node] else { return lanes_box };
        let size = self.to_flow_frame(node, marker_size.to_rect()).size();
        Rect::from_center_size(lanes_box.center(), size)
            .inflate(style.marker_outline / 2.0, style.marker_outline / 2.0)
    }

    fn to_flow_frame(&self, node: NodeId, rect: Rect) -> Rect {
        self.get_page_transform(self.input.layered.get_cluster(node))
            .inverse()
            .transform_rect_bbox(rect)
    }

    /// Yields the label boxes and the marker box of `node`, relative to its block origin.
    pub fn iter_node_boxes(&self, node: NodeId) -> impl Iterator<Item = Rect> {
        let marker_box = self.compute_marker_box(node);
        (self.labels.geometries[node].boxes.iter())
            .map(move |&rect| self.to_flow_frame(node, rect) + marker_box.center().to_vec2())
            .chain([marker_box])
    }

    pub fn compute_node_bounds(&self, node: NodeId) -> Rect {
        compute_bounding_box(self.iter_node_boxes(node))
    }

    /// Returns the distance in lanes from `lane` to its node's innermost lane in a turn to `side`.
    pub fn compute_nesting_depth(&self, lane: LaneId, side: Side) -> i32 {
        let labels::Input { layered, ordering, .. } = self.input;
        let innermost =
            ordering.compute_offset_bounds(layered, layered.lanes[lane].node)[side.bound()];
        (ordering.get_offset(layered, lane) - innermost).abs()
    }
}
