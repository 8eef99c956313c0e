//! Runs rules over a diagram.

use std::cell::LazyCell;
use std::collections::HashMap;

use railcheck_diagram::{Diagram, ElementRef, Model, Severity};
use railcheck_import::svg::{SvgError, read_svg};

use crate::check_result::{CheckResult, SkippedRule};
use crate::context::Context;
use crate::finding::{Element, Finding, Findings};
use crate::need::Need;
use crate::rule::{Rule, Tier};
use crate::rules::RULES;
use crate::tolerance::Tolerances;
use crate::violation::{Layer, Violation};

/// A set of rules and their tolerances.
///
/// ```
/// use railcheck_diagram::Diagram;
/// use railcheck_oracle::{Layer, Oracle};
///
/// let diagram = Diagram::builder()
///     .group("qc", (0.0, 0.0, 100.0, 60.0))
///     .group("align", (90.0, 0.0, 200.0, 60.0))
///     .build()?;
/// let result = Oracle::new().run(Layer::PLAN, &diagram, None);
/// assert_eq!(result.violations[0].rule, "section-overlap");
/// assert_eq!(result.violations[0].elements, ["qc", "align"]);
/// # Ok::<(), railcheck_diagram::BuildError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Oracle {
    rules: Vec<Rule>,
    tolerances: Tolerances,
    /// The ids passed to [`Oracle::enable`].
    enabled_ids: Vec<String>,
}

impl Default for Oracle {
    fn default() -> Self {
        Self::new()
    }
}

impl Oracle {
    /// Every rule of the registry, with default tolerances.
    #[must_use]
    pub fn new() -> Self {
        Self { rules: RULES.to_vec(), tolerances: Tolerances::default(), enabled_ids: Vec::new() }
    }

    /// The rules that an engine should run on every layout: guard errors and routing tier A.
    #[must_use]
    pub fn always_on() -> Self {
        let is_guard =
            |rule: &Rule| rule.layer() == Layer::Guard && rule.severity == Severity::Error;
        Self::new().retain(|rule| is_guard(rule) || rule.tier() == Some(Tier::A))
    }

