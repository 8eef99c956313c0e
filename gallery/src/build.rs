//! Builds a gallery: its SVGs, index page and build manifest.

use std::path::Path;

use itertools::Itertools;
use kurbo::Rect;
use railcheck_oracle::report::format_count;
use railcheck_oracle::{Layer, Violation};
use rayon::prelude::*;
use serde::Serialize;

use crate::files;
use crate::output_ownership::OwnedFiles;
use crate::page::{self, Card, CardStatus, Page, PageHeader, Pane, Row, Thumbnail, format_rows};
use crate::text_format::format_severity_counts;
use crate::{BuildRecord, Error, GalleryEntry, StoredViolation, build_manifest};

/// The renderer's output for one entry.
#[derive(Debug)]
pub struct RenderOutput {
    /// The source text of the map.
    pub source: String,
    /// The SVG, or the message of the render error.
    pub result: Result<RenderedSvg, String>,
}

/// A successfully rendered map.
#[derive(Debug)]
pub struct RenderedSvg {
    /// The SVG document.
    pub svg: String,
    /// The view box of the SVG.
    pub canvas: Rect,
    /// The violations of all layers.
    pub violations: Vec<Violation>,
    /// The title and the labels, for the search of the index page.
    pub labels: Vec<String>,
    /// Formatted warnings about the map's source.
    pub warnings: String,
}

#[derive(Serialize)]
struct CardDetails<'a> {
    title: &'a str,
    map: String,
    source: String,
    warnings: String,
    image: Option<Pane>,
    /// The rows of the list, as HTML.
    violations: String,
    violation_count: usize,
}

/// The result of a gallery build.
#[derive(Debug)]
pub struct BuildResult {
    /// One record for each entry.
    pub records: Vec<BuildRecord>,
    /// The names of stale SVGs that were not removed, because their content changed after the
    /// previous build.
    pub kept_names: Vec<String>,
}

/// Renders `entries` into `output_directory` in parallel, and removes the stale SVGs of the
/// previous build. A map that fails to render does not affect the others. Concurrent builds into
/// one directory write one after the other.
///
/// # Errors
/// If `output_directory` cannot be written, or the build would replace an `index.html` or an SVG
/// that it did not generate. No file is changed in the second case.
pub fn build_gallery(
    entries: &[GalleryEntry],
    output_directory: &Path,
    render: impl Fn(&GalleryEntry) -> RenderOutput + Sync,
) -> Result<BuildResult, Error> {
    let outputs: Vec<_> = entries.par_iter().map(|entry| to_output(entry, render(entry))).collect();
    let (records, svgs, cards): (Vec<_>, Vec<_>, Vec<_>) = outputs.into_iter().multiunzip();
    let header = PageHeader {
        title: "Gallery",
        totals: format_totals(&records, &cards),
        omissions: Vec::new(),
    };
    let page = Page::Build.render(&header, &cards)?;

    let _lock = files::lock_directory(output_directory)?;
    files::ensure_overwritable(
        &output_directory.join(page::FILE_NAME),
        Page::Build.generator_name(),
    )?;
    let owned_files = OwnedFiles::read(output_directory)?;
    owned_files.ensure_replaceable(&records)?;
    // The old and new hashes are recorded first, so that the build after an interrupted one
    // recognises both versions of each SVG.
    let pending_records = owned_files.records.iter().chain(&records).collect_vec();
    build_manifest::write(output_directory, pending_records)?;
    entries.iter().zip(svgs).try_for_each(|(entry, svg)| {
        svg.map_or(Ok(()), |svg| files::write(&output_directory.join(&entry.name), svg))
    })?;
    let kept_names = owned_files.remove_stale(&records)?;
    build_manifest::write(output_directory, &records)?;

    page.write(output_directory)?;
    Ok(BuildResult { records, kept_names })
}

fn format_totals(records: &[BuildRecord], cards: &[Card<CardDetails>]) -> String {
    let failed_count = records.iter().filter(|entry| entry.failed).count();
    let violating_count =
        records.iter().filter(|entry| !entry.violations.is_empty()).count() - failed_count;
    let warning_count = cards.iter().filter(|card| !card.details.warnings.is_empty()).count();
    format!(
        "{}: {failed_count} failed, {violating_count} with violations, {warning_count} with source warnings",
        format_count(records.len(), "map")
    )
}

/// Writes an empty gallery, for a side of a comparison that has no maps.
///
/// # Errors
/// As [`build_gallery`].
pub fn build_empty_gallery(output_directory: &Path) -> Result<(), Error> {
    let render_nothing =
        |_: &GalleryEntry| RenderOutput { source: String::new(), result: Err(String::new()) };
    build_gallery(&[], output_directory, render_nothing).map(drop)
}

/// Returns whether [`build_gallery`] has completed in `directory`.
#[must_use]
pub fn is_built(directory: &Path) -> bool {
    Page::Build.exists_in(directory)
}

/// Returns whether `directory` contains an SVG at any depth.
///
/// # Errors
/// If `directory` cannot be listed.
pub fn contains_svg(directory: &Path) -> Result<bool, Error> {
    Ok(!files::find_files(directory, files::SVG_EXTENSIONS, files::IgnoredFiles::Include)?
        .is_empty())
}

/// Returns the record, the SVG and the index card of `entry`.
fn to_output(
    entry: &GalleryEntry,
    rendered: RenderOutput,
) -> (BuildRecord, Option<String>, Card<'_, CardDetails<'_>>) {
    let (svg, image, violations, labels, warnings) = match rendered.result {
        Ok(RenderedSvg { svg, canvas, violations, labels, warnings }) => {
            let pane = Pane::new(page::encode_url(&entry.name), &svg, canvas, canvas.size());
            (Some(svg), Some(pane), violations.into_iter().map_into().collect(), labels, warnings)
        }
        Err(message) => {
            let failure = StoredViolation::from_failure("render-failed", Layer::Guard, message);
            (None, None, vec![failure], Vec::new(), String::new())
        }
    };
    let record = BuildRecord::new(entry, svg.as_deref(), violations);
    let violations = &record.violations;
    let mut counts = format_severity_counts(violations, "");
    counts.extend((!warnings.is_empty()).then(|| "source warnings".to_owned()));
    let headline = match counts[..] {
        _ if record.failed => "failed".to_owned(),
        [] => "no violations".to_owned(),
        _ => counts.join(", "),
    };
    let card = Card {
        section: &entry.group,
        name: &entry.name,
        status: CardStatus::from_violations(violations)
            .or((!warnings.is_empty()).then_some(CardStatus::Warning)),
        headline,
        keywords: [&entry.title].into_iter().chain(&labels).join(" "),
        thumbnail: Some(Thumbnail {
            url: svg.is_some().then(|| page::encode_url(&entry.name)),
            caption: if entry.title.is_empty() { &entry.name } else { &entry.title },
        }),
        size: Pane::compute_stage_size(&image),
        details: CardDetails {
            title: &entry.title,
            map: record.map.clone(),
            source: rendered.source,
            warnings,
            violations: format_rows(
                violations.iter().map(|violation| Row::from_violation(violation, image.as_ref())),
            ),
            violation_count: violations.len(),
            image,
        },
    };
    (record, svg, card)
}
