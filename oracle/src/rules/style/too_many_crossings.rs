use railcheck_diagram::geometry::build_square;

use crate::metrics::crossings::iter_crossings;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "too-many-crossings",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::OptIn, Need::Roles],
    summary: "A diagram has more crossings than the limit. Off by default.",
    doc: "A reader can take the wrong edge at each crossing. The limit grows with the number of \
          edges. Crossings inside a node, and those of a metro line with itself, are exempt.",
    check,
    example: Example {
        draw: |builder, end_x| {
            for (from, to, x) in [("a", "b", 40.0), ("c", "d", 80.0), ("e", "f", 120.0)] {
                builder.station(from, (x, 0.0)).station(to, (x, 80.0));
                builder.edge(from, to, [(x, 0.0), (x, 80.0)]);
            }
            builder.station("g", (0.0, 40.0)).station("h", (end_x, 40.0));
            builder.edge("g", "h", [(0.0, 40.0), (end_x, 40.0)])
        },
        defects: &[160.0],
        near_misses: &[100.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (tolerances, edges) = (context.tolerances, &context.model.edges);
    let edge_allowance: f64 = edges.iter().map(|_| tolerances.max_crossings_per_edge).sum();
    let max_count = tolerances.max_crossings.max(edge_allowance).floor();
    let sites = iter_crossings(context).map(|crossing| (1.0, build_square(crossing.point, 0.0)));
    if let Some((count, bbox)) = sites.reduce(|a, b| (a.0 + b.0, a.1.union(b.1)))
        && count > max_count
    {
        let message = format!("the diagram has {count} crossings; the maximum is {max_count}");
        findings.push(Finding::new(bbox, message).amount(count));
    }
}
