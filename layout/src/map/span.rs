//! Source locations.

/// A byte range of the source text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// The 1-based line number, or 0 if there is no source text.
    pub line: usize,
    /// The byte offset of the start.
    pub start: usize,
    /// The byte offset of the end, exclusive.
    pub end: usize,
}

impl Span {
    /// A span without source text that sorts by `ordinal`. The engine compares spans to get the
    /// declaration order of stations relative to sections.
    pub(crate) fn from_ordinal(ordinal: usize) -> Self {
        Self { line: 0, start: ordinal, end: ordinal }
    }
}

/// A value with the span that it was parsed from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Spanned<T> {
    /// The parsed value.
    pub value: T,
    /// Its location in the source.
    pub span: Span,
}
