use railcheck_diagram::geometry::{
    EPSILON, compute_max_protrusion, compute_segment_bounds, compute_unit_direction, find_axis,
    has_same_direction,
};

use crate::analysis::{BoundaryCrossings, EdgePolylines, Segments};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "needless-detour",
    layers: &[Layer::Route],
    severity: Severity::Warning,
    needs: &[Need::Metro, Need::Routes],
    summary: "A route deviates from the straight path between its aligned ends, although nothing \
              obstructs it.",
    doc: "Each bend makes the route harder to follow and suggests an obstacle. Exempt are routes \
          that avoid a station, text, box or another line, and routes that use a port on another \
          side.",
    check,
    example: Example {
        draw: |builder, offset| {
            builder.metro().station("a", (0.0, 0.0)).station("b", (140.0, 0.0));
            let points = [
                (0.0, 0.0),
                (25.0, 0.0),
                (50.0, offset),
                (90.0, offset),
                (115.0, 0.0),
                (140.0, 0.0),
            ];
            builder.edge("a", "b", points).on("dna").rounded(10.0)
        },
        defects: &[30.0, -10.1],
        near_misses: &[10.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let polylines = context.shared(EdgePolylines::new);
    let mut uses_other_side = vec![false; polylines.len()];
    for crossing in context.shared(BoundaryCrossings::new).iter() {
        let chord_direction = compute_unit_direction(polylines[crossing.polyline_index].chord());
        uses_other_side[crossing.polyline_index] |=
            (crossing.direction - chord_direction).hypot() > EPSILON;
    }
    findings.extend(polylines.iter().zip(uses_other_side).filter_map(
        |(polyline, uses_other_side)| {
            let chord = polyline.chord();
            let deviation =
                compute_max_protrusion(polyline.bounds(), compute_segment_bounds(chord));
            let mut end_segments =
                polyline.segments.first().into_iter().chain(polyline.segments.last());
            let has_aligned_ends = find_axis(chord).is_some()
                && end_segments.all(|&segment| has_same_direction(segment, chord));
            let is_detour =
                deviation > context.tolerances.detour && has_aligned_ends && !uses_other_side;
            (is_detour && context.shared(Segments::new).is_unobstructed(context, polyline, chord))
                .then(|| {
                    let description =
                        format!("deviates {deviation:.1} px from an unobstructed straight path");
                    polyline
                        .build_finding(context, polyline.bounds(), description)
                        .amount(deviation)
                })
        },
    ));
}
