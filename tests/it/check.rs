//! `check`, `validate` and `validate-svg`, with configs and baselines.

use std::fs;
use std::path::Path;

use rstest::rstest;
use serde_json::Value;
use tempfile::TempDir;

use super::{CommandOutput, run_railcheck};

pub const MAP: &str =
    "%%metro line: rna | RNA | #e63946\ngraph LR\n  trim[Trim] -->|rna| align[Align]\n";

/// Returns a layout of two nodes 60 px wide, the second `x` px to the right of the first.
pub fn build_layout_json(x: u32) -> String {
    format!(
        r#"{{"format": "railcheck-layout", "version": 1,
            "nodes": [{{"id": "a", "box": [0, 0, 60, 30]}}, {{"id": "b", "box": [{x}, 5, 60, 30]}}]}}"#
    )
}

pub struct TestRepository(TempDir);

impl TestRepository {
    /// Creates `docs/bad.json`, with a `node-overlap` 20 px deep, and the clean `good.json`.
    pub fn new() -> Self {
        let repository = Self(TempDir::new().unwrap());
        repository
            .write_file("docs/bad.json", &build_layout_json(40))
            .write_file("good.json", &build_layout_json(100));
        repository
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write_file(&self, name: &str, text: &str) -> &Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn run_command(&self, arguments: &str) -> CommandOutput {
        run_railcheck(&self.0, &arguments.split(' ').collect::<Vec<_>>())
    }

    /// Runs `check` and returns its JSON report.
    pub fn read_report(&self, arguments: &str) -> Value {
        let output = self.run_command(&format!("check --format json {arguments}"));
        serde_json::from_str(&output.stdout).expect(&output.stderr)
    }

    /// Runs `check` and returns the exit status, then each file with the rules and severities of its violations.
    pub fn run_check(&self, arguments: &str) -> String {
        let output = self.run_command(&format!("check --format json {arguments}"));
        let report: Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
        let mut parts = vec![output.exit_code.to_string()];
        for file in report["files"].as_array().unwrap() {
            parts.push(file["path"].to_string());
            parts.extend(file["error"].as_str().map(|_| "unreadable".to_owned()));
            let violations = file["violations"].as_array().unwrap().iter();
            parts.extend(
                violations
                    .map(|violation| format!("{}:{}", violation["rule"], violation["severity"])),
            );
        }
        parts.join(" ").replace('"', "")
    }
}

const DEFAULT_SUMMARY: &str = "1 docs/bad.json node-overlap:error good.json";

#[test]
fn directory_traversal_selects_only_diagrams() {
    let repository = TestRepository::new();
    repository
        .write_file(".gitignore", "build/\n")
        .write_file("build/old.json", &build_layout_json(40));
    repository
        .write_file("package.json", "{}")
        .write_file("tsconfig.json", "// no\n{")
        .write_file("a.txt", "<svg");
    fs::write(repository.0.path().join("utf16.json"), b"\xff\xfe{\0}\0").unwrap();
    assert_eq!(repository.run_check("."), DEFAULT_SUMMARY);
    assert_eq!(repository.run_check("docs ./docs/bad.json good.json"), DEFAULT_SUMMARY);
    assert_eq!(repository.run_check("build/old.json"), "1 build/old.json node-overlap:error");
}

#[test]
fn gitignore_above_the_repository_root_does_not_apply() {
    let repository = TestRepository::new();
    repository.write_file(".gitignore", "bad.json\n");
    assert_eq!(repository.run_check("."), "0 good.json");
    assert_eq!(
        repository.write_file("docs/.git/HEAD", "").run_check("docs"),
        "1 docs/bad.json node-overlap:error"
    );
}

#[test]
fn skipped_files_are_reported_in_notes() {
    let repository = TestRepository::new();
    repository.write_file("talk.mmd", "---\ntitle: Talk\n---\nsequenceDiagram\n  A->>B: hi\n");
    let output = repository
        .write_file("railcheck.toml", "[[ignore]]\npaths = ['docs/']")
        .run_command("check .");
    let notes = "note: the config ignores 1 of 3 files\n";
    assert_eq!((output.exit_code, output.stderr.as_str()), (0, notes));
    assert!(output.stdout.contains("note: talk.mmd: 1 diagram source not checked"), "{output:?}");
}

#[test]
fn source_warning_appears_in_every_report_format() {
    let repository = TestRepository::new();
    repository.write_file("a.mmd", &format!("{MAP}%%metro titel: A\n"));
    assert_eq!(repository.run_check("a.mmd --strict"), "1 a.mmd map-source:warning");
    let annotation = "::warning file=a.mmd,line=4,title=map-source::unknown directive `titel`; did";
    assert!(repository.run_command("check a.mmd --format github").stdout.starts_with(annotation));
    let output = repository.run_command("check a.mmd");
    assert_eq!(output.stdout, "Checked 1 file: 0 errors, 1 warning\n");
    assert!(output.stderr.starts_with("a.mmd:4:9: warning: unknown directive"), "{output:?}");
}

#[rstest]
fn annotation_does_not_overwrite_a_user_file(#[values("docs/img", "away")] directory: &str) {
    let (repository, user_file) = (TestRepository::new(), format!("{directory}/bad.svg"));
    let output = repository
        .write_file(&user_file, "<svg/>")
        .run_command(&format!("check docs --annotate {directory}"));
    assert!(
        output.exit_code == 2 && output.stderr.contains("would overwrite this file"),
        "{output:?}"
    );
    assert_eq!(repository.read_file(&user_file), "<svg/>");
}

#[test]
fn malformed_file_does_not_abort_the_batch() {
    let repository = TestRepository::new();
    repository
        .write_file("cut.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\">\n<g")
        .write_file("z.mmd", MAP);
    assert_eq!(
        repository.run_check("."),
        "2 cut.svg unreadable docs/bad.json node-overlap:error good.json z.mmd"
    );
    assert!(repository.run_command("check .").stderr.starts_with("cut.svg:"));
}

#[rstest]
#[case("check empty", "empty: error: no map, SVG or layout to check")]
#[case("check empty/package.json", "empty/package.json:1:1: error: not a layout")]
#[case("check cut.json", "cut.json:2:1: error: EOF")]
#[case("check nowhere.svg", "nowhere.svg: error: cannot read file")]
#[case("check good.json --baseline none.json", "none.json: error: cannot read file")]
#[case("check good.json --baseline cut.json --update-baseline", "cut.json:2:1: error")]
fn invalid_input_exits_with_2(#[case] arguments: &str, #[case] expected: &str) {
    let repository = TestRepository::new();
    let output = repository
        .write_file("empty/package.json", "{}")
        .write_file("cut.json", "{\n ")
        .run_command(arguments);
    assert!(output.exit_code == 2 && output.stderr.starts_with(expected), "{output:?}");
}

#[test]
fn skipped_rules_are_reported() {
    let repository = TestRepository::new();
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 50 50"><rect x="9" y="9" width="9" height="9"/></svg>"#;
    let output = repository.write_file("a.svg", svg).run_command("check a.svg");
    let note = output.stdout.lines().find(|line| line.starts_with("note: a.svg: skipped"));
    assert!(output.exit_code == 0 && note.unwrap().contains("marker-cross"), "{output:?}");
}

#[rstest]
#[case("[rules]\nnode-overlap = 'warning'", "0 docs/bad.json node-overlap:warning good.json")]
#[case("\u{feff}version = 1\r\n[rules]\r\nnode-overlap = 'off'\r\n", "0 docs/bad.json good.json")]
#[case("[tolerances]\nnode-overlap = 21", "0 docs/bad.json good.json")]
#[case("[tolerances]\nnode-overlap = 2.5", DEFAULT_SUMMARY)]
#[case("[[ignore]]\npaths = ['docs/']", "0 good.json")]
#[case(
    "[[ignore]]\npaths = ['./docs/*.json']\nrules = ['node-overlap']",
    "0 docs/bad.json good.json"
)]
#[case("[[ignore]]\npaths = ['docs/**']\nrules = ['clipped']", DEFAULT_SUMMARY)]
#[case("[[ignore]]\npaths = ['*.json', '!bad.json']", "1 docs/bad.json node-overlap:error")]
fn config_changes_the_result(#[case] config: &str, #[case] expected: &str) {
    let repository = TestRepository::new();
    assert_eq!(repository.write_file("railcheck.toml", config).run_check("."), expected);
    assert_eq!(repository.run_check(". --no-config"), DEFAULT_SUMMARY);
    assert_eq!(
        run_railcheck(repository.0.path().join("docs"), &["check", "bad.json"])
            .exit_code
            .to_string(),
        expected[..1]
    );
}

