//! What a check covered, and the inputs that it left out.

use railcheck_diagram::{ContentKind, Diagram, Geometry};
use serde::Serialize;

/// What the reader recognised in one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// What the rules ran on.
    pub input: CheckedInput,
    /// The SVG dialect, such as `graphviz`.
    pub dialect: Option<&'static str>,
    /// The origin of the roles.
    pub roles: RoleOrigin,
    /// What inference took the SVG for, if it ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<ContentKind>,
    /// The number of nodes.
    #[serde(rename = "nodes")]
    pub node_count: usize,
    /// The number of edges.
    #[serde(rename = "edges")]
    pub edge_count: usize,
    /// The number of groups.
    #[serde(rename = "groups")]
    pub group_count: usize,
    /// The number of lines of text.
    #[serde(rename = "texts")]
    pub text_count: usize,
    /// The parts of the file that no rule checked.
    pub limitations: Vec<CoverageGap>,
}

/// What the rules ran on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckedInput {
    /// An SVG, read from a file or rendered from a diagram source.
    Svg,
    /// Layout JSON.
    Layout,
    /// The layout and the SVG of a metro map.
    Map,
    /// Nothing: only the syntax of a Mermaid flowchart was checked.
    Flowchart,
}

/// How the nodes and edges of a diagram were identified.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RoleOrigin {
    /// By a layout, a map, attributes or selectors.
    Declared,
    /// By the markup of a known tool.
    Dialect,
    /// At least in part by geometry.
    Inferred,
    /// The SVG has no nodes or edges, as in a chart or an illustration.
    None,
}

/// A part of a file that no rule checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct CoverageGap {
    /// A stable identifier, such as `outlined-text`.
    pub kind: &'static str,
    /// The explanation.
    pub reason: String,
}

impl Coverage {
    /// Describes `diagram`, which was read from `input`.
    #[must_use]
    pub fn new(input: CheckedInput, diagram: &Diagram) -> Self {
        let model = &diagram.model;
        let roles = match input {
            CheckedInput::Svg if model.nodes.is_empty() && model.edges.is_empty() => {
                RoleOrigin::None
            }
            CheckedInput::Svg if diagram.dialect.is_some() => RoleOrigin::Dialect,
            CheckedInput::Svg if diagram.inference.is_some() => RoleOrigin::Inferred,
            _ => RoleOrigin::Declared,
        };
        let reader_gaps = (diagram.limitations.iter()).map(|limitation| CoverageGap {
            kind: limitation.id(),
            reason: limitation.to_string(),
        });
        let flowchart_gap = (input == CheckedInput::Flowchart).then(|| CoverageGap {
            kind: "not-rendered",
            reason: "only the syntax of a plain flowchart is checked without --render-sources"
                .into(),
        });
        let items = diagram.scene.items.iter();
        Self {
            input,
            dialect: diagram.dialect,
            roles,
            content: diagram.inference.as_ref().map(|inference| inference.content),
            node_count: model.nodes.len(),
            edge_count: model.edges.len(),
            group_count: model.groups.len(),
            text_count: items.filter(|item| matches!(item.geometry, Geometry::Text(_))).count(),
            limitations: reader_gaps.chain(flowchart_gap).collect(),
        }
    }

    /// Adds the coverage of another diagram in the same file.
    pub(super) fn merge(&mut self, other: Self) {
        self.dialect = self.dialect.filter(|_| self.dialect == other.dialect);
        self.node_count += other.node_count;
        self.edge_count += other.edge_count;
        self.group_count += other.group_count;
        self.text_count += other.text_count;
        for gap in other.limitations {
            if !self.limitations.contains(&gap) {
                self.limitations.push(gap);
            }
        }
    }

    /// Returns the name under which a summary counts the file.
    pub(super) fn get_category(&self) -> &'static str {
        match (self.input, self.roles) {
            (CheckedInput::Layout, _) => "layout JSON",
            (CheckedInput::Map, _) => "map",
            (CheckedInput::Flowchart, _) => "syntax only",
            (_, RoleOrigin::Dialect) => self.dialect.unwrap_or("mixed dialects"),
            (_, RoleOrigin::Declared) => "declared roles",
            (_, RoleOrigin::Inferred) => "inferred roles",
            (_, RoleOrigin::None) if self.content == Some(ContentKind::Chart) => "chart",
            (_, RoleOrigin::None) => "no roles",
        }
    }
}

/// A file, or a diagram in a file, that was found and not checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct UncheckedInput {
    /// The path of the file, with `/` as the separator.
    pub path: String,
    /// The 1-based line at which a Markdown code block starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Why it was not checked.
    pub reason: UncheckedReason,
}

/// Why an input was not checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum UncheckedReason {
    /// Graphviz, D2, `PlantUML` or Mermaid text, which only its own tool renders.
    DiagramSource,
    /// An icon, logo, badge or sprite sheet in a directory.
    Icon,
    /// An SVG in a directory that an earlier run annotated.
    Annotated,
}

impl UncheckedReason {
    /// Returns the noun for such an input, and the advice for checking it.
    pub(super) fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::DiagramSource => ("diagram source", "add --render-sources to check"),
            Self::Icon => ("icon or logo file", "name a file to check it"),
            Self::Annotated => ("annotated SVG", "the output of --annotate is not an input"),
        }
    }
}
