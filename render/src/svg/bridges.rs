//! Bridges: where a metro line crosses itself, a gap in the lower stroke distinguishes the
//! crossing from a junction.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use kurbo::{BezPath, Line, ParamCurveNearest, PathEl, Point, Rect, Shape, Vec2};
use railcheck_diagram::geometry::{
    RTree, build_square, compute_unit_direction, intersect_segments,
};
use railcheck_layout::Style;
use railcheck_layout::map::LineId;

/// The sine of 35°. At a smaller crossing angle, the upper stroke does not fit in the gap.
const MIN_CROSSING_SINE: f64 = 0.57;
/// How far a gap extends past each side of the upper stroke, at a `stroke_scale` of 1.
const GAP_CLEARANCE_PX: f64 = 3.5;
/// The minimum distance from a crossing to a branch or a third stroke, in gap radii.
const ISOLATION_DISTANCE_RADII: f64 = 3.0;
/// The minimum distance from a crossing to either end of the lower segment, in gap radii.
const MIN_ENDPOINT_DISTANCE_RADII: f64 = 1.5;
/// The element index difference between two segments that a corner curve joins.
const ADJACENT_ELEMENT_STEP: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SegmentId {
    path_index: usize,
    /// The index of the `LineTo` element that ends the segment.
    element_index: usize,
}

/// A straight segment of a stroke.
struct Segment {
    id: SegmentId,
    metro_line: LineId,
    geometry: Line,
    direction: Vec2,
}

/// An interval to remove from a segment.
struct Gap {
    /// The distance from the segment's start to the gap's centre, in px.
    offset: f64,
    interval: Line,
}

impl Segment {
    /// Returns the distance from `point`, which is on the segment, to the nearer endpoint.
    fn measure_endpoint_distance(&self, point: Point) -> f64 {
        let offset = (point - self.geometry.p0).dot(self.direction);
        offset.min(self.geometry.length() - offset)
    }

    /// Whether `other` is this segment, or its predecessor or successor in the same path.
    fn is_adjacent_to(&self, other: &Self) -> bool {
        self.id.path_index == other.id.path_index
            && self.id.element_index.abs_diff(other.id.element_index) <= ADJACENT_ELEMENT_STEP
    }

    /// Returns the crossing point, if the sine of the angle exceeds [`MIN_CROSSING_SINE`].
    fn find_steep_crossing(&self, other: &Self) -> Option<Point> {
        let point = intersect_segments(self.geometry, other.geometry)?.point;
        let is_steep = self.direction.cross(other.direction).abs() > MIN_CROSSING_SINE;
        let is_interior = |segment: &Self| segment.measure_endpoint_distance(point) > 0.0;
        (is_steep && is_interior(self) && is_interior(other)).then_some(point)
    }
}

/// Cuts the gaps out of `paths`, starting a new subpath after each. `lines[i]` is the metro line
/// of `paths[i]`.
pub(super) fn insert_gaps(
    mut paths: Vec<BezPath>,
    lines: &[LineId],
    style: &Style,
) -> Vec<BezPath> {
    let gap_radius = style.stroke_width / 2.0 + GAP_CLEARANCE_PX * style.stroke_scale;
    // Reverse order keeps the element indices of the remaining segments valid.
    for (id, mut gaps) in find_gaps(&paths, lines, gap_radius).into_iter().rev() {
        gaps.sort_by(|a, b| a.offset.total_cmp(&b.offset));
        let gap_elements = gaps
            .iter()
            .flat_map(|gap| [PathEl::LineTo(gap.interval.p0), PathEl::MoveTo(gap.interval.p1)]);
        let mut elements = std::mem::take(&mut paths[id.path_index]).into_elements();
        elements.splice(id.element_index..id.element_index, gap_elements);
        paths[id.path_index] = BezPath::from_vec(elements);
    }
    paths
}

