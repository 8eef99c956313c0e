use itertools::{Itertools, iproduct};
use kurbo::Line;
use railcheck_diagram::geometry::{
    build_square, clip_segment, compute_segment_bounds, compute_segment_distance, find_axis,
    find_crossing, has_same_direction,
};

use crate::analysis::{Corners, EdgePolyline, EdgePolylines, Segments};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "bundle-order-flip",
    layers: &[Layer::Route],
    severity: Severity::Error,
    needs: &[Need::Metro, Need::Routes],
    summary: "Two lines of a bundle swap lanes between junctions or at a corner.",
    doc: "The bundle has an unnecessary crossing. Lanes may be reordered under a marker, and where \
          a line joins or leaves the bundle.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.metro().station("a", (0.0, 2.0)).station("b", (62.0, 60.0));
            builder
                .edge("a", "b", [(0.0, 4.0), (62.0 - x, 4.0), (62.0 - x, 60.0)])
                .on("dna")
                .rounded(10.0);
            builder
                .edge("a", "b", [(0.0, 0.0), (62.0 + x, 0.0), (62.0 + x, 60.0)])
                .on("rna")
                .rounded(14.0)
        },
        defects: &[-2.0],
        near_misses: &[2.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (polylines, corners) = (context.shared(EdgePolylines::new), context.shared(Corners::new));
    let mut report_swap = |mut pair: [&EdgePolyline; 2], site: Option<Rect>| {
        pair.sort_by_key(|polyline| polyline.edge_index);
        let [first, second] = pair;
        findings.extend(site.filter(|_| first.line != second.line).map(|site| {
            let description = format!("swaps lanes with `{}`", context.name(second.element()));
            first.build_finding(context, site, description).on(second.element())
        }));
    };
    for ([first, second], _) in corners.find_bundled_pairs(context) {
        let pair = [first, second].map(|corner| &polylines[corner.polyline_index]);
        let candidates = [[first.incoming, second.outgoing], [first.outgoing, second.incoming]];
        report_swap(
            pair,
            candidates.into_iter().find_map(|segments| find_swap_site(context, pair, segments)),
        );
    }
    // Among edges with the same end nodes, compare those in adjacent lanes at the source.
    let get_lane_key =
        |polyline: &EdgePolyline| polyline.segments[0].p0.x + polyline.segments[0].p0.y;
    let adjacent_pairs = polylines
        .iter()
        .sorted_by(|a, b| {
            a.end_nodes.cmp(&b.end_nodes).then(get_lane_key(a).total_cmp(&get_lane_key(b)))
        })
        .tuple_windows()
        .filter(|(a, b)| a.end_nodes.is_some() && a.end_nodes == b.end_nodes);
    for (first, second) in adjacent_pairs {
        // Two axis-aligned segments of a bundle cross only at a corner, which is checked above.
        let site = iproduct!(&first.segments, &second.segments)
            .map(|(&a, &b)| [a, b])
            .filter(|segments| segments.iter().any(|&segment| find_axis(segment).is_none()))
            .find_map(|segments| find_swap_site(context, [first, second], segments));
        report_swap([first, second], site);
    }
}

/// Returns the area in which `segments`, one from each of `pair`, cross. Returns `None` if they
/// cross under a node or at a junction, or if the polylines are not adjacent before and after.
fn find_swap_site(
    context: &Context,
    pair: [&EdgePolyline; 2],
    segments: [Line; 2],
) -> Option<Rect> {
    let intersection = build_square(find_crossing(segments[0], segments[1])?, 0.0);
    let mut site = intersection;
    for (diagonal, other) in segments.into_iter().zip([pair[1], pair[0]]) {
        if find_axis(diagonal).is_some() {
            continue;
        }
        let is_beside_other = |point| {
            other.segments.iter().any(|&segment| {
                compute_segment_distance(segment, point) < context.tolerances.bundle_gap
            })
        };
        if !(is_beside_other(diagonal.p0) && is_beside_other(diagonal.p1)) {
            return None;
        }
        site = site.union(compute_segment_bounds(diagonal));
    }
    let is_visible = context.nodes().near(intersection).next().is_none();
    (is_visible && !has_junction(context, pair, site) && is_single_bundle(context, site))
        .then_some(site)
}

/// Returns whether the line of either polyline has a vertex of degree 3 or more in `site`.
fn has_junction(context: &Context, pair: [&EdgePolyline; 2], site: Rect) -> bool {
    let (polylines, segments) = (context.shared(EdgePolylines::new), context.shared(Segments::new));
    let tolerance = context.tolerances.coordinate;
    let area = site.inset(tolerance);
    pair.iter().any(|polyline| {
        let line_segments = segments
            .near(area)
            .filter(|segment| polylines[segment.polyline_index].line == polyline.line)
            .map(|segment| segment.geometry)
            .collect_vec();
        let count_branches = |vertex: Point| {
            line_segments
                .iter()
                .filter(|&&segment| compute_segment_distance(segment, vertex) <= tolerance)
                .flat_map(|segment| [segment.p0, segment.p1])
                .filter(|endpoint| endpoint.distance(vertex) > tolerance)
                .count()
        };
        let mut vertices = line_segments.iter().flat_map(|segment| [segment.p0, segment.p1]);
        vertices.any(|vertex| area.contains(vertex) && count_branches(vertex) > 2)
    })
}

/// Returns whether one bundle enters the neighbourhood of `site` and the same lines leave as one.
fn is_single_bundle(context: &Context, site: Rect) -> bool {
    let (polylines, segments) = (context.shared(EdgePolylines::new), context.shared(Segments::new));
    let max_bundle_width: f64 =
        context.model.lines.iter().map(|_| context.profile.lane_pitch).sum();
    let area = site.inset(max_bundle_width + context.tolerances.bundle_gap);
    let collect_lines = |get_endpoint: fn(Line) -> Point| {
        let bundle = segments
            .near(area)
            .filter(|segment| clip_segment(segment.geometry, area).is_some())
            .filter(|segment| !area.contains(get_endpoint(segment.geometry)))
            .collect_vec();
        let is_parallel =
            bundle.iter().all(|segment| has_same_direction(segment.geometry, bundle[0].geometry));
        is_parallel.then(|| {
            bundle
                .iter()
                .map(|segment| polylines[segment.polyline_index].line)
                .sorted()
                .collect_vec()
        })
    };
    collect_lines(|segment| segment.p0)
        .is_some_and(|entering| collect_lines(|segment| segment.p1) == Some(entering))
}
