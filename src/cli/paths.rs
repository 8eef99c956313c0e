//! Path normalisation and comparison.

use std::path::{Component, Path, PathBuf};

/// Whether `path` is `-`, which denotes standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether both paths resolve to the same existing file.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|path| path == first))
}

/// Canonicalises the longest existing prefix of `directory` and appends the remainder.
pub fn resolve_directory(directory: &Path) -> PathBuf {
    Path::new(".").join(directory).canonicalize().unwrap_or_else(|_| {
        match directory.parent().zip(directory.file_name()) {
            Some((parent, name)) => resolve_directory(parent).join(name),
            None => directory.to_owned(),
        }
    })
}

/// Returns the absolute path of the directory that contains `file`.
pub fn resolve_parent(file: &Path) -> PathBuf {
    resolve_directory(file.parent().unwrap_or(file))
}

/// Returns the path of `file` relative to `directory`. An empty `directory` is the working directory.
pub fn make_relative(file: &Path, directory: impl AsRef<Path>) -> PathBuf {
    let file = resolve_parent(file).join(file.file_name().unwrap_or_default());
    let directory = resolve_directory(directory.as_ref());
    let common_count =
        file.components().zip(directory.components()).take_while(|(a, b)| a == b).count();
    let parents = directory.components().skip(common_count).map(|_| Component::ParentDir);
    parents.chain(file.components().skip(common_count)).collect()
}

/// Whether `file` is under `directory`.
pub fn is_inside(file: &Path, directory: &Path) -> bool {
    !make_relative(file, directory).starts_with("..")
}

/// Returns the path of `file` from the root of the repository that contains the working directory,
/// or else of the one that contains `file`. The order attributes a submodule to its superproject.
pub fn make_repository_relative(file: &Path) -> Option<PathBuf> {
    let directories = [resolve_directory(Path::new("")), resolve_parent(file)];
    let mut roots = directories.iter().filter_map(|directory| find_repository_root(directory));
    roots.find(|root| is_inside(file, root)).map(|root| make_relative(file, root))
}

/// Returns the nearest ancestor of the absolute path `directory` that contains `.git`.
pub fn find_repository_root(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|ancestor| ancestor.join(".git").exists())
}
