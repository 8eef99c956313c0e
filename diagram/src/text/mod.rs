//! Text metrics from bundled fonts, so that a label measures the same on every machine.
//!
//! Lengths are in em, with the origin at the start of the baseline and y pointing down.
//!
//! ```
//! use railcheck_diagram::text::{Font, measure_advance, measure_glyph_bounds};
//!
//! let width = 13.0 * measure_advance("Align", Font::SANS_BOLD);
//! assert_eq!(width.round(), 32.0);
//! assert!(measure_glyph_bounds("Align", Font::SANS_BOLD).y1 > 0.2, "the g descends below the baseline");
//! ```

mod bidi;
mod estimate;
mod face;
mod font;
mod shaping;

pub use bidi::{reorder_visually, split_directional_runs};
pub use face::{Face, Glyph, GlyphSource, VerticalMetrics};
pub use font::{Font, FontFile, font_data_has_glyph};
pub use shaping::{ShapingOptions, shape_text};

use kurbo::{Affine, BezPath, Rect, Vec2};

/// Returns the advance width of one line of `text`.
#[must_use]
pub fn measure_advance(text: &str, font: Font) -> f64 {
    visit_line_glyphs(text, font, |_, _| ())
}

/// Returns the bounding box of the glyphs of one line. Blank `text` gives an empty box at the
/// origin.
#[must_use]
pub fn measure_glyph_bounds(text: &str, font: Font) -> Rect {
    let mut union: Option<Rect> = None;
    visit_line_glyphs(text, font, |origin, glyph| {
        if let Some(bounds) = glyph.bounds.map(|bounds| bounds + origin) {
            union = Some(union.map_or(bounds, |union| union.union(bounds)));
        }
    });
    union.unwrap_or_default()
}

/// Returns the glyph outlines of one line. A character that fails [`is_drawable`] leaves a gap.
#[must_use]
pub fn outline_text(text: &str, font: Font) -> BezPath {
    let mut path = BezPath::new();
    visit_line_glyphs(text, font, |origin, glyph| {
        if glyph.source != GlyphSource::Missing {
            path.extend(Affine::translate(origin) * font.face().outline_glyph(&glyph));
        }
    });
    path
}

/// Whether a bundled font can draw a character of sans-serif text, or it needs no glyph.
#[must_use]
pub fn is_drawable(character: char) -> bool {
    estimate::estimate_bounds(character).is_none()
        || character.is_whitespace()
        || [Font::SANS, Font::DEJAVU].iter().any(|font| font.face().has_glyph(character))
}

/// Calls `visit` from left to right with the origin of each glyph of a left-to-right paragraph.
/// Returns the advance width.
fn visit_line_glyphs(text: &str, font: Font, mut visit: impl FnMut(Vec2, Glyph)) -> f64 {
    let mut pen_x = 0.0;
    let mut shape_run = |start: usize, run: &str, is_right_to_left: bool| {
        let options = ShapingOptions { is_right_to_left, ..ShapingOptions::default() };
        shape_text(font.face(), run, options, &mut |glyph: Glyph| {
            let origin = Vec2::new(pen_x, 0.0) + glyph.offset;
            visit(origin, Glyph { cluster: start + glyph.cluster, ..glyph });
            pen_x += glyph.advance;
        });
    };
    if text.is_ascii() {
        shape_run(0, text, false);
    } else {
        let mut runs = split_directional_runs(text, false);
        reorder_visually(&mut runs, |&(_, level)| level);
        for (range, level) in runs {
            shape_run(range.start, &text[range], level % 2 == 1);
        }
    }
    pen_x
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_advance(text: &str, font: Font) -> String {
        format!("{:.0}", 1000.0 * measure_advance(text, font))
    }

    #[test]
    fn advances_match_arial_times_and_courier() {
        assert_eq!(format_advance("m", Font::SANS), "833");
        assert_eq!(format_advance("m", Font::SANS_BOLD), "889");
        assert_eq!(format_advance("m", Font::SERIF), "778");
        assert_eq!(format_advance("m", Font::SERIF.with_style(false, true)), "722");
        assert_eq!(format_advance("m", Font::MONO.with_style(true, true)), "600");
    }

    #[test]
    fn every_bundled_font_parses() {
        assert!(Font::iter_all().all(|font| font.face().has_glyph('a')));
    }

    #[test]
    fn pairs_are_kerned() {
        let unkerned_advance = measure_advance("A", Font::SANS) + measure_advance("V", Font::SANS);
        assert!(measure_advance("AV", Font::SANS) < unkerned_advance - 0.05);
    }

    #[test]
    fn missing_glyphs_have_estimated_extents() {
        assert_eq!(format_advance("比对", Font::SANS), "2000");
        assert_eq!(format_advance("🧬", Font::SANS), "1300");
        assert_eq!(format_advance("👩🏽\u{200d}🔬", Font::SANS), "1300");
        assert_eq!(format_advance("\u{fe0f}", Font::SANS), "0");
        assert!(measure_glyph_bounds("比", Font::SANS).height() > 0.9);
    }

    #[test]
    fn arabic_letters_are_as_wide_as_their_joined_forms() {
        let forms = "a \u{feb3}\u{fee0}\u{fee2}!";
        assert_eq!(format_advance("a سلم!", Font::SANS), format_advance(forms, Font::SANS));
    }

    #[test]
    fn right_to_left_words_are_reordered() {
        let list_clusters = |text| {
            let mut clusters = Vec::new();
            visit_line_glyphs(text, Font::SANS, |_, glyph| clusters.push(glyph.cluster));
            clusters
        };
        assert_eq!(list_clusters("aאב"), [0, 3, 1]);
        assert_eq!(list_clusters("א 12 ב"), [6, 5, 3, 4, 2, 0], "digits keep their order");
    }

    #[test]
    fn brackets_in_right_to_left_text_are_mirrored() {
        let outline = |text| outline_text(text, Font::SANS);
        assert_eq!(outline("א(ב)ג"), outline("\u{202d}ג(ב)א"));
    }

    #[test]
    fn combining_marks_compose_with_their_base() {
        assert_eq!(outline_text("e\u{301}", Font::SANS), outline_text("é", Font::SANS));
    }

    #[test]
    fn symbols_are_emoji_only_with_emoji_presentation() {
        assert_eq!(format_advance("⚠", Font::SANS), format_advance("⚠", Font::DEJAVU));
        assert_eq!(format_advance("⚠\u{fe0f}", Font::SANS), "1300");
    }

    #[test]
    fn outline_bounds_equal_measured_bounds() {
        let text = "AV ⇒ jé مَرحبا بك";
        let outline_bounds = kurbo::Shape::bounding_box(&outline_text(text, Font::SANS_BOLD));
        let measured = measure_glyph_bounds(text, Font::SANS_BOLD);
        assert_eq!(format!("{outline_bounds:.2}"), format!("{measured:.2}"));
    }

    #[test]
    fn glyph_bounds_exclude_spaces() {
        assert_eq!(measure_glyph_bounds("  ", Font::SANS), Rect::ZERO);
        assert!(measure_glyph_bounds(" x ", Font::SANS).width() < 0.5);
        assert!(measure_glyph_bounds(" x ", Font::SANS).x0 > 0.27);
    }
}
