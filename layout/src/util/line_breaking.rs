//! Balanced line breaking: greedy filling at the smallest width that needs no extra line.

use itertools::Itertools;
use kurbo::{Point, Rect, Size};
use railcheck_diagram::text::{Font, measure_advance};

use super::numeric::usize_to_f64;
use crate::geometry::{PlacedText, TextAnchor};

/// Extent of a line box above its baseline, in em.
const ASCENT_EM: f64 = 0.92;
/// Extent of a line box below its baseline, in em.
const DESCENT_EM: f64 = 0.23;
/// Multiplies the maximum width of text that has explicit line breaks.
const EXPLICIT_BREAK_WIDTH_FACTOR: f64 = 2.0;
/// Very long text is wrapped to at least this width per line of its height, in em.
const MIN_WIDTH_PER_LINE_EM: f64 = 4.0;
/// Increment of the search for the smallest width, in em.
const WIDTH_STEP_EM: f64 = 0.5;
/// A word is breakable once it is this many times the maximum width.
const BREAKABLE_WORD_WIDTH_FACTOR: f64 = 1.7;

/// Wrapped and measured text, without a position.
#[derive(Debug, Clone)]
pub struct TextBlock {
    lines: Vec<String>,
    font_size: f64,
    bold: bool,
    /// Size of the bounding box, in px.
    pub size: Size,
}

impl TextBlock {
    /// Keeps the explicit line breaks of `content`, and wraps each line that is wider than
    /// `max_width_em` into lines of similar width.
    pub fn new(content: &str, font_size: f64, bold: bool, max_width_em: f64) -> Self {
        let factor = if content.contains('\n') { EXPLICIT_BREAK_WIDTH_FACTOR } else { 1.0 };
        Self::new_strict(content, font_size, bold, factor * max_width_em)
    }

    /// As [`Self::new`], without the wider limit for text that has explicit line breaks.
    pub fn new_strict(content: &str, font_size: f64, bold: bool, max_width_em: f64) -> Self {
        let font = if bold { Font::SANS_BOLD } else { Font::SANS };
        let wrapped = content.split('\n').flat_map(|line| wrap_line(line, font, max_width_em));
        let (lines, widths): (Vec<_>, Vec<_>) =
            wrapped.map(|(line, width)| (line.to_owned(), width)).unzip();
        let width = widths.into_iter().fold(0.0, f64::max);
        let height =
            ASCENT_EM + DESCENT_EM + PlacedText::LEADING * (usize_to_f64(lines.len()) - 1.0);
        Self { lines, font_size, bold, size: Size::new(width, height) * font_size }
    }

    pub fn into_lines(self) -> Vec<String> {
        self.lines
    }

    /// Positions the text at the top of `bounds`, aligned horizontally by `text_anchor`.
    pub fn position_in(&self, bounds: Rect, text_anchor: TextAnchor) -> PlacedText {
        let x = match text_anchor {
            TextAnchor::Start => bounds.x0,
            TextAnchor::Middle => bounds.center().x,
            TextAnchor::End => bounds.x1,
        };
        PlacedText {
            lines: self.lines.clone(),
            anchor: Point::new(x, bounds.y0 + ASCENT_EM * self.font_size),
            text_anchor,
            size: self.font_size,
            bold: self.bold,
            angle: 0.0,
        }
    }
}

/// Returns the wrapped lines, each with its width in em.
fn wrap_line(line: &str, font: Font, max_width_em: f64) -> Vec<(&str, f64)> {
    let total_width = measure_advance(line, font);
    if total_width <= max_width_em {
        return vec![(line, total_width)];
    }
    let max_width_em = max_width_em.max((total_width * MIN_WIDTH_PER_LINE_EM).sqrt());
    let fragments = split_at_break_opportunities(line, font, max_width_em)
        .map(|fragment| (fragment.len(), measure_advance(fragment, font)))
        .collect_vec();
    let line_count = (total_width / max_width_em).ceil();
    let find_line_ends = |width_limit: f64| {
        let (mut ends, mut end, mut width) = (Vec::new(), 0, 0.0);
        for &(byte_count, advance) in &fragments {
            if width > 0.0 && width + advance > width_limit {
                ends.push(end);
                width = 0.0;
            }
            (end, width) = (end + byte_count, width + advance);
        }
        ends.push(end);
        ends
    };
    // Bound: the search ends at the latest when the limit is the sum of the fragments' widths.
    let ends =
        std::iter::successors(Some(total_width / line_count), |limit| Some(limit + WIDTH_STEP_EM))
            .map(find_line_ends)
            .find(|ends| usize_to_f64(ends.len()) <= line_count)
            .unwrap_or_default();
    let starts = std::iter::once(0).chain(ends.iter().copied());
    let lines = starts.zip(&ends).map(|(start, &end)| line[start..end].trim());
    lines.map(|line| (line, measure_advance(line, font))).collect()
}

/// Splits after each space that no lone slash follows. A word far wider than `max_width_em` is
/// also split after each separator or ideograph.
fn split_at_break_opportunities(
    line: &str,
    font: Font,
    max_width_em: f64,
) -> impl Iterator<Item = &str> {
    let after_spaces = line.match_indices(' ').map(|(offset, _)| offset + 1);
    let breaks = after_spaces.filter(|&offset| !line[offset..].starts_with("/ "));
    let ranges = itertools::chain!([0], breaks, [line.len()]).tuple_windows();
    ranges.map(|(start, end)| &line[start..end]).flat_map(move |word| {
        let is_breakable = measure_advance(word, font) > BREAKABLE_WORD_WIDTH_FACTOR * max_width_em;
        word.split_inclusive(move |character| {
            is_breakable && matches!(character, '_' | '/' | '-' | '\u{3041}'..='\u{9fff}')
        })
    })
}

#[test]
fn wraps_evenly_at_spaces_and_inside_only_very_long_words() {
    let wrap = |text| TextBlock::new(text, 13.0, true, 9.0).lines;
    assert_eq!(wrap("Trim adapters"), ["Trim adapters"]);
    assert_eq!(wrap("Collect insert size metrics"), ["Collect insert", "size metrics"]);
    assert_eq!(wrap("FASTQ_ALIGN_BWA / BAM_SORT_STATS"), ["FASTQ_ALIGN_BWA /", "BAM_SORT_STATS"]);
    assert_eq!(wrap("SAMTOOLS_FLAGSTAT"), ["SAMTOOLS_FLAGSTAT"]);
    assert_eq!(
        wrap("EXTRACT_FIRST_STOCKHOLM_SEQUENCES"),
        ["EXTRACT_FIRST_", "STOCKHOLM_", "SEQUENCES"]
    );
}
