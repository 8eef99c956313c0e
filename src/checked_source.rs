//! The result of checking one diagram, and its conversion to a report or an annotated SVG.

use std::borrow::Cow;
use std::path::Path;

use railcheck_oracle::debug_svg::{annotate_roles, annotate_svg, render_wireframe};
use railcheck_oracle::diagram::Diagram;
use railcheck_oracle::metrics::compute_metrics;
use railcheck_oracle::report::{CheckedInput, Coverage, FileReport};
use railcheck_oracle::{CheckResult, Violation};

use crate::source::to_portable_path;
use crate::{Source, icon};

/// The last line of every annotated SVG.
const ANNOTATION_SIGNATURE: &str = "<!-- annotated by railcheck -->";

/// Whether `svg` is a result of [`CheckedSource::to_annotated_svg`].
#[must_use]
pub fn is_annotated_svg(svg: &str) -> bool {
    svg.trim_end().ends_with(ANNOTATION_SIGNATURE)
}

/// The result of checking one diagram.
#[derive(Debug, Default)]
pub struct CheckedSource {
    /// The violations and skipped rules. A map's source warnings are the first violations.
    pub result: CheckResult,
    /// A map's source warnings, formatted with their source lines.
    pub warnings: String,
    /// `None` if a guard aborted the layout, or a tool failed.
    pub(crate) diagram: Option<(CheckedInput, Diagram)>,
    pub(crate) svg: Option<String>,
}

impl CheckedSource {
    /// Builds the report entry for `path`, with quality metrics if `include_metrics` is set.
    #[must_use]
    pub fn to_report(&self, path: &Path, include_metrics: bool) -> FileReport {
        let diagram = self.diagram.as_ref();
        FileReport {
            path: to_portable_path(path),
            result: self.result.clone(),
            coverage: diagram.map(|(input, diagram)| Coverage::new(*input, diagram)),
            metrics: diagram
                .filter(|_| include_metrics)
                .map(|(_, diagram)| compute_metrics(diagram)),
            ..FileReport::default()
        }
    }

    /// Builds one report entry for all `diagrams` of the file at `path`. It has metrics only if
    /// there is one diagram.
    #[must_use]
    pub fn merge_reports(diagrams: &[Self], path: &Path, include_metrics: bool) -> FileReport {
        let include_metrics = include_metrics && diagrams.len() == 1;
        let reports = diagrams.iter().map(|checked| checked.to_report(path, include_metrics));
        reports.reduce(FileReport::append).unwrap_or_default()
    }

    /// Whether this is the result of an SVG `source` that is an icon, a logo or a sprite sheet.
    #[must_use]
    pub fn is_icon(&self, source: &Source) -> bool {
        matches!(&self.diagram, Some((CheckedInput::Svg, diagram)) if icon::is_icon(source, diagram))
    }

    /// Returns the checked SVG, or a wireframe for layout JSON; `None` if nothing was drawn.
    #[must_use]
    pub fn to_svg(&self) -> Option<String> {
        self.svg.clone().or_else(|| Some(render_wireframe(&self.diagram.as_ref()?.1)))
    }

    /// Returns [`to_svg`](Self::to_svg) with `violations` marked, over the assigned roles if
    /// `show_roles` is set.
    #[must_use]
    pub fn to_annotated_svg(&self, violations: &[Violation], show_roles: bool) -> Option<String> {
        let svg = self.to_svg()?;
        // The result is UTF-8, whichever encoding the XML declaration names.
        let declared = svg.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>"));
        let mut svg = Cow::Borrowed(declared.map_or(svg.as_str(), |(_, body)| body));
        if let Some((_, diagram)) = self.diagram.as_ref().filter(|_| show_roles) {
            svg = annotate_roles(&svg, diagram).into();
        }
        Some(format!("{}\n{ANNOTATION_SIGNATURE}\n", annotate_svg(&svg, violations)))
    }
}
