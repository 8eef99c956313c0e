//! The texts, closed regions and open curves of an SVG, which each inference stage annotates.

use std::cell::OnceCell;
use std::ops::Range;

use kurbo::{BezPath, Line, PathEl, Point, Rect, Shape, Vec2};
use railcheck_diagram::budget::WorkBudget;
use railcheck_diagram::geometry::{Polygon, RTree, compute_segment_distance, flatten_path};
use railcheck_diagram::{ElementRef, Geometry, Rgba, Role, SceneItem, SchemeColors};

use crate::svg::display_list::DisplayItem;
use crate::svg::display_list::shapes::{close_subpaths, is_closed};
use crate::svg::element::get_tag;

/// The work budget of any drawing, in steps of about one comparison of a point with a segment.
const BASE_BUDGET_STEPS: usize = 5_000_000;
const BUDGET_STEPS_PER_ITEM: usize = 5_000;
/// The cost of one result of an index query, in steps.
const LOOKUP_STEPS: usize = 4;
/// The unit of a drawing without text.
const DEFAULT_EM_PX: f64 = 14.0;
/// The alpha from which a fill hides what is behind it.
const MIN_OPAQUE_ALPHA: f64 = 0.9;
/// A filled open path whose area is below this, in px², is drawn as a line.
const MAX_LINE_AREA: f64 = 1.0;
/// The length over which the direction at the end of a curve is measured.
const TANGENT_LENGTH_PX: f64 = 3.0;

/// One line of text.
pub(super) struct Text {
    pub item: usize,
    /// The characters; `None` if the glyphs are paths.
    pub content: Option<String>,
    pub bounds: Rect,
    /// The font size, in px.
    pub size: f64,
    /// The middle of the left and of the right side of the glyph bounds.
    pub axis: Line,
    /// Whether it is the next line of the preceding text.
    pub is_continuation: bool,
    /// Whether it is in the same `<text>` element as the preceding text.
    pub shares_element: bool,
    /// Whether the markup declares it a label, which no node contains.
    pub is_declared_label: bool,
    /// The region that contains it.
    pub host: Option<usize>,
    pub owner: Option<TextOwner>,
}

/// What a text names.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TextOwner {
    /// The body that contains it.
    Content(usize),
    /// The body that it is beside.
    Caption(usize),
    /// A curve.
    Curve(usize),
}

/// A closed shape or an image.
pub(super) struct Region {
    pub item: usize,
    pub bounds: Rect,
    pub path: BezPath,
    polygon: OnceCell<Polygon>,
    /// The fill colour in the light scheme; `None` for an image, gradient or pattern.
    pub fill: Option<Rgba>,
    pub is_stroked: bool,
    pub is_image: bool,
    /// The node or group that the markup assigns it to.
    pub declared: Option<ElementRef>,
    /// Whether it is an arrowhead or the page, and therefore in no body.
    pub is_excluded: bool,
    pub body: Option<usize>,
}

impl Region {
    /// The item of a region that is not drawn.
    pub const NO_ITEM: usize = usize::MAX;

    pub fn from_path(item: usize, path: BezPath) -> Self {
        Self {
            item,
            bounds: path.bounding_box(),
            path: close_subpaths(path),
            polygon: OnceCell::new(),
            fill: None,
            is_stroked: false,
            is_image: false,
            declared: None,
            is_excluded: false,
            body: None,
        }
    }

    pub fn is_opaque(&self) -> bool {
        self.fill.is_none_or(|fill| fill.alpha() >= MIN_OPAQUE_ALPHA)
    }

    /// Returns the enclosed area as a fraction of the bounding box: 1 for a rectangle.
    pub fn compute_area_ratio(&self) -> f64 {
        self.path.area().abs() / self.bounds.area()
    }

    pub fn iter_vertices(&self) -> impl Iterator<Item = Point> {
        self.path.iter().filter_map(|element| element.end_point())
    }

    /// Returns the signed distance from `point` to the outline, positive inside.
    pub fn measure_depth(&self, point: Point, budget: &WorkBudget) -> f64 {
        let polygon = self.polygon.get_or_init(|| Polygon::from_path(&self.path));
        if budget.consume(polygon.side_count()) {
            polygon.compute_penetration_depth(point)
        } else {
            f64::NEG_INFINITY
        }
    }
}

