//! Resolves the paths of a map's `output` directives, so that an untrusted map cannot overwrite
//! other files.

use std::path::{Component, Path, PathBuf};

use super::paths::{find_repository_root, make_relative, resolve_parent};
use crate::Format;

/// The extensions that a map may declare. A map cannot replace source code or configuration.
const DECLARABLE_EXTENSIONS: [&str; 4] = ["svg", "png", "html", "htm"];

/// Returns the file that `declared_path` in the map at `map_path` refers to. If `is_confined`, it
/// must be inside the map's repository or, if there is none, its directory, and outside `.git`.
pub fn resolve_declared_output(
    declared_path: &str,
    map_path: &Path,
    is_confined: bool,
) -> Result<PathBuf, String> {
    let map_directory = resolve_parent(map_path);
    let path = map_directory.join(declared_path);
    Format::from_path(&path)?;
    // Symbolic links are resolved before the tests, so that none can bypass them.
    let path = if path.is_symlink() {
        path.canonicalize().map_err(|_| "it is a broken symbolic link")?
    } else {
        resolve_parent(&path).join(path.file_name().unwrap_or_default())
    };
    let extension = path.extension().unwrap_or_default();
    if !DECLARABLE_EXTENSIONS.iter().any(|allowed| extension.eq_ignore_ascii_case(allowed)) {
        return Err("expected a file with the extension svg, png or html".into());
    }
    let root = find_repository_root(&map_directory).unwrap_or(&map_directory);
    let is_allowed_component = |component| matches!(component, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if is_confined
        && !path.strip_prefix(root).is_ok_and(|rest| rest.components().all(is_allowed_component))
    {
        return Err("it is inside `.git`, or outside the map's repository or directory; \
                    to allow it, pass --no-reject-output-outside-source"
            .into());
    }
    Ok(if map_path.is_relative() { make_relative(&path, "") } else { path })
}