#[test]
fn nearest_config_applies_and_strict_fails_on_warnings() {
    let repository = TestRepository::new();
    repository.write_file("railcheck.toml", "rules.node-overlap = 'off'");
    repository.write_file("docs/railcheck.toml", "rules.node-overlap = 'warning'");
    assert_eq!(repository.run_check("docs --strict"), "1 docs/bad.json node-overlap:warning");
    assert_eq!(repository.run_check("docs --strict --config railcheck.toml"), "0 docs/bad.json");
}

#[rstest]
#[case("[rules]\nnode-overlpa = 'off'", ":2:1:", "did you mean `node-overlap`?")]
#[case("[rule]", ":1:2:", "did you mean `rules`?")]
#[case("[rules]\nclipped = 'warn'", ":2:11:", "did you mean `warning`?")]
#[case("[tolerances]\nmerged-gaps = 1", ":2:1:", "did you mean `merged-gap`?")]
#[case("[tolerances]\nmerged-gap = nan", ":2:1:", "finite")]
#[case("[[ignore]]\npaths = ['a']\nrules = ['cliped']", ":3:10:", "did you mean `clipped`?")]
#[case("[[ignore]]\npath = ['a']", ":2:1:", "did you mean `paths`?")]
#[case("[[ignore]]\npaths = ['{a']", ":2:10:", "glob")]
#[case("[limits]\ncrosings = { max = 1 }", ":2:1:", "did you mean `crossings`?")]
#[case("[limits]\ncrossings = 5", ":2:13:", "such as `{ max = 5 }`")]
#[case("[limits]\nbends = { min = 2, max = 1 }", ":2:1:", "must not exceed")]
#[case("rules.incomplete-check = 'off'", ":1:7:", "unknown rule")]
#[case("[[roles]]\nnode = 'g['", ":2:8:", "CSS selector")]
#[case("[[roles]]\nnodes = 'g'", ":2:1:", "did you mean `node`?")]
#[case("version = 2", ":1:11:", "expected version 1")]
fn invalid_config_is_rejected_with_a_location(
    #[case] config: &str,
    #[case] location: &str,
    #[case] expected: &str,
) {
    let output = TestRepository::new().write_file("railcheck.toml", config).run_command("check .");
    let has_location = output.stderr.starts_with(&format!("railcheck.toml{location}"));
    assert!(
        output.exit_code == 2 && has_location && output.stderr.contains(expected),
        "{output:?}"
    );
}

