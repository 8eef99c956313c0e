//! The display list: the visible geometry of an SVG in paint order, before roles are assigned.

mod clip;
pub(crate) mod conditions;
pub(crate) mod convert;
mod convert_clip;
mod convert_shape;
mod fill;
pub(crate) mod html;
mod markers;
mod non_finite;
pub(crate) mod shapes;
pub(crate) mod text;

use kurbo::{Affine, Rect};
use railcheck_diagram::{SceneItem, SchemeColors};

use crate::svg::element::Element;

pub(crate) struct DisplayList<'a> {
    pub canvas: Rect,
    /// The CSS background of the root.
    pub background: Option<SchemeColors>,
    pub items: Vec<DisplayItem<'a>>,
}

/// A scene item and its source element. The role is `Unknown`, except that marker content is
/// `Arrow` and the background of an HTML label is `Decoration`.
pub(crate) struct DisplayItem<'a> {
    /// For `<use>` and marker content, the referencing element.
    pub element: Element<'a>,
    pub item: SceneItem,
    /// The colour of a shape's outline.
    pub outline: Option<SchemeColors>,
    /// The transform from the element's user space to the canvas.
    pub transform: Affine,
}
