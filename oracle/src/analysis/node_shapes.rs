//! The scene items of each node, for distances to its outline.

use kurbo::{Point, Rect, Shape};
use railcheck_diagram::geometry::{build_square, compute_rect_distance};
use railcheck_diagram::{ElementRef, Geometry, NodeId, Role, SceneItem};

use super::scene_index::LazyPolygon;
use super::visibility::is_opaque;
use crate::context::Context;

/// The maximum distance from a node's bounds to a shape that counts as one of its ports, in px.
const MAX_PORT_DISTANCE_PX: f64 = 3.0;
/// The minimum fraction of its bounding box that a rectangular node fills, with rounded corners.
const MIN_RECTANGLE_FILL: f64 = 0.93;

/// The items of each node, and the largest of its markers, which is its body.
pub struct NodeShapes {
    items: Vec<Vec<LazyPolygon>>,
    /// For each node, an index into its `items`.
    body_indices: Vec<Option<usize>>,
}

impl NodeShapes {
    /// Groups the scene items by node. Polygons are computed on first use.
    pub fn new(context: &Context) -> Self {
        let mut items: Vec<Vec<_>> = context.model.nodes.iter().map(|_| Vec::new()).collect();
        for (index, item) in context.scene.items.iter().enumerate() {
            if let Some(ElementRef::Node(node)) = item.owner {
                items[node.0].push(LazyPolygon::new(index));
            }
        }
        let find_body = |items: &Vec<LazyPolygon>| {
            let markers = items.iter().map(|shape| shape.item(context)).enumerate().rev();
            let areas = markers.filter(|(_, item)| is_marker(item));
            let areas = areas.map(|(index, item)| (index, item.bounds().area()));
            areas.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
        };
        Self { body_indices: items.iter().map(find_body).collect(), items }
    }

    /// Returns the largest marker of `node`.
    #[must_use]
    pub fn get_body(&self, node: NodeId) -> Option<&LazyPolygon> {
        self.body_indices[node.0].map(|index| &self.items[node.0][index])
    }

    /// Yields the scene items of `node`.
    pub fn iter_items<'a>(
        &'a self,
        context: &'a Context,
        node: NodeId,
    ) -> impl Iterator<Item = &'a SceneItem> {
        context.charge_lookups(self.items[node.0].iter()).map(|shape| shape.item(context))
    }

    /// Returns the bounds of the body of `node`, if it is a rectangle.
    pub fn find_rectangle(&self, context: &Context, node: NodeId) -> Option<Rect> {
        let Geometry::Shape { path, .. } = &self.get_body(node)?.item(context).geometry else {
            return None;
        };
        let bounds = path.bounding_box();
        (path.area().abs() >= MIN_RECTANGLE_FILL * bounds.area()).then_some(bounds)
    }

    /// Returns the signed distance in px from `point` to the body of `node`, positive inside.
    pub fn measure_depth(&self, context: &Context, node: NodeId, point: Point) -> Option<f64> {
        let polygon = self.get_body(node)?.polygon(context);
        context
            .consume_budget(polygon.side_count())
            .then(|| polygon.compute_penetration_depth(point))
    }

    /// Returns the distance in px from `point` to the nearest part of `node`: a marker, an icon, a
    /// label, or a port at its outline. For a node without a marker, its bounds are a part too.
    pub fn measure_gap(&self, context: &Context, node: NodeId, point: Point) -> f64 {
        let (site, node_bounds) = (build_square(point, 0.0), context.model[node].bounds);
        let mut gap = match self.measure_depth(context, node, point) {
            Some(depth) => (-depth).max(0.0),
            None => compute_rect_distance(site, node_bounds),
        };
        for shape in context.charge_lookups(self.items[node.0].iter()) {
            let (item, bounds) = (shape.item(context), shape.item(context).bounds());
            let bounds_gap = compute_rect_distance(site, bounds);
            if !(bounds.is_finite() && bounds_gap < gap) {
                continue;
            }
            let is_port = || {
                bounds.area() < node_bounds.area() / 2.0
                    && compute_rect_distance(bounds, node_bounds) <= MAX_PORT_DISTANCE_PX
            };
            if is_marker(item) {
                gap = gap.min((-shape.polygon(context).compute_penetration_depth(point)).max(0.0));
            } else if item.role != Role::Decoration || is_port() {
                gap = bounds_gap;
            }
        }
        gap
    }

    /// Returns whether the body of `node` is opaque and is painted over the stroke of an edge at
    /// `point`. It is false for a layout, which has no colours.
    pub fn covers_stroke(
        &self,
        context: &Context,
        node: NodeId,
        edge_index: usize,
        point: Point,
    ) -> bool {
        self.get_body(node).is_some_and(|body| {
            let is_below = |index: usize| {
                index < body.item_index
                    && context.scene.items[index].owner == Some(ElementRef::Edge(edge_index))
            };
            let mut strokes =
                context.charge_lookups(context.strokes().near(build_square(point, 1.0)));
            body.item(context).colors.is_some()
                && is_opaque(context, body.item(context))
                && strokes.any(|(_, segment)| is_below(segment.item_index))
        })
    }
}

fn is_marker(item: &SceneItem) -> bool {
    item.role == Role::Marker && matches!(item.geometry, Geometry::Shape { .. })
}
