use kurbo::{Point, Rect};
use rstest::rstest;

use itertools::Itertools;
use railcheck_diagram::Diagram;
use railcheck_diagram::{ElementRef, Geometry, NodeKind, Role, Severity};
use railcheck_import::json::*;
use railcheck_oracle::{Layer, Oracle};
use serde_json::Value;

const DOT: &str = include_str!("../layouts/pipeline.dot.json");
const DOT0: &str = include_str!("../layouts/pipeline.dot0.json");
const ELK: &str = include_str!("../layouts/nested.elk.json");
const ELK_ROOT: &str = include_str!("../layouts/nested-root.elk.json");
const ELK_PARENT: &str = include_str!("../layouts/nested-parent.elk.json");
const ELK_SPLINES: &str = include_str!("../layouts/nested-splines.elk.json");

fn parse_layout(text: &str) -> Diagram {
    read_layout(text).unwrap().unwrap()
}

fn wrap_in_document(fields: &str) -> String {
    format!("{{\"format\": \"railcheck-layout\", \"version\": 1,\n{fields}}}")
}

fn format_nesting(diagram: &Diagram) -> String {
    let model = &diagram.model;
    let path = |node: &railcheck_diagram::Node| {
        let groups = std::iter::successors(node.group, |&id| model[id].parent);
        std::iter::once(&node.id).chain(groups.map(|id| &model[id].id)).join("<")
    };
    model.nodes.iter().map(path).sorted().join(" ")
}

#[rstest]
fn engine_layouts_have_expected_violations_and_edges_end_at_their_nodes(
    #[values(0, 1, 2, 3)] case_index: usize,
) {
    let diagram = parse_layout([DOT, DOT0, ELK, ELK_SPLINES][case_index]);
    let layers = [Layer::Guard, Layer::Route, Layer::Layout, Layer::Render];
    let mut violations = Oracle::new().run(&layers, &diagram, None).violations;
    violations.retain(|violation| {
        violation.severity == Severity::Error || violation.rule == "label-strike"
    });
    // Both engines route an edge through text in these layouts: a cluster title and a port label.
    let expected = ["label-strike cluster_inner fetch->parse", "", "label-strike a a4", ""];
    let mut actual = violations
        .iter()
        .map(|violation| format!("{} {}", violation.rule, violation.elements.join(" ")));
    assert_eq!(actual.join("\n"), expected[case_index]);
    let mut stroke_count = 0;
    for item in diagram.scene.items.iter().filter(|item| item.role == Role::Route) {
        let (Some(ElementRef::Edge(edge_index)), Geometry::Stroke { path, .. }) =
            (item.owner, &item.geometry)
        else {
            panic!("{item:?} is not the stroke of an edge");
        };
        let (edge, path_elements) = (&diagram.model.edges[edge_index], path.elements());
        for (node, path_element) in edge
            .vertices()
            .into_iter()
            .zip([path_elements[0], path_elements[path_elements.len() - 1]])
        {
            let padded_bounds =
                diagram.model.get_bounds(node.unwrap()).unwrap().inflate(15.0, 15.0);
            assert!(padded_bounds.contains(path_element.end_point().unwrap()), "{}", edge.id);
        }
        stroke_count += 1;
    }
    assert_eq!(stroke_count, [5, 5, 6, 6][case_index]);
}

#[test]
fn elk_coordinate_systems_produce_equal_diagrams() {
    let expected = write_layout(&parse_layout(ELK));
    assert_eq!(write_layout(&parse_layout(ELK_ROOT)), expected);
    assert_eq!(write_layout(&parse_layout(ELK_PARENT)), expected);
    // Older ELK versions omit `container`, the node that an edge's coordinates are relative to.
    assert_eq!(write_layout(&parse_layout(&ELK.replace("\"container\"", "\"_\""))), expected);
    assert_eq!(format_nesting(&parse_layout(ELK)), "4 a b<g c<h<g e<h<g");
}

#[test]
fn elk_splines_are_curves_and_not_waypoints() {
    assert!(parse_layout(ELK).model.edges.iter().all(|edge| edge.route.is_some()));
    // The option applies to the node that sets it, and is not inherited by its children.
    let curved =
        parse_layout(ELK_SPLINES).model.edges.into_iter().filter(|edge| edge.route.is_none());
    assert_eq!(curved.map(|edge| edge.id).collect_vec(), ["g4", "a4"]);
}

