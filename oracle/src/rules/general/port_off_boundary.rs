use itertools::Itertools;
use railcheck_diagram::geometry::{build_square, compute_rect_distance, compute_segment_bounds};
use railcheck_diagram::{PortRole, Side};

use crate::analysis::EdgePaths;
use crate::analysis::graph_match::GraphMatch;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "port-off-boundary",
    layers: &[Layer::Layout, Layer::Render],
    severity: Severity::Error,
    needs: &[],
    summary: "A port is not on its declared side of its node or group or, in a metro map, is at a corner.",
    doc: "Routes then end in empty space or at the wrong side, bend inside a group's box, or cross \
          its rounded corner. A port without a declared side must touch the outline or be inside it. \
          With an input graph, each edge must also end at the side that its port has there.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.group("qc", (0.0, 0.0, 100.0, 60.0)).port(
                "qc",
                Side::Right,
                PortRole::Exit,
                (x, 30.0),
            )
        },
        defects: &[70.0, 94.9, 105.1],
        near_misses: &[95.0, 105.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    check_group_ports(context, findings);
    check_node_ports(context, findings);
    check_expected_sides(context, findings);
}

fn measure_side_distance(area: Rect, side: Side, bounds: Rect) -> f64 {
    compute_rect_distance(area, compute_segment_bounds(side.to_segment(bounds)))
}

fn check_node_ports(context: &Context, findings: &mut Findings) {
    let ports = context.model.node_ports.iter().filter(|port| port.bounds.is_finite());
    findings.extend(ports.filter_map(|port| {
        let bounds = context.model.get_bounds(port.owner).filter(Rect::is_finite)?;
        let (distance, location) = match port.side {
            Some(side) => (
                measure_side_distance(port.bounds, side, bounds),
                format!("the {} side", side.name()),
            ),
            None => (compute_rect_distance(port.bounds, bounds), "the outline".to_owned()),
        };
        (distance > context.tolerances.port_offset).then(|| {
            let owner = context.name(port.owner);
            let message =
                format!("port `{}` is {distance:.1} px from {location} of `{owner}`", port.id);
            Finding::new(port.bounds, message).on(&port.id).on(port.owner).amount(distance)
        })
    }));
}

/// Checks the ends whose side only the input graph declares. Parallel edges are left out, because
/// they cannot be told apart.
fn check_expected_sides(context: &Context, findings: &mut Findings) {
    let Some(expected) = context.input_graph.map(|graph| &graph.model) else { return };
    let (paths, matches) = (context.shared(EdgePaths::new), context.shared(GraphMatch::new));
    let edge_counts = expected.edges.iter().counts_by(railcheck_diagram::Edge::vertices);
    for (edge, &drawn_index) in expected.edges.iter().zip(&matches.edges) {
        let Some(path) = drawn_index.and_then(|index| paths.find_by_edge(index)) else { continue };
        let ends = edge.ends.iter().zip(&path.ends).filter(|_| edge_counts[&edge.vertices()] == 1);
        findings.extend(ends.filter_map(|(expected_end, end)| {
            let port = &expected.node_ports[expected_end.port?];
            let vertex =
                end.vertex.filter(|vertex| matches.vertices.get(&port.owner) == Some(vertex))?;
            let (side, bounds) =
                (port.side?, context.model.get_bounds(vertex).filter(Rect::is_finite)?);
            let (area, actual_side) =
                (build_square(end.tip, 0.0), Side::find_nearest(bounds, end.tip));
            let distance = measure_side_distance(area, side, bounds);
            let has_own_side =
                end.port.is_some_and(|port| context.model.node_ports[port].side.is_some());
            let excess = distance - measure_side_distance(area, actual_side, bounds);
            (!has_own_side && excess > context.tolerances.port_offset).then(|| {
                let (actual, expected, name) =
                    (actual_side.name(), side.name(), context.name(vertex));
                let description = format!(
                    "ends at the {actual} of `{name}`, but its port is declared on the {expected}"
                );
                path.build_finding(context, area, description).on(vertex).amount(distance)
            })
        }));
    }
}

fn check_group_ports(context: &Context, findings: &mut Findings) {
    findings.extend(context.model.ports.iter().enumerate().filter_map(|(index, port)| {
        let (group, side) = (&context.model[port.group], port.side);
        let bounds = group.bounds?;
        let side_distance = measure_side_distance(port.bounds, side, bounds);
        let [(side_start, side_end), (port_start, port_end)] =
            [bounds, port.bounds].map(|rect| rect.get_coords(side.axis().cross()));
        let corner_distance = (port_start - side_start).min(side_end - port_end);
        let (distance, location) = if side_distance > context.tolerances.port_offset {
            (side_distance, format!("the {} side", side.name()))
        } else if corner_distance < context.profile.min_port_corner_distance? {
            (corner_distance, "a corner".to_owned())
        } else {
            return None;
        };
        let message =
            format!("port `{}` is {distance:.1} px from {location} of `{}`", port.id, group.id);
        Some(
            Finding::new(port.bounds, message)
                .on(Element::Port(index))
                .on(port.group)
                .amount(distance),
        )
    }));
}
