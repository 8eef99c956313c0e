use railcheck_diagram::geometry::{build_square, compute_unit_direction};

use crate::analysis::{Corner, Corners, EdgePolylines};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "corner-not-concentric",
    layers: &[Layer::Route],
    severity: Severity::Error,
    needs: &[Need::Metro, Need::Routes],
    summary: "The corner arcs of adjacent lanes have different centres.",
    doc: "The lane spacing varies through the bend. Two edges of one line that share a corner must \
          also share its radius. Lines that diverge at the corner are exempt.",
    check,
    example: Example {
        draw: |builder, radius| {
            builder.metro().station("a", (0.0, 2.0)).station("b", (62.0, 60.0));
            builder.edge("a", "b", [(0.0, 4.0), (60.0, 4.0), (60.0, 60.0)]).on("dna").rounded(10.0);
            builder
                .edge("a", "b", [(0.0, 0.0), (64.0, 0.0), (64.0, 60.0)])
                .on("rna")
                .rounded(radius)
        },
        defects: &[4.0, 13.2, 14.8],
        near_misses: &[14.0, 13.3, 14.7],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (polylines, corners) = (context.shared(EdgePolylines::new), context.shared(Corners::new));
    findings.extend(corners.find_bundled_pairs(context).filter_map(
        |([first, second], [offset_before, offset_after])| {
            let distance = compute_arc_center(&first).distance(compute_arc_center(&second));
            // `bundle-order-flip` reports a lane swap. For coincident corners, the signs are noise.
            let is_lane_swap = offset_before * offset_after < 0.0
                && offset_before.abs() > context.tolerances.coordinate;
            (!is_lane_swap && distance > context.tolerances.concentric).then(|| {
                let other = &polylines[second.polyline_index];
                let other_name = context.name(other.element());
                let description =
                    format!("and `{other_name}` have arc centres {distance:.1} px apart");
                let bbox = build_square(first.vertex(), first.radius.max(second.radius));
                polylines[first.polyline_index]
                    .build_finding(context, bbox, description)
                    .on(other.element())
                    .amount(distance)
            })
        },
    ));
}

fn compute_arc_center(corner: &Corner) -> Point {
    corner.vertex()
        + (compute_unit_direction(corner.outgoing) - compute_unit_direction(corner.incoming))
            * corner.radius
}
