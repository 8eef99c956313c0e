//! Formats a report as workflow commands, which GitHub Actions shows as annotations.

use super::Report;

impl Report {
    /// Formats one workflow command for each violation, unreadable file and coverage note.
    #[must_use]
    pub fn to_github_commands(&self) -> String {
        let mut lines = Vec::new();
        for file in &self.files {
            let mut annotate = |level: &str, line: Option<usize>, title: &str, text: &str| {
                let (path, title, text) = (
                    escape_property(file.get_repository_path()),
                    escape_property(title),
                    escape_data(text),
                );
                let line = line.map(|line| format!(",line={line}")).unwrap_or_default();
                lines.push(format!("::{level} file={path}{line},title={title}::{text}"));
            };
            if let Some(error) = &file.error {
                annotate("error", file.parse_error_line(), "unreadable", error);
            }
            for violation in &file.result.violations {
                annotate(
                    violation.severity.name(),
                    violation.source_line,
                    violation.rule,
                    &violation.format_message_with_position(),
                );
            }
            if let Some(metrics) = file.metrics {
                annotate("notice", None, "metrics", &metrics.to_string());
            }
        }
        lines.extend(
            self.collect_coverage_notes()
                .iter()
                .map(|note| format!("::notice::{}", escape_data(note))),
        );
        lines.extend(self.format_summary());
        lines.join("\n") + "\n"
    }
}

fn escape_data(text: &str) -> String {
    let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    text.replace(char::is_control, " ")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
