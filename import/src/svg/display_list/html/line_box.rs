//! An inline formatting context: line heights and alignment, as in CSS 2.1, section 10.8.

use std::rc::Rc;

use itertools::Itertools;
use kurbo::{Affine, Insets, Point, Rect, Size};
use railcheck_diagram::text::reorder_visually;
use taffy::AvailableSpace;

use crate::svg::display_list::html::box_style::{BoxPaint, FilledRect};
use crate::svg::display_list::html::line_breaking::{
    BreakOpportunity, BrokenLine, break_lines, find_break_opportunities,
};
use crate::svg::display_list::text::line::{PlacedCluster, TextLine};
use crate::svg::display_list::text::paragraph::{Boundary, Paragraph};
use crate::svg::document::Document;
use crate::svg::document::text_style::{LineHeight, TextStyle, VerticalAlign};

/// The shift of `vertical-align: sub` and `super`, as a fraction of the parent's font size.
/// Chromium adds 1 px to each.
const SUBSCRIPT_SHIFT_EM: f64 = 1.0 / 5.0;
const SUPERSCRIPT_SHIFT_EM: f64 = 1.0 / 3.0;

/// The distances above and below a baseline.
#[derive(Clone, Copy)]
pub(super) struct VerticalExtent {
    pub above: f64,
    pub below: f64,
}

/// An inline element, or the root inline box of the context.
pub(super) struct InlineBox<'a> {
    parent: Option<Rc<Self>>,
    font_size: f64,
    x_height: f64,
    /// The height of its baseline above that of the line.
    shift: f64,
    /// The ascent and descent of its font.
    content_extent: VerticalExtent,
    /// The space that it and its ancestors need around the baseline of the line.
    line_extent: VerticalExtent,
    /// Its background and borders, with their distance from the content area.
    paint: Option<(BoxPaint<'a>, Insets)>,
}

/// The place of one span in the tree of inline boxes.
pub(super) struct SpanBox<'a> {
    pub parent: Rc<InlineBox<'a>>,
    /// The margins, borders and padding of the inline boxes that start and end with the span.
    pub spacing: [f64; 2],
    /// The index of the atomic inline that the span stands for.
    pub atomic_index: Option<usize>,
}

/// The margin box of an atomic inline, such as an `inline-block`.
pub(super) struct AtomicMetrics {
    pub width: f64,
    pub extent: VerticalExtent,
}

pub(super) struct InlineContent<'a> {
    paragraph: Rc<Paragraph<'a>>,
    /// Parallel to the spans of `paragraph`.
    span_boxes: Vec<SpanBox<'a>>,
    /// Parallel to the clusters of `paragraph`.
    opportunities: Vec<BreakOpportunity>,
    /// The style of the block container.
    style: TextStyle,
}

/// The lines of an [`InlineContent`] at one width.
pub(super) struct LineLayout {
    lines: Vec<LineBox>,
    /// Parallel to the clusters.
    advances: Vec<f64>,
    atomics: Vec<AtomicMetrics>,
    pub size: Size,
}

struct LineBox {
    line: BrokenLine,
    baseline_y: f64,
    extent: VerticalExtent,
}

impl VerticalExtent {
    fn union(self, other: Self) -> Self {
        Self { above: self.above.max(other.above), below: self.below.max(other.below) }
    }

    fn raise(self, shift: f64) -> Self {
        Self { above: self.above + shift, below: self.below - shift }
    }

    fn get_height(self) -> f64 {
        self.above + self.below
    }
}

