//! Temporary git worktrees of other revisions.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use tempfile::TempDir;

use crate::error::Error;
use crate::git::{list_submodules, run_git};

/// A git working tree.
#[derive(Debug)]
pub struct Repository {
    /// The root directory of the working tree.
    pub root: PathBuf,
    /// The working tree's git directory. Files in it do not appear in `git status`.
    pub git_dir: PathBuf,
}

/// A temporary worktree. Dropping it deletes its files and unregisters it from git.
#[derive(Debug)]
pub struct Checkout<'a> {
    pub(crate) repository: &'a Repository,
    temp_directory: TempDir,
    commit: String,
    /// The paths, relative to the root, of the root itself and of each checked out submodule.
    worktrees: Vec<PathBuf>,
    /// The path and the commit of each submodule that is not available locally.
    pub(crate) missing_submodules: Vec<(PathBuf, String)>,
}

impl Repository {
    /// Finds the working tree that contains `directory`.
    ///
    /// # Errors
    /// If `directory` is not in a working tree, or git cannot be run.
    pub fn discover(directory: &Path) -> Result<Self, Error> {
        let query_path = |flag| run_git(directory, ["rev-parse", flag]).map(PathBuf::from);
        Ok(Self {
            root: query_path("--show-toplevel")?,
            git_dir: query_path("--absolute-git-dir")?,
        })
    }

    /// Checks `revision` out into a temporary directory, without running hooks. Submodules are
    /// checked out from the working tree's clones of them.
    ///
    /// # Errors
    /// If `revision` is not a commit, or the checkout fails.
    pub fn check_out(&self, revision: &str) -> Result<Checkout<'_>, Error> {
        let commit = resolve_commit(&self.root, revision).ok_or_else(|| {
            Error::Git(format!(
                "`{revision}` is not a commit in this repository; it may need to be fetched"
            ))
        })?;
        let temp_directory =
            TempDir::with_prefix("railcheck-").map_err(Error::from_io(&std::env::temp_dir()))?;
        let (worktrees, missing_submodules) = Default::default();
        let mut checkout = Checkout {
            repository: self,
            temp_directory,
            commit: commit.clone(),
            worktrees,
            missing_submodules,
        };
        checkout.add_worktree(Path::new(""), &commit)?;
        Ok(checkout)
    }
}

fn resolve_commit(directory: &Path, revision: &str) -> Option<String> {
    let resolve =
        |name: &str| run_git(directory, ["rev-parse", "--verify", "--end-of-options", name]).ok();
    resolve(&format!("{}^{{commit}}", resolve(revision)?))
}

impl Checkout<'_> {
    /// The root directory of the worktree.
    #[must_use]
    pub fn root(&self) -> PathBuf {
        self.temp_directory().join("worktree")
    }

    /// A temporary directory outside the worktree, which is deleted with it.
    #[must_use]
    pub fn temp_directory(&self) -> &Path {
        self.temp_directory.path()
    }

    /// Returns the old and new absolute path in the working tree of each file that git detects as
    /// renamed since this revision.
    ///
    /// # Errors
    /// If git fails.
    pub fn list_renames(&self) -> Result<Vec<[PathBuf; 2]>, Error> {
        let root = &self.repository.root;
        let args = [
            "diff-index",
            "--find-renames",
            "--diff-filter=R",
            "--name-status",
            "-z",
            &self.commit,
            "--",
        ];
        let output = run_git(root, args)?;
        Ok(output
            .split('\0')
            .tuples()
            .map(|(_, old, new)| [old, new].map(|path| root.join(path)))
            .collect())
    }

    /// Checks out `commit` of the repository or submodule at `path`, and then its submodules.
    fn add_worktree(&mut self, path: &Path, commit: &str) -> Result<(), Error> {
        let destination: PathBuf = self.root().join(path).components().collect();
        // Git LFS installs its hooks in this directory, so it is a real, temporary one.
        let mut hooks_option = std::ffi::OsString::from("core.hooksPath=");
        hooks_option.push(self.temp_directory().join("hooks"));
        let add_args = ["worktree", "add", "--quiet", "--detach"].map(OsStr::new);
        let args = ["-c".as_ref(), hooks_option.as_os_str()].into_iter().chain(add_args);
        self.worktrees.push(path.to_owned());
        run_git(
            &self.repository.root.join(path),
            args.chain([destination.as_os_str(), commit.as_ref()]),
        )?;
        for (submodule, commit) in list_submodules(&destination)? {
            let submodule = path.join(submodule);
            let clone = self.repository.root.join(&submodule);
            if clone.join(".git").exists() && resolve_commit(&clone, &commit).is_some() {
                self.add_worktree(&submodule, &commit)?;
            } else {
                self.missing_submodules.push((submodule, commit));
            }
        }
        Ok(())
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        for path in self.worktrees.iter().rev() {
            let remove_args = ["worktree", "remove", "--force", "--force"].map(OsStr::new);
            // This fails only if the worktree was never added.
            let _ = run_git(
                &self.repository.root.join(path),
                remove_args.into_iter().chain([self.root().join(path).as_os_str()]),
            );
        }
    }
}
