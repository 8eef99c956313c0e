//! The geometry of a complete page.

use kurbo::{Rect, Size};

use super::graph::GraphGeometry;
use super::text::PlacedText;
use crate::map::{LineId, Marker};

/// The complete geometry of a map, in canvas coordinates.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    /// The stations, sections and edges.
    pub graph: GraphGeometry,
    /// The visible area. Its top left corner is the origin.
    pub canvas: Rect,
    /// The size at which the canvas is displayed. Smaller than `canvas` if `width` or `height` is.
    pub display_size: Size,
    /// The title, at the top.
    pub title: Option<PlacedText>,
    /// The caption, at the bottom.
    pub caption: Option<PlacedText>,
    /// One entry for each of the map's annotations.
    pub annotations: Vec<PlacedText>,
    /// The legend.
    pub legend: Option<Legend>,
    /// The logo's bounds: inside the legend, or left of the title.
    pub logo: Option<Rect>,
}

/// The legend of a map's lines and markers.
#[derive(Debug, Clone, PartialEq)]
pub struct Legend {
    /// The legend's box.
    pub bounds: Rect,
    /// The rows of the lines, then of the line groups, then of the markers.
    pub rows: Vec<LegendRow>,
    pub(crate) logo: Option<Rect>,
}

/// One entry of the legend.
#[derive(Debug, Clone, PartialEq)]
pub struct LegendRow {
    /// What the swatch shows.
    pub key: LegendKey,
    /// The swatch's bounds.
    pub swatch: Rect,
    /// The label.
    pub text: PlacedText,
}

/// The subject of a legend row.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LegendKey {
    /// One line, or a line group drawn as a bundle.
    Lines(Vec<LineId>),
    /// A marker style.
    Marker(Marker),
}
