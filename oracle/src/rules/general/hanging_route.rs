use itertools::Itertools;
use railcheck_diagram::geometry::{build_square, compute_max_protrusion, compute_rect_distance};
use railcheck_diagram::{ElementRef, Geometry, Role, SceneItem, Vertex};

use crate::analysis::{EdgePath, EdgePaths, NodeShapes, PathEnd};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "hanging-route",
    layers: &[Layer::Route, Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Paths],
    summary: "An edge ends short of its source or target.",
    doc: "The edge appears unconnected. The gap is measured from the arrowhead to the outline or \
          port, and compared with the usual gap in the diagram, so a uniform standoff is exempt. \
          An excess over 4 px is a warning, and over 12 px an error. Hand-drawn SVG has wider \
          limits, and in a tool's SVG an end at the node's bounding box is at most a warning. An edge may end on another edge of its node, or at the boundary of a group \
          that contains its node. In a metro map, a route must end within 20 px of its station.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.station("a", (0.0, 0.0)).station("b", (125.0, 0.0));
            builder.edge("a", "b", [(0.0, 0.0), (x, 0.0)])
        },
        defects: &[70.0, 99.9],
        near_misses: &[100.1],
    },
};

/// The multiple of the `endpoint_gap` tolerance from which an excess is an error.
const ERROR_FACTOR: f64 = 3.0;
/// The multiple of the `endpoint_gap` tolerance that a hand-drawn SVG may have as an excess.
const MANUAL_FACTOR: f64 = 4.0;
/// The multiple of the `endpoint_gap` tolerance that an end on the node's bounding box may have.
const BOX_FACTOR: f64 = 2.0;
/// The additional gap at a node without a shape, whose padding is not drawn, in px.
const BORDERLESS_PADDING_PX: f64 = 30.0;
/// The maximum distance at which an end touches a stroke or a group's boundary, in px.
const MAX_CONTACT_DISTANCE_PX: f64 = 3.0;
/// The minimum fraction of ends at the usual gap, for a hand-drawn SVG to count as exact.
const MIN_EXACT_FRACTION: (usize, usize) = (4, 5);

fn check(context: &Context, findings: &mut Findings) {
    check_gaps(context, findings);
    let dangling_ends =
        context.diagram.inference.iter().flat_map(|inference| &inference.dangling_ends);
    let paths = context.shared(EdgePaths::new);
    // A free end without an arrowhead may be part of an icon.
    let arrow_ends = dangling_ends.filter(|&&(edge_index, tip)| {
        paths
            .find_by_edge(edge_index)
            .is_some_and(|path| path.ends[path.find_nearest_end(tip)].arrow_length.is_some())
    });
    findings.extend(arrow_ends.map(|&(edge_index, tip)| {
        let message = format!("edge `{}` ends at no element", context.model.edges[edge_index].id);
        let bbox = build_square(tip, context.tolerances.route_end / 2.0);
        Finding::new(bbox, message).on(Element::Edge(edge_index)).warning()
    }));
}

