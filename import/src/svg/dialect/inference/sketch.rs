//! Normalises strokes that have several subpaths, so that each item is one line or one outline.
//!
//! Rough.js, which Excalidraw and the sketch styles of other tools use, draws each segment twice,
//! with random offsets, and fills a shape with parallel strokes.

use kurbo::{BezPath, ParamCurve, ParamCurveNearest, PathEl, Point, Shape};
use railcheck_diagram::{Geometry, Rgba, Role, SchemeColors};

use crate::svg::display_list::DisplayItem;

/// The largest offset between the two passes of a sketched segment.
const MAX_JITTER_PX: f64 = 8.0;
/// The largest gap at which subpaths that are not sketched continue each other.
const MAX_JOINT_GAP_PX: f64 = 0.5;
/// The number of preceding subpaths in which the first pass of a segment is searched.
const DUPLICATE_LOOKBEHIND: usize = 3;
/// A stroke with more subpaths is a texture.
const MAX_SUBPATH_COUNT: usize = 256;
/// A subpath with more path elements is not compared with others.
const MAX_COMPARED_ELEMENT_COUNT: usize = 512;
/// A sketched stroke with at least this many separate lines is a hachure fill.
const MIN_HACHURE_LINE_COUNT: usize = 4;
/// The largest gap in a sketched outline, as a fraction of its perimeter.
const MAX_OUTLINE_GAP_RATIO: f64 = 0.12;
/// The smallest area of a sketched outline, as a fraction of its bounding box.
const MIN_OUTLINE_AREA_RATIO: f64 = 0.35;
/// The smallest cosine of the angle at which a line continues after a gap that a mask cut.
const MIN_CONTINUATION_COSINE: f64 = 0.9;
const ACCURACY_PX: f64 = 0.1;

const TRANSPARENT: SchemeColors = SchemeColors { light: Rgba([0; 4]), dark: Rgba([0; 4]) };

/// Replaces each stroke without a role by one item for each line or outline that it draws.
pub(super) fn normalise_strokes<'a>(items: &[DisplayItem<'a>]) -> Vec<DisplayItem<'a>> {
    let mut normalised = Vec::with_capacity(items.len());
    for original in items {
        let mut display_item = DisplayItem { item: original.item.clone(), ..*original };
        let (Role::Unknown, Geometry::Stroke { path, width }) =
            (display_item.item.role, &display_item.item.geometry)
        else {
            normalised.push(display_item);
            continue;
        };
        let (width, subpath_count) = (*width, path.subpaths().count());
        if subpath_count == 1 {
            normalised.push(display_item);
            continue;
        }
        let lines = (subpath_count <= MAX_SUBPATH_COUNT).then(|| extract_lines(path));
        let Some((lines, is_sketch)) =
            lines.filter(|(lines, is_sketch)| !is_sketch || lines.len() < MIN_HACHURE_LINE_COUNT)
        else {
            display_item.item.role = Role::Decoration;
            normalised.push(display_item);
            continue;
        };
        display_item.item.geometry = Geometry::Stroke { path: BezPath::new(), width };
        for mut path in lines {
            let mut item = display_item.item.clone();
            if is_outline(&path, is_sketch) {
                path.close_path();
                item.geometry = Geometry::Shape { path, outline_width: width };
                item.colors = Some(TRANSPARENT);
            } else {
                item.geometry = Geometry::Stroke { path, width };
            }
            normalised.push(DisplayItem { item, ..display_item });
        }
    }
    normalised
}

