//! The output of a rule's check function.

use itertools::Itertools;
use kurbo::Rect;
use railcheck_diagram::{ElementRef, GroupId, LineId, NodeId, Severity, Vertex};

/// A defect reported by a check function. The runner converts it to a [`Violation`](crate::Violation).
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub(crate) bbox: Rect,
    pub(crate) message: String,
    pub(crate) elements: Vec<Element>,
    pub(crate) amount: Option<f64>,
    pub(crate) severity: Option<Severity>,
    /// The members of a group. Empty for a single finding.
    pub(crate) occurrences: Vec<Self>,
}

impl Finding {
    /// A defect at `bbox`.
    pub fn new(bbox: Rect, message: impl Into<String>) -> Self {
        Self {
            bbox,
            message: message.into(),
            elements: Vec::new(),
            amount: None,
            severity: None,
            occurrences: Vec::new(),
        }
    }

    /// Adds an element that is involved in the defect.
    #[must_use]
    pub fn on(mut self, element: impl Into<Element>) -> Self {
        self.elements.push(element.into());
        self
    }

    /// Sets the measured value, in the rule's unit.
    #[must_use]
    pub fn amount(self, amount: f64) -> Self {
        Self { amount: Some(amount), ..self }
    }

    /// Lowers the severity of this finding to a warning if `condition` is true.
    #[must_use]
    pub fn warning_if(self, condition: bool) -> Self {
        if condition { self.warning() } else { self }
    }

    /// Lowers the severity of this finding to a warning.
    #[must_use]
    pub fn warning(self) -> Self {
        Self { severity: Some(Severity::Warning), ..self }
    }
}

/// The findings of one rule on one diagram.
#[derive(Debug, Default)]
pub struct Findings(pub(crate) Vec<Finding>);

impl Findings {
    /// The maximum count. It bounds the cost of n coincident nodes, which have n² defects.
    pub const LIMIT: usize = 10_000;

    /// Adds `finding`, unless the limit is reached.
    pub fn push(&mut self, finding: Finding) {
        self.extend([finding]);
    }

    /// Adds `findings`, and stops iterating at the limit.
    pub fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.0.extend(findings.into_iter().take(Self::LIMIT - self.0.len()));
    }

    /// Adds `members`, which have one cause, as one finding. It has the box and amount of the first
    /// member, the elements of all, and the message `summary`. A single member is added unchanged.
    pub fn push_group(&mut self, summary: impl Into<String>, members: Vec<Finding>) {
        let [first, _, ..] = &members[..] else { return self.extend(members) };
        let elements = members.iter().flat_map(|member| &member.elements).unique().cloned();
        let group = Finding {
            elements: elements.collect(),
            amount: first.amount,
            ..Finding::new(first.bbox, summary)
        };
        self.push(Finding { occurrences: members, ..group });
    }

    /// Whether the limit is reached, so that the check can stop.
    #[must_use]
    pub fn is_full(&self) -> bool {
        self.0.len() == Self::LIMIT
    }
}

/// A reference from a finding to a diagram element.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Element {
    /// A node.
    Node(NodeId),
    /// A group.
    Group(GroupId),
    /// A metro line.
    Line(LineId),
    /// An index into [`Model::edges`](railcheck_diagram::Model::edges).
    Edge(usize),
    /// An index into [`Model::ports`](railcheck_diagram::Model::ports).
    Port(usize),
    /// An element that is not in the model, by name.
    Named(String),
}

macro_rules! impl_element_from {
    ($($source:ty => $variant:ident),+) => {$(
        impl From<$source> for Element {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )+};
}

impl_element_from!(NodeId => Node, GroupId => Group, LineId => Line);
impl_element_from!(&str => Named, &String => Named, String => Named);

impl From<Vertex> for Element {
    fn from(vertex: Vertex) -> Self {
        ElementRef::from(vertex).into()
    }
}

impl From<ElementRef> for Element {
    fn from(owner: ElementRef) -> Self {
        match owner {
            ElementRef::Node(node) => Self::Node(node),
            ElementRef::Group(group) => Self::Group(group),
            ElementRef::Edge(edge) => Self::Edge(edge),
            ElementRef::Line(line) => Self::Line(line),
            ElementRef::Legend => "legend".into(),
        }
    }
}
