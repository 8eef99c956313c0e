//! Role inference, with one small SVG for each heuristic.

use std::fmt::Write;

use railcheck_diagram::{ContentKind, ElementRef, Geometry, Limitation, NodeId, Role};
use railcheck_import::svg::read_svg;
use rstest::rstest;

use super::graph_summary::{draw_arrow, draw_node, draw_text, summarise_graph, wrap_in_canvas};

/// The nodes `a`, from x = 20 to 80, and `b`, from x = 200 to 260. Both span y = 40 to 80.
fn draw_two_nodes() -> String {
    draw_node("a", 20, 40) + &draw_node("b", 200, 40)
}

fn summarise(body: &str) -> String {
    summarise_graph(&read_svg(&wrap_in_canvas(body)).unwrap())
}

#[rstest]
#[case::marker(r#"<path d="M80 60H200" class="arrow"/>"#, "a->b")]
#[case::start_marker(r#"<path d="M80 60H200" class="line" marker-start="url(#head)"/>"#, "b->a")]
#[case::default_fill(r#"<path d="M80 60H140H200" stroke="red" marker-end="url(#head)"/>"#, "a->b")]
#[case::polygon(r#"<path d="M200 60H88" class="line"/><path d="M80 60l8 -4v8z"/>"#, "b->a")]
#[case::polygon_at_start(
    r#"<path d="M88 60H200" class="line"/><path d="M80 60l8 -4v8z"/>"#,
    "b->a"
)]
#[case::chevron(r#"<path d="M80 60H200M88 56L80 60L88 64" class="line"/>"#, "b->a")]
#[case::barbs(r#"<path d="M80 60H200M80 60l8 4M80 60l8 -4" class="line"/>"#, "b->a")]
#[case::undirected(r#"<path d="M80 60H200" class="line"/>"#, "a->b")]
#[case::centre_to_centre(r#"<path d="M50 60H230" class="line"/>"#, "a->b")]
#[case::stops_short(r#"<path d="M80 60H175" class="arrow"/>"#, "a->b")]
#[case::ends_inside(r#"<path d="M80 60H218" class="arrow"/>"#, "a->b")]
#[case::self_loop(r#"<path d="M40 40V20H60V40" class="arrow"/>"#, "a->a")]
#[case::joined_strokes(
    r#"<path d="M50 80V120" class="line"/><path d="M230 120H50" class="line"/>
       <path d="M230 120V80" class="arrow"/>"#,
    "a->b"
)]
#[case::two_edges_in_one_path(r#"<path d="M80 50H200M200 70H80" class="line"/>"#, "a->b, b->a")]
#[case::gap_behind_a_label(r#"<path d="M80 60H120M160 60H200" class="arrow"/>"#, "a->b")]
#[case::sketch(
    r#"<path d="M80 60C120 61 160 58 200 61M81 59C120 62 160 61 199 60" class="line"/>"#,
    "a->b"
)]
#[case::free_end(r#"<path d="M50 80V160" class="arrow"/>"#, "a->?")]
#[case::leader(r#"<path d="M50 80L90 160" class="line"/>"#, "a->? (weak)")]
#[case::table_rule(r#"<path d="M20 72H80" class="line"/>"#, "")]
#[case::underline(r#"<path d="M20 82H260" class="line"/>"#, "")]
#[case::separator(r#"<path d="M10 150H300" class="line"/>"#, "")]
#[case::legend_sample(
    r#"<path d="M20 150H50" class="arrow"/><text x="58" y="153">calls</text>"#,
    ""
)]
fn finds_edges(#[case] body: &str, #[case] expected: &str) {
    let expected = format!("nodes: a, b; edges: {expected}");
    assert_eq!(summarise(&(draw_two_nodes() + body)), expected.trim_end_matches("; edges: "));
}

#[test]
fn trunk_and_branches_of_a_fork_are_weak_edges() {
    let fork = r#"<path d="M140 160V120" class="line"/><path d="M50 80V120H230V80" class="line"/>"#;
    assert_eq!(
        summarise(&(draw_two_nodes() + &draw_node("c", 110, 160) + fork)),
        "nodes: a, b, c; edges: c->? (weak), a->b"
    );
}

