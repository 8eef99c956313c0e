//! Violations are invariant under translation, reflection, rotation and renaming.

use itertools::Itertools;
use kurbo::{Affine, Rect};
use railcheck_diagram::{Diagram, FlowDirection, Geometry, Side};

use super::list_all_examples;
use crate::{Need, Oracle, Rule, Violation};

/// Added to amounts before rounding, so that floating-point error does not decide a tie.
const ROUNDING_BIAS: f64 = 1e-4;

pub(super) fn transform_diagram(diagram: &Diagram, transform: Affine) -> Diagram {
    let mut diagram = diagram.clone();
    let transform_side = |side: Side| {
        let outward = transform * side.outward_normal().to_point() - transform * kurbo::Point::ZERO;
        Side::ALL.into_iter().find(|side| side.outward_normal() == outward.normalize()).unwrap()
    };
    // A rectangle of negative size is left unchanged.
    let transform_rect = |bounds: &mut Rect| {
        if bounds.size().min_side() >= 0.0 && bounds.is_finite() {
            *bounds = transform.transform_rect_bbox(*bounds);
        }
    };
    let model = &mut diagram.model;
    transform_rect(&mut diagram.canvas);
    for node in &mut model.nodes {
        transform_rect(&mut node.bounds);
    }
    for group in &mut model.groups {
        group.bounds.iter_mut().for_each(transform_rect);
        group.flow =
            group.flow.map(|flow| FlowDirection::from_end_side(transform_side(flow.end_side())));
    }
    model.flow =
        model.flow.map(|flow| FlowDirection::from_end_side(transform_side(flow.end_side())));
    for port in &mut model.node_ports {
        transform_rect(&mut port.bounds);
        port.side = port.side.map(transform_side);
    }
    for port in &mut model.ports {
        transform_rect(&mut port.bounds);
        port.side = transform_side(port.side);
    }
    for waypoint in
        model.edges.iter_mut().flat_map(|edge| &mut edge.route).flat_map(|route| &mut route.0)
    {
        waypoint.position = transform * waypoint.position;
    }
    for item in &mut diagram.scene.items {
        match &mut item.geometry {
            Geometry::Stroke { path, .. } | Geometry::Shape { path, .. } => {
                path.apply_affine(transform);
            }
            Geometry::Text(run) => run.transform = transform * run.transform,
        }
    }
    diagram
}

/// Replaces every id by one with a different sort order.
fn rename_elements(diagram: &Diagram) -> Diagram {
    let mut diagram = diagram.clone();
    let model = &mut diagram.model;
    let ids = (model.nodes.iter_mut().map(|node| &mut node.id))
        .chain(model.groups.iter_mut().map(|group| &mut group.id))
        .chain(model.lines.iter_mut().map(|line| &mut line.id))
        .chain(model.ports.iter_mut().map(|port| &mut port.id))
        .chain(model.edges.iter_mut().map(|edge| &mut edge.id));
    for id in ids {
        *id = id.bytes().map(|byte| 255 - byte).join(".");
    }
    diagram
}

/// Runs `rule` on each of its examples, with `modify` applied to the diagram and the reference.
fn collect_violations(rule: &Rule, modify: impl Fn(&Diagram) -> Diagram) -> Vec<Vec<Violation>> {
    let build_example = |&parameter: &f64| modify(&rule.build_example(parameter).unwrap());
    let reference =
        rule.needs.contains(&Need::Plan).then(|| build_example(&rule.example.near_misses[0]));
    let oracle = Oracle::new().retain(|candidate| candidate.id == rule.id).enable(rule.id);
    let parameters = rule.example.defects.iter().chain(rule.example.near_misses);
    parameters
        .map(|parameter| {
            oracle.run(rule.layers, &build_example(parameter), reference.as_ref()).violations
        })
        .collect()
}

#[test]
fn violations_are_invariant_under_isometries() {
    let (translation, transpose) =
        (Affine::translate((-1024.0, 512.0)), Affine::new([0.0, 1.0, 1.0, 0.0, 0.0, 0.0]));
    let axis_preserving =
        [translation, Affine::FLIP_X, Affine::FLIP_Y, Affine::scale(-1.0) * translation];
    let summarise_violations = |violations: &[Violation]| {
        let summarise_violation = |violation: &Violation| {
            let elements = violation.elements.iter().sorted().join(" ");
            format!(
                "{:?} {elements} {:.2?}",
                violation.severity,
                violation.amount.map(|amount| amount + ROUNDING_BIAS)
            )
        };
        violations.iter().map(summarise_violation).sorted().collect_vec()
    };
    let mut case_count = 0;
    for rule in list_all_examples() {
        let transforms = match rule.id {
            // It measures from the origin.
            "bad-coordinate" => vec![Affine::FLIP_X, Affine::FLIP_Y, transpose],
            // They check rows, and not columns.
            "section-padding" | "unbalanced" | "extreme-aspect-ratio" => axis_preserving.to_vec(),
            _ => [axis_preserving, axis_preserving.map(|transform| transform * transpose)].concat(),
        };
        let before = collect_violations(&rule, Diagram::clone);
        for transform in transforms {
            for (expected, actual) in before
                .iter()
                .zip_eq(collect_violations(&rule, |diagram| transform_diagram(diagram, transform)))
            {
                assert_eq!(
                    summarise_violations(expected),
                    summarise_violations(&actual),
                    "`{}` under {transform:?}",
                    rule.id
                );
                case_count += 1;
            }
        }
    }
    assert!(case_count > 2000, "{case_count}");
}

#[test]
fn bounding_boxes_and_amounts_are_invariant_under_renaming() {
    let extract_geometry = |violations: Vec<Vec<Violation>>| {
        violations
            .concat()
            .iter()
            .map(|violation| (violation.severity, violation.bbox, violation.amount))
            .collect_vec()
    };
    let rules = list_all_examples();
    assert!(rules.len() > 80);
    for rule in rules {
        let (before, after) =
            (collect_violations(&rule, Diagram::clone), collect_violations(&rule, rename_elements));
        assert_eq!(extract_geometry(before), extract_geometry(after), "{}", rule.id);
    }
}
