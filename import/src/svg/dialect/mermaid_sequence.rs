//! Mermaid's sequence diagrams: participants and notes are nodes, and messages are edges.

use railcheck_diagram::{Geometry, Role, SceneItem};

use crate::svg::dialect::model_builder::{DECORATION, ElementRole, ModelBuilder};
use crate::svg::element::{Element, get_tag, has_class, iter_elements};

const MESSAGE_CLASSES: &[&str] = &["messageLine0", "messageLine1"];
/// The items that can follow the disc of a sequence number: an arrowhead, and the number.
const MAX_NUMBER_DISTANCE: usize = 2;

pub(crate) fn has_messages_or_notes(root: Element) -> bool {
    let is_note = |element| get_tag(element) == "text" && has_class(element, &["noteText"]);
    iter_elements(root).any(|element| has_class(element, MESSAGE_CLASSES) || is_note(element))
}

/// Lifelines, activations and frames are decoration, which messages cross by design.
pub(crate) fn assign_sequence_roles(root: Element, builder: &mut ModelBuilder) {
    // The lines of a label precede its message.
    let mut pending_labels = Vec::new();
    for element in iter_elements(root) {
        let is_box = |child| get_tag(child) == "rect" && has_class(child, &["actor", "note"]);
        match get_tag(element) {
            _ if builder.find_role(element).is_some() => {}
            "g" if has_class(element, &["actor-man"]) || element.children().any(is_box) => {
                builder.add_unnamed_node(element);
            }
            "text" if has_class(element, &["messageText"]) => pending_labels.push(element),
            _ if has_class(element, MESSAGE_CLASSES) => {
                let edge = builder.add_message(element, &name_message(&pending_labels));
                for label in pending_labels.drain(..) {
                    builder.set_role(label, ElementRole::Edge(edge));
                }
            }
            "line" | "path" | "polygon" | "rect" | "circle" => {
                builder.set_role(element, DECORATION);
            }
            _ => {}
        }
    }
}

/// The disc behind a sequence number is a marker, but not an arrowhead.
pub(crate) fn mark_number_discs(items: &mut [SceneItem]) {
    for index in 0..items.len() {
        let is_number_on_disc = |item: &SceneItem| {
            matches!(&item.geometry, Geometry::Text(run) if run.text.parse::<f64>().is_ok())
                && item.owner.is_none()
                && items[index].bounds().contains(item.bounds().center())
        };
        if items[index].role == Role::Arrow
            && items[index + 1..].iter().take(MAX_NUMBER_DISTANCE).any(is_number_on_disc)
        {
            items[index].role = Role::Decoration;
        }
    }
}

fn name_message(labels: &[Element]) -> String {
    let texts = labels.first().into_iter().flat_map(Element::descendants).filter(Element::is_text);
    texts.filter_map(|text| text.text()).collect()
}
