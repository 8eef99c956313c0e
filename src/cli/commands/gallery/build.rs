//! `railcheck gallery build`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use railcheck_gallery::{
    self as gallery, BuildRecord, BuildResult, GalleryConfig, GalleryEntry, RenderOutput,
    RenderedSvg, StoredViolation,
};
use railcheck_oracle::diagram::Geometry;

use super::checker::GalleryChecker;
use crate::cli::config_file::ConfigFile;
use crate::cli::console::{log_message, write_stdout};
use crate::cli::files::format_skip_note;
use crate::cli::native_host::NativeHost;
use crate::cli::status::{CliResult, Status};
use crate::{Error, Settings, Source, draw_map_with};

const EXIT_STATUS_HELP: &str = "Exit status: 0 no errors; 1 a map failed to render or has an \
    error-level violation; 2 usage, configuration or I/O error.";

#[derive(clap::Args)]
#[command(after_help = EXIT_STATUS_HELP)]
pub struct Args {
    /// Map files and directories [default: the maps listed in gallery/gallery.toml, or else all
    /// maps under the working directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Output directory for the SVGs and index.html
    #[arg(long = "out-dir", value_name = "DIR")]
    output_directory: PathBuf,
    /// Read the gallery list from FILE; its globs are relative to the working directory
    #[arg(long, value_name = "FILE", conflicts_with = "paths")]
    list: Option<PathBuf>,
    /// Overlay ports, hidden stations and waypoints
    #[arg(long)]
    debug: bool,
}

pub fn run_command(args: &Args) -> CliResult {
    let entries = collect_entries(args)?;
    // Created first, so that an invalid option or config exits with status 2 rather than 1.
    let renderers: HashMap<_, _> = (entries.iter())
        .map(|entry| Ok((&entry.name, EntryRenderer::new(entry, args.debug)?)))
        .collect::<CliResult<_>>()?;
    let render_entry = |entry: &GalleryEntry| match Source::read(&entry.map) {
        Ok(source) => {
            RenderOutput { result: renderers[&entry.name].render_map(&source), source: source.text }
        }
        Err(error) => RenderOutput { result: Err(error.to_string()), source: String::new() },
    };
    let BuildResult { records, kept_names } =
        gallery::build_gallery(&entries, &args.output_directory, render_entry)?;
    for name in kept_names {
        let path = args.output_directory.join(name);
        let reason = "no map renders it now, but it was edited after the previous build";
        log_message(format!("{}: note: not removed: {reason}", path.display()));
    }

    let checker = GalleryChecker::default();
    let messages: Vec<_> =
        records.iter().flat_map(|record| list_error_messages(record, &checker)).collect();
    checker.finish()?;
    messages.iter().for_each(log_message);
    let rendered_count = records.iter().filter(|record| !record.failed).count();
    let index_path = args.output_directory.join("index.html");
    let (map_count, index_path) = (records.len(), index_path.display());
    write_stdout(format!("Rendered {rendered_count} of {map_count} maps -> {index_path}\n"))?;
    Ok(Status::from_check(!messages.is_empty()))
}

/// Returns a message for each error of `record` that the baseline does not accept.
fn list_error_messages(record: &BuildRecord, checker: &GalleryChecker) -> Vec<String> {
    if record.failed {
        return record.violations.iter().map(|failure| failure.message.clone()).collect();
    }
    // A violation whose rule is not in the registry cannot be in a baseline.
    let (violations, others): (Vec<_>, Vec<_>) = record
        .violations
        .iter()
        .map(|violation| violation.to_violation().ok_or(violation))
        .partition_result();
    let unaccepted =
        checker.apply_baseline(Path::new(&record.map), violations).into_iter().map_into();
    let errors = unaccepted.chain(others.into_iter().cloned()).filter(StoredViolation::is_error);
    errors.map(|error| format!("{}: {}: {}", record.name, error.rule, error.message)).collect()
}

/// Returns the gallery's entries. Mermaid diagrams other than flowcharts are skipped with a note,
/// unless they are explicit arguments.
fn collect_entries(args: &Args) -> CliResult<Vec<GalleryEntry>> {
    let mut entries = match &args.list {
        Some(list) => GalleryConfig::read(list, PathBuf::new())?.resolve_entries()?,
        None if args.paths.is_empty() => GalleryConfig::find_nearest()?.resolve_entries()?,
        None => GalleryEntry::from_paths(&args.paths)?,
    };
    entries.retain(|entry| {
        let source = Source::read(&entry.map).ok().filter(|_| !args.paths.contains(&entry.map));
        source.as_ref().and_then(format_skip_note).inspect(|note| log_message(note)).is_none()
    });
    Ok(entries)
}

/// Renders and checks one gallery entry.
struct EntryRenderer {
    settings: Settings,
    config: ConfigFile,
}

impl EntryRenderer {
    fn new(entry: &GalleryEntry, debug: bool) -> CliResult<Self> {
        let mut settings = Settings::default();
        settings.svg.debug = debug;
        for (key, value) in &entry.options {
            settings.set(key, value).map_err(|reason| {
                format!("gallery list: group `{}`: `{key}`: {reason}", entry.group)
            })?;
        }
        Ok(Self { settings, config: ConfigFile::find_nearest(&entry.map)? })
    }

    fn render_map(&self, source: &Source) -> Result<RenderedSvg, String> {
        let host = NativeHost::default();
        let drawing =
            draw_map_with(&host, source, &self.settings).map_err(|error| match error {
                Error::Guard(error) => format!("{}: {error}", source.path.display()),
                error => error.to_string(),
            })?;
        let (svg, warnings) = (drawing.to_svg(), source.format_diagnostics(&drawing.warnings));
        if !warnings.is_empty() {
            log_message(&warnings);
        }
        let result = (self.config).check_unless_ignored(&source.path, |oracle| {
            drawing.run_rules(&host, oracle, Some(&svg))
        });
        let (canvas, violations) = (drawing.diagram.canvas, result.violations);
        let texts = drawing.diagram.scene.items.iter().filter_map(|item| match &item.geometry {
            Geometry::Text(run) => Some(&run.text),
            _ => None,
        });
        // A wrapped label is several lines of text, so the unwrapped labels are searched too.
        let node_labels = drawing.diagram.model.nodes.iter().map(|node| &node.label);
        let labels = texts.chain(node_labels).unique().cloned().collect();
        Ok(RenderedSvg { svg, canvas, violations, labels, warnings })
    }
}
