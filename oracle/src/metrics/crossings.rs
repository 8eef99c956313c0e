//! The crossings of edges and lines.

use itertools::Itertools;
use kurbo::{Point, Rect};
use railcheck_diagram::geometry::{intersect_segments, quantise_point};
use railcheck_diagram::{ElementRef, Role};

use super::strokes::get_stroke_owner;
use crate::context::{Context, LOOKUP_COST, StrokeSegment};

/// Crossings of two lines in one grid cell of this size count once.
const CROSSING_CELL_PX: f64 = 5.0;

/// A point outside the node markers at which two different lines or edges cross.
pub(crate) struct Crossing {
    pub point: Point,
    /// The acute angle between them.
    pub degrees: f64,
}

/// Yields each crossing once, until the work budget is exceeded.
pub(crate) fn iter_crossings(context: &Context) -> impl Iterator<Item = Crossing> {
    let is_on_marker = move |point: Point| {
        let mut near = context
            .ink()
            .near(Rect::from_points(point, point))
            .take_while(|_| context.consume_budget(LOOKUP_COST));
        near.any(|(_, &index)| context.scene.items[index].role == Role::Marker)
    };
    let to_crossing = move |[(_, a), (_, b)]: [(Rect, &StrokeSegment); 2]| {
        let (first, second) =
            (get_stroke_owner(context, a.item_index), get_stroke_owner(context, b.item_index));
        let intersection = (first != second).then(|| intersect_segments(b.line, a.line))??;
        // Edges that share a trunk touch at its fork, so endpoint contact counts only for lines.
        let is_crossing = matches!(first, Ok(ElementRef::Line(_))) || intersection.is_interior();
        let point = is_crossing.then_some(intersection.point)?;
        (!is_on_marker(point)).then(|| {
            let (a, b) = (a.line.p1 - a.line.p0, b.line.p1 - b.line.p0);
            let degrees = a.cross(b).abs().atan2(a.dot(b).abs()).to_degrees();
            let cell = quantise_point(point, CROSSING_CELL_PX);
            ((first.min(second), first.max(second), cell), Crossing { point, degrees })
        })
    };
    let crossings = context.charge_lookups(context.strokes().pairs(0.0)).filter_map(to_crossing);
    crossings.unique_by(|(key, _)| *key).map(|(_, crossing)| crossing)
}
