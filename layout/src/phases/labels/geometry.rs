//! The boxes of a vertex's label and icons, in page orientation, relative to its marker's centre.

use kurbo::{Affine, Axis, Point, Rect, Size, Vec2};
use railcheck_diagram::{FlowDirection, Side};

use crate::Style;
use crate::geometry::{PlacedIcon, PlacedText, TextAnchor};
use crate::map::{Icon, IconKind};
use crate::util::line_breaking::TextBlock;
use crate::util::numeric::round_to_i32;

const MAX_LABEL_WIDTH_EM: f64 = 9.5;
const MAX_ROTATED_LABEL_WIDTH_EM: f64 = 19.0;
/// The font size of an edge label, relative to a station label's.
const EDGE_LABEL_SCALE: f64 = 0.9;
/// Between a marker and a label above or below it.
const VERTICAL_LABEL_GAP_PX: f64 = 4.0;
/// Between a marker and a label beside it, or its icons.
const SIDE_GAP_PX: f64 = 6.0;
/// The maximum width of one of the boxes that cover a rotated label.
const ROTATED_LABEL_SLICE_PX: f64 = 6.0;

// The icon's sizes are multiplied by `font_scale`; its gaps are not.
const MIN_ICON_SIZE_PX: Size = Size::new(28.0, 32.0);
const TYPE_LABEL_FONT_SIZE_PX: f64 = 7.5;
const MAX_TYPE_LABEL_WIDTH_EM: f64 = 6.0;
/// The total padding around an icon's type label, on each axis.
const TYPE_LABEL_PADDING_PX: Size = Size::new(7.0, 17.5);
/// How far below the icon's centre its type label is.
const TYPE_LABEL_OFFSET_PX: f64 = 3.0;
const CAPTION_FONT_SIZE_PX: f64 = 9.0;
const MAX_CAPTION_WIDTH_EM: f64 = 8.0;
const CAPTION_GAP_PX: f64 = 3.5;
const ICON_GAP_PX: f64 = 4.0;
const ICON_OUTLINE_MARGIN_PX: f64 = 1.0;
/// The offset of the back page of a `files` icon, as a fraction of the page size.
const BACK_PAGE_OFFSET_FRACTION: f64 = 0.15;

#[derive(Default, Clone)]
pub struct LabelGeometry {
    pub label: Option<PlacedText>,
    pub icons: Vec<PlacedIcon>,
    /// Axis-aligned boxes that cover the label and the icons.
    pub boxes: Vec<Rect>,
}

/// Returns the bounding box of `rects`, or an empty rectangle if there are none.
pub fn compute_bounding_box(rects: impl IntoIterator<Item = Rect>) -> Rect {
    rects.into_iter().reduce(|a, b| a.union(b)).unwrap_or_default()
}

/// Returns a box of `box_size` that is `gap` px from `side` of a marker at the origin.
fn position_beside(box_size: Size, side: Side, marker_size: Size, gap: f64) -> Rect {
    let axis = side.axis();
    let distance = marker_size.get_coord(axis).midpoint(box_size.get_coord(axis)) + gap;
    Rect::from_center_size((side.outward_normal() * distance).to_point(), box_size)
}

pub fn wrap_station_label(text: &str, style: &Style, is_rotated: bool) -> TextBlock {
    let max_width_em = if is_rotated { MAX_ROTATED_LABEL_WIDTH_EM } else { MAX_LABEL_WIDTH_EM };
    TextBlock::new(text, style.label_size, true, max_width_em)
}

pub fn wrap_edge_label(text: &str, style: &Style) -> TextBlock {
    TextBlock::new(text, style.label_size * EDGE_LABEL_SCALE, false, MAX_LABEL_WIDTH_EM)
}

impl LabelGeometry {
    pub fn from_text(block: &TextBlock, side: Side, marker_size: Size) -> Self {
        let (text_anchor, gap) = match side {
            Side::Left => (TextAnchor::End, SIDE_GAP_PX),
            Side::Right => (TextAnchor::Start, SIDE_GAP_PX),
            Side::Top | Side::Bottom => (TextAnchor::Middle, VERTICAL_LABEL_GAP_PX),
        };
        let bounds = position_beside(block.size, side, marker_size, gap);
        Self {
            label: Some(block.position_in(bounds, text_anchor)),
            icons: Vec::new(),
            boxes: vec![bounds],
        }
    }

