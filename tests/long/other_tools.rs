//! External tools accept railcheck's SVG output.

use std::fs;
use std::path::Path;
use std::process::Command;

use railcheck::oracle::import::tiny_skia::Pixmap;

fn run_successfully(command: &mut Command) -> Vec<u8> {
    let output = command.output().expect("the command is installed");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn build_render_command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_railcheck"));
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR"))).arg("render");
    command
}

#[test]
fn nf_metro_validates_every_example() {
    let directory = tempfile::tempdir().unwrap();
    let maps = ["examples", "tests/fixtures/every_element_kind.mmd"];
    run_successfully(build_render_command().args(maps).arg("--out-dir").arg(directory.path()));
    let mut checked_count = 0;
    for entry in fs::read_dir(&directory).unwrap() {
        let mut nf_metro = Command::new("nf-metro");
        run_successfully(nf_metro.args(["validate-svg", "--geometry"]).arg(entry.unwrap().path()));
        checked_count += 1;
    }
    assert!(checked_count > 35, "{checked_count}");
}

#[test]
fn png_output_matches_librsvg() {
    let directory = tempfile::tempdir().unwrap();
    let [svg, png] = ["a.svg", "a.png"].map(|name| directory.path().join(name));
    let flags = ["tests/fixtures/every_element_kind.mmd", "--animate", "--scale", "1"];
    run_successfully(build_render_command().args(flags).arg("-o").arg(&svg).arg("-o").arg(&png));
    let expected =
        Pixmap::decode_png(&run_successfully(Command::new("rsvg-convert").arg(svg))).unwrap();
    let actual = Pixmap::load_png(png).unwrap();
    assert_eq!(actual.data().len(), expected.data().len());
    let mismatch_count =
        actual.data().iter().zip(expected.data()).filter(|(a, b)| a.abs_diff(**b) > 8).count();
    // The two rasterisers anti-alias glyphs differently.
    assert!(
        mismatch_count < actual.data().len() / 25,
        "{mismatch_count} of {}",
        actual.data().len()
    );
}

#[test]
fn graphviz_renders_markdown_code_blocks_without_loading_images() {
    let directory = tempfile::tempdir().unwrap();
    let image_path = directory.path().join("image.png");
    Pixmap::new(90, 90).unwrap().save_png(&image_path).unwrap();
    let graphs = format!(
        "digraph {{ a [image=\"{}\"] }}\ndigraph {{\n  narrow [fixedsize=true, width=0.2] }}",
        image_path.display()
    );
    fs::write(directory.path().join("a.md"), format!("```dot\n{graphs}\n```\n")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_railcheck"));
    command.current_dir(&directory).args([
        "check",
        "a.md",
        "--render-sources",
        "--annotate",
        "out",
    ]);
    let stdout = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(stdout.contains("a.md:4: error[text-overflow]"), "{stdout}");
    let svg = fs::read_to_string(directory.path().join("out/a.md.diagram1.svg")).unwrap();
    assert!(!svg.contains("<image"));
}
