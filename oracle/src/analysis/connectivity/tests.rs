use itertools::Itertools;
use kurbo::{Affine, BezPath, Point, Rect};
use rstest::rstest;

use crate::{Layer, Oracle};
use railcheck_diagram::{Diagram, DiagramBuilder, DiagramKind, Geometry, Role};

const RULE_IDS: [&str; 6] = [
    "edge-via-station",
    "false-connection",
    "lines-merged",
    "missing-edge",
    "missing-station",
    "offset-collapse",
];

fn list_violations(diagram: &Diagram, reference: Option<&Diagram>) -> Vec<String> {
    let oracle = Oracle::new().retain(|rule| RULE_IDS.contains(&rule.id));
    let violations = oracle.run(&[Layer::Render], diagram, reference).violations;
    violations
        .iter()
        .map(|violation| format!("{} {}", violation.rule, violation.elements.join(" ")))
        .sorted()
        .collect()
}

/// Stations `a` to `d` at the corners of a 200 by 80 px rectangle: `a`, `b` on top and `c`, `d` below.
fn build_corner_stations() -> DiagramBuilder {
    let mut builder = Diagram::builder();
    builder.metro().station("a", (0.0, 0.0)).station("b", (200.0, 0.0));
    builder.station("c", (0.0, 80.0)).station("d", (200.0, 80.0));
    builder
}

/// Edges of line `x` such as `ab cd`, with `paths` as strokes in place of their routes.
fn build_with_strokes(mut builder: DiagramBuilder, edges: &str, paths: &[&str]) -> Diagram {
    for edge in edges.split(' ') {
        builder.edge(&edge[..1], &edge[1..], [(0.0, 0.0)]).on("x");
    }
    let mut diagram = builder.build().unwrap();
    let (mut routes, other_items): (Vec<_>, _) =
        diagram.scene.items.into_iter().partition(|item| item.role == Role::Route);
    let route = routes.pop().unwrap();
    let stroke =
        |path: &&str| Geometry::Stroke { path: BezPath::from_svg(path).unwrap(), width: 3.0 };
    diagram.scene.items = other_items;
    diagram.scene.items.extend(
        paths
            .iter()
            .map(|path| railcheck_diagram::SceneItem { geometry: stroke(path), ..route.clone() }),
    );
    diagram
}

const TOP: &str = "M0 0H200";
const BRANCH: &str = "M60 0Q70 0 70 10V70Q70 80 80 80H200";

