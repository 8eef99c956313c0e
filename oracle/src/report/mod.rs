//! Check results for a set of files, and their output formats.

mod baseline;
mod baseline_entry;
mod coverage;
mod github;
mod junit;
mod notes;
mod rule_descriptions;
mod sarif;
#[cfg(test)]
mod tests;
mod text;

pub use baseline::Baseline;
pub use coverage::{
    CheckedInput, Coverage, CoverageGap, RoleOrigin, UncheckedInput, UncheckedReason,
};
pub use notes::format_count;
use serde::Serialize;

use crate::metrics::Metrics;
use crate::{CheckResult, Violation};
use railcheck_diagram::Severity;

/// The check results of a set of files.
///
/// ```
/// use railcheck_diagram::Diagram;
/// use railcheck_oracle::report::{FileReport, Report};
/// use railcheck_oracle::{Layer, Oracle};
///
/// let diagram = Diagram::builder()
///     .group("qc", (0.0, 0.0, 100.0, 60.0))
///     .group("align", (90.0, 0.0, 200.0, 60.0))
///     .build()?;
/// let result = Oracle::new().run(Layer::PLAN, &diagram, None);
/// let file = FileReport { path: "flow.dot".into(), result, ..FileReport::default() };
/// let report = Report { files: vec![file], ..Report::default() };
/// assert!(report.to_github_commands().starts_with("::error file=flow.dot,title=section-overlap::"));
/// # Ok::<(), railcheck_diagram::BuildError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    /// The result of each file.
    pub files: Vec<FileReport>,
    /// The inputs that were found and not checked.
    pub unchecked: Vec<UncheckedInput>,
    /// Whether a warning fails the check.
    pub is_strict: bool,
}

/// The result of checking one file.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct FileReport {
    /// The path of the file, with `/` as the separator.
    pub path: String,
    /// The path from the root of the file's repository, for SARIF and GitHub annotations.
    #[serde(skip)]
    pub repository_path: Option<String>,
    /// The error that prevented the check. It starts with `PATH:LINE:COLUMN` if the location is
    /// known.
    pub error: Option<String>,
    /// The violations and the skipped rules.
    #[serde(flatten)]
    pub result: CheckResult,
    /// The number of violations that the baseline suppressed.
    pub baselined: usize,
    /// The number of unmatched baseline entries that another version recorded.
    #[serde(rename = "outdated_baseline_entries")]
    pub outdated_entry_count: usize,
    /// What was checked; `None` if no diagram was read.
    pub coverage: Option<Coverage>,
    /// The quality metrics, if they were requested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metrics: Option<Metrics>,
}

impl Report {
    /// Returns the number of violations that have `severity`.
    #[must_use]
    pub fn count_violations(&self, severity: Severity) -> usize {
        let violations = self.files.iter().flat_map(|file| &file.result.violations);
        violations.filter(|violation| violation.severity == severity).count()
    }

    /// Whether a violation fails the check.
    #[must_use]
    pub fn has_failures(&self) -> bool {
        let mut violations = self.files.iter().flat_map(|file| &file.result.violations);
        violations.any(|violation| self.is_failure(violation))
    }

    fn is_failure(&self, violation: &Violation) -> bool {
        self.is_strict || violation.severity == Severity::Error
    }

    /// Serialises the report as versioned JSON.
    #[must_use]
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct VersionedReport<'a> {
            version: u32,
            files: &'a [FileReport],
            unchecked: &'a [UncheckedInput],
        }
        let (files, unchecked) = (&self.files, &self.unchecked);
        railcheck_import::json::format_json(&VersionedReport { version: 1, files, unchecked })
    }
}

impl FileReport {
    /// Adds the result and the coverage of `other`, which is another diagram in the same file.
    #[must_use]
    pub fn append(mut self, other: Self) -> Self {
        self.result.violations.extend(other.result.violations);
        self.result.truncated.extend(other.result.truncated);
        for skipped_rule in other.result.skipped {
            if !self.result.skipped.contains(&skipped_rule) {
                self.result.skipped.push(skipped_rule);
            }
        }
        match (&mut self.coverage, other.coverage) {
            (Some(coverage), Some(other)) => coverage.merge(other),
            (None, other) => self.coverage = other,
            (Some(_), None) => {}
        }
        self
    }

    /// Parses the line number from the prefix of `error`.
    fn parse_error_line(&self) -> Option<usize> {
        let location = self.error.as_ref()?.strip_prefix(&self.path)?.strip_prefix(':')?;
        location.split(':').next()?.parse().ok().filter(|&line| line > 0)
    }

    /// The path that GitHub resolves.
    fn get_repository_path(&self) -> &str {
        self.repository_path.as_ref().unwrap_or(&self.path)
    }
}
