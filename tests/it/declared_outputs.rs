//! The `output` directive: its overrides, and the confinement of its paths.

use std::fs;

use rstest::rstest;

use crate::render::create_temp_directory;
use crate::run_railcheck;

#[test]
fn each_declared_output_is_written_with_its_overrides() {
    let map = "%%metro output: ../images/a.svg, ../images/a.png\n\
               %%metro output: ../images/b.svg | animate, mode=light theme=\"default, seqera\"\n\
               %%metro titel: x\na --> b";
    let directory = create_temp_directory(&[(".git/HEAD", ""), ("assets/map.mmd", map)]);
    let output = run_railcheck(&directory, &["render", "assets/map.mmd", "--mode", "dark"]);
    assert_eq!((output.exit_code, output.stdout.lines().count()), (0, 3), "{output:?}");
    assert_eq!(output.stderr.matches("unknown directive").count(), 1);
    let read_file = |name| fs::read(directory.path().join(name)).unwrap();
    assert!(read_file("images/a.png").starts_with(b"\x89PNG"));
    for (name, flags) in [
        ("images/a.svg", &["--mode=dark"][..]),
        ("images/b.svg", &["--animate", "--mode=light", "--theme=seqera"]),
    ] {
        let args = [&["render", "assets/map.mmd", "-o", "-"], flags].concat();
        assert_eq!(read_file(name), run_railcheck(&directory, &args).stdout.as_bytes(), "{name}");
    }
    assert!(!directory.path().join("assets/map.svg").exists());
}

#[cfg(unix)]
#[rstest]
#[case("../outside/a.svg", "outside the map's repository")]
#[case("missing/../../outside/a.svg", "outside the map's repository")]
#[case("directory_link/a.svg", "outside the map's repository")]
#[case("file_link.svg", "outside the map's repository")]
#[case("broken_link.svg", "broken symbolic link")]
#[case(".git/a.svg", "inside `.git`")]
#[case("package.json", "expected a file with the extension")]
#[case("a.gif", "video export is not supported")]
fn unsafe_declared_output_is_rejected(#[case] path: &str, #[case] reason: &str) {
    let map = format!("%%metro output: {path}, valid.svg\na --> b");
    let files = [("repo/.git/HEAD", ""), ("repo/map.mmd", &map), ("outside/a.svg", "old")];
    let directory = create_temp_directory(&files);
    let repository = directory.path().join("repo");
    for (target, name) in [
        ("../outside", "directory_link"),
        ("../outside/a.svg", "file_link.svg"),
        ("../outside/absent.svg", "broken_link.svg"),
    ] {
        std::os::unix::fs::symlink(target, repository.join(name)).unwrap();
    }
    let output = run_railcheck(&repository, &["render", "map.mmd"]);
    assert!(output.exit_code == 2 && output.stderr.contains(reason), "{output:?}");
    assert_eq!(output.stdout, "Rendered 2 stations, 1 edges, 1 lines -> valid.svg\n");
    assert_eq!(fs::read_to_string(directory.path().join("outside/a.svg")).unwrap(), "old");
}

#[test]
fn flag_allows_an_output_outside_the_repository() {
    let files = [("repo/.git/HEAD", ""), ("repo/map.mmd", "%%metro output: ../a.svg\na --> b")];
    let directory = create_temp_directory(&files);
    run_railcheck(&directory, &["render", "repo/map.mmd", "--no-reject-output-outside-source"]);
    assert!(directory.path().join("a.svg").is_file());
}

#[test]
fn yaml_summary_lists_the_outputs_only_on_success() {
    let files = [("map.mmd", "%%metro output: a.svg, b.html\na --> b"), ("bad.mmd", "a -->")];
    let directory = create_temp_directory(&files);
    let expected = format!(
        "version: v{}\ninputs:\n  - \"map.mmd\"\noutputs:\n  - \"a.svg\"\n  - \"b.html\"\n",
        env!("CARGO_PKG_VERSION")
    );
    assert_eq!(run_railcheck(&directory, &["render", "map.mmd", "--yaml"]).stdout, expected);
    assert_eq!(run_railcheck(&directory, &["render", "map.mmd", "bad.mmd", "--yaml"]).stdout, "");
}

#[cfg(unix)]
#[test]
fn render_action_reports_paths_and_changes() {
    use std::process::Command;

    let directory =
        create_temp_directory(&[("map.mmd", "%%metro output: a.svg, b c.svg\na --> b")]);
    let run_git = |args: &str| {
        let mut command = Command::new("git");
        let output =
            crate::run_to_completion(command.current_dir(&directory).args(args.split(' ')));
        assert_eq!(output.exit_code, 0, "{output:?}");
    };
    let run_action = || {
        let output_file = tempfile::NamedTempFile::new().unwrap();
        let mut command =
            Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/action_render"));
        command.current_dir(&directory).env("GITHUB_OUTPUT", output_file.path()).envs([
            ("INPUT_RAILCHECK", env!("CARGO_BIN_EXE_railcheck")),
            ("INPUT_MAP", "map.mmd"),
            ("INPUT_EXTRA_ARGS", "--validate\n--bare"),
        ]);
        let output = crate::run_to_completion(&mut command);
        assert_eq!(output.exit_code, 0, "{output:?}");
        let text = fs::read_to_string(output_file).unwrap();
        let lines: Vec<_> = text.lines().collect();
        [lines[0], lines[2], lines[3]].join(";")
    };
    run_git("init -q");
    assert_eq!(run_action(), "changed=true;a.svg;b c.svg");
    run_git("add .");
    run_git(
        "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm images",
    );
    assert_eq!(run_action(), "changed=false;a.svg;b c.svg");
}