#[rstest]
#[case::shadow(
    r#"<rect x="24" y="44" width="60" height="40" style="fill:#888;stroke:none"/>"#,
    "",
    "a"
)]
#[case::stacked_copies(
    r#"<rect x="28" y="32" width="60" height="40"/><rect x="24" y="36" width="60" height="40"/>"#,
    "",
    "a"
)]
#[case::header(
    "",
    r#"<rect x="20" y="40" width="60" height="13"/><text x="30" y="50">top</text>"#,
    "a"
)]
#[case::overlapped_header(
    r#"<rect x="20" y="26" width="60" height="19" rx="5"/><text x="30" y="37">top</text>"#,
    "",
    "top"
)]
#[case::cylinder_cap("", r#"<ellipse cx="50" cy="40" rx="30" ry="8" class="shape"/>"#, "a")]
#[case::corner_badge(
    "",
    r#"<circle cx="80" cy="40" r="8" class="shape"/><text x="77" y="43">1</text>"#,
    "a"
)]
#[case::inner_badge(
    "",
    r#"<circle cx="30" cy="50" r="7" class="shape"/><text x="27" y="53">1</text>"#,
    "a"
)]
#[case::tag(
    "",
    r#"<rect x="60" y="73" width="40" height="14"/><text x="66" y="83">beta</text>"#,
    "a"
)]
#[case::inner_icon("", r#"<circle cx="30" cy="70" r="5"/>"#, "a")]
#[case::overlapping_node(&draw_node("b", 60, 50), "", "b, a")]
#[case::overlapping_node_in_a_column(&draw_node("b", 20, 70), "", "b, a")]
#[case::stacked_copy_with_equal_text(&draw_node("a", 28, 48), "", "a")]
#[case::stacked_node_with_different_text(&draw_node("b", 28, 48), "", "b, a")]
#[case::repeated_text(&draw_node("a", 120, 40), "", "a, a#2")]
fn merges_the_parts_of_a_node(#[case] below: &str, #[case] above: &str, #[case] expected: &str) {
    let body = format!("{below}{}{above}", draw_node("a", 20, 40));
    assert_eq!(summarise(&body), format!("nodes: {expected}"));
}

#[test]
fn sketched_outline_is_a_node_and_its_hachure_is_not_an_edge() {
    let mut hachure = String::new();
    for x in (25..70).step_by(9) {
        write!(hachure, "M{x} 80c3 -13 6 -26 9 -40M{x} 79c4 -13 7 -26 9 -38").unwrap();
    }
    let outline = "M20 40c20 1 40 -1 61 0M21 41c20 0 40 0 59 -1M80 41c1 13 0 26 0 40M81 40c0 13 0 26 -1 39\
        M80 80c-20 1 -40 0 -60 1M79 81c-20 0 -40 0 -58 -1M20 80c1 -13 0 -26 1 -40M21 79c0 -13 0 -26 -1 -38";
    let body = format!(
        r#"<path d="{hachure}" class="line"/><path d="{outline}" class="line"/>{}"#,
        draw_text("a", 50, 63)
    );
    assert_eq!(summarise(&body), "nodes: a");
}

#[rstest]
#[case::member(100, "a in inner")]
#[case::protruding_member(160, "a in inner")]
#[case::outside_the_inner_group(220, "a in outer")]
fn nests_groups(#[case] x: i32, #[case] expected: &str) {
    let frames = r#"<rect x="10" y="10" width="300" height="150"/><text x="15" y="22">outer</text>
        <rect x="20" y="30" width="170" height="100"/><text x="25" y="42">inner</text>"#;
    assert_eq!(
        summarise(&format!("{frames}{}{}", draw_node("a", x, 60), draw_node("b", 30, 60))),
        format!("nodes: {expected}, b in inner; groups: outer (weak), inner in outer (weak)")
    );
}

#[test]
fn edge_ends_at_a_group() {
    let frame =
        r#"<rect x="180" y="10" width="100" height="100"/><text x="185" y="22">zone</text>"#;
    assert_eq!(
        summarise(&format!("{frame}{}{}", draw_two_nodes(), draw_arrow("M80 60H180"))),
        "nodes: a, b in zone; groups: zone (weak); edges: a->zone"
    );
}

