//! Git LFS pointer files, as <https://github.com/git-lfs/git-lfs/blob/main/docs/spec.md> specifies.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files;

const VERSION_LINE: &str = "version https://git-lfs.github.com/spec/v1";
/// A pointer file is smaller than this.
const MAX_POINTER_BYTES: u64 = 1024;
const HASH_DIGITS: usize = 64;

/// Returns the SHA-256 hash of the object that `bytes` point to, if they are a pointer.
pub(crate) fn parse_pointer(bytes: &[u8]) -> Option<&str> {
    let fields = str::from_utf8(bytes.strip_prefix(VERSION_LINE.as_bytes())?).ok()?;
    let hash = fields.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
    (hash.len() == HASH_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(hash)
}

/// If `path` is a pointer, returns a file with its content: the object in `git_directory`, or
/// `other_revision` if that has the same hash.
pub(crate) fn resolve_pointer(
    path: &Path,
    git_directory: &Path,
    other_revision: &Path,
) -> Option<PathBuf> {
    fs::metadata(path).ok().filter(|metadata| metadata.len() < MAX_POINTER_BYTES)?;
    let bytes = fs::read(path).ok()?;
    let hash = parse_pointer(&bytes)?;
    let object = git_directory.join("lfs/objects").join(&hash[..2]).join(&hash[2..4]).join(hash);
    if object.is_file() {
        return Some(object);
    }
    (files::hash_file(other_revision).ok()?? == hash).then(|| other_revision.to_owned())
}
