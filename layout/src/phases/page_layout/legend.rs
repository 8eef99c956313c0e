//! The legend's content and internal layout.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use kurbo::{Axis, Point, Rect, Size, Vec2};
use railcheck_diagram::Side;
use railcheck_diagram::text::{Font, measure_advance};

use crate::geometry::page::{Legend, LegendKey, LegendRow};
use crate::geometry::{GraphGeometry, PlacedText, TextAnchor};
use crate::map::{Alignment, LegendLayout, LegendPosition, LineId, Map, Options};
use crate::style::Style;
use crate::util::numeric::usize_to_f64;

const PADDING_PX: f64 = 12.0;
const COLUMN_GAP_PX: f64 = 2.0 * PADDING_PX;
/// The width of a swatch, at a `stroke_scale` of 1 or less.
const SWATCH_WIDTH_PX: f64 = 24.0;
/// The minimum vertical gap between the swatches of consecutive rows.
const SWATCH_GAP_PX: f64 = 6.0;
const MIN_ROW_HEIGHT_EM: f64 = 1.7;
/// The distance from a row's vertical centre down to its baseline.
const BASELINE_OFFSET_EM: f64 = 0.34;
/// The vertical gap between the line entries and the marker entries.
const BLOCK_GAP_PX: f64 = 10.0;
const MAX_COLUMN_COUNT: usize = 8;
/// The height available to a logo is the total height of the rows, clamped to this range.
const MIN_LOGO_HEIGHT_PX: f64 = 48.0;
const MAX_LOGO_HEIGHT_PX: f64 = 120.0;
/// The fraction of the available height that a logo fills, at a `logo_scale` of 1.
const LOGO_HEIGHT_FRACTION: f64 = 0.95;

/// A row that has not been positioned.
struct LegendEntry<'a> {
    key: LegendKey,
    label: &'a str,
    label_width: f64,
}

/// Columns that are side by side. Each is a slice of entries, from top to bottom.
type Band<'a> = Vec<&'a [LegendEntry<'a>]>;

/// Returns the legend at the origin in each permitted arrangement, by ascending column count.
/// The result is empty if the map has no legend.
pub(super) fn build_legend_variants(
    map: &Map,
    graph: &GraphGeometry,
    logo_aspect: Option<f64>,
) -> Vec<Legend> {
    let (options, style) = (&map.options, &graph.style);
    if map.options.legend == LegendPosition::None {
        return Vec::new();
    }
    let build_entry = |key, label| LegendEntry {
        key,
        label,
        label_width: measure_advance(label, Font::SANS) * style.legend_size,
    };
    let line_entries =
        iter_line_entries(map).map(|(lines, label)| build_entry(LegendKey::Lines(lines), label));
    let marker_entries = map
        .marker_legend
        .iter()
        .map(|(marker, label)| build_entry(LegendKey::Marker(marker.clone()), label));
    let blocks = [line_entries.collect_vec(), marker_entries.collect_vec()];
    let max_column_count = blocks[0].len().max(blocks[1].len()).min(MAX_COLUMN_COUNT);
    let blocks = blocks.iter().filter(|block| !block.is_empty()).collect_vec();
    let logo_size =
        logo_aspect.map(|aspect_ratio| compute_logo_size(options, style, &blocks, aspect_ratio));
    if options.legend_layout == Some(LegendLayout::Horizontal) && !blocks.is_empty() {
        let width = options.legend_width.unwrap_or(graph.bounds.width())
            - 2.0 * PADDING_PX
            - compute_logo_extent(options, logo_size).x;
        let bands = blocks.iter().map(|block| wrap_entries(block, width, style)).collect_vec();
        return vec![lay_out_legend(options, style, logo_size, &bands)];
    }
    let build_variant = |column_count| {
        let bands = (blocks.iter())
            .map(|block| vec![block.chunks(block.len().div_ceil(column_count)).collect()])
            .collect_vec();
        lay_out_legend(options, style, logo_size, &bands)
    };
    // The variants that exceed the requested size least.
    let compute_excess = |legend: &Legend| {
        let Size { width, height } = legend.bounds.size();
        (width - options.legend_width.map_or(width, f64::ceil))
            + (height - options.legend_height.map_or(height, f64::ceil))
    };
    let mut variants = (1..=max_column_count)
        .map(build_variant)
        .min_set_by(|a, b| compute_excess(a).total_cmp(&compute_excess(b)));
    if options.legend_layout == Some(LegendLayout::Vertical) {
        variants.truncate(1);
    }
    variants
}

/// Greedily fills bands of single-entry columns, each at most `max_width` px wide if possible.
fn wrap_entries<'a>(block: &'a [LegendEntry], max_width: f64, style: &Style) -> Vec<Band<'a>> {
    let (mut bands, mut left) = (Vec::<Band>::new(), 0.0);
    for column in block.chunks(1) {
        let width = measure_column(column, style);
        match bands.last_mut() {
            Some(band) if left + width <= max_width => band.push(column),
            _ => {
                bands.push(vec![column]);
                left = 0.0;
            }
        }
        left += width + COLUMN_GAP_PX;
    }
    bands
}

