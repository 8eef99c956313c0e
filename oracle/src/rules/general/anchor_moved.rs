use railcheck_diagram::geometry::{build_square, compute_rect_distance};
use railcheck_diagram::{ElementRef, Role};

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "anchor-moved",
    layers: &[Layer::Guard],
    severity: Severity::Error,
    needs: &[],
    summary: "A marker's position disagrees with the model, or a phase changed a frozen position.",
    doc: "The marker's centre is outside the node's bounds in the model, so a late step moved only \
          one of them and routes end at the wrong position. A phase guard built on `frozen` \
          detects the change in the phase that makes it.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.station("a", (0.0, 0.0)).station("b", (80.0 + x, 0.0));
            builder.edge("a", "b", [(0.0, 0.0), (80.0, 0.0)]);
            builder.edit(|diagram| {
                diagram.model.nodes[1].bounds = build_square((80.0, 0.0).into(), 5.0);
            })
        },
        defects: &[30.0, 5.6],
        near_misses: &[5.4],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    findings.extend(context.scene.items.iter().filter_map(|item| {
        let (Role::Marker, Some(ElementRef::Node(node))) = (item.role, item.owner) else {
            return None;
        };
        let (marker_bounds, model_bounds) = (item.bounds(), context.model[node].bounds);
        let distance =
            compute_rect_distance(build_square(marker_bounds.center(), 0.0), model_bounds);
        (distance > context.tolerances.coordinate).then(|| {
            let name = context.name(node);
            let message =
                format!("`{name}` is drawn {distance:.1} px outside its bounds in the model");
            Finding::new(marker_bounds.union(model_bounds), message).on(node).amount(distance)
        })
    }));
}
