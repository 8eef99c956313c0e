//! Draws plain SVG graphs, and describes the model that is read from them.

use itertools::Itertools;
use railcheck_diagram::{Diagram, ElementRef, Geometry, GroupId, NodeId, NodeKind};

/// Wraps `body` in an SVG of 400 by 200 units. A `<rect>` and the class `shape` are white with an
/// outline; the classes `line` and `arrow` are strokes.
pub fn wrap_in_canvas(body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 200" font-family="Arial" font-size="10">
<style>rect, .shape {{ fill: white; stroke: black }} .line, .arrow {{ fill: none; stroke: black }} .arrow {{ marker-end: url(#head) }}</style>
<marker id="head" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto-start-reverse"><path d="M0 0L8 4L0 8z"/></marker>
{body}</svg>"#
    )
}

/// Draws a box of 60 by 40 units with its top left corner at `x`, `y`.
pub fn draw_node(label: &str, x: i32, y: i32) -> String {
    format!(r#"<rect x="{x}" y="{y}" width="60" height="40"/>{}"#, draw_text(label, x + 30, y + 23))
}

pub fn draw_text(text: &str, center_x: i32, baseline_y: i32) -> String {
    format!(r#"<text x="{center_x}" y="{baseline_y}" text-anchor="middle">{text}</text>"#)
}

pub fn draw_arrow(path_data: &str) -> String {
    format!(r#"<path d="{path_data}" class="arrow"/>"#)
}

/// Lists the visible nodes, the groups and the edges, with parents, edge labels and weak evidence.
pub fn summarise_graph(diagram: &Diagram) -> String {
    let model = &diagram.model;
    let describe = |element, id: &str, parent: Option<GroupId>| {
        let parent = parent.map_or_else(String::new, |parent| format!(" in {}", model[parent].id));
        let labels =
            diagram.scene.items.iter().filter_map(|item| match (&item.geometry, element) {
                (Geometry::Text(run), ElementRef::Edge(_)) if item.owner == Some(element) => {
                    Some(format!(" [{}]", run.text))
                }
                _ => None,
            });
        let evidence = if diagram.has_weak_evidence(element) { " (weak)" } else { "" };
        format!("{id}{parent}{}{evidence}", labels.format(""))
    };
    let nodes = model.nodes.iter().enumerate().filter(|(_, node)| node.kind != NodeKind::Hidden);
    let mut nodes =
        nodes.map(|(index, node)| describe(ElementRef::Node(NodeId(index)), &node.id, node.group));
    let mut groups = (model.groups.iter().enumerate())
        .map(|(index, group)| describe(ElementRef::Group(GroupId(index)), &group.id, group.parent));
    let mut edges = (model.edges.iter().enumerate())
        .map(|(index, edge)| describe(ElementRef::Edge(index), &edge.id, None));
    [("nodes", nodes.join(", ")), ("groups", groups.join(", ")), ("edges", edges.join(", "))]
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(name, list)| format!("{name}: {list}"))
        .join("; ")
}
