use super::*;
use railcheck_diagram::{DiagramBuilder, Role};

/// Stations `a` and `b` with one edge for each `(line, waypoints)` pair.
fn build_map(edges: &[(&str, &[(f64, f64)])]) -> DiagramBuilder {
    let mut builder = Diagram::builder();
    builder.metro().station("a", (0.0, 0.0)).station("b", (200.0, 0.0));
    for &(line, points) in edges {
        builder.edge("a", "b", points.iter().copied()).on(line).rounded(10.0);
    }
    builder
}

fn measure_edges(edges: &[(&str, &[(f64, f64)])]) -> Metrics {
    compute_metrics(&build_map(edges).build().unwrap())
}

const HORIZONTAL: &[(f64, f64)] = &[(0.0, 0.0), (200.0, 0.0)];
const STEP: &[(f64, f64)] = &[(0.0, -30.0), (80.0, -30.0), (110.0, 30.0), (200.0, 30.0)];

#[test]
fn bends_are_counted_once_per_line() {
    assert_eq!(measure_edges(&[("x", HORIZONTAL)]).bends, Some(0));
    assert_eq!(measure_edges(&[("x", STEP), ("x", STEP)]).bends, Some(2));
    assert_eq!(measure_edges(&[("x", STEP), ("y", STEP)]).bends, Some(4));
}

#[test]
fn crossings_exclude_same_line_and_marker_contacts() {
    assert_eq!(measure_edges(&[("x", HORIZONTAL), ("y", STEP), ("y", STEP)]).crossings, Some(1));
    assert_eq!(measure_edges(&[("x", HORIZONTAL), ("x", STEP)]).crossings, Some(0));
    assert_eq!(
        measure_edges(&[("x", HORIZONTAL), ("y", &[(2.0, -30.0), (2.0, 30.0)])]).crossings,
        Some(0)
    );
}

#[test]
fn fork_from_a_trunk_is_not_a_crossing() {
    let mut builder = build_map(&[]);
    builder.edge("a", "b", HORIZONTAL.iter().copied());
    builder.edge("a", "b", [(0.0, 0.0), (50.0, 0.0), (50.0, 40.0)]);
    assert_eq!(compute_metrics(&builder.build().unwrap()).crossings, Some(0));
}

#[test]
fn trunk_length_is_counted_once_per_line() {
    let reversed: &[_] = &[(250.0, 0.0), (150.0, 0.0)];
    assert!(
        (measure_edges(&[("x", HORIZONTAL), ("x", reversed)]).stroke_length.unwrap() - 250.0).abs()
            < 0.1
    );
    assert!(
        (measure_edges(&[("x", HORIZONTAL), ("y", reversed)]).stroke_length.unwrap() - 300.0).abs()
            < 0.1
    );
}

#[test]
fn area_excludes_the_title() {
    let mut builder = build_map(&[("x", STEP)]);
    let diagram = builder.text(Role::Title, "T", (0.0, -99.0, 9.0, -80.0)).build().unwrap();
    let text = compute_metrics(&diagram).to_string();
    assert!(text.contains("area 12600 px², aspect ratio 3.5,"), "{text}");
    assert_eq!(compute_metrics(&Diagram::default()).area, None);
}

#[test]
fn stroke_metrics_are_null_without_roles() {
    let mut diagram = build_map(&[("x", STEP)]).build().unwrap();
    diagram.model = railcheck_diagram::Model::default();
    for item in &mut diagram.scene.items {
        (item.role, item.owner) = (Role::Unknown, None);
    }
    let metrics = compute_metrics(&diagram);
    assert_eq!(
        metrics,
        Metrics { area: Some(12600.0), aspect_ratio: Some(3.5), ..Metrics::default() }
    );
    assert!(serde_json::to_string(&metrics).unwrap().starts_with(r#"{"bends":null,"#));
}

#[test]
fn crossing_angle_is_the_smallest_acute_angle() {
    let (vertical, diagonal): (&[_], &[_]) =
        (&[(50.0, -30.0), (50.0, 30.0)], &[(150.0, -30.0), (90.0, 30.0)]);
    assert_eq!(measure_edges(&[("x", HORIZONTAL)]).crossing_angle, None);
    assert_eq!(measure_edges(&[("x", HORIZONTAL), ("y", vertical)]).crossing_angle, Some(90.0));
    let metrics = measure_edges(&[("x", HORIZONTAL), ("y", vertical), ("z", diagonal)]);
    assert_eq!(metrics.crossing_angle, Some(45.0));
}

#[test]
fn edge_metrics_of_a_star_match_their_definitions() {
    let mut builder = Diagram::builder();
    builder.station("hub", (0.0, 0.0));
    for (id, end) in [("a", (100.0, 0.0)), ("b", (100.0, 100.0)), ("c", (-200.0, 0.0))] {
        builder.station(id, end).edge("hub", id, [(0.0, 0.0), end]);
    }
    let metrics = compute_metrics(&builder.build().unwrap());
    assert_eq!(metrics.angular_resolution, Some(45.0));
    assert_eq!(metrics.flow_direction, Some(0.67));
    // The lengths are 100, 141.4 and 200 px, and only the second edge is diagonal.
    assert_eq!(metrics.orthogonality, Some(0.68));
    assert_eq!(metrics.edge_length_deviation, Some(0.28));
    assert_eq!(metrics.parallel_length, None);
}

#[test]
fn parallel_length_counts_close_segments_of_one_line() {
    for (line, y, expected) in
        [("x", 10.0, 150.0), ("y", 10.0, 0.0), ("x", 1.0, 0.0), ("x", 25.0, 0.0)]
    {
        let metrics = measure_edges(&[("x", HORIZONTAL), (line, &[(50.0, y), (300.0, y)])]);
        assert_eq!(metrics.parallel_length, Some(expected), "{line} at {y}");
    }
}

#[test]
fn section_is_compared_with_its_nearest_right_neighbor() {
    for (top, expected) in [(0.5, 0), (20.0, 2), (75.0, 0)] {
        let mut builder = Diagram::builder();
        builder.group("a", (0.0, 0.0, 100.0, 100.0)).group("b", (150.0, top, 250.0, 200.0));
        let diagram = builder.group("c", (900.0, 0.0, 990.0, 100.0)).build().unwrap();
        assert_eq!(compute_metrics(&diagram).misaligned_sections, Some(expected), "{top}");
    }
}

#[test]
fn limits_report_values_outside_their_range_and_skip_null_values() {
    let check_limit = |name, min, max| {
        let mut limits = MetricLimits::default();
        limits.set(name, Limit { min, max }).unwrap();
        let result = limits.check(&measure_edges(&[("x", STEP)]));
        (result.violations.first().map(|violation| violation.message.clone()), result.skipped.len())
    };
    assert_eq!(check_limit("bends", Some(2.0), Some(2.0)), (None, 0));
    let expected = "metric `bends` is 2, above the maximum of 1".to_owned();
    assert_eq!(check_limit("bends", None, Some(1.0)), (Some(expected), 0));
    assert!(check_limit("aspect-ratio", Some(4.0), None).0.unwrap().contains("below the minimum"));
    assert_eq!(check_limit("crossing_angle", Some(30.0), None), (None, 1));
}
