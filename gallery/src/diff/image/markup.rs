//! Compares two SVGs in a canonical form that omits what no browser draws: comments, metadata,
//! editor attributes, formatting, and the spelling of ids and class names.

use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;
use roxmltree::{Attribute, Document, Node};

use super::names::Names;
use crate::diff::xml::{DYNAMIC_TAGS, compute_hash, is_text_container, parse_xml};

const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";
const XHTML_NAMESPACE: &str = "http://www.w3.org/1999/xhtml";
const DRAWN_ATTRIBUTE_NAMESPACES: [&str; 2] =
    ["http://www.w3.org/1999/xlink", "http://www.w3.org/XML/1998/namespace"];

const SHAPE_TAGS: [&str; 7] = ["circle", "ellipse", "line", "path", "polygon", "polyline", "rect"];
const COORDINATE_ATTRIBUTES: [&str; 15] = [
    "cx", "cy", "d", "height", "points", "r", "rx", "ry", "width", "x", "x1", "x2", "y", "y1", "y2",
];
/// The attributes of text whose effect does not depend on the font, so that pixels can verify it.
const FONT_INDEPENDENT_ATTRIBUTES: [&str; 8] =
    ["dx", "dy", "fill", "opacity", "stroke", "transform", "x", "y"];
/// The attributes that affect only interaction or accessibility.
const UNDRAWN_ATTRIBUTES: [&str; 7] =
    ["cursor", "pointer-events", "role", "tabindex", "target", "title", "version"];

/// The extent of the difference between two canonical forms.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum MarkupDifference {
    None,
    /// Only the coordinates of this many shapes differ.
    Coordinates(usize),
    /// The root element, style sheets, text, HTML, images and animations are the same.
    Graphics,
    Other,
}

pub(super) fn compare_markup(svgs: [&str; 2]) -> MarkupDifference {
    let [Some(base), Some(head)] = svgs.map(|svg| Some(Digest::compute(&parse_xml(svg)?))) else {
        return MarkupDifference::Other;
    };
    if base.structure == head.structure {
        return match base.coordinates.iter().zip(&head.coordinates).filter(|(a, b)| a != b).count()
        {
            0 => MarkupDifference::None,
            count => MarkupDifference::Coordinates(count),
        };
    }
    if base.unverifiable == head.unverifiable {
        MarkupDifference::Graphics
    } else {
        MarkupDifference::Other
    }
}

/// The hashes of the canonical form of a document.
#[derive(Default)]
struct Digest {
    /// Everything except `coordinates`.
    structure: u64,
    /// One hash for each shape, in document order.
    coordinates: Vec<u64>,
    /// The sorted hashes of the parts that equal pixels do not prove equal, because a browser draws
    /// them with other fonts, at another size or over time.
    unverifiable: Vec<u64>,
}

/// The state that an element passes to its children.
#[derive(Clone, Copy, Default)]
struct Inherited {
    /// The hash of the attributes of the element and its ancestors.
    attributes: u64,
    /// The same, without [`FONT_INDEPENDENT_ATTRIBUTES`].
    font_attributes: u64,
    is_in_text: bool,
    is_in_html: bool,
}

impl Digest {
    fn compute(document: &Document) -> Self {
        let (names, mut digest) = (Names::collect(document), Self::default());
        // `xml-stylesheet` is the only processing instruction that a browser applies.
        let instructions = document.root().children().filter_map(|node| node.pi());
        let links = instructions.filter(|instruction| instruction.target == "xml-stylesheet");
        let style_sheets =
            compute_hash((links.map(|link| link.value).collect_vec(), &names.style_sheet));
        let root = digest.hash_element(document.root_element(), &names, Inherited::default());
        digest.structure = compute_hash((style_sheets, root));
        digest.unverifiable.push(style_sheets);
        digest.unverifiable.sort_unstable();
        digest
    }

