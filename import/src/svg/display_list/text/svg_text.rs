//! Lays out a `<text>` element, after the text layout algorithm of SVG 2, section 11.5.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;
use std::ops::Range;
use std::rc::Rc;

use kurbo::{Affine, Point, Vec2};
use railcheck_diagram::text::{VerticalMetrics, reorder_visually};
use unicode_vo::{Orientation, char_orientation};

use crate::svg::display_list::text::line::{PlacedCluster, TextLine};
use crate::svg::display_list::text::paragraph::{Boundary, Paragraph};
use crate::svg::display_list::text::text_path::TextPath;
use crate::svg::document::Document;
use crate::svg::document::style::ComputedStyle;
use crate::svg::document::text_style::{Baseline, TextStyle, VerticalAlign};
use crate::svg::element::{Element, get_tag};
use crate::svg::error::SvgError;
use crate::svg::limits::{ELEMENT_STEPS, charge_budget};

/// The height of the hanging baseline, as a fraction of the ascent.
const HANGING_BASELINE_FRACTION: f64 = 0.8;
/// Adjacent clusters whose baselines differ by less than this are on one line.
const MAX_BASELINE_SHIFT_EM: f64 = 0.6;
/// Adjacent clusters with a wider gap than this are on separate lines.
const MAX_CLUSTER_GAP_EM: f64 = 1.5;
/// The work to record the position of one character, in steps.
const POSITION_STEPS: usize = 20;

/// The `x`, `y`, `dx`, `dy` and `rotate` of one character.
#[derive(Clone, Copy, Default)]
struct Positioning {
    absolute: [Option<f64>; 2],
    relative: [Option<f64>; 2],
    rotation_degrees: Option<f64>,
}

/// The `textLength` of the characters in a byte range.
struct LengthAdjustment {
    range: Range<usize>,
    length: f64,
    scales_glyphs: bool,
}

/// What a span inherits from the elements around it.
#[derive(Clone, Copy)]
struct SpanContext {
    /// The sum of their `baseline-shift`, upwards.
    baseline_shift: f64,
    /// An index into [`TextContent::paths`].
    path_index: Option<usize>,
}

#[derive(Default)]
struct TextContent<'a> {
    paragraph: Paragraph<'a>,
    /// Parallel to the spans of `paragraph`.
    span_contexts: Vec<SpanContext>,
    /// By byte offset.
    positionings: BTreeMap<usize, Positioning>,
    /// Descendants come before their ancestors.
    adjustments: Vec<LengthAdjustment>,
    paths: Vec<TextPath>,
}

/// A cluster in line coordinates: x is along the line and y is across it, downwards.
#[derive(Clone, Copy)]
struct LineCluster {
    absolute: [Option<f64>; 2],
    relative: Vec2,
    rotation: f64,
    path_index: Option<usize>,
    advance: f64,
    /// The space that `textLength` adds after it.
    spacing: f64,
    scale_x: f64,
    has_fixed_length: bool,
    position: Point,
}

/// Lays out the `<text>` `element` in its user space.
pub(crate) fn lay_out_text<'a>(
    element: Element<'a>,
    style: &ComputedStyle<'a>,
    document: &Document<'a>,
) -> Result<Vec<TextLine<'a>>, SvgError> {
    let mut content = TextContent::default();
    let baseline_shift = compute_baseline_shift(&style.text, document);
    let root_context = SpanContext { baseline_shift, path_index: None };
    content.collect(element, &Rc::new(style.clone()), root_context, document)?;
    let find_boundary = |offset| match content.positionings.get(&offset) {
        None => Boundary::None,
        Some(Positioning { absolute: [None, None], .. }) => Boundary::Glyph,
        Some(_) => Boundary::Chunk,
    };
    content.paragraph.shape(style.text.shaping.is_right_to_left, find_boundary, document);
    let is_vertical = style.text.is_vertical;
    let mut clusters = content.build_line_clusters(is_vertical);
    for adjustment in &content.adjustments {
        charge_budget(&document.budget, element, adjustment.range.len())?;
        let [start, end] = [adjustment.range.start, adjustment.range.end].map(|offset| {
            content.paragraph.clusters.partition_point(|cluster| cluster.range.start < offset)
        });
        adjust_length(&mut clusters[start..end], adjustment);
    }
    content.position_chunks(&mut clusters, is_vertical);
    Ok(content.build_lines(&clusters, is_vertical, document))
}

