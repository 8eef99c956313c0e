//! The severity of a violation or a diagnostic.

use serde::{Deserialize, Serialize};

/// Whether a defect fails a check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// The diagram is correct and legible, but of lower quality.
    Warning,
    /// The diagram is incorrect or illegible.
    Error,
}

impl Severity {
    /// The name in reports.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
