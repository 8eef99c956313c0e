//! Positions the legend so that it does not overlap the graph.

use itertools::{Itertools, iproduct};
use kurbo::{Point, Rect, Size, Vec2};

use super::obstacles::{ELEMENT_GAP_PX, iter_obstacles};
use crate::geometry::GraphGeometry;
use crate::geometry::page::Legend;
use crate::map::{LegendAnchor, LegendPosition};

/// How far rounding to whole pixels can move the legend into an obstacle's clearance.
const ROUNDING_TOLERANCE_PX: f64 = 1.0;

/// Selects the variant and anchor that minimise the canvas area, and returns that legend in the
/// coordinates of `graph`. `available_size` is the size of the body on a canvas of the requested
/// size. For [`LegendPosition::At`], returns the single-column variant, untranslated.
pub(super) fn place_legend(
    mut variants: Vec<Legend>,
    position: LegendPosition,
    graph: &GraphGeometry,
    available_size: Size,
) -> Option<Legend> {
    use LegendAnchor::{BottomLeft, BottomRight, Right};
    let content = graph.bounds;
    let (anchors, container, offset) = match position {
        LegendPosition::None | LegendPosition::At(..) => return variants.into_iter().next(),
        LegendPosition::Bottom => (vec![BottomLeft, BottomRight], content, Vec2::ZERO),
        LegendPosition::Content(anchor) => (vec![anchor], content, Vec2::ZERO),
        LegendPosition::Offset(anchor, x, y) => (vec![anchor], content, Vec2::new(x, y)),
        LegendPosition::Canvas(anchor) => {
            (vec![anchor], content.with_size(content.size().max(available_size)), Vec2::ZERO)
        }
    };
    if anchors == [Right] {
        variants.truncate(1);
    }
    let obstacles = iter_obstacles(graph)
        .map(|bounds| bounds.inflate(ELEMENT_GAP_PX, ELEMENT_GAP_PX))
        .collect_vec();
    let candidates = iproduct!(&variants, anchors).map(|(legend, anchor)| {
        let preferred_bounds = align_to_anchor(legend.bounds.size(), anchor, container);
        let bounds = resolve_overlap(preferred_bounds, anchor, &obstacles);
        (container.union(bounds).area(), legend, anchor, bounds)
    });
    let (_, legend, anchor, bounds) = candidates.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let bounds = resolve_overlap(bounds + offset, anchor, &obstacles);
    Some(legend.clone().translated(bounds.origin().to_vec2()))
}

/// Translates `legend` to `position` in canvas coordinates, clamped to the canvas and moved below
/// the header. Also returns the graph's offset: `body_origin`, plus a shift to the right or
/// downward if the legend would overlap the graph.
pub(super) fn place_legend_at(
    legend: Legend,
    position: Point,
    graph: &GraphGeometry,
    body_origin: Vec2,
    header_bounds: Option<Rect>,
) -> (Vec2, Legend) {
    let mut origin = Vec2::new(position.x.max(0.0), position.y.max(0.0));
    let overlaps_header =
        |header: Rect| origin.x < body_origin.x + header.x1 && origin.y < body_origin.y;
    if header_bounds.is_some_and(overlaps_header) {
        origin.y = body_origin.y;
    }
    let legend_offset = origin - legend.bounds.origin().to_vec2();
    let legend = legend.translated(legend_offset);
    let half_gap = ELEMENT_GAP_PX / 2.0;
    let reserved = (legend.bounds - body_origin).inflate(half_gap, half_gap);
    // Of the two shifts, choose the one that adds less area.
    let shift = if !iter_obstacles(graph).any(|obstacle| obstacle.overlaps(reserved)) {
        Vec2::ZERO
    } else if reserved.x1 * graph.bounds.height() < reserved.y1 * graph.bounds.width() {
        Vec2::new(reserved.x1 + half_gap, 0.0)
    } else {
        Vec2::new(0.0, reserved.y1 + half_gap)
    };
    (body_origin + shift.ceil(), legend)
}

/// Returns a rectangle of `size` inside a corner of `container`, or outside one of its sides.
fn align_to_anchor(size: Size, anchor: LegendAnchor, container: Rect) -> Rect {
    let right_aligned_x = (container.x1 - size.width).max(container.x0);
    let bottom_aligned_y = container.y1 - size.height;
    let origin = match anchor {
        LegendAnchor::TopLeft => container.origin(),
        LegendAnchor::TopRight => Point::new(right_aligned_x, container.y0),
        LegendAnchor::BottomLeft => Point::new(container.x0, bottom_aligned_y),
        LegendAnchor::BottomRight => Point::new(right_aligned_x, bottom_aligned_y),
        LegendAnchor::Bottom => Point::new(container.x0, container.y1 + ELEMENT_GAP_PX),
        LegendAnchor::Right => Point::new(container.x1 + ELEMENT_GAP_PX, container.y0),
    };
    Rect::from_origin_size(origin.round(), size)
}

/// Returns `bounds` if it overlaps no obstacle. Otherwise translates it past every obstacle in its
/// x range: upward for a top anchor, downward for any other.
fn resolve_overlap(bounds: Rect, anchor: LegendAnchor, obstacles: &[Rect]) -> Rect {
    let interior = bounds.inset(-ROUNDING_TOLERANCE_PX);
    if !obstacles.iter().any(|obstacle| obstacle.overlaps(interior)) {
        return bounds;
    }
    let blocking = obstacles
        .iter()
        .filter(|obstacle| obstacle.x0 <= interior.x1 && interior.x0 <= obstacle.x1);
    let offset_y = if matches!(anchor, LegendAnchor::TopLeft | LegendAnchor::TopRight) {
        blocking.map(|obstacle| obstacle.y0 - bounds.y1).fold(0.0, f64::min)
    } else {
        blocking.map(|obstacle| obstacle.y1 - bounds.y0).fold(0.0, f64::max)
    };
    bounds + Vec2::new(0.0, offset_y.round())
}
