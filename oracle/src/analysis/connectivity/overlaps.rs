//! Intervals on which the strokes of two lines coincide.

use std::cell::LazyCell;

use itertools::Itertools;
use kurbo::Line;
use railcheck_diagram::LineId;
use railcheck_diagram::geometry::{
    RTree, clip_parameter_range, compute_segment_bounds, find_coincident_part,
};

use super::expected_model::{MarkerBounds, OwnerMap, compute_stroke_scale, get_expected_model};
use super::stroke_graph::{MIN_STRAIGHT_LENGTH_PX, STORE_COST};
use crate::context::{Context, LOOKUP_COST};
use crate::finding::Finding;

/// Consecutive segments of a stroke are merged up to this relative slope.
const MAX_COLLINEAR_SLOPE: f64 = 0.01;
/// A longer crossing, at the nominal stroke width, is too shallow for a reader to follow.
const MAX_CROSSING_LENGTH_PX: f64 = 20.0;
/// The margin of a finding's bounding box.
const FINDING_MARGIN_PX: f64 = 2.0;
/// The budget steps for one stored overlap.
const OVERLAP_COST: usize = 4 * STORE_COST;

/// A segment on which two lines coincide.
pub(crate) struct Overlap {
    /// Lines of the expected model, in ascending order.
    pub lines: [LineId; 2],
    pub segment: Line,
    /// The length in px that no marker covers.
    pub length: f64,
}

impl Overlap {
    /// Returns a finding with the message "lines A and B `predicate` for N px".
    pub(crate) fn build_finding(&self, context: &Context, predicate: &str) -> Finding {
        let [first, second] = self.lines.map(|line| &get_expected_model(context)[line].id);
        let bounds =
            compute_segment_bounds(self.segment).inflate(FINDING_MARGIN_PX, FINDING_MARGIN_PX);
        let message =
            format!("lines `{first}` and `{second}` {predicate} for {:.0} px", self.length);
        Finding::new(bounds, message).on(first).on(second).amount(self.length)
    }
}

/// Every overlap, sorted by line pair and then by descending length.
pub(crate) struct Overlaps(pub Vec<Overlap>);

impl Overlaps {
    pub(crate) fn new(context: &Context) -> Self {
        let max_distance = context.tolerances.merged_gap * compute_stroke_scale(context);
        let max_crossing_length = MAX_CROSSING_LENGTH_PX * compute_stroke_scale(context);
        let segments = index_straight_segments(context);
        let markers = LazyCell::new(|| index_markers(context));
        let pairs = segments
            .pairs(max_distance)
            .take_while(|_| context.consume_budget(LOOKUP_COST))
            .filter(|[(_, a), (_, b)]| a.0 != b.0);
        let overlaps = pairs.filter_map(|[(_, &(line_a, a)), (_, &(line_b, b))]| {
            let segment = find_coincident_part(a, b, max_distance, max_crossing_length)?;
            let covered_fraction = markers
                .near(compute_segment_bounds(segment))
                .take_while(|_| context.consume_budget(LOOKUP_COST))
                .filter_map(|(marker, ())| clip_parameter_range(segment, marker))
                .map(|range| range.end - range.start)
                .fold(0.0, f64::max);
            context.consume_budget(OVERLAP_COST).then_some(Overlap {
                lines: [line_a.min(line_b), line_a.max(line_b)],
                segment,
                length: segment.length() * (1.0 - covered_fraction),
            })
        });
        let compare_overlaps =
            |a: &Overlap, b: &Overlap| a.lines.cmp(&b.lines).then(b.length.total_cmp(&a.length));
        Self(overlaps.sorted_by(compare_overlaps).collect())
    }
}

/// Merges the collinear segments of each stroke, and indexes those that are not part of a corner.
fn index_straight_segments(context: &Context) -> RTree<(LineId, Line)> {
    let owners = context.shared(OwnerMap::new);
    let segments = context.strokes().iter().map(|(_, stroke)| (stroke.item_index, stroke.line));
    let merged = segments.coalesce(|previous @ (item_a, a), next @ (item_b, b)| {
        let (incoming, outgoing) = (a.p1 - a.p0, b.p1 - b.p0);
        let is_collinear = item_a == item_b
            && a.p1 == b.p0
            && incoming.cross(outgoing).abs() <= incoming.dot(outgoing) * MAX_COLLINEAR_SLOPE;
        if is_collinear { Ok((item_a, Line::new(a.p0, b.p1))) } else { Err((previous, next)) }
    });
    let straight = merged.filter(|(_, segment)| segment.length() >= MIN_STRAIGHT_LENGTH_PX);
    RTree::new(straight.filter_map(|(item_index, segment)| {
        Some((
            compute_segment_bounds(segment),
            (owners.get_line(&context.scene.items[item_index])?, segment),
        ))
    }))
}

fn index_markers(context: &Context) -> RTree<()> {
    RTree::new(context.shared(MarkerBounds::new).0.iter().flatten().map(|&marker| (marker, ())))
}
