//! Defects and declarations in the JSON of layout engines, and input graphs.

use itertools::Itertools;
use kurbo::Rect;
use railcheck_diagram::Diagram;
use railcheck_import::json::{read_graph, read_layout};
use railcheck_import::svg::read_svg;
use railcheck_oracle::{Layer, Oracle};
use rstest::rstest;

const ELK: &str = r#"{"id": "root", "layoutOptions": {"elk.direction": "RIGHT", "elk.edgeRouting": "ORTHOGONAL"},
  "children": [
    {"id": "a", "x": 0, "y": 0, "width": 40, "height": 40, "labels": null, "text": {"en": "A"}, "properties": null,
     "layoutOptions": {"elk.portConstraints": "FIXED_SIDE"},
     "ports": [{"id": "p", "x": 40, "y": 15, "width": 24, "height": 10, "layoutOptions": {"elk.port.side": "EAST"}}]},
    {"id": "b", "x": 150, "y": 0, "width": 40, "height": 40, "children": null}],
  "edges": [{"id": "e", "sources": ["p"], "targets": ["b"],
    "sections": [{"startPoint": {"x": 64, "y": 20}, "endPoint": {"x": 150, "y": 20}}]}]}"#;

const DAGRE: &str = r#"{"options": {"directed": true}, "value": {"rankdir": "LR"},
  "nodes": [{"v": "g", "value": {"x": 30, "y": 20, "width": 60, "height": 40}},
    {"v": "a", "parent": "g", "value": {"x": 30, "y": 20, "width": 40, "height": 20}},
    {"v": "b", "value": {"x": 170, "y": 20, "width": 40, "height": 20}}],
  "edges": [{"v": "a", "w": "b", "value": {"points": [{"x": 50, "y": 20}, {"x": 150, "y": 20}],
    "label": "reads", "labelpos": "c", "x": 100, "y": 20, "width": 36, "height": 12}}]}"#;

const REACT_FLOW: &str = r#"{"nodes": [
    {"id": "g", "type": "group", "position": {"x": 100, "y": 50}, "style": {"width": 200, "height": "100px"}},
    {"id": "a", "parentId": "g", "position": {"x": 10, "y": 10}, "measured": {"width": 60, "height": 30}},
    {"id": "b", "position": {"x": 400, "y": 80}, "origin": [0.5, 0.5], "width": 60, "height": 30}],
  "edges": [{"id": "e", "source": "a", "target": "b"}], "viewport": {"x": 0, "y": 0, "zoom": 1}}"#;

const LAYOUT: &str = r#"{"format": "railcheck-layout", "version": 1, "flow": "LR", "routing": "orthogonal",
  "groups": [{"id": "g", "box": [150, 0, 80, 40]}],
  "nodes": [{"id": "a", "box": [0, 0, 40, 40], "marks": [{"text": "A", "box": [15, 15, 10, 10]}],
    "ports": [{"id": "p", "side": "right", "box": [40, 17, 6, 6]}]}],
  "edges": [{"id": "e", "from": "a", "from_port": "p", "to": "g", "points": [[46, 20], [150, 20]]}]}"#;

fn parse_layout(text: &str) -> Diagram {
    read_layout(text).unwrap().unwrap()
}

/// Returns the rule and the elements of each violation.
fn format_violations(diagram: &Diagram, graph: Option<&str>) -> String {
    let graph = graph.map(|graph| read_graph(graph).unwrap());
    let layers = [Layer::Guard, Layer::Route, Layer::Layout, Layer::Render];
    let result = Oracle::new().run(&layers, diagram, graph.as_ref());
    let violations = result.violations.iter();
    violations
        .map(|violation| format!("{} {}", violation.rule, violation.elements.join(" ")))
        .join(", ")
}