impl<'a> InlineBox<'a> {
    /// Font metrics are rounded to whole pixels, as in Chromium.
    pub fn new(
        parent: Option<Rc<Self>>,
        style: &TextStyle,
        paint: Option<(BoxPaint<'a>, Insets)>,
        document: &Document,
    ) -> Self {
        let metrics = document.fonts.face(document.fonts.select_font(style)).vertical_metrics;
        let [above, below, line_gap] =
            [metrics.ascent, metrics.descent, metrics.line_gap].map(|em| (em * style.size).round());
        let line_height = match style.line_height {
            LineHeight::Normal => above + below + line_gap,
            LineHeight::Factor(factor) => factor * style.size,
            LineHeight::Length(length) => length.resolve(style.size),
        };
        let line_above = above + ((line_height - above - below) / 2.0).floor();
        let extent = VerticalExtent { above: line_above, below: line_height - line_above };
        let shift = parent.as_ref().map_or(0.0, |parent| parent.compute_child_shift(style, extent));
        let extent = extent.raise(shift);
        Self {
            line_extent: parent.as_ref().map_or(extent, |parent| parent.line_extent.union(extent)),
            parent,
            font_size: style.size,
            x_height: metrics.x_height * style.size,
            shift,
            content_extent: VerticalExtent { above, below },
            paint,
        }
    }

    /// Returns the height above the line's baseline of that of a child with `style` and `extent`.
    fn compute_child_shift(&self, style: &TextStyle, extent: VerticalExtent) -> f64 {
        self.shift
            + match style.non_inherited.vertical_align {
                VerticalAlign::Baseline => 0.0,
                VerticalAlign::Sub => -(SUBSCRIPT_SHIFT_EM * self.font_size + 1.0),
                VerticalAlign::Super => SUPERSCRIPT_SHIFT_EM * self.font_size + 1.0,
                VerticalAlign::Middle => f64::midpoint(self.x_height, extent.below - extent.above),
                VerticalAlign::Top => self.line_extent.above - self.shift - extent.above,
                VerticalAlign::Bottom => extent.below - self.line_extent.below - self.shift,
                VerticalAlign::Length(length) => length.resolve(style.size),
            }
    }

    fn iter_ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |inline_box| inline_box.parent.as_deref())
    }
}

impl LineLayout {
    pub fn get_last_baseline(&self) -> Option<f64> {
        self.lines.last().map(|line| line.baseline_y)
    }
}

impl<'a> InlineContent<'a> {
    pub fn new(
        mut paragraph: Paragraph<'a>,
        span_boxes: Vec<SpanBox<'a>>,
        style: TextStyle,
        document: &Document,
    ) -> Self {
        paragraph.shape(style.shaping.is_right_to_left, |_| Boundary::None, document);
        let opportunities = find_break_opportunities(&paragraph);
        Self { paragraph: Rc::new(paragraph), span_boxes, opportunities, style }
    }

    pub fn get_cluster_count(&self) -> usize {
        self.paragraph.clusters.len()
    }

