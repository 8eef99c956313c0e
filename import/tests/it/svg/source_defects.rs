//! Broken output and content that cannot be checked are recorded on the diagram.

use railcheck_diagram::{Limitation, SourceDefectKind};
use railcheck_import::svg::read_svg;
use rstest::rstest;

use super::wrap_in_svg;

fn read_defects(svg: &str) -> Vec<SourceDefectKind> {
    read_svg(svg).unwrap().source_defects.into_iter().map(|defect| defect.kind).collect()
}

fn wrap_in_plantuml(body: &str) -> String {
    wrap_in_svg(body).replace("<svg ", "<svg zoomAndPan='magnify' contentStyleType='text/css' ")
}

#[test]
fn root_without_namespace_is_a_defect() {
    assert_eq!(read_defects("<svg><circle r='9'/></svg>"), [SourceDefectKind::MissingNamespace]);
}

#[rstest]
#[case("<path id='e' d='MNaN,NaNLNaN,NaN' stroke='red'/>", "e", "d")]
#[case("<g id='e'><path d='M0 0H9L+Inf 9' stroke='red'/></g>", "e", "d")]
#[case("<rect width='9' height='NaN'/>", "rect", "height")]
#[case("<g transform='translate(undefined, NaN)'><text>yes</text></g>", "g", "transform")]
fn non_finite_coordinate_is_a_defect(
    #[case] body: &str,
    #[case] element: String,
    #[case] attribute: String,
) {
    let expected = SourceDefectKind::NonFiniteGeometry { element, attribute };
    assert_eq!(read_defects(&wrap_in_svg(body)), [expected]);
}

#[rstest]
#[case(
    wrap_in_svg("<text class='error-text'>Syntax error in text</text>"),
    "Mermaid",
    "Syntax error in text"
)]
#[case(
    wrap_in_plantuml("<text>[From a.puml (line 2) ]</text><text y='20'>Syntax Error?</text>"),
    "PlantUML",
    "Syntax Error?"
)]
#[case(wrap_in_plantuml("<text>Cannot find Graphviz</text>"), "PlantUML", "Cannot find Graphviz")]
fn error_image_is_a_defect(
    #[case] svg: String,
    #[case] tool: &'static str,
    #[case] message: String,
) {
    assert_eq!(read_defects(&svg), [SourceDefectKind::ErrorImage { tool, message }]);
}

#[rstest]
#[case::empty_label(wrap_in_svg("<g transform='translate(undefined, NaN)'><text/></g>"))]
#[case::unpainted(wrap_in_svg("<path d='MNaN 0' fill='none'/>"))]
#[case::class_name(wrap_in_svg("<circle r='9' class='NaN'/>"))]
#[case::label(wrap_in_svg("<text>Syntax error in text</text>"))]
#[case::boxed_label(wrap_in_plantuml(
    "<circle r='9' stroke='red'/><text>An error has occurred</text>"
))]
fn valid_drawing_has_no_defect(#[case] svg: String) {
    assert_eq!(read_defects(&svg), []);
}

#[rstest]
#[case::image("<image width='200' height='100' href='a.png'/>", Some(Limitation::ImageOnly))]
#[case::captioned_image("<image width='90' height='90' href='a.png'/><text>a</text>", None)]
#[case::glyphs(
    "<path d='M0 0h2v9h-2zM4 0h2v7h4v2h-6zM12 0h2v9h-2zM16 0h6v2h-2v7h-2v-7h-2zM24 0h2v9h-2z'/>",
    Some(Limitation::OutlinedText)
)]
#[case::bars("<path d='M0 0h2v9h-2zM4 2h2v7h-2zM8 0h2v9h-2zM12 1h2v8h-2zM16 0h2v9h-2z'/>", None)]
fn unreadable_content_is_a_limitation(#[case] body: &str, #[case] expected: Option<Limitation>) {
    assert_eq!(read_svg(&wrap_in_svg(body)).unwrap().limitations.pop_first(), expected);
}
