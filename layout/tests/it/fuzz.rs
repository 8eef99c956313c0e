//! Mutated and truncated copies of the project's maps and DAGs parse or fail without a panic.

use std::cell::Cell;
use std::collections::HashSet;
use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use railcheck_diagram::Severity;
use railcheck_layout::{import_nextflow, parse};

use crate::import::assert_round_trip;

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "\n", "\r", " ", ";", "&", "|", ",", ":", "\"", "`", "[", "]", "(", ")", "{", "}", ">", "<", "-", ".",
    "-->", "-.", "==", "~~~", "o", "@", "@{", ":::", "%%", "%%{", "%%metro ", "\nend\n", "\nsubgraph ",
    "\n---\n", "\n```mermaid\n", "\\n", "<br>", "#35;", "é", "漢", "\u{feff}", "\u{2028}", "-1", "1e999", "_",
];
const SEED_DIRECTORIES: [&str; 5] = [
    "examples",
    "examples/topologies",
    "tests/fixtures",
    "tests/fixtures/nextflow",
    "tests/fixtures/invalid",
];
const DEFAULT_CASE_COUNT: u32 = 1_500;
const MAX_MUTATION_COUNT: usize = 4;
const MAX_DELETED_BYTES: usize = 5;
const MAX_COPIED_BYTES: usize = 40;

#[derive(Debug, Clone)]
enum Replacement {
    Empty,
    Token(&'static str),
    /// A copy of another range of the source, by start and byte length.
    Copy(Index, usize),
}

fn load_seeds() -> Vec<String> {
    let mut paths: Vec<_> = (SEED_DIRECTORIES.iter())
        .flat_map(|directory| fs::read_dir(format!("../{directory}")).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "mmd"))
        .collect();
    paths.sort();
    assert!(paths.len() > 50);
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn read_case_count() -> u32 {
    std::env::var("RAILCHECK_FUZZ_CASES").map_or(DEFAULT_CASE_COUNT, |count| count.parse().unwrap())
}

/// Asserts the postconditions of the parser and the importer, and returns whether `source` parses.
fn check_postconditions(source: &str) -> bool {
    let parsed = parse(source);
    let has_error =
        parsed.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    assert_eq!(parsed.map.is_none(), has_error);
    for span in parsed.diagnostics.iter().map(|diagnostic| diagnostic.span) {
        assert!(source.get(span.start..span.end).is_some());
        assert_eq!(span.line, source[..span.start].split('\n').count());
    }
    if let Some(map) = &parsed.map {
        let nonempty_sections: HashSet<_> =
            map.stations.iter().flat_map(|station| map.ancestors(station.section)).collect();
        assert!(!map.stations.is_empty() && nonempty_sections.len() == map.sections.len());
        assert!(map.edges.iter().all(|edge| {
            edge.from.0.max(edge.to.0) < map.stations.len() && edge.line.0 < map.lines.len()
        }));
        if let Ok(imported) = import_nextflow(source, None) {
            assert_round_trip(&imported);
        }
    }
    !has_error
}

/// Checks each source of `strategy`, and asserts that it yields both valid and invalid ones.
fn run_cases(strategy: &impl Strategy<Value = String>) {
    let cases = read_case_count();
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let accepted_count = Cell::new(0);
    let result = TestRunner::new(config).run(strategy, |source| {
        accepted_count.set(accepted_count.get() + u32::from(check_postconditions(&source)));
        Ok(())
    });
    result.unwrap();
    let (accepted, rejected) = (accepted_count.get(), cases - accepted_count.get());
    assert!(accepted.min(rejected) >= cases / 10, "{accepted} accepted, {rejected} rejected");
}

fn select_range(source: &str, start: Index, byte_count: usize) -> std::ops::Range<usize> {
    let start = source.floor_char_boundary(start.index(source.len() + 1));
    start..source.floor_char_boundary(start + byte_count)
}

#[test]
fn mutated_sources_satisfy_postconditions() {
    let replacement = prop_oneof![
        1 => Just(Replacement::Empty),
        1 => (any::<Index>(), 0..MAX_COPIED_BYTES).prop_map(|(start, length)| Replacement::Copy(start, length)),
        2 => select(TOKENS).prop_map(Replacement::Token),
    ];
    let mutations =
        vec((any::<Index>(), 0..=MAX_DELETED_BYTES, replacement), 1..=MAX_MUTATION_COUNT);
    run_cases(&(select(load_seeds()), mutations).prop_map(|(mut source, mutations)| {
        for (start, deleted_bytes, replacement) in mutations {
            let text = match replacement {
                Replacement::Empty => String::new(),
                Replacement::Token(token) => token.into(),
                Replacement::Copy(start, length) => {
                    source[select_range(&source, start, length)].into()
                }
            };
            source.replace_range(select_range(&source, start, deleted_bytes), &text);
        }
        source
    }));
}

#[test]
fn truncated_sources_satisfy_postconditions() {
    run_cases(&(select(load_seeds()), any::<Index>()).prop_map(|(mut source, end)| {
        source.truncate(select_range(&source, end, 0).start);
        source
    }));
}
