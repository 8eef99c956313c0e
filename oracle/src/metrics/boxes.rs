//! The bounding box of the content, and the alignment of groups.

use kurbo::{Axis, Rect, Shape};
use railcheck_diagram::geometry::compute_axis_overlap;
use railcheck_diagram::{Diagram, ElementRef, Geometry, Role};

use crate::context::Context;

/// The largest difference at which the tops of two groups are aligned.
const MAX_TOP_OFFSET_PX: f64 = 1.0;
/// Two groups are in one row if they share more of their height than this.
const MIN_SHARED_HEIGHT_PX: f64 = 30.0;

/// Returns the bounding box of the diagram without its title, legend and decoration.
pub(crate) fn compute_content_bounds(diagram: &Diagram) -> Option<Rect> {
    let content_items = diagram.scene.items.iter().filter(|item| {
        item.owner != Some(ElementRef::Legend)
            && !matches!(item.role, Role::Title | Role::Badge | Role::LegendBox | Role::Decoration)
    });
    let item_bounds = content_items.map(|item| match &item.geometry {
        Geometry::Stroke { path, .. } | Geometry::Shape { path, .. } => path.bounding_box(),
        Geometry::Text(_) => item.bounds(),
    });
    item_bounds.filter(Rect::is_finite).reduce(|a, b| a.union(b))
}

/// Counts the groups whose top is not aligned with that of their right neighbour.
pub(super) fn count_misaligned_groups(context: &Context) -> usize {
    let iter_boxes = || context.groups().iter().map(|(bounds, _)| bounds).filter(Rect::is_finite);
    let max_x = iter_boxes().fold(f64::MIN, |max_x, bounds| max_x.max(bounds.x0));
    let is_misaligned = |bounds: &Rect| {
        find_right_neighbor(context, *bounds, max_x)
            .is_some_and(|neighbor| (neighbor.y0 - bounds.y0).abs() > MAX_TOP_OFFSET_PX)
    };
    iter_boxes().filter(is_misaligned).count()
}

/// Returns the nearest group box to the right of `bounds` in its row. The search window doubles
/// until it reaches `max_x`, the largest left side of a group.
fn find_right_neighbor(context: &Context, bounds: Rect, max_x: f64) -> Option<Rect> {
    let is_in_row = |other: &Rect| {
        other.x0 >= bounds.x1
            && compute_axis_overlap(bounds, *other, Axis::Vertical) > MIN_SHARED_HEIGHT_PX
    };
    let mut widths = std::iter::successors(Some(MIN_SHARED_HEIGHT_PX), |width| {
        (bounds.x1 + width <= max_x).then_some(width * 2.0)
    });
    widths.find_map(|width| {
        let window = Rect { x0: bounds.x1, x1: bounds.x1 + width, ..bounds };
        let boxes = context.charge_lookups(context.groups().near(window)).map(|(other, _)| other);
        boxes.filter(is_in_row).min_by(|a, b| a.x0.total_cmp(&b.x0).then(a.y0.total_cmp(&b.y0)))
    })
}
