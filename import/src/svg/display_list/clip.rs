//! Removes the parts of scene items that a clip path, mask or viewport hides.

use itertools::Itertools;
use kurbo::{Axis, BezPath, Line, ParamCurve, Point, Rect, Shape, Stroke, StrokeOpts};
use railcheck_diagram::budget::WorkBudget;
use railcheck_diagram::geometry::{RTree, clip_segment, flatten_path};
use railcheck_diagram::{Geometry, Rgba, SceneItem, TextRun};

use crate::svg::display_list::shapes::{build_polyline, close_subpaths};

/// A stroke is hidden where a mask reduces its opacity to this fraction or less. D2 dims an edge
/// behind a label to a quarter.
const MAX_HIDDEN_STROKE_OPACITY: f64 = 0.3;
/// A shape or text is hidden where a mask reduces its opacity to this fraction or less.
const MAX_HIDDEN_AREA_OPACITY: f64 = 0.02;
/// The exponent that approximates the sRGB transfer function.
const SRGB_GAMMA: f64 = 2.2;
/// The work to intersect a segment with one polygon edge, in steps.
const INTERSECTION_STEPS: usize = 40;
/// The work of a point-in-polygon test for one polygon edge, in steps.
const WINDING_STEPS: usize = 20;
/// Intersections within this curve parameter of an endpoint do not split a segment.
const PARAMETER_EPSILON: f64 = 1e-9;
/// Geometry that exceeds a clip by at most this distance is not modified.
const CLIP_TOLERANCE_PX: f64 = 0.01;
/// The largest error of the outline of a stroke in a mask.
const STROKE_OUTLINE_TOLERANCE_PX: f64 = 0.1;

/// How the content of a clip path or mask determines opacity.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ClipMode {
    /// By its alpha. The content of a clip path is opaque.
    Alpha,
    /// By its alpha and luminance.
    Luminance,
}

/// One painted area of a clip path or mask.
struct Layer {
    paint_index: usize,
    path: BezPath,
    edges: Vec<Line>,
    alpha: f64,
    /// The opacity that results where this layer is opaque.
    value: f64,
}

/// The opacity that a clip path, mask or viewport gives each point of the canvas.
pub(crate) struct ClipRegion {
    layers: RTree<Layer>,
    /// The bounding box of the points with non-zero opacity, if there are any.
    bounds: Option<Rect>,
    /// Whether the opacity is 1 throughout `bounds`.
    is_rectangle: bool,
}

impl ClipRegion {
    /// `content` is in paint order. A gradient or image counts as opaque white.
    pub fn new(content: impl IntoIterator<Item = SceneItem>, mode: ClipMode) -> Self {
        let layers = content.into_iter().enumerate().map(|(paint_index, item)| {
            let color = item.colors.map(|colors| colors.light);
            let luminance = color.filter(|_| mode == ClipMode::Luminance).map(|color| {
                // A mask applies the luminance weights to sRGB values, not to linear ones.
                color.luminance().powf(1.0 / SRGB_GAMMA)
            });
            let (path, mut edges) = (build_area(item.geometry), Vec::new());
            flatten_path(&path, |edge| edges.push(edge));
            let alpha = color.map_or(1.0, Rgba::alpha);
            (
                path.bounding_box(),
                Layer { paint_index, path, edges, alpha, value: luminance.unwrap_or(1.0) },
            )
        });
        let layers = layers.collect_vec();
        let visible =
            layers.iter().filter(|(_, layer)| layer.alpha * layer.value > MAX_HIDDEN_AREA_OPACITY);
        let bounds = visible.map(|(bounds, _)| *bounds).reduce(|union, bounds| union.union(bounds));
        let is_rectangle = matches!(&layers[..], [(bounds, layer)]
            if layer.alpha * layer.value > MAX_HIDDEN_STROKE_OPACITY
                && bounds.area() - layer.path.area().abs() < CLIP_TOLERANCE_PX);
        Self { layers: RTree::new(layers), bounds, is_rectangle }
    }

    /// Clips a stroke exactly, and a shape or text to the bounding box of the region. Returns
    /// whether any part remains.
    pub fn clip_item(&self, item: &mut SceneItem, budget: &WorkBudget) -> bool {
        let (item_bounds, Some(bounds)) = (item.bounds(), self.bounds) else { return false };
        let is_contained =
            bounds.inflate(CLIP_TOLERANCE_PX, CLIP_TOLERANCE_PX).contains_rect(item_bounds);
        if is_contained && self.is_rectangle {
            return true;
        }
        match &mut item.geometry {
            Geometry::Stroke { path, .. } => {
                *path = self.clip_stroke(path, budget);
                !path.is_empty()
            }
            _ if !bounds.overlaps(item_bounds) || self.hides_rect(item_bounds, budget) => false,
            _ if is_contained => true,
            Geometry::Shape { path, outline_width } => {
                let is_fill_contained = bounds
                    .inflate(CLIP_TOLERANCE_PX, CLIP_TOLERANCE_PX)
                    .contains_rect(path.bounding_box());
                if !is_fill_contained {
                    // The inset keeps the outline of the cut shape inside the region.
                    let inset = outline_width.min(bounds.size().min_side()) / 2.0;
                    *path = clip_polygons(path, bounds.inflate(-inset, -inset));
                }
                !path.is_empty()
            }
            Geometry::Text(run) => clip_text(run, bounds),
        }
    }

