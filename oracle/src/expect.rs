//! The assertion for an engine's tests, with pins as strict expected failures.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::atomic_write::write_atomically;
use crate::debug_svg::{annotate_svg, render_wireframe};
use crate::runner::Oracle;
use crate::violation::{Layer, Violation};
use railcheck_diagram::suggest::find_closest_name;
use railcheck_diagram::{Diagram, Severity};

/// An expected failure of one rule on one fixture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pin<'a> {
    /// The name of the fixture.
    pub fixture: &'a str,
    /// The id of the rule or guard that fires.
    pub rule: &'a str,
    /// Why it is not fixed yet.
    pub reason: &'a str,
}

/// The expected result for one fixture: every pinned rule fires, and there is no other error.
///
/// ```
/// use railcheck_diagram::Diagram;
/// use railcheck_oracle::Expect;
///
/// let diagram = Diagram::builder()
///     .group("qc", (0.0, 0.0, 100.0, 60.0))
///     .group("align", (90.0, 0.0, 200.0, 60.0))
///     .build()?;
/// Expect::new("two-clusters")
///     .pin("section-overlap", "clusters get no padding yet")
///     .promote("section-gap")
///     .assert_layout(&diagram);
/// # Ok::<(), railcheck_diagram::BuildError>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Expect<'a> {
    fixture: &'a str,
    pins: Vec<Pin<'a>>,
    promoted_rules: Vec<&'a str>,
    oracle: Oracle,
    output_directory: Option<PathBuf>,
}

impl<'a> Expect<'a> {
    /// Expects no errors of `fixture`, which names it in messages, pins and the SVG's file name.
    pub fn new(fixture: &'a str) -> Self {
        Self {
            fixture,
            pins: Vec::new(),
            promoted_rules: Vec::new(),
            oracle: Oracle::new(),
            output_directory: None,
        }
    }

    /// Expects `rule` to fire. The test fails once it no longer does.
    pub fn pin(self, rule: &'a str, reason: &'a str) -> Self {
        let fixture = self.fixture;
        self.pins(&[Pin { fixture, rule, reason }])
    }

    /// Adds the entries of `pins` that name this fixture.
    pub fn pins(mut self, pins: &[Pin<'a>]) -> Self {
        self.pins.extend(pins.iter().filter(|pin| pin.fixture == self.fixture));
        self
    }

    /// Makes the warnings of `rule` fail this test. [`assert_layout`](Self::assert_layout) runs it
    /// even if it is off by default.
    pub fn promote(mut self, rule: &'a str) -> Self {
        self.promoted_rules.push(rule);
        self
    }

    /// Sets the rules and tolerances.
    pub fn oracle(self, oracle: Oracle) -> Self {
        Self { oracle, ..self }
    }

    /// Sets the directory for the annotated SVG of a failure. The default is `railcheck-failures`
    /// in Cargo's profile directory, such as `target/debug`.
    pub fn output_directory(self, directory: impl Into<PathBuf>) -> Self {
        Self { output_directory: Some(directory.into()), ..self }
    }

    /// Runs the guard, route and layout layers, and asserts on their violations.
    ///
    /// # Panics
    /// As [`assert`](Self::assert) does. The SVG comes from [`render_wireframe`].
    #[track_caller]
    pub fn assert_layout(&self, diagram: &Diagram) {
        let oracle = self.promoted_rules.iter().copied().fold(self.oracle.clone(), Oracle::enable);
        self.assert(&oracle.run(Layer::PLAN, diagram, None).violations, || {
            render_wireframe(diagram)
        });
    }

    /// Prints the warnings, and fails the test unless the violations are as expected.
    ///
    /// # Panics
    /// With the message of [`check`](Self::check) and the path of an annotated copy of `svg`.
    #[track_caller]
    pub fn assert(&self, violations: &[Violation], svg: impl FnOnce() -> String) {
        let (fixture, path) = (self.fixture, self.build_svg_path());
        let (failing, tolerated) = self.partition_violations(violations);
        for warning in tolerated.iter().filter(|violation| !self.is_pinned(violation)) {
            eprintln!("{fixture}: {warning}");
        }
        let Err(message) = self.check(violations) else { return };
        let write_result = std::fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| write_atomically(&path, annotate_svg(&svg(), &failing)));
        match write_result {
            Ok(()) => panic!("{message}\nannotated SVG: {}", path.display()),
            Err(error) => panic!("{message}\ncannot write {}: {error}", path.display()),
        }
    }

