//! `railcheck render`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;

use crate::cli::console::{log_message, report_error, write_stdout};
use crate::cli::paths::is_standard_stream;
use crate::cli::render_flags::RenderFlags;
use crate::cli::render_job::{RenderJob, run_jobs};
use crate::cli::status::{CliResult, Status};
use crate::{Error, InputKind};

const WATCH_POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a command-line flag")]
pub struct Args {
    /// Map files, directories of `.mmd` files, or `-` for standard input
    #[arg(required = true, value_name = "MAP")]
    maps: Vec<PathBuf>,
    /// Output file of a single map, or `-`; repeatable [default: the map's `output` directives, or else MAP with the format's extension]
    #[arg(short, long, value_name = "PATH", conflicts_with = "output_directory")]
    output: Vec<PathBuf>,
    /// Write each map to DIR/STEM.svg
    #[arg(long = "out-dir", value_name = "DIR")]
    output_directory: Option<PathBuf>,
    /// Allow a map's `output` directive to write outside its repository, or inside `.git`
    #[arg(long = "no-reject-output-outside-source")]
    allow_outside_outputs: bool,
    /// The default, which nf-metro's scripts pass explicitly.
    #[arg(long, hide = true, overrides_with = "allow_outside_outputs")]
    reject_output_outside_source: bool,
    /// Render each map again when its file changes
    #[arg(long)]
    watch: bool,
    /// Print the version, inputs and outputs as YAML, or nothing on failure
    #[arg(long)]
    yaml: bool,
    /// Print the duration of each step
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    flags: RenderFlags,
}

pub fn run_command(args: &Args) -> CliResult {
    let jobs = args.create_jobs()?;
    if args.watch { watch_maps(args) } else { args.run_jobs(jobs) }
}

/// Renders changed maps until the process is interrupted. Polling works on every file system, and
/// with editors that save by renaming.
fn watch_maps(args: &Args) -> CliResult {
    if args.maps.iter().any(|map| is_standard_stream(map)) {
        return Err("error: --watch requires files, not standard input".into());
    }
    log_message("Watching for changes; press Ctrl-C to stop.");
    let mut fingerprints = HashMap::new();
    loop {
        // A directory can be briefly empty while an editor saves a file in it.
        let mut jobs = args.create_jobs().unwrap_or_default();
        jobs.retain(|job| {
            let metadata = job.input.metadata().ok();
            let fingerprint = metadata.map(|metadata| (metadata.modified().ok(), metadata.len()));
            fingerprints.insert(job.input.clone(), fingerprint) != Some(fingerprint)
        });
        if !jobs.is_empty() {
            report_error(args.run_jobs(jobs));
        }
        std::thread::sleep(WATCH_POLL_INTERVAL);
    }
}

impl Args {
    /// Runs `jobs`. The maps' `output` directives apply unless a flag selects the path or format.
    fn run_jobs(&self, mut jobs: Vec<RenderJob>) -> CliResult {
        if self.output.is_empty()
            && self.output_directory.is_none()
            && self.flags.settings.format.is_none()
        {
            let expand_job =
                |job: RenderJob| job.expand_declared_outputs(!self.allow_outside_outputs);
            jobs = jobs.into_iter().flat_map(expand_job).collect();
        }
        if !self.yaml {
            return run_jobs(&jobs);
        }
        if jobs.iter().flat_map(|job| &job.outputs).any(|output| is_standard_stream(output)) {
            return Err("error: --yaml cannot share standard output with an image; pass -o".into());
        }
        let status = run_jobs(&jobs)?;
        if status == Status::Success {
            write_stdout(format_yaml_summary(&jobs))?;
        }
        Ok(status)
    }

    fn create_jobs(&self) -> CliResult<Vec<RenderJob>> {
        let mut inputs = Vec::new();
        for path in &self.maps {
            inputs.extend(if path.is_dir() { find_maps(path)? } else { vec![path.clone()] });
        }
        let create_job = |input: PathBuf| RenderJob {
            outputs: self.compute_output_paths(&input),
            input,
            settings: self.flags.settings.clone(),
            print_timings: self.timings,
            print_summary: !self.yaml,
            rejection: None,
        };
        let jobs = inputs.into_iter().unique().map(create_job).collect_vec();
        if jobs.len() > 1 && !self.output.is_empty() {
            return Err("error: -o requires a single map; use --out-dir for several".into());
        }
        Ok(jobs)
    }

    fn compute_output_paths(&self, input: &Path) -> Vec<PathBuf> {
        let extension = self.flags.settings.format.unwrap_or_default().extension();
        let is_stdin = is_standard_stream(input);
        let file_name = input.file_name().filter(|_| !is_stdin).unwrap_or("stdin".as_ref());
        match &self.output_directory {
            Some(directory) => vec![directory.join(file_name).with_extension(extension)],
            None if !self.output.is_empty() => self.output.clone(),
            None if is_stdin => vec!["-".into()],
            None => vec![input.with_extension(extension)],
        }
    }
}

fn format_yaml_summary(jobs: &[RenderJob]) -> String {
    // A JSON string is a valid YAML scalar.
    let format_item =
        |path: &PathBuf| format!("  - {}\n", serde_json::Value::from(path.to_string_lossy()));
    let inputs = jobs.iter().map(|job| &job.input).unique().map(format_item).join("");
    let outputs = jobs.iter().flat_map(|job| &job.outputs).map(format_item).join("");
    format!("version: v{}\ninputs:\n{inputs}outputs:\n{outputs}", env!("CARGO_PKG_VERSION"))
}

/// Returns the `.mmd` files under `directory` that git does not ignore, sorted by name.
fn find_maps(directory: &Path) -> CliResult<Vec<PathBuf>> {
    let mut maps = Vec::new();
    for entry in ignore::WalkBuilder::new(directory).sort_by_file_name(Ord::cmp).build() {
        let path = entry?.into_path();
        if InputKind::from_path(&path) == Some(InputKind::Map) && path.is_file() {
            maps.push(path);
        }
    }
    if maps.is_empty() {
        return Err(Error::from_path(directory, "no .mmd file in this directory").into());
    }
    Ok(maps)
}
