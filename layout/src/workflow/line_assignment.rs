//! Partitions the dependencies into metro lines by a greedy path cover.

use itertools::Itertools;

use super::graph::{Dependency, Process, WorkflowGraph};
use super::topological_order::{Rank, compute_process_ranks};

/// One colour per path, which bounds the number of paths. Each has a contrast ratio of at least
/// 3:1 on both the dark and the light theme.
const PATH_COLORS: [&str; 8] =
    ["#1b9859", "#188ada", "#f04452", "#a77e04", "#ac65de", "#e15a0c", "#08939a", "#df49a8"];
const REMAINDER_COLOR: &str = "#858585";

pub(super) struct AssignedLine {
    pub id: String,
    pub name: String,
    pub color: &'static str,
    pub edges: Vec<Dependency>,
}

/// The first line is the longest path. Each further line is the path that covers the most
/// uncovered processes. The remaining dependencies form one grey line.
pub(super) fn assign_lines(graph: &WorkflowGraph) -> Vec<AssignedLine> {
    let ranks = compute_process_ranks(graph);
    let mut unassigned =
        graph.dependencies.iter().copied().sorted_by_key(|&(from, _)| ranks[from]).collect_vec();
    let mut is_covered = vec![false; graph.processes.len()];
    let mut lines = Vec::new();
    for color in PATH_COLORS {
        let path = find_best_path(&unassigned, &ranks, &is_covered);
        let edges = path.iter().map(|&index| unassigned[index]).collect_vec();
        let processes = edges.iter().copied().flat_map(<[usize; 2]>::from).dedup();
        let newly_covered = processes.filter(|&process| !is_covered[process]).collect_vec();
        let Some(&last_process) = newly_covered.last() else { break };
        let (id, name) = match lines.len() {
            0 => ("main".into(), "Main".into()),
            index => (format!("branch_{index}"), disambiguate_name(graph, last_process)),
        };
        lines.push(AssignedLine { id, name, color, edges });
        unassigned = (unassigned.into_iter().enumerate())
            .filter_map(|(index, edge)| path.binary_search(&index).is_err().then_some(edge))
            .collect();
        for process in newly_covered {
            is_covered[process] = true;
        }
    }
    if !unassigned.is_empty() {
        unassigned.sort_unstable();
        let (id, name) = ("other".into(), "Other inputs".into());
        lines.push(AssignedLine { id, name, color: REMAINDER_COLOR, edges: unassigned });
    }
    lines
}

/// Returns a process's name, qualified by the innermost workflow that makes it unique if needed.
fn disambiguate_name(graph: &WorkflowGraph, process_index: usize) -> String {
    let Process { name, label, full_name, .. } = &graph.processes[process_index];
    let same_named = graph.processes.iter().filter(|other| other.name == *name).collect_vec();
    let is_unique = |segment: &&str| {
        same_named.iter().filter(|other| other.full_name.split(':').contains(segment)).count() == 1
    };
    match full_name.rsplit(':').find(is_unique) {
        Some(segment) if segment == name => label.clone(),
        Some(workflow_name) => format!("{name} ({workflow_name})"),
        None => full_name.clone(),
    }
}

/// The highest-scoring path that ends at a process.
#[derive(Clone, Copy, Default)]
struct PathEnd {
    score: usize,
    last_edge: Option<usize>,
}

/// Returns the forward path with the most uncovered edge endpoints, as ascending indices into
/// `edges`, which must be sorted by the rank of their source.
fn find_best_path(edges: &[Dependency], ranks: &[Rank], is_covered: &[bool]) -> Vec<usize> {
    let mut path_ends = vec![PathEnd::default(); ranks.len()];
    for (index, &(from, to)) in edges.iter().enumerate() {
        let gain = usize::from(!is_covered[from]) + usize::from(!is_covered[to]);
        let score = path_ends[from].score + gain;
        if gain > 0 && ranks[from] < ranks[to] && score > path_ends[to].score {
            path_ends[to] = PathEnd { score, last_edge: Some(index) };
        }
    }
    let last_edge =
        path_ends.iter().rev().max_by_key(|end| end.score).and_then(|end| end.last_edge);
    let mut path = std::iter::successors(last_edge, |&index| path_ends[edges[index].0].last_edge)
        .collect_vec();
    path.reverse();
    path
}