/// Returns the separate lines of `path`, and whether it draws its segments twice.
fn extract_lines(path: &BezPath) -> (Vec<BezPath>, bool) {
    let subpaths = path.subpaths().filter(|subpath| subpath.len() > 1);
    let (mut first_passes, mut duplicate_count) = (Vec::<BezPath>::new(), 0);
    for subpath in subpaths.map(|subpath| BezPath::from_vec(subpath.to_vec())) {
        let mut candidates = first_passes.iter().rev().take(DUPLICATE_LOOKBEHIND);
        if candidates.any(|first_pass| is_second_pass(&subpath, first_pass)) {
            duplicate_count += 1;
        } else {
            first_passes.push(subpath);
        }
    }
    let is_sketch = duplicate_count > 0 && 3 * duplicate_count >= first_passes.len();
    let max_gap = if is_sketch { MAX_JITTER_PX } else { MAX_JOINT_GAP_PX };
    let mut lines = Vec::<BezPath>::new();
    for subpath in first_passes {
        let (start, _) = get_ends(&subpath);
        match lines.last_mut() {
            Some(line) if is_open(line) && get_ends(line).1.distance(start) <= max_gap => {
                line.extend(subpath.iter().skip(1));
            }
            Some(line) if is_open(line) && continues_after_gap(line, &subpath) => {
                line.extend(subpath);
            }
            _ => lines.push(subpath),
        }
    }
    (lines, is_sketch)
}

fn is_open(path: &BezPath) -> bool {
    path.elements().last() != Some(&PathEl::ClosePath)
}

fn get_ends(path: &BezPath) -> (Point, Point) {
    let start = path.elements().first().and_then(PathEl::end_point).unwrap_or_default();
    (start, path.elements().last().and_then(PathEl::end_point).unwrap_or(start))
}

/// Whether `subpath` retraces `first_pass`. Rough.js draws even a straight segment as a curve, which
/// distinguishes it from a double line. Straight pieces, which a mask leaves, must coincide.
fn is_second_pass(subpath: &BezPath, first_pass: &BezPath) -> bool {
    let is_comparable = |path: &BezPath| path.elements().len() <= MAX_COMPARED_ELEMENT_COUNT;
    let is_curved = subpath.iter().any(|element| matches!(element, PathEl::CurveTo(..)));
    let is_flattened = subpath.elements().len() > 2;
    let [bounds, first_bounds] = [subpath, first_pass].map(BezPath::bounding_box);
    let jitter = if is_curved || is_flattened {
        MAX_JITTER_PX.min(1.0 + bounds.size().max_side() / 3.0)
    } else {
        MAX_JOINT_GAP_PX
    };
    let is_on_first_pass = |point| {
        let mut segments = first_pass.segments();
        segments.any(|segment| segment.nearest(point, ACCURACY_PX).distance_sq <= jitter * jitter)
    };
    is_comparable(subpath)
        && is_comparable(first_pass)
        && first_bounds.inflate(jitter, jitter).contains_rect(bounds)
        && bounds.inflate(jitter, jitter).contains_rect(first_bounds)
        && <[Point; 2]>::from(get_ends(subpath)).into_iter().all(is_on_first_pass)
}

/// Whether `next` continues `line` in the same direction, as it does behind a masked label.
fn continues_after_gap(line: &BezPath, next: &BezPath) -> bool {
    let last_segment = line.get_seg(line.elements().len() - 1);
    let (Some(before), Some(after)) = (last_segment, next.segments().next()) else { return false };
    let gap = (after.start() - before.end()).normalize();
    [before, after].iter().all(|segment| {
        (segment.end() - segment.start()).normalize().dot(gap) >= MIN_CONTINUATION_COSINE
    })
}

fn is_outline(path: &BezPath, is_sketch: bool) -> bool {
    let (start, end) = get_ends(path);
    let max_gap = if is_sketch {
        MAX_OUTLINE_GAP_RATIO * path.perimeter(ACCURACY_PX)
    } else {
        MAX_JOINT_GAP_PX
    };
    if start.distance(end) > max_gap || path.subpaths().count() > 1 {
        return false;
    }
    let mut closed = path.clone();
    closed.close_path();
    closed.area().abs() > MIN_OUTLINE_AREA_RATIO * path.bounding_box().area()
}
