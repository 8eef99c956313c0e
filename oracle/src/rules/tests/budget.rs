//! The work budget, as a custom rule uses it.

use kurbo::Rect;
use railcheck_diagram::Diagram;

use crate::analysis::ShapeIndex;
use crate::{Context, Finding, Findings, Layer, Oracle, Rule, Violation};

const CANVAS: Rect = Rect::new(0.0, 0.0, 200.0, 50.0);

/// Reports each element of the shared [`ShapeIndex`], within the budget.
fn report_elements(context: &Context, findings: &mut Findings) {
    let shape_index = context.shared(ShapeIndex::new);
    let elements = context.charge_lookups(shape_index.iter());
    findings.extend(elements.map(|(bounds, element)| Finding::new(bounds, "").on(element.owner)));
}

/// Runs `checks` in order on one node. For each violation, returns the id of the rule that caused
/// it, and whether it is the runner's report of an exceeded budget.
fn run_checks(checks: [fn(&Context, &mut Findings); 2]) -> Vec<(&'static str, bool)> {
    let mut builder = Diagram::builder();
    let diagram = builder.canvas(CANVAS).station("a", (20.0, 20.0)).build().unwrap();
    let oracle = Oracle::new()
        .retain(|_| false)
        .with_rule(Rule::new("first", "", checks[0]))
        .with_rule(Rule::new("second", "", checks[1]));
    let result = oracle.run(&[Layer::Layout], &diagram, None);
    let mut truncated_ids = result.truncated.iter();
    let to_cause = |violation: &Violation| match violation.rule {
        Violation::INCOMPLETE_RULE => (*truncated_ids.next().unwrap(), true),
        rule => (rule, false),
    };
    result.iter().map(to_cause).collect()
}

#[test]
fn exceeded_budget_is_reported_and_reset_for_the_next_rule() {
    let exceed_budget = |context: &Context, findings: &mut Findings| {
        context.shared(ShapeIndex::new);
        assert!(!context.consume_budget(usize::MAX));
        report_elements(context, findings);
    };
    assert_eq!(run_checks([exceed_budget, report_elements]), [("first", true), ("second", false)]);
}

#[test]
fn incomplete_shared_analysis_exceeds_the_budget_of_every_rule_that_uses_it() {
    let build_incomplete_index = |context: &Context, _: &mut Findings| {
        context.consume_budget(usize::MAX);
        context.shared(ShapeIndex::new);
    };
    assert_eq!(
        run_checks([build_incomplete_index, report_elements]),
        [("first", true), ("second", true)]
    );
}
