//! A parsed font file: its metrics and glyph outlines.

use std::sync::OnceLock;

use kurbo::{BezPath, Point, Rect, Vec2};
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::outline::pen::PathElement;
use skrifa::raw::TableProvider;
use skrifa::raw::tables::kern::{Subtable0, SubtableKind};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::font::{FONT_COUNT, Font};

/// The x-height of a font that declares none.
const DEFAULT_X_HEIGHT_EM: f32 = 0.55;

impl Font {
    /// The parsed face, which is cached.
    ///
    /// # Panics
    /// If a bundled font file is invalid, which the tests rule out.
    #[must_use]
    pub fn face(self) -> &'static Face<'static> {
        static FACES: [OnceLock<Box<Face>>; FONT_COUNT] = [const { OnceLock::new() }; _];
        FACES[self.index()].get_or_init(|| {
            let face = Face::parse(self.data(), self).expect("bundled fonts are valid");
            Box::new(Face { is_bundled: true, ..face })
        })
    }
}

/// The font that supplies a glyph.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum GlyphSource {
    /// The face that shaped the text.
    #[default]
    Primary,
    /// A bundled font, because that face lacks the character.
    Fallback(Font),
    /// None. The size of the glyph is an estimate.
    Missing,
}

/// A shaped glyph. Lengths are in em, with y pointing down.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Glyph {
    /// The font that supplies it.
    pub source: GlyphSource,
    pub(super) id: GlyphId,
    /// The byte offset of its first character in the shaped text.
    pub cluster: usize,
    /// The advance width, with kerning.
    pub advance: f64,
    /// The offset of its origin from the pen position, as for a combining mark.
    pub offset: Vec2,
    /// The bounding box of its outline, relative to its origin. `None` for a space.
    pub bounds: Option<Rect>,
}

/// Distances from the baseline, all positive.
#[derive(Debug, Clone, Copy)]
pub struct VerticalMetrics {
    /// The height of the line box above the baseline.
    pub ascent: f64,
    /// The depth of the line box below the baseline.
    pub descent: f64,
    /// The recommended space between line boxes.
    pub line_gap: f64,
    /// The height of lowercase letters.
    pub x_height: f64,
}

impl VerticalMetrics {
    /// The height of the centre of the line box above the baseline.
    #[must_use]
    pub fn center(self) -> f64 {
        (self.ascent - self.descent) / 2.0
    }
}

/// The tables of a font file that determine glyph positions and outlines.
pub struct Face<'a> {
    file: FontRef<'a>,
    charmap: Charmap<'a>,
    metrics: GlyphMetrics<'a>,
    kerning: Option<Subtable0<'a>>,
    pub(super) units_per_em: f64,
    /// Ascent, descent, line gap and x-height.
    pub vertical_metrics: VerticalMetrics,
    /// This face if `is_bundled`, or else its first fallback.
    pub(super) bundled_font: Font,
    pub(super) is_bundled: bool,
    shaper_font: OnceLock<Option<harfrust::Font>>,
    /// The plan for left-to-right Latin text with the default features.
    pub(super) latin_plan: OnceLock<harfrust::ShapePlan>,
    ascii_glyphs: [OnceLock<Glyph>; 128],
}

impl<'a> Face<'a> {
    /// Parses TrueType or OpenType `data`. `fallback` supplies missing glyphs.
    #[must_use]
    pub fn parse(data: &'a [u8], fallback: Font) -> Option<Self> {
        let file = FontRef::new(data).ok()?;
        let kerning =
            file.kern().ok().and_then(|kern| match kern.subtables().next()?.ok()?.kind() {
                Ok(SubtableKind::Format0(pairs)) => Some(pairs),
                _ => None,
            });
        let line = file.metrics(Size::new(1.0), LocationRef::default());
        let x_height = line.x_height.unwrap_or(DEFAULT_X_HEIGHT_EM);
        let [ascent, descent, line_gap, x_height] =
            [line.ascent, -line.descent, line.leading, x_height].map(f64::from);
        Some(Self {
            vertical_metrics: VerticalMetrics { ascent, descent, line_gap, x_height },
            charmap: file.charmap(),
            metrics: file.glyph_metrics(Size::unscaled(), LocationRef::default()),
            kerning,
            units_per_em: file.head().ok()?.units_per_em().max(1).into(),
            bundled_font: fallback,
            is_bundled: false,
            shaper_font: OnceLock::new(),
            latin_plan: OnceLock::new(),
            ascii_glyphs: [const { OnceLock::new() }; _],
            file,
        })
    }

