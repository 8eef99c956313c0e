//! `railcheck completions`.

use clap_complete::Shell;

use crate::cli::console::write_stdout;
use crate::cli::status::{CliResult, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Target shell
    shell: Shell,
}

pub fn run_command(args: &Args, mut root_command: clap::Command) -> CliResult {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut root_command, "railcheck", &mut script);
    write_stdout(script)?;
    Ok(Status::Success)
}
