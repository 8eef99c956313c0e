//! `railcheck gallery`, on real maps and in real repositories.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::{CommandOutput, build_command, run_railcheck, run_to_completion};

const MAP: &str = "%%metro line: main | Main | #2db572\ngraph LR\n  a[Fetch] -->|main| b[Align]\n";

fn write_file(directory: &TempDir, name: &str, text: &str) {
    let path = directory.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn create_two_maps() -> TempDir {
    let directory = TempDir::new().unwrap();
    write_file(&directory, "maps/one.mmd", MAP);
    write_file(&directory, "maps/two.mmd", MAP);
    directory
}

fn run_gallery(directory: impl AsRef<Path>, args: &str, code: i32) -> CommandOutput {
    let run = run_railcheck(
        directory,
        &["gallery"].into_iter().chain(args.split(' ')).collect::<Vec<_>>(),
    );
    assert_eq!(run.exit_code, code, "{run:?}");
    run
}

fn read_changed_names(directory: impl AsRef<Path>) -> Vec<Value> {
    let json: Value =
        serde_json::from_slice(&fs::read(directory.as_ref().join("diff.json")).unwrap()).unwrap();
    json["entries"].as_array().unwrap().iter().map(|entry| entry["name"].clone()).collect()
}

fn run_render_diff_script(directory: &TempDir, head: &str) -> i32 {
    let mut script =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/build_render_diff"));
    script.env("RAILCHECK", env!("CARGO_BIN_EXE_railcheck")).current_dir(directory);
    run_to_completion(script.args(["base", head, "out", "--pr", "7"])).exit_code
}

#[test]
fn two_builds_are_identical_until_a_label_is_edited() {
    let directory = create_two_maps();
    run_gallery(&directory, "build maps --out-dir base", 0);
    run_gallery(&directory, "build maps --out-dir head", 0);
    let read_index = |side: &str| fs::read(directory.path().join(side).join("index.html")).unwrap();
    assert_eq!(read_index("base"), read_index("head"));
    run_gallery(&directory, "diff base head out", 0);
    assert_eq!(run_render_diff_script(&directory, "head"), 2);
    assert!(!directory.path().join("out").exists());

    write_file(&directory, "maps/two.mmd", &MAP.replace("Align", "Sort"));
    run_gallery(&directory, "build maps --out-dir head", 0);
    run_gallery(&directory, "diff base head out", 1);
    assert_eq!(read_changed_names(directory.path().join("out")), ["two.svg"]);
    run_gallery(&directory, "diff base head out --fail-on new-errors", 0);
    assert_eq!(run_render_diff_script(&directory, "head"), 0);
    assert_eq!(run_render_diff_script(&directory, "absent"), 1);
    run_gallery(&directory, "diff base absent out --fail-on never", 2);
}

#[test]
fn new_render_failure_fails_with_fail_on_new_errors() {
    let directory = create_two_maps();
    run_gallery(&directory, "build --out-dir base", 0);
    write_file(&directory, "maps/one.mmd", "graph LR\n  a -->\n");
    assert!(run_gallery(&directory, "build --out-dir head", 1).stderr.contains("maps/one.mmd:2:"));
    let run = run_gallery(&directory, "diff base head out --fail-on new-errors", 1);
    assert!(run.stdout.starts_with("changed maps/one.svg: failed, 1 new error"), "{run:?}");
    let run = run_gallery(&directory, "diff head head out", 0);
    assert!(run.stdout.starts_with("1 identical, 1 failed on both sides"), "{run:?}");
}

#[test]
fn other_diagram_type_is_skipped_unless_passed_explicitly() {
    let directory = create_two_maps();
    write_file(&directory, "maps/talk.mmd", "sequenceDiagram\n  A->>B: hi\n");
    assert!(
        run_gallery(&directory, "build --out-dir out", 0).stderr.contains("maps/talk.mmd: note")
    );
    run_gallery(&directory, "build maps/talk.mmd --out-dir out", 1);
}

#[test]
fn debug_overlay_changes_the_svg_but_not_the_violations() {
    let directory = create_two_maps();
    run_gallery(&directory, "build maps --out-dir base", 0);
    run_gallery(&directory, "build maps --out-dir head --debug", 0);
    let run = run_gallery(&directory, "diff base head out", 1);
    assert!(run.stdout.contains("2 changed, 0 identical; no new violations"), "{run:?}");
}

#[test]
fn config_is_found_from_a_subdirectory_and_its_options_are_validated() {
    let directory = create_two_maps();
    let config =
        "[[group]]\ntitle = 'Mine'\nmaps = ['maps/o*.mmd']\noptions = { title = 'Listed' }";
    write_file(&directory, "gallery/gallery.toml", config);
    run_gallery(directory.path().join("maps"), "build --out-dir ../out", 0);
    assert!(fs::read_to_string(directory.path().join("out/one.svg")).unwrap().contains(">Listed<"));
    write_file(&directory, "gallery/gallery.toml", &config.replace("{ title", "{ titel"));
    assert!(run_gallery(&directory, "build --out-dir out", 2).stderr.contains("titel"));
}

#[test]
fn ignored_rule_is_not_a_new_error() {
    let directory = create_two_maps();
    run_gallery(&directory, "build maps --out-dir base", 0);
    run_gallery(&directory, "build maps --out-dir head", 0);
    let svg = fs::read_to_string(directory.path().join("head/one.svg")).unwrap();
    write_file(
        &directory,
        "head/one.svg",
        &svg.replace("</svg>", "<text x='-9' y='9'>Cut</text></svg>"),
    );
    assert!(
        run_gallery(&directory, "diff base head out --fail-on new-errors", 1)
            .stdout
            .contains("clipped")
    );
    write_file(
        &directory,
        "railcheck.toml",
        "[[ignore]]\npaths = ['maps/one.mmd']\nrules = ['clipped']",
    );
    run_gallery(&directory, "diff base head out --fail-on new-errors", 0);
}

fn run_git(directory: &TempDir, args: &str) -> String {
    let mut git = railcheck::gallery::create_command("git", directory.path());
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
    ]);
    let run = run_to_completion(git.args(args.split(' ')));
    assert_eq!(run.exit_code, 0, "{run:?}");
    run.stdout
}