#[rstest]
#[case::abutting_paths("ab", &["M0 0H90", "M200 0H90.5"], "")]
#[case::gap("ab", &["M0 0H90", "M94 0H200"], "missing-edge a b x")]
#[case::break_in_one_path("ab", &["M0 0H90M100 0H200"], "missing-edge a b x")]
#[case::bridge("ab cd", &["M0 0H90M102 0H200", "M0 80H96V-30H250V80H200"], "")]
#[case::too_wide_a_bridge("ab cd", &["M0 0H70M102 0H200", "M0 80H96V-30H250V80H200"], "missing-edge a b x")]
#[case::bridge_beside_a_merge("ab cb", &["M0 0H90M102 0H200", "M0 80H96V10Q96 0 106 0", "M96 10V-30"], "")]
#[case::bridge_of_two_lanes("ab cd", &["M0 0H90M102 0H200", "M0 80H20V4H86M98 4H180V80H200", "M88 10L100 -6"], "")]
#[case::gap_that_ends_on_a_crossing("ab cd", &["M0 0H90M102 0H200", "M0 80H22L132 -30H250V80H200"], "")]
#[case::fork("ab ad", &[TOP, BRANCH], "")]
#[case::right_angle_fork("ab ad", &[TOP, "M70 0V80H200"], "")]
#[case::right_angle_fork_in_both_directions("ab ad bd", &[TOP, "M70 0V80H200"], "")]
#[case::branch_that_starts_at_an_angle("ab cd", &[TOP, "M60 0L140 80H200", "M0 80H200"], "false-connection a d x")]
#[case::bridge_in_a_curve("ad cb", &["M0 0H80L90 1M102 7L160 80H200", "M0 80H96V-30H200V0"], "")]
#[case::bridge_to_the_next_lane("ab cd", &["M0 0H90M102 2H200", "M0 80H96V-30H250V80H200"], "missing-edge a b x")]
#[case::bridge_with_small_offset("ab cd", &["M0 0H90M102 0.9H200", "M0 80H96V-30H250V80H200"], "")]
#[case::no_reversing_at_a_fork("ab ad bd", &[TOP, BRANCH], "missing-edge b d x")]
#[case::branch_without_edge("ab cd", &[TOP, BRANCH, "M0 80H200"], "false-connection a d x")]
#[case::no_turning_at_a_crossing("ad cb", &["M0 0H60L140 80H200", "M0 80H60L140 0H200"], "")]
#[case::crossing_where_a_branch_starts("ab ad cb", &[TOP, BRANCH, "M0 80H-10L95 -40H150L190 0H200"], "")]
#[case::merge_then_a_fork("ab cb ad", &[TOP, BRANCH, "M0 80H20V10Q20 0 30 0"], "false-connection c d x")]
#[case::fork_then_a_merge("ab cb ad", &[TOP, BRANCH, "M0 80H20V40H120V10Q120 0 130 0"], "")]
#[case::self_loop("ab aa", &[TOP, "M10 0H20V-30H-20V0H0"], "")]
#[case::no_loop("ab aa", &["M-20 0H200"], "missing-edge a a x")]
#[case::undrawn_skip_edge("ab bd ad", &[TOP, "M200 0H230V80H200"], "missing-edge a d x")]
#[case::skip_edge_through_station("ab bd ad", &[TOP, "M0 0H230V80H200"], "edge-via-station b a d x")]
fn connectivity_is_invariant_under_reversal_and_scaling(
    #[case] edges: &str,
    #[case] paths: &[&str],
    #[case] expected: &str,
) {
    let diagram = build_with_strokes(build_corner_stations(), edges, paths);
    assert_eq!(list_violations(&diagram, None).join(", "), expected);

    let mut reversed = diagram.clone();
    for item in &mut reversed.scene.items {
        if let Geometry::Stroke { path, .. } = &mut item.geometry {
            *path = path.reverse_subpaths();
        }
    }
    reversed.scene.items.reverse();
    assert_eq!(list_violations(&reversed, None).join(", "), expected);
    assert_eq!(list_violations(&scale_by_three(diagram), None).join(", "), expected);
}

/// Scales the geometry, the stroke width and the lane pitch by 3.
fn scale_by_three(mut diagram: Diagram) -> Diagram {
    diagram.model.kind = DiagramKind::Metro { stroke_width: 9.0, lane_pitch: 12.0 };
    for node in &mut diagram.model.nodes {
        node.bounds = node.bounds.scale_from_origin(3.0);
    }
    for item in &mut diagram.scene.items {
        if let Geometry::Stroke { path, width } | Geometry::Shape { path, outline_width: width } =
            &mut item.geometry
        {
            path.apply_affine(Affine::scale(3.0));
            *width *= 3.0;
        }
    }
    diagram
}

#[rstest]
#[case::apart(3.5, true)]
#[case::on_one_lane(3.4, false)]
fn offset_collapse_requires_separate_lanes_in_the_reference(
    #[case] gap: f64,
    #[case] expects_collapse: bool,
    #[values(std::convert::identity, scale_by_three)] transform: fn(Diagram) -> Diagram,
) {
    let lines = |[first, second]: [f64; 2]| {
        let mut builder = build_corner_stations();
        builder.edge("a", "b", [(0.0, first), (200.0, first)]).on("x");
        transform(builder.edge("a", "b", [(0.0, second), (200.0, second)]).on("y").build().unwrap())
    };
    let violations = list_violations(&lines([-3.0, -3.0]), Some(&lines([3.0, 3.0 + gap])));
    assert_eq!(
        violations.contains(&"offset-collapse x y".to_owned()),
        expects_collapse,
        "{violations:?}"
    );
}

#[rstest]
#[case::side_by_side((1.0, -1.0), (1.0, -1.0), true)]
#[case::lane_apart((2.0, -2.0), (2.0, -2.0), false)]
#[case::crossing((9.0, -9.0), (-9.0, 9.0), false)]
fn diagonal_overlap_is_reported(
    #[case] start: (f64, f64),
    #[case] end: (f64, f64),
    #[case] expects_merge: bool,
) {
    let mut builder = build_corner_stations();
    let [from, to] = [Point::new(40.0, 10.0), Point::new(100.0, 70.0)];
    builder.edge("a", "d", [from, to]).on("x");
    builder.edge("a", "d", [from + start, to + end]).on("y");
    let violations = list_violations(&builder.build().unwrap(), None);
    assert_eq!(
        violations.contains(&"lines-merged x y".to_owned()),
        expects_merge,
        "{violations:?}"
    );
}

