//! Tests over the whole registry, and fixtures for the additional examples of each rule.

mod budget;
mod graph_rules;
mod layout_rules;
mod perturbation;
mod profiles;
mod route_rules;
mod scene_rules;
mod symmetry;

use itertools::Itertools;
use railcheck_diagram::{Diagram, DiagramBuilder, FlowDirection};

use crate::check_result::SkippedRule;
use crate::{Example, Findings, Layer, Need, Oracle, RULES, Rule, Tolerances, Violation};

/// Returns the built-in rule `id` with its example replaced.
fn build_variant(
    id: &str,
    defects: &'static [f64],
    near_misses: &'static [f64],
    draw: fn(&mut DiagramBuilder, f64) -> &mut DiagramBuilder,
) -> Rule {
    let rule = RULES.iter().find(|rule| rule.id == id).unwrap();
    Rule { example: Example { draw, defects, near_misses }, ..*rule }
}

fn list_all_examples() -> Vec<Rule> {
    [
        RULES.to_vec(),
        route_rules::list_variants(),
        layout_rules::list_variants(),
        scene_rules::list_variants(),
        graph_rules::list_variants(),
    ]
    .concat()
}

/// Adds a left-to-right metro section and its stations.
fn add_section<'b>(
    builder: &'b mut DiagramBuilder,
    id: &str,
    bounds: (f64, f64, f64, f64),
    stations: &[(&str, f64, f64)],
) -> &'b mut DiagramBuilder {
    builder.metro().group(id, bounds).flow(FlowDirection::Right);
    stations.iter().fold(builder, |builder, &(name, x, y)| builder.station(name, (x, y)).inside(id))
}

/// Adds an edge of a metro line, and a station at each end that does not exist yet.
fn add_line_edge<'b>(
    builder: &'b mut DiagramBuilder,
    [from, to, line]: [&str; 3],
    points: &[(f64, f64)],
) -> &'b mut DiagramBuilder {
    for (id, position) in [(from, points[0]), (to, points[points.len() - 1])] {
        if builder.build().unwrap().model.nodes.iter().all(|node| node.id != id) {
            builder.station(id, position);
        }
    }
    builder.metro().edge(from, to, points.iter().copied()).on(line)
}

fn list_violated_rules(oracle: &Oracle, diagram: &Diagram) -> Vec<&'static str> {
    oracle
        .run(Layer::PLAN, diagram, None)
        .violations
        .iter()
        .map(|violation| violation.rule)
        .dedup()
        .collect()
}

#[test]
fn every_rule_fires_on_its_defects_and_not_on_its_near_misses() {
    let errors = list_all_examples().iter().filter_map(|rule| rule.verify().err()).join("\n");
    assert!(errors.is_empty(), "{errors}");
}

#[test]
fn every_rule_has_a_unique_id_and_documentation() {
    assert!(RULES.iter().map(|rule| rule.id).all_unique());
    for rule in RULES {
        assert!(
            rule.id.chars().all(|character| character.is_ascii_lowercase() || character == '-'),
            "{}",
            rule.id
        );
        assert!(rule.summary.ends_with('.') && rule.doc.ends_with('.'), "{}", rule.id);
        assert!(!rule.layers.is_empty(), "{}", rule.id);
    }
    for id in Tolerances::ALL.iter().flat_map(|tolerance| tolerance.rules) {
        assert!(RULES.iter().any(|rule| rule.id == *id), "a tolerance names `{id}`");
    }
}

#[test]
fn verify_rejects_missing_or_incorrect_examples() {
    let (rule, example) = (RULES[0], RULES[0].example);
    let get_verify_error = |rule: Rule| rule.verify().unwrap_err();
    let with_parameters = |defects, near_misses| Rule {
        example: Example { defects, near_misses, ..example },
        ..rule
    };
    assert!(get_verify_error(with_parameters(&[], example.near_misses)).contains("has no defect"));
    assert!(get_verify_error(with_parameters(example.defects, &[])).contains("has no near miss"));
    assert!(
        get_verify_error(with_parameters(example.defects, example.defects))
            .starts_with("on its near miss")
    );
    assert!(get_verify_error(Rule { check: |_, _| (), ..rule }).ends_with("reports nothing"));
}

