//! Chevron placement: evenly spaced along each straight segment, avoiding markers and crossings.

use itertools::Itertools;
use kurbo::{BezPath, Line, ParamCurveNearest, PathSeg, Point, Rect, Shape, Vec2};
use railcheck_diagram::geometry::{RTree, build_square, compute_unit_direction};
use railcheck_layout::GraphGeometry;

use super::writer::build_polyline;

const TARGET_SPACING_PX: f64 = 64.0;
/// The shortest marker-free interval that gets a chevron, in chevron radii.
const MIN_INTERVAL_RADII: f64 = 6.0;
/// The minimum distance from a chevron's centre to a crossing segment, in chevron radii.
const CROSSING_CLEARANCE_RADII: f64 = 2.0;
/// The displacements to try, in order, as fractions of the spacing. If all fail, the chevron is omitted.
const CANDIDATE_SHIFTS: [f64; 3] = [0.0, 0.25, -0.25];
/// Segments whose angle has at most this sine are treated as parallel.
const MAX_PARALLEL_SINE: f64 = 0.1;

/// Spatial indices of the markers and route segments that chevrons avoid.
pub(super) struct ChevronPlacer {
    markers: RTree<()>,
    segments: RTree<Line>,
}

impl ChevronPlacer {
    pub fn new(graph: &GraphGeometry) -> Self {
        let segments = graph.strokes.iter().flat_map(|stroke| stroke.route.segments());
        Self {
            markers: RTree::new(graph.stations.iter().map(|station| (station.marker, ()))),
            segments: RTree::new(segments.map(|segment| (segment.bounding_box(), segment))),
        }
    }

    /// Returns the chevrons of the stroke `path`, one subpath each. `radius` is in px.
    pub fn build_chevrons(&self, path: &BezPath, radius: f64) -> BezPath {
        let mut chevrons = BezPath::new();
        for segment in path.segments() {
            let PathSeg::Line(segment) = segment else { continue };
            let forward = compute_unit_direction(segment) * radius;
            for center in self.find_centers(segment, radius) {
                let (base, normal) = (center - forward, forward.turn_90());
                chevrons.extend(build_polyline([base + normal, center + forward, base - normal]));
            }
        }
        chevrons
    }

    fn find_centers(&self, segment: Line, radius: f64) -> Vec<Point> {
        let direction = compute_unit_direction(segment);
        let project_bounds = |bounds: Rect| {
            let abs_direction = Vec2::new(direction.x.abs(), direction.y.abs());
            let half_extent = (bounds.size() / 2.0).to_vec2().dot(abs_direction);
            let center = (bounds.center() - segment.p0).dot(direction);
            (center - half_extent, center + half_extent)
        };
        let marker_intervals = self
            .markers
            .near(segment.bounding_box())
            .map(|(bounds, ())| project_bounds(bounds))
            .sorted_by(|a, b| a.0.total_cmp(&b.0));
        let length = segment.length();
        let free_intervals = itertools::chain!([(0.0, 0.0)], marker_intervals, [(length, length)])
            .tuple_windows()
            .map(|((_, start), (end, _))| (start, end))
            .filter(|(start, end)| end - start >= MIN_INTERVAL_RADII * radius);
        let clearance = CROSSING_CLEARANCE_RADII * radius;
        let mut centers = Vec::new();
        for (start, end) in free_intervals {
            let spacing = (end - start) / ((end - start) / TARGET_SPACING_PX).round().max(1.0);
            let offsets = (0..).map(|index| start + spacing * (f64::from(index) + 0.5));
            centers.extend(offsets.take_while(|&offset| offset < end).filter_map(|offset| {
                let candidates = CANDIDATE_SHIFTS
                    .map(|shift| segment.p0 + direction * (offset + shift * spacing));
                candidates
                    .into_iter()
                    .find(|&point| !self.has_crossing(point, direction, clearance))
            }));
        }
        centers
    }

    /// Whether a segment that is not parallel to `direction` is within `clearance` px of `point`.
    fn has_crossing(&self, point: Point, direction: Vec2, clearance: f64) -> bool {
        self.segments.near(build_square(point, clearance)).any(|(_, &segment)| {
            compute_unit_direction(segment).cross(direction).abs() > MAX_PARALLEL_SINE
                && segment.nearest(point, 0.0).distance_sq < clearance * clearance
        })
    }
}

#[test]
fn chevron_is_displaced_by_a_crossing_but_not_by_a_parallel_lane() {
    let find_centers = |other: Line| {
        let segments = RTree::new([(other.bounding_box(), other)]);
        let placer = ChevronPlacer { markers: RTree::new([]), segments };
        placer.find_centers(Line::new((0.0, 0.0), (64.0, 0.0)), 4.0)
    };
    assert_eq!(find_centers(Line::new((0.0, 4.0), (64.0, 4.0))), [Point::new(32.0, 0.0)]);
    assert_eq!(find_centers(Line::new((30.0, -9.0), (30.0, 9.0))), [Point::new(48.0, 0.0)]);
}
