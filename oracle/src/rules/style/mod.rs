//! Style limits. They measure preferences and not defects, so each is off by default.

pub(super) mod corner_attachment;
pub(super) mod extreme_aspect_ratio;
pub(super) mod group_clearance;
pub(super) mod group_proportions;
pub(super) mod near_alignment;
pub(super) mod node_spacing;
pub(super) mod shared_attachment;
pub(super) mod small_text;
pub(super) mod too_many_bends;
pub(super) mod too_many_crossings;
