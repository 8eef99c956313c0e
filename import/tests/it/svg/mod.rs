//! Reading and rasterising SVG.

mod css;
mod declared_roles;
mod decode;
mod dialects;
mod display_list;
mod graph_summary;
mod inference;
mod limits;
mod markup_roles;
#[cfg(feature = "raster")]
mod raster;
mod source_defects;
mod text;

const D2: &str = include_str!("../../../../oracle/tests/diagrams/d2.svg");
const METRO: &str = include_str!("../../../../oracle/tests/diagrams/metro.svg");

/// Wraps `body` in an SVG of 200 by 100 units with 10-unit Arial text.
fn wrap_in_svg(body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100" font-family="Arial" font-size="10">{body}</svg>"#
    )
}
