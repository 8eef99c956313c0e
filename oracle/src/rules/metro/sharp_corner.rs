use railcheck_diagram::NodeKind;
use railcheck_diagram::geometry::build_square;

use crate::analysis::{Corners, EdgePolylines};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "sharp-corner",
    layers: &[Layer::Route],
    severity: Severity::Error,
    needs: &[Need::Metro, Need::Routes],
    summary: "A right-angle bend has too small a radius.",
    doc: "A line is harder to follow through a sharp bend. The rule measures the drawn radius, \
          after short segments have reduced it. Under 3 px is an error, and under 5 px a warning. \
          A bend under a marker is exempt.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.metro().station("a", (0.0, 0.0)).station("b", (100.0, y));
            builder
                .edge("a", "b", [(0.0, 0.0), (50.0, 0.0), (50.0, y), (100.0, y)])
                .on("dna")
                .rounded(10.0)
        },
        defects: &[5.9, 6.1, 9.9],
        near_misses: &[10.1],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (polylines, tolerances) = (context.shared(EdgePolylines::new), context.tolerances);
    let is_under_marker = |site| {
        context.nodes().near(site).any(|(_, &node)| context.model[node].kind != NodeKind::Hidden)
    };
    findings.extend(context.shared(Corners::new).iter().filter_map(|(site, corner)| {
        let radius = corner.radius;
        let is_sharp = radius < tolerances.sharp_radius;
        ((is_sharp || radius < tolerances.tight_radius) && !is_under_marker(site)).then(|| {
            let description = format!("turns with a radius of {radius:.1} px");
            let bbox = build_square(corner.vertex(), radius);
            let finding = polylines[corner.polyline_index]
                .build_finding(context, bbox, description)
                .amount(radius);
            if is_sharp { finding } else { finding.warning() }
        })
    }));
}
