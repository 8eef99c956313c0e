//! `railcheck info`.

use std::path::{Path, PathBuf};

use crate::cli::console::{log_warnings, print_json, write_stdout};
use crate::cli::native_host::NativeHost;
use crate::cli::status::{CliResult, Status};
use crate::{Drawing, MapInfo, Settings, Source, draw_map_with};

#[derive(clap::Args)]
pub struct Args {
    /// Map file, or `-` for standard input
    map: PathBuf,
    /// Print all fields as JSON
    #[arg(long)]
    json: bool,
    /// Also print each section's dependencies, grid cell and ports, and each line's route
    #[arg(long)]
    verbose: bool,
}

pub fn run_command(args: &Args) -> CliResult {
    let drawing = draw_map_file(&args.map)?;
    let info = MapInfo::new(&drawing);
    if args.json {
        print_json(&info)?;
    } else {
        write_stdout(info.format_summary())?;
        if args.verbose {
            write_stdout(info.format_details())?;
        }
    }
    Ok(Status::Success)
}

/// Lays out the map at `path` with the default settings, and logs its warnings.
pub fn draw_map_file(path: &Path) -> CliResult<Drawing> {
    let source = Source::read(path)?;
    let drawing = draw_map_with(&NativeHost::default(), &source, &Settings::default())?;
    log_warnings(&source, &drawing.warnings);
    Ok(drawing)
}
