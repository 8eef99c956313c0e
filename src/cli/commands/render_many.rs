//! `railcheck render-many`.

use std::path::PathBuf;

use itertools::Itertools;
use serde_json::{Map, Value};

use crate::cli::console::log_message;
use crate::cli::render_job::{RenderJob, run_jobs};
use crate::cli::status::{CliResult, Status};
use crate::{Settings, Source};

#[derive(clap::Args)]
#[command(
    after_help = "Each job has `input`, `output` and any flags of `render`, for example:\n  \
    [{\"input\": \"a.mmd\", \"output\": \"a.png\", \"mode\": \"light\", \"x_spacing\": 80}]"
)]
pub struct Args {
    /// File with a JSON array of jobs, or `-` for standard input
    #[arg(value_name = "JOBS.json")]
    jobs: PathBuf,
}

pub fn run_command(args: &Args) -> CliResult {
    let (source, path) = (Source::read(&args.jobs)?, args.jobs.display());
    let entries: Vec<Map<String, Value>> = serde_json::from_str(source.text_without_bom())
        .map_err(|error| {
            let location = format!("{path}:{}:{}", error.line(), error.column().max(1));
            format!("{location}: error: expected a JSON array of jobs: {error}")
        })?;
    let (entry_count, mut jobs) = (entries.len(), Vec::new());
    for (entry, job_number) in entries.into_iter().zip(1..) {
        match parse_job(entry) {
            Ok(job) => jobs.push(job),
            Err(reason) => log_message(format!("{path}: error: job {job_number}: {reason}")),
        }
    }
    let status = run_jobs(&jobs)?;
    if jobs.len() == entry_count {
        return Ok(status);
    }
    log_message(format!("{} of {entry_count} jobs are invalid", entry_count - jobs.len()));
    Ok(Status::Error)
}

fn parse_job(mut entry: Map<String, Value>) -> Result<RenderJob, String> {
    let mut take_path = |key| match entry.remove(key) {
        Some(Value::String(path)) => Ok(PathBuf::from(path)),
        _ => Err(format!("`{key}` must be a path")),
    };
    let (input, output) = (take_path("input")?, take_path("output")?);
    let mut settings = Settings::default();
    settings.trust_logo_path = true;
    settings.trust_theme_path = true;
    apply_options(&mut settings, &entry)?;
    Ok(RenderJob {
        input,
        outputs: vec![output],
        settings,
        print_timings: false,
        print_summary: true,
        rejection: None,
    })
}

fn apply_options(settings: &mut Settings, options: &Map<String, Value>) -> Result<(), String> {
    let to_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    for (key, value) in options {
        match value {
            Value::Null => Ok(()),
            Value::Object(nested) if key == "layout_options" => apply_options(settings, nested),
            Value::Array(items) if key == "inactive_lines" => {
                settings.set(key, &items.iter().map(to_text).join(","))
            }
            Value::Object(_) | Value::Array(_) => Err("expected a scalar value".into()),
            _ => settings.set(key, &to_text(value)),
        }
        .map_err(|reason| format!("`{key}`: {reason}"))?;
    }
    Ok(())
}
