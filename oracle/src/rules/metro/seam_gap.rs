use kurbo::PathEl;
use railcheck_diagram::geometry::{build_square, compute_segment_distance};
use railcheck_diagram::{Edge, ElementRef, Geometry, NodeId, NodeKind, Role};
use rustc_hash::FxHashSet;

use crate::context::StrokeSegment;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "seam-gap",
    layers: &[Layer::Route],
    severity: Severity::Error,
    needs: &[Need::Metro],
    summary: "A stroke of a line ends neither at a station nor on another stroke of that line.",
    doc: "The line has a gap or a lane offset at a port, fork or hidden station. A line may start \
          or end at a hidden station.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.metro().station("a", (0.0, 0.0)).station("_fork", (50.0, 0.0)).hidden();
            builder
                .station("b", (100.0, y))
                .edge("a", "_fork", [(0.0, 0.0), (50.0, 0.0)])
                .on("dna");
            builder.edge("_fork", "b", [(50.0, y), (100.0, y)]).on("dna")
        },
        defects: &[4.0, 1.1],
        near_misses: &[1.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (model, tolerance) = (context.model, context.tolerances.seam);
    let collect_hidden_ends = |get_end: fn(&Edge) -> Option<NodeId>| -> FxHashSet<_> {
        let ends = model.edges.iter().filter_map(|edge| get_end(edge).zip(edge.line));
        ends.filter(|&(node, _)| model[node].kind == NodeKind::Hidden).collect()
    };
    // The pairs of a hidden node and a line that both enters and leaves it.
    let pass_throughs =
        &collect_hidden_ends(|edge| edge.from) & &collect_hidden_ends(|edge| edge.to);

    for (item_index, item) in context.scene.items.iter().enumerate() {
        let (Role::Route, Some(ElementRef::Line(line)), Geometry::Stroke { path, .. }) =
            (item.role, item.owner, &item.geometry)
        else {
            continue;
        };
        for (end_index, path_element) in
            [path.elements().first(), path.elements().last()].into_iter().enumerate()
        {
            let Some(endpoint) = path_element.and_then(PathEl::end_point) else { continue };
            let area = build_square(endpoint, tolerance);
            // A loop may end on its own stroke, but the segment that has `endpoint` is excluded.
            let is_continuation = |segment: &StrokeSegment| {
                context.scene.items[segment.item_index].owner == item.owner
                    && (segment.item_index != item_index
                        || [segment.line.p0, segment.line.p1][end_index] != endpoint)
                    && compute_segment_distance(segment.line, endpoint) <= tolerance
            };
            let is_at_station =
                context.nodes().near(area).any(|(_, &node)| !pass_throughs.contains(&(node, line)));
            if !is_at_station
                && !context.strokes().near(area).any(|(_, segment)| is_continuation(segment))
            {
                let Point { x, y } = endpoint;
                let message =
                    format!("line `{}` has an unconnected end at ({x:.0}, {y:.0})", model[line].id);
                findings.push(Finding::new(area, message).on(line));
            }
        }
    }
}
