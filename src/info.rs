//! The output of `railcheck info`: a map's structure and section grid, with nf-metro's JSON keys.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use railcheck_layout::geometry::{GraphGeometry, PlacedSection, PlacedStation};
use railcheck_layout::map::{GridCell, LineId, Map, Station, StationId};
use railcheck_oracle::diagram::{FlowDirection, PortRole, Side};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Drawing;

/// The id of the section, drawn without a box, that contains the stations outside any subgraph.
pub(crate) const IMPLICIT_SECTION_ID: &str = "__implicit__";

/// A description of a laid-output map. Serialises to the output of `railcheck info --json`.
#[derive(Debug, Serialize)]
pub struct MapInfo<'a> {
    title: Option<&'a str>,
    caption: Option<&'a str>,
    style: &'a str,
    warnings: Vec<&'a str>,
    counts: BTreeMap<&'a str, usize>,
    lines: Vec<Line<'a>>,
    sections: Vec<Section<'a>>,
    stations: Vec<Value>,
    ports: Vec<Port>,
    /// Always empty: the engine creates no nodes where lines fork or merge.
    junctions: [&'a str; 0],
    section_dag: SectionDag<'a>,
    layout: GridSummary,
}

#[derive(Debug, Serialize)]
struct Line<'a> {
    id: &'a str,
    display_name: &'a str,
    color: String,
    style: String,
    #[serde(rename = "n_stations")]
    station_count: usize,
    route: Vec<&'a str>,
}

#[derive(Debug, Serialize)]
struct Section<'a> {
    id: String,
    name: &'a str,
    number: Option<u32>,
    #[serde(rename = "n_stations")]
    station_count: usize,
    direction: FlowDirection,
    direction_inferred: bool,
    grid: Grid,
    grid_inferred: bool,
    is_implicit: bool,
    stations: Vec<&'a str>,
    entry_ports: Vec<String>,
    exit_ports: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Grid {
    #[serde(rename = "col")]
    column: i32,
    row: i32,
    row_span: i32,
    #[serde(rename = "col_span")]
    column_span: i32,
}

#[derive(Debug, Serialize)]
struct Port {
    id: String,
    section_id: String,
    side: Side,
    is_entry: bool,
    side_inferred: bool,
}

#[derive(Debug, Serialize)]
struct SectionDag<'a> {
    edges: Vec<Dependency<'a>>,
}

#[derive(Debug, Serialize)]
struct Dependency<'a> {
    from: String,
    to: String,
    lines: BTreeSet<&'a str>,
}

#[derive(Debug, Serialize)]
struct GridSummary {
    #[serde(rename = "rows")]
    row_count: usize,
    #[serde(rename = "folded")]
    is_wrapped: bool,
    sections_by_row: BTreeMap<i32, Vec<String>>,
}

impl<'a> MapInfo<'a> {
    /// Describes `drawing`.
    #[must_use]
    pub fn new(drawing: &'a Drawing) -> Self {
        let (map, geometry) = (&drawing.map, &drawing.layout.graph);
        let mut sections = describe_sections(map, geometry);
        let ports = describe_ports(geometry, &mut sections);
        let mut sections_by_row = BTreeMap::<_, Vec<_>>::new();
        for section in sections.iter().sorted_by_key(|section| section.grid.column) {
            sections_by_row.entry(section.grid.row).or_default().push(section.id.clone());
        }
        let row_count = sections_by_row.len();
        let describe_station = |(station, placed): (&Station, &PlacedStation)| {
            json!({
                "id": station.id,
                "label": station.label,
                "section_id": sections[placed.section].id,
                "kind": if station.hidden { "hidden" } else { "station" },
                "lines": placed.lines.iter().sorted().map(|&line| &map[line].id).collect_vec(),
                "off_track": station.off_track,
                "processes": map.resolve_process_patterns(station),
            })
        };
        Self {
            title: map.options.title.as_deref(),
            caption: map.options.caption.as_deref(),
            style: map.options.theme(),
            warnings: drawing.warnings.iter().map(|warning| warning.message.as_str()).collect(),
            counts: BTreeMap::from([
                ("stations", map.stations.len()),
                ("edges", map.edges.len()),
                ("lines", map.lines.len()),
                ("sections", sections.len()),
                ("ports", ports.len()),
                ("junctions", 0),
            ]),
            lines: describe_lines(map),
            stations: map.stations.iter().zip(&geometry.stations).map(describe_station).collect(),
            junctions: [],
            section_dag: SectionDag { edges: describe_dependencies(map, geometry, &sections) },
            layout: GridSummary { row_count, is_wrapped: row_count > 1, sections_by_row },
            sections,
            ports,
        }
    }

