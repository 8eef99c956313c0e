//! `railcheck check-mapping`.

use std::path::PathBuf;

use railcheck_layout::{ProcessMapping, list_nextflow_processes};

use crate::cli::console::{log_message, log_warnings, write_stdout};
use crate::cli::status::{CliResult, Status};
use crate::{Settings, Source, parse_map};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("process_sources").required(true).multiple(true))]
pub struct Args {
    /// Map file, or `-` for standard input
    map: PathBuf,
    /// Read process names from a DAG written by `nextflow -with-dag FILE.mmd`
    #[arg(long, value_name = "PATH", group = "process_sources")]
    dag: Option<PathBuf>,
    /// Read process names from a file with one name per line
    #[arg(long, value_name = "PATH", group = "process_sources")]
    processes: Option<PathBuf>,
    /// Do not require a station for processes that match REGEX; repeatable
    #[arg(long, value_name = "REGEX")]
    ignore: Vec<String>,
}

pub fn run_command(args: &Args) -> CliResult {
    let source = Source::read(&args.map)?;
    let (map, warnings) = parse_map(&source, &Settings::default())?;
    log_warnings(&source, &warnings);
    let mapping = ProcessMapping::new(&map, &read_process_names(args)?, &args.ignore)
        .map_err(|error| format!("error: {error}"))?;

    log_list("Processes with no station (invisible)", mapping.unmatched_processes.iter().cloned());
    let stale =
        mapping.stale_patterns.iter().map(|(station, pattern)| format!("{station}: {pattern}"));
    log_list("Station patterns matching no process (stale)", stale);
    let ambiguous = mapping
        .ambiguous_processes
        .iter()
        .map(|(process, ids)| format!("{process}: {}", ids.join(", ")));
    log_list("Processes matching more than one station (duplicates progress)", ambiguous);
    if !mapping.unmapped_stations.is_empty() {
        let station_ids = mapping.unmapped_stations.join(", ");
        write_stdout(format!("Stations with no mapping (never light up): {station_ids}\n"))?;
    }
    if !mapping.is_consistent() {
        return Ok(Status::CheckFailed);
    }
    write_stdout(format!(
        "Mapping OK: {0}/{0} processes map to a station.\n",
        mapping.mapped_count
    ))?;
    Ok(Status::Success)
}

fn read_process_names(args: &Args) -> CliResult<Vec<String>> {
    let mut names = Vec::new();
    if let Some(dag) = args.dag.as_deref().map(Source::read).transpose()? {
        names =
            list_nextflow_processes(&dag.text).map_err(|errors| dag.format_diagnostics(&errors))?;
    }
    if let Some(list) = args.processes.as_deref().map(Source::read).transpose()? {
        let lines = list.text_without_bom().split(['\n', '\r']).map(str::trim);
        let is_name = |line: &&str| !line.is_empty() && !line.starts_with('#');
        names.extend(lines.filter(is_name).map(String::from));
    }
    Ok(names)
}

fn log_list(heading: &str, items: impl ExactSizeIterator<Item = String>) {
    if items.len() > 0 {
        log_message(format!("{heading}: {}", items.len()));
        items.for_each(|item| log_message(format!("  - {item}")));
    }
}
