use kurbo::Line;
use railcheck_diagram::geometry::compute_segment_bounds;

use crate::analysis::EdgePolylines;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "lone-diagonal",
    layers: &[Layer::Route],
    severity: Severity::Warning,
    needs: &[Need::Metro, Need::Routes],
    summary: "An edge is a single diagonal, or a bypass has no axis-aligned segment at its apex.",
    doc: "Lines meet stations along an axis, and change track by a diagonal between two \
          axis-aligned segments. A single diagonal or a V shape is inconsistent with that.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.metro().station("a", (0.0, 0.0)).station("b", (90.0, y));
            builder.edge("a", "b", [(0.0, 0.0), (90.0, y)]).on("dna")
        },
        defects: &[40.0, 5.1],
        near_misses: &[5.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let is_diagonal = |segment: Line| {
        compute_segment_bounds(segment).size().min_side() > context.tolerances.diagonal
    };
    for polyline in context.shared(EdgePolylines::new).iter() {
        if matches!(polyline.segments[..], [segment] if is_diagonal(segment)) {
            findings.push(polyline.build_finding(
                context,
                polyline.bounds(),
                "is a single diagonal",
            ));
        }
        findings.extend(polyline.segments.array_windows().filter_map(|&[incoming, outgoing]| {
            let (before, after) = (incoming.p1 - incoming.p0, outgoing.p1 - outgoing.p0);
            let is_apex =
                (before.x > 0.0) != (after.x > 0.0) || (before.y > 0.0) != (after.y > 0.0);
            (is_diagonal(incoming) && is_diagonal(outgoing) && is_apex).then(|| {
                let bbox = compute_segment_bounds(incoming).union(compute_segment_bounds(outgoing));
                polyline.build_finding(context, bbox, "has no axis-aligned segment at its apex")
            })
        }));
    }
}
