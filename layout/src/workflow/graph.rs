//! The format-independent model that each workflow importer produces.

/// The index of the unnamed entry workflow in [`WorkflowGraph::workflows`].
pub(super) const ROOT_WORKFLOW: usize = 0;

/// A `(producer, consumer)` pair of indices into [`WorkflowGraph::processes`].
pub(super) type Dependency = (usize, usize);

/// Processes, the tree of workflows that contains them, and their dependencies.
pub(super) struct WorkflowGraph {
    pub processes: Vec<Process>,
    /// The root, then the workflows that contain a process at any depth.
    pub workflows: Vec<Workflow>,
    /// Sorted, without duplicates. Recursion can introduce cycles.
    pub dependencies: Vec<Dependency>,
}

pub(super) struct Process {
    /// The unqualified name, from which the station id is derived.
    pub name: String,
    /// The station's label as plain text, with `\n` at line breaks.
    pub label: String,
    /// The name qualified by its workflows, separated by `:`.
    pub full_name: String,
    pub workflow_index: usize,
}

#[derive(Clone, Default)]
pub(super) struct Workflow {
    /// The unqualified name, from which the section id is derived.
    pub name: String,
    /// The section's title, as plain text on one line.
    pub title: String,
    pub parent_index: usize,
    /// The direct children, in declaration order.
    pub members: Vec<Member>,
}

/// The index of a direct child of a workflow.
#[derive(Clone, Copy)]
pub(super) enum Member {
    Process(usize),
    Workflow(usize),
}

impl WorkflowGraph {
    /// Returns the index of the innermost workflow that contains every process and has a
    /// subworkflow, or else of the root. Its section would enclose the whole map, so it supplies
    /// the title instead.
    pub fn find_top_level_workflow(&self) -> usize {
        let has_subworkflow = |index: usize| {
            self.workflows[index].members.iter().any(|member| matches!(member, Member::Workflow(_)))
        };
        let mut top_level = ROOT_WORKFLOW;
        while let [Member::Workflow(only_child)] = self.workflows[top_level].members[..]
            && has_subworkflow(only_child)
        {
            top_level = only_child;
        }
        top_level
    }
}