/// An open stroke.
pub(super) struct Curve {
    pub item: usize,
    /// The other strokes that continue it, and that `path` includes.
    pub joined_items: Vec<usize>,
    pub path: BezPath,
    /// At least two vertices of the flattened path.
    pub points: Vec<Point>,
    pub bounds: Rect,
    pub width: f64,
    pub colors: Option<SchemeColors>,
    /// The edge that the markup assigns it to.
    pub declared: Option<usize>,
    /// The start and the end.
    pub ends: [CurveEnd; 2],
    pub kind: CurveKind,
}

#[derive(Clone, Default)]
pub(super) struct CurveEnd {
    /// The tip of the arrowhead, or else the end of the stroke.
    pub tip: Point,
    /// The unit vector that points out of the curve.
    pub direction: Vec2,
    /// The items of the arrowhead.
    pub arrowhead: Vec<usize>,
    pub anchor: Anchor,
}

/// What the end of a curve is attached to.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Anchor {
    #[default]
    Nothing,
    /// A node or group, with the signed distance to its outline, positive inside.
    Body(usize, f64),
    Curve(usize),
    /// Text or a decorative shape.
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CurveKind {
    Unassigned,
    /// An arrowhead of another curve, or a stroke that was joined to one.
    Absorbed,
    Decoration,
    /// A stroke of the icon that is this body.
    Detail(usize),
    /// The lifeline of a participant in a sequence diagram.
    Lifeline,
    Edge {
        is_weak: bool,
    },
    MetroLine,
}

impl Curve {
    /// Returns `None` if `path` has no length.
    pub fn from_path(item: usize, path: BezPath, width: f64) -> Option<Self> {
        let mut points = Vec::new();
        flatten_path(&path, |segment| {
            for point in [segment.p0, segment.p1] {
                if points.last() != Some(&point) {
                    points.push(point);
                }
            }
        });
        let ends = [build_end(points.iter())?, build_end(points.iter().rev())?];
        Some(Self {
            item,
            joined_items: Vec::new(),
            bounds: path.bounding_box(),
            path,
            points,
            width,
            colors: None,
            declared: None,
            ends,
            kind: CurveKind::Unassigned,
        })
    }

    /// Returns the path from its end to its start. A mask can divide it into several subpaths.
    pub fn reverse_path(&self) -> BezPath {
        let subpaths: Vec<_> = self.path.subpaths().collect();
        let reordered: BezPath = subpaths.into_iter().rev().flatten().copied().collect();
        reordered.reverse_subpaths()
    }

    pub fn is_directed(&self) -> bool {
        self.ends.iter().any(|end| !end.arrowhead.is_empty())
    }

    pub fn is_unassigned(&self) -> bool {
        self.kind == CurveKind::Unassigned
    }

    pub fn is_edge(&self) -> bool {
        matches!(self.kind, CurveKind::Edge { .. })
    }

    pub fn iter_segments(&self) -> impl Iterator<Item = Line> {
        self.points.windows(2).map(|pair| Line::new(pair[0], pair[1]))
    }

    pub fn measure_length(&self) -> f64 {
        self.iter_segments().map(Line::length).sum()
    }

    pub fn measure_distance(&self, point: Point, budget: &WorkBudget) -> f64 {
        let segments = self.iter_segments().take_while(|_| budget.consume(1));
        segments
            .map(|segment| compute_segment_distance(segment, point))
            .fold(f64::INFINITY, f64::min)
    }

    /// Returns the index of the last item of the stroke and its arrowheads.
    pub fn find_last_item(&self) -> usize {
        self.ends
            .iter()
            .flat_map(|end| &end.arrowhead)
            .fold(self.item, |last, &item| last.max(item))
    }
}

fn build_end<'a>(mut points: impl Iterator<Item = &'a Point> + Clone) -> Option<CurveEnd> {
    let tip = *points.next()?;
    let neighbour = points.clone().find(|point| point.distance(tip) >= TANGENT_LENGTH_PX);
    let direction = (tip - *neighbour.or(points.next())?).normalize();
    Some(CurveEnd { tip, direction, ..CurveEnd::default() })
}

