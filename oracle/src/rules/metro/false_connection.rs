use crate::analysis::connectivity::ConnectivityDiff;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "false-connection",
    layers: &[Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Metro, Need::EdgeEnds],
    summary: "The strokes of a line form a smooth path between two stations that no edge of that \
              line connects.",
    doc: "Two edges that merge and then diverge imply connections that the map does not have. A \
          path cannot reverse at a fork or change strokes at a crossing. Sections drawn as rails \
          are exempt.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.metro().station("a", (0.0, 0.0)).station("b", (160.0, 0.0));
            builder.station("c", (0.0, 40.0)).station("d", (160.0, 40.0));
            builder.edge("a", "b", [(0.0, 0.0), (160.0, 0.0)]).on("rna");
            let points =
                [(0.0, 40.0), (25.0, 40.0), (55.0, y), (105.0, y), (135.0, 40.0), (160.0, 40.0)];
            builder.edge("c", "d", points).on("rna").rounded(10.0)
        },
        defects: &[0.0, 0.9],
        near_misses: &[1.1, 4.0, -20.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    findings.extend(context.shared(ConnectivityDiff::new).spurious.iter().map(
        |&(connection, bbox)| {
            connection.build_finding(context, bbox, |[line, source, target]| {
            format!(
                "line `{line}` appears to connect `{source}` and `{target}`, but has no such edge"
            )
        })
        },
    ));
}
