//! The syntax tree of the map language.

use railcheck_diagram::FlowDirection;

use crate::map::LineStyle;

/// Selects the interpretation of syntax on which nf-metro and Mermaid differ.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// A map that declares lines.
    Metro,
    /// A plain flowchart.
    #[default]
    Mermaid,
}

pub(crate) enum Statement<'a> {
    /// `graph LR`.
    Header(FlowDirection),
    /// The decoded `title` of the front matter.
    Title(String),
    /// `%%metro key: value`, or Mermaid's `direction TB`.
    Directive { key: &'a str, value: &'a str },
    /// The start of a subgraph, which has an id, a title or both.
    Subgraph { source: &'a str, id: Option<&'a str>, title: Option<&'a str> },
    /// The `end` of a subgraph.
    End(&'a str),
    /// `a & b --> c --> d`: groups of nodes, with one link between consecutive groups.
    Chain { source: &'a str, groups: Vec<Vec<Node<'a>>>, links: Vec<Link<'a>> },
}

impl<'a> Statement<'a> {
    /// Whether a plain flowchart can express this statement.
    pub fn is_mermaid(&self) -> bool {
        !matches!(self, Self::Directive { key, .. } if !["title", "direction"].contains(key))
    }

    /// The groups of a chain, or an empty slice for any other statement.
    pub fn node_groups(&self) -> &[Vec<Node<'a>>] {
        if let Self::Chain { groups, .. } = self { groups } else { &[] }
    }

    pub fn subgraph_id(&self) -> Option<&'a str> {
        if let Self::Subgraph { id, .. } = self { *id } else { None }
    }
}

/// A reference to a station, or to a subgraph as an edge endpoint.
#[derive(Clone, Default)]
pub(crate) struct Node<'a> {
    pub id: &'a str,
    /// The undecoded label, without its brackets and quotes.
    pub label: Option<&'a str>,
    /// The YAML scalar that is its label. `label` is then the whole text between `@{` and `}`.
    pub yaml_label: Option<Box<str>>,
    /// Whether its `@{ }` has only properties of an edge, so that `id` is an edge's.
    pub is_edge_style: bool,
    /// Whether it is a rhombus, or `None` if this reference gives it no shape.
    pub is_decision: Option<bool>,
    /// The brackets that open its shape, such as `([`.
    pub opening_delimiter: &'a str,
}

/// An arrow of any style.
#[derive(Clone, Copy, Default)]
pub(crate) struct Link<'a> {
    /// The arrow's source text, including its label.
    pub source: &'a str,
    /// The id in `id@-->`, by which Mermaid styles an edge.
    pub edge_id: Option<&'a str>,
    /// The ids of its lines, or its label.
    pub text: Option<&'a str>,
    /// Whether it points to its right operand, and whether it points to its left operand.
    pub directions: [bool; 2],
    /// Whether it has no arrowhead, as in `---`.
    pub undirected: bool,
    /// Its stroke: solid, dotted or thick.
    pub style: LineStyle,
    /// False for `~~~`, which only constrains Mermaid's layout.
    pub visible: bool,
}
