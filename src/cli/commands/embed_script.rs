//! `railcheck embed-script`.

use std::path::PathBuf;

use crate::cli::files::write_output;
use crate::cli::status::{CliResult, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Output file [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
}

pub fn run_command(args: &Args) -> CliResult {
    write_output(args.output.as_deref(), railcheck_render::DRIVER_SCRIPT)?;
    Ok(Status::Success)
}
