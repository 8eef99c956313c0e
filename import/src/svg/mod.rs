//! Reads an SVG into a [`Diagram`], with the geometry that a browser would render.
//!
//! Each stage uses only the stages before it: `css` and `document` parse the markup and compute
//! styles; `display_list` converts elements to geometry in canvas coordinates; `dialect` assigns
//! roles and builds the model. No stage opens a file or URL, or runs a script.

mod css;
mod decode;
mod dialect;
mod display_list;
mod document;
mod element;
mod error;
mod limitations;
mod limits;
mod options;
#[cfg(feature = "raster")]
mod raster;
mod read;
mod source_defects;

pub use css::scheme::ColorScheme;
pub use decode::decode_svg;
pub use error::SvgError;
pub use limits::MAX_SVG_BYTES;
pub use options::{DeclaredRole, ReadOptions, SelectorError};
#[cfg(feature = "raster")]
pub use raster::{RasterSize, Svg, rasterize, rasterize_with_fonts};

use railcheck_diagram::Diagram;

use crate::svg::dialect::metro::find_manifest;
use crate::svg::document::Document;
use crate::svg::limits::Trust;
use crate::svg::read::read_document;

/// Reads the scene of `svg`, in `viewBox` units, and its model. Roles come from `data-railcheck-*`
/// attributes, from the markup of a known tool, or else from geometry: see `docs/roles.md`.
///
/// ```
/// let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 40"><g class="graph">
///   <g class="node"><title>fetch</title><ellipse cx="45" cy="20" rx="40" ry="15"/></g>
/// </g></svg>"#;
/// let diagram = railcheck_import::svg::read_svg(svg)?;
/// assert_eq!(diagram.model.nodes[0].id, "fetch");
/// assert_eq!(diagram.model.nodes[0].bounds.width(), 80.0);
/// # Ok::<(), railcheck_import::svg::SvgError>(())
/// ```
///
/// # Errors
/// `svg` is not well-formed SVG, or exceeds a size, work or nesting limit.
pub fn read_svg(svg: &str) -> Result<Diagram, SvgError> {
    read_svg_with_options(svg, &ReadOptions::default())
}

/// Like [`read_svg`], with the role selectors of `options`.
///
/// # Errors
/// As [`read_svg`].
pub fn read_svg_with_options(svg: &str, options: &ReadOptions) -> Result<Diagram, SvgError> {
    Document::open(svg, Trust::Untrusted, |document| read_document(document, options))
}

/// Like [`read_svg`], without the size and work limits. For an SVG that the caller generated.
///
/// # Errors
/// `svg` is not well-formed SVG, or exceeds the nesting limit.
pub fn read_trusted_svg(svg: &str) -> Result<Diagram, SvgError> {
    Document::open(svg, Trust::Trusted, |document| read_document(document, &ReadOptions::default()))
}

/// Returns the JSON text of the manifest embedded in a metro map, if there is one.
///
/// # Errors
/// As [`read_svg`].
pub fn read_manifest(svg: &str) -> Result<Option<String>, SvgError> {
    Document::open(svg, Trust::Untrusted, |document| {
        Ok(find_manifest(document.root).map(|element| element.text().unwrap_or("").to_owned()))
    })
}
