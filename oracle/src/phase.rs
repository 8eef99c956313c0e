//! Runs a phase of a layout engine and checks its postconditions.

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::Serialize;

/// The class of a guard, which determines the effect of a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// A postcondition of the phase. A failure aborts the run.
    AlwaysOn,
    /// An assertion that no known input violates. A failure aborts the run.
    Defensive,
    /// A known defect. A failure is recorded and the run continues.
    Pinned,
}

impl Class {
    /// The name in listings.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::AlwaysOn => "always-on",
            Self::Defensive => "defensive",
            Self::Pinned => "pinned",
        }
    }
}

/// A check of a phase's output.
pub struct Guard<I, O> {
    /// The name of the defect, in kebab case.
    pub id: &'static str,
    /// The effect of a failure.
    pub class: Class,
    /// What it checks and why.
    pub reason: &'static str,
    /// Takes the phase's input and output, and returns a description of the first error.
    pub check: fn(&I, &O) -> Result<(), String>,
}

/// A step of a layout engine, with the guards on its result.
pub struct Phase<'g, I, O> {
    /// The phase id in errors.
    pub name: &'static str,
    /// Computes the output from the input.
    pub body: fn(&I) -> O,
    /// The postconditions, in evaluation order.
    pub guards: &'g [Guard<I, O>],
}

/// The metadata of a guard, independent of the input and output types of its phase.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct GuardInfo {
    /// The name of its phase.
    pub phase: &'static str,
    /// The id of the guard.
    pub id: &'static str,
    /// The effect of a failure.
    pub class: Class,
    /// What it checks and why.
    pub reason: &'static str,
}

/// A violated postcondition.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("phase `{phase}` broke guard `{guard}`: {detail}")]
pub struct GuardError {
    /// The name of the phase.
    pub phase: &'static str,
    /// The id of the guard that failed.
    pub guard: &'static str,
    /// The message of the guard's check function.
    pub detail: String,
}

impl<I, O> Phase<'_, I, O> {
    /// Returns the metadata of each guard.
    #[must_use]
    pub fn list_guards(&self) -> Vec<GuardInfo> {
        let phase = self.name;
        let to_info = |&Guard { id, class, reason, .. }| GuardInfo { phase, id, class, reason };
        self.guards.iter().map(to_info).collect()
    }

    /// Runs the body, then every guard. Pinned guards that fire are added to `pin_hits`.
    ///
    /// # Errors
    /// The first guard that fires and is not pinned.
    pub fn run(&self, input: &I, pin_hits: &mut Vec<GuardError>) -> Result<O, GuardError> {
        let output = (self.body)(input);
        for guard in self.guards {
            let Err(detail) = (guard.check)(input, &output) else { continue };
            let error = GuardError { phase: self.name, guard: guard.id, detail };
            match guard.class {
                Class::AlwaysOn | Class::Defensive => return Err(error),
                Class::Pinned => pin_hits.push(error),
            }
        }
        Ok(output)
    }
}

/// A fault injection for one guard: an output mutation that it must reject, and a similar one that
/// it must accept.
pub struct Planted<O> {
    /// The id of the guard.
    pub guard: &'static str,
    /// Violates the postcondition.
    pub defect: fn(&mut O),
    /// Mutates the output without violating it.
    pub near_miss: fn(&mut O),
}

impl<I, O> Phase<'_, I, O> {
    /// Verifies that every guard has a reason, rejects its planted defects and accepts their near
    /// misses.
    ///
    /// # Errors
    /// Describes the first guard that does not.
    pub fn verify(&self, input: &I, planted: &[Planted<O>]) -> Result<(), String> {
        self.guards.iter().try_for_each(|guard| {
            let check_mutated = |mutate: fn(&mut O)| {
                let mut output = (self.body)(input);
                mutate(&mut output);
                (guard.check)(input, &output)
            };
            let mut injections =
                planted.iter().filter(|injection| injection.guard == guard.id).peekable();
            let failure = if guard.reason.is_empty() {
                Some("gives no reason".to_owned())
            } else if injections.peek().is_none() {
                Some("has no planted defect".to_owned())
            } else {
                injections.find_map(|injection| {
                    match (check_mutated(injection.defect), check_mutated(injection.near_miss)) {
                        (Ok(()), _) => Some("misses its planted defect".to_owned()),
                        (_, Err(detail)) => Some(format!("fires on its near miss: {detail}")),
                        (Err(_), Ok(())) => None,
                    }
                })
            };
            failure.map_or(Ok(()), |error| {
                Err(format!("guard `{}` of `{}` {error}", guard.id, self.name))
            })
        })
    }
}

