//! Behaviour common to all subcommands.

use crate::{build_command, run_railcheck, run_to_completion};

#[test]
fn usage_error_exits_with_2() {
    let output = run_railcheck(".", &["completions", "--no-such-flag"]);
    assert_eq!((output.exit_code, output.stdout.as_str()), (2, ""));
    assert!(output.stderr.contains("--no-such-flag"), "{output:?}");
}

#[test]
fn completions_list_the_subcommands() {
    let output = run_railcheck(".", &["completions", "fish"]);
    assert!(output.exit_code == 0 && output.stdout.contains("-a \"completions\""), "{output:?}");
}

#[test]
fn broken_pipe_is_not_an_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = run_to_completion(build_command(".").args(["completions", "bash"]).stdout(writer));
    assert_eq!((output.exit_code, output.stderr.as_str()), (0, ""));
}
