//! The parts of strokes and text that remain visible under the shapes painted after them.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use itertools::Itertools;
use kurbo::{Line, Point, Rect};
use railcheck_diagram::geometry::{clip_segment_inclusive, sample_segment};
use railcheck_diagram::{Geometry, Rgba, Role, SceneItem, SchemeColors, TextRun};

use super::contrast::{Contrast, MAX_FAINT_RATIO, measure_contrast};
use super::scene_index::{FillIndex, TextIndex, iter_texts};
use crate::context::Context;
use crate::need::Need;

/// The maximum transmittance at which a covered glyph or arrowhead counts as hidden.
const MAX_HIDDEN_TRANSMITTANCE: f64 = 0.15;
/// An image or gradient that covers more than this fraction of the canvas is a translucent overlay.
const MAX_OCCLUDING_CANVAS_FRACTION: f64 = 0.5;
/// The vertical range that lower-case letters fill, relative to the baseline, in em.
const X_HEIGHT_RANGE_EM: Range<f64> = -0.5..0.0;
/// The vertical range in which a line strikes out letters, relative to the baseline, in em.
const STRIKE_RANGE_EM: Range<f64> = -0.65..-0.05;
/// The height above a glyph's cell within which a line passes the ascenders of the text, in em.
const ASCENDER_HEIGHT_EM: f64 = 0.25;
/// The number of struck glyphs from which a line runs along a text and not across it.
const MIN_STRUCK_OUT_GLYPH_COUNT: usize = 4;
/// The maximum distance from the centre of a glyph to a line that bisects it, in glyph widths.
const MAX_BISECTION_OFFSET: f64 = 0.25;
/// The maximum gap between two glyphs that counts as a space, in em.
const MAX_SPACE_EM: f64 = 1.0;
/// The maximum height of a run whose glyphs share one straight baseline, in em.
const MAX_STRAIGHT_RUN_HEIGHT_EM: f64 = 1.6;
/// The maximum offset between a text and its shadow or halo, in em.
const MAX_SHADOW_OFFSET_EM: f64 = 0.2;
/// The fraction of its width by which a line of text can differ between two similar fonts.
const FONT_WIDTH_VARIATION: f64 = 0.1;
/// The opacity up to which text on an unknown background is a watermark.
const MAX_WATERMARK_OPACITY: f64 = 0.2;
/// The number of copies from which pale text on an unknown background is a tiled watermark.
const MIN_WATERMARK_TILE_COUNT: usize = 12;
/// The cost of clipping one segment or testing one sample point, in work budget steps.
const VISIBILITY_TEST_COST: usize = 32;

/// Returns whether the scene has colours. It is computed once for each diagram.
pub(crate) fn is_painted(context: &Context) -> bool {
    struct IsPainted(bool);
    context.shared(|context| IsPainted(context.meets_need(Need::Paint))).0
}

/// Returns the alpha of `colors`, in the colour scheme where it is higher. Unknown colours are opaque.
pub(crate) fn compute_opacity(colors: Option<SchemeColors>) -> f64 {
    colors.map_or(1.0, |colors| colors.light.alpha().max(colors.dark.alpha()))
}

/// Returns 1 minus the alpha of `shape`, in the colour scheme where that alpha is lower.
fn compute_transparency(context: &Context, shape: &SceneItem) -> f64 {
    if let Some(colors) = shape.colors {
        return 1.0 - colors.light.alpha().min(colors.dark.alpha());
    }
    // A layout has no colours: its group and legend boxes count as unfilled, the rest as opaque.
    let is_overlay = shape.role == Role::Unknown
        && shape.bounds().area() > MAX_OCCLUDING_CANVAS_FRACTION * context.diagram.canvas.area();
    f64::from(is_overlay || matches!(shape.role, Role::GroupBox | Role::LegendBox))
}

/// Returns whether `shape` has a known fill that hides the items behind it.
pub(crate) fn is_opaque(context: &Context, shape: &SceneItem) -> bool {
    shape.colors.is_some() && compute_transparency(context, shape) <= MAX_HIDDEN_TRANSMITTANCE
}

/// Returns the fraction, from 0 to 1, of the colour of the item at `item_index` that later shapes
/// transmit at `point`.
fn measure_transmittance(context: &Context, item_index: usize, point: Point) -> f64 {
    let fills = context.shared(FillIndex::new);
    let covers = fills.find_containing(context, point, move |index| index > item_index);
    covers.map(|index| compute_transparency(context, &context.scene.items[index])).product()
}

/// Returns whether later shapes hide the item at `item_index` at `point`.
pub(crate) fn is_hidden_at(context: &Context, item_index: usize, point: Point) -> bool {
    measure_transmittance(context, item_index, point) <= MAX_HIDDEN_TRANSMITTANCE
}

