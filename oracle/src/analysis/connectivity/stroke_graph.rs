//! The drawn strokes as a directed graph of the paths that never reverse direction.
//!
//! A *polyline* is one continuous stroke. A *junction* is a station, or a point at which polylines
//! of one line touch. A path passes a junction in one of two *states*: along its axis or against
//! it. Transitions link the states of consecutive junctions on a polyline, so a fork of k branches
//! needs k transitions, not k².

use kurbo::{Point, Vec2};
use railcheck_diagram::{LineId, NodeId};
use rustc_hash::FxHashMap;

use crate::context::{Context, LOOKUP_COST};

/// The budget steps for an item that may be stored and sorted.
pub(super) const STORE_COST: usize = 64;
/// Shorter segments are parts of flattened corners.
pub(super) const MIN_STRAIGHT_LENGTH_PX: f64 = 6.0;

/// A junction and a direction of travel through it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State(usize);

impl State {
    pub(super) fn new(junction_index: usize, is_against_axis: bool) -> Self {
        Self(2 * junction_index + usize::from(is_against_axis))
    }

    /// The states along and against the axis of a junction.
    pub(super) fn from_junction(junction_index: usize) -> [Self; 2] {
        [false, true].map(|is_against_axis| Self::new(junction_index, is_against_axis))
    }

    /// A dense index, below [`StrokeGraph::state_count`].
    pub(super) fn index(self) -> usize {
        self.0
    }

    pub(super) fn junction_index(self) -> usize {
        self.0 / 2
    }

    pub(super) fn reversed(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// An end of a segment, with the unit vector that points out of the segment.
#[derive(Clone, Copy)]
pub(super) struct Endpoint {
    pub line: LineId,
    pub position: Point,
    pub direction: Vec2,
}

pub(super) struct Junction {
    pub position: Point,
    pub axis: Vec2,
    pub line: LineId,
    pub station: Option<NodeId>,
    /// Whether a polyline passes through the station without ending there.
    pub is_passed_through: bool,
    /// Whether a polyline ends at the station.
    pub is_terminus: bool,
    /// Whether a polyline ends here with no continuation.
    pub is_dangling: bool,
}

/// An arc of the graph.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Transition {
    source: State,
    pub target: State,
    /// Whether it is not tangent-continuous, such as a right angle between touching polylines.
    pub is_sharp: bool,
}

#[derive(Default)]
pub(super) struct StrokeGraph {
    pub junctions: Vec<Junction>,
    /// The junction index of each station on each line that reaches it.
    pub station_junctions: FxHashMap<(NodeId, LineId), usize>,
    transitions: Vec<Transition>,
    /// The index of each state's first transition, as in a compressed sparse row matrix.
    transition_offsets: Vec<usize>,
}

impl StrokeGraph {
    pub(super) fn state_count(&self) -> usize {
        2 * self.junctions.len()
    }

    pub(super) fn get_junction(&self, state: State) -> &Junction {
        &self.junctions[state.junction_index()]
    }

    /// Returns the transitions out of `state`, or none if the work budget is exceeded.
    pub(super) fn get_transitions(&self, context: &Context, state: State) -> &[Transition] {
        let range = self.transition_offsets[state.0]..self.transition_offsets[state.0 + 1];
        if context.consume_budget(LOOKUP_COST * range.len()) {
            &self.transitions[range]
        } else {
            &[]
        }
    }

    /// Adds a junction, and returns its index.
    pub(super) fn add_junction(
        &mut self,
        line: LineId,
        position: Point,
        axis: Vec2,
        station: Option<NodeId>,
    ) -> usize {
        self.junctions.push(Junction {
            position,
            axis,
            line,
            station,
            is_passed_through: false,
            is_terminus: false,
            is_dangling: false,
        });
        self.junctions.len() - 1
    }

    /// Adds the transition from `source` to `target`, and its reverse.
    pub(super) fn link_states(&mut self, source: State, target: State, is_sharp: bool) {
        let reverse = Transition { source: target.reversed(), target: source.reversed(), is_sharp };
        self.transitions.extend([Transition { source, target, is_sharp }, reverse]);
    }

    /// Groups the transitions by source. Call it once, before [`Self::get_transitions`].
    pub(super) fn index_transitions(&mut self) {
        self.transitions.sort_unstable();
        self.transitions.dedup();
        let find_offset =
            |index| self.transitions.partition_point(|transition| transition.source.0 < index);
        self.transition_offsets = (0..=self.state_count()).map(find_offset).collect();
    }
}
