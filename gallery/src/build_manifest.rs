//! The build manifest, `railcheck-gallery.json`. It stores what the SVGs do not contain: the maps
//! that failed to render, and the violations of all layers.

use std::fs;
use std::path::Path;

use kurbo::Rect;
use railcheck_oracle::diagram::Severity;
use railcheck_oracle::{Layer, RULES, Violation};
use serde::{Deserialize, Serialize};

use crate::{Error, GalleryEntry, files};

pub(crate) const FILE_NAME: &str = "railcheck-gallery.json";
const VERSION: u32 = 1;

/// A serialised [`Violation`]. It may come from another railcheck version with different rules.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredViolation {
    /// The rule id, `coverage-lost`, or `render-failed` or `unreadable` if there is no SVG to check.
    pub rule: String,
    /// The layer that reported the violation.
    pub layer: Layer,
    /// The severity.
    pub severity: Severity,
    /// The description of the violation.
    pub message: String,
    /// The ids of the elements involved.
    pub elements: Vec<String>,
    /// The bounding box as `[x, y, width, height]`.
    pub bbox: [f64; 4],
    /// The measured value, in the rule's unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
    /// The individual defects, if this violation groups several that have one cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub occurrences: Vec<Self>,
}

impl StoredViolation {
    pub(crate) fn from_failure(rule: &str, layer: Layer, message: String) -> Self {
        let (rule, severity) = (rule.to_owned(), Severity::Error);
        Self {
            rule,
            layer,
            severity,
            message,
            elements: Vec::new(),
            bbox: [0.0; 4],
            amount: None,
            occurrences: Vec::new(),
        }
    }

    /// Yields the occurrences, or this violation if it is not a group.
    pub(crate) fn iter_occurrences(&self) -> impl Iterator<Item = &Self> {
        self.occurrences.iter().chain(self.occurrences.is_empty().then_some(self))
    }

    /// Converts it back to a [`Violation`], if its rule is in the registry.
    #[must_use]
    pub fn to_violation(&self) -> Option<Violation> {
        let rule = RULES.iter().find(|rule| rule.id == self.rule)?.id;
        Some(Violation {
            severity: self.severity,
            elements: self.elements.clone(),
            bbox: from_xywh(self.bbox),
            amount: self.amount,
            occurrences: self.occurrences.iter().filter_map(Self::to_violation).collect(),
            ..Violation::new_error(rule, self.layer, self.message.clone())
        })
    }

    /// Returns whether the severity is [`Severity::Error`].
    #[must_use]
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl From<Violation> for StoredViolation {
    fn from(violation: Violation) -> Self {
        let Violation {
            rule, layer, severity, message, elements, bbox, amount, occurrences, ..
        } = violation;
        Self {
            rule: rule.to_owned(),
            layer,
            severity,
            message,
            elements,
            bbox: to_xywh(bbox),
            amount: amount.map(round_to_hundredth),
            occurrences: occurrences.into_iter().map(Self::from).collect(),
        }
    }
}

/// Rounds `value` to two decimal places. A non-finite value becomes 0, because JSON cannot
/// represent it.
pub(crate) fn round_to_hundredth(value: f64) -> f64 {
    let value = (value * 100.0).round() / 100.0;
    if value.is_normal() { value } else { 0.0 }
}

pub(crate) fn to_xywh(rect: Rect) -> [f64; 4] {
    [rect.x0, rect.y0, rect.width(), rect.height()].map(round_to_hundredth)
}

pub(crate) fn from_xywh([x, y, width, height]: [f64; 4]) -> Rect {
    Rect::new(x, y, x + width, y + height)
}

/// The build result of one gallery entry.
#[derive(Debug, Serialize, Deserialize)]
pub struct BuildRecord {
    /// The path of the SVG relative to the gallery.
    pub name: String,
    /// The path of the source map.
    pub map: String,
    /// Whether the map failed to render. If so, its only violation contains the error message.
    pub failed: bool,
    /// The SHA-256 hash of the SVG in hexadecimal. It is absent if the map failed to render, and
    /// in a manifest of railcheck 0.1.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The violations of all four layers.
    pub violations: Vec<StoredViolation>,
}

impl BuildRecord {
    pub(crate) fn new(
        entry: &GalleryEntry,
        svg: Option<&str>,
        violations: Vec<StoredViolation>,
    ) -> Self {
        Self {
            name: entry.name.clone(),
            map: entry.map.display().to_string(),
            failed: svg.is_none(),
            sha256: svg.map(files::hash_bytes),
            violations,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct VersionedEntries<Entries> {
    version: u32,
    entries: Entries,
}

/// Reads the records in `directory`. The result is empty if there is no manifest, as in the output
/// of another tool.
pub(crate) fn read(directory: &Path) -> Result<Vec<BuildRecord>, Error> {
    let path = directory.join(FILE_NAME);
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let text = fs::read_to_string(&path).map_err(Error::from_io(&path))?;
    match serde_json::from_str(&text).map_err(|error| Error::invalid_input(&path, error))? {
        VersionedEntries { version: VERSION, entries } => Ok(entries),
        VersionedEntries { version, .. } => Err(Error::invalid_input(
            &path,
            format!("version {version} is not supported; expected {VERSION}"),
        )),
    }
}

pub(crate) fn write(directory: &Path, records: impl Serialize) -> Result<(), Error> {
    write_versioned_json(&directory.join(FILE_NAME), records)
}

/// Writes `{"version": 1, "entries": …}`.
pub(crate) fn write_versioned_json(path: &Path, entries: impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(&VersionedEntries { version: VERSION, entries });
    files::write(path, json.map_err(|error| Error::invalid_input(path, error))? + "\n")
}
