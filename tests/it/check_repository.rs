//! `check` on a whole repository: what it leaves out, what it reports, and its style limits.

use std::fs;
use std::io::Write;

use railcheck::gallery::create_command;
use rstest::rstest;
use serde_json::{Value, json};

use crate::check::{MAP, TestRepository, build_layout_json};

const SVG_START: &str = r#"<svg xmlns="http://www.w3.org/2000/svg""#;
pub const GRAPHVIZ_SVG: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 60">
<g class="graph" font-family="Arial" font-size="14" text-anchor="middle">
<g class="node"><title>api</title><rect x="10" y="10" width="80" height="40" fill="none" stroke="black"/>
<text x="50" y="35">api</text></g>
<g class="node"><title>db</title><rect x="200" y="10" width="80" height="40" fill="none" stroke="black"/>
<text x="240" y="35">db</text></g>
<g class="edge"><title>api-&gt;db</title><path d="M90,30 H200" fill="none" stroke="black"/></g>
</g></svg>"#;

fn build_clipped_svg(text: &str) -> String {
    format!(
        r#"{SVG_START} viewBox="0 0 90 40"><text x="10" y="25">{text} is far too long to fit</text></svg>"#
    )
}

fn run_git(repository: &TestRepository, arguments: &[&str]) {
    let mut command = create_command("git", repository.path());
    assert!(command.args(arguments).output().unwrap().status.success());
}

#[test]
fn report_states_the_coverage_of_each_file() {
    let repository = TestRepository::new();
    repository.write_file("a.svg", GRAPHVIZ_SVG);
    let file = &repository.read_report("a.svg")["files"][0];
    let expected = json!({"input": "svg", "dialect": "graphviz", "roles": "dialect", "nodes": 2,
        "edges": 1, "groups": 0, "texts": 2, "limitations": []});
    assert_eq!(file["coverage"], expected);
    let summary = "Coverage: 2 layout JSON, 1 graphviz; 6 nodes, 1 edge, 2 texts\nChecked 3 files";
    let output = repository.run_command("check .");
    assert!(output.stdout.contains(summary), "{output:?}");
}

#[test]
fn diagram_with_an_icon_word_in_its_name_is_checked() {
    let svg = format!(
        r#"{SVG_START} viewBox="0 0 500 260" font-family="Arial" font-size="14" text-anchor="middle">
        <rect x="40" y="40" width="120" height="50" fill="none" stroke="black"/>
        <text x="100" y="70">Issuer</text>
        <rect x="300" y="140" width="120" height="50" fill="none" stroke="black"/>
        <text x="360" y="170">Verifier</text></svg>"#
    );
    let repository = TestRepository::new();
    let report = repository.write_file("docs/badge-service.svg", &svg).read_report("docs");
    assert_eq!(report["files"][0]["coverage"]["nodes"], 2);
}