/// The regions that a reader sees as one object: a shape with its copies and compartments.
pub(super) struct Body {
    /// The regions that form its outline.
    pub regions: Vec<usize>,
    /// Its shadows.
    pub shadows: Vec<usize>,
    pub bounds: Rect,
    pub texts: Vec<usize>,
    pub kind: BodyKind,
    /// The group that contains it.
    pub parent: Option<usize>,
    pub declared: Option<ElementRef>,
    pub is_weak: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BodyKind {
    Unassigned,
    Node,
    Group,
    /// A small shape on the outline of a node, at which edges end.
    Port(usize),
    /// A badge, tab or icon of another body.
    Detail(usize),
    /// The background of a label.
    Background,
}

impl Body {
    pub fn is_element(&self) -> bool {
        matches!(self.kind, BodyKind::Node | BodyKind::Group)
    }
}

pub(super) struct Drawing {
    pub canvas: Rect,
    /// The median font size in px, which is the unit of most thresholds.
    pub em: f64,
    /// The colour of the page in the light scheme.
    pub page_color: Rgba,
    pub texts: Vec<Text>,
    pub regions: Vec<Region>,
    pub curves: Vec<Curve>,
    pub bodies: Vec<Body>,
    pub text_index: RTree<usize>,
    pub budget: WorkBudget,
}

impl Drawing {
    /// Collects the `items` that have no role, and the shapes and routes of declared elements.
    pub fn new(items: &[DisplayItem], canvas: Rect, background: Option<SchemeColors>) -> Self {
        let mut drawing = Self {
            canvas,
            em: DEFAULT_EM_PX,
            page_color: background.map_or(Rgba([u8::MAX; 4]), |colors| colors.light),
            texts: Vec::new(),
            regions: Vec::new(),
            curves: Vec::new(),
            bodies: Vec::new(),
            text_index: RTree::new([]),
            budget: WorkBudget::new(BASE_BUDGET_STEPS + BUDGET_STEPS_PER_ITEM * items.len()),
        };
        for index in 0..items.len() {
            drawing.add_item(items, index);
        }
        drawing.index_texts(items.iter().filter_map(|item| get_font_size(&item.item)).collect());
        drawing
    }

    /// Builds `text_index`, and sets `em` to the median of `font_sizes`.
    pub fn index_texts(&mut self, mut font_sizes: Vec<f64>) {
        font_sizes.sort_by(f64::total_cmp);
        self.em = font_sizes.get(font_sizes.len() / 2).copied().unwrap_or(DEFAULT_EM_PX);
        self.text_index = RTree::new(self.texts.iter().map(|text| text.bounds).zip(0..));
    }

    fn add_item(&mut self, items: &[DisplayItem], index: usize) {
        let DisplayItem { element, item, outline, .. } = &items[index];
        let has_marker = || {
            let next = items.get(index + 1);
            next.is_some_and(|next| next.item.role == Role::Arrow && next.element == *element)
        };
        match (&item.geometry, item.role, item.owner) {
            (Geometry::Text(run), Role::Unknown | Role::Label, None) => {
                let Some(size) = get_font_size(item) else { return };
                let (glyphs, y) = (run.glyph_bounds, run.glyph_bounds.center().y);
                let find_text_element = |index: usize| {
                    items[index].element.ancestors().find(|&ancestor| get_tag(ancestor) == "text")
                };
                let previous_element =
                    self.texts.last().and_then(|last| find_text_element(last.item));
                self.texts.push(Text {
                    item: index,
                    content: Some(run.text.clone()),
                    bounds: item.bounds(),
                    size,
                    axis: run.transform * Line::new((glyphs.x0, y), (glyphs.x1, y)),
                    is_continuation: self
                        .texts
                        .last()
                        .is_some_and(|last| items[last.item].item.is_followed_by(item)),
                    shares_element: previous_element.is_some()
                        && previous_element == find_text_element(index),
                    is_declared_label: item.role == Role::Label,
                    host: None,
                    owner: None,
                });
            }
            (Geometry::Stroke { path, width }, Role::Unknown | Role::Route, _) => {
                self.add_curve(index, item, (path, *width), item.colors);
            }
            (Geometry::Shape { path, outline_width }, Role::Unknown, _)
                if *outline_width > 0.0 && is_line(path, has_marker()) =>
            {
                self.add_curve(index, item, (path, *outline_width), *outline);
            }
            (
                Geometry::Shape { path, outline_width },
                Role::Unknown | Role::Marker | Role::GroupBox,
                declared,
            ) => self.regions.push(Region {
                fill: item.colors.map(|colors| colors.light),
                is_stroked: *outline_width > 0.0,
                is_image: get_tag(*element) == "image",
                declared,
                ..Region::from_path(index, path.clone())
            }),
            _ => {}
        }
    }

