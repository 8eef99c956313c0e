//! `railcheck explain`.

use std::path::PathBuf;

use super::info::draw_map_file;
use crate::Explanation;
use crate::cli::console::{print_json, write_stdout};
use crate::cli::status::{CliResult, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Map file, or `-` for standard input
    map: PathBuf,
    /// Print the decisions as JSON
    #[arg(long)]
    json: bool,
    /// Print only the decisions about this section
    #[arg(long, value_name = "ID")]
    section: Option<String>,
    /// Print only the decisions about the section that contains this station
    #[arg(long, value_name = "ID")]
    station: Option<String>,
}

pub fn run_command(args: &Args) -> CliResult {
    let drawing = draw_map_file(&args.map)?;
    let explanation = Explanation::new(&drawing, args.section.as_deref(), args.station.as_deref());
    if args.json {
        print_json(&explanation)?;
    } else {
        write_stdout(explanation.to_text())?;
    }
    Ok(Status::Success)
}
