use railcheck_diagram::geometry::{
    compute_segment_bounds, find_axis, has_same_direction, is_perpendicular,
};

use crate::analysis::{EdgePolyline, EdgePolylines};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "near-horizontal",
    layers: &[Layer::Route],
    severity: Severity::Warning,
    needs: &[Need::Routes],
    summary: "A segment deviates slightly from horizontal or vertical, or from the required \
              diagonal angle.",
    doc: "A slope of 1 in 10 or less looks unintended. A steep track change between two parallel \
          segments is exempt. Except in a metro map, only routes with a right angle are checked, \
          because straight and curved edges may have any slope. If the tolerance `slant-angle` is \
          set, every diagonal must have that angle.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.metro().station("a", (0.0, 0.0)).station("b", (100.0, y));
            builder.edge("a", "b", [(0.0, 0.0), (100.0, y)]).on("dna")
        },
        defects: &[5.0, 0.6, 10.0],
        near_misses: &[0.5, 10.1],
    },
};

/// The allowed deviation from the `slant_angle` tolerance, in degrees.
const MAX_ANGLE_ERROR_DEGREES: f64 = 1.0;

fn check(context: &Context, findings: &mut Findings) {
    let (tolerances, polylines) = (context.tolerances, context.shared(EdgePolylines::new));
    let expected_angle = tolerances.slant_angle;
    for polyline in polylines
        .iter()
        .filter(|polyline| !context.profile.allows_any_slope || has_right_angle(polyline))
    {
        findings.extend(polyline.segments.iter().enumerate().filter_map(|(index, &segment)| {
            let size = compute_segment_bounds(segment).size();
            let (deviation, extent) = (size.min_side(), size.max_side());
            if deviation <= tolerances.coordinate || extent < tolerances.drift_length {
                return None;
            }
            let angle = size.height.atan2(size.width).to_degrees();
            let description = if deviation <= extent * tolerances.drift_slope
                && !is_track_change(polyline, index, extent)
            {
                format!("deviates {deviation:.1} px from its axis over {extent:.0} px")
            } else if expected_angle > 0.0
                && (angle - expected_angle).abs() > MAX_ANGLE_ERROR_DEGREES
            {
                format!("has a diagonal at {angle:.0}°, expected {expected_angle}°")
            } else {
                return None;
            };
            Some(
                polyline
                    .build_finding(context, compute_segment_bounds(segment), description)
                    .amount(deviation),
            )
        }));
    }
}

pub(super) fn has_right_angle(polyline: &EdgePolyline) -> bool {
    polyline.segments.array_windows().any(|&[incoming, outgoing]| {
        find_axis(incoming).is_some() && is_perpendicular(incoming, outgoing)
    })
}

/// Returns whether the segment at `index` joins two axis-aligned segments of equal direction, and
/// its longer `extent` is perpendicular to them.
fn is_track_change(polyline: &EdgePolyline, index: usize, extent: f64) -> bool {
    let Some(&[previous, segment, next, ..]) = polyline.segments.get(index.wrapping_sub(1)..)
    else {
        return false;
    };
    has_same_direction(previous, next)
        && find_axis(previous)
            .is_some_and(|axis| compute_segment_bounds(segment).size().get_coord(axis) < extent)
}
