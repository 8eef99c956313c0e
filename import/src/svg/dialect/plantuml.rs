//! `PlantUML`: a group for each element, with its kind in the class or the id. The oldest releases
//! write only a comment before it.

use kurbo::{BezPath, PathEl};
use railcheck_diagram::{ElementRef, Geometry, SceneItem};

use crate::svg::dialect::completion::complete_graph;
use crate::svg::dialect::interface::Dialect;
use crate::svg::dialect::model_builder::{ElementRole, ModelBuilder};
use crate::svg::dialect::plantuml_sequence::{assign_sequence_roles, is_sequence};
use crate::svg::display_list::DisplayList;
use crate::svg::element::{Element, find_child, get_tag, is_plantuml_root, iter_classes};
use crate::svg::error::SvgError;

/// The number of sibling nodes, from a shape on, that are searched for its label.
const MAX_LABEL_LOOKAHEAD: usize = 8;

/// The width of a note's pointer where it meets the note, in px.
const POINTER_BASE_WIDTH_PX: f64 = 8.0;
/// The rounding error of a written coordinate, in px.
const COORDINATE_TOLERANCE_PX: f64 = 0.05;

pub(crate) struct PlantUml;

impl Dialect for PlantUml {
    fn name(&self) -> &'static str {
        "plantuml"
    }

    fn matches_svg(&self, root: Element, _: &DisplayList) -> bool {
        is_plantuml_root(root)
    }

    fn assign_roles(
        &self,
        root: Element,
        display_list: &DisplayList,
        builder: &mut ModelBuilder,
    ) -> Result<(), SvgError> {
        if is_sequence(root, &display_list.items) {
            assign_sequence_roles(&display_list.items, builder);
            return Ok(());
        }
        let has_states = root.attribute("data-diagram-type") == Some("STATE");
        // The role of subsequent ungrouped elements.
        let mut current_role = None;
        // Tools that embed the diagram wrap its top-level group in a transformed group.
        let find_inner_group =
            |&outer: &_| find_child(outer, "g").filter(|_| outer.has_attribute("transform"));
        let content_group = std::iter::successors(find_child(root, "g"), find_inner_group).last();
        for node in content_group.iter().flat_map(Element::children) {
            if node.is_comment() {
                current_role = parse_comment_role(node, builder);
            } else if get_tag(node) == "g" && node.has_attribute("class") {
                assign_group_role(node, builder);
                current_role = None;
            } else if get_tag(node) == "g" && node.has_attribute("id") {
                assign_role_by_id(node, has_states, builder);
                current_role = None;
            } else if node.is_element() {
                if has_states && matches!(get_tag(node), "rect" | "path" | "polygon" | "ellipse") {
                    current_role = parse_ungrouped_state(node, builder);
                } else if is_ungrouped_use_case(node) {
                    current_role = derive_unique_id(node, builder)
                        .map(|name| ElementRole::Node(builder.intern_node(&name)));
                }
                if let Some(element_role) = current_role {
                    builder.set_role(node, element_role);
                }
            }
        }
        Ok(())
    }

    /// Without groups, the markup omits pseudo-states, notes and some kinds of nodes.
    fn needs_inference(&self, root: Element, display_list: &DisplayList) -> bool {
        root.attribute("data-diagram-type").is_none_or(|kind| kind == "STATE")
            && !is_sequence(root, &display_list.items)
    }

    fn complete_model(&self, builder: &mut ModelBuilder, items: &mut Vec<SceneItem>) {
        for item in items.iter_mut() {
            if let (Some(ElementRef::Node(_)), Geometry::Shape { path, .. }) =
                (item.owner, &mut item.geometry)
            {
                remove_note_pointer(path);
            }
        }
        complete_graph(builder, items);
    }
}

/// Removes the spike by which a note's outline points at its target. It crosses groups and other
/// nodes as a connector does, so it is not part of the note's area.
fn remove_note_pointer(outline: &mut BezPath) {
    let pointer_index = outline.elements().windows(3).position(|elements| {
        let [PathEl::LineTo(start), PathEl::LineTo(tip), PathEl::LineTo(end)] = *elements else {
            return false;
        };
        let base = end - start;
        base.x.abs().min(base.y.abs()) < COORDINATE_TOLERANCE_PX
            && (base.hypot() - POINTER_BASE_WIDTH_PX).abs() < COORDINATE_TOLERANCE_PX
            && base.normalize().cross(tip - start).abs() > POINTER_BASE_WIDTH_PX
    });
    if let Some(index) = pointer_index {
        let elements = outline.elements_mut();
        elements[index + 1] = elements[index];
    }
}

