//! Tests of the layout crate through its public API.

mod fuzz;
mod import;
mod parse;
