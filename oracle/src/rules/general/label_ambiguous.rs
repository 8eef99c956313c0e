use railcheck_diagram::geometry::compute_segment_distance;

use crate::analysis::edge_labels::iter_edge_labels;
use crate::analysis::path_overlaps::PathSegments;
use crate::analysis::{EdgePaths, describe_item};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "label-ambiguous",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::Graph, Need::Paths],
    summary: "A label is on two edges, or is on another edge and not at its own.",
    doc: "A reader cannot tell which edge it describes. Another edge must pass through the \
          label's box, about as near to its centre as the label's own edge or nearer.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.node("a", (0.0, 0.0, 40.0, 30.0)).node("b", (100.0, 0.0, 160.0, 30.0));
            builder
                .node("c", (x - 10.0, -50.0, x + 10.0, -30.0))
                .node("d", (x - 10.0, 60.0, x + 10.0, 80.0));
            builder.edge("c", "d", [(x, -30.0), (x, 60.0)]);
            builder
                .edge("a", "b", [(40.0, 15.0), (100.0, 15.0)])
                .label("reads", (52.0, 9.0, 88.0, 21.0))
        },
        defects: &[70.0, 73.9],
        near_misses: &[74.1, 95.0],
    },
};

/// The amount by which another edge may be farther from a label's centre than its own edge, and
/// still appear to be its edge, in px.
const MAX_DISTANCE_DIFFERENCE_PX: f64 = 4.0;

fn check(context: &Context, findings: &mut Findings) {
    let paths = context.shared(EdgePaths::new);
    findings.extend(iter_edge_labels(context).filter_map(|label| {
        let (path, center) = (paths.find_by_edge(label.edge_index)?, label.bounds.center());
        context.consume_budget(path.segments.len()).then_some(())?;
        let segments = context.shared(PathSegments::new);
        let crossing = context.charge_lookups(segments.0.near(label.bounds)).filter(
            |&(_, &(index, segment, _))| {
                paths[index].edge_index != label.edge_index
                    && label.measure_segment_distance(segment) <= 0.0
            },
        );
        let distances = crossing
            .map(|(_, &(index, segment, _))| (compute_segment_distance(segment, center), index));
        let (distance, index) = distances.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
        (distance < path.measure_distance(center) + MAX_DISTANCE_DIFFERENCE_PX).then(|| {
            let (text, other) = (describe_item(context, label.first_line), paths[index].element());
            let description = format!(
                "has {text} as its label, which is on edge `{}`",
                context.name(other.clone())
            );
            path.build_finding(context, label.bounds, description).on(other)
        })
    }));
}
