//! The classification, order and output files of a diff.

use railcheck_gallery::{Status, StoredViolation};
use serde_json::{Value, json};

use crate::{OVERLAPPING_NODES, ROW_NODES, TestDirectory, create_svg, diff_pair};

fn list_rule_ids(violations: &[StoredViolation]) -> Vec<&str> {
    violations.iter().map(|violation| violation.rule.as_str()).collect()
}

fn create_mixed_galleries() -> TestDirectory {
    let row = create_svg(&ROW_NODES, "");
    TestDirectory::with_files(&[
        ("base/a-bytes.svg", row.clone()),
        ("head/a-bytes.svg", create_svg(&ROW_NODES, "<!-- note -->")),
        ("base/b-removed.svg", row.clone()),
        ("head/c-new.SVG", create_svg(&[("new", 10, 10)], "")),
        ("base/d/moved.svg", row.clone()),
        ("head/d/moved.svg", create_svg(&[ROW_NODES[0], ROW_NODES[1], ("c", 201, 10)], "")),
        ("base/e-fixed.svg", create_svg(&OVERLAPPING_NODES, "")),
        ("head/e-fixed.svg", row.clone()),
        ("base/f-overlap.svg", row.clone()),
        ("head/f-overlap.svg", create_svg(&OVERLAPPING_NODES, "")),
        ("base/g-cut.svg", row.clone()),
        ("head/g-cut.svg", row[..90].to_owned()),
        ("base/same.svg", row.clone()),
        ("head/same.svg", row),
        ("head/notes.txt", String::new()),
    ])
}

#[test]
fn entries_are_sorted_by_severity() {
    insta::assert_snapshot!(create_mixed_galleries().write_diff());
}

#[test]
fn summary_lists_all_changes() {
    let directory = create_mixed_galleries();
    directory.write_diff();
    insta::assert_snapshot!(directory.read("out/summary.md"));
}

#[test]
fn json_has_the_documented_fields() {
    let directory = create_mixed_galleries();
    directory.write_diff();
    let json: Value = serde_json::from_str(&directory.read("out/diff.json")).unwrap();
    assert_eq!(json["version"], 1);
    let overlap = &json["entries"][1];
    assert_eq!([&overlap["name"], &overlap["status"]], ["f-overlap.svg", "changed"]);
    assert!(overlap["changed_pixels"].as_u64().unwrap() > 100);
    assert_eq!(overlap["fixed"], json!([]));
    let moved = json!([{"kind": "node", "id": "b", "bbox": [165.0, 25.0, 40.0, 20.0], "dx": 65.0, "dy": 15.0}]);
    assert_eq!(overlap["moved"], moved);
    let violation = &overlap["appeared"][0];
    assert_eq!(
        [&violation["rule"], &violation["layer"], &violation["severity"]],
        ["node-overlap", "render", "error"]
    );
    assert_eq!(violation["elements"], json!(["b", "c"]));
}

#[test]
fn a_violation_that_only_moved_is_neither_new_nor_fixed() {
    let change = diff_pair(
        &create_svg(&OVERLAPPING_NODES, ""),
        &create_svg(&OVERLAPPING_NODES.map(|(id, x, y)| (id, x, y + 50)), ""),
    );
    assert_eq!((change.appeared, change.fixed), (vec![], vec![]));
}

#[test]
fn the_same_rule_on_other_elements_is_new() {
    let change = diff_pair(
        &create_svg(&OVERLAPPING_NODES, ""),
        &create_svg(&[ROW_NODES[0], ("b", 45, 25), ROW_NODES[2]], ""),
    );
    assert_eq!(change.appeared[0].elements, ["a", "b"]);
    assert_eq!(change.fixed[0].elements, ["b", "c"]);
}

