//! Builds the JSON manifest that describes the map to host pages and checkers.

use railcheck_diagram::manifest::{
    Edge, Field, Group, Manifest, MatchOptions, Node, Region, SCHEMA_VERSION,
};
use railcheck_diagram::xml::round_to_hundredth;
use railcheck_layout::Layout;
use railcheck_layout::geometry::{GraphGeometry, PlacedStation};
use railcheck_layout::map::{Map, Station};

use crate::color::resolve_line_colors;
use crate::theme::Theme;

/// Characters that could end a CDATA section, be parsed as markup, or are invalid in XML.
const XML_UNSAFE_CHARACTERS: [char; 4] = ['<', '>', '\u{fffe}', '\u{ffff}'];

/// Returns the station's label, or its id if the label is blank.
pub(crate) fn get_label_or_id(station: &Station) -> &str {
    if station.label.trim().is_empty() { &station.id } else { &station.label }
}

/// Returns the corner radius of the station's first marker shape, in px.
pub(crate) fn compute_corner_radius(placed: &PlacedStation, station: &Station) -> f64 {
    placed.iter_marker_shapes(station).next().map_or(0.0, |shape| shape.radii().top_left)
}

fn build_node(map: &Map, graph: &GraphGeometry, placed: &PlacedStation, station: &Station) -> Node {
    Node {
        blank: station.label.trim().is_empty().then_some(true).into(),
        groups: placed.lines.iter().map(|&line| map[line].id.clone()).collect(),
        height: Field::Valid(round_to_hundredth(placed.marker.height())),
        id: station.id.clone(),
        label: Field::Valid(get_label_or_id(station).to_owned()),
        patterns: Field::Valid(map.resolve_process_patterns(station)),
        radius: round_to_hundredth(graph.style.marker_radius),
        region: graph.sections[placed.section].section.map(|id| map[id].id.clone()).into(),
        corner_radius: Field::Valid(round_to_hundredth(compute_corner_radius(placed, station))),
        width: Field::Valid(round_to_hundredth(placed.marker.width())),
        x: round_to_hundredth(placed.marker.center().x),
        y: round_to_hundredth(placed.marker.center().y),
    }
}

fn build_manifest(map: &Map, layout: &Layout) -> Manifest {
    let edges = map.edges.iter().map(|edge| Edge {
        from: map[edge.from].id.clone(),
        line: map[edge.line].id.clone(),
        to: map[edge.to].id.clone(),
    });
    let mode = Theme::new(&map.options).fallback_mode();
    let groups = map.lines.iter().zip(resolve_line_colors(map)).map(|(line, colors)| Group {
        color: Some(colors.select_color(mode).into()),
        id: line.id.clone(),
        label: Some(line.name.clone()),
    });
    let regions = layout.graph.sections.iter().filter_map(|placed| {
        let section = &map[placed.section?];
        let rails = placed.rails.then_some(true).into();
        Some(Region { id: section.id.clone(), label: Some(section.name.clone()), rails })
    });
    let stations = layout.graph.stations.iter().zip(&map.stations);
    let nodes = stations
        .filter(|(_, station)| !station.hidden)
        .map(|(placed, station)| build_node(map, &layout.graph, placed, station));
    Manifest {
        edges: Field::Valid(edges.collect()),
        groups: groups.collect(),
        height: Field::Valid(layout.canvas.height()),
        match_options: Field::Valid(MatchOptions::default()),
        nodes: Some(nodes.collect()),
        regions: regions.collect(),
        title: map.options.title.clone().into(),
        version: Field::Valid(SCHEMA_VERSION.into()),
        width: Field::Valid(layout.canvas.width()),
    }
}

/// Serialises the manifest, with each of [`XML_UNSAFE_CHARACTERS`] as a `\u` escape.
pub(crate) fn serialize_manifest(map: &Map, layout: &Layout) -> String {
    let json = serde_json::to_string(&build_manifest(map, layout))
        .expect("strings and numbers are valid JSON");
    XML_UNSAFE_CHARACTERS.iter().fold(json, |json, &character| {
        json.replace(character, &format!("\\u{:04x}", u32::from(character)))
    })
}
