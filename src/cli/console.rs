//! Writes to standard output and standard error.

use std::fmt::Display;
use std::io::{self, Write};

use railcheck_layout::Diagnostic;
use serde::Serialize;

use super::status::{CliResult, Status};
use crate::Source;

/// Writes `bytes` to standard output. A broken pipe is not an error.
pub fn write_stdout(bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Writes `value` to standard output as indented JSON.
pub fn print_json(value: &impl Serialize) -> CliResult<()> {
    Ok(write_stdout(serde_json::to_string_pretty(value)? + "\n")?)
}

/// Writes `message` and a newline to standard error in one call, so that threads do not interleave.
pub fn log_message(message: impl Display) {
    // A failure to write to standard error cannot be reported.
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Writes the `warnings` about `source`, if any, to standard error.
pub fn log_warnings(source: &Source, warnings: &[Diagnostic]) {
    if !warnings.is_empty() {
        log_message(source.format_diagnostics(warnings));
    }
}

/// Logs the error of `result`, if any, and returns the exit status.
pub fn report_error(result: CliResult) -> Status {
    result.inspect_err(|error| log_message(error)).unwrap_or(Status::Error)
}
