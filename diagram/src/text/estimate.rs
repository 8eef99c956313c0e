//! The sizes of characters that a viewer draws from its own fonts.

use kurbo::Rect;
use unicode_width::UnicodeWidthChar;

pub(super) const EMOJI_BOUNDS_EM: Rect = Rect::new(0.0, -0.95, 1.3, 0.25);
const NARROW_CHARACTER_BOUNDS_EM: Rect = Rect::new(0.0, -0.9, 0.8, 0.25);
const WIDE_CHARACTER_BOUNDS_EM: Rect = Rect::new(0.0, -0.88, 1.0, 0.12);
const EMOJI_PRESENTATION_SELECTOR: char = '\u{fe0f}';

/// Whether a browser draws the grapheme `cluster` from a colour emoji font (UTS #51).
pub(super) fn is_emoji(cluster: &str) -> bool {
    cluster.chars().next().is_some_and(|first| match first {
        '\u{1f1e6}'..='\u{1faff}' => true,
        '\u{2300}'..='\u{2bff}' | '\u{1f000}'..='\u{1f1e5}' if first.width() == Some(2) => true,
        _ => cluster[first.len_utf8()..].contains(EMOJI_PRESENTATION_SELECTOR),
    })
}

/// Estimates an upper bound on the box of `character`, which is as wide as its advance. Returns
/// `None` if it has no width.
pub(super) fn estimate_bounds(character: char) -> Option<Rect> {
    match character.width()? {
        0 => None,
        1 => Some(NARROW_CHARACTER_BOUNDS_EM),
        _ => Some(WIDE_CHARACTER_BOUNDS_EM),
    }
}
