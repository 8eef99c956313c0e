use railcheck_diagram::Geometry;
use railcheck_diagram::geometry::EPSILON;

use crate::analysis::{describe_item, identify_item};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "small-text",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::OptIn],
    summary: "Text is smaller than the limit. Off by default.",
    doc: "Small text is hard to read without zooming. The size is in the diagram's user units, \
          after transforms.",
    check,
    example: Example {
        draw: |builder, size| {
            builder.node("a", (0.0, 0.0, 80.0, 40.0));
            builder.label("cache", (24.0, 14.0, 56.0, 14.0 + size))
        },
        defects: &[7.0, 11.9],
        near_misses: &[12.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let min_size = context.tolerances.min_font_size;
    findings.extend(context.scene.items.iter().filter_map(|item| {
        let Geometry::Text(run) = &item.geometry else { return None };
        let size = run.font_size * run.scale();
        (size < min_size - EPSILON).then(|| {
            let subject = describe_item(context, item);
            let message =
                format!("{subject} has a font size of {size:.1} px; the minimum is {min_size} px");
            Finding::new(item.bounds(), message).on(identify_item(item)).amount(size)
        })
    }));
}
