use kurbo::Shape;
use railcheck_diagram::{Geometry, SceneItem};

use crate::analysis::visibility::is_opaque;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "empty-diagram",
    layers: &[Layer::Render],
    severity: Severity::Error,
    needs: &[],
    summary: "Nothing is drawn on the canvas.",
    doc: "The image has at most a background, as when a tool received empty input or an export \
          selected nothing, or an opaque background is painted over everything else. \
          A file with content that railcheck cannot interpret is exempt, and its \
          coverage says so.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.canvas((0.0, 0.0, 100.0, 50.0)).node("a", (x, 10.0, x + 40.0, 40.0))
        },
        defects: &[110.0],
        near_misses: &[50.0],
    },
};

/// The maximum fraction of the canvas that a background leaves uncovered, as at rounded corners.
const MAX_UNCOVERED_FRACTION: f64 = 0.01;

fn check(context: &Context, findings: &mut Findings) {
    let diagram = context.diagram;
    if !diagram.limitations.is_empty() || !diagram.source_defects.is_empty() {
        return;
    }
    let mut items =
        context.scene.items.iter().filter(|item| item.bounds().overlaps(diagram.canvas));
    let message = match (items.next_back(), items.next()) {
        (None, _) => "nothing is drawn on the canvas",
        (Some(last), Some(_)) if hides_canvas(context, last) => {
            "an opaque background is painted last and hides everything on the canvas"
        }
        _ => return,
    };
    findings.push(Finding::new(diagram.canvas, message));
}

/// Returns whether `item` is an opaque rectangle without holes that covers the canvas.
fn hides_canvas(context: &Context, item: &SceneItem) -> bool {
    let Geometry::Shape { path, .. } = &item.geometry else { return false };
    let (canvas, bounds) = (context.diagram.canvas, path.bounding_box());
    let covered_area = bounds.intersect(canvas).area() - (bounds.area() - path.area().abs());
    is_opaque(context, item)
        && path.subpaths().count() == 1
        && covered_area >= (1.0 - MAX_UNCOVERED_FRACTION) * canvas.area()
}
