//! Graphviz, Mermaid, D2 and `PlantUML`.

use itertools::Itertools;
use railcheck_import::svg::read_svg;
use railcheck_oracle::{Layer, Need, Oracle};
use rstest::rstest;

use super::{
    D2, GRAPHVIZ, MERMAID_11, MERMAID_13, PLANTUML, PLANTUML_2020, list_violations,
    replace_required, wrap_in_svg,
};

/// Returns the group labels, node labels and edge endpoints of `svg`.
fn summarize_model(svg: &str) -> String {
    let model = read_svg(svg).unwrap().model;
    let name =
        |node: Option<_>| node.map_or("?", |node: railcheck_diagram::NodeId| &model[node].id);
    let groups = model.groups.iter().map(|group| format!("[{}]", group.label));
    let nodes = model.nodes.iter().map(|node| format!("({})", node.label));
    let edges = model.edges.iter().map(|edge| format!("{}>{}", name(edge.from), name(edge.to)));
    groups.chain(nodes).chain(edges).join(" ")
}

#[rstest]
#[case::graphviz(
    GRAPHVIZ,
    "[Prepare] (Fetch) (Trim) (Mark duplicates) fetch>trim trim>dedup",
    "text-overflow dedup; clipped dedup"
)]
#[case::mermaid_11(
    MERMAID_11,
    "[Private network] (Web client) (API gateway for partner integrations) (Orders) web_client>api api>orders_db",
    "label-strike backend web_client->api"
)]
#[case::mermaid_13(
    MERMAID_13,
    "(Parse) (Check) (Emit) parse>check parse>emit",
    "label-strike check parse->emit; marker-cross check parse->emit"
)]
#[case::d2(
    D2,
    "[Private network] (Web client) (API gateway) web>backend.api",
    "label-strike backend web->backend.api"
)]
#[case::plantuml(
    PLANTUML,
    "[Private network] (Scheduler) (Operator) Operator>network.Scheduler",
    "label-strike network Operator->network.Scheduler"
)]
#[case::plantuml_2020(
    PLANTUML_2020,
    "[Private network] (Scheduler) (Operator) Operator>Scheduler",
    "label-strike network Operator->Scheduler"
)]
fn tool_output_has_expected_model_and_violations(
    #[case] svg: &str,
    #[case] expected_model: &str,
    #[case] expected_violations: &str,
) {
    assert_eq!(summarize_model(svg), expected_model);
    assert_eq!(list_violations(svg), expected_violations);
    let with_bom_and_crlf = format!("\u{feff}{}", svg.replace('\n', "\r\n"));
    assert_eq!(list_violations(&with_bom_and_crlf), expected_violations);
}

#[rstest]
#[case::mask(D2, " mask=\"", " data-mask=\"", "label-strike web->backend.api web->backend.api")]
#[case::html_background(
    MERMAID_11,
    "background-color:rgba(232,232,232, 0.8)",
    "",
    "label-strike web_client->api web_client->api"
)]
fn mask_or_background_prevents_label_strike(
    #[case] svg: &str,
    #[case] old: &str,
    #[case] new: &str,
    #[case] strike: &str,
) {
    assert!(!list_violations(svg).contains(strike));
    assert!(list_violations(&replace_required(svg, old, new)).contains(strike));
}

#[test]
fn unnamed_edge_endpoints_are_resolved_by_geometry() {
    let unnamed = replace_required(MERMAID_11, "L_api_orders_db_0", "edge1");
    assert_eq!(summarize_model(&unnamed), summarize_model(MERMAID_11));
}

