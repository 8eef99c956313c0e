//! Formats a report as `JUnit` XML.

use itertools::Itertools;

use super::notes::{collect_file_notes, format_coverage};
use super::{FileReport, Report, UncheckedInput};
use crate::Violation;
use railcheck_diagram::xml::escape;

impl Report {
    /// Formats one test case for each file, which fails if a violation of the file fails the check,
    /// and a skipped one for each unchecked input.
    #[must_use]
    pub fn to_junit(&self) -> String {
        let skipped_count = self.unchecked.len();
        let test_count = self.files.len() + skipped_count;
        let has_failure =
            |file: &&FileReport| file.result.iter().any(|violation| self.is_failure(violation));
        let failure_count = self.files.iter().filter(has_failure).count();
        let error_count = self.files.iter().filter(|file| file.error.is_some()).count();
        let totals = format!(
            r#"name="railcheck" tests="{test_count}" failures="{failure_count}" errors="{error_count}" skipped="{skipped_count}""#
        );
        let cases = self.files.iter().map(|file| format_test_case(self, file));
        let cases = cases.chain(self.unchecked.iter().map(format_skipped_case)).join("");
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <testsuites {totals}>\n<testsuite {totals}>\n{cases}</testsuite>\n</testsuites>\n"
        )
    }
}

fn format_skipped_case(input: &UncheckedInput) -> String {
    let (path, (noun, advice)) = (escape(&input.path), input.reason.describe());
    let line = input.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!(
        "<testcase classname=\"railcheck\" name=\"{path}{line}\" file=\"{path}\">\n  \
         <skipped message=\"{noun} not checked ({advice})\"/>\n</testcase>\n"
    )
}

fn format_test_case(report: &Report, file: &FileReport) -> String {
    let (failures, warnings): (Vec<_>, Vec<_>) =
        file.result.iter().partition(|violation| report.is_failure(violation));
    let notes = warnings
        .into_iter()
        .map(Violation::to_string)
        .chain(file.coverage.iter().map(|coverage| format_coverage(&[coverage])))
        .chain(collect_file_notes(std::slice::from_ref(file)).into_iter().map(|(_, note)| note))
        .chain(file.metrics.map(|metrics| metrics.to_string()))
        .join("\n");
    let failed_rules = failures.iter().map(|violation| violation.rule).unique().join(", ");
    let children = [
        ("error", Some("unreadable"), file.error.clone().unwrap_or_default()),
        ("failure", Some(failed_rules.as_str()), failures.iter().join("\n")),
        ("system-out", None, notes),
    ];
    let children = children.iter().filter(|(.., text)| !text.is_empty());
    let mut children = children.map(|(tag, message, text)| {
        let message = message.map(|text| format!(" message=\"{}\"", escape(text)));
        let text = text.lines().map(escape).join("\n");
        format!("  <{tag}{}>{text}</{tag}>\n", message.unwrap_or_default())
    });
    let (path, children) = (escape(&file.path), children.join(""));
    format!(
        "<testcase classname=\"railcheck\" name=\"{path}\" file=\"{path}\">\n{children}</testcase>\n"
    )
}
