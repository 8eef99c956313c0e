//! Pairs the entries of two galleries, and compares those that differ.

use std::cmp::Reverse;
use std::path::Path;

use itertools::{EitherOrBoth, Itertools};
use rayon::prelude::*;

use super::entry::{EntryPair, compare_entry};
use super::model::{Change, Diff, Status};
use super::options::DiffOptions;
use super::renames::match_renamed_entries;
use super::side::GallerySide;
use crate::error::Error;

/// Returns a key that orders entries by section, then by descending severity and pixel count.
fn compute_sort_key(change: &Change) -> impl Ord + use<> {
    let head_failed = change.status != Status::Removed && change.panes[1].is_none();
    let severity = (head_failed, change.count_new_errors(), change.appeared.len());
    let size = (!change.edits.is_empty(), change.changed_pixels);
    (change.classify(), Reverse(severity), Reverse(size), change.name.clone())
}

impl Diff {
    /// Compares the SVGs under the directories `base` and `head`.
    ///
    /// # Errors
    /// As [`GallerySide::read`].
    pub fn compute(base: &Path, head: &Path, options: &DiffOptions) -> Result<Self, Error> {
        let (base, head) =
            rayon::join(|| GallerySide::read(base, None), || GallerySide::read(head, None));
        Ok(Self::from_sides([base?, head?], options))
    }

    /// Compares the entries of a base and a head in parallel. An unreadable file is reported in its
    /// entry.
    #[must_use]
    pub fn from_sides([base, head]: [GallerySide; 2], options: &DiffOptions) -> Self {
        let (mut pairs, mut removed, mut added) = (Vec::<EntryPair>::new(), Vec::new(), Vec::new());
        let mut failing_count = 0;
        for pair in base.entries.into_iter().merge_join_by(head.entries, |a, b| a.0.cmp(&b.0)) {
            match pair {
                EitherOrBoth::Both(old, new) if old.1.path.is_none() && new.1.path.is_none() => {
                    failing_count += 1;
                }
                EitherOrBoth::Both(old, new) => pairs.push([Some(old), Some(new)]),
                EitherOrBoth::Left(old) => removed.push(old),
                EitherOrBoth::Right(new) => added.push(new),
            }
        }
        let renames = match_renamed_entries([&removed, &added], options.renamed_sources);
        let [mut removed, mut added] =
            [removed, added].map(|side| side.into_iter().map(Some).collect_vec());
        pairs.extend(
            renames.iter_pairs().map(|[old, new]| [removed[old].take(), added[new].take()]),
        );
        pairs.extend(removed.into_iter().flatten().map(|old| [Some(old), None]));
        pairs.extend(added.into_iter().flatten().map(|new| [None, Some(new)]));

        let is_identical = |pair: &EntryPair| matches!(pair, [Some(old), Some(new)] if old.0 == new.0 && old.1.is_identical_to(&new.1));
        let changed_pairs = pairs.par_iter().filter(|pair| !is_identical(pair));
        let mut entries: Vec<_> = changed_pairs.map(|pair| compare_entry(pair, options)).collect();
        entries.sort_by_cached_key(compute_sort_key);
        let identical_count = pairs.len() - entries.len();
        Self { entries, identical_count, failing_count, omissions: Vec::new() }
    }
}
