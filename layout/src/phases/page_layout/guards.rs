//! The postconditions of page layout. Each function is named after its guard id.

use kurbo::Rect;

use super::obstacles::iter_obstacles;
use crate::geometry::PlacedText;
use crate::geometry::page::Layout;

/// Returns the name and bounds of each page element. A logo inside the legend is not listed.
fn list_page_elements(layout: &Layout) -> Vec<(&'static str, Rect)> {
    let legend_logo = layout.legend.as_ref().and_then(|legend| legend.logo);
    let elements = [
        ("title", layout.title.as_ref().map(PlacedText::bounds)),
        ("caption", layout.caption.as_ref().map(PlacedText::bounds)),
        ("legend", layout.legend.as_ref().map(|legend| legend.bounds)),
        ("logo", layout.logo.filter(|_| legend_logo.is_none())),
    ];
    let annotations = layout.annotations.iter().map(|text| ("text", text.bounds()));
    elements
        .into_iter()
        .filter_map(|(name, bounds)| Some((name, bounds?)))
        .chain(annotations)
        .collect()
}

pub(super) fn furniture_covers(layout: &Layout) -> Result<(), String> {
    let elements = list_page_elements(layout);
    let obstacles = iter_obstacles(&layout.graph).map(|bounds| ("map", bounds));
    for (other_name, other_bounds) in obstacles.chain(elements.iter().copied()) {
        let overlapping = elements.iter().find(|&&(name, bounds)| {
            name != other_name && other_bounds.intersect(bounds).area() > 0.0
        });
        if let Some((name, _)) = overlapping {
            let position = other_bounds.origin();
            return Err(format!("the {name} overlaps the {other_name} at {position:.0}"));
        }
    }
    Ok(())
}

pub(super) fn canvas_crops(layout: &Layout) -> Result<(), String> {
    let mut elements = list_page_elements(layout).into_iter().chain([("map", layout.graph.bounds)]);
    match elements.find(|&(_, bounds)| !layout.canvas.contains_rect(bounds)) {
        Some((name, _)) => Err(format!("the {name} extends outside the canvas")),
        None => Ok(()),
    }
}
