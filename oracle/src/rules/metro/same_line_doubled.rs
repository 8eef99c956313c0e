use crate::analysis::{Adjacency, EdgePolylines, ParallelPairs};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "same-line-doubled",
    layers: &[Layer::Route],
    severity: Severity::Error,
    needs: &[Need::Metro, Need::Routes],
    summary: "Two branches of one line run in parallel where they could share a trunk.",
    doc: "One line looks like two. The rule applies to branches from one fork or to one merge. \
          They are exempt if their other ends have further edges, because a shared trunk could \
          then imply a connection that does not exist.",
    check,
    example: Example {
        draw: |builder, gap| {
            builder
                .metro()
                .station("a", (0.0, 0.0))
                .station("b", (90.0, 70.0))
                .station("c", (90.0, 95.0));
            let build_branch = |x, y| [(0.0, 0.0), (x, 0.0), (x, y), (90.0, y)];
            builder.edge("a", "b", build_branch(40.0 + gap, 70.0)).on("dna").rounded(10.0);
            builder.edge("a", "c", build_branch(40.0, 95.0)).on("dna").rounded(10.0)
        },
        defects: &[6.0, 0.6, 11.9],
        near_misses: &[0.0, 0.5, 12.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (polylines, tolerances) = (context.shared(EdgePolylines::new), context.tolerances);
    findings.extend(context.shared(ParallelPairs::new).iter().filter_map(|pair| {
        let [first, second] = pair.polyline_indices.map(|index| &polylines[index]);
        let is_same_line = first.line == second.line && first.edge_index != second.edge_index;
        let is_doubled = pair.gap > tolerances.coordinate && pair.length > tolerances.side_by_side;
        if !is_same_line || !is_doubled || pair.is_antiparallel {
            return None;
        }
        let ([source, target], [other_source, other_target]) =
            (first.end_nodes?, second.end_nodes?);
        let adjacency = context.shared(Adjacency::new);
        let is_fork =
            [target, other_target].iter().all(|&node| adjacency.predecessors(node) == [source]);
        let is_merge =
            [source, other_source].iter().all(|&node| adjacency.successors(node) == [target]);
        (is_fork || is_merge).then(|| {
            let name = context.name(second.element());
            let description =
                format!("runs {:.1} px beside `{name}` for {:.0} px", pair.gap, pair.length);
            first
                .build_finding(context, pair.bounds, description)
                .on(second.element())
                .amount(pair.length)
        })
    }));
}
