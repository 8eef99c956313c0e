//! Detects bridges: gaps in a stroke through which other strokes pass.

use itertools::Itertools;
use kurbo::{Line, Rect};
use railcheck_diagram::geometry::{
    RTree, clip_parameter_range, compute_segment_bounds, intersect_segments,
};
use railcheck_diagram::{NodeId, NodeKind};

use super::expected_model::compute_stroke_scale;
use super::stroke_graph::Endpoint;
use crate::context::{Context, LOOKUP_COST};

/// The search distance for the opposite end of a bridge.
const MAX_BRIDGE_LENGTH_PX: f64 = 250.0;
/// The margin of the search box, for a bridge in a curve.
const SEARCH_MARGIN_PX: f64 = 10.0;
/// The smallest cosine of the angle between a gap and the direction of each endpoint.
const MIN_FACING_COSINE: f64 = 0.9;

/// Returns, for each of `endpoints`, the index of the endpoint at the opposite end of its bridge.
pub(super) fn match_bridge_ends(context: &Context, endpoints: &[Endpoint]) -> Vec<Option<usize>> {
    let bounds = endpoints.iter().map(|end| Rect::from_points(end.position, end.position));
    let tree = RTree::new(bounds.zip(0..));
    let contact_distance = context.tolerances.strokes_touch * compute_stroke_scale(context);
    let find_opposite_end = |&start: &Endpoint| {
        let Endpoint { position, direction, .. } = start;
        let query = Rect::from_points(position, position + direction * MAX_BRIDGE_LENGTH_PX);
        let distance_to = |index: usize| position.distance(endpoints[index].position);
        let nearest_index = tree
            .near(query.inflate(SEARCH_MARGIN_PX, SEARCH_MARGIN_PX))
            .take_while(|_| context.consume_budget(LOOKUP_COST))
            .map(|(_, &index)| index)
            .filter(|&index| is_facing(start, endpoints[index], contact_distance))
            .min_by(|&a, &b| distance_to(a).total_cmp(&distance_to(b)))?;
        let gap = Line::new(position, endpoints[nearest_index].position);
        is_bridge(context, gap).then_some(nearest_index)
    };
    endpoints.iter().map(find_opposite_end).collect()
}

/// Whether two endpoints of one line point at each other.
fn is_facing(start: Endpoint, end: Endpoint, contact_distance: f64) -> bool {
    let gap = end.position - start.position;
    // The allowed lateral offset excludes the adjacent lane, and grows with the curvature.
    let max_offset =
        contact_distance + start.direction.cross(end.direction).abs() * gap.length() / 2.0;
    end.line == start.line
        && gap.dot(start.direction).min(-gap.dot(end.direction)) > MIN_FACING_COSINE * gap.length()
        && gap.cross((start.direction - end.direction).normalize()).abs() <= max_offset
}

/// Whether strokes cross `gap` at intervals of at most the `bridge_gap` tolerance.
fn is_bridge(context: &Context, gap: Line) -> bool {
    // A merge before a station and a fork after it also face each other.
    let is_visible = |node: NodeId| context.model[node].kind != NodeKind::Hidden;
    let crosses_station = (context.nodes().near(compute_segment_bounds(gap)))
        .take_while(|_| context.consume_budget(LOOKUP_COST))
        .any(|(marker, &node)| is_visible(node) && clip_parameter_range(gap, marker).is_some());
    if crosses_station {
        return false;
    }
    let offsets = (context.strokes().near(compute_segment_bounds(gap)))
        .take_while(|_| context.consume_budget(LOOKUP_COST))
        .filter_map(|(_, stroke)| Some(intersect_segments(stroke.line, gap)?.point))
        .chain([gap.p0, gap.p1])
        .map(|point| point.distance(gap.p0))
        .sorted_by(f64::total_cmp)
        .collect_vec();
    let max_interval = context.tolerances.bridge_gap * compute_stroke_scale(context).max(1.0);
    offsets.len() > 2 && offsets.iter().tuple_windows().all(|(a, b)| b - a <= max_interval)
}
