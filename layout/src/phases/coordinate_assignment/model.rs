//! The output of coordinate assignment. Points are in px, in page orientation, relative to the
//! origin of their cluster.

use kurbo::{Point, Rect};
use rustc_hash::FxHashMap;

use super::header::HeaderLayout;
use crate::geometry::GroupBracket;
use crate::phases::ids::{ClusterId, LaneId, NodeId, PortId};
use crate::phases::layered_graph::LaneEdge;
use crate::util::index::TiVec;

#[derive(Default)]
pub struct LocalCoordinates {
    pub clusters: TiVec<ClusterId, ClusterLayout>,
    /// Each lane's point at its node; for a port on the cross axis, its bend point.
    pub lane_points: TiVec<LaneId, Point>,
    /// The centre of each node's lanes.
    pub node_centers: TiVec<NodeId, Point>,
    /// The two bend points of each lane edge that is not straight, from source to target.
    pub bend_points: FxHashMap<LaneEdge, [Point; 2]>,
}

/// The interior of a cluster, which compaction translates as a rigid body.
pub struct ClusterLayout {
    pub bounds: Rect,
    pub header: Option<HeaderLayout>,
    pub group_brackets: Vec<GroupBracket>,
    pub top_ports: Vec<PortId>,
    /// Whether any port satisfies `Port::is_sliding_exit`.
    pub has_sliding_exit: bool,
}

impl ClusterLayout {
    /// Returns the height in px of the header above `bounds`, or 0.
    pub fn get_header_height(&self) -> f64 {
        self.header.as_ref().map_or(0.0, |header| header.size().height)
    }
}
