//! Dialect detection, and the model that a dialect provides.

use itertools::Itertools;
use railcheck_diagram::{DiagramKind, Geometry, NodeKind};
use railcheck_import::svg::{read_manifest, read_svg};
use rstest::rstest;

use super::{D2, METRO, wrap_in_svg};

#[rstest]
#[case("d2", "d2")]
#[case("graphviz", "graphviz")]
#[case("mermaid-11", "mermaid")]
#[case("mermaid-13", "mermaid")]
#[case("metro", "metro")]
#[case("plantuml", "plantuml")]
#[case("plantuml-2020", "plantuml")]
fn diagram_records_its_dialect(#[case] fixture: &str, #[case] expected: &str) {
    let svg = std::fs::read_to_string(format!("../oracle/tests/diagrams/{fixture}.svg")).unwrap();
    assert_eq!(read_svg(&svg).unwrap().dialect, Some(expected));
}

#[test]
fn plain_svg_has_no_dialect() {
    assert_eq!(read_svg(&wrap_in_svg("<circle r='9'/>")).unwrap().dialect, None);
}

#[test]
fn model_is_read_from_the_manifest() {
    let model = read_svg(METRO).unwrap().model;
    assert_eq!(model.kind, DiagramKind::Metro { stroke_width: 3.0, lane_pitch: 4.0 });
    assert_eq!(
        model.edges.iter().map(|edge| &edge.id).join(" "),
        "reads->trim:dna reads->count:rna"
    );
    assert_eq!(model.nodes.iter().map(|node| &node.label).join("|"), "|Trim|Count");
    assert_eq!(model.nodes[0].kind, NodeKind::Icon);
    assert!(read_manifest(METRO).unwrap().unwrap().starts_with(r#"{"version""#));
    assert_eq!(read_manifest(&METRO.replace("diagram-manifest", "other")), Ok(None));
}

#[test]
fn invalid_manifest_is_an_error_at_its_element() {
    let error = read_svg(&METRO.replace(r#""x":200"#, r#""x":"far""#)).unwrap_err().to_string();
    assert!(error.starts_with("2:1: the manifest is not valid: invalid type"), "{error}");
}

#[test]
fn text_is_measured_with_the_embedded_font() {
    let width = |svg: &str| {
        let items = read_svg(svg).unwrap().scene.items;
        let title = items.iter().find(
            |item| matches!(&item.geometry, Geometry::Text(run) if run.text == "Private network"),
        );
        title.unwrap().bounds().width()
    };
    let [embedded, substitute] = [width(D2), width(&D2.replace("@font-face", "@nothing"))];
    assert!((embedded - substitute).abs() > 2.0, "{embedded} {substitute}");
}
