//! The elements of one diagram, with the names and boxes that a reader sees.

use std::collections::HashSet;

use itertools::Itertools;
use kurbo::Rect;
use railcheck_oracle::diagram::geometry::RTree;
use railcheck_oracle::diagram::{
    Diagram, DiagramKind, ElementRef, Geometry, GroupId, LineId, Model, Node, NodeId, NodeKind,
    Role, SceneItem,
};

/// An element with more text lines than this, such as a table, is named by its first line.
const MAX_NAME_LINES: usize = 3;

/// A node, group, line, edge or line of text.
pub(super) struct Element<'a> {
    /// Empty for a line of text.
    pub id: &'a str,
    /// The visible text on one line; empty if there is none.
    pub label: String,
    pub items: Vec<&'a SceneItem>,
    pub bounds: Option<Rect>,
}

/// The elements of a diagram, indexed like its model.
pub(super) struct GraphView<'a> {
    pub model: &'a Model,
    pub canvas: Rect,
    /// Whether the ids were derived from labels and paint order, so that they identify nothing.
    pub has_inferred_ids: bool,
    pub nodes: Vec<Element<'a>>,
    pub groups: Vec<Element<'a>>,
    pub lines: Vec<Element<'a>>,
    pub edges: Vec<Element<'a>>,
    /// The text lines that belong to none of the other elements.
    pub texts: Vec<Element<'a>>,
}

fn get_text(item: &SceneItem) -> Option<&str> {
    if let Geometry::Text(run) = &item.geometry { Some(&run.text) } else { None }
}

fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().join(" ")
}

impl<'a> Element<'a> {
    fn new(id: &'a str, label: &str, items: Vec<&'a SceneItem>) -> Self {
        let bounds = items.iter().map(|item| item.bounds()).filter(Rect::is_finite);
        let bounds = bounds.reduce(|a, b| a.union(b));
        let mut element = Self { id, label: String::new(), items, bounds };
        let lines = element.list_text_lines();
        element.label = match lines[..] {
            [first, ..] if lines.len() > MAX_NAME_LINES => collapse_whitespace(first),
            _ if label.is_empty() => collapse_whitespace(&lines.join(" ")),
            _ => collapse_whitespace(label),
        };
        element
    }

    /// The label, or the id of an element without one.
    pub fn name(&self) -> &str {
        if self.label.is_empty() { self.id } else { &self.label }
    }

    pub fn list_text_lines(&self) -> Vec<&'a str> {
        self.items.iter().filter_map(|item| get_text(item)).collect()
    }
}

impl<'a> GraphView<'a> {
    /// Creates the view of `diagram`. Text whose owner is not in `model` counts as free text.
    pub fn new(diagram: &'a Diagram, model: &'a Model) -> Self {
        // The number in a section's badge changes whenever an earlier section is added.
        let is_badge_number = |item: &SceneItem| {
            matches!(item.owner, Some(ElementRef::Group(_))) && item.role == Role::InnerLabel
        };
        let items = || diagram.scene.items.iter().filter(|item| !is_badge_number(item));
        let mut items_by_owner =
            items().filter_map(|item| Some((item.owner?, item))).into_group_map();
        let mut create_element = |owner, id: &'a String, label: &str| {
            Element::new(id, label, items_by_owner.remove(&owner).unwrap_or_default())
        };
        let nodes = (model.nodes.iter().enumerate())
            .map(|(index, node)| {
                create_element(ElementRef::Node(NodeId(index)), &node.id, &node.label)
            })
            .collect();
        let groups = (model.groups.iter().enumerate())
            .map(|(index, group)| {
                create_element(ElementRef::Group(GroupId(index)), &group.id, &group.label)
            })
            .collect();
        let lines = (model.lines.iter().enumerate())
            .map(|(index, line)| {
                create_element(ElementRef::Line(LineId(index)), &line.id, &line.label)
            })
            .collect_vec();
        let edges = (model.edges.iter().enumerate())
            .map(|(index, edge)| create_element(ElementRef::Edge(index), &edge.id, ""))
            .collect();
        let is_free_text = |item: &&SceneItem| {
            get_text(item).is_some_and(|text| !text.trim().is_empty())
                && item.owner.is_none_or(|owner| items_by_owner.contains_key(&owner))
        };
        let mut texts =
            items().filter(is_free_text).map(|item| Element::new("", "", vec![item])).collect_vec();
        // The legend repeats the names of the lines.
        let line_labels: HashSet<_> = lines.iter().map(|line| &line.label).collect();
        texts.retain(|text| {
            text.items[0].owner != Some(ElementRef::Legend) || !line_labels.contains(&text.label)
        });
        Self {
            model,
            canvas: diagram.canvas,
            has_inferred_ids: diagram.inference.is_some(),
            nodes,
            groups,
            lines,
            edges,
            texts,
        }
    }

    /// Returns the group of each node: its declared one, or else the smallest that contains it.
    pub fn list_node_groups(&self) -> Vec<Option<usize>> {
        let group_boxes = self.model.groups.iter().enumerate();
        let index =
            RTree::new(group_boxes.filter_map(|(index, group)| Some((group.bounds?, index))));
        let find_group = |node: &Node| {
            let containers =
                index.near(node.bounds).filter(|(bounds, _)| bounds.contains_rect(node.bounds));
            let smallest = containers.min_by(|a, b| a.0.area().total_cmp(&b.0.area()));
            node.group.map(|group| group.0).or(smallest.map(|(_, &group)| group))
        };
        self.model.nodes.iter().map(find_group).collect()
    }

    pub fn is_metro(&self) -> bool {
        matches!(self.model.kind, DiagramKind::Metro { .. })
    }

    pub fn is_hidden(&self, node: usize) -> bool {
        self.model.nodes[node].kind == NodeKind::Hidden
    }

    /// Returns the box of the stroke of an edge, or else of its end nodes.
    pub fn compute_edge_bounds(&self, index: usize) -> Rect {
        let edge = &self.model.edges[index];
        let end_bounds =
            [edge.from, edge.to].into_iter().filter_map(|end| self.nodes[end?.0].bounds);
        let has_stroke = self.edges[index].items.iter().any(|item| get_text(item).is_none());
        let bounds = self.edges[index].bounds.into_iter().chain(end_bounds.filter(|_| !has_stroke));
        bounds.reduce(|a, b| a.union(b)).unwrap_or(self.canvas)
    }
}