#[test]
fn an_elk_hyperedge_is_read_section_by_section() {
    let diagram = parse_layout(
        r#"{"id": 0, "children": [{"id": "a", "y": 0, "width": 9, "height": 9},
            {"id": "b", "x": 50, "width": 9, "height": 9}],
          "edges": [{"id": "e", "sources": ["a"], "targets": ["b"], "sections": [
            {"startPoint": {"x": 9, "y": 4}, "endPoint": {"x": 20, "y": 4}, "outgoingSections": [2]},
            {"startPoint": {"x": 20, "y": 4}, "endPoint": {"x": 50, "y": 4}, "incomingSections": [1]}]},
            {"source": "b", "target": "a", "sourcePoint": {"x": 50, "y": 8},
             "bendPoints": [{"x": 30, "y": 8}], "targetPoint": {"x": 9, "y": 8}}]}"#,
    );
    let edges = diagram.model.edges.iter().map(|edge| {
        let waypoints = edge.route.as_ref().unwrap().0.len();
        (edge.id.as_str(), edge.from.is_some(), edge.to.is_some(), waypoints)
    });
    let expected = [("e", true, false, 2), ("e#2", false, true, 2), ("b->a", true, true, 3)];
    assert_eq!(edges.collect_vec(), expected);
}

#[test]
fn graphviz_is_read_in_the_coordinates_of_its_svg() {
    let diagram = parse_layout(DOT);
    let expected = "fetch lint<cluster_outer note parse<cluster_inner<cluster_outer spacer store";
    assert_eq!(format_nesting(&diagram), expected);
    let collect_bounds =
        |diagram: &Diagram| diagram.model.nodes.iter().map(|node| node.bounds).collect_vec();
    assert_eq!(
        (format_nesting(&parse_layout(DOT0)), collect_bounds(&parse_layout(DOT0))),
        (format_nesting(&diagram), collect_bounds(&diagram))
    );
    let node = |id| diagram.model.nodes.iter().find(|node| node.id == id).unwrap();
    assert_eq!(diagram.canvas.origin(), Point::ZERO);
    assert!((node("fetch").bounds.y0 - 14.4).abs() < 0.01, "the first rank is under the pad");
    assert_eq!(node("spacer").kind, NodeKind::Hidden);
    let texts = diagram.scene.items.iter().filter_map(|item| match &item.geometry {
        Geometry::Text(run) => Some(format!("{}:{:?}", run.text, item.role)),
        _ => None,
    });
    assert_eq!(
        texts.sorted().join(" "),
        "Build:Title Inner:Header Outer:Header fetch:InnerLabel lex:InnerLabel lines:InnerLabel \
         note:Label parse:InnerLabel source:Label store:InnerLabel two:InnerLabel"
    );
}

#[rstest]
fn layout_round_trips(#[values(0, 1, 2)] case_index: usize) {
    let first = parse_layout([DOT, ELK, ELK_SPLINES][case_index]);
    let second = parse_layout(&write_layout(&first));
    assert_eq!(second.model, first.model);
    assert_eq!(second.scene.items.len(), first.scene.items.len());
    let is_close = |a: Rect, b: Rect| a.inflate(0.2, 0.2).contains_rect(b);
    for item in &first.scene.items {
        assert!(second.scene.items.iter().any(|other| {
            (other.role, other.owner) == (item.role, item.owner)
                && is_close(item.bounds(), other.bounds())
                && is_close(other.bounds(), item.bounds())
        }));
    }
}

#[test]
fn rotated_text_round_trips() {
    let diagram = parse_layout(&wrap_in_document(
        r#""marks": [{"text": "T", "box": [0, 15, 40, 10], "angle": 90}]"#,
    ));
    for diagram in [parse_layout(&write_layout(&diagram)), diagram] {
        assert_eq!(
            JsonRect::from_rect(diagram.scene.items[0].bounds()),
            JsonRect([15.0, 0.0, 10.0, 40.0])
        );
    }
}