#[test]
fn added_svg_has_new_violations_and_removed_svg_fixes_none() {
    let overlap = create_svg(&OVERLAPPING_NODES, "");
    let diff = TestDirectory::with_files(&[
        ("base/old.svg", &overlap.replace("</text>", "2</text>")),
        ("head/new.svg", &overlap),
    ])
    .write_diff();
    let [new, old] = &diff.entries[..] else { panic!("{diff}") };
    assert_eq!((new.status, list_rule_ids(&new.appeared)), (Status::Added, vec!["node-overlap"]));
    assert_eq!((old.status, old.fixed.len(), old.changed_pixels), (Status::Removed, 0, 300 * 200));
}

#[test]
fn an_unreadable_side_is_a_regression_or_a_fix() {
    let regression = diff_pair(&create_svg(&ROW_NODES, ""), "<svg");
    assert_eq!(
        (list_rule_ids(&regression.appeared), regression.count_new_errors()),
        (vec!["unreadable"], 1)
    );
    assert!(regression.error.unwrap().starts_with("not a readable SVG: 1:"));
    let fixed = diff_pair("", &create_svg(&ROW_NODES, ""));
    assert_eq!((list_rule_ids(&fixed.fixed), fixed.count_new_errors()), (vec!["unreadable"], 0));
}

