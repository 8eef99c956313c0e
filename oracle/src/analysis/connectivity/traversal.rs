//! Searches of the [`StrokeGraph`] for the connections between stations.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use itertools::Itertools;
use kurbo::{Point, Rect};
use railcheck_diagram::{LineId, Model, NodeId};

use super::expected_model::get_expected_model;
use super::stroke_graph::{State, StrokeGraph};
use crate::context::Context;
use crate::finding::Finding;

/// The number of per-station searches that may visit one state. Without it a fan of n stations
/// costs n²; their connections are still found from the other end of the fan.
const MAX_VISITS_PER_STATE: u8 = 16;
/// The number of states that one reachability search may expand past an intermediate station.
const MAX_INDIRECT_STATE_COUNT: usize = 2_000;
/// The margin of the bounding box of a spurious join.
const JOIN_MARGIN_PX: f64 = 4.0;

/// A connection on one line between two visible stations of the expected model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Connection {
    pub from: NodeId,
    pub line: LineId,
    pub to: NodeId,
}

impl Connection {
    /// The canonical form with `from <= to`, because a stroke has no visible direction.
    pub(super) fn to_undirected(self) -> Self {
        Self { from: self.from.min(self.to), to: self.from.max(self.to), ..self }
    }

    /// Returns a finding at `bounds`, or at the bounding box of both stations. `format_message`
    /// receives the ids of the line, the source and the target.
    pub(crate) fn build_finding(
        self,
        context: &Context,
        bounds: Option<Rect>,
        format_message: impl Fn([&str; 3]) -> String,
    ) -> Finding {
        let model = get_expected_model(context);
        let (source, target, line_id) = (&model[self.from], &model[self.to], &model[self.line].id);
        let bounds = bounds.unwrap_or(source.bounds.union(target.bounds));
        let message = format_message([line_id, &source.id, &target.id]);
        Finding::new(bounds, message).on(&source.id).on(&target.id).on(line_id)
    }
}

/// The result of a reachability search from one station.
#[derive(Default)]
pub(super) struct Reachable {
    /// Each reachable station, with the first intermediate station if there is no direct path.
    pub stations: HashMap<NodeId, Option<NodeId>>,
    /// The dangling stroke ends that are directly reachable.
    pub dangling_ends: Vec<Point>,
}

/// Whether `node` is in a rails section, where a rail joins all the stations of its line.
pub(super) fn is_on_rails(model: &Model, node: NodeId) -> bool {
    model[node].group.is_some_and(|group| model[group].rails)
}

pub(super) struct Traversal<'a> {
    context: &'a Context<'a>,
    graph: &'a StrokeGraph,
    /// The last generation in which each state was visited, so that no search has to clear it.
    visit_generations: Vec<usize>,
    generation: usize,
}

impl<'a> Traversal<'a> {
    pub(super) fn new(context: &'a Context<'a>, graph: &'a StrokeGraph) -> Self {
        Self { context, graph, visit_generations: vec![0; graph.state_count()], generation: 0 }
    }

    fn get_station(&self, state: State) -> Option<NodeId> {
        self.graph.get_junction(state).station
    }

