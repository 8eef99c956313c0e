use railcheck_diagram::geometry::{RTree, build_square, compute_rect_distance};
use railcheck_diagram::{PortRole, Side};

use crate::analysis::{BoundaryCrossings, EdgePolylines};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "route-misses-port",
    layers: &[Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Metro, Need::Routes],
    summary: "A route crosses its section's boundary away from any port.",
    doc: "No space is reserved where it enters or leaves. Entering at an exit port, or leaving at \
          an entry port, also counts. A layout with no ports is exempt.",
    check,
    example: Example {
        draw: |builder, offset| {
            builder
                .metro()
                .group("qc", (0.0, 0.0, 80.0, 80.0))
                .station("a", (30.0, 20.0))
                .inside("qc");
            builder
                .station("b", (130.0, 20.0))
                .edge("a", "b", [(30.0, 20.0), (130.0, 20.0)])
                .on("dna");
            builder.port("qc", Side::Right, PortRole::Exit, (80.0, 20.0 + offset))
        },
        defects: &[40.0, 24.1],
        near_misses: &[23.9],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    if context.model.ports.is_empty() {
        return;
    }
    let (polylines, max_distance) =
        (context.shared(EdgePolylines::new), context.tolerances.port_reach);
    let ports =
        RTree::new(context.model.ports.iter().map(|port| (port.bounds, (port.group, port.role))));
    findings.extend(context.shared(BoundaryCrossings::new).iter().filter_map(|crossing| {
        let site = build_square(crossing.position, 0.0);
        let has_port = ports.near(site.inset(max_distance)).any(|(bounds, &port)| {
            port == (crossing.group, crossing.role)
                && compute_rect_distance(bounds, site) <= max_distance
        });
        (!has_port).then(|| {
            let name = context.name(crossing.group);
            let description = format!("crosses the boundary of `{name}` away from its ports");
            polylines[crossing.polyline_index]
                .build_finding(context, site, description)
                .on(crossing.group)
        })
    }));
}
