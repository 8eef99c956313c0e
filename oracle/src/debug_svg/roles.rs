//! Overlays the roles that a reader assigned on an SVG.

use std::collections::HashSet;

use kurbo::{Rect, Shape};
use railcheck_diagram::xml::escape;
use railcheck_diagram::{Diagram, ElementRef, Geometry, Role, SceneItem};
use railcheck_import::json::round_to_thousandth;

use super::overlay::{compute_overlay_unit, insert_overlay, measure_label, render_label};
use crate::analysis::describe_element;
use crate::{Context, Tolerances};

const NODE_COLOR: &str = "#0969da";
const EDGE_COLOR: &str = "#8250df";
const GROUP_COLOR: &str = "#1a7f37";
/// The stroke widths of the outline of a shape or edge, and of a text, in overlay units.
const SHAPE_STROKE_WIDTH: f64 = 3.0;
const TEXT_STROKE_WIDTH: f64 = 0.75;
/// The tolerance, in px, at which a box is converted to a path.
const PATH_TOLERANCE_PX: f64 = 0.1;

/// Returns `svg` with each scene item of `diagram` outlined in the colour of its element: blue for
/// a node, purple for an edge or line, and green for a group. Nodes and groups are tagged with
/// their names, and every outline has a tooltip. If `svg` is not well-formed XML, it is returned
/// unchanged.
#[must_use]
pub fn annotate_roles(svg: &str, diagram: &Diagram) -> String {
    let tolerances = Tolerances::default();
    let context = Context::new(diagram, None, &tolerances);
    insert_overlay(svg, "railcheck-roles", |viewport| {
        let unit = compute_overlay_unit(viewport.unwrap_or(diagram.canvas));
        let (mut outlines, mut tags, mut tagged) = (String::new(), String::new(), HashSet::new());
        for item in diagram.scene.items.iter().filter(|item| item.bounds().is_finite()) {
            let (owner, color) = match item.owner {
                Some(owner @ ElementRef::Node(_)) => (owner, NODE_COLOR),
                Some(owner @ (ElementRef::Edge(_) | ElementRef::Line(_))) => (owner, EDGE_COLOR),
                Some(owner @ ElementRef::Group(_)) => (owner, GROUP_COLOR),
                Some(ElementRef::Legend) | None => continue,
            };
            let name = describe_element(&context, owner);
            outlines += &render_outline(item, &name, color, unit);
            if matches!(item.role, Role::Marker | Role::GroupBox) && tagged.insert(owner) {
                let (size, corner) = (measure_label(&name, unit), item.bounds().origin());
                let origin = (corner.x, (corner.y - size.height).max(diagram.canvas.y0));
                tags += &render_label(&name, Rect::from_origin_size(origin, size), color, unit);
            }
        }
        outlines + &tags
    })
}

fn render_outline(item: &SceneItem, name: &str, color: &str, unit: f64) -> String {
    let (data, width) = match &item.geometry {
        Geometry::Stroke { path, .. } | Geometry::Shape { path, .. } => {
            (path.to_svg(), SHAPE_STROKE_WIDTH)
        }
        Geometry::Text(_) => {
            let bounds = item.bounds().inflate(unit, unit);
            (bounds.to_path(PATH_TOLERANCE_PX).to_svg(), TEXT_STROKE_WIDTH)
        }
    };
    let (width, name) = (round_to_thousandth(width * unit), escape(name));
    let style = format!("fill:none;stroke:{color};stroke-opacity:0.6;stroke-width:{width}");
    format!("<path d=\"{data}\" style=\"{style}\"><title>{name}</title></path>\n")
}
