//! Greedy line breaking, at the opportunities of UAX #14 and CSS Text 3.

use std::ops::Range;

use crate::svg::display_list::text::paragraph::Paragraph;
use crate::svg::document::text_style::WordBreak;

/// A line fits if it exceeds the available width by less than this, in px.
const FIT_TOLERANCE_PX: f64 = 0.02;

/// Whether a line can end before a cluster.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BreakOpportunity {
    Prohibited,
    /// Only if the line has no other opportunity.
    Emergency {
        affects_min_content: bool,
    },
    Allowed,
    Mandatory,
}

/// The clusters of one line, without the spaces that hang at its end.
pub(super) struct BrokenLine {
    pub clusters: Range<usize>,
    pub width: f64,
    pub is_wrapped: bool,
}

/// Returns the opportunity before each cluster of `paragraph`.
pub(super) fn find_break_opportunities(paragraph: &Paragraph) -> Vec<BreakOpportunity> {
    let mut unicode_breaks = unicode_linebreak::linebreaks(&paragraph.text).peekable();
    let opportunities = paragraph.clusters.iter().enumerate().map(|(index, cluster)| {
        let offset = cluster.range.start;
        while unicode_breaks.next_if(|&(position, _)| position < offset).is_some() {}
        let is_unicode_break = unicode_breaks.peek().is_some_and(|next| next.0 == offset);
        let (before, after) = paragraph.text.split_at(offset);
        let style = &paragraph.get_style(&paragraph.clusters[index.saturating_sub(1)]).text;
        match style.word_break {
            _ if before.ends_with('\n') => BreakOpportunity::Mandatory,
            _ if !style.white_space.wraps_lines() || after.starts_with([' ', '\n']) => {
                BreakOpportunity::Prohibited
            }
            _ if tailor_ascii_break(before, after).unwrap_or(is_unicode_break) => {
                BreakOpportunity::Allowed
            }
            WordBreak::Never => BreakOpportunity::Prohibited,
            WordBreak::OnOverflow => BreakOpportunity::Emergency { affects_min_content: false },
            WordBreak::Anywhere => BreakOpportunity::Emergency { affects_min_content: true },
            WordBreak::Always => BreakOpportunity::Allowed,
        }
    });
    opportunities.collect()
}

/// Whether Chromium breaks between `before` and `after`, where it departs from UAX #14: it always
/// breaks after a space, and keeps paths and URLs together.
fn tailor_ascii_break(before: &str, after: &str) -> Option<bool> {
    let (mut preceding, next) = (before.chars().rev(), after.chars().next()?);
    let previous = preceding.next()?;
    if previous == ' ' {
        return Some(true);
    }
    (previous.is_ascii() && next.is_ascii()).then(|| match previous {
        '-' if next.is_ascii_digit() => preceding.next().is_some_and(char::is_alphanumeric),
        '-' | '?' => !"!),./:;?]}".contains(next),
        _ => "(<[{".contains(next) && "!\"#%&)*+,.:;=>\\]|}~".contains(previous),
    })
}

/// Breaks `paragraph` into lines. `advances` and `opportunities` are parallel to its clusters.
/// `max_width` is `None` to find the min-content width.
pub(super) fn break_lines(
    paragraph: &Paragraph,
    opportunities: &[BreakOpportunity],
    advances: &[f64],
    max_width: Option<f64>,
) -> Vec<BrokenLine> {
    let hangs = |index: usize| {
        let cluster = &paragraph.clusters[index];
        match paragraph.get_text(cluster) {
            " " => !paragraph.get_style(cluster).text.white_space.measures_trailing_spaces(),
            text => text == "\n",
        }
    };
    let (mut lines, mut start) = (Vec::new(), 0);
    while start < advances.len() {
        let (mut width, mut end) = (0.0, advances.len());
        let (mut last_allowed, mut last_emergency) = (None, None);
        for index in start..advances.len() {
            match opportunities[index] {
                _ if index == start => {}
                BreakOpportunity::Mandatory => {
                    end = index;
                    break;
                }
                BreakOpportunity::Allowed => last_allowed = Some(index),
                BreakOpportunity::Emergency { affects_min_content }
                    if affects_min_content || max_width.is_some() =>
                {
                    last_emergency = Some(index);
                }
                _ => {}
            }
            width += advances[index];
            if let Some(opportunity) = last_allowed.or(last_emergency)
                && width > max_width.unwrap_or(0.0) + FIT_TOLERANCE_PX
                && !hangs(index)
            {
                end = opportunity;
                break;
            }
        }
        let content_end = (start..end).rfind(|&index| !hangs(index)).unwrap_or(start) + 1;
        let content =
            (start..content_end).filter(|&index| content_end > start + 1 || !hangs(index));
        lines.push(BrokenLine {
            clusters: start..content_end,
            width: content.map(|index| advances[index]).sum(),
            is_wrapped: opportunities
                .get(end)
                .is_some_and(|&next| next != BreakOpportunity::Mandatory),
        });
        start = end;
    }
    lines
}
