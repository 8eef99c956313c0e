//! One entry of a baseline, and how entries are matched with violations.

use itertools::Itertools;
use railcheck_diagram::geometry::RTree;
use railcheck_import::json::JsonRect;
use serde::{Deserialize, Serialize};

use crate::{Layer, Violation};

/// The maximum distance, in px, at which a violation without elements matches a baseline entry.
const MAX_MATCH_DISTANCE: f64 = 50.0;
/// The number of entries at the box of a violation that are tested, which bounds the time on
/// coincident boxes.
const MAX_OVERLAP_CANDIDATES: usize = 256;
/// The rules that another version may report the same illegible text under.
const TEXT_COLLISION_RULES: [&str; 6] = [
    "arrowhead-overlap",
    "label-hidden",
    "label-on-border",
    "label-overlap",
    "label-strike",
    "text-overflow",
];
/// The rules whose one entry covers all shapes of a name, which another version may tell apart.
const MERGING_RULES: [&str; 2] = ["clipped", "low-contrast"];
const TOOL_VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BaselineEntry {
    rule: String,
    layer: Layer,
    elements: Vec<String>,
    bbox: JsonRect,
    /// Why the violation is accepted. The user writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The railcheck version that recorded it. Version 0.1.0 wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tool_version: Option<String>,
}

impl BaselineEntry {
    pub fn new(violation: &Violation, reason: Option<String>) -> Self {
        Self {
            rule: violation.rule.to_owned(),
            layer: violation.layer,
            elements: violation.elements.clone(),
            bbox: JsonRect::from_rect(violation.bbox),
            reason,
            tool_version: Some(TOOL_VERSION.to_owned()),
        }
    }

    /// Whether another version recorded it for geometry that the versions may read or lay out
    /// differently. Its element names may then have changed, and its defect may be a false positive.
    pub fn is_outdated(&self) -> bool {
        self.tool_version.as_deref() != Some(TOOL_VERSION)
            && self.rule != Violation::MAP_SOURCE_RULE
    }

    pub fn to_stale_violation(&self) -> Violation {
        let element_list = self.elements.iter().map(|id| format!(" `{id}`")).join(",");
        let reason = self.reason.iter().map(|reason| format!(" ({reason})")).join("");
        let message = format!(
            "the baseline lists {}{element_list}{reason}, which is fixed or no longer checked; \
             remove it with `--update-baseline`",
            self.rule
        );
        Violation {
            elements: self.elements.clone(),
            bbox: self.bbox.to_rect(),
            ..Violation::new_error(Violation::STALE_BASELINE_RULE, self.layer, message)
        }
    }

    fn is_related_to(&self, rule: &str) -> bool {
        self.rule == rule || [rule, &self.rule].iter().all(|id| TEXT_COLLISION_RULES.contains(id))
    }
}

/// The result of matching the entries of one file with its violations.
pub(super) struct Matching {
    /// For each violation, the index of the entry that accepts it.
    pub entry_indices: Vec<Option<usize>>,
    /// For each entry, whether it accepts a violation.
    pub is_entry_used: Vec<bool>,
}

impl Matching {
    /// Matches each entry with the nearest violation that has its rule and elements.
    pub fn match_by_elements(entries: &[BaselineEntry], violations: &[&Violation]) -> Self {
        let mut matching = Self {
            entry_indices: vec![None; violations.len()],
            is_entry_used: vec![false; entries.len()],
        };
        let mut unmatched = (0..violations.len())
            .into_group_map_by(|&i| to_match_key(violations[i].rule, &violations[i].elements));
        for (entry_index, entry) in entries.iter().enumerate() {
            let candidates =
                unmatched.entry(to_match_key(&entry.rule, &entry.elements)).or_default();
            let center = entry.bbox.to_rect().center();
            let distances =
                candidates.iter().map(|&i| violations[i].bbox.center().distance(center));
            if let Some((index, distance)) =
                distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))
                && (distance <= MAX_MATCH_DISTANCE || !entry.elements.is_empty())
            {
                matching.entry_indices[candidates.swap_remove(index)] = Some(entry_index);
                matching.is_entry_used[entry_index] = true;
            }
        }
        matching
    }

    /// Matches each remaining violation with a remaining outdated entry whose box it touches. One
    /// entry may accept several violations, because versions group defects differently.
    pub fn match_outdated_by_box(&mut self, entries: &[BaselineEntry], violations: &[&Violation]) {
        let available = entries.iter().zip(0..).filter(|(entry, index)| {
            !self.is_entry_used[*index] || MERGING_RULES.contains(&entry.rule.as_str())
        });
        let outdated = available.filter(|(entry, _)| entry.is_outdated());
        let tree = RTree::new(outdated.map(|(entry, index)| (entry.bbox.to_rect(), index)));
        for (violation, slot) in violations.iter().zip(&mut self.entry_indices) {
            if slot.is_none() {
                let nearby = tree.near(violation.bbox).take(MAX_OVERLAP_CANDIDATES);
                let indices = nearby.map(|(_, &index)| index);
                for index in indices.filter(|&index| entries[index].is_related_to(violation.rule)) {
                    self.is_entry_used[index] = true;
                    slot.get_or_insert(index);
                }
            }
        }
    }
}

fn to_match_key<'a>(rule: &'a str, elements: &'a [String]) -> (&'a str, Vec<&'a String>) {
    (rule, elements.iter().sorted().collect())
}
