//! Checks one file of a run.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use railcheck_layout::is_other_diagram;
use railcheck_oracle::import::json::{JsonError, read_layout};
use railcheck_oracle::report::{FileReport, UncheckedInput, UncheckedReason};
use serde::de::IgnoredAny;

use super::config_file::ConfigFile;
use super::native_host::NativeHost;
use super::renderer::render_diagram;
use crate::source::to_portable_path;
use crate::{
    CheckOptions, CheckedSource, Error, InputGraph, InputKind, Source, SourceLanguage,
    check_source_with, extract_diagram_sources, is_annotated_svg, is_markdown_path,
};

/// The length of the prefix used to decide whether an unreadable JSON file is a layout.
const SNIFF_BYTES: u64 = 4096;

/// How each file is read and checked.
#[derive(Debug, Clone, Default)]
pub struct FileOptions {
    /// The content and kind of the only file, if the caller has already read it.
    pub preloaded_input: Option<(Source, InputKind)>,
    /// The graph that each SVG and layout must draw.
    pub graph: Option<InputGraph>,
    /// The timeout of a tool for one diagram; `None` if diagram sources are not rendered.
    pub render_timeout: Option<Duration>,
}

#[derive(Debug)]
pub struct InputFile {
    pub path: PathBuf,
    /// Whether the path is an argument, rather than a result of directory traversal.
    pub is_explicit: bool,
    pub config: Arc<ConfigFile>,
    /// Where its annotated SVG is written, if one is requested.
    pub annotation_path: Option<PathBuf>,
}

/// What a file turned out to contain.
pub enum FileContent {
    /// The results of its diagrams.
    Checked(Vec<CheckedSource>),
    /// Diagrams or images that this run does not check.
    Unchecked(Vec<UncheckedInput>),
    /// No diagram.
    Unrelated,
}

impl InputFile {
    /// Reads the file and checks it, unless it is of a kind that `options` leave out.
    pub fn check_content(&self, options: &FileOptions) -> Result<FileContent, Error> {
        let config = self.config.resolve_for_file(&self.path);
        let check_options = CheckOptions { config: &config, graph: options.graph.as_ref() };
        if let Some((source, kind)) = &options.preloaded_input {
            return self.check_text(source, *kind, &check_options);
        }
        let language = SourceLanguage::from_path(&self.path);
        let is_markdown = is_markdown_path(&self.path);
        let is_foreign = language.is_some_and(|language| language != SourceLanguage::Mermaid);
        if options.render_timeout.is_none() {
            match (self.is_explicit, is_foreign) {
                (true, true) => {
                    let message = "a diagram source is checked only with --render-sources";
                    return Err(Error::from_path(&self.path, message));
                }
                (false, true) => return Ok(self.leave_unchecked(UncheckedReason::DiagramSource)),
                (false, false) if is_markdown => return self.list_code_blocks(),
                (_, false) => {}
            }
        }
        let source = match Source::read(&self.path) {
            // An unrelated data file may exceed the size limit or use another encoding.
            Err(_) if self.may_be_other_json() && !has_layout_prefix(&self.path) => {
                return Ok(FileContent::Unrelated);
            }
            result => result?,
        };
        let kind = InputKind::from_source(&source);
        if let Some(timeout) = options.render_timeout
            && (is_foreign || is_markdown || kind == InputKind::Flowchart)
        {
            return render_and_check(&source, timeout, &check_options);
        }
        if !self.is_explicit && is_annotated_svg(&source.text) {
            return Ok(self.leave_unchecked(UncheckedReason::Annotated));
        }
        match self.check_text(&source, kind, &check_options) {
            Err(_) if kind == InputKind::Flowchart && is_other_diagram(&source.text) => {
                Ok(self.leave_unchecked(UncheckedReason::DiagramSource))
            }
            result => result,
        }
    }

    fn check_text(
        &self,
        source: &Source,
        kind: InputKind,
        options: &CheckOptions,
    ) -> Result<FileContent, Error> {
        match check_source_with(&NativeHost::default(), source, kind, options)? {
            Some(checked) if !self.is_explicit && checked.is_icon(source) => {
                Ok(self.leave_unchecked(UncheckedReason::Icon))
            }
            Some(checked) => Ok(FileContent::Checked(vec![checked])),
            None if self.may_be_other_json() => Ok(FileContent::Unrelated),
            None => Err(source.wrap_error(diagnose_non_layout_json(source))),
        }
    }

    fn may_be_other_json(&self) -> bool {
        !self.is_explicit && InputKind::from_path(&self.path) == Some(InputKind::Layout)
    }

    fn create_unchecked(&self, reason: UncheckedReason, line: Option<usize>) -> UncheckedInput {
        UncheckedInput { path: to_portable_path(&self.path), line, reason }
    }

    fn leave_unchecked(&self, reason: UncheckedReason) -> FileContent {
        FileContent::Unchecked(vec![self.create_unchecked(reason, None)])
    }

    /// Lists the diagrams of a Markdown file. Counting them does not require valid UTF-8.
    fn list_code_blocks(&self) -> Result<FileContent, Error> {
        let bytes = fs::read(&self.path)
            .map_err(|error| Error::from_path(&self.path, format!("cannot read file: {error}")))?;
        let source =
            Source { path: self.path.clone(), text: String::from_utf8_lossy(&bytes).into() };
        let inputs: Vec<_> = (extract_diagram_sources(&source).iter())
            .map(|block| {
                self.create_unchecked(UncheckedReason::DiagramSource, Some(block.first_line))
            })
            .collect();
        Ok(if inputs.is_empty() { FileContent::Unrelated } else { FileContent::Unchecked(inputs) })
    }
}

fn render_and_check(
    source: &Source,
    timeout: Duration,
    options: &CheckOptions,
) -> Result<FileContent, Error> {
    let mut results = Vec::new();
    for diagram in extract_diagram_sources(source) {
        let output = render_diagram(&diagram, &source.path, timeout)?;
        results.extend(diagram.check_rendered(output.as_deref().map_err(String::as_str), options));
    }
    Ok(if results.is_empty() { FileContent::Unrelated } else { FileContent::Checked(results) })
}

/// Whether the first [`SNIFF_BYTES`] of the file are unreadable or parse as a truncated layout.
fn has_layout_prefix(path: &Path) -> bool {
    let mut prefix = Vec::new();
    let result = File::open(path).and_then(|file| file.take(SNIFF_BYTES).read_to_end(&mut prefix));
    result.is_err() || read_layout(&String::from_utf8_lossy(&prefix)).is_err()
}

/// Returns the JSON syntax error of `source`, or else an error that lists the layout formats.
fn diagnose_non_layout_json(source: &Source) -> JsonError {
    match serde_json::from_str::<IgnoredAny>(source.text_without_bom()) {
        Err(syntax_error) => syntax_error.into(),
        Ok(_) => JsonError {
            line: 1,
            column: 1,
            message: "not a layout; expected railcheck JSON (\"format\": \"railcheck-layout\"), \
                      ELK or dagre JSON with node positions, React Flow JSON with measured node \
                      sizes, or Graphviz -Tjson output"
                .to_owned(),
        },
    }
}

pub fn build_error_report(path: &Path, error: &impl ToString) -> FileReport {
    let (path, error) = (to_portable_path(path), Some(error.to_string()));
    FileReport { path, error, ..FileReport::default() }
}