#[test]
fn violations_locate_and_measure_their_defects() {
    let format_violation = |violation: &Violation| {
        let (amount, kurbo::Rect { x0, y0, x1, y1 }) =
            (violation.amount.map(|amount| format!(" ({amount:.2})")), violation.bbox);
        let (severity, elements) = (violation.severity.name(), violation.elements.join(" "));
        let bbox = format!("{x0:.1} {y0:.1} {x1:.1} {y1:.1}");
        format!(
            "  {severity} [{elements}] {bbox}: {}{}\n",
            violation.message,
            amount.unwrap_or_default()
        )
    };
    let report = list_all_examples().into_iter().map(|rule| {
        let violations = rule
            .example
            .defects
            .iter()
            .flat_map(|&parameter| rule.check_example(&rule.build_example(parameter).unwrap()));
        format!(
            "{}\n{}",
            rule.id,
            violations.map(|violation| format_violation(&violation)).join("")
        )
    });
    insta::assert_snapshot!(report.collect::<String>());
}

#[test]
fn metro_rules_neither_run_nor_count_as_skipped_on_other_kinds() {
    let metro_rules = RULES.iter().filter(|rule| rule.needs.contains(&Need::Metro)).collect_vec();
    assert!(metro_rules.len() >= 20);
    for rule in metro_rules {
        let mut diagram = rule.build_example(rule.example.defects[0]).unwrap();
        diagram.model.kind = railcheck_diagram::DiagramKind::Graph;
        let result = Oracle::new().retain(|candidate| candidate.id == rule.id).run(
            rule.layers,
            &diagram,
            None,
        );
        assert_eq!(result, crate::CheckResult::default(), "{}", rule.id);
    }
}

#[test]
fn rule_with_an_unmet_need_is_reported_as_skipped() {
    let mut diagram =
        add_line_edge(&mut Diagram::builder(), ["a", "b", "dna"], &[(0.0, 0.0), (50.0, 0.0)])
            .build()
            .unwrap();
    let list_skipped = |diagram: &Diagram, needs| {
        let probe = Rule { needs, ..Rule::new("probe", "", |_, _| ()) };
        Oracle::new().retain(|_| false).with_rule(probe).run(Layer::PLAN, diagram, None).skipped
    };
    assert_eq!(
        list_skipped(&diagram, &[Need::Metro, Need::Roles, Need::Routes, Need::EdgeEnds]),
        []
    );
    (diagram.model.edges[0].route, diagram.model.edges[0].to) = (None, None);
    for item in &mut diagram.scene.items {
        item.role = railcheck_diagram::Role::Unknown;
    }
    for needs in [&[Need::Roles], &[Need::Paint], &[Need::Routes], &[Need::EdgeEnds], &[Need::Plan]]
    {
        assert_eq!(list_skipped(&diagram, needs), [SkippedRule { rule: "probe", need: needs[0] }]);
    }
}

#[test]
fn tier_a_always_runs_and_tier_b_on_request() {
    let mut builder = Diagram::builder();
    add_line_edge(
        &mut builder,
        ["a", "b", "dna"],
        &[(0.0, 0.0), (50.0, 0.0), (50.0, 50.0), (150.0, 53.0)],
    );
    let diagram = builder.build().unwrap();
    assert_eq!(list_violated_rules(&Oracle::always_on(), &diagram), ["sharp-corner"]);
    assert_eq!(list_violated_rules(&Oracle::new(), &diagram), ["near-horizontal", "sharp-corner"]);
    let always_on_ids = Oracle::always_on().rules().iter().map(|rule| rule.id).collect_vec();
    assert!(
        always_on_ids.contains(&"bad-coordinate")
            && always_on_ids.contains(&"route-through-section")
    );
    assert!(
        !always_on_ids.contains(&"ambiguous-flow")
            && !always_on_ids.contains(&"coincident-stations")
    );
}

#[test]
fn slant_angle_tolerance_constrains_diagonals() {
    let build_diagonal = |width: f64| {
        let points = [(0.0, 0.0), (30.0, 0.0), (30.0 + width, 40.0), (120.0, 40.0)];
        add_line_edge(&mut Diagram::builder(), ["a", "b", "dna"], &points).build().unwrap()
    };
    let mut tolerances = Tolerances::default();
    tolerances.set("slant-angle", 45.0).unwrap();
    let octilinear = Oracle::new().with_tolerances(tolerances);
    assert_eq!(list_violated_rules(&Oracle::new(), &build_diagonal(30.0)), [""; 0]);
    assert_eq!(list_violated_rules(&octilinear, &build_diagonal(41.0)), [""; 0]);
    assert_eq!(list_violated_rules(&octilinear, &build_diagonal(42.0)), ["near-horizontal"]);
}

