//! The annotated SVGs that `check --annotate` writes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use railcheck_oracle::Violation;

use super::files::write_file;
use super::paths::{is_inside, make_relative};
use crate::source::to_portable_path;
use crate::{CheckedSource, Error, Source, is_annotated_svg};

/// Where annotated SVGs are written, and what they show.
#[derive(Debug, Clone)]
pub struct AnnotationOptions {
    pub directory: PathBuf,
    pub show_roles: bool,
}

impl AnnotationOptions {
    /// Whether `path` is an annotated SVG in the output directory.
    pub fn is_output(&self, path: &Path) -> bool {
        is_inside(path, &self.directory) && is_annotated_file(path)
    }

    /// Writes an SVG of each of the `diagrams` of one file, with those of its violations marked that
    /// are in `reported`. With several diagrams, a number is added to `path`.
    pub fn write_svgs(
        &self,
        path: &Path,
        diagrams: &[CheckedSource],
        reported: &[Violation],
    ) -> Result<(), Error> {
        let write_svg = |path: &Path, diagram: &CheckedSource, violations: &[Violation]| {
            let svg = diagram.to_annotated_svg(violations, self.show_roles);
            svg.map_or(Ok(()), |svg| write_file(path, svg))
        };
        if let [diagram] = diagrams {
            return write_svg(path, diagram, reported);
        }
        let to_key = |violation: &Violation| (violation.rule, violation.source_line);
        for (diagram, number) in diagrams.iter().zip(1..) {
            let path = path.with_extension(format!("diagram{number}.svg"));
            if is_user_file(&path) {
                return Err(build_overwrite_error(&path));
            }
            let occurrences = diagram.result.iter().flat_map(Violation::iter_occurrences);
            let keys: HashSet<_> = occurrences.map(to_key).collect();
            let violations = reported.iter().filter(|violation| {
                violation.iter_occurrences().any(|occurrence| keys.contains(&to_key(occurrence)))
            });
            write_svg(&path, diagram, &violations.cloned().collect::<Vec<_>>())?;
        }
        Ok(())
    }
}

fn is_annotated_file(path: &Path) -> bool {
    Source::read(path).is_ok_and(|source| is_annotated_svg(&source.text))
}

fn is_user_file(path: &Path) -> bool {
    path.exists() && !is_annotated_file(path)
}

fn build_overwrite_error(path: &Path) -> Error {
    let path = to_portable_path(path);
    Error::Input(format!(
        "{path}: error: --annotate would overwrite this file; use another directory"
    ))
}

/// Replaces each of the relative `output_paths` with a unique path in `output_directory`.
///
/// Fails if one is in `input_paths`, or is an existing file other than an annotated SVG.
pub fn assign_output_paths<'a>(
    output_paths: impl Iterator<Item = &'a mut PathBuf>,
    output_directory: &Path,
    input_paths: &HashSet<PathBuf>,
) -> Result<(), Error> {
    let mut assigned_paths = HashSet::new();
    for path in output_paths {
        let (preferred_path, mut suffix_number) = (output_directory.join(&path), 1);
        path.clone_from(&preferred_path);
        // At most `assigned_paths.len()` iterations, because every candidate is distinct.
        while !assigned_paths.insert(path.clone()) {
            suffix_number += 1;
            *path = preferred_path.with_extension(format!("{suffix_number}.svg"));
        }
        if is_user_file(path) || input_paths.contains(&make_relative(path, "")) {
            return Err(build_overwrite_error(path));
        }
    }
    Ok(())
}