    /// Whether this face, excluding its fallbacks, has a glyph for `character`.
    #[must_use]
    pub fn has_glyph(&self, character: char) -> bool {
        self.charmap.map(character).is_some_and(|id| id != GlyphId::NOTDEF)
    }

    /// Returns the outline of a `glyph` that this face shaped, relative to the glyph's origin. A
    /// missing glyph is drawn as an empty box.
    #[must_use]
    pub fn outline_glyph(&self, glyph: &Glyph) -> BezPath {
        let face: &Face = match glyph.source {
            GlyphSource::Primary => self,
            GlyphSource::Fallback(font) => font.face(),
            GlyphSource::Missing => Font::SANS.face(),
        };
        let mut elements = Vec::new();
        let outline = face.file.outline_glyphs().get(glyph.id);
        if outline.is_none_or(|outline| outline.draw(Size::unscaled(), &mut elements).is_err()) {
            return BezPath::new();
        }
        let to_point = |x, y| Point::new(face.to_em(x), -face.to_em(y));
        let mut path = BezPath::new();
        for element in elements {
            match element {
                PathElement::MoveTo { x, y } => path.move_to(to_point(x, y)),
                PathElement::LineTo { x, y } => path.line_to(to_point(x, y)),
                PathElement::QuadTo { cx0, cy0, x, y } => {
                    path.quad_to(to_point(cx0, cy0), to_point(x, y));
                }
                PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                    path.curve_to(to_point(cx0, cy0), to_point(cx1, cy1), to_point(x, y));
                }
                PathElement::Close => path.close_path(),
            }
        }
        path
    }

    pub(super) fn get_shaper_font(&self) -> Option<&harfrust::Font> {
        let load = || {
            if self.is_bundled {
                harfrust::Font::new(self.bundled_font.data(), 0)
            } else {
                harfrust::Font::new(self.file.data().as_bytes().to_vec(), 0)
            }
        };
        self.shaper_font.get_or_init(load).as_ref()
    }

    /// Returns the unkerned glyph of the ASCII character `byte`.
    pub(super) fn get_ascii_glyph(&self, byte: u8) -> Glyph {
        *self.ascii_glyphs[usize::from(byte)].get_or_init(|| {
            let id = self.charmap.map(byte).unwrap_or_default();
            let advance = self.to_em(self.metrics.advance_width(id).unwrap_or(0.0));
            Glyph { id, advance, bounds: self.measure_bounds(id), ..Glyph::default() }
        })
    }

    /// Returns the adjustment of the pair in the `kern` table.
    pub(super) fn get_kerning(&self, left: GlyphId, right: GlyphId) -> f64 {
        let units = self.kerning.as_ref().and_then(|pairs| pairs.kerning(left, right));
        f64::from(units.unwrap_or(0)) / self.units_per_em
    }

    pub(super) fn measure_bounds(&self, id: GlyphId) -> Option<Rect> {
        let bounds = self.metrics.bounds(id)?;
        let [x0, y0, x1, y1] = [bounds.x_min, -bounds.y_max, bounds.x_max, -bounds.y_min]
            .map(|units| self.to_em(units));
        Some(Rect::new(x0, y0, x1, y1)).filter(|bounds| bounds.area() > 0.0)
    }

    fn to_em(&self, units: f32) -> f64 {
        f64::from(units) / self.units_per_em
    }
}
