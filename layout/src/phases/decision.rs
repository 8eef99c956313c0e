//! The decisions that `explain` reports. Each phase records a [`Reason`] where it decides.

use crate::map::SectionId;

/// Why a phase chose a cell, a flow direction or a port side.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Directive,
    CellOccupied,
    AdjacentToNeighbours,
    ReversedForEntry,
    ParentDirection,
    SideHints,
    MapDirection,
    FixedGridDirection,
    ReturnRow,
    MinRouteCost,
}

impl Reason {
    /// Returns the id and the sentence that `explain` prints.
    fn get_id_and_detail(self) -> (&'static str, &'static str) {
        match self {
            Self::Directive => ("authored", "A directive specifies it."),
            Self::CellOccupied => {
                ("moved-off-a-taken-cell", "Its `grid` cell overlaps another section's.")
            }
            Self::AdjacentToNeighbours => (
                "after-its-feeders",
                "It has no `grid` directive, so it follows its predecessors, if any.",
            ),
            Self::ReversedForEntry => (
                "turned-to-face-its-entry",
                "Its `entry` side is the end side of its `direction`, so the direction is reversed.",
            ),
            Self::ParentDirection => {
                ("inherited-direction", "It inherits the `direction` of an enclosing section.")
            }
            Self::SideHints => {
                ("side-hints", "It has no `direction`, and its `entry` or `exit` sides imply one.")
            }
            Self::MapDirection => {
                ("direction-of-the-map", "It has no `direction`, so it uses the map's.")
            }
            Self::FixedGridDirection => (
                "direction-of-the-grid",
                "It has no `direction`, and the default in a map with `grid` directives is `LR`.",
            ),
            Self::ReturnRow => ("return-row", "It is in a row that runs in the reverse direction."),
            Self::MinRouteCost => (
                "fewest-bends",
                "No hint specifies the side, and this one gives the route of minimum cost.",
            ),
        }
    }
}

/// One layout decision about a section.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    /// The section; `None` for ungrouped stations.
    pub section: Option<SectionId>,
    /// What was decided: `grid`, `direction`, `entry_side` or `exit_side`.
    pub aspect: &'static str,
    /// The id of the reason.
    pub rule: &'static str,
    /// The chosen value, in the syntax of its directive.
    pub decision: String,
    /// Whether a directive of the section specifies the value.
    pub authored: bool,
    detail: &'static str,
}

impl Decision {
    pub(super) fn new(
        section: Option<SectionId>,
        aspect: &'static str,
        value: String,
        reason: Reason,
    ) -> Self {
        let (rule, detail) = reason.get_id_and_detail();
        Self {
            section,
            aspect,
            rule,
            decision: value,
            authored: reason == Reason::Directive,
            detail,
        }
    }

    /// The reason, as a sentence.
    #[must_use]
    pub fn detail(&self) -> &'static str {
        self.detail
    }
}
