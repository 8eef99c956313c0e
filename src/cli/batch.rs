//! Collects the files under a set of paths, checks them in parallel and applies their baselines.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use railcheck_oracle::report::{FileReport, Report, UncheckedInput};
use rayon::prelude::*;

use super::annotation::{AnnotationOptions, assign_output_paths};
use super::baseline_store::{BaselineMode, BaselineStore};
use super::config_file::ConfigFile;
use super::file_check::{FileContent, FileOptions, InputFile, build_error_report};
use super::paths::make_relative;
use super::traversal::walk_directory;
use crate::{CheckedSource, Error, InputKind};

/// The options of a [`Batch`].
#[derive(Debug, Clone, Default)]
pub struct BatchOptions {
    pub file: FileOptions,
    /// The config for all files, instead of the nearest one to each.
    pub config: Option<ConfigFile>,
    /// The baseline for all files, instead of the one that each config specifies.
    pub baseline_path: Option<PathBuf>,
    pub baseline_mode: BaselineMode,
    pub annotation: Option<AnnotationOptions>,
    pub include_metrics: bool,
}

impl BatchOptions {
    fn load_config(&self, file: &Path) -> Result<ConfigFile, Error> {
        self.config.clone().map_or_else(|| ConfigFile::find_nearest(file), Ok)
    }

    fn get_baseline_path(&self, file: &InputFile) -> PathBuf {
        self.baseline_path.clone().unwrap_or_else(|| file.config.baseline_path())
    }

    /// Returns the path of an annotated SVG relative to the output directory, or `None` if the
    /// file is not drawn. A diagram source keeps its extension, as its SVG is often beside it.
    fn build_annotation_name(&self, relative_path: &Path, is_explicit: bool) -> Option<PathBuf> {
        self.annotation.as_ref()?;
        if InputKind::from_path(relative_path).is_none() && self.file.render_timeout.is_some() {
            return Some(relative_path.with_added_extension("svg"));
        }
        (is_explicit || InputKind::from_path(relative_path).is_some())
            .then(|| relative_path.with_extension("svg"))
    }
}

/// The files of one `check` run.
#[derive(Debug)]
pub struct Batch<'a> {
    roots: &'a [PathBuf],
    options: &'a BatchOptions,
    files: Vec<InputFile>,
    /// One report for each directory that could not be listed.
    traversal_errors: Vec<FileReport>,
    traversal_warnings: Vec<String>,
}

/// The result for one file.
enum FileResult {
    /// Its report, and the formatted warnings about its source, which may be empty.
    Checked(Box<FileReport>, String),
    Unchecked(Vec<UncheckedInput>),
    /// The config ignores it.
    Ignored,
    /// It contains no diagram.
    Unrelated,
}

impl<'a> Batch<'a> {
    /// Collects the files under `roots` and reads their configs.
    ///
    /// Fails if a config is invalid, or an annotated SVG would overwrite another kind of file.
    pub fn collect_files(roots: &'a [PathBuf], options: &'a BatchOptions) -> Result<Self, Error> {
        let (files, traversal_errors, traversal_warnings) = Default::default();
        let mut batch = Self { roots, options, files, traversal_errors, traversal_warnings };
        let (mut input_paths, mut config_cache) = (HashSet::new(), HashMap::new());
        // A file that is named and also found in a directory counts as named.
        let named_paths: HashSet<_> = roots
            .iter()
            .filter(|root| !root.is_dir())
            .map(|root| make_relative(root, ""))
            .collect();
        for root in roots {
            let (base, entries) = if root.is_dir() {
                (root.as_path(), batch.list_directory(root))
            } else {
                (root.parent().unwrap_or(root), vec![root.clone()])
            };
            for entry in entries {
                let path = entry.strip_prefix(".").unwrap_or(&entry).to_owned();
                let config = match config_cache.entry(path.parent().map(Path::to_owned)) {
                    Entry::Occupied(slot) => Arc::clone(slot.get()),
                    Entry::Vacant(slot) => {
                        Arc::clone(slot.insert(options.load_config(&path)?.into()))
                    }
                };
                let normalized_path = make_relative(&path, "");
                let is_explicit = named_paths.contains(&normalized_path);
                let relative_path = entry.strip_prefix(base).unwrap_or(&entry);
                let annotation_path = options.build_annotation_name(relative_path, is_explicit);
                if input_paths.insert(normalized_path) {
                    batch.files.push(InputFile { path, is_explicit, config, annotation_path });
                }
            }
        }
        if let Some(annotation) = &options.annotation {
            let output_paths = batch.files.iter_mut().flat_map(|file| &mut file.annotation_path);
            assign_output_paths(output_paths, &annotation.directory, &input_paths)?;
        }
        Ok(batch)
    }

