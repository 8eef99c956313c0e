//! Layout quality on topologies whose optimal layout is known, and the reasons that `explain` gives.

use railcheck::oracle::import::svg::read_svg;
use railcheck::oracle::metrics::compute_metrics;
use railcheck::{Drawing, Settings, Source, draw_map};
use rstest::rstest;

fn draw_topology(name: &str) -> Drawing {
    let path = format!("examples/topologies/{name}.mmd");
    draw_map(&Source::read(path.as_ref()).unwrap(), &Settings::default()).unwrap()
}

#[rstest]
#[case("short_branches_on_both_sides", 8, 0)]
#[case("long_dead_end", 2, 0)]
#[case("over_the_top", 4, 0)]
#[case("fed_from_the_upper_right", 2, 0)]
#[case("exit_beside_a_station", 2, 0)]
#[case("rails_into_one_icon", 6, 0)]
#[case("swapped_rows", 6, 1)]
fn bend_and_crossing_counts_are_optimal(
    #[case] name: &str,
    #[case] bends: usize,
    #[case] crossings: usize,
) {
    let metrics = compute_metrics(&read_svg(&draw_topology(name).to_svg()).unwrap());
    assert_eq!((metrics.bends, metrics.crossings), (Some(bends), Some(crossings)));
}

#[test]
fn the_main_path_is_the_branch_that_leaves_the_section() {
    let model = draw_topology("long_dead_end").diagram.model;
    let get_y = |id| model.nodes.iter().find(|node| node.id == id).unwrap().center().y.round();
    assert_eq!(
        ["count", "report"].map(|id| get_y(id).total_cmp(&get_y("reads")).is_eq()),
        [true; 2]
    );
}

#[test]
fn feedback_has_its_label_between_its_ends_and_crosses_nothing() {
    let drawing = draw_topology("labelled_feedback");
    let geometry = &drawing.layout.graph;
    let [draft, review] = [0, 1].map(|station| geometry.stations[station].marker.center().x);
    assert!((draft..review).contains(&geometry.edges[2].label.as_ref().unwrap().anchor.x));
    // A line that crosses itself gets a gap, which starts a second subpath.
    let diagram = read_svg(&drawing.to_svg()).unwrap();
    assert_eq!(compute_metrics(&diagram).bends, Some(6));
    assert!(
        !drawing.to_svg().lines().any(|line| line.contains("metro-line") && line.contains(" M"))
    );
}

#[test]
fn a_nested_section_header_includes_its_ancestors() {
    let render_nested = |depth: usize| {
        let open = (1..=depth).map(|n| format!("subgraph {n}\n")).collect::<Vec<_>>().concat();
        let text = format!("graph LR\n{open}a --> b{}", "\nend".repeat(depth));
        draw_map(&Source { path: "-".into(), text }, &Settings::default()).unwrap().to_svg()
    };
    assert!(
        render_nested(3).contains(">1 / 2 / 3<")
            && render_nested(7).contains(">1 / … / 5 / 6 / 7<")
    );
}

#[test]
fn a_map_whose_edges_span_too_many_columns_is_rejected_at_the_longest_edge() {
    let chain = (0..3000).map(|n| format!("n{n} --> n{}\n", n + 1));
    let nested = (0..1400).map(|n| format!("n{n} --> n{}\n", 3000 - n));
    let source = Source { path: "a.mmd".into(), text: chain.chain(nested).collect() };
    let error = draw_map(&source, &Settings::default()).unwrap_err().to_string();
    assert!(
        error.contains("a.mmd:3001:") && error.contains("over the limit of 1500000"),
        "{error}"
    );
}

#[rstest]
#[case("star, sort", true)]
#[case("salmon, import", false)]
#[case("star, sort | below", false)]
fn a_bracket_goes_on_the_side_of_its_stations(#[case] members: &str, #[case] above: bool) {
    let text = format!(
        "%%metro group: G | {members}\nreads --> star --> sort --> qc\nreads --> salmon --> import --> qc"
    );
    let drawing = draw_map(&Source { path: "-".into(), text }, &Settings::default()).unwrap();
    let geometry = &drawing.layout.graph;
    assert_eq!(geometry.group_brackets[0].bracket[0].y < geometry.stations[0].marker.y0, above);
}

#[rstest]
#[case::self_loop_at_a_station("2", "a --> b --> c\nb --> b")]
#[case::crossing_of_thick_strokes("4", "a -->|x,y,z| b\na -->|x| c\nc & a -->|x,z| d\na -->|x| e")]
fn thick_strokes_cause_no_geometric_violations(#[case] scale: &str, #[case] edges: &str) {
    let lines = ["x", "y", "z"].map(|id| format!("%%metro line: {id} | {id} | grey\n")).concat();
    let options =
        format!("%%metro style: seqera\n%%metro stroke_scale: {scale}\n%%metro track_gap: 3");
    let text = format!("{lines}{options}\n{edges}");
    let drawing = draw_map(&Source { path: "-".into(), text }, &Settings::default()).unwrap();
    let violations = drawing.validate(&drawing.to_svg());
    assert!(violations.iter().all(|violation| violation.rule == "low-contrast"), "{violations:?}");
}

#[test]
fn sections_in_one_grid_column_are_left_aligned() {
    let sections = draw_topology("pinned_column").layout.graph.sections;
    let left_xs: Vec<_> = sections.iter().map(|section| section.bounds.x0).collect();
    assert!(
        left_xs.len() == 3 && left_xs.iter().all(|left| (left - left_xs[0]).abs() < 5.0),
        "{left_xs:?}"
    );
}

#[rstest]
#[case::map_default("graph LR\nsubgraph s\na --> b\nend", "LR", "direction-of-the-map")]
#[case::directive("graph LR\nsubgraph s\n%%metro direction: TB\na --> b\nend", "TB", "authored")]
#[case::parent(
    "graph LR\nsubgraph outer\n%%metro direction: TB\nsubgraph s\na --> b\nend\nend",
    "TB",
    "inherited-direction"
)]
#[case::entry_hint(
    "%%metro line: x | X | red\n%%metro grid: s | 0,0\nsubgraph s\n%%metro entry: right | x\na -->|x| b\nend",
    "RL",
    "side-hints"
)]
#[case::fixed_grid(
    "graph TB\n%%metro grid: s | 0,0\nsubgraph s\na --> b\nend",
    "LR",
    "direction-of-the-grid"
)]
#[case::wrapped_row(
    "%%metro fold_threshold: 2\nsubgraph first\na --> b\nend\nsubgraph s\nc --> d\nend\nb --> c",
    "RL",
    "return-row"
)]
fn a_direction_has_the_reason_that_the_grid_phase_recorded(
    #[case] text: &str,
    #[case] expected_direction: &str,
    #[case] expected_rule: &str,
) {
    let map = railcheck::layout::parse(text).map.unwrap();
    let decisions = railcheck::layout::lay_out_graph(&map).unwrap().decisions;
    let decision = decisions.iter().rfind(|decision| decision.aspect == "direction").unwrap();
    assert_eq!(map[decision.section.unwrap()].id, "s");
    assert_eq!((decision.decision.as_str(), decision.rule), (expected_direction, expected_rule));
}
