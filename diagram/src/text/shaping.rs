//! Converts characters to positioned glyphs with `harfrust`, with font fallback.

use std::ops::Range;

use harfrust::{Buffer, Direction, Feature, ShapeOptions, ShapePlan, ShaperFont, Tag};
use kurbo::{Rect, Vec2};
use skrifa::GlyphId;
use unicode_script::{Script, UnicodeScript};
use unicode_segmentation::UnicodeSegmentation;

use super::estimate::{EMOJI_BOUNDS_EM, estimate_bounds, is_emoji};
use super::face::{Face, Glyph, GlyphSource};
use super::font::Font;

/// The direction and font features of a run. The default is left to right, with all features.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ShapingOptions {
    /// Whether the embedding level of the run is odd.
    pub is_right_to_left: bool,
    /// Whether pairs are not kerned.
    pub disable_kerning: bool,
    /// Whether optional ligatures are not formed.
    pub disable_ligatures: bool,
}

/// Consecutive characters with one font and script.
struct Segment {
    range: Range<usize>,
    source: GlyphSource,
    /// `None` while the segment has only characters that all scripts share.
    script: Option<Script>,
}

/// Shapes `text`, which has one direction, and passes its glyphs to `emit` from left to right.
pub fn shape_text(face: &Face, text: &str, options: ShapingOptions, emit: &mut impl FnMut(Glyph)) {
    if supports_ascii_fast_path(face, text, options) {
        shape_ascii(face, text, options, emit);
    } else {
        shape_segments(face, text, options, emit);
    }
}

/// Whether shaping reduces to pair kerning, as it does for ASCII in the Liberation fonts.
fn supports_ascii_fast_path(face: &Face, text: &str, options: ShapingOptions) -> bool {
    face.is_bundled
        && face.bundled_font.is_liberation()
        && !options.is_right_to_left
        && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

fn shape_ascii(face: &Face, text: &str, options: ShapingOptions, emit: &mut impl FnMut(Glyph)) {
    let mut glyphs = text.bytes().map(|byte| face.get_ascii_glyph(byte)).enumerate().peekable();
    while let Some((cluster, glyph)) = glyphs.next() {
        let next = glyphs.peek().filter(|_| !options.disable_kerning);
        let kerning = next.map_or(0.0, |(_, next)| face.get_kerning(glyph.id, next.id));
        emit(Glyph { cluster, advance: glyph.advance + kerning, ..glyph });
    }
}

fn shape_segments(face: &Face, text: &str, options: ShapingOptions, emit: &mut dyn FnMut(Glyph)) {
    let mut segments = split_segments(face, text);
    if options.is_right_to_left {
        segments.reverse();
    }
    for segment in segments {
        let (cluster, characters) = (segment.range.start, &text[segment.range.clone()]);
        let mut glyphs = match segment.source {
            GlyphSource::Primary => shape_segment(face, text, &segment, options),
            GlyphSource::Fallback(font) => shape_segment(font.face(), text, &segment, options),
            GlyphSource::Missing => Vec::new(),
        };
        // A browser draws emoji from a colour font, wider than the outlines of the fallback.
        let is_emoji = segment.source != GlyphSource::Primary && is_emoji(characters);
        if is_emoji || segment.source == GlyphSource::Missing {
            let bounds = if is_emoji { EMOJI_BOUNDS_EM } else { estimate_cluster(characters) };
            let missing = Glyph { source: GlyphSource::Missing, cluster, ..Glyph::default() };
            let has_outline = bounds.area() > 0.0 && !characters.trim().is_empty();
            glyphs = vec![Glyph {
                advance: bounds.width(),
                bounds: has_outline.then_some(bounds),
                ..glyphs.into_iter().find(|glyph| glyph.bounds.is_some()).unwrap_or(missing)
            }];
        }
        glyphs.into_iter().for_each(&mut *emit);
    }
}

fn estimate_cluster(cluster: &str) -> Rect {
    let boxes = cluster.chars().filter_map(estimate_bounds);
    boxes.fold(Rect::ZERO, |left, bounds| left.union(bounds + Vec2::new(left.x1, 0.0)))
}

/// Splits `text` where the font or script changes. An emoji or a missing glyph is a segment of its
/// own.
fn split_segments(face: &Face, text: &str) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    let mut can_extend = false;
    for (start, cluster) in text.grapheme_indices(true) {
        let (source, end) = (select_source(face, cluster), start + cluster.len());
        let script = cluster.chars().next().map(|character| character.script()).filter(|script| {
            !matches!(script, Script::Common | Script::Inherited | Script::Unknown)
        });
        let is_isolated =
            source == GlyphSource::Missing || source != GlyphSource::Primary && is_emoji(cluster);
        match segments.last_mut() {
            Some(last)
                if can_extend
                    && !is_isolated
                    && last.source == source
                    && last.script.zip(script).is_none_or(|(a, b)| a == b) =>
            {
                (last.range.end, last.script) = (end, last.script.or(script));
            }
            _ => segments.push(Segment { range: start..end, source, script }),
        }
        can_extend = !is_isolated;
    }
    segments
}