#[test]
fn directory_check_counts_what_it_leaves_out() {
    let repository = TestRepository::new();
    let square =
        format!(r#"{SVG_START} viewBox="0 0 512 512"><circle cx="400" cy="99" r="200"/></svg>"#);
    let sprites = format!(r#"{SVG_START}><symbol id="a"><path d="M0,0 H9"/></symbol></svg>"#);
    repository
        .write_file("README.md", "# Title\n\n```mermaid\npie\n```\n\n```sh\nls\n```\n")
        .write_file("NOTES.md", "No diagram.")
        .write_file("all.svg", &sprites)
        .write_file("gear.svg", r#"<svg viewBox="0 0 24 20"><path d="M0,0 H30 V9 Z"/></svg>"#)
        .write_file("graph.dot", "digraph { a -> b }")
        .write_file("logos/acme.svg", &build_clipped_svg("Acme"))
        .write_file("logout.svg", &build_clipped_svg("Logout"))
        .write_file("moon.svg", &square)
        .write_file("outlined.svg", &square.replace("512 512", "700 400"))
        .write_file("talk.mmd", "sequenceDiagram\n  A->>B: hi\n");
    let expected = json!([
        {"path": "README.md", "line": 4, "reason": "diagram-source"},
        {"path": "all.svg", "reason": "icon"},
        {"path": "gear.svg", "reason": "icon"},
        {"path": "graph.dot", "reason": "diagram-source"},
        {"path": "logos/acme.svg", "reason": "icon"},
        {"path": "moon.svg", "reason": "icon"},
        {"path": "talk.mmd", "reason": "diagram-source"}]);
    assert_eq!(repository.read_report(".")["unchecked"], expected);
    let text = repository.run_command("check .").stdout;
    assert!(
        text.contains("3 diagram sources not checked") && text.ends_with("7 not checked\n"),
        "{text}"
    );
    let summary = repository.run_check("logos logos/acme.svg");
    assert_eq!(summary, "1 logos/acme.svg clipped:error");
    assert_eq!(repository.run_check("talk.mmd"), "0");
    assert!(
        repository.run_command("check graph.dot").stderr.contains("only with --render-sources")
    );
}

#[test]
fn baseline_keeps_the_entries_of_a_file_that_is_left_out() {
    let repository = TestRepository::new();
    repository.write_file("logo.svg", &build_clipped_svg("Acme"));
    repository.run_command("check logo.svg --update-baseline");
    assert!(!repository.run_check(".").contains("stale-baseline"));
    repository.run_command("check . --update-baseline");
    assert_eq!(repository.run_check("logo.svg"), "0 logo.svg");
}

#[test]
fn tracked_file_is_checked_although_gitignore_matches_it() {
    let repository = TestRepository::new();
    repository
        .write_file(".gitignore", "docs/\n")
        .write_file("docs/new.json", &build_layout_json(40));
    run_git(&repository, &["init", "--quiet"]);
    run_git(&repository, &["add", "--force", "docs/bad.json"]);
    assert_eq!(repository.run_check("."), "1 docs/bad.json node-overlap:error good.json");
}

#[test]
fn compressed_and_non_utf8_svgs_are_read_and_annotated_as_utf8() {
    let repository = TestRepository::new();
    let svg = build_clipped_svg("Café");
    let declared = format!(r#"<?xml version="1.0" encoding="ISO-8859-1"?>{svg}"#);
    let latin1: Vec<_> = declared.chars().map(|c| u8::try_from(c).unwrap()).collect();
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&latin1).unwrap();
    fs::write(repository.path().join("docs/a.svgz"), encoder.finish().unwrap()).unwrap();
    let utf16: Vec<_> =
        format!("\u{feff}{svg}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(repository.path().join("docs/b.svg"), utf16).unwrap();
    let summary = repository.run_check("docs --annotate out");
    assert!(
        summary.starts_with("1 docs/a.svgz clipped:error docs/b.svg clipped:error"),
        "{summary}"
    );
    let annotated = repository.read_file("out/a.svg");
    assert!(annotated.contains("Café") && !annotated.contains("8859"));
    assert_eq!(repository.run_check("out"), "0", "annotated SVGs are not checked again");
}

#[test]
fn plain_flowchart_gets_only_a_syntax_check() {
    let repository = TestRepository::new();
    repository.write_file("railcheck.toml", "tolerances.min-font-size = 99");
    repository
        .write_file("a.mmd", "graph LR\n  a --> b\n")
        .write_file("b.mmd", "graph LR\n  a -->");
    assert_eq!(repository.run_check("a.mmd b.mmd --strict"), "2 a.mmd b.mmd unreadable");
    let coverage = &repository.read_report("a.mmd")["files"][0]["coverage"];
    assert_eq!(coverage["limitations"][0]["kind"], "not-rendered");
    assert_eq!(repository.run_command("validate a.mmd --with-layout --strict").exit_code, 1);
    assert!(repository.write_file("a.mmd", MAP).run_check("a.mmd").contains("small-text:warning"));
}

#[test]
fn sarif_and_annotations_use_paths_from_the_repository_root() {
    let repository = TestRepository::new();
    run_git(&repository, &["init", "--quiet"]);
    let absolute_path = repository.path().join("docs/bad.json");
    for path in ["bad.json", "../docs", absolute_path.to_str().unwrap()] {
        let run_check = |format| {
            crate::run_railcheck(
                repository.path().join("docs"),
                &["check", path, "--format", format],
            )
        };
        assert!(run_check("github").stdout.starts_with("::error file=docs/bad.json,"), "{path}");
        assert!(run_check("sarif").stdout.contains(r#""uri": "docs/bad.json""#), "{path}");
    }
}

#[rstest]
#[case("", 0)]
#[case(" --strict", 1)]
fn junit_failures_agree_with_the_exit_status(#[case] flag: &str, #[case] expected: i32) {
    let repository = TestRepository::new();
    repository.write_file("railcheck.toml", "rules.node-overlap = 'warning'");
    let output = repository.run_command(&format!("check . --format junit{flag}"));
    assert_eq!(output.exit_code, expected);
    assert!(output.stdout.contains(&format!("failures=\"{expected}\"")), "{output:?}");
    assert_eq!(output.stdout.contains("<failure"), expected == 1);
}

#[test]
fn truncated_rule_fails_despite_its_severity_and_the_baseline() {
    let repository = TestRepository::new();
    let nodes = (0..150).map(|id| json!({"id": id.to_string(), "box": [0, 0, 9, 9]}));
    let layout =
        json!({"format": "railcheck-layout", "version": 1, "nodes": nodes.collect::<Value>()});
    repository.write_file("pile.json", &layout.to_string());
    repository.write_file(
        "railcheck.toml",
        "[rules]\ncoincident-stations = 'warning'\nnode-overlap = 'off'",
    );
    for arguments in ["pile.json --update-baseline", "pile.json"] {
        assert_eq!(repository.run_check(arguments), "1 pile.json incomplete-check:error");
    }
}

#[test]
fn baseline_update_keeps_the_reason_of_an_entry() {
    let repository = TestRepository::new();
    repository.run_command("check . --update-baseline");
    let text = repository.read_file("railcheck-baseline.json");
    let text = text.replace(r#""layer""#, r#""reason": "a stack of cards", "layer""#);
    repository.write_file("railcheck-baseline.json", &text);
    repository
        .write_file("docs/bad.json", &build_layout_json(45))
        .run_command("check . --update-baseline");
    let output =
        repository.write_file("docs/bad.json", &build_layout_json(99)).run_command("check .");
    assert!(output.stdout.contains("(a stack of cards), which is fixed"), "{output:?}");
}

#[rstest]
#[case("", "0 a.svg")]
#[case("rules.extreme-aspect-ratio = 'error'", "1 a.svg extreme-aspect-ratio:error")]
#[case("tolerances.min-node-spacing = 120", "0 a.svg node-spacing:warning")]
#[case("tolerances.min-node-spacing = 120\nrules.node-spacing = 'off'", "0 a.svg")]
#[case("limits.ink = { max = 110 }", "0 a.svg")]
#[case("limits.ink = { max = 109 }", "1 a.svg metric-limit:error")]
#[case("limits.ink = { max = 9 }\nrules.metric-limit = 'warning'", "0 a.svg metric-limit:warning")]
#[case("limits.ink = { max = 9 }\n[[ignore]]\npaths = ['*']\nrules = ['metric-limit']", "0 a.svg")]
fn style_rules_and_limits_run_only_if_configured(#[case] config: &str, #[case] expected: &str) {
    let repository = TestRepository::new();
    repository.write_file("a.svg", GRAPHVIZ_SVG).write_file("railcheck.toml", config);
    assert_eq!(repository.run_check("a.svg"), expected);
}

#[rstest]
#[case("good.json", "rules.sharp-corner = 'error'", "sharp-corner", "metro")]
#[case("good.json", "tolerances.concentric = 2", "corner-not-concentric", "metro")]
#[case("a.svg", "rules.grid-drift = 'error'", "grid-drift", "layout")]
#[case("a.svg", "limits.crossing-angle = { min = 30 }", "metric-limit", "metric")]
fn configured_rule_that_cannot_apply_is_skipped(
    #[case] path: &str,
    #[case] config: &str,
    #[case] rule: &str,
    #[case] need: &str,
) {
    let repository = TestRepository::new();
    let find_need = || {
        let report = repository.read_report(path);
        let mut skipped = report["files"][0]["skipped"].as_array().unwrap().iter();
        skipped.find(|skipped| skipped["rule"] == rule).map(|skipped| skipped["need"].clone())
    };
    repository.write_file("a.svg", GRAPHVIZ_SVG);
    assert_eq!(find_need(), None);
    repository.write_file("railcheck.toml", config);
    assert_eq!(find_need(), Some(need.into()));
}

#[test]
fn annotation_shows_roles_on_request() {
    let repository = TestRepository::new();
    repository.write_file("a.svg", &GRAPHVIZ_SVG.replace("api", "a&lt;b"));
    repository.run_command("check a.svg --annotate plain");
    repository.run_command("check a.svg --annotate roles --show-roles");
    assert!(!repository.read_file("plain/a.svg").contains("railcheck-roles"));
    let svg = repository.read_file("roles/a.svg");
    let document = roxmltree::Document::parse(&svg).unwrap();
    for name in ["node `a<b`", "edge `a<b->db`"] {
        assert!(document.descendants().any(|node| node.text() == Some(name)), "{svg}");
    }
}

#[rstest]
#[case("", 2)]
#[case("paths = ['other/']\nignore = '.old'", 2)]
#[case("paths = ['docs/']\nignore = '.old'", 1)]
#[case("node = 'g'\n[[roles]]\nignore = 'rect.unused, .old'", 1)]
fn role_selectors_apply_to_matching_paths(#[case] table: &str, #[case] node_count: usize) {
    let build_node = |class, x: u32| {
        format!(
            r#"<g class="{class}"><rect x="{x}" y="50" width="90" height="40" fill="white" stroke="black"/>
            <text x="{}" y="75">{class}</text></g>"#,
            x + 20
        )
    };
    let nodes = build_node("new", 20) + &build_node("old", 200);
    let repository = TestRepository::new();
    repository
        .write_file("docs/a.svg", &format!(r#"{SVG_START} viewBox="0 0 400 200">{nodes}</svg>"#));
    repository.write_file("railcheck.toml", &format!("[[roles]]\n{table}"));
    let coverage = &repository.read_report("docs/a.svg")["files"][0]["coverage"];
    assert_eq!(coverage["nodes"], node_count);
    assert!(table.contains("node") || coverage["roles"] == "inferred", "{coverage}");
}

#[rstest]
#[case("graph LR\n api --> db", "0 a.svg")]
#[case("graph LR\n api --> db --> cache", "1 a.svg missing-station:error")]
#[case(
    r#"{"id": "root", "children": [{"id": "api"}, {"id": "db"}], "edges": [
        {"id": "e", "sources": ["api"], "targets": ["db"]},
        {"id": "loop", "sources": ["db"], "targets": ["db"]}]}"#,
    "1 a.svg missing-edge:error"
)]
fn drawing_is_compared_with_the_input_graph(#[case] graph: &str, #[case] expected: &str) {
    let repository = TestRepository::new();
    repository.write_file("a.svg", GRAPHVIZ_SVG).write_file("graph.txt", graph);
    assert_eq!(repository.run_check("a.svg --graph graph.txt"), expected);
}

#[rstest]
fn map_supplies_the_edges_of_a_metro_svg(#[values(false, true)] lists_edges: bool) {
    let repository = TestRepository::new();
    let map = format!("{MAP}  align -->|rna| _join -->|rna| count\n");
    repository.write_file("a.mmd", &map).run_command("render a.mmd");
    if !lists_edges {
        repository.write_file(
            "a.svg",
            &repository.read_file("a.svg").replace("\"edges\":", "\"other\":"),
        );
        assert_eq!(repository.read_report("a.svg")["files"][0]["coverage"]["edges"], 0);
    }
    assert_eq!(repository.run_check("a.svg --graph a.mmd"), "0 a.svg");
    repository.write_file("a.mmd", &format!("{map}  count -->|rna| report\n"));
    assert_eq!(repository.run_check("a.svg --graph a.mmd"), "1 a.svg missing-station:error");
}

#[test]
fn edge_metrics_are_measured_on_the_strokes_of_an_svg() {
    let repository = TestRepository::new();
    let report = repository.write_file("a.svg", GRAPHVIZ_SVG).read_report("a.svg --metrics");
    let metrics = &report["files"][0]["metrics"];
    assert_eq!(metrics["edge_length_deviation"], 0.0);
    assert_eq!(metrics["flow_direction"], 1.0);
    assert_eq!(metrics.get("crossing_angle"), Some(&Value::Null));
}
