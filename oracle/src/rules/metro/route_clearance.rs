//! The part of `route-clearance` that checks metro maps.

use railcheck_diagram::Side;
use railcheck_diagram::geometry::{compute_axis_overlap, find_axis};

use crate::analysis::{EdgePolylines, ParallelPairs, Segments};
use crate::rules::prelude::*;

pub(in crate::rules) fn check(context: &Context, findings: &mut Findings) {
    check_section_clearance(context, findings);
    check_bundle_clearance(context, findings);
}

fn check_section_clearance(context: &Context, findings: &mut Findings) {
    let (polylines, tolerances) = (context.shared(EdgePolylines::new), context.tolerances);
    let clearance = tolerances.box_clearance.max(tolerances.box_contact);
    for (lane, segment) in context.shared(Segments::new).axis_aligned.iter() {
        let polyline = &polylines[segment.polyline_index];
        for (bounds, &group) in context.groups().near(lane.inset(clearance)) {
            findings.extend(Side::ALL.into_iter().filter_map(|side| {
                let axis = find_axis(segment.geometry).filter(|&axis| axis != side.axis())?;
                let gap =
                    (segment.geometry.p0.get_coord(side.axis()) - side.coordinate_in(bounds)).abs();
                (gap < clearance && compute_axis_overlap(lane, bounds, axis) > clearance).then(
                    || {
                        let name = context.name(group);
                        let description =
                            format!("runs {gap:.1} px from the {} of `{name}`", side.name());
                        let bbox = lane.intersect(bounds.inset(clearance));
                        let finding = polyline
                            .build_finding(context, bbox, description)
                            .on(group)
                            .amount(gap);
                        if gap < tolerances.box_contact { finding } else { finding.warning() }
                    },
                )
            }));
        }
    }
}

fn check_bundle_clearance(context: &Context, findings: &mut Findings) {
    let (polylines, pairs) =
        (context.shared(EdgePolylines::new), context.shared(ParallelPairs::new));
    let antiparallel = pairs
        .iter()
        .filter(|pair| pair.is_antiparallel && pair.length > context.tolerances.side_by_side);
    findings.extend(antiparallel.map(|pair| {
        let [first, second] = pair.polyline_indices.map(|index| &polylines[index]);
        let (gap, name) = (pair.gap, context.name(second.element()));
        let description = format!("runs {gap:.1} px from `{name}`, in the opposite direction");
        first
            .build_finding(context, pair.bounds, description)
            .on(second.element())
            .amount(gap)
            .warning()
    }));
}