    fn add_curve(
        &mut self,
        index: usize,
        item: &SceneItem,
        (path, width): (&BezPath, f64),
        colors: Option<SchemeColors>,
    ) {
        let declared = match item.owner {
            Some(ElementRef::Edge(edge)) => Some(edge),
            Some(_) => return,
            None => None,
        };
        let curve = Curve::from_path(index, path.clone(), width);
        self.curves.extend(curve.map(|curve| Curve { colors, declared, ..curve }));
    }

    /// Yields the entries of `index` whose bounds intersect `area`, until the budget is exceeded.
    pub fn query<'a, T: Copy>(
        &'a self,
        index: &'a RTree<T>,
        area: Rect,
    ) -> impl Iterator<Item = T> + 'a {
        let entries = index.near(area).take_while(|_| self.budget.consume(LOOKUP_STEPS));
        entries.map(|(_, &entry)| entry)
    }

    /// Indexes the bodies that satisfy `predicate`.
    pub fn index_bodies(&self, predicate: impl Fn(&Body) -> bool) -> RTree<usize> {
        let bodies = self.bodies.iter().zip(0..).filter(|(body, _)| predicate(body));
        RTree::new(bodies.map(|(body, index)| (body.bounds, index)))
    }

    /// Indexes the segments of the curves that satisfy `predicate`, each with its curve.
    pub fn index_segments(&self, predicate: impl Fn(&Curve) -> bool) -> RTree<(usize, Line)> {
        let curves = self.curves.iter().zip(0..).filter(|(curve, _)| predicate(curve));
        RTree::new(curves.flat_map(|(curve, index)| {
            curve.iter_segments().map(move |segment| (segment.bounding_box(), (index, segment)))
        }))
    }

    /// Indexes the ends of the unassigned curves, each as its curve and 0 or 1.
    pub fn index_ends(&self) -> RTree<(usize, usize)> {
        let curves = self.curves.iter().zip(0..).filter(|(curve, _)| curve.is_unassigned());
        RTree::new(curves.flat_map(|(curve, index)| {
            [0, 1]
                .map(|end| (Rect::from_origin_size(curve.ends[end].tip, (0.0, 0.0)), (index, end)))
        }))
    }

    /// Returns the signed distance from `point` to the outline of `body`, positive inside.
    pub fn measure_depth(&self, body: usize, point: Point) -> f64 {
        let regions = self.bodies[body].regions.iter().take_while(|_| self.budget.consume(1));
        let depths = regions.map(|&region| self.regions[region].measure_depth(point, &self.budget));
        depths.fold(f64::NEG_INFINITY, f64::max)
    }

    pub fn find_host_body(&self, text: usize) -> Option<usize> {
        self.regions[self.texts[text].host?].body
    }

    /// Whether `text` is inside a node or a badge.
    pub fn is_node_text(&self, text: usize) -> bool {
        self.find_host_body(text).is_some_and(|body| {
            matches!(self.bodies[body].kind, BodyKind::Node | BodyKind::Detail(_))
        })
    }

    /// Whether `text` is available as a caption.
    pub fn is_free_text(&self, text: usize) -> bool {
        self.texts[text].owner.is_none() && !self.is_node_text(text)
    }

    /// Returns `first` and the lines that continue it in the same body.
    pub fn find_block(&self, first: usize) -> Range<usize> {
        let lines = (first + 1..self.texts.len()).take_while(|&text| {
            self.texts[text].is_continuation
                && self.find_host_body(text) == self.find_host_body(first)
                && self.budget.consume(1)
        });
        first..first + 1 + lines.count()
    }

    /// Returns the index of the first item of `body`.
    pub fn get_first_item(&self, body: usize) -> usize {
        self.regions[self.bodies[body].regions[0]].item
    }
}

fn get_font_size(item: &SceneItem) -> Option<f64> {
    match &item.geometry {
        Geometry::Text(run) if run.glyph_bounds.area() > 0.0 => Some(run.font_size * run.scale()),
        _ => None,
    }
}

/// Whether a filled `path` is meant as a line: SVG fills a path unless `fill` is `none`.
fn is_line(path: &BezPath, has_marker: bool) -> bool {
    !is_closed(path)
        && !path.elements().contains(&PathEl::ClosePath)
        && (has_marker || close_subpaths(path.clone()).area().abs() < MAX_LINE_AREA)
}

/// Returns the area of the intersection of two rectangles, as a fraction of `inner`.
pub(super) fn compute_covered_ratio(inner: Rect, outer: Rect) -> f64 {
    inner.intersect(outer).area() / inner.area().max(f64::MIN_POSITIVE)
}
