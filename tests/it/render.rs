//! `render`, `render-many` and `embed-script`: inputs, outputs and exit statuses.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use rstest::rstest;
use tempfile::TempDir;

use crate::{build_command, run_railcheck, run_to_completion};

pub const MAP: &str = "\
%%metro title: Demo
%%metro line: dna | DNA | #e8554e
%%metro line: qc | Quality | #3f88cf | dashed
%%metro file: reads | FASTQ
graph LR
    subgraph prep [Preparation]
        reads[ ] -->|dna,qc| trim[Trim]
    end
    subgraph call [Calling]
        align[Align] -->|dna| genotype[Genotype]
        report[Report]
    end
    trim -->|dna| align
    trim -->|qc| report
";

/// Creates a temporary directory with the given (path, text) `files`.
pub fn create_temp_directory(files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    directory
}

fn read_file(directory: impl AsRef<Path>, name: &str) -> String {
    fs::read_to_string(directory.as_ref().join(name)).unwrap()
}

fn read_png_size(directory: impl AsRef<Path>, name: &str) -> [u32; 2] {
    let bytes = fs::read(directory.as_ref().join(name)).unwrap();
    assert!(bytes.starts_with(b"\x89PNG"));
    // The byte offsets of the width and the height in the IHDR chunk.
    [16, 20].map(|offset| u32::from_be_bytes(*bytes[offset..].first_chunk().unwrap()))
}

#[test]
fn default_output_is_next_to_the_source_and_passes_validation() {
    let directory = create_temp_directory(&[("v1.2.mmd", MAP)]);
    let output = run_railcheck(&directory, &["render", "v1.2.mmd", "--validate", "--strict"]);
    assert_eq!((output.exit_code, output.stderr.as_str()), (0, ""));
    assert_eq!(output.stdout, "Rendered 5 stations, 5 edges, 2 lines -> v1.2.svg\n");
    assert!(read_file(&directory, "v1.2.svg").ends_with("</svg>\n"));
}

#[test]
fn extension_selects_the_format_unless_overridden() {
    let directory = create_temp_directory(&[("a.mmd", MAP)]);
    let outputs = ["-o", "new/a.PNG", "-o", "a.html", "-o", "a.json", "-o", "a.tmp"];
    let size = ["render", "a.mmd", "--width", "900", "--height", "500"];
    assert_eq!(run_railcheck(&directory, &[&size[..], &outputs].concat()).exit_code, 0);
    assert_eq!(read_png_size(&directory, "new/a.PNG"), [1800, 1000]);
    assert!(read_file(&directory, "a.html").starts_with("<!DOCTYPE html>"));
    assert!(read_file(&directory, "a.tmp").starts_with("<?xml"));
    assert_eq!(
        railcheck::oracle::import::json::read_layout(&read_file(&directory, "a.json"))
            .unwrap()
            .unwrap()
            .model
            .nodes
            .len(),
        5
    );

    for (flags, width) in
        [(&["--scale", "0.5"][..], 450), (&["--scale=3", "--raster-width=90"], 90)]
    {
        run_railcheck(
            &directory,
            &[&size[..], &["-o", "b.svg", "--format", "png"], flags].concat(),
        );
        assert_eq!(read_png_size(&directory, "b.svg")[0], width);
    }
}

#[test]
fn stdin_is_rendered_to_stdout() {
    let directory = create_temp_directory(&[("a.mmd", MAP)]);
    run_railcheck(&directory, &["render", "a.mmd"]);
    let input = fs::File::open(directory.path().join("a.mmd")).unwrap();
    assert_eq!(
        run_to_completion(build_command(&directory).args(["render", "-"]).stdin(input)).stdout,
        read_file(&directory, "a.svg")
    );
}

#[rstest]
#[case(&["a.mmd", "-o", "a.gif"], "video export is not supported")]
#[case(&["a.mmd", "--format", "mp4"], "video export is not supported")]
#[case(&["a.mmd", "--fps", "12"], "video export is not supported")]
#[case(&["a.mmd", "-o", "a.svg", "-o", "a.pdf"], "`pdf` is not an output format")]
#[case(&["a.mmd", "-o", "./a.mmd", "--format", "svg"], "would overwrite the map")]
#[case(&["a.mmd", "b.mmd", "-o", "a.svg"], "-o requires a single map")]
#[case(&["a.mmd", "--track-gap", "4"], "'--track-gap'")]
#[case(&["a.mmd", "--theme", "seqra"], "did you mean `seqera`?")]
#[case(&["a.mmd", "--svg-class-prefix", "a{}"], "'--svg-class-prefix'")]
#[case(&["a.mmd", "--inactive-lines", "rna"], "`rna`")]
#[case(&["a.mmd", "-o", "a.png", "--scale", "900"], "cannot rasterise to PNG")]
#[case(&["a.mmd", "-o", "b.mmd/a.svg"], "cannot write file")]
#[case(&["absent.mmd"], "absent.mmd: error: cannot read file")]
#[case(&["notes"], "no .mmd file")]
fn invalid_arguments_exit_with_2_and_write_nothing(#[case] args: &[&str], #[case] reason: &str) {
    let directory = create_temp_directory(&[("a.mmd", MAP), ("b.mmd", MAP), ("notes/a.txt", "")]);
    let output = run_railcheck(&directory, &[&["render"], args].concat());
    assert!(output.exit_code == 2 && output.stderr.contains(reason), "{output:?}");
    assert_eq!(
        (fs::read_dir(&directory).unwrap().count(), read_file(&directory, "a.mmd").as_str()),
        (3, MAP)
    );
}

