//! Roles from `data-railcheck-*` attributes and from selectors.

use railcheck_diagram::Role;
use railcheck_import::svg::{DeclaredRole, ReadOptions, read_svg, read_svg_with_options};
use rstest::rstest;

use super::graph_summary::{draw_node, draw_text, summarise_graph, wrap_in_canvas};

/// Expands the prefix `@` of an attribute name to `data-railcheck-`.
fn build_svg(body: &str) -> String {
    let nodes = draw_node("a", 20, 40) + &draw_node("b", 200, 40);
    wrap_in_canvas(&(nodes + &body.replace('@', "data-railcheck-")))
}

#[rstest]
#[case::node_without_text(
    r#"<circle cx="140" cy="150" r="9" @role="node" @id="c"/>"#,
    "nodes: c, a, b"
)]
#[case::node_named_by_sibling_text(
    r#"<rect x="100" y="140" width="60" height="40" @role="node"/><text x="120" y="163">c</text>"#,
    "nodes: c, a, b"
)]
#[case::parts_with_one_id(
    r#"<circle cx="140" cy="150" r="9" @role="node" @id="c"/><circle cx="180" cy="150" r="9" @role="node" @id="c"/>"#,
    "nodes: c, a, b"
)]
#[case::edge_with_inferred_ends(
    r#"<path d="M80 60H175" class="arrow" @role="edge"/>"#,
    "nodes: a, b; edges: a->b"
)]
#[case::edge_with_an_id(
    r#"<path d="M80 60H200" class="line" @role="edge" @id="link"/>"#,
    "nodes: a, b; edges: link"
)]
#[case::declared_target(
    r#"<circle id="c" cx="350" cy="150" r="9" @role="node"/><path d="M80 60H200" class="line" @role="edge" @target="c"/>"#,
    "nodes: unlabelled, a, b; edges: a->unlabelled"
)]
#[case::edge_label(
    r#"<g @role="edge"><polyline points="80,60 200,60" class="line"/><text x="140" y="150">far</text></g>"#,
    "nodes: a, b; edges: a->b [far]"
)]
#[case::group_with_inferred_members(
    r#"<rect x="10" y="10" width="100" height="100" style="fill:none" @role="group" @id="zone"/>"#,
    "nodes: a in zone, b; groups: zone"
)]
#[case::nested_member(
    r#"<g @role="group" @id="zone"><rect x="300" y="100" width="50" height="50"/><circle cx="140" cy="150" r="9" @role="node" @id="c"/></g>"#,
    "nodes: c in zone, a, b; groups: zone"
)]
#[case::label(&format!(r#"<g @role="label">{}</g>"#, draw_node("c", 100, 140)), "nodes: a, b")]
#[case::decoration(r#"<path d="M80 60H200" class="arrow" @role="decoration"/>"#, "nodes: a, b")]
fn attributes_combine_with_inference(#[case] body: &str, #[case] expected: &str) {
    assert_eq!(summarise_graph(&read_svg(&build_svg(body)).unwrap()), expected);
}

#[rstest]
#[case::role(
    r#"<g @role="box"/>"#,
    "`data-railcheck-role` is `box`; expected one of node, edge, group, label, decoration, ignore"
)]
#[case::target(
    r#"<g @role="node" @id="cache"/><g @role="edge" @target="cahce"/>"#,
    "`data-railcheck-target` is `cahce`, which is no declared node or group; did you mean `cache`?"
)]
fn invalid_attribute_is_an_error_at_its_element(#[case] body: &str, #[case] expected: &str) {
    let error = read_svg(&build_svg(body)).unwrap_err();
    assert_eq!((error.line, error.message.as_str()), (4, expected));
}

#[test]
fn attribute_takes_precedence_over_a_selector() {
    let svg = build_svg(
        r#"<circle cx="140" cy="150" r="9"/><circle cx="180" cy="150" r="9" @role="ignore"/>"#,
    );
    let options = ReadOptions::default()
        .with_role_selector(DeclaredRole::Node, "ellipse, svg > circle")
        .unwrap();
    let diagram = read_svg_with_options(&svg, &options).unwrap();
    assert_eq!(summarise_graph(&diagram), "nodes: unlabelled, a, b");
    assert_eq!(diagram.scene.items.iter().filter(|item| item.role == Role::Marker).count(), 3);
}

#[test]
fn selector_takes_precedence_over_a_dialect() {
    let draw_graphviz_node = |name, x| {
        format!(
            r#"<g class="node" id="{name}"><ellipse cx="{x}" cy="50" rx="20" ry="10"/>{}</g>"#,
            draw_text(name, x, 53)
        )
    };
    let svg = wrap_in_canvas(&format!(
        r#"<g class="graph">{}{}</g>"#,
        draw_graphviz_node("a", 50),
        draw_graphviz_node("key", 150)
    ));
    let options = ReadOptions::default().with_role_selector(DeclaredRole::Ignore, "#key").unwrap();
    let diagram = read_svg_with_options(&svg, &options).unwrap();
    assert_eq!(
        (diagram.dialect, summarise_graph(&diagram).as_str()),
        (Some("graphviz"), "nodes: a")
    );
}

#[rstest]
fn malformed_selector_is_an_error(#[values("", "g >", ".a, ..b")] selector: &str) {
    let error =
        ReadOptions::default().with_role_selector(DeclaredRole::Node, selector).unwrap_err();
    assert_eq!(error.selector, selector);
}
