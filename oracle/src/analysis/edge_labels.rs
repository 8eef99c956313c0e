//! The label of each edge, as blocks of text lines.

use itertools::Itertools;
use kurbo::{Line, Point, Rect};
use railcheck_diagram::geometry::{
    build_square, clip_segment_inclusive, compute_rect_distance, compute_segment_distance,
};
use railcheck_diagram::{ElementRef, Geometry, Role, SceneItem};

use super::edge_paths::EdgePath;
use crate::context::Context;

/// Consecutive lines of text that belong to one edge.
pub(crate) struct EdgeLabel<'a> {
    pub edge_index: usize,
    pub first_line: &'a SceneItem,
    pub bounds: Rect,
}

impl EdgeLabel<'_> {
    /// Returns the distance in px from the label's box to `segment`.
    pub(crate) fn measure_segment_distance(&self, segment: Line) -> f64 {
        if clip_segment_inclusive(segment, self.bounds).is_some() {
            return 0.0;
        }
        let Rect { x0, y0, x1, y1 } = self.bounds;
        let from_corners = [(x0, y0), (x1, y0), (x0, y1), (x1, y1)]
            .map(|corner| compute_segment_distance(segment, Point::from(corner)));
        let from_endpoints = [segment.p0, segment.p1]
            .map(|point| compute_rect_distance(build_square(point, 0.0), self.bounds));
        from_corners.into_iter().chain(from_endpoints).fold(f64::INFINITY, f64::min)
    }

    /// Returns the distance in px from the label's box to `path`, including its arrowheads.
    pub(crate) fn measure_path_distance(&self, context: &Context, path: &EdgePath) -> f64 {
        let tips = path.ends.iter().map(|end| Line::new(end.point, end.tip));
        let segments = context.charge_lookups(path.segments.iter().copied().chain(tips));
        segments.map(|segment| self.measure_segment_distance(segment)).fold(f64::INFINITY, f64::min)
    }
}

/// Yields the labels of all edges. A run of text that is within 2 em of the previous
/// runs of its edge continues their label, since some tools write each word separately.
pub(crate) fn iter_edge_labels<'a>(context: &Context<'a>) -> impl Iterator<Item = EdgeLabel<'a>> {
    let runs = context.scene.items.iter().filter_map(|item| {
        let (Role::Label, Some(ElementRef::Edge(edge_index)), Geometry::Text(run)) =
            (item.role, item.owner, &item.geometry)
        else {
            return None;
        };
        let label = EdgeLabel { edge_index, first_line: item, bounds: item.bounds() };
        (label.bounds.area() > 0.0).then(|| (label, run.font_size * run.scale()))
    });
    let labels = runs.coalesce(|(label, label_size), (next, font_size)| {
        if label.edge_index == next.edge_index
            && compute_rect_distance(label.bounds, next.bounds) <= 2.0 * font_size
        {
            Ok((EdgeLabel { bounds: label.bounds.union(next.bounds), ..label }, font_size))
        } else {
            Err(((label, label_size), (next, font_size)))
        }
    });
    labels.map(|(label, _)| label)
}
