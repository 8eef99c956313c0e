use railcheck_diagram::{SourceDefect, SourceDefectKind};

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "invalid-svg",
    layers: &[Layer::Render],
    severity: Severity::Error,
    needs: &[],
    summary: "A browser does not display the file as an image.",
    doc: "The root element lacks `xmlns=\"http://www.w3.org/2000/svg\"`. Such markup works inline \
          in HTML, but as a file it is a broken image.",
    check,
    example: Example {
        draw: |builder, defect_count| {
            builder.node("a", (0.0, 0.0, 60.0, 30.0)).edit(|diagram| {
                let bounds = diagram.scene.compute_fitted_canvas();
                let defect = SourceDefect { kind: SourceDefectKind::MissingNamespace, bounds };
                diagram.source_defects.extend((defect_count > 0.0).then_some(defect));
            })
        },
        defects: &[1.0],
        near_misses: &[0.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    for SourceDefect { kind, bounds } in &context.diagram.source_defects {
        if *kind == SourceDefectKind::MissingNamespace {
            let message = "the root element has no SVG namespace, so a browser does not display \
                           the file; add `xmlns=\"http://www.w3.org/2000/svg\"`";
            findings.push(Finding::new(*bounds, message));
        }
    }
}
