//! Runs the shell examples of the README and `docs/render.md`.

use std::fs;
use std::path::Path;

use rstest::rstest;

use crate::run_railcheck;

/// Returns the arguments of each `railcheck` or `cargo run` command in a page's shell blocks.
fn extract_commands(page: &str) -> Vec<Vec<&str>> {
    let blocks =
        page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix("sh\n"));
    let arguments = blocks.flat_map(str::lines).filter_map(|line| {
        let line = line.split(" #").next()?;
        line.strip_prefix("railcheck ")
            .or_else(|| Some(line.strip_prefix("cargo run")?.split_once(" -- ")?.1))
    });
    arguments.map(|line| line.split_whitespace().collect()).collect()
}

#[rstest]
#[case("README.md")]
#[case("docs/render.md")]
fn each_command_succeeds(#[case] page: &str) {
    let (root, directory) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    fs::create_dir(directory.path().join("examples")).unwrap();
    for file in fs::read_dir(root.join("examples")).unwrap().map(Result::unwrap) {
        if file.path().is_file() {
            fs::copy(file.path(), directory.path().join("examples").join(file.file_name()))
                .unwrap();
        }
    }
    let page = fs::read_to_string(root.join(page)).unwrap();
    assert!(!extract_commands(&page).is_empty());
    for arguments in extract_commands(&page) {
        let output = run_railcheck(&directory, &arguments);
        assert_eq!(output.exit_code, 0, "{arguments:?}: {}", output.stderr);
    }
}

#[test]
fn readme_shows_the_report_of_its_example() {
    let output = run_railcheck(".", &["check", "docs/example.svg"]);
    assert_eq!(output.exit_code, 1);
    let readme = fs::read_to_string("README.md").unwrap();
    assert!(readme.contains(&format!("\n{}```", output.stdout)), "{}", output.stdout);
}
