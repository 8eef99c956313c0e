//! The part of `backtrack` that checks metro maps.

use crate::analysis::{EdgePolylines, ParallelPairs};
use crate::rules::prelude::*;

pub(in crate::rules) fn check(context: &Context, findings: &mut Findings) {
    let (model, tolerances) = (context.model, context.tolerances);
    let polylines = context.shared(EdgePolylines::new);
    findings.extend(context.shared(ParallelPairs::new).iter().filter_map(|pair| {
        let [first, second] = pair.polyline_indices.map(|index| &polylines[index]);
        let is_coincident = pair.gap <= tolerances.coordinate && pair.length > tolerances.seam;
        (pair.is_antiparallel && first.line == second.line && is_coincident).then(|| {
            let description = format!("retraces {:.1} px of its own line", pair.length);
            second.build_finding(context, pair.bounds, description).amount(pair.length)
        })
    }));
    findings.extend(polylines.iter().filter(|polyline| !polyline.is_backward).filter_map(
        |polyline| {
            let group = model[polyline.end_nodes?[0]].group?;
            let (distance, bbox) =
                polyline.measure_backward_distance(model[group].flow?, model[group].bounds?);
            (distance > tolerances.wrong_way).then(|| {
                let description =
                    format!("runs {distance:.1} px against the flow of `{}`", model[group].id);
                polyline.build_finding(context, bbox, description).on(group).amount(distance)
            })
        },
    ));
}
