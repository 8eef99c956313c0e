//! SVGs whose items have no roles.

use rstest::rstest;

use super::{list_violations, wrap_in_svg};

#[rstest]
#[case::shadow(r#"<text x="51" y="51">Title</text><text x="50" y="50">Title</text>"#, "")]
#[case::duplicate_text(
    r#"<text x="54" y="51">Title</text><text x="50" y="50">Title</text>"#,
    "label-overlap Title Title"
)]
#[case::tight_lines(r#"<text x="50" y="50">(ggg)<tspan x="50" dy="0.91em">ÅÅÅ</tspan></text>"#, "")]
#[case::rotated(r#"<g transform="rotate(45 50 20)"><text x="50" y="20">First label</text></g><g transform="rotate(45 64 20)"><text x="64" y="20">Second label</text></g>"#, "")]
#[case::oversized_background(
    r#"<rect x="-50" y="-50" width="400" height="400" fill="white"/><circle cx="50" cy="50" r="9"/>"#,
    ""
)]
#[case::stroke_ends_at_canvas_edge(r#"<path d="M0 50H200" stroke="red" stroke-width="6"/>"#, "")]
#[case::stroke_along_canvas_edge(
    r#"<path d="M0 99H200" stroke="red" stroke-width="6"/>"#,
    "clipped stroke"
)]
#[case::transparent_background(r#"<text x="50" y="50" fill="white">Title</text>"#, "")]
#[case::translucent(r#"<rect width="200" height="100" fill="white"/><text x="50" y="50" opacity="0.5">Title</text>"#, "low-contrast Title")]
#[case::translucent_large_text(r#"<rect width="200" height="100" fill="white"/><text x="50" y="50" opacity="0.5" font-size="24">Title</text>"#, "")]
#[case::on_a_shape(r#"<rect width="200" height="100" fill="white"/><circle cx="60" cy="50" r="30"/><text x="50" y="50">Title</text>"#, "low-contrast Title")]
#[case::on_an_image(r#"<rect width="200" height="100"/><image href="photo.png" x="9" width="99" height="99"/><text x="50" y="50">Title</text>"#, "")]
fn role_independent_rules_run_on_an_unknown_dialect(#[case] body: &str, #[case] expected: &str) {
    assert_eq!(list_violations(&wrap_in_svg(body)), expected);
}
