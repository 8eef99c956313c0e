//! Decides which elements a static rendering includes.

use crate::svg::element::{Element, get_tag};

/// The values of `requiredExtensions` that browsers support.
const SUPPORTED_EXTENSIONS: [&str; 2] =
    ["http://www.w3.org/1999/xhtml", "http://www.w3.org/1998/Math/MathML"];

/// The children that a `<switch>` selects from.
const RENDERABLE_TAGS: [&str; 15] = [
    "a",
    "circle",
    "ellipse",
    "foreignObject",
    "g",
    "image",
    "line",
    "path",
    "polygon",
    "polyline",
    "rect",
    "svg",
    "switch",
    "text",
    "use",
];

/// Whether `element` is in the namespace of the root, passes its conditional processing attributes,
/// and has a static position.
pub(crate) fn is_rendered(element: Element) -> bool {
    passes_conditions(element) && !element.children().any(|child| get_tag(child) == "animateMotion")
}

/// Selects the child that a `<switch>` renders.
pub(crate) fn select_switch_child(switch: Element<'_>) -> Option<Element<'_>> {
    switch
        .children()
        .find(|&child| RENDERABLE_TAGS.contains(&get_tag(child)) && passes_conditions(child))
}

/// The user's language is English. Browsers ignore `requiredFeatures`, which SVG 2 removed.
fn passes_conditions(element: Element) -> bool {
    let has_english = |languages: &str| {
        let mut primary_tags = languages.split(',').filter_map(|tag| tag.trim().split('-').next());
        primary_tags.any(|primary_tag| primary_tag.eq_ignore_ascii_case("en"))
    };
    let are_supported = |extensions: &str| {
        !extensions.trim().is_empty()
            && extensions.split_ascii_whitespace().all(|url| SUPPORTED_EXTENSIONS.contains(&url))
    };
    element.tag_name().namespace() == element.document().root_element().tag_name().namespace()
        && element.attribute("systemLanguage").is_none_or(has_english)
        && element.attribute("requiredExtensions").is_none_or(are_supported)
}

/// Whether a SMIL child of `element` changes its geometry or visibility.
pub(crate) fn has_geometry_animation(element: Element) -> bool {
    element.children().any(|child| {
        matches!(get_tag(child), "animate" | "animateTransform" | "set")
            && child.attribute("attributeName").is_some_and(|name| {
                !name.starts_with("stroke") && !name.starts_with("fill") && !name.ends_with("color")
            })
    })
}
