//! Errors in JSON input, with their source locations.

use itertools::Itertools;
use serde_json::Value;

/// An error in a JSON file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: error: {message}")]
pub struct JsonError {
    /// The 1-based line number.
    pub line: usize,
    /// The 1-based column number.
    pub column: usize,
    /// The description of the error.
    pub message: String,
}

/// A semantic error in a layout, detected after parsing.
pub(super) struct ValidationError {
    /// The id of the invalid element. Its first occurrence in the source is the error's location.
    id: String,
    message: String,
}

impl ValidationError {
    pub fn new(id: &str, message: String) -> Self {
        Self { id: id.to_owned(), message }
    }

    pub fn into_json_error(self, text: &str) -> JsonError {
        let prefix = &text[..text.find(&Value::from(self.id).to_string()).unwrap_or(0)];
        let column = prefix.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        JsonError { line: prefix.matches('\n').count() + 1, column, message: self.message }
    }
}

impl From<serde_json::Error> for JsonError {
    fn from(error: serde_json::Error) -> Self {
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let message = message.trim_end_matches(&format!(" at line {line} column {column}"));
        Self { line: line.max(1), column: column.max(1), message: append_suggestion(message) }
    }
}

/// Appends the closest valid name to a serde `message` about an unknown field or variant.
#[must_use]
pub fn append_suggestion(message: &str) -> String {
    match &message.split('`').skip(1).step_by(2).collect_vec()[..] {
        [name, valid_names @ ..] if message.starts_with("unknown ") && !valid_names.is_empty() => {
            format!(
                "{message}; did you mean `{}`?",
                railcheck_diagram::suggest::find_closest_name(name, valid_names.iter().copied())
            )
        }
        _ => message.to_owned(),
    }
}
