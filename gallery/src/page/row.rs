//! The rows of the lists of edits and violations.

use std::fmt;

use itertools::Itertools;
use railcheck_oracle::diagram::xml::escape;

use super::pane::Pane;
use crate::build_manifest::StoredViolation;

/// A list item. If it has a box, a click zooms to it.
pub(crate) struct Row {
    class: &'static str,
    html: String,
    stage_box: Option<[f64; 4]>,
}

impl Row {
    pub fn from_text(class: &'static str, text: &str, stage_box: Option<[f64; 4]>) -> Self {
        Self { class, html: escape(text), stage_box }
    }

    pub fn from_violation(violation: &StoredViolation, pane: Option<&Pane>) -> Self {
        let (class, rule, message) =
            (violation.severity.name(), escape(&violation.rule), escape(&violation.message));
        // A violation without a position has an all-zero `bbox`.
        let stage_box = pane
            .filter(|_| violation.bbox.iter().any(|&value| value != 0.0))
            .map(|pane| pane.to_stage_box(violation.bbox));
        Self {
            class,
            html: format!("<b>{class}</b> <code>{rule}</code> <span>{message}</span>"),
            stage_box,
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { class, html, stage_box } = self;
        match stage_box {
            Some([x, y, width, height]) => {
                write!(
                    f,
                    r#"<li class="{class}"><button data-box="{x} {y} {width} {height}">{html}</button></li>"#
                )
            }
            None => write!(f, r#"<li class="{class}">{html}</li>"#),
        }
    }
}

pub(crate) fn format_rows(mut rows: impl Iterator<Item = Row>) -> String {
    rows.join("")
}
