//! File, file stack and directory icons.

use kurbo::{BezPath, Rect};
use railcheck_layout::geometry::PlacedIcon;
use railcheck_layout::map::{Icon, IconKind};

use super::writer::{SvgWriter, build_polyline};
use crate::palette::{INACTIVE_COLOR, STATION_FILL};

/// The outline width at a `font_scale` of 1 or more.
const OUTLINE_WIDTH_PX: f64 = 1.5;
/// The offset between the two pages of a file stack, as a fraction of the icon's size.
const STACK_OFFSET_FRACTION: f64 = 0.13;
/// The size of a page's folded corner, as a fraction of the page's shorter side.
const FOLD_SIZE_FRACTION: f64 = 0.28;
/// The size of a directory's tab, as fractions of the icon's width and height.
const TAB_WIDTH_FRACTION: f64 = 0.4;
const TAB_HEIGHT_FRACTION: f64 = 0.2;
const BANNER_PADDING_EM: f64 = 0.4;
const BANNER_FILL: &str = "#222222";
const BANNER_TEXT_COLOR: &str = "#ffffff";
const TYPE_LABEL_COLOR: &str = "#000000";
/// The type label's colour, or the banner's fill, on a muted icon.
const MUTED_TYPE_LABEL_COLOR: &str = "#767676";

impl SvgWriter<'_> {
    pub(super) fn write_icon(
        &mut self,
        placed: &PlacedIcon,
        icon: &Icon,
        station_id: &str,
        is_muted: bool,
    ) {
        let outline = if is_muted { INACTIVE_COLOR } else { self.palette.station_outline };
        let outline_width = OUTLINE_WIDTH_PX * self.style.font_scale.min(1.0);
        let bounds = placed.bounds;
        let (front_bounds, paths) = match icon.kind {
            IconKind::File => (bounds, build_page_paths(bounds).into()),
            IconKind::Files => {
                let offset = bounds.size().to_vec2() * STACK_OFFSET_FRACTION;
                let back_bounds = bounds.with_size(bounds.size() - offset.to_size());
                let front_bounds = back_bounds + offset;
                (front_bounds, [back_bounds, front_bounds].map(build_page_paths).concat())
            }
            IconKind::Directory => (bounds, vec![build_directory_path(bounds)]),
        };
        self.xml.start_element("g").attr("data-station-id", station_id).open();
        for path in paths {
            self.xml.start_path(path, STATION_FILL).stroke(outline, outline_width).end();
        }
        let label = &placed.type_label;
        let mut label_color = if is_muted { MUTED_TYPE_LABEL_COLOR } else { TYPE_LABEL_COLOR };
        if icon.banner && icon.kind != IconKind::Directory {
            let Rect { y0, y1, .. } = label.bounds().inflate(0.0, BANNER_PADDING_EM * label.size);
            let banner = Rect { y0, y1, ..front_bounds }.intersect(front_bounds);
            let fill = if is_muted { MUTED_TYPE_LABEL_COLOR } else { BANNER_FILL };
            self.xml.start_element("rect").bounds(banner).attr("fill", fill).end();
            label_color = BANNER_TEXT_COLOR;
        }
        self.write_text(label, label_color, &[], None);
        if let Some(caption) = &placed.caption {
            self.write_station_label(caption, station_id, is_muted);
        }
        self.xml.close();
    }
}

/// Returns the outline of a page and of its folded corner.
fn build_page_paths(bounds: Rect) -> [BezPath; 2] {
    let Rect { x0, y0, x1, y1 } = bounds;
    let fold_size = bounds.size().min_side() * FOLD_SIZE_FRACTION;
    let (fold_start, fold_end) = ((x1 - fold_size, y0), (x1, y0 + fold_size));
    let mut outline = build_polyline([(x0, y0), fold_start, fold_end, (x1, y1), (x0, y1)]);
    outline.close_path();
    [outline, build_polyline([fold_start, (x1 - fold_size, y0 + fold_size), fold_end])]
}

fn build_directory_path(bounds: Rect) -> BezPath {
    let Rect { x0, y0, x1, y1 } = bounds;
    let tab_right = x0 + TAB_WIDTH_FRACTION * bounds.width();
    let tab_height = TAB_HEIGHT_FRACTION * bounds.height();
    let mut outline = build_polyline([
        (x0, y0),
        (tab_right, y0),
        (tab_right + tab_height / 2.0, y0 + tab_height),
        (x1, y0 + tab_height),
        (x1, y1),
        (x0, y1),
    ]);
    outline.close_path();
    outline
}
