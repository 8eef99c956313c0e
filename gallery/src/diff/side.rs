//! Lists the entries of one side of a diff.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::build::is_built;
use crate::build_manifest::{self, BuildRecord};
use crate::error::Error;
use crate::files::{self, IgnoredFiles};

/// The entries of the base or the head of a diff.
#[derive(Debug, Default)]
pub struct GallerySide {
    pub(crate) entries: BTreeMap<PathBuf, EntryFiles>,
}

/// The files of one entry.
#[derive(Debug)]
pub(crate) struct EntryFiles {
    /// The SVG or layout JSON, or `None` if the map failed to render.
    pub path: Option<PathBuf>,
    pub is_layout: bool,
    /// The path that selects the check configuration and the baseline entries.
    pub source_path: PathBuf,
    pub record: Option<BuildRecord>,
}

impl GallerySide {
    /// Lists the SVGs and the failed maps under `directory`. If that is a temporary build output,
    /// `source_directory` is the directory that its entry names and map paths are relative to.
    ///
    /// # Errors
    /// If `directory` does not exist, or contains no SVG and is not an empty gallery build.
    pub fn read(directory: &Path, source_directory: Option<&Path>) -> Result<Self, Error> {
        let to_entry = |name: PathBuf| {
            let source_path = source_directory.unwrap_or(directory).join(&name);
            let path = Some(directory.join(&name));
            (name, EntryFiles { path, is_layout: false, source_path, record: None })
        };
        let names = files::find_files(directory, files::SVG_EXTENSIONS, IgnoredFiles::Include)?;
        let mut entries: BTreeMap<_, _> = names.into_iter().map(to_entry).collect();
        let records = build_manifest::read(directory)?;
        let is_empty_build = records.is_empty() && is_built(directory);
        for record in records {
            let name = PathBuf::from(&record.name);
            if record.failed || entries.contains_key(&name) {
                let path = (!record.failed).then(|| directory.join(&name));
                let source_path = source_directory.unwrap_or(Path::new("")).join(&record.map);
                entries.insert(
                    name,
                    EntryFiles { path, is_layout: false, source_path, record: Some(record) },
                );
            }
        }
        if entries.is_empty() && !is_empty_build {
            let message = "no SVG in this directory, so there is nothing to compare";
            return Err(Error::invalid_input(directory, message));
        }
        Ok(Self { entries })
    }
}

impl EntryFiles {
    /// Returns whether both files have the same bytes, or both maps failed to render.
    pub fn is_identical_to(&self, other: &Self) -> bool {
        match (&self.path, &other.path) {
            (Some(path), Some(other)) => files::have_same_bytes(path, other).unwrap_or(false),
            (path, other) => path == other,
        }
    }
}