    /// Adds `rule`, replacing any rule with the same id.
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        let mut oracle = self.retain(|existing| existing.id != rule.id);
        oracle.rules.push(rule);
        oracle
    }

    /// Runs the rule `rule_id` even if it is off by default, and reports it as skipped on a diagram
    /// that it does not apply to.
    #[must_use]
    pub fn enable(mut self, rule_id: &str) -> Self {
        self.enabled_ids.push(rule_id.to_owned());
        self
    }

    /// Whether [`Oracle::enable`] was called for `rule`.
    fn is_enabled_explicitly(&self, rule: &Rule) -> bool {
        self.enabled_ids.iter().any(|id| id == rule.id)
    }

    /// Sets the tolerances.
    #[must_use]
    pub fn with_tolerances(self, tolerances: Tolerances) -> Self {
        Self { tolerances, ..self }
    }

    /// Keeps only the rules for which `predicate` returns true.
    #[must_use]
    pub fn retain(mut self, predicate: impl FnMut(&Rule) -> bool) -> Self {
        self.rules.retain(predicate);
        self
    }

    /// The rules, in execution order.
    #[must_use]
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Checks `diagram` once with each rule that belongs to one of `layers`. If `diagram` was read
    /// from an SVG, `reference` is the layout that the SVG was rendered from.
    #[must_use]
    pub fn run(
        &self,
        layers: &[Layer],
        diagram: &Diagram,
        reference: Option<&Diagram>,
    ) -> CheckResult {
        let context = Context::new(diagram, reference, &self.tolerances);
        let mut result = CheckResult::default();
        for rule in &self.rules {
            let Some(&layer) = rule.layers.iter().find(|layer| layers.contains(layer)) else {
                continue;
            };
            let is_off = rule.needs.iter().any(|&need| match need {
                Need::Metro | Need::Graph => !context.meets_need(need),
                need => need == Need::OptIn,
            });
            // The lines in the SVG of a metro map cannot be traced edge by edge.
            let is_untraceable = layer == Layer::Render
                && rule.layer().checks_layout()
                && !context.profile.has_separate_edges;
            if is_untraceable || is_off && !self.is_enabled_explicitly(rule) {
                continue;
            }
            if let Some(&need) = rule.needs.iter().find(|&&need| !context.meets_need(need)) {
                // Paths are unknown without roles, so the report names that one cause.
                let lacks_roles = need == Need::Paths && !context.meets_need(Need::Roles);
                let need = if lacks_roles { Need::Roles } else { need };
                result.skipped.push(SkippedRule { rule: rule.id, need });
                continue;
            }
            let mut findings = Findings::default();
            context.budget.reset();
            (rule.check)(&context, &mut findings);
            let incomplete_error = build_incomplete_error(&context, rule.id, layer, &findings);
            result.truncated.extend(incomplete_error.is_some().then_some(rule.id));
            findings.0.sort_by(|a, b| a.elements.cmp(&b.elements));
            findings.0.dedup();
            result.violations.extend(
                findings
                    .0
                    .into_iter()
                    .map(|finding| build_violation(&context, rule, layer, finding)),
            );
            result.violations.extend(incomplete_error);
        }
        if let Some(reference) = reference {
            add_source_lines(&mut result.violations, &reference.model);
        }
        result
    }

    /// Runs the render layer on `diagram`, which was read from an SVG. An
    /// [enabled](Self::enable) rule that has no such layer is reported as skipped.
    #[must_use]
    pub fn run_on_svg(&self, diagram: &Diagram, reference: Option<&Diagram>) -> CheckResult {
        let mut result = self.run(&[Layer::Render], diagram, reference);
        let rules = self.rules.iter().filter(|rule| !rule.layers.contains(&Layer::Render));
        let skipped = rules.filter(|rule| self.is_enabled_explicitly(rule));
        result
            .skipped
            .extend(skipped.map(|rule| SkippedRule { rule: rule.id, need: Need::Layout }));
        result
    }
}

/// Returns an error if the rule `rule_id`, which has just run, stopped before it finished.
fn build_incomplete_error(
    context: &Context,
    rule_id: &str,
    layer: Layer,
    findings: &Findings,
) -> Option<Violation> {
    let cause = if context.budget.is_exceeded() {
        let item_count = context.scene.items.len();
        format!("the work budget of rule `{rule_id}` reached its limit on {item_count} scene items")
    } else if findings.is_full() {
        format!("rule `{rule_id}` stopped at its limit of {} violations", Findings::LIMIT)
    } else {
        return None;
    };
    let message = format!("{cause}; its results are incomplete");
    let violation = Violation::new_error(Violation::INCOMPLETE_RULE, layer, message);
    Some(Violation { elements: vec![rule_id.to_owned()], ..violation })
}

/// Fills in missing source lines from the elements of `reference` with the same ids. An SVG has none.
fn add_source_lines(violations: &mut [Violation], reference: &Model) {
    let source_line_by_id = LazyCell::new(|| {
        let groups = reference.groups.iter().map(|group| (&group.id, group.source_line));
        groups
            .chain(reference.nodes.iter().map(|node| (&node.id, node.source_line)))
            .collect::<HashMap<_, _>>()
    });
    for violation in violations.iter_mut().filter(|violation| violation.source_line.is_none()) {
        violation.source_line =
            violation.elements.iter().find_map(|id| *source_line_by_id.get(id)?);
    }
}

fn has_weak_evidence(diagram: &Diagram, element: &Element) -> bool {
    diagram.has_weak_evidence(match *element {
        Element::Node(node) => ElementRef::Node(node),
        Element::Group(group) => ElementRef::Group(group),
        Element::Line(line) => ElementRef::Line(line),
        Element::Edge(edge) => ElementRef::Edge(edge),
        _ => return false,
    })
}

