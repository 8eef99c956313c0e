use crate::analysis::connectivity::{ConnectivityDiff, get_expected_model};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "edge-via-station",
    layers: &[Layer::Render],
    severity: Severity::Warning,
    needs: &[Need::Metro],
    summary: "An edge is drawn through a station of its own line that it should bypass.",
    doc: "The line appears to stop there, so the edge is not distinguishable. Hidden stations and \
          sections drawn as rails are exempt. If the SVG lists no edges, the rule reports a \
          station at which one stroke of a line ends and another continues.",
    check,
    example: Example {
        draw: |builder, y| {
            builder
                .metro()
                .station("a", (0.0, 0.0))
                .station("b", (70.0, 0.0))
                .station("c", (140.0, 0.0));
            builder.edge("a", "b", [(0.0, 0.0), (70.0, 0.0)]).on("rna");
            builder.edge("b", "c", [(70.0, 0.0), (140.0, 0.0)]).on("rna");
            let bypass =
                [(0.0, 0.0), (20.0, 0.0), (45.0, y), (95.0, y), (120.0, 0.0), (140.0, 0.0)];
            builder.edge("a", "c", bypass).on("rna")
        },
        defects: &[3.0, 0.0, 5.9],
        near_misses: &[6.1, 30.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (model, connectivity) =
        (get_expected_model(context), context.shared(ConnectivityDiff::new));
    findings.extend(connectivity.indirect.iter().map(|&(connection, intermediate)| {
        let [source, target, via] =
            [connection.from, connection.to, intermediate].map(|node| &model[node].id);
        let line = &model[connection.line].id;
        let message = format!("line `{line}` runs from `{source}` to `{target}` through `{via}`");
        Finding::new(model[intermediate].bounds, message).on(via).on(source).on(target).on(line)
    }));
    findings.extend(connectivity.overrun.iter().map(|&(node, line)| {
        let (node, line) = (&model[node], &model[line].id);
        let message = format!("a stroke of line `{line}` runs through `{}` with no stop", node.id);
        Finding::new(node.bounds, message).on(&node.id).on(line)
    }));
}
