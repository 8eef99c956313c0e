//! Tests of the readers through their public API.

#[cfg(feature = "svg")]
mod svg;
