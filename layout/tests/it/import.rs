//! Workflow import: the source of an imported map parses to the same map.

use itertools::{Itertools, chain};
use railcheck_layout::map::Span;
use railcheck_layout::{ImportedMap, Map, import_nextflow, limits, parse};
use rstest::rstest;

/// Replaces the spans of stations and sections by their declaration order, and clears all others.
fn normalise_spans(mut map: Map) -> Map {
    let station_spans = map.stations.iter_mut().map(|station| &mut station.span);
    let section_spans = map.sections.iter_mut().map(|section| &mut section.span);
    for (ordinal, span) in station_spans.chain(section_spans).sorted().enumerate() {
        *span = Span { line: 0, start: ordinal, end: ordinal };
    }
    let line_spans = map.lines.iter_mut().map(|line| &mut line.span);
    for span in chain(line_spans, map.edges.iter_mut().map(|edge| &mut edge.span)) {
        *span = Span::default();
    }
    map.option_spans.clear();
    map
}

pub(crate) fn assert_round_trip(imported: &ImportedMap) {
    let source = imported.to_source().unwrap();
    let parsed = parse(&source);
    assert_eq!(parsed.diagnostics, [], "{source}");
    assert_eq!(&normalise_spans(parsed.map.unwrap()), imported.map(), "{source}");
}

#[test]
fn fixture_dags_round_trip() {
    let entries = std::fs::read_dir("../tests/fixtures/nextflow").unwrap().collect_vec();
    assert!(!entries.is_empty());
    for entry in entries {
        let dag = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        assert_round_trip(&import_nextflow(&dag, None).unwrap());
    }
}

#[rstest]
#[case::brackets("a [b] --> c", "a [b] --> c")]
#[case::quotes("#quot;a#quot;", "\"a\"")]
#[case::line_break("a<br>b", "a\nb")]
#[case::escaped_tag("&lt;br&gt;", "<br>")]
#[case::escaped_entity("&amp;amp; #35;quot;", "&amp; #quot;")]
#[case::backslash("a#92;n", "a\\n")]
#[case::backticks("#96;*a*#96;", "`*a*`")]
#[case::comment_marker("a %% b", "a %% b")]
fn special_characters_round_trip(#[case] raw_name: &str, #[case] expected_label: &str) {
    let dag = format!(
        "v0([A]) --> v1([B])\nsubgraph w [\"{raw_name}\"]\nv2([\"{raw_name}\"])\nend\nv0 --> v2"
    );
    let imported = import_nextflow(&dag, None).unwrap();
    assert_eq!(imported.map().stations[2].label, expected_label);
    assert_round_trip(&imported);
}

#[test]
fn overlong_title_and_process_pattern_are_rejected() {
    let errors = import_nextflow("v0([A])", Some(&"x".repeat(limits::MAX_TEXT_LENGTH + 1)));
    assert!(errors.unwrap_err()[0].message.starts_with("the title is too long"));
    let dag = format!("v0([{}])", "x".repeat(limits::MAX_TEXT_LENGTH));
    let errors = import_nextflow(&dag, None).unwrap_err();
    assert!(errors[0].message.starts_with("the process pattern is too long"));
}
