//! The effect of directives and flowchart syntax on the drawing.

use itertools::Itertools;
use railcheck::oracle::diagram::Role;
use railcheck::oracle::import::svg::read_svg;
use railcheck::oracle::kurbo::Point;
use railcheck::{Drawing, Settings, Source, draw_map};
use rstest::rstest;

const MAP: &str = "\
%%metro line: dna | DNA
%%metro line: rna | Long RNA name
subgraph align [Align]
    trim -->|dna,rna| sort -->|dna,rna| index
    index -->|dna| call
    index -->|rna| count
end
";
const LOGO: &str = "%%metro logo: data:image/svg+xml;base64,\
    PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCAzIDEiLz4=\n";

/// Draws `text`, and asserts that no rule reports a violation.
fn draw_text(text: &str) -> Drawing {
    let source = Source { path: "a.mmd".into(), text: text.into() };
    let drawing = draw_map(&source, &Settings::default()).unwrap();
    assert_eq!(drawing.validate(&drawing.to_svg()), []);
    drawing
}

fn draw_with(directives: &str) -> Drawing {
    draw_text(&format!("{MAP}{directives}"))
}

#[rstest]
fn any_line_color_passes_the_contrast_rule(
    #[values("default", "seqera", "transparent")] theme: &str,
    #[values("black", "white", "#1f3a93", "yellow")] color: &str,
) {
    draw_with(&format!("%%metro theme: {theme}\n%%metro line: x | X | {color}\ncall -->|x| plot"));
}

#[test]
fn color_pair_is_unmodified() {
    let svg = draw_with("%%metro line: x | X | navy, lightblue\ncall -->|x| plot").to_svg();
    assert!(svg.contains("{stroke:light-dark(navy,lightblue)}"));
    assert!(svg.contains("stroke=\"lightblue\""));
}

#[test]
fn hidden_section_and_number_zero_take_no_number() {
    let drawing = draw_text(
        "subgraph _s [Secret]\na\nend\nsubgraph t [T]\n%%metro number: 0\nb\nend\n\
         subgraph u [U]\nc\nend\na --> b --> c",
    );
    let headers = drawing.layout.graph.sections.iter().map(|section| section.header.as_ref());
    let numbers = headers.map(|header| Some(header?.badge.map(|badge| badge.number)));
    assert_eq!(numbers.collect_vec(), [None, Some(None), Some(Some(1))]);
    let svg = drawing.to_svg();
    assert!(!svg.contains("Secret") && !svg.contains("data-section-id=\"_s\""));
}

#[test]
fn spacing_options_set_distances() {
    let graph =
        draw_with("%%metro section_x_padding: 90\n%%metro section_y_padding: 70").layout.graph;
    let distance = graph.stations[0].marker.center() - graph.sections[0].bounds.origin();
    assert!(distance.x > 89.9 && distance.y > 69.9, "{distance}");

    let measure_label_distance = |directive| {
        let station = &draw_with(directive).layout.graph.stations[0];
        (station.label.as_ref().unwrap().anchor.y - station.marker.center().y).abs()
    };
    let change = measure_label_distance("%%metro label_offset: 16") - measure_label_distance("");
    assert!((change - 5.0).abs() < 0.01, "{change}");

    let graph = draw_with("%%metro diagonal_run: 80\n%%metro curve_radius_ratio: 2").layout.graph;
    let route = &graph.edges.iter().find(|edge| edge.route.0.len() == 4).unwrap().route;
    let run = route.0[2].position.x - route.0[1].position.x;
    assert!((run - 80.0).abs() < 0.01 && (route.0[1].radius - 6.0).abs() < 0.01, "{route:?}");
}

#[test]
fn legend_has_the_requested_size_and_alignment() {
    let legend = draw_with(
        "%%metro legend_layout: horizontal\n%%metro legend_width: 500\n\
         %%metro legend_height: 90\n%%metro legend_align: between",
    )
    .layout
    .legend
    .unwrap();
    assert_eq!(legend.bounds.size(), (500.0, 90.0).into());
    assert!((legend.rows[0].swatch.y0 - legend.rows[1].swatch.y0).abs() < 0.01);
    assert!(legend.bounds.x1 - legend.rows[1].text.bounds().x1 < 15.0);
}

