//! Segment, rectangle and polygon predicates, and a spatial index. Lengths are in px.

mod clipping;
mod intersection;
mod parallel;
mod path;
mod polygon;
mod rect;
mod rtree;
mod segment;

pub use clipping::{clip_parameter_range, clip_segment, clip_segment_inclusive};
pub use intersection::{Intersection, find_crossing, intersect_segments};
pub use parallel::find_coincident_part;
pub(crate) use path::CURVE_TOLERANCE_PX;
pub use path::flatten_path;
pub use polygon::Polygon;
pub use rect::*;
pub use rtree::RTree;
pub use segment::*;
