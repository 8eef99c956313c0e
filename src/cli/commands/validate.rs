//! `railcheck validate`.

use std::path::PathBuf;

use super::check::check_preloaded_source;
use crate::cli::console::{log_warnings, write_stdout};
use crate::cli::render_job::format_counts;
use crate::cli::status::{CliResult, Status};
use crate::{InputKind, Settings, Source, parse_map};

#[derive(clap::Args)]
pub struct Args {
    /// Map file, or `-` for standard input
    map: PathBuf,
    /// Also lay out and render the map and run all four layers, as `check` does
    #[arg(long)]
    with_layout: bool,
    /// Treat warnings as errors
    #[arg(long)]
    strict: bool,
}

pub fn run_command(args: &Args) -> CliResult {
    let source = Source::read(&args.map)?;
    let (map, warnings) = parse_map(&source, &Settings::default())?;
    let status = if args.with_layout {
        check_preloaded_source(source, InputKind::Map, args.strict)?
    } else {
        log_warnings(&source, &warnings);
        Status::from_check(args.strict && !warnings.is_empty())
    };
    if status == Status::Success {
        write_stdout(format!("Valid: {}, {} sections\n", format_counts(&map), map.sections.len()))?;
    }
    Ok(status)
}
