//! The result of a check.

use std::collections::HashSet;
use std::ops::{Deref, DerefMut};

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::need::Need;
use crate::violation::Violation;

/// The violations of a diagram, and the rules that did not check all of it.
///
/// It dereferences to and iterates over [`violations`](Self::violations). No violations means a
/// clean diagram only for the rules that are not [`skipped`](Self::skipped).
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct CheckResult {
    /// The violations, grouped by rule.
    pub violations: Vec<Violation>,
    /// The rules that did not run because a precondition does not hold.
    pub skipped: Vec<SkippedRule>,
    /// The ids of the rules that stopped at [`Findings::LIMIT`](crate::Findings::LIMIT) or at their
    /// work budget. Each also has an `incomplete-check` error.
    pub truncated: Vec<&'static str>,
}

/// A rule that did not run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct SkippedRule {
    /// The id of the rule.
    pub rule: &'static str,
    /// Its first precondition that does not hold.
    pub need: Need,
}

impl Serialize for SkippedRule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("SkippedRule", 3)?;
        fields.serialize_field("rule", self.rule)?;
        fields.serialize_field("need", &self.need)?;
        fields.serialize_field("reason", &format!("would need {}", self.need))?;
        fields.end()
    }
}

impl CheckResult {
    /// Appends the result of a later layer on the same diagram. A violation with the same rule and
    /// elements as an existing one is dropped.
    pub fn merge(&mut self, other: Self) {
        let to_key = |violation: &Violation| {
            let mut elements = violation.elements.clone();
            elements.sort();
            (violation.rule, elements)
        };
        let existing_keys: HashSet<_> = self.violations.iter().map(to_key).collect();
        let is_new = |violation: &Violation| !existing_keys.contains(&to_key(violation));
        self.violations.extend(other.violations.into_iter().filter(is_new));
        self.skipped.extend(other.skipped);
        self.truncated.extend(other.truncated);
    }
}

impl Deref for CheckResult {
    type Target = Vec<Violation>;

    fn deref(&self) -> &Self::Target {
        &self.violations
    }
}

impl DerefMut for CheckResult {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.violations
    }
}

impl IntoIterator for CheckResult {
    type Item = Violation;
    type IntoIter = std::vec::IntoIter<Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.violations.into_iter()
    }
}

impl<'a> IntoIterator for &'a CheckResult {
    type Item = &'a Violation;
    type IntoIter = std::slice::Iter<'a, Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.violations.iter()
    }
}
