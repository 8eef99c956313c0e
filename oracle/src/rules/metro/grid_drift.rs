use itertools::Itertools;
use railcheck_diagram::geometry::compute_axis_overlap;
use railcheck_diagram::{FlowDirection, NodeId, NodeKind, PortRole};
use rustc_hash::FxHashMap;

use crate::analysis::EdgePolylines;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "grid-drift",
    layers: &[Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::Metro, Need::Routes],
    summary: "A trunk is offset between adjacent sections, or two stations on rails share a \
              column.",
    doc: "Two sections in one row that are connected only to each other, by one pair of stations, \
          should have their trunks aligned. In a section drawn as rails, each station has its own \
          column.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.metro().group("qc", (0.0, 0.0, 60.0, 60.0)).flow(FlowDirection::Right);
            builder.group("map", (110.0, y, 170.0, 60.0 + y)).flow(FlowDirection::Right);
            builder
                .station("a", (30.0, 30.0))
                .inside("qc")
                .station("b", (140.0, 30.0 + y))
                .inside("map");
            let points = [(30.0, 30.0), (75.0, 30.0), (95.0, 30.0 + y), (140.0, 30.0 + y)];
            builder.edge("a", "b", points).on("dna").rounded(10.0)
        },
        defects: &[15.0, -5.1, 59.0],
        near_misses: &[5.0, 60.0],
    },
};

/// The number of segments in a dogleg.
const DOGLEG_SEGMENT_COUNT: usize = 3;

fn check(context: &Context, findings: &mut Findings) {
    check_trunk_offsets(context, findings);
    check_rail_columns(context, findings);
}

fn check_trunk_offsets(context: &Context, findings: &mut Findings) {
    let (model, polylines) = (context.model, context.shared(EdgePolylines::new));
    let inter_section = polylines.iter().filter_map(|polyline| {
        let [source_group, target_group] = polyline.end_nodes?.map(|node| model[node].group);
        (source_group != target_group).then_some((polyline, source_group, target_group))
    });
    // The node pair by which each section is left or entered; `None` if there are several.
    let mut unique_connections = FxHashMap::default();
    for (polyline, source_group, target_group) in inter_section.clone() {
        for key in [(PortRole::Exit, source_group), (PortRole::Entry, target_group)] {
            let connection = unique_connections.entry(key).or_insert(polyline.end_nodes);
            connection.take_if(|nodes| Some(*nodes) != polyline.end_nodes);
        }
    }
    findings.extend(inter_section.filter_map(|(polyline, source_group, target_group)| {
        unique_connections[&(PortRole::Exit, source_group)]
            .and(unique_connections[&(PortRole::Entry, target_group)])
            .filter(|_| !polyline.is_backward)?;
        let (source, target) = (&model[source_group?], &model[target_group?]);
        let cross_axis = source.flow.filter(|_| source.flow == target.flow)?.axis().cross();
        let is_same_row = compute_axis_overlap(source.bounds?, target.bounds?, cross_axis) > 0.0;
        let is_dogleg = polyline.segments.len() == DOGLEG_SEGMENT_COUNT;
        let offset = polyline.measure_end_offset(cross_axis);
        (is_same_row && is_dogleg && offset > context.tolerances.trunk_step).then(|| {
            let description =
                format!("is offset by {offset:.1} px between `{}` and `{}`", source.id, target.id);
            polyline.build_finding(context, polyline.bounds(), description).amount(offset)
        })
    }));
}

fn check_rail_columns(context: &Context, findings: &mut Findings) {
    let model = context.model;
    let columns = model.nodes.iter().zip(0..).filter_map(|(node, index)| {
        let group =
            node.group.filter(|&group| model[group].rails && node.kind == NodeKind::Plain)?;
        let coordinate = node.center().get_coord(model[group].flow?.axis());
        (!node.off_track).then_some((group, coordinate, NodeId(index)))
    });
    let sorted = columns.sorted_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for ((group, low, first), (next_group, high, second)) in sorted.tuple_windows() {
        if group == next_group && high - low <= context.tolerances.same_place {
            let message =
                format!("`{}` and `{}` share a column of rails", model[first].id, model[second].id);
            let bbox = model[first].bounds.union(model[second].bounds);
            findings.push(Finding::new(bbox, message).on(first).on(second));
        }
    }
}
