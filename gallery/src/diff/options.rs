//! The parameters of a gallery diff.

use std::path::{Path, PathBuf};

use fancy_regex::Regex;
use railcheck_oracle::diagram::Diagram;
use railcheck_oracle::import::svg::ReadOptions;
use railcheck_oracle::{CheckResult, Layer, Oracle, Violation};

/// The default of [`DiffOptions::pixel_tolerance`], in px.
pub const DEFAULT_PIXEL_TOLERANCE: f64 = 0.05;

/// Checks one side of an entry, given its SVG text and its diagram. For both sides, the path is the source of the head: its map if
/// that is known, and otherwise its SVG or layout file.
pub type CheckFn<'a> = dyn Fn(&Path, &str, &Diagram) -> CheckResult + Sync + 'a;

/// Returns the violations that the baseline does not accept for the source at the path.
pub type BaselineFn<'a> = dyn Fn(&Path, Vec<Violation>) -> Vec<Violation> + Sync + 'a;

/// How two galleries are compared. The default runs the render oracle without a baseline.
pub struct DiffOptions<'a> {
    /// Returns the role selectors for the source at a path.
    pub read_options: &'a (dyn Fn(&Path) -> ReadOptions + Sync),
    /// Checks each side of a changed entry.
    pub check: &'a CheckFn<'a>,
    /// Applies the baseline to the violations of the head.
    pub apply_baseline: &'a BaselineFn<'a>,
    /// The distance in px by which outlines may differ without a visible change.
    pub pixel_tolerance: f64,
    /// Patterns for text whose changes are not visible changes, such as timestamps.
    pub ignored_text: &'a [Regex],
    /// The old and new paths of sources that are known to be renamed.
    pub renamed_sources: &'a [[PathBuf; 2]],
}

impl Default for DiffOptions<'_> {
    fn default() -> Self {
        Self {
            read_options: &|_| ReadOptions::default(),
            check: &|_, _, diagram| Oracle::new().run(&[Layer::Render], diagram, None),
            apply_baseline: &|_, violations| violations,
            pixel_tolerance: DEFAULT_PIXEL_TOLERANCE,
            ignored_text: &[],
            renamed_sources: &[],
        }
    }
}
