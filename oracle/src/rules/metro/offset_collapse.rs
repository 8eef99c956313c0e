use itertools::Itertools;
use kurbo::{ParamCurve, ParamCurveNearest};
use railcheck_diagram::ElementRef;
use railcheck_diagram::geometry::build_square;

use crate::analysis::connectivity::{Overlap, Overlaps, compute_stroke_scale};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "offset-collapse",
    layers: &[Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Metro, Need::Plan],
    summary: "Two lines that have separate lanes in the layout are drawn in one lane.",
    doc: "The renderer has dropped a lane offset, so one line hides the other. Lines that share a \
          lane in the layout are exempt.",
    check,
    example: Example {
        draw: super::lines_merged::draw_parallel_lines,
        defects: &[1.0, 0.0, 1.4],
        near_misses: &[4.0, 1.5],
    },
};

/// The maximum distance from an overlap to its first line in the reference layout, in lane gaps.
const SEARCH_RADIUS_LANES: f64 = 2.0;

fn check(context: &Context, findings: &mut Findings) {
    let Some(reference) = context.reference else { return };
    let overlaps = context.shared(Overlaps::new);
    let reference_context = Context::new(reference, None, context.tolerances);
    // Returns the point of `line` in the reference layout nearest to `origin`, within `radius` px.
    let find_nearest_point = |line, origin: Point, radius: f64| {
        context
            .charge_lookups(reference_context.strokes().near(build_square(origin, radius)))
            .filter(|(_, segment)| {
                reference.scene.items[segment.item_index].owner == Some(ElementRef::Line(line))
            })
            .map(|(_, segment)| segment.line.eval(segment.line.nearest(origin, 0.0).t))
            .filter(|point| point.distance(origin) < radius)
            .min_by(|a, b| a.distance(origin).total_cmp(&b.distance(origin)))
    };
    let lane_gap = context.tolerances.planned_gap * compute_stroke_scale(context);
    let collapsed = overlaps
        .0
        .iter()
        .filter(|overlap| overlap.length >= context.tolerances.collapsed_length)
        .filter(|overlap: &&Overlap| {
            let [first, second] = overlap.lines;
            let shares_reference_lane = find_nearest_point(
                first,
                overlap.segment.midpoint(),
                SEARCH_RADIUS_LANES * lane_gap,
            )
            .and_then(|point| find_nearest_point(second, point, lane_gap))
            .is_some();
            // A search that the work budget cut short proves nothing.
            !shares_reference_lane && context.consume_budget(0)
        });
    let longest_per_pair = collapsed.dedup_by(|a, b| a.lines == b.lines);
    findings.extend(longest_per_pair.map(|overlap| {
        overlap.build_finding(context, "have separate lanes in the layout but overlap")
    }));
}
