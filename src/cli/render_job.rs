//! Renders maps to files and reports the results, for `render` and `render-many`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt::{Display, Write};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use itertools::Itertools;
use railcheck_layout::map::{DeclaredOutput, Span};
use railcheck_layout::{Diagnostic, Map, parse};
use railcheck_oracle::diagram::Severity;
use railcheck_oracle::{Layer, Oracle, Violation};
use rayon::prelude::*;

use super::config_file::ConfigFile;
use super::console::{log_message, write_stdout};
use super::declared_outputs::resolve_declared_output;
use super::fallback_fonts::load_fallback_fonts;
use super::files::write_output;
use super::native_host::{NativeHost, init_single_map_thread_pool};
use super::paths::{is_same_file, is_standard_stream};
use super::status::{CliResult, Status};
use crate::{Drawing, Error, Format, Host, Settings, Source, draw_map_with};

/// The number of characters that the warning about missing glyphs lists.
const MAX_LISTED_GLYPH_COUNT: usize = 20;

/// One map and its output files.
#[derive(Clone)]
pub struct RenderJob {
    pub input: PathBuf,
    pub outputs: Vec<PathBuf>,
    pub settings: Settings,
    pub print_timings: bool,
    /// Whether a line on standard output reports each written file.
    pub print_summary: bool,
    /// Why the job's output may not be written. The job then fails with this message.
    pub rejection: Option<String>,
}

/// A job's messages, buffered until all jobs finish so that their order is deterministic.
#[derive(Default)]
struct JobLog {
    stdout: String,
    stderr: String,
}

impl JobLog {
    fn log_message(&mut self, message: impl Display) {
        // Writing to a `String` cannot fail.
        let _ = writeln!(self.stderr, "{message}");
    }
}

/// Runs all `jobs`, even if some fail, and returns the most severe status.
pub fn run_jobs(jobs: &[RenderJob]) -> CliResult {
    let mut first_job_by_output = HashMap::new();
    for (index, job) in jobs.iter().enumerate().rev() {
        first_job_by_output.extend(job.outputs.iter().map(|output| (output, index)));
    }
    let run_job = |(index, job): (usize, &RenderJob)| {
        let mut log = JobLog::default();
        let result = match job.outputs.iter().find(|output| first_job_by_output[output] != index) {
            Some(output) => {
                let other_input = jobs[first_job_by_output[output]].input.display();
                let message =
                    format!("{} is already the output of {other_input}", output.display());
                Err(Error::from_path(&job.input, message).into())
            }
            None => job.render_map(&mut log),
        };
        (result.inspect_err(|error| log.log_message(error)).unwrap_or(Status::Error), log)
    };
    let results: Vec<_> = if let [job] = jobs {
        init_single_map_thread_pool();
        vec![run_job((0, job))]
    } else {
        let progress = ProgressBar::new(jobs.len() as u64);
        let results =
            jobs.par_iter().enumerate().map(run_job).inspect(|_| progress.inc(1)).collect();
        progress.finish_and_clear();
        results
    };
    // A map has one job for each declared output, but its messages are printed once.
    let mut printed_messages = HashSet::new();
    for (job, (_, log)) in jobs.iter().zip(&results) {
        if !log.stderr.is_empty() && printed_messages.insert((&job.input, &log.stderr)) {
            log_message(log.stderr.trim_end());
        }
        write_stdout(&log.stdout)?;
    }
    let failures = jobs.iter().zip(&results).filter(|(_, (status, _))| *status != Status::Success);
    let failure_count = failures.unique_by(|(job, _)| &job.input).count();
    let map_count = jobs.iter().unique_by(|job| &job.input).count();
    if failure_count > 0 && map_count > 1 {
        log_message(format!("{failure_count} of {map_count} maps failed"));
    }
    Ok(results.iter().map(|(status, _)| *status).max().unwrap_or(Status::Success))
}

impl RenderJob {
    /// Returns one job for each output that the map declares, or else only this job.
    pub fn expand_declared_outputs(self, is_confined: bool) -> Vec<Self> {
        // A pipe cannot be read twice. An error is reported when the job runs.
        let source = self.input.is_file().then(|| Source::read(&self.input).ok()).flatten();
        let has_keyword = |source: &Source| source.text.to_ascii_lowercase().contains("output");
        let map = source.filter(has_keyword).and_then(|source| parse(&source.text).map);
        let Some(map) = map.filter(|map| !map.outputs.is_empty()) else { return vec![self] };
        let create_job = |DeclaredOutput { path, overrides }: DeclaredOutput| {
            let mut job = Self { outputs: Vec::new(), ..self.clone() };
            job.settings.trust_theme_path &= overrides.iter().all(|(key, _)| key != "theme");
            let result = (overrides.iter())
                .try_for_each(|(key, value)| job.settings.set(key, value))
                .and_then(|()| resolve_declared_output(&path, &self.input, is_confined));
            match result {
                Ok(output) => job.outputs.push(output),
                Err(reason) => {
                    job.rejection =
                        Some(format!("cannot write the declared output `{path}`: {reason}"));
                }
            }
            job
        };
        map.outputs.into_iter().map(create_job).collect()
    }

