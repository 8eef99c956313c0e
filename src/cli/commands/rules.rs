//! `railcheck rules`.

use std::fs;
use std::path::{Path, PathBuf};

use railcheck_oracle::RULES;
use railcheck_oracle::diagram::suggest::find_closest_name;
use railcheck_oracle::rule_docs::RuleDoc;

use crate::cli::console::{log_message, print_json, write_stdout};
use crate::cli::files::write_file;
use crate::cli::status::{CliResult, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Id of the rule or guard to document [default: list all]
    id: Option<String>,
    /// Output format
    #[arg(long, value_enum, default_value_t = ListFormat::Text)]
    format: ListFormat,
    /// Generate rules.md and its example SVGs in DIR
    #[arg(long, value_name = "DIR", conflicts_with_all = ["id", "format"])]
    docs: Option<PathBuf>,
    /// With --docs, write nothing, and exit with status 1 if the files are out of date
    #[arg(long, requires = "docs")]
    check: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ListFormat {
    Text,
    Json,
}

pub fn run_command(args: &Args) -> CliResult {
    let mut entries = RuleDoc::collect(RULES, &railcheck_layout::list_guards());
    if let Some(directory) = &args.docs {
        return generate_docs(&entries, directory, args.check);
    }
    if let Some(id) = &args.id {
        let closest_id = find_closest_name(id, entries.iter().map(|entry| entry.id));
        entries.retain(|entry| entry.id == id);
        if entries.is_empty() {
            return Err(format!("error: unknown rule `{id}`; did you mean `{closest_id}`?").into());
        }
    }
    let id_width = entries.iter().map(|entry| entry.id.len()).max().unwrap_or_default();
    let format_row = |RuleDoc { id, layer, severity, summary, .. }: &RuleDoc| {
        format!("{id:id_width$}  {:6}  {:7}  {summary}\n", layer.name(), severity.name())
    };
    match (args.format, &args.id) {
        (ListFormat::Json, _) => print_json(&entries)?,
        (ListFormat::Text, Some(id)) => write_stdout(format!("{id}\n\n{}\n", entries[0]))?,
        (ListFormat::Text, None) => {
            write_stdout(entries.iter().map(format_row).collect::<String>())?;
        }
    }
    Ok(Status::Success)
}

fn generate_docs(entries: &[RuleDoc], directory: &Path, is_check_only: bool) -> CliResult {
    let examples = (RULES.iter())
        .filter_map(|rule| Some((format!("rules/{}.svg", rule.id), rule.render_example_svg()?)));
    let page = ("rules.md".to_owned(), RuleDoc::to_markdown(entries));
    let mut status = Status::Success;
    for (name, text) in examples.chain([page]) {
        let path = directory.join(name);
        if !is_check_only {
            write_file(&path, text)?;
        } else if !fs::read_to_string(&path).is_ok_and(|actual| actual.lines().eq(text.lines())) {
            let (path, directory) = (path.display(), directory.display());
            log_message(format!("{path} is out of date; run `railcheck rules --docs {directory}`"));
            status = Status::CheckFailed;
        }
    }
    Ok(status)
}
