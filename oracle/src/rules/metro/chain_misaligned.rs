use railcheck_diagram::{FlowDirection, NodeId, NodeKind};

use crate::analysis::{Adjacency, EdgePolylines};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "chain-misaligned",
    layers: &[Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::Metro, Need::Routes],
    summary: "Two consecutive stations of an unbranched chain are on different tracks.",
    doc: "The line changes track unnecessarily. The rule applies to plain stations of one line in \
          one section, where the first has no other successor and the second has no other \
          predecessor.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.metro().group("qc", (-20.0, -20.0, 120.0, 45.0)).flow(FlowDirection::Right);
            builder.station("a", (0.0, 0.0)).inside("qc").station("b", (100.0, y)).inside("qc");
            builder
                .edge("a", "b", [(0.0, 0.0), (40.0, 0.0), (60.0, y), (100.0, y)])
                .on("dna")
                .rounded(10.0)
        },
        defects: &[20.0, -2.1],
        near_misses: &[2.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let model = context.model;
    let (polylines, adjacency) =
        (context.shared(EdgePolylines::new), context.shared(Adjacency::new));
    let is_plain = |id: NodeId| {
        let node = &model[id];
        node.kind == NodeKind::Plain && node.lines.len() == 1 && !node.off_track
    };
    findings.extend(polylines.iter().filter(|polyline| !polyline.is_backward).filter_map(
        |polyline| {
            let [source, target] =
                polyline.end_nodes.filter(|nodes| nodes.iter().copied().all(is_plain))?;
            let flow = model[polyline.find_common_group(model)?].flow?;
            let offset = polyline.measure_end_offset(flow.axis().cross());
            let is_chain = adjacency.successors(source) == [target]
                && adjacency.predecessors(target) == [source];
            (is_chain && offset > context.tolerances.alignment).then(|| {
                let description = format!("changes track by {offset:.1} px");
                polyline.build_finding(context, polyline.bounds(), description).amount(offset)
            })
        },
    ));
}
