use crate::analysis::edge_labels::iter_edge_labels;
use crate::analysis::{EdgePaths, describe_item};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "label-detached",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Graph, Need::Paths],
    summary: "A label is far from its edge.",
    doc: "A reader cannot tell which edge it describes. A distance over 30 px is a warning, and \
          over twice that, and over the \
          width of the label, an error. In a hand-drawn SVG it is always a warning.",
    check,
    example: Example {
        draw: |builder, distance| {
            builder.node("a", (0.0, 0.0, 40.0, 30.0)).node("b", (100.0, 0.0, 160.0, 30.0));
            builder.edge("a", "b", [(40.0, 15.0), (100.0, 15.0)]);
            builder.label("reads", (52.0, 15.0 + distance, 88.0, 27.0 + distance))
        },
        defects: &[65.0, 30.1],
        near_misses: &[29.9, 2.0],
    },
};

/// The multiple of the `label_distance` tolerance from which a distance is an error.
const ERROR_FACTOR: f64 = 2.0;

fn check(context: &Context, findings: &mut Findings) {
    let (paths, max_distance) = (context.shared(EdgePaths::new), context.tolerances.label_distance);
    findings.extend(iter_edge_labels(context).filter_map(|label| {
        let path = paths.find_by_edge(label.edge_index).filter(|path| !path.is_fragmented)?;
        let distance = label.measure_path_distance(context, path);
        (distance > max_distance && distance.is_finite()).then(|| {
            let description = format!(
                "is {distance:.0} px from {}, its label",
                describe_item(context, label.first_line)
            );
            let is_legible = distance <= (ERROR_FACTOR * max_distance).max(label.bounds.width())
                || context.profile.is_manual();
            path.build_finding(context, label.bounds, description)
                .amount(distance)
                .warning_if(is_legible)
        })
    }));
}
