use railcheck_diagram::geometry::{build_square, find_crossing};

use crate::analysis::{EdgePolylines, Segments};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "avoidable-crossing",
    layers: &[Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::Routes],
    summary: "Two edges cross each other more than once.",
    doc: "The graph may force one crossing, but exchanging the sub-paths between two crossings \
          removes both. Crossings at a node, and those of a metro line with itself, are exempt.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.station("a", (0.0, 0.0)).station("b", (140.0, 0.0));
            builder.station("c", (0.0, 30.0)).station("d", (140.0, 30.0));
            builder.edge("a", "b", [(0.0, 0.0), (140.0, 0.0)]);
            builder.edge("c", "d", [(0.0, 30.0), (50.0, y), (90.0, y), (140.0, 30.0)])
        },
        defects: &[-20.0, -0.1],
        near_misses: &[0.0],
    },
};

/// The number of nearby segments tested against each segment. Bounds the time on a fan of
/// diagonals, whose bounding boxes all overlap.
const MAX_NEIGHBOR_COUNT: usize = 128;

fn check(context: &Context, findings: &mut Findings) {
    let (polylines, segments) = (context.shared(EdgePolylines::new), context.shared(Segments::new));
    let mut intersections = Vec::new();
    for (bounds, segment) in segments.axis_aligned.iter().chain(segments.diagonal.iter()) {
        let line = polylines[segment.polyline_index].line;
        let neighbors = segments
            .near(bounds)
            .take(MAX_NEIGHBOR_COUNT)
            .filter(|other| segment.polyline_index < other.polyline_index)
            .filter(|other| line.is_none() || polylines[other.polyline_index].line != line);
        for other in neighbors {
            let pair = [segment.polyline_index, other.polyline_index];
            intersections
                .extend(find_crossing(segment.geometry, other.geometry).map(|point| (pair, point)));
        }
    }
    intersections.sort_by_key(|&(pair, _)| pair);
    let is_clear_of_nodes =
        |site: &Rect| context.nodes().near(site.inset(context.tolerances.elbow)).next().is_none();
    let repeated = intersections.chunk_by(|a, b| a.0 == b.0).filter(|chunk| chunk.len() > 1);
    findings.extend(repeated.filter_map(|chunk| {
        let sites: Vec<_> = chunk
            .iter()
            .map(|&(_, point)| build_square(point, 0.0))
            .filter(is_clear_of_nodes)
            .collect();
        let bbox = sites.iter().copied().reduce(|a, b| a.union(b)).filter(|_| sites.len() > 1)?;
        let [first, second] = chunk[0].0.map(|index| &polylines[index]);
        let description =
            format!("crosses `{}` {} times", context.name(second.element()), sites.len());
        Some(first.build_finding(context, bbox, description).on(second.element()))
    }));
}
