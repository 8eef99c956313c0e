//! Derives node shapes, bounds and labels from scene items.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use kurbo::{Point, Rect, Shape, Vec2};
use railcheck_diagram::{
    ElementRef, Geometry, Model, Node, NodeId, NodeKind, Rgba, Role, SceneItem, SchemeColors,
    StrokeStyle,
};

use crate::svg::dialect::endpoints::resolve_endpoints;
use crate::svg::dialect::model_builder::ModelBuilder;
use crate::svg::dialect::naming::name_elements;
use crate::svg::dialect::role_assignment::compute_fill_bounds;
use crate::svg::display_list::shapes::build_polyline;

/// A convex hull of at most this area, in px², is degenerate.
const MIN_HULL_AREA: f64 = 1.0;
/// Text that covers more than the shape's width divided by this is an inner label.
const INNER_TEXT_WIDTH_DIVISOR: f64 = 3.0;

/// Completes the model of a node-link diagram.
pub(crate) fn complete_graph(builder: &mut ModelBuilder, items: &mut Vec<SceneItem>) {
    add_hull_markers(items, &builder.model);
    set_missing_node_bounds(&mut builder.model, items);
    classify_labels(items, &mut builder.model);
    name_elements(&mut builder.model, items);
    resolve_endpoints(builder, items);
}

/// Returns, for each node, the bounding box of its items that have one of `roles`.
fn compute_node_bounds(model: &Model, scene: &[SceneItem], roles: &[Role]) -> Vec<Option<Rect>> {
    let mut bounds_by_node = vec![None; model.nodes.len()];
    for item in scene.iter().filter(|item| roles.contains(&item.role)) {
        if let Some(ElementRef::Node(NodeId(node))) = item.owner {
            let bounds = compute_fill_bounds(item);
            bounds_by_node[node] = Some(
                bounds_by_node[node].map_or(bounds, |accumulated: Rect| accumulated.union(bounds)),
            );
        }
    }
    bounds_by_node
}

/// Adds a marker to each node that has only open strokes, as in a hand-drawn style. The marker
/// approximates the convex hull of the strokes.
fn add_hull_markers(scene: &mut Vec<SceneItem>, model: &Model) {
    const HULL_DIRECTION_COUNT: u8 = 32;
    let shapes = compute_node_bounds(model, scene, &[Role::Marker]);
    let mut points_by_node: BTreeMap<NodeId, Vec<Point>> = BTreeMap::new();
    for item in &*scene {
        if let (Some(ElementRef::Node(node)), Geometry::Stroke { path, .. }) =
            (item.owner, &item.geometry)
            && shapes[node.0].is_none()
        {
            points_by_node
                .entry(node)
                .or_default()
                .extend(path.iter().filter_map(|element| element.end_point()));
        }
    }
    scene.extend(points_by_node.into_iter().filter_map(|(node, points)| {
        let corners = (0..HULL_DIRECTION_COUNT).filter_map(|index| {
            let direction =
                Vec2::from_angle(TAU * f64::from(index) / f64::from(HULL_DIRECTION_COUNT));
            let project = |point: &Point| direction.dot(point.to_vec2());
            points.iter().copied().max_by(|a, b| project(a).total_cmp(&project(b)))
        });
        let path = build_polyline(corners, true);
        (path.area().abs() > MIN_HULL_AREA).then_some(SceneItem {
            role: Role::Marker,
            owner: Some(ElementRef::Node(node)),
            geometry: Geometry::Shape { path, outline_width: 0.0 },
            colors: Some(SchemeColors { light: Rgba([0; 4]), dark: Rgba([0; 4]) }),
            stroke_style: StrokeStyle::default(),
        })
    }));
}

/// Sets the bounds of each visible node that has none from a manifest.
pub(crate) fn set_missing_node_bounds(model: &mut Model, scene: &[SceneItem]) {
    let lacks_bounds = |node: &Node| node.bounds == Rect::ZERO && node.kind != NodeKind::Hidden;
    for roles in [&[Role::Marker, Role::Bar][..], &[Role::Icon, Role::InnerLabel]] {
        if model.nodes.iter().any(lacks_bounds) {
            let item_bounds = compute_node_bounds(model, scene, roles);
            for (node, bounds) in
                model.nodes.iter_mut().zip(item_bounds).filter(|(node, _)| lacks_bounds(node))
            {
                node.bounds = bounds.unwrap_or_default();
            }
        }
    }
}

/// Collects label text, and gives the role `Label` to text outside its node's shape, since no
/// markup identifies it. Lines are classified as a block, except where the shape has no outline: it
/// may then be one cell of a table. A block whose first line is in an outlined shape is inside it.
fn classify_labels(scene: &mut [SceneItem], model: &mut Model) {
    let shapes = compute_node_bounds(model, scene, &[Role::Marker]);
    let mut has_outline = vec![false; shapes.len()];
    for item in &*scene {
        if let (Some(ElementRef::Node(node)), Geometry::Stroke { .. }) =
            (item.owner, &item.geometry)
        {
            has_outline[node.0] = true;
        }
    }
    for block in scene.chunk_by_mut(SceneItem::is_followed_by) {
        let bounds = block.iter().fold(block[0].bounds(), |union, line| union.union(line.bounds()));
        let first_line_center = block[0].bounds().center();
        for line in block {
            let Geometry::Text(run) = &line.geometry else { continue };
            let label = match line.owner {
                Some(ElementRef::Node(NodeId(node))) => {
                    let text = if has_outline[node] { bounds } else { line.bounds() };
                    let is_inner = shapes[node].is_some_and(|shape| {
                        is_inner_text(text, shape)
                            || has_outline[node] && shape.contains(first_line_center)
                    });
                    if !is_inner {
                        line.role = Role::Label;
                    }
                    &mut model.nodes[node].label
                }
                Some(ElementRef::Group(group)) => &mut model.groups[group.0].label,
                _ => continue,
            };
            label.extend([if label.is_empty() { "" } else { " " }, &run.text]);
        }
    }
}

/// Whether `text` belongs inside `shape`. Text with a large overflow has its centre outside, but
/// still covers much of the shape's width.
fn is_inner_text(text: Rect, shape: Rect) -> bool {
    let is_aligned = (shape.y0..shape.y1).contains(&text.center().y);
    shape.contains(text.center())
        || is_aligned && text.intersect(shape).width() > shape.width() / INNER_TEXT_WIDTH_DIVISOR
}
