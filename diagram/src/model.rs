//! The graph that a diagram represents: nodes, groups, ports and edges, with their positions.

use kurbo::{Point, Rect};
use serde::{Deserialize, Serialize};

use crate::direction::{FlowDirection, Side};
use crate::route::Route;

/// Declares a newtype index into a `Vec` field of a struct, and implements `Index` for the struct.
#[doc(hidden)]
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident => $owner:ident . $list:ident : $item:ty) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);

        impl std::ops::Index<$name> for $owner {
            type Output = $item;
            fn index(&self, id: $name) -> &$item {
                &self.$list[id.0]
            }
        }
    };
}

index_type!(
    /// An index into [`Model::nodes`].
    NodeId => Model.nodes: Node
);
index_type!(
    /// An index into [`Model::groups`].
    GroupId => Model.groups: Group
);
index_type!(
    /// An index into [`Model::lines`].
    LineId => Model.lines: MetroLine
);

/// The elements of a diagram, as far as its source identifies them.
///
/// # The optional metro part
///
/// These members describe metro maps. A general graph leaves them at their defaults.
///
/// | Concept | Members |
/// |---|---|
/// | Lanes | [`DiagramKind::Metro`] |
/// | Lines | [`Model::lines`], [`Node::lines`], [`Edge::line`] |
/// | Rails | [`Group::rails`] |
/// | Off-track stations | [`Node::off_track`] |
/// | Interchanges and file icons | [`NodeKind::Interchange`], [`NodeKind::Icon`] |
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Model {
    /// The conventions that the diagram follows.
    pub kind: DiagramKind,
    /// Clusters, or the sections of a metro map.
    pub groups: Vec<Group>,
    /// Nodes, or the stations of a metro map.
    pub nodes: Vec<Node>,
    /// Points at which edges cross a group's boundary.
    pub ports: Vec<Port>,
    /// The ports at which edges end.
    pub node_ports: Vec<NodePort>,
    /// The declared direction of the edges, unless their group has its own.
    pub flow: Option<FlowDirection>,
    /// Directed edges.
    pub edges: Vec<Edge>,
    /// Metro only: the lines.
    pub lines: Vec<MetroLine>,
}

impl Model {
    /// Yields `group` and then its enclosing groups, innermost first. The group count bounds the
    /// length, so that a cycle of parents terminates.
    pub fn ancestors(&self, group: Option<GroupId>) -> impl Iterator<Item = GroupId> {
        std::iter::successors(group, |&group| self[group].parent).take(self.groups.len())
    }

    /// Returns the id of `vertex` in the source.
    #[must_use]
    pub fn get_id(&self, vertex: Vertex) -> &str {
        match vertex {
            Vertex::Node(node) => &self[node].id,
            Vertex::Group(group) => &self[group].id,
        }
    }

    /// Returns the bounding box of `vertex`, or `None` for a group that is not drawn.
    #[must_use]
    pub fn get_bounds(&self, vertex: Vertex) -> Option<Rect> {
        match vertex {
            Vertex::Node(node) => Some(self[node].bounds),
            Vertex::Group(group) => self[group].bounds,
        }
    }

    /// Yields the groups that enclose `vertex`, innermost first. A group encloses itself.
    pub fn iter_enclosing_groups(&self, vertex: Vertex) -> impl Iterator<Item = GroupId> {
        self.ancestors(match vertex {
            Vertex::Node(node) => self[node].group,
            Vertex::Group(group) => Some(group),
        })
    }
}

/// The family of a diagram. Metro rules do not apply to other kinds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum DiagramKind {
    /// Nodes and edges with no further conventions.
    #[default]
    Graph,
    /// Coloured lines that pass through stations in bundles.
    Metro {
        /// The stroke width of a line, in px.
        stroke_width: f64,
        /// The distance between the centres of adjacent lanes, in px.
        lane_pitch: f64,
    },
}

/// A cluster or section.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Group {
    /// The id in the source.
    pub id: String,
    /// The title.
    pub label: String,
    /// The boundary, or `None` if it is not drawn.
    pub bounds: Option<Rect>,
    /// The enclosing group.
    pub parent: Option<GroupId>,
    /// The direction of the edges inside it.
    pub flow: Option<FlowDirection>,
    /// The 1-based source line of its declaration.
    pub source_line: Option<usize>,
    /// Metro only: whether each line has a separate rail inside it.
    pub rails: bool,
}

