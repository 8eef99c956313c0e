//! The coverage notes and the summary, which all formats share. Their number does not grow with
//! the number of files.

use std::cmp::Reverse;

use itertools::Itertools;
use railcheck_diagram::Severity;

use super::coverage::{CheckedInput, Coverage};
use super::{FileReport, Report};

/// The maximum number of paths or reasons that a note lists in full.
const MAX_LISTED_ITEMS: usize = 3;

impl Report {
    /// Returns one note for each cause of incomplete coverage, with the affected files.
    pub(super) fn collect_coverage_notes(&self) -> Vec<String> {
        let inputs_by_reason = self.unchecked.iter().into_group_map_by(|input| input.reason);
        let unchecked_notes =
            inputs_by_reason.into_iter().sorted_by_key(|group| group.0).map(|(reason, inputs)| {
                let (noun, advice) = reason.describe();
                let paths = format_paths(inputs.iter().map(|input| input.path.as_str()));
                format!("{paths}: {} not checked ({advice})", format_count(inputs.len(), noun))
            });
        let file_notes = collect_file_notes(&self.files).into_iter();
        let file_notes = file_notes.map(|(paths, note)| format!("{paths}: {note}"));
        file_notes.chain(unchecked_notes).collect()
    }

    /// Formats the coverage line, unless there are only maps, and the totals.
    pub(super) fn format_summary(&self) -> Vec<String> {
        let unreadable_count = self.files.iter().filter(|file| file.error.is_some()).count();
        let baselined_count: usize = self.files.iter().map(|file| file.baselined).sum();
        let parts = [
            Some(format_count(self.count_violations(Severity::Error), "error")),
            Some(format_count(self.count_violations(Severity::Warning), "warning")),
            (baselined_count > 0).then(|| format!("{baselined_count} in the baseline")),
            (unreadable_count > 0)
                .then(|| format!("{} could not be read", format_count(unreadable_count, "file"))),
            (!self.unchecked.is_empty()).then(|| format!("{} not checked", self.unchecked.len())),
        ];
        let checked_files = format_count(self.files.len() - unreadable_count, "file");
        let totals = format!("Checked {checked_files}: {}", parts.iter().flatten().join(", "));
        let coverages = self.files.iter().filter_map(|file| file.coverage.as_ref()).collect_vec();
        let has_other_input = coverages.iter().any(|coverage| coverage.input != CheckedInput::Map);
        has_other_input.then(|| format_coverage(&coverages)).into_iter().chain([totals]).collect()
    }
}

/// Formats the number of files of each category, and the elements that the rules ran on.
pub(super) fn format_coverage(coverages: &[&Coverage]) -> String {
    let counts = coverages.iter().counts_by(|coverage| coverage.get_category()).into_iter();
    let mut categories =
        counts.sorted_by_key(|&(name, count)| (Reverse(count), name)).map(|(name, count)| {
            if coverages.len() == 1 { name.into() } else { format!("{count} {name}") }
        });
    let format_total = |noun, get_count: fn(&&Coverage) -> usize| {
        let checked = coverages.iter().filter(|coverage| coverage.input != CheckedInput::Flowchart);
        format_count(checked.map(get_count).sum(), noun)
    };
    format!(
        "Coverage: {}; {}, {}, {}",
        categories.join(", "),
        format_total("node", |coverage| coverage.node_count),
        format_total("edge", |coverage| coverage.edge_count),
        format_total("text", |coverage| coverage.text_count)
    )
}

/// Returns the formatted paths and the note for each unmet need and each kind of limitation in
/// `files`, and for outdated baseline entries.
pub(super) fn collect_file_notes(files: &[FileReport]) -> Vec<(String, String)> {
    let skipped_rules = files.iter().flat_map(|file| {
        let skipped = file.result.skipped.iter();
        skipped.map(|skipped| (skipped.need.to_string(), (file.path.as_str(), skipped.rule)))
    });
    let gaps = files.iter().flat_map(|file| {
        let gaps = file.coverage.iter().flat_map(|coverage| &coverage.limitations);
        gaps.map(|gap| (gap.kind, (file.path.as_str(), gap.reason.as_str())))
    });
    let mut notes = Vec::new();
    for (need, rows) in skipped_rules.into_group_map().into_iter().sorted() {
        let rules = rows.iter().map(|row| row.1).unique().join(", ");
        let paths = format_paths(rows.iter().map(|row| row.0));
        notes.push((paths, format!("skipped {rules} (would need {need})")));
    }
    for (_, rows) in gaps.into_group_map().into_iter().sorted() {
        let reasons = format_list(rows.iter().map(|row| row.1), "; ", "similar limitation");
        notes.push((format_paths(rows.iter().map(|row| row.0)), reasons));
    }
    let outdated = files.iter().filter(|file| file.outdated_entry_count > 0);
    let outdated_count: usize = outdated.clone().map(|file| file.outdated_entry_count).sum();
    if outdated_count > 0 {
        let note = format!(
            "the baseline lists {} of another railcheck version that this one does not report; \
             run --update-baseline",
            format_count(outdated_count, "violation")
        );
        notes.push((format_paths(outdated.map(|file| file.path.as_str())), note));
    }
    notes
}

fn format_paths<'a>(paths: impl Iterator<Item = &'a str>) -> String {
    format_list(paths, ", ", "more file")
}

/// Joins the distinct `items`. If there are too many, formats the first and a count of `noun`.
fn format_list<'a>(items: impl Iterator<Item = &'a str>, separator: &str, noun: &str) -> String {
    let items = items.unique().collect_vec();
    match items.len() {
        ..=MAX_LISTED_ITEMS => items.join(separator),
        count => format!("{} and {}", items[0], format_count(count - 1, noun)),
    }
}

/// Formats `count` with the singular or plural of `noun`: `1 map`, `2 maps`.
#[must_use]
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
