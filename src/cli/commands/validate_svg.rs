//! `railcheck validate-svg`.

use std::path::PathBuf;

use super::check::check_preloaded_source;
use crate::cli::console::{log_message, write_stdout};
use crate::cli::status::{CliResult, Status};
use crate::source::replace_control_chars;
use crate::{Error, InputKind, Source, validate_manifest};

#[derive(clap::Args)]
pub struct Args {
    /// SVG file, or `-` for standard input
    svg: PathBuf,
    /// Also run the render oracle, as `check` does
    #[arg(long)]
    geometry: bool,
}

pub fn run_command(args: &Args) -> CliResult {
    let source = Source::read(&args.svg)?;
    let manifest = validate_manifest(&source)?;
    if let Err(reason) = &manifest {
        log_message(Error::from_path(&args.svg, replace_control_chars(reason)));
    }
    let geometry_result =
        args.geometry.then(|| check_preloaded_source(source, InputKind::Svg, false));
    match (manifest, geometry_result.transpose()) {
        (Ok(manifest), Ok(None | Some(Status::Success))) => {
            let node_count = manifest.nodes.unwrap_or_default().len();
            let version = manifest.version.into_option().unwrap_or_default();
            let suffix = if args.geometry { ", render geometry clean" } else { "" };
            write_stdout(format!(
                "Valid: {node_count} nodes, schema version {}{suffix}\n",
                version.escape_debug()
            ))?;
            Ok(Status::Success)
        }
        (Ok(_), Err(error)) => Err(error),
        _ => Ok(Status::CheckFailed),
    }
}
