//! Debugging SVGs: overlays of violations or roles, and wireframes.

mod annotate;
mod overlay;
mod roles;
mod wireframe;

pub use annotate::annotate_svg;
pub use roles::annotate_roles;
pub use wireframe::render_wireframe;

use kurbo::Rect;

use railcheck_import::json::round_to_thousandth;

/// Formats a `<rect>` element.
fn format_rect(bounds: Rect, style: &str) -> String {
    let [x, y, width, height] =
        [bounds.x0, bounds.y0, bounds.width(), bounds.height()].map(round_to_thousandth);
    format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" style="{style}"/>"#)
}
