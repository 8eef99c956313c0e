//! Only visible ink is reported, with a severity that depends on legibility.

use itertools::Itertools;
use railcheck_diagram::{Diagram, DiagramKind, Geometry, Inference, TextLayout};
use railcheck_import::svg::read_svg;
use railcheck_oracle::{Layer, Oracle, validate_render};
use rstest::rstest;

use super::wrap_in_svg;

/// The text spans x = 50 to 113, and its baseline is at y = 50.
const TITLE: &str = r#"<text x="50" y="50">Order services</text>"#;

/// Reads `body` as the content of a Graphviz graph with one distant node.
fn read_graph(body: &str) -> Diagram {
    let node = build_node("far", 180, 85, 10, "");
    read_svg(&wrap_in_svg(&format!(r#"<g class="graph">{node}{body}</g>"#))).unwrap()
}

/// Returns a node that is `size` units wide and high, followed by `content`.
fn build_node(id: &str, x: i32, y: i32, size: u8, content: &str) -> String {
    format!(
        r#"<g class="node" id="{id}"><rect x="{x}" y="{y}" width="{size}" height="{size}" fill="white" stroke="black"/>{content}</g>"#
    )
}

/// Returns two groups that overlap by `depth` units.
fn build_adjacent_groups(depth: i32) -> String {
    let build_group = |(id, x)| {
        format!(
            r#"<g class="cluster" id="{id}"><rect x="{x}" y="10" width="60" height="60" fill="none" stroke="black"/></g>"#
        )
    };
    [("left", 10), ("right", 70 - depth)].map(build_group).concat()
}

fn build_edge(path: &str, content: &str) -> String {
    format!(
        r#"<g class="edge" id="{path}"><path d="{path}" fill="none" stroke="black"/>{content}</g>"#
    )
}

/// Returns the severity of each violation of `rule`.
fn list_severities(diagram: &Diagram, rule: &str) -> String {
    let result =
        Oracle::new().retain(|candidate| candidate.id == rule).run(&[Layer::Render], diagram, None);
    result.iter().map(|violation| violation.severity.name()).join(" ")
}

fn edit_text_layouts(mut diagram: Diagram, edit_layout: impl Fn(&mut TextLayout)) -> Diagram {
    for item in &mut diagram.scene.items {
        if let Geometry::Text(run) = &mut item.geometry {
            edit_layout(&mut run.layout);
        }
    }
    diagram
}

fn build_background(alpha: f64) -> String {
    format!(r#"<rect x="45" y="38" width="75" height="18" fill="white" fill-opacity="{alpha}"/>"#)
}

#[rstest]
#[case::across(build_edge("M66 10V90", "") + TITLE, "warning")]
#[case::across_a_space(build_edge("M77 10V90", "") + TITLE, "warning")]
#[case::along(build_edge("M10 47H150", "") + TITLE, "error")]
#[case::below_the_baseline(build_edge("M10 52H150", "") + TITLE, "")]
#[case::faint(build_edge("M10 47H150", "") + &build_background(0.4) + TITLE, "warning")]
#[case::covered(build_edge("M10 47H150", "") + &build_background(1.0) + TITLE, "")]
#[case::hidden_text(TITLE.to_owned() + &build_background(1.0) + &build_edge("M10 47H150", ""), "")]
#[case::two_lines(["M55 10V90", "M80 10V90"].map(|path| build_edge(path, "")).concat() + TITLE, "warning")]
#[case::four_lines(["M55 10V90", "M66 10V90", "M81 10V90", "M92 10V90"].map(|path| build_edge(path, "")).concat() + TITLE, "error")]
#[case::single_glyph(build_edge("M53 10V90", r#"<text x="50" y="50">n</text>"#), "error")]
#[case::side_of_a_single_glyph(
    build_edge("M51.45 10V90", r#"<text x="50" y="50">n</text>"#),
    "warning"
)]
#[case::thick(build_edge("M66 10V90", "").replace("fill=", r#"stroke-width="4" fill="#) + TITLE, "error")]
#[case::ribbon(build_edge("M10 47H150", "").replace("fill=", r#"stroke-width="16" fill="#) + TITLE, "")]
fn strike_is_graded(#[case] body: String, #[case] expected: &str) {
    assert_eq!(list_severities(&read_graph(&body), "label-strike"), expected);
}

#[rstest]
#[case::collision(format!(r#"{TITLE}<text x="90" y="52">Billing</text>"#), "error")]
#[case::descenders_touch(r#"<text x="50" y="50">ggg</text><text x="50" y="57.5">HHH</text>"#.into(), "warning")]
#[case::only_line_boxes(r#"<text x="10" y="65" font-size="40">Tanner</text><text x="50" y="41">east</text>"#.into(), "")]
#[case::replaced(format!(r#"{TITLE}{}<text x="52" y="51">Billing</text>"#, build_background(1.0)), "")]
#[case::stack(format!(r#"{TITLE}<rect x="57" y="38" width="80" height="20" fill="white"/><text x="60" y="53">Order services</text>"#), "")]
#[case::stroked_and_replaced(format!(r#"<g stroke="red">{TITLE}</g>{}<text x="52" y="51">Billing</text>"#, build_background(1.0)), "")]
#[case::shadow_layer(format!(r#"{TITLE}<text x="9" y="20">Other</text><text x="51" y="51">Order services</text>"#), "")]
#[case::under_an_edge_label(build_node("a", 40, 10, 80, TITLE) + &build_edge("M9 9V20", &(build_background(1.0) + r#"<text x="52" y="51">calls</text>"#)), "error")]
fn text_overlap_is_graded(#[case] body: String, #[case] expected: &str) {
    assert_eq!(list_severities(&read_graph(&body), "label-overlap"), expected);
}

#[rstest]
#[case::glyphs_missing(90, "error")]
#[case::entirely(40, "error")]
#[case::beside(120, "")]
fn edge_label_behind_a_node_is_graded(#[case] node_x: i32, #[case] expected: &str) {
    let diagram = read_graph(&(build_edge("M9 9V20", TITLE) + &build_node("a", node_x, 5, 78, "")));
    assert_eq!(list_severities(&diagram, "label-hidden"), expected);
    assert_eq!(list_severities(&diagram, "label-on-border"), "");
}

#[rstest]
#[case::partly_on_a_node("node", 90, String::new(), "error")]
#[case::last_glyph_on_a_node("node", 110, String::new(), "warning")]
#[case::inside_a_node("node", 40, String::new(), "")]
#[case::across_a_group("cluster", 90, String::new(), "warning")]
#[case::with_a_background("node", 90, build_background(1.0), "")]
fn edge_label_on_an_outline_is_graded(
    #[case] class: &str,
    #[case] x: i32,
    #[case] background: String,
    #[case] expected: &str,
) {
    let body = build_node("a", x, 5, 78, "").replace("node", class)
        + &build_edge("M9 9V20", &(background + TITLE));
    assert_eq!(list_severities(&read_graph(&body), "label-on-border"), expected);
}

#[rstest]
#[case::tip_hidden(104, "", "")]
#[case::mostly_hidden(97, "", "warning")]
#[case::hidden(92, "", "error")]
#[case::with_a_visible_duplicate(92, r#"<polygon points="80,44 92,50 80,56"/>"#, "")]
#[case::on_a_glyph(130, r#"<text x="96" y="53">n</text>"#, "error")]
#[case::beside_a_glyph(130, r#"<text x="96" y="42">n</text>"#, "")]
#[case::background_of_text(130, r#"<text x="97" y="51" font-size="3" fill="white">1</text>"#, "")]
fn arrowhead_overlap_is_graded(#[case] node_x: i32, #[case] label: &str, #[case] expected: &str) {
    let edge = build_edge("M9 50H95", &format!(r#"<polygon points="95,44 107,50 95,56"/>{label}"#));
    let diagram = read_graph(&(edge + &build_node("a", node_x, 30, 40, "")));
    assert_eq!(list_severities(&diagram, "arrowhead-overlap"), expected);
}

#[rstest]
#[case::grazed("marker-cross", build_node("a", 50, 30, 40, "") + &build_edge("M9 32H150", ""), "warning")]
#[case::crossed("marker-cross", build_node("a", 50, 30, 40, "") + &build_edge("M9 36H150", ""), "error")]
#[case::behind_a_corner("marker-cross", build_edge("M30 65L85 10", "") + &build_node("a", 50, 30, 40, ""), "warning")]
#[case::over_a_corner("marker-cross", build_node("a", 50, 30, 40, "") + &build_edge("M30 65L85 10", ""), "warning")]
#[case::over_the_body("marker-cross", build_node("a", 50, 30, 40, "") + &build_edge("M30 85L105 10", ""), "error")]
#[case::groups_touch("section-overlap", build_adjacent_groups(2), "warning")]
#[case::groups_overlap("section-overlap", build_adjacent_groups(9), "error")]
#[case::behind_a_side("marker-cross", build_edge("M9 36H150", "") + &build_node("a", 50, 30, 40, ""), "error")]
#[case::small_node_crossed("marker-cross", build_node("a", 50, 30, 6, "") + &build_edge("M9 33H150", ""), "error")]
#[case::nodes_touch("node-overlap", build_node("a", 50, 30, 40, "") + &build_node("b", 88, 30, 40, ""), "warning")]
#[case::nodes_overlap("node-overlap", build_node("a", 50, 30, 40, "") + &build_node("b", 80, 30, 40, ""), "error")]
#[case::part_of_a_glyph("text-overflow", build_node("a", 45, 10, 65, TITLE), "warning")]
#[case::several_glyphs("text-overflow", build_node("a", 45, 10, 50, TITLE), "error")]
#[case::cut_by_a_frame("text-overflow", build_node("a", 45, 10, 80, &format!(r#"{TITLE}<rect x="42" y="7" width="40" height="86" fill="none" stroke="black"/>"#)), "error")]
#[case::outline_clipped("clipped", build_node("a", -2, 30, 40, ""), "warning")]
#[case::node_clipped("clipped", build_node("a", -12, 30, 40, ""), "error")]
#[case::decoration_clipped("clipped", r#"<circle r="30"/>"#.into(), "warning")]
#[case::descender_clipped("clipped", r#"<text x="9" y="100">ggg</text>"#.into(), "warning")]
#[case::glyphs_clipped("clipped", r#"<text x="180" y="20">Order services</text>"#.into(), "error")]
fn overlap_depth_is_graded_except_in_a_metro_map(
    #[case] rule: &str,
    #[case] body: String,
    #[case] expected: &str,
) {
    let mut diagram = read_graph(&body);
    assert_eq!(list_severities(&diagram, rule), expected);
    diagram.model.kind = DiagramKind::Metro { stroke_width: 3.0, lane_pitch: 4.0 };
    assert_eq!(list_severities(&diagram, rule), "error");
}

#[rstest]
#[case::peers((70, 20, 60, 30), "error")]
#[case::stack((26, 26, 60, 30), "")]
#[case::different_sizes((70, 10, 90, 70), "warning")]
fn overlap_of_hand_placed_nodes_is_graded(
    #[case] second: (u8, u8, u8, u8),
    #[case] expected: &str,
) {
    let mut builder = Diagram::builder();
    let [x, y, width, height] = <[u8; 4]>::from(second).map(f64::from);
    builder.node("a", (20.0, 20.0, 80.0, 50.0)).label("A", (22.0, 30.0, 30.0, 40.0));
    builder.node("b", (x, y, x + width, y + height)).label("B", (x + 20.0, 30.0, x + 28.0, 40.0));
    let mut diagram = builder.build().unwrap();
    assert_eq!(list_severities(&diagram, "node-overlap"), "error");
    diagram.inference = Some(Inference::default());
    assert_eq!(list_severities(&diagram, "node-overlap"), expected);
}

#[rstest]
#[case::node(10.0, false, "error")]
#[case::panel_with_little_text(3.0, false, "warning")]
#[case::container(10.0, true, "")]
fn edge_through_a_hand_placed_shape_is_graded(
    #[case] label_height: f64,
    #[case] has_child: bool,
    #[case] expected: &str,
) {
    let mut builder = Diagram::builder();
    builder.node("a", (0.0, 0.0, 20.0, 30.0)).node("b", (180.0, 0.0, 200.0, 30.0));
    builder.edge("a", "b", [(20.0, 15.0), (180.0, 15.0)]);
    builder
        .node("c", (60.0, 0.0, 140.0, 90.0))
        .label("Cache", (70.0, 30.0, 100.0, 30.0 + label_height));
    if has_child {
        builder.node("d", (70.0, 50.0, 130.0, 80.0)).label("Shard", (80.0, 60.0, 110.0, 70.0));
    }
    let diagram = Diagram { dialect: Some("drawio"), ..builder.build().unwrap() };
    assert_eq!(list_severities(&diagram, "marker-cross"), expected);
}

#[rstest]
#[case::behind_in_an_editor(Some("drawio"), false, "warning")]
#[case::behind_and_dashed(None, true, "warning")]
#[case::behind_and_solid(None, false, "error")]
fn edge_behind_a_hand_placed_node_is_graded(
    #[case] dialect: Option<&'static str>,
    #[case] is_dashed: bool,
    #[case] expected: &str,
) {
    let mut diagram =
        read_graph(&(build_edge("M9 30H170", "") + &build_node("a", 45, 10, 75, TITLE)));
    (diagram.dialect, diagram.inference) = (dialect, Some(Inference::default()));
    for item in &mut diagram.scene.items {
        item.stroke_style.is_dashed = is_dashed;
    }
    assert_eq!(list_severities(&diagram, "marker-cross"), expected);
}

#[rstest]
#[case::pale(build_background(1.0), r##"fill="#eee""##, "")]
#[case::grey(build_background(1.0), r##"fill="#aaa""##, "error")]
#[case::translucent(String::new(), r#"opacity="0.1""#, "")]
#[case::pale_on_an_unknown_background(String::new(), r##"fill="#eee""##, "error")]
fn watermark_collides_with_nothing(
    #[case] background: String,
    #[case] paint: &str,
    #[case] expected: &str,
) {
    let body = format!(r#"{background}<text x="60" y="51" {paint}>DRAFT</text>{TITLE}"#);
    assert_eq!(list_severities(&read_graph(&body), "label-overlap"), expected);
}

#[rstest]
#[case::within_the_variation_of_fonts(64, "warning")]
#[case::beyond_it(50, "error")]
fn overflow_in_a_substitute_font_is_graded(#[case] size: u8, #[case] expected: &str) {
    let diagram = read_graph(&build_node("a", 45, 10, size, TITLE));
    assert_eq!(list_severities(&diagram, "text-overflow"), "error");
    let substituted = edit_text_layouts(diagram, |layout| layout.font_substituted = true);
    assert_eq!(list_severities(&substituted, "text-overflow"), expected);
}

#[test]
fn truncations_in_a_substitute_font_are_one_warning_that_names_the_cause() {
    let diagram = read_graph(&format!(r#"{TITLE}<text x="50" y="70">Billing</text>"#));
    let truncated = edit_text_layouts(diagram, |layout| layout.hidden_width = 12.0);
    assert_eq!(list_severities(&truncated, "text-overflow"), "error error");
    let substituted = edit_text_layouts(truncated, |layout| layout.font_substituted = true);
    assert_eq!(list_severities(&substituted, "text-overflow"), "warning");
    let message = &Oracle::new().run(&[Layer::Render], &substituted, None)[0].message;
    assert!(message.contains("cut off by 12.0 px in a substitute font"), "{message}");
}

#[test]
fn low_contrast_has_one_violation_for_each_colour_pair() {
    let svg = wrap_in_svg(
        r##"<rect width="200" height="100" fill="white"/>
        <g fill="#aaa"><text x="9" y="20">One</text><text x="9" y="40">Two</text></g>
        <text x="9" y="60" fill="#ccc">Three</text>
        <text x="9" y="80" fill="#ddd">Hidden</text><rect y="68" width="60" height="20"/>"##,
    );
    let result = validate_render(&svg, None).unwrap();
    let groups = result.iter().map(|violation| {
        violation.iter_occurrences().map(|member| member.elements.join(" ")).join(", ")
    });
    assert_eq!(groups.collect_vec(), ["One, Two", "Three"]);
    assert!(
        result[0]
            .message
            .ends_with("(#aaaaaa on #ffffff), under 4.5:1; 2 items have these colours")
    );
}

#[rstest]
#[case::no_namespace(r#"<svg viewBox="0 0 90 40"><circle cx="20" cy="20" r="9"/></svg>"#.into(), "invalid-svg")]
#[case::no_items(wrap_in_svg("<g/>"), "empty-diagram")]
#[case::only_a_background(
    wrap_in_svg(r#"<rect width="200" height="100" fill="white"/>"#),
    "empty-diagram"
)]
#[case::not_a_number(wrap_in_svg(r#"<path d="M9 9LNaN 20" stroke="black"/>"#), "bad-coordinate")]
#[case::error_image(wrap_in_svg(r#"<text class="error-text" x="9" y="50">Syntax error in text</text>"#).replace("<svg ", r#"<svg aria-roledescription="error" role="graphics-document document" "#), "render-error")]
fn broken_output_is_one_error(#[case] svg: String, #[case] rule: &str) {
    let result = validate_render(&svg, None).unwrap();
    let violations = result.iter().map(|violation| (violation.rule, violation.severity.name()));
    assert_eq!(violations.collect_vec(), [(rule, "error")]);
}

#[rstest]
#[case::corner_of_the_bounding_box("M20 50L103 22", "warning")]
#[case::short_of_the_bounding_box("M20 50L80 22", "error")]
fn gap_at_an_ellipse_is_graded(#[case] path: &str, #[case] expected: &str) {
    let build_titled_edge = |path| {
        format!(
            r#"<g class="edge"><title>a-&gt;b</title><path d="{path}" fill="none" stroke="black"/></g>"#
        )
    };
    let nodes = r#"<g class="node"><title>a</title><rect y="40" width="20" height="20"/></g>
        <g class="node"><title>b</title><ellipse cx="145" cy="50" rx="45" ry="30"/></g>"#;
    let edges = ["M20 48H100", "M20 52H100", path].map(build_titled_edge).concat();
    let diagram = read_graph(&format!("{nodes}{edges}"));
    assert_eq!(list_severities(&diagram, "hanging-route"), expected);
}

#[test]
fn pointer_of_a_plantuml_note_is_not_part_of_its_node() {
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" data-diagram-type="CLASS" viewBox="0 0 200 100">
        <?plantuml 1.2026.5?><g><g class="entity" id="note">
        <path d="M100,20 L100,46 L10,50 L100,54 L100,80 L190,80 L190,20 L100,20" fill="yellow"/></g>
        <g class="entity" id="order"><rect x="50" y="30" width="40" height="40" fill="gray"/></g>
        </g></svg>"#;
    let diagram = read_svg(svg).unwrap();
    assert_eq!(diagram.model.nodes[0].bounds, kurbo::Rect::new(100.0, 20.0, 190.0, 80.0));
    assert_eq!(list_severities(&diagram, "node-overlap"), "");
}

#[test]
fn socket_symbol_on_an_edge_is_not_its_end() {
    let body = r#"<g class="node"><title>a</title><rect y="50" width="20" height="20"/></g>
        <g class="node"><title>b</title><rect x="140" y="25" width="20" height="20"/></g>
        <g class="edge" fill="none" stroke="black"><title>a-&gt;b</title>
        <path d="M20 60H150V45"/><path d="M60 53A10 10 0 0 0 60 67"/></g>"#;
    assert_eq!(list_severities(&read_graph(body), "hanging-route"), "");
}
