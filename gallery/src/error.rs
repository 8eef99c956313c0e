//! The error type of this crate.

use std::io;
use std::path::{Path, PathBuf};

/// An error that prevents a gallery from being built or compared.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or directory could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The path of the file or directory.
        path: PathBuf,
        /// The underlying I/O error.
        source: io::Error,
    },
    /// A file or directory has invalid content.
    #[error("{location}: {message}")]
    Input {
        /// The path, followed by the line and column if they are known.
        location: String,
        /// The description of the error.
        message: String,
    },
    /// A directory contains no map.
    #[error("{}: no `.mmd` map in this directory (untracked files that are hidden or git-ignored are excluded)", .0.display())]
    NoMap(PathBuf),
    /// A git command failed with this message.
    #[error("git: {0}")]
    Git(String),
}

impl Error {
    pub(crate) fn from_io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn invalid_input(path: &Path, message: impl std::fmt::Display) -> Self {
        Self::Input { location: path.display().to_string(), message: message.to_string() }
    }
}
