use itertools::Itertools;
use railcheck_diagram::geometry::{
    compute_segment_bounds, compute_unit_direction, find_axis, has_same_direction,
};

use crate::analysis::{EdgePath, EdgePaths};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "short-segment",
    layers: &[Layer::Route, Layer::Render],
    severity: Severity::Warning,
    needs: &[Need::Graph, Need::Paths],
    summary: "An edge has a jog of a few pixels, bends inside its arrowhead, or is no longer \
              than its arrowhead.",
    doc: "A jog looks like a rounding error. A bend inside an arrowhead makes it point sideways, \
          and an edge without a visible stroke does not read as a connection. In a layout \
          without arrowheads, the last segment must have room for one of 5 px.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.node("a", (0.0, 0.0, 40.0, 30.0)).node("b", (100.0, 0.0, 160.0, 30.0));
            builder.edge(
                "a",
                "b",
                [(40.0, 12.0), (70.0, 12.0), (70.0, 12.0 + y), (100.0, 12.0 + y)],
            )
        },
        defects: &[2.0, 3.9, 0.6],
        near_misses: &[4.1, 0.4],
    },
};

/// The maximum advance along the edge within a jog with rounded corners, in px.
const MAX_JOG_ADVANCE_PX: f64 = 12.0;
/// The cosine of the smallest bend that distorts an arrowhead: 60°.
const MAX_BEND_COSINE: f64 = 0.5;
/// The fraction of an arrowhead's length, from its tip, that must be free of bends.
const ARROW_FRACTION: f64 = 0.8;

fn check(context: &Context, findings: &mut Findings) {
    for path in context.shared(EdgePaths::new).iter() {
        check_jogs(context, path, findings);
        match check_length(context, path) {
            Some(finding) => findings.push(finding),
            None => {
                findings.extend((0..2).filter_map(|end| check_terminal_bend(context, path, end)));
            }
        }
    }
}

fn check_jogs(context: &Context, path: &EdgePath, findings: &mut Findings) {
    let tolerances = context.tolerances;
    let segments = path
        .iter_straight_segments()
        .filter(|&segment| find_axis(segment).is_some() && segment.length() >= tolerances.jog);
    findings.extend(segments.tuple_windows().filter_map(|(before, after)| {
        let (direction, step) = (compute_unit_direction(before), after.p0 - before.p1);
        let offset = direction.cross(step).abs();
        let is_jog = has_same_direction(before, after)
            && offset > tolerances.coordinate
            && offset < tolerances.jog
            && direction.dot(step).abs() <= MAX_JOG_ADVANCE_PX;
        is_jog.then(|| {
            let description = format!("has a jog of {offset:.1} px");
            path.build_finding(context, Rect::from_points(before.p1, after.p0), description)
                .amount(offset)
        })
    }));
}

fn check_length(context: &Context, path: &EdgePath) -> Option<Finding> {
    let arrow_length = path.ends.iter().filter_map(|end| end.arrow_length).reduce(|a, b| a + b)?;
    let length = path.measure_length()
        + path.ends.iter().map(|end| end.tip.distance(end.point)).sum::<f64>();
    (length <= arrow_length + context.tolerances.coordinate).then(|| {
        let bbox = path.bounds().union_pt(path.ends[0].tip).union_pt(path.ends[1].tip);
        let description = format!("is {length:.1} px long, and its arrowhead covers all of it");
        path.build_finding(context, bbox, description).amount(length)
    })
}

fn check_terminal_bend(context: &Context, path: &EdgePath, end_index: usize) -> Option<Finding> {
    let end = &path.ends[end_index];
    let has_implied_arrow = end_index == 1 && context.model.edges[path.edge_index].route.is_some();
    let min_length = (end.arrow_length.map(|length| length * ARROW_FRACTION))
        .or(has_implied_arrow.then_some(context.tolerances.terminal_length))?;
    let ((last, true), (previous, true)) = path.iter_from_end(end_index).next_tuple()? else {
        return None;
    };
    let length = last.p1.distance(end.tip);
    let is_bend =
        compute_unit_direction(last).dot(compute_unit_direction(previous)) < MAX_BEND_COSINE;
    (is_bend && length < min_length).then(|| {
        let description = format!("bends {length:.1} px from its end, inside the arrowhead");
        path.build_finding(context, compute_segment_bounds(last).union_pt(end.tip), description)
            .amount(length)
    })
}
