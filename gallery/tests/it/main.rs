//! Builds and compares small galleries on disk.

mod build;
mod config;
mod diff;
mod edits;
mod elements;
mod malformed_input;
mod regressions;
mod visibility;

use std::fs;
use std::path::{Path, PathBuf};

use railcheck_gallery::{Diff, DiffOptions, Error};
use tempfile::TempDir;

/// A temporary directory of test files.
struct TestDirectory(TempDir);

impl TestDirectory {
    fn with_files<Text: AsRef<[u8]>>(files: &[(&str, Text)]) -> Self {
        let directory = Self(TempDir::new().unwrap());
        for (name, text) in files {
            fs::create_dir_all(directory.join(name).parent().unwrap()).unwrap();
            fs::write(directory.join(name), text).unwrap();
        }
        directory
    }

    fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.join(name)).unwrap()
    }

    /// Compares `base/` with `head/`.
    fn try_diff(&self) -> Result<Diff, Error> {
        Diff::compute(&self.join("base"), &self.join("head"), &DiffOptions::default())
    }

    /// Compares `base/` with `head/`, and writes the report into `out/`.
    fn write_diff(&self) -> Diff {
        let diff = self.try_diff().unwrap();
        diff.write(&self.join("out"), None).unwrap();
        diff
    }
}

/// Returns a Graphviz-style SVG with a 40 × 20 node at each position, followed by `extra`.
fn create_svg(nodes: &[(&str, i32, i32)], extra: &str) -> String {
    let format_node = |&(id, x, y): &(&str, i32, i32)| {
        format!(
            r#"<g class="node" transform="translate({x} {y})"><title>{id}</title>
<rect width="40" height="20" fill="white" stroke="black"/>
<text x="20" y="14" font-size="12" text-anchor="middle">{id}</text></g>
"#
        )
    };
    let nodes: Vec<_> = nodes.iter().map(format_node).collect();
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200" viewBox="0 0 300 200">
<g class="graph">{}{extra}</g></svg>
"#,
        nodes.concat()
    )
}

const ROW_NODES: [(&str, i32, i32); 3] = [("a", 10, 10), ("b", 100, 10), ("c", 200, 10)];

/// [`ROW_NODES`] with `b` overlapping `c`.
const OVERLAPPING_NODES: [(&str, i32, i32); 3] = [("a", 10, 10), ("b", 165, 25), ("c", 200, 10)];

fn diff_pair(base: &str, head: &str) -> railcheck_gallery::Change {
    let mut diff =
        TestDirectory::with_files(&[("base/x.svg", base), ("head/x.svg", head)]).write_diff();
    assert_eq!(diff.entries.len(), 1);
    diff.entries.remove(0)
}