    fn iter_smooth_successors(&self, state: State) -> impl Iterator<Item = State> + use<'a> {
        let transitions = self.graph.get_transitions(self.context, state).iter();
        transitions.filter(|transition| !transition.is_sharp).map(|transition| transition.target)
    }

    /// Returns the undirected connections that have a smooth path with no intermediate station.
    pub(super) fn find_drawn_connections(&mut self) -> HashSet<Connection> {
        let (mut connections, mut stack) = (HashSet::new(), Vec::new());
        let mut visit_counts = vec![0; self.graph.state_count()];
        for (junction_index, junction) in self.graph.junctions.iter().enumerate() {
            let Some(from) = junction.station else { continue };
            self.generation += 1;
            stack.extend(State::from_junction(junction_index));
            while let Some(state) = stack.pop() {
                for successor in self.iter_smooth_successors(state) {
                    let index = successor.index();
                    if let Some(to) = self.get_station(successor) {
                        connections
                            .insert(Connection { from, line: junction.line, to }.to_undirected());
                    } else if self.visit_generations[index] != self.generation
                        && visit_counts[index] < MAX_VISITS_PER_STATE
                    {
                        self.visit_generations[index] = self.generation;
                        visit_counts[index] += 1;
                        stack.push(successor);
                    }
                }
            }
        }
        connections
    }

    /// Searches smooth transitions breadth-first from `start_states` up to the next stations, and
    /// returns the predecessor of each visited state.
    fn compute_predecessors(&self, start_states: &[State]) -> BTreeMap<State, State> {
        let (mut predecessors, mut queue) =
            (BTreeMap::new(), VecDeque::from(start_states.to_vec()));
        while let Some(state) = queue.pop_front() {
            for successor in self.iter_smooth_successors(state) {
                if let Entry::Vacant(entry) = predecessors.entry(successor) {
                    entry.insert(state);
                    queue.extend(self.get_station(successor).is_none().then_some(successor));
                }
            }
        }
        predecessors
    }

    /// Returns the bounding box of the two points at which the path of a spurious `connection`
    /// leaves every `expected` connection of its source and of its target.
    pub(super) fn locate_spurious_join(
        &self,
        connection: Connection,
        expected: &HashSet<Connection>,
    ) -> Option<Rect> {
        let start_index = *self.graph.station_junctions.get(&(connection.from, connection.line))?;
        let predecessors = self.compute_predecessors(&State::from_junction(start_index));
        let end_state =
            *predecessors.keys().find(|&&state| self.get_station(state) == Some(connection.to))?;
        let get_predecessor = |state: &State| {
            predecessors.get(state).copied().filter(|_| state.junction_index() != start_index)
        };
        let reverse_path = std::iter::successors(Some(end_state), get_predecessor).collect_vec();
        let find_divergence = |from: NodeId, path: Vec<State>| {
            let reaches_expected_station = |&state: &State| {
                (self.compute_predecessors(&[state]).into_keys())
                    .filter_map(|successor| self.get_station(successor))
                    .any(|to| {
                        expected.contains(&Connection { from, to, ..connection }.to_undirected())
                    })
            };
            let index = path[1..path.len() - 1].partition_point(reaches_expected_station);
            self.graph.get_junction(path[index]).position
        };
        let first = find_divergence(connection.from, reverse_path.iter().rev().copied().collect());
        let second = find_divergence(
            connection.to,
            reverse_path.iter().map(|state| state.reversed()).collect(),
        );
        Some(Rect::from_points(first, second).inflate(JOIN_MARGIN_PX, JOIN_MARGIN_PX))
    }

    /// Returns the stations reachable from `from` on `line`, allowing sharp turns and intermediate
    /// stations that a stroke passes through.
    pub(super) fn find_reachable(&mut self, from: NodeId, line: LineId) -> Reachable {
        let start_index = self.graph.station_junctions.get(&(from, line)).copied();
        let start_states = start_index.into_iter().flat_map(State::from_junction);
        let mut queue: VecDeque<_> = start_states.map(|state| (state, None)).collect();
        let (mut reachable, mut remaining_count) = (Reachable::default(), MAX_INDIRECT_STATE_COUNT);
        self.generation += 1;
        // A 0-1 breadth-first search in which passing a station costs 1, so direct paths come first.
        while let Some((state, intermediate)) = queue.pop_front().filter(|_| remaining_count > 0) {
            remaining_count -= usize::from(intermediate.is_some());
            for transition in self.graph.get_transitions(self.context, state) {
                let target = transition.target;
                let last_visit = &mut self.visit_generations[target.index()];
                if std::mem::replace(last_visit, self.generation) == self.generation {
                    continue;
                }
                let junction = self.graph.get_junction(target);
                if junction.is_dangling && intermediate.is_none() {
                    reachable.dangling_ends.push(junction.position);
                }
                if let Some(station) = junction.station {
                    reachable.stations.entry(station).or_insert(intermediate);
                }
                match junction
                    .station
                    .filter(|&station| !is_on_rails(get_expected_model(self.context), station))
                {
                    None => queue.push_front((target, intermediate)),
                    Some(station) if junction.is_passed_through => {
                        queue.push_back((target, intermediate.or(Some(station))));
                    }
                    Some(_) => {}
                }
            }
        }
        reachable
    }
}
