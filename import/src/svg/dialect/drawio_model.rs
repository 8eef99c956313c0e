//! Reads the connections of the source model that draw.io embeds in an SVG.

use base64::Engine;
use percent_encoding::percent_decode;

use crate::svg::element::{Element, find_child, get_tag, iter_elements};
use crate::svg::limits::MAX_XML_NODES;

/// The limit on the total decompressed size of the pages. Pages beyond it are not read.
const MAX_MODEL_BYTES: usize = 16 << 20;

/// Parts of the styles of edges that are not drawn as one stroke with arrowheads.
const COMPOUND_EDGE_STYLES: [&str; 4] = ["shape=", "shadow=1", "sketch=1", "comic=1"];

/// An edge cell that is attached at both ends.
pub(crate) struct Connection {
    pub id: String,
    /// The ids of the source and target cells.
    pub ends: [String; 2],
}

/// Returns the connections of the page of `content` that has the most cells in the image. A model
/// that cannot be read has none.
pub(crate) fn read_connections(content: &str, is_drawn: &dyn Fn(&str) -> bool) -> Vec<Connection> {
    let Some(file) = parse_model(content) else { return Vec::new() };
    let mut remaining_bytes = MAX_MODEL_BYTES;
    let pages = iter_elements(file.root_element()).filter_map(|element| match get_tag(element) {
        "mxGraphModel" => Some(read_page(element, is_drawn)),
        "diagram" if find_child(element, "mxGraphModel").is_none() => {
            let text = decompress_page(element.text()?, &mut remaining_bytes)?;
            Some(read_page(parse_model(&text)?.root_element(), is_drawn))
        }
        _ => None,
    });
    // Pages reuse ids, so the exported one has the most drawn cells and the fewest others.
    pages.max_by_key(|&(score, _)| score).map(|(_, connections)| connections).unwrap_or_default()
}

fn parse_model(text: &str) -> Option<roxmltree::Document<'_>> {
    let options = roxmltree::ParsingOptions { nodes_limit: MAX_XML_NODES, ..<_>::default() };
    roxmltree::Document::parse_with_options(text, options).ok()
}

/// A compressed page is percent-encoded, deflated and then base64-encoded.
fn decompress_page(text: &str, remaining_bytes: &mut usize) -> Option<String> {
    let deflated = base64::engine::general_purpose::STANDARD.decode(text.trim()).ok()?;
    let limit = std::mem::take(remaining_bytes);
    let encoded = miniz_oxide::inflate::decompress_to_vec_with_limit(&deflated, limit).ok()?;
    *remaining_bytes = limit.saturating_sub(encoded.len());
    Some(percent_decode(&encoded).decode_utf8().ok()?.into_owned())
}

/// Returns the number of drawn cells minus the number of others, and the drawn connections.
fn read_page(model: Element, is_drawn: &dyn Fn(&str) -> bool) -> (isize, Vec<Connection>) {
    // A cell with custom properties has its id on a wrapper element.
    let cells =
        iter_elements(model).filter(|&element| get_tag(element) == "mxCell").filter_map(|cell| {
            Some((cell.attribute("id").or_else(|| cell.parent_element()?.attribute("id"))?, cell))
        });
    let (drawn, others): (Vec<_>, Vec<_>) = cells.partition(|(id, _)| is_drawn(id));
    let connections = drawn.iter().filter_map(|&(id, cell)| {
        let style = cell.attribute("style").unwrap_or_default();
        let ends = [cell.attribute("source")?, cell.attribute("target")?].map(str::to_owned);
        let is_simple = !COMPOUND_EDGE_STYLES.iter().any(|part| style.contains(part));
        is_simple.then(|| Connection { id: id.to_owned(), ends })
    });
    (drawn.len().cast_signed() - others.len().cast_signed(), connections.collect())
}
