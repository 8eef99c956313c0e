//! A spatial index of the right-angle bends of routes.

use std::ops::Deref;

use itertools::Itertools;
use kurbo::{Line, Point};
use railcheck_diagram::geometry::{
    RTree, build_square, compute_unit_direction, has_same_direction, is_perpendicular,
};
use rustc_hash::FxHashSet;

use super::polylines::EdgePolylines;
use super::segments::quantise_to_key;
use crate::context::Context;

/// A right-angle bend.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Corner {
    /// An index into [`EdgePolylines`] of one polyline that has this bend.
    pub polyline_index: usize,
    /// The segment that ends at the vertex.
    pub incoming: Line,
    /// The segment that starts at the vertex.
    pub outgoing: Line,
    /// The drawn radius, in px.
    pub radius: f64,
}

impl Corner {
    /// Returns the point where the two segments meet.
    #[must_use]
    pub fn vertex(&self) -> Point {
        self.incoming.p1
    }
}

/// Every right-angle bend, indexed by its vertex. Identical bends of one line are stored once.
pub struct Corners(RTree<Corner>);

impl Corners {
    /// Collects the bends of [`EdgePolylines`].
    pub fn new(context: &Context) -> Self {
        let polylines = context.shared(EdgePolylines::new);
        let bends = polylines.iter().enumerate().flat_map(|(polyline_index, polyline)| {
            polyline.segments.iter().copied().tuple_windows().zip(&polyline.radii).map(
                move |((incoming, outgoing), &radius)| Corner {
                    polyline_index,
                    incoming,
                    outgoing,
                    radius,
                },
            )
        });
        let compute_key = |corner: &Corner| {
            let Point { x, y } = corner.vertex();
            let [incoming, outgoing] =
                [corner.incoming, corner.outgoing].map(compute_unit_direction);
            let shape = [x, y, incoming.x, incoming.y, outgoing.x, outgoing.y, corner.radius];
            (polylines[corner.polyline_index].line, shape.map(quantise_to_key))
        };
        let mut seen = FxHashSet::default();
        let distinct = bends.filter(|corner| {
            is_perpendicular(corner.incoming, corner.outgoing) && seen.insert(compute_key(corner))
        });
        Self(RTree::new(distinct.map(|corner| (build_square(corner.vertex(), 0.0), corner))))
    }

    /// Yields the pairs of corners with equal directions that coincide, or that are in adjacent
    /// lanes both before and after the bend. Each pair comes with the second corner's signed
    /// offsets from the first in px, perpendicular to the incoming and the outgoing segment.
    pub fn find_bundled_pairs(
        &self,
        context: &Context,
    ) -> impl Iterator<Item = ([Corner; 2], [f64; 2])> {
        let tolerance = context.tolerances.coordinate;
        self.pairs(context.profile.lane_pitch + tolerance).filter_map(
            move |[(_, &first), (_, &second)]| {
                let offsets = [first.incoming, first.outgoing].map(|segment| {
                    compute_unit_direction(segment).cross(second.vertex() - first.vertex())
                });
                let is_bundled = has_same_direction(first.incoming, second.incoming)
                    && has_same_direction(first.outgoing, second.outgoing)
                    && (offsets[0].abs() - offsets[1].abs()).abs() < tolerance;
                is_bundled.then_some(([first, second], offsets))
            },
        )
    }
}

impl Deref for Corners {
    type Target = RTree<Corner>;

    fn deref(&self) -> &RTree<Corner> {
        &self.0
    }
}
