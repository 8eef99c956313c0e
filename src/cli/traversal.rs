//! Lists the files under a directory that may contain diagrams.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::paths::{find_repository_root, resolve_directory};
use crate::source::to_portable_path;
use crate::{InputKind, SourceLanguage, is_markdown_path};

/// The result of [`walk_directory`].
#[derive(Default)]
pub struct Traversal {
    pub paths: BTreeSet<PathBuf>,
    /// A message for each directory that could not be listed.
    pub errors: Vec<String>,
    /// A message if the tracked files could not be listed.
    pub warning: Option<String>,
}

/// Finds the maps, SVGs, JSON files, diagram sources and Markdown files under `root` that git tracks
/// or that no ignore file excludes. Symbolic links are not followed.
pub fn walk_directory(root: &Path) -> Traversal {
    // The walker stops reading parent `.gitignore` files at the repository root only under
    // `require_git`, which outside a repository would disable `.gitignore` altogether.
    let is_in_repository = find_repository_root(&resolve_directory(root)).is_some();
    let mut walker = ignore::WalkBuilder::new(root);
    walker.hidden(false).git_global(false).require_git(is_in_repository);
    walker.filter_entry(|entry| entry.file_name() != ".git");
    let (mut traversal, root_name) = (Traversal::default(), to_portable_path(root));
    for entry in walker.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|file_type| file_type.is_file()) => {
                traversal.paths.extend(Some(entry.into_path()).filter(|path| is_candidate(path)));
            }
            Err(error) if error.io_error().is_some() => {
                traversal.errors.push(format!("{root_name}: error: {error}"));
            }
            _ => {}
        }
    }
    traversal.errors.sort();
    match is_in_repository.then(|| list_tracked_ignored_files(root)) {
        Some(Some(paths)) => traversal.paths.extend(paths),
        Some(None) => {
            let message =
                "`git ls-files` failed, so tracked files that match .gitignore are not checked";
            traversal.warning = Some(format!("{}: warning: {message}", root.display()));
        }
        None => {}
    }
    traversal
}

fn is_candidate(path: &Path) -> bool {
    InputKind::from_path(path).is_some()
        || SourceLanguage::from_path(path).is_some()
        || is_markdown_path(path)
}

/// Returns the candidates under `root` that are in git's index although `.gitignore` matches them.
fn list_tracked_ignored_files(root: &Path) -> Option<Vec<PathBuf>> {
    let mut command = railcheck_gallery::create_command("git", root);
    // A repository's `core.fsmonitor` names a program that git would run.
    command.args(["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored"]);
    let output = command.arg("--exclude-standard").output().ok()?;
    let is_regular_file = |path: &Path| path.symlink_metadata().is_ok_and(|data| data.is_file());
    let names = String::from_utf8_lossy(&output.stdout);
    let paths = names.split_terminator('\0').map(|name| root.join(name));
    let paths = paths.filter(|path| is_candidate(path) && is_regular_file(path));
    output.status.success().then(|| paths.collect())
}
