//! Generates plain SVG diagrams in varied styles, injects each general defect, and counts the
//! defects that the rules find from inferred roles.

mod defects;
mod graph;
mod writer;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use railcheck_oracle::validate_render;

use super::list_messages;
use defects::DEFECTS;
use graph::{Graph, generate_graph};
use writer::{Style, generate_style, write_svg};

const CLEAN_CASE_COUNT: usize = 100;
const CASES_PER_DEFECT: usize = 12;
const MIN_FOUND_PERCENT: usize = 95;

/// Returns the same sequence of diagrams in every run.
fn generate_cases() -> impl Iterator<Item = (Graph, Style)> {
    let (strategy, mut runner) =
        ((generate_graph(), generate_style()), TestRunner::deterministic());
    std::iter::repeat_with(move || strategy.new_tree(&mut runner).unwrap().current())
}

#[test]
fn clean_diagrams_have_no_violation() {
    for (graph, style) in generate_cases().take(CLEAN_CASE_COUNT) {
        let svg = write_svg(&graph, &style);
        assert_eq!(list_messages(&svg), "", "{style:?}\n{svg}");
    }
}

#[test]
fn injected_defects_are_found() {
    let (mut cases, mut misses) = (generate_cases(), Vec::new());
    for defect in DEFECTS {
        for (mut graph, style) in cases.by_ref().take(CASES_PER_DEFECT) {
            let site = style.transform_rect((defect.inject)(&mut graph));
            let violations = validate_render(&write_svg(&graph, &style), None).unwrap();
            let is_found = violations.iter().any(|violation| {
                defect.rules.contains(&violation.rule) && violation.bbox.overlaps(site)
            });
            if !is_found {
                misses.push(format!("{}: {style:?}", defect.name));
            }
        }
    }
    let case_count = DEFECTS.len() * CASES_PER_DEFECT;
    let summary = format!("missed {} of {case_count}:\n{}", misses.len(), misses.join("\n"));
    println!("{summary}");
    assert!(100 * (case_count - misses.len()) >= MIN_FOUND_PERCENT * case_count, "{summary}");
}
