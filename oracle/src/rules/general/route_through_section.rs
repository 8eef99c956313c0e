use itertools::Itertools;
use railcheck_diagram::geometry::{
    build_square, clip_segment, compute_max_protrusion, compute_segment_bounds,
};
use railcheck_diagram::{GroupId, PortRole, Routing};

use crate::analysis::path_overlaps::Extent;
use crate::analysis::swimlanes::is_swimlane;
use crate::analysis::{BoundaryCrossings, EdgePath, EdgePaths, EdgePolylines};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "route-through-section",
    layers: &[Layer::Layout, Layer::Route, Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Paths],
    summary: "A route runs through a group that contains neither its source nor its target.",
    doc: "The edge appears to belong to that group. It is a warning for a spline, for declared \
          polyline routing and in an SVG, because most engines do not route around groups. Swimlanes \
          are exempt. Re-entering the group of the source or target is a warning, and in a metro \
          map an error.",
    check,
    example: Example {
        draw: |builder, depth| {
            builder.group("qc", (30.0, -depth, 110.0, 40.0));
            builder.station("a", (0.0, 0.0)).station("b", (140.0, 0.0));
            builder.edge("a", "b", [(0.0, 0.0), (140.0, 0.0)])
        },
        defects: &[20.0, 2.1],
        near_misses: &[1.9],
    },
};

/// The minimum depth in a group, or distance outside it, that is noticeable on a curve, in px.
const MIN_EXCURSION_PX: f64 = 8.0;

fn check(context: &Context, findings: &mut Findings) {
    if context.model.groups.is_empty() {
        return;
    }
    for path in context.shared(EdgePaths::new).iter() {
        if path.ends.iter().all(|end| end.vertex.is_some()) {
            check_groups(context, path, findings);
        }
    }
    if !context.profile.allows_group_reentry {
        check_reentry(context, findings);
    }
}

fn check_groups(context: &Context, path: &EdgePath, findings: &mut Findings) {
    let (model, edge) = (context.model, &context.model.edges[path.edge_index]);
    let avoids_groups =
        edge.route.is_some() && edge.routing.is_none_or(|routing| routing == Routing::Orthogonal);
    let tolerance =
        context.tolerances.box_entry + if avoids_groups { 0.0 } else { MIN_EXCURSION_PX };
    let nearby_groups = path
        .segments
        .iter()
        .flat_map(|&segment| context.groups().near(compute_segment_bounds(segment)));
    let nearby_groups = context.charge_lookups(nearby_groups).map(|(_, &group)| group);
    findings.extend(nearby_groups.sorted().dedup().filter_map(|group| {
        let bounds = model[group].bounds.filter(|_| context.consume_budget(path.segments.len()))?;
        let interior = bounds.inflate(-tolerance, -tolerance);
        if is_own_group(context, path, group, bounds) {
            let point = find_reentry(path, bounds, interior)
                .filter(|_| context.profile.allows_group_reentry && !path.is_loop())?;
            let description = format!("leaves `{}` and enters it again", context.name(group));
            let finding = path.build_finding(context, build_square(point, 0.0), description);
            return (!is_swimlane(context, group, bounds)).then(|| finding.on(group).warning());
        }
        let mut extent = Extent::default();
        path.segments
            .iter()
            .filter_map(|&segment| clip_segment(segment, interior))
            .for_each(|part| extent.add(part));
        (extent.length > 0.0 && !is_swimlane(context, group, bounds)).then(|| {
            let description =
                format!("runs {:.0} px through `{}`", extent.length, context.name(group));
            let finding = path.build_finding(context, extent.bounds, description);
            finding.on(group).amount(extent.length).warning_if(!avoids_groups)
        })
    }));
}

/// Returns whether `group` contains an end of `path`. An SVG shows that by position alone.
fn is_own_group(context: &Context, path: &EdgePath, group: GroupId, bounds: Rect) -> bool {
    let mut end_bounds = path.ends.iter().filter_map(|end| context.model.get_bounds(end.vertex?));
    path.has_end_in(context.model, group)
        || context.profile.origin != Origin::Layout
            && end_bounds.any(|end| bounds.contains(end.center()))
}

/// Returns the point at which `path` enters `interior` again, after it was well outside `bounds`.
fn find_reentry(path: &EdgePath, bounds: Rect, interior: Rect) -> Option<Point> {
    let is_outside =
        |point| compute_max_protrusion(build_square(point, 0.0), bounds) > MIN_EXCURSION_PX;
    let mut segments =
        path.segments.iter().skip_while(|&&segment| clip_segment(segment, interior).is_none());
    segments.find(|segment| is_outside(segment.p1))?;
    segments.find_map(|&segment| Some(clip_segment(segment, interior)?.p0))
}

/// Reports a route that enters a group without its target, or leaves a group without its source.
fn check_reentry(context: &Context, findings: &mut Findings) {
    let (model, polylines) = (context.model, context.shared(EdgePolylines::new));
    findings.extend(context.shared(BoundaryCrossings::new).iter().filter_map(|crossing| {
        let polyline = &polylines[crossing.polyline_index];
        let [source, target] = polyline.end_nodes?;
        let node = if crossing.role == PortRole::Entry { target } else { source };
        let is_expected = model.ancestors(model[node].group).any(|group| group == crossing.group);
        (!is_expected).then(|| {
            let description =
                format!("crosses the boundary of `{}` more than once", model[crossing.group].id);
            polyline
                .build_finding(context, build_square(crossing.position, 0.0), description)
                .on(crossing.group)
        })
    }));
}
