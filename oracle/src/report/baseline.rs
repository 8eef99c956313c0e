//! A baseline of accepted violations, so that a check fails only on new ones.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::FileReport;
use super::baseline_entry::{BaselineEntry, Matching};
use super::coverage::CheckedInput;
use crate::Violation;
use railcheck_import::json::{self, FormatVersion, JsonError};

/// The accepted violations of a set of files. Entries match by rule and elements, so a violation
/// that moves still matches.
///
/// ```
/// use railcheck_oracle::report::{Baseline, FileReport};
/// use railcheck_diagram::Diagram;
/// use railcheck_oracle::{Layer, Oracle};
///
/// let check = |x| {
///     let mut builder = Diagram::builder();
///     builder.group("qc", (0.0, 0.0, 100.0, 60.0)).group("align", (x, 0.0, 200.0, 60.0));
///     let result = Oracle::new().run(Layer::PLAN, &builder.build().unwrap(), None);
///     FileReport { result, ..FileReport::default() }
/// };
/// let mut baseline = Baseline::default();
/// baseline.record("map.svg", &check(90.0));
///
/// let (mut moved, mut fixed) = (check(80.0), check(150.0));
/// baseline.apply("map.svg", &mut moved);
/// baseline.apply("map.svg", &mut fixed);
/// assert_eq!(moved.result.violations, []);
/// assert_eq!(fixed.result.violations[0].rule, "stale-baseline");
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: FormatVersion,
    files: BTreeMap<String, Vec<BaselineEntry>>,
}

impl Baseline {
    /// Parses the output of [`Baseline::to_json`].
    ///
    /// # Errors
    /// If `text` is not a baseline of the supported version.
    pub fn parse(text: &str) -> Result<Self, JsonError> {
        json::parse_json(text)
    }

    /// Serialises the baseline as versioned JSON.
    #[must_use]
    pub fn to_json(&self) -> String {
        json::format_json(self)
    }

    /// Returns the names of the files that have entries.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Replaces the entries under `name` with the violations of `file`, unless `file` has an error.
    /// A violation keeps the `reason` of the entry that it matches.
    pub fn record(&mut self, name: &str, file: &FileReport) {
        if file.error.is_some() {
            return;
        }
        let old_entries = self.files.remove(name).unwrap_or_default();
        let matching = match_file(&old_entries, file);
        let reasons =
            matching.entry_indices.into_iter().map(|index| old_entries[index?].reason.clone());
        let entries = iter_acceptable(file).zip(reasons);
        let entries =
            entries.map(|(violation, reason)| BaselineEntry::new(violation, reason)).collect_vec();
        if !entries.is_empty() {
            self.files.insert(name.to_owned(), entries);
        }
    }

    /// Removes from `file` the violations that match an entry under `name`, and adds a
    /// `stale-baseline` error for each entry without a match. If another version recorded such an
    /// entry for an SVG or a map, it is only counted, because the defect may never have existed.
    pub fn apply(&self, name: &str, file: &mut FileReport) {
        let Some(entries) = self.files.get(name).filter(|_| file.error.is_none()) else { return };
        let matching = match_file(entries, file);
        file.baselined += matching.entry_indices.iter().flatten().count();
        let mut entry_indices = matching.entry_indices.into_iter();
        let violations = std::mem::take(&mut file.result.violations).into_iter();
        file.result.violations = violations
            .filter_map(|violation| {
                if !is_acceptable(&violation) {
                    return Some(violation);
                }
                retain_occurrences(violation, || entry_indices.next().flatten().is_none())
            })
            .collect();
        for (entry, _) in entries.iter().zip(matching.is_entry_used).filter(|(_, is_used)| !is_used)
        {
            if entry.is_outdated() && has_version_dependent_geometry(file) {
                file.outdated_entry_count += 1;
            } else {
                file.result.violations.push(entry.to_stale_violation());
            }
        }
    }
}

fn is_acceptable(violation: &Violation) -> bool {
    violation.rule != Violation::INCOMPLETE_RULE
}

/// Yields the individual defects of `file` that an entry can accept.
fn iter_acceptable(file: &FileReport) -> impl Iterator<Item = &Violation> {
    let violations = file.result.violations.iter().filter(|violation| is_acceptable(violation));
    violations.flat_map(Violation::iter_occurrences)
}

/// Whether railcheck computes the geometry and the element names of `file`, which layout JSON states.
fn has_version_dependent_geometry(file: &FileReport) -> bool {
    file.coverage.as_ref().is_some_and(|coverage| coverage.input != CheckedInput::Layout)
}

fn match_file(entries: &[BaselineEntry], file: &FileReport) -> Matching {
    let violations = iter_acceptable(file).collect_vec();
    let mut matching = Matching::match_by_elements(entries, &violations);
    if has_version_dependent_geometry(file) {
        matching.match_outdated_by_box(entries, &violations);
    }
    matching
}

/// Calls `is_new` once for each occurrence of `violation`, and returns the violation of the new ones.
fn retain_occurrences(
    mut violation: Violation,
    mut is_new: impl FnMut() -> bool,
) -> Option<Violation> {
    let total_count = violation.occurrences.len();
    if total_count == 0 {
        return is_new().then_some(violation);
    }
    violation.occurrences.retain(|_| is_new());
    let occurrences = &violation.occurrences;
    match &occurrences[..] {
        [] | [_] => violation.occurrences.pop(),
        all if all.len() == total_count => Some(violation),
        [first, ..] => Some(Violation {
            message: format!(
                "{}; {} are not in the baseline",
                violation.message,
                occurrences.len()
            ),
            severity: occurrences.iter().map(|occurrence| occurrence.severity).max()?,
            elements: occurrences.iter().flat_map(|new| &new.elements).unique().cloned().collect(),
            occurrences: occurrences.clone(),
            ..first.clone()
        }),
    }
}