fn check_gaps(context: &Context, findings: &mut Findings) {
    let (paths, tolerances) = (context.shared(EdgePaths::new), context.tolerances);
    let measure_gaps = |path: &EdgePath| path.ends.each_ref().map(|end| measure_gap(context, end));
    let gaps = paths.iter().map(measure_gaps).collect_vec();
    for end_index in [0, 1] {
        let sorted_gaps =
            gaps.iter().filter_map(|gaps| gaps[end_index]).sorted_by(f64::total_cmp).collect_vec();
        let usual_gap = find_usual_gap(context, &sorted_gaps);
        let exact_count =
            sorted_gaps.partition_point(|&gap| gap <= usual_gap + tolerances.endpoint_gap);
        let is_exact =
            exact_count * MIN_EXACT_FRACTION.1 >= sorted_gaps.len() * MIN_EXACT_FRACTION.0;
        findings.extend(paths.iter().zip(&gaps).filter_map(|(path, gaps)| {
            let end = &path.ends[end_index];
            let (vertex, gap) = end.vertex.zip(gaps[end_index])?;
            let excess = (gap - usual_gap) / tolerances.endpoint_gap;
            let is_error = if context.profile.is_manual() {
                // An arrow that floats between two nodes has a gap at both ends.
                let other_gap = gaps[1 - end_index]?;
                // A sample arrow in a legend lies inside the box at its other end.
                let other_bounds = context.model.get_bounds(path.ends[1 - end_index].vertex?)?;
                (excess > MANUAL_FACTOR && other_gap < gap / 2.0 && !other_bounds.contains(end.tip))
                    .then_some(is_exact && end.arrow_length.is_some())?
            } else {
                let is_far = gap > tolerances.route_end;
                (is_far || excess > 1.0).then_some(is_far || excess > ERROR_FACTOR)?
            };
            // An engine may clip an edge to the box of a node with rounded corners.
            let is_at_box = context
                .model
                .get_bounds(vertex)
                .is_some_and(|bounds| bounds.inset(tolerances.coordinate).contains(end.tip));
            if is_at_box && excess < BOX_FACTOR
                || path.is_fragmented
                || is_exempt(context, path, end, vertex)
            {
                return None;
            }
            // A tool that routes to the bounding box of an ellipse leaves a gap at its corners.
            let is_routed_to_box = context.profile.origin == Origin::Engine
                && context.model.get_bounds(vertex).is_some_and(|bounds| {
                    bounds.inset(usual_gap + tolerances.endpoint_gap).contains(end.tip)
                });
            let is_legible = !is_error || path.has_extra_strokes || is_routed_to_box;
            let description = format!("ends {gap:.1} px from `{}`", context.name(vertex));
            let finding = path.build_finding(context, locate_gap(context, end, gap), description);
            Some(finding.on(vertex).amount(gap).warning_if(is_legible))
        }));
    }
}

/// Returns the distance in px from `end` to its port or vertex, if that is known and finite.
fn measure_gap(context: &Context, end: &PathEnd) -> Option<f64> {
    let (model, vertex) = (context.model, end.vertex?);
    let bounds = model.get_bounds(vertex).filter(Rect::is_finite)?;
    let measure_rect_gap =
        |bounds| compute_rect_distance(Rect::from_points(end.point, end.tip), bounds);
    if !context.profile.has_separate_edges {
        return Some(compute_rect_distance(build_square(end.point, 0.0), bounds));
    }
    if let Some(port) = end.port.filter(|&port| model.node_ports[port].bounds.is_finite()) {
        // `endpoint-inside-node` reports an end that has passed its port.
        let is_inside = compute_max_protrusion(build_square(end.tip, 0.0), bounds)
            < -context.tolerances.endpoint_depth;
        return Some(if is_inside { 0.0 } else { measure_rect_gap(model.node_ports[port].bounds) });
    }
    let Vertex::Node(node) = vertex else {
        // The title of a group may be outside its box.
        let nearby = context.charge_lookups(
            context.ink().near(build_square(end.tip, context.tolerances.route_end)),
        );
        let titles =
            nearby.filter(|&(_, &index)| context.scene.items[index].owner == Some(vertex.into()));
        return titles
            .map(|(bounds, _)| bounds)
            .chain([bounds])
            .map(measure_rect_gap)
            .reduce(f64::min);
    };
    let shapes = context.shared(NodeShapes::new);
    let gap = shapes
        .measure_gap(context, node, end.tip)
        .min(shapes.measure_gap(context, node, end.point));
    if context.profile.origin == Origin::Layout {
        return Some(gap);
    }
    // The box of a node with a caption, or without a shape, is not drawn.
    let extent =
        shapes.iter_items(context, node).map(SceneItem::bounds).reduce(|a, b| a.union(b))?;
    Some(match shapes.get_body(node) {
        None => (gap - BORDERLESS_PADDING_PX).max(0.0),
        Some(_) if shapes.iter_items(context, node).any(|item| item.role == Role::Label) => {
            gap.min(measure_rect_gap(extent.inset(context.tolerances.endpoint_gap)))
        }
        Some(_) => gap,
    })
}

