//! A spatial index of route segments. A trunk that several edges of one metro line share is
//! stored once, so that pairwise rules stay near-linear on a large fan-out.

use std::ops::Deref;

use kurbo::{Line, Rect};
use railcheck_diagram::geometry::{
    EPSILON, RTree, compute_axis_overlap, compute_gap_rect, compute_segment_bounds,
    compute_unit_direction, find_axis, has_same_direction,
};
use railcheck_diagram::{ElementRef, Role, SceneItem};

use super::polylines::{EdgePolyline, EdgePolylines};
use crate::context::Context;

/// Rounds `value` to a multiple of [`EPSILON`] and returns it as a key for hashing and grouping.
pub(super) fn quantise_to_key(value: f64) -> u64 {
    // Adding 0 normalises -0 to 0.
    ((value / EPSILON).round() + 0.0).to_bits()
}

/// A straight part of one or more routes.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Segment {
    /// An index into [`EdgePolylines`] of one polyline that covers the whole segment.
    pub polyline_index: usize,
    /// The centre line, in the direction of the route.
    pub geometry: Line,
}

/// Every segment, in two trees because the bounding boxes of a fan's diagonals all overlap.
#[non_exhaustive]
pub struct Segments {
    /// The horizontal and vertical segments.
    pub axis_aligned: RTree<Segment>,
    /// All other segments.
    pub diagonal: RTree<Segment>,
}

impl Segments {
    /// Groups the segments by metro line and supporting line, and trims each group's overlaps.
    pub fn new(context: &Context) -> Self {
        let mut keyed_segments = Vec::new();
        for (polyline_index, polyline) in context.shared(EdgePolylines::new).iter().enumerate() {
            // An edge without a metro line shares segments with no other edge.
            let owner = polyline.line.ok_or(polyline_index);
            keyed_segments.extend(polyline.segments.iter().map(|&geometry| {
                let (direction, start) = (compute_unit_direction(geometry), geometry.p0.to_vec2());
                let supporting_line =
                    [direction.x, direction.y, direction.cross(start)].map(quantise_to_key);
                (
                    (owner, supporting_line),
                    direction.dot(start),
                    Segment { polyline_index, geometry },
                )
            }));
        }
        keyed_segments.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));

        let mut segments = Vec::new();
        for collinear in keyed_segments.chunk_by(|a, b| a.0 == b.0) {
            let mut covered_end = f64::NEG_INFINITY;
            for &(_, start, mut segment) in collinear {
                let end = start + segment.geometry.length();
                if end > covered_end + EPSILON {
                    segment.geometry.p0 +=
                        compute_unit_direction(segment.geometry) * (covered_end - start).max(0.0);
                    segments.push((compute_segment_bounds(segment.geometry), segment));
                    covered_end = end;
                }
            }
        }
        let (axis_aligned, diagonal): (Vec<_>, _) =
            segments.into_iter().partition(|(_, segment)| find_axis(segment.geometry).is_some());
        Self { axis_aligned: RTree::new(axis_aligned), diagonal: RTree::new(diagonal) }
    }

    /// Yields the segments whose bounding boxes intersect `area`.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = &Segment> {
        self.axis_aligned.near(area).chain(self.diagonal.near(area)).map(|(_, segment)| segment)
    }

    /// Returns whether `polyline` could be rerouted along the axis-aligned `shortcut`: no other
    /// edge occupies that lane, and no obstacle is within the `bundle_gap` tolerance of it. The
    /// end nodes of `polyline` and their groups are not obstacles.
    pub fn is_unobstructed(
        &self,
        context: &Context,
        polyline: &EdgePolyline,
        shortcut: Line,
    ) -> bool {
        let polylines = context.shared(EdgePolylines::new);
        let occupies_lane = |segment: &Segment| {
            find_axis(segment.geometry) == find_axis(shortcut)
                && polylines[segment.polyline_index].edge_index != polyline.edge_index
        };
        let is_obstacle = |item: &SceneItem| match (item.role, item.owner) {
            (Role::Route | Role::Arrow, _) => false,
            (Role::GroupBox, Some(ElementRef::Group(group))) => {
                !polyline.has_end_in(context.model, group)
            }
            (_, Some(ElementRef::Node(node))) => {
                !polyline.end_nodes.is_some_and(|nodes| nodes.contains(&node))
            }
            _ => true,
        };
        let lane = compute_segment_bounds(shortcut).inset(context.profile.lane_pitch / 2.0);
        let corridor = compute_segment_bounds(shortcut).inset(context.tolerances.bundle_gap);
        !self.axis_aligned.near(lane).any(|(_, segment)| occupies_lane(segment))
            && !context
                .ink()
                .near(corridor)
                .any(|(_, &index)| is_obstacle(&context.scene.items[index]))
    }
}

/// Two parallel axis-aligned segments that are closer than the `bundle_gap` tolerance.
#[non_exhaustive]
pub struct ParallelPair {
    /// Indices into [`EdgePolylines`], in ascending order.
    pub polyline_indices: [usize; 2],
    /// Whether the segments have opposite directions.
    pub is_antiparallel: bool,
    /// The perpendicular distance between the segments, in px.
    pub gap: f64,
    /// The length of their overlap along their axis, in px; negative if they do not overlap.
    pub length: f64,
    /// The rectangle between the segments.
    pub bounds: Rect,
}

/// Every [`ParallelPair`].
pub struct ParallelPairs(Vec<ParallelPair>);

impl ParallelPairs {
    /// Finds the pairs in [`Segments::axis_aligned`].
    pub fn new(context: &Context) -> Self {
        let segments = context.shared(Segments::new);
        let candidates = segments.axis_aligned.pairs(context.tolerances.bundle_gap - EPSILON);
        let pairs = candidates.filter_map(|[(first_bounds, first), (second_bounds, second)]| {
            let axis = find_axis(first.geometry)
                .filter(|&axis| find_axis(second.geometry) == Some(axis))?;
            let mut polyline_indices = [first.polyline_index, second.polyline_index];
            polyline_indices.sort_unstable();
            Some(ParallelPair {
                polyline_indices,
                is_antiparallel: !has_same_direction(first.geometry, second.geometry),
                gap: compute_axis_overlap(first_bounds, second_bounds, axis.cross()).abs(),
                length: compute_axis_overlap(first_bounds, second_bounds, axis),
                bounds: compute_gap_rect(first_bounds, second_bounds),
            })
        });
        Self(pairs.collect())
    }
}

impl Deref for ParallelPairs {
    type Target = [ParallelPair];

    fn deref(&self) -> &[ParallelPair] {
        &self.0
    }
}
