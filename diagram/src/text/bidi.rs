//! The Unicode Bidirectional Algorithm (UAX #9).

use std::ops::Range;

use unicode_bidi::{Level, ParagraphBidiInfo};

/// Splits the paragraph `text` into byte ranges with one embedding level each, in logical order.
/// Text with an odd level runs from right to left.
#[must_use]
pub fn split_directional_runs(text: &str, is_right_to_left: bool) -> Vec<(Range<usize>, u8)> {
    if text.is_ascii() && !is_right_to_left {
        return vec![(0..text.len(), 0)];
    }
    let base_level = if is_right_to_left { Level::rtl() } else { Level::ltr() };
    let levels = ParagraphBidiInfo::new(text, Some(base_level)).levels;
    let mut start = 0;
    let runs = levels.chunk_by(PartialEq::eq).map(|run| {
        start += run.len();
        (start - run.len()..start, run[0].number())
    });
    runs.collect()
}

/// Reorders the `items` of one line from logical order to left-to-right order.
pub fn reorder_visually<T: Clone>(items: &mut [T], get_level: impl Fn(&T) -> u8) {
    if items.iter().all(|item| get_level(item) == 0) {
        return;
    }
    let to_level = |item| Level::new(get_level(item)).unwrap_or(Level::ltr());
    let logical_items = items.to_vec();
    let levels: Vec<Level> = logical_items.iter().map(to_level).collect();
    for (item, index) in items.iter_mut().zip(ParagraphBidiInfo::reorder_visual(&levels)) {
        item.clone_from(&logical_items[index]);
    }
}
