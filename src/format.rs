//! The output formats of a rendered map.

use std::path::Path;
use std::str::FromStr;

pub(crate) const VIDEO_UNSUPPORTED_MESSAGE: &str =
    "video export is not supported yet; use `--animate` for an animated SVG or HTML page";

/// An output format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    /// A vector image.
    #[default]
    Svg,
    /// A raster image.
    Png,
    /// An interactive page.
    Html,
    /// Layout JSON, which `railcheck check` reads.
    Json,
}

impl Format {
    /// Returns the format for the extension of `path`, or SVG if the extension is unknown.
    ///
    /// # Errors
    /// If the extension is that of a known but unsupported format.
    pub fn from_path(path: &Path) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            "png" | "html" | "htm" | "json" | "gif" | "webp" | "mp4" | "webm" | "pdf" | "eps"
            | "jpg" | "jpeg" | "tif" | "tiff" | "svgz" | "mmd" => extension.parse(),
            _ => Ok(Self::Svg),
        }
    }

    /// The file extension, without a dot.
    #[must_use]
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Html => "html",
            Self::Json => "json",
        }
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_lowercase().as_str() {
            "svg" => Ok(Self::Svg),
            "png" => Ok(Self::Png),
            "html" | "htm" => Ok(Self::Html),
            "json" => Ok(Self::Json),
            "gif" | "webp" | "mp4" | "webm" => Err(VIDEO_UNSUPPORTED_MESSAGE.into()),
            _ => Err(format!("`{name}` is not an output format; expected svg, png, html or json")),
        }
    }
}