    fn find_layers(&self, bounds: Rect, budget: &WorkBudget) -> Vec<&Layer> {
        let layers = self.layers.near(bounds).map(|(_, layer)| layer);
        let layers =
            layers.take_while(|layer| budget.consume(INTERSECTION_STEPS * layer.edges.len()));
        layers.sorted_by_key(|layer| layer.paint_index).collect()
    }

    /// Whether `bounds` is entirely inside a hole.
    fn hides_rect(&self, bounds: Rect, budget: &WorkBudget) -> bool {
        let layers = self.find_layers(bounds, budget);
        let mut edges = layers.iter().flat_map(|layer| &layer.edges);
        !edges.any(|&edge| clip_segment(edge, bounds).is_some())
            && compute_opacity(&layers, bounds.center(), budget) <= MAX_HIDDEN_AREA_OPACITY
    }

    fn clip_stroke(&self, path: &BezPath, budget: &WorkBudget) -> BezPath {
        let mut visible_segments = Vec::new();
        for segment in path.segments() {
            let layers = self.find_layers(segment.bounding_box(), budget);
            let edges = layers.iter().flat_map(|layer| &layer.edges);
            let parameters = edges
                .flat_map(|&edge| segment.intersect_line(edge))
                .map(|crossing| crossing.segment_t)
                .filter(|t| (PARAMETER_EPSILON..1.0 - PARAMETER_EPSILON).contains(t));
            let ranges = parameters.chain([0.0, 1.0]).sorted_by(f64::total_cmp).tuple_windows();
            let visible_ranges = ranges.filter(|&(from, to)| {
                let middle = segment.eval(f64::midpoint(from, to));
                compute_opacity(&layers, middle, budget) > MAX_HIDDEN_STROKE_OPACITY
            });
            let merged_ranges = visible_ranges.coalesce(|first, second| {
                if second.0 <= first.1 { Ok((first.0, second.1)) } else { Err((first, second)) }
            });
            visible_segments.extend(merged_ranges.map(|(from, to)| {
                if to - from >= 1.0 { segment } else { segment.subsegment(from..to) }
            }));
        }
        BezPath::from_path_segments(visible_segments.into_iter())
    }
}

/// Composites the `layers` that contain `point`, which are in paint order.
fn compute_opacity(layers: &[&Layer], point: Point, budget: &WorkBudget) -> f64 {
    let covering = layers.iter().filter(|layer| {
        budget.consume(WINDING_STEPS * layer.edges.len()) && layer.path.contains(point)
    });
    covering.fold(0.0, |opacity, layer| opacity * (1.0 - layer.alpha) + layer.value * layer.alpha)
}

fn build_area(geometry: Geometry) -> BezPath {
    match geometry {
        Geometry::Shape { path, .. } => close_subpaths(path),
        Geometry::Stroke { path, width } => kurbo::stroke(
            path,
            &Stroke::new(width),
            &StrokeOpts::default(),
            STROKE_OUTLINE_TOLERANCE_PX,
        ),
        Geometry::Text(run) => run.transform * run.glyph_bounds.to_path(0.0),
    }
}

/// Removes the glyphs outside `bounds`, and adds the removed width to `hidden_width`.
fn clip_text(run: &mut TextRun, bounds: Rect) -> bool {
    let local_bounds = run.transform.inverse().transform_rect_bbox(bounds);
    let glyph_boxes = run.iter_glyph_boxes().map(|glyph_box| glyph_box.intersect(local_bounds));
    let glyph_boxes = glyph_boxes.filter(|glyph_box| glyph_box.area() > 0.0).collect_vec();
    let Some(visible_bounds) =
        glyph_boxes.iter().copied().reduce(|union, bounds| union.union(bounds))
    else {
        return false;
    };
    run.layout.hidden_width += run.glyph_bounds.width() - visible_bounds.width();
    (run.glyph_bounds, run.layout.glyph_boxes) = (visible_bounds, glyph_boxes);
    true
}

/// Clips each subpath to `bounds` with the Sutherland-Hodgman algorithm.
fn clip_polygons(path: &BezPath, bounds: Rect) -> BezPath {
    let polygons = path.subpaths().map(|subpath| {
        let mut points =
            subpath.first().and_then(kurbo::PathEl::end_point).into_iter().collect_vec();
        flatten_path(&BezPath::from_vec(subpath.to_vec()), |edge| points.push(edge.p1));
        for axis in [Axis::Horizontal, Axis::Vertical] {
            let (min, max) = bounds.get_coords(axis);
            points = clip_to_half_plane(&points, |point| point.get_coord(axis) - min);
            points = clip_to_half_plane(&points, |point| max - point.get_coord(axis));
        }
        points.dedup();
        points
    });
    let polygons = polygons.filter(|points| points.len() > 2);
    polygons.flat_map(|points| build_polyline(points.into_iter(), true)).collect()
}

/// Keeps the part of the polygon `points` where `signed_distance` is not negative.
fn clip_to_half_plane(points: &[Point], signed_distance: impl Fn(Point) -> f64) -> Vec<Point> {
    let edges = points.iter().copied().circular_tuple_windows();
    let clipped = edges.flat_map(|(from, to): (Point, Point)| {
        let (from_distance, to_distance) = (signed_distance(from), signed_distance(to));
        let crossing = (from_distance * to_distance < 0.0)
            .then(|| from.lerp(to, from_distance / (from_distance - to_distance)));
        [(from_distance >= 0.0).then_some(from), crossing]
    });
    clipped.flatten().collect()
}
