use std::collections::{HashMap, HashSet};

use railcheck_diagram::geometry::build_square;
use railcheck_diagram::{Model, Vertex};

use crate::analysis::EdgePaths;
use crate::analysis::graph_match::GraphMatch;
use crate::rules::metro;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "missing-station",
    layers: &[Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "A node is not drawn, or a station has no marker at its position or no label.",
    doc: "The reader cannot find or identify a step. The rule reports an edge that refers to an \
          id that the layout does not have and, given `--graph`, each node of the input graph \
          that the diagram lacks. Nodes are compared by id, or in an SVG by label if more of \
          those match. Hidden nodes are exempt. A station with a blank label or an icon needs no \
          label.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.metro().station("trim", (0.0, 0.0)).station("align", (80.0, 0.0));
            builder.edge("trim", "align", [(0.0, 0.0), (x, 0.0)]).on("rna");
            builder.edit(|diagram| {
                diagram.model.nodes[1].bounds = Rect::from_center_size((x, 0.0), (10.0, 10.0));
            })
        },
        defects: &[120.0, 86.1],
        near_misses: &[85.9],
    },
};

/// The half side of the box that marks where an edge expects a node, in px.
const SITE_RADIUS_PX: f64 = 10.0;

fn check(context: &Context, findings: &mut Findings) {
    if !context.profile.has_separate_edges {
        metro::missing_station::check(context, findings);
    }
    let reported_ids = check_unknown_ids(context, findings);
    if let Some(graph) = context.input_graph {
        check_input_graph(context, &graph.model, &reported_ids, findings);
    }
}

/// Reports each end of an edge that refers to no element, and returns the ids that they refer to.
fn check_unknown_ids<'a>(context: &Context<'a>, findings: &mut Findings) -> HashSet<&'a str> {
    let mut unknown_ids = HashSet::new();
    for (edge_index, edge) in context.model.edges.iter().enumerate() {
        for (end_index, end) in edge.ends.iter().enumerate() {
            let Some(id) = end.unknown_id.as_deref() else { continue };
            let paths = context.shared(EdgePaths::new);
            let site = paths
                .find_by_edge(edge_index)
                .map(|path| build_square(path.ends[end_index].tip, SITE_RADIUS_PX));
            let bbox = site.or_else(|| context.model.get_bounds(edge.vertices()[1 - end_index]?));
            let message =
                format!("edge `{}` refers to `{id}`, which is not in the layout", edge.id);
            findings.push(
                Finding::new(bbox.unwrap_or_default(), message)
                    .on(id)
                    .on(Element::Edge(edge_index)),
            );
            unknown_ids.insert(id);
        }
    }
    unknown_ids
}

fn check_input_graph(
    context: &Context,
    expected: &Model,
    reported_ids: &HashSet<&str>,
    findings: &mut Findings,
) {
    let matches = context.shared(GraphMatch::new);
    let reported_ports = expected.node_ports.iter().filter(|port| reported_ids.contains(&*port.id));
    let reported_owners: HashSet<_> = reported_ports.map(|port| port.owner).collect();
    // A missing node is located where the input graph positions it, or else at a drawn neighbour.
    let arcs = expected.edges.iter().filter_map(|edge| edge.vertices()[0].zip(edge.vertices()[1]));
    let neighbors: HashMap<Vertex, Vertex> = arcs
        .flat_map(|(source, target)| [(source, target), (target, source)])
        .filter_map(|(vertex, neighbor)| Some((vertex, *matches.vertices.get(&neighbor)?)))
        .collect();
    findings.extend(matches.missing_vertices.iter().filter_map(|&vertex| {
        let id = expected.get_id(vertex);
        let position = expected
            .get_bounds(vertex)
            .filter(|bounds| bounds.is_finite() && bounds.origin() != Point::ZERO);
        let bbox = position.or_else(|| context.model.get_bounds(*neighbors.get(&vertex)?));
        let noun = if let Vertex::Node(_) = vertex {
            context.profile.node_noun
        } else {
            context.profile.group_noun
        };
        let message = format!("{noun} `{id}` of the input graph is not drawn");
        let is_reported = reported_ids.contains(id) || reported_owners.contains(&vertex);
        (!is_reported).then(|| Finding::new(bbox.unwrap_or_default(), message).on(id))
    }));
}