/// Creates a repository with a stash, a staged change, an unstaged change and an untracked map.
fn create_dirty_repository() -> TempDir {
    let directory = create_two_maps();
    for git_args in ["init -b main", "add .", "commit -m first"] {
        run_git(&directory, git_args);
    }
    for (label, git_args) in [("Stashed", "stash"), ("Staged", "add ."), ("Edited", "status")] {
        write_file(&directory, "maps/two.mmd", &MAP.replace("Align", label));
        run_git(&directory, git_args);
    }
    write_file(&directory, "maps/three.mmd", MAP);
    directory
}

/// Runs `gallery compare`, and asserts that the repository is unchanged and no temporary file
/// remains.
fn run_compare(directory: &TempDir, args: &[&str], code: i32) -> CommandOutput {
    let state_queries = [
        "status --porcelain --ignored",
        "diff",
        "diff --cached",
        "stash list",
        "worktree list",
        "branch",
    ];
    let before = state_queries.map(|query| run_git(directory, query));
    let temporary = TempDir::new().unwrap();
    let mut compare = build_command(directory);
    // Git sets `GIT_INDEX_FILE` inside a pre-commit hook.
    compare
        .env("GIT_INDEX_FILE", directory.path().join(".git/index"))
        .env("TMPDIR", temporary.path());
    let run = run_to_completion(compare.args(["gallery", "compare"]).args(args));
    assert_eq!(run.exit_code, code, "{run:?}");
    assert_eq!(state_queries.map(|query| run_git(directory, query)), before);
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
    run
}

#[test]
fn compare_diffs_the_working_tree_against_a_ref() {
    let directory = create_dirty_repository();
    let report_directory = directory.path().join(".git/railcheck-diff");
    run_compare(&directory, &["main"], 1);
    assert_eq!(read_changed_names(&report_directory), ["maps/two.svg", "maps/three.svg"]);
    assert!(
        fs::read_to_string(report_directory.join("summary.md"))
            .unwrap()
            .contains("Renamed station `Align` to `Edited`")
    );
    run_compare(&directory, &["main", "maps/one.mmd"], 0);
    assert!(!report_directory.join("index.html").exists());
}

