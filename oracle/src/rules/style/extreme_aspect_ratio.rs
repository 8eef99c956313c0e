use crate::metrics::boxes::compute_content_bounds;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "extreme-aspect-ratio",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Warning,
    needs: &[Need::OptIn],
    summary: "A diagram is too wide or too tall. Off by default.",
    doc: "Scaled to fit a page, its text becomes too small. The ratio is that of the content's \
          bounding box, without the title and the legend.",
    check,
    example: Example {
        draw: |builder, width| {
            builder.node("a", (0.0, 0.0, 16.0, 50.0)).node("b", (width - 16.0, 0.0, width, 50.0))
        },
        defects: &[240.0, 151.0, 19.0],
        near_misses: &[149.0, 21.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    let (min, max) = (context.tolerances.min_aspect_ratio, context.tolerances.max_aspect_ratio);
    let Some(bounds) = compute_content_bounds(context.diagram) else { return };
    let ratio = bounds.width() / bounds.height();
    if ratio.is_finite() && !(min..=max).contains(&ratio) {
        let message = format!("the aspect ratio is {ratio:.2}, outside the range {min} to {max}");
        findings.push(Finding::new(bounds, message).amount(ratio));
    }
}
