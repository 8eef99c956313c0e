//! Matches the violations of two sides, and finds the regressions.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use kurbo::Vec2;
use railcheck_oracle::diagram::geometry::quantise_point;
use railcheck_oracle::{CheckResult, Layer, Need, Violation};

use super::matching::{BASE, HEAD, Matching};
use crate::build_manifest::{BuildRecord, StoredViolation, from_xywh};

/// The rules whose amount is the size of the defect in px, so that a larger amount is worse.
const SIZE_RULES: [&str; 13] = [
    "anchor-moved",
    "clipped",
    "hanging-route",
    "label-hidden",
    "label-overlap",
    "label-strike",
    "marker-cross",
    "node-overlap",
    "port-off-boundary",
    "route-through-section",
    "section-overlap",
    "station-outside-section",
    "text-overflow",
];

/// A violation is a regression if its amount grew by at least this factor and this many px.
const MIN_GROWTH_FACTOR: f64 = 2.5;
const MIN_GROWTH_PX: f64 = 5.0;

/// The grid, in px, on which the boxes of two violations with different elements are compared.
const BOX_GRID_PX: f64 = 2.0;

/// The rule id of the error for rules that ran on the base and cannot run on the head.
const COVERAGE_LOST_RULE: &str = "coverage-lost";

/// The check result of one side.
#[derive(Default)]
pub(super) struct SideResult {
    violations: Vec<StoredViolation>,
    pub skipped: Vec<&'static str>,
}

impl SideResult {
    /// Combines `result` with the violations of the other layers in `record`.
    pub fn new(result: CheckResult, record: Option<&BuildRecord>) -> Self {
        // An SVG never has a reference layout, so rules that need one are not reported as skipped.
        let skipped = result.skipped.iter().filter(|skipped_rule| skipped_rule.need != Need::Plan);
        let skipped = skipped.map(|skipped_rule| skipped_rule.rule).unique().collect();
        let mut violations: Vec<StoredViolation> =
            result.violations.into_iter().map_into().collect();
        let to_key = |violation: &StoredViolation| {
            (violation.rule.clone(), violation.elements.iter().cloned().sorted().collect_vec())
        };
        if let Some(record) = record {
            let reported_keys: HashSet<_> = violations.iter().map(to_key).collect();
            let is_unreported = |violation: &&_| !reported_keys.contains(&to_key(violation));
            violations.extend(record.violations.iter().filter(is_unreported).cloned());
        }
        Self { violations, skipped }
    }
}

/// The differences between the violations of two sides. Each list has its errors first.
pub(super) struct ViolationChanges {
    pub appeared: Vec<StoredViolation>,
    pub fixed: Vec<StoredViolation>,
}

/// How the elements and positions of the base correspond to those of the head.
#[derive(Default)]
pub(super) struct Correspondence {
    /// The head's id for each id of the base that changed.
    pub renamed_ids: HashMap<String, String>,
    /// The displacement of most elements, in view-box units.
    pub displacement: Vec2,
}

/// Compares the violations of `head` with those of `base`, which is `None` if it has no image.
/// `apply_baseline` returns the violations that the baseline does not accept.
pub(super) fn compare_violations(
    base: Option<&SideResult>,
    head: &SideResult,
    correspondence: &Correspondence,
    apply_baseline: impl FnOnce(Vec<Violation>) -> Vec<Violation>,
) -> ViolationChanges {
    let violations = [base.map_or(&[][..], |base| &base.violations), &head.violations];
    let occurrences = violations
        .map(|side| side.iter().flat_map(StoredViolation::iter_occurrences).collect_vec());
    let matching = match_occurrences(&occurrences, correspondence);
    let mut changes = [BASE, HEAD].map(|side| {
        let mut changes = vec![None; occurrences[side].len()];
        for index in matching.iter_unmatched(side) {
            changes[index] = Some(occurrences[side][index].clone());
        }
        changes
    });
    for [base_index, head_index] in matching.iter_pairs() {
        changes[HEAD][head_index] =
            find_regression(occurrences[BASE][base_index], occurrences[HEAD][head_index]);
    }
    if changes[HEAD].iter().any(Option::is_some) {
        let is_accepted = find_accepted(&occurrences[HEAD], apply_baseline);
        for (change, is_accepted) in changes[HEAD].iter_mut().zip(is_accepted) {
            change.take_if(|_| is_accepted);
        }
    }
    let [mut fixed, mut appeared] =
        [BASE, HEAD].map(|side| regroup(violations[side], &changes[side]));
    fixed.retain(|violation| !head.skipped.contains(&violation.rule.as_str()));
    appeared.extend(base.and_then(|base| find_lost_coverage(base, head)));
    for list in [&mut appeared, &mut fixed] {
        list.sort_by_key(|violation| !violation.is_error());
    }
    ViolationChanges { appeared, fixed }
}

