//! The [`Host`] of the command line.

use std::path::Path;
use std::time::Instant;

use railcheck_render::LogoError;

use super::asset_loader::{read_logo_file, read_theme_file};
use super::timings::Timings;
use crate::Host;

/// The number of threads that one map can keep busy.
const SINGLE_MAP_THREAD_COUNT: usize = 2;

/// Reads logos and themes from the file system, times each step and runs tasks on rayon's thread pool.
#[derive(Debug, Default)]
pub struct NativeHost {
    /// The durations of the steps run so far.
    pub timings: Timings,
}

impl Host for NativeHost {
    fn read_logo(&self, name: &str, map_path: Option<&Path>) -> Result<Vec<u8>, LogoError> {
        read_logo_file(name, map_path)
    }

    fn read_theme(&self, name: &str, map_path: Option<&Path>) -> Result<String, String> {
        read_theme_file(name, map_path)
    }

    fn run_step<T>(&self, name: &'static str, step: impl FnOnce() -> T) -> T {
        let start_time = Instant::now();
        let result = step();
        self.timings.record_step(name, start_time);
        result
    }

    fn record_phase_end(&self, phase_id: &'static str) {
        self.timings.record_step(phase_id, self.timings.last_end_time());
    }

    fn join_tasks<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        rayon::join(first, second)
    }
}

/// Sizes the global thread pool for one map, for which starting a thread per core would be a large
/// fraction of the run time.
pub fn init_single_map_thread_pool() {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(SINGLE_MAP_THREAD_COUNT);
    // This fails only if the pool is already initialised.
    let _ = builder.use_current_thread().build_global();
}