impl<'a> TextContent<'a> {
    fn collect(
        &mut self,
        element: Element<'a>,
        style: &Rc<ComputedStyle<'a>>,
        context: SpanContext,
        document: &Document<'a>,
    ) -> Result<(), SvgError> {
        let start = self.paragraph.text.len();
        for child in element.children() {
            charge_budget(&document.budget, child, ELEMENT_STEPS)?;
            if child.is_text() {
                self.paragraph.push_text(child, style, false, document);
                self.span_contexts.resize(self.paragraph.spans.len(), context);
                continue;
            }
            let is_text_path = get_tag(child) == "textPath" && context.path_index.is_none();
            if !is_text_path && !matches!(get_tag(child), "tspan" | "a") {
                continue;
            }
            let child_style = style.compute_child_style(child, document);
            let mut context = context;
            context.baseline_shift += compute_baseline_shift(&child_style.text, document);
            if is_text_path {
                let Some(path) = TextPath::resolve(child, &child_style, document)? else {
                    continue;
                };
                context.path_index = Some(self.paths.len());
                self.paths.push(path);
            }
            if child_style.non_inherited.displayed {
                self.collect(child, &Rc::new(child_style), context, document)?;
            }
        }
        let range = start..self.paragraph.text.len();
        if matches!(get_tag(element), "text" | "tspan") {
            self.resolve_positionings(element, style, range.clone(), document);
        }
        let length = style.parse_length_attribute(element, "textLength");
        if let Some(length) = length.filter(|&length| length > 0.0) {
            let scales_glyphs = element.attribute("lengthAdjust") == Some("spacingAndGlyphs");
            self.adjustments.push(LengthAdjustment { range, length, scales_glyphs });
        }
        charge_budget(&document.budget, element, 0)
    }

    /// Applies the lists of `element` to its characters in `range`, where no descendant has.
    fn resolve_positionings(
        &mut self,
        element: Element,
        style: &ComputedStyle,
        range: Range<usize>,
        document: &Document,
    ) {
        let offsets = (self.paragraph.text[range.clone()].char_indices())
            .map(|(offset, _)| range.start + offset)
            .take_while(|_| document.budget.consume(POSITION_STEPS));
        let percentage_bases = [style.viewport.width, style.viewport.height];
        for (name, axis) in [("x", 0), ("y", 1), ("dx", 0), ("dy", 1)] {
            let Some(list) = element.attribute(name) else { continue };
            let lengths = svgtypes::LengthListParser::from(list.trim()).map_while(Result::ok);
            for (length, offset) in lengths.zip(offsets.clone()) {
                let entry = self.positionings.entry(offset).or_default();
                let values =
                    if name.len() == 1 { &mut entry.absolute } else { &mut entry.relative };
                values[axis].get_or_insert(style.resolve_length(length, percentage_bases[axis]));
            }
        }
        if let Some(list) = element.attribute("rotate") {
            let mut angles =
                svgtypes::NumberListParser::from(list.trim()).map_while(Result::ok).fuse();
            // The last angle applies to the remaining characters.
            let mut angle = None;
            for offset in offsets {
                angle = angles.next().or(angle);
                let entry = self.positionings.entry(offset).or_default();
                entry.rotation_degrees = entry.rotation_degrees.or(angle);
            }
        }
    }

    fn build_line_clusters(&self, is_vertical: bool) -> Vec<LineCluster> {
        let clusters = self.paragraph.clusters.iter().map(|cluster| {
            let Positioning { absolute: [x, y], relative, rotation_degrees } =
                self.positionings.get(&cluster.range.start).copied().unwrap_or_default();
            let [dx, dy] = relative.map(|offset| offset.unwrap_or(0.0));
            LineCluster {
                absolute: if is_vertical { [y, x.map(|x| -x)] } else { [x, y] },
                relative: if is_vertical { Vec2::new(dy, -dx) } else { Vec2::new(dx, dy) },
                rotation: rotation_degrees.unwrap_or(0.0).to_radians(),
                path_index: self.span_contexts[cluster.span_index].path_index,
                advance: cluster.advance,
                spacing: 0.0,
                scale_x: 1.0,
                has_fixed_length: false,
                position: Point::ZERO,
            }
        });
        clusters.collect()
    }