    fn render_map(&self, log: &mut JobLog) -> CliResult {
        if let Some(message) = &self.rejection {
            return Err(Error::from_path(&self.input, message).into());
        }
        let formats = self.outputs.iter().map(|path| self.select_format(path));
        let formats = formats.collect::<Result<Vec<_>, _>>()?;
        let source = Source::read(&self.input)?;
        let host = NativeHost::default();
        let mut drawing = match draw_map_with(&host, &source, &self.settings) {
            Ok(drawing) => drawing,
            Err(error) => {
                log.log_message(self.format_violation(&error.into_violation()?));
                return Ok(Status::CheckFailed);
            }
        };
        if formats.contains(&Format::Png) {
            load_fallback_fonts(&mut drawing, self.settings.fallback_font.as_deref())?;
            drawing.warnings.extend(diagnose_missing_glyphs(&drawing));
        }
        if !drawing.warnings.is_empty() {
            log.log_message(source.format_diagnostics(&drawing.warnings));
        }
        let contents = (formats.iter())
            .map(|&format| host.run_step(format.extension(), || drawing.export(format)))
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| Error::from_path(&self.input, error))?;
        let svg_index = formats.iter().position(|&format| format == Format::Svg);
        let svg = svg_index.map(|index| str::from_utf8(&contents[index])).transpose()?;
        let (check_result, write_result) = host.join_tasks(
            || self.check_drawing(&host, &drawing, svg, &mut log.stderr),
            || self.write_outputs(&host, &drawing.map, &contents, &mut log.stdout),
        );
        let status = write_result.and(check_result)?;
        if self.print_timings {
            log.log_message(format!("{}:\n{}", self.input.display(), host.timings));
        }
        Ok(status)
    }

    fn write_outputs(
        &self,
        host: &NativeHost,
        map: &Map,
        contents: &[Vec<u8>],
        stdout: &mut String,
    ) -> CliResult<()> {
        for (path, bytes) in self.outputs.iter().zip(contents) {
            host.run_step("write", || write_output(Some(path), bytes))?;
            if self.print_summary && !self.outputs.iter().any(|path| is_standard_stream(path)) {
                writeln!(stdout, "Rendered {} -> {}", format_counts(map), path.display())?;
            }
        }
        Ok(())
    }

    fn select_format(&self, output: &Path) -> Result<Format, Error> {
        if output.is_file() && is_same_file(output, &self.input) {
            return Err(Error::from_path(&self.input, "the output would overwrite the map"));
        }
        let format = self.settings.format.map_or_else(|| Format::from_path(output), Ok);
        format.map_err(|reason| Error::from_path(output, reason))
    }

    fn check_drawing(
        &self,
        host: &NativeHost,
        drawing: &Drawing,
        svg: Option<&str>,
        stderr: &mut String,
    ) -> CliResult {
        let (oracle, svg) = if self.settings.validate {
            let render_svg = || host.run_step("svg", || drawing.to_svg()).into();
            (Oracle::new(), Some(svg.map_or_else(render_svg, Cow::Borrowed)))
        } else {
            (Oracle::always_on(), None)
        };
        let config = ConfigFile::find_nearest(&self.input)?.resolve_for_file(&self.input);
        let result =
            config.run_check(oracle, |oracle| drawing.run_rules(host, oracle, svg.as_deref()));
        let options = &drawing.map.options;
        let is_strict = options.strict && !options.permissive;
        // Source warnings fail under the `--strict` flag, but not under the `strict` directive.
        let mut has_failed = is_strict
            && self.settings.overrides_directive("strict")
            && !drawing.warnings.is_empty();
        for mut violation in result.violations {
            let is_complete = violation.rule != Violation::INCOMPLETE_RULE;
            if options.permissive && is_complete && violation.layer <= Layer::Route {
                violation.severity = Severity::Warning;
            }
            has_failed |= is_strict || violation.severity == Severity::Error;
            writeln!(stderr, "{}", self.format_violation(&violation))?;
        }
        Ok(Status::from_check(has_failed))
    }

    fn format_violation(&self, violation: &Violation) -> String {
        let line = violation.source_line.filter(|&line| line > 0);
        let line_suffix = line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line_suffix}: {violation}", self.input.display())
    }
}

fn diagnose_missing_glyphs(drawing: &Drawing) -> Option<Diagnostic> {
    let characters: String =
        drawing.find_missing_glyphs().into_iter().take(MAX_LISTED_GLYPH_COUNT).collect();
    let message = format!(
        "the PNG has no glyphs for `{characters}`; install a font that has them, or pass --fallback-font"
    );
    (!characters.is_empty()).then(|| Diagnostic::warning(Span::default(), message))
}

/// Formats the number of stations, edges and lines in `map`.
pub fn format_counts(map: &Map) -> String {
    format!("{} stations, {} edges, {} lines", map.stations.len(), map.edges.len(), map.lines.len())
}