    fn hash_element(&mut self, element: Node, names: &Names, parent: Inherited) -> u64 {
        let tag = element.tag_name().name();
        let canonicalize = |attribute: Attribute<'_, '_>| {
            let value = canonicalize_attribute(element, &attribute, names, parent.is_in_html)?;
            Some((attribute.name().to_owned(), value))
        };
        let mut attributes = element.attributes().filter_map(canonicalize).sorted().collect_vec();
        if SHAPE_TAGS.contains(&tag) && !parent.is_in_html {
            let coordinates = attributes
                .extract_if(.., |(name, _)| COORDINATE_ATTRIBUTES.contains(&name.as_str()));
            self.coordinates.push(compute_hash(coordinates.collect_vec()));
        }
        let font_attributes = attributes
            .iter()
            .filter(|(name, _)| !FONT_INDEPENDENT_ATTRIBUTES.contains(&name.as_str()));
        let inherited = Inherited {
            attributes: compute_hash((parent.attributes, tag, &attributes)),
            font_attributes: font_attributes
                .fold(parent.font_attributes, |hash, pair| compute_hash((hash, pair))),
            is_in_text: parent.is_in_text || is_text_container(element),
            is_in_html: parent.is_in_html || tag == "foreignObject",
        };
        let mut hasher = DefaultHasher::new();
        (element.tag_name().namespace(), tag, &attributes).hash(&mut hasher);
        if element.parent_element().is_none() || tag == "style" {
            self.unverifiable.push(hasher.finish());
        }
        for child in element.children() {
            if child.is_element() && (inherited.is_in_html || !is_undrawn(child, names)) {
                self.hash_element(child, names, inherited).hash(&mut hasher);
            } else if child.is_element() && names.has_positional_selector {
                child.tag_name().name().hash(&mut hasher);
            } else if child.is_text() && tag != "style" && (inherited.is_in_text || tag == "script")
            {
                child.text().hash(&mut hasher);
                self.unverifiable.push(compute_hash((inherited.font_attributes, child.text())));
            }
        }
        if matches!(tag, "foreignObject" | "image") || DYNAMIC_TAGS.contains(&tag) {
            self.unverifiable.push(compute_hash((parent.attributes, hasher.finish())));
        }
        hasher.finish()
    }
}

fn is_undrawn(element: Node, names: &Names) -> bool {
    let is_metadata = match element.tag_name().namespace() {
        Some(SVG_NAMESPACE) => matches!(element.tag_name().name(), "desc" | "metadata" | "title"),
        namespace => namespace.is_some_and(|namespace| namespace != XHTML_NAMESPACE),
    };
    // A referenced element is drawn wherever it is defined.
    let is_referenced =
        |node: Node| node.attribute("id").is_some_and(|id| names.is_referenced_id(id));
    is_metadata && !names.has_script && !element.descendants().any(is_referenced)
}

/// Returns the canonical value of `attribute`, or `None` if it cannot affect the image.
fn canonicalize_attribute(
    element: Node,
    attribute: &Attribute,
    names: &Names,
    is_in_html: bool,
) -> Option<String> {
    let (name, value) = (attribute.name(), attribute.value());
    let namespace = attribute.namespace().filter(|_| name != "href").unwrap_or_default();
    let is_undrawn = !namespace.is_empty() && !DRAWN_ATTRIBUTE_NAMESPACES.contains(&namespace)
        || name.starts_with("data-") && !names.style_sheet.contains("attr(")
        || name.starts_with("aria-")
        || UNDRAWN_ATTRIBUTES.contains(&name)
        // draw.io stores the source of the diagram here.
        || name == "content" && element.parent_element().is_none();
    let canonical = match name {
        "id" if namespace.is_empty() => names.canonicalize_id(value)?,
        "class" if namespace.is_empty() => names.canonicalize_classes(value)?,
        _ if names.is_selected(name) => value.to_owned(),
        _ if is_undrawn => return None,
        "href" if element.tag_name().name() == "a" => String::new(),
        _ if name == "href" || value.contains("url(") => names.replace_references(value),
        _ if !is_in_html && value.ends_with(|c: char| c.is_ascii_digit()) => {
            value.parse::<f64>().map_or_else(|_| value.to_owned(), |number| number.to_string())
        }
        _ => value.to_owned(),
    };
    Some(if namespace.is_empty() { canonical } else { format!("{namespace} {canonical}") })
}
