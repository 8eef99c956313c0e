use railcheck_diagram::geometry::compute_max_protrusion;

use crate::analysis::EdgePolylines;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "waypoint-out-of-bounds",
    layers: &[Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Routes],
    summary: "A route has a waypoint outside the canvas.",
    doc: "Part of the edge is clipped, so a reader cannot follow it.",
    check,
    example: Example {
        draw: |builder, y| {
            builder
                .canvas((0.0, 0.0, 140.0, 50.0))
                .station("a", (20.0, 30.0))
                .station("b", (120.0, 30.0));
            builder.edge("a", "b", [(20.0, 30.0), (50.0, y), (90.0, y), (120.0, 30.0)])
        },
        defects: &[-15.0, -0.6, 50.6],
        near_misses: &[-0.5, 50.5],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    findings.extend(context.shared(EdgePolylines::new).iter().filter_map(|polyline| {
        let bounds = polyline.bounds();
        let protrusion = compute_max_protrusion(bounds, context.diagram.canvas);
        (protrusion > context.tolerances.coordinate).then(|| {
            let description = format!("extends {protrusion:.1} px outside the canvas");
            polyline.build_finding(context, bounds, description).amount(protrusion)
        })
    }));
}