/// Releases from 2022 to 2024 prefix the id of a group with its kind. A state has no prefix.
fn assign_role_by_id(group: Element, has_states: bool, builder: &mut ModelBuilder) {
    let id = group.attribute("id").unwrap_or_default();
    match id.split_once('_') {
        Some(("elem", name)) => _ = builder.add_node(group, name),
        Some(("cluster", name)) => _ = builder.add_group(group, name),
        Some(("link", ends)) => {
            let edge = builder.add_edge(group, id);
            builder.add_endpoint_names(edge, ends, &["_"]);
        }
        _ if has_states => _ = builder.add_node(group, id),
        _ => {}
    }
}

fn assign_group_role(group: Element, builder: &mut ModelBuilder) {
    let id = group.attribute("id").unwrap_or_default();
    let name =
        group.attribute("data-qualified-name").or(group.attribute("data-entity")).unwrap_or(id);
    match iter_classes(group).next() {
        Some("entity" | "start_entity" | "end_entity") => {
            let node = builder.add_node(group, name);
            builder.nodes.insert(id.to_owned(), node);
        }
        Some("cluster") => {
            let cluster = builder.add_group(group, name);
            builder.groups.insert(id.to_owned(), cluster);
        }
        Some("link") => {
            let edge = builder.add_edge(group, id);
            let [from, to] = ["data-entity-1", "data-entity-2"]
                .map(|end| group.attribute(end).unwrap_or_default());
            builder.add_endpoint_names(edge, &format!("{from}\n{to}"), &["\n"]);
        }
        _ => {}
    }
}

/// Parses a comment such as `entity a` or `link a to b` into the role of the elements after it.
/// Returns `None` if a `<g>` follows.
fn parse_comment_role(comment: Element, builder: &mut ModelBuilder) -> Option<ElementRole> {
    let next = comment.next_sibling_element().filter(|&next| get_tag(next) != "g")?;
    let line = comment.text()?.lines().last()?;
    let (kind, name) = line.trim_start_matches("reverse ").split_once(' ')?;
    match kind {
        "entity" | "class" => Some(ElementRole::Node(builder.intern_node(name))),
        "cluster" => Some(ElementRole::Group(builder.intern_group(name))),
        "link" => {
            let edge = builder.add_edge(next, name);
            builder.add_endpoint_names(edge, name, &[" to "]);
            Some(ElementRole::Edge(edge))
        }
        _ => None,
    }
}

/// Recognises an ungrouped state: a rounded rectangle followed by its name. The rectangle of a
/// composite state is unfilled.
fn parse_ungrouped_state(shape: Element, builder: &mut ModelBuilder) -> Option<ElementRole> {
    if get_tag(shape) != "rect" || !shape.has_attribute("rx") {
        return None;
    }
    let name = derive_unique_id(shape, builder)?;
    let is_composite = shape.attribute("fill") == Some("none");
    Some(if is_composite {
        ElementRole::Group(builder.intern_group(&name))
    } else {
        ElementRole::Node(builder.intern_node(&name))
    })
}

/// Older releases write no comment for a use case, which is the only non-circular ellipse.
fn is_ungrouped_use_case(shape: Element) -> bool {
    let previous = shape.prev_siblings().skip(1).find(|previous| !previous.is_text());
    get_tag(shape) == "ellipse"
        && shape.attribute("rx") != shape.attribute("ry")
        && previous.is_none_or(|previous| previous.is_element())
}

/// Derives an id for `shape` from the `<text>` that follows it.
fn derive_unique_id(shape: Element, builder: &ModelBuilder) -> Option<String> {
    let name = shape
        .next_siblings()
        .take(MAX_LABEL_LOOKAHEAD)
        .find(|&next| get_tag(next) == "text")?
        .text()?;
    let is_duplicate = builder.nodes.contains_key(name) || builder.groups.contains_key(name);
    Some(if is_duplicate { format!("{name}#{}", shape.id().get()) } else { name.to_owned() })
}
