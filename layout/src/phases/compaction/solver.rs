//! Solves separation constraints by longest paths on their acyclic graph, after greedily merging
//! the variables of each alignment whose cost is acceptable. All values are in lanes.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use crate::util::dag;
use crate::util::index::{TiVec, define_ids, fill_table_for, group_by_id};

define_ids! {
    /// An unknown coordinate.
    VariableId
}

pub type Values = TiVec<VariableId, i32>;

/// Where a variable goes within its slack. Cluster boxes use the first and the last policy. Other
/// items yield to boxes, and then take the minimum, centre or maximum of the remaining slack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SlackPolicy {
    BoxAtMin,
    Min,
    Center,
    Max,
    BoxAtMax,
}

/// The coordinate `variable + offset`.
#[derive(Clone, Copy)]
pub struct VariableOffset {
    pub variable: VariableId,
    pub offset: i32,
}

impl VariableId {
    pub fn with_offset(self, offset: i32) -> VariableOffset {
        VariableOffset { variable: self, offset }
    }
}

/// The soft constraint `variables[1] - variables[0] == offset`. It is dropped if it would enlarge
/// the layout by more than `max_size_increase`.
pub struct Alignment {
    pub variables: [VariableId; 2],
    pub offset: i32,
    pub max_size_increase: i32,
}

#[derive(Default)]
pub struct ConstraintGraph {
    policies: TiVec<VariableId, SlackPolicy>,
    arcs: Vec<(VariableId, VariableId)>,
    /// The minimum difference for each of `arcs`.
    min_gaps: Vec<i32>,
}

impl ConstraintGraph {
    pub fn add_variable(&mut self, policy: SlackPolicy) -> VariableId {
        self.policies.push_and_get_key(policy)
    }

    /// Requires `second - first >= min_gap`, unless both have the same variable.
    pub fn add_separation_constraint(
        &mut self,
        first: VariableOffset,
        second: VariableOffset,
        min_gap: i32,
    ) {
        if first.variable != second.variable {
            self.arcs.push((first.variable, second.variable));
            self.min_gaps.push(first.offset + min_gap - second.offset);
        }
    }

    /// `alignments` must form no cycle with each other or with the separation constraints.
    pub fn solve_with_alignments(&self, alignments: Vec<Alignment>) -> Values {
        let roots = self.merge_aligned_variables(alignments);
        let mut merged = Self { policies: self.policies.clone(), ..Self::default() };
        for (&(first, second), &min_gap) in self.arcs.iter().zip(&self.min_gaps) {
            merged.add_separation_constraint(roots[first], roots[second], min_gap);
        }
        let mut lower_bounds = fill_table_for(&roots, 0);
        for (root, &policy) in roots.iter().zip(&self.policies) {
            merged.policies[root.variable] = merged.policies[root.variable].max(policy);
            lower_bounds[root.variable] = lower_bounds[root.variable].max(-root.offset);
        }
        let solver = LongestPathSolver::new(&merged);
        let mut values = lower_bounds.clone();
        solver.move_to_min(&mut values, &lower_bounds, |_| true);
        let extent =
            roots.iter().map(|root| values[root.variable] + root.offset).max().unwrap_or(0);
        let mut upper_bounds = fill_table_for(&roots, extent);
        for root in &roots {
            upper_bounds[root.variable] = upper_bounds[root.variable].min(extent - root.offset);
        }
        solver.consume_slack(&mut values, &upper_bounds, |policy| {
            if policy == SlackPolicy::BoxAtMin { 0 } else { 2 }
        });
        solver.move_to_min(&mut values, &lower_bounds, |policy| policy != SlackPolicy::BoxAtMax);
        solver.consume_slack(&mut values, &upper_bounds, |policy| match policy {
            SlackPolicy::BoxAtMin | SlackPolicy::Min => 0,
            SlackPolicy::Center => 1,
            SlackPolicy::Max | SlackPolicy::BoxAtMax => 2,
        });
        roots.iter().map(|root| values[root.variable] + root.offset).collect()
    }

