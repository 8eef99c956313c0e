//! Finds the SVGs and layouts of a repository, and the diagrams that a comparison leaves out.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use crate::checkout::Checkout;
use crate::diff::{EntryFiles, GallerySide, Sentence, read_diagram};
use crate::error::Error;
use crate::files::{self, SVG_EXTENSIONS, has_extension, to_entry_name};
use crate::git::{list_files, list_submodules, run_git};
use crate::lfs;

/// The extensions of diagram sources that only another tool can render.
const SOURCE_EXTENSIONS: &[&str] =
    &["d2", "dot", "drawio", "excalidraw", "gv", "mermaid", "plantuml", "puml"];

/// The suffix of the name of a file that has the same name as a rendered map.
const COLLISION_SUFFIX: &str = " (file)";

/// The tracked and unignored files of a checkout and of the working tree.
#[derive(Debug)]
pub struct RepositoryFiles<'a> {
    checkout: &'a Checkout<'a>,
    roots: [PathBuf; 2],
    /// The paths, relative to the root, that exist on either side.
    paths: BTreeSet<PathBuf>,
    /// The submodules that cannot be compared, because a commit of theirs is not available.
    missing_submodules: Vec<&'a (PathBuf, String)>,
}

fn list_files_recursively(root: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = list_files(root, &["--cached", "--others", "--exclude-standard"])?;
    for (submodule, _) in list_submodules(root)? {
        if root.join(&submodule).join(".git").exists() {
            let inner_paths = list_files_recursively(&root.join(&submodule))?;
            paths.extend(inner_paths.into_iter().map(|path| submodule.join(path)));
        }
    }
    Ok(paths)
}

impl<'a> RepositoryFiles<'a> {
    /// Lists the files under the root-relative paths in `scope`.
    ///
    /// # Errors
    /// If git fails.
    pub fn list(checkout: &'a Checkout<'a>, scope: &[PathBuf]) -> Result<Self, Error> {
        let roots = [checkout.root(), checkout.repository.root.clone()];
        let is_in_scope = |path: &Path| scope.iter().any(|prefix| path.starts_with(prefix));
        let missing_submodules = (checkout.missing_submodules.iter())
            .filter(|(path, _)| {
                is_in_scope(path) || scope.iter().any(|prefix| prefix.starts_with(path))
            })
            .collect_vec();
        let mut paths = BTreeSet::new();
        for root in &roots {
            paths
                .extend(list_files_recursively(root)?.into_iter().filter(|path| is_in_scope(path)));
        }
        // A file that is passed by name is compared even if git ignores it.
        paths.extend(scope.iter().filter(|path| roots[1].join(path).is_file()).cloned());
        paths.retain(|path| {
            !missing_submodules.iter().any(|(submodule, _)| path.starts_with(submodule))
        });
        Ok(Self { checkout, roots, paths, missing_submodules })
    }

    /// Adds the SVGs and layouts to `sides`, named relative to the root-relative `directory`.
    ///
    /// # Errors
    /// If git fails.
    pub fn add_entries(&self, sides: &mut [GallerySide; 2], directory: &Path) -> Result<(), Error> {
        let root = &self.checkout.repository.root;
        let git_directory = root.join(run_git(root, ["rev-parse", "--git-common-dir"])?);
        let find_entry_files = |path: &'_ PathBuf| {
            let is_layout = has_extension(path, &["json"]);
            if !is_layout && !has_extension(path, SVG_EXTENSIONS) {
                return None;
            }
            let [base, head] = self.roots.each_ref().map(|root| root.join(path));
            let files = [(&base, &head), (&head, &base)].map(|(file, other)| {
                let content = lfs::resolve_pointer(file, &git_directory, other);
                content.or_else(|| file.is_file().then(|| file.clone()))
            });
            let is_diagram =
                !is_layout || files.iter().flatten().any(|file| read_diagram(file, true).is_some());
            is_diagram.then(|| (path.clone(), files, is_layout))
        };
        for (path, files, is_layout) in
            self.paths.par_iter().filter_map(find_entry_files).collect::<Vec<_>>()
        {
            let mut name = path.strip_prefix(directory).unwrap_or(&path).to_owned();
            if sides.iter().any(|side| side.entries.contains_key(&name)) {
                name.as_mut_os_string().push(COLLISION_SUFFIX);
            }
            for (side, file) in sides.iter_mut().zip(files).filter(|(_, file)| file.is_some()) {
                let entry = EntryFiles {
                    path: file,
                    is_layout,
                    source_path: root.join(&path),
                    record: None,
                };
                side.entries.insert(name.clone(), entry);
            }
        }
        Ok(())
    }

    /// Removes from `sides` the entries in submodules that cannot be compared, and returns a note
    /// for each such submodule and for each diagram file that changed and is not in `sides`.
    ///
    /// A build command may render any source, so if `has_build_command` is set only SVGs are listed.
    pub fn list_omissions(
        &self,
        sides: &mut [GallerySide; 2],
        has_build_command: bool,
    ) -> Vec<Sentence> {
        let root = files::normalize_path(&self.checkout.repository.root);
        let mut notes = Vec::new();
        for (submodule, commit) in &self.missing_submodules {
            for side in &mut *sides {
                side.entries.retain(|_, entry| {
                    !files::normalize_path(&entry.source_path).starts_with(root.join(submodule))
                });
            }
            let template = "submodule {}: its commit {} is not available locally";
            notes.push(Sentence::new(template, [to_entry_name(submodule), commit.clone()]));
        }
        let entries = sides.iter().flat_map(|side| side.entries.values());
        let compared_paths: HashSet<_> =
            entries.map(|entry| files::normalize_path(&entry.source_path)).collect();
        let mut unchanged_count = 0;
        for path in self.paths.iter().filter(|path| !compared_paths.contains(&root.join(path))) {
            let [base, head] = self.roots.each_ref().map(|root| root.join(path));
            let reason = match has_build_command {
                true if has_extension(path, SVG_EXTENSIONS) => {
                    "the build command does not write it"
                }
                false if has_extension(path, &["mmd"]) => "it is not a map of the gallery",
                false if has_extension(path, SOURCE_EXTENSIONS) => "it needs a build command",
                false
                    if has_extension(path, &["md"])
                        && read_mermaid_fences(&base) != read_mermaid_fences(&head) =>
                {
                    "its Mermaid diagrams need a build command"
                }
                _ => continue,
            };
            if files::have_same_bytes(&base, &head).unwrap_or(false) {
                unchanged_count += 1;
            } else {
                notes.push(Sentence::new(
                    format!("{{}} changed, but {reason}"),
                    [to_entry_name(path)],
                ));
            }
        }
        let unchanged_files =
            railcheck_oracle::report::format_count(unchanged_count, "unchanged diagram file");
        notes.extend((unchanged_count > 0).then(|| Sentence::from_words(unchanged_files)));
        notes
    }
}

/// Returns the content of each `mermaid` code fence in the Markdown file at `path`.
fn read_mermaid_fences(path: &Path) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap_or_default();
    text.split("```mermaid")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .map_into()
        .collect()
}
