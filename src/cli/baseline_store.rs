//! Reads, applies and updates the baselines of one `check` run.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use railcheck_oracle::report::{Baseline, CheckedInput, FileReport};

use super::files::write_file;
use super::paths::{is_inside, make_relative};
use crate::source::to_portable_path;
use crate::{Error, Source};

/// How baselines are used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum BaselineMode {
    /// Suppress the recorded violations, and report stale entries.
    #[default]
    Apply,
    /// Record the current violations.
    Update,
    /// Read no baseline.
    Ignore,
}

pub struct BaselineStore {
    mode: BaselineMode,
    /// By baseline path: the baseline, and the keys of the files that were checked against it.
    baselines: BTreeMap<PathBuf, (Baseline, HashSet<String>)>,
}

impl BaselineStore {
    /// Reads the baselines at `paths`. A missing file is an error only if `is_required` is set and
    /// the mode is [`BaselineMode::Apply`].
    pub fn read(
        paths: impl Iterator<Item = PathBuf>,
        mode: BaselineMode,
        is_required: bool,
    ) -> Result<Self, Error> {
        let mut baselines = BTreeMap::new();
        for path in paths.collect::<BTreeSet<_>>() {
            let baseline = match mode {
                BaselineMode::Ignore => continue,
                BaselineMode::Update if !path.exists() => Baseline::default(),
                BaselineMode::Apply if !is_required && !path.exists() => continue,
                _ => {
                    let source = Source::read(&path)?;
                    Baseline::parse(&source.text).map_err(|error| source.wrap_error(error))?
                }
            };
            baselines.insert(path, (baseline, HashSet::new()));
        }
        Ok(Self { mode, baselines })
    }

    /// Removes the recorded violations of `file` from `report`.
    pub fn filter_report(&self, baseline_path: &Path, file: &Path, report: &mut FileReport) {
        if self.mode == BaselineMode::Apply
            && !is_syntax_check(report)
            && let Some((baseline, _)) = self.baselines.get(baseline_path)
        {
            baseline.apply(&compute_file_key(baseline_path, file), report);
        }
    }

    /// Marks `file` as checked. In update mode, moves the violations of `report` to the baseline.
    pub fn record_file(&mut self, baseline_path: &Path, file: &Path, report: &mut FileReport) {
        let Some((baseline, checked_keys)) = self.baselines.get_mut(baseline_path) else { return };
        let key = compute_file_key(baseline_path, file);
        if self.mode == BaselineMode::Update && !is_syntax_check(report) {
            baseline.record(&key, report);
            baseline.apply(&key, report);
        }
        checked_keys.insert(key);
    }

    /// Leaves the entries of `file` as they are, because a run with other arguments checks it.
    pub fn keep_entries(&mut self, baseline_path: &Path, file: &Path) {
        if let Some((_, checked_keys)) = self.baselines.get_mut(baseline_path) {
            checked_keys.insert(compute_file_key(baseline_path, file));
        }
    }

    /// Handles the entries of missing or ignored files under the directories in `roots`. In update mode,
    /// removes them and writes the baselines; otherwise returns a stale-entry report for each file.
    pub fn finish_run(self, roots: &[PathBuf]) -> Result<Vec<FileReport>, Error> {
        let mut stale_reports = Vec::new();
        for (baseline_path, (mut baseline, checked_keys)) in self.baselines {
            let unchecked_keys = baseline.files().filter(|&key| !checked_keys.contains(key));
            for key in unchecked_keys.map(str::to_owned).collect::<Vec<_>>() {
                let file = baseline_path.with_file_name(&key);
                if !roots.iter().any(|root| root.is_dir() && is_inside(&file, root)) {
                    continue;
                }
                let mut report =
                    FileReport { path: to_portable_path(&file), ..FileReport::default() };
                if self.mode == BaselineMode::Update {
                    baseline.record(&key, &report);
                } else {
                    baseline.apply(&key, &mut report);
                    stale_reports.push(report);
                }
            }
            if self.mode == BaselineMode::Update {
                write_file(&baseline_path, baseline.to_json())?;
            }
        }
        Ok(stale_reports)
    }
}

/// Whether no rule ran, so that the entries of the file can be neither confirmed nor stale.
fn is_syntax_check(report: &FileReport) -> bool {
    report.coverage.as_ref().is_some_and(|coverage| coverage.input == CheckedInput::Flowchart)
}

/// Returns the path of `file` relative to the baseline, which is independent of the working directory.
fn compute_file_key(baseline_path: &Path, file: &Path) -> String {
    to_portable_path(&make_relative(file, baseline_path.parent().unwrap_or(baseline_path)))
}
