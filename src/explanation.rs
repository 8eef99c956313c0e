//! The output of `railcheck explain`: the recorded layout decisions, with nf-metro's JSON keys.

use itertools::Itertools;
use railcheck_layout::map::{Map, SectionId};
use railcheck_oracle::diagram::suggest::suggest_correction;
use serde::Serialize;

use crate::Drawing;
use crate::info::{IMPLICIT_SECTION_ID, format_block, format_origin};

/// The engine's decisions about a map. Serialises to the output of `railcheck explain --json`.
#[derive(Debug, Serialize)]
pub struct Explanation<'a> {
    title: Option<&'a str>,
    warnings: Vec<String>,
    decisions: Vec<Decision<'a>>,
    summary: Summary,
    filter: Filter<'a>,
}

#[derive(Debug, Serialize)]
struct Decision<'a> {
    subject: &'a str,
    subject_type: &'a str,
    aspect: &'a str,
    #[serde(rename = "decision")]
    choice: &'a str,
    source: &'a str,
    rule: &'a str,
    detail: &'a str,
    sections: [&'a str; 1],
    state: &'a str,
    locked: bool,
}

#[derive(Debug, Serialize)]
struct Summary {
    inferred: usize,
    authored: usize,
    /// Always 0: the engine adds no stations.
    synthetic: usize,
}

#[derive(Debug, Serialize)]
struct Filter<'a> {
    section: Option<&'a str>,
    station: Option<&'a str>,
}

impl<'a> Decision<'a> {
    fn new(decision: &'a railcheck_layout::Decision, map: &'a Map) -> Self {
        let id = decision.section.map_or(IMPLICIT_SECTION_ID, |section| &map[section].id);
        Self {
            subject: id,
            subject_type: "section",
            aspect: decision.aspect,
            choice: &decision.decision,
            source: format_origin(!decision.authored),
            rule: decision.rule,
            detail: decision.detail(),
            sections: [id],
            state: format_origin(!decision.authored),
            locked: decision.authored,
        }
    }
}

impl<'a> Explanation<'a> {
    /// Collects the decisions of `drawing`, filtered by a `section` id and a `station` id if given.
    #[must_use]
    pub fn new(drawing: &'a Drawing, section: Option<&'a str>, station: Option<&'a str>) -> Self {
        let map = &drawing.map;
        let mut warnings =
            drawing.warnings.iter().map(|warning| warning.message.clone()).collect_vec();
        let mut find_index = |kind: &str, id: &str, valid_ids: Vec<&str>| {
            let index = valid_ids.iter().position(|&valid_id| valid_id == id);
            if index.is_none() {
                let hint = suggest_correction(id, valid_ids).map(|hint| format!("; {hint}"));
                warnings.push(format!("unknown {kind} `{id}`{}", hint.unwrap_or_default()));
            }
            index
        };
        // From the outside in, the options are: the filter is set, its id exists, and it selects a
        // declared section rather than an implicit one.
        let section_filters = [
            section.map(|id| {
                find_index("section", id, map.sections.iter().map(|section| &*section.id).collect())
                    .map(|index| Some(SectionId(index)))
            }),
            station.map(|id| {
                find_index("station", id, map.stations.iter().map(|station| &*station.id).collect())
                    .map(|index| map.stations[index].section)
            }),
        ];
        let is_selected =
            |section| section_filters.iter().flatten().all(|&filter| filter == Some(section));
        let decisions = drawing
            .decisions
            .iter()
            .filter(|decision| is_selected(decision.section))
            .map(|decision| Decision::new(decision, map))
            .collect_vec();
        let authored = decisions.iter().filter(|decision| decision.locked).count();
        Self {
            title: map.options.title.as_deref(),
            warnings,
            summary: Summary { inferred: decisions.len() - authored, authored, synthetic: 0 },
            decisions,
            filter: Filter { section, station },
        }
    }

    /// Formats one decision per line, grouped by aspect.
    #[must_use]
    pub fn to_text(&self) -> String {
        let mut output = vec![format!("Explain: {}\n", self.title.unwrap_or("(untitled)"))];
        output.push(format_block(
            "Warnings:",
            self.warnings.iter().map(|warning| format!("  ! {warning}")),
        ));
        let Summary { inferred, authored, .. } = self.summary;
        output.push(match self.filter.station.or(self.filter.section) {
            Some(id) if self.decisions.is_empty() => {
                format!("\nNo layout decisions found for '{id}'.\n")
            }
            _ => format!("({inferred} inferred, {authored} authored)\n"),
        });
        for aspect in self.decisions.iter().map(|decision| decision.aspect).unique() {
            let heading = match aspect {
                "grid" => "Section cells",
                "direction" => "Section directions",
                "entry_side" => "Entry port sides",
                "exit_side" => "Exit port sides",
                other => other,
            };
            let format_row = |Decision { subject, choice, source, detail, .. }: &Decision| {
                format!("  [{subject}] -> {choice} [{source}]: {detail}")
            };
            let rows =
                self.decisions.iter().filter(|decision| decision.aspect == aspect).map(format_row);
            output.push(format_block(&format!("{heading}:"), rows));
        }
        output.concat()
    }
}
