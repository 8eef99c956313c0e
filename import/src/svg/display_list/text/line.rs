//! Lines of positioned glyphs, and their conversion to scene items.

use std::rc::Rc;

use kurbo::{Affine, Point, Rect};
use railcheck_diagram::text::GlyphSource;
use railcheck_diagram::{Geometry, Role, SceneItem, StrokeStyle, TextLayout, TextRun};

use crate::svg::css::color::Color;
use crate::svg::display_list::text::paragraph::{Cluster, OBJECT_REPLACEMENT, Paragraph};
use crate::svg::document::style::ComputedStyle;

/// A glyph is cut off entirely if less than this fraction of its height is inside the clip.
const MIN_VISIBLE_HEIGHT_FRACTION: f64 = 0.5;
/// A stroke of at least this width is a halo, which separates the glyphs from their background.
const MIN_HALO_WIDTH_EM: f64 = 0.15;

/// Clusters that read as one line.
pub(crate) struct TextLine<'a> {
    pub paragraph: Rc<Paragraph<'a>>,
    /// In logical order. Not empty.
    pub clusters: Vec<PlacedCluster>,
    /// The direction of the baseline, in radians.
    pub angle: f64,
    /// The area of user space outside which an HTML label is cut off.
    pub clip: Option<Rect>,
}

#[derive(Clone, Copy)]
pub(crate) struct PlacedCluster {
    /// An index into [`Paragraph::clusters`].
    pub index: usize,
    /// The transform to user space from an origin at the left end of the cluster's baseline.
    pub transform: Affine,
}

impl<'a> TextLine<'a> {
    /// Iterates over the clusters with the transform from em to user space.
    pub fn iter_clusters(&self) -> impl Iterator<Item = (&Cluster, Affine)> {
        self.clusters.iter().map(|placed| {
            let cluster = &self.paragraph.clusters[placed.index];
            (cluster, placed.transform.pre_scale(self.paragraph.get_style(cluster).text.size))
        })
    }

    /// Returns the transform to user space from an origin at the start of the baseline.
    fn compute_frame(&self) -> Affine {
        let first_origin = self.clusters[0].transform.translation();
        let frame = Affine::translate(first_origin).pre_rotate(self.angle);
        let inverse = frame.inverse();
        let offsets = self.clusters.iter().map(|placed| inverse * (placed.transform * Point::ZERO));
        frame.pre_translate((offsets.map(|offset| offset.x).fold(0.0, f64::min), 0.0).into())
    }

    /// Measures the glyphs in `frame`. Also returns the style of the first visible one.
    fn measure_glyphs(&self, frame: Affine) -> (TextLayout, Option<&ComputedStyle<'a>>) {
        let inverse = frame.inverse();
        let clip = self.clip.map(|clip| inverse.transform_rect_bbox(clip));
        let (mut layout, mut first_style) = (TextLayout::default(), None);
        let mut is_painted_by_span = (usize::MAX, false);
        for (cluster, transform) in self.iter_clusters() {
            let span = &self.paragraph.spans[cluster.span_index];
            if is_painted_by_span.0 != cluster.span_index {
                let is_filled =
                    span.style.is_paint_visible(span.style.fill, span.style.fill_opacity);
                is_painted_by_span = (cluster.span_index, is_filled || is_stroked(&span.style));
            }
            for glyph in self.paragraph.get_glyphs(cluster).iter().filter(|_| is_painted_by_span.1)
            {
                let Some(bounds) = glyph.bounds.filter(|_| span.style.text.size > 0.0) else {
                    continue;
                };
                let bounds = (inverse * transform).transform_rect_bbox(bounds + glyph.offset);
                let visible = clip.map_or(bounds, |clip| bounds.intersect(clip));
                layout.font_substituted |=
                    span.is_font_substituted || glyph.source == GlyphSource::Missing;
                if visible.width() <= 0.0
                    || visible.height() < MIN_VISIBLE_HEIGHT_FRACTION * bounds.height()
                {
                    layout.hidden_width += cluster.advance.max(bounds.width());
                } else {
                    layout.hidden_width += bounds.width() - visible.width();
                    layout.glyph_boxes.push(visible);
                    first_style = first_style.or(Some(&*span.style));
                }
            }
        }
        (layout, first_style)
    }

    fn collect_text(&self) -> String {
        // draw.io hides pasted clipboard data in a span with a font size of 0.
        let text: String = (self.iter_clusters().map(|(cluster, _)| cluster))
            .filter(|cluster| self.paragraph.get_style(cluster).text.size > 0.0)
            .map(|cluster| &self.paragraph.text[cluster.range.clone()])
            .collect();
        text.trim_matches(|character: char| {
            character.is_whitespace() || character == OBJECT_REPLACEMENT
        })
        .replace(OBJECT_REPLACEMENT, " ")
    }
}

fn is_stroked(style: &ComputedStyle) -> bool {
    style.stroke_width > 0.0 && style.is_paint_visible(style.stroke, style.stroke_opacity)
}

/// Builds a scene item for each visible line. The width of a line that is cut off entirely is
/// added to the `hidden_width` of the visible line before it, or else after it.
pub(crate) fn build_text_items(lines: &[TextLine], transform: Affine) -> Vec<SceneItem> {
    let mut runs: Vec<(TextRun, &ComputedStyle)> = Vec::new();
    let mut leading_hidden_width = 0.0;
    for line in lines {
        let frame = line.compute_frame();
        let (mut layout, style) = line.measure_glyphs(frame);
        let bounds = layout.glyph_boxes.iter().copied().reduce(|union, bounds| union.union(bounds));
        let Some((glyph_bounds, style)) = bounds.zip(style) else {
            let previous = runs.last_mut().map(|(run, _)| &mut run.layout.hidden_width);
            *previous.unwrap_or(&mut leading_hidden_width) += layout.hidden_width;
            continue;
        };
        layout.hidden_width += std::mem::take(&mut leading_hidden_width);
        let run = TextRun {
            text: line.collect_text(),
            font_size: style.text.size,
            bold: style.text.bold,
            glyph_bounds,
            transform: transform * frame,
            layout,
        };
        runs.push((run, style));
    }
    runs.into_iter().map(|(run, style)| build_text_item(run, style)).collect()
}

fn build_text_item(run: TextRun, style: &ComputedStyle) -> SceneItem {
    // Stroked glyphs have two colours, so their contrast is not computed from either.
    let fill = if is_stroked(style) && style.stroke != style.fill {
        [Color::Unknown; 2]
    } else {
        style.fill
    };
    let has_halo = is_stroked(style) && style.stroke_width >= MIN_HALO_WIDTH_EM * style.text.size;
    let halo_colors = style.resolve_paint(style.stroke, style.stroke_opacity).filter(|_| has_halo);
    let colors = style.resolve_paint(fill, style.fill_opacity);
    SceneItem {
        role: Role::Unknown,
        owner: None,
        geometry: Geometry::Text(run),
        colors,
        stroke_style: StrokeStyle { colors: halo_colors, ..StrokeStyle::default() },
    }
}
