use railcheck_diagram::geometry::find_axis;
use railcheck_diagram::{FlowDirection, NodeKind};

use crate::analysis::EdgePolylines;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "station-as-elbow",
    layers: &[Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Metro, Need::Routes],
    summary: "A line turns onto the cross axis at a station's marker.",
    doc: "The marker hides the bend, and the lanes do not match the marker's orientation. A line \
          from a port on the cross axis, or from an off-track station, must turn before it reaches \
          the station. Hidden stations are exempt.",
    check,
    example: Example {
        draw: |builder, distance| {
            builder.metro().group("qc", (0.0, 20.0, 120.0, 80.0)).flow(FlowDirection::Right);
            builder.station("a", (40.0 - distance, 0.0)).station("b", (40.0, 50.0)).inside("qc");
            builder
                .edge("a", "b", [(40.0 - distance, 0.0), (40.0 - distance, 50.0), (40.0, 50.0)])
                .on("dna");
            builder.station("c", (95.0, 50.0)).inside("qc");
            builder.edge("b", "c", [(40.0, 50.0), (95.0, 50.0)]).on("dna")
        },
        defects: &[0.0, 9.9],
        near_misses: &[10.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let model = context.model;
    for polyline in context.shared(EdgePolylines::new).iter() {
        findings.extend(polyline.iter_stubs().filter_map(|stub| {
            let node = &model[stub.node];
            let group = node.group.filter(|_| node.kind != NodeKind::Hidden)?;
            let cross_axis = model[group].flow?.axis().cross();
            let distance = if find_axis(stub.segment) == Some(cross_axis) {
                0.0
            } else if find_axis(stub.next_segment?) == Some(cross_axis) {
                stub.segment.length()
            } else {
                return None;
            };
            (distance < context.tolerances.elbow).then(|| {
                let description =
                    format!("turns {distance:.1} px from the centre of `{}`", node.id);
                polyline
                    .build_finding(context, node.bounds, description)
                    .on(stub.node)
                    .amount(distance)
            })
        }));
    }
}
