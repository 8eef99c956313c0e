//! Integration tests of the `railcheck` command and library.

mod check;
mod check_repository;
mod cli;
mod declared_outputs;
mod doc_examples;
mod fixtures;
mod gallery;
mod generated;
mod info_explain;
mod language;
mod malformed_input;
mod map_features;
mod metamorphic;
mod nextflow;
mod released_formats;
mod render;
#[cfg(unix)]
mod render_sources;
mod rules;
mod svg_output;
mod theme_files;
mod tidiness;
mod workflow_formats;

use std::path::Path;
use std::process::Command;

/// The exit code and output of a command.
#[derive(Debug)]
struct CommandOutput {
    exit_code: i32,
    stdout: String,
    stderr: String,
}

/// Runs `railcheck ARGS` in `directory`.
fn run_railcheck(directory: impl AsRef<Path>, args: &[&str]) -> CommandOutput {
    run_to_completion(build_command(directory).args(args))
}

/// Builds the `railcheck` command with `directory` as its working directory.
fn build_command(directory: impl AsRef<Path>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_railcheck"));
    command.current_dir(directory);
    command
}

fn run_to_completion(command: &mut Command) -> CommandOutput {
    let output = command.output().expect("the command starts");
    CommandOutput {
        exit_code: output.status.code().expect("no signal ended the command"),
        stdout: String::from_utf8_lossy(&output.stdout).into(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
    }
}
