//! The geometry of a map's stations, sections and edges.

use kurbo::{Circle, Point, Rect};
use railcheck_diagram::{FlowDirection, PortRole, Route, Side};

use super::text::PlacedText;
use crate::map::{GridCell, LineId, SectionId};
use crate::style::Style;

/// The geometry of a map, without its title, caption, legend and logo.
#[derive(Debug, Clone, PartialEq)]
pub struct GraphGeometry {
    /// The sizes that the layout used.
    pub style: Style,
    /// The bounding box of everything drawn. Before page layout, its top left corner is the origin.
    pub bounds: Rect,
    /// The map's sections, and the implicit sections of the stations that are in none.
    pub sections: Vec<PlacedSection>,
    /// One entry for each station, in the map's order.
    pub stations: Vec<PlacedStation>,
    /// The positions at which lines cross a section's boundary.
    pub ports: Vec<PlacedPort>,
    /// One entry for each edge, in the map's order.
    pub edges: Vec<PlacedEdge>,
    /// The paths to draw. A trunk that several edges share occurs once.
    pub strokes: Vec<Stroke>,
    /// The brackets of the station groups.
    pub group_brackets: Vec<GroupBracket>,
}

/// The geometry of a section.
#[derive(Debug, Clone, PartialEq)]
pub struct PlacedSection {
    /// The map's section; `None` for an implicit or hidden section, whose box is not drawn.
    pub section: Option<SectionId>,
    /// The section's box.
    pub bounds: Rect,
    /// The flow direction of its lines.
    pub flow: FlowDirection,
    /// Its grid cell.
    pub cell: GridCell,
    /// Whether each line has its own rail.
    pub rails: bool,
    /// Its number and name.
    pub header: Option<SectionHeader>,
}

/// A section's number and name.
#[derive(Debug, Clone, PartialEq)]
pub struct SectionHeader {
    /// The badge, unless the section has `number: 0`.
    pub badge: Option<Badge>,
    /// The section's name.
    pub name: PlacedText,
}

/// The numbered disc of a section's header.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Badge {
    /// The section's number.
    pub number: u32,
    /// Its shape.
    pub circle: Circle,
}

/// The geometry of a station.
#[derive(Debug, Clone, PartialEq)]
pub struct PlacedStation {
    /// An index into [`GraphGeometry::sections`].
    pub section: usize,
    /// The bounding box of its marker, or of all markers of an interchange, excluding the outline.
    pub marker: Rect,
    /// The markers of an interchange, in order along its bar; empty for any other station.
    pub interchange_markers: Vec<InterchangeMarker>,
    /// The lines that stop at it, in lane order.
    pub lines: Vec<LineId>,
    /// Its label, if one is drawn.
    pub label: Option<PlacedText>,
    /// One entry for each of the station's icons.
    pub icons: Vec<PlacedIcon>,
}

/// One marker of an interchange.
#[derive(Debug, Clone, PartialEq)]
pub struct InterchangeMarker {
    /// Its bounding box, excluding the outline.
    pub bounds: Rect,
    /// The lines that stop at it.
    pub lines: Vec<LineId>,
}

/// The geometry of an icon.
#[derive(Debug, Clone, PartialEq)]
pub struct PlacedIcon {
    /// Its bounding box, including a file stack's back page or a directory's tab.
    pub bounds: Rect,
    /// The text inside the icon.
    pub type_label: PlacedText,
    /// The text below the icon.
    pub caption: Option<PlacedText>,
}

/// The geometry of a port.
#[derive(Debug, Clone, PartialEq)]
pub struct PlacedPort {
    /// An index into [`GraphGeometry::sections`].
    pub section: usize,
    /// The section side that it is on.
    pub side: Side,
    /// Whether lines enter or exit.
    pub role: PortRole,
    /// Whether a directive specified `side`.
    pub hinted: bool,
    /// The interval of the section's boundary between its outermost lanes.
    pub bounds: Rect,
    /// The lines that pass through it.
    pub lines: Vec<LineId>,
}

/// The geometry of an edge.
#[derive(Debug, Clone, PartialEq)]
pub struct PlacedEdge {
    /// The route from its lane at the source's centre to its lane at the target's.
    pub route: Route,
    /// Whether it is routed against the flow direction, as a back edge of a cycle is.
    pub backward: bool,
    /// Its label.
    pub label: Option<PlacedText>,
}

/// A path of one line, oriented from source to target. Each endpoint is at a station or on
/// another stroke of the same line.
#[derive(Debug, Clone, PartialEq)]
pub struct Stroke {
    /// The line.
    pub line: LineId,
    /// Its waypoints.
    pub route: Route,
    /// Whether chevrons are drawn: the map enables them, or the stroke opposes the flow direction.
    pub chevrons: bool,
}

/// The bracket that spans a group of stations.
#[derive(Debug, Clone, PartialEq)]
pub struct GroupBracket {
    /// The polyline from the tip of one tick to the tip of the other.
    pub bracket: [Point; 4],
    /// The group's caption.
    pub caption: PlacedText,
}
