//! Describes a diff in text, for the HTML page, the Markdown summary and the terminal.

use std::fmt;

use itertools::Itertools;
use railcheck_oracle::metrics::Metrics;
use railcheck_oracle::report::format_count;
use serde::Serialize;

use super::elements::ChangedElement;
use super::image::Visibility;
use super::matching::{BASE, HEAD};
use super::model::{Change, Diff, Status};
use super::sentence::Sentence;
use crate::text_format::{format_severity_counts, truncate_line};

/// The maximum number of edits in a headline.
pub(super) const MAX_HEADLINE_EDITS: usize = 3;

/// The maximum number of edits, and of new violations, that the terminal lists for one entry.
const MAX_TERMINAL_EDITS: usize = 20;
const MAX_TERMINAL_VIOLATIONS: usize = 3;

/// The lengths, in characters, at which the terminal truncates a rule id and a message, and a
/// headline truncates a label.
const MAX_RULE_CHARS: usize = 40;
const MAX_MESSAGE_CHARS: usize = 200;
const MAX_HEADLINE_LABEL_CHARS: usize = 100;

/// Distances below this, in px, are printed with one decimal place.
const DECIMAL_DISTANCE_LIMIT: f64 = 10.0;

/// A displacement component of at most this many px is omitted.
const NEGLIGIBLE_DISTANCE: f64 = 0.1;

/// The sections of a diff report, in display order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Regressions,
    Status(Status),
    Invisible,
}

impl Section {
    pub fn title(self) -> &'static str {
        match self {
            Self::Regressions => "Regressions",
            Self::Status(Status::Changed) => "Changed",
            Self::Status(Status::Renamed) => "Renamed",
            Self::Status(Status::Added) => "Added",
            Self::Status(Status::Removed) => "Removed",
            Self::Invisible => "No visible change",
        }
    }
}

/// A change of position or size, or a change to a shape that is not part of the graph.
pub(super) struct LayoutNote<'a> {
    pub verb: &'static str,
    pub element: &'a ChangedElement,
    detail: String,
}

impl LayoutNote<'_> {
    /// The side that contains the box of the element.
    pub fn side(&self) -> usize {
        if self.verb == "removed" { BASE } else { HEAD }
    }

    pub fn to_sentence(&self) -> Sentence {
        let Self { verb, element: ChangedElement { kind, id, .. }, detail } = self;
        let name = if id.is_empty() { "" } else { " {}" };
        let separator = if detail.is_empty() { "" } else { ": " };
        let template =
            format!("{}{} {kind}{name}{separator}{detail}", verb[..1].to_uppercase(), &verb[1..]);
        Sentence::new(template, Some(id).filter(|id| !id.is_empty()))
    }
}

#[derive(Serialize)]
pub(super) struct MetricRow {
    pub name: &'static str,
    pub base: f64,
    pub head: f64,
}

impl Diff {
    /// Formats the totals of the diff as one line.
    pub(super) fn format_totals(&self) -> String {
        let counts = self.entries.iter().counts_by(|entry| entry.status);
        let statuses =
            counts.into_iter().sorted().map(|(status, count)| format!("{count} {status}"));
        let failing_count = (self.failing_count > 0)
            .then(|| format!("{} failed on both sides", self.failing_count));
        let counts = statuses
            .chain([format!("{} identical", self.identical_count)])
            .chain(failing_count)
            .join(", ");
        let appeared =
            format_severity_counts(self.entries.iter().flat_map(|entry| &entry.appeared), "new ");
        let violation_summary =
            if appeared.is_empty() { "no new violations".to_owned() } else { appeared.join(", ") };
        match self.entries.iter().filter(|entry| !entry.skipped.is_empty()).count() {
            0 => format!("{counts}; {violation_summary}"),
            skipped_count => {
                format!(
                    "{counts}; {violation_summary}; rules were skipped for {}",
                    format_count(skipped_count, "SVG")
                )
            }
        }
    }
}

/// Prints each entry with its edits and new violations, then the totals and the omissions.
impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for entry in &self.entries {
            let name = truncate_line(&entry.name, usize::MAX);
            writeln!(f, "{:<7} {name}: {}", entry.status, entry.format_headline())?;
            for edit in entry.edits.iter().take(MAX_TERMINAL_EDITS).skip(MAX_HEADLINE_EDITS) {
                writeln!(f, "        {}", edit.sentence)?;
            }
            for violation in entry.appeared.iter().take(MAX_TERMINAL_VIOLATIONS) {
                writeln!(
                    f,
                    "        {}: {}",
                    truncate_line(&violation.rule, MAX_RULE_CHARS),
                    truncate_line(&violation.message, MAX_MESSAGE_CHARS)
                )?;
            }
        }
        writeln!(f, "{}", self.format_totals())?;
        self.omissions.iter().try_for_each(|omission| writeln!(f, "Not compared: {omission}"))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&Section::Status(*self).title().to_lowercase())
    }
}

impl Change {
    pub(super) fn classify(&self) -> Section {
        // An added entry has no base to compare with, so only an error makes it a regression.
        let regression_count = if self.status == Status::Added {
            self.count_new_errors()
        } else {
            self.appeared.len()
        };
        match regression_count {
            1.. => Section::Regressions,
            0 if self.visible || self.status == Status::Renamed => Section::Status(self.status),
            0 => Section::Invisible,
        }
    }

