//! Joins the strokes of one edge into a single polyline.

use kurbo::{BezPath, Line, ParamCurve, PathSeg, Point, Shape};
use railcheck_diagram::geometry::{
    EPSILON, compute_segment_distance, compute_unit_direction, flatten_path, has_same_direction,
};

/// The maximum gap at which a subpath continues another in any direction, in px.
const MAX_JOINT_GAP_PX: f64 = 4.0;
/// The maximum gap between two separate strokes of one edge, in px. That within a stroke, as a
/// mask leaves behind a label, has no limit.
const MAX_STROKE_GAP_PX: f64 = 120.0;
/// The minimum cosine between a gap and the segments beside it. A gap may hide a corner, but the
/// second stroke of a sketch style starts backward.
const MIN_BRIDGE_COSINE: f64 = -0.3;
/// The cosine below which a stroke runs back over another, and so does not continue it.
const MAX_REVERSAL_COSINE: f64 = -0.9;
/// The maximum distance from its chord at which a Bézier segment counts as straight, in px.
const MAX_STRAIGHT_DEVIATION_PX: f64 = 0.05;
/// The number of unconnected chains that are kept for one edge.
const MAX_CHAIN_COUNT: usize = 16;
/// The number of a chain's last segments that are compared with the start of the next stroke.
const MAX_LOOKBACK_SEGMENT_COUNT: usize = 64;

/// A connected sequence of segments.
#[derive(Default)]
pub(super) struct Chain {
    pub segments: Vec<Line>,
    /// For each segment, whether it is drawn straight and does not approximate a curve.
    pub is_straight: Vec<bool>,
}

impl Chain {
    fn push(&mut self, segment: Line, is_straight: bool) {
        if segment.length() <= EPSILON {
            return;
        }
        match self.segments.last_mut().zip(self.is_straight.last()) {
            Some((previous, true)) if is_straight && has_same_direction(*previous, segment) => {
                previous.p1 = segment.p1;
            }
            _ => {
                self.segments.push(segment);
                self.is_straight.push(is_straight);
            }
        }
    }

    /// Returns the gap to `next`, if `next` continues this chain.
    fn find_bridge(&self, next: &Self, max_gap: f64) -> Option<Line> {
        let (&last, &first) = self.segments.last().zip(next.segments.first())?;
        let bridge = Line::new(last.p1, first.p0);
        let is_aligned = |segment| {
            compute_unit_direction(bridge).dot(compute_unit_direction(segment)) > MIN_BRIDGE_COSINE
        };
        let is_reversal =
            compute_unit_direction(last).dot(compute_unit_direction(first)) < MAX_REVERSAL_COSINE;
        // A symbol on the route, such as a socket, starts beside an earlier segment.
        let is_beside_route = || {
            let mut recent_segments = self.segments.iter().rev().take(MAX_LOOKBACK_SEGMENT_COUNT);
            recent_segments
                .any(|&segment| compute_segment_distance(segment, first.p0) < bridge.length() / 2.0)
        };
        (bridge.length() <= MAX_JOINT_GAP_PX && !is_reversal
            || bridge.length() <= max_gap
                && is_aligned(last)
                && is_aligned(first)
                && !is_beside_route())
        .then_some(bridge)
    }

    fn append(&mut self, bridge: Line, next: Self) {
        let is_collinear =
            self.segments.last().is_some_and(|&last| has_same_direction(last, bridge));
        self.push(bridge, is_collinear);
        for (segment, is_straight) in next.segments.into_iter().zip(next.is_straight) {
            self.push(segment, is_straight);
        }
    }

    pub fn reverse(&mut self) {
        self.segments = self.segments.iter().rev().map(Line::reversed).collect();
        self.is_straight.reverse();
    }

    fn measure_length(&self) -> f64 {
        self.segments.iter().map(|segment| segment.length()).sum()
    }

    /// Returns the first and the last point, unless the chain is empty.
    pub fn find_endpoints(&self) -> Option<[Point; 2]> {
        Some([self.segments.first()?.p0, self.segments.last()?.p1])
    }
}

/// Returns the longest chain that `strokes` form, and the endpoints of the other chains. Those are
/// the second stroke of a sketch style, or arrowheads that are drawn as lines.
pub(super) fn trace_strokes<'a>(
    strokes: impl Iterator<Item = &'a BezPath>,
) -> Option<(Chain, Vec<Point>)> {
    let mut chains: Vec<Chain> = Vec::new();
    let strokes = strokes.filter(|path| path.is_finite());
    for (index, subpath) in strokes.flat_map(|path| split_subpaths(path).into_iter().enumerate()) {
        let max_gap = if index == 0 { MAX_STROKE_GAP_PX } else { f64::INFINITY };
        let continued = chains
            .iter_mut()
            .find_map(|chain| Some((chain.find_bridge(&subpath, max_gap)?, chain)));
        if let Some((bridge, chain)) = continued {
            chain.append(bridge, subpath);
        } else if chains.len() < MAX_CHAIN_COUNT && !subpath.segments.is_empty() {
            chains.push(subpath);
        }
    }
    chains.sort_by(|a, b| a.measure_length().total_cmp(&b.measure_length()));
    let longest = chains.pop()?;
    Some((longest, chains.iter().filter_map(Chain::find_endpoints).flatten().collect()))
}

fn split_subpaths(path: &BezPath) -> Vec<Chain> {
    let mut subpaths = Vec::new();
    let (mut current, mut current_point) = (Chain::default(), None);
    for segment in path.segments() {
        if current_point.replace(segment.end()).is_some_and(|point| point != segment.start()) {
            subpaths.push(std::mem::take(&mut current));
        }
        let (chord, cubic) = (Line::new(segment.start(), segment.end()), segment.to_cubic());
        let is_on_chord =
            |point| compute_segment_distance(chord, point) <= MAX_STRAIGHT_DEVIATION_PX;
        if matches!(segment, PathSeg::Line(_)) || is_on_chord(cubic.p1) && is_on_chord(cubic.p2) {
            current.push(chord, true);
        } else {
            flatten_path(&segment.into_path(0.0), |line| current.push(line, false));
        }
    }
    subpaths.push(current);
    subpaths
}
