//! Converts the result of React Flow's `toObject()`. It has no routes, which React Flow computes
//! when it renders.

use std::collections::{HashMap, HashSet};

use kurbo::{Rect, Size, Vec2};
use serde::Deserialize;
use serde_json::Value;

use super::document::{self, Document, MAX_NESTING_DEPTH};
use super::encoding::JsonRect;
use super::error::ValidationError;
use super::nullable::{JsonPoint, Text};
use railcheck_diagram::NodeKind;

#[derive(Deserialize)]
pub(super) struct Flow {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    id: Text,
    /// The position of `origin`, relative to the top left corner of the parent.
    position: JsonPoint,
    /// A point of the node, as fractions of its size.
    origin: Option<[f64; 2]>,
    parent_id: Option<Text>,
    /// The name of `parentId` before version 11.11.
    #[serde(rename = "parentNode")]
    legacy_parent_id: Option<Text>,
    #[serde(rename = "type")]
    kind: Text,
    hidden: Option<bool>,
    measured: Value,
    width: Value,
    height: Value,
    initial_width: Value,
    initial_height: Value,
    style: Value,
    data: Value,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Edge {
    id: Option<Text>,
    source: Text,
    target: Text,
    hidden: Option<bool>,
}

impl Node {
    fn find_parent_id(&self) -> Option<&str> {
        let parent = self.parent_id.as_ref().or(self.legacy_parent_id.as_ref());
        parent.map(|parent| parent.0.as_str()).filter(|id| !id.is_empty())
    }

    fn find_size(&self) -> Option<Size> {
        let find_length = |name: &str, declared, initial| {
            let candidates = [&self.measured[name], declared, initial, &self.style[name]];
            candidates.into_iter().find_map(|length| {
                length.as_f64().or_else(|| length.as_str()?.strip_suffix("px")?.parse().ok())
            })
        };
        Some(Size::new(
            find_length("width", &self.width, &self.initial_width)?,
            find_length("height", &self.height, &self.initial_height)?,
        ))
    }

    /// Returns the offset of the top left corner from that of the parent.
    fn compute_offset(&self) -> Vec2 {
        let ([x, y], size) =
            (self.origin.unwrap_or_default(), self.find_size().unwrap_or_default());
        self.position.to_point().to_vec2() - Vec2::new(x * size.width, y * size.height)
    }
}

/// Returns whether `root` has the nodes and edges of a flow.
pub(super) fn is_graph(root: &Value) -> bool {
    root["edges"].is_array() && root["nodes"][0]["position"].is_object()
}

/// Returns whether `root` is a flow in which a node has a size.
pub(super) fn is_layout(root: &Value) -> bool {
    let mut nodes = root["nodes"].as_array().into_iter().flatten();
    is_graph(root)
        && nodes.any(|node| node["measured"].get("width").or(node.get("width")).is_some())
}

/// Converts `flow`. With `requires_sizes`, a visible node without a size is an error.
pub(super) fn convert_layout(
    flow: &Flow,
    requires_sizes: bool,
) -> Result<Document, ValidationError> {
    let nodes_by_id: HashMap<_, _> = flow.nodes.iter().map(|node| (&*node.id.0, node)).collect();
    let parent_ids: HashSet<_> = flow.nodes.iter().filter_map(Node::find_parent_id).collect();
    let mut document = Document::default();
    for node in &flow.nodes {
        let (id, is_hidden) = (node.id.0.clone(), node.hidden == Some(true));
        let Some(size) = node.find_size().or((is_hidden || !requires_sizes).then_some(Size::ZERO))
        else {
            let message = format!("node `{id}` has no size; export the flow after it is rendered");
            return Err(ValidationError::new(&id, message));
        };
        let ancestors = std::iter::successors(Some(node), |node| {
            nodes_by_id.get(node.find_parent_id()?).copied()
        });
        let corner: Vec2 = ancestors.take(MAX_NESTING_DEPTH + 2).map(Node::compute_offset).sum();
        let bounds = Some(JsonRect::from_rect(Rect::from_origin_size(corner.to_point(), size)));
        let label = Text::from(node.data["label"].clone()).0;
        let parent = node.find_parent_id().map(str::to_owned);
        if node.kind.0 == "group" || parent_ids.contains(&*id) {
            let bounds = bounds.filter(|_| !is_hidden);
            let group = document::Group { id, label, bounds, parent, ..Default::default() };
            document.groups.push(group);
        } else {
            let kind = if is_hidden { NodeKind::Hidden } else { NodeKind::Plain };
            let group = parent;
            let node = document::Node { id, bounds, label, kind, group, ..Default::default() };
            document.nodes.push(node);
        }
    }
    let visible_edges = flow.edges.iter().filter(|edge| edge.hidden != Some(true));
    document.edges.extend(visible_edges.map(|edge| document::Edge {
        id: edge.id.as_ref().map(|id| id.0.clone()),
        from: Some(edge.source.0.clone()),
        to: Some(edge.target.0.clone()),
        ..document::Edge::default()
    }));
    Ok(document)
}