    /// Compares `violations` with the expected result.
    ///
    /// # Errors
    /// A list of the errors and promoted warnings that no pin covers, numbered as in the SVG;
    /// of the pins that have no reason or no longer fire; and of promoted rules that do not exist.
    pub fn check(&self, violations: &[Violation]) -> Result<(), String> {
        let failing = self.partition_violations(violations).0.into_iter().zip(1..);
        let mut mismatches =
            failing.map(|(violation, number)| format!("{number}. {violation}")).collect_vec();
        for Pin { rule, reason, .. } in &self.pins {
            if reason.trim().is_empty() {
                mismatches.push(format!("the pin on `{rule}` needs a reason"));
            } else if violations.iter().all(|violation| violation.rule != *rule) {
                mismatches.push(format!("`{rule}` no longer fires: remove its pin ({reason})"));
            }
        }
        let rule_ids = || self.oracle.rules().iter().map(|rule| rule.id);
        for &rule in self.promoted_rules.iter().filter(|rule| !rule_ids().contains(*rule)) {
            let suggestion = find_closest_name(rule, rule_ids());
            mismatches.push(format!(
                "there is no rule `{rule}` to promote; did you mean `{suggestion}`?"
            ));
        }
        if mismatches.is_empty() {
            return Ok(());
        }
        Err(format!("`{}` is not as expected:\n  {}", self.fixture, mismatches.join("\n  ")))
    }

    /// Splits `violations` into those that fail the test and the rest.
    fn partition_violations(&self, violations: &[Violation]) -> (Vec<Violation>, Vec<Violation>) {
        violations.iter().cloned().partition(|violation| {
            let is_error = violation.severity == Severity::Error;
            (is_error || self.promoted_rules.contains(&violation.rule))
                && !self.is_pinned(violation)
        })
    }

    fn is_pinned(&self, violation: &Violation) -> bool {
        violation.rule != Violation::INCOMPLETE_RULE
            && self.pins.iter().any(|pin| pin.rule == violation.rule)
    }

    fn build_svg_path(&self) -> PathBuf {
        let default_directory = || {
            let executable = std::env::current_exe().unwrap_or_default();
            executable.ancestors().nth(2).unwrap_or(Path::new("")).join("railcheck-failures")
        };
        let name = self.fixture.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        self.output_directory.clone().unwrap_or_else(default_directory).join(name + ".svg")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two groups, the second at `x`: an error at 90, a warning at 102 and clean at 120.
    fn build_two_groups(x: f64) -> Diagram {
        let (first, second) = ((0.0, 0.0, 100.0, 60.0), (x, 0.0, 200.0, 60.0));
        Diagram::builder().group("qc", first).group("align", second).build().unwrap()
    }

    fn get_failure_message(expect: &Expect, x: f64) -> String {
        let result = Oracle::new().run(&[Layer::Layout], &build_two_groups(x), None);
        expect.check(&result).err().unwrap_or_default()
    }

    #[test]
    fn pin_fails_if_its_rule_does_not_fire_or_its_reason_is_blank() {
        let pinned = Expect::new("f").pin("section-overlap", "no padding yet");
        assert_eq!(get_failure_message(&pinned, 90.0), "");
        assert_eq!(
            get_failure_message(&pinned, 120.0),
            "`f` is not as expected:\n  `section-overlap` no longer fires: remove its pin (no padding yet)"
        );
        let unexplained = Expect::new("f").pin("section-overlap", " ");
        assert!(get_failure_message(&unexplained, 90.0).ends_with("needs a reason"));
    }

    #[test]
    fn pin_matches_only_its_fixture_and_rule() {
        let table = [Pin { fixture: "f", rule: "section-overlap", reason: "not fixed yet" }];
        assert_eq!(get_failure_message(&Expect::new("f").pins(&table), 90.0), "");
        assert!(
            get_failure_message(&Expect::new("g").pins(&table), 90.0)
                .contains("1. error[section-overlap]")
        );
        let other = Expect::new("f").pin("section-gap", "not fixed yet");
        assert!(get_failure_message(&other, 90.0).contains("1. error[section-overlap]"));
    }

    #[test]
    fn warning_fails_only_if_promoted() {
        assert_eq!(get_failure_message(&Expect::new("f"), 102.0), "");
        let strict = Expect::new("f").promote("section-gap");
        assert!(get_failure_message(&strict, 102.0).contains("1. warning[section-gap]"));
        assert_eq!(get_failure_message(&strict, 120.0), "");
        let misspelt = Expect::new("f").promote("section-gaps");
        assert!(get_failure_message(&misspelt, 120.0).ends_with("did you mean `section-gap`?"));
    }

    #[test]
    fn failure_lists_the_violations_and_writes_an_annotated_svg() {
        let directory = tempfile::tempdir().unwrap();
        let expect = Expect::new("../odd name").output_directory(directory.path().join("new"));
        expect.assert_layout(&build_two_groups(120.0));
        assert!(!directory.path().join("new").exists());

        let panic =
            std::panic::catch_unwind(|| expect.assert_layout(&build_two_groups(90.0))).unwrap_err();
        let (message, path) =
            panic.downcast_ref::<String>().unwrap().split_once("annotated SVG: ").unwrap();
        assert!(message.contains("groups `qc` and `align` overlap by 10.0 px"));
        assert_eq!(Path::new(path), directory.path().join("new/___odd_name.svg"));
        assert!(std::fs::read_to_string(path).unwrap().contains(">1 section-overlap<"));
    }
}
