//! Gallery builds with a stub renderer, which returns the source of each map as its SVG.

use std::fs;
use std::time::{Duration, SystemTime};

use kurbo::Rect;
use railcheck_gallery::{
    BuildResult, Error, GalleryEntry, RenderOutput, RenderedSvg, Status, build_gallery,
};
use railcheck_oracle::diagram::Severity;
use railcheck_oracle::{Layer, Violation};

use crate::{ROW_NODES, TestDirectory, create_svg};

fn render_stub(entry: &GalleryEntry) -> RenderOutput {
    let source = fs::read_to_string(&entry.map).unwrap();
    let canvas = Rect::new(0.0, 0.0, 300.0, 200.0);
    let layout_warning = Violation {
        rule: "layout-only",
        layer: Layer::Layout,
        severity: Severity::Warning,
        message: "reported only by a build".into(),
        elements: vec!["a".into()],
        bbox: canvas,
        amount: None,
        source_line: None,
        occurrences: Vec::new(),
    };
    let violations = Vec::from_iter(source.contains("layout-warning").then_some(layout_warning));
    let svg = source.starts_with("<svg").then(|| RenderedSvg {
        svg: source.clone(),
        canvas,
        violations,
        labels: Vec::new(),
        warnings: String::new(),
    });
    RenderOutput { result: svg.ok_or_else(|| "stub render error".to_owned()), source }
}

fn try_build(
    directory: &TestDirectory,
    maps: &str,
    output_directory: &str,
) -> Result<BuildResult, Error> {
    let entries = GalleryEntry::from_paths(&[directory.join(maps)]).unwrap();
    build_gallery(&entries, &directory.join(output_directory), render_stub)
}

fn build_with_stub_renderer(directory: &TestDirectory, maps: &str, output_directory: &str) {
    try_build(directory, maps, output_directory).unwrap();
}

fn build_both_sides(base: &str, head: &str) -> TestDirectory {
    let directory = TestDirectory::with_files(&[("old/x.mmd", base), ("new/x.mmd", head)]);
    build_with_stub_renderer(&directory, "old", "base");
    build_with_stub_renderer(&directory, "new", "head");
    directory
}

#[test]
fn render_failure_is_listed_and_is_a_regression() {
    let directory = build_both_sides(&create_svg(&ROW_NODES, ""), "<broken>");
    let index = directory.read("head/index.html");
    assert!(
        ["1 failed", "stub render error", "&lt;broken&gt;"].iter().all(|text| index.contains(text))
    );
    let change = &directory.write_diff().entries[0];
    assert_eq!((change.status, change.count_new_errors()), (Status::Changed, 1));
    assert_eq!(change.appeared[0].rule, "render-failed");
}

#[test]
fn failure_in_the_base_is_not_a_regression() {
    let diff = build_both_sides("broken", "still broken").write_diff();
    assert_eq!((diff.entries.len(), diff.identical_count, diff.failing_count), (0, 0, 1));
    assert_eq!(
        build_both_sides("broken", &create_svg(&ROW_NODES, "")).write_diff().entries[0].fixed[0]
            .rule,
        "render-failed"
    );
}

#[test]
fn diff_includes_all_layers_if_both_sides_have_a_manifest() {
    let directory = build_both_sides(
        &create_svg(&ROW_NODES, ""),
        &create_svg(&ROW_NODES, "<!-- layout-warning -->"),
    );
    let change = &directory.write_diff().entries[0];
    assert_eq!((change.appeared[0].rule.as_str(), change.count_new_errors()), ("layout-only", 0));
    fs::remove_file(directory.join("base/railcheck-gallery.json")).unwrap();
    assert_eq!(directory.write_diff().entries[0].appeared, []);
}

#[test]
fn rebuild_removes_only_stale_svgs() {
    let svg = create_svg(&ROW_NODES, "");
    let maps = ["old/gone/x.mmd", "old/fails.mmd", "old/kept.mmd", "new/kept.mmd", "out/user.svg"];
    let directory = TestDirectory::with_files(&maps.map(|name| (name, &svg)));
    fs::write(directory.join("new/fails.mmd"), "broken").unwrap();
    let check_existence = || {
        ["gone/x", "fails", "kept", "user"]
            .map(|name| directory.join(format!("out/{name}.svg")).exists())
    };
    build_with_stub_renderer(&directory, "old", "out");
    assert_eq!(check_existence(), [true; 4]);
    build_with_stub_renderer(&directory, "new", "out");
    assert_eq!(check_existence(), [false, false, true, true]);
}

#[test]
fn manifest_cannot_delete_files_other_than_gallery_svgs() {
    let record = r#"{"version": 1, "entries": [{"name": "../user.svg", "map": "", "failed": false, "violations": []},
        {"name": "notes.txt", "map": "", "failed": false, "violations": []}]}"#;
    let files = [
        ("maps/x.mmd", ""),
        ("user.svg", ""),
        ("out/notes.txt", ""),
        ("out/railcheck-gallery.json", record),
    ];
    let directory = TestDirectory::with_files(&files);
    build_with_stub_renderer(&directory, "maps", "out");
    assert!(directory.join("user.svg").exists() && directory.join("out/notes.txt").exists());
}

#[test]
fn stale_svg_does_not_hide_a_render_failure() {
    let directory = build_both_sides(&create_svg(&ROW_NODES, ""), "broken");
    fs::copy(directory.join("base/x.svg"), directory.join("head/x.svg")).unwrap();
    assert_eq!(directory.write_diff().entries[0].appeared[0].rule, "render-failed");
}

