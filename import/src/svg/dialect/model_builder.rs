//! The model and element roles that a dialect produces.

use std::collections::{HashMap, HashSet};

use railcheck_diagram::{Edge, ElementRef, Group, GroupId, Model, Node, NodeId, Role};

use crate::svg::element::Element;

/// The role of an XML element, which its descendants inherit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ElementRole {
    /// The shapes and text of a node.
    Node(NodeId),
    /// A group's box and title.
    Group(GroupId),
    /// An edge's path, arrowheads and label.
    Edge(usize),
    /// All items have this role and owner.
    Fixed(Role, Option<ElementRef>),
    /// The page background.
    Background,
    /// Items that are excluded from the scene, such as the halo behind a label.
    Ignored,
}

impl ElementRole {
    pub fn get_owner(self) -> Option<ElementRef> {
        match self {
            Self::Node(node) => Some(ElementRef::Node(node)),
            Self::Group(group) => Some(ElementRef::Group(group)),
            Self::Edge(edge) => Some(ElementRef::Edge(edge)),
            Self::Fixed(_, owner) => owner,
            Self::Background | Self::Ignored => None,
        }
    }
}

pub(crate) const DECORATION: ElementRole = ElementRole::Fixed(Role::Decoration, None);

/// The model under construction, and the role of each XML element in it.
#[derive(Default)]
pub(crate) struct ModelBuilder {
    pub model: Model,
    /// Indexed by XML node id.
    pub element_roles: Vec<Option<ElementRole>>,
    pub nodes: HashMap<String, NodeId>,
    pub groups: HashMap<String, GroupId>,
    pub edges: HashMap<String, usize>,
    /// For each such edge: its index, a string with both endpoint names, and the possible
    /// separators between them.
    pub endpoint_names: Vec<(usize, String, &'static [&'static str])>,
    /// The source and target of the edges for which they are declared or inferred.
    pub bound_ends: HashMap<usize, [Option<ElementRef>; 2]>,
    /// The nodes at whose lifelines a message ends. They only name the edge.
    pub participants: HashMap<usize, [Option<ElementRef>; 2]>,
    /// The edges that keep their id.
    pub named_edges: HashSet<usize>,
}

impl ModelBuilder {
    /// Whether the model has no nodes and no metro lines.
    pub fn is_empty(&self) -> bool {
        self.model.nodes.is_empty() && self.model.lines.is_empty()
    }

    /// Discards the model and all roles except `Ignored` and `Background`.
    pub fn clear_model(&mut self) {
        let is_kept =
            |role: &ElementRole| matches!(role, ElementRole::Ignored | ElementRole::Background);
        let element_roles = self.element_roles.iter().map(|role| role.filter(is_kept)).collect();
        *self = Self { element_roles, ..Self::default() };
    }

    pub fn set_role(&mut self, element: Element, element_role: ElementRole) {
        let index = element.id().get_usize();
        if self.element_roles.len() <= index {
            self.element_roles.resize(index + 1, None);
        }
        self.element_roles[index] = Some(element_role);
    }

    /// Returns the role that is set on `element` itself.
    pub fn get_role(&self, element: Element) -> Option<ElementRole> {
        *self.element_roles.get(element.id().get_usize())?
    }

    /// Returns the role of `element`, or else of its nearest ancestor that has one.
    pub fn find_role(&self, element: Element) -> Option<ElementRole> {
        element.ancestors().find_map(|ancestor| self.get_role(ancestor))
    }

    pub fn intern_node(&mut self, id: &str) -> NodeId {
        let create = || Node { id: id.to_owned(), ..Node::default() };
        intern(&mut self.nodes, &mut self.model.nodes, id, NodeId, create)
    }

    pub fn intern_group(&mut self, id: &str) -> GroupId {
        let create = || Group { id: id.to_owned(), ..Group::default() };
        intern(&mut self.groups, &mut self.model.groups, id, GroupId, create)
    }

    /// Returns the index of the edge with `key`, adding it if new. Endpoint resolution renames it.
    pub fn intern_edge(&mut self, key: &str) -> usize {
        let create = || Edge { id: key.to_owned(), ..Edge::default() };
        intern(&mut self.edges, &mut self.model.edges, key, |index| index, create)
    }

    pub fn add_node(&mut self, element: Element, id: &str) -> NodeId {
        let node = self.intern_node(id);
        self.set_role(element, ElementRole::Node(node));
        node
    }

    /// Adds a node that is later named after its text.
    pub fn add_unnamed_node(&mut self, element: Element) -> NodeId {
        let node = NodeId(self.model.nodes.len());
        self.model.nodes.push(Node::default());
        self.set_role(element, ElementRole::Node(node));
        node
    }

    /// Adds a message of a sequence diagram: an edge that ends at lifelines and not at nodes.
    pub fn add_message(&mut self, element: Element, id: &str) -> usize {
        let edge = self.add_edge(element, id);
        self.bound_ends.insert(edge, [None; 2]);
        edge
    }

    pub fn add_group(&mut self, element: Element, id: &str) -> GroupId {
        let group = self.intern_group(id);
        self.set_role(element, ElementRole::Group(group));
        group
    }

    /// Adds an edge that no other element refers to.
    pub fn add_edge(&mut self, element: Element, id: &str) -> usize {
        let edge = self.model.edges.len();
        self.model.edges.push(Edge { id: id.to_owned(), ..Edge::default() });
        self.set_role(element, ElementRole::Edge(edge));
        edge
    }

    /// Records that `ends` contains both endpoint names of `edge`, joined by one of `separators`.
    pub fn add_endpoint_names(
        &mut self,
        edge: usize,
        ends: &str,
        separators: &'static [&'static str],
    ) {
        self.endpoint_names.push((edge, ends.to_owned(), separators));
    }
}

pub(crate) fn intern<Id: Copy, T>(
    ids: &mut HashMap<String, Id>,
    values: &mut Vec<T>,
    name: &str,
    id: fn(usize) -> Id,
    create: impl FnOnce() -> T,
) -> Id {
    ids.get(name).copied().unwrap_or_else(|| {
        values.push(create());
        *ids.entry(name.to_owned()).or_insert(id(values.len() - 1))
    })
}
