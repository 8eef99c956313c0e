use std::collections::BTreeMap;

use railcheck_diagram::geometry::{
    build_square, compute_max_protrusion, compute_segment_bounds, find_coincident_part,
};
use railcheck_diagram::{Side, Vertex};

use crate::analysis::path_overlaps::{Extent, PathOverlaps};
use crate::analysis::{EdgePath, EdgePaths, NodeShapes, describe_element};
use crate::rules::metro;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "route-clearance",
    layers: &[Layer::Route, Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Paths],
    summary: "An edge runs along the outline of a node or group, or too close to a parallel \
              edge.",
    doc: "The edge reads as part of the outline. On the outline of a foreign node that is an error; \
          at a group, at its own node or beside another edge, a warning. In a metro map, a \
          clearance under 5 px from a section is an error, and under 11 px a warning, as are \
          lines of opposite direction in adjacent lanes.",
    check,
    example: Example {
        draw: |builder, gap| {
            builder.metro().group("qc", (30.0, gap, 110.0, 50.0));
            builder.station("a", (0.0, 0.0)).station("b", (140.0, 0.0));
            builder.edge("a", "b", [(0.0, 0.0), (140.0, 0.0)]).on("dna")
        },
        defects: &[3.0, 4.9, 5.0, 10.9, -10.9],
        near_misses: &[11.0],
    },
};

/// The multiple of the `border_length` tolerance from which following a node is an error.
const ERROR_LENGTH_FACTOR: f64 = 2.0;

fn check(context: &Context, findings: &mut Findings) {
    if !context.profile.has_separate_edges {
        return metro::route_clearance::check(context, findings);
    }
    let (paths, overlaps) = (context.shared(EdgePaths::new), context.shared(PathOverlaps::new));
    for path in paths.iter() {
        check_outlines(context, path, findings);
    }
    findings.extend(overlaps.0.iter().filter_map(|(&[first, second], overlap)| {
        let Extent { length, bounds } = overlap.close;
        (first != second && length > context.tolerances.side_by_side).then(|| {
            let (other, gap) = (paths[second].element(), context.tolerances.edge_gap);
            let description = format!(
                "runs within {gap} px of edge `{}` for {length:.0} px",
                context.name(other.clone())
            );
            paths[first]
                .build_finding(context, bounds, description)
                .on(other)
                .amount(length)
                .warning()
        })
    }));
}

fn check_outlines(context: &Context, path: &EdgePath, findings: &mut Findings) {
    let (shapes, tolerances) = (context.shared(NodeShapes::new), context.tolerances);
    let mut extents = BTreeMap::<Vertex, Extent>::new();
    for segment in
        path.iter_straight_segments().filter(|segment| segment.length() > tolerances.border_length)
    {
        let area = compute_segment_bounds(segment).inset(tolerances.border_gap);
        let nodes = context
            .nodes()
            .near(area)
            .map(|(_, &node)| Some((Vertex::Node(node), shapes.find_rectangle(context, node)?)));
        let groups = context
            .groups()
            .near(area)
            .map(|(bounds, &group)| Some((Vertex::Group(group), bounds)));
        for (vertex, bounds) in context.charge_lookups(nodes.chain(groups)).flatten() {
            let parts = Side::ALL.into_iter().filter_map(|side| {
                find_coincident_part(
                    side.to_segment(bounds),
                    segment,
                    tolerances.border_gap,
                    f64::INFINITY,
                )
            });
            if let Some(part) = parts.max_by(|a, b| a.length().total_cmp(&b.length())) {
                extents.entry(vertex).or_default().add(part);
            }
        }
    }
    let long_extents =
        extents.into_iter().filter(|(_, extent)| extent.length > tolerances.border_length);
    findings.extend(long_extents.map(|(vertex, Extent { length, bounds })| {
        let touches = |outline| {
            compute_max_protrusion(build_square(bounds.center(), 0.0), outline)
                <= tolerances.border_gap / 2.0
        };
        let is_error = matches!(vertex, Vertex::Node(node) if touches(context.model[node].bounds))
            && path.ends.iter().all(|end| end.vertex.is_some_and(|own| own != vertex))
            && length > ERROR_LENGTH_FACTOR * tolerances.border_length;
        let description = format!(
            "follows the outline of {} for {length:.0} px",
            describe_element(context, vertex.into())
        );
        path.build_finding(context, bounds, description)
            .on(vertex)
            .amount(length)
            .warning_if(!is_error)
    }));
}