#[rstest]
#[case(r#""node": []"#, "2:6: error: unknown field `node`")]
#[case(r#""node": []"#, "did you mean `nodes`?")]
#[case(r#""groups": [{"id": "g", "parent": "a"}]"#, "2:34: error: there is no group `a`")]
#[case(r#""groups": [{"id": "g"}, {"id": "g"}]"#, "two groups have the id `g`")]
#[case(r#""groups": [{"id": "g", "parent": "g"}]"#, "contains itself")]
#[case(r#""nodes": [{"id": "a", "box": [0, 0, -1, 1]}]"#, "negative width")]
#[case(r#""nodes": [{"id": "a", "box": [1e300, 0, 1, 1]}]"#, "exceeds the limit")]
#[case(
    r#""nodes": [{"id": "a", "box": [0, 0, 1, 1], "shape": "curve"}]"#,
    "must be given in `marks`"
)]
#[case(r#""edges": [{"points": [[1]]}]"#, "a point must be")]
#[case(r#""marks": [{"shape": "curve", "points": [[0, 0], [1, 1]]}]"#, "3n + 1 points")]
#[case(r#""marks": [{"text": "a"}]"#, "needs a `box`")]
#[case(r#""metro": {"stroke": 0, "pitch": 4}"#, "between")]
fn invalid_layout_error_names_the_cause(#[case] fields: &str, #[case] expected: &str) {
    let error = read_layout(&wrap_in_document(fields)).unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn later_version_is_reported_before_unknown_fields() {
    let error = read_layout(r#"{"new": 1, "format": "railcheck-layout", "version": 2}"#);
    assert!(error.unwrap_err().message.contains("version 2 is not supported"));
}

#[rstest]
#[case(r#"{"name": "tree", "children": [{"name": "leaf"}]}"#)]
#[case(r#"{"id": "root", "children": [{"id": "unplaced", "width": 9, "height": 9}]}"#)]
#[case("[1, 2]")]
#[case("// settings\n{\"compilerOptions\": {\"strict\": true}}")]
#[case("")]
fn unrelated_json_returns_none(#[case] text: &str) {
    assert_eq!(read_layout(text), Ok(None));
}

#[test]
fn byte_order_mark_is_ignored() {
    assert_eq!(parse_layout(&format!("\u{feff}{ELK}\r\n")), parse_layout(ELK));
}

#[test]
fn deep_nesting_is_rejected() {
    let nested_json = "{\"layoutOptions\": {}, \"children\": [".repeat(100_000);
    assert!(read_layout(&nested_json).unwrap_err().message.contains("recursion limit"));
}

#[test]
fn schema_lists_the_fields_that_the_reader_accepts() {
    let schema: Value = serde_json::from_str(LAYOUT_SCHEMA).unwrap();
    for name in ["", "line", "group", "node", "port", "edge", "mark"] {
        let (probe, definition) = match name {
            "" => ("\"?\": 0".to_owned(), &schema),
            _ => (format!("\"{name}s\": [{{\"?\": 0}}]"), &schema["$defs"][name]),
        };
        let message = read_layout(&wrap_in_document(&probe)).unwrap_err().message;
        let accepted_fields = message.split('`').skip(3).step_by(2).sorted().dedup().collect_vec();
        assert_eq!(
            definition["properties"].as_object().unwrap().keys().sorted().collect_vec(),
            accepted_fields
        );
    }
}

fn list_violated_rules(text: &str) -> String {
    let violations =
        Oracle::new().run(&[Layer::Layout, Layer::Render], &parse_layout(text), None).violations;
    violations.iter().map(|violation| violation.rule).unique().join(" ")
}

#[rstest]
#[case("true", "")]
#[case("\"true\"", "")]
#[case("false", "label-strike")]
fn inline_elk_label_may_overlap_its_edge(#[case] inline: &str, #[case] expected: &str) {
    let text = r#"{"id": "root", "children": [
        {"id": "a", "x": 0, "width": 20, "height": 20}, {"id": "b", "x": 100, "width": 20, "height": 20}],
        "edges": [{"id": "e", "sources": ["a"], "targets": ["b"],
          "sections": [{"startPoint": {"x": 20, "y": 10}, "endPoint": {"x": 100, "y": 10}}],
          "labels": [{"text": "reads", "x": 40, "y": 4, "width": 40, "height": 12,
                      "layoutOptions": {"elk.edgeLabels.inline": INLINE}}]}]}"#;
    assert_eq!(list_violated_rules(&text.replace("INLINE", inline)), expected);
}

#[rstest]
#[case("plain", "")]
#[case("box", "text-overflow")]
fn a_filled_cell_is_not_the_outline_of_a_graphviz_table(
    #[case] shape: &str,
    #[case] expected: &str,
) {
    let text = r#"{"directed": true, "strict": false, "bb": "0,0,72,72", "xdotversion": "1.7",
        "objects": [{"name": "a", "shape": "SHAPE", "pos": "36,36", "width": "1", "height": "1", "_ldraw_": [
          {"op": "P", "points": [[0, 30], [0, 50], [72, 50], [72, 30]]},
          {"op": "T", "pt": [10, 14], "align": "l", "width": 40, "text": "last row"}]}]}"#;
    assert_eq!(list_violated_rules(&text.replace("SHAPE", shape)), expected);
}
