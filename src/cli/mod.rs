//! The command line, and everything that uses the file system, the clock, threads or git.

mod annotation;
mod asset_loader;
mod baseline_store;
mod batch;
mod commands;
mod config_file;
mod console;
mod declared_outputs;
mod fallback_fonts;
mod file_check;
mod files;
mod native_host;
mod paths;
mod render_flags;
mod render_job;
mod renderer;
mod status;
mod timings;
mod traversal;

use std::process::ExitCode;

use clap::Parser;
pub use config_file::ConfigFile;
pub use native_host::NativeHost;
pub use timings::Timings;

/// Parses the process's arguments and runs the subcommand.
#[must_use]
pub fn main() -> ExitCode {
    ExitCode::from(console::report_error(commands::Cli::parse().run_command()) as u8)
}
