//! Builds a [`Map`] from a [`WorkflowGraph`].

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::graph::{Member, Process, ROOT_WORKFLOW, WorkflowGraph};
use super::line_assignment::{AssignedLine, assign_lines};
use crate::limits;
use crate::map::value::normalise_text;
use crate::map::{
    AuthoredColor, Edge, LineId, Map, MetroLine, Section, SectionId, Span, Station, StationId,
};

struct MapBuilder<'a> {
    graph: &'a WorkflowGraph,
    map: Map,
    id_generator: IdGenerator,
    /// For each process, its station's textual id and its index in the map.
    process_ids: Vec<String>,
    station_indices: Vec<StationId>,
}

/// Returns the map, and the station of each process. `title` overrides the name of the top-level
/// workflow.
pub(super) fn build_map(
    graph: &WorkflowGraph,
    title: Option<&str>,
) -> Result<(Map, Vec<StationId>), String> {
    // Processes are allocated ids first, so a section gets the suffix when both have one name.
    let mut id_generator = IdGenerator::default();
    let process_ids =
        graph.processes.iter().map(|process| id_generator.generate_id(&process.name)).collect();
    let station_indices = vec![StationId(0); graph.processes.len()];
    let mut builder =
        MapBuilder { graph, map: Map::default(), id_generator, process_ids, station_indices };

    let top_level = graph.find_top_level_workflow();
    let workflow_name = (top_level != ROOT_WORKFLOW).then_some(&*graph.workflows[top_level].name);
    let title = title.or(workflow_name).unwrap_or_default().split_whitespace().join(" ");
    builder.map.options.title =
        Some(normalise_field("title", &title)?).filter(|title| !title.is_empty());
    builder.add_members(top_level, None)?;
    for line in assign_lines(graph) {
        builder.add_line(line)?;
    }
    Ok((builder.map, builder.station_indices))
}

impl MapBuilder<'_> {
    /// Adds a workflow's members in preorder. The recursion depth is at most `MAX_NESTING_DEPTH`.
    fn add_members(
        &mut self,
        workflow_index: usize,
        section: Option<SectionId>,
    ) -> Result<(), String> {
        let graph = self.graph;
        for &member in &graph.workflows[workflow_index].members {
            let span = Span::from_ordinal(self.map.stations.len() + self.map.sections.len());
            match member {
                Member::Process(index) => {
                    let process = &graph.processes[index];
                    self.station_indices[index] = StationId(self.map.stations.len());
                    self.map.stations.push(Station {
                        id: normalise_field("station id", &self.process_ids[index])?,
                        label: process.label.clone(),
                        processes: vec![build_process_pattern(process)?],
                        section,
                        span,
                        ..Station::default()
                    });
                }
                Member::Workflow(index) => {
                    let (workflow, child) = (&graph.workflows[index], self.map.sections.len());
                    if child == limits::MAX_SECTIONS {
                        let message = format!("the map exceeds the limit of {child} sections");
                        return Err(message);
                    }
                    self.map.sections.push(Section {
                        id: self.id_generator.generate_id(&workflow.name),
                        name: workflow.title.clone(),
                        parent: section,
                        span,
                        ..Section::default()
                    });
                    self.add_members(index, Some(SectionId(child)))?;
                }
            }
        }
        Ok(())
    }

    fn add_line(&mut self, line: AssignedLine) -> Result<(), String> {
        let line_id = LineId(self.map.lines.len());
        self.map.edges.extend(line.edges.iter().map(|&(from, to)| Edge {
            from: self.station_indices[from],
            to: self.station_indices[to],
            line: line_id,
            label: None,
            undirected: false,
            span: Span::default(),
        }));
        // A `line` directive cannot escape its field separator or a comment marker.
        let name = normalise_field("line name", line.name.replace(['|', '%'], " ").trim())?;
        let color = Some(AuthoredColor::Single(line.color.into()));
        self.map.lines.push(MetroLine { id: line.id, name, color, ..MetroLine::default() });
        Ok(())
    }
}

/// Returns a regex that matches exactly the full name of `process`.
fn build_process_pattern(process: &Process) -> Result<String, String> {
    // In a directive, ` %%` would start a comment.
    let escaped = fancy_regex::escape(&process.full_name).replace(" %%", r" \x25%");
    normalise_field("process pattern", &format!("^{escaped}$"))
}

/// Applies the parser's normalisation and length limit to `text`.
fn normalise_field(field_name: &str, text: &str) -> Result<String, String> {
    normalise_text(text).map_err(|limit| format!("the {field_name} is too long: {limit}"))
}

/// Generates ids that are unique across stations and sections.
#[derive(Default)]
struct IdGenerator {
    used_ids: HashSet<String>,
    last_suffixes: HashMap<String, usize>,
}

impl IdGenerator {
    /// Returns `name` in snake case, with a suffix `_2`, `_3` and so on for duplicates.
    fn generate_id(&mut self, name: &str) -> String {
        let mut words =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem = words.join("_").to_ascii_lowercase();
        if !stem.starts_with(char::is_alphabetic) || stem == "subgraph" {
            stem.insert_str(0, "step_");
        }
        let suffix = self.last_suffixes.entry(stem.clone()).or_default();
        // Each retry skips a different used id, so there are at most `used_ids.len()` retries.
        loop {
            *suffix += 1;
            let id = if *suffix == 1 { stem.clone() } else { format!("{stem}_{suffix}") };
            if self.used_ids.insert(id.clone()) {
                return id;
            }
        }
    }
}
