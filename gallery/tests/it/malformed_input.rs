//! A mutated configuration, build manifest or SVG is accepted or rejected, and never causes a panic.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use railcheck_gallery::GalleryConfig;

use crate::{OVERLAPPING_NODES, ROW_NODES, TestDirectory, create_svg};

const CONFIG: &str = include_str!("../../gallery.toml");
const MANIFEST_FILE_NAME: &str = "railcheck-gallery.json";
const MANIFEST: &str = r#"{"version": 1, "entries": [{"name": "x.svg", "map": "x.mmd", "failed": false,
    "violations": [{"rule": "r", "layer": "layout", "severity": "error", "message": "m",
    "elements": ["a"], "bbox": [1, 2, 3, 4]}]}]}"#;
const REPLACEMENTS: &[&str] =
    &["", "0", "-1", "0.001", "90000000", "1e308", "true", "é", "\"", "../"];

const DEFAULT_CASE_COUNT: u32 = 30;
/// `RAILCHECK_FUZZ_CASES` is divided by this, because a case rasterises two SVGs and writes a page.
const CASE_COST: u32 = 10;

fn create_proptest_config() -> Config {
    let cases = std::env::var("RAILCHECK_FUZZ_CASES")
        .map_or(DEFAULT_CASE_COUNT, |count| count.parse::<u32>().unwrap().div_ceil(CASE_COST));
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Generates copies of `text` in which one token is replaced, or which are truncated at a token.
fn mutate_text(text: &str) -> impl Strategy<Value = String> + use<> {
    let tokens: Vec<_> =
        text.split_inclusive(|c: char| !c.is_alphanumeric()).map(String::from).collect();
    let candidates: Vec<_> = (0..tokens.len()).filter(|&index| tokens[index].len() > 1).collect();
    let replacement = proptest::option::weighted(0.9, select(REPLACEMENTS));
    (any::<Index>(), replacement).prop_map(move |(candidate, replacement)| {
        let (mut tokens, index) = (tokens.clone(), *candidate.get(&candidates));
        match replacement {
            Some(replacement) => {
                let delimiter = tokens[index].trim_start_matches(char::is_alphanumeric);
                tokens[index] = format!("{replacement}{delimiter}");
            }
            None => tokens.truncate(index),
        }
        tokens.concat()
    })
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn mutated_config_is_parsed_or_rejected_with_its_path(config in mutate_text(CONFIG)) {
        let directory = TestDirectory::with_files(&[("gallery.toml", config)]);
        if let Err(error) = GalleryConfig::read(&directory.join("gallery.toml"), directory.join("")) {
            prop_assert!(error.to_string().contains("gallery.toml:"), "{error}");
        }
    }

    #[test]
    fn mutated_svg_is_compared_and_only_a_mutated_manifest_is_rejected(
        svg in mutate_text(&create_svg(&OVERLAPPING_NODES, "")),
        manifest in prop_oneof![Just(MANIFEST.to_owned()), mutate_text(MANIFEST)],
    ) {
        let files = [("base/x.svg", create_svg(&ROW_NODES, "")), ("head/x.svg", svg)];
        let directory = TestDirectory::with_files(&files);
        fs::write(directory.join("base").join(MANIFEST_FILE_NAME), MANIFEST).unwrap();
        fs::write(directory.join("head").join(MANIFEST_FILE_NAME), &manifest).unwrap();
        match directory.try_diff() {
            Ok(diff) => prop_assert!(diff.write(&directory.join("out"), None).unwrap().is_some()),
            Err(error) => {
                prop_assert_ne!(manifest, MANIFEST);
                prop_assert!(error.to_string().contains(MANIFEST_FILE_NAME), "{error}");
            }
        }
    }
}