#[rstest]
#[case::beside(&draw_text("sends", 140, 55), " [sends]")]
#[case::background(
    r#"<rect x="120" y="52" width="40" height="16"/><text x="126" y="63">sends</text>"#,
    " [sends]"
)]
#[case::invisible_background(
    r#"<rect x="120" y="42" width="40" height="16" style="stroke:none"/><text x="126" y="53">sends</text>"#,
    " [sends]"
)]
#[case::across_an_outline(&draw_text("sends data", 204, 52), " [sends data]")]
#[case::footnote(&draw_text("footnote", 140, 150), "")]
fn assigns_labels_to_edges(#[case] label: &str, #[case] expected: &str) {
    assert_eq!(
        summarise(&(draw_two_nodes() + &draw_arrow("M80 60H200") + label)),
        format!("nodes: a, b; edges: a->b{expected}")
    );
}

#[test]
fn distant_text_between_edges_is_a_label_where_other_labels_follow_their_edges() {
    let parts = [
        draw_arrow("M80 45H200") + &draw_text("near", 140, 40),
        draw_arrow("M80 60H200") + &draw_text("far", 140, 190),
        draw_arrow("M200 75H80"),
    ];
    assert_eq!(
        summarise(&(draw_two_nodes() + &parts.concat())),
        "nodes: a, b; edges: a->b [near], a->b#2 [far], b->a"
    );
}