/// A node or station.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Node {
    /// The id in the source.
    pub id: String,
    /// The expected label text; empty if it has no label.
    pub label: String,
    /// How it is drawn.
    pub kind: NodeKind,
    /// The bounding box of its marker, without icons or label.
    pub bounds: Rect,
    /// The innermost enclosing group.
    pub group: Option<GroupId>,
    /// The 1-based source line of its declaration.
    pub source_line: Option<usize>,
    /// Metro only: the lines that stop at it.
    pub lines: Vec<LineId>,
    /// Metro only: whether the source positions it off the trunk.
    pub off_track: bool,
}

impl Node {
    /// The centre of its marker.
    #[must_use]
    pub fn center(&self) -> Point {
        self.bounds.center()
    }
}

/// How a node is drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NodeKind {
    /// One marker or shape.
    #[default]
    Plain,
    /// Metro only: a marker with file icons beside it.
    Icon,
    /// Metro only: one marker per rail, joined by a bar that other lines may pass under.
    Interchange,
    /// Not drawn: a bend point, fork or merge.
    Hidden,
}

/// A point or interval at which edges cross a group's boundary.
#[derive(Debug, Clone, PartialEq)]
pub struct Port {
    /// An id that is unique in the diagram.
    pub id: String,
    /// The group whose boundary it is on.
    pub group: GroupId,
    /// The expected side of that group.
    pub side: Side,
    /// Whether edges enter or exit.
    pub role: PortRole,
    /// The boundary interval between its outermost lanes; a point if it has one lane.
    pub bounds: Rect,
}

/// The direction in which edges pass a port.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PortRole {
    /// Into the group.
    Entry,
    /// Out of the group.
    Exit,
}

/// An element at which an edge can end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vertex {
    /// A node.
    Node(NodeId),
    /// A group as a whole.
    Group(GroupId),
}

/// An attachment point for edges on the outline of a node or group.
#[derive(Debug, Clone, PartialEq)]
pub struct NodePort {
    /// An id that is unique among the ports of `owner`.
    pub id: String,
    /// The node or group that it belongs to.
    pub owner: Vertex,
    /// The declared side of `owner`.
    pub side: Option<Side>,
    /// The bounding box.
    pub bounds: Rect,
}

/// The declared shape of a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Routing {
    /// Horizontal and vertical segments.
    Orthogonal,
    /// Straight segments of any slope.
    Polyline,
    /// Curves.
    Spline,
}

/// The attachment of one end of an edge, besides its node.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EdgeEnd {
    /// The group at which it ends, if it does not end at a node.
    pub group: Option<GroupId>,
    /// An index into [`Model::node_ports`].
    pub port: Option<usize>,
    /// The id that the source gives for this end, if no element has that id.
    pub unknown_id: Option<String>,
}

/// A directed edge between two nodes or groups.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Edge {
    /// An id that is unique in the diagram.
    pub id: String,
    /// The source node, if known.
    pub from: Option<NodeId>,
    /// The target node, if known.
    pub to: Option<NodeId>,
    /// The route from source to target, with lane offsets applied. Routes of one line coincide on
    /// a shared trunk. It is `None` for an SVG, which has only strokes.
    pub route: Option<Route>,
    /// The attachments at the source and at the target.
    pub ends: [EdgeEnd; 2],
    /// The declared routing style.
    pub routing: Option<Routing>,
    /// Whether it is a feedback edge, or otherwise expected to oppose the flow direction.
    pub backward: bool,
    /// The 1-based source line of its declaration.
    pub source_line: Option<usize>,
    /// Metro only: the line that it belongs to.
    pub line: Option<LineId>,
}

impl Edge {
    /// The source and the target, where they are known.
    #[must_use]
    pub fn vertices(&self) -> [Option<Vertex>; 2] {
        [(self.from, &self.ends[0]), (self.to, &self.ends[1])]
            .map(|(node, end)| node.map(Vertex::Node).or(end.group.map(Vertex::Group)))
    }
}

/// Metro only: a named set of edges with one colour.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MetroLine {
    /// The id in the source.
    pub id: String,
    /// The name in the legend.
    pub label: String,
    /// Whether it is intentionally greyed out.
    pub inactive: bool,
}
