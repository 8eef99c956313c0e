//! Lists the features of a document that a browser renders and the rasteriser does not.

use std::collections::BTreeSet;

use railcheck_diagram::Limitation;

use crate::svg::document::Document;
use crate::svg::element::{Element, find_href, get_tag, iter_elements};

/// Prefixes of the CSS properties that the rasteriser ignores, with the name of each feature.
const IGNORED_PROPERTIES: [(&str, &str); 9] = [
    ("animation", "animations"),
    ("offset", "animations"),
    ("backdrop-filter", "backdrop filters"),
    ("background-image", "CSS images"),
    ("mask-image", "CSS images"),
    ("box-shadow", "CSS shadows"),
    ("text-shadow", "CSS shadows"),
    ("content", "generated content"),
    ("outline", "CSS outlines"),
];

/// `limitations` are those of the display list, which the rasteriser shares.
pub(crate) fn find_unreproduced_features(
    document: &Document,
    limitations: &BTreeSet<Limitation>,
) -> BTreeSet<&'static str> {
    let shared = limitations.iter().filter_map(|limitation| match limitation {
        Limitation::UnsupportedFeature(feature) => Some(*feature),
        _ => None,
    });
    let mut features: BTreeSet<_> = shared.collect();
    for element in iter_elements(document.root) {
        features.extend(find_element_feature(element));
        let declarations = document.sheet.match_declarations(element, &document.budget);
        for declaration in declarations.iter().filter(|declaration| declaration.value != "none") {
            let ignored =
                IGNORED_PROPERTIES.iter().find(|(prefix, _)| declaration.name.starts_with(prefix));
            // `offset` alone is the position of a gradient stop.
            features.extend(
                ignored.filter(|_| declaration.name != "offset").map(|(_, feature)| feature),
            );
        }
    }
    features
}

fn find_element_feature(element: Element) -> Option<&'static str> {
    match get_tag(element) {
        "animate" | "animateMotion" | "animateTransform" | "set" => Some("animations"),
        "li" => Some("list markers"),
        "script" => Some("scripts"),
        "img" | "video" | "canvas" | "iframe" | "input" | "button" | "math" => {
            Some("embedded HTML content")
        }
        "image" | "feImage" => find_href(element)
            .filter(|href| !href.starts_with("data:") && !href.starts_with('#'))
            .map(|_| "references to other files"),
        _ => None,
    }
}
