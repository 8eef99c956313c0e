//! The library's error type.

use std::fmt::Display;
use std::path::Path;

use railcheck_oracle::import::svg::SvgError;
use railcheck_oracle::{GuardError, Violation};

/// Why an input could not be rendered or checked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input is invalid or inaccessible. Contains the formatted diagnostics.
    #[error("{0}")]
    Input(String),
    /// A phase of the layout engine violated its postcondition.
    #[error(transparent)]
    Guard(#[from] GuardError),
    /// Rasterising the SVG failed.
    #[error("cannot rasterise to PNG: {}", .0.message)]
    Raster(#[from] SvgError),
}

impl Error {
    /// Creates an input error about `path` that has no source location.
    pub(crate) fn from_path(path: &Path, message: impl Display) -> Self {
        Self::Input(format!("{}: error: {message}", path.display()))
    }

    /// Converts a guard error to a violation of the guard layer.
    ///
    /// # Errors
    /// Returns any other error unchanged.
    pub fn into_violation(self) -> Result<Violation, Self> {
        match self {
            Self::Guard(error) => Ok(error.into()),
            error => Err(error),
        }
    }
}
