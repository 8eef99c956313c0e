//! Properties of the rules on randomly perturbed examples. `RAILCHECK_FUZZ_CASES` sets the number
//! of perturbations of each example.

use itertools::Itertools;
use kurbo::{Affine, Rect, Vec2};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use railcheck_diagram::geometry::{compute_rect_distance, compute_segment_bounds};
use railcheck_diagram::{Diagram, ElementRef, Geometry, Role};

use super::list_all_examples;
use crate::analysis::identify_item;
use crate::{Context, Layer, Oracle, RULES, Rule, Tolerances};

const DEFAULT_CASE_COUNT: u32 = 8;
/// The length of one random list of offsets, which is repeated for a larger diagram.
const OFFSET_COUNT: usize = 24;
/// The maximum offset on each axis that must not change a result, in px.
const MAX_NOISE: f64 = 0.002;
/// The minimum distance from an example's parameter to a threshold for the noise test, in px.
const MIN_THRESHOLD_MARGIN: f64 = 0.02;
/// The maximum offset on each axis that deforms an example, in px. Offsets are integers, so that
/// many distances equal a threshold exactly.
const MAX_DISPLACEMENT: i32 = 12;
/// The maximum distance from a violation to the elements that it names, in px: a stroke width.
const MAX_VIOLATION_DISTANCE: f64 = 3.0;
const ALL_LAYERS: &[Layer] = &[Layer::Guard, Layer::Route, Layer::Layout, Layer::Render];

/// Asserts `property` for random lists of offsets whose coordinates come from `coordinate`.
fn assert_property(
    coordinate: impl Strategy<Value = f64> + Clone,
    property: impl Fn(&[Vec2]) -> Result<(), TestCaseError>,
) {
    let cases = std::env::var("RAILCHECK_FUZZ_CASES")
        .map_or(DEFAULT_CASE_COUNT, |count| count.parse().unwrap());
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let offsets = vec((coordinate.clone(), coordinate).prop_map(Vec2::from), OFFSET_COUNT);
    if let Err(error) = TestRunner::new(config).run(&offsets, |offsets| property(&offsets)) {
        panic!("{error}");
    }
}

fn generate_displacement() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![3 => Just(0), 1 => -MAX_DISPLACEMENT..=MAX_DISPLACEMENT].prop_map(f64::from)
}

/// Translates each node with its markers, and each other element and scene item, by the next of
/// `offsets`. With `deforms_routes`, each waypoint has its own offset.
fn perturb_diagram(diagram: &Diagram, offsets: &[Vec2], deforms_routes: bool) -> Diagram {
    let mut offsets = offsets.iter().copied().cycle();
    let mut take_offset = || offsets.next().unwrap();
    let mut diagram = diagram.clone();
    let model = &mut diagram.model;
    let node_offsets = model.nodes.iter().map(|_| take_offset()).collect_vec();
    for (node, &offset) in model.nodes.iter_mut().zip(&node_offsets) {
        node.bounds = node.bounds + offset;
    }
    let port_bounds = model.ports.iter_mut().map(|port| &mut port.bounds);
    for bounds in port_bounds.chain(model.groups.iter_mut().flat_map(|group| &mut group.bounds)) {
        *bounds = *bounds + take_offset();
    }
    for route in model.edges.iter_mut().flat_map(|edge| &mut edge.route) {
        let route_offset = take_offset();
        for waypoint in &mut route.0 {
            waypoint.position += if deforms_routes { take_offset() } else { route_offset };
        }
    }
    for item in &mut diagram.scene.items {
        let offset = match (item.role, item.owner) {
            (Role::Marker, Some(ElementRef::Node(node))) => node_offsets[node.0],
            _ => take_offset(),
        };
        match &mut item.geometry {
            Geometry::Stroke { path, .. } | Geometry::Shape { path, .. } => {
                path.apply_affine(Affine::translate(offset));
            }
            Geometry::Text(run) => run.transform = run.transform.then_translate(offset),
        }
    }
    diagram
}

/// Builds the first defect of every example.
fn build_defects() -> Vec<(&'static str, Diagram)> {
    let examples =
        list_all_examples().into_iter().filter(|rule| rule.example.defects[0].is_finite());
    examples.map(|rule| (rule.id, rule.build_example(rule.example.defects[0]).unwrap())).collect()
}