#[test]
fn parse_error_has_a_location_and_preserves_existing_output() {
    let directory = create_temp_directory(&[
        ("a.mmd", &MAP.replace("|qc| report", "|qcc| report")),
        ("a.svg", "old"),
    ]);
    let output = run_railcheck(&directory, &["render", "a.mmd"]);
    assert_eq!((output.exit_code, read_file(&directory, "a.svg").as_str()), (2, "old"));
    assert!(output.stderr.starts_with("a.mmd:14:14: error: "), "{output:?}");
    assert!(
        output.stderr.contains("14 |     trim -->|qcc| report\n   |              ^^^\n"),
        "{output:?}"
    );
    assert!(output.stderr.contains("hint: did you mean `qc`?"), "{output:?}");

    fs::write(directory.path().join("a.mmd"), b"graph LR\n a[caf\xe9]").unwrap();
    let output = run_railcheck(&directory, &["render", "a.mmd"]);
    assert!(output.stderr.starts_with("a.mmd:2:7: error: invalid UTF-8"), "{output:?}");
}

#[rstest]
#[case("%%metro titel: x", &[], 0)]
#[case("%%metro titel: x", &["--strict"], 1)]
#[case("a[\u{10fffd}]", &["-o", "a.svg", "-o", "a.png", "--scale=0.1", "--strict"], 1)]
#[case("%%metro titel: x", &["--strict", "--no-strict"], 0)]
#[case("%%metro titel: x", &["--strict", "--permissive"], 0)]
#[case("%%metro titel: x\n%%metro strict: true", &[], 0)]
#[case("%%metro line: pale | Pale | #eee, #333\na -->|pale| b", &["--validate"], 0)]
#[case("%%metro line: pale | Pale | #eee, #333\na -->|pale| b", &["--validate", "--strict"], 1)]
fn warnings_fail_only_in_strict_mode(
    #[case] extra_source: &str,
    #[case] flags: &[&str],
    #[case] code: i32,
) {
    let directory = create_temp_directory(&[("a.mmd", &format!("{MAP}{extra_source}"))]);
    let output = run_railcheck(&directory, &[&["render", "a.mmd"], flags].concat());
    assert!(output.exit_code == code && output.stderr.contains("warning"), "{output:?}");
    assert!(directory.path().join("a.svg").exists());
}

#[test]
fn failed_map_does_not_abort_the_batch() {
    let files =
        [("in/a.mmd", MAP), ("in/bad.mmd", "a -->"), ("in/x/a.mmd", "p"), ("in/x/c.mmd", MAP)];
    let directory = create_temp_directory(&files);
    let output = run_railcheck(&directory, &["render", "in", "--out-dir", "out"]);
    assert_eq!((output.exit_code, output.stdout.lines().count()), (2, 2));
    assert!(
        output.stderr.contains("in/x/a.mmd: error: out/a.svg is already the output of in/a.mmd")
    );
    assert!(output.stderr.ends_with("2 of 4 maps failed\n"), "{output:?}");
    assert_eq!(read_file(&directory, "out/a.svg"), read_file(&directory, "out/c.svg"));
}

#[test]
fn output_is_independent_of_threads_locale_and_working_directory() {
    let (directory, examples) =
        (create_temp_directory(&[]), concat!(env!("CARGO_MANIFEST_DIR"), "/examples"));
    let maps = ["rnaseq", "chipseq", "proteomics"];
    let render = |output_name: &str, working_directory: &Path, thread_count, locale| {
        let mut command = build_command(working_directory);
        command
            .args(["render", "--embed-font", "--animate", "--out-dir"])
            .arg(directory.path().join(output_name));
        command.args(maps.map(|name| format!("{examples}/{name}.mmd")));
        assert_eq!(
            run_to_completion(command.env("RAYON_NUM_THREADS", thread_count).env("LC_ALL", locale))
                .exit_code,
            0
        );
        maps.map(|name| read_file(&directory, &format!("{output_name}/{name}.svg")))
    };
    assert!(
        render("one", directory.path(), "1", "C")
            == render("two", examples.as_ref(), "4", "de_DE.UTF-8")
    );
}

