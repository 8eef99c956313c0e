use itertools::Itertools;
use kurbo::Rect;
use railcheck_diagram::{Diagram, Limitation};
use serde_json::{Value, json};

use super::*;
use crate::check_result::SkippedRule;
use crate::{Layer, Need, Violation};

fn create_violation(rule: &'static str, elements: &[&str], x: f64) -> Violation {
    Violation {
        rule,
        layer: Layer::Render,
        severity: Severity::Error,
        message: "it is wrong".to_owned(),
        elements: elements.iter().map(ToString::to_string).collect(),
        bbox: Rect::new(x, 20.0, x + 40.0, 32.0),
        amount: None,
        source_line: None,
        occurrences: Vec::new(),
    }
}

fn create_file_report(path: &str, violations: Vec<Violation>) -> FileReport {
    let result = CheckResult { violations, ..CheckResult::default() };
    FileReport { path: path.to_owned(), result, ..FileReport::default() }
}

fn create_report() -> Report {
    let error = create_violation("section-overlap", &["align", "qc"], 10.0);
    let (severity, source_line) = (Severity::Warning, Some(7));
    let warning = Violation {
        severity,
        source_line,
        amount: Some(2.5),
        ..create_violation("custom", &[], 0.0)
    };
    let mut map = create_file_report("maps/a b.mmd", vec![error, warning]);
    map.result.skipped.push(SkippedRule { rule: "low-contrast", need: Need::Paint });
    let error = Some("cut.svg:3:9: error: it ends early".to_owned());
    Report {
        files: vec![
            map,
            FileReport { error, ..create_file_report("cut.svg", vec![]) },
            create_file_report("ok.svg", vec![]),
        ],
        unchecked: vec![UncheckedInput {
            path: "README.md".to_owned(),
            line: Some(4),
            reason: UncheckedReason::DiagramSource,
        }],
        is_strict: false,
    }
}

#[test]
fn each_format_matches_its_snapshot() {
    let report = create_report();
    insta::assert_snapshot!(
        [report.to_text(), report.to_github_commands(), report.to_junit(), report.to_json()]
            .join("\n")
    );
}

#[test]
fn sarif_locates_results_and_failures() {
    let log: Value = serde_json::from_str(&create_report().to_sarif()).unwrap();
    let run = &log["runs"][0];
    let region = json!({"startLine": 7, "startColumn": 1, "endLine": 7, "endColumn": 1});
    let location = json!({"artifactLocation": {"uri": "maps/a%20b.mmd"}, "region": region});
    assert_eq!(run["results"][1]["locations"][0]["physicalLocation"], location);
    assert_eq!(run["results"][1]["level"], "warning");
    assert_eq!(run["tool"]["driver"]["rules"][1]["id"], run["results"][0]["ruleId"]);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    let notes = &run["invocations"][0]["toolExecutionNotifications"];
    assert_eq!(notes[0]["locations"][0]["physicalLocation"]["region"]["startLine"], 3);
    assert_eq!(notes[1]["level"], "note");
}

#[test]
fn user_text_is_escaped_in_each_format() {
    const SPECIAL_CHARS: &str = "a,b:%0A\n::error::x\r\u{1b}[2J\0\u{ffff}</failure>\"&]]>[a](b){0}";
    let violation = Violation {
        message: SPECIAL_CHARS.to_owned(),
        ..create_violation("custom", &[SPECIAL_CHARS], 0.0)
    };
    let files = vec![create_file_report(SPECIAL_CHARS, vec![violation])];
    let report = Report { files, ..Report::default() };
    for text in [report.to_text(), report.to_github_commands()] {
        assert_eq!(text.matches(char::is_control).collect::<String>(), "\n\n", "{text}");
    }
    assert!(
        report
            .to_github_commands()
            .starts_with("::error file=a%2Cb%3A%250A%0A%3A%3Aerror%3A%3Ax%0D")
    );
    let junit = report.to_junit();
    let xml = roxmltree::Document::parse(&junit).unwrap();
    let failure = xml.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.text().unwrap().contains("</failure>\"&]]>"));
    let parsed: Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(parsed["files"][0]["violations"][0]["message"], SPECIAL_CHARS);
    let parsed: Value = serde_json::from_str(&report.to_sarif()).unwrap();
    let text = parsed["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"\[a\](b){{0}}"), "{text}");
}

/// Applies a baseline of `recorded` to `current`, and returns the rule and x of each remaining
/// violation.
fn apply_baseline(recorded: Vec<Violation>, current: Vec<Violation>) -> Vec<String> {
    let (mut baseline, mut current) = (Baseline::default(), create_file_report("a.svg", current));
    baseline.record("a.svg", &create_file_report("a.svg", recorded));
    Baseline::parse(&baseline.to_json()).unwrap().apply("a.svg", &mut current);
    current
        .result
        .violations
        .iter()
        .map(|violation| format!("{} {}", violation.rule, violation.bbox.x0))
        .collect()
}

#[test]
fn baseline_matches_by_rule_and_elements() {
    let create_recorded = || vec![create_violation("custom", &["a", "b"], 0.0)];
    assert!(
        apply_baseline(create_recorded(), vec![create_violation("custom", &["b", "a"], 900.0)])
            .is_empty()
    );
    assert_eq!(
        apply_baseline(create_recorded(), vec![create_violation("custom", &["a"], 0.0)]),
        ["custom 0", "stale-baseline 0"]
    );
    assert_eq!(
        apply_baseline(create_recorded(), vec![create_violation("other", &["a", "b"], 0.0)]).len(),
        2
    );
    let duplicates = vec![
        create_violation("custom", &["a", "b"], 70.0),
        create_violation("custom", &["a", "b"], 3.0),
    ];
    assert_eq!(apply_baseline(create_recorded(), duplicates), ["custom 70"]);
}

