//! Rules for every diagram kind. They read the conventions of the kind from
//! [`Profile`](crate::Profile) and never test the kind itself.

pub(super) mod anchor_moved;
pub(super) mod arrowhead_overlap;
pub(super) mod avoidable_crossing;
pub(super) mod bad_coordinate;
pub(super) mod clipped;
pub(super) mod coincident_stations;
pub(super) mod degenerate_route;
pub(super) mod empty_box;
pub(super) mod empty_diagram;
pub(super) mod hanging_route;
pub(super) mod invalid_svg;
pub(super) mod label_hidden;
pub(super) mod label_on_border;
pub(super) mod label_overlap;
pub(super) mod label_strike;
pub(super) mod low_contrast;
pub(super) mod marker_cross;
pub(super) mod near_horizontal;
pub(super) mod node_overlap;
pub(super) mod port_off_boundary;
pub(super) mod render_error;
pub(super) mod route_through_section;
pub(super) mod section_gap;
pub(super) mod section_overlap;
pub(super) mod station_outside_section;
pub(super) mod text_overflow;
pub(super) mod waypoint_out_of_bounds;
