//! Applies `railcheck.toml` and the baseline to the entries of a gallery, as `check` does to files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use railcheck_oracle::diagram::Diagram;
use railcheck_oracle::report::{CheckedInput, Coverage, FileReport};
use railcheck_oracle::{CheckResult, Layer, Violation};

use crate::cli::baseline_store::{BaselineMode, BaselineStore};
use crate::cli::config_file::ConfigFile;
use crate::icon::is_icon;
use crate::{Error, InputKind, Source};

/// Checks entries from several threads, and keeps the first configuration error for [`Self::finish`].
#[derive(Default)]
pub struct GalleryChecker {
    baselines: Mutex<HashMap<PathBuf, Arc<BaselineStore>>>,
    first_error: OnceLock<Error>,
}

impl GalleryChecker {
    fn record_error<T>(&self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.first_error.set(error)).ok()
    }

    pub fn find_config(&self, source_path: &Path) -> ConfigFile {
        self.record_error(ConfigFile::find_nearest(source_path)).unwrap_or_default()
    }

    pub fn check_diagram(&self, source_path: &Path, svg: &str, diagram: &Diagram) -> CheckResult {
        let is_layout = InputKind::from_path(source_path) == Some(InputKind::Layout);
        if !is_layout && is_icon(&Source { path: source_path.into(), text: svg.into() }, diagram) {
            return CheckResult::default();
        }
        self.find_config(source_path).check_unless_ignored(source_path, |oracle| {
            if is_layout {
                oracle.run(
                    &[Layer::Guard, Layer::Route, Layer::Layout, Layer::Render],
                    diagram,
                    None,
                )
            } else {
                oracle.run_on_svg(diagram, None)
            }
        })
    }

    /// Returns the `violations` that the baseline does not accept. Stale entries are not reported,
    /// because a gallery does not run every layer on every entry.
    pub fn apply_baseline(&self, source_path: &Path, violations: Vec<Violation>) -> Vec<Violation> {
        let baseline_path = self.find_config(source_path).baseline_path();
        let result = CheckResult { violations, ..CheckResult::default() };
        // The kind of input lets an entry from another version match by its box.
        let coverage = Some(Coverage::new(CheckedInput::Svg, &Diagram::default()));
        let mut report = FileReport { result, coverage, ..FileReport::default() };
        if let Some(store) = self.load_baseline(&baseline_path) {
            store.filter_report(&baseline_path, source_path, &mut report);
        }
        report.result.retain(|violation| violation.rule != "stale-baseline");
        report.result.violations
    }

    fn load_baseline(&self, path: &Path) -> Option<Arc<BaselineStore>> {
        let mut baselines = self.baselines.lock().unwrap_or_else(PoisonError::into_inner);
        if !baselines.contains_key(path) {
            let store =
                BaselineStore::read([path.to_owned()].into_iter(), BaselineMode::Apply, false);
            baselines.insert(path.to_owned(), Arc::new(self.record_error(store)?));
        }
        baselines.get(path).cloned()
    }

    /// Returns the first error in a config or a baseline, if there was one.
    pub fn finish(self) -> Result<(), Error> {
        self.first_error.into_inner().map_or(Ok(()), Err)
    }
}
