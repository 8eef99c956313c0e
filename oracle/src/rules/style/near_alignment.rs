use crate::analysis::Adjacency;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "near-alignment",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::OptIn, Need::Graph, Need::Roles],
    summary: "Two connected nodes almost share a row or a column. Off by default.",
    doc: "A small offset between their centres looks like a failed alignment, and puts a slope \
          or a jog in their edge.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.node("a", (0.0, 0.0, 40.0, 30.0)).node("b", (100.0, y, 140.0, y + 30.0));
            builder.edge("a", "b", [(40.0, 15.0), (100.0, 15.0 + y)])
        },
        defects: &[5.0, 0.6, 9.9],
        near_misses: &[0.4, 10.1],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (adjacency, tolerances) = (context.shared(Adjacency::new), context.tolerances);
    for (source_bounds, &source) in context.nodes().iter() {
        findings.extend(adjacency.successors(source).iter().filter_map(|&target| {
            let target_bounds = context.model[target].bounds;
            let offset =
                Rect::from_points(source_bounds.center(), target_bounds.center()).size().min_side();
            (offset > tolerances.coordinate && offset < tolerances.min_alignment_offset).then(
                || {
                    let [first, second] = [source, target].map(|node| context.name(node));
                    let message =
                        format!("`{first}` and `{second}` are {offset:.1} px out of alignment");
                    Finding::new(source_bounds.union(target_bounds), message)
                        .on(source)
                        .on(target)
                        .amount(offset)
                },
            )
        }));
    }
}
