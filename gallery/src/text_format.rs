//! Text formatting shared by the pages, the Markdown summary and the terminal output.

use itertools::Itertools;
use railcheck_oracle::report::format_count;

use crate::build_manifest::StoredViolation;

/// Formats the non-zero counts of `violations` by severity, such as `2 new errors` and `1 new
/// warning` for the `adjective` "new ".
pub(crate) fn format_severity_counts<'a>(
    violations: impl IntoIterator<Item = &'a StoredViolation>,
    adjective: &str,
) -> Vec<String> {
    let counts = violations.into_iter().counts_by(StoredViolation::is_error);
    let format_severity = |(is_error, noun)| {
        Some(format_count(*counts.get(&is_error)?, &format!("{adjective}{noun}")))
    };
    [(true, "error"), (false, "warning")].into_iter().filter_map(format_severity).collect()
}

/// Replaces the control characters of `text` with spaces, and truncates it after `max_chars`.
pub(super) fn truncate_line(text: &str, max_chars: usize) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut truncated: String = chars.by_ref().take(max_chars).collect();
    truncated.extend(chars.next().map(|_| '…'));
    truncated
}
