//! Runs the tool of a diagram language.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;
use wait_timeout::ChildExt;

use super::paths::resolve_parent;
use crate::{DiagramSource, Error, Source, SourceLanguage};

/// The files in the temporary directory of one run.
const INPUT_FILE: &str = "input.txt";
const STDOUT_FILE: &str = "stdout.svg";
const STDERR_FILE: &str = "stderr.txt";
const MERMAID_OUTPUT_FILE: &str = "output.svg";
const MERMAID_CONFIG_FILE: &str = "mermaid.json";
const MERMAID_CONFIG: &str = r#"{"securityLevel": "strict"}"#;

/// The fixed invocation of a tool. No part of it comes from the input.
struct Tool {
    program: &'static str,
    arguments: &'static [&'static str],
    /// The environment variables that select its restricted mode.
    variables: &'static [(&'static str, &'static str)],
    output_file: &'static str,
}

fn get_tool(language: SourceLanguage) -> Tool {
    let create_tool = |program, arguments, variables| Tool {
        program,
        arguments,
        variables,
        output_file: STDOUT_FILE,
    };
    match language {
        // With `SERVER_NAME` set and `GV_FILE_PATH` empty, Graphviz loads no image file.
        SourceLanguage::Graphviz => {
            create_tool("dot", &["-Tsvg"], &[("SERVER_NAME", "railcheck"), ("GV_FILE_PATH", "")])
        }
        // D2 has no restricted mode. Without bundling it neither reads nor downloads images.
        // Only the root board is rendered, as the others go to paths that the source names.
        SourceLanguage::D2 => {
            create_tool("d2", &["--bundle=false", "--target=", "-", "-"], &[("D2_WATCH", "0")])
        }
        SourceLanguage::PlantUml => create_tool(
            "plantuml",
            &["-tsvg", "-pipe", "-charset", "UTF-8"],
            &[("PLANTUML_SECURITY_PROFILE", "SANDBOX")],
        ),
        SourceLanguage::Mermaid => {
            let arguments =
                &["-i", INPUT_FILE, "-o", MERMAID_OUTPUT_FILE, "-c", MERMAID_CONFIG_FILE];
            Tool { output_file: MERMAID_OUTPUT_FILE, ..create_tool("mmdc", arguments, &[]) }
        }
    }
}

/// Renders `diagram`, which is in the file at `path`. Returns the tool's SVG, or its error message.
///
/// Fails if the tool is missing, cannot be run, or exceeds `timeout`.
pub fn render_diagram(
    diagram: &DiagramSource,
    path: &Path,
    timeout: Duration,
) -> Result<Result<String, String>, Error> {
    let tool = get_tool(diagram.language);
    run_tool(&tool, diagram, path, timeout).map_err(|error| {
        let (program, line) = (tool.program, diagram.first_line);
        let reason = match error.kind() {
            ErrorKind::NotFound => {
                format!("`{program}` is not on PATH; install it, or ignore the file")
            }
            ErrorKind::TimedOut => {
                format!("`{program}` exceeded the --render-timeout of {} s", timeout.as_secs())
            }
            _ => format!("cannot run `{program}`: {error}"),
        };
        Source { path: path.into(), text: String::new() }
            .wrap_error(format!("{line}:1: error: {reason}"))
    })
}

fn run_tool(
    tool: &Tool,
    diagram: &DiagramSource,
    path: &Path,
    timeout: Duration,
) -> io::Result<Result<String, String>> {
    let temp_directory = TempDir::with_prefix("railcheck-").map_err(io::Error::other)?;
    let to_path = |name| temp_directory.path().join(name);
    fs::write(to_path(INPUT_FILE), &diagram.text)?;
    fs::write(to_path(MERMAID_CONFIG_FILE), MERMAID_CONFIG)?;
    // D2 resolves imports from its working directory.
    let working_directory =
        if diagram.language == SourceLanguage::D2 { resolve_parent(path) } else { to_path("") };
    // The streams are files, because a pipe stays open while a descendant of a killed tool runs.
    let mut child = Command::new(tool.program)
        .args(tool.arguments)
        .envs(tool.variables.iter().copied())
        .current_dir(working_directory)
        .stdin(File::open(to_path(INPUT_FILE))?)
        .stdout(File::create(to_path(STDOUT_FILE))?)
        .stderr(File::create(to_path(STDERR_FILE))?)
        .spawn()?;
    let Some(status) = child.wait_timeout(timeout)? else {
        child.kill()?;
        child.wait()?;
        return Err(ErrorKind::TimedOut.into());
    };
    Ok(match Source::read(&to_path(tool.output_file)) {
        Ok(output) if status.success() => Ok(output.text),
        Err(_) if status.success() => Err(format!("`{}` wrote no readable SVG", tool.program)),
        _ => {
            let stderr = Source::read(&to_path(STDERR_FILE)).map(|stderr| stderr.text);
            Err(format!("`{}` ended with {status}: {}", tool.program, stderr.unwrap_or_default()))
        }
    })
}