    /// A label that points away from its marker at `degrees`. It is covered by many small boxes, so
    /// that the bounding boxes of adjacent labels may overlap.
    pub fn from_rotated_text(
        block: &TextBlock,
        side: Side,
        marker_size: Size,
        degrees: f64,
    ) -> Self {
        let degrees = (degrees + 90.0).rem_euclid(180.0) - 90.0;
        let starts_at_marker = (degrees >= 0.0) == (side == Side::Bottom);
        let (x, text_anchor) = if starts_at_marker {
            (0.0, TextAnchor::Start)
        } else {
            (-block.size.width, TextAnchor::End)
        };
        let bounds = Rect::from_origin_size((x, -block.size.height / 2.0), block.size);
        let rotation = Affine::rotate(degrees.to_radians());
        let [cosine, ..] = rotation.as_coeffs();
        let clearance =
            marker_size.height / 2.0 + VERTICAL_LABEL_GAP_PX + cosine * block.size.height / 2.0;
        let transform = rotation.then_translate(side.outward_normal() * clearance);
        let mut text = block.position_in(bounds, text_anchor);
        (text.anchor, text.angle) = (transform * text.anchor, degrees);
        let slice_count = round_to_i32((bounds.width() / ROTATED_LABEL_SLICE_PX).ceil()).max(1);
        let compute_slice_box = |index: i32| {
            let [x0, x1] = [index, index + 1]
                .map(|index| x + bounds.width() * f64::from(index) / f64::from(slice_count));
            transform.transform_rect_bbox(Rect { x0, x1, ..bounds })
        };
        Self {
            label: Some(text),
            icons: Vec::new(),
            boxes: (0..slice_count).map(compute_slice_box).collect(),
        }
    }

    /// A row of icons. Left or right of a marker in a horizontal flow, the icons are centred on the
    /// line and their captions are below it.
    pub fn from_icons(
        icons: &[Icon],
        side: Side,
        marker_size: Size,
        flow: FlowDirection,
        style: &Style,
    ) -> Self {
        let mut row = Self::default();
        let mut x = 0.0;
        for icon in icons {
            let (placed_icon, bounds) = lay_out_icon(icon, style);
            let offset = Vec2::new(x - bounds.x0, 0.0);
            row.icons.push(placed_icon.translated(offset));
            row.boxes.push(bounds + offset);
            x += bounds.width() + ICON_GAP_PX;
        }
        let bounds = row.compute_bounds();
        let mut offset = position_beside(bounds.size(), side, marker_size, SIDE_GAP_PX).origin()
            - bounds.origin();
        if side.axis() == Axis::Horizontal && flow.axis() == Axis::Horizontal {
            offset.y = 0.0;
        }
        row.translate(offset)
    }

    pub fn compute_bounds(&self) -> Rect {
        compute_bounding_box(self.boxes.iter().copied())
    }

    pub fn is_rotated(&self) -> bool {
        self.label.as_ref().is_some_and(|label| label.angle != 0.0)
    }

    pub fn translate(self, offset: Vec2) -> Self {
        Self {
            label: self.label.map(|label| label.translated(offset)),
            icons: self.icons.into_iter().map(|icon| icon.translated(offset)).collect(),
            boxes: self.boxes.iter().map(|&rect| rect + offset).collect(),
        }
    }
}

/// Returns an icon centred on the origin and sized to contain its type label, and the bounding box
/// of the icon and its caption.
fn lay_out_icon(icon: &Icon, style: &Style) -> (PlacedIcon, Rect) {
    let scale = style.font_scale;
    let block = TextBlock::new(
        &icon.type_label,
        TYPE_LABEL_FONT_SIZE_PX * scale,
        true,
        MAX_TYPE_LABEL_WIDTH_EM,
    );
    let page_size = (MIN_ICON_SIZE_PX * scale).max(block.size + TYPE_LABEL_PADDING_PX * scale);
    let back_page_offset = match icon.kind {
        IconKind::File | IconKind::Directory => Vec2::ZERO,
        IconKind::Files => page_size.to_vec2() * BACK_PAGE_OFFSET_FRACTION,
    };
    let bounds = Rect::from_center_size(Point::ZERO, page_size + back_page_offset.to_size());
    let text_center =
        (back_page_offset / 2.0).to_point() + Vec2::new(0.0, TYPE_LABEL_OFFSET_PX * scale);
    let type_label =
        block.position_in(Rect::from_center_size(text_center, block.size), TextAnchor::Middle);
    let (caption, caption_bounds) = (icon.caption.as_ref())
        .map(|caption| {
            let block =
                TextBlock::new(caption, CAPTION_FONT_SIZE_PX * scale, true, MAX_CAPTION_WIDTH_EM);
            let caption_bounds =
                position_beside(block.size, Side::Bottom, bounds.size(), CAPTION_GAP_PX);
            (block.position_in(caption_bounds, TextAnchor::Middle), caption_bounds)
        })
        .unzip();
    let total_bounds = caption_bounds.map_or(bounds, |caption_bounds| bounds.union(caption_bounds));
    (
        PlacedIcon { bounds, type_label, caption },
        total_bounds.inflate(ICON_OUTLINE_MARGIN_PX, ICON_OUTLINE_MARGIN_PX),
    )
}
