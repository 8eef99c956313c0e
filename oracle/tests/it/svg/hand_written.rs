//! Severe defects in SVGs without a dialect, each with similar drawings that are correct.

use itertools::Itertools;
use railcheck_oracle::validate_render;
use rstest::rstest;

use super::wrap_in_svg;

const LONG_LABEL: &str = "Notification dispatcher for all tenants";
/// A node at the top, with an edge that ends at (100, 50).
const SOURCE_WITH_EDGE: &str = r#"<rect x="80" y="2" width="40" height="20" fill="white" stroke="black"/>
    <text x="100" y="15" text-anchor="middle">Root</text><path d="M100 22V50" stroke="black"/>"#;

/// Returns a box of 60 by 30 units with a centred `label`.
fn draw_node(label: &str, x: u8, y: u8) -> String {
    format!(
        r#"<g transform="translate({x} {y})"><rect width="60" height="30" fill="white" stroke="black"/>
        <text x="30" y="18" text-anchor="middle">{label}</text></g>"#
    )
}

fn declare_node(id: &str, content: &str) -> String {
    format!(r#"<g data-railcheck-role="node" data-railcheck-id="{id}">{content}</g>"#)
}

/// Returns the distinct severities of the violations of `rule`.
fn list_severities(body: &str, rule: &str) -> String {
    let result = validate_render(&wrap_in_svg(body), None).unwrap();
    let violations = result.iter().filter(|violation| violation.rule == rule);
    violations.map(|violation| violation.severity.name()).sorted().dedup().join(" ")
}

#[rstest]
#[case::one_position(draw_node("API", 20, 20) + &draw_node("Cache", 20, 20) + &draw_node("DB", 20, 20), "error")]
#[case::small_offset(draw_node("API", 20, 20) + &draw_node("DB", 24, 23), "error")]
#[case::large_offset(draw_node("API", 20, 20) + &draw_node("DB", 41, 25), "error")]
#[case::equal_labels(draw_node("Pod", 20, 20) + &draw_node("Pod", 24, 23), "")]
#[case::unlabelled_copy(draw_node("", 20, 20) + &draw_node("Pod", 24, 23), "")]
#[case::declared(declare_node("a", &draw_node("Pod", 20, 20)) + &declare_node("b", &draw_node("Pod", 35, 25)), "error")]
fn only_copies_of_one_node_are_a_stack(#[case] body: String, #[case] expected: &str) {
    assert_eq!(list_severities(&body, "node-overlap"), expected);
}

#[rstest]
#[case::centred(SOURCE_WITH_EDGE, r#"x="100" text-anchor="middle""#, "error")]
#[case::starts_inside(SOURCE_WITH_EDGE, r#"x="88""#, "error")]
#[case::without_an_edge("", r#"x="100" text-anchor="middle""#, "")]
fn text_much_wider_than_a_connected_box_overflows(
    #[case] source: &str,
    #[case] position: &str,
    #[case] expected: &str,
) {
    let body = format!(
        r#"{source}<rect x="85" y="50" width="30" height="20" fill="white" stroke="black"/>
        <text {position} y="63">{LONG_LABEL}</text>"#
    );
    assert_eq!(list_severities(&body, "text-overflow"), expected);
}

#[rstest]
#[case::paragraph(r#"<tspan x="100" dy="14">request</tspan>"#, "error")]
#[case::separate_caption(r#"</text><text x="100" y="75" text-anchor="middle">request"#, "")]
#[case::smaller_caption(r#"<tspan x="100" dy="14" font-size="8">request</tspan>"#, "")]
fn line_below_its_box_overflows(#[case] second_line: &str, #[case] expected: &str) {
    let body = format!(
        r#"{SOURCE_WITH_EDGE}<rect x="70" y="50" width="60" height="15" fill="white" stroke="black"/>
        <text x="100" y="61" text-anchor="middle">Validate{second_line}</text>"#
    );
    assert_eq!(list_severities(&body, "text-overflow"), expected);
}

#[rstest]
#[case::opaque(r#"<rect width="200" height="100" fill="white"/>"#, "error")]
#[case::translucent(r#"<rect width="200" height="100" fill="white" opacity="0.2"/>"#, "")]
#[case::frame(r#"<rect width="200" height="100" fill="none" stroke="black"/>"#, "")]
#[case::with_a_hole(r#"<path d="M0 0H200V100H0zM5 5H195V95H5z" fill-rule="evenodd"/>"#, "")]
#[case::partial(r#"<rect x="100" width="100" height="100" fill="white"/>"#, "")]
fn background_painted_last_empties_the_diagram(#[case] cover: &str, #[case] expected: &str) {
    assert_eq!(list_severities(&(draw_node("API", 20, 20) + cover), "empty-diagram"), expected);
}
