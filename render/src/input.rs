//! The input that every output format shares.

use railcheck_layout::{Layout, Map};

use crate::logo::Logo;

const DEFAULT_TITLE: &str = "Metro map";

/// A map with its layout, ready to be serialised.
#[derive(Debug, Clone, Copy)]
pub struct RenderInput<'a> {
    /// The parsed map.
    pub map: &'a Map,
    /// The map's geometry, in canvas coordinates.
    pub layout: &'a Layout,
    /// The image for [`Layout::logo`].
    pub logo: Option<&'a Logo>,
}

/// Returns the text of the document's `title` element, which is never empty.
pub(crate) fn get_document_title(map: &Map) -> &str {
    map.options.title.as_deref().filter(|title| !title.is_empty()).unwrap_or(DEFAULT_TITLE)
}
