//! A deterministic limit on the work that one input may cause.

use std::cell::Cell;

/// Counts abstract steps against a limit. Unlike a timeout, it gives the same result on every
/// machine.
///
/// ```
/// let budget = railcheck_diagram::budget::WorkBudget::new(10);
/// assert!(budget.consume(10));
/// assert!(!budget.consume(1) && budget.is_exceeded());
/// ```
#[derive(Debug)]
pub struct WorkBudget {
    consumed_steps: Cell<usize>,
    max_steps: usize,
}

impl WorkBudget {
    /// A budget of `max_steps`. `usize::MAX` is never exceeded.
    #[must_use]
    pub const fn new(max_steps: usize) -> Self {
        Self { consumed_steps: Cell::new(0), max_steps }
    }

    /// Adds `steps` to the count, and returns whether the count is still within the limit.
    #[inline]
    pub fn consume(&self, steps: usize) -> bool {
        self.consumed_steps.set(self.consumed_steps.get().saturating_add(steps));
        !self.is_exceeded()
    }

    /// Whether the count has passed the limit.
    #[inline]
    #[must_use]
    pub fn is_exceeded(&self) -> bool {
        self.consumed_steps.get() > self.max_steps
    }

    /// The limit, in steps.
    #[must_use]
    pub fn max_steps(&self) -> usize {
        self.max_steps
    }

    /// Sets the count to 0.
    pub fn reset(&self) {
        self.consumed_steps.set(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_exceeded_without_overflow_until_reset() {
        let budget = WorkBudget::new(10);
        assert_eq!(
            [4, 6, 1, usize::MAX, 0].map(|steps| budget.consume(steps)),
            [true, true, false, false, false]
        );
        budget.reset();
        assert!(budget.consume(10));
    }
}
