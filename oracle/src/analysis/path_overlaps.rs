//! Intervals on which two edge paths, or two parts of one, coincide or are close and parallel.

use std::collections::BTreeMap;

use kurbo::{Line, Rect};
use railcheck_diagram::geometry::{RTree, compute_segment_bounds, find_coincident_part};

use super::edge_paths::{EdgePath, EdgePaths};
use crate::context::Context;

/// The union of some segments.
#[derive(Default, Clone, Copy)]
pub(crate) struct Extent {
    /// The sum of their lengths, in px.
    pub length: f64,
    pub bounds: Rect,
}

impl Extent {
    pub(crate) fn add(&mut self, segment: Line) {
        let bounds = compute_segment_bounds(segment);
        self.bounds = if self.length > 0.0 { self.bounds.union(bounds) } else { bounds };
        self.length += segment.length();
    }
}

/// The parts of two paths that are near each other.
#[derive(Default)]
pub(crate) struct PathOverlap {
    /// The part that is closer than the `merged_gap` tolerance.
    pub merged: Extent,
    /// The length of the part of `merged` on which both paths are straight, in px.
    pub straight_length: f64,
    /// The straight part that is closer than the `edge_gap` tolerance, and is not merged.
    pub close: Extent,
}

/// The segments of all paths, each with an index into [`EdgePaths`] and whether it is straight.
pub(crate) struct PathSegments(pub RTree<(usize, Line, bool)>);

impl PathSegments {
    pub(crate) fn new(context: &Context) -> Self {
        let paths = context.shared(EdgePaths::new);
        Self(RTree::new(paths.iter().enumerate().flat_map(|(index, path)| {
            path.iter_from_end(0).map(move |(segment, is_straight)| {
                (compute_segment_bounds(segment), (index, segment, is_straight))
            })
        })))
    }
}

/// The overlaps by pair of indices into [`EdgePaths`], in ascending order. Two paths that share a
/// trunk from one attachment point have none.
pub(crate) struct PathOverlaps(pub BTreeMap<[usize; 2], PathOverlap>);

/// The cost of comparing two segments, in work budget steps.
const PAIR_COST: usize = 4;
/// The cost of storing one overlap, in work budget steps.
const OVERLAP_COST: usize = 200;

impl PathOverlaps {
    pub(crate) fn new(context: &Context) -> Self {
        let (paths, segments) = (context.shared(EdgePaths::new), context.shared(PathSegments::new));
        let (merged_gap, close_gap) = (context.tolerances.merged_gap, context.tolerances.edge_gap);
        let mut overlaps = BTreeMap::<_, PathOverlap>::new();
        let pairs = segments.0.pairs(merged_gap.max(close_gap));
        for [(_, first), (_, second)] in pairs.take_while(|_| context.consume_budget(PAIR_COST)) {
            let (key, is_straight) = ([first.0, second.0], first.2 && second.2);
            let is_exempt = if first.0 == second.0 {
                !is_straight
            } else {
                shares_trunk(&paths[first.0], &paths[second.0])
            };
            if is_exempt {
                continue;
            }
            let find_part = |gap| find_coincident_part(first.1, second.1, gap, f64::INFINITY);
            if let Some(part) = find_part(merged_gap) {
                context.consume_budget(OVERLAP_COST);
                let overlap = overlaps.entry(key).or_default();
                overlap.merged.add(part);
                overlap.straight_length += if is_straight { part.length() } else { 0.0 };
            } else if let Some(part) = find_part(close_gap).filter(|_| is_straight) {
                context.consume_budget(OVERLAP_COST);
                overlaps.entry(key).or_default().close.add(part);
            }
        }
        Self(overlaps)
    }
}

/// Returns whether the paths fan out from one point or fan in to one point.
fn shares_trunk(first: &EdgePath, second: &EdgePath) -> bool {
    let [source, target] = [0, 1].map(|end| first.ends[end].coincides_with(&second.ends[end]));
    source != target
}