#[rstest]
#[case::centred(r#"<text x="50" y="63" text-anchor="middle">a very long name of a service</text>"#)]
#[case::centre_outside(r#"<text x="25" y="63">a very long name of a service here</text>"#)]
#[case::last_line(r#"<text x="25" y="72">first</text><text x="25" y="85">first again</text>"#)]
fn overflowing_text_belongs_to_its_node(#[case] text: &str) {
    let body = format!(r#"<rect x="20" y="40" width="60" height="40"/>{text}"#);
    let diagram = read_svg(&wrap_in_canvas(&body)).unwrap();
    let last = diagram.scene.items.last().unwrap();
    assert_eq!((last.role, last.owner), (Role::InnerLabel, Some(ElementRef::Node(NodeId(0)))));
}

#[test]
fn port_is_part_of_its_node_but_not_of_its_bounds() {
    let port = r#"<rect x="194" y="57" width="6" height="6"/>"#;
    let body = draw_two_nodes() + port + &draw_arrow("M80 60H194");
    let diagram = read_svg(&wrap_in_canvas(&body)).unwrap();
    assert_eq!(summarise_graph(&diagram), "nodes: a, b; edges: a->b");
    let is_marker_of_b =
        |role, owner| (role, owner) == (Role::Marker, Some(ElementRef::Node(NodeId(1))));
    assert_eq!(
        diagram.scene.items.iter().filter(|item| is_marker_of_b(item.role, item.owner)).count(),
        2
    );
    assert_eq!(diagram.model.nodes[1].bounds, kurbo::Rect::new(200.0, 40.0, 260.0, 80.0));
}

#[test]
fn icon_with_a_caption_is_a_weak_node() {
    let actor = r#"<circle cx="220" cy="45" r="6" class="shape"/>
        <path d="M220 51V68M210 57H230M212 80L220 68L228 80" class="line"/>"#;
    let parts = [
        draw_node("a", 20, 40),
        actor.into(),
        draw_text("user", 220, 92),
        draw_arrow("M80 60H208"),
    ];
    assert_eq!(summarise(&parts.concat()), "nodes: a, user (weak); edges: a->user");
}

#[test]
fn lifelines_are_decoration_and_messages_are_edges() {
    let lifelines = r#"<path d="M50 80V190" class="line"/><path d="M230 80V190" class="line"/>"#;
    let activation = r#"<rect x="226" y="120" width="8" height="40"/>"#;
    let parts = [
        draw_two_nodes(),
        lifelines.into(),
        activation.into(),
        draw_arrow("M50 120H226"),
        draw_text("ping", 140, 115),
    ];
    assert_eq!(summarise(&parts.concat()), "nodes: a, b; edges: a->b [ping]");
}

#[test]
fn thick_stroke_through_named_circles_is_a_metro_line() {
    let mut body = r##"<path d="M50 60H250" stroke="#24b064" stroke-width="4"/>"##.to_owned();
    for (name, x) in [("trim", 50), ("align", 150), ("count", 250)] {
        write!(body, r#"<circle cx="{x}" cy="60" r="6" class="shape"/>{}"#, draw_text(name, x, 48))
            .unwrap();
    }
    let diagram = read_svg(&wrap_in_canvas(&body)).unwrap();
    assert_eq!(summarise_graph(&diagram), "nodes: trim (weak), align (weak), count (weak)");
    assert_eq!(diagram.model.lines[0].id, "#24b064");
    assert!(diagram.model.nodes.iter().all(|node| node.lines.len() == 1));
}

#[rstest]
#[case::other_edges_attached("M80 50H200", 1)]
#[case::other_edges_detached("M90 50H190", 0)]
fn free_end_is_dangling_only_among_attached_edges(
    #[case] path: &str,
    #[case] expected_count: usize,
) {
    let arrows = [path, "M200 70H80", "M50 80V160"].map(draw_arrow).concat();
    let diagram = read_svg(&wrap_in_canvas(&(draw_two_nodes() + &arrows))).unwrap();
    assert_eq!(diagram.inference.unwrap().dangling_ends.len(), expected_count);
}

#[rstest]
#[case::axis(
    r#"<text x="20" y="150">0</text><text x="20" y="100">50</text><text x="20" y="50">100</text>
       <rect x="60" y="60" width="40" height="90"/><text x="65" y="100">north</text>"#,
    ContentKind::Chart
)]
#[case::bars(
    r#"<rect x="60" y="20" width="40" height="15"/><text x="105" y="31">4 ms</text>
       <rect x="60" y="40" width="90" height="15"/><text x="155" y="51">9 ms</text>
       <rect x="60" y="60" width="20" height="15"/><text x="62" y="71">2 ms</text>"#,
    ContentKind::Chart
)]
#[case::data_labels(
    &[(3, 40), (8, 95), (1, 120), (9, 180), (4, 260), (7, 300)].map(|(value, x)| draw_text(&format!("0.{value}"), x, 20 * value)).concat(),
    ContentKind::Chart
)]
#[case::gantt_chart(
    r#"<path d="M50 10V150M120 10V150M190 10V150M260 10V150" class="line"/>
       <rect x="50" y="20" width="70" height="15"/><text x="55" y="31">plan</text>
       <rect x="100" y="50" width="140" height="15"/><text x="105" y="61">build</text>
       <rect x="220" y="80" width="20" height="15"/><text x="222" y="91">release</text>"#,
    ContentKind::Chart
)]
#[case::numbered_steps(
    &[draw_node("a", 20, 40), draw_text("1", 50, 30), draw_text("2", 150, 30), draw_text("3", 250, 30)].concat(),
    ContentKind::Graph
)]
#[case::icon(
    r#"<circle cx="200" cy="100" r="80"/><path d="M150 100H250" class="line"/>"#,
    ContentKind::Icon
)]
#[case::logo(
    r#"<circle cx="200" cy="100" r="80"/><text x="170" y="130" font-size="90">R</text>"#,
    ContentKind::Icon
)]
#[case::illustration(
    r#"<circle cx="200" cy="100" r="40"/><text x="20" y="20">The moon</text>"#,
    ContentKind::Illustration
)]
fn classifies_content(#[case] body: &str, #[case] expected: ContentKind) {
    let diagram = read_svg(&wrap_in_canvas(body)).unwrap();
    assert_eq!(diagram.inference.unwrap().content, expected);
    assert_eq!(diagram.model.nodes.is_empty(), expected != ContentKind::Graph);
}

#[test]
fn coincident_shapes_exceed_the_budget_and_record_a_limitation() {
    let diagram = read_svg(&wrap_in_canvas(&draw_node("a", 20, 40).repeat(2500))).unwrap();
    assert!(diagram.limitations.contains(&Limitation::InferenceLimit));
    assert!(diagram.model.nodes.is_empty());
}

#[test]
fn large_graph_stays_within_the_budget() {
    let mut body = String::new();
    for (x, y) in (0..2000).map(|index| (index % 50 * 100, index / 50 * 60)) {
        body += &(draw_node("a", x, y) + &draw_arrow(&format!("M{} {}h40", x + 60, y + 20)));
    }
    let model = read_svg(&wrap_in_canvas(&body)).unwrap().model;
    assert_eq!((model.nodes.len(), model.edges.len()), (2000, 2000));
}

