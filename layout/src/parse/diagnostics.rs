//! Collects diagnostics, and computes the span of any slice of the source.

use railcheck_diagram::Severity;

use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::map::Span;

/// The maximum length of source text quoted in a message, in characters.
const MAX_EXCERPT_LENGTH: usize = 60;

/// An error at a slice of the source.
pub(crate) struct ParseError<'a> {
    pub slice: &'a str,
    pub message: String,
    pub hint: String,
}

impl<'a> ParseError<'a> {
    pub fn new(slice: &'a str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { slice, message: message.into(), hint: hint.into() }
    }

    /// An error for a map that has more than `limit` of `unit`.
    pub fn limit_exceeded(slice: &'a str, limit: usize, unit: &str) -> Self {
        Self::new(
            slice,
            format!("the map exceeds the limit of {limit} {unit}"),
            "split it into several maps",
        )
    }
}

pub(crate) struct DiagnosticSink<'a> {
    source: &'a str,
    line_ends: Vec<usize>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl<'a> DiagnosticSink<'a> {
    pub fn new(source: &'a str) -> Self {
        let line_ends = source.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { source, line_ends, errors: Vec::new(), warnings: Vec::new() }
    }

    pub fn source(&self) -> &'a str {
        self.source
    }

    /// Returns the span of `slice`, which must be a subslice of the source.
    pub fn locate_slice(&self, slice: &str) -> Span {
        let start = slice.as_ptr().addr().wrapping_sub(self.source.as_ptr().addr());
        debug_assert!(start <= self.source.len(), "`{slice}` is not a slice of the source");
        let line = self.line_ends.partition_point(|&end| end < start) + 1;
        Span { line, start, end: start + slice.len() }
    }

    pub fn add_error(&mut self, slice: &str, message: impl Into<String>, hint: impl Into<String>) {
        self.push(Diagnostic::error(self.locate_slice(slice), message).with_hint(hint));
    }

    pub fn add_warning(
        &mut self,
        slice: &str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.push(Diagnostic::warning(self.locate_slice(slice), message).with_hint(hint));
    }

    pub fn report_error(&mut self, error: ParseError) {
        self.add_error(error.slice, error.message, error.hint);
    }

    /// Converts `result` to an `Option`, and reports its error if it has one.
    pub fn report_if_err<T>(&mut self, result: Result<T, ParseError>) -> Option<T> {
        result.map_err(|error| self.report_error(error)).ok()
    }

    pub fn push(&mut self, diagnostic: Diagnostic) {
        let (diagnostics, plural_name) = match diagnostic.severity {
            Severity::Error => (&mut self.errors, "errors"),
            Severity::Warning => (&mut self.warnings, "warnings"),
        };
        if diagnostics.len() < limits::MAX_DIAGNOSTICS {
            diagnostics.push(diagnostic);
        } else if diagnostics.len() == limits::MAX_DIAGNOSTICS {
            let message = format!(
                "too many {plural_name}; only the first {} are shown",
                limits::MAX_DIAGNOSTICS
            );
            diagnostics.push(Diagnostic { message, hint: None, related: None, ..diagnostic });
        }
    }

    /// Whether further diagnostics of `severity` are discarded, so that callers can skip building
    /// them.
    pub fn is_full(&self, severity: Severity) -> bool {
        let diagnostics = if severity == Severity::Error { &self.errors } else { &self.warnings };
        diagnostics.len() > limits::MAX_DIAGNOSTICS
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        self.errors.append(&mut self.warnings);
        self.errors.sort_by_key(|diagnostic| diagnostic.span.start);
        self.errors
    }
}

/// Wraps `text` in backticks, truncated at a line break or after `MAX_EXCERPT_LENGTH` characters.
pub(crate) fn quote_excerpt(text: &str) -> String {
    match text
        .char_indices()
        .enumerate()
        .find(|&(index, (_, c))| index == MAX_EXCERPT_LENGTH || c == '\n')
    {
        Some((_, (end, _))) => format!("`{}…`", text[..end].trim_end()),
        None => format!("`{text}`"),
    }
}
