//! Formats a diff as Markdown, for a pull request comment.

use itertools::Itertools;

use super::messages::MAX_HEADLINE_EDITS;
use super::model::{Change, Diff};
use crate::text_format::truncate_line;

/// GitHub rejects a comment of over 65,536 characters. The remainder is reserved for the headings,
/// the counts of omitted lines, and a link or footer.
const MAX_BYTES: usize = 54_000;

/// The maximum number of listed entries.
const MAX_ENTRIES: usize = 200;

/// The maximum number of edits under one entry, and of the lines of any other list.
const MAX_EDITS: usize = 100;
const MAX_LINES: usize = 10;

/// The length, in characters, at which a code span is truncated.
const MAX_CODE_CHARS: usize = 300;

/// Formats `diff` within [`MAX_BYTES`]. The budget goes first to one line for each entry and then
/// to details, both in order of severity.
pub(super) fn format_markdown(diff: &Diff, title: &str) -> String {
    let mut remaining_bytes = MAX_BYTES;
    let mut try_reserve = |text: &String| {
        remaining_bytes
            .checked_sub(text.len())
            .map(|remaining| remaining_bytes = remaining)
            .is_some()
    };
    let omissions = diff.omissions.iter().take(MAX_LINES);
    let omissions =
        omissions.map(|omission| format!("- {}\n", omission.format_with(format_code_span)));
    let omissions = omissions.take_while(&mut try_reserve).collect_vec();
    let format_line = |entry: &Change| {
        format!(
            "- {}: {}\n",
            format_code_span(&entry.name),
            entry.build_headline().format_with(format_code_span)
        )
    };
    let lines = diff
        .entries
        .iter()
        .take(MAX_ENTRIES)
        .map(format_line)
        .take_while(&mut try_reserve)
        .collect_vec();
    let omitted_count = diff.entries.len() - lines.len();

    let mut text = format!("## {title}\n\n**{}**\n", diff.format_totals());
    let entries = diff.entries.iter().zip(lines);
    for (section, entries) in &entries.chunk_by(|(entry, _)| entry.classify()) {
        text.extend(["\n### ", section.title(), "\n\n"]);
        for (entry, line) in entries {
            let (details, detail_count) = list_details(entry);
            let details = details.into_iter().map(|detail| format!("  - {detail}\n"));
            let details = details.take_while(&mut try_reserve).collect_vec();
            text.extend([line, details.concat()]);
            text.extend(format_overflow("  - ", detail_count - details.len()));
        }
    }
    text.extend(format_overflow("\n", omitted_count));
    if !diff.omissions.is_empty() {
        text.extend(["\n### Not compared\n\n", &omissions.concat()]);
        text.extend(format_overflow("- ", diff.omissions.len() - omissions.len()));
    }
    text
}

fn format_overflow(prefix: &str, omitted_count: usize) -> Option<String> {
    (omitted_count > 0).then(|| format!("{prefix}…and {omitted_count} more on the page\n"))
}

/// Returns the first lines of each list of `entry`, and the number of lines that it has in all.
fn list_details(entry: &Change) -> (Vec<String>, usize) {
    let edits = entry.edits.get(MAX_HEADLINE_EDITS..).unwrap_or_default();
    let mut lines = edits
        .iter()
        .take(MAX_EDITS)
        .map(|edit| edit.sentence.format_with(format_code_span))
        .collect_vec();
    for (state, list) in [("New", &entry.appeared), ("Fixed", &entry.fixed)] {
        lines.extend(list.iter().take(MAX_LINES).map(|violation| {
            let [rule, message] =
                [&violation.rule, &violation.message].map(|text| format_code_span(text));
            format!("{state} {} {rule}: {message}", violation.severity.name())
        }));
    }
    let other_lines =
        entry.format_skipped_rules().into_iter().chain(format_layout_details(entry)).collect_vec();
    let line_count = edits.len() + entry.appeared.len() + entry.fixed.len() + other_lines.len();
    lines.extend(other_lines);
    (lines, line_count)
}

/// Formats the movement, the resizing and the metrics as one line that expands.
fn format_layout_details(entry: &Change) -> Option<String> {
    let note_count = entry.iter_layout_notes().count();
    let notes = entry
        .iter_layout_notes()
        .take(MAX_LINES)
        .map(|note| note.to_sentence().format_with(format_code_span));
    let changed_rows =
        entry.build_metric_rows().into_iter().filter(|row| (row.base - row.head).abs() >= 1.0);
    let metrics =
        changed_rows.map(|row| format!("{} {} → {}", row.name, row.base, row.head)).join(", ");
    let lines =
        notes.chain((!metrics.is_empty()).then_some(metrics)).map(|line| format!("    - {line}\n"));
    let list =
        lines.chain(format_overflow("    - ", note_count.saturating_sub(MAX_LINES))).join("");
    let summary = entry.format_layout_summary();
    (!list.is_empty()).then(|| {
        format!("<details><summary>Layout: {summary}</summary>\n\n{list}\n    </details>\n")
    })
}

/// Formats `text` as a code span, so that it is not interpreted as markup, a link or a mention.
fn format_code_span(text: &str) -> String {
    let text = truncate_line(text, MAX_CODE_CHARS);
    if !text.contains(['<', '[']) && !text.contains("``") && !text.is_empty() {
        return if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") };
    }
    // Markdown is also parsed between HTML tags, so punctuation is written as character references.
    let escape_char =
        |c: char| if c.is_ascii_punctuation() { format!("&#{};", u32::from(c)) } else { c.into() };
    format!("<code>{}</code>", text.chars().map(escape_char).join(""))
}
