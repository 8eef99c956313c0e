//! Spatial indices of the scene's texts and shapes.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Deref;

use kurbo::{Point, Rect};
use railcheck_diagram::geometry::{Polygon, RTree};
use railcheck_diagram::{ElementRef, Geometry, Role, SceneItem, TextRun};

use crate::context::Context;

/// The number of shapes kept for one element, largest first. Smaller ones are interior detail.
const MAX_SHAPES_PER_ELEMENT: usize = 32;
/// The cost of a polygon overlap test, in work budget steps for each pair of sides.
const OVERLAP_COST_PER_SIDE_PAIR: usize = 16;

/// A scene item whose polygon is computed on first use.
pub struct LazyPolygon {
    /// An index into [`Scene::items`](railcheck_diagram::Scene::items).
    pub item_index: usize,
    polygon: OnceCell<Polygon>,
}

impl LazyPolygon {
    pub(super) fn new(item_index: usize) -> Self {
        Self { item_index, polygon: OnceCell::new() }
    }

    /// Returns the scene item.
    pub fn item<'a>(&self, context: &Context<'a>) -> &'a SceneItem {
        &context.scene.items[self.item_index]
    }

    /// Returns the item's outline.
    pub fn polygon(&self, context: &Context) -> &Polygon {
        self.polygon.get_or_init(|| Polygon::from_item(self.item(context)))
    }

    /// Returns [`Polygon::compute_overlap_depth`] in px, or 0 if the work budget is exhausted.
    pub fn measure_overlap(&self, other: &Self, context: &Context) -> f64 {
        let (first, second) = (self.polygon(context), other.polygon(context));
        let cost = OVERLAP_COST_PER_SIDE_PAIR * first.side_count() * second.side_count();
        if context.consume_budget(cost) { first.compute_overlap_depth(second) } else { 0.0 }
    }
}

/// Yields each text that has glyphs and is not a decoration, with its index in the scene.
pub fn iter_texts<'a>(
    context: &Context<'a>,
) -> impl Iterator<Item = (usize, &'a SceneItem, &'a TextRun)> + use<'a> {
    context.scene.items.iter().enumerate().filter_map(|(index, item)| match &item.geometry {
        Geometry::Text(run) if item.role != Role::Decoration && run.glyph_bounds.area() > 0.0 => {
            Some((index, item, run))
        }
        _ => None,
    })
}

/// The items of [`iter_texts`], indexed by bounding box.
pub struct TextIndex(RTree<LazyPolygon>);

impl TextIndex {
    /// Builds the index.
    pub fn new(context: &Context) -> Self {
        let texts = iter_texts(context);
        Self(RTree::new(texts.map(|(index, item, _)| (item.bounds(), LazyPolygon::new(index)))))
    }
}

impl Deref for TextIndex {
    type Target = RTree<LazyPolygon>;

    fn deref(&self) -> &RTree<LazyPolygon> {
        &self.0
    }
}

/// The shapes that can occlude other items: all but the fully transparent ones.
pub struct FillIndex(RTree<LazyPolygon>);

impl FillIndex {
    /// Builds the index.
    pub fn new(context: &Context) -> Self {
        let shapes = context.scene.items.iter().enumerate().filter(|(_, item)| {
            matches!(item.geometry, Geometry::Shape { .. })
                && item
                    .colors
                    .is_none_or(|colors| colors.light.alpha() > 0.0 || colors.dark.alpha() > 0.0)
        });
        Self(RTree::new(shapes.map(|(index, item)| (item.bounds(), LazyPolygon::new(index)))))
    }

    /// Yields the shapes whose bounding boxes intersect `area`.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = &LazyPolygon> {
        self.0.near(area).map(|(_, shape)| shape)
    }

    /// Yields, unordered, the scene index of each shape that contains `point` and whose index
    /// satisfies `is_candidate`. Stops when the work budget is exhausted.
    pub fn find_containing<'a>(
        &'a self,
        context: &'a Context,
        point: Point,
        is_candidate: impl Fn(usize) -> bool + 'a,
    ) -> impl Iterator<Item = usize> + 'a {
        context
            .charge_lookups(self.0.near(Rect::from_points(point, point)))
            .filter(move |(_, shape)| is_candidate(shape.item_index))
            .filter(move |(_, shape)| {
                let polygon = shape.polygon(context);
                context.consume_budget(polygon.side_count()) && polygon.contains(point)
            })
            .map(|(_, shape)| shape.item_index)
    }
}

/// The solid shapes of one node, badge or legend.
#[non_exhaustive]
pub struct ElementShapes {
    /// The element.
    pub owner: ElementRef,
    /// Its shapes with their bounding boxes, largest first.
    pub shapes: Vec<(Rect, LazyPolygon)>,
}

impl ElementShapes {
    /// Yields the shapes whose bounding boxes intersect `area`.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = &LazyPolygon> {
        self.shapes.iter().filter(move |(bounds, _)| bounds.overlaps(area)).map(|(_, shape)| shape)
    }
}

/// The [`ElementShapes`] of every element that has any, indexed by their common bounding box.
pub struct ShapeIndex(RTree<ElementShapes>);

impl ShapeIndex {
    /// Builds the index.
    pub fn new(context: &Context) -> Self {
        let mut shapes_by_owner: BTreeMap<ElementRef, Vec<(Rect, LazyPolygon)>> = BTreeMap::new();
        for (index, item) in context.scene.items.iter().enumerate() {
            let is_solid = match item.geometry {
                Geometry::Shape { .. } => matches!(
                    item.role,
                    Role::Marker | Role::Icon | Role::Bar | Role::Badge | Role::LegendBox
                ),
                _ => item.role == Role::Bar,
            };
            if let Some(owner) = item.owner.filter(|_| is_solid) {
                shapes_by_owner
                    .entry(owner)
                    .or_default()
                    .push((item.bounds(), LazyPolygon::new(index)));
            }
        }
        Self(RTree::new(shapes_by_owner.into_iter().map(|(owner, mut shapes)| {
            let bounds = shapes.iter().fold(shapes[0].0, |union, (bounds, _)| union.union(*bounds));
            shapes.sort_by(|a, b| b.0.area().total_cmp(&a.0.area()));
            shapes.truncate(MAX_SHAPES_PER_ELEMENT);
            (bounds, ElementShapes { owner, shapes })
        })))
    }
}

impl Deref for ShapeIndex {
    type Target = RTree<ElementShapes>;

    fn deref(&self) -> &RTree<ElementShapes> {
        &self.0
    }
}