/// Returns the bounding box of all geometry that belongs to an element in `names`.
fn compute_element_bounds(diagram: &Diagram, names: &[String]) -> Option<Rect> {
    let (model, tolerances) = (&diagram.model, Tolerances::default());
    let context = Context::new(diagram, None, &tolerances);
    let nodes = model.nodes.iter().map(|node| (node.id.clone(), node.bounds));
    let groups = model.groups.iter().filter_map(|group| Some((group.id.clone(), group.bounds?)));
    let ports = model.ports.iter().map(|port| (port.id.clone(), port.bounds));
    let ports = ports.chain(model.node_ports.iter().map(|port| (port.id.clone(), port.bounds)));
    let edges = model.edges.iter().flat_map(|edge| {
        let segments =
            edge.route.iter().flat_map(|route| route.segments().map(compute_segment_bounds));
        let end_nodes = edge.from.into_iter().chain(edge.to).map(|node| model[node].bounds);
        segments.chain(end_nodes).map(|bounds| (edge.id.clone(), bounds))
    });
    let items =
        diagram.scene.items.iter().map(|item| (context.name(identify_item(item)), item.bounds()));
    nodes
        .chain(groups)
        .chain(ports)
        .chain(edges)
        .chain(items)
        .filter_map(|(name, bounds)| names.contains(&name).then_some(bounds.abs()))
        .reduce(|a, b| a.union(b))
}

#[test]
fn noise_far_below_the_threshold_preserves_defects_and_near_misses() {
    let is_defect = |rule: &Rule, diagram: &Diagram| !rule.check_example(diagram).is_empty();
    let mut examples = Vec::new();
    for rule in list_all_examples() {
        for (parameters, expected) in
            [(rule.example.defects, true), (rule.example.near_misses, false)]
        {
            // Noise may legitimately change the result of an example that is on a threshold.
            let has_margin = |parameter: &&f64| {
                [-MIN_THRESHOLD_MARGIN, MIN_THRESHOLD_MARGIN].iter().all(|margin| {
                    is_defect(&rule, &rule.build_example(*parameter + margin).unwrap()) == expected
                })
            };
            for &parameter in parameters.iter().filter(has_margin) {
                examples.push((rule, parameter, rule.build_example(parameter).unwrap(), expected));
            }
        }
    }
    assert!(examples.len() > 4 * RULES.len(), "only {} examples have a margin", examples.len());
    assert_property(-MAX_NOISE..=MAX_NOISE, |offsets| {
        let changed = examples
            .iter()
            .filter(|(rule, _, diagram, expected)| {
                is_defect(rule, &perturb_diagram(diagram, offsets, false)) != *expected
            })
            .map(|(rule, parameter, ..)| format!("`{}` at {parameter}", rule.id))
            .join(", ");
        prop_assert!(changed.is_empty(), "noise changed the result of {changed}");
        Ok(())
    });
}

#[test]
fn violations_are_finite_and_lie_at_their_elements() {
    let (oracle, defects) = (Oracle::new(), build_defects());
    assert_property(generate_displacement(), |offsets| {
        let mut violation_count = 0;
        for (id, reference) in &defects {
            let diagram = perturb_diagram(reference, offsets, true);
            for violation in oracle.run(ALL_LAYERS, &diagram, None).violations {
                let distance = compute_element_bounds(&diagram, &violation.elements)
                    .map(|bounds| compute_rect_distance(bounds, violation.bbox));
                let is_file_defect =
                    ["invalid-svg", "render-error", "empty-diagram"].contains(&violation.rule);
                let is_located = is_file_defect
                    || distance.is_some_and(|distance| distance <= MAX_VIOLATION_DISTANCE);
                let is_finite = !["NaN", "inf"].iter().any(|text| violation.message.contains(text));
                prop_assert!(is_located && is_finite, "on the example of `{id}`: {violation:?}");
                violation_count += 1;
            }
        }
        prop_assert!(violation_count > defects.len());
        Ok(())
    });
}

#[test]
fn violations_do_not_depend_on_the_order_of_the_rules() {
    let (oracle, defects) = (Oracle::new(), build_defects());
    let reversed_oracle =
        RULES.iter().rev().fold(Oracle::new(), |oracle, &rule| oracle.with_rule(rule));
    assert_property(generate_displacement(), |offsets| {
        for (id, reference) in &defects {
            let diagram = perturb_diagram(reference, offsets, true);
            let [expected, actual] = [&oracle, &reversed_oracle].map(|oracle| {
                let mut violations = oracle.run(ALL_LAYERS, &diagram, Some(reference)).violations;
                violations.sort_by_key(|violation| violation.rule);
                violations
            });
            prop_assert_eq!(expected, actual, "on the example of `{}`", id);
        }
        Ok(())
    });
}
