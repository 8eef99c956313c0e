use itertools::Itertools;

use crate::analysis::{describe_item, identify_item};
use crate::metrics::bends::iter_bends;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "too-many-bends",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::OptIn, Need::Roles],
    summary: "An edge has more bends than the limit. Off by default.",
    doc: "Each bend makes an edge harder to follow. A bend is a turn of more than 10°, sharp or \
          rounded. A metro line is counted one stroke at a time.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.station("a", (0.0, 0.0)).station("b", (160.0, y));
            let detour = [(0.0, 0.0), (30.0, 0.0), (30.0, 40.0), (70.0, 40.0), (70.0, 0.0)];
            builder.edge("a", "b", detour.into_iter().chain([(120.0, 0.0), (160.0, y)]))
        },
        defects: &[40.0, 8.0],
        near_misses: &[6.0, 0.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let max_bends = context.tolerances.max_bends;
    findings.extend(context.scene.items.iter().filter_map(|item| {
        let count =
            iter_bends(item).map(|_| 1.0).sum1::<f64>().filter(|&count| count > max_bends)?;
        let subject = describe_item(context, item);
        let message = format!("{subject} has {count} bends; the maximum is {max_bends}");
        Some(Finding::new(item.bounds(), message).on(identify_item(item)).amount(count))
    }));
}
