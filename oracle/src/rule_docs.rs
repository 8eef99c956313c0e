//! The reference documentation of rules and guards.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use crate::need::Need;
use crate::phase::{Class, GuardInfo};
use crate::rule::{Rule, Tier};
use crate::tolerance::{Tolerance, Tolerances};
use crate::violation::Layer;
use railcheck_diagram::Severity;

/// A rule, a guard of an engine's phases, or both under one id.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RuleDoc {
    /// The id of the rule or guard.
    pub id: &'static str,
    /// The primary layer.
    pub layer: Layer,
    /// The default severity.
    pub severity: Severity,
    /// The defect, or a guard's reason, in brief.
    pub summary: &'static str,
    /// Why the defect matters to a reader, and what is exempt.
    pub doc: &'static str,
    /// Every layer that runs it.
    pub layers: &'static [Layer],
    /// The preconditions.
    pub needs: &'static [Need],
    /// The tier, if it is a routing invariant.
    pub tier: Option<Tier>,
    /// The tolerances that it uses.
    pub tolerances: Vec<Tolerance>,
    /// The phases that it guards.
    pub guards: Vec<GuardInfo>,
}

impl RuleDoc {
    /// Returns one entry for each id, sorted by layer.
    #[must_use]
    pub fn collect(rules: &[Rule], guards: &[GuardInfo]) -> Vec<Self> {
        let phase_only_guards =
            guards.iter().filter(|guard| rules.iter().all(|rule| rule.id != guard.id));
        let to_rule = |guard: &GuardInfo| Rule {
            layers: &[Layer::Guard],
            severity: if guard.class == Class::Pinned {
                Severity::Warning
            } else {
                Severity::Error
            },
            ..Rule::new(guard.id, guard.reason, |_, _| ())
        };
        let all_rules =
            rules.iter().copied().chain(phase_only_guards.unique_by(|guard| guard.id).map(to_rule));
        let to_entry = |rule @ Rule { id, severity, summary, doc, layers, needs, .. }: Rule| Self {
            id,
            layer: rule.layer(),
            severity,
            summary,
            doc,
            layers,
            needs,
            tier: rule.tier(),
            tolerances: Tolerances::ALL
                .iter()
                .filter(|tolerance| tolerance.rules.contains(&id))
                .copied()
                .collect(),
            guards: guards.iter().filter(|guard| guard.id == id).copied().collect(),
        };
        all_rules.map(to_entry).sorted_by_key(|entry| entry.layer).collect()
    }

    /// Formats `entries` as a Markdown page, which links each rule's example image at `rules/ID.svg`.
    #[must_use]
    pub fn to_markdown(entries: &[Self]) -> String {
        let mut blocks = vec![include_str!("rule_docs.md").trim_end().to_owned()];
        for layer_entries in entries.chunk_by(|a, b| a.layer == b.layer) {
            let format_row = |Self { id, severity, summary, .. }: &Self| {
                format!("| [`{id}`](#{id}) | {} | {summary} |", severity.name())
            };
            blocks.push(format!("## The {} layer", layer_entries[0].layer.name()));
            let rows = layer_entries.iter().map(format_row).join("\n");
            blocks.push(format!("| Id | Severity | Summary |\n|---|---|---|\n{rows}"));
            for entry @ Self { id, .. } in layer_entries {
                blocks.push(format!("### {id}"));
                blocks.extend((!entry.doc.is_empty()).then(|| format!("![{id}](rules/{id}.svg)")));
                blocks.push(entry.to_string());
            }
        }
        blocks.join("\n\n") + "\n"
    }
}

/// The explanation, valid both as plain text and as Markdown.
impl fmt::Display for RuleDoc {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "{}\n", format!("{} {}", self.summary, self.doc).trim_end())?;
        let layers = self.layers.iter().map(|layer| layer.name()).join(", ");
        write!(formatter, "- Severity: {}\n- Layer: {layers}", self.severity.name())?;
        if let Some(tier) = self.tier {
            write!(formatter, " (tier {tier:?})")?;
        }
        if !self.needs.is_empty() {
            write!(formatter, "\n- Needs: {}", self.needs.iter().join("; "))?;
        }
        for Tolerance { name, default, doc, .. } in &self.tolerances {
            write!(formatter, "\n- Tolerance `{}` = {default}: {doc}", name.replace('_', "-"))?;
        }
        for GuardInfo { phase, class, reason, .. } in &self.guards {
            write!(formatter, "\n- Guards the phase `{phase}` ({})", class.name())?;
            if *reason != self.summary {
                write!(formatter, ": {reason}")?;
            }
        }
        Ok(())
    }
}
