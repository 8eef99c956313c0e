//! The metrics that need the end nodes of each edge.

use itertools::Itertools;
use kurbo::{Line, ParamCurve, Point, Vec2};
use railcheck_diagram::geometry::EPSILON;

use crate::analysis::EdgePaths;
use crate::context::Context;

/// The distance along an edge from its end to the point that gives its direction at the node.
const DIRECTION_SAMPLE_PX: f64 = 20.0;
const FULL_TURN_DEGREES: f64 = 360.0;

/// Returns the smallest angle in degrees between two edges of a node, seen from its centre. Of the
/// edges between two nodes only the first counts.
pub(super) fn compute_angular_resolution(context: &Context) -> Option<f64> {
    let paths = context.shared(EdgePaths::new);
    let edges = paths.iter().filter_map(|path| Some((path.end_nodes?, path)));
    let edges = edges.unique_by(|&([from, to], _)| (from.min(to), from.max(to)));
    let angles = edges.flat_map(|([from, to], path)| {
        let start = find_sample_point(path.segments.iter().copied());
        let end = find_sample_point(path.segments.iter().rev().map(Line::reversed));
        [(from, start), (to, end)].map(|(node, point)| {
            (node, (point - context.model[node].center()).atan2().to_degrees())
        })
    });
    let angles_by_node = angles.into_group_map().into_values().filter(|angles| angles.len() > 1);
    let gaps = angles_by_node.flat_map(|mut angles| {
        angles.sort_by(f64::total_cmp);
        angles.push(angles[0] + FULL_TURN_DEGREES);
        angles.into_iter().tuple_windows().map(|(first, second)| second - first)
    });
    gaps.reduce(f64::min)
}

/// Returns the point [`DIRECTION_SAMPLE_PX`] along `segments`, or their end if they are shorter.
fn find_sample_point(segments: impl Iterator<Item = Line>) -> Point {
    let (mut remaining_length, mut point) = (DIRECTION_SAMPLE_PX, Point::ZERO);
    for segment in segments {
        if segment.length() >= remaining_length {
            return segment.eval(remaining_length / segment.length());
        }
        (remaining_length, point) = (remaining_length - segment.length(), segment.p1);
    }
    point
}

/// Returns the fraction of edges that point within 90° of their mean direction, without self-loops.
pub(super) fn compute_flow_fraction(context: &Context) -> Option<f64> {
    let model = context.model;
    let vectors = model
        .edges
        .iter()
        .filter_map(|edge| Some(model[edge.to?].center() - model[edge.from?].center()));
    let directions = vectors.map(Vec2::normalize).filter(|vector| vector.is_finite()).collect_vec();
    let sum: Vec2 = directions.iter().copied().sum();
    compute_mean(directions.iter().map(|direction| f64::from(direction.dot(sum) > EPSILON)))
}

/// Returns the standard deviation of the drawn edge lengths, divided by their mean.
pub(super) fn compute_length_deviation(context: &Context) -> Option<f64> {
    let paths = context.shared(EdgePaths::new);
    let lengths: Vec<f64> =
        paths.iter().map(|path| path.segments.iter().copied().map(Line::length).sum()).collect();
    let mean = compute_mean(lengths.iter().copied())?;
    Some(compute_mean(lengths.iter().map(|length| (length - mean).powi(2)))?.sqrt() / mean)
}

fn compute_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