    /// Formats the title and the element counts.
    #[must_use]
    pub fn format_summary(&self) -> String {
        let mut output = vec![format!("Title: {}", self.title.unwrap_or("(none)"))];
        output.extend(self.caption.map(|caption| format!("Caption: {caption}")));
        output.push(format!("Style: {}", self.style));
        output.push(format!(
            "Stations: {}\nEdges: {}",
            self.counts["stations"], self.counts["edges"]
        ));
        output.push(format!("Lines: {}", self.lines.len()));
        for Line { display_name, color, station_count, .. } in &self.lines {
            output.push(format!("  {display_name} ({color}): {station_count} stations"));
        }
        output.push(format!("Sections: {}", self.sections.len()));
        output.extend(self.sections.iter().map(|section| {
            format!("{}: {} stations", section.format_heading(), section.station_count)
        }));
        output.join("\n") + "\n"
    }

    /// Formats the additional output of `--verbose`.
    #[must_use]
    pub fn format_details(&self) -> String {
        let format_dependency = |Dependency { from, to, lines }: &Dependency| {
            format!("  {from} -> {to} [{}]", lines.iter().format(", "))
        };
        let format_row = |(row, ids): (_, &Vec<String>)| format!("  row {row}: {}", ids.join(", "));
        let format_route =
            |line: &Line| format!("  {}: {}", line.display_name, line.route.join(" -> "));
        let format_port = |port: &Port| {
            let role = if port.is_entry { "entry" } else { "exit" };
            let (side, origin) = (serialize_variant(port.side), format_origin(port.side_inferred));
            format!("  {}: {role} {side} ({origin}) in {}", port.id, port.section_id)
        };
        let suffix = if self.layout.is_wrapped { ", folded" } else { "" };
        [
            format_block("Warnings:", self.warnings.iter().map(|warning| format!("  - {warning}"))),
            format_block(
                "Section dependency graph:",
                self.section_dag.edges.iter().map(format_dependency),
            ),
            format_block(
                &format!("Layout: {} row(s){suffix}", self.layout.row_count),
                self.layout.sections_by_row.iter().map(format_row),
            ),
            format_block("Per-line routes:", self.lines.iter().map(format_route)),
            format_block("Sections (detail):", self.sections.iter().map(Section::format_details)),
            format_block("Ports (synthetic):", self.ports.iter().map(format_port)),
        ]
        .concat()
    }
}

impl Section<'_> {
    fn format_heading(&self) -> String {
        let number = self.number.map_or("-".into(), |number| number.to_string());
        format!("  [{number}] {}", if self.name.is_empty() { &self.id } else { self.name })
    }

    fn format_details(&self) -> String {
        format!(
            "{}: {}, {} ({}), grid {},{} ({})\n      stations: {}",
            self.format_heading(),
            if self.is_implicit { "implicit" } else { "explicit-box" },
            serialize_variant(self.direction),
            format_origin(self.direction_inferred),
            self.grid.column,
            self.grid.row,
            format_origin(self.grid_inferred),
            self.stations.join(", "),
        )
    }
}

/// Formats `heading` followed by `rows`, or returns an empty string if there are no rows.
pub(crate) fn format_block(heading: &str, mut rows: impl Iterator<Item = String>) -> String {
    let rows = rows.join("\n");
    if rows.is_empty() { rows } else { format!("\n{heading}\n{rows}\n") }
}

pub(crate) fn format_origin(is_inferred: bool) -> &'static str {
    if is_inferred { "inferred" } else { "authored" }
}

