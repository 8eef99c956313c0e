use railcheck_diagram::geometry::{RTree, build_square};

use crate::analysis::EdgePaths;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "shared-attachment",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::OptIn, Need::Graph, Need::Paths],
    summary: "Two edges meet a node at one point. Off by default.",
    doc: "Their arrowheads merge, so a reader cannot count them. Ends at one declared port are \
          exempt.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.node("a", (0.0, 0.0, 30.0, 20.0)).node("b", (0.0, 40.0, 30.0, 60.0));
            builder.node("c", (100.0, 10.0, 140.0, 50.0)).edge(
                "a",
                "c",
                [(30.0, 10.0), (100.0, 30.0)],
            );
            builder.edge("b", "c", [(30.0, 50.0), (100.0, 30.0 + y)])
        },
        defects: &[0.0, 2.9],
        near_misses: &[3.1],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (paths, min_distance) =
        (context.shared(EdgePaths::new), context.tolerances.min_attachment_spacing);
    let ends = RTree::new(paths.iter().flat_map(|path| {
        path.ends.iter().map(move |end| (build_square(end.tip, 0.0), (path, end)))
    }));
    let pairs = context.charge_lookups(ends.pairs(min_distance));
    findings.extend(pairs.filter_map(|[(_, (path, end)), (_, (other_path, other_end))]| {
        let vertex = end.vertex.filter(|_| end.vertex == other_end.vertex)?;
        let distance = end.tip.distance(other_end.tip);
        let shares_port = end.port.is_some() && end.port == other_end.port;
        (distance < min_distance && path.edge_index != other_path.edge_index && !shares_port).then(
            || {
                let (name, other_name) = (context.name(vertex), context.name(other_path.element()));
                let description =
                    format!("meets `{name}` {distance:.1} px from edge `{other_name}`");
                let finding = path.build_finding(
                    context,
                    Rect::from_points(end.tip, other_end.tip),
                    description,
                );
                finding.on(other_path.element()).amount(distance)
            },
        )
    }));
}
