//! Input text, and the formatting of diagnostics that refer to it.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use itertools::Itertools;
use railcheck_layout::Diagnostic;
use railcheck_layout::map::Span;
use railcheck_oracle::diagram::Severity;

use crate::Error;

/// The text of a map, SVG, layout or config, with the path that messages show.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    /// The file's path, or `-` for standard input. The file need not exist.
    pub path: PathBuf,
    /// The content.
    pub text: String,
}

impl Source {
    /// Formats `diagnostic` as `FILE:LINE:COLUMN: SEVERITY: MESSAGE`, followed by the source line and
    /// the hint. A diagnostic at line 0, such as one about a flag, has no location or source line.
    #[must_use]
    pub fn format_diagnostic(&self, diagnostic: &Diagnostic) -> String {
        let (level, severity) = match diagnostic.severity {
            Severity::Error => (Level::ERROR, "error"),
            Severity::Warning => (Level::WARNING, "warning"),
        };
        let (path, message) = (self.path.display(), replace_control_chars(&diagnostic.message));
        if diagnostic.span.line == 0 {
            return format!("{path}: {severity}: {message}");
        }
        let (column, snippet) = self.build_snippet(diagnostic.span, None);
        let related =
            diagnostic.related.iter().map(|(span, label)| self.build_snippet(*span, Some(label)).1);
        let hint = (diagnostic.hint.iter())
            .map(|hint| Level::HELP.with_name("hint").message(replace_control_chars(hint)));
        let group = Group::with_level(level).element(snippet).elements(related).elements(hint);
        let (line, body) = (diagnostic.span.line, Renderer::plain().render(&[group]));
        format!("{path}:{line}:{column}: {severity}: {message}\n{body}")
    }

    /// Applies [`Source::format_diagnostic`] to each of `diagnostics`, and joins them with newlines.
    #[must_use]
    pub fn format_diagnostics(&self, diagnostics: &[Diagnostic]) -> String {
        diagnostics.iter().map(|diagnostic| self.format_diagnostic(diagnostic)).join("\n")
    }

    /// The text without a leading byte order mark.
    pub(crate) fn text_without_bom(&self) -> &str {
        self.text.trim_start_matches('\u{feff}')
    }

    /// Creates an input error that points at `byte_range`.
    pub(crate) fn create_error(&self, byte_range: Range<usize>, message: impl Display) -> Error {
        let Range { start, end } = byte_range;
        let line = 1 + self.text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        let diagnostic = Diagnostic::error(Span { line, start, end }, message.to_string());
        Error::Input(self.format_diagnostic(&diagnostic))
    }

    /// Prefixes the path to an `error` that displays as `LINE:COLUMN: …`.
    pub(crate) fn wrap_error(&self, error: impl Display) -> Error {
        Error::Input(replace_control_chars(&format!("{}:{error}", to_portable_path(&self.path))))
    }

    /// Returns the 1-based start column of `span`, and its first line with the span underlined.
    fn build_snippet<'a>(
        &'a self,
        span: Span,
        label: Option<&'a str>,
    ) -> (usize, Snippet<'a, Annotation<'a>>) {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(span.start));
        let prefix = before.rsplit(['\n', '\r', '\u{feff}']).next().unwrap_or_default();
        let suffix = after.split(['\n', '\r']).next().unwrap_or_default();
        let length = suffix.floor_char_boundary(span.end.saturating_sub(span.start));
        let line = &self.text[before.len() - prefix.len()..before.len() + suffix.len()];
        let annotation =
            AnnotationKind::Primary.span(prefix.len()..prefix.len() + length).label(label);
        let snippet = Snippet::source(line).line_start(span.line.max(1)).annotation(annotation);
        (prefix.chars().count() + 1, snippet)
    }
}

/// Formats `path` for reports and baselines: with `/` separators and no leading `./`.
pub(crate) fn to_portable_path(path: &Path) -> String {
    let path = path.strip_prefix(".").unwrap_or(path);
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    // GitHub Actions interprets an output line that starts with `::` as a workflow command.
    if text.trim_start().starts_with("::") { format!("./{text}") } else { text }
}

/// Replaces control characters with spaces, so that quoted input cannot emit terminal escapes.
pub(crate) fn replace_control_chars(text: &str) -> String {
    text.replace(char::is_control, " ")
}