#[test]
fn invisible_change_has_a_text_diff() {
    let minified = |note: &str| create_svg(&ROW_NODES, note).replace('\n', "");
    let directory = TestDirectory::with_files(&[
        ("base/x.svg", minified("")),
        ("head/x.svg", minified("<!-- hello -->")),
    ]);
    let change = &directory.write_diff().entries[0];
    assert_eq!((change.visible, change.changed_pixels), (false, 0));
    assert!(
        directory
            .read("out/index.html")
            .contains(r#"<span class="insert">+ &lt;!-- hello --&gt;</span>"#)
    );
}

#[test]
fn a_change_in_the_dark_scheme_alone_is_visible() {
    let dot = |dark: &str| {
        let dot =
            format!(r#"<rect y="99" width="3" height="2" style="fill:light-dark(red,{dark})"/>"#);
        create_svg(&ROW_NODES, &dot).replace("<svg ", r#"<svg style="color-scheme:light dark" "#)
    };
    let change = diff_pair(&dot("blue"), &dot("green"));
    assert_eq!((change.changed_pixels, change.regions), (6, vec![[0.0, 99.0, 3.0, 2.0]]));
}

#[test]
fn change_of_characters_missing_from_bundled_fonts_is_visible() {
    let text =
        |content: &str| create_svg(&ROW_NODES, &format!(r#"<text x="9" y="99">{content}</text>"#));
    let change = diff_pair(&text("比对"), &text("质控"));
    assert_eq!((change.visible, change.changed_pixels, change.regions.len()), (true, 32 * 16, 1));
}

#[test]
fn missing_or_empty_directory_is_an_error() {
    let missing =
        TestDirectory::with_files(&[("head/x.svg", "")]).try_diff().unwrap_err().to_string();
    assert!(missing.contains("base: No such file"), "{missing}");
    let empty = TestDirectory::with_files(&[("base/x.svg", ""), ("head/x.txt", "")])
        .try_diff()
        .unwrap_err();
    assert!(empty.to_string().contains("head: no SVG"), "{empty}");
}

#[test]
fn identical_galleries_remove_the_previous_report() {
    let directory = TestDirectory::with_files(&[
        ("base/x.svg", "1"),
        ("head/x.svg", "2"),
        ("out/user.txt", "user"),
    ]);
    directory.write_diff();
    assert_eq!(directory.join("out").read_dir().unwrap().count(), 4);
    std::fs::write(directory.join("head/x.svg"), "1").unwrap();
    assert_eq!(directory.write_diff().identical_count, 1);
    assert_eq!(directory.join("out").read_dir().unwrap().count(), 1);
}

#[rstest::rstest]
fn user_page_is_neither_replaced_nor_removed(#[values("1", "2")] head: &str) {
    let directory = TestDirectory::with_files(&[
        ("base/x.svg", "1"),
        ("head/x.svg", head),
        ("out/index.html", "user"),
    ]);
    let written = directory.try_diff().unwrap().write(&directory.join("out"), None);
    assert_eq!(written.is_err(), head == "2");
    assert_eq!(directory.read("out/index.html"), "user");
}

#[test]
fn names_and_labels_are_escaped() {
    let head = create_svg(&ROW_NODES, "").replace(">a</text>", ">&lt;marquee&gt;`[a](b)</text>");
    let [base_name, head_name] =
        ["base", "head"].map(|side| format!("{side}/\"><marquee>\n# @team.svg"));
    let directory =
        TestDirectory::with_files(&[(&base_name, create_svg(&ROW_NODES, "")), (&head_name, head)]);
    assert!(!directory.write_diff().to_string().contains("\n#"));
    assert!(!directory.read("out/index.html").contains("<marquee"));
    let summary = directory.read("out/summary.md");
    assert!(
        ["<marquee", "\n# ", "@team", "[a]"].iter().all(|markup| !summary.contains(markup)),
        "{summary}"
    );
}

#[test]
fn the_summary_fits_a_github_comment() {
    let names: Vec<_> = (0..210).map(|i| format!("head/{i}{}.svg", "<".repeat(200))).collect();
    let files: Vec<_> =
        names.iter().map(|name| (name.as_str(), "")).chain([("base/x.svg", "-")]).collect();
    let directory = TestDirectory::with_files(&files);
    directory.write_diff();
    let summary = directory.read("out/summary.md");
    let listed_count = summary.lines().filter(|line| line.starts_with("- <code>")).count();
    assert!((50_000..65_536).contains(&summary.len()), "{}", summary.len());
    assert!(summary.contains(&format!("and {} more", 211 - listed_count)));
}

#[test]
fn large_image_is_downscaled_and_reported_at_full_size() {
    let svg = |fill| {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="8000" height="8000">
            <path d="M0 0h40v20H0ZM7990 7990h10v10h-10Z" fill="{fill}"/></svg>"#
        )
    };
    let change = diff_pair(&svg("red"), &svg("blue"));
    assert_eq!(
        (change.changed_pixels, change.regions),
        (900, vec![[0.0, 0.0, 40.0, 20.0], [7990.0, 7990.0, 10.0, 10.0]])
    );
}

#[rstest::rstest]
#[case::short(9, false)]
#[case::long(3_000, true)]
fn text_diff_starts_at_the_first_difference_and_reports_truncation(
    #[case] after: usize,
    #[case] is_truncated: bool,
) {
    let svg = |word: &str| {
        let [before, after] = [5_000, after].map(|lines| "<g/>\n".repeat(lines));
        create_svg(&ROW_NODES, &format!("{before}<!-- {word} -->\n{after}"))
    };
    let directory =
        TestDirectory::with_files(&[("base/x.svg", svg("old")), ("head/x.svg", svg("new"))]);
    directory.write_diff();
    let page = directory.read("out/index.html");
    assert!(page.contains("+ &lt;!-- new") && page.contains("- &lt;!-- old"));
    assert_eq!(page.contains("the rest is not shown"), is_truncated);
}

#[test]
fn large_review_has_a_script_for_each_entry_and_removes_only_those() {
    let names: Vec<_> = (0..301).map(|index| format!("head/{index}.svg")).collect();
    let mut files: Vec<_> = names.iter().map(|name| (name.as_str(), "")).collect();
    files.extend([("base/0.svg", "-"), ("out/railcheck-entries/user.js", "user")]);
    let directory = TestDirectory::with_files(&files);
    let count_scripts = || directory.join("out/railcheck-entries").read_dir().unwrap().count();
    directory.write_diff();
    assert_eq!(count_scripts(), 302);
    std::fs::remove_file(directory.join("head/300.svg")).unwrap();
    directory.write_diff();
    assert_eq!(count_scripts(), 1);
}
