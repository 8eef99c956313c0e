use railcheck_diagram::FlowDirection;

use crate::analysis::EdgePaths;
use crate::analysis::path_overlaps::PathOverlaps;
use crate::rules::metro;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "backtrack",
    layers: &[Layer::Route, Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Paths],
    summary: "An edge retraces itself, or a metro line runs against the flow of its source's \
              section.",
    doc: "A reader cannot determine the direction, and the retraced part looks like a branch \
          that leads nowhere. A loop may return along its own stub. A backward edge of a metro \
          map may run against the flow on a separate track.",
    check,
    example: Example {
        draw: |builder, distance| {
            builder.metro().group("qc", (-20.0, -20.0, 130.0, 50.0)).flow(FlowDirection::Right);
            builder.station("a", (0.0, 0.0)).inside("qc").station("b", (110.0, 30.0)).inside("qc");
            let points = [(0.0, 0.0), (75.0, 0.0), (75.0 - distance, 30.0), (110.0, 30.0)];
            builder.edge("a", "b", points).on("dna")
        },
        defects: &[40.0, 10.1],
        near_misses: &[10.0, -20.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    if !context.profile.has_separate_edges {
        return metro::backtrack::check(context, findings);
    }
    let (paths, overlaps) = (context.shared(EdgePaths::new), context.shared(PathOverlaps::new));
    findings.extend(overlaps.0.iter().filter_map(|(&[first, second], overlap)| {
        let (path, length) = (&paths[first], overlap.straight_length);
        // A person may draw a whole tree as one stroke, and an editor may fold a short connector.
        let is_exempt = path.is_loop()
            || context.profile.is_manual()
                && (length <= context.tolerances.side_by_side
                    || path.ends.iter().any(|end| end.vertex.is_none()));
        (first == second && length > context.tolerances.wrong_way && !is_exempt).then(|| {
            let description = format!("retraces {length:.1} px of its own path");
            let finding = path.build_finding(context, overlap.merged.bounds, description);
            finding.amount(length).warning_if(context.profile.is_manual())
        })
    }));
}
