use railcheck_diagram::geometry::{RTree, build_square};
use railcheck_diagram::{NodeId, NodeKind};

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "coincident-stations",
    layers: &[Layer::Layout],
    severity: Severity::Error,
    needs: &[],
    summary: "Two nodes have the same centre.",
    doc: "One hides the other, so the diagram appears to lack a node. Hidden nodes are exempt.",
    check,
    example: Example {
        draw: |builder, distance| {
            builder.station("trim", (0.0, 0.0)).station("sort", (0.6 * distance, 0.8 * distance))
        },
        defects: &[0.9],
        near_misses: &[1.1],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (model, tolerance) = (context.model, context.tolerances.same_place);
    let visible = model.nodes.iter().zip(0..).filter(|(node, _)| node.kind != NodeKind::Hidden);
    let centers =
        RTree::new(visible.map(|(node, index)| (build_square(node.center(), 0.0), NodeId(index))));
    findings.extend(centers.pairs(tolerance).filter_map(|[(_, &first_id), (_, &second_id)]| {
        let (first, second) = (&model[first_id], &model[second_id]);
        let distance = first.center().distance(second.center());
        (distance <= tolerance).then(|| {
            let message = format!("`{}` and `{}` are {distance:.1} px apart", first.id, second.id);
            Finding::new(first.bounds.union(second.bounds), message)
                .on(first_id)
                .on(second_id)
                .amount(distance)
        })
    }));
}