#[test]
fn baseline_matches_a_moved_violation_and_fails_when_stale() {
    const BASELINED_SUMMARY: &str = "0 docs/bad.json good.json";
    let repository = TestRepository::new();
    assert_eq!(
        repository.write_file("railcheck.toml", "").run_check(". --update-baseline"),
        BASELINED_SUMMARY
    );
    assert_eq!(
        repository.write_file("docs/bad.json", &build_layout_json(45)).run_check("."),
        BASELINED_SUMMARY
    );
    assert_eq!(run_railcheck(repository.0.path().join("docs"), &["check", "."]).exit_code, 0);
    assert_eq!(repository.run_check(". --no-baseline"), DEFAULT_SUMMARY);

    assert_eq!(
        repository.write_file("new.json", &build_layout_json(40)).run_check("new.json"),
        "1 new.json node-overlap:error"
    );
    assert_eq!(repository.run_check("new.json --update-baseline"), "0 new.json");
    assert_eq!(
        repository.run_check("docs"),
        "0 docs/bad.json",
        "an update keeps other files' entries"
    );

    repository.write_file("docs/bad.json", &build_layout_json(100));
    fs::remove_file(repository.0.path().join("new.json")).unwrap();
    let stale = "1 docs/bad.json stale-baseline:error good.json new.json stale-baseline:error";
    assert_eq!(repository.run_check("."), stale);
    assert_eq!(repository.run_check(". --update-baseline"), BASELINED_SUMMARY);
    assert!(!repository.read_file("railcheck-baseline.json").contains("node-overlap"));
}

