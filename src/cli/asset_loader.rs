//! Reads logo and theme files, confining the paths of an untrusted map so that it cannot read others.

use std::fs;
use std::path::{Path, PathBuf};

use railcheck_layout::limits::MAX_THEME_BYTES;
use railcheck_render::{Logo, LogoError};

use super::paths::find_repository_root;

/// Reads the logo file `name`, confined if `map_path` is given.
pub fn read_logo_file(name: &str, map_path: Option<&Path>) -> Result<Vec<u8>, LogoError> {
    read_asset(name, map_path, Logo::MAX_FILE_BYTES)
}

/// Reads the theme file `name`, confined if `map_path` is given.
pub fn read_theme_file(name: &str, map_path: Option<&Path>) -> Result<String, String> {
    let bytes = read_asset(name, map_path, MAX_THEME_BYTES).map_err(|error| match error {
        LogoError::OutsideRoot(_) => {
            "it is outside the map's repository or directory; pass it with --theme".into()
        }
        LogoError::TooLarge(_) => {
            format!("it exceeds the size limit of {} KiB", MAX_THEME_BYTES >> 10)
        }
        LogoError::Io(_, error) => error.to_string(),
        _ => "it was not found".into(),
    })?;
    String::from_utf8(bytes).map_err(|error| error.to_string())
}

fn read_asset(name: &str, map_path: Option<&Path>, max_bytes: u64) -> Result<Vec<u8>, LogoError> {
    let path = match map_path {
        Some(map_path) => resolve_confined_path(name, map_path)?,
        None if Path::new(name).is_file() => name.into(),
        None => return Err(LogoError::NotFound(name.into())),
    };
    let to_logo_error = |error| LogoError::Io(name.into(), error);
    if fs::metadata(&path).map_err(to_logo_error)?.len() > max_bytes {
        return Err(LogoError::TooLarge(name.into()));
    }
    fs::read(path).map_err(to_logo_error)
}

/// Resolves `name` against the map's directory, its repository root and the working directory, in
/// that order. The file must be inside the repository or, if there is none, the map's directory.
fn resolve_confined_path(name: &str, map_path: &Path) -> Result<PathBuf, LogoError> {
    let not_found_error = || LogoError::NotFound(name.into());
    let working_directory = Path::new(".");
    let map_directory = working_directory.join(map_path.parent().unwrap_or(working_directory));
    let map_directory = map_directory.canonicalize().map_err(|_| not_found_error())?;
    let root = find_repository_root(&map_directory).unwrap_or(&map_directory);
    // Symbolic links are resolved before the prefix test, so that none can escape `root`.
    let candidates =
        [&map_directory, root, working_directory].map(|base| base.join(name).canonicalize().ok());
    let mut files = candidates.into_iter().flatten().filter(|path| path.is_file()).peekable();
    files.peek().ok_or_else(not_found_error)?;
    files.find(|path| path.starts_with(root)).ok_or_else(|| LogoError::OutsideRoot(name.into()))
}
