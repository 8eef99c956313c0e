//! Detects which removed and added entries are one renamed entry.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use itertools::Itertools;
use railcheck_oracle::diagram::Geometry;
use rayon::prelude::*;

use super::loaded::read_diagram;
use super::matching::{BASE, HEAD, Matching};
use super::side::EntryFiles;
use crate::files;

/// Two entries are a rename if they have at least this percentage of their tokens in common.
const MIN_SIMILARITY_PERCENT: usize = 50;

/// A token in more removed entries than this does not identify one. The limit keeps the search
/// linear in the number of entries.
const MAX_ENTRIES_PER_TOKEN: usize = 64;

/// Matches the removed with the added `entries`: by `renamed_sources`, by equal content, and then
/// by similarity.
pub(super) fn match_renamed_entries(
    entries: [&[(PathBuf, EntryFiles)]; 2],
    renamed_sources: &[[PathBuf; 2]],
) -> Matching {
    let mut matching = Matching::new(entries.map(<[_]>::len));
    if entries.iter().any(|side| side.is_empty()) {
        return matching;
    }
    let hashes = entries.map(|side| {
        let hash_entry = |entry: &EntryFiles| files::hash_file(entry.path.as_ref()?).ok()?;
        side.par_iter().map(|(_, entry)| hash_entry(entry)).collect::<Vec<_>>()
    });
    matching.match_by(|side, index| {
        Some((hashes[side][index].as_ref()?, entries[side][index].0.file_name()))
    });
    matching.match_by(|side, index| hashes[side][index].as_ref());

    let rename_indices = [BASE, HEAD].map(|side| {
        let paths = renamed_sources.iter().map(|paths| files::normalize_path(&paths[side]));
        paths.zip(0_usize..).collect::<HashMap<_, _>>()
    });
    matching.match_by(|side, index| {
        rename_indices[side].get(&files::normalize_path(&entries[side][index].1.source_path))
    });

    let tokens = [BASE, HEAD].map(|side| {
        let indices = matching.iter_unmatched(side).collect_vec();
        indices.par_iter().map(|&index| (index, tokenize(&entries[side][index].1))).collect()
    });
    matching.extend(find_similar_pairs(&tokens));
    matching
}

/// Returns the hashes of the text lines of a diagram. Coordinates and style sheets are excluded,
/// because one edit can change all of the former, and all diagrams of one tool share the latter.
fn tokenize(entry: &EntryFiles) -> BTreeSet<u64> {
    let diagram = entry
        .path
        .as_ref()
        .and_then(|path| read_diagram(path, entry.is_layout))
        .unwrap_or_default();
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let texts = diagram.scene.items.iter().filter_map(|item| match &item.geometry {
        Geometry::Text(run) => Some(hasher.hash_one(&run.text)),
        _ => None,
    });
    let mut tokens: BTreeSet<_> = texts.collect();
    if tokens.is_empty() {
        let boxes = diagram.scene.items.iter().map(|item| item.bounds().round());
        let corners = boxes.map(|rect| [rect.x0, rect.y0, rect.x1, rect.y1].map(f64::to_bits));
        tokens.extend(corners.map(|corners| hasher.hash_one(corners)));
    }
    tokens
}

/// Returns the pairs of indices whose Dice coefficient is at least [`MIN_SIMILARITY_PERCENT`], most
/// similar first.
fn find_similar_pairs([base, head]: &[Vec<(usize, BTreeSet<u64>)>; 2]) -> Vec<(usize, usize)> {
    let postings = base.iter().flat_map(|(index, tokens)| {
        tokens.iter().map(move |token| (token, (*index, tokens.len())))
    });
    let mut entries_by_token = postings.into_group_map();
    entries_by_token.retain(|_, entries| entries.len() <= MAX_ENTRIES_PER_TOKEN);
    let candidates = head.iter().flat_map(|(head_index, tokens)| {
        let counts =
            tokens.iter().filter_map(|token| entries_by_token.get(token)).flatten().counts();
        counts.into_iter().map(move |(&(base_index, token_count), shared_count)| {
            let percent = 200 * shared_count / (token_count + tokens.len());
            (Reverse(percent), base_index, *head_index)
        })
    });
    let similar = candidates.filter(|(Reverse(percent), ..)| *percent >= MIN_SIMILARITY_PERCENT);
    similar.sorted().map(|(_, base_index, head_index)| (base_index, head_index)).collect()
}
