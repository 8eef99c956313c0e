use std::cell::LazyCell;

use railcheck_diagram::{ElementRef, Role, Waypoint};
use rustc_hash::FxHashSet;

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "degenerate-route",
    layers: &[Layer::Route],
    severity: Severity::Error,
    needs: &[Need::Routes],
    summary: "An edge has no route, fewer than two distinct waypoints, or a waypoint that is not finite.",
    doc: "The edge is not drawn, so the diagram omits a connection. An edge that is given as a \
          curve needs no waypoints.",
    check,
    example: Example {
        draw: |builder, x| {
            let points = [(0.0, 0.0), (x, 0.0)].into_iter().take(if x == 0.0 { 1 } else { 2 });
            builder.station("a", (0.0, 0.0)).station("b", (80.0, 0.0)).edge("a", "b", points)
        },
        defects: &[0.0, f64::NAN],
        near_misses: &[80.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let strokes = context.scene.items.iter().filter(|item| item.role == Role::Route);
    let stroke_owners =
        LazyCell::new(|| strokes.filter_map(|item| item.owner).collect::<FxHashSet<_>>());
    let is_finite =
        |waypoint: &Waypoint| waypoint.position.is_finite() && waypoint.radius.is_finite();
    let is_point = |waypoints: &[Waypoint]| {
        context.profile.has_separate_edges
            && waypoints.iter().all(|waypoint| waypoint.position == waypoints[0].position)
    };
    findings.extend(context.model.edges.iter().enumerate().filter_map(|(index, edge)| {
        let description = match edge.route.as_ref().map(|route| &route.0[..]) {
            None if stroke_owners.contains(&ElementRef::Edge(index)) => return None,
            None => "has no route",
            Some([] | [_]) => "has fewer than two waypoints",
            Some(waypoints) if is_point(waypoints) => "has a route of zero length",
            Some(waypoints) if waypoints.iter().all(is_finite) => return None,
            Some(_) => "has a waypoint that is not a finite number",
        };
        let vertices = edge.vertices().into_iter().flatten();
        let node_bounds = vertices.filter_map(|vertex| context.model.get_bounds(vertex));
        let bbox = node_bounds.reduce(|a, b| a.union(b)).unwrap_or_default();
        Some(
            Finding::new(bbox, format!("edge `{}` {description}", edge.id))
                .on(Element::Edge(index)),
        )
    }));
}
