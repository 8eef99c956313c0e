//! Warnings about source that is valid but probably not what its author meant.

use std::collections::HashSet;

use railcheck_diagram::suggest::suggest_correction;

use super::ast::{Dialect, Statement};
use super::diagnostics::{DiagnosticSink, quote_excerpt};
use super::symbols::SymbolTable;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::map::{LegendPosition, Map, Span, Station};

/// A shorter id is within one edit of too many unrelated ids, in bytes.
const MIN_MISSPELT_ID_LENGTH: usize = 4;

impl Map {
    /// Returns a warning for each directive that has no effect with the map's current options.
    #[must_use]
    pub fn diagnose_unused_options(&self) -> Vec<Diagnostic> {
        let options = &self.options;
        let diagnose_option = |(key, &span): (&String, &Span)| {
            let is_legend_key = key.starts_with("legend_");
            let is_logo_key = key.contains("logo") && key != "logo";
            let reason = if is_logo_key && options.logo.is_none() {
                "the map has no logo"
            } else if is_legend_key && options.legend == LegendPosition::None {
                "the map has no legend"
            } else if is_legend_key && is_logo_key && options.is_logo_beside_title {
                "the logo is beside the title"
            } else {
                return None;
            };
            let warning = Diagnostic::warning(span, format!("`{key}` has no effect: {reason}"));
            Some(warning.with_hint("remove the directive"))
        };
        self.option_spans.iter().filter_map(diagnose_option).collect()
    }
}

/// Warns about stations that are hidden despite a label, misspelt, or without an edge.
pub(super) fn lint_stations(
    statements: &[Statement],
    map: &Map,
    symbols: &SymbolTable,
    sink: &mut DiagnosticSink,
) {
    let mut declared_ids = HashSet::new();
    for statement in statements {
        let Statement::Chain { groups, links, .. } = statement else { continue };
        for node in groups.iter().flatten().filter(|node| links.is_empty() || node.label.is_some())
        {
            let is_first_declaration = declared_ids.insert(node.id);
            let is_hidden = symbols.stations.get(node.id).is_some_and(|&station| {
                let Station { hidden, label, .. } = &map[station];
                // `_id[hidden]` is a common idiom, and states the intent.
                *hidden
                    && node.label.is_some()
                    && !["", "hidden"].contains(&label.to_lowercase().as_str())
            });
            if is_hidden && is_first_declaration {
                let message = format!(
                    "the station {} is hidden, so its label is not drawn",
                    quote_excerpt(node.id)
                );
                let hint = "remove the label, or the `_` at the start of the id";
                sink.add_warning(node.id, message, hint);
            }
        }
    }
    if symbols.dialect == Dialect::Metro && !map.edges.is_empty() {
        let endpoints: HashSet<_> =
            map.edges.iter().flat_map(|edge| [edge.from.0, edge.to.0]).collect();
        lint_misspelt_ids(map, &declared_ids, sink);
        for (index, station) in map.stations.iter().enumerate() {
            // A process that has no dependency is a valid result of `convert`.
            if !endpoints.contains(&index) && station.processes.is_empty() {
                let message = format!("the station {} has no edge", quote_excerpt(&station.id));
                let warning = Diagnostic::warning(station.span, message);
                sink.push(warning.with_hint("add an edge to it, or remove it"));
            }
        }
    }
}

/// Warns about each id that occurs only in edges and is similar to a declared id.
fn lint_misspelt_ids(map: &Map, declared_ids: &HashSet<&str>, sink: &mut DiagnosticSink) {
    let (declared, undeclared): (Vec<&Station>, Vec<_>) =
        map.stations.iter().partition(|station| declared_ids.contains(station.id.as_str()));
    // If most stations have no declaration, a missing one is no evidence of a typo.
    if undeclared.len() > declared.len() {
        return;
    }
    let is_suspect = |station: &&Station| {
        !station.hidden && station.icons.is_empty() && station.id.len() >= MIN_MISSPELT_ID_LENGTH
    };
    for station in undeclared.into_iter().filter(is_suspect).take(limits::MAX_DIAGNOSTICS) {
        // Numbered ids such as `step1` and `step2` are distinct on purpose.
        let stem = station.id.trim_end_matches(char::is_numeric);
        let candidates = declared.iter().map(|other| other.id.as_str());
        let candidates = candidates.filter(|id| id.trim_end_matches(char::is_numeric) != stem);
        if let Some(hint) = suggest_correction(&station.id, candidates) {
            let message = format!("the station {} is not declared", quote_excerpt(&station.id));
            sink.push(Diagnostic::warning(station.span, message).with_hint(hint));
        }
    }
}
