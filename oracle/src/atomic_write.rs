//! Atomic file replacement, by renaming a temporary file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// The symbolic link limit of Linux. Past it, opening the path fails with `ELOOP`.
const MAX_SYMLINK_DEPTH: usize = 40;

/// Replaces the file at `path` with `bytes`, so that no reader sees partial content.
///
/// An existing file keeps its permissions, and a symbolic link keeps pointing at it. A file that
/// cannot be replaced, such as a pipe or `/dev/stdout`, is written to directly.
///
/// ```
/// let directory = tempfile::tempdir()?;
/// railcheck_oracle::atomic_write::write_atomically(directory.path().join("map.svg"), "<svg/>")?;
/// # std::io::Result::Ok(())
/// ```
///
/// # Errors
/// The directory is missing, the file or its directory is read-only, or the disk is full. The old
/// file is then unchanged.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let (path, bytes) = (path.as_ref(), bytes.as_ref());
    let target = resolve_symlinks(path);
    // A rename ignores the permissions of the target, so they are checked by opening it.
    let permissions = match File::options().append(true).open(path) {
        Ok(mut file) => {
            let metadata = file.metadata()?;
            if !metadata.is_file() || is_descriptor(&target) {
                return file.write_all(bytes);
            }
            Some(metadata.permissions())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        // A socket cannot be opened by name, and is what Node.js gives a child as its output.
        Err(_) if path == Path::new("/dev/stdout") => return io::stdout().write_all(bytes),
        Err(error) => return Err(error),
    };
    // Created like any other file, so that the umask decides a new one's permissions.
    let mut temporary_file = tempfile::Builder::new()
        .prefix(".railcheck-")
        .make_in(get_parent_directory(&target), |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        temporary_file.as_file().set_permissions(permissions)?;
    }
    temporary_file.as_file_mut().write_all(bytes)?;
    temporary_file.persist(target)?;
    Ok(())
}

/// Returns the final target of a chain of symbolic links, which need not exist.
fn resolve_symlinks(path: &Path) -> PathBuf {
    let read_target = |link: &PathBuf| {
        let target = fs::read_link(link).ok().filter(|_| !is_descriptor(link))?;
        Some(get_parent_directory(link).join(target))
    };
    std::iter::successors(Some(path.to_owned()), read_target)
        .take(MAX_SYMLINK_DEPTH)
        .last()
        .unwrap_or_default()
}

/// Whether `path` names an open file descriptor, which a rename would not redirect.
fn is_descriptor(path: &Path) -> bool {
    fs::canonicalize(get_parent_directory(path))
        .is_ok_and(|directory| directory.starts_with("/proc") || directory == Path::new("/dev/fd"))
}

fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|directory| !directory.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn read_mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn replaces_a_file_and_keeps_its_permissions() {
        let directory = tempfile::tempdir().unwrap();
        let (path, reference_path) = (directory.path().join("a"), directory.path().join("b"));
        write_atomically(&path, "old text").unwrap();
        fs::write(&reference_path, "").unwrap();
        assert_eq!(read_mode(&path), read_mode(&reference_path));

        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        let reader = File::open(&path).unwrap();
        write_atomically(&path, "new").unwrap();
        assert_eq!(io::read_to_string(reader).unwrap(), "old text");
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(read_mode(&path), 0o640);
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
    }

    #[test]
    fn writes_through_links_whether_or_not_the_target_exists() {
        let directory = tempfile::tempdir().unwrap();
        let path_of = |name: &str| directory.path().join(name);
        symlink("second", path_of("first")).unwrap();
        symlink("target", path_of("second")).unwrap();
        for text in ["created", "replaced"] {
            write_atomically(path_of("first"), text).unwrap();
            assert_eq!(fs::read_to_string(path_of("target")).unwrap(), text);
            assert!(path_of("first").is_symlink() && path_of("second").is_symlink());
        }
    }

    #[test]
    fn an_open_descriptor_is_appended_to() {
        let mut log = tempfile::NamedTempFile::new().unwrap();
        write!(log, "before ").unwrap();
        write_atomically(format!("/dev/fd/{}", log.as_raw_fd()), "after").unwrap();
        assert_eq!(fs::read_to_string(log.path()).unwrap(), "before after");
    }

    #[test]
    fn failure_leaves_no_temporary_file() {
        let directory = tempfile::tempdir().unwrap();
        let path_of = |name: &str| directory.path().join(name);
        symlink("loop", path_of("loop")).unwrap();
        for path in [path_of("loop"), path_of("missing/a"), path_of("")] {
            assert!(write_atomically(path, "text").is_err());
        }
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}