    /// Returns the candidate files under `root`, without the outputs that this run may overwrite.
    fn list_directory(&mut self, root: &Path) -> Vec<PathBuf> {
        let (traversal, annotation) = (walk_directory(root), self.options.annotation.as_ref());
        let errors = traversal.errors.iter().map(|message| build_error_report(root, message));
        self.traversal_errors.extend(errors);
        self.traversal_warnings.extend(traversal.warning);
        let is_input = |path: &PathBuf| annotation.is_none_or(|options| !options.is_output(path));
        traversal.paths.into_iter().filter(is_input).collect()
    }

    /// The number of files, including those that may contain no diagram.
    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Checks every file, even if some fail, and calls `on_file_done` after each. Returns the report
    /// and the messages for standard error.
    ///
    /// Fails if there is no file to check, or a baseline cannot be read or written.
    pub fn check_files(
        self,
        on_file_done: impl Fn() + Sync,
    ) -> Result<(Report, Vec<String>), Error> {
        let options = self.options;
        let mut baselines = BaselineStore::read(
            self.files.iter().map(|file| options.get_baseline_path(file)),
            options.baseline_mode,
            options.baseline_path.is_some(),
        )?;
        let process_file = |file: &InputFile| {
            let result = self.check_file(file, &baselines);
            on_file_done();
            result
        };
        // Starting the thread pool takes longer than checking one small file.
        let results: Vec<_> = match &self.files[..] {
            [file] => vec![process_file(file)],
            files => files.par_iter().map(process_file).collect(),
        };
        let mut report = Report { files: self.traversal_errors, ..Report::default() };
        let (mut notes, mut ignored_count, mut input_count) = (self.traversal_warnings, 0, 0);
        let mut has_supported_input = false;
        for (file, result) in self.files.iter().zip(results) {
            let baseline_path = options.get_baseline_path(file);
            let has_supported_name = file.is_explicit || InputKind::from_path(&file.path).is_some();
            match result {
                FileResult::Checked(mut file_report, warnings) => {
                    notes.extend(Some(warnings).filter(|warnings| !warnings.is_empty()));
                    baselines.record_file(&baseline_path, &file.path, &mut file_report);
                    report.files.push(*file_report);
                }
                FileResult::Unchecked(inputs) => {
                    baselines.keep_entries(&baseline_path, &file.path);
                    report.unchecked.extend(inputs);
                }
                FileResult::Ignored if has_supported_name => ignored_count += 1,
                FileResult::Ignored | FileResult::Unrelated => {
                    // A pre-commit hook names Markdown files whether or not they have a diagram.
                    has_supported_input |= file.is_explicit;
                    continue;
                }
            }
            input_count += 1;
            has_supported_input |= has_supported_name;
        }
        if ignored_count > 0 {
            notes.push(format!("note: the config ignores {ignored_count} of {input_count} files"));
        }
        if report.files.is_empty() && !has_supported_input {
            return Err(build_no_input_error(self.roots, report.unchecked.len()));
        }
        report.files.extend(baselines.finish_run(self.roots)?);
        Ok((report, notes))
    }

    /// Checks `file`, applies its baseline and writes its annotated SVGs.
    fn check_file(&self, file: &InputFile, baselines: &BaselineStore) -> FileResult {
        let (path, options) = (file.path.as_path(), self.options);
        if file.config.is_ignored(path) {
            return FileResult::Ignored;
        }
        let diagrams = match file.check_content(&options.file) {
            Ok(FileContent::Checked(diagrams)) => diagrams,
            Ok(FileContent::Unchecked(inputs)) => return FileResult::Unchecked(inputs),
            Ok(FileContent::Unrelated) => return FileResult::Unrelated,
            Err(error) => {
                return FileResult::Checked(build_error_report(path, &error).into(), String::new());
            }
        };
        let mut report = CheckedSource::merge_reports(&diagrams, path, options.include_metrics);
        baselines.filter_report(&options.get_baseline_path(file), path, &mut report);
        if let (Some(annotation), Some(output_path)) = (&options.annotation, &file.annotation_path)
        {
            let result = annotation.write_svgs(output_path, &diagrams, &report.result.violations);
            report.error = result.err().map(|error| error.to_string());
        }
        FileResult::Checked(
            report.into(),
            diagrams.iter().map(|checked| &checked.warnings).join(""),
        )
    }
}

fn build_no_input_error(roots: &[PathBuf], source_count: usize) -> Error {
    let roots = roots.iter().map(|root| root.display()).join(", ");
    let hint = match source_count {
        0 => String::new(),
        count => format!("; diagram sources not checked: {count} (add --render-sources)"),
    };
    Error::Input(format!("{roots}: error: no map, SVG or layout to check{hint}"))
}
