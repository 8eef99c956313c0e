//! The input, the intermediate results and the output of compaction.

use std::ops::Range;

use kurbo::{Point, Rect, Vec2};
use rustc_hash::FxHashMap;

use crate::phases::channel_routing::track_assignment::TrackAssignment;
use crate::phases::channel_routing::trunks::TrunkRouting;
use crate::phases::coordinate_assignment::LocalCoordinates;
use crate::phases::global_routing::GlobalRouting;
use crate::phases::grid::Grid;
use crate::phases::ids::{ClusterId, FreeSpanId, LaneId, PortId};
use crate::phases::layered_graph::{LaneEdge, LayeredGraph};
use crate::phases::line_ordering::LineOrdering;
use crate::util::index::TiVec;
use crate::{Map, Style};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub map: &'a Map,
    pub style: &'a Style,
    pub grid: &'a Grid,
    pub routing: &'a GlobalRouting,
    pub trunk_routing: &'a TrunkRouting,
    pub layered: &'a LayeredGraph,
    pub ordering: &'a LineOrdering,
    pub local: &'a LocalCoordinates,
    pub tracks: &'a TrackAssignment,
}

/// Page coordinates, in px. Later phases do not move ports.
pub struct GlobalCoordinates {
    pub boxes: TiVec<ClusterId, Rect>,
    /// The translation of each cluster's local coordinates.
    pub cluster_offsets: TiVec<ClusterId, Vec2>,
    /// For each lane of a port or trunk, its coordinate across its own direction.
    pub lane_coordinates: TiVec<LaneId, f64>,
    /// The translation of each port: its cluster's, or a greater one for a sliding exit.
    pub port_offsets: TiVec<PortId, Vec2>,
    /// The two bend points of each lane edge that has a jog, from source to target.
    pub bend_points: FxHashMap<LaneEdge, [Point; 2]>,
}

/// Where the direct routes of a free span change their cross-axis coordinate.
#[derive(Default, Clone)]
pub struct JogRegion {
    /// The port lanes of each lane edge, indexed by `Bound`.
    pub lane_pairs: Vec<[LaneId; 2]>,
    /// Its length along the free span, in lanes.
    pub width: i32,
}

/// The extents of the items on one axis, in quarter lanes.
pub struct AxisIntervals {
    pub clusters: TiVec<ClusterId, Range<i64>>,
    pub lanes: TiVec<LaneId, Range<i64>>,
    pub jog_regions: TiVec<FreeSpanId, Range<i64>>,
}

/// The result of compacting one axis, in lanes.
pub struct AxisSolution {
    /// The translation of each cluster's two sides, indexed by `Bound`.
    pub side_offsets: TiVec<ClusterId, [i32; 2]>,
    /// With `row_align: top`, the coordinate of the top of each cluster's row.
    pub row_tops: TiVec<ClusterId, Option<i32>>,
    /// The coordinate of each port or trunk lane that is perpendicular to the axis; else 0.
    pub lane_coordinates: TiVec<LaneId, i32>,
    pub jog_starts: TiVec<FreeSpanId, i32>,
    pub intervals: AxisIntervals,
}
