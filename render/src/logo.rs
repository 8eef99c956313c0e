//! Validates a logo image and encodes it as a `data:` URI. The caller supplies file contents.

use base64::prelude::{BASE64_STANDARD, Engine};
use imagesize::ImageType;

/// The aspect ratio of the logo's box is clamped to this value and its reciprocal.
const MAX_ASPECT_RATIO: f64 = 20.0;

/// One image, or one for each colour scheme, as `data:` URIs.
#[derive(Debug, Clone, PartialEq)]
pub struct Logo {
    pub(crate) light: String,
    pub(crate) dark: Option<String>,
    aspect_ratio: f64,
}

/// Why a logo cannot be embedded. Each variant has the logo's name.
#[derive(Debug, thiserror::Error)]
pub enum LogoError {
    /// The loader has no such file.
    #[error("logo `{0}` was not found")]
    NotFound(String),
    /// The path resolves outside the directory that the map may read.
    #[error("logo `{0}` is outside the map's repository or directory; pass it with --logo")]
    OutsideRoot(String),
    /// The content is not in a supported image format.
    #[error("logo `{0}` is not a PNG, JPEG, GIF, WebP or SVG image")]
    UnsupportedFormat(String),
    /// The file is larger than [`Logo::MAX_FILE_BYTES`].
    #[error("logo `{0}` exceeds the size limit of {limit} MiB", limit = Logo::MAX_FILE_BYTES >> 20)]
    TooLarge(String),
    /// Reading the file failed.
    #[error("cannot read logo `{0}`: {1}")]
    Io(String, std::io::Error),
}

impl Logo {
    /// The size of the largest file that a loader should read.
    pub const MAX_FILE_BYTES: u64 = 16 << 20;

    /// Loads one image, or a light and a dark one. Each of `names` is a base64 `data:` URI, or a
    /// path that is passed to `read_file`.
    ///
    /// # Errors
    /// If `names` is empty, `read_file` fails, or the content is not a supported image.
    pub fn load(
        names: &[String],
        read_file: impl Fn(&str) -> Result<Vec<u8>, LogoError>,
    ) -> Result<Self, LogoError> {
        let mut images = names.iter().map(|name| encode_image(name, &read_file));
        let (light, aspect_ratio) =
            images.next().ok_or_else(|| LogoError::NotFound(String::new()))??;
        let dark = images.next().transpose()?.map(|(uri, _)| uri);
        let aspect_ratio = aspect_ratio.clamp(1.0 / MAX_ASPECT_RATIO, MAX_ASPECT_RATIO);
        Ok(Self { light, dark, aspect_ratio })
    }

    /// The width divided by the height.
    #[must_use]
    pub fn aspect_ratio(&self) -> f64 {
        self.aspect_ratio
    }
}

/// Returns the image's `data:` URI and aspect ratio. An input URI is re-encoded, with the media type
/// detected from its content.
fn encode_image(
    name: &str,
    read_file: impl Fn(&str) -> Result<Vec<u8>, LogoError>,
) -> Result<(String, f64), LogoError> {
    let data_uri =
        name.strip_prefix("data:").map(|uri| uri.split_once(";base64,").unwrap_or_default());
    let format_error =
        || LogoError::UnsupportedFormat(if data_uri.is_some() { "data:…" } else { name }.into());
    let bytes = match data_uri {
        Some((_, payload)) => BASE64_STANDARD.decode(payload).map_err(|_| format_error())?,
        None => read_file(name)?,
    };
    let (subtype, aspect_ratio) =
        detect_image(&bytes).filter(|(_, ratio)| ratio.is_normal()).ok_or_else(format_error)?;
    Ok((format!("data:image/{subtype};base64,{}", BASE64_STANDARD.encode(bytes)), aspect_ratio))
}

/// Returns the image's media subtype and aspect ratio.
fn detect_image(bytes: &[u8]) -> Option<(&'static str, f64)> {
    let subtype = match imagesize::image_type(bytes) {
        Ok(ImageType::Png) => "png",
        Ok(ImageType::Jpeg) => "jpeg",
        Ok(ImageType::Gif) => "gif",
        Ok(ImageType::Webp) => "webp",
        _ => {
            let canvas = railcheck_import::svg::read_svg(str::from_utf8(bytes).ok()?).ok()?.canvas;
            return Some(("svg+xml", canvas.width() / canvas.height()));
        }
    };
    let size = imagesize::blob_size(bytes).ok()?;
    let to_f64 = |pixel_count: usize| u32::try_from(pixel_count).ok().map(f64::from);
    Some((subtype, to_f64(size.width)? / to_f64(size.height)?))
}
