//! `railcheck check`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::ProgressBar;
use railcheck_oracle::report::Report;

use crate::cli::annotation::AnnotationOptions;
use crate::cli::baseline_store::BaselineMode;
use crate::cli::batch::{Batch, BatchOptions};
use crate::cli::config_file::ConfigFile;
use crate::cli::console::{log_message, write_stdout};
use crate::cli::file_check::FileOptions;
use crate::cli::native_host::init_single_map_thread_pool;
use crate::cli::paths::make_repository_relative;
use crate::cli::status::{CliResult, Status};
use crate::source::to_portable_path;
use crate::{InputGraph, InputKind, Source};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a command-line flag")]
pub struct Args {
    /// Maps (.mmd), SVGs (.svg, .svgz), layouts (.json), directories, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Report format
    #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
    format: ReportFormat,
    /// Graph that each SVG and layout must draw: JSON in a layout format, or a map
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// Write an SVG of each input to DIR, with its violations marked
    #[arg(long, value_name = "DIR")]
    annotate: Option<PathBuf>,
    /// With --annotate, also outline and name the nodes, edges and groups that were recognised
    #[arg(long, requires = "annotate")]
    show_roles: bool,
    /// Render diagram sources and Markdown code blocks with dot, d2, plantuml or mmdc, and check them
    #[arg(long)]
    render_sources: bool,
    /// Timeout of a tool for one diagram
    #[arg(long, value_name = "SECONDS", default_value_t = 60, requires = "render_sources")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    render_timeout: u32,
    /// Also report layout metrics, such as bends, crossings and area
    #[arg(long)]
    metrics: bool,
    /// Treat warnings as errors
    #[arg(long)]
    strict: bool,
    /// Config for all inputs [default: the railcheck.toml nearest to each]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Do not read a config
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    /// Baseline of accepted violations [default: railcheck-baseline.json in the config's directory]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the current violations to the baseline
    #[arg(long, alias = "write-baseline")]
    update_baseline: bool,
    /// Do not read a baseline
    #[arg(long, conflicts_with_all = ["baseline", "update_baseline"])]
    no_baseline: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReportFormat {
    Text,
    Json,
    Sarif,
    Github,
    Junit,
}

pub fn run_command(args: &Args) -> CliResult {
    let has_config_flag = args.no_config || args.config.is_some();
    let read_graph = |path| InputGraph::parse(&Source::read(path)?);
    let options = BatchOptions {
        file: FileOptions {
            preloaded_input: None,
            graph: args.graph.as_deref().map(read_graph).transpose()?,
            render_timeout: args
                .render_sources
                .then(|| Duration::from_secs(args.render_timeout.into())),
        },
        config: has_config_flag.then(|| ConfigFile::read(args.config.as_deref())).transpose()?,
        baseline_path: args.baseline.clone(),
        baseline_mode: match (args.update_baseline, args.no_baseline) {
            (true, _) => BaselineMode::Update,
            (_, true) => BaselineMode::Ignore,
            _ => BaselineMode::Apply,
        },
        annotation: (args.annotate.clone())
            .map(|directory| AnnotationOptions { directory, show_roles: args.show_roles }),
        include_metrics: args.metrics,
    };
    let batch = Batch::collect_files(&args.paths, &options)?;
    let file_count = batch.file_count() as u64;
    if file_count == 1 && InputKind::from_path(&args.paths[0]) == Some(InputKind::Map) {
        init_single_map_thread_pool();
    }
    let progress =
        if file_count > 1 { ProgressBar::new(file_count) } else { ProgressBar::hidden() };
    let result = batch.check_files(|| progress.inc(1));
    progress.finish_and_clear();
    let (mut report, notes) = result?;
    report.is_strict = args.strict;
    if matches!(args.format, ReportFormat::Sarif | ReportFormat::Github) {
        for file in &mut report.files {
            let path = make_repository_relative(Path::new(&file.path));
            file.repository_path = path.as_deref().map(to_portable_path);
        }
    }
    notes.iter().chain(iter_file_errors(&report)).for_each(log_message);
    write_stdout(match args.format {
        ReportFormat::Text => report.to_text(),
        ReportFormat::Json => report.to_json(),
        ReportFormat::Sarif => report.to_sarif(),
        ReportFormat::Github => report.to_github_commands(),
        ReportFormat::Junit => report.to_junit(),
    })?;
    Ok(compute_status(&report))
}

/// Checks an already read `source`, and prints the text report if there are violations.
pub fn check_preloaded_source(source: Source, kind: InputKind, is_strict: bool) -> CliResult {
    let paths = [source.path.clone()];
    let file = FileOptions { preloaded_input: Some((source, kind)), ..FileOptions::default() };
    let options = BatchOptions { file, ..BatchOptions::default() };
    let (report, notes) = Batch::collect_files(&paths, &options)?.check_files(|| ())?;
    if let Some(error) = iter_file_errors(&report).next() {
        return Err(error.as_str().into());
    }
    if report.files.iter().any(|file| !file.result.violations.is_empty()) {
        write_stdout(report.to_text())?;
    }
    notes.iter().for_each(log_message);
    Ok(compute_status(&Report { is_strict, ..report }))
}

fn iter_file_errors(report: &Report) -> impl Iterator<Item = &String> {
    report.files.iter().filter_map(|file| file.error.as_ref())
}

fn compute_status(report: &Report) -> Status {
    if iter_file_errors(report).next().is_some() {
        return Status::Error;
    }
    Status::from_check(report.has_failures())
}