#[test]
fn violation_without_elements_matches_within_the_maximum_distance() {
    let create_violation_at = |x| vec![create_violation("custom", &[], x)];
    assert!(apply_baseline(create_violation_at(0.0), create_violation_at(50.0)).is_empty());
    assert_eq!(
        apply_baseline(create_violation_at(0.0), create_violation_at(51.0)),
        ["custom 51", "stale-baseline 0"]
    );
}

#[test]
fn recording_keeps_entries_of_unreadable_files_and_drops_those_of_passing_files() {
    let mut baseline = Baseline::default();
    baseline
        .record("a.svg", &create_file_report("a.svg", vec![create_violation("custom", &[], 0.0)]));
    let mut unreadable = FileReport { error: Some("cut off".to_owned()), ..FileReport::default() };
    baseline.record("a.svg", &unreadable);
    baseline.apply("a.svg", &mut unreadable);
    assert_eq!((baseline.files().count(), unreadable.result.violations.len()), (1, 0));
    baseline.record("a.svg", &FileReport::default());
    assert_eq!(baseline, Baseline::default());
}

#[test]
fn sarif_describes_every_rule_and_gives_each_result_its_own_fingerprint() {
    let ids = crate::RULES.iter().map(|rule| rule.id).chain(["stale-baseline", "custom", "custom"]);
    let violations = ids.map(|id| create_violation(id, &[], 0.0)).collect();
    let files = vec![create_file_report("a.svg", violations)];
    let log: Value =
        serde_json::from_str(&Report { files, ..Report::default() }.to_sarif()).unwrap();
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!(rules.len(), crate::RULES.len() + 2);
    for rule in rules {
        let lengths = ["shortDescription", "fullDescription", "help"]
            .map(|key| rule[key]["text"].as_str().unwrap().chars().count());
        assert!(!lengths.contains(&0) && lengths[0].max(lengths[1]) <= 1000, "{rule}");
    }
    let results = log["runs"][0]["results"].as_array().unwrap().iter();
    let mut fingerprints =
        results.map(|result| &result["partialFingerprints"]["primaryLocationLineHash"]);
    assert!(fingerprints.all_unique());
}

#[test]
fn number_of_notes_is_independent_of_the_number_of_files() {
    let create_file = |index: usize| {
        let mut diagram = Diagram::default();
        diagram.limitations.insert(Limitation::MissingFont(format!("Font {index}")));
        let mut file = create_file_report(&format!("{index}.svg"), vec![]);
        let rule = crate::RULES[index % 9].id;
        file.result.skipped.push(SkippedRule { rule, need: Need::Roles });
        FileReport { coverage: Some(Coverage::new(CheckedInput::Svg, &diagram)), ..file }
    };
    let text = Report { files: (0..300).map(create_file).collect(), ..Report::default() }.to_text();
    assert_eq!(text.lines().count(), 4, "{text}");
    assert!(text.contains("0.svg and 299 more files: font `Font 0`"), "{text}");
    assert!(text.contains("Coverage: 300 no roles; 0 nodes, 0 edges, 0 texts"), "{text}");
}

#[test]
fn baseline_suppresses_the_recorded_occurrences_of_a_group() {
    let create_member = |index: u8| create_violation("custom", &[&index.to_string()], index.into());
    let create_group = |count| {
        vec![Violation { occurrences: (0..count).map(create_member).collect(), ..create_member(0) }]
    };
    assert!(apply_baseline((0..2).map(create_member).collect(), create_group(2)).is_empty());
    assert_eq!(apply_baseline(create_group(2), create_group(3)), ["custom 2"]);
    assert_eq!(apply_baseline(create_group(2), create_group(5)), ["custom 2"]);
    assert_eq!(apply_baseline(create_group(3), create_group(2)), ["stale-baseline 2"]);
}

#[test]
fn baseline_never_accepts_an_incomplete_check() {
    let create_violations = || vec![create_violation("incomplete-check", &["clipped"], 0.0)];
    assert_eq!(apply_baseline(create_violations(), create_violations()), ["incomplete-check 0"]);
}

#[test]
fn entry_of_another_version_matches_by_box_and_is_not_stale_in_an_svg() {
    let text = r#"{"version": 1, "files": {"a": [
        {"rule": "label-overlap", "layer": "render", "elements": ["API"], "bbox": [0, 20, 40, 12]},
        {"rule": "clipped", "layer": "render", "elements": ["shape"], "bbox": [0, 20, 900, 12]}]}}"#;
    let apply_to_input = |input| {
        let renamed = [0.0, 300.0].map(|x| create_violation("label-hidden", &["api"], x));
        let coverage = Some(Coverage::new(input, &Diagram::default()));
        let mut file = FileReport { coverage, ..create_file_report("a", renamed.into()) };
        Baseline::parse(text).unwrap().apply("a", &mut file);
        (file.baselined, file.outdated_entry_count, file.result.violations.len())
    };
    assert_eq!(apply_to_input(CheckedInput::Svg), (1, 1, 1));
    assert_eq!(apply_to_input(CheckedInput::Layout), (0, 0, 4));
}