#[test]
fn compare_shows_a_first_map_as_added_and_a_last_one_as_removed() {
    let directory = create_dirty_repository();
    assert!(
        run_compare(&directory, &["main", "maps/three.mmd"], 1)
            .stdout
            .starts_with("added   three.svg")
    );
    fs::remove_dir_all(directory.path().join("maps")).unwrap();
    assert!(
        run_compare(&directory, &["main", "maps/one.mmd"], 1).stdout.starts_with("removed one.svg")
    );
    assert!(run_compare(&directory, &["main"], 1).stdout.contains("2 removed, 0 identical"));
}

#[test]
fn compare_shows_the_first_svg_of_a_build_command_as_added() {
    let directory = create_dirty_repository();
    write_file(
        &directory,
        "first.svg",
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'><circle cx='4' cy='4' r='3'/></svg>",
    );
    let build = r#"find . -name '*.svg' -exec cp {} "$RAILCHECK_OUT" ';'"#;
    let run =
        run_compare(&directory, &["main", "--build-command", build, "--fail-on", "new-errors"], 0);
    assert!(run.stdout.starts_with("added   first.svg"), "{run:?}");
}

#[test]
fn compare_matches_ignore_paths_against_entry_names() {
    let directory = create_dirty_repository();
    let build = r#"mkdir "$RAILCHECK_OUT/old"; echo "<svg viewBox='0 0 9 9'><text x='-9' y='9'>$RAILCHECK_SIDE</text></svg>" \
        > "$RAILCHECK_OUT/old/$RAILCHECK_SIDE.svg""#;
    let args = ["main", "--fail-on", "new-errors", "--build-command", build];
    assert!(run_compare(&directory, &args, 1).stdout.contains("clipped"));
    write_file(&directory, "railcheck.toml", "[[ignore]]\npaths = ['old/**']");
    run_compare(&directory, &args, 0);
    write_file(&directory, "old/railcheck.toml", "[rules]\nclipped = 'error'");
    run_compare(&directory, &args, 1);
    write_file(&directory, "old/railcheck.toml", "[rules]\nclipt = 'error'");
    assert!(run_compare(&directory, &args, 2).stderr.contains("did you mean `clipped`"));
}

#[test]
fn a_new_title_is_a_relabelling_and_the_legend_moves_as_one() {
    let directory = TempDir::new().unwrap();
    for (side, title) in [("base", "Old"), ("head", "New\\nlines")] {
        write_file(
            &directory,
            "a.mmd",
            &format!("%%metro title: {title}\n{MAP}a -->|main| {side}"),
        );
        run_gallery(&directory, &format!("build a.mmd --out-dir {side}"), 0);
    }
    run_gallery(&directory, "diff base head out", 1);
    let summary = fs::read_to_string(directory.path().join("out/summary.md")).unwrap();
    assert!(
        summary.contains("Changed title `Old` to `New") && !summary.contains("shape 24"),
        "{summary}"
    );
}

#[test]
fn compare_runs_the_build_command_on_each_side() {
    let directory = create_dirty_repository();
    let build = r#"cp maps/two.mmd "$RAILCHECK_OUT/two.svg"; echo $RAILCHECK_SIDE > "$RAILCHECK_OUT/$RAILCHECK_SIDE.svg""#;
    write_file(&directory, "gallery/gallery.toml", &format!("build = '{build}'"));
    run_compare(&directory, &["main"], 1);
    assert_eq!(
        read_changed_names(directory.path().join(".git/railcheck-diff")),
        ["head.svg", "two.svg", "base.svg"]
    );
}

