//! Files that a release read or wrote open without loss. `tests/released/README.md` describes them.

use std::fs;
use std::path::Path;
use std::process::Command;

use railcheck::oracle::import::json::read_layout;
use serde_json::Value;
use tempfile::TempDir;

const PROJECT_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/0.1.0");

/// Returns a temporary copy of the released project.
fn copy_project() -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    let source = Path::new(PROJECT_DIRECTORY).join(".");
    assert!(Command::new("cp").arg("-R").arg(source).arg(copy.path()).status().unwrap().success());
    copy
}

/// Runs `railcheck ARGUMENTS` in `directory`, asserts its exit status, and returns its standard output.
fn run_expecting(directory: &Path, arguments: &[&str], expected_status: i32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_railcheck"));
    let output = command.current_dir(directory).args(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(expected_status), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Returns the report of each file under `diagrams/`.
fn check_diagrams(flags: &[&str], expected_status: i32) -> Vec<Value> {
    let arguments = [&["check", "diagrams", "--format", "json"], flags].concat();
    let stdout = run_expecting(Path::new(PROJECT_DIRECTORY), &arguments, expected_status);
    let report: Value = serde_json::from_str(&stdout).unwrap();
    report["files"].as_array().unwrap().clone()
}

fn has_violation(files: &[Value], path: &str, rule: &str) -> bool {
    let violations = |file: &Value| file["violations"].as_array().unwrap().clone();
    let matching_files = files.iter().filter(|file| file["path"] == path);
    matching_files.flat_map(violations).any(|violation| violation["rule"] == rule)
}

#[test]
fn config_tolerances_and_ignore_patterns_apply() {
    let configured = check_diagrams(&["--no-baseline"], 1);
    let unconfigured = check_diagrams(&["--no-baseline", "--no-config"], 1);
    assert!(has_violation(&configured, "diagrams/clipped.svg", "clipped"));
    for (path, rule) in [
        ("diagrams/overlap.json", "section-overlap"),
        ("diagrams/old/clipped.svg", "clipped"),
        ("diagrams/vendor/clipped.svg", "clipped"),
    ] {
        assert!(has_violation(&unconfigured, path, rule), "{path}");
        assert!(!has_violation(&configured, path, rule), "{path}");
    }
}

#[test]
fn baseline_suppresses_every_recorded_violation() {
    let files = check_diagrams(&[], 0);
    let baselined_count: u64 = files.iter().map(|file| file["baselined"].as_u64().unwrap()).sum();
    assert_eq!(baselined_count, 5);
}

#[test]
fn layout_json_keeps_every_element() {
    let text = fs::read_to_string(Path::new(PROJECT_DIRECTORY).join("diagrams/main.json")).unwrap();
    let model = read_layout(&text).unwrap().unwrap().model;
    let node_ids: Vec<_> = model.nodes.iter().map(|node| node.id.as_str()).collect();
    assert_eq!(node_ids, ["reads", "trim", "align", "call", "count"]);
    let counts = [model.groups.len(), model.lines.len(), model.ports.len(), model.edges.len()];
    assert_eq!(counts, [2, 2, 2, 6]);
    assert!(model.edges.iter().all(|edge| edge.route.is_some() && edge.line.is_some()));
}

#[test]
fn gallery_is_rebuilt_from_its_config_and_build_record() {
    let project = copy_project();
    run_expecting(project.path(), &["gallery", "build", "--out-dir", "built"], 0);
    let built = project.path().join("built");
    assert!(!built.join("removed.svg").exists());
    assert!(built.join("print/main.svg").exists());
    let index = fs::read_to_string(built.join("index.html")).unwrap();
    assert!(index.contains("For print") && index.contains("Figure 1"));
}

#[test]
fn built_gallery_is_a_side_of_a_diff() {
    let project = copy_project();
    run_expecting(project.path(), &["gallery", "build", "--out-dir", "head"], 0);
    run_expecting(project.path(), &["gallery", "diff", "built", "head", "review"], 1);
    let text = fs::read_to_string(project.path().join("review/diff.json")).unwrap();
    let diff: Value = serde_json::from_str(&text).unwrap();
    let entries = diff["entries"].as_array().unwrap();
    let removed = entries.iter().filter(|entry| entry["status"] == "removed");
    assert_eq!(removed.map(|entry| &entry["name"]).collect::<Vec<_>>(), ["removed.svg"]);
}
