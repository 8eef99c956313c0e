//! The part of `missing-station` that checks metro maps.

use railcheck_diagram::{Geometry, NodeKind, Role};

use crate::analysis::connectivity::{MarkerBounds, OwnerMap, get_expected_model};
use crate::rules::prelude::*;

pub(in crate::rules) fn check(context: &Context, findings: &mut Findings) {
    let (owners, markers) = (context.shared(OwnerMap::new), context.shared(MarkerBounds::new));
    let mut has_label = vec![false; markers.0.len()];
    for item in &context.scene.items {
        if let (Role::Label | Role::InnerLabel, Geometry::Text(_), Some(node)) =
            (item.role, &item.geometry, owners.get_node(item))
        {
            has_label[node.0] = true;
        }
    }
    let tolerance = context.tolerances.marker_place;
    let stations = get_expected_model(context).nodes.iter().zip(&markers.0).zip(has_label);
    findings.extend(stations.filter_map(|((node, marker_bounds), has_label)| {
        let needs_label = node.kind != NodeKind::Icon && !node.label.trim().is_empty();
        let missing_part = match marker_bounds.iter().copied().reduce(|a, b| a.union(b)) {
            _ if node.kind == NodeKind::Hidden => return None,
            None => "marker",
            Some(union) if !union.inflate(tolerance, tolerance).contains(node.center()) => {
                "marker at its position"
            }
            _ if needs_label && !has_label => "label",
            _ => return None,
        };
        let message = format!("station `{}` has no {missing_part}", node.id);
        Some(Finding::new(node.bounds, message).on(&node.id))
    }));
}