#[rstest::rstest]
#[case::unknown_ref(&["nowhere"], "`nowhere` is not a commit")]
#[case::unknown_path(&["main", "maps", "mapz"], "mapz: on neither side")]
#[case::failed_build(&["main", "--build-command", "touch \"$RAILCHECK_OUT/x.svg\"; false"], "exit status: 1")]
#[case::failed_step(&["main", "--build-command", "for f in false true; do $f; done"], "exit status: 1")]
#[case::empty_build(&["main", "--build-command", "true"], "no SVG")]
#[case::interrupted(&["main", "--build-command", "kill -INT $PPID; exec sleep 60"], "interrupted")]
fn compare_cleans_up_after_an_error(#[case] args: &[&str], #[case] message: &str) {
    let run = run_compare(&create_dirty_repository(), args, 2);
    assert!(run.stderr.contains(message), "{run:?}");
}

fn create_text_svg(x: i32, text: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='300' height='200'><text x='{x}' y='20'>{text}</text></svg>"
    )
}

fn commit_files(directory: &TempDir, files: &[(&str, &str)]) {
    for (name, text) in files {
        write_file(directory, name, text);
    }
    for git_args in ["init -b main", "add --force .", "commit -m files"] {
        run_git(directory, git_args);
    }
}

#[test]
fn baseline_accepts_a_new_error() {
    let directory = TempDir::new().unwrap();
    write_file(&directory, "base/a.svg", &create_text_svg(9, "Label"));
    write_file(&directory, "head/a.svg", &create_text_svg(-20, "Label"));
    run_gallery(&directory, "diff base head out --fail-on new-errors", 1);
    run_railcheck(&directory, &["check", "head", "--update-baseline"]);
    run_gallery(&directory, "diff base head out --fail-on new-errors", 0);
    write_file(&directory, "railcheck-baseline.json", "{");
    run_gallery(&directory, "diff base head out --fail-on never", 2);
}

#[test]
fn configured_text_is_not_a_visible_change() {
    let directory = TempDir::new().unwrap();
    write_file(&directory, "base/a.svg", &create_text_svg(9, "built 2026-01-01"));
    write_file(&directory, "head/a.svg", &create_text_svg(9, "built 2026-02-02"));
    let args = "diff base head out --fail-on visible-changes";
    run_gallery(&directory, args, 1);
    write_file(&directory, "railcheck.toml", r"gallery.ignore-text = ['(?i)BUILT\s[\d-]+']");
    run_gallery(&directory, args, 0);
    write_file(&directory, "railcheck.toml", "[gallery]\nignore-text = ['(']");
    assert!(run_gallery(&directory, args, 2).stderr.contains("railcheck.toml:2:"));
}

#[test]
fn empty_or_failed_head_is_a_new_error() {
    let directory = TempDir::new().unwrap();
    write_file(&directory, "base/a.svg", &create_text_svg(9, "Label"));
    for head in [create_text_svg(9, ""), create_text_svg(9, "Label").replace("xmlns", "data-x")] {
        write_file(&directory, "head/a.svg", &head);
        run_gallery(&directory, "diff base head out --fail-on new-errors", 1);
    }
}

#[rstest::rstest]
#[case("b[Align]", "b[Sort]", "Renamed station “Align” to “Sort”")]
#[case("b[Align]", "b[Align]\n  a -->|alt| b", "Added connection “Fetch” → “Align” on line “Alt”")]
#[case(
    "a[Fetch] -->|main| b[Align]",
    "b[Align] -->|main| a[Fetch]",
    "Reversed connection “Align” → “Fetch” on line “Main” (its new direction)"
)]
#[case("#2db572", "#2db572 | dashed", "Restyled line “Main”: stroke solid → dashed")]
#[case("| Main |", "| Trunk |", "Renamed line “Main” to “Trunk”")]
fn first_line_states_the_edit_to_a_map(
    #[case] from: &str,
    #[case] to: &str,
    #[case] expected: &str,
) {
    let directory = TempDir::new().unwrap();
    let map = format!("%%metro line: alt | Alt | #d55e00\n{MAP}  b -->|alt| c[Count]\n");
    for (side, text) in [("base", &map), ("head", &map.replace(from, to))] {
        write_file(&directory, "a.mmd", text);
        run_gallery(&directory, &format!("build a.mmd --out-dir {side}"), 0);
    }
    let stdout = run_gallery(&directory, "diff base head out", 1).stdout;
    assert!(stdout.starts_with(&format!("changed a.svg: {expected}")), "{stdout}");
}