/// Returns the JSON name of an enum variant, which is also its name in the map language.
fn serialize_variant(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().into()
}

fn describe_lines(map: &Map) -> Vec<Line<'_>> {
    let stations_by_line =
        map.edges.iter().flat_map(|edge| [(edge.line, edge.from), (edge.line, edge.to)]);
    let stations_by_line = stations_by_line.unique().into_group_map();
    let palette_colors = railcheck_render::resolve_line_colors(map);
    let describe_line = |index: usize| {
        let line = &map.lines[index];
        let get_id = |&station: &StationId| map[station].id.as_str();
        let route =
            stations_by_line.get(&LineId(index)).into_iter().flatten().map(get_id).collect_vec();
        let style = format!("{:?}", line.style).to_lowercase();
        Line {
            id: &line.id,
            display_name: &line.name,
            color: line
                .color
                .as_ref()
                .map_or_else(|| palette_colors[index].to_css(), ToString::to_string),
            style,
            station_count: route.len(),
            route,
        }
    };
    (0..map.lines.len()).map(describe_line).collect()
}

fn describe_sections<'a>(map: &'a Map, geometry: &GraphGeometry) -> Vec<Section<'a>> {
    let members = geometry.stations.iter().zip(&map.stations);
    let mut members =
        members.map(|(placed, station)| (placed.section, station.id.as_str())).into_group_map();
    let mut implicit_count = 0;
    let describe_section = |(index, placed): (usize, &PlacedSection)| {
        let declared = placed.section.map(|section| &map[section]);
        implicit_count += usize::from(declared.is_none());
        let implicit_id = if implicit_count == 1 {
            IMPLICIT_SECTION_ID.into()
        } else {
            format!("__implicit_{implicit_count}__")
        };
        let stations = members.remove(&index).unwrap_or_default();
        let GridCell { column, row, row_span, column_span } = placed.cell;
        Section {
            id: declared.map_or(implicit_id, |section| section.id.clone()),
            name: declared.map_or("", |section| &section.name),
            number: placed.header.as_ref().and_then(|header| Some(header.badge?.number)),
            station_count: stations.len(),
            direction: placed.flow,
            direction_inferred: declared
                .and_then(|section| section.direction)
                .is_none_or(|hint| hint.value != placed.flow),
            grid: Grid { column, row, row_span, column_span },
            grid_inferred: declared.is_none_or(|section| section.cell.is_none()),
            is_implicit: declared.is_none(),
            stations,
            entry_ports: Vec::new(),
            exit_ports: Vec::new(),
        }
    };
    geometry.sections.iter().enumerate().map(describe_section).collect()
}

/// Assigns an id to each port and appends it to the port list of its section.
fn describe_ports(geometry: &GraphGeometry, sections: &mut [Section]) -> Vec<Port> {
    let mut ports = Vec::new();
    for (index, port) in geometry.ports.iter().enumerate() {
        let section = &mut sections[port.section];
        let id = format!(
            "{}__{}_{}_{index}",
            section.id,
            serialize_variant(port.role),
            serialize_variant(port.side)
        );
        let is_entry = port.role == PortRole::Entry;
        if is_entry { &mut section.entry_ports } else { &mut section.exit_ports }.push(id.clone());
        ports.push(Port {
            id,
            section_id: section.id.clone(),
            side: port.side,
            is_entry,
            side_inferred: !port.hinted,
        });
    }
    ports
}

fn describe_dependencies<'a>(
    map: &'a Map,
    geometry: &GraphGeometry,
    sections: &[Section],
) -> Vec<Dependency<'a>> {
    let mut lines = BTreeMap::<_, BTreeSet<_>>::new();
    for edge in &map.edges {
        let [from, to] = [edge.from, edge.to].map(|station| geometry.stations[station.0].section);
        if from != to {
            lines.entry((from, to)).or_default().insert(map[edge.line].id.as_str());
        }
    }
    let get_id = |index: usize| sections[index].id.clone();
    lines
        .into_iter()
        .map(|((from, to), lines)| Dependency { from: get_id(from), to: get_id(to), lines })
        .collect()
}
