//! Lays out the HTML label in a `<foreignObject>` as a browser does.
//!
//! `builder` turns elements into a `box_tree`, whose block and flex layout is `taffy`'s. Its leaves
//! are inline formatting contexts, which `line_breaking` and `line_box` lay out.

mod box_style;
mod box_tree;
mod builder;
mod line_box;
mod line_breaking;
mod table;

use kurbo::{Rect, Size, Vec2};
use taffy::AvailableSpace;

pub(crate) use box_tree::HtmlLabel;

use crate::svg::display_list::html::box_style::BoxStyle;
use crate::svg::display_list::html::builder::build_root_tree;
use crate::svg::document::Document;
use crate::svg::document::style::ComputedStyle;
use crate::svg::element::Element;
use crate::svg::error::SvgError;
use crate::svg::limits::charge_budget;

/// Lays out the content of the `<foreignObject>` `element` in its user space.
pub(crate) fn lay_out_label<'a>(
    element: Element<'a>,
    style: &ComputedStyle<'a>,
    document: &Document<'a>,
) -> Result<HtmlLabel<'a>, SvgError> {
    let [x, y, width, height] = ["x", "y", "width", "height"]
        .map(|name| style.parse_length_attribute(element, name).unwrap_or(0.0));
    let size = Size::new(width.max(0.0), height.max(0.0));
    let box_style = BoxStyle::compute(element, style, document);
    let clip = box_style.clips_overflow.then_some(Rect::from_origin_size((x, y), size));
    let mut label = HtmlLabel::default();
    if clip.is_none_or(|clip| clip.area() > 0.0) {
        let mut tree = build_root_tree(element, style, box_style, size, document)?;
        tree.lay_out(AvailableSpace::MaxContent, document);
        tree.paint(Vec2::new(x, y), clip, &mut label, document);
        charge_budget(&document.budget, element, 0)?;
    }
    Ok(label)
}
