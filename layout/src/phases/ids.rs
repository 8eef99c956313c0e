//! The typed indices that cross phase boundaries.

use crate::map::StationId;
use crate::util::index::define_ids;

define_ids! {
    /// Indexes `ClusteredGraph::clusters`.
    ClusterId,
    /// Indexes `ClusteredGraph::vertices`.
    VertexId,
    /// Indexes `ClusteredGraph::sub_edges`.
    SubEdgeId,
    /// Indexes `GlobalRouting::ports`.
    PortId,
    /// Indexes `GlobalRouting::routes`.
    RouteId,
    /// Indexes `GlobalRouting::free_spans`. Each free span has one jog region.
    FreeSpanId,
    /// Indexes `TrunkRouting::trunks`.
    TrunkId,
    /// Indexes the trunks, followed by the jog regions.
    ChannelItemId,
    /// Indexes `LayeredGraph::nodes`.
    NodeId,
    /// Indexes `LayeredGraph::lanes`.
    LaneId,
    /// Indexes `LayeredGraph::edges`.
    BundleEdgeId,
}

impl VertexId {
    /// The first vertices are the map's stations, in the same order.
    pub fn from_station(station: StationId) -> Self {
        Self(station.0)
    }
}
