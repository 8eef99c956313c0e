//! The elements of a map: lines, stations, sections and edges.

use std::collections::BTreeMap;

use railcheck_diagram::{FlowDirection, Side, index_type};

use super::options::{Alignment, Options, Spread};
use super::span::{Span, Spanned};

index_type!(
    /// An index into [`Map::stations`].
    StationId => Map.stations: Station
);
index_type!(
    /// An index into [`Map::sections`].
    SectionId => Map.sections: Section
);
index_type!(
    /// An index into [`Map::lines`].
    LineId => Map.lines: MetroLine
);

/// A parsed map. Every list is in source order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Map {
    /// The declared lines, followed by the implicit lines that edges use.
    pub lines: Vec<MetroLine>,
    /// At least one station.
    pub stations: Vec<Station>,
    /// The sections that contain a station at any depth. A parent precedes its children.
    pub sections: Vec<Section>,
    /// One edge per line of each edge statement, without duplicates.
    pub edges: Vec<Edge>,
    /// Captioned brackets over groups of stations.
    pub groups: Vec<Group>,
    /// Lines that share a legend row, and a rail.
    pub line_groups: Vec<LineGroup>,
    /// The rows of the marker legend.
    pub marker_legend: Vec<(Marker, String)>,
    /// Free text at canvas coordinates.
    pub annotations: Vec<Annotation>,
    /// The files that `render` writes by default.
    pub outputs: Vec<DeclaredOutput>,
    /// The manual edits that hold no coordinates.
    pub edits: Spanned<Edits>,
    /// The settings that a flag can override.
    pub options: Options,
    /// The span of the last directive for each key of `options` that the source sets.
    pub option_spans: BTreeMap<String, Span>,
}

impl Map {
    /// Iterates over `section` and its ancestors, innermost first.
    pub fn ancestors(&self, section: Option<SectionId>) -> impl Iterator<Item = SectionId> {
        std::iter::successors(section, |&section| self[section].parent)
    }

    /// Whether the map declares no line, so that it is drawn with the notation of a flowchart.
    #[must_use]
    pub fn is_flowchart(&self) -> bool {
        self.lines.iter().all(|line| line.is_default)
    }

    /// Returns the case-insensitive regexes that map `station` to Nextflow processes, with
    /// `process_scope` and `auto_process` applied.
    #[must_use]
    pub fn resolve_process_patterns(&self, station: &Station) -> Vec<String> {
        use fancy_regex::escape;
        if station.processes.is_empty() && self.options.auto_process && !station.hidden {
            return vec![format!("(?:^|:){}[^:]*$", escape(&station.id))];
        }
        let Some(scope) = &self.options.process_scope else { return station.processes.clone() };
        let scope = escape(scope.trim_end_matches(':'));
        let build_scoped_pattern =
            |name: &String| format!("(?:^|:){scope}:(?:.+:)?{}$", escape(name));
        station.processes.iter().map(build_scoped_pattern).collect()
    }
}

/// A named, coloured route.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MetroLine {
    /// Its id.
    pub id: String,
    /// Its name in the legend.
    pub name: String,
    /// Its colour, or `None` for the palette's.
    pub color: Option<AuthoredColor>,
    /// Its stroke.
    pub style: LineStyle,
    /// Whether it is greyed out.
    pub inactive: bool,
    /// Whether it is an implicit line of edges that specify none. It has no legend row.
    pub is_default: bool,
    /// Its declaration.
    pub span: Span,
}

/// A colour from the source. Each string is a valid CSS colour.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AuthoredColor {
    /// One colour, whose lightness the renderer adjusts for each mode.
    Single(String),
    /// The exact colours for light and dark mode.
    Pair([String; 2]),
}

impl std::fmt::Display for AuthoredColor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Single(color) => formatter.write_str(color),
            Self::Pair([light, dark]) => write!(formatter, "light-dark({light}, {dark})"),
        }
    }
}

/// A `text` directive.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Annotation {
    /// The text, with `\n` at explicit line breaks.
    pub text: String,
    /// The top left corner on the canvas.
    pub position: kurbo::Point,
    /// The width at which the text wraps, in px.
    pub width: Option<f64>,
    /// The font size, in px.
    pub font_size: Option<f64>,
    /// Whether the font is bold.
    pub bold: bool,
    /// The alignment of each line: left, centre or right.
    pub alignment: Alignment,
    /// Its colour, or `None` for the title's.
    pub color: Option<AuthoredColor>,
}

/// One path of an `output` directive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeclaredOutput {
    /// The path, relative to the map's directory.
    pub path: String,
    /// The names and validated values of the flags that apply to this file.
    pub overrides: Vec<(String, String)>,
}