/// Returns whether `first` and `second` are copies of one text, as a shadow or halo is.
pub(crate) fn is_shadow_copy(first: &TextRun, second: &TextRun) -> bool {
    let offset = first.transform.translation() - second.transform.translation();
    first.text == second.text
        && offset.hypot() <= MAX_SHADOW_OFFSET_EM * first.font_size * first.scale()
}

/// Returns whether an excess of `length` px can disappear if `run` is drawn in its preferred font.
pub(crate) fn depends_on_font(run: &TextRun, length: f64) -> bool {
    run.layout.font_substituted
        && length <= FONT_WIDTH_VARIATION * run.glyph_bounds.width() * run.scale()
}

/// The number of occurrences of each line of text.
struct TextCounts(HashMap<String, usize>);

/// Returns whether `run`, the text at `item_index`, is too faint to compete with other items.
fn is_watermark(context: &Context, item_index: usize, run: &TextRun) -> bool {
    let Some(colors) = context.scene.items[item_index].colors else { return false };
    if context.scene.items[item_index].stroke_style.colors.is_some() {
        return false;
    }
    let center = run.transform * run.glyph_bounds.center();
    // Text that is faint only on a node or an arrowhead collides with that shape.
    let is_page = |shape: &SceneItem| !matches!(shape.role, Role::Marker | Role::Arrow);
    let ratio = measure_contrast(context, item_index, center, |_| true)
        .max(measure_contrast(context, item_index, center, is_page));
    if ratio.is_finite() {
        return ratio < MAX_FAINT_RATIO;
    }
    let count_texts = |context: &Context| {
        TextCounts(iter_texts(context).map(|(_, _, run)| run.text.clone()).counts())
    };
    let is_tiled = || {
        context
            .shared(count_texts)
            .0
            .get(&run.text)
            .is_some_and(|&count| count >= MIN_WATERMARK_TILE_COUNT)
    };
    compute_opacity(Some(colors)) <= MAX_WATERMARK_OPACITY
        || Contrast::new([colors.light, Rgba([u8::MAX; 4])]).ratio < MAX_FAINT_RATIO && is_tiled()
}

/// One glyph, in the local coordinates of its run.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Glyph {
    /// The bounding box of its outline.
    pub bounds: Rect,
    /// `bounds`, extended over the x-height and the space up to the next glyph. The cells of a run
    /// cover the area in which a reader perceives a line of text.
    pub cell: Rect,
}

/// A line of text, with its glyphs partitioned by visibility.
pub(crate) struct VisibleText<'a> {
    pub item_index: usize,
    pub item: &'a SceneItem,
    pub run: &'a TextRun,
    /// The glyphs whose centres are not under an opaque shape.
    pub glyphs: Vec<Glyph>,
    pub hidden_glyphs: Vec<Glyph>,
}

impl<'a> VisibleText<'a> {
    /// Returns `None` if the item at `item_index` is not text, or the work budget is exhausted.
    /// A layout has no colours and no paint order, so its text is entirely visible. A watermark
    /// has no glyphs.
    pub fn new(context: &Context<'a>, item_index: usize) -> Option<Self> {
        let item = &context.scene.items[item_index];
        let Geometry::Text(run) = &item.geometry else { return None };
        let is_painted = is_painted(context);
        let is_ignored =
            context.profile.grades_by_legibility && is_watermark(context, item_index, run);
        let all_glyphs = if is_ignored { Vec::new() } else { list_glyphs(run) };
        context.consume_budget(VISIBILITY_TEST_COST * all_glyphs.len()).then(|| {
            let (hidden_glyphs, glyphs) = all_glyphs.into_iter().partition(|glyph| {
                is_painted
                    && is_hidden_at(context, item_index, run.transform * glyph.bounds.center())
            });
            Self { item_index, item, run, glyphs, hidden_glyphs }
        })
    }

    /// Returns the font size, in px.
    pub fn compute_em_size(&self) -> f64 {
        self.run.font_size * self.run.scale()
    }

    /// Returns whether this text is on a lower card of a stack: a shape is painted over it, and then
    /// the same text over that shape.
    pub fn is_stacked_copy(&self, context: &Context) -> bool {
        let (fills, texts) = (context.shared(FillIndex::new), context.shared(TextIndex::new));
        let covers = context.charge_lookups(fills.near(self.item.bounds()));
        covers.filter(|cover| cover.item_index > self.item_index).any(|cover| {
            context.charge_lookups(texts.near(cover.item(context).bounds())).any(|(_, other)| {
                other.item_index > cover.item_index
                    && matches!(&other.item(context).geometry, Geometry::Text(run) if run.text == self.run.text)
            })
        })
    }

