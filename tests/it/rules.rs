//! `railcheck rules`

use std::fs;

use railcheck::oracle::Class;
use serde_json::Value;

use crate::run_railcheck;

fn list_rules_as_json() -> Vec<Value> {
    serde_json::from_str(&run_railcheck(".", &["rules", "--format", "json"]).stdout).unwrap()
}

#[test]
fn text_and_json_list_the_same_entries() {
    let (entries, text) = (list_rules_as_json(), run_railcheck(".", &["rules"]).stdout);
    assert_eq!(text.lines().count(), entries.len());
    for (line, entry) in text.lines().zip(&entries) {
        let [id, layer, severity, summary] =
            ["id", "layer", "severity", "summary"].map(|key| entry[key].as_str().unwrap());
        assert!(line.split_whitespace().take(3).eq([id, layer, severity]), "{line}");
        assert!(!summary.is_empty() && line.ends_with(summary), "{line}");
    }
}

#[test]
fn listing_includes_every_layer_and_engine_guard() {
    let entries = list_rules_as_json();
    for layer in ["guard", "route", "layout", "render"] {
        assert!(entries.iter().filter(|entry| entry["layer"] == layer).count() >= 6, "{layer}");
    }
    for guard in railcheck::layout::list_guards() {
        let entry = entries.iter().find(|entry| entry["id"] == guard.id).unwrap();
        assert!(
            entry["guards"].as_array().unwrap().iter().any(|entry| entry["phase"] == guard.phase)
        );
    }
    assert!(entries.len() >= 45);
}

#[test]
fn explains_one_rule() {
    insta::assert_snapshot!(run_railcheck(".", &["rules", "sharp-corner"]).stdout);
    insta::assert_snapshot!(
        run_railcheck(".", &["rules", "sharp-corner", "--format", "json"]).stdout
    );
}

#[test]
fn unknown_id_gets_a_suggestion() {
    let output = run_railcheck(".", &["rules", "sharp-conrer"]);
    assert_eq!((output.exit_code, output.stdout.as_str()), (2, ""));
    assert!(output.stderr.contains("did you mean `sharp-corner`?"), "{output:?}");
}

#[test]
fn generated_docs_are_up_to_date() {
    let output = run_railcheck(".", &["rules", "--docs", "docs", "--check"]);
    assert_eq!((output.exit_code, output.stderr.as_str()), (0, ""));
    assert_eq!(fs::read_dir("docs/rules").unwrap().count(), railcheck::oracle::RULES.len());
}

#[test]
fn check_mode_detects_an_edit_and_writes_nothing() {
    let directory = tempfile::tempdir().unwrap();
    assert_eq!(run_railcheck(&directory, &["rules", "--docs", "out"]).exit_code, 0);
    let svg_path = directory.path().join("out/rules/backtrack.svg");
    fs::write(&svg_path, "edited").unwrap();
    let output = run_railcheck(&directory, &["rules", "--docs", "out", "--check"]);
    assert!(output.exit_code == 1 && output.stderr.lines().count() == 1, "{output:?}");
    assert!(output.stderr.contains("backtrack.svg is out of date"), "{output:?}");
    assert_eq!(fs::read_to_string(svg_path).unwrap(), "edited");
}

#[test]
fn no_engine_guard_is_pinned() {
    let guards = railcheck::layout::list_guards();
    assert!(guards.iter().any(|guard| guard.class == Class::AlwaysOn));
    let pinned: Vec<_> = guards.iter().filter(|guard| guard.class == Class::Pinned).collect();
    assert!(pinned.is_empty(), "a pinned guard needs a fixture that triggers it: {pinned:?}");
}
