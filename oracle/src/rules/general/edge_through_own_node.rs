use itertools::Itertools;
use railcheck_diagram::geometry::{
    build_square, clip_segment, compute_max_protrusion, sample_segment,
};
use railcheck_diagram::{NodeId, Vertex};

use super::port_direction::find_inward_port_side;
use crate::analysis::{EdgePath, EdgePaths, NodeShapes};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "edge-through-own-node",
    layers: &[Layer::Route, Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Graph, Need::Paths],
    summary: "An edge passes through its own source or target, or a loop does not leave its \
              node.",
    doc: "The edge runs across the node's text or appears to start at the wrong side, and a \
          collapsed loop is not visible at all. It is a warning if the edge only cuts a corner, \
          if an opaque node covers it, or in a hand-drawn SVG. `endpoint-inside-node` reports an \
          edge that ends in the node, and `port-direction` one that leaves a port inward.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.node("a", (0.0, 0.0, 40.0, 30.0)).node("b", (100.0, 0.0, 160.0, 30.0));
            builder.edge(
                "a",
                "b",
                [(40.0, 15.0), (70.0, 15.0), (70.0, y), (180.0, y), (180.0, 15.0), (160.0, 15.0)],
            )
        },
        defects: &[22.0, 25.9],
        near_misses: &[26.1, 45.0],
    },
};

/// The multiple of the `endpoint_depth` tolerance from which a depth is an error.
const ERROR_FACTOR: f64 = 1.75;

fn check(context: &Context, findings: &mut Findings) {
    for path in context.shared(EdgePaths::new).iter() {
        for end_index in 0..if path.is_loop() { 1 } else { 2 } {
            if let Some(Vertex::Node(node)) = path.ends[end_index].vertex
                && find_inward_port_side(context, path, end_index).is_none()
            {
                let finding = check_collapsed_loop(context, path, node)
                    .or_else(|| check_passage(context, path, end_index, node));
                findings.extend(finding.map(|finding| finding.on(node)));
            }
        }
    }
}

fn check_collapsed_loop(context: &Context, path: &EdgePath, node: NodeId) -> Option<Finding> {
    let (shapes, min_extent) = (context.shared(NodeShapes::new), context.tolerances.endpoint_depth);
    let is_outside =
        |point| shapes.measure_depth(context, node, point).is_none_or(|depth| -depth >= min_extent);
    let is_collapsed = path.is_loop()
        && !context.profile.is_manual()
        && !path.segments.iter().any(|segment| is_outside(segment.p0) || is_outside(segment.p1));
    is_collapsed.then(|| {
        let description = format!("is a loop that does not leave `{}`", context.name(node));
        path.build_finding(context, path.bounds(), description)
    })
}

/// Checks the part of `path` that remains after it has first left `node`, from `end_index`.
fn check_passage(
    context: &Context,
    path: &EdgePath,
    end_index: usize,
    node: NodeId,
) -> Option<Finding> {
    let (shapes, max_depth) = (context.shared(NodeShapes::new), context.tolerances.endpoint_depth);
    let bounds = shapes.get_body(node)?.item(context).bounds();
    let points = path.iter_from_end(end_index).flat_map(|(segment, _)| {
        let samples = clip_segment(segment, bounds.inset(-max_depth / 2.0))
            .into_iter()
            .flat_map(sample_segment);
        [segment.p0].into_iter().chain(samples.map(|(point, _)| point)).chain([segment.p1])
    });
    let measure_depth = |point| {
        let is_outside =
            compute_max_protrusion(build_square(point, 0.0), bounds) > -max_depth / 2.0;
        if is_outside { 0.0 } else { shapes.measure_depth(context, node, point).unwrap_or(0.0) }
    };
    let samples = points.map(|point| (point, measure_depth(point)));
    let mut samples = samples.skip_while(|&(_, depth)| depth > max_depth).collect_vec();
    // The other end may be inside too: that of a loop, or of an edge between overlapping nodes.
    while samples.pop_if(|&mut (_, depth)| depth > max_depth).is_some() {}
    samples.retain(|&(_, depth)| depth > max_depth);
    let &(deepest_point, depth) = samples.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let bbox = samples
        .iter()
        .fold(build_square(deepest_point, 0.0), |bbox, &(point, _)| bbox.union_pt(point));
    let is_legible = depth <= ERROR_FACTOR * max_depth
        || context.profile.is_manual()
        || shapes.covers_stroke(context, node, path.edge_index, deepest_point);
    let description =
        format!("runs {depth:.0} px deep through its own node `{}`", context.name(node));
    Some(
        path.build_finding(context, bbox, description).amount(depth.round()).warning_if(is_legible),
    )
}
