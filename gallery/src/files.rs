//! File system helpers: directory traversal, locking, atomic writes and file comparison.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use ignore::WalkBuilder;
use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::error::Error;
use crate::git;

/// The number of leading bytes of a file that are searched for a signature.
const SIGNATURE_SEARCH_BYTES: u64 = 256;

/// The buffer size for comparing two files, in bytes.
const COMPARISON_BUFFER_BYTES: usize = 1 << 16;

pub(crate) const SVG_EXTENSIONS: &[&str] = &["svg", "svgz"];

/// Whether a directory traversal includes hidden and git-ignored files that git does not track.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IgnoredFiles {
    Exclude,
    Include,
}

/// Returns the sorted paths, relative to `directory`, of the files under it that have one of `extensions`.
pub(crate) fn find_files(
    directory: &Path,
    extensions: &[&str],
    ignored: IgnoredFiles,
) -> Result<Vec<PathBuf>, Error> {
    fs::read_dir(directory).map_err(Error::from_io(directory))?;
    let mut paths = Vec::new();
    let mut walker = WalkBuilder::new(directory);
    walker.standard_filters(ignored == IgnoredFiles::Exclude).git_global(false).follow_links(true);
    for entry in walker.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                let path = entry.path();
                if has_extension(path, extensions) {
                    paths.push(path.strip_prefix(directory).unwrap_or(path).to_owned());
                }
            }
            Ok(_) => {}
            // A dangling symbolic link is treated as a missing file.
            Err(error) if error.io_error().is_some_and(|io| io.kind() == ErrorKind::NotFound) => {}
            Err(error) => return Err(Error::invalid_input(directory, error)),
        }
    }
    if ignored == IgnoredFiles::Exclude {
        // This fails outside a repository, where no file is tracked.
        let tracked_paths = git::list_files(directory, &["--cached"]).unwrap_or_default();
        let is_match =
            |path: &PathBuf| has_extension(path, extensions) && directory.join(path).is_file();
        paths.extend(tracked_paths.into_iter().filter(is_match));
    }
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths.dedup();
    Ok(paths)
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| {
        extensions.iter().any(|expected| actual.eq_ignore_ascii_case(expected))
    })
}

/// Returns the absolute form of `path` without `.` and `..` components. The file need not exist.
pub(crate) fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if component == Component::ParentDir {
            normalized.pop();
        } else {
            normalized.push(component);
        }
    }
    normalized
}

/// Converts `path` to a relative, `/`-separated name that cannot escape a directory that it is
/// joined to.
pub(crate) fn to_entry_name(path: &Path) -> String {
    let components =
        path.components().filter(|component| matches!(component, Component::Normal(_)));
    components.map(|component| component.as_os_str().to_string_lossy()).join("/")
}

pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    if let Some(directory) = path.parent() {
        fs::create_dir_all(directory).map_err(Error::from_io(directory))?;
    }
    railcheck_oracle::atomic_write::write_atomically(path, bytes).map_err(Error::from_io(path))
}

/// Creates `directory` and waits for an exclusive advisory lock on it, which lasts until the
/// returned file is dropped.
pub(crate) fn lock_directory(directory: &Path) -> Result<File, Error> {
    let acquire_lock = || {
        fs::create_dir_all(directory)?;
        // Only Unix can open a directory as a file.
        let file = if cfg!(unix) {
            File::open(directory)?
        } else {
            File::create(directory.join(".railcheck.lock"))?
        };
        file.lock().map(|()| file)
    };
    acquire_lock().map_err(Error::from_io(directory))
}

/// Returns the SHA-256 hash of `bytes` in hexadecimal.
pub(crate) fn hash_bytes(bytes: impl AsRef<[u8]>) -> String {
    format!("{:02x}", Sha256::digest(bytes).iter().format(""))
}

/// Returns [`hash_bytes`] of the file at `path`, or `None` if it does not exist.
pub(crate) fn hash_file(path: &Path) -> Result<Option<String>, Error> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => Ok(Some(hash_bytes(result.map_err(Error::from_io(path))?))),
    }
}

/// Returns whether the first [`SIGNATURE_SEARCH_BYTES`] of the file at `path` contain `signature`.
pub(crate) fn has_signature(path: &Path, signature: &str) -> bool {
    let mut prefix = Vec::new();
    let result = File::open(path)
        .and_then(|file| file.take(SIGNATURE_SEARCH_BYTES).read_to_end(&mut prefix));
    result.is_ok() && String::from_utf8_lossy(&prefix).contains(signature)
}

/// Returns an error if `path` exists and lacks `signature`, so that a user's file is not replaced.
pub(crate) fn ensure_overwritable(path: &Path, signature: &str) -> Result<(), Error> {
    if path.exists() && !has_signature(path, signature) {
        let hint = "remove it, or choose another output directory";
        return Err(Error::invalid_input(path, format!("not written by this command; {hint}")));
    }
    Ok(())
}

pub(crate) fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::from_io(path)(error)),
        _ => Ok(()),
    }
}

/// Compares two files block by block, so that memory use is independent of their size.
pub(crate) fn have_same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let [mut a, mut b] = [File::open(a)?, File::open(b)?]
        .map(|file| BufReader::with_capacity(COMPARISON_BUFFER_BYTES, file));
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let common_length = left.len().min(right.len());
        if common_length == 0 || left[..common_length] != right[..common_length] {
            return Ok(left == right);
        }
        a.consume(common_length);
        b.consume(common_length);
    }
}

/// Reads at most one byte more than the SVG reader's size limit, so that the reader rejects an
/// oversized file.
pub(crate) fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(railcheck_oracle::import::svg::MAX_SVG_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
