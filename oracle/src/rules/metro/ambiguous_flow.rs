use railcheck_diagram::geometry::compute_axis_overlap;
use railcheck_diagram::{FlowDirection, PortRole};

use crate::analysis::{BoundaryCrossings, EdgePolylines};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "ambiguous-flow",
    layers: &[Layer::Guard],
    severity: Severity::Warning,
    needs: &[Need::Metro, Need::Routes],
    summary: "A section has an edge to an upstream section in its row, and nothing shows the \
              direction.",
    doc: "Lines have no arrowheads, so a reader takes the upstream section for the earlier step. \
          Exempt are backward edges, which are drawn with chevrons, exits that face the target, \
          and targets in another row or with another flow direction.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.metro().group("late", (20.0, y, 80.0, y + 40.0)).flow(FlowDirection::Right);
            builder.group("early", (110.0, 0.0, 170.0, 40.0)).flow(FlowDirection::Right);
            builder.station("a", (140.0, 20.0)).inside("early");
            builder.station("b", (50.0, y + 20.0)).inside("late");
            let detour = [(190.0, 20.0), (190.0, -20.0), (0.0, -20.0), (0.0, y + 20.0)];
            let points = [(140.0, 20.0)].into_iter().chain(detour).chain([(50.0, y + 20.0)]);
            builder.edge("a", "b", points).on("dna").rounded(10.0)
        },
        defects: &[0.0, 39.0],
        near_misses: &[40.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (model, polylines) = (context.model, context.shared(EdgePolylines::new));
    let crossings = context.shared(BoundaryCrossings::new);
    let exits = crossings.iter().filter(|crossing| crossing.role == PortRole::Exit);
    findings.extend(exits.filter_map(|exit| {
        let polyline = &polylines[exit.polyline_index];
        let [source, target] = polyline.find_end_groups(model)?.map(|group| &model[group]);
        let (source_bounds, target_bounds) = (source.bounds?, target.bounds?);
        let flow = source.flow.filter(|_| source.flow == target.flow)?;
        let upstream = flow.start_side().outward_normal();
        let is_upstream = compute_axis_overlap(source_bounds, target_bounds, flow.axis().cross())
            > 0.0
            && compute_axis_overlap(source_bounds, target_bounds, flow.axis()) <= 0.0
            && (target_bounds.center() - source_bounds.center()).dot(upstream) > 0.0;
        (is_upstream && !polyline.is_backward && exit.direction.dot(upstream) <= 0.0).then(|| {
            let description = format!(
                "runs upstream from `{}` to `{}` with no direction marker",
                source.id, target.id
            );
            polyline.build_finding(context, polyline.bounds(), description)
        })
    }));
}
