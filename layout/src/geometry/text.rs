//! Positioned text and its metrics.

use kurbo::{Affine, Point, Rect, Vec2};
use railcheck_diagram::text::{Font, measure_advance, measure_glyph_bounds};
use railcheck_diagram::{TextLayout, TextRun};

/// Positioned lines of text.
#[derive(Debug, Clone, PartialEq)]
pub struct PlacedText {
    /// At least one line. Consecutive baselines are [`PlacedText::LEADING`] em apart.
    pub lines: Vec<String>,
    /// A point on the first line's baseline.
    pub anchor: Point,
    /// The horizontal alignment of each line relative to `anchor`.
    pub text_anchor: TextAnchor,
    /// The font size, in px.
    pub size: f64,
    /// Whether the font is bold.
    pub bold: bool,
    /// The clockwise rotation about `anchor`, in degrees.
    pub angle: f64,
}

/// Horizontal text alignment, as in SVG's `text-anchor`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextAnchor {
    /// The anchor is at the left end.
    Start,
    /// The anchor is at the centre.
    Middle,
    /// The anchor is at the right end.
    End,
}

impl PlacedText {
    /// The distance between baselines, in em.
    pub const LEADING: f64 = 1.2;

    /// The font face.
    #[must_use]
    pub fn font(&self) -> Font {
        if self.bold { Font::SANS_BOLD } else { Font::SANS }
    }

    /// Iterates over one measured and positioned text run for each line.
    pub fn iter_text_runs(&self) -> impl Iterator<Item = TextRun> {
        let transform =
            Affine::translate(self.anchor.to_vec2()).pre_rotate(self.angle.to_radians());
        self.lines.iter().zip(0..).map(move |(line, row)| {
            let anchor_offset_em = match self.text_anchor {
                TextAnchor::Start => 0.0,
                TextAnchor::Middle => measure_advance(line, self.font()) / 2.0,
                TextAnchor::End => measure_advance(line, self.font()),
            };
            let origin_em = Vec2::new(-anchor_offset_em, f64::from(row) * Self::LEADING);
            TextRun {
                text: line.clone(),
                font_size: self.size,
                bold: self.bold,
                glyph_bounds: measure_glyph_bounds(line, self.font()).scale_from_origin(self.size),
                transform: transform.pre_translate(origin_em * self.size),
                layout: TextLayout::default(),
            }
        })
    }

    /// The axis-aligned bounding box of the glyphs.
    #[must_use]
    pub fn bounds(&self) -> Rect {
        self.iter_text_runs()
            .map(|run| run.transform.transform_rect_bbox(run.glyph_bounds))
            .reduce(|a, b| a.union(b))
            .unwrap_or(Rect::from_points(self.anchor, self.anchor))
    }
}
