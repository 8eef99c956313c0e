//! Converts laid-out text to SVG paths, so that the raster shows the layout that is checked.

use std::fmt::Write;

use kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape};
use railcheck_diagram::text::GlyphSource;

use crate::svg::display_list::text::line::TextLine;
use crate::svg::display_list::text::paragraph::{Cluster, Span};
use crate::svg::document::Document;

const DECORATION_THICKNESS_EM: f64 = 0.07;
/// The y coordinate of the top of an underline, an overline and a line through the text.
const DECORATION_OFFSETS_EM: [f64; 3] = [0.08, -0.92, -0.33];

/// The glyphs of one span on one line.
pub(super) struct GlyphRun<'l, 'a> {
    pub span: &'l Span<'a>,
    pub clip: Option<Rect>,
    /// The outlines and decorations, in user space.
    pub path: BezPath,
    pub missing_texts: Vec<MissingText>,
}

/// Consecutive characters that no bundled or embedded font has.
pub(super) struct MissingText {
    pub text: String,
    /// The transform from em to user space, from the left end of their baseline.
    pub transform: Affine,
    /// The estimated advance, in em.
    pub width: f64,
}

/// The distance within which two clusters count as adjacent, in em.
const ADJACENCY_TOLERANCE_EM: f64 = 0.01;

pub(super) fn outline_lines<'l, 'a>(
    lines: &'l [TextLine<'a>],
    document: &Document,
) -> Vec<GlyphRun<'l, 'a>> {
    let mut runs = Vec::new();
    for line in lines {
        let clusters: Vec<(&Cluster, Affine)> = line.iter_clusters().collect();
        for chunk in clusters.chunk_by(|(a, _), (b, _)| a.span_index == b.span_index) {
            let span = &line.paragraph.spans[chunk[0].0.span_index];
            let (path, missing_texts) = (BezPath::new(), Vec::new());
            let mut run = GlyphRun { span, clip: line.clip, path, missing_texts };
            if span.style.text.size > 0.0 {
                for &(cluster, transform) in chunk {
                    run.add_cluster(line, cluster, transform, document);
                }
                runs.push(run);
            }
        }
    }
    runs
}

impl GlyphRun<'_, '_> {
    fn add_cluster(
        &mut self,
        line: &TextLine,
        cluster: &Cluster,
        transform: Affine,
        document: &Document,
    ) {
        let style = &self.span.style.text;
        let width = cluster.advance / style.size;
        for glyph in
            line.paragraph.get_glyphs(cluster).iter().filter(|glyph| glyph.bounds.is_some())
        {
            if glyph.source == GlyphSource::Missing {
                self.add_missing_text(line.paragraph.get_text(cluster), transform, width);
            } else {
                let outline = document.fonts.face(cluster.font).outline_glyph(glyph);
                document.budget.consume(outline.elements().len());
                self.path.extend(transform.pre_translate(glyph.offset) * outline);
            }
        }
        for (y, _) in DECORATION_OFFSETS_EM
            .into_iter()
            .zip(style.decorations)
            .filter(|&(_, is_drawn)| is_drawn)
        {
            let rect = Rect::new(0.0, y, width, y + DECORATION_THICKNESS_EM);
            self.path.extend(transform * rect.to_path(0.0));
        }
    }

    fn add_missing_text(&mut self, text: &str, transform: Affine, width: f64) {
        if let Some(last) = self.missing_texts.last_mut() {
            let origin = last.transform.inverse() * (transform * Point::ZERO);
            let is_at = |x| origin.distance(Point::new(x, 0.0)) < ADJACENCY_TOLERANCE_EM;
            let is_right_to_left = is_at(-width);
            if is_right_to_left || is_at(last.width) {
                last.transform = if is_right_to_left { transform } else { last.transform };
                last.width += width;
                last.text += text;
                return;
            }
        }
        self.missing_texts.push(MissingText { text: text.to_owned(), transform, width });
    }
}

/// Formats `elements` as path data, with the precision that the rasteriser uses.
#[expect(clippy::cast_possible_truncation, reason = "the rasteriser computes in `f32`")]
pub(super) fn format_path_data(elements: impl IntoIterator<Item = PathEl>) -> String {
    let mut data = String::new();
    for element in elements {
        let (command, points): (_, &[Point]) = match element {
            PathEl::MoveTo(to) => ('M', &[to]),
            PathEl::LineTo(to) => ('L', &[to]),
            PathEl::QuadTo(control, to) => ('Q', &[control, to]),
            PathEl::CurveTo(first, second, to) => ('C', &[first, second, to]),
            PathEl::ClosePath => ('Z', &[]),
        };
        data.push(command);
        for point in points {
            let _ = write!(data, "{} {} ", point.x as f32, point.y as f32);
        }
    }
    data
}