/// The operations of an `edits` directive that apply to any layout.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Edits {
    /// For each station with a fixed label side, whether the label is above it.
    pub is_label_above: BTreeMap<StationId, bool>,
    /// Sequences of distinct lines, each in its preferred lane order.
    pub lane_orders: Vec<Vec<LineId>>,
}

/// A line's stroke.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LineStyle {
    /// A continuous stroke.
    #[default]
    Solid,
    /// Dashes.
    Dashed,
    /// Dots.
    Dotted,
    /// A wider continuous stroke, for a flowchart's `==>` edges.
    Thick,
}

/// A node of the map.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Station {
    /// Its id.
    pub id: String,
    /// Its possibly empty label, with `\n` at explicit line breaks.
    pub label: String,
    /// The innermost section that contains it.
    pub section: Option<SectionId>,
    /// Whether it is a routing waypoint that is not drawn.
    pub hidden: bool,
    /// One icon per type label. A station with icons shows no label.
    pub icons: Vec<Icon>,
    /// Its marker, if not the default.
    pub marker: Option<Marker>,
    /// Whether it is a flowchart's decision, which is drawn as a rhombus.
    pub is_decision: bool,
    /// Whether it is placed off the trunk.
    pub off_track: bool,
    /// The rails of an explicit interchange, each a set of lines.
    pub rails: Vec<Vec<LineId>>,
    /// Patterns of the Nextflow processes that it represents.
    pub processes: Vec<String>,
    /// The span of its declaration, or else of its first reference.
    pub span: Span,
}

/// A file or directory icon beside a station.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Icon {
    /// Its shape.
    pub kind: IconKind,
    /// The file type shown on the icon, such as `FASTQ`.
    pub type_label: String,
    /// The caption below the icon.
    pub caption: Option<String>,
    /// Whether the type label is drawn on a dark banner.
    pub banner: bool,
}

/// The shape of an icon.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum IconKind {
    /// A single file.
    #[default]
    File,
    /// Multiple files.
    Files,
    /// A directory.
    Directory,
}

/// The style of a station's marker.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Marker {
    /// Its outline.
    pub shape: MarkerShape,
    /// Its fill.
    pub fill: MarkerFill,
}

/// The outline of a marker.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MarkerShape {
    /// Round ends.
    #[default]
    Circle,
    /// Square corners.
    Square,
    /// Twice as long on the main axis.
    Pill,
}

/// The fill of a marker.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum MarkerFill {
    /// The theme's station colour.
    #[default]
    Solid,
    /// The background colour.
    Open,
    /// A valid CSS colour.
    Color(String),
}

/// A `subgraph`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Section {
    /// Its id.
    pub id: String,
    /// Its title.
    pub name: String,
    /// The section that encloses it.
    pub parent: Option<SectionId>,
    /// Its explicit flow direction.
    pub direction: Option<Spanned<FlowDirection>>,
    /// Entry side constraints.
    pub entries: Vec<Spanned<SideHint>>,
    /// Exit side constraints.
    pub exits: Vec<Spanned<SideHint>>,
    /// Whether its box and header are not drawn.
    pub hidden: bool,
    /// The explicit number on its badge, unique among sections, or 0 for no badge.
    pub number: Option<u32>,
    /// Its explicit grid cell. Sections that share a cell are packed in span order.
    pub cell: Option<Spanned<GridCell>>,
    /// Its override of the map's `line_spread`.
    pub spread: Option<Spread>,
    /// Its `subgraph` statement.
    pub span: Span,
}

/// A side of a section, and the lines that should use it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SideHint {
    /// The side.
    pub side: Side,
    /// The lines; an empty list means all lines.
    pub lines: Vec<LineId>,
}

/// A rectangular range of the section grid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct GridCell {
    /// Its first column.
    pub column: i32,
    /// Its first row.
    pub row: i32,
    /// The number of rows; at least 1.
    pub row_span: i32,
    /// The number of columns; at least 1.
    pub column_span: i32,
}

/// A directed edge on one line. It may be a self-loop.
#[derive(Debug, Clone, PartialEq)]
pub struct Edge {
    /// Its source.
    pub from: StationId,
    /// Its target.
    pub to: StationId,
    /// The line that it belongs to.
    pub line: LineId,
    /// The label of a plain flowchart's edge, with `\n` at line breaks.
    pub label: Option<String>,
    /// Whether it is a flowchart link without an arrowhead, such as `---`.
    pub undirected: bool,
    /// Its statement.
    pub span: Span,
}

/// A captioned bracket over a group of stations.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// Its caption.
    pub label: String,
    /// At least one station.
    pub stations: Vec<StationId>,
    /// Whether it is above or below the stations, if specified.
    pub above: Option<bool>,
}

/// Lines that share a legend row and, in a rails section, a rail.
#[derive(Debug, Clone, PartialEq)]
pub struct LineGroup {
    /// At least two lines.
    pub lines: Vec<LineId>,
    /// The row's text.
    pub label: String,
}
