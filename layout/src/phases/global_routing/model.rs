//! The output of global routing.

use kurbo::Axis;
use railcheck_diagram::{PortRole, Side};

use crate::phases::ids::{ClusterId, FreeSpanId, PortId, RouteId, SubEdgeId, VertexId};
use crate::util::direction::GridPoint;
use crate::util::index::TiVec;
use crate::util::pair::End;

/// The role of a route's port at each [`End`].
pub const PORT_ROLES: [PortRole; 2] = [PortRole::Exit, PortRole::Entry];

/// The routes between clusters, on the routing grid.
#[derive(Default)]
pub struct GlobalRouting {
    pub ports: TiVec<PortId, Port>,
    pub routes: TiVec<RouteId, GlobalRoute>,
    pub free_spans: TiVec<FreeSpanId, FreeSpan>,
}

/// Where a bundle crosses a cluster side. Sub-edges with a common vertex and side share a port.
#[derive(Clone, Copy)]
pub struct Port {
    pub cluster: ClusterId,
    pub side: Side,
    pub role: PortRole,
    /// Whether an `entry` or `exit` directive restricted `side`.
    pub is_hinted: bool,
    /// The cluster's grid point next to the port.
    pub point: GridPoint,
    pub free_span: FreeSpanId,
    /// For a port on the cross axis, the vertex at which its lanes turn. If `None`, they turn in
    /// the cluster's padding.
    pub turn_vertex: Option<VertexId>,
}

impl Port {
    /// Whether it is an exit across `flow_axis` whose lanes turn after the last layer. Compaction
    /// can move such a port, with the cluster's end side, further along the flow.
    pub fn is_sliding_exit(&self, flow_axis: Axis) -> bool {
        self.role == PortRole::Exit && self.side.axis() != flow_axis && self.turn_vertex.is_none()
    }
}

/// The sub-edges from one port to another.
pub struct GlobalRoute {
    /// Indexed by [`End`].
    pub ports: [PortId; 2],
    pub sub_edges: Vec<SubEdgeId>,
    pub segments: Vec<GridSegment>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct GridSegment {
    pub direction: Side,
    pub start: GridPoint,
    pub end: GridPoint,
}

impl GridSegment {
    pub fn get_endpoint(self, end: End) -> GridPoint {
        [self.start, self.end][end]
    }

    /// Returns the direction that points along the segment to `end`.
    pub fn get_direction_towards(self, end: End) -> Side {
        [self.direction.opposite(), self.direction][end]
    }
}

/// Returns the grid point and the side of the port at `end` of a non-empty route.
pub fn get_port_location(segments: &[GridSegment], end: End) -> (GridPoint, Side) {
    let stub = segments[end.index_in(segments.len())];
    (stub.get_endpoint(end), stub.get_direction_towards(end.opposite()))
}

/// A maximal run of empty cells in line with a cluster side.
pub struct FreeSpan {
    pub axis: Axis,
    /// The position of its jog region: between the stubs from its two ends, where the lanes of a
    /// direct route change their cross-axis coordinate.
    pub jog_point: GridPoint,
}
