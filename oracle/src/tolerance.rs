//! The configurable thresholds of the rules. Lengths are in px.

use railcheck_diagram::suggest::find_closest_name;

/// The name, default and meaning of one field of [`Tolerances`].
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Tolerance {
    /// The field's name.
    pub name: &'static str,
    /// The default value.
    pub default: f64,
    /// The quantity that it limits, and the reason for the default.
    pub doc: &'static str,
    /// The ids of the rules that use it.
    #[serde(skip)]
    pub rules: &'static [&'static str],
}

macro_rules! tolerances {
    ($($(#[doc = $doc:literal])+ $name:ident = $default:literal $(=> $($rule:literal)+)?;)+) => {
        /// The thresholds of the rules. Lengths are in px.
        ///
        /// ```
        /// let mut tolerances = railcheck_oracle::Tolerances::default();
        /// tolerances.set("section-overlap", 4.0)?;
        /// assert_eq!(tolerances.section_overlap, 4.0);
        /// # Ok::<(), railcheck_oracle::tolerance::ToleranceError>(())
        /// ```
        #[derive(Debug, Clone, PartialEq)]
        #[non_exhaustive]
        pub struct Tolerances {
            $($(#[doc = $doc])+ pub $name: f64,)+
        }

        impl Default for Tolerances {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl Tolerances {
            /// Every tolerance.
            pub const ALL: &[Tolerance] = &[$(Tolerance {
                name: stringify!($name),
                default: $default,
                doc: concat!($($doc),+).trim_ascii(),
                rules: &[$($($rule),+)?],
            },)+];

            fn find_field_mut(&mut self, name: &str) -> Option<&mut f64> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)+
                    _ => None,
                }
            }
        }
    };
}

tolerances! {
    // Scene items.

    /// The maximum overlap depth of two group boxes, whose outlines overlap where they touch.
    section_overlap = 1.0 => "section-gap" "section-overlap";
    /// The maximum depth of a stroke's edge in text or a marker: about the width of an outline.
    graze = 1.0 => "label-on-border" "label-strike" "marker-cross";
    /// The maximum length of a line inside glyph bounds, in em: less than their empty corners.
    strike_length = 0.25 => "label-on-border" "label-strike";
    /// The maximum effective opacity, from 0 to 1, at which a covered line counts as hidden.
    strike_visibility = 0.25 => "label-on-border" "label-strike";
    /// The maximum effective opacity, from 0 to 1, at which a line is too faint to impair text.
    faint_visibility = 0.65 => "label-on-border" "label-strike";
    /// The maximum length of a line through letters that is a warning, in em: about three glyphs.
    legible_strike_length = 1.5 => "label-on-border" "label-strike";
    /// The maximum width of overflowing or missing text that is a warning, in em: about one glyph.
    legible_overflow = 0.5 => "label-hidden" "label-on-border" "text-overflow";
    /// The maximum depth of an overlap or overflow of shapes that is a warning: it reads as contact.
    slight_overlap = 4.0 => "clipped" "marker-cross" "node-overlap";
    /// The maximum overlap depth of the bounding boxes of two texts, which glyphs do not fill.
    label_overlap = 1.0 => "label-overlap";
    /// The maximum depth of a text's bounding box in a marker.
    label_intrusion = 2.0 => "label-hidden" "label-overlap";
    /// The maximum overlap depth of two nodes: too small to be visible.
    node_overlap = 0.5 => "node-overlap";
    /// The maximum overflow of text from its container: about the width of an outline.
    text_overflow = 1.0 => "text-overflow";
    /// The maximum overflow of a scene item from the canvas, or of text from its clip: half
    /// the width of a hairline frame.
    clipped = 0.5 => "clipped" "text-overflow";
    /// The minimum contrast ratio of regular text, from WCAG.
    text_contrast = 4.5 => "low-contrast";
    /// The minimum contrast ratio of large text, lines and markers, from WCAG.
    graphic_contrast = 3.0 => "low-contrast";

    // Connectivity of the drawn lines.

    /// The minimum distance between the centres of two 3 px lines, at which one covers half the
    /// other.
    merged_gap = 1.5 => "backtrack" "lines-merged" "offset-collapse";
    /// The maximum length of an overlap of two lines: about the length in which they diverge at a
    /// corner.
    merged_length = 12.0 => "lines-merged";
    /// The length from which an overlap of two lines with separate lanes in the layout is reported.
    collapsed_length = 8.0 => "offset-collapse";
    /// The minimum distance in the layout at which two 3 px lines count as having separate lanes.
    planned_gap = 3.5 => "offset-collapse";
    /// The maximum gap at which a stroke connects to a marker or to another stroke of its line.
    strokes_touch = 1.0 => "edge-via-station" "false-connection" "missing-edge";
    /// The maximum length of a gap in a line that no stroke crosses, for the gap to count as a
    /// bridge.
    bridge_gap = 14.0 => "edge-via-station" "false-connection" "missing-edge";
    /// The maximum distance from a station's position to its marker.
    marker_place = 1.0 => "missing-station";

    // Style limits.

    /// The maximum number of bends of one edge: enough to route around an obstacle.
    max_bends = 4.0 => "too-many-bends";
    /// The number of crossings that any diagram may have.
    max_crossings = 2.0 => "too-many-crossings";
    /// The number of crossings that a diagram may have for each edge, if that allows more.
    max_crossings_per_edge = 0.25 => "too-many-crossings";
    /// The minimum gap between two nodes that face each other: space for an arrowhead and a stroke.
    min_node_spacing = 30.0 => "node-spacing";
    /// The minimum distance from a node to a group that it is not in.
    min_group_clearance = 30.0 => "group-clearance";
    /// The minimum fraction of a group's area that its members cover.
    min_group_fill = 0.5 => "group-proportions";
    /// The maximum ratio of a group's longer side to its shorter side.
    max_group_aspect_ratio = 3.0 => "group-proportions";
    /// The minimum distance between the ends of two edges at one node.
    min_attachment_spacing = 3.0 => "shared-attachment";
    /// The minimum distance from the end of an edge to a corner, as a fraction of the side.
    min_corner_fraction = 0.15 => "corner-attachment";
    /// The minimum offset between the centres of connected nodes that looks intended.
    min_alignment_offset = 10.0 => "near-alignment";
    /// The minimum font size, after transforms.
    min_font_size = 12.0 => "small-text";
    /// The minimum ratio of width to height.
    min_aspect_ratio = 0.4 => "extreme-aspect-ratio";
    /// The maximum ratio of width to height.
    max_aspect_ratio = 3.0 => "extreme-aspect-ratio";

    // Layouts and routes.

    /// The maximum difference at which two coordinates count as equal: too small to be visible.
    coordinate = 0.5 => "anchor-moved" "backtrack" "bundle-order-flip" "corner-not-concentric"
        "hanging-route" "near-horizontal" "same-line-doubled" "section-padding"
        "waypoint-out-of-bounds";
    /// The maximum distance of a coordinate from the origin in a small diagram.
    page_range = 10_000.0 => "bad-coordinate";
    /// The amount that each node or edge adds to `page-range`: more than any of them needs.
    page_range_per_element = 500.0 => "bad-coordinate";
    /// The maximum distance from the end of a route to its node: the length of an arrowhead.
    route_end = 20.0 => "hanging-route";
    /// The maximum amount by which the gap at an edge's end exceeds the diagram's usual gap.
    endpoint_gap = 4.0 => "hanging-route";
    /// The maximum depth of an edge in its own node: the tip of an arrowhead on a thick outline.
    endpoint_depth = 4.0 => "edge-through-own-node" "endpoint-inside-node";
    /// The minimum distance at which two parallel edges read as separate.
    edge_gap = 3.0 => "route-clearance";
    /// The minimum distance at which an edge reads as separate from a parallel outline.
    border_gap = 2.0 => "route-clearance";
    /// The maximum length for which an edge may follow an outline.
    border_length = 12.0 => "route-clearance";
    /// The minimum offset between two parallel segments of an edge that looks intended.
    jog = 4.0 => "short-segment";
    /// The minimum length of the last segment of an edge whose arrowhead is not in the layout.
    terminal_length = 5.0 => "short-segment";
    /// The maximum distance from a label to its edge: about two lines of text.
    label_distance = 30.0 => "label-detached";
    /// The maximum gap between two strokes of a line, which round caps cover.
    seam = 1.0 => "backtrack" "seam-gap";
    /// The minimum length of a segment whose deviation from its axis is noticeable.
    drift_length = 10.0 => "near-horizontal";
    /// The maximum slope, as a ratio, at which a segment looks as if it should be axis-aligned.
    drift_slope = 0.1 => "near-horizontal";
    /// The required angle of diagonals from the horizontal, in degrees: 45 for an octilinear
    /// engine, 0 for any.
    slant_angle = 0.0 => "near-horizontal";
    /// The extent on both axes above which a segment counts as diagonal.
    diagonal = 5.0 => "lone-diagonal";
    /// The radius below which a corner is an error: the width of a stroke.
    sharp_radius = 3.0 => "sharp-corner";
    /// The radius below which a corner is a warning: half the default radius.
    tight_radius = 5.0 => "sharp-corner";
    /// The maximum distance between the arc centres of adjacent lanes: the space between their
    /// strokes.
    concentric = 1.0 => "corner-not-concentric";
    /// The minimum distance at which two parallel segments read as separate bundles.
    bundle_gap = 12.0 => "bundle-order-flip" "needless-detour" "port-misaligned" "route-clearance"
        "same-line-doubled";
    /// The length above which two close parallel segments read as one bundle.
    side_by_side = 40.0 => "route-clearance" "same-line-doubled";
    /// The maximum distance that a line may run against the flow: one corner radius.
    wrong_way = 10.0 => "backtrack" "entry-past-start";
    /// The maximum deviation from an unobstructed straight path: enough to change lane, but not
    /// track.
    detour = 10.0 => "needless-detour";
    /// The distance below which a segment merges visually with the side of a section.
    box_contact = 5.0 => "route-clearance";
    /// The minimum clearance between a segment and the side of a section.
    box_clearance = 11.0 => "route-clearance";
    /// The maximum depth of a route in a foreign group's box: the width of the outlines.
    box_entry = 2.0 => "route-through-section";
    /// The maximum protrusion of a marker from its group's box: the marker's radius.
    outside_section = 5.0 => "node-in-foreign-group" "section-padding" "station-outside-section";
    /// The maximum distance at which two centres count as coincident.
    same_place = 1.0 => "coincident-stations" "grid-drift" "unbalanced";
    /// The maximum distance from a port to its side of the group.
    port_offset = 5.0 => "port-off-boundary";
    /// The minimum distance from a port to a rounded corner of its section.
    port_corner = 10.0 => "port-off-boundary";
    /// The maximum distance from a route's boundary crossing to a port: half a wide bundle.
    port_reach = 24.0 => "route-misses-port";
    /// The minimum distance at which two group boxes read as separate.
    section_gap = 5.0 => "section-gap";
    /// The minimum padding between a marker and the boundary of its section.
    least_padding = 8.0 => "section-padding";
    /// The maximum unused space at the top or bottom of a section: more than two tracks.
    most_padding = 100.0 => "section-padding";
    /// The distance from a node's centre within which its marker hides a bend or a crossing.
    elbow = 10.0 => "avoidable-crossing" "station-as-elbow";
    /// The maximum offset on the cross axis at which two points share a track.
    alignment = 2.0 => "chain-misaligned" "port-misaligned";
    /// The maximum offset of a trunk between adjacent sections: about one lane.
    trunk_step = 5.0 => "grid-drift";
    /// The maximum offset of a section's only column from its centre.
    centering = 10.0 => "unbalanced";
    /// The minimum distance from an off-track station to its anchor's track: two markers and a gap.
    off_track = 15.0 => "off-track-misplaced";
}

/// An error from [`Tolerances::set`].
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ToleranceError {
    /// No tolerance has this name.
    #[error("unknown tolerance `{name}`; did you mean `{closest}`?")]
    Unknown {
        /// The requested name.
        name: String,
        /// The most similar name that exists.
        closest: String,
    },
    /// The value is negative or not finite.
    #[error("a tolerance must be a finite number of at least 0, not {0}")]
    Value(f64),
}

impl Tolerances {
    /// Sets the tolerance called `name`, in kebab or snake case.
    ///
    /// # Errors
    /// The name is unknown, or the value is negative or not finite.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), ToleranceError> {
        let key = name.replace('-', "_");
        let field = self.find_field_mut(&key).ok_or_else(|| ToleranceError::Unknown {
            name: name.to_owned(),
            closest: find_closest_name(&key, Self::ALL.iter().map(|tolerance| tolerance.name))
                .replace('_', "-"),
        })?;
        if !(value.is_finite() && value >= 0.0) {
            return Err(ToleranceError::Value(value));
        }
        *field = value;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejects_unknown_names_and_invalid_values() {
        let set_tolerance =
            |name, value| Tolerances::default().set(name, value).map_err(|error| error.to_string());
        assert_eq!(set_tolerance("section_overlap", 0.0), Ok(()));
        assert_eq!(
            set_tolerance("sectoin-overlap", 1.0).unwrap_err(),
            "unknown tolerance `sectoin-overlap`; did you mean `section-overlap`?"
        );
        for value in [-0.1, f64::NAN, f64::INFINITY] {
            assert!(set_tolerance("coordinate", value).unwrap_err().contains("at least 0"));
        }
    }
}