#[rstest]
#[case(ELK, r#""x": 150, "y": 0"#, r#""x": null, "y": 0"#, "bad-coordinate b")]
#[case(ELK, r#""x": 64"#, r#""x": null"#, "degenerate-route e")]
#[case(ELK, r#"["b"]"#, r#"["c"]"#, "missing-station c e")]
#[case(ELK, "EAST", "WEST", "port-off-boundary p a")]
#[case(ELK, r#""RIGHT""#, r#""LEFT""#, "edge-against-flow e")]
#[case(ELK, r#""x": 150, "y": 20"#, r#""x": 150, "y": 35"#, "non-orthogonal-segment e")]
#[case(DAGRE, "LR", "sideways", "")]
#[case(DAGRE, "LR", "RL", "edge-against-flow a->b")]
#[case(DAGRE, r#""x": 100, "y": 20"#, r#""x": 100, "y": 99"#, "label-detached a->b")]
#[case(DAGRE, r#""x": 170"#, r#""x": null"#, "bad-coordinate b")]
#[case(REACT_FLOW, r#""x": 10,"#, r#""x": 170,"#, "station-outside-section a g")]
#[case(REACT_FLOW, r#""target": "b""#, r#""target": "c""#, "missing-station c e")]
#[case(LAYOUT, "[15, 15,", "[null, 15,", "bad-coordinate a")]
#[case(LAYOUT, "[150, 20]", "[120, 20]", "hanging-route e g")]
#[case(LAYOUT, r#""from_port": "p""#, r#""from_port": "q""#, "missing-station a:q e")]
fn injected_defect_is_a_violation_that_names_its_element(
    #[case] text: &str,
    #[case] original: &str,
    #[case] replacement: &str,
    #[case] expected: &str,
) {
    assert_eq!(format_violations(&parse_layout(text), Some(text)), "");
    assert_eq!(
        format_violations(&parse_layout(&text.replace(original, replacement)), None),
        expected
    );
}

#[test]
fn elk_port_side_is_ignored_without_port_constraints() {
    let text = ELK.replace("EAST", "WEST").replace("FIXED_SIDE", "FREE");
    assert_eq!(format_violations(&parse_layout(&text), None), "");
}

#[test]
fn react_flow_positions_are_relative_to_the_parent_and_the_origin() {
    let bounds = parse_layout(REACT_FLOW).model.nodes.iter().map(|node| node.bounds).collect_vec();
    assert_eq!(bounds, [Rect::new(110.0, 60.0, 170.0, 90.0), Rect::new(370.0, 65.0, 430.0, 95.0)]);
    let error = read_layout(&REACT_FLOW.replace("measured", "other")).unwrap_err();
    assert!(error.message.contains("node `a` has no size"), "{error}");
}

#[rstest]
#[case(
    r#", {"id": "c"}"#,
    r#", {"id": "f", "sources": ["b"], "targets": ["c"]}"#,
    "missing-station c"
)]
#[case("", r#", {"id": "f", "sources": ["b"], "targets": ["a"]}"#, "missing-edge f")]
#[case("", r#", {"id": "f", "sources": ["a"], "targets": ["b"]}"#, "missing-edge f")]
#[case("", "", "")]
fn input_graph_finds_dropped_elements(
    #[case] node: &str,
    #[case] edge: &str,
    #[case] expected: &str,
) {
    let graph = format!(
        r#"{{"id": "root", "children": [{{"id": "a"}}, {{"id": "b"}}{node}],
            "edges": [{{"id": "e", "sources": ["a"], "targets": ["b"]}}{edge}]}}"#
    );
    assert_eq!(format_violations(&parse_layout(ELK), Some(&graph)), expected);
}

#[test]
fn input_graph_declares_the_side_of_a_port() {
    let graph = ELK.replace("EAST", "WEST");
    let layout = parse_layout(&ELK.replace("FIXED_SIDE", "FREE"));
    assert_eq!(format_violations(&layout, Some(&graph)), "port-off-boundary e a");
}

#[test]
fn svg_is_compared_with_the_input_graph_by_label() {
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 60"><g class="graph">
      <g class="node"><title>n1</title><rect x="9" y="9" width="99" height="40" fill="white" stroke="black"/>
        <text x="20" y="35">Web API</text></g>
      <g class="node"><title>n2</title><rect x="190" y="9" width="99" height="40" fill="white" stroke="black"/>
        <text x="200" y="35">db</text></g></g></svg>"#;
    let graph = r#"{"format": "railcheck-layout", "version": 1, "edges": [{"from": "api", "to": "db"}],
      "nodes": [{"id": "api", "label": "Web API"}, {"id": "db"}, {"id": "cache"}]}"#;
    let expected = "missing-station cache, missing-edge api->db";
    assert_eq!(format_violations(&read_svg(svg).unwrap(), Some(graph)), expected);
}

#[rstest]
#[case(r#"{"name": "my-package"}"#, "expected a graph")]
#[case(
    r#"{"children": [], "edges": [{"sources": ["a"], "targets": ["a"]}]}"#,
    "no node, group or port `a`"
)]
fn invalid_input_graph_is_rejected(#[case] text: &str, #[case] expected: &str) {
    assert!(read_graph(text).unwrap_err().message.contains(expected));
}
