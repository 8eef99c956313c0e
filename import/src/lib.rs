//! Reads SVG and layout JSON into a [`Diagram`](railcheck_diagram::Diagram), and rasterises SVG.
//!
//! | Feature | Enables |
//! |---|---|
//! | None | railcheck's and ELK's layout JSON |
//! | `fonts` | Graphviz's layout JSON, whose labels are measured with the bundled fonts |
//! | `svg` (default) | The SVG reader, and `fonts` |
//! | `raster` | The rasteriser, and `svg` |

pub mod json;
#[cfg(feature = "svg")]
pub mod svg;

#[cfg(feature = "raster")]
pub use resvg::tiny_skia;
