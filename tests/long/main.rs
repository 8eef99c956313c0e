//! Tests that are slow or need external tools. `scripts/test_long` installs the tools and runs them.

mod layouts;
mod other_tools;