/// Returns the gaps of each segment. A crossing in a corner, or near a branch or a third stroke,
/// gets none, because a gap there would look like a disconnected line.
fn find_gaps(
    paths: &[BezPath],
    lines: &[LineId],
    gap_radius: f64,
) -> BTreeMap<SegmentId, Vec<Gap>> {
    let segments = RTree::new(
        iter_segments(paths, lines).map(|segment| (segment.geometry.bounding_box(), segment)),
    );
    let endpoints = LazyCell::new(|| index_endpoints(paths, lines));
    let isolation_distance = ISOLATION_DISTANCE_RADII * gap_radius;
    let mut gaps: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let pairs = segments.pairs(0.0).map(|[(_, first), (_, second)]| (first, second));
    for (first, second) in pairs.filter(|(first, second)| first.metro_line == second.metro_line) {
        let Some(point) = first.find_steep_crossing(second) else { continue };
        let query = build_square(point, isolation_distance);
        let is_third_stroke = |segment: &Segment| {
            segment.metro_line == first.metro_line
                && !first.is_adjacent_to(segment)
                && !second.is_adjacent_to(segment)
                && segment.geometry.nearest(point, 0.0).distance_sq < isolation_distance.powi(2)
        };
        if endpoints.near(query).any(|(_, &line)| line == first.metro_line)
            || segments.near(query).any(|(_, segment)| is_third_stroke(segment))
        {
            continue;
        }
        // The more vertical segment is preferred as the lower one.
        let is_first_steeper = first.direction.y.abs() > second.direction.y.abs();
        let candidates = if is_first_steeper { [first, second] } else { [second, first] };
        let Some(lower) = candidates.into_iter().find(|segment| {
            segment.measure_endpoint_distance(point) > MIN_ENDPOINT_DISTANCE_RADII * gap_radius
        }) else {
            continue;
        };
        let half_gap = lower.direction * gap_radius;
        gaps.entry(lower.id).or_default().push(Gap {
            offset: point.distance(lower.geometry.p0),
            interval: Line::new(point - half_gap, point + half_gap),
        });
    }
    gaps
}

/// Iterates over the straight segments of `paths` that have a non-zero length.
fn iter_segments(paths: &[BezPath], lines: &[LineId]) -> impl Iterator<Item = Segment> {
    paths.iter().zip(lines).enumerate().flat_map(|(path_index, (path, &metro_line))| {
        path.elements().windows(2).zip(1..).filter_map(move |(pair, element_index)| {
            let PathEl::LineTo(end) = pair[1] else { return None };
            let geometry = Line::new(pair[0].end_point()?, end);
            let (id, direction) =
                (SegmentId { path_index, element_index }, compute_unit_direction(geometry));
            direction.is_finite().then_some(Segment { id, metro_line, geometry, direction })
        })
    })
}

/// Indexes the first and last point of each path, with its metro line.
fn index_endpoints(paths: &[BezPath], lines: &[LineId]) -> RTree<LineId> {
    RTree::new(paths.iter().zip(lines).flat_map(|(path, &line)| {
        let elements = [path.elements().first(), path.elements().last()].into_iter().flatten();
        let endpoints = elements.filter_map(PathEl::end_point);
        endpoints.map(move |point| (Rect::from_points(point, point), line))
    }))
}

#[cfg(test)]
mod tests {
    use railcheck_diagram::xml::format_path;
    use railcheck_layout::map::Options;
    use rstest::rstest;

    use super::*;
    use crate::svg::writer::build_polyline;

    /// A line index and two endpoints.
    type Stroke = (usize, [(f64, f64); 2]);

    const HORIZONTAL: Stroke = (0, [(0.0, 50.0), (100.0, 50.0)]);
    const VERTICAL: Stroke = (0, [(50.0, 0.0), (50.0, 100.0)]);

    fn render_path_data(strokes: &[Stroke]) -> Vec<String> {
        let (lines, paths): (Vec<_>, Vec<_>) =
            strokes.iter().map(|&(line, points)| (LineId(line), build_polyline(points))).unzip();
        let style = Style::new(&Options::default());
        insert_gaps(paths, &lines, &style).into_iter().map(format_path).collect()
    }

    #[test]
    fn steeper_stroke_has_a_gap_at_each_crossing() {
        let paths = render_path_data(&[HORIZONTAL, VERTICAL, (0, [(0.0, 20.0), (100.0, 20.0)])]);
        let expected_vertical = "M50,0 L50,15 M50,25 L50,45 M50,55 L50,100";
        assert_eq!(paths, ["M0,50 L100,50", expected_vertical, "M0,20 L100,20"]);
    }

    #[rstest]
    #[case::different_line(&[(1, VERTICAL.1)])]
    #[case::junction(&[(0, [(50.0, 50.0), (50.0, 100.0)])])]
    #[case::shallow_crossing(&[(0, [(0.0, 20.0), (100.0, 80.0)])])]
    #[case::near_branch(&[VERTICAL, (0, [(50.0, 60.0), (90.0, 95.0)])])]
    #[case::near_third_stroke(&[VERTICAL, (0, [(0.0, 54.0), (100.0, 54.0)])])]
    fn ambiguous_gap_is_omitted(#[case] other_strokes: &[Stroke]) {
        let paths = render_path_data(&[&[HORIZONTAL], other_strokes].concat());
        assert_eq!(paths.concat().matches(" M").count(), 0);
    }
}