/// Checks state that a phase must not modify: every key of `before` has the same value in `after`.
/// `after` may have additional keys.
///
/// ```
/// use railcheck_oracle::{Class, Guard, Phase, frozen};
///
/// type Ports = Vec<(&'static str, f64)>;
/// const COMPACT: Phase<Ports, Ports> = Phase {
///     name: "compact",
///     body: |ports| ports.iter().map(|&(id, y)| (id, y.min(50.0))).collect(),
///     guards: &[Guard {
///         id: "anchor-moved",
///         class: Class::AlwaysOn,
///         reason: "Routes are already attached to the ports.",
///         check: |before, after| frozen(before.iter().copied(), after.iter().copied()),
///     }],
/// };
///
/// let error = COMPACT.run(&vec![("in", 20.0), ("out", 80.0)], &mut Vec::new()).unwrap_err();
/// assert_eq!(
///     error.to_string(),
///     r#"phase `compact` broke guard `anchor-moved`: "out" moved from 80.0 to 50.0"#
/// );
/// ```
///
/// # Errors
/// Describes the first item that moved or was lost.
pub fn frozen<K: Ord + Debug, V: PartialEq + Debug>(
    before: impl IntoIterator<Item = (K, V)>,
    after: impl IntoIterator<Item = (K, V)>,
) -> Result<(), String> {
    let after: BTreeMap<K, V> = after.into_iter().collect();
    before.into_iter().try_for_each(|(key, old)| match after.get(&key) {
        Some(new) if *new == old => Ok(()),
        Some(new) => Err(format!("{key:?} moved from {old:?} to {new:?}")),
        None => Err(format!("{key:?} was lost")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const UPPER_BOUND_GUARD: Guard<i32, i32> = Guard {
        id: "too-big",
        class: Class::AlwaysOn,
        reason: "It must fit.",
        check: |_, &output| if output > 10 { Err(format!("{output} > 10")) } else { Ok(()) },
    };

    fn build_phase(guards: &[Guard<i32, i32>]) -> Phase<'_, i32, i32> {
        Phase { name: "double", body: |input| input * 2, guards }
    }

    #[test]
    fn only_a_pinned_guard_failure_is_non_fatal() {
        let error = GuardError { phase: "double", guard: "too-big", detail: "12 > 10".into() };
        for class in [Class::AlwaysOn, Class::Defensive, Class::Pinned] {
            let (guards, mut pin_hits) = ([Guard { class, ..UPPER_BOUND_GUARD }], Vec::new());
            assert_eq!(build_phase(&guards).run(&5, &mut pin_hits), Ok(10));
            let result = build_phase(&guards).run(&6, &mut pin_hits);
            if class == Class::Pinned {
                assert_eq!((result, pin_hits), (Ok(12), vec![error.clone()]));
            } else {
                assert_eq!((result, pin_hits), (Err(error.clone()), vec![]));
            }
        }
    }

    #[test]
    fn guard_list_has_phase_id_and_class() {
        let guards = [UPPER_BOUND_GUARD, Guard { class: Class::Pinned, ..UPPER_BOUND_GUARD }];
        let rows = build_phase(&guards)
            .list_guards()
            .into_iter()
            .map(|guard| [guard.phase, guard.id, guard.class.name()]);
        let expected = [["double", "too-big", "always-on"], ["double", "too-big", "pinned"]];
        assert_eq!(rows.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn verify_reports_each_kind_of_untested_guard() {
        let valid_injection =
            || Planted { guard: "too-big", defect: |n| *n = 11, near_miss: |n| *n = 10 };
        let get_error = |guard, planted| build_phase(&[guard]).verify(&1, &[planted]).unwrap_err();
        assert_eq!(build_phase(&[UPPER_BOUND_GUARD]).verify(&1, &[valid_injection()]), Ok(()));
        assert!(
            get_error(Guard { reason: "", ..UPPER_BOUND_GUARD }, valid_injection())
                .ends_with("gives no reason")
        );
        assert!(
            get_error(UPPER_BOUND_GUARD, Planted { guard: "other", ..valid_injection() })
                .ends_with("no planted defect")
        );
        assert!(
            get_error(UPPER_BOUND_GUARD, Planted { defect: |_| (), ..valid_injection() })
                .contains("misses")
        );
        assert!(
            get_error(UPPER_BOUND_GUARD, Planted { near_miss: |n| *n = 12, ..valid_injection() })
                .ends_with("12 > 10")
        );
    }

    #[test]
    fn frozen_accepts_added_keys_and_rejects_changed_or_removed_keys() {
        assert_eq!(frozen([("a", 1)], [("b", 2), ("a", 1)]), Ok(()));
        assert_eq!(frozen([("a", 1)], [("a", 2)]), Err(r#""a" moved from 1 to 2"#.into()));
        assert_eq!(frozen([("a", 1)], [("b", 1)]), Err(r#""a" was lost"#.into()));
    }
}
