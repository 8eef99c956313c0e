//! Provisional x intervals for the first compaction, in the order of the routing grid.

use super::model::{AxisIntervals, Input};
use crate::phases::channel_routing::trunks::ChannelItem;
use crate::phases::layered_graph::{Lane, NodeKind};

/// The width of a grid column, in quarter lanes. Half of it exceeds any `i32` rank of tracks.
const COLUMN_WIDTH: i64 = 1 << 40;
/// The distance between consecutive tracks, in quarter lanes. It exceeds the items' margins.
const TRACK_PITCH: i64 = 32;

pub fn compute_x_intervals(input: &Input) -> AxisIntervals {
    let Input { grid, routing, trunk_routing, layered, tracks, .. } = *input;
    let get_cell_interval = |first: i32, last: i32| {
        i64::from(first) * COLUMN_WIDTH..i64::from(last) * COLUMN_WIDTH + COLUMN_WIDTH / 2
    };
    let get_track_interval = |channel: i32, item: ChannelItem| {
        let x = i64::from(channel) * COLUMN_WIDTH
            + TRACK_PITCH * i64::from(tracks.ranks[trunk_routing.get_item_id(item)]);
        x..x
    };
    let get_lane_interval = |lane: &Lane| match layered.nodes[lane.node].kind {
        NodeKind::Port(port) | NodeKind::CrossAxisPort(port) => {
            get_cell_interval(routing.ports[port].point.x, routing.ports[port].point.x)
        }
        NodeKind::Trunk(trunk) => {
            get_track_interval(trunk_routing.trunks[trunk].channel, ChannelItem::Trunk(trunk))
        }
        _ => 0..0,
    };
    let corners = grid.placements.iter().map(|placement| placement.corners);
    AxisIntervals {
        clusters: corners.map(|[min, max]| get_cell_interval(min.x, max.x)).collect(),
        lanes: layered.lanes.iter().map(get_lane_interval).collect(),
        jog_regions: (routing.free_spans.iter_enumerated())
            .map(|(id, span)| get_track_interval(span.jog_point.x, ChannelItem::JogRegion(id)))
            .collect(),
    }
}
