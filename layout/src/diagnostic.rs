//! Errors and warnings with a source location.

use railcheck_diagram::Severity;

use crate::map::Span;

/// An error or warning about a map's source.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    /// An error prevents the map from being rendered.
    pub severity: Severity,
    /// The description of the problem.
    pub message: String,
    /// The primary source location.
    pub span: Span,
    /// A suggested fix.
    pub hint: Option<String>,
    /// A secondary source location, and its label.
    pub related: Option<(Span, String)>,
}

impl Diagnostic {
    /// Creates an error, which prevents the map from being rendered.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), span, hint: None, related: None }
    }

    /// Creates a warning, which does not prevent rendering.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Sets the suggested fix.
    #[must_use]
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Sets the secondary source location and its label.
    #[must_use]
    pub fn with_related(self, span: Span, label: impl Into<String>) -> Self {
        Self { related: Some((span, label.into())), ..self }
    }
}
