//! Tests of the oracle through its public API.

mod engine_json;
mod json;
mod svg;