    /// Sets the position of each cluster. A text chunk starts at each absolute coordinate.
    fn position_chunks(&self, clusters: &mut [LineCluster], is_vertical: bool) {
        let continues_chunk = |previous: &LineCluster, next: &LineCluster| {
            next.absolute == [None; 2] && next.path_index == previous.path_index
        };
        let (mut pen, mut path_index, mut first_index) = (Point::ZERO, None, 0);
        for chunk in clusters.chunk_by_mut(continues_chunk) {
            let (first, source) = (chunk[0], &self.paragraph.clusters[first_index..]);
            match (std::mem::replace(&mut path_index, first.path_index), first.path_index) {
                (previous, Some(_)) if previous != first.path_index => pen = Point::ZERO,
                (Some(previous), None) => {
                    let end = self.paths[previous].get_end_point();
                    pen = if is_vertical { Point::new(end.y, -end.x) } else { end };
                }
                _ => {}
            }
            let [x, y] = first.absolute;
            let y = y.filter(|_| first.path_index.is_none());
            pen = Point::new(x.unwrap_or(pen.x), y.unwrap_or(pen.y)) + first.relative;
            let (anchor_x, mut min_x, mut max_x) = (pen.x, f64::INFINITY, f64::NEG_INFINITY);
            let mut order: Vec<usize> = (0..chunk.len()).collect();
            reorder_visually(&mut order, |&index| source[index].level);
            for index in order {
                let cluster = &mut chunk[index];
                pen += if index == 0 { Vec2::ZERO } else { cluster.relative };
                cluster.position = pen;
                (min_x, max_x) = (min_x.min(pen.x), max_x.max(pen.x + cluster.advance));
                pen.x += cluster.advance + cluster.spacing;
            }
            let style = &self.paragraph.get_style(&source[0]).text;
            let anchor =
                if style.shaping.is_right_to_left { 1.0 - style.anchor } else { style.anchor };
            let shift = anchor_x - min_x - anchor * (max_x - min_x);
            for cluster in &mut *chunk {
                cluster.position.x += shift;
            }
            first_index += chunk.len();
        }
    }

    fn build_lines(
        self,
        clusters: &[LineCluster],
        is_vertical: bool,
        document: &Document,
    ) -> Vec<TextLine<'a>> {
        let placed = clusters.iter().enumerate().filter_map(|(index, cluster)| {
            let transform = self.compute_transform(index, cluster, is_vertical, document)?;
            Some(PlacedCluster { index, transform })
        });
        let placed: Vec<PlacedCluster> = placed.collect();
        let paragraph = Rc::new(self.paragraph);
        let is_same_line = |a: &PlacedCluster, b: &PlacedCluster| {
            is_same_line(&paragraph, clusters, [a.index, b.index])
        };
        let lines = placed.chunk_by(is_same_line).map(|line| {
            let (first, last) = (line[0], line[line.len() - 1]);
            let angle = if clusters[first.index].path_index.is_some() {
                let end = last.transform * Point::new(clusters[last.index].advance, 0.0);
                (end - first.transform * Point::ZERO).atan2()
            } else {
                f64::from(is_vertical) * FRAC_PI_2
            };
            TextLine {
                paragraph: Rc::clone(&paragraph),
                clusters: line.to_vec(),
                angle,
                clip: None,
            }
        });
        lines.collect()
    }

    /// Returns [`PlacedCluster::transform`], or `None` if the cluster is beyond its path.
    fn compute_transform(
        &self,
        index: usize,
        cluster: &LineCluster,
        is_vertical: bool,
        document: &Document,
    ) -> Option<Affine> {
        let source = &self.paragraph.clusters[index];
        let span = &self.paragraph.spans[source.span_index];
        let (style, metrics) = (&span.style.text, document.fonts.face(span.font).vertical_metrics);
        let baseline = match style.non_inherited.alignment_baseline {
            None if is_vertical && style.dominant_baseline == Baseline::Alphabetic => {
                Baseline::Central
            }
            alignment => alignment.unwrap_or(style.dominant_baseline),
        };
        let baseline_y = style.size * compute_baseline_height(baseline, metrics)
            - self.span_contexts[source.span_index].baseline_shift;
        let half_advance = cluster.advance / 2.0;
        let mut transform = match cluster.path_index {
            Some(path_index) => self.paths[path_index]
                .compute_frame(cluster.position.x + half_advance)?
                .pre_translate(Vec2::new(-half_advance, cluster.position.y)),
            None if is_vertical => {
                Affine::rotate(FRAC_PI_2).pre_translate(cluster.position.to_vec2())
            }
            None => Affine::translate(cluster.position.to_vec2()),
        }
        .pre_translate(Vec2::new(0.0, baseline_y));
        if cluster.rotation != 0.0 {
            transform = transform.pre_rotate(cluster.rotation);
        }
        if is_vertical && self.paragraph.get_text(source).starts_with(is_upright) {
            let center = Point::new(half_advance, -style.size * metrics.center());
            transform = transform.pre_rotate_about(-FRAC_PI_2, center);
        }
        Some(transform.pre_scale_non_uniform(cluster.scale_x, 1.0))
    }
}

