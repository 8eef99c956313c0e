use railcheck_diagram::geometry::build_square;
use railcheck_diagram::{PortRole, Side};
use rustc_hash::FxHashSet;

use crate::analysis::{BoundaryCrossings, EdgePolylines};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "broken-port-chain",
    layers: &[Layer::Guard],
    severity: Severity::Error,
    needs: &[Need::Metro, Need::Routes],
    summary: "An edge leaves a section that has no exit port, or enters one that has no entry \
              port.",
    doc: "An edge between sections passes its source, an exit port, an entry port and its target. \
          Without the port, no space is reserved where it crosses the boundary. A layout with no \
          ports is exempt.",
    check,
    example: Example {
        draw: |builder, entry_count| {
            builder
                .metro()
                .group("qc", (0.0, 0.0, 60.0, 60.0))
                .group("map", (100.0, 0.0, 160.0, 60.0));
            builder
                .station("a", (30.0, 30.0))
                .inside("qc")
                .station("b", (130.0, 30.0))
                .inside("map");
            builder.edge("a", "b", [(30.0, 30.0), (130.0, 30.0)]).on("dna");
            builder.port("qc", Side::Right, PortRole::Exit, (60.0, 30.0));
            let role = if entry_count > 0.0 { PortRole::Entry } else { PortRole::Exit };
            builder.port("map", Side::Left, role, (100.0, 30.0))
        },
        defects: &[0.0],
        near_misses: &[1.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let ports: FxHashSet<_> =
        context.model.ports.iter().map(|port| (port.group, port.role)).collect();
    if ports.is_empty() {
        return;
    }
    let (polylines, crossings) =
        (context.shared(EdgePolylines::new), context.shared(BoundaryCrossings::new));
    let without_port =
        crossings.iter().filter(|crossing| !ports.contains(&(crossing.group, crossing.role)));
    findings.extend(without_port.map(|crossing| {
        let (verb, role) = match crossing.role {
            PortRole::Entry => ("enters", "entry"),
            PortRole::Exit => ("leaves", "exit"),
        };
        let description =
            format!("{verb} `{}`, which has no {role} port", context.name(crossing.group));
        let bbox = build_square(crossing.position, 0.0);
        polylines[crossing.polyline_index]
            .build_finding(context, bbox, description)
            .on(crossing.group)
    }));
}
