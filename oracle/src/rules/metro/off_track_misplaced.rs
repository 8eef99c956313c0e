use std::collections::BTreeMap;

use railcheck_diagram::FlowDirection;

use crate::analysis::{Adjacency, EdgePolylines};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "off-track-misplaced",
    layers: &[Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::Metro, Need::Routes],
    summary: "An off-track station is too close to the track of its anchor.",
    doc: "The map declares an input or output beside the trunk, but it looks like a step on the \
          trunk. The anchor is the station's only neighbour, in the same section.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.metro().group("qc", (-20.0, -35.0, 120.0, 20.0)).flow(FlowDirection::Right);
            builder
                .station("index", (0.0, y))
                .inside("qc")
                .station("map", (100.0, 0.0))
                .inside("qc");
            builder
                .edge("index", "map", [(0.0, y), (45.0, y), (55.0, 0.0), (100.0, 0.0)])
                .on("dna");
            builder.edit(|diagram| diagram.model.nodes[0].off_track = true)
        },
        defects: &[-5.0, -14.9],
        near_misses: &[-15.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let model = context.model;
    let (polylines, adjacency) =
        (context.shared(EdgePolylines::new), context.shared(Adjacency::new));
    let mut max_offsets = BTreeMap::new();
    for polyline in polylines.iter() {
        let Some([source, target]) = polyline.end_nodes else { continue };
        let Some(flow) = polyline.find_common_group(model).and_then(|group| model[group].flow)
        else {
            continue;
        };
        for (node, anchor) in [(source, target), (target, source)] {
            let degree = adjacency.successors(node).len() + adjacency.predecessors(node).len();
            if model[node].off_track && degree == 1 && !model[anchor].off_track {
                let max_offset = max_offsets.entry((node, anchor)).or_insert(0.0);
                *max_offset = polyline.measure_end_offset(flow.axis().cross()).max(*max_offset);
            }
        }
    }
    let too_close =
        max_offsets.into_iter().filter(|&(_, offset)| offset < context.tolerances.off_track);
    findings.extend(too_close.map(|((node, anchor), offset)| {
        let message = format!(
            "`{}` is only {offset:.1} px from the track of `{}`",
            model[node].id, model[anchor].id
        );
        Finding::new(model[node].bounds, message).on(node).on(anchor).amount(offset)
    }));
}
