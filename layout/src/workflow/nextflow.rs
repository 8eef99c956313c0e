//! Converts the output of `nextflow -with-dag` to a [`WorkflowGraph`].
//!
//! | Format | Process | Workflow |
//! |---|---|---|
//! | Current | `v1([NAME])` | An enclosing `subgraph NAME` or `subgraph "FULL:NAME [NAME]"` |
//! | Legacy | `p1[FULL:NAME]` | The prefix of the process name |
//! | DOT | `v1 [label="FULL:NAME"]`, with no `shape` | The prefix of the process name |
//!
//! Every other node is a channel or an operator.

use std::collections::HashMap;

use itertools::{Itertools, iproduct};

use super::graph::{Dependency, Member, Process, ROOT_WORKFLOW, Workflow, WorkflowGraph};
use crate::limits;
use crate::map::value::normalise_text;
use crate::parse::ast::{Dialect, Node, Statement};
use crate::parse::diagnostics::ParseError;
use crate::parse::label::{decode_label, decode_title};

/// The maximum number of edge visits in the dependency search, which is quadratic in the worst case.
const MAX_SEARCH_STEPS: usize = 50 * limits::MAX_EDGES;

/// The names of Nextflow's channel operators.
#[rustfmt::skip]
const OPERATORS: &[&str] = &[
    "branch", "buffer", "collate", "collect", "collectFile", "combine", "concat", "count",
    "countFasta", "countFastq", "countJson", "countLines", "cross", "distinct", "dump", "filter",
    "first", "flatMap", "flatten", "groupTuple", "ifEmpty", "join", "last", "map", "max", "merge",
    "min", "mix", "multiMap", "randomSample", "reduce", "set", "splitCsv", "splitFasta",
    "splitFastq", "splitJson", "splitText", "subscribe", "sum", "take", "tap", "toInteger",
    "toList", "toSortedList", "transpose", "unique", "until", "view",
];

/// A process, channel or operator.
#[derive(Default)]
struct Vertex {
    process_index: Option<usize>,
    successors: Vec<usize>,
}

#[derive(Default)]
struct GraphBuilder<'a> {
    is_verbose: bool,
    processes: Vec<Process>,
    workflows: Vec<Workflow>,
    /// Workflow indices, keyed by parent index and source title.
    workflow_indices: HashMap<(usize, &'a str), usize>,
    vertices: Vec<Vertex>,
    vertex_indices: HashMap<&'a str, usize>,
}

/// `source_start` is the empty slice at offset 0, where file-level errors are reported.
pub(super) fn build_graph<'a>(
    statements: &[Statement<'a>],
    source_start: &'a str,
) -> Result<WorkflowGraph, ParseError<'a>> {
    GraphBuilder { is_verbose: is_verbose(statements), ..GraphBuilder::default() }
        .build(statements, source_start)
}

/// Whether the DAG was written with `dag.verbose`, which gives operators the shape of processes.
/// Only that format labels edges. Without such labels, operator names must stand out as the only
/// names that are not in upper case.
fn is_verbose(statements: &[Statement]) -> bool {
    let mut nodes = statements.iter().flat_map(Statement::node_groups).flatten();
    let stadiums = nodes.clone().filter(|node| node.opening_delimiter == "([");
    let mut names =
        stadiums.filter_map(|node| node.label).filter(|name| !OPERATORS.contains(name)).peekable();
    let has_edge_label = statements.iter().any(|statement| {
        matches!(statement, Statement::Chain { links, .. } if links.iter().any(|link| link.text.is_some()))
    });
    nodes.all(|node| node.opening_delimiter != "((")
        && (has_edge_label
            || names.peek().is_some() && names.all(|name| !name.contains(char::is_lowercase)))
}

/// Returns the possibly qualified process name that `node` declares, if any.
fn extract_process_name<'a>(node: &Node<'a>, is_verbose: bool) -> Option<&'a str> {
    let has_id_prefix =
        |prefix| node.id.strip_prefix(prefix).is_some_and(|digits| digits.parse::<u64>().is_ok());
    let name = node.label?.trim();
    let is_process = match node.opening_delimiter {
        "([" => has_id_prefix('v') && !(is_verbose && OPERATORS.contains(&name)),
        "[" => has_id_prefix('p'),
        "" => has_id_prefix('v') || has_id_prefix('p'),
        _ => false,
    };
    (is_process && !name.is_empty()).then_some(name)
}

impl<'a> GraphBuilder<'a> {
    /// `source_start` is the empty slice at offset 0, where file-level errors are reported.
    fn build(
        mut self,
        statements: &[Statement<'a>],
        source_start: &'a str,
    ) -> Result<WorkflowGraph, ParseError<'a>> {
        self.workflows.push(Workflow::default());
        let mut title_stack = Vec::new();
        for statement in statements {
            match statement {
                Statement::Subgraph { id, title, .. } => {
                    title_stack.push(title.or(*id).unwrap_or(source_start).trim());
                }
                Statement::End(_) => drop(title_stack.pop()),
                Statement::Chain { groups, .. } => self.add_chain(groups, &title_stack)?,
                Statement::Header(_) | Statement::Title(_) | Statement::Directive { .. } => {}
            }
        }
        if self.processes.is_empty() {
            let message = "this is not a Nextflow DAG: it has no process";
            let hint = "generate one with `nextflow run PIPELINE -preview -with-dag dag.mmd`; `render` accepts any other flowchart without conversion";
            return Err(ParseError::new(source_start, message, hint));
        }
        let dependencies = self.find_dependencies().ok_or_else(|| {
            let message =
                format!("the DAG exceeds the limit of {} dependencies", limits::MAX_EDGES);
            ParseError::new(source_start, message, "convert a subset of the DAG")
        })?;
        Ok(WorkflowGraph { processes: self.processes, workflows: self.workflows, dependencies })
    }

