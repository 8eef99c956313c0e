//! The result types of a gallery diff.

use railcheck_oracle::metrics::Metrics;
use serde::Serialize;

use super::elements::ElementChanges;
use super::graph::Edit;
use super::image::Visibility;
use super::sentence::Sentence;
use super::text::DiffLine;
use crate::build_manifest::StoredViolation;
use crate::page::Pane;

/// The differences between two galleries.
#[derive(Debug)]
pub struct Diff {
    /// The entries whose bytes differ, most severe first.
    pub entries: Vec<Change>,
    /// The number of byte-identical entries.
    pub identical_count: usize,
    /// The number of maps that failed to render on both sides.
    pub failing_count: usize,
    /// The diagram files that the comparison left out, with the reason.
    pub omissions: Vec<Sentence>,
}

/// Which sides contain an entry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Both.
    #[default]
    Changed,
    /// Both, under different names.
    Renamed,
    /// Only the head.
    Added,
    /// Only the base.
    Removed,
}

/// The differences between the two sides of one entry.
#[derive(Debug, Default, Serialize)]
pub struct Change {
    /// The path of the SVG relative to the gallery.
    pub name: String,
    /// Which sides contain the entry. A map that failed to render counts as present.
    pub status: Status,
    /// The name in the base, if the entry was renamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_name: Option<String>,
    /// Whether the images may differ. It is `false` only if they are proved to be the same, within
    /// the pixel tolerance and apart from ignored text.
    pub visible: bool,
    /// The error message of a side whose map failed to render or whose SVG is unreadable.
    pub error: Option<String>,
    /// The number of differing pixels. If only one side has an image, this is its area.
    pub changed_pixels: u64,
    /// The bounding boxes of the largest clusters of differing pixels, as `[x, y, width, height]`.
    pub regions: Vec<[f64; 4]>,
    /// Violations that only the head has or that became much worse, errors first.
    pub appeared: Vec<StoredViolation>,
    /// Violations that only the base has.
    pub fixed: Vec<StoredViolation>,
    /// The rules that were skipped on the head. Their violations in the base are not reported as
    /// fixed.
    pub skipped: Vec<&'static str>,
    /// The changes to the graph and the text, by their labels.
    pub edits: Vec<Edit>,
    /// The changes to individual elements, by their ids.
    #[serde(flatten)]
    pub elements: ElementChanges,
    /// The metrics of the base and the head.
    pub metrics: Option<[Metrics; 2]>,
    #[serde(skip)]
    pub(super) visibility: Visibility,
    #[serde(skip)]
    pub(super) panes: [Option<Pane>; 2],
    #[serde(skip)]
    pub(super) text_diff: Vec<DiffLine>,
}

impl Change {
    /// Returns the number of new error-level violations.
    #[must_use]
    pub fn count_new_errors(&self) -> usize {
        self.appeared.iter().filter(|violation| violation.is_error()).count()
    }
}
