//! The result of a subcommand.

/// The exit status, in increasing order of severity. The discriminant is the exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Every check passed.
    Success,
    /// There is an error-level violation, or a difference.
    CheckFailed,
    /// There is a usage, configuration, input or I/O error.
    Error,
}

impl Status {
    pub fn from_check(has_failed: bool) -> Self {
        if has_failed { Self::CheckFailed } else { Self::Success }
    }
}

/// An error is printed verbatim and results in [`Status::Error`].
pub type CliResult<T = Status> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
