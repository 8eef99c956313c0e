//! An image on a page, and its position on the stage that the images of an entry share.

use kurbo::{Affine, Point, Rect, Size, Vec2};
use serde::Serialize;

use crate::build_manifest::{from_xywh, round_to_hundredth, to_xywh};

/// An SVG that is embedded with `<img>`, so that its scripts and styles cannot affect the page.
#[derive(Debug, Serialize)]
pub(crate) struct Pane {
    url: String,
    size: [f64; 2],
    /// The position of the image on the stage, in px.
    pub origin: [f64; 2],
    /// The transform from view-box units to image pixels.
    #[serde(skip)]
    transform: Affine,
    /// Whether the SVG adapts to the viewer's colour scheme. If not, it is shown on white.
    supports_dark_scheme: bool,
}

impl Pane {
    pub fn new(url: String, svg: &str, canvas: Rect, size: Size) -> Self {
        let scale = (size.width / canvas.width()).min(size.height / canvas.height());
        let offset = size.to_vec2() / 2.0 - canvas.center().to_vec2() * scale;
        Self {
            url,
            size: [size.width, size.height].map(|side| round_to_hundredth(side).max(1.0)),
            origin: [0.0; 2],
            transform: Affine::scale(scale).then_translate(offset),
            supports_dark_scheme: supports_dark_scheme(svg),
        }
    }

    pub fn set_origin(&mut self, origin: [f64; 2]) {
        self.origin = origin.map(round_to_hundredth);
    }

    /// Converts `point` from view-box units to image pixels.
    pub fn to_image_point(&self, point: Point) -> Point {
        self.transform * point
    }

    /// Converts `bbox` from view-box units to stage pixels.
    pub fn to_stage_box(&self, bbox: [f64; 4]) -> [f64; 4] {
        to_xywh(
            self.transform.transform_rect_bbox(from_xywh(bbox))
                + Vec2::new(self.origin[0], self.origin[1]),
        )
    }

    pub fn compute_stage_size<'a>(panes: impl IntoIterator<Item = &'a Self>) -> Option<[f64; 2]> {
        let corners =
            panes.into_iter().map(|pane| [0, 1].map(|axis| pane.origin[axis] + pane.size[axis]));
        corners.reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])])
    }
}

pub(crate) fn supports_dark_scheme(svg: &str) -> bool {
    svg.contains("light-dark(") || svg.contains("prefers-color-scheme")
}
