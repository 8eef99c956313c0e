//! The markup of each tool and version yields the nodes, edges and labels that it describes.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use itertools::Itertools;
use railcheck_diagram::{Diagram, ElementRef, Geometry, Role};
use railcheck_import::svg::read_svg;
use rstest::rstest;

use super::wrap_in_svg;

const FIRST_BOX: &str = "<rect x='10' y='10' width='40' height='20' fill='white' stroke='black' class='CLASS'/><text x='20' y='24'>a</text>";
const SECOND_BOX: &str = "<rect x='150' y='10' width='40' height='20' fill='white' stroke='black' class='CLASS'/><text x='160' y='24'>b</text>";
const LINE: &str = "d='M50 20H150' fill='none' stroke='black'";
const LABEL: &str = "x='90' y='16'>uses</text>";

/// Reads `body` with `root_attributes`, after replacing `{A}`, `{B}`, `{LINE}` and `{LABEL}`.
fn read_markup(root_attributes: &str, box_class: &str, body: &str) -> Diagram {
    let parts = [
        ("{A}", FIRST_BOX),
        ("{B}", SECOND_BOX),
        ("{LINE}", LINE),
        ("{LABEL}", LABEL),
        ("CLASS", box_class),
    ];
    let body = parts.iter().fold(body.to_owned(), |body, (name, part)| body.replace(name, part));
    read_svg(&wrap_in_svg(&body).replacen("<svg ", &format!("<svg {root_attributes} "), 1)).unwrap()
}

/// Formats the dialect, the node ids, and each edge with its label.
fn summarize(diagram: &Diagram) -> String {
    let edges = diagram.model.edges.iter().enumerate().map(|(index, edge)| {
        let items =
            diagram.scene.items.iter().filter(|item| item.owner == Some(ElementRef::Edge(index)));
        let mut labels = items.filter_map(|item| match &item.geometry {
            Geometry::Text(run) => Some(&run.text),
            _ => None,
        });
        format!("{} [{}]", edge.id, labels.join(" "))
    });
    let nodes = diagram.model.nodes.iter().map(|node| &node.id).sorted().join(" ");
    format!("{}: {nodes}; {}", diagram.dialect.unwrap_or("none"), edges.format(", "))
}

const PLANTUML: &str = "zoomAndPan='magnify' contentStyleType='text/css'";

#[rstest]
#[case::prefixed_ids(
    PLANTUML,
    "<g><g id='elem_x'>{A}</g><g id='elem_y'>{B}</g><g id='link_x_y'><path {LINE}/><text {LABEL}</g></g>"
)]
#[case::bare_state_ids(
    "data-diagram-type='STATE'",
    "<g><g id='x'>{A}</g><g id='y'>{B}</g><g class='link' data-entity-1='x' data-entity-2='y'><path {LINE}/><text {LABEL}</g></g>"
)]
fn older_plantuml_markup_is_read(#[case] root: &str, #[case] body: &str) {
    assert_eq!(summarize(&read_markup(root, "", body)), "plantuml: x y; x->y [uses]");
}

#[rstest]
#[case::flowchart_8(
    "<g class='edgePaths'><g class='edgePath' id='L-a-b'><path {LINE}/></g></g><g class='edgeLabels'><g class='edgeLabel'><text {LABEL}</g></g><g class='node' id='flowchart-a-1'>{A}</g><g class='node' id='flowchart-b-2'>{B}</g>"
)]
#[case::class_8(
    "<g class='edgePaths'><path class='relation' id='id1' {LINE}/></g><g class='edgeLabels'><g class='edgeLabel'><text {LABEL}</g></g><g class='node' id='classid-a-0'>{A}</g><g class='node' id='classid-b-1'>{B}</g>"
)]
#[case::er_10(
    "<path class='er relationshipLine' {LINE}/><g>{A}</g><g>{B}</g><text class='er relationshipLabel' {LABEL}"
)]
fn older_mermaid_markup_is_read(#[case] body: &str) {
    let body = format!("<style>:root {{ --mermaid-font-family: arial }}</style>{body}");
    assert_eq!(summarize(&read_markup("", "entityBox", &body)), "mermaid: a b; a->b [uses]");
}

fn assert_has_message_and_decorative_lifeline(diagram: &Diagram) {
    let message = &diagram.model.edges[0];
    assert_eq!((message.from, message.to), (None, None));
    let lifeline = diagram.scene.items.iter().find(|item| item.bounds().y1 > 90.0).unwrap();
    assert_eq!(lifeline.role, Role::Decoration);
}

#[test]
fn mermaid_sequence_has_participants_and_messages() {
    let root = "role='graphics-document document' aria-roledescription='sequence'";
    let body = "<g>{A}</g><g>{B}</g><line x1='30' x2='30' y1='30' y2='95' stroke='gray'/>\
        <text class='messageText' {LABEL}<path class='messageLine0' {LINE}/>";
    let diagram = read_markup(root, "actor", body);
    assert_eq!(summarize(&diagram), "mermaid: a b; uses [uses]");
    assert_has_message_and_decorative_lifeline(&diagram);
}

