//! Automatic table layout (CSS 2.1, section 17.5.2.2), as flex rows that share column widths.

use taffy::{
    AlignContent, AvailableSpace, BoxSizing, Dimension, ExpandedDimension, FlexDirection,
    LengthPercentage, LengthPercentageAuto, NodeId, Style,
};

use crate::svg::display_list::html::box_style::to_f32;
use crate::svg::display_list::html::box_tree::Boxes;
use crate::svg::document::Document;
use crate::svg::document::text_style::VerticalAlign;

pub(super) struct TableRow {
    pub node: NodeId,
    /// Each cell, with the number of columns that it spans.
    pub cells: Vec<(NodeId, u16)>,
}

/// The min-content and max-content widths of a border box.
#[derive(Clone, Copy, Default)]
struct IntrinsicWidths {
    min: f32,
    max: f32,
}

/// Returns the `align-content` that has the effect of the `vertical-align` of a cell.
pub(super) fn convert_cell_alignment(vertical_align: VerticalAlign) -> AlignContent {
    match vertical_align {
        VerticalAlign::Middle => AlignContent::SAFE_CENTER,
        VerticalAlign::Bottom => AlignContent::SAFE_END,
        _ => AlignContent::START,
    }
}

/// Makes `node` shrink to fit its content, but no narrower than its min-content width, whatever
/// its `width` and `max-width`. Its height is a minimum.
pub(super) fn apply_table_sizing(boxes: &mut Boxes, node: NodeId, document: &Document) {
    let original = boxes.edit_style(node, |style| {
        let original = style.clone();
        (style.size.width, style.max_size.width) =
            (Dimension::auto(), LengthPercentageAuto::auto());
        if style.box_sizing == BoxSizing::ContentBox {
            (style.padding, style.border) = (taffy::Rect::zero(), taffy::Rect::zero());
        }
        original
    });
    let min_width = boxes.lay_out(node, AvailableSpace::MinContent, document).width;
    boxes.edit_style(node, |style| {
        *style = original;
        style.min_size.width = LengthPercentageAuto::length(to_f32(min_width));
        if style.size.width.is_auto() {
            style.size.width = Dimension::fit_content();
        }
        convert_height_to_minimum(style);
    });
}

pub(super) fn convert_height_to_minimum(style: &mut Style) {
    if let ExpandedDimension::Length(height) = style.size.height.expand() {
        style.min_size.height = LengthPercentageAuto::length(height);
        style.size.height = Dimension::auto();
    }
}

/// Sets the styles of `table` and its `rows` so that the cells align in columns.
pub(super) fn align_columns(
    boxes: &mut Boxes,
    table: NodeId,
    rows: &[TableRow],
    spacing: f32,
    document: &Document,
) {
    let columns = measure_columns(boxes, rows, document);
    let gap = LengthPercentage::length(spacing.max(0.0));
    boxes.edit_style(table, |style| {
        (style.display, style.flex_direction) = (taffy::Display::Flex, FlexDirection::Column);
        style.padding = taffy::Rect { left: gap, right: gap, top: gap, bottom: gap };
        style.gap.height = gap;
    });
    for row in rows {
        boxes.edit_style(row.node, |style| {
            (style.display, style.gap.width, style.flex_grow) = (taffy::Display::Flex, gap, 1.0);
            convert_height_to_minimum(style);
        });
        let mut columns = columns.iter();
        for &(cell, column_count) in &row.cells {
            let inner_spacing = f32::from(column_count - 1) * spacing.max(0.0);
            let (mut min, mut max) = (inner_spacing, inner_spacing);
            for column in columns.by_ref().take(column_count.into()) {
                (min, max) = (min + column.min, max + column.max);
            }
            boxes.edit_style(cell, |style| {
                style.box_sizing = BoxSizing::BorderBox;
                (style.size.width, style.flex_basis) =
                    (Dimension::length(max), Dimension::length(max));
                style.min_size.width = LengthPercentageAuto::length(min);
                (style.flex_grow, style.flex_shrink) = (max, (max - min).max(1.0));
                convert_height_to_minimum(style);
            });
        }
    }
}

fn measure_columns(
    boxes: &mut Boxes,
    rows: &[TableRow],
    document: &Document,
) -> Vec<IntrinsicWidths> {
    let mut cells = Vec::new();
    for row in rows {
        let mut start = 0;
        for &(cell, column_count) in &row.cells {
            let [min, max] = [AvailableSpace::MinContent, AvailableSpace::MaxContent]
                .map(|available| to_f32(boxes.lay_out(cell, available, document).width));
            cells.push((column_count, start, IntrinsicWidths { min, max }));
            start += usize::from(column_count);
        }
    }
    // A spanning cell widens its columns equally, by what the narrower cells have left.
    cells.sort_by_key(|&(column_count, ..)| column_count);
    let mut columns: Vec<IntrinsicWidths> = Vec::new();
    for (column_count, start, widths) in cells {
        let end = start + usize::from(column_count);
        columns.resize(columns.len().max(end), IntrinsicWidths::default());
        let spanned = &mut columns[start..end];
        let min_deficit = widths.min - spanned.iter().map(|column| column.min).sum::<f32>();
        let max_deficit = widths.max - spanned.iter().map(|column| column.max).sum::<f32>();
        for column in spanned {
            column.min += min_deficit.max(0.0) / f32::from(column_count);
            column.max += max_deficit.max(0.0) / f32::from(column_count);
        }
    }
    columns
}
