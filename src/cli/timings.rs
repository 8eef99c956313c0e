//! The durations that `render --timings` prints.

use std::fmt;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const MILLISECONDS_PER_SECOND: f64 = 1000.0;

/// A step's name and time interval.
type Step = (&'static str, Range<Instant>);

/// The steps of a pipeline run, some of which overlap in time.
#[derive(Debug)]
pub struct Timings {
    start_time: Instant,
    steps: Mutex<Vec<Step>>,
}

impl Default for Timings {
    fn default() -> Self {
        Self { start_time: Instant::now(), steps: Mutex::default() }
    }
}

impl Timings {
    fn lock_steps(&self) -> MutexGuard<'_, Vec<Step>> {
        self.steps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records a step that began at `start_time` and ends now.
    pub(super) fn record_step(&self, name: &'static str, start_time: Instant) {
        self.lock_steps().push((name, start_time..Instant::now()));
    }

    pub(super) fn last_end_time(&self) -> Instant {
        self.lock_steps().last().map_or(self.start_time, |(_, interval)| interval.end)
    }

    /// Returns each step's duration in order of completion, followed by the total elapsed time.
    pub fn list_durations(&self) -> Vec<(&'static str, Duration)> {
        let steps = self.lock_steps();
        let durations = steps.iter().map(|(name, interval)| (*name, interval.end - interval.start));
        durations.chain([("total", self.start_time.elapsed())]).collect()
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (name, duration) in self.list_durations() {
            let milliseconds = duration.as_secs_f64() * MILLISECONDS_PER_SECOND;
            writeln!(formatter, "{milliseconds:>10.2} ms  {name}")?;
        }
        Ok(())
    }
}
