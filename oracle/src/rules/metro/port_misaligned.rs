use kurbo::Line;
use railcheck_diagram::geometry::EPSILON;
use railcheck_diagram::{FlowDirection, PortRole};
use rustc_hash::FxHashMap;

use crate::analysis::{BoundaryCrossings, EdgePolylines, Segments};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "port-misaligned",
    layers: &[Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::Metro, Need::Routes],
    summary: "A port on the flow axis is not aligned with the only station that it connects to.",
    doc: "The line has a dogleg inside the section, although the straight path is unobstructed. \
          Exempt are ports on the cross axis, ports that connect to several stations, and \
          off-track stations.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.metro().group("qc", (-20.0, -20.0, 90.0, 45.0)).flow(FlowDirection::Right);
            builder.station("a", (0.0, 0.0)).inside("qc").station("b", (130.0, y));
            builder
                .edge("a", "b", [(0.0, 0.0), (35.0, 0.0), (55.0, y), (130.0, y)])
                .on("dna")
                .rounded(10.0)
        },
        defects: &[20.0, -2.1],
        near_misses: &[2.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let model = context.model;
    let (polylines, crossings) =
        (context.shared(EdgePolylines::new), context.shared(BoundaryCrossings::new));
    let downstream_crossings = crossings.iter().filter_map(|crossing| {
        let (polyline, flow) = (&polylines[crossing.polyline_index], model[crossing.group].flow?);
        let stub = polyline.iter_stubs().nth(usize::from(crossing.role == PortRole::Entry))?;
        let is_downstream =
            (crossing.direction - flow.end_side().outward_normal()).hypot() < EPSILON;
        is_downstream.then_some((crossing, polyline, flow.axis(), stub))
    });
    // The node that each port connects to; `None` if there are several.
    let mut unique_nodes = FxHashMap::default();
    for (crossing, _, _, stub) in downstream_crossings.clone() {
        let unique_node =
            unique_nodes.entry((crossing.group, crossing.role)).or_insert(Some(stub.node));
        unique_node.take_if(|node| *node != stub.node);
    }
    findings.extend(downstream_crossings.filter_map(|(crossing, polyline, axis, stub)| {
        let node = unique_nodes[&(crossing.group, crossing.role)]
            .filter(|&node| !model[node].off_track && !polyline.is_backward)?;
        let (endpoint, port) = (stub.segment.p0, crossing.position);
        let offset = (port - endpoint).get_coord(axis.cross()).abs();
        let aligned_port = axis.pack_point(port.get_coord(axis), endpoint.get_coord(axis.cross()));
        let is_avoidable = || {
            context.shared(Segments::new).is_unobstructed(
                context,
                polyline,
                Line::new(endpoint, aligned_port),
            )
        };
        (offset > context.tolerances.alignment && is_avoidable()).then(|| {
            let description =
                format!("is offset by {offset:.1} px between `{}` and its port", model[node].id);
            polyline
                .build_finding(context, Rect::from_points(endpoint, port), description)
                .on(node)
                .amount(offset)
        })
    }));
}