/// Whether consecutive clusters read as one line. An element with its own position starts a line.
fn is_same_line(paragraph: &Paragraph, clusters: &[LineCluster], indices: [usize; 2]) -> bool {
    let [previous, next] = indices.map(|index| &clusters[index]);
    let [previous_source, next_source] = indices.map(|index| &paragraph.clusters[index]);
    let font_size = paragraph.get_style(previous_source).text.size;
    let is_absolute = next.absolute != [None; 2];
    let gap = if is_absolute {
        next.position.x - previous.position.x - previous.advance
    } else {
        next.relative.x
    };
    previous.path_index == next.path_index
        && (!is_absolute || previous_source.span_index == next_source.span_index)
        && gap.abs() <= MAX_CLUSTER_GAP_EM * font_size
        && (next.position.y - previous.position.y).abs() <= MAX_BASELINE_SHIFT_EM * font_size
}

fn is_upright(character: char) -> bool {
    matches!(char_orientation(character), Orientation::Upright | Orientation::TransformedOrUpright)
}

/// Fits `clusters` to a `textLength`. Those that a descendant has fitted keep their size.
fn adjust_length(clusters: &mut [LineCluster], adjustment: &LengthAdjustment) {
    let offsets = clusters.iter().skip(1).map(|cluster| cluster.relative.x);
    let advances = clusters.iter().map(|cluster| cluster.advance + cluster.spacing);
    let excess = adjustment.length - advances.chain(offsets).sum::<f64>();
    let gap_count = clusters.len().saturating_sub(1);
    let end = if adjustment.scales_glyphs { clusters.len() } else { gap_count };
    let get_weight =
        |cluster: &LineCluster| if adjustment.scales_glyphs { cluster.advance } else { 1.0 };
    let adjustable = clusters[..end].iter().filter(|cluster| !cluster.has_fixed_length);
    let ratio = excess / adjustable.map(get_weight).sum::<f64>();
    for (index, cluster) in clusters.iter_mut().enumerate() {
        if std::mem::replace(&mut cluster.has_fixed_length, true) || !ratio.is_finite() {
            continue;
        }
        if adjustment.scales_glyphs {
            cluster.scale_x = 1.0 + ratio;
            cluster.advance *= cluster.scale_x;
        } else if index < gap_count {
            cluster.spacing = ratio;
        }
    }
}

/// Returns the height of `baseline` above the alphabetic baseline, in em.
fn compute_baseline_height(baseline: Baseline, metrics: VerticalMetrics) -> f64 {
    match baseline {
        Baseline::Alphabetic => 0.0,
        Baseline::Middle => metrics.x_height / 2.0,
        Baseline::Central => metrics.center(),
        Baseline::Mathematical => metrics.ascent / 2.0,
        Baseline::Hanging => HANGING_BASELINE_FRACTION * metrics.ascent,
        Baseline::Top => metrics.ascent,
        Baseline::Bottom => -metrics.descent,
    }
}

/// Returns the `baseline-shift` of `style`, upwards.
fn compute_baseline_shift(style: &TextStyle, document: &Document) -> f64 {
    let compute_half_height = || {
        let metrics = document.fonts.face(document.fonts.select_font(style)).vertical_metrics;
        style.size * f64::midpoint(metrics.ascent, metrics.descent)
    };
    match style.non_inherited.vertical_align {
        VerticalAlign::Sub => -compute_half_height(),
        VerticalAlign::Super => compute_half_height(),
        VerticalAlign::Length(length) => length.resolve(style.size),
        _ => 0.0,
    }
}
