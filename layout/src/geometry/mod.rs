//! The output geometry of the layout engine. Lengths are in px, and the y axis points down.

mod graph;
pub(crate) mod page;
mod shapes;
mod text;
mod translate;

pub use graph::{
    Badge, GraphGeometry, GroupBracket, InterchangeMarker, PlacedEdge, PlacedIcon, PlacedPort,
    PlacedSection, PlacedStation, SectionHeader, Stroke,
};
pub use text::{PlacedText, TextAnchor};
