//! The rule registry, which the runner, the CLI and the rule documentation all read.

mod general;
mod metro;
mod prelude;
mod style;
#[cfg(test)]
mod tests;

/// Every built-in rule, in execution order.
pub static RULES: &[crate::Rule] = &[
    // Guards.
    general::bad_coordinate::RULE,
    general::empty_box::RULE,
    general::anchor_moved::RULE,
    metro::broken_port_chain::RULE,
    metro::ambiguous_flow::RULE,
    // Routes.
    general::degenerate_route::RULE,
    general::hanging_route::RULE,
    general::endpoint_inside_node::RULE,
    general::edge_through_own_node::RULE,
    general::port_direction::RULE,
    general::non_orthogonal_segment::RULE,
    general::short_segment::RULE,
    metro::seam_gap::RULE,
    general::near_horizontal::RULE,
    metro::lone_diagonal::RULE,
    metro::sharp_corner::RULE,
    metro::corner_not_concentric::RULE,
    metro::bundle_order_flip::RULE,
    metro::bundle_hole::RULE,
    metro::same_line_doubled::RULE,
    general::backtrack::RULE,
    metro::needless_detour::RULE,
    general::route_clearance::RULE,
    // Layouts.
    general::station_outside_section::RULE,
    general::node_in_foreign_group::RULE,
    general::edge_against_flow::RULE,
    general::coincident_stations::RULE,
    general::port_off_boundary::RULE,
    general::section_gap::RULE,
    metro::section_padding::RULE,
    metro::station_as_elbow::RULE,
    metro::entry_past_start::RULE,
    general::route_through_section::RULE,
    metro::route_misses_port::RULE,
    general::avoidable_crossing::RULE,
    metro::chain_misaligned::RULE,
    metro::port_misaligned::RULE,
    metro::grid_drift::RULE,
    metro::unbalanced::RULE,
    metro::off_track_misplaced::RULE,
    general::waypoint_out_of_bounds::RULE,
    // Broken output.
    general::invalid_svg::RULE,
    general::render_error::RULE,
    general::empty_diagram::RULE,
    // Scene items.
    general::label_strike::RULE,
    general::marker_cross::RULE,
    general::label_overlap::RULE,
    general::label_hidden::RULE,
    general::label_on_border::RULE,
    general::arrowhead_overlap::RULE,
    general::node_overlap::RULE,
    general::text_overflow::RULE,
    general::clipped::RULE,
    general::low_contrast::RULE,
    general::section_overlap::RULE,
    general::label_detached::RULE,
    general::label_ambiguous::RULE,
    // Connectivity of the drawn lines.
    general::missing_station::RULE,
    general::missing_edge::RULE,
    metro::false_connection::RULE,
    metro::edge_via_station::RULE,
    metro::offset_collapse::RULE,
    general::lines_merged::RULE,
    // Style limits, which are off by default.
    style::too_many_bends::RULE,
    style::too_many_crossings::RULE,
    style::node_spacing::RULE,
    style::corner_attachment::RULE,
    style::group_clearance::RULE,
    style::group_proportions::RULE,
    style::near_alignment::RULE,
    style::shared_attachment::RULE,
    style::small_text::RULE,
    style::extreme_aspect_ratio::RULE,
];