    /// Adds to `strike` the part of `segment` that is visible across the glyphs. The segment is
    /// `width` px wide, has the alpha `opacity`, and belongs to the item at `item_index`.
    pub fn accumulate_strike(
        &self,
        context: &Context,
        strike: &mut Strike,
        (item_index, opacity): (usize, f64),
        (segment, width): (Line, f64),
    ) {
        let (run, scale) = (self.run, self.run.scale());
        let margin = (width / 2.0 - context.tolerances.graze) / scale;
        let area = run.glyph_bounds.inflate(margin, margin);
        let Some(clipped) = clip_segment_inclusive(run.transform.inverse() * segment, area) else {
            return;
        };
        let cost = VISIBILITY_TEST_COST + self.glyphs.len();
        for (point, length) in sample_segment(clipped).take_while(|_| context.consume_budget(cost))
        {
            let find_glyph = |horizontal_margin| {
                let contains_point = |&Glyph { cell, .. }: &Glyph| {
                    let y0 = cell.y0 - ASCENDER_HEIGHT_EM * run.font_size;
                    Rect { y0, ..cell }.inflate(horizontal_margin, margin).contains(point)
                };
                self.glyphs.iter().position(contains_point)
            };
            let Some(glyph_index) = find_glyph(0.0).or_else(|| find_glyph(margin)) else {
                continue;
            };
            let visibility =
                opacity * measure_transmittance(context, item_index, run.transform * point);
            if visibility > context.tolerances.strike_visibility {
                strike.length += length * scale;
                if visibility > context.tolerances.faint_visibility
                    && STRIKE_RANGE_EM.contains(&(point.y / run.font_size))
                {
                    strike.core_length += length * scale;
                    strike.glyph_indices.insert(glyph_index);
                    let bounds = self.glyphs[glyph_index].bounds;
                    strike.bisects_glyph |= (point.x - bounds.center().x).abs()
                        <= MAX_BISECTION_OFFSET * bounds.width();
                }
            }
        }
    }
}

/// The part of a stroke that is visible across one line of text.
#[derive(Debug, Default)]
pub(crate) struct Strike {
    /// Its length in the glyph cells, in px.
    pub length: f64,
    /// The length in px that is not faint and passes through the bodies of the letters.
    pub core_length: f64,
    /// The glyphs along `core_length`, as indices into [`VisibleText::glyphs`].
    pub glyph_indices: BTreeSet<usize>,
    /// Whether `core_length` passes through the middle of a glyph, and not only along its side.
    pub bisects_glyph: bool,
}

impl Strike {
    /// Returns whether the stroke runs along `text`, as a strikethrough does.
    pub fn is_along(&self, context: &Context, text: &VisibleText) -> bool {
        self.core_length > context.tolerances.legible_strike_length * text.compute_em_size()
            && self.glyph_indices.len() >= MIN_STRUCK_OUT_GLYPH_COUNT
    }
}

/// Returns the glyphs of `run`. If their boxes are unknown, divides its bounds equally among its
/// characters.
fn list_glyphs(run: &TextRun) -> Vec<Glyph> {
    let (bounds, em) = (run.glyph_bounds, run.font_size);
    if run.layout.glyph_boxes.is_empty() {
        let count = u8::try_from(run.text.chars().count()).unwrap_or(u8::MAX).max(1);
        let compute_x = |index| bounds.x0 + bounds.width() * f64::from(index) / f64::from(count);
        let cells = (0..=count).map(compute_x).tuple_windows();
        let cells = cells.map(|(x0, x1)| Rect { x0, x1, ..bounds });
        return cells.map(|cell| Glyph { bounds: cell, cell }).collect();
    }
    let boxes = run.iter_glyph_boxes().sorted_by(|a, b| a.x0.total_cmp(&b.x0)).collect_vec();
    let is_straight = bounds.height() <= MAX_STRAIGHT_RUN_HEIGHT_EM * em;
    let build_glyph = |(index, &glyph): (usize, &Rect)| {
        let next = boxes.get(index + 1).filter(|next| next.x0 - glyph.x1 <= MAX_SPACE_EM * em);
        let x1 = next.map_or(glyph.x1, |next| next.x0);
        let band =
            Rect::new(glyph.x0, X_HEIGHT_RANGE_EM.start * em, x1, X_HEIGHT_RANGE_EM.end * em);
        let cell = if is_straight { glyph.union(band).intersect(bounds) } else { glyph };
        Glyph { bounds: glyph, cell }
    };
    boxes.iter().enumerate().map(build_glyph).collect()
}
