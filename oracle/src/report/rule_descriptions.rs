//! The description of every rule id that a report can contain.

use railcheck_diagram::Severity;

use crate::{RULES, Violation};

/// The id, summary and explanation of each kind of violation that is not in the registry.
const RUN_LEVEL_RULES: [(&str, &str, &str); 5] = [
    (
        Violation::INCOMPLETE_RULE,
        "A rule stopped before it had checked the whole diagram.",
        "It reached its work budget or its maximum number of violations. Simplify the diagram, or \
         turn that rule off for the file.",
    ),
    (
        Violation::MAP_SOURCE_RULE,
        "A statement of a map is ignored or ambiguous.",
        "The map is drawn, but possibly not as intended. The message names the statement.",
    ),
    (
        Violation::METRIC_LIMIT_RULE,
        "A layout metric is outside its configured range.",
        "The `[limits]` table of railcheck.toml sets the range.",
    ),
    (
        Violation::RENDER_FAILED_RULE,
        "The tool of a diagram source could not render it.",
        "Readers see an error instead of the diagram. The message quotes the tool.",
    ),
    (
        Violation::STALE_BASELINE_RULE,
        "A baseline entry matches no violation.",
        "The defect is fixed or no longer checked. Remove the entry with `--update-baseline`.",
    ),
];

pub(super) struct RuleDescription {
    pub summary: String,
    pub explanation: &'static str,
    pub severity: Severity,
}

/// Describes the rule of `violation`. An unknown id is that of a phase guard or a custom rule.
pub(super) fn describe_rule(violation: &Violation) -> RuleDescription {
    let id = violation.rule;
    if let Some(rule) = RULES.iter().find(|rule| rule.id == id) {
        let summary = rule.summary.to_owned();
        return RuleDescription { summary, explanation: rule.doc, severity: rule.severity };
    }
    let (summary, explanation) = match RUN_LEVEL_RULES.iter().find(|row| row.0 == id) {
        Some(&(_, summary, explanation)) => (summary.to_owned(), explanation),
        None => (
            format!("The {} check `{id}` failed.", violation.layer.name()),
            "It is a phase guard or a custom rule. The message names the defect.",
        ),
    };
    RuleDescription { summary, explanation, severity: violation.severity }
}