    /// Returns each variable as an offset from the representative of its merged set.
    fn merge_aligned_variables(
        &self,
        alignments: Vec<Alignment>,
    ) -> TiVec<VariableId, VariableOffset> {
        let zeros = fill_table_for(&self.policies, 0);
        let solver = LongestPathSolver::new(self);
        let mut min_values = zeros.clone();
        solver.move_to_min(&mut min_values, &zeros, |_| true);
        let mut max_values = min_values.clone();
        let extent = min_values.iter().copied().max().unwrap_or(0);
        solver.consume_slack(&mut max_values, &fill_table_for(&zeros, extent), |_| 2);
        let mut sets = UnionFind::new(zeros.len());
        let mut members: TiVec<VariableId, _> =
            zeros.keys().map(|variable| vec![variable]).collect();
        let mut offsets = zeros;
        for alignment in
            alignments.into_iter().sorted_by_key(|alignment| -alignment.max_size_increase)
        {
            let Alignment { variables, offset, max_size_increase } = alignment;
            let [first, second] = variables.map(|variable| VariableId(sets.find_mut(variable.0)));
            let difference = offsets[variables[0]] + offset - offsets[variables[1]];
            // The feasible range of `first` after the merge. If it is empty, the layout grows.
            let min = min_values[first].max(min_values[second] - difference);
            let max = max_values[first].min(max_values[second] - difference);
            let previous_increase = (min_values[first] - max_values[first])
                .max(min_values[second] - max_values[second])
                .max(0);
            if min - max > previous_increase + max_size_increase || !sets.union(first.0, second.0) {
                continue;
            }
            let (root, child, child_offset, root_offset) = if sets.find_mut(first.0) == first.0 {
                (first, second, difference, 0)
            } else {
                (second, first, -difference, difference)
            };
            (min_values[root], max_values[root]) = (min + root_offset, max + root_offset);
            for member in std::mem::take(&mut members[child]) {
                offsets[member] += child_offset;
                members[root].push(member);
            }
        }
        sets.into_labeling()
            .into_iter()
            .zip(offsets)
            .map(|(root, offset)| VariableId(root).with_offset(offset))
            .collect()
    }
}

struct LongestPathSolver<'a> {
    graph: &'a ConstraintGraph,
    topological_order: Vec<VariableId>,
    /// For each variable, the other variable and the minimum gap of each arc.
    incoming: TiVec<VariableId, Vec<(VariableId, i32)>>,
    outgoing: TiVec<VariableId, Vec<(VariableId, i32)>>,
}

impl<'a> LongestPathSolver<'a> {
    fn new(graph: &'a ConstraintGraph) -> Self {
        let (count, arcs) = (graph.policies.len(), graph.arcs.iter().zip(&graph.min_gaps));
        Self {
            graph,
            topological_order: dag::sort_topologically(count, &graph.arcs),
            incoming: group_by_id(
                count,
                arcs.clone().map(|(&(first, second), &gap)| (second, (first, gap))),
            ),
            outgoing: group_by_id(
                count,
                arcs.map(|(&(first, second), &gap)| (first, (second, gap))),
            ),
        }
    }

    /// Sets each variable whose policy satisfies `is_movable` to its minimum feasible value.
    fn move_to_min(
        &self,
        values: &mut Values,
        lower_bounds: &Values,
        is_movable: impl Fn(SlackPolicy) -> bool,
    ) {
        for &variable in self
            .topological_order
            .iter()
            .filter(|&&variable| is_movable(self.graph.policies[variable]))
        {
            let bounds = self.incoming[variable].iter().map(|&(other, gap)| values[other] + gap);
            values[variable] = bounds.fold(lower_bounds[variable], i32::max);
        }
    }

    /// Increases each variable by `count_halves(policy)` halves of its slack.
    fn consume_slack(
        &self,
        values: &mut Values,
        upper_bounds: &Values,
        count_halves: impl Fn(SlackPolicy) -> i32,
    ) {
        for &variable in self.topological_order.iter().rev() {
            let bounds = self.outgoing[variable].iter().map(|&(other, gap)| values[other] - gap);
            let slack = bounds.fold(upper_bounds[variable], i32::min) - values[variable];
            values[variable] += slack.max(0) * count_halves(self.graph.policies[variable]) / 2;
        }
    }
}
