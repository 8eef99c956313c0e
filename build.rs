//! Recompiles the tests when a map is added, because their fixture globs expand at compile time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A packaged crate has neither directory, and Cargo treats a missing path as always changed.
    for directory in ["examples", "tests/fixtures"] {
        if std::path::Path::new(directory).is_dir() {
            println!("cargo::rerun-if-changed={directory}");
        }
    }
}