/// Iterates over the lines and label of each line entry, then of each line group's entry.
/// A grouped line has no entry of its own if a complete group accompanies it on every edge.
fn iter_line_entries(map: &Map) -> impl Iterator<Item = (Vec<LineId>, &str)> {
    let mut omitted_lines: BTreeSet<_> =
        map.line_groups.iter().flat_map(|group| &group.lines).collect();
    let mut lines_by_endpoints: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for edge in map.edges.iter().filter(|edge| omitted_lines.contains(&edge.line)) {
        lines_by_endpoints.entry((edge.from, edge.to)).or_default().push(edge.line);
    }
    for bundle in lines_by_endpoints.values() {
        let complete_groups = map
            .line_groups
            .iter()
            .filter(|group| group.lines.iter().all(|line| bundle.contains(line)));
        let grouped_lines = complete_groups.flat_map(|group| &group.lines).collect_vec();
        omitted_lines.retain(|line| grouped_lines.contains(line) || !bundle.contains(line));
    }
    let lines = map.lines.iter().enumerate().map(|(index, line)| (LineId(index), line));
    lines
        .filter(move |(id, line)| !line.is_default && !omitted_lines.contains(id))
        .map(|(id, line)| (vec![id], line.name.as_str()))
        .chain(map.line_groups.iter().map(|group| (group.lines.clone(), group.label.as_str())))
}

fn compute_logo_size(
    options: &Options,
    style: &Style,
    blocks: &[&Vec<LegendEntry>],
    aspect_ratio: f64,
) -> Size {
    let entries = blocks.iter().copied().flatten();
    let total_row_height = entries.map(|entry| compute_row_height(&entry.key, style)).sum::<f64>();
    let height = total_row_height
        .clamp(MIN_LOGO_HEIGHT_PX, MAX_LOGO_HEIGHT_PX)
        .max(options.legend_min_height.unwrap_or(0.0));
    Size::new(aspect_ratio, 1.0) * LOGO_HEIGHT_FRACTION * height * options.logo_scale.unwrap_or(1.0)
}

/// Returns the length that the logo and its gap occupy on the axis of `legend_logo`.
fn compute_logo_extent(options: &Options, logo_size: Option<Size>) -> Vec2 {
    let gap = options.legend_logo_gap.unwrap_or(PADDING_PX);
    logo_size.map_or(Vec2::ZERO, |size| match options.legend_logo.unwrap_or(Side::Left).axis() {
        Axis::Horizontal => Vec2::new(size.width + gap, 0.0),
        Axis::Vertical => Vec2::new(0.0, size.height + gap),
    })
}

