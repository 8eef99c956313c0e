//! Reads and parses one side of an entry.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use railcheck_oracle::Layer;
use railcheck_oracle::debug_svg::render_wireframe;
use railcheck_oracle::diagram::Diagram;
use railcheck_oracle::import::json::read_layout;
use railcheck_oracle::import::svg::{
    ColorScheme, ReadOptions, Svg, SvgError, decode_svg, read_svg, read_svg_with_options,
};

use super::side::EntryFiles;
use super::text_pruning::remove_all_text;
use crate::build_manifest::StoredViolation;
use crate::page::Pane;
use crate::{files, lfs};

/// The text of an SVG with more text elements than this is rasterised only where that is needed.
const MAX_EAGER_TEXT_ELEMENTS: usize = 2000;

/// A parsed SVG. For layout JSON it is the wireframe.
pub(super) struct LoadedSvg {
    pub text: String,
    pub svg: Svg,
    /// Whether `svg` was parsed without its text elements, so that only its size is valid.
    pub is_text_omitted: bool,
    /// The diagram, if it is not that of `svg`.
    source_diagram: Option<Diagram>,
}

/// The content of an SVG or layout file.
enum Content {
    Svg(String),
    Layout(Box<Diagram>),
}

fn format_svg_error(cause: &SvgError) -> String {
    format!("not a readable SVG: {cause}")
}

fn read_content(path: &Path, is_layout: bool) -> Result<Content, String> {
    let bytes =
        files::read_bounded(path).map_err(|cause| format!("cannot read the file: {cause}"))?;
    if lfs::parse_pointer(&bytes).is_some() {
        return Err("a Git LFS pointer whose object is missing; run `git lfs fetch`".into());
    }
    if !is_layout {
        let text = decode_svg(&bytes).map_err(|cause| format_svg_error(&cause))?;
        return Ok(Content::Svg(text.into_owned()));
    }
    let to_message = |cause: &dyn std::fmt::Display| format!("not a readable layout: {cause}");
    let text = str::from_utf8(&bytes).map_err(|cause| to_message(&cause))?;
    let layout = read_layout(text).map_err(|cause| to_message(&cause))?;
    Ok(Content::Layout(layout.ok_or_else(|| to_message(&"the JSON has no known format"))?.into()))
}

/// Returns the diagram in the SVG or layout file at `path`, if it is readable.
pub(crate) fn read_diagram(path: &Path, is_layout: bool) -> Option<Diagram> {
    match read_content(path, is_layout).ok()? {
        Content::Svg(text) => read_svg(&text).ok(),
        Content::Layout(diagram) => Some(*diagram),
    }
}

impl LoadedSvg {
    /// Reads `entry`, or returns the `render-failed` or `unreadable` violation that explains why it
    /// has no image.
    pub fn read(entry: &EntryFiles, options: &ReadOptions) -> Result<Self, Box<StoredViolation>> {
        let to_violation =
            |cause: String| StoredViolation::from_failure("unreadable", Layer::Render, cause);
        let Some(path) = &entry.path else {
            let recorded = entry.record.as_ref().and_then(|record| record.violations.first());
            let fallback = || to_violation("the entry has no SVG".into());
            return Err(recorded.cloned().unwrap_or_else(fallback).into());
        };
        let (text, layout) = match read_content(path, entry.is_layout).map_err(to_violation)? {
            Content::Svg(text) => (text, None),
            Content::Layout(diagram) => (render_wireframe(&diagram), Some(*diagram)),
        };
        Self::parse_source(text, layout, options)
            .map_err(|cause| to_violation(format_svg_error(&cause)).into())
    }

    fn parse_source(
        text: String,
        layout: Option<Diagram>,
        options: &ReadOptions,
    ) -> Result<Self, SvgError> {
        let text_element_count =
            text.matches("<text").count() + text.matches("<foreignObject").count();
        if text_element_count > MAX_EAGER_TEXT_ELEMENTS {
            let diagram = read_svg_with_options(&text, options)?;
            let svg =
                remove_all_text(&text).and_then(|rest| Svg::parse(&rest, ColorScheme::Light).ok());
            // A canvas that is fitted to its content depends on the text.
            if let Some(svg) = svg.filter(|svg| svg.diagram().canvas == diagram.canvas) {
                return Ok(Self {
                    text,
                    svg,
                    is_text_omitted: true,
                    source_diagram: layout.or(Some(diagram)),
                });
            }
        }
        let svg = Svg::parse_with_options(&text, ColorScheme::Light, options)?;
        Ok(Self { text, svg, is_text_omitted: false, source_diagram: layout })
    }

    /// Parses all of `text`, for rasterising.
    pub fn parse(text: String) -> Result<Self, SvgError> {
        let svg = Svg::parse(&text, ColorScheme::Light)?;
        Ok(Self { text, svg, is_text_omitted: false, source_diagram: None })
    }

    pub fn diagram(&self) -> &Diagram {
        self.source_diagram.as_ref().unwrap_or(self.svg.diagram())
    }

    pub fn to_pane(&self) -> Pane {
        // The charset overrides the encoding in the XML declaration, which decoding has outdated.
        let mut url = String::from("data:image/svg+xml;charset=utf-8;base64,");
        BASE64_STANDARD.encode_string(&self.text, &mut url);
        Pane::new(url, &self.text, self.svg.diagram().canvas, self.svg.size())
    }
}
