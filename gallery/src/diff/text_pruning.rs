//! Removes text elements from an SVG. Outlining glyphs takes most of the time and memory of
//! rasterising a diagram with many labels.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;
use roxmltree::Node;

use super::xml::{compute_hash, is_text_container, parse_xml};

/// The source range of a `<text>` or `<foreignObject>`, and a hash of its markup, the attributes of
/// its ancestors and the style sheets.
type TextElement = (Range<usize>, u64);

fn list_text_elements(svg: &str) -> Option<Vec<TextElement>> {
    fn visit_children(parent: Node, inherited_hash: u64, elements: &mut Vec<TextElement>) {
        let attributes = parent.attributes().map(|attribute| (attribute.name(), attribute.value()));
        let hash = compute_hash((inherited_hash, attributes.collect_vec()));
        for child in parent.children().filter(Node::is_element) {
            if is_text_container(child) {
                let markup = &child.document().input_text()[child.range()];
                elements.push((child.range(), compute_hash((hash, markup))));
            } else if matches!(child.tag_name().name(), "g" | "a") {
                // Text in any other parent, such as a clip path, affects other elements.
                visit_children(child, hash, elements);
            }
        }
    }
    let document = parse_xml(svg)?;
    let style_sheets = document.descendants().filter(|node| node.has_tag_name("style"));
    let style_hash = compute_hash(style_sheets.map(|style| &svg[style.range()]).collect_vec());
    let mut elements = Vec::new();
    visit_children(document.root_element(), style_hash, &mut elements);
    Some(elements)
}

/// Returns `svg` without `ranges`, or `None` if they are not ascending, as with entity references.
fn remove_ranges<'a>(svg: &str, ranges: impl Iterator<Item = &'a Range<usize>>) -> Option<String> {
    let (mut output, mut copied_length) = (String::new(), 0);
    for range in ranges {
        output += svg.get(copied_length..range.start)?;
        copied_length = range.end;
    }
    Some(output + &svg[copied_length..])
}

pub(super) fn remove_all_text(svg: &str) -> Option<String> {
    remove_ranges(svg, list_text_elements(svg)?.iter().map(|(range, _)| range))
}

/// Returns both SVGs without the text elements that they have in common.
pub(super) fn remove_common_text([base, head]: [&str; 2]) -> Option<[String; 2]> {
    let (base_elements, head_elements) = (list_text_elements(base)?, list_text_elements(head)?);
    let remove_shared = |svg, elements: &[TextElement], others: &[TextElement]| {
        let other_hashes: HashSet<_> = others.iter().map(|(_, hash)| hash).collect();
        let shared = elements.iter().filter(|(_, hash)| other_hashes.contains(hash));
        remove_ranges(svg, shared.map(|(range, _)| range))
    };
    Some([
        remove_shared(base, &base_elements, &head_elements)?,
        remove_shared(head, &head_elements, &base_elements)?,
    ])
}
