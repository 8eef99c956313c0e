//! A one-to-one matching between two lists, built in passes from the strictest key to the weakest.

use std::collections::HashMap;
use std::hash::Hash;

use itertools::Itertools;

/// The index of the base in a pair of sides.
pub(crate) const BASE: usize = 0;
/// The index of the head in a pair of sides.
pub(crate) const HEAD: usize = 1;

/// For each side and index, the matching index on the other side.
#[derive(Debug)]
pub(super) struct Matching([Vec<Option<usize>>; 2]);

impl Matching {
    pub fn new(lengths: [usize; 2]) -> Self {
        Self(lengths.map(|length| vec![None; length]))
    }

    /// Matches unmatched items that have equal keys, in list order. `compute_key` takes a side and
    /// an index, and returns `None` to exclude the item from this pass.
    pub fn match_by<Key: Hash + Eq>(&mut self, compute_key: impl Fn(usize, usize) -> Option<Key>) {
        let buckets = self.group_unmatched(compute_key);
        self.extend(buckets.flat_map(|[base, head]| base.into_iter().zip(head)));
    }

    /// Like [`Self::match_by`], but only for keys that are equally frequent on both sides.
    pub fn match_balanced_by<Key: Hash + Eq>(
        &mut self,
        compute_key: impl Fn(&Self, usize, usize) -> Option<Key>,
    ) {
        let buckets = self.group_unmatched(|side, index| compute_key(self, side, index));
        let balanced = buckets.filter(|[base, head]| base.len() == head.len());
        self.extend(balanced.flat_map(|[base, head]| base.into_iter().zip(head)));
    }

    fn group_unmatched<Key: Hash + Eq>(
        &self,
        compute_key: impl Fn(usize, usize) -> Option<Key>,
    ) -> std::vec::IntoIter<[Vec<usize>; 2]> {
        let mut buckets = HashMap::<_, [Vec<_>; 2]>::new();
        for side in [BASE, HEAD] {
            for index in self.iter_unmatched(side) {
                if let Some(key) = compute_key(side, index) {
                    buckets.entry(key).or_default()[side].push(index);
                }
            }
        }
        buckets.into_values().collect_vec().into_iter()
    }

    /// Adds each pair of a base and a head index, unless one of them is already matched.
    pub fn extend(&mut self, pairs: impl IntoIterator<Item = (usize, usize)>) {
        for (base, head) in pairs {
            if self.0[BASE][base].is_none() && self.0[HEAD][head].is_none() {
                (self.0[BASE][base], self.0[HEAD][head]) = (Some(head), Some(base));
            }
        }
    }

    pub fn iter_unmatched(&self, side: usize) -> impl Iterator<Item = usize> {
        self.0[side].iter().positions(Option::is_none)
    }

    /// Yields the matched base and head indices, in head order.
    pub fn iter_pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        self.0[HEAD].iter().enumerate().filter_map(|(head, &base)| Some([base?, head]))
    }

    /// Returns a number that is equal for two matched items, and unique otherwise.
    pub fn to_shared_index(&self, side: usize, index: usize) -> usize {
        if side == HEAD { index } else { self.0[BASE][index].unwrap_or(self.0[HEAD].len() + index) }
    }

    pub fn is_matched(&self, side: usize, index: usize) -> bool {
        self.0[side][index].is_some()
    }
}
