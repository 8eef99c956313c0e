//! Decides which SVGs in an output directory a build may replace or remove.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;

use crate::build_manifest::{self, BuildRecord};
use crate::error::Error;
use crate::files::{self, to_entry_name};

/// A substring of every SVG that railcheck 0.1.0 rendered: the prefix of its classes.
const LEGACY_SIGNATURE: &str = "nf-metro-";

/// How much newer than a manifest without hashes its SVGs may be. Copying a gallery or checking it
/// out changes the order of the modification times.
const LEGACY_MODIFICATION_MARGIN: Duration = Duration::from_secs(10);

/// The SVGs that previous builds wrote into one directory.
pub(crate) struct OwnedFiles<'a> {
    directory: &'a Path,
    /// The records of the SVGs, each with a hash. After an interrupted build a name has several.
    pub records: Vec<BuildRecord>,
    hashes_by_name: HashMap<String, Vec<String>>,
}

impl<'a> OwnedFiles<'a> {
    /// Reads the manifest in `directory`, and hashes the SVGs of the records that have no hash.
    pub fn read(directory: &'a Path) -> Result<Self, Error> {
        let mut records = build_manifest::read(directory)?;
        records.retain_mut(|record| {
            let name = Path::new(&record.name);
            let is_svg = name.extension().is_some_and(|extension| extension == "svg");
            if record.failed || !is_svg || to_entry_name(name) != record.name {
                return false;
            }
            record.sha256 = record.sha256.take().or_else(|| hash_legacy_svg(directory, name));
            record.sha256.is_some()
        });
        let hashes =
            records.iter().filter_map(|record| Some((record.name.clone(), record.sha256.clone()?)));
        Ok(Self { directory, hashes_by_name: hashes.into_group_map(), records })
    }

    fn is_recorded(&self, name: &str, hash: &String) -> bool {
        self.hashes_by_name.get(name).is_some_and(|hashes| hashes.contains(hash))
    }

    /// Returns an error if writing the SVGs of `new_records` would destroy content that no build
    /// wrote.
    pub fn ensure_replaceable(&self, new_records: &[BuildRecord]) -> Result<(), Error> {
        let mut conflicts = Vec::new();
        for record in new_records.iter().filter(|record| !record.failed) {
            let hash = files::hash_file(&self.directory.join(&record.name))?;
            if hash != record.sha256
                && hash.is_some_and(|hash| !self.is_recorded(&record.name, &hash))
            {
                conflicts.push(record.name.as_str());
            }
        }
        if conflicts.is_empty() {
            return Ok(());
        }
        let message = format!(
            "the build would replace files that it did not write, or that were edited since: {}; \
             move or remove them, or choose another output directory",
            conflicts.join(", ")
        );
        Err(Error::invalid_input(self.directory, message))
    }

    /// Removes the unmodified SVGs that are not in `new_records`, and returns the names of the
    /// modified ones, which are kept.
    pub fn remove_stale(&self, new_records: &[BuildRecord]) -> Result<Vec<String>, Error> {
        let rendered_names: HashSet<_> =
            new_records.iter().filter(|record| !record.failed).map(|record| &record.name).collect();
        let mut kept_names = Vec::new();
        for name in self.hashes_by_name.keys().filter(|name| !rendered_names.contains(name)) {
            let path = self.directory.join(name);
            match files::hash_file(&path)? {
                Some(hash) if self.is_recorded(name, &hash) => files::remove(&path)?,
                Some(_) => kept_names.push(name.clone()),
                None => {}
            }
        }
        kept_names.sort();
        Ok(kept_names)
    }
}

/// Returns the hash of an SVG that railcheck 0.1.0 recorded without one, if the file is a rendered
/// map and is not newer than the manifest, which that version wrote last.
fn hash_legacy_svg(directory: &Path, name: &Path) -> Option<String> {
    let read_modification_time = |name| fs::metadata(directory.join(name)).ok()?.modified().ok();
    let manifest_time = read_modification_time(Path::new(build_manifest::FILE_NAME))?;
    let is_unmodified = read_modification_time(name)? <= manifest_time + LEGACY_MODIFICATION_MARGIN;
    let svg = fs::read_to_string(directory.join(name)).ok()?;
    (is_unmodified && svg.contains(LEGACY_SIGNATURE)).then(|| files::hash_bytes(svg))
}
