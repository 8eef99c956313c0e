//! The conventions of each diagram kind, as data for the general rules.

use railcheck_diagram::{Diagram, DiagramKind};

use crate::tolerance::Tolerances;

/// The dialects whose geometry an engine computes. In any other, a person positions the shapes.
const ENGINE_DIALECTS: [&str; 5] = ["d2", "graphviz", "mermaid", "metro", "plantuml"];

/// The source of a diagram's geometry, which determines how exact it is expected to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A layout, which declares the ends of each edge and the group of each node.
    Layout,
    /// The SVG output of a known layout engine.
    Engine,
    /// Any other SVG. Its author may have drawn gaps, overlaps and shared trunks on purpose.
    Manual,
}

impl Origin {
    fn from_diagram(diagram: &Diagram) -> Self {
        let has_routes = || diagram.model.edges.iter().any(|edge| edge.route.is_some());
        let has_colors = || diagram.scene.items.iter().any(|item| item.colors.is_some());
        match diagram.dialect {
            _ if diagram.inference.is_some() => Self::Manual,
            Some(dialect) if ENGINE_DIALECTS.contains(&dialect) => Self::Engine,
            None if has_routes() || !has_colors() => Self::Layout,
            _ => Self::Manual,
        }
    }
}

/// The nouns, thresholds and exemptions that depend on the [`DiagramKind`] and the [`Origin`].
///
/// A general rule reads [`Context::profile`](crate::Context::profile) and never tests the kind.
/// Thresholds that are equal for all kinds are in [`Tolerances`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[expect(clippy::struct_excessive_bools, reason = "the flags are independent conventions")]
pub struct Profile {
    /// The source of the geometry.
    pub origin: Origin,
    /// The noun for a node in messages: "node" or "station".
    pub node_noun: &'static str,
    /// The noun for a group in messages: "group" or "section".
    pub group_noun: &'static str,

    /// The distance between the centres of adjacent lanes, in px; 0 for a kind without lanes.
    pub lane_pitch: f64,
    /// The minimum distance from a port to a corner of its group, in px; `None` for no minimum.
    pub min_port_corner_distance: Option<f64>,

    /// Whether each edge is a path of its own between two outlines, and not a part of a line that
    /// passes through markers.
    pub has_separate_edges: bool,
    /// Whether a route may end on the boundary of a group that contains its end node.
    pub allows_route_end_at_group: bool,
    /// Whether a route may re-enter its source's group, or leave its target's group.
    pub allows_group_reentry: bool,
    /// Whether a route without a right angle may have segments of any slope.
    pub allows_any_slope: bool,
    /// Whether text may be painted on top of a node that does not own it.
    pub allows_text_over_nodes: bool,
    /// Whether a defect that leaves the diagram legible is a warning instead of an error.
    pub grades_by_legibility: bool,

    /// Whether a group whose box is inside another's counts as nested without further evidence.
    pub containment_implies_nesting: bool,
    /// Whether the label beside a node must stay inside the node's group.
    pub confines_node_labels_to_group: bool,
    /// Whether a title whose centre is inside its group must be entirely inside it.
    pub confines_titles_to_group: bool,
    /// Whether a node can have a bar that connects its markers and reads as a line.
    pub has_interchange_bars: bool,
    /// Whether a node's outline can consist of open strokes, as in sketch styles.
    pub has_sketched_nodes: bool,
}

impl Profile {
    const GRAPH: Self = Self {
        origin: Origin::Layout,
        has_separate_edges: true,
        node_noun: "node",
        group_noun: "group",
        lane_pitch: 0.0,
        min_port_corner_distance: None,
        allows_route_end_at_group: true,
        allows_group_reentry: true,
        allows_any_slope: true,
        allows_text_over_nodes: true,
        grades_by_legibility: true,
        containment_implies_nesting: true,
        confines_node_labels_to_group: false,
        confines_titles_to_group: true,
        has_interchange_bars: false,
        has_sketched_nodes: true,
    };

    /// Returns the profile of the kind and the origin of `diagram`.
    #[must_use]
    pub fn from_diagram(diagram: &Diagram, tolerances: &Tolerances) -> Self {
        Self { origin: Origin::from_diagram(diagram), ..Self::new(diagram.model.kind, tolerances) }
    }

    /// Whether a person may have positioned the shapes.
    #[must_use]
    pub fn is_manual(&self) -> bool {
        self.origin == Origin::Manual
    }

    /// Returns the profile of a layout of `kind`, with its configurable thresholds taken from `tolerances`.
    #[must_use]
    pub fn new(kind: DiagramKind, tolerances: &Tolerances) -> Self {
        match kind {
            DiagramKind::Graph => Self::GRAPH,
            DiagramKind::Metro { lane_pitch: pitch, .. } => Self {
                origin: Origin::Layout,
                has_separate_edges: false,
                node_noun: "station",
                group_noun: "section",
                lane_pitch: pitch,
                min_port_corner_distance: Some(tolerances.port_corner),
                allows_route_end_at_group: false,
                allows_group_reentry: false,
                allows_any_slope: false,
                allows_text_over_nodes: false,
                grades_by_legibility: false,
                containment_implies_nesting: false,
                confines_node_labels_to_group: true,
                confines_titles_to_group: false,
                has_interchange_bars: true,
                has_sketched_nodes: false,
            },
        }
    }
}
