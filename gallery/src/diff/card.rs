//! Converts an entry of a diff to the values of its card on the review page.

use itertools::Itertools;
use serde::Serialize;

use super::graph::EditKind;
use super::image::Visibility;
use super::matching::{BASE, HEAD};
use super::messages::MetricRow;
use super::model::{Change, Status};
use super::text::DiffLine;
use crate::page::{Card, CardStatus, Pane, Row, format_rows};

/// The maximum number of edits and of violations whose text the search of a large review covers.
const MAX_SEARCHED_ROWS: usize = 20;

#[derive(Serialize)]
pub(super) struct CardDetails<'a> {
    base: Option<&'a Pane>,
    head: Option<&'a Pane>,
    /// The lists as HTML. They can be long, and a template loop is slow.
    edits: String,
    appeared: String,
    fixed: String,
    layout_notes: String,
    edit_count: usize,
    appeared_count: usize,
    fixed_count: usize,
    layout_summary: Option<String>,
    skipped: Option<String>,
    metrics: Vec<MetricRow>,
    text_diff: &'a [DiffLine],
}

impl Change {
    pub(super) fn to_card(&self) -> Card<'_, CardDetails<'_>> {
        let shows_images = self.visibility != Visibility::Same || self.status == Status::Renamed;
        let panes @ [base, head] =
            self.panes.each_ref().map(|pane| pane.as_ref().filter(|_| shows_images));
        let locate = |side: usize, bbox| panes[side].map(|pane| pane.to_stage_box(bbox));
        let edits = self.edits.iter().map(|edit| {
            let (class, side) = match edit.kind {
                EditKind::Added => ("added", HEAD),
                EditKind::Removed => ("removed", BASE),
                _ => ("modified", HEAD),
            };
            Row::from_text(class, &edit.sentence.to_string(), locate(side, edit.bbox))
        });
        let layout_notes = self.iter_layout_notes().map(|note| {
            Row::from_text(
                "",
                &note.to_sentence().to_string(),
                locate(note.side(), note.element.bbox),
            )
        });
        // The regions are in unaligned pixels, so they locate a change only if neither image is offset.
        let is_unshifted =
            panes.iter().flatten().all(|pane| pane.origin.iter().all(|&offset| offset == 0.0));
        let regions =
            self.regions.iter().zip(1..).filter(|_| is_unshifted).map(|(&region, number)| {
                Row::from_text("region", &format!("Pixels differ in region {number}"), Some(region))
            });
        let searched_edits =
            self.edits.iter().take(MAX_SEARCHED_ROWS).map(|edit| edit.sentence.to_string());
        let violations = self.appeared.iter().chain(&self.fixed).take(MAX_SEARCHED_ROWS);
        let searched_violations =
            violations.map(|violation| format!("{} {}", violation.rule, violation.message));
        Card {
            section: self.classify().title(),
            name: &self.name,
            status: CardStatus::from_violations(&self.appeared)
                .or((!self.fixed.is_empty()).then_some(CardStatus::Improved)),
            headline: self.format_headline(),
            keywords: searched_edits.chain(searched_violations).join(" "),
            thumbnail: None,
            size: Pane::compute_stage_size(panes.into_iter().flatten()),
            details: CardDetails {
                base,
                head,
                edits: format_rows(edits),
                appeared: format_rows(
                    self.appeared.iter().map(|violation| Row::from_violation(violation, head)),
                ),
                fixed: format_rows(
                    self.fixed.iter().map(|violation| Row::from_violation(violation, base)),
                ),
                layout_notes: format_rows(layout_notes.chain(regions)),
                edit_count: self.edits.len(),
                appeared_count: self.appeared.len(),
                fixed_count: self.fixed.len(),
                layout_summary: (self.metrics.is_some() && self.visible)
                    .then(|| self.format_layout_summary()),
                skipped: self.format_skipped_rules(),
                metrics: self.build_metric_rows(),
                text_diff: &self.text_diff,
            },
        }
    }
}
