//! Detects output that a failed tool wrote.

use kurbo::Rect;
use railcheck_diagram::{Geometry, SourceDefect, SourceDefectKind};

use crate::svg::display_list::DisplayItem;
use crate::svg::element::{Element, SVG_NAMESPACE, has_class, is_plantuml_root};

/// Prefixes of the lines that only an error image of `PlantUML` contains.
const PLANTUML_ERROR_PREFIXES: [&str; 4] = [
    "An error has occured",
    "An error has occurred",
    "Cannot find Graphviz",
    "Dot executable does not exist",
];
/// The label of the single node that Mermaid draws instead of a source over its size limit.
const MERMAID_SIZE_ERROR: &str = "Maximum text size in diagram exceeded";

/// Returns the defects that concern the entire file.
pub(crate) fn find_file_defects(
    root: Element,
    items: &[DisplayItem],
    canvas: Rect,
) -> impl Iterator<Item = SourceDefect> + use<> {
    let missing_namespace = (root.tag_name().namespace() != Some(SVG_NAMESPACE))
        .then_some(SourceDefect { kind: SourceDefectKind::MissingNamespace, bounds: canvas });
    missing_namespace.into_iter().chain(find_error_image(root, items))
}

fn find_error_image(root: Element, items: &[DisplayItem]) -> Option<SourceDefect> {
    let lines = items.iter().filter_map(|display_item| match &display_item.item.geometry {
        Geometry::Text(run) => Some((display_item, run.text.as_str())),
        _ => None,
    });
    let is_mermaid_error = |&(display_item, text): &(&DisplayItem, &str)| {
        text == MERMAID_SIZE_ERROR
            || text.starts_with("Syntax error in")
                && has_class(display_item.element, &["error-text"])
    };
    let (tool, (display_item, message)) = if !is_plantuml_root(root) {
        ("Mermaid", lines.clone().find(is_mermaid_error)?)
    } else if lines.clone().any(|(_, text)| is_plantuml_source_location(text)) {
        // The source listing follows the location, and the message follows the listing.
        ("PlantUML", lines.clone().next_back()?)
    } else {
        let is_error = |text: &str| PLANTUML_ERROR_PREFIXES.iter().any(|p| text.starts_with(p));
        // A crash report or a Graphviz error has no boxes with an outline, unlike a diagram that
        // quotes such a message.
        let has_outlines = items.iter().any(|display_item| {
            matches!(display_item.item.geometry, Geometry::Shape { outline_width, .. } if outline_width > 0.0)
        });
        ("PlantUML", lines.clone().find(|&(_, text)| !has_outlines && is_error(text))?)
    };
    let kind = SourceDefectKind::ErrorImage { tool, message: message.to_owned() };
    Some(SourceDefect { kind, bounds: display_item.item.bounds() })
}

/// Whether `text` has the form `[From FILE (line N) ]`.
fn is_plantuml_source_location(text: &str) -> bool {
    text.starts_with("[From ") && text.contains("(line ") && text.ends_with(']')
}