#[test]
fn render_many_matches_render_and_continues_after_invalid_jobs() {
    let jobs = r#"[
        {"input": "a.mmd", "output": "x/a.svg", "theme": "seqera", "bare": true, "title": null,
         "inactive_lines": ["qc"], "layout_options": {"x_spacing": 90, "manifest": false}},
        {"input": "a.mmd", "output": "x/b.svg", "them": "light"},
        {"input": "a.mmd"}]"#;
    let directory = create_temp_directory(&[("a.mmd", MAP), ("jobs.json", jobs)]);
    let output = run_railcheck(&directory, &["render-many", "jobs.json"]);
    assert_eq!(output.exit_code, 2);
    assert!(output.stderr.contains("job 2: `them`: unknown option `them`; did you mean `theme`?"));
    assert!(output.stderr.contains("job 3: `output` must be a path"), "{output:?}");
    let flags =
        "render a.mmd --theme seqera --bare --inactive-lines qc --x-spacing 90 --no-manifest";
    run_railcheck(&directory, &flags.split(' ').collect::<Vec<_>>());
    assert_eq!(read_file(&directory, "x/a.svg"), read_file(&directory, "a.svg"));

    let output = run_railcheck(&directory, &["render-many", "a.mmd"]);
    assert!(output.exit_code == 2 && output.stderr.starts_with("a.mmd:1:1: error"), "{output:?}");
}

#[test]
fn nextflow_dag_renders_identically_to_its_converted_map() {
    let directory = create_temp_directory(&[(
        "dag.mmd",
        "flowchart TB\n v0([TRIM]) --> v1(( )) --> v2([ALIGN])",
    )]);
    run_railcheck(&directory, &["convert", "dag.mmd", "-o", "map.mmd"]);
    run_railcheck(&directory, &["render", "map.mmd"]);
    assert_eq!(
        run_railcheck(&directory, &["render", "dag.mmd", "--from-nextflow", "--validate"])
            .exit_code,
        0
    );
    assert_eq!(read_file(&directory, "dag.svg"), read_file(&directory, "map.svg"));
}

#[test]
fn watch_mode_continues_after_an_error_and_renders_changes() {
    let directory = create_temp_directory(&[("a.mmd", "a -->")]);
    let (reader, writer) = std::io::pipe().unwrap();
    let mut watcher = build_command(&directory)
        .args(["render", "a.mmd", "--watch"])
        .stdout(Stdio::from(writer.try_clone().unwrap()))
        .stderr(writer)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(reader).lines().map(Result::unwrap);
    let has_failed = lines.any(|line| line.contains("error"));
    railcheck::oracle::atomic_write::write_atomically(directory.path().join("a.mmd"), MAP).unwrap();
    let has_rendered = lines.any(|line| line.starts_with("Rendered"));
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert!(has_failed && has_rendered && read_file(&directory, "a.svg").contains("Genotype"));
}

#[test]
fn timings_list_each_step() {
    let directory = create_temp_directory(&[("a.mmd", MAP)]);
    let output = run_railcheck(&directory, &["render", "a.mmd", "--validate", "--timings"]);
    let mut steps: Vec<_> =
        output.stderr.lines().filter_map(|line| Some(line.split_once(" ms  ")?.1)).collect();
    assert_eq!(steps[..3], ["parse", "normalise", "grid"]);
    // The last steps run in parallel.
    steps[17..].sort_unstable();
    assert_eq!(
        steps[13..].join(", "),
        "trace, furniture, diagram, svg, check layout, check lines, check scene, read svg, total, write"
    );
}

#[test]
fn embed_script_prints_the_driver_and_serve_is_unsupported() {
    assert!(run_railcheck(".", &["embed-script"]).stdout.contains("function attachMetroMap("));
    let output = run_railcheck(".", &["serve", "a.mmd", "--port", "80"]);
    assert!(output.exit_code == 2 && output.stderr.contains("not supported yet"), "{output:?}");
}

#[test]
fn png_uses_the_named_font_for_missing_glyphs() {
    // Of the bundled fonts, only DejaVu Sans Bold has this character, and a caption is not bold.
    let directory =
        create_temp_directory(&[("a.mmd", &format!("%%metro caption: \u{1d5d4}\n{MAP}"))]);
    let font = concat!(env!("CARGO_MANIFEST_DIR"), "/diagram/fonts/DejaVuSans-Bold.ttf");
    let render_png = |font| {
        let args =
            ["render", "a.mmd", "-o", "a.png", "--scale=0.2", "--strict", "--fallback-font", font];
        run_railcheck(&directory, &args)
    };
    assert_eq!(render_png(font).exit_code, 0);
    assert!(render_png("a.mmd").stderr.contains("not a TrueType or OpenType font"));
}
