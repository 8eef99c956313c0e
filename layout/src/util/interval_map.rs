//! A map from intervals to values, in which the last write to a coordinate overrides earlier ones.

use std::collections::BTreeMap;
use std::ops::Range;

/// Disjoint half-open intervals. Each start maps to the interval's end and value.
pub struct IntervalMap<T>(BTreeMap<i64, (i64, T)>);

impl<T> Default for IntervalMap<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Copy> IntervalMap<T> {
    /// Returns the entries that overlap `query`, in descending order.
    pub fn find_overlaps(&self, query: Range<i64>) -> impl Iterator<Item = (Range<i64>, T)> {
        let candidates = self.0.range(..query.end).rev();
        let entries = candidates.map(|(&start, &(end, value))| (start..end, value));
        entries.take_while(move |(interval, _)| interval.end > query.start && !query.is_empty())
    }

    /// Sets the value of `interval`, and trims the entries that it overlaps.
    pub fn insert(&mut self, interval: Range<i64>, value: T) {
        // Bound: one iteration for each overlapping entry.
        loop {
            let Some((old, old_value)) = self.find_overlaps(interval.clone()).next() else { break };
            self.0.remove(&old.start);
            for remainder in [old.start..interval.start, interval.end..old.end] {
                if !remainder.is_empty() {
                    self.0.insert(remainder.start, (remainder.end, old_value));
                }
            }
        }
        if !interval.is_empty() {
            self.0.insert(interval.start, (interval.end, value));
        }
    }
}

#[test]
fn insert_overrides_only_the_overlapped_part() {
    let mut intervals = IntervalMap::default();
    intervals.insert(0..10, 'a');
    intervals.insert(4..6, 'b');
    let overlaps: Vec<_> = intervals.find_overlaps(3..7).collect();
    assert_eq!(overlaps, [(6..10, 'a'), (4..6, 'b'), (0..4, 'a')]);
    assert_eq!(intervals.find_overlaps(10..12).count(), 0);
}