    fn add_chain(
        &mut self,
        groups: &[Vec<Node<'a>>],
        title_stack: &[&'a str],
    ) -> Result<(), ParseError<'a>> {
        for node in groups.iter().flatten() {
            let index = self.intern_vertex(node.id);
            if let Some(name) = extract_process_name(node, self.is_verbose)
                && self.vertices[index].process_index.is_none()
            {
                self.vertices[index].process_index = Some(self.processes.len());
                self.add_process(name, title_stack)?;
            }
        }
        for (sources, targets) in groups.iter().tuple_windows() {
            for (source, target) in iproduct!(sources, targets) {
                let (from, to) = (self.intern_vertex(source.id), self.intern_vertex(target.id));
                self.vertices[from].successors.push(to);
            }
        }
        Ok(())
    }

    fn intern_vertex(&mut self, id: &'a str) -> usize {
        *self.vertex_indices.entry(id).or_insert_with(|| {
            self.vertices.push(Vertex::default());
            self.vertices.len() - 1
        })
    }

    fn add_process(
        &mut self,
        raw_name: &'a str,
        title_stack: &[&'a str],
    ) -> Result<(), ParseError<'a>> {
        let (prefix, name) = raw_name.rsplit_once(':').unwrap_or((&raw_name[..0], raw_name));
        if name.trim_matches(|c: char| c.is_whitespace() || "|%".contains(c)).is_empty() {
            let hint = "write it after the last `:`";
            return Err(ParseError::new(raw_name, "this process has no name", hint));
        }
        let mut names = title_stack.iter().copied().chain([raw_name]);
        if let Some(multiline) = names.find(|name| name.contains(['\n', '\r'])) {
            let hint = "close its bracket";
            return Err(ParseError::new(multiline, "this name has a line break", hint));
        }
        // Nextflow puts its inputs and outputs in subgraphs with blank titles.
        let path =
            title_stack.iter().copied().chain(prefix.split(':')).filter(|title| !title.is_empty());
        let (mut workflow_index, mut full_name) = (ROOT_WORKFLOW, String::new());
        for (depth, title) in path.enumerate() {
            if depth == limits::MAX_NESTING_DEPTH {
                let message = format!("workflow nesting exceeds the limit of {depth} levels");
                return Err(ParseError::new(raw_name, message, "convert a subset of the DAG"));
            }
            let name_pair = title.strip_suffix(']').and_then(|rest| rest.split_once(" ["));
            let (qualified_name, short_name) = name_pair.unwrap_or((title, title));
            if qualified_name.contains(':') {
                full_name.clear();
            }
            full_name.extend([qualified_name, ":"]);
            workflow_index = self.intern_workflow(workflow_index, title, short_name)?;
        }
        let full_name = normalise_text(&(full_name + name)).map_err(|hint| {
            ParseError::new(raw_name, "the process's full name is too long", hint)
        })?;
        let label = decode_label(name, Dialect::Metro)?;
        self.workflows[workflow_index].members.push(Member::Process(self.processes.len()));
        self.processes.push(Process { name: name.into(), label, full_name, workflow_index });
        Ok(())
    }

    /// Returns the index of the child of `parent_index` titled `raw_title`, adding it if absent.
    fn intern_workflow(
        &mut self,
        parent_index: usize,
        raw_title: &'a str,
        name: &'a str,
    ) -> Result<usize, ParseError<'a>> {
        if let Some(&index) = self.workflow_indices.get(&(parent_index, raw_title)) {
            return Ok(index);
        }
        let (index, title) = (self.workflows.len(), decode_title(name, Dialect::Metro)?);
        self.workflow_indices.insert((parent_index, raw_title), index);
        self.workflows[parent_index].members.push(Member::Workflow(index));
        self.workflows.push(Workflow { name: name.into(), title, parent_index, members: vec![] });
        Ok(index)
    }

    /// Runs a depth-first search from each process, through channels and operators, to its
    /// consumers. Returns `None` if it exceeds `MAX_SEARCH_STEPS` or `MAX_EDGES`.
    fn find_dependencies(&self) -> Option<Vec<Dependency>> {
        let (mut dependencies, mut step_count) = (Vec::new(), 0);
        let mut last_visitor = vec![None; self.vertices.len()];
        for vertex in &self.vertices {
            let Some(producer) = vertex.process_index else { continue };
            let mut stack = vertex.successors.clone();
            while let Some(index) = stack.pop() {
                step_count += 1;
                if last_visitor[index].replace(producer) != Some(producer) {
                    match self.vertices[index].process_index {
                        Some(consumer) => dependencies.push((producer, consumer)),
                        None => stack.extend(&self.vertices[index].successors),
                    }
                }
                if step_count > MAX_SEARCH_STEPS || dependencies.len() > limits::MAX_EDGES {
                    return None;
                }
            }
        }
        dependencies.sort_unstable();
        Some(dependencies)
    }
}
