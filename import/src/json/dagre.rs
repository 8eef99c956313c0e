//! Converts a graph that dagre has laid out, as `graphlib.json.write` serialises it.

use std::collections::HashSet;

use kurbo::Rect;
use serde::Deserialize;
use serde_json::Value;

use super::document::{self, Document, Mark, to_waypoints};
use super::encoding::JsonRect;
use super::nullable::{JsonPoint, Number, Text, deserialize_or_default};
use railcheck_diagram::{FlowDirection, Routing};

#[derive(Deserialize)]
pub(super) struct Graph {
    nodes: Vec<Entry>,
    edges: Vec<Entry>,
    #[serde(default)]
    value: Value,
}

/// The node `v`, or the edge from `v` to `w`.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Entry {
    v: Text,
    w: Text,
    parent: Option<Text>,
    #[serde(deserialize_with = "deserialize_or_default")]
    value: Attributes,
}

/// `x` and `y` are the centre of a node, or of an edge's label.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Attributes {
    x: Option<f64>,
    y: Option<f64>,
    width: Number,
    height: Number,
    label: Text,
    labelpos: Text,
    #[serde(deserialize_with = "deserialize_or_default")]
    points: Vec<JsonPoint>,
}

impl Attributes {
    fn compute_bounds(&self) -> Rect {
        let center = (self.x.unwrap_or(f64::NAN), self.y.unwrap_or(f64::NAN));
        Rect::from_center_size(center, (self.width.0, self.height.0))
    }
}

/// Returns whether `root` is a serialised graphlib graph.
pub(super) fn is_graph(root: &Value) -> bool {
    root["options"]["directed"].is_boolean() && root["nodes"].is_array() && root["edges"].is_array()
}

/// Returns whether `root` is a graphlib graph in which a node has a position.
pub(super) fn is_layout(root: &Value) -> bool {
    let mut nodes = root["nodes"].as_array().into_iter().flatten();
    is_graph(root) && nodes.any(|node| node["value"].get("x").is_some())
}

pub(super) fn convert_layout(graph: &Graph) -> Document {
    let direction = graph.value["rankdir"].as_str().or(graph.value["rankDir"].as_str());
    let flow = match direction.map(str::to_ascii_uppercase).as_deref() {
        Some("LR") => Some(FlowDirection::Right),
        Some("RL") => Some(FlowDirection::Left),
        Some("BT") => Some(FlowDirection::Up),
        Some("TB") | None => Some(FlowDirection::Down),
        Some(_) => None,
    };
    let routing = Some(Routing::Polyline);
    let mut document = Document { flow, routing, ..Document::default() };
    let parent_ids: HashSet<_> =
        graph.nodes.iter().filter_map(|node| Some(&node.parent.as_ref()?.0)).collect();
    for Entry { v: Text(id), parent, value, .. } in &graph.nodes {
        let is_group = parent_ids.contains(id);
        let (id, label) = (id.clone(), value.label.0.clone());
        let bounds = Some(JsonRect::from_rect(value.compute_bounds()));
        let parent = parent.as_ref().map(|parent| parent.0.clone());
        if is_group {
            let group = document::Group { id, label, bounds, parent, ..Default::default() };
            document.groups.push(group);
        } else {
            let node = document::Node { id, label, bounds, group: parent, ..Default::default() };
            document.nodes.push(node);
        }
    }
    document.edges.extend(graph.edges.iter().map(convert_edge));
    document
}

fn convert_edge(Entry { v: source, w: target, value, .. }: &Entry) -> document::Edge {
    // dagre positions only a label that has both a width and a height.
    let has_label = !value.label.0.is_empty() && value.width.0 > 0.0 && value.height.0 > 0.0;
    let is_inline = value.labelpos.0.eq_ignore_ascii_case("c");
    let marks =
        has_label.then(|| Mark::from_label(&value.label.0, value.compute_bounds(), is_inline));
    document::Edge {
        from: Some(source.0.clone()),
        to: Some(target.0.clone()),
        points: Some(to_waypoints(value.points.iter().map(|point| point.to_point()))),
        marks: marks.unwrap_or_default(),
        ..document::Edge::default()
    }
}
