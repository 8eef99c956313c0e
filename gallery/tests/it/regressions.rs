//! Which violations are new, across renames of files and of nodes.

use railcheck_gallery::{Change, Diff, DiffOptions, Status};
use railcheck_oracle::{CheckResult, Layer, Violation};
use rstest::rstest;

use crate::{OVERLAPPING_NODES, ROW_NODES, TestDirectory, create_svg, diff_pair};

fn list_new_rules(change: &Change) -> Vec<&str> {
    change.appeared.iter().map(|violation| violation.rule.as_str()).collect()
}

fn diff_with_options(base: &str, head: &str, options: &DiffOptions) -> Change {
    let directory = TestDirectory::with_files(&[("base/x.svg", base), ("head/x.svg", head)]);
    Diff::compute(&directory.join("base"), &directory.join("head"), options)
        .unwrap()
        .entries
        .remove(0)
}

#[rstest]
#[case::unchanged(&[], false)]
#[case::edited(&[("d", 10, 90)], true)]
fn renamed_file_keeps_its_violations(
    #[case] added_nodes: &[(&str, i32, i32)],
    #[case] is_visible: bool,
) {
    let directory = TestDirectory::with_files(&[
        ("base/old.svg", create_svg(&OVERLAPPING_NODES, "")),
        ("base/removed.svg", create_svg(&[("x", 10, 10)], "")),
        ("head/moved/new.svg", create_svg(&[&OVERLAPPING_NODES, added_nodes].concat(), "")),
        ("head/added.svg", create_svg(&[("y", 10, 10)], "")),
    ]);
    let diff = directory.write_diff();
    let statuses: Vec<_> = diff.entries.iter().map(|entry| entry.status).collect();
    assert_eq!(statuses, [Status::Renamed, Status::Added, Status::Removed]);
    assert_eq!((diff.entries[0].visible, diff.entries[0].appeared.len()), (is_visible, 0));
    assert!(directory.read("out/diff.json").contains(r#""previous_name": "old.svg""#));
}

#[test]
fn renamed_node_keeps_its_violations() {
    let edge = |target| {
        format!(
            r#"<g class="edge"><title>a-&gt;{target}</title><path d="M50 20H60" fill="none" stroke="red"/></g>"#
        )
    };
    let base = create_svg(&OVERLAPPING_NODES, &edge("b"));
    let change =
        diff_pair(&base, &create_svg(&[ROW_NODES[0], ("x", 165, 1), ROW_NODES[2]], &edge("x")));
    assert_eq!(change.edits[0].sentence.to_string(), "Renamed node “b” to “x”");
    assert!(!list_new_rules(&change).contains(&"node-overlap"), "{change:?}");
    assert!(change.fixed.iter().all(|violation| violation.rule != "node-overlap"));
}

#[rstest]
#[case::slightly_larger(250, "Alignment", 0)]
#[case::edited_text(245, "Alignmenu", 0)]
#[case::three_times_as_large(290, "Alignment", 1)]
fn violation_that_grew_severalfold_is_new(
    #[case] x: i32,
    #[case] text: &str,
    #[case] expected_count: usize,
) {
    let create_clipped_text =
        |x, text| create_svg(&[], &format!(r#"</g><g><text x="{x}" y="50">{text}</text>"#));
    let change = diff_pair(&create_clipped_text(245, "Alignment"), &create_clipped_text(x, text));
    assert_eq!((change.count_new_errors(), change.fixed.len()), (expected_count, 0));
}

#[test]
fn baseline_accepts_a_new_violation() {
    let sides = [
        create_svg(&ROW_NODES, ""),
        create_svg(&OVERLAPPING_NODES, r#"<text x="-9" y="99">Cut</text>"#),
    ];
    let accept_overlap = |_: &_, mut violations: Vec<Violation>| {
        violations.retain(|violation| violation.rule != "node-overlap");
        violations
    };
    let options = DiffOptions { apply_baseline: &accept_overlap, ..DiffOptions::default() };
    assert_eq!(list_new_rules(&diff_with_options(&sides[0], &sides[1], &options)), ["clipped"]);
}

#[test]
fn lost_roles_are_a_regression_and_fix_nothing() {
    let shapes = r#"<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"><path d="M9 9H90" stroke="red"/></svg>"#;
    let directory = TestDirectory::with_files(&[
        ("base/x.svg", create_svg(&OVERLAPPING_NODES, "")),
        ("head/x.svg", shapes.into()),
    ]);
    let diff = directory.write_diff();
    let change = &diff.entries[0];
    assert_eq!((list_new_rules(change), change.fixed.len()), (vec!["coverage-lost"], 0));
    assert!(change.skipped.contains(&"node-overlap"));
    assert!(diff.to_string().contains("rules were skipped for 1 SVG"));
    for file in ["out/summary.md", "out/index.html"] {
        assert!(directory.read(file).contains("Rules that could not run"));
    }
}

#[test]
fn rule_that_stopped_early_is_a_regression_even_if_it_did_before() {
    let violations =
        vec![Violation::new_error(Violation::INCOMPLETE_RULE, Layer::Render, String::new())];
    let result = CheckResult { violations, ..CheckResult::default() };
    let options = DiffOptions { check: &|_, _, _| result.clone(), ..DiffOptions::default() };
    let change =
        diff_with_options(&create_svg(&ROW_NODES, ""), &create_svg(&ROW_NODES[..2], ""), &options);
    assert_eq!(list_new_rules(&change), ["incomplete-check"]);
}