fn match_occurrences(
    occurrences: &[Vec<&StoredViolation>; 2],
    Correspondence { renamed_ids, displacement }: &Correspondence,
) -> Matching {
    let compute_element_key = |side: usize, index: usize| {
        let StoredViolation { rule, elements, .. } = occurrences[side][index];
        let translate = |id| renamed_ids.get(id).filter(|_| side == BASE).unwrap_or(id);
        (rule, elements.iter().map(translate).sorted().collect_vec())
    };
    let compute_box_key = |side: usize, index: usize| {
        let offset = if side == BASE { *displacement } else { Vec2::ZERO };
        let rect = from_xywh(occurrences[side][index].bbox) + offset;
        [rect.origin(), (rect.x1, rect.y1).into()].map(|point| quantise_point(point, BOX_GRID_PX))
    };
    let mut matching = Matching::new(occurrences.each_ref().map(Vec::len));
    matching.match_by(|side, index| {
        Some((compute_element_key(side, index), compute_box_key(side, index)))
    });
    matching.match_by(|side, index| {
        Some((compute_element_key(side, index), occurrences[side][index].severity))
    });
    matching.match_by(|side, index| Some(compute_element_key(side, index)));
    // The ids of the two sides may be unrelated, for example if the roles of one were inferred.
    matching.match_by(|side, index| {
        Some((&occurrences[side][index].rule, compute_box_key(side, index)))
    });
    matching
}

/// Returns `head` if it is a regression although it matches `base`.
fn find_regression(base: &StoredViolation, head: &StoredViolation) -> Option<StoredViolation> {
    // A rule that stopped early may have missed any number of new violations.
    if head.rule == Violation::INCOMPLETE_RULE || head.is_error() && !base.is_error() {
        return Some(head.clone());
    }
    let (old_amount, new_amount) = base.amount.zip(head.amount)?;
    let has_grown = SIZE_RULES.contains(&head.rule.as_str())
        && new_amount >= (old_amount * MIN_GROWTH_FACTOR).max(old_amount + MIN_GROWTH_PX);
    has_grown.then(|| StoredViolation {
        message: format!("{} (it was {old_amount:.1} px)", head.message),
        ..head.clone()
    })
}

/// Returns for each of `occurrences` whether the baseline accepts it.
fn find_accepted(
    occurrences: &[&StoredViolation],
    apply_baseline: impl FnOnce(Vec<Violation>) -> Vec<Violation>,
) -> Vec<bool> {
    let violations = occurrences.iter().map(|occurrence| occurrence.to_violation()).collect_vec();
    let remaining = apply_baseline(violations.iter().flatten().cloned().collect());
    // The baseline preserves the order, so `remaining` is a subsequence.
    let mut remaining = remaining.iter().peekable();
    let is_accepted = |violation: &Option<Violation>| {
        violation.as_ref().is_some_and(|violation| remaining.next_if_eq(&violation).is_none())
    };
    violations.iter().map(is_accepted).collect()
}

/// Returns the `changes`, which correspond to the occurrences of `violations`. A group whose
/// occurrences are all among them is returned as one violation.
fn regroup(
    violations: &[StoredViolation],
    changes: &[Option<StoredViolation>],
) -> Vec<StoredViolation> {
    let mut changes = changes.iter();
    let select_changes = |violation: &StoredViolation| {
        let group_changes = changes.by_ref().take(violation.iter_occurrences().count());
        let selected = group_changes.flatten().cloned().collect_vec();
        let is_whole_group = !selected.is_empty() && selected == violation.occurrences;
        if is_whole_group { vec![violation.clone()] } else { selected }
    };
    violations.iter().flat_map(select_changes).collect()
}

fn find_lost_coverage(base: &SideResult, head: &SideResult) -> Option<StoredViolation> {
    let lost_rules = head.skipped.iter().filter(|rule| !base.skipped.contains(rule)).join(", ");
    let message = format!("these rules checked the base and cannot check the head: {lost_rules}");
    (!lost_rules.is_empty())
        .then(|| StoredViolation::from_failure(COVERAGE_LOST_RULE, Layer::Render, message))
}

#[cfg(test)]
mod tests {
    use railcheck_oracle::RULES;

    use super::SIZE_RULES;

    #[test]
    fn every_size_rule_exists() {
        for id in SIZE_RULES {
            assert!(RULES.iter().any(|rule| rule.id == id), "{id}");
        }
    }
}
