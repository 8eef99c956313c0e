//! A mutated layout, config or baseline is accepted or rejected with a location, without a panic.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{self, RngSeed, TestRunner};
use railcheck::cli::ConfigFile;
use railcheck::oracle::import::json::{read_layout, write_layout};
use railcheck::oracle::report::{Baseline, FileReport, Report};
use railcheck::{Config, InputKind, Settings, Source, check_source, draw_map};

const ELK: &str = include_str!("../../oracle/tests/layouts/nested-splines.elk.json");
const DOT: &str = include_str!("../../oracle/tests/layouts/pipeline.dot.json");
const DOT0: &str = include_str!("../../oracle/tests/layouts/pipeline.dot0.json");
const MAP: &str = include_str!("../../examples/topologies/skip_edge.mmd");
const CONFIG: &str = "version = 1\nbaseline = \"known.json\"\n[rules]\nclipped = \"off\"\n\
    [tolerances]\nmerged-gap = 2\n[[ignore]]\npaths = [\"docs/**\", \"!é\"]\nrules = [\"clipped\"]\n";
const BASELINE: &str = r#"{"version": 1, "files": {"a.svg": [
    {"rule": "clipped", "layer": "render", "elements": ["a"], "bbox": [1, 2, 3, 4]}]}}"#;

#[rustfmt::skip]
const REPLACEMENT_TOKENS: &[&str] = &[
    "0", "-1", "1", "7", "0.001", "9999999", "-9999999", "1e308", "18446744073709551615",
    "null", "true", "[]", "{}", "\"\"", "\"é\"", "\"nan\"", "\"inf,0\"", "\"", "é", "\r",
];
const DEFAULT_CASE_COUNT: usize = 600;
const MAX_MUTATION_COUNT: usize = 3;

/// Returns whether the text is in the parser's format, or an error with a line and column.
type Parser = fn(&Source) -> Result<bool, String>;

fn parse_layout(source: &Source) -> Result<bool, String> {
    let checked = check_source(source, InputKind::Layout, &Config::default());
    let Some(checked) = checked.map_err(|error| error.to_string())? else { return Ok(false) };
    let report = Report { files: vec![checked.to_report(&source.path, true)], ..Report::default() };
    assert!(serde_json::from_str::<serde_json::Value>(&report.to_json()).is_ok());
    assert!(checked.to_svg().is_some_and(|svg| svg.contains("</svg>")));
    assert!(write_layout(&read_layout(&source.text).unwrap().unwrap()).ends_with("}\n"));
    Ok(true)
}

fn parse_config(source: &Source) -> Result<bool, String> {
    let config = ConfigFile::parse(source).map_err(|error| error.to_string())?;
    assert!(!config.is_ignored("src/main.rs".as_ref()) || source.text != CONFIG);
    Ok(true)
}

fn parse_baseline(source: &Source) -> Result<bool, String> {
    let baseline = Baseline::parse(&source.text).map_err(|error| format!("a:{error}"))?;
    baseline.apply("a.svg", &mut FileReport::default());
    Ok(true)
}

fn build_seed_corpus() -> [(String, Parser); 6] {
    let drawing = draw_map(&Source { path: "a".into(), text: MAP.into() }, &Settings::default());
    let native_layout = write_layout(&drawing.unwrap().diagram).split_whitespace().collect();
    [
        (native_layout, parse_layout),
        (ELK.into(), parse_layout),
        (DOT.into(), parse_layout),
        (DOT0.into(), parse_layout),
        (CONFIG.into(), parse_config),
        (BASELINE.into(), parse_baseline),
    ]
}

fn get_case_count() -> usize {
    std::env::var("RAILCHECK_FUZZ_CASES").map_or(DEFAULT_CASE_COUNT, |text| text.parse().unwrap())
}

/// Whether `parse` accepts `text`. Panics if `parse` panics, or rejects it without a location.
fn is_accepted(parse: Parser, text: &str) -> bool {
    let result =
        std::panic::catch_unwind(|| parse(&Source { path: "a".into(), text: text.into() }));
    result.unwrap_or_else(|_| panic!("panic on input:\n{text}")).unwrap_or_else(|error| {
        let mut location = error.split(':').skip(1).take(2);
        assert!(
            location.all(|part| part.parse::<usize>().is_ok_and(|number| number > 0)),
            "{error}"
        );
        false
    })
}

/// Replaces the token at each target index with a literal, or else with the token at the source index.
fn mutate_tokens(text: &str, mutations: &[(Index, Index, Option<&str>)]) -> String {
    let is_delimiter = |c: char| "{}[],:=\n".contains(c);
    let tokens: Vec<_> = text.split_inclusive(is_delimiter).collect();
    let mut mutated: Vec<_> = tokens.iter().map(ToString::to_string).collect();
    for (target, source, literal) in mutations {
        let replacement = literal.unwrap_or(source.get(&tokens).trim_end_matches(is_delimiter));
        let delimiter = target.get(&tokens).trim_start_matches(|c| !is_delimiter(c));
        *target.get_mut(&mut mutated) = format!("{replacement}{delimiter}");
    }
    mutated.concat()
}

#[test]
fn token_mutations_do_not_panic() {
    let (corpus, case_count) = (build_seed_corpus(), get_case_count());
    let mut runner = TestRunner::new(test_runner::Config {
        cases: case_count.try_into().unwrap(),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..test_runner::Config::default()
    });
    let mutation = (any::<Index>(), any::<Index>(), prop::option::of(select(REPLACEMENT_TOKENS)));
    let strategy = (0..corpus.len(), vec(mutation, 1..=MAX_MUTATION_COUNT));
    let (accepted_count, rejected_count) = (Cell::new(0), Cell::new(0));
    let result = runner.run(&strategy, |(seed_index, mutations)| {
        let (seed, parse) = &corpus[seed_index];
        let text = mutate_tokens(seed, &mutations);
        let counter = if is_accepted(*parse, &text) { &accepted_count } else { &rejected_count };
        counter.set(counter.get() + 1);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    let (accepted, rejected) = (accepted_count.get(), rejected_count.get());
    assert_eq!(accepted + rejected, case_count);
    assert!(accepted.min(rejected) >= case_count / 20, "{accepted} accepted, {rejected} rejected");
}

#[test]
fn truncated_files_are_rejected() {
    let corpus = build_seed_corpus();
    let (cases_per_seed, mut prefix_count) = (get_case_count() / corpus.len(), 0);
    for (seed, parse) in corpus {
        assert!(is_accepted(parse, &seed));
        let text = seed.trim_end();
        for (end, _) in text.char_indices().step_by(text.len().div_ceil(cases_per_seed)) {
            // A prefix of a TOML document can be valid.
            assert!(!is_accepted(parse, &text[..end]) || seed == CONFIG, "{}", &text[..end]);
            prefix_count += 1;
        }
    }
    let min_prefix_count = get_case_count().min(DEFAULT_CASE_COUNT) / 2;
    assert!(prefix_count >= min_prefix_count, "{prefix_count} prefixes");
}
