use railcheck_diagram::{SourceDefect, SourceDefectKind};

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "render-error",
    layers: &[Layer::Render],
    severity: Severity::Error,
    needs: &[],
    summary: "The image is a tool's error message, not a diagram.",
    doc: "Some tools draw a syntax error as an SVG, which is then committed in place of the \
          diagram. Correct the source and render it again.",
    check,
    example: Example {
        draw: |builder, defect_count| {
            let (message, bounds) = ("Syntax error in text", Rect::new(0.0, 0.0, 105.0, 12.0));
            let kind = SourceDefectKind::ErrorImage { tool: "Mermaid", message: message.into() };
            let defect = (defect_count > 0.0).then_some(SourceDefect { kind, bounds });
            builder.label(message, bounds).edit(|diagram| diagram.source_defects.extend(defect))
        },
        defects: &[1.0],
        near_misses: &[0.0],
    },
};

fn check(context: &Context, findings: &mut Findings) {
    for SourceDefect { kind, bounds } in &context.diagram.source_defects {
        if let SourceDefectKind::ErrorImage { tool, message } = kind {
            let message = format!("the image is an error message of {tool}: \"{message}\"");
            findings.push(Finding::new(*bounds, message));
        }
    }
}