#[rstest]
fn plantuml_sequence_has_participants_and_messages(
    #[values(PLANTUML, "data-diagram-type='SEQUENCE'")] root: &str,
) {
    let activation = "<rect x='165' y='40' width='10' height='30' fill='white' stroke='black'/>";
    let lifelines = [30, 170].map(|x| {
        format!("<line x1='{x}' x2='{x}' y1='30' y2='95' stroke='gray' stroke-dasharray='5'/>")
    });
    let message = "<polygon points='155,46 165,50 155,54'/><line x1='30' x2='160' y1='50' y2='50' stroke='black'/><text x='40' y='46'>uses</text>";
    let body = format!(
        "<g>{activation}{}{{A}}{{B}}{activation}{activation}{message}</g>",
        lifelines.concat()
    );
    let diagram = read_markup(root, "", &body);
    assert_eq!(summarize(&diagram), "plantuml: a b; uses [uses]");
    assert_has_message_and_decorative_lifeline(&diagram);
}

#[test]
fn mermaid_sequence_number_is_not_an_arrowhead() {
    let root = "role='graphics-document document' aria-roledescription='sequence'";
    let body = "<marker id='m' overflow='visible'><circle r='6'/></marker><g>{A}</g>\
        <path class='messageLine0' marker-start='url(#m)' {LINE}/><text x='47' y='23'>1</text>";
    let roles =
        read_markup(root, "actor", body).scene.items.iter().map(|item| item.role).collect_vec();
    assert_eq!(roles[roles.len() - 3..], [Role::Route, Role::Decoration, Role::Unknown]);
}

#[test]
fn d2_sequence_has_actors_and_messages() {
    let objects = [
        ("a", "<g class='shape'>{A}</g>"),
        ("b", "<g class='shape'>{B}</g>"),
        ("(a -- )[0]", "<path class='connection' d='M30 30V95' stroke='gray'/>"),
        ("(b -- )[0]", "<path class='connection' d='M170 30V95' stroke='gray'/>"),
        ("(a -> b)[0]", "<path class='connection' {LINE}/><text {LABEL}"),
    ];
    let body =
        objects.map(|(key, content)| format!("<g class='{}'>{content}</g>", URL_SAFE.encode(key)));
    let diagram = read_markup("data-d2-version='0.7'", "", &body.concat());
    assert_eq!(summarize(&diagram), "d2: a b; (a -> b)[0] [uses]");
    assert_has_message_and_decorative_lifeline(&diagram);
}

#[test]
fn d2_markdown_background_is_not_an_outline() {
    let diagram = read_markup(
        "data-d2-version='0.9'",
        "",
        "<g class='YQ=='><g class='shape'/><svg>{A}</svg></g>",
    );
    assert!(diagram.scene.items.iter().map(|item| item.role).eq([Role::Decoration, Role::Label]));
}

/// The edge is drawn from `a` to `b`, and the model connects `b` to `a`.
const DRAWIO_MODEL: &str = "<mxGraphModel><root><mxCell id='2'/><mxCell id='3'/>\
    <object id='4'><mxCell edge='1' source='3' target='2'/></object></root></mxGraphModel>";

fn compress_page(model: &str) -> String {
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(model.replace('<', "%3C").as_bytes()).unwrap();
    STANDARD.encode(encoder.finish().unwrap())
}

#[rstest]
#[case::plain(DRAWIO_MODEL.into(), "b->a")]
#[case::compressed(compress_page(DRAWIO_MODEL), "b->a")]
#[case::over_size_limit(compress_page(&(DRAWIO_MODEL.to_owned() + &" ".repeat(17 << 20))), "a->b")]
#[case::corrupt("not base64".into(), "a->b")]
fn drawio_edge_has_the_ends_of_a_readable_model(#[case] page: String, #[case] edge: &str) {
    let content = format!("<mxfile><diagram>{page}</diagram></mxfile>").replace('<', "&lt;");
    let split_label = |cell: &str| cell.replace("<text", "<g><text") + "</g>";
    let body = format!(
        "<g><g data-cell-id='2'>{}</g><g data-cell-id='3'>{}</g><g data-cell-id='4'><g><path {{LINE}}/>\
        <path d='M150 20l-6 -3v6z'/></g><g><text {{LABEL}}</g></g></g>",
        split_label(FIRST_BOX),
        split_label(SECOND_BOX)
    );
    let diagram = read_markup(&format!("content=\"{content}\""), "", &body);
    assert_eq!(summarize(&diagram), format!("drawio: a b; {edge} [uses]"));
}

#[test]
fn drawio_text_that_does_not_follow_its_box_is_not_an_inner_label() {
    let body = "{A}{B}<path {LINE}/><path d='M150 20l-6 -3v6z'/><text x='30' y='24'>a note</text>";
    let items = read_markup("content='&lt;mxfile/>'", "", body).scene.items;
    let roles = items
        .iter()
        .filter(|item| matches!(item.geometry, Geometry::Text(_)))
        .map(|item| item.role);
    assert_eq!(roles.collect_vec(), [Role::InnerLabel, Role::InnerLabel, Role::Label]);
}

#[test]
fn text_of_font_size_zero_is_not_part_of_a_name() {
    let body = "<g class='actor-man'><text>a<tspan font-size='0'>%3C</tspan></text></g><path class='messageLine0'/>";
    assert_eq!(read_markup("data-mermaid-version='13'", "", body).model.nodes[0].id, "a");
}
