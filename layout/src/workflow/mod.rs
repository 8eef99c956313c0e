//! Imports the dependency graph of a workflow manager as a map.
//!
//! | Step | Module | Output |
//! |---|---|---|
//! | Parse one input format | `dot`, `nextflow`, `snakemake` | A format-independent `WorkflowGraph` |
//! | Break cycles between workflows | `splitting` | The graph, with some workflows split |
//! | Partition the dependencies into lines | `line_assignment` | The edges of each line |
//! | Assign ids and build the map | `map_builder` | A [`Map`] |
//! | Serialise it, for `convert` | `source_writer` | Map source |
//!
//! Only the first step depends on the input format.

mod dot;
mod graph;
mod line_assignment;
mod map_builder;
mod nextflow;
mod process_mapping;
mod snakemake;
mod source_writer;
mod splitting;
mod topological_order;

use self::graph::WorkflowGraph;
pub use self::process_mapping::ProcessMapping;
use crate::diagnostic::Diagnostic;
use crate::map::value::parse_keyword;
use crate::map::{Map, Span, StationId};
use crate::parse::diagnostics::DiagnosticSink;
use crate::parse::{check_source, resolve_map, scan_source};

/// A workflow manager whose graph can be imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WorkflowManager {
    /// The Mermaid, HTML or DOT output of `nextflow -with-dag`.
    Nextflow,
    /// The DOT or Mermaid output of `snakemake --rulegraph` or `--dag`.
    Snakemake,
}

impl std::str::FromStr for WorkflowManager {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        parse_keyword(name, &[("nextflow", Self::Nextflow), ("snakemake", Self::Snakemake)])
    }
}

/// A map built from a workflow graph. It has no source text, so its spans have line 0.
#[derive(Debug, Clone, PartialEq)]
pub struct ImportedMap {
    map: Map,
    /// The stations, in the order in which the input declares their processes.
    process_order: Vec<StationId>,
}

impl ImportedMap {
    fn from_graph(mut graph: WorkflowGraph, title: Option<&str>) -> Result<Self, Vec<Diagnostic>> {
        splitting::split_cyclic_workflows(&mut graph);
        let (map, process_order) = map_builder::build_map(&graph, title)
            .map_err(|message| vec![Diagnostic::error(Span::default(), message)])?;
        Ok(Self { map, process_order })
    }

    /// The map.
    #[must_use]
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Unwraps the map.
    #[must_use]
    pub fn into_map(self) -> Map {
        self.map
    }

    /// Serialises the map in the map language.
    ///
    /// # Errors
    /// If the source would exceed a limit of the parser.
    #[expect(clippy::result_large_err, reason = "called once per conversion")]
    pub fn to_source(&self) -> Result<String, Diagnostic> {
        source_writer::write_source(&self.map, &self.process_order)
            .map_err(|message| Diagnostic::error(Span::default(), message))
    }
}

/// Imports the output of `nextflow -with-dag`. Each process becomes a station, each
/// subworkflow a section, and each dependency an edge, regardless of intermediate operators.
///
/// ```
/// let dag = "flowchart TB\n v0([TRIM]) --> v1(( )) --> v2([ALIGN])";
/// let imported = railcheck_layout::import_nextflow(dag, Some("Demo")).unwrap();
/// assert_eq!(imported.map().stations.len(), 2);
/// assert!(imported.to_source().unwrap().contains("trim -->|main| align"));
/// ```
///
/// # Errors
/// If `dag` is not a Mermaid flowchart or a DOT graph, contains no process or exceeds a limit. The spans of the
/// diagnostics refer to `dag`.
pub fn import_nextflow(dag: &str, title: Option<&str>) -> Result<ImportedMap, Vec<Diagnostic>> {
    import_workflow(dag, Some(WorkflowManager::Nextflow), title)
}

/// Imports the graph that `manager` wrote. If `manager` is `None`, the node ids identify it.
///
/// # Errors
/// As for [`import_nextflow`].
pub fn import_workflow(
    dag: &str,
    manager: Option<WorkflowManager>,
    title: Option<&str>,
) -> Result<ImportedMap, Vec<Diagnostic>> {
    ImportedMap::from_graph(parse_graph(dag, manager)?, title)
}

fn parse_graph(
    source: &str,
    manager: Option<WorkflowManager>,
) -> Result<WorkflowGraph, Vec<Diagnostic>> {
    let mut sink = DiagnosticSink::new(source);
    let statements = if dot::is_dot(source) {
        check_source(source, &mut sink).and_then(|()| sink.report_if_err(dot::parse_dot(source)))
    } else {
        scan_source(source, &mut sink)
    };
    let graph = statements.and_then(|statements| {
        // Resolving the DAG as a flowchart reports unbalanced subgraphs and enforces the limits.
        resolve_map(&statements, &mut sink)?;
        let is_snakemake = manager.map_or_else(
            || snakemake::has_snakemake_ids(&statements),
            |manager| manager == WorkflowManager::Snakemake,
        );
        let build_graph = if is_snakemake { snakemake::build_graph } else { nextflow::build_graph };
        sink.report_if_err(build_graph(&statements, &source[..0]))
    });
    graph.ok_or_else(|| sink.into_diagnostics())
}

/// Returns the fully qualified process names of a Nextflow DAG, such as `RNASEQ:ALIGN:STAR`.
///
/// # Errors
/// As for [`import_nextflow`].
pub fn list_nextflow_processes(dag: &str) -> Result<Vec<String>, Vec<Diagnostic>> {
    Ok(parse_graph(dag, Some(WorkflowManager::Nextflow))?
        .processes
        .into_iter()
        .map(|process| process.full_name)
        .collect())
}