/// Lays out the table of `blocks`, with the logo centred on one of its sides.
fn lay_out_legend(
    options: &Options,
    style: &Style,
    logo_size: Option<Size>,
    blocks: &[Vec<Band>],
) -> Legend {
    let padding = Vec2::new(PADDING_PX, PADDING_PX);
    let logo_extent = compute_logo_extent(options, logo_size);
    let [width, height] =
        [options.legend_width, options.legend_height].map(Option::unwrap_or_default);
    let min_size = (Size::new(width, height) - 2.0 * padding.to_size())
        .max(logo_size.unwrap_or_default())
        .max(Size::new(0.0, options.legend_min_height.unwrap_or(0.0)));
    let (rows, table_size) =
        lay_out_table(style, blocks, min_size.width - logo_extent.x, options.legend_align);
    let size = min_size.max(table_size + logo_extent.to_size());
    let placement = options.legend_logo.unwrap_or(Side::Left);
    let spare_height = size.height - logo_extent.y - table_size.height;
    let table_offset = padding
        + Vec2::new(0.0, spare_height / 2.0)
        + if matches!(placement, Side::Left | Side::Top) { logo_extent } else { Vec2::ZERO };
    let position_logo = |logo_size: Size| {
        let half_slack = (size - logo_size).to_vec2() / 2.0;
        let normal = placement.outward_normal();
        logo_size.to_rect() + padding + half_slack + normal * half_slack.dot(normal).abs()
    };
    Legend {
        bounds: (size + 2.0 * padding.to_size()).to_rect().expand(),
        rows: rows.into_iter().map(|row| row.translated(table_offset.round())).collect(),
        logo: logo_size.map(position_logo),
    }
}

fn compute_swatch_width(style: &Style) -> f64 {
    SWATCH_WIDTH_PX * style.stroke_scale.max(1.0)
}

fn measure_column(column: &[LegendEntry], style: &Style) -> f64 {
    let label_width = column.iter().map(|entry| entry.label_width).fold(0.0, f64::max);
    (compute_swatch_width(style) + PADDING_PX + label_width).ceil()
}

/// Stacks the bands of each block in a table at least `min_width` px wide.
fn lay_out_table(
    style: &Style,
    blocks: &[Vec<Band>],
    min_width: f64,
    alignment: Alignment,
) -> (Vec<LegendRow>, Size) {
    let measure_band = |band: &Band| {
        band.iter().map(|column| measure_column(column, style) + COLUMN_GAP_PX).sum::<f64>()
            - COLUMN_GAP_PX
    };
    let width = blocks.iter().flatten().map(measure_band).fold(min_width, f64::max);
    let (mut rows, mut height) = (Vec::new(), 0.0);
    for block in blocks {
        height += if rows.is_empty() { 0.0 } else { BLOCK_GAP_PX };
        for band in block {
            let (free_width, count) = (width - measure_band(band), usize_to_f64(band.len()));
            let (mut left, extra_gap) = match alignment {
                Alignment::Left => (0.0, 0.0),
                Alignment::Right => (free_width, 0.0),
                Alignment::Center => (free_width / 2.0, 0.0),
                Alignment::Between => (0.0, free_width / (count - 1.0).max(1.0)),
                Alignment::Evenly => (free_width / (count + 1.0), free_width / (count + 1.0)),
            };
            let top = height;
            for column in band {
                let mut origin = Point::new(left.floor(), top);
                for entry in *column {
                    let row = lay_out_row(entry, origin, style);
                    origin.y = row.swatch.y1;
                    rows.push(row);
                }
                height = f64::max(height, origin.y);
                left += measure_column(column, style) + COLUMN_GAP_PX + extra_gap;
            }
        }
    }
    (rows, Size::new(width, height))
}

fn lay_out_row(entry: &LegendEntry, origin: Point, style: &Style) -> LegendRow {
    let size = (compute_swatch_width(style), compute_row_height(&entry.key, style));
    let swatch = Rect::from_origin_size(origin, size);
    let baseline = swatch.center().y + BASELINE_OFFSET_EM * style.legend_size;
    let text = PlacedText {
        lines: vec![entry.label.into()],
        anchor: Point::new(swatch.x1 + PADDING_PX, baseline),
        text_anchor: TextAnchor::Start,
        size: style.legend_size,
        bold: false,
        angle: 0.0,
    };
    LegendRow { key: entry.key.clone(), swatch, text }
}

fn compute_row_height(key: &LegendKey, style: &Style) -> f64 {
    let swatch_height = match key {
        LegendKey::Lines(lines) => lines.iter().map(|_| style.pitch).sum(),
        LegendKey::Marker(_) => 2.0 * (style.marker_radius + style.marker_outline),
    };
    (MIN_ROW_HEIGHT_EM * style.legend_size).max(swatch_height + SWATCH_GAP_PX).ceil()
}
