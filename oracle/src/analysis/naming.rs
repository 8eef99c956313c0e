//! Names of scene items and elements, for findings and their messages.

use railcheck_diagram::{ElementRef, Geometry, SceneItem, TextRun};

use crate::context::Context;
use crate::finding::Element;

/// The length at which quoted text is truncated.
const MAX_QUOTED_CHARACTERS: usize = 60;

/// Returns the element that owns `item`. An item without an owner is named by its text or type.
#[must_use]
pub fn identify_item(item: &SceneItem) -> Element {
    match (item.owner, &item.geometry) {
        (Some(owner), _) => owner.into(),
        (None, Geometry::Text(run)) => truncate_text(run).into(),
        (None, Geometry::Stroke { .. }) => "stroke".into(),
        (None, Geometry::Shape { .. }) => "shape".into(),
    }
}

/// Returns a noun phrase for `item`: its quoted text, its owner, or its type.
pub fn describe_item(context: &Context, item: &SceneItem) -> String {
    match (&item.geometry, item.owner) {
        (Geometry::Text(run), _) => format!("the text \"{}\"", truncate_text(run)),
        (_, Some(owner)) => describe_element(context, owner),
        (Geometry::Stroke { .. }, None) => "a stroke".into(),
        (Geometry::Shape { .. }, None) => "a shape".into(),
    }
}

/// Returns a noun phrase for `element`, with the noun of the diagram's [`Profile`](crate::Profile).
pub fn describe_element(context: &Context, element: ElementRef) -> String {
    let noun = match element {
        ElementRef::Legend => return "the legend".into(),
        ElementRef::Node(_) => context.profile.node_noun,
        ElementRef::Group(_) => context.profile.group_noun,
        ElementRef::Edge(_) => "edge",
        ElementRef::Line(_) => "line",
    };
    format!("{noun} `{}`", context.name(element))
}

fn truncate_text(run: &TextRun) -> String {
    match run.text.char_indices().nth(MAX_QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{}…", &run.text[..end]),
        None => run.text.clone(),
    }
}