/// Selects the first font that has the whole grapheme `cluster`, or else its base character.
fn select_source(face: &Face, cluster: &str) -> GlyphSource {
    let is_bold = face.bundled_font.is_bold();
    let fallbacks = [Font::DEJAVU, Font::SANS].map(|font| font.with_style(is_bold, false));
    let find_source = |characters: &str| {
        let has_glyphs = |face: &Face| {
            characters.chars().all(|character| face.has_glyph(character) || is_ignorable(character))
        };
        if has_glyphs(face) {
            return Some(GlyphSource::Primary);
        }
        let mut fonts = [face.bundled_font].into_iter().chain(fallbacks).chain([Font::DEJAVU]);
        fonts.find(|font| has_glyphs(font.face())).map(GlyphSource::Fallback)
    };
    let base = &cluster[..cluster.chars().next().map_or(0, char::len_utf8)];
    find_source(cluster).or_else(|| find_source(base)).unwrap_or(GlyphSource::Missing)
}

/// Whether `character` is a format control or variation selector, which needs no glyph.
fn is_ignorable(character: char) -> bool {
    matches!(character,
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

fn shape_segment(
    face: &Face,
    text: &str,
    segment: &Segment,
    options: ShapingOptions,
) -> Vec<Glyph> {
    let Some(font) = face.get_shaper_font() else { return Vec::new() };
    let script = segment.script.unwrap_or(Script::Latin);
    let script_tag = Tag::from_be_bytes(script.as_iso15924_tag().to_be_bytes());
    let mut buffer = Buffer::new();
    buffer.push_str(&text[segment.range.clone()]);
    buffer.set_script(harfrust::Script::from_iso15924_tag(script_tag));
    buffer.set_direction(if options.is_right_to_left {
        Direction::RightToLeft
    } else {
        Direction::LeftToRight
    });
    let features: Vec<Feature> = [
        (b"kern", options.disable_kerning),
        (b"liga", options.disable_ligatures),
        (b"clig", options.disable_ligatures),
    ]
    .into_iter()
    .filter(|&(_, is_disabled)| is_disabled)
    .map(|(tag, _)| Feature::new(Tag::new(tag), 0, ..))
    .collect();
    let plan = (script == Script::Latin && options == ShapingOptions::default()).then(|| {
        let build_plan = || ShapePlan::new(font, buffer.direction(), buffer.script(), None, &[]);
        face.latin_plan.get_or_init(build_plan)
    });
    let shape_options = ShapeOptions::new().plan(plan).features(&features);
    if harfrust::shape(&ShaperFont::new(font), &mut buffer, shape_options).is_err() {
        return Vec::new();
    }
    let to_em = |units: i32| f64::from(units) / face.units_per_em;
    let glyphs = buffer.glyph_infos().iter().zip(buffer.glyph_positions());
    let glyphs = glyphs.map(|(info, position)| Glyph {
        source: segment.source,
        id: GlyphId::new(info.glyph_id),
        cluster: segment.range.start + info.cluster as usize,
        advance: to_em(position.x_advance),
        offset: Vec2::new(to_em(position.x_offset), -to_em(position.y_offset)),
        bounds: face.measure_bounds(GlyphId::new(info.glyph_id)),
    });
    glyphs.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ascii_fast_path_equals_full_shaping_for_every_pair() {
        let options = ShapingOptions::default();
        for font in Font::iter_all().filter(|font| font.is_liberation()) {
            for first in ' '..='~' {
                let text: String = (' '..='~').flat_map(|second| [first, second]).collect();
                let (mut actual, mut expected) = (Vec::new(), Vec::new());
                shape_text(font.face(), &text, options, &mut |glyph| actual.push(glyph));
                shape_segments(font.face(), &text, options, &mut |glyph| expected.push(glyph));
                for (actual, expected) in actual.iter().zip(&expected) {
                    assert_eq!(actual, expected, "{font:?}: {}", &text[actual.cluster..]);
                }
                assert_eq!(actual.len(), expected.len());
            }
        }
    }
}
