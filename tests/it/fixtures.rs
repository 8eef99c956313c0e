//! Runs every example and fixture through all four layers. `docs/fixtures.md` says how to add one.

use std::path::{Path, PathBuf};

use railcheck::cli::NativeHost;
use railcheck::oracle::{Expect, Pin};
use railcheck::{Settings, Source, draw_map_with};
use rstest::rstest;

/// Known defects. A pin that no longer fires fails its test.
const PINS: &[Pin] = &[];

/// Warning-level rules that fail every test here.
const PROMOTED_RULES: &[&str] = &["edge-via-station"];

#[rstest]
fn example_has_no_errors(#[files("examples/**/*.mmd")] path: PathBuf) {
    assert_no_errors(&path, &Settings::default());
}

#[rstest]
fn fixture_has_no_errors(
    #[files("tests/fixtures/**/*.mmd")]
    #[exclude("fixtures.(invalid|nextflow).")]
    path: PathBuf,
) {
    assert_no_errors(&path, &Settings::default());
}

#[rstest]
fn nextflow_dag_has_no_errors(#[files("tests/fixtures/nextflow/**/*.mmd")] path: PathBuf) {
    let mut settings = Settings::default();
    settings.set("from", "nextflow").unwrap();
    assert_no_errors(&path, &settings);
}

fn assert_no_errors(path: &Path, settings: &Settings) {
    let source = Source::read(path).unwrap();
    let drawing = draw_map_with(&NativeHost::default(), &source, settings)
        .unwrap_or_else(|error| panic!("{error}"));
    for warning in &drawing.warnings {
        eprintln!("{}", source.format_diagnostic(warning));
    }
    let environment_rules = std::env::var("RAILCHECK_PROMOTE").unwrap_or_default();
    let fixture_rules =
        source.text.lines().filter_map(|line| line.trim().strip_prefix("%% promote:"));
    let rule_ids = fixture_rules
        .chain([environment_rules.as_str()])
        .flat_map(|rules| rules.split(','))
        .map(str::trim);
    let promoted = rule_ids.filter(|rule| !rule.is_empty()).chain(PROMOTED_RULES.iter().copied());

    let name = path.file_stem().unwrap().to_str().unwrap();
    let svg = drawing.to_svg();
    promoted
        .fold(Expect::new(name).pins(PINS), Expect::promote)
        .assert(&drawing.validate(&svg), || svg);
}