#[test]
fn false_connection_is_located_on_the_shared_interval() {
    let diagram = build_with_strokes(
        build_corner_stations(),
        "ab cb ad",
        &[TOP, BRANCH, "M0 80H20V10Q20 0 30 0"],
    );
    let oracle = Oracle::new().retain(|rule| rule.id == "false-connection");
    let violations = oracle.run(&[Layer::Render], &diagram, None).violations;
    assert_eq!(violations[0].bbox, Rect::new(26.0, -4.0, 64.0, 4.0));
}

#[test]
fn missing_edge_is_located_at_the_break() {
    let diagram = build_with_strokes(build_corner_stations(), "ab", &["M0 0H50", "M120 0H200"]);
    let oracle = Oracle::new().retain(|rule| rule.id == "missing-edge");
    let violations = oracle.run(&[Layer::Render], &diagram, None).violations;
    assert_eq!(violations[0].bbox.center(), (50.0, 0.0).into());
}

#[test]
fn hidden_station_is_contracted() {
    let mut builder = build_corner_stations();
    builder.station("h", (60.0, 0.0)).hidden();
    assert!(
        list_violations(&build_with_strokes(builder.clone(), "ah hb hd", &[TOP, BRANCH]), None)
            .is_empty()
    );
    assert_eq!(
        list_violations(&build_with_strokes(builder, "ah hb hd", &[TOP]), None),
        ["missing-edge a d x"]
    );
}

#[test]
fn rail_connects_all_its_stations() {
    let mut diagram =
        build_with_strokes(build_corner_stations(), "ad bd", &[TOP, "M200 0H230V80H200"]);
    assert_eq!(list_violations(&diagram, None), ["false-connection a b x", "missing-edge a d x"]);
    diagram
        .model
        .groups
        .push(railcheck_diagram::Group { rails: true, ..railcheck_diagram::Group::default() });
    diagram.model.nodes[1].group = Some(railcheck_diagram::GroupId(0));
    assert!(list_violations(&diagram, None).is_empty());
}

#[rstest]
#[case::complete(&[TOP], "")]
#[case::no_strokes(&[], "missing-edge a x, missing-edge b x")]
#[case::hidden_end(&["M0 0H20", "M120 0H200"], "")]
#[case::cut_at_a_port(&["M0 0H50", "M120 0H200"], "missing-edge g x")]
#[case::overrun(&[TOP, "M0 0H240"], "edge-via-station b x")]
fn diagram_without_edge_list_is_checked_by_station(#[case] paths: &[&str], #[case] expected: &str) {
    let mut builder = build_corner_stations();
    builder.group("g", (-20.0, -20.0, 50.0, 100.0));
    let mut diagram = build_with_strokes(builder, "ab", paths);
    diagram.model.edges.clear();
    assert_eq!(list_violations(&diagram, None).join(", "), expected);
}

#[rstest]
#[case::long_enough(&[(50.0, 30.0), (50.0, 0.0), (62.5, 0.0), (62.5, 30.0)], true)]
#[case::too_short(&[(50.0, 30.0), (50.0, 0.0), (62.0, 0.0), (62.0, 30.0)], false)]
#[case::in_short_steps(&[(50.0, 0.0), (55.0, 0.0), (60.0, 0.0), (65.0, 0.0)], true)]
#[case::half_under_a_marker(&[(0.0, 0.0), (16.0, 0.0), (16.0, 30.0)], false)]
#[case::shallow_crossing(&[(20.0, -13.0), (180.0, 13.0)], false)]
#[case::crossing_over_max_length(&[(20.0, -11.0), (180.0, 11.0)], true)]
fn overlap_requires_a_minimum_visible_length(
    #[case] points: &[(f64, f64)],
    #[case] expects_merge: bool,
) {
    let mut builder = build_corner_stations();
    builder.edge("a", "b", [(0.0, 0.0), (200.0, 0.0)]).on("x");
    let diagram = builder.edge("c", "d", points.iter().copied()).on("y").build().unwrap();
    // The diagram is its own reference layout, so no offset has collapsed.
    let mut violations = list_violations(&diagram, Some(&diagram));
    violations.retain(|violation| !violation.starts_with("missing-edge"));
    assert_eq!(violations, Vec::from_iter(expects_merge.then_some("lines-merged x y")));
}

