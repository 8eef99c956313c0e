//! Converts the output of `snakemake --rulegraph` or `--dag`, as DOT or Mermaid, to a
//! [`WorkflowGraph`]. All jobs of a rule become one process.

use std::collections::{BTreeSet, HashMap};

use itertools::{Itertools, iproduct};

use super::graph::{Dependency, Member, Process, ROOT_WORKFLOW, Workflow, WorkflowGraph};
use crate::map::value::normalise_text;
use crate::parse::ast::{Node, Statement};
use crate::parse::diagnostics::ParseError;

/// The conventional name of the rule that only lists the targets.
const TARGET_RULE: &str = "all";
/// The number of edge visits after which the remaining transitive edges are kept.
const MAX_REDUCTION_STEPS: usize = 20_000_000;

/// Whether every node has an id that Snakemake generates: `7` in DOT, or `id7` in Mermaid.
pub(super) fn has_snakemake_ids(statements: &[Statement]) -> bool {
    iter_nodes(statements).all(|node| node.id.trim_start_matches("id").parse::<u64>().is_ok())
}

fn iter_nodes<'s, 'a>(statements: &'s [Statement<'a>]) -> impl Iterator<Item = &'s Node<'a>> {
    statements.iter().flat_map(Statement::node_groups).flatten()
}

/// `source_start` is the empty slice at offset 0, where file-level errors are reported.
pub(super) fn build_graph<'a>(
    statements: &[Statement<'a>],
    source_start: &'a str,
) -> Result<WorkflowGraph, ParseError<'a>> {
    let labels: HashMap<_, _> =
        iter_nodes(statements).filter_map(|node| Some((node.id, node.label?))).collect();
    if labels.is_empty() {
        let message = "this is not a Snakemake graph: it has no rule";
        return Err(ParseError::new(
            source_start,
            message,
            "generate one with `snakemake --rulegraph`",
        ));
    }
    let get_rule = |node: &Node<'a>| extract_rule_name(labels.get(node.id).unwrap_or(&node.id));
    let group_pairs =
        statements.iter().flat_map(|statement| statement.node_groups().iter().tuple_windows());
    let edges = group_pairs
        .flat_map(|(sources, targets)| iproduct!(sources, targets))
        .map(|(source, target)| (get_rule(source), get_rule(target)))
        .collect_vec();
    let mut rules = iter_nodes(statements).map(get_rule).unique().collect_vec();
    if rules.len() > 1 && edges.iter().all(|&(source, _)| source != TARGET_RULE) {
        rules.retain(|&rule| rule != TARGET_RULE);
    }
    let indices: HashMap<_, _> = rules.iter().copied().zip(0..).collect();
    let dependencies =
        edges.iter().filter_map(|(from, to)| Some((*indices.get(from)?, *indices.get(to)?)));
    let dependencies = remove_transitive_edges(rules.len(), dependencies);
    let members = (0..rules.len()).map(Member::Process).collect();
    Ok(WorkflowGraph {
        processes: rules.into_iter().map(build_process).try_collect()?,
        workflows: vec![Workflow { members, ..Workflow::default() }],
        dependencies,
    })
}

/// Strips the wildcards, which follow `\n` in DOT and ` - ` in Mermaid.
fn extract_rule_name(label: &str) -> &str {
    let end = ["\\n", "\n", " - "].iter().filter_map(|separator| label.find(separator)).min();
    label[..end.unwrap_or(label.len())].trim()
}

fn build_process(rule: &str) -> Result<Process, ParseError<'_>> {
    let name = normalise_text(rule)
        .map_err(|hint| ParseError::new(rule, "the rule's name is too long", hint))?;
    if !name.contains(char::is_alphanumeric) {
        return Err(ParseError::new(rule, "this rule has no name", "write it as the node's label"));
    }
    let capitalise = |word: &str| {
        let mut characters = word.chars();
        characters
            .next()
            .into_iter()
            .flat_map(char::to_uppercase)
            .chain(characters)
            .collect::<String>()
    };
    let label = name.split('_').filter(|word| !word.is_empty()).map(capitalise).join(" ");
    Ok(Process { full_name: name.clone(), name, label, workflow_index: ROOT_WORKFLOW })
}

/// Removes each edge whose target is reachable without it. One edge is removed at a time, so that
/// reachability is preserved in a graph with cycles too.
fn remove_transitive_edges(
    node_count: usize,
    edges: impl Iterator<Item = Dependency>,
) -> Vec<Dependency> {
    let mut edges: BTreeSet<_> = edges.collect();
    let (mut last_visitor, mut step_count) = (vec![None; node_count], 0);
    for edge @ (source, target) in
        edges.clone().into_iter().filter(|(source, target)| source != target)
    {
        edges.remove(&edge);
        let mut stack = vec![source];
        while let Some(node) = stack.pop()
            && last_visitor[target] != Some(edge)
            && step_count < MAX_REDUCTION_STEPS
        {
            for &(_, successor) in edges.range((node, 0)..(node + 1, 0)) {
                step_count += 1;
                if last_visitor[successor].replace(edge) != Some(edge) {
                    stack.push(successor);
                }
            }
        }
        if last_visitor[target] != Some(edge) {
            edges.insert(edge);
        }
    }
    edges.into_iter().collect()
}
