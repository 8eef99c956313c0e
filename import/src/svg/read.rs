//! Runs the stages that convert a parsed document to a diagram.

use railcheck_diagram::Diagram;

use crate::svg::dialect::build_diagram;
use crate::svg::display_list::convert::build_display_list;
use crate::svg::document::Document;
use crate::svg::error::SvgError;
use crate::svg::limitations::find_content_limitation;
use crate::svg::options::ReadOptions;
use crate::svg::source_defects::find_file_defects;

pub(crate) fn read_document(
    document: &Document,
    options: &ReadOptions,
) -> Result<Diagram, SvgError> {
    let root = document.root;
    let display_list = build_display_list(document)?;
    let mut source_defects = document.source_defects.take();
    source_defects.extend(find_file_defects(root, &display_list.items, display_list.canvas));
    let diagram = build_diagram(document, options, display_list)?;
    let mut limitations = document.limitations.take();
    limitations.extend(find_content_limitation(root, &diagram.scene.items));
    Ok(Diagram { limitations, source_defects, ..diagram })
}
