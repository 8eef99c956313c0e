//! Converts a map and its geometry to the `Model` of a `Diagram`.

use railcheck_diagram::{
    DiagramKind, Edge, Group, GroupId, LineId, MetroLine, Model, Node, NodeId, NodeKind, Port,
    PortRole,
};

use crate::geometry::{GraphGeometry, PlacedPort, PlacedSection, PlacedStation};
use crate::map::{self, Map};

impl GraphGeometry {
    /// Returns the graph model. Each of its lists has the same indices as the geometry's.
    #[must_use]
    pub fn to_model(&self, map: &Map) -> Model {
        let convert_line = |line: &map::MetroLine| MetroLine {
            id: line.id.clone(),
            label: line.name.clone(),
            inactive: line.inactive,
        };
        let groups: Vec<Group> = self
            .sections
            .iter()
            .enumerate()
            .map(|(index, placed)| build_group(map, index, placed))
            .collect();
        let edges = map.edges.iter().zip(&self.edges).map(|(edge, placed)| Edge {
            id: format!("{}->{} ({})", map[edge.from].id, map[edge.to].id, map[edge.line].id),
            from: Some(NodeId(edge.from.0)),
            to: Some(NodeId(edge.to.0)),
            line: Some(LineId(edge.line.0)),
            route: Some(placed.route.clone()),
            backward: placed.backward,
            source_line: Some(edge.span.line),
            ..Edge::default()
        });
        Model {
            kind: DiagramKind::Metro {
                stroke_width: self.style.stroke_width,
                lane_pitch: self.style.pitch,
            },
            lines: map.lines.iter().map(convert_line).collect(),
            nodes: map.stations.iter().zip(&self.stations).map(build_node).collect(),
            ports: self
                .ports
                .iter()
                .enumerate()
                .map(|(index, placed)| build_port(&groups, index, placed))
                .collect(),
            groups,
            edges: edges.collect(),
            ..Model::default()
        }
    }
}

fn build_group(map: &Map, index: usize, placed: &PlacedSection) -> Group {
    let section = placed.section.map(|section| &map[section]);
    Group {
        id: section.map_or_else(|| format!("__implicit_{index}__"), |section| section.id.clone()),
        label: section.map(|section| section.name.clone()).unwrap_or_default(),
        bounds: section.map(|_| placed.bounds),
        parent: None,
        flow: Some(placed.flow),
        rails: placed.rails,
        source_line: section.map(|section| section.span.line),
    }
}

fn build_node((station, placed): (&map::Station, &PlacedStation)) -> Node {
    let kind = match () {
        () if station.hidden => NodeKind::Hidden,
        () if !placed.interchange_markers.is_empty() => NodeKind::Interchange,
        () if !placed.icons.is_empty() => NodeKind::Icon,
        () => NodeKind::Plain,
    };
    Node {
        id: station.id.clone(),
        label: if placed.label.is_some() { station.label.clone() } else { String::new() },
        kind,
        bounds: placed.marker,
        group: Some(GroupId(placed.section)),
        lines: placed.lines.iter().map(|line| LineId(line.0)).collect(),
        off_track: station.off_track,
        source_line: Some(station.span.line),
    }
}

fn build_port(groups: &[Group], index: usize, placed: &PlacedPort) -> Port {
    let role = if placed.role == PortRole::Entry { "entry" } else { "exit" };
    Port {
        id: format!("{}__{role}_{}_{index}", groups[placed.section].id, placed.side.name()),
        group: GroupId(placed.section),
        side: placed.side,
        role: placed.role,
        bounds: placed.bounds,
    }
}