fn wrap_in_graphviz_svg(body: &str) -> String {
    wrap_in_svg(
        &format!(r#"<g class="graph" fill="none" stroke="black">{body}</g>"#)
            .replace("<text ", r#"<text fill="black" stroke="none" "#),
    )
}

#[rstest]
#[case::only_bounding_boxes_overlap(r#"<g class="node" id="a"><circle cx="50" cy="30" r="20"/></g><g class="node" id="b"><circle cx="80" cy="60" r="20"/></g>"#, "")]
#[case::circles_overlap(r#"<g class="node" id="a"><circle cx="50" cy="30" r="20"/></g><g class="node" id="b"><circle cx="77" cy="57" r="20"/></g>"#, "node-overlap a b")]
#[case::equal(r#"<g class="node" id="a"><circle cx="50" cy="30" r="20"/></g><g class="node" id="b"><circle cx="50" cy="30" r="20"/></g>"#, "node-overlap a b")]
#[case::edge_beside_circle(r#"<g class="node" id="a"><circle cx="50" cy="50" r="20"/></g><g class="edge" id="e"><path d="M2 66L66 2"/></g>"#, "")]
#[case::through(r#"<g class="node" id="a"><circle cx="50" cy="50" r="20"/></g><g class="edge" id="e"><path d="M2 76L76 2"/></g>"#, "marker-cross a e")]
#[case::edge_through_open_strokes(r#"<g class="node" id="a"><path d="M30 50L50 30M50 30L70 50M70 50L50 70M50 70L30 50"/></g><g class="edge" id="e"><path d="M2 86L86 2"/></g>"#, "marker-cross a e")]
#[case::edge_beside_open_strokes(r#"<g class="node" id="a"><path d="M30 50L50 30M50 30L70 50M70 50L50 70M50 70L30 50"/></g><g class="edge" id="e"><path d="M2 74L74 2"/></g>"#, "")]
#[case::caption(r#"<g class="node" id="a"><circle cx="50" cy="50" r="9"/><text x="20" y="72">Set beside it</text></g>"#, "")]
#[case::too_many_lines(r#"<g class="node" id="a"><rect x="20" y="42" width="60" height="13"/><text x="40" y="40">one</text><text x="40" y="52">two</text><text x="40" y="64">three</text></g>"#, "text-overflow a; text-overflow a")]
#[case::one_filled_cell(r#"<g class="node" id="a"><rect x="20" y="42" width="60" height="13" fill="grey" stroke="none"/><text x="40" y="52">two</text><text x="40" y="64">three</text></g>"#, "")]
#[case::text_overflows_fill(r#"<g class="node" id="a"><rect x="20" y="42" width="20" height="13" fill="grey" stroke="none"/><text x="12" y="52">too long</text></g>"#, "text-overflow a")]
#[case::text_center_outside_shape(r#"<g class="node" id="a"><rect x="10" y="40" width="40" height="20"/><text x="14" y="54">An identifier that goes on and on</text></g>"#, "text-overflow a")]
#[case::caption_beside_shape(r#"<g class="node" id="a"><rect x="10" y="40" width="40" height="20"/><text x="52" y="54">A caption</text></g>"#, "")]
#[case::title_under_a_node(r#"<g class="cluster" id="c"><rect x="9" y="9" width="90" height="80"/><text x="20" y="30">Title</text></g><g class="node" id="a"><rect x="15" y="25" width="60" height="30" fill="white"/></g>"#, "label-hidden c a")]
#[case::title_through_a_node(r#"<g class="cluster" id="c"><rect x="9" y="9" width="90" height="80"/><text x="20" y="30">Title</text></g><g class="node" id="a"><rect x="15" y="25" width="60" height="30"/></g>"#, "label-on-border c a")]
#[case::title_on_a_node(r#"<g class="node" id="a"><rect x="15" y="25" width="60" height="30" fill="white"/></g><g class="cluster" id="c"><rect x="9" y="9" width="90" height="80"/><text x="20" y="30">Title</text></g>"#, "label-on-border c a")]
#[case::open_strokes_on_background(r#"<polygon points="0,0 200,0 200,100 0,100" fill="white"/><g class="node" id="a"><path d="M30 50L50 30M50 30L70 50M70 50L30 50"/></g>"#, "")]
#[case::long_title(r#"<g class="cluster" id="c"><rect x="40" y="9" width="40" height="80"/><text x="30" y="22">A longer title</text></g><g class="node" id="a"><circle cx="60" cy="50" r="9"/></g>"#, "text-overflow c")]
fn collisions_use_exact_geometry(#[case] body: &str, #[case] expected: &str) {
    assert_eq!(list_violations(&wrap_in_graphviz_svg(body)), expected);
}

#[rstest]
#[case::unknown(wrap_in_svg(r#"<circle cx="50" cy="50" r="9"/>"#))]
#[case::chart(replace_required(&wrap_in_svg(r#"<path d="M50 50V10A40 40 0 0 1 90 50z"/><text x="120" y="50">25%</text>"#), "<svg ", "<svg data-mermaid-version='13' "))]
fn rules_that_need_roles_are_reported_as_skipped(#[case] svg: String) {
    let result = Oracle::new().run(&[Layer::Render], &read_svg(&svg).unwrap(), None);
    let skipped = result.skipped.iter().filter(|skipped| skipped.need == Need::Roles);
    assert_eq!(
        skipped.map(|skipped| skipped.rule).sorted().join(" "),
        "arrowhead-overlap backtrack edge-against-flow edge-through-own-node endpoint-inside-node \
         hanging-route label-ambiguous label-detached label-on-border label-strike lines-merged \
         marker-cross missing-edge missing-station node-in-foreign-group node-overlap \
         non-orthogonal-segment port-direction route-clearance route-through-section \
         section-overlap short-segment station-outside-section text-overflow"
    );
}

#[rstest]
#[case::on_the_border(r#"mask="url(#gap)""#, "")]
#[case::inside("", "text-overflow n")]
fn d2_border_label_is_exempt_from_overflow(#[case] mask: &str, #[case] expected: &str) {
    let node = format!(
        r#"<g id="n"><g class="shape"><rect x="20" y="20" width="90" height="40" fill="white" stroke="black" {mask}/></g>
        <text x="40" y="62">Border</text></g>"#
    );
    assert_eq!(
        list_violations(&replace_required(
            &wrap_in_svg(&node),
            "<svg ",
            "<svg data-d2-version='0.7' "
        )),
        expected
    );
}

#[test]
fn plantuml_use_case_without_comment_is_a_separate_node() {
    let body = r#"<g><!--entity User--><ellipse cx="22" cy="16" rx="8" ry="8"/><text x="9" y="50">User</text>
        <ellipse cx="40" cy="80" rx="30" ry="14" fill="white"/><text x="25" y="84">Log in</text></g>"#;
    let svg = replace_required(
        &wrap_in_svg(body),
        "<svg ",
        "<svg zoomAndPan='magnify' contentStyleType='text/css' ",
    );
    assert_eq!(
        (summarize_model(&svg).as_str(), list_violations(&svg).as_str()),
        ("(User) (Log in)", "")
    );
}

#[test]
fn mermaid_subgraph_without_id_is_identified_by_title() {
    let numbered = replace_required(MERMAID_11, "backend", "subGraph3");
    assert_eq!(list_violations(&numbered), "label-strike Private network web_client->api");
}

#[test]
fn zero_length_line_renders_its_marker() {
    let body = r#"<rect width="200" height="100" fill="white"/>
        <marker id="disc" markerUnits="userSpaceOnUse" overflow="visible"><circle r="9"/></marker>
        <line x1="50" y1="50" x2="50" y2="50" marker-start="url(#disc)"/>
        <text x="47" y="54" fill="white">1</text>"#;
    assert_eq!(list_violations(&wrap_in_svg(body)), "");
    assert!(
        list_violations(&wrap_in_svg(&replace_required(body, "marker-start", "id")))
            .starts_with("low-contrast")
    );
}

#[test]
fn c4_relation_is_an_edge() {
    let node = |x| {
        format!(r#"<g class="node" id="n{x}"><rect x="{x}" y="40" width="30" height="20"/></g>"#)
    };
    let line = r#"<line x1="40" y1="50" x2="150" y2="50" stroke="black" marker-end="url(#tip)"/>"#;
    let svg = wrap_in_svg(&([10, 80, 150].map(node).concat() + line));
    let svg = replace_required(
        &svg,
        "<svg ",
        "<svg aria-roledescription='c4' role='graphics-document document' ",
    );
    assert_eq!(list_violations(&svg), "marker-cross n80 n10->n150");
}
