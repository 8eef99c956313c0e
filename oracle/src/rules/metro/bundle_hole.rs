use railcheck_diagram::NodeKind;
use railcheck_diagram::geometry::find_axis;

use crate::analysis::{EdgePolyline, EdgePolylines, Segments};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "bundle-hole",
    layers: &[Layer::Route],
    severity: Severity::Warning,
    needs: &[Need::Metro, Need::Routes],
    summary: "A marker spans a lane that no line uses.",
    doc: "The marker is longer than necessary, and one bundle looks like two. Interchanges are \
          exempt, as is a lane that a line occupies elsewhere.",
    check,
    example: Example {
        draw: |builder, y| {
            builder
                .metro()
                .node("a", (-5.0, -5.0, 5.0, y + 5.0))
                .node("b", (85.0, -5.0, 95.0, y + 5.0));
            builder.edge("a", "b", [(0.0, 0.0), (90.0, 0.0)]).on("dna");
            builder.edge("a", "b", [(0.0, y), (90.0, y)]).on("rna")
        },
        defects: &[12.0, 6.1],
        near_misses: &[6.0],
    },
};

/// The largest gap between adjacent lanes that contains no empty lane, in lane pitches.
const MAX_LANE_GAP_PITCHES: f64 = 1.5;

fn check(context: &Context, findings: &mut Findings) {
    let mut lanes = Vec::new();
    for stub in context.shared(EdgePolylines::new).iter().flat_map(EdgePolyline::iter_stubs) {
        if let (NodeKind::Plain | NodeKind::Icon, Some(axis)) =
            (context.model[stub.node].kind, find_axis(stub.segment))
        {
            lanes.push((stub.node, axis, stub.segment.p0.get_coord(axis.cross())));
        }
    }
    lanes.sort_by(|a, b| a.0.cmp(&b.0).then(a.2.total_cmp(&b.2)));
    let (segments, pitch) = (context.shared(Segments::new), context.profile.lane_pitch);
    findings.extend(lanes.array_windows().filter_map(
        |&[(node, axis, low), (next_node, next_axis, high)]| {
            let gap = high - low;
            if (node, axis) != (next_node, next_axis) || gap <= MAX_LANE_GAP_PITCHES * pitch {
                return None;
            }
            let mut strip = context.diagram.canvas;
            strip.set_coords(axis.cross(), low + pitch / 2.0, high - pitch / 2.0);
            let is_occupied = segments
                .axis_aligned
                .near(strip)
                .any(|(_, segment)| find_axis(segment.geometry) == Some(axis));
            (!is_occupied).then(|| {
                let message =
                    format!("adjacent lanes at `{}` are {gap:.1} px apart", context.name(node));
                Finding::new(context.model[node].bounds, message).on(node).amount(gap)
            })
        },
    ));
}
