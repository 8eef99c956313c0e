//! The error type of the SVG reader.

use crate::svg::element::Element;

/// A failure to parse or rasterise an SVG, with its source location.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct SvgError {
    /// The 1-based line number.
    pub line: u32,
    /// The 1-based column number.
    pub column: u32,
    /// The cause.
    pub message: String,
}

impl SvgError {
    pub(crate) fn new(position: roxmltree::TextPos, message: impl Into<String>) -> Self {
        Self { line: position.row, column: position.col, message: message.into() }
    }

    pub(crate) fn at_element(element: Element, message: impl Into<String>) -> Self {
        Self::new(element.document().text_pos_at(element.range().start), message)
    }

    /// An error at the position that follows `text`.
    pub(crate) fn at_end_of(text: &str, message: impl Into<String>) -> Self {
        let to_u32 = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        let line = text.matches('\n').count() + 1;
        let column = text.chars().rev().take_while(|&character| character != '\n').count() + 1;
        Self::new(roxmltree::TextPos::new(to_u32(line), to_u32(column)), message)
    }

    /// An error about the entire file, located at 1:1.
    pub(crate) fn for_file(message: impl Into<String>) -> Self {
        Self::new(roxmltree::TextPos::new(1, 1), message)
    }
}
