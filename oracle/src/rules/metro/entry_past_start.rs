use std::cell::LazyCell;

use itertools::Itertools;
use railcheck_diagram::FlowDirection;

use crate::analysis::EdgePolylines;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "entry-past-start",
    layers: &[Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Metro, Need::Routes],
    summary: "A line enters a section downstream of its target and runs back to it.",
    doc: "It passes other stations against the flow, so they appear to precede the target. \
          Backward edges and sections with one station are exempt.",
    check,
    example: Example {
        draw: |builder, overshoot| {
            builder.metro().group("qc", (0.0, 20.0, 130.0, 90.0)).flow(FlowDirection::Right);
            builder.station("a", (40.0 + overshoot, 0.0)).station("b", (40.0, 65.0)).inside("qc");
            builder
                .edge("a", "b", [(40.0 + overshoot, 0.0), (40.0 + overshoot, 35.0), (40.0, 65.0)])
                .on("dna");
            builder.station("c", (100.0, 65.0)).inside("qc");
            builder.edge("b", "c", [(40.0, 65.0), (100.0, 65.0)]).on("dna")
        },
        defects: &[70.0, 10.1],
        near_misses: &[10.0, -20.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (model, polylines) = (context.model, context.shared(EdgePolylines::new));
    let node_counts = LazyCell::new(|| model.nodes.iter().map(|node| node.group).counts());
    findings.extend(polylines.iter().filter(|polyline| !polyline.is_backward).filter_map(
        |polyline| {
            let [source_group, target_group] = polyline.end_nodes?.map(|node| model[node].group);
            let group = target_group.filter(|_| source_group != target_group)?;
            let (distance, bbox) =
                polyline.measure_backward_distance(model[group].flow?, model[group].bounds?);
            (distance > context.tolerances.wrong_way && node_counts[&target_group] > 1).then(|| {
                let description = format!(
                    "enters `{}` and runs {distance:.1} px against its flow",
                    model[group].id
                );
                polyline.build_finding(context, bbox, description).on(group).amount(distance)
            })
        },
    ));
}
