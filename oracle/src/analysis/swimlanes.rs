//! Groups that tile the diagram as lanes.

use kurbo::{Axis, Rect};
use railcheck_diagram::GroupId;
use railcheck_diagram::geometry::compute_axis_overlap;

use crate::context::Context;

/// The maximum gap between two swimlanes, and the maximum difference of their extents, in px.
const MAX_LANE_GAP_PX: f64 = 2.0;
/// The maximum gap between two swimlanes or tiers of a hand-drawn SVG, in px.
const MAX_MANUAL_LANE_GAP_PX: f64 = 60.0;

/// Returns whether an adjacent group has the same extent on one axis, as in a stack of lanes.
pub(crate) fn is_swimlane(context: &Context, group: GroupId, bounds: Rect) -> bool {
    let max_gap =
        if context.profile.is_manual() { MAX_MANUAL_LANE_GAP_PX } else { MAX_LANE_GAP_PX };
    let mut neighbors = context.charge_lookups(context.groups().near(bounds.inset(max_gap)));
    context.profile.has_separate_edges
        && neighbors.any(|(other_bounds, &other)| {
            [Axis::Horizontal, Axis::Vertical].into_iter().any(|axis| {
                let extent = bounds.union(other_bounds).size().get_coord(axis);
                other != group
                    && extent - compute_axis_overlap(bounds, other_bounds, axis) <= MAX_LANE_GAP_PX
                    && compute_axis_overlap(bounds, other_bounds, axis.cross()) <= MAX_LANE_GAP_PX
            })
        })
}
