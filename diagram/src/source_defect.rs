//! Evidence in a source that the tool that wrote it failed.

use kurbo::Rect;

/// A defect of the source file, as opposed to its layout.
#[derive(Debug, Clone, PartialEq)]
pub struct SourceDefect {
    /// The cause.
    pub kind: SourceDefectKind,
    /// The affected area, or the canvas if the defect has no position.
    pub bounds: Rect,
}

/// The cause of a [`SourceDefect`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SourceDefectKind {
    /// The root is not in the SVG namespace, so a browser does not display the file.
    MissingNamespace,
    /// The image is a tool's error message.
    ErrorImage {
        /// The name of the tool.
        tool: &'static str,
        /// The message in the image.
        message: String,
    },
    /// A visible element has `NaN`, `Infinity` or `undefined` for a coordinate, so a browser omits,
    /// truncates or misplaces it.
    NonFiniteGeometry {
        /// The id of the element or of its parent, or else its tag name.
        element: String,
        /// The name of the attribute, such as `d`.
        attribute: String,
    },
}
