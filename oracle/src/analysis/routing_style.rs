//! Whether each edge is expected to be orthogonal: as declared, or as nearly all edges show.

use itertools::Itertools;
use kurbo::Line;
use railcheck_diagram::Routing;
use railcheck_diagram::geometry::compute_segment_bounds;

use super::edge_paths::{EdgePath, EdgePaths};
use crate::context::Context;

/// The maximum deviation of a segment from its axis, in px: rounding to whole pixels.
const MAX_AXIS_DEVIATION_PX: f64 = 1.0;
/// The maximum length of a rounded or chamfered corner, or of a hop over another edge, in px.
pub(crate) const MAX_CORNER_LENGTH_PX: f64 = 32.0;
/// The minimum number of edges that follow a convention for each edge that does not.
pub(crate) const MIN_CONVENTION_RATIO: usize = 5;
/// The minimum number of orthogonal edges with a bend, since straight ones fit any style.
const MIN_BENT_EDGE_COUNT: usize = 2;

/// The routing style that the paths show.
pub(crate) struct RoutingStyle {
    is_orthogonal: bool,
}

impl RoutingStyle {
    pub(crate) fn new(context: &Context) -> Self {
        let paths = context.shared(EdgePaths::new);
        let orthogonal = paths.iter().filter(|path| is_orthogonal(path)).collect_vec();
        let bent_count = orthogonal.iter().filter(|path| path.segments.len() > 1).count();
        let other_count = paths.len() - orthogonal.len();
        Self {
            is_orthogonal: bent_count >= MIN_BENT_EDGE_COUNT
                && orthogonal.len() >= MIN_CONVENTION_RATIO * other_count,
        }
    }

    /// Returns whether `path` is expected to be orthogonal.
    pub(crate) fn expects_orthogonal(&self, context: &Context, path: &EdgePath) -> bool {
        let declared = context.model.edges[path.edge_index].routing;
        declared.map_or(self.is_orthogonal, |routing| routing == Routing::Orthogonal)
    }
}

/// Returns whether `segment` is horizontal or vertical, within rounding.
pub(crate) fn is_axis_aligned(segment: Line) -> bool {
    compute_segment_bounds(segment).size().min_side() <= MAX_AXIS_DEVIATION_PX
}

/// Returns whether `path` consists of axis-aligned segments and short corners between them.
pub(crate) fn is_orthogonal(path: &EdgePath) -> bool {
    let is_aligned =
        |&(segment, is_straight): &(Line, bool)| is_straight && is_axis_aligned(segment);
    let chunks = path.iter_from_end(0).chunk_by(is_aligned);
    let mut corners = chunks.into_iter().filter(|(is_aligned, _)| !is_aligned);
    path.iter_from_end(0).any(|segment| is_aligned(&segment))
        && corners.all(|(_, corner)| {
            corner.map(|(segment, _)| segment.length()).sum::<f64>() <= MAX_CORNER_LENGTH_PX
        })
}