#[test]
fn logo_is_on_the_requested_side_or_beside_the_title() {
    let layout = draw_with(&format!("{LOGO}%%metro legend_logo: top")).layout;
    let (logo, legend) = (layout.logo.unwrap(), layout.legend.unwrap());
    assert!(legend.bounds.contains_rect(logo) && logo.y1 < legend.rows[0].swatch.y0);
    let layout = draw_with(&format!("{LOGO}%%metro logo_position: title")).layout;
    assert!(layout.logo.unwrap().y1 < layout.graph.bounds.y0);
    let warnings = draw_with("%%metro legend_logo: top").warnings;
    assert_eq!(warnings[0].message, "`legend_logo` has no effect: the map has no logo");
}

#[test]
fn text_is_at_its_coordinates_unless_it_would_overlap_the_map() {
    let layout = draw_with(
        "%%metro text: a | 900,40 size=20 bold color=red | One | two\\nthree\n%%metro text: b | 60,80 | Note",
    )
    .layout;
    let [free, displaced] = &layout.annotations[..] else { panic!("{layout:?}") };
    assert_eq!(free.lines, ["One | two", "three"]);
    assert!(free.bounds().origin().distance(Point::new(900.0, 40.0)) < 6.0);
    assert!(displaced.bounds().y0 > layout.graph.sections[0].bounds.y1);
}

#[test]
fn edits_without_coordinates_apply_and_the_others_are_counted() {
    let json = r#"{"edits": [{"op": "label_side", "station": "trim", "after": "below"}, {"op": "bundle_order", "after": ["rna", "dna"]}, {"op": "move_station"}]}"#;
    for (directive, is_edited) in [(String::new(), false), (format!("%%metro edits: {json}"), true)]
    {
        let drawing = draw_with(&directive);
        let station = &drawing.layout.graph.stations[0];
        assert_eq!(station.label.as_ref().unwrap().anchor.y > station.marker.y1, is_edited);
        assert_eq!(drawing.map[station.lines[0]].id == "rna", is_edited);
        let mut messages = drawing.warnings.iter().map(|warning| warning.message.as_str());
        assert_eq!(messages.join(""), if is_edited { "1 of 3 edits are ignored" } else { "" });
    }
}

#[test]
fn arrowhead_points_at_the_target_of_each_directed_edge() {
    let find_arrowheads = |text: &str| {
        let drawing = draw_text(text);
        let scene = read_svg(&drawing.to_svg()).unwrap().scene;
        let arrowheads = scene.items.iter().filter(|item| item.role == Role::Arrow);
        let find_nearest_station = |center: Point| {
            let distances = drawing
                .layout
                .graph
                .stations
                .iter()
                .map(|station| station.marker.center().distance(center));
            &drawing.map.stations[distances.position_min_by(f64::total_cmp).unwrap()].id
        };
        arrowheads.map(|item| find_nearest_station(item.bounds().center())).join(" ")
    };
    assert_eq!(find_arrowheads("flowchart RL\na --> b"), "b");
    assert_eq!(find_arrowheads("flowchart LR\nb --> a"), "a");
    assert_eq!(find_arrowheads("flowchart TB\na & b --> c --- d"), "c");
    assert_eq!(find_arrowheads(MAP), "");
}

#[test]
fn edge_styles_are_distinct_and_unmerged() {
    let drawing = draw_text("a --> d\nb -.-> d\nc ==> d");
    let ends = drawing
        .layout
        .graph
        .edges
        .iter()
        .map(|edge| edge.route.0.last().unwrap().position.y.to_bits());
    assert_eq!(ends.unique().count(), 3);
    let svg = drawing.to_svg();
    assert_eq!(
        [svg.matches("stroke-dasharray").count(), svg.matches("stroke-width=\"5.25\"").count()],
        [1, 1]
    );
}

#[test]
fn decision_is_a_rhombus() {
    let svg = draw_text("a{Valid?} --> b{{Hexagon}} --> c@{ shape: diam }").to_svg();
    let is_rhombus = |id| {
        svg.lines().any(|line| {
            line.contains("<path") && line.contains(&format!("data-station-id=\"{id}\""))
        })
    };
    assert_eq!(["a", "b", "c"].map(is_rhombus), [true, false, true]);
}
