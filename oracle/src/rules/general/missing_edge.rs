use railcheck_diagram::geometry::compute_gap_rect;

use crate::analysis::graph_match::GraphMatch;
use crate::rules::metro;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "missing-edge",
    layers: &[Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "An edge of the input graph or of the map is not drawn.",
    doc: "The diagram omits a connection. Except in a metro map, the rule needs the input graph, \
          from `--graph`. Edges are compared by their source and target, and those of a missing \
          node are left to `missing-station`. In a metro map, a continuous path along the edge's \
          line must connect its stations. It may share a trunk, pass hidden stations and have \
          gaps where other strokes cross it. If the SVG lists no edges, the rule reports a \
          station that one of its lines does not reach, and a line that ends at the boundary of \
          a section.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.metro().station("trim", (0.0, 0.0)).station("align", (120.0, 0.0));
            builder.edge("trim", "align", [(0.0, 0.0), (x, 0.0)]).on("rna")
        },
        defects: &[60.0, 113.9],
        near_misses: &[114.1],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    if !context.profile.has_separate_edges {
        metro::missing_edge::check(context, findings);
    }
    let Some(expected) = context.input_graph.map(|graph| &graph.model) else { return };
    let matches = context.shared(GraphMatch::new);
    let missing = expected.edges.iter().zip(&matches.edges).filter(|(_, drawn)| drawn.is_none());
    findings.extend(missing.filter_map(|(edge, _)| {
        let [source, target] = [edge.vertices()[0]?, edge.vertices()[1]?];
        let drawn = [*matches.vertices.get(&source)?, *matches.vertices.get(&target)?];
        let [source_bounds, target_bounds] =
            drawn.map(|vertex| context.model.get_bounds(vertex).unwrap_or_default());
        let [source, target] = [source, target].map(|vertex| expected.get_id(vertex));
        let message = format!("edge `{}` from `{source}` to `{target}` is not drawn", edge.id);
        Some(Finding::new(compute_gap_rect(source_bounds, target_bounds), message).on(&edge.id))
    }));
}
