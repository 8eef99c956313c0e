//! The points where routes cross the boundaries of their end nodes' groups.

use std::ops::Deref;

use kurbo::{Point, Vec2};
use railcheck_diagram::geometry::{EPSILON, clip_segment, compute_unit_direction};
use railcheck_diagram::{GroupId, PortRole};

use super::polylines::EdgePolylines;
use crate::context::Context;

/// A point where a polyline crosses the boundary of its source's or its target's group.
#[non_exhaustive]
pub struct BoundaryCrossing {
    /// An index into [`EdgePolylines`].
    pub polyline_index: usize,
    /// The group whose boundary is crossed.
    pub group: GroupId,
    /// Whether the polyline enters or leaves `group`.
    pub role: PortRole,
    /// The intersection point.
    pub position: Point,
    /// The unit direction of the polyline at `position`.
    pub direction: Vec2,
}

/// For each polyline, the crossings of its source's group, then those of its target's group.
pub struct BoundaryCrossings(Vec<BoundaryCrossing>);

impl BoundaryCrossings {
    /// Clips each polyline to the innermost groups of its end nodes.
    pub fn new(context: &Context) -> Self {
        let model = context.model;
        let mut crossings = Vec::new();
        for (polyline_index, polyline) in context.shared(EdgePolylines::new).iter().enumerate() {
            let [source_group, target_group] =
                polyline.end_nodes.map_or([None; 2], |nodes| nodes.map(|node| model[node].group));
            let target_group = target_group.filter(|_| target_group != source_group);
            for group in source_group.into_iter().chain(target_group) {
                let Some(bounds) = model[group].bounds else { continue };
                // Shrunk so that a waypoint on the boundary counts as outside.
                let interior = bounds.inset(-EPSILON);
                for &segment in &polyline.segments {
                    let Some(clipped) = clip_segment(segment, interior) else { continue };
                    for (role, endpoint, position) in [
                        (PortRole::Entry, segment.p0, clipped.p0),
                        (PortRole::Exit, segment.p1, clipped.p1),
                    ] {
                        if !interior.contains(endpoint) {
                            let direction = compute_unit_direction(segment);
                            crossings.push(BoundaryCrossing {
                                polyline_index,
                                group,
                                role,
                                position,
                                direction,
                            });
                        }
                    }
                }
            }
        }
        Self(crossings)
    }
}

impl Deref for BoundaryCrossings {
    type Target = [BoundaryCrossing];

    fn deref(&self) -> &[BoundaryCrossing] {
        &self.0
    }
}
