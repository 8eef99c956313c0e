//! Reads inputs and writes outputs.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use railcheck_layout::{is_other_diagram, limits};
use railcheck_oracle::atomic_write::write_atomically;
use railcheck_oracle::import::svg::{MAX_SVG_BYTES, decode_svg};

use super::console::write_stdout;
use super::paths::is_standard_stream;
use super::status::CliResult;
use crate::source::{replace_control_chars, to_portable_path};
use crate::{Error, InputKind, Source};

/// The first bytes of an SVG that may not be UTF-8: gzip, UTF-16 of either byte order, or XML.
const ENCODED_SVG_PREFIXES: [&[u8]; 4] = [b"\x1f\x8b", b"\xff\xfe<\0", b"\xfe\xff\0<", b"<?xml"];

impl Source {
    /// Reads the file at `path`, or standard input if `path` is `-`. Requires the `cli` feature.
    ///
    /// # Errors
    /// If the input is unreadable, is not UTF-8, or exceeds 32 MiB. An SVG may have 128 MiB, another
    /// encoding, and gzip compression.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = read_with_size_limit(path)
            .map_err(|error| Error::from_path(path, format!("cannot read file: {error}")))?;
        let is_svg = InputKind::from_path(path).map_or_else(
            || ENCODED_SVG_PREFIXES.iter().any(|prefix| bytes.starts_with(prefix)),
            |kind| kind == InputKind::Svg,
        );
        if is_svg {
            let source = Self { path: path.into(), text: String::new() };
            let text = decode_svg(&bytes).map_err(|error| source.wrap_error(error))?.into_owned();
            return Ok(Self { text, ..source });
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid_prefix = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let lines = valid_prefix.split(|&byte| byte == b'\n');
            let (line_index, last_line) = lines.enumerate().last().unwrap_or_default();
            let column_index = String::from_utf8_lossy(last_line).chars().count();
            Error::Input(format!(
                "{}:{}:{}: error: invalid UTF-8\n  = hint: save the file as UTF-8",
                path.display(),
                line_index + 1,
                column_index + 1
            ))
        })?;
        Ok(Self { path: path.into(), text })
    }
}

fn read_with_size_limit(path: &Path) -> io::Result<Vec<u8>> {
    let is_stdin = is_standard_stream(path);
    let reader: Box<dyn Read> =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let may_be_svg = is_stdin || InputKind::from_path(path) == Some(InputKind::Svg);
    let max_bytes = if may_be_svg { MAX_SVG_BYTES } else { limits::MAX_FILE_BYTES };
    let mut bytes = Vec::new();
    if reader.take(max_bytes as u64 + 1).read_to_end(&mut bytes)? > max_bytes {
        return Err(io::Error::other(format!("size exceeds the limit of {} MiB", max_bytes >> 20)));
    }
    Ok(bytes)
}

/// Returns a note if `source` is a Mermaid diagram other than a flowchart, which a directory
/// traversal skips.
pub fn format_skip_note(source: &Source) -> Option<String> {
    let path = replace_control_chars(&to_portable_path(&source.path));
    is_other_diagram(&source.text).then(|| format!("{path}: note: skipped: not a flowchart"))
}

/// Replaces the file at `path` atomically, creating its parent directories.
pub fn write_file(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| write_atomically(path, bytes))
        .map_err(|error| Error::from_path(path, format!("cannot write file: {error}")))
}

/// Writes `bytes` to the file at `path`, or to standard output if `path` is `None` or `-`.
pub fn write_output(path: Option<&Path>, bytes: impl AsRef<[u8]>) -> CliResult<()> {
    match path.filter(|path| !is_standard_stream(path)) {
        Some(path) => Ok(write_file(path, bytes)?),
        None => Ok(write_stdout(bytes)?),
    }
}
