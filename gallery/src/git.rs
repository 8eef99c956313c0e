//! Runs git.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::Error;

/// The mode of a submodule in the index.
const GITLINK_MODE: &str = "160000";

/// Creates a command that runs in `directory` and discovers its repository from there. Git's
/// environment variables are removed, because inside a hook they refer to the user's index.
pub fn create_command(program: impl AsRef<OsStr>, directory: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(directory);
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command
}

/// Returns the standard output of git, without its final line break.
pub(crate) fn run_git(
    directory: &Path,
    args: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Result<String, Error> {
    // A Git LFS object that cannot be downloaded is then checked out as its pointer.
    let output = create_command("git", directory)
        .env("GIT_LFS_SKIP_DOWNLOAD_ERRORS", "1")
        .args(args)
        .output();
    let output = output.map_err(Error::from_io(Path::new("git")))?;
    let decode_output = |bytes| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
    if output.status.success() {
        Ok(decode_output(&output.stdout))
    } else {
        Err(Error::Git(decode_output(&output.stderr)))
    }
}

/// Returns the paths, relative to `directory`, that `git ls-files` lists with `flags`.
pub(crate) fn list_files(directory: &Path, flags: &[&str]) -> Result<Vec<PathBuf>, Error> {
    let output = run_git(directory, ["ls-files", "-z"].iter().chain(flags))?;
    Ok(output.split_terminator('\0').map(PathBuf::from).collect())
}

/// Returns the path and the commit of each submodule in the index of the working tree at `root`.
pub(crate) fn list_submodules(root: &Path) -> Result<Vec<(PathBuf, String)>, Error> {
    let parse_entry = |entry: &str| {
        let (fields, path) = entry.strip_prefix(GITLINK_MODE)?.split_once('\t')?;
        Some((path.into(), fields.split_whitespace().next()?.to_owned()))
    };
    Ok(run_git(root, ["ls-files", "-z", "--stage"])?.split('\0').filter_map(parse_entry).collect())
}
