//! `check --render-sources`, with stub executables for the tools.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rstest::rstest;

use crate::check::{MAP, TestRepository};
use crate::check_repository::GRAPHVIZ_SVG;
use crate::{CommandOutput, build_command, run_to_completion};

/// Writes the shell script `body` as the only program `name` on the tests' `PATH`.
fn install_stub(repository: &TestRepository, name: &str, body: &str) {
    let (path, root) = (format!("bin/{name}"), repository.path().display());
    repository.write_file(&path, &format!("#!/bin/sh\nPATH=/usr/bin:/bin root='{root}'\n{body}\n"));
    fs::set_permissions(repository.path().join(path), fs::Permissions::from_mode(0o755)).unwrap();
}

fn run_check(repository: &TestRepository, arguments: &[&str]) -> CommandOutput {
    let mut command = build_command(repository.path());
    command.env("PATH", repository.path().join("bin")).args(["check", "--render-sources"]);
    run_to_completion(command.args(arguments))
}

/// Creates a repository whose `output.txt` is an SVG in which the nodes `api` and `db` overlap.
fn create_repository() -> TestRepository {
    let repository = TestRepository::new();
    let svg = GRAPHVIZ_SVG.replace(r#"x="200" y="10" width="80""#, r#"x="70" y="15" width="210""#);
    repository.write_file("output.txt", &svg);
    repository
}

#[rstest]
#[case("-a;b.gv", "dot", "-Tsvg railcheck")]
#[case("a.d2", "d2", "--bundle=false --target= - -")]
#[case("a.puml", "plantuml", "-tsvg -pipe -charset UTF-8 SANDBOX")]
#[case(
    "a.mmd",
    "mmdc",
    r#"-i input.txt -o output.svg -c mermaid.json {"securityLevel": "strict"}"#
)]
fn tool_gets_fixed_arguments_and_its_restricted_mode(
    #[case] path: &str,
    #[case] tool: &str,
    #[case] expected: &str,
) {
    let (repository, text) = (create_repository(), "@startuml\n\napi -> db\n");
    let log =
        r#"echo "$@" $SERVER_NAME $PLANTUML_SECURITY_PROFILE $(cat "$6") > "$root/arguments.txt""#;
    let redirection = if tool == "mmdc" { "> output.svg" } else { "" };
    let body = format!("{log}\ncat > \"$root/stdin.txt\"\ncat \"$root/output.txt\" {redirection}");
    install_stub(repository.write_file(path, text), tool, &body);
    let output = run_check(&repository, &["--", path]);
    assert!(output.stdout.contains(&format!("{path}:3: error[node-overlap]")), "{output:?}");
    assert_eq!(repository.read_file("arguments.txt").trim(), expected);
    assert_eq!(repository.read_file("stdin.txt"), text);
}

#[test]
fn markdown_violations_are_reported_at_their_lines_and_can_be_baselined() {
    let repository = create_repository();
    let markdown = "# Design\n\n```dot\ndigraph {\napi -> db }\n```\n\n```d2\na\nb: {\n```\n";
    repository.write_file("notes/a.md", markdown).write_file("notes/map.mmd", MAP);
    install_stub(&repository, "dot", "cat \"$root/output.txt\" \"$root/output.txt\"");
    install_stub(&repository, "d2", "echo 'err: failed to compile -: -:2:4: unclosed' >&2; exit 1");
    let output = run_check(&repository, &["notes", "--annotate", "out"]);
    assert_eq!(output.stdout.matches("notes/a.md:5: error[node-overlap]").count(), 2, "{output:?}");
    assert!(output.stdout.contains("notes/a.md:10: error[render-failed]"), "{output:?}");
    assert!(output.exit_code == 1 && output.stdout.contains("Checked 2 files"), "{output:?}");
    assert!(repository.read_file("out/a.md.diagram2.svg").contains("node-overlap"));
    assert_eq!(run_check(&repository, &["notes", "--update-baseline"]).exit_code, 0);
    assert_eq!(repository.run_check("notes"), "0 notes/map.mmd");
    assert_eq!(run_check(&repository, &["notes"]).exit_code, 0);
}

#[rstest]
#[case("d2", "", 2, "a.dot:1:1: error: `dot` is not on PATH")]
#[case("dot", "exec sleep 30", 2, "`dot` exceeded the --render-timeout of 1 s")]
#[case("dot", "echo 'syntax error in line 2' >&2; exit 1", 1, "a.dot:2: error[render-failed]")]
#[case("dot", "", 1, "the output is not SVG")]
fn tool_failure_fails_the_check(
    #[case] tool: &str,
    #[case] body: &str,
    #[case] exit_code: i32,
    #[case] expected: &str,
) {
    let repository = TestRepository::new();
    install_stub(repository.write_file("a.dot", "digraph {\n  -> }\n"), tool, body);
    let timeout = if body.contains("sleep") { "1" } else { "60" };
    let output = run_check(&repository, &["a.dot", "--render-timeout", timeout]);
    assert_eq!(output.exit_code, exit_code, "{output:?}");
    assert!(format!("{}{}", output.stdout, output.stderr).contains(expected), "{output:?}");
}

#[test]
fn d2_boards_that_are_not_rendered_are_reported() {
    let repository = TestRepository::new();
    repository
        .write_file("output.txt", GRAPHVIZ_SVG)
        .write_file("a.d2", "a\nlayers: {\n x: { b }\n}");
    install_stub(&repository, "d2", "cat \"$root/output.txt\"");
    let output = run_check(&repository, &["a.d2"]);
    assert!(output.stdout.contains("note: a.d2: not interpreted: D2 layers"), "{output:?}");
}