/// Returns the lower median of `sorted_gaps`. A metro map has no such convention, so that any gap
/// up to the `route_end` tolerance is usual.
fn find_usual_gap(context: &Context, sorted_gaps: &[f64]) -> f64 {
    let median = sorted_gaps.get(sorted_gaps.len().saturating_sub(1) / 2).copied();
    median.filter(|_| context.profile.has_separate_edges).unwrap_or(context.tolerances.route_end)
}

fn locate_gap(context: &Context, end: &PathEnd, gap: f64) -> Rect {
    let extent = if context.profile.has_separate_edges { gap } else { 0.0 };
    Rect::from_points(end.tip, end.tip + end.direction * extent.min(context.tolerances.route_end))
}

fn is_exempt(context: &Context, path: &EdgePath, end: &PathEnd, vertex: Vertex) -> bool {
    context.profile.allows_route_end_at_group
        && (ends_at_enclosing_group(context, end, vertex)
            || ends_at_junction(context, path, end, vertex))
}

fn ends_at_enclosing_group(context: &Context, end: &PathEnd, vertex: Vertex) -> bool {
    let Some(vertex_bounds) = context.model.get_bounds(vertex) else { return false };
    let boundary_range = -context.tolerances.coordinate..=context.tolerances.route_end;
    let mut groups =
        context.charge_lookups(context.groups().near(build_square(vertex_bounds.center(), 0.0)));
    groups.any(|(bounds, &group)| {
        let measure_protrusion = |point| compute_max_protrusion(build_square(point, 0.0), bounds);
        Vertex::Group(group) != vertex
            && (boundary_range.contains(&measure_protrusion(end.point))
                || end.tip != end.point
                    && measure_protrusion(end.tip).abs() <= MAX_CONTACT_DISTANCE_PX)
    })
}

/// Returns whether `end` is on a trunk or a lifeline that may lead to `vertex`, or is masked by a
/// label.
fn ends_at_junction(context: &Context, path: &EdgePath, end: &PathEnd, vertex: Vertex) -> bool {
    let site = Rect::from_points(end.point, end.tip).inset(2.0 * MAX_CONTACT_DISTANCE_PX);
    let paths = context.shared(EdgePaths::new);
    context.charge_lookups(context.ink().near(site)).any(|(bounds, &index)| {
        let item = &context.scene.items[index];
        match (item.role, item.owner, &item.geometry) {
            (Role::Route, Some(ElementRef::Edge(edge_index)), _)
                if edge_index != path.edge_index =>
            {
                paths.find_by_edge(edge_index).is_some_and(|trunk| {
                    // Ends that stop at the same point are not each other's trunk.
                    let is_interior = trunk.ends.iter().all(|other| !other.coincides_with(end));
                    let may_lead_to_vertex = trunk
                        .ends
                        .iter()
                        .any(|other| other.vertex.is_none_or(|other| other == vertex));
                    context.consume_budget(trunk.segments.len())
                        && may_lead_to_vertex
                        && is_interior
                        && trunk.measure_distance(end.point).min(trunk.measure_distance(end.tip))
                            <= 2.0 * MAX_CONTACT_DISTANCE_PX
                })
            }
            (Role::Label, Some(ElementRef::Edge(_)), _) => context.profile.origin == Origin::Engine,
            (Role::Decoration | Role::Unknown, _, Geometry::Stroke { .. }) => {
                context.model.get_bounds(vertex).is_some_and(|vertex_bounds| {
                    item.owner != Some(vertex.into())
                        && compute_rect_distance(bounds, vertex_bounds) <= MAX_CONTACT_DISTANCE_PX
                })
            }
            _ => false,
        }
    })
}