#[test]
fn stations_match_the_reference_by_id() {
    let mut reference = Diagram::builder();
    reference.metro().station("gone", (0.0, 50.0)).station("a", (0.0, 0.0));
    reference.label("A", Rect::new(0.0, 10.0, 9.0, 20.0));
    let rendered = Diagram::builder().metro().station("a", (0.0, 0.0)).build().unwrap();
    let reference = reference.build().unwrap();
    assert_eq!(
        list_violations(&rendered, Some(&reference)),
        ["missing-station a", "missing-station gone"]
    );
    assert!(list_violations(&reference, Some(&reference)).is_empty());
}

#[test]
fn many_to_many_junction_is_searched_from_every_station() {
    let mut builder = Diagram::builder();
    builder.metro();
    let rows = || (1..=20).map(|row| (row, f64::from(row) * 40.0));
    for (row, y) in rows() {
        builder.station(&format!("s{row}"), (0.0, y)).station(&format!("t{row}"), (200.0, y));
    }
    for ((from, y0), (to, y1)) in rows().cartesian_product(rows()).skip(1) {
        let waypoints =
            [(0.0, y0), (50.0, y0), (50.0, 0.0), (150.0, 0.0), (150.0, y1), (200.0, y1)];
        builder.edge(&format!("s{from}"), &format!("t{to}"), waypoints).on("x").rounded(10.0);
    }
    assert_eq!(list_violations(&builder.build().unwrap(), None), ["false-connection s1 t1 x"]);
}

#[test]
fn coincident_stations_report_an_exceeded_budget() {
    let mut builder = Diagram::builder();
    builder.metro().station("a", (0.0, 0.0));
    for id in (0..2_000).map(|index| format!("s{index}")) {
        builder.station(&id, (100.0, 0.0)).edge("a", &id, [(0.0, 0.0), (100.0, 0.0)]).on("x");
    }
    let oracle =
        Oracle::new().retain(|rule| ["missing-edge", "false-connection"].contains(&rule.id));
    let violations = oracle.run(&[Layer::Render], &builder.build().unwrap(), None).violations;
    // The second rule shares the first one's incomplete search.
    let is_over_budget =
        violations.iter().map(|violation| violation.message.contains("reached its limit"));
    assert_eq!(is_over_budget.collect_vec(), [true; 2], "{violations:?}");
}

#[test]
fn loop_endpoints_do_not_form_a_bridge_over_their_station() {
    let mut builder = build_corner_stations();
    builder.station("m", (100.0, 0.0));
    let loop_path = "M107 0Q117 0 117 10V30H83V10Q83 0 93 0";
    let diagram = build_with_strokes(builder, "am mb mm", &["M0 0H100", "M100 0H200", loop_path]);
    assert_eq!(list_violations(&diagram, None), [""; 0]);
}

#[test]
fn bridge_may_cross_a_hidden_station() {
    let mut builder = build_corner_stations();
    builder.station("h", (96.0, 0.0)).hidden();
    let diagram =
        build_with_strokes(builder, "ab cd", &["M0 0H90M102 0H200", "M0 80H96V-30H250V80H200"]);
    assert_eq!(list_violations(&diagram, None), [""; 0]);
}

#[rstest]
#[case::nearly_parallel(0.04, true)]
#[case::shallow_crossing(0.1, false)]
fn short_overlap_is_reported_only_if_parallel(#[case] slope: f64, #[case] expects_merge: bool) {
    let (mut builder, rise) = (build_corner_stations(), 8.0 * slope);
    builder.edge("a", "b", [(0.0, 0.0), (200.0, 0.0)]).on("x");
    let waypoints =
        [(0.0, 80.0), (92.0, 80.0), (92.0, -rise), (108.0, rise), (108.0, 80.0), (200.0, 80.0)];
    builder.edge("c", "d", waypoints).on("y");
    let violations = list_violations(&builder.build().unwrap(), None);
    assert_eq!(
        violations.contains(&"lines-merged x y".to_owned()),
        expects_merge,
        "{violations:?}"
    );
}