fn build_violation(context: &Context, rule: &Rule, layer: Layer, finding: Finding) -> Violation {
    let sources = || finding.elements.iter().map(|element| context.get_id_and_source_line(element));
    let occurrences: Vec<_> = (finding.occurrences.into_iter())
        .map(|occurrence| build_violation(context, rule, layer, occurrence))
        .collect();
    let group_severity = occurrences.iter().map(|occurrence| occurrence.severity).max();
    let (mut severity, mut message) =
        (group_severity.or(finding.severity).unwrap_or(rule.severity), finding.message);
    if severity == Severity::Error
        && occurrences.is_empty()
        && finding.elements.iter().any(|element| has_weak_evidence(context.diagram, element))
    {
        severity = Severity::Warning;
        message += "; a warning because the inferred roles are uncertain";
    }
    Violation {
        rule: rule.id,
        layer,
        severity,
        elements: sources().map(|(id, _)| id.to_owned()).collect(),
        source_line: sources().find_map(|(_, line)| line),
        message,
        bbox: if finding.bbox.is_finite() { finding.bbox.abs() } else { kurbo::Rect::ZERO },
        amount: finding.amount.filter(|amount| amount.is_finite()),
        occurrences,
    }
}

/// Reads `svg` and calls [`Oracle::run`] with the default rules of the render layer. The rules that
/// compare the SVG with its layout are skipped without a `reference`.
///
/// ```
/// let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">
///   <text y="15">Too long to fit</text>
/// </svg>"#;
/// let result = railcheck_oracle::validate_render(svg, None)?;
/// assert_eq!(result.violations[0].rule, "clipped");
/// assert!(result.skipped.iter().any(|skipped| skipped.rule == "marker-cross"));
/// # Ok::<(), railcheck_import::svg::SvgError>(())
/// ```
///
/// # Errors
/// As [`read_svg`].
pub fn validate_render(svg: &str, reference: Option<&Diagram>) -> Result<CheckResult, SvgError> {
    Ok(Oracle::new().run(&[Layer::Render], &read_svg(svg)?, reference))
}

#[cfg(test)]
mod tests {
    use railcheck_diagram::NodeId;

    use super::*;
    use crate::expect::Expect;

    #[test]
    fn error_on_an_element_with_weak_evidence_is_a_warning() {
        let rule = Rule::new("custom", "", |_, findings| {
            findings.push(Finding::new(kurbo::Rect::ZERO, "defect").on(NodeId(0)));
        });
        let oracle = Oracle::new().retain(|_| false).with_rule(rule);
        let mut builder = Diagram::builder();
        let mut diagram =
            builder.station("a", (0.0, 0.0)).station("b", (90.0, 0.0)).build().unwrap();
        for (weak_index, expected) in [(0, Severity::Warning), (1, Severity::Error)] {
            let weak_element = ElementRef::Node(NodeId(weak_index));
            diagram.inference.get_or_insert_default().weak_elements = [weak_element].into();
            assert_eq!(oracle.run(&[Layer::Layout], &diagram, None)[0].severity, expected);
        }
    }

    #[test]
    fn validate_render_returns_skipped_rules_and_is_usable_as_a_violation_list() {
        let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">
            <text y="15">Too long to fit</text></svg>"#;
        let result = validate_render(svg, None).unwrap();
        assert!(result.skipped.contains(&SkippedRule { rule: "marker-cross", need: Need::Roles }));
        assert_eq!(result[0].rule, "clipped");
        Expect::new("overflow").pin("clipped", "too narrow").assert(&result, || svg.to_owned());
        assert_eq!((&result).into_iter().count(), 1);
        assert_eq!(result.clone().into_iter().collect::<Vec<_>>(), result.violations);
    }
}
