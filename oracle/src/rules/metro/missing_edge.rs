//! The part of `missing-edge` that checks metro maps.

use railcheck_diagram::geometry::build_square;

use crate::analysis::connectivity::{ConnectivityDiff, get_expected_model};
use crate::rules::prelude::*;

/// The maximum distance from a stroke's end to a section boundary that it lies on, in px.
const MAX_BOUNDARY_DISTANCE: f64 = 1.0;
/// The margin by which a finding's box exceeds that distance, in px.
const FINDING_MARGIN: f64 = 4.0;

pub(in crate::rules) fn check(context: &Context, findings: &mut Findings) {
    let (model, connectivity) =
        (get_expected_model(context), context.shared(ConnectivityDiff::new));
    findings.extend(connectivity.missing.iter().map(|&(connection, bbox)| {
        connection.build_finding(context, bbox, |[line, source, target]| {
            format!("line `{line}` does not connect `{source}` to `{target}`")
        })
    }));
    findings.extend(connectivity.unreached.iter().map(|&(node, line)| {
        let (node, line) = (&model[node], &model[line].id);
        let message = format!("line `{line}` does not reach its station `{}`", node.id);
        Finding::new(node.bounds, message).on(&node.id).on(line)
    }));
    // Away from a boundary, an unconnected end may be a hidden station.
    findings.extend(connectivity.dangling_ends.iter().filter_map(|&(line, endpoint)| {
        let (site, line) = (build_square(endpoint, MAX_BOUNDARY_DISTANCE), &model[line].id);
        let (_, &group) =
            context.groups().near(site).find(|(bounds, _)| !bounds.contains_rect(site))?;
        let message = format!("line `{line}` ends at the boundary of `{}`", context.name(group));
        Some(Finding::new(site.inflate(FINDING_MARGIN, FINDING_MARGIN), message).on(group).on(line))
    }));
}
