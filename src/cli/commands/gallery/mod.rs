//! `railcheck gallery`: builds galleries and compares them.

mod build;
mod checker;
mod compare;
mod diff;

use crate::cli::status::CliResult;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Render a gallery of maps, with an index.html of their sources and violations
    Build(build::Args),
    /// Compare two directories of SVGs from any tool, and write a review page
    Diff(diff::Args),
    /// Build the gallery at a git revision and in the working tree, and compare the two
    Compare(compare::Args),
}

pub fn run_command(command: &Command) -> CliResult {
    match command {
        Command::Build(args) => build::run_command(args),
        Command::Diff(args) => diff::run_command(args),
        Command::Compare(args) => compare::run_command(args),
    }
}
