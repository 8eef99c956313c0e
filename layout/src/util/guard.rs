//! The result type of a guard's check.

/// Returns the first of `errors`, or `Ok` if there is none.
pub fn fail_on_first(errors: impl IntoIterator<Item = String>) -> Result<(), String> {
    errors.into_iter().next().map_or(Ok(()), Err)
}