#[test]
fn rebuild_removes_svgs_of_an_interrupted_build() {
    let svg = create_svg(&ROW_NODES, "");
    let maps = ["old/a.mmd", "old/unwritable/b.mmd", "new/c.mmd"];
    let directory = TestDirectory::with_files(&maps.map(|name| (name, &svg)));
    // The second SVG cannot be written, because its directory is a dangling link.
    fs::create_dir(directory.join("out")).unwrap();
    std::os::unix::fs::symlink("absent", directory.join("out/unwritable")).unwrap();
    assert!(try_build(&directory, "old", "out").is_err());
    assert!(directory.join("out/a.svg").exists());
    build_with_stub_renderer(&directory, "new", "out");
    assert!(!directory.join("out/a.svg").exists());
}

#[rstest::rstest]
fn svg_that_the_build_did_not_write_is_not_replaced(#[values(false, true)] was_built: bool) {
    let svg = create_svg(&ROW_NODES, "");
    let directory = TestDirectory::with_files(&[("maps/a.mmd", &svg), ("out/notes.txt", &svg)]);
    if was_built {
        build_with_stub_renderer(&directory, "maps", "out");
    }
    fs::write(directory.join("out/a.svg"), "user").unwrap();
    fs::write(directory.join("maps/b.mmd"), &svg).unwrap();
    let message = try_build(&directory, "maps", "out").unwrap_err().to_string();
    assert!(message.contains("did not write, or that were edited since: a.svg;"), "{message}");
    assert_eq!(directory.read("out/a.svg"), "user");
    assert!(!directory.join("out/b.svg").exists());

    // A file with the expected content needs no record.
    fs::write(directory.join("out/a.svg"), &svg).unwrap();
    fs::remove_file(directory.join("out/railcheck-gallery.json")).ok();
    build_with_stub_renderer(&directory, "maps", "out");
}

#[test]
fn edited_stale_svg_is_kept_and_reported() {
    let svg = create_svg(&ROW_NODES, "");
    let directory = TestDirectory::with_files(&[("old/a.mmd", &svg), ("new/b.mmd", &svg)]);
    build_with_stub_renderer(&directory, "old", "out");
    fs::write(directory.join("out/a.svg"), "user").unwrap();
    assert_eq!(try_build(&directory, "new", "out").unwrap().kept_names, ["a.svg"]);
    assert_eq!(directory.read("out/a.svg"), "user");
}

#[rstest::rstest]
#[case::rendered_map("<svg class='nf-metro-bg'/>", 0, false)]
#[case::edited_later("<svg class='nf-metro-bg'/>", 60, true)]
#[case::other_drawing("<svg/>", 0, true)]
fn record_without_hash_removes_only_an_unmodified_map(
    #[case] content: &str,
    #[case] age_seconds: u64,
    #[case] is_kept: bool,
) {
    let manifest = r#"{"version": 1, "entries": [{"name": "a.svg", "map": "", "failed": false, "violations": []}]}"#;
    let directory = TestDirectory::with_files(&[
        ("maps/b.mmd", "<svg/>"),
        ("out/a.svg", content),
        ("out/railcheck-gallery.json", manifest),
    ]);
    let manifest_file = fs::File::open(directory.join("out/railcheck-gallery.json")).unwrap();
    manifest_file.set_modified(SystemTime::now() - Duration::from_secs(age_seconds)).unwrap();
    build_with_stub_renderer(&directory, "maps", "out");
    assert_eq!(directory.join("out/a.svg").exists(), is_kept);
}

#[test]
fn concurrent_builds_leave_the_output_of_exactly_one() {
    let map_path = |build: usize, index: usize| format!("maps{build}/{}.mmd", build * 5 + index);
    let files = itertools::iproduct!(0..4, 0..20)
        .map(|(build, index)| (map_path(build, index), format!("<svg id='build{build}'/>")));
    let files: Vec<_> = files.collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text)).collect();
    let directory = &TestDirectory::with_files(&files);
    std::thread::scope(|scope| {
        for build in 0..4 {
            scope
                .spawn(move || build_with_stub_renderer(directory, &format!("maps{build}"), "out"));
        }
    });
    let paths = directory.join("out").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let svg_paths = paths.filter(|path| path.extension().unwrap() == "svg");
    let contents: Vec<_> = svg_paths.map(|path| fs::read_to_string(path).unwrap()).collect();
    assert_eq!(contents, vec![contents[0].clone(); 20]);
}

#[test]
fn user_summary_is_neither_replaced_nor_removed() {
    let directory = build_both_sides(&create_svg(&ROW_NODES, ""), "broken");
    let diff = directory.write_diff();
    fs::write(directory.join("out/summary.md"), "user").unwrap();
    assert!(diff.write(&directory.join("out"), None).is_err());
    build_with_stub_renderer(&directory, "old", "head");
    assert!(directory.write_diff().entries.is_empty() && !directory.join("out/diff.json").exists());
    assert_eq!(directory.read("out/summary.md"), "user");
}

#[test]
fn build_with_all_svgs_deleted_is_an_error() {
    let directory = build_both_sides(&create_svg(&ROW_NODES, ""), &create_svg(&ROW_NODES, ""));
    fs::remove_file(directory.join("head/x.svg")).unwrap();
    assert!(directory.try_diff().unwrap_err().to_string().contains("no SVG"));
}
