//! Breaks dependency cycles between workflows by splitting them, so that no section needs a
//! backward edge. The usual case is a workflow with processes before and after a subworkflow.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::graph::{Member, Workflow, WorkflowGraph};
use super::topological_order::{compute_component_indices, compute_process_ranks};

/// Processes of one workflow that depend only on each other and on earlier batches.
struct Batch {
    workflow_index: usize,
    processes: Vec<usize>,
}

/// Moves each batch of a workflow but its first into a new sibling workflow of the same name.
pub(super) fn split_cyclic_workflows(graph: &mut WorkflowGraph) {
    let top_level = graph.find_top_level_workflow();
    let mut has_batch = vec![false; graph.workflows.len()];
    for Batch { workflow_index, processes } in schedule_batches(graph) {
        // The top-level workflow has no section, and the engine clusters its stations itself.
        if workflow_index != top_level && std::mem::replace(&mut has_batch[workflow_index], true) {
            let Workflow { name, title, parent_index, .. } = &graph.workflows[workflow_index];
            let sibling = Workflow {
                name: name.clone(),
                title: title.clone(),
                parent_index: *parent_index,
                members: processes.iter().copied().sorted().map(Member::Process).collect(),
            };
            let sibling_index = graph.workflows.len();
            graph.workflows[sibling.parent_index].members.push(Member::Workflow(sibling_index));
            graph.workflows.push(sibling);
            for process in processes {
                graph.processes[process].workflow_index = sibling_index;
            }
        }
    }
    for (index, workflow) in graph.workflows.iter_mut().enumerate() {
        workflow.members.retain(|&member| match member {
            Member::Process(process) => graph.processes[process].workflow_index == index,
            Member::Workflow(_) => true,
        });
    }
}

/// Kahn's algorithm, batched by workflow. A workflow with no pending external dependency has
/// priority, so it is not split; otherwise the outermost one contributes its ready processes.
fn schedule_batches(graph: &WorkflowGraph) -> Vec<Batch> {
    let workflow_of = graph.processes.iter().map(|process| process.workflow_index).collect_vec();
    let successors = find_cyclic_successors(graph, &workflow_of);
    let mut in_degrees = vec![0_usize; graph.processes.len()];
    let mut external_in_degrees = vec![0_usize; graph.workflows.len()];
    for (from, targets) in successors.iter().enumerate() {
        for &to in targets {
            in_degrees[to] += 1;
            external_in_degrees[workflow_of[to]] +=
                usize::from(workflow_of[from] != workflow_of[to]);
        }
    }
    let mut ready_processes = vec![Vec::new(); graph.workflows.len()];
    // Entries are `(is_blocked, workflow_index)`.
    let mut queue = BTreeSet::new();
    for process in in_degrees.iter().positions(|&degree| degree == 0) {
        let workflow_index = workflow_of[process];
        ready_processes[workflow_index].push(process);
        queue.insert((external_in_degrees[workflow_index] > 0, workflow_index));
    }
    let mut batches = Vec::new();
    while let Some((_, workflow_index)) = queue.pop_first() {
        let mut processes = Vec::new();
        while let Some(process) = ready_processes[workflow_index].pop() {
            processes.push(process);
            for &to in &successors[process] {
                let target_workflow = workflow_of[to];
                in_degrees[to] -= 1;
                external_in_degrees[target_workflow] -=
                    usize::from(target_workflow != workflow_index);
                ready_processes[target_workflow].extend((in_degrees[to] == 0).then_some(to));
                queue.insert((external_in_degrees[target_workflow] > 0, target_workflow));
            }
        }
        batches.extend((!processes.is_empty()).then_some(Batch { workflow_index, processes }));
    }
    batches
}

/// Returns each process's successors within the same strongly connected component of workflows,
/// excluding the back edges of recursion.
fn find_cyclic_successors(graph: &WorkflowGraph, workflow_of: &[usize]) -> Vec<Vec<usize>> {
    let workflow_edges =
        graph.dependencies.iter().map(|&(from, to)| (workflow_of[from], workflow_of[to]));
    let components = compute_component_indices(graph.workflows.len(), workflow_edges);
    let ranks = compute_process_ranks(graph);
    let mut successors = vec![Vec::new(); graph.processes.len()];
    for &(from, to) in &graph.dependencies {
        if components[workflow_of[from]] == components[workflow_of[to]] && ranks[from] < ranks[to] {
            successors[from].push(to);
        }
    }
    successors
}
