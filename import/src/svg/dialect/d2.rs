//! D2: a flat list of groups, each with the base64 of its key as its first class.

use std::collections::HashSet;

use base64::Engine;
use railcheck_diagram::{ElementRef, Role};

use crate::svg::dialect::interface::Dialect;
use crate::svg::dialect::model_builder::{DECORATION, ElementRole, ModelBuilder};
use crate::svg::display_list::DisplayList;
use crate::svg::element::{Element, find_child, get_tag, has_class, iter_classes, iter_elements};
use crate::svg::error::SvgError;

const ARROWS: [&str; 4] = [" -> ", " <- ", " <-> ", " -- "];
/// The limit on dots in a key that are tested as the end of a container key.
const MAX_SCOPE_DEPTH: usize = 64;

pub(crate) struct D2;

impl Dialect for D2 {
    fn name(&self) -> &'static str {
        "d2"
    }

    fn matches_svg(&self, root: Element, _: &DisplayList) -> bool {
        root.has_attribute("data-d2-version") || root.has_attribute("d2Version")
    }

    fn assign_roles(
        &self,
        root: Element,
        _: &DisplayList,
        builder: &mut ModelBuilder,
    ) -> Result<(), SvgError> {
        let objects: Vec<_> = iter_elements(root)
            .filter_map(|element| Some((element, decode_key(element)?)))
            .collect();
        let actors: HashSet<_> =
            objects.iter().filter_map(|(_, key)| parse_lifeline(key)).collect();
        let sequences: HashSet<_> =
            actors.iter().map(|actor| iter_scopes(actor).last().unwrap_or_default()).collect();
        let shapes = objects.iter().filter(|(_, key)| parse_connection(key).is_none());
        let containers: HashSet<_> = shapes.flat_map(|(_, key)| iter_scopes(key)).collect();
        for (element, key) in &objects {
            if iter_scopes(key).chain([""]).any(|scope| sequences.contains(scope)) {
                assign_sequence_role(*element, key, actors.contains(key), builder);
            } else if let Some(ends) = parse_connection(key) {
                let edge = builder.add_edge(*element, key);
                builder.add_endpoint_names(edge, &ends, &["\n"]);
            } else if containers.contains(key.as_str()) {
                let group = builder.add_group(*element, key);
                assign_border_label_role(*element, ElementRef::Group(group), builder);
            } else {
                let node = builder.add_node(*element, key);
                assign_border_label_role(*element, ElementRef::Node(node), builder);
            }
            for label_background in element.children().filter(|&child| get_tag(child) == "rect") {
                builder.set_role(label_background, DECORATION);
            }
            assign_markdown_roles(*element, builder);
        }
        let mut nested_svgs = root.children().filter(|&child| get_tag(child) == "svg");
        let first = nested_svgs.next().and_then(|svg| svg.first_element_child());
        if let Some(background) = first.filter(|&first| get_tag(first) == "rect") {
            builder.set_role(background, ElementRole::Background);
        }
        Ok(())
    }
}

/// Actors and notes are nodes. Lifelines, spans and frames are decoration, which messages cross by
/// design.
fn assign_sequence_role(object: Element, key: &str, is_actor: bool, builder: &mut ModelBuilder) {
    let is_frame = object.children().any(|child| has_class(child, &["blend"]));
    let is_note = !is_frame && find_child(object, "text").is_some();
    match parse_connection(key) {
        Some(_) if parse_lifeline(key).is_none() => _ = builder.add_message(object, key),
        None if is_actor || is_note => _ = builder.add_node(object, key),
        _ => {
            for shape in object.children().filter(|&child| get_tag(child) != "text") {
                builder.set_role(shape, DECORATION);
            }
        }
    }
}

/// The bullets, rules and code backgrounds of Markdown are not the outline of its object.
fn assign_markdown_roles(object: Element, builder: &mut ModelBuilder) {
    let owner = builder.get_role(object).and_then(ElementRole::get_owner);
    let content =
        object.children().filter(|&child| get_tag(child) == "svg").flat_map(iter_elements);
    for shape in
        content.filter(|&element| matches!(get_tag(element), "rect" | "path" | "line" | "circle"))
    {
        builder.set_role(shape, ElementRole::Fixed(Role::Decoration, owner));
    }
}

/// D2 masks a gap in the border for a label positioned on it. That label need not fit inside.
fn assign_border_label_role(object: Element, owner: ElementRef, builder: &mut ModelBuilder) {
    let shapes = object.children().filter(|&child| has_class(child, &["shape"]));
    if shapes.flat_map(|shape| shape.children()).any(|child| child.has_attribute("mask")) {
        for text in object.children().filter(|&child| get_tag(child) == "text") {
            builder.set_role(text, ElementRole::Fixed(Role::Label, Some(owner)));
        }
    }
}

fn decode_key(element: Element) -> Option<String> {
    element
        .children()
        .find(|&child| get_tag(element) == "g" && has_class(child, &["shape", "connection"]))?;
    if has_class(element, &["shape"]) {
        return None;
    }
    let escaped = if let Some(id) = element.attribute("id") {
        id.to_owned()
    } else {
        let bytes = base64::engine::general_purpose::URL_SAFE.decode(iter_classes(element).next()?);
        String::from_utf8(bytes.ok()?).ok()?
    };
    let entities = [("&gt;", ">"), ("&lt;", "<"), ("&#34;", "\""), ("&#39;", "'"), ("&amp;", "&")];
    Some(entities.iter().fold(escaped, |key, (entity, character)| key.replace(entity, character)))
}

/// Returns the keys of the containers that enclose the object `key`.
fn iter_scopes(key: &str) -> impl Iterator<Item = &str> {
    key.match_indices('.').take(MAX_SCOPE_DEPTH).map(|(index, _)| &key[..index])
}

/// Returns the key of the actor if `key` is a lifeline, which is a connection with one endpoint.
fn parse_lifeline(key: &str) -> Option<String> {
    let ends = parse_connection(key)?;
    let (actor, target) = ends.split_once('\n')?;
    (target.is_empty() || target.ends_with('.')).then(|| actor.to_owned())
}

/// Parses `scope.(a -> b)[n]` into the full keys of both endpoints, separated by a newline.
fn parse_connection(key: &str) -> Option<String> {
    let (inner, _) = key.strip_suffix(']')?.rsplit_once(")[")?;
    let (scope, ends) = match inner.strip_prefix('(') {
        Some(ends) => ("", ends),
        None => inner.find(".(").map(|dot| (&inner[..=dot], &inner[dot + 2..]))?,
    };
    let (from, to) = ARROWS.iter().find_map(|arrow| ends.split_once(arrow))?;
    Some(format!("{scope}{from}\n{scope}{to}"))
}