    fn describe_state(&self) -> Option<&'static str> {
        match (self.status, &self.panes, self.visibility) {
            (Status::Removed, ..) => Some("no longer in the gallery"),
            (_, [_, None], _) => Some("failed"),
            (Status::Added, ..) => Some("new in the gallery"),
            (_, [None, _], _) => Some("renders now, failed before"),
            (.., Visibility::Unproved) if self.edits.is_empty() => {
                Some("may look different: the markup differs in features that only a browser draws")
            }
            (.., Visibility::PixelsDiffer | Visibility::Unproved) => None,
            (Status::Renamed, _, Visibility::Same) => Some("the image is the same"),
            (.., Visibility::Same) => Some("the bytes differ, the image does not"),
            (.., Visibility::WithinTolerance) => Some("outlines differ within the pixel tolerance"),
            (.., Visibility::IgnoredText) => Some("only ignored text differs"),
        }
    }

    /// Returns a one-line summary: the first edits or else the layout changes, then the violations.
    pub(super) fn build_headline(&self) -> Sentence {
        let edits = self.edits.iter().take(MAX_HEADLINE_EDITS).map(|edit| edit.sentence.clone());
        let remaining_count = self.edits.len().saturating_sub(MAX_HEADLINE_EDITS);
        let overflow = (remaining_count > 0).then(|| format_count(remaining_count, "more edit"));
        let state = self.describe_state();
        let layout =
            (state.is_none() && self.edits.is_empty()).then(|| self.format_layout_summary());
        let fixed = (!self.fixed.is_empty()).then(|| format!("{} fixed", self.fixed.len()));
        let counts = (state.map(String::from).into_iter().chain(overflow).chain(layout))
            .chain(format_severity_counts(&self.appeared, "new "))
            .chain(fixed)
            .join(", ");
        let previous_name = self.previous_name.iter().map(|name| Sentence::new("was {}", [name]));
        let broken_state =
            self.appeared.iter().find_map(|violation| match violation.rule.as_str() {
                "render-error" => Some(Sentence::from_words("now an error message")),
                "empty-diagram" => Some(Sentence::from_words("now empty")),
                _ => None,
            });
        let parts = (broken_state.filter(|_| self.status != Status::Added).into_iter())
            .chain(edits)
            .chain(previous_name)
            .chain((!counts.is_empty()).then(|| Sentence::from_words(counts)));
        let headline = parts
            .reduce(|headline, part| headline.concat(&Sentence::from_words("; ")).concat(&part));
        headline.unwrap_or_else(|| Sentence::from_words(""))
    }

    pub(super) fn format_headline(&self) -> String {
        self.build_headline()
            .format_with(|label| format!("“{}”", truncate_line(label, MAX_HEADLINE_LABEL_CHARS)))
    }

    /// Yields the element changes that [`Change::edits`] does not describe.
    pub(super) fn iter_layout_notes(&self) -> impl Iterator<Item = LayoutNote<'_>> {
        let changes = &self.elements;
        let lists = [
            ("added", &changes.added),
            ("removed", &changes.removed),
            ("restyled", &changes.restyled),
        ];
        let others = lists
            .into_iter()
            .flat_map(|(verb, list)| list.iter().map(move |element| (verb, element)));
        let others =
            others.filter(|(_, element)| matches!(element.kind, "shape" | "canvas" | "legend"));
        let reshaped = changes.reshaped.iter().map(|element| ("reshaped", element));
        let moved = changes.moved.iter().map(|moved| LayoutNote {
            verb: "moved",
            element: &moved.element,
            detail: format_displacement(moved.dx, moved.dy),
        });
        let notes = others.chain(reshaped);
        notes
            .map(|(verb, element)| LayoutNote { verb, element, detail: element.detail.clone() })
            .chain(moved)
    }

    /// Formats the counts of the layout notes and of the changed pixels.
    pub(super) fn format_layout_summary(&self) -> String {
        let shift =
            self.elements.shift.map(|[dx, dy]| format!("shifted {}", format_displacement(dx, dy)));
        let verb_counts = self.iter_layout_notes().map(|note| note.verb).dedup_with_count();
        let counts =
            verb_counts.map(|(count, verb)| format!("{} {verb}", format_count(count, "element")));
        counts.chain(shift).chain([format!("{} px differ", self.changed_pixels)]).join(", ")
    }

    pub(super) fn format_skipped_rules(&self) -> Option<String> {
        (!self.skipped.is_empty())
            .then(|| format!("Rules that could not run: {}", self.skipped.join(", ")))
    }

    #[expect(clippy::cast_precision_loss, reason = "counts are far below 2^52")]
    pub(super) fn build_metric_rows(&self) -> Vec<MetricRow> {
        let Some([base, head]) = self.metrics.as_ref().filter(|_| self.visible) else {
            return Vec::new();
        };
        let build_row = |name, get_value: fn(&Metrics) -> Option<f64>| {
            Some(MetricRow { name, base: get_value(base)?.round(), head: get_value(head)?.round() })
        };
        let rows = [
            build_row("bends", |side| Some(side.bends? as f64)),
            build_row("crossings", |side| Some(side.crossings? as f64)),
            build_row("area", |side| side.area),
        ];
        rows.into_iter().flatten().collect()
    }
}

/// Formats a displacement, such as `12 px right and 3.5 px up`.
fn format_displacement(dx: f64, dy: f64) -> String {
    let format_component = |(offset, positive_name, negative_name): (f64, &str, &str)| {
        let precision = if offset.abs() < DECIMAL_DISTANCE_LIMIT { 10.0 } else { 1.0 };
        let length = (offset.abs() * precision).round() / precision;
        (length > NEGLIGIBLE_DISTANCE).then(|| {
            format!("{length} px {}", if offset > 0.0 { positive_name } else { negative_name })
        })
    };
    [(dx, "right", "left"), (dy, "down", "up")]
        .into_iter()
        .filter_map(format_component)
        .join(" and ")
}