#[test]
fn compare_covers_svgs_layouts_and_ignored_tracked_files_and_lists_the_rest() {
    let directory = TempDir::new().unwrap();
    let layout = r#"{"format": "railcheck-layout", "version": 1, "nodes": [
        {"id": "a", "box": [0, 0, 60, 30]}, {"id": "b", "box": [90, 10, 60, 30]}]}"#;
    let svg = create_text_svg(9, "Align");
    let files = [
        ("a.mmd", MAP),
        ("a.svg", &svg),
        ("layout.json", layout),
        ("package.json", "{}"),
        ("graph.dot", "Align"),
    ];
    commit_files(&directory, &[&files[..], &[(".gitignore", "a.*")]].concat());
    assert!(run_compare(&directory, &["main"], 0).stdout.starts_with("3 identical"));
    for (name, text) in files {
        write_file(
            &directory,
            name,
            &text.replace("Align", "Sort").replace("[90", "[40").replace("{}", "[]"),
        );
    }
    let stdout = run_compare(&directory, &["main", "--fail-on", "new-errors"], 1).stdout;
    for expected in [
        "changed a.svg: Renamed station “Align” to “Sort”",
        "changed a.svg (file): Changed text “Align” to “Sort”",
        "node-overlap",
        "3 changed, 0 identical",
        "Not compared: “graph.dot” changed, but it needs a build command",
    ] {
        assert!(stdout.contains(expected), "{stdout}");
    }
    assert!(
        run_compare(&directory, &["main", "a.svg"], 1).stdout.contains("1 changed, 0 identical")
    );
}

#[test]
fn compare_uses_the_renames_that_git_detects() {
    let directory = TempDir::new().unwrap();
    let comments = "<!-- unchanged -->\n".repeat(50);
    commit_files(&directory, &[("old.svg", &(create_text_svg(9, "First") + &comments))]);
    run_git(&directory, "mv old.svg new.svg");
    write_file(&directory, "new.svg", &(create_text_svg(9, "Second") + &comments));
    assert!(
        run_compare(&directory, &["main"], 1).stdout.starts_with("renamed new.svg: Changed text")
    );
}

#[test]
fn compare_checks_out_submodules() {
    let (directory, library) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    commit_files(&library, &[("map.mmd", MAP), ("a.svg", &create_text_svg(9, "Old"))]);
    commit_files(&directory, &[("own.mmd", MAP)]);
    run_git(
        &directory,
        &format!("-c protocol.file.allow=always submodule add {} lib", library.path().display()),
    );
    commit_files(&directory, &[]);
    assert!(run_compare(&directory, &["main"], 0).stdout.starts_with("3 identical"));
    write_file(&directory, "lib/a.svg", &create_text_svg(9, "New"));
    assert!(run_compare(&directory, &["main"], 1).stdout.starts_with("changed lib/a.svg"));
    assert_eq!(run_git(&directory, "-C lib worktree list").lines().count(), 1);
    run_git(&directory, "submodule deinit --force lib");
    assert!(run_compare(&directory, &["main"], 0).stdout.contains("Not compared: submodule “lib”"));
}

#[test]
fn compare_resolves_git_lfs_pointers() {
    let directory = TempDir::new().unwrap();
    let svg = create_text_svg(9, "Old");
    let hash = "7444746c9c020cb89a09e04970e6cff78653c908c55d474a4039b07cfeeec34a";
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize {}\n",
        svg.len()
    );
    commit_files(&directory, &[("a.svg", &pointer)]);
    write_file(&directory, "a.svg", &svg);
    run_compare(&directory, &["main"], 0);
    write_file(&directory, "a.svg", &create_text_svg(9, "New"));
    assert!(run_compare(&directory, &["main"], 1).stdout.contains("failed before"));
    write_file(
        &directory,
        &format!(".git/lfs/objects/{}/{}/{hash}", &hash[..2], &hash[2..4]),
        &svg,
    );
    assert!(run_compare(&directory, &["main"], 1).stdout.contains("“Old” to “New”"));
}