#[rstest]
fn line_behind_a_row_of_nodes_is_a_weak_edge(#[values("line", "arrow")] class: &str) {
    let line = format!(r#"<path d="M80 60H200" class="{class}"/>"#);
    let body = line + &draw_two_nodes() + &draw_node("c", 110, 40);
    assert_eq!(summarise(&body), "nodes: a, b, c; edges: a->b (weak)");
}

#[test]
fn round_shape_without_an_edge_is_a_weak_node() {
    let circle =
        r#"<circle cx="230" cy="60" r="30" class="shape"/>"#.to_owned() + &draw_text("b", 230, 63);
    let nodes = draw_node("a", 20, 40) + &circle;
    assert_eq!(summarise(&nodes), "nodes: a, b (weak)");
    assert_eq!(summarise(&(nodes + &draw_arrow("M80 60H200"))), "nodes: a, b; edges: a->b");
}

#[test]
fn shape_hidden_behind_an_opaque_node_does_not_contain_its_text() {
    let hidden = r#"<path d="M35 50h30l-5 20h-20z"/>"#.to_owned();
    assert_eq!(summarise(&(hidden + &draw_node("a", 20, 40))), "nodes: a");
}

#[test]
fn shapes_around_outlined_text_are_weak_nodes() {
    let mut body = String::new();
    for x in [20, 120, 220] {
        let glyphs = format!("M{} 64l3 -8l3 8zm8 0v-8h5v8zm7 0l3 -8l3 8z", x + 20);
        write!(body, r#"<rect x="{x}" y="40" width="60" height="40"/><path d="{glyphs}"/>"#)
            .unwrap();
    }
    assert_eq!(
        summarise(&body),
        "nodes: unlabelled (weak), unlabelled#2 (weak), unlabelled#3 (weak)"
    );
}

#[test]
fn box_around_a_connected_icon_is_a_group() {
    let frame =
        r#"<rect x="170" y="10" width="120" height="120"/><text x="175" y="22">zone</text>"#;
    let icon = r#"<circle cx="230" cy="60" r="15" class="shape"/>"#;
    let parts = [
        draw_node("a", 20, 40),
        frame.into(),
        icon.into(),
        draw_text("db", 230, 87),
        draw_arrow("M80 60H215"),
    ];
    assert_eq!(
        summarise(&parts.concat()),
        "nodes: a, db in zone (weak); groups: zone (weak); edges: a->db"
    );
}

#[test]
fn band_that_is_painted_long_before_its_text_is_a_weak_node() {
    let band =
        r#"<rect x="300" width="40" height="200" style="fill:#ddd;stroke:none"/>"#.to_owned();
    assert_eq!(
        summarise(&(band + &draw_two_nodes() + &draw_text("note", 320, 100))),
        "nodes: note (weak), a, b"
    );
}

#[test]
fn connected_symbols_with_numbered_pins_are_not_a_chart() {
    let mut body = String::new();
    for x in (0..9).map(|index| 10 + 42 * index) {
        write!(body, r#"<rect x="{x}" y="50" width="16" height="16"/>"#).unwrap();
        body +=
            &(draw_text(&x.to_string(), x + 8, 120) + &draw_arrow(&format!("M{} 58h26", x + 16)));
    }
    let diagram = read_svg(&wrap_in_canvas(&body)).unwrap();
    assert_eq!(diagram.inference.unwrap().content, ContentKind::Graph);
}

#[rstest]
#[case::joined_in_reverse(
    r#"<path d="M80 60H100" class="line"/><path d="M200 60H160M120 60H100" class="line"/>"#
)]
#[case::drawn_twice(r#"<path d="M80 60H120M160 60H200M80 60H120M160 60H200" class="line"/>"#)]
fn edge_keeps_the_gap_behind_its_label(#[case] strokes: &str) {
    let diagram = read_svg(&wrap_in_canvas(&(draw_two_nodes() + strokes))).unwrap();
    assert_eq!(summarise_graph(&diagram), "nodes: a, b; edges: a->b");
    let route = diagram.scene.items.iter().find(|item| item.role == Role::Route).unwrap();
    let Geometry::Stroke { path, .. } = &route.geometry else { panic!("a route is a stroke") };
    assert_eq!(kurbo::Shape::perimeter(path, 0.1).round().to_string(), "80");
}
