//! The size that the root element declares.

use cssparser::Parser;
use kurbo::{Rect, Size};

use crate::svg::css::declaration::DeclarationBlock;
use crate::svg::css::values::{DEFAULT_FONT_SIZE, parse_length};
use crate::svg::element::Element;

/// The CSS default size of a replaced element, in px.
const DEFAULT_SIZE: Size = Size::new(300.0, 150.0);

pub(crate) fn parse_view_box(element: Element) -> Option<Rect> {
    let svgtypes::ViewBox { x, y, w, h } = element.attribute("viewBox")?.parse().ok()?;
    Some(Rect::new(x, y, x + w, y + h))
}

/// Returns the width and height of `root` in px. A percentage depends on the page, so it is `None`.
pub(crate) fn parse_root_lengths(root: Element) -> [Option<f64>; 2] {
    let mut inline_style = Parser::new(root.attribute("style").unwrap_or_default());
    let declarations = DeclarationBlock::parse(&mut inline_style, None).declarations;
    ["width", "height"].map(|name| {
        let declared = || declarations.iter().rfind(|declaration| declaration.name == name);
        let value = root.attribute(name).or_else(|| Some(&declared()?.value))?;
        parse_length(value, DEFAULT_FONT_SIZE, 0.0).filter(|&length| length > 0.0)
    })
}

/// Returns the size of the image in px. The `viewBox` supplies a missing length.
pub(crate) fn compute_image_size(root: Element) -> Size {
    match (parse_root_lengths(root), parse_view_box(root).map(|view_box| view_box.size())) {
        ([None, None], Some(view)) => view,
        ([Some(width), None], Some(view)) => view * (width / view.width),
        ([None, Some(height)], Some(view)) => view * (height / view.height),
        ([width, height], _) => {
            Size::new(width.unwrap_or(DEFAULT_SIZE.width), height.unwrap_or(DEFAULT_SIZE.height))
        }
    }
}
