//! Parses the markup of an SVG that the SVG reader has accepted, and so is within its limits.

use std::hash::{DefaultHasher, Hash, Hasher};

use roxmltree::{Document, Node, ParsingOptions};

/// Elements that can refer to any id, class or attribute in ways that are not analysed.
pub(super) const DYNAMIC_TAGS: [&str; 5] =
    ["animate", "animateMotion", "animateTransform", "script", "set"];

pub(super) fn parse_xml(text: &str) -> Option<Document<'_>> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).ok()
}

/// Whether the character data in `element` and its descendants is drawn.
pub(super) fn is_text_container(element: Node) -> bool {
    matches!(element.tag_name().name(), "text" | "foreignObject")
}

pub(super) fn compute_hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