    fn get_span_box(&self, cluster_index: usize) -> &SpanBox<'a> {
        &self.span_boxes[self.paragraph.clusters[cluster_index].span_index]
    }

    /// Returns the space before and after a cluster.
    fn get_spacing(&self, index: usize) -> [f64; 2] {
        let get_span_index =
            |index: usize| self.paragraph.clusters.get(index).map(|cluster| cluster.span_index);
        let is_span_edge = |neighbor| f64::from(get_span_index(neighbor) != get_span_index(index));
        let [before, after] = self.get_span_box(index).spacing;
        let indent = if index == 0 { self.style.indent.resolve(self.style.size) } else { 0.0 };
        [indent + before * is_span_edge(index.wrapping_sub(1)), after * is_span_edge(index + 1)]
    }

    pub fn lay_out(&self, available: AvailableSpace, atomics: Vec<AtomicMetrics>) -> LineLayout {
        let advances = self.paragraph.clusters.iter().enumerate().map(|(index, cluster)| {
            let atomic = self.get_span_box(index).atomic_index.map(|index| atomics[index].width);
            atomic.unwrap_or(cluster.advance) + self.get_spacing(index).iter().sum::<f64>()
        });
        let advances: Vec<f64> = advances.collect();
        let max_width = match available {
            AvailableSpace::Definite(width) => Some(width.into()),
            AvailableSpace::MaxContent => Some(f64::INFINITY),
            AvailableSpace::MinContent => None,
        };
        let (mut lines, mut size) = (Vec::new(), Size::ZERO);
        for line in break_lines(&self.paragraph, &self.opportunities, &advances, max_width) {
            let extents = line.clusters.clone().map(|index| {
                let line_extent = self.get_span_box(index).parent.line_extent;
                let atomic = self.find_atomic_extent(index, &atomics);
                atomic.map_or(line_extent, |(_, extent)| extent.union(line_extent))
            });
            let Some(extent) = extents.reduce(VerticalExtent::union) else { continue };
            let wrap_width = max_width.filter(|_| line.is_wrapped).unwrap_or(0.0);
            size.width = size.width.max(line.width).max(wrap_width);
            lines.push(LineBox { line, baseline_y: size.height + extent.above, extent });
            size.height += extent.get_height();
        }
        LineLayout { lines, advances, atomics, size }
    }

    /// If a cluster is an atomic inline, returns its index and its extent around the line's baseline.
    fn find_atomic_extent(
        &self,
        cluster_index: usize,
        atomics: &[AtomicMetrics],
    ) -> Option<(usize, VerticalExtent)> {
        let span_box = self.get_span_box(cluster_index);
        let index = span_box.atomic_index?;
        let style = &self.paragraph.get_style(&self.paragraph.clusters[cluster_index]).text;
        let extent = atomics[index].extent;
        Some((index, extent.raise(span_box.parent.compute_child_shift(style, extent))))
    }

    /// Appends the lines and inline backgrounds of `layout`, placed in `area`. Returns the index and
    /// the top left corner of each atomic inline.
    pub fn paint(
        &self,
        layout: &LineLayout,
        area: Rect,
        clip: Option<Rect>,
        (fills, lines): (&mut Vec<FilledRect<'a>>, &mut Vec<TextLine<'a>>),
    ) -> Vec<(usize, Point)> {
        let mut atomic_origins = Vec::new();
        let start_align = f64::from(self.style.shaping.is_right_to_left);
        for line_box in &layout.lines {
            let free_width = area.width() - line_box.line.width;
            // A line that is too long overflows at its end.
            let align = self.style.align.filter(|_| free_width >= 0.0).unwrap_or(start_align);
            let (mut pen_x, baseline_y) =
                (area.x0 + align * free_width, area.y0 + line_box.baseline_y);
            let mut order = line_box.line.clusters.clone().collect_vec();
            reorder_visually(&mut order, |&index| self.paragraph.clusters[index].level);
            let mut clusters = Vec::with_capacity(order.len());
            for index in order {
                let x = pen_x + self.get_spacing(index)[0];
                let y = baseline_y - self.get_span_box(index).parent.shift;
                clusters.push(PlacedCluster { index, transform: Affine::translate((x, y)) });
                if let Some((atomic, extent)) = self.find_atomic_extent(index, &layout.atomics) {
                    let style = &self.paragraph.get_style(&self.paragraph.clusters[index]).text;
                    let above = match style.non_inherited.vertical_align {
                        VerticalAlign::Top => line_box.extent.above,
                        VerticalAlign::Bottom => extent.get_height() - line_box.extent.below,
                        _ => extent.above,
                    };
                    atomic_origins.push((atomic, Point::new(x, baseline_y - above)));
                }
                pen_x += layout.advances[index];
            }
            self.paint_inline_boxes(&clusters, baseline_y, clip, fills);
            clusters.sort_by_key(|cluster| cluster.index);
            lines.push(TextLine {
                paragraph: Rc::clone(&self.paragraph),
                clusters,
                angle: 0.0,
                clip,
            });
        }
        atomic_origins
    }

    /// Paints each inline box across those of its `clusters` that are on one line.
    fn paint_inline_boxes(
        &self,
        clusters: &[PlacedCluster],
        baseline_y: f64,
        clip: Option<Rect>,
        fills: &mut Vec<FilledRect<'a>>,
    ) {
        let get_span_index =
            |placed: &PlacedCluster| self.paragraph.clusters[placed.index].span_index;
        let mut fragments: Vec<(&InlineBox, f64, f64)> = Vec::new();
        for span in clusters.chunk_by(|a, b| get_span_index(a) == get_span_index(b)) {
            let (first, last) = (span[0], span[span.len() - 1]);
            let left = first.transform.translation().x;
            let right =
                last.transform.translation().x + self.paragraph.clusters[last.index].advance;
            let ancestors = self.get_span_box(first.index).parent.iter_ancestors();
            let painted = ancestors.filter(|inline_box| inline_box.paint.is_some()).collect_vec();
            // The boxes of the previous span are among the last fragments.
            let search_start = fragments.len().saturating_sub(2 * painted.len() + 1);
            for inline_box in painted.into_iter().rev() {
                match fragments[search_start..]
                    .iter_mut()
                    .find(|(other, ..)| std::ptr::eq(*other, inline_box))
                {
                    Some((.., fragment_right)) => *fragment_right = right,
                    None => fragments.push((inline_box, left, right)),
                }
            }
        }
        for (inline_box, left, right) in fragments {
            let extent = inline_box.content_extent.raise(inline_box.shift);
            let content =
                Rect::new(left, baseline_y - extent.above, right, baseline_y + extent.below);
            if let Some((paint, insets)) = inline_box.paint.as_ref().filter(|_| right > left) {
                paint.paint(content + *insets, clip, fills);
            }
        }
    }
}
