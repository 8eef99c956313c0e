//! Splits routes into strokes, so that a segment which several edges of a line share is drawn once.

use kurbo::{Point, Vec2};
use railcheck_diagram::{Route, Waypoint};
use rustc_hash::{FxHashMap, FxHashSet};

use super::corners::{CornerId, DIRECTION_RESOLUTION, POSITION_RESOLUTION, quantise_vector};
use crate::geometry::Stroke;
use crate::map::LineId;
use crate::util::interval_map::IntervalMap;
use crate::util::numeric::round_to_i32;

/// A longer gap starts a new stroke.
const MAX_JOIN_GAP_PX: f64 = 0.1;
/// An uncovered interval up to this many steps of [`POSITION_RESOLUTION`] is rounding error.
const MAX_IGNORED_STEP_COUNT: i64 = 2;
/// Quantisation steps per px of a straight line's distance from the origin.
const OFFSET_RESOLUTION: f64 = 2.0;
/// In those steps: keeps distances that are exactly between two steps from rounding either way.
const OFFSET_ROUNDING_BIAS: f64 = 0.01;

/// A directed infinite straight line, for one metro line.
#[derive(PartialEq, Eq, Hash)]
struct SupportLine {
    line: LineId,
    direction: [i32; 2],
    offset: i32,
}

#[derive(Default)]
pub struct StrokeBuilder {
    pub strokes: Vec<Stroke>,
    covered_intervals: FxHashMap<SupportLine, IntervalMap<()>>,
    covered_corners: FxHashSet<(LineId, CornerId)>,
    /// The unfinished stroke.
    waypoints: Vec<Waypoint>,
}

impl StrokeBuilder {
    /// Adds the parts of `route` that no earlier route of `line` covers.
    pub fn add_route(&mut self, line: LineId, route: &Route, corners: &[CornerId], chevrons: bool) {
        for (index, segment) in route.segments().enumerate() {
            let direction = (segment.p1 - segment.p0).normalize();
            let start = segment.p0 + direction * route.compute_tangent_length(index);
            let end = segment.p1 - direction * route.compute_tangent_length(index + 1);
            let mut current_point = start;
            for [part_start, part_end] in self.cover_segment(line, start, end, direction) {
                if part_start.distance(current_point) > MAX_JOIN_GAP_PX {
                    self.finish_stroke(line, chevrons);
                }
                self.extend_stroke(part_start, part_end);
                current_point = part_end;
            }
            let is_new_corner = corners
                .get(index)
                .is_some_and(|&corner| self.covered_corners.insert((line, corner)));
            if current_point.distance(end) > MAX_JOIN_GAP_PX || !is_new_corner {
                self.finish_stroke(line, chevrons);
            }
            if is_new_corner {
                let corner = route.0[index + 1];
                self.extend_stroke(end, corner.position);
                self.waypoints.pop();
                let tangent = (route.0[index + 2].position - corner.position).normalize()
                    * route.compute_tangent_length(index + 1);
                self.waypoints.extend([
                    corner,
                    Waypoint { position: corner.position + tangent, radius: 0.0 },
                ]);
            }
        }
    }

    fn finish_stroke(&mut self, line: LineId, chevrons: bool) {
        let waypoints = std::mem::take(&mut self.waypoints);
        self.strokes.extend((waypoints.len() > 1).then_some(Stroke {
            line,
            route: Route(waypoints),
            chevrons,
        }));
    }

    /// Extends the last segment of the unfinished stroke to `end`, or starts a stroke at `start`.
    fn extend_stroke(&mut self, start: Point, end: Point) {
        if self.waypoints.pop().is_none() {
            self.waypoints.push(Waypoint { position: start, radius: 0.0 });
        }
        self.waypoints.push(Waypoint { position: end, radius: 0.0 });
    }

    /// Marks the segment from `start` to `end` as covered, and returns the parts that were not.
    fn cover_segment(
        &mut self,
        line: LineId,
        start: Point,
        end: Point,
        direction: Vec2,
    ) -> Vec<[Point; 2]> {
        let key = SupportLine {
            line,
            direction: quantise_vector(direction, DIRECTION_RESOLUTION),
            offset: round_to_i32(
                direction.cross(start.to_vec2()) * OFFSET_RESOLUTION + OFFSET_ROUNDING_BIAS,
            ),
        };
        let to_step = |point: Point| {
            i64::from(round_to_i32(point.to_vec2().dot(direction) * POSITION_RESOLUTION))
        };
        let interval = to_step(start)..to_step(end);
        let to_point = |step: i64| {
            start
                + direction * f64::from(i32::try_from(step - interval.start).unwrap_or(0))
                    / POSITION_RESOLUTION
        };
        let covered = self.covered_intervals.entry(key).or_default();
        let (mut parts, mut part_end) = (Vec::new(), interval.end);
        for (overlap, ()) in
            covered.find_overlaps(interval.clone()).chain([(interval.start..interval.start, ())])
        {
            if part_end - overlap.end > MAX_IGNORED_STEP_COUNT {
                parts.push([
                    to_point(overlap.end),
                    if part_end == interval.end { end } else { to_point(part_end) },
                ]);
            }
            part_end = overlap.start;
        }
        covered.insert(interval, ());
        parts.reverse();
        parts
    }
}
