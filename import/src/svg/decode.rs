//! Converts the bytes of an `.svg` or `.svgz` file to text.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use crate::svg::error::SvgError;
use crate::svg::limits::{MAX_SVG_BYTES, check_byte_count};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Decompresses `bytes` if they are gzip, and decodes them as XML specifies: by the byte order
/// mark, or else the declared encoding, or else as UTF-8.
///
/// ```
/// let bytes = b"<?xml version='1.0' encoding='ISO-8859-1'?><svg>Caf\xe9</svg>";
/// assert!(railcheck_import::svg::decode_svg(bytes)?.contains("Café"));
/// # Ok::<(), railcheck_import::svg::SvgError>(())
/// ```
///
/// # Errors
/// The gzip stream is corrupt, the content exceeds [`MAX_SVG_BYTES`], or it is not valid in its
/// encoding.
pub fn decode_svg(bytes: &[u8]) -> Result<Cow<'_, str>, SvgError> {
    if !bytes.starts_with(&GZIP_MAGIC) {
        return decode_text(bytes);
    }
    let mut content = Vec::new();
    MultiGzDecoder::new(bytes)
        .take(MAX_SVG_BYTES as u64 + 1)
        .read_to_end(&mut content)
        .map_err(|error| SvgError::for_file(format!("invalid gzip data: {error}")))?;
    Ok(decode_text(&content)?.into_owned().into())
}

fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, SvgError> {
    check_byte_count(bytes.len())?;
    // A declaration that is readable as ASCII cannot be UTF-16; `output_encoding` maps it to UTF-8.
    let declared = find_declared_encoding(bytes).map_or(UTF_8, Encoding::output_encoding);
    let (text, encoding, has_errors) = declared.decode(bytes);
    if has_errors {
        let valid = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        return Err(SvgError::at_end_of(valid, format!("not valid {}", encoding.name())));
    }
    Ok(text)
}

fn find_declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let (_, value) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    Encoding::for_label(value.split(['"', '\'']).nth(1)?.as_bytes())
}
