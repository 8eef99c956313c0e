//! Mutated and truncated SVGs cause no panic in the reader, the rasteriser or a rule.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use railcheck_oracle::validate_render;

use super::{D2, GRAPHVIZ, MERMAID_11, MERMAID_13, METRO, PLANTUML, PLANTUML_2020};

const SAMPLES: [&str; 7] = [METRO, GRAPHVIZ, MERMAID_11, MERMAID_13, D2, PLANTUML, PLANTUML_2020];

const REPLACEMENTS: [&str; 24] = [
    "",
    "0",
    "-1",
    "1e-300",
    "1e7",
    "1e308",
    "NaN",
    "100%",
    "é比🧬",
    "(",
    "{",
    "'",
    "->",
    "#",
    "inherit",
    "var(--_ff)",
    "url(#diagram)",
    "color(from",
    "scale(0)",
    "matrix(1e-200 0 0 1e200 0 0)",
    "M0 0z l1 1",
    "A9 0 1 1 1 9 9",
    "node edge",
    "nf-metro-station",
];

const DEFAULT_CASE_COUNT: u32 = 350;

fn read_case_count() -> u32 {
    std::env::var("RAILCHECK_FUZZ_CASES").map_or(DEFAULT_CASE_COUNT, |count| count.parse().unwrap())
}

/// An edit to one token of an SVG.
#[derive(Debug, Clone)]
enum Mutation {
    CopyFrom(Index),
    Insert(Index, &'static str),
    Replace(&'static str),
}

fn apply_mutations(svg: &str, mutations: &[(Index, Mutation)]) -> String {
    let is_delimiter = |character: char| " ,;:\"<>(){}".contains(character);
    let mut tokens: Vec<String> = svg.split_inclusive(is_delimiter).map(str::to_owned).collect();
    for (target, mutation) in mutations {
        let index = target.index(tokens.len());
        let token = tokens[index].trim_end_matches(is_delimiter);
        let delimiter = &tokens[index][token.len()..];
        tokens[index] = match mutation {
            Mutation::CopyFrom(source) => {
                format!("{}{delimiter}", source.get(&tokens).trim_end_matches(is_delimiter))
            }
            Mutation::Insert(offset, text) => {
                let (before, after) =
                    token.split_at(token.floor_char_boundary(offset.index(token.len() + 1)));
                format!("{before}{text}{after}{delimiter}")
            }
            Mutation::Replace(text) => format!("{text}{delimiter}"),
        };
    }
    tokens.concat()
}

/// Calls `accepts` on `case_count` mutated samples. Asserts that it does not panic, and that it
/// accepts and rejects more than a tenth each, so that both paths are exercised.
fn run_on_mutated_samples(case_count: u32, accepts: impl Fn(&str) -> bool) {
    let mutation = prop_oneof![
        1 => any::<Index>().prop_map(Mutation::CopyFrom),
        1 => (any::<Index>(), select(&REPLACEMENTS)).prop_map(|(offset, text)| Mutation::Insert(offset, text)),
        2 => select(&REPLACEMENTS).prop_map(Mutation::Replace),
    ];
    let strategy = (0..SAMPLES.len(), prop::collection::vec((any::<Index>(), mutation), 1..=4));
    let config = Config {
        cases: case_count,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let accepted_count = Cell::new(0);
    let result = TestRunner::new(config).run(&strategy, |(sample_index, mutations)| {
        let is_accepted = accepts(&apply_mutations(SAMPLES[sample_index], &mutations));
        accepted_count.update(|count| count + u32::from(is_accepted));
        Ok(())
    });
    result.unwrap();
    let (accepted_count, rejected_count) =
        (accepted_count.get(), case_count - accepted_count.get());
    assert!(
        accepted_count.min(rejected_count) > case_count / 10,
        "{accepted_count} accepted, {rejected_count} rejected"
    );
}

#[test]
fn mutated_svgs_are_checked_or_rejected() {
    run_on_mutated_samples(read_case_count(), |svg| validate_render(svg, None).is_ok());
}

#[cfg(feature = "raster")]
#[test]
fn mutated_svgs_are_rasterized_or_rejected() {
    use railcheck_import::svg::{ColorScheme, RasterSize, rasterize};

    run_on_mutated_samples(read_case_count() / 5, |svg| {
        rasterize(svg, ColorScheme::Dark, RasterSize::Width(24)).is_ok()
    });
}

#[test]
fn truncated_svgs_are_rejected() {
    let prefix_count = usize::try_from(read_case_count()).unwrap() / SAMPLES.len();
    for sample in SAMPLES.map(str::trim_end) {
        for index in 0..prefix_count {
            let length = sample.floor_char_boundary(sample.len() * index / prefix_count);
            assert!(validate_render(&sample[..length], None).is_err(), "accepted {length} bytes");
        }
    }
}
