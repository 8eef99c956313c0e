//! `railcheck convert`.

use std::path::PathBuf;

use railcheck_layout::{WorkflowManager, import_workflow};

use crate::cli::console::write_stdout;
use crate::cli::files::write_output;
use crate::cli::paths::{is_same_file, is_standard_stream};
use crate::cli::status::{CliResult, Status};
use crate::{Error, Source};

#[derive(clap::Args)]
pub struct Args {
    /// Output of `nextflow -with-dag` or `snakemake --rulegraph`, or `-` for standard input
    dag: PathBuf,
    /// The workflow manager: nextflow or snakemake [default: detected]
    #[arg(long = "from", value_name = "MANAGER")]
    manager: Option<WorkflowManager>,
    /// Output file [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Title of the map [default: the name of the top-level workflow]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

pub fn run_command(args: &Args) -> CliResult {
    let dag = Source::read(&args.dag)?;
    let output = args.output.as_deref();
    if output.is_some_and(|output| is_same_file(output, &args.dag)) {
        return Err(Error::from_path(&args.dag, "the output would overwrite the DAG").into());
    }
    let imported = import_workflow(&dag.text, args.manager, args.title.as_deref())
        .map_err(|diagnostics| dag.format_diagnostics(&diagnostics))?;
    let text = imported.to_source().map_err(|diagnostic| dag.format_diagnostic(&diagnostic))?;
    write_output(output, text)?;
    if let Some(output) = output.filter(|output| !is_standard_stream(output)) {
        let map = imported.map();
        let (process_count, section_count) = (map.stations.len(), map.sections.len());
        write_stdout(format!(
            "Converted {process_count} processes, {section_count} sections -> {}\n",
            output.display()
        ))?;
    }
    Ok(Status::Success)
}
