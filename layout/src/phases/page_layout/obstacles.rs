//! The areas of the graph that page elements must not overlap.

use kurbo::{Rect, Shape};

use crate::geometry::{GraphGeometry, PlacedText};

/// The clearance between a page element and anything else.
pub(super) const ELEMENT_GAP_PX: f64 = 16.0;

/// Iterates over rectangles whose union covers everything that `graph` draws.
pub(super) fn iter_obstacles(graph: &GraphGeometry) -> impl Iterator<Item = Rect> {
    let half_width = graph.style.stroke_width / 2.0;
    let sections = graph.sections.iter().map(|section| section.bounds);
    let headers = graph.sections.iter().filter_map(|section| section.header.as_ref());
    let segments = graph.strokes.iter().flat_map(|stroke| stroke.route.segments());
    let labels = graph.edges.iter().filter_map(|edge| edge.label.as_ref());
    let brackets = graph.group_brackets.iter().map(|group| {
        Rect::from_points(group.bracket[0], group.bracket[2]).union(group.caption.bounds())
    });
    sections
        .chain(headers.map(|header| {
            let name = header.name.bounds();
            header.badge.map_or(name, |badge| name.union(badge.circle.bounding_box()))
        }))
        .chain(segments.map(move |segment| segment.bounding_box().inflate(half_width, half_width)))
        .chain(labels.map(PlacedText::bounds))
        .chain(brackets)
}
