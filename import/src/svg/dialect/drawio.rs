//! draw.io: a `<g data-cell-id>` for each cell, and the source model in the root's `content`.
//!
//! A cell can be any drawing, so this dialect declares only the connections that the model records
//! and the plain shapes at their ends. Inference assigns all other roles.

use std::collections::HashMap;

use kurbo::Rect;
use railcheck_diagram::geometry::RTree;
use railcheck_diagram::{ElementRef, Geometry, Role, SceneItem};

use crate::svg::dialect::completion::complete_graph;
use crate::svg::dialect::drawio_model::{Connection, read_connections};
use crate::svg::dialect::interface::Dialect;
use crate::svg::dialect::model_builder::{ElementRole, ModelBuilder};
use crate::svg::display_list::{DisplayItem, DisplayList};
use crate::svg::element::{Element, get_tag, iter_elements};
use crate::svg::error::SvgError;

const CELL_ID: &str = "data-cell-id";
/// The limit on overlapping shapes that are tested for one cell.
const MAX_OVERLAP_CANDIDATES: usize = 64;
/// The most backgrounds that the nested boxes of one HTML label are expected to paint.
const MAX_LABEL_BACKGROUND_COUNT: usize = 4;

pub(crate) struct DrawIo;

impl Dialect for DrawIo {
    fn name(&self) -> &'static str {
        "drawio"
    }

    fn matches_svg(&self, root: Element, _: &DisplayList) -> bool {
        let is_model =
            |content: &str| ["<mx", "%3Cmx"].iter().any(|prefix| content.starts_with(prefix));
        root.attribute("content").is_some_and(is_model)
            || root
                .children()
                .flat_map(|child| child.children())
                .any(|child| child.has_attribute(CELL_ID))
    }

    fn assign_roles(
        &self,
        root: Element,
        display_list: &DisplayList,
        builder: &mut ModelBuilder,
    ) -> Result<(), SvgError> {
        let cells: HashMap<&str, Element> = iter_elements(root)
            .filter_map(|element| Some((element.attribute(CELL_ID)?, element)))
            .collect();
        if cells.is_empty() {
            return Ok(());
        }
        let content = root.attribute("content").unwrap_or_default();
        let connections = read_connections(content, &|id| cells.contains_key(id));
        let items_by_cell = group_items_by_cell(display_list);
        // Paths are left out, because an arrowhead overlaps the shape that it points at.
        let boxes = display_list.items.iter().filter(|item| {
            matches!(get_tag(item.element), "rect" | "ellipse" | "image") && is_cell_geometry(item)
        });
        let shapes = RTree::new(boxes.map(|item| (item.item.bounds(), item.element.id())));
        let mut nodes = HashMap::new();
        for Connection { id, ends } in &connections {
            let Some(items) = items_by_cell.get(id.as_str()) else { continue };
            let Some(edge) = add_edge(cells[id.as_str()], items, builder) else { continue };
            let ends = ends.each_ref().map(|end| {
                *nodes.entry(end).or_insert_with(|| {
                    add_plain_node(items_by_cell.get(end.as_str())?, &shapes, builder)
                })
            });
            builder.bound_ends.insert(edge, ends);
        }
        Ok(())
    }

    fn needs_inference(&self, _: Element, _: &DisplayList) -> bool {
        true
    }

    fn complete_model(&self, builder: &mut ModelBuilder, items: &mut Vec<SceneItem>) {
        demote_foreign_labels(items);
        complete_graph(builder, items);
    }
}

/// A cell's label is painted directly after its shape. Other text on that shape, such as the caption
/// of an icon, need not fit into it.
fn demote_foreign_labels(items: &mut [SceneItem]) {
    let mut current_owner = None;
    for index in 0..items.len() {
        let item = &items[index];
        let is_label_background = || {
            let mut following = items[index + 1..].iter().take(MAX_LABEL_BACKGROUND_COUNT);
            let text = following.find(|next| matches!(next.geometry, Geometry::Text(_)));
            text.is_some_and(|text| item.bounds().contains(text.bounds().center()))
        };
        match (item.role, &item.geometry) {
            (Role::Marker, _) => current_owner = item.owner,
            (Role::InnerLabel, _) if item.owner != current_owner => items[index].role = Role::Label,
            (_, Geometry::Shape { .. }) if !is_label_background() => current_owner = None,
            _ => {}
        }
    }
}

fn group_items_by_cell<'a, 'd>(
    display_list: &'d DisplayList<'a>,
) -> HashMap<&'a str, Vec<&'d DisplayItem<'a>>> {
    let mut items_by_cell: HashMap<_, Vec<_>> = HashMap::new();
    for item in &display_list.items {
        if let Some(id) = item.element.ancestors().find_map(|ancestor| ancestor.attribute(CELL_ID))
        {
            items_by_cell.entry(id).or_default().push(item);
        }
    }
    items_by_cell
}

fn is_label(element: Element) -> bool {
    matches!(get_tag(element), "text" | "foreignObject")
}

/// Whether `item` is a part of a cell's shape, and not its label or the label's background.
fn is_cell_geometry(item: &DisplayItem) -> bool {
    !is_label(item.element) && !item.element.next_sibling_element().is_some_and(is_label)
}

/// The first path of `cell` is its route, and the others are arrowheads. Its labels can be cells.
fn add_edge(cell: Element, items: &[&DisplayItem], builder: &mut ModelBuilder) -> Option<usize> {
    let mut geometry = items.iter().filter(|item| is_cell_geometry(item));
    let route =
        geometry.next().filter(|route| matches!(route.item.geometry, Geometry::Stroke { .. }))?;
    let edge = builder.add_edge(route.element, "");
    for arrowhead in geometry {
        builder.set_role(
            arrowhead.element,
            ElementRole::Fixed(Role::Arrow, Some(ElementRef::Edge(edge))),
        );
    }
    for label in iter_elements(cell).filter(|&element| is_label(element)) {
        builder.set_role(label, ElementRole::Edge(edge));
    }
    Some(edge)
}

/// Adds a node if `items` are one shape with its label, and no other of `shapes` is inside that
/// shape or across its outline.
fn add_plain_node(
    items: &[&DisplayItem],
    shapes: &RTree<roxmltree::NodeId>,
    builder: &mut ModelBuilder,
) -> Option<ElementRef> {
    let mut geometry = items.iter().filter(|item| is_cell_geometry(item));
    let shape =
        geometry.next().filter(|shape| matches!(shape.item.geometry, Geometry::Shape { .. }))?;
    let bounds = shape.item.bounds();
    let overlaps = |(other_bounds, other): (Rect, &roxmltree::NodeId)| {
        *other != shape.element.id() && !other_bounds.contains_rect(bounds)
    };
    if geometry.next().is_some() || shapes.near(bounds).take(MAX_OVERLAP_CANDIDATES).any(overlaps) {
        return None;
    }
    let node = builder.add_unnamed_node(shape.element);
    for label in items.iter().filter(|item| is_label(item.element)) {
        builder.set_role(label.element, ElementRole::Node(node));
    }
    Some(ElementRef::Node(node))
}