#[test]
fn violation_records_its_layer_and_source_line() {
    let rule = RULES.iter().find(|rule| rule.id == "section-overlap").unwrap();
    let mut diagram = rule.build_example(70.0).unwrap();
    diagram.model.groups[1].source_line = Some(7);
    let run_layers = |layers| Oracle::new().run(layers, &diagram, None);
    let (mut result, render_result) = (run_layers(Layer::PLAN), run_layers(&[Layer::Render]));
    assert_eq!(render_result.violations[0].layer, Layer::Render);
    result.merge(render_result);
    let violations = result
        .violations
        .iter()
        .map(|violation| (violation.rule, violation.layer, violation.source_line))
        .collect_vec();
    assert_eq!(violations, [("section-overlap", Layer::Layout, Some(7))]);
}

#[test]
fn findings_are_truncated_at_the_limit() {
    let mut builder = Diagram::builder();
    for id in 0..150 {
        builder.station(&id.to_string(), (0.0, 0.0));
    }
    let oracle = Oracle::new().retain(|rule| rule.id == "coincident-stations");
    let result = oracle.run(Layer::PLAN, &builder.build().unwrap(), None);
    assert_eq!(
        (result.violations.len(), result.truncated),
        (Findings::LIMIT + 1, vec!["coincident-stations"])
    );
    let expect = crate::Expect::new("pile")
        .pin("coincident-stations", "known")
        .pin("incomplete-check", "known");
    assert!(expect.check(&result.violations).unwrap_err().contains("error[incomplete-check]"));
}

#[test]
fn extreme_example_parameters_cause_no_panic() {
    let mut case_count = 0;
    for rule in RULES {
        for parameter in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -1e12, 0.0] {
            let diagram = rule.build_example(parameter).unwrap();
            let result =
                Oracle::new().run(&[Layer::PLAN, &[Layer::Render]].concat(), &diagram, None);
            assert!(result.violations.iter().all(|violation| violation.bbox.is_finite()));
            let svg = crate::debug_svg::annotate_svg(
                &crate::debug_svg::render_wireframe(&diagram),
                &result.violations,
            );
            assert!(roxmltree::Document::parse(&svg).is_ok());
            case_count += 1;
        }
    }
    assert_eq!(case_count, 6 * RULES.len());
}

#[test]
fn custom_rule_replaces_only_the_rule_with_its_id() {
    let oracle = Oracle::new().with_rule(Rule::new("clipped", "Custom.", |_, _| ()));
    let summaries =
        oracle.rules().iter().filter(|rule| rule.id == "clipped").map(|rule| rule.summary);
    assert_eq!((oracle.rules().len(), summaries.collect_vec()), (RULES.len(), vec!["Custom."]));
}

#[test]
fn merged_results_contain_each_violation_once() {
    let mut builder = Diagram::builder();
    add_line_edge(&mut builder, ["a", "b", "dna"], &[(0.0, 0.0), (100.0, 3.0)])
        .station("twin", (100.0, 3.0));
    let diagram = builder.build().unwrap();
    let list_rule_ids =
        |violations: &[Violation]| violations.iter().map(|violation| violation.rule).collect_vec();
    assert_eq!(
        list_rule_ids(&Oracle::new().run(&[Layer::Guard, Layer::Route], &diagram, None).violations),
        ["near-horizontal"]
    );
    let layout = Oracle::new().run(&[Layer::Layout], &diagram, None).violations;
    assert!(list_rule_ids(&layout).contains(&"coincident-stations"));
    let mut result = Oracle::new().run(&[Layer::Route], &diagram, None);
    result.merge(Oracle::new().run(Layer::PLAN, &diagram, None));
    assert_eq!(
        list_rule_ids(&result.violations),
        [vec!["near-horizontal"], list_rule_ids(&layout)].concat()
    );
}

#[test]
fn render_violation_takes_its_source_line_from_the_reference() {
    let rendered =
        RULES.iter().find(|rule| rule.id == "node-overlap").unwrap().build_example(40.0).unwrap();
    let mut reference = rendered.clone();
    reference.model.nodes[1].source_line = Some(9);
    let violations = Oracle::new().run(&[Layer::Render], &rendered, Some(&reference)).violations;
    assert_eq!((violations[0].rule, violations[0].source_line), ("node-overlap", Some(9)));
}
