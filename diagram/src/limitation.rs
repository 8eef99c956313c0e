//! Parts of a source that its reader could not interpret.

use std::fmt;

/// A part of the source that affects geometry and that the checks do not cover.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Limitation {
    /// An SVG or CSS feature that the reader ignores, such as `3D transforms`.
    UnsupportedFeature(&'static str),
    /// All text is drawn as paths, so the text rules have no input.
    OutlinedText,
    /// The only content is an embedded image.
    ImageOnly,
    /// Text in this font family was measured with a substitute font.
    MissingFont(String),
    /// Role inference exceeded its work budget, so the items have no inferred roles.
    InferenceLimit,
}

impl Limitation {
    /// The identifier of the variant in reports.
    #[must_use]
    pub fn id(&self) -> &'static str {
        match self {
            Self::UnsupportedFeature(_) => "unsupported-feature",
            Self::OutlinedText => "outlined-text",
            Self::ImageOnly => "image-only",
            Self::MissingFont(_) => "missing-font",
            Self::InferenceLimit => "inference-limit",
        }
    }
}

impl fmt::Display for Limitation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnsupportedFeature(feature) => write!(formatter, "not interpreted: {feature}"),
            Self::OutlinedText => formatter.write_str("text drawn as outlines is not checked"),
            Self::ImageOnly => {
                formatter.write_str("the only content is an image, which is not checked")
            }
            Self::InferenceLimit => {
                formatter.write_str("too many shapes overlap to infer nodes and edges")
            }
            Self::MissingFont(family) => {
                write!(formatter, "font `{family}` is not bundled; a substitute was measured")
            }
        }
    }
}
