//! The argument parser, and one module per subcommand.

mod check;
mod check_mapping;
mod completions;
mod convert;
mod embed_script;
mod explain;
mod gallery;
mod info;
mod render;
mod render_many;
mod rules;
mod validate;
mod validate_svg;

use clap::{CommandFactory, Parser, Subcommand};

use super::status::CliResult;

const EXIT_STATUS_HELP: &str = "Exit status: 0 success; 1 an error-level violation or a difference; \
    2 usage, configuration, input or I/O error.";

/// Renders metro maps, checks diagrams for visual defects, and compares them between revisions.
#[derive(Parser)]
#[command(name = "railcheck", version, after_help = EXIT_STATUS_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Render maps as SVG, PNG, HTML or layout JSON
    Render(render::Args),
    /// Render the maps listed in a JSON file, each with its own options
    RenderMany(render_many::Args),
    /// Check maps, SVGs from any tool and layout JSON, in files or directories
    Check(check::Args),
    /// Validate a map's source and, with --with-layout, its layout and SVG
    Validate(validate::Args),
    /// Validate an SVG's manifest and, with --geometry, its geometry
    ValidateSvg(validate_svg::Args),
    /// Convert a Nextflow or Snakemake graph to a map
    Convert(convert::Args),
    /// Print a map's lines, sections and stations
    Info(info::Args),
    /// Print the layout decisions for a map, with their reasons
    Explain(explain::Args),
    /// Compare a map's `process` patterns with a pipeline's processes
    CheckMapping(check_mapping::Args),
    /// Build galleries of diagrams and compare them between revisions
    #[command(subcommand)]
    Gallery(gallery::Command),
    /// Print the script that makes an inline SVG interactive
    EmbedScript(embed_script::Args),
    /// Not supported yet
    #[command(hide = true, alias = "serve-multi")]
    Serve {
        #[arg(allow_hyphen_values = true)]
        _args: Vec<String>,
    },
    /// List the rules and guards, or print the documentation of one
    Rules(rules::Args),
    /// Print a shell completion script
    Completions(completions::Args),
}

impl Cli {
    pub fn run_command(&self) -> CliResult {
        match &self.command {
            Command::Render(args) => render::run_command(args),
            Command::RenderMany(args) => render_many::run_command(args),
            Command::Check(args) => check::run_command(args),
            Command::Validate(args) => validate::run_command(args),
            Command::ValidateSvg(args) => validate_svg::run_command(args),
            Command::Convert(args) => convert::run_command(args),
            Command::Info(args) => info::run_command(args),
            Command::Explain(args) => explain::run_command(args),
            Command::CheckMapping(args) => check_mapping::run_command(args),
            Command::Gallery(command) => gallery::run_command(command),
            Command::EmbedScript(args) => embed_script::run_command(args),
            Command::Serve { .. } => Err("error: the live server is not supported yet".into()),
            Command::Rules(args) => rules::run_command(args),
            Command::Completions(args) => completions::run_command(args, Self::command()),
        }
    }
}