#[test]
fn annotation_paths_are_unique_and_exclude_inputs() {
    let repository = TestRepository::new();
    repository.write_file("docs/bad.mmd", MAP);
    let first = repository.run_check(". --annotate out");
    assert!(repository.read_file("out/docs/bad.svg").contains("node-overlap"));
    assert!(repository.read_file("out/docs/bad.2.svg").contains("Align"));
    assert_eq!(repository.run_check(". --annotate out"), first, "annotated SVGs are not inputs");

    let before = repository.read_file("out/docs/bad.svg");
    let output = repository.run_command("check out/docs/bad.svg --annotate out/docs");
    assert!(
        output.exit_code == 2 && output.stderr.contains("would overwrite this file"),
        "{output:?}"
    );
    assert_eq!(repository.read_file("out/docs/bad.svg"), before);
}

#[test]
fn map_svg_and_layout_json_pass_with_equal_metrics() {
    let repository = TestRepository::new();
    repository.write_file("a.mmd", include_str!("../../examples/topologies/diamond.mmd"));
    assert_eq!(repository.run_command("render a.mmd -o a.svg -o a.json").exit_code, 0);
    assert_eq!(repository.run_command("check a.mmd a.svg a.json").exit_code, 0);
    let text = repository.run_command("check --metrics a.mmd a.svg a.json").stdout;
    let extract_counts =
        |line: &'_ str| line.split_once(": bends ")?.1.split(", ink").next().map(str::to_owned);
    let counts: Vec<_> = text.lines().filter_map(extract_counts).collect();
    assert!(counts.len() == 3 && counts.iter().all(|count| *count == counts[0]), "{text}");
    assert!(!counts[0].starts_with('0'), "{text}");
}

#[rstest]
#[case("", "validate a.mmd --strict", 0)]
#[case("", "validate a.mmd --with-layout --strict", 0)]
#[case("%%metro colour: red", "validate a.mmd", 0)]
#[case("%%metro colour: red", "validate a.mmd --strict", 1)]
#[case("%%metro colour: red", "validate a.mmd --with-layout --strict", 1)]
#[case("a -->", "validate a.mmd", 2)]
fn validate_checks_the_source(#[case] extra: &str, #[case] arguments: &str, #[case] code: i32) {
    let output = TestRepository::new()
        .write_file("a.mmd", &format!("{MAP}{extra}\n"))
        .run_command(arguments);
    assert_eq!(output.exit_code, code, "{output:?}");
    assert_eq!(output.stdout == "Valid: 2 stations, 1 edges, 1 lines, 0 sections\n", code == 0);
}

#[rstest]
#[case("", "", [0, 0], "Valid: 2 nodes, schema version 1.0, render geometry clean")]
#[case("class=\"metro-line-", "display=\"none\" class=\"metro-line-", [0, 1], "missing-edge")]
#[case("diagram-manifest", "other", [1, 1], "no diagram manifest")]
#[case("\"regex\"", "\"glob\"", [1, 1], "violates its schema")]
#[case("\"nodes\":", "\"nodes\"", [1, 1], "violates its schema")]
#[case("</svg>", "", [2, 2], "a.svg:")]
fn validate_svg_checks_the_manifest_and_geometry(
    #[case] from: &str,
    #[case] to: &str,
    #[case] codes: [i32; 2],
    #[case] expected: &str,
) {
    let repository = TestRepository::new();
    repository.write_file("a.mmd", MAP).run_command("render a.mmd");
    repository.write_file("a.svg", &repository.read_file("a.svg").replace(from, to));
    let [manifest_only, full] = ["validate-svg a.svg", "validate-svg a.svg --geometry"]
        .map(|arguments| repository.run_command(arguments));
    assert_eq!([manifest_only.exit_code, full.exit_code], codes, "{full:?}");
    assert!(format!("{}{}", full.stdout, full.stderr).contains(expected), "{full:?}");
}

#[cfg(unix)]
#[test]
fn file_name_cannot_start_a_workflow_command() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("::error::forged.svg"), "junk").unwrap();
    let output = run_railcheck(&directory, &["check", "."]);
    assert!(output.stderr.starts_with("./::error::forged.svg:1:1"), "{output:?}");
}

#[test]
fn svg_size_limit_exceeds_map_size_limit() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["a.svg", "a.mmd"] {
        std::fs::File::create(directory.path().join(name)).unwrap().set_len(33 << 20).unwrap();
    }
    let is_read = |name| railcheck::Source::read(&directory.path().join(name)).is_ok();
    assert_eq!(["a.svg", "a.mmd"].map(is_read), [true, false]);
}
