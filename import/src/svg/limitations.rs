//! Detects content that has no text for the rules to check.

use kurbo::{PathEl, Rect, Shape};
use railcheck_diagram::{Geometry, Limitation, SceneItem};

use crate::svg::element::{Element, get_tag};

/// The number of consecutive glyph-like subpaths that count as a line of outlined text.
const MIN_GLYPH_COUNT: usize = 5;
/// The largest gap between consecutive glyphs, as a fraction of the taller one's height.
const MAX_GLYPH_GAP: f64 = 1.0;
/// The largest baseline difference of consecutive glyphs, as a fraction of the taller one's
/// height. It allows for descenders.
const MAX_BASELINE_DIFFERENCE: f64 = 0.4;

/// Returns the reason why `items` contain no text, if the image appears to show some.
pub(crate) fn find_content_limitation(root: Element, items: &[SceneItem]) -> Option<Limitation> {
    if items.iter().any(|item| matches!(item.geometry, Geometry::Text(_))) {
        return None;
    }
    // An image has no colours, like a shape that is filled with an image pattern.
    let is_image_only = items.iter().all(|item| item.colors.is_none())
        && root.descendants().any(|element| get_tag(element) == "image");
    if is_image_only {
        Some(Limitation::ImageOnly)
    } else {
        has_outlined_text(items).then_some(Limitation::OutlinedText)
    }
}

/// Whether consecutive filled subpaths of varying complexity advance along a common baseline.
fn has_outlined_text(items: &[SceneItem]) -> bool {
    let paths = items.iter().filter_map(|item| match &item.geometry {
        Geometry::Shape { path, .. } => Some(path),
        _ => None,
    });
    let mut previous: Option<(Rect, &[PathEl])> = None;
    let mut glyph_count = 0;
    for subpath in paths.flat_map(kurbo::BezPath::subpaths) {
        let bounds = subpath.bounding_box();
        if let Some((previous_bounds, previous_subpath)) = previous {
            let height = bounds.height().max(previous_bounds.height());
            // A counter or a dot belongs to the preceding glyph.
            if (previous_bounds.x0..=previous_bounds.x1).contains(&bounds.center().x)
                && (bounds.center().y - previous_bounds.center().y).abs() < height
            {
                previous = Some((previous_bounds.union(bounds), previous_subpath));
                continue;
            }
            let is_adjacent = (bounds.x0 - previous_bounds.x1).abs() < MAX_GLYPH_GAP * height
                && (bounds.y1 - previous_bounds.y1).abs() < MAX_BASELINE_DIFFERENCE * height;
            let is_distinct = subpath.len() != previous_subpath.len();
            glyph_count = if is_adjacent { glyph_count + usize::from(is_distinct) } else { 0 };
        }
        if glyph_count + 1 >= MIN_GLYPH_COUNT {
            return true;
        }
        previous = Some((bounds, subpath));
    }
    false
}
