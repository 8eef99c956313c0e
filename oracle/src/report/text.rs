//! Formats a report for a terminal.

use super::Report;
use crate::Violation;

impl Report {
    /// Formats one line for each violation, then the coverage notes and a summary. Unreadable files
    /// and source errors are only counted, because the caller prints them to standard error.
    #[must_use]
    pub fn to_text(&self) -> String {
        let mut lines = Vec::new();
        for file in &self.files {
            let is_geometric =
                |violation: &&Violation| violation.rule != Violation::MAP_SOURCE_RULE;
            for violation in file.result.violations.iter().filter(is_geometric) {
                let line = violation.source_line.map(|line| format!(":{line}")).unwrap_or_default();
                lines.push(format!("{}{line}: {violation}", file.path));
            }
            lines.extend(file.metrics.map(|metrics| format!("{}: {metrics}", file.path)));
        }
        lines.extend(self.collect_coverage_notes().iter().map(|note| format!("note: {note}")));
        lines.extend(self.format_summary());
        // Control characters in a label could inject terminal escape sequences or extra lines.
        lines.iter().map(|line| line.replace(char::is_control, " ") + "\n").collect()
    }
}
