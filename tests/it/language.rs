//! Diagnostics for invalid maps, and consistency of the language documentation.

use std::fs;
use std::path::PathBuf;

use railcheck::layout::map::Options;
use railcheck::layout::parse;
use rstest::rstest;

use crate::run_railcheck;

#[rstest]
fn invalid_map_is_rejected(#[files("tests/fixtures/invalid/*.mmd")] path: PathBuf) {
    let name = path.file_name().unwrap().to_str().unwrap();
    let output = run_railcheck(path.parent().unwrap(), &["render", name, "-o", "-"]);
    assert_eq!((output.exit_code, output.stdout.as_str()), (2, ""));
    insta::assert_snapshot!(name.trim_end_matches(".mmd"), output.stderr);
}

fn read_files(directory: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let matching_paths =
        paths.filter(|path| path.extension().is_some_and(|actual| actual == extension));
    matching_paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn maps_in_docs_parse_without_diagnostics() {
    let pages = read_files("docs", "md");
    let blocks: Vec<_> = pages.iter().flat_map(|(_, page)| page.split("```mmd ").skip(1)).collect();
    assert!(blocks.len() >= 6);
    for block in blocks {
        let (name, rest) = block.split_once('\n').unwrap();
        assert_eq!(parse(rest.split("```").next().unwrap()).diagnostics, [], "{name}");
    }
}

#[test]
fn each_directive_is_documented_and_used_in_an_example() {
    let manual = fs::read_to_string("docs/directives.md").unwrap();
    let rows = manual.lines().filter_map(|row| row.strip_prefix("| `")?.split_once("` |"));
    let keys: Vec<_> = rows.flat_map(|(keys, _)| keys.split("`, `")).collect();
    assert_eq!(keys.len(), 64);
    assert!(Options::KEYS.iter().all(|key| keys.contains(key)));

    let examples =
        [read_files("examples", "mmd"), read_files("examples/topologies", "mmd")].concat();
    for key in keys.into_iter().filter(|key| !["theme", "output"].contains(key)) {
        assert!(examples.iter().any(|(_, map)| map.contains(&format!("%%metro {key}:"))), "{key}");
    }
}
