//! Which changes are visible.

use railcheck_gallery::{Change, Diff, DiffOptions};
use rstest::rstest;

use crate::{TestDirectory, diff_pair};

fn wrap_in_svg(body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:e="urn:editor" width="120" height="60">{body}</svg>"#
    )
}

/// Compares `body` with a copy in which each `from` is replaced by `to`.
fn diff_replacement(body: &str, from: &str, to: &str, options: &DiffOptions) -> Change {
    let sides =
        [("base/x.svg", wrap_in_svg(body)), ("head/x.svg", wrap_in_svg(&body.replace(from, to)))];
    let directory = TestDirectory::with_files(&sides);
    Diff::compute(&directory.join("base"), &directory.join("head"), options)
        .unwrap()
        .entries
        .remove(0)
}

const SHAPES: &str = r#"<rect class="a" x="9" y="9" width="30" height="9"/><text class="a" x="9" y="40">Fetch</text>"#;

#[rstest]
#[case::text_shadow(".a { text-shadow: 1px 1px red }", "red", "blue")]
#[case::text_transform(".a { text-transform: none }", "none", "uppercase")]
#[case::basic_shape_clip(".a { clip-path: inset(0) }", "(0)", "(40%)")]
#[case::media_query("@media (min-width: 900px) { .a { fill: red } }", "red", "blue")]
#[case::nesting("svg { .a { fill: red } }", "red", "blue")]
#[case::animation("@keyframes k { to { fill: red } } .a { animation: k 1s }", "red", "blue")]
#[case::unbundled_font(".a { font-family: Alpha }", "Alpha", "Beta")]
#[case::unknown_property(".a { future-property: 1 }", ": 1", ": 2")]
fn style_sheet_change_is_visible(#[case] css: &str, #[case] from: &str, #[case] to: &str) {
    let body = format!("<style>{css}</style>{SHAPES}");
    assert!(diff_replacement(&body, from, to, &DiffOptions::default()).visible);
}

#[rstest]
#[case::vector_effect(
    r#"<path d="M1 2H9" transform="scale(9)" stroke="red" vector-effect="none"/>"#,
    "none",
    "non-scaling-stroke"
)]
#[case::direction(r#"<text x="50" y="30" direction="ltr">Fetch</text>"#, "ltr", "rtl")]
#[case::animation(
    r#"<rect width="9" height="9"><animate attributeName="x" to="10" dur="1s"/></rect>"#,
    "10",
    "90"
)]
#[case::html_markup(r#"<foreignObject width="90" height="30"><i xmlns="http://www.w3.org/1999/xhtml" style="border:0">A</i></foreignObject>"#, ":0", ":solid")]
#[case::class_for_unsupported_rule(r#"<style>.a { filter: hue-rotate(9deg) drop-shadow(0 0 2px) } @media (min-width: 999px) { .b { fill: red } }</style><rect class="c" width="9" height="9"/>"#, r#""c""#, r#""b""#)]
#[case::selected_data_attribute(r#"<style>@media (min-width: 999px) { [data-k="on"] { fill: red } }</style><rect data-k='off' width="9" height="9"/>"#, "'off'", "'on'")]
#[case::id_that_is_a_colour(r#"<style>@media (min-width: 999px) { rect { fill: #abc } }</style><rect id="abc" width="9" height="9"/>"#, "abc", "def")]
#[case::paint_order(
    r#"<g>A</g><rect width="9" height="9" fill="red"/><g>B</g>"#,
    "<g>B</g>",
    r#"<rect width="5" height="5"/>"#
)]
#[case::hairline_colour(r##"<path d="M0 9.5H90" stroke="#000"/>"##, "#000", "#111")]
#[case::gradient_stop(r#"<linearGradient id="g"><stop stop-color="red"/><stop offset="1"/></linearGradient><rect width="9" height="9" fill="url(#g)"/>"#, "red", "blue")]
#[case::clip_path(r#"<clipPath id="c"><rect width="5" height="9"/></clipPath><rect width="9" height="9" clip-path="url(#c)"/>"#, r#""5""#, r#""5.5""#)]
fn markup_change_is_visible(#[case] body: &str, #[case] from: &str, #[case] to: &str) {
    assert!(diff_replacement(body, from, to, &DiffOptions::default()).visible);
}

#[test]
fn swapped_paint_order_is_visible() {
    let [red, blue] =
        ["red", "blue"].map(|fill| format!(r#"<rect width="9" height="5" fill="{fill}"/>"#));
    assert_eq!(
        diff_pair(&wrap_in_svg(&format!("{red}{blue}")), &wrap_in_svg(&format!("{blue}{red}")))
            .changed_pixels,
        45
    );
}

/// Has features that the rasteriser does not reproduce, so that only the markup can prove equality.
const GENERATED: &str = r#"<style>#run1 .c-run1 { animation: k 1s; text-shadow: 1px 1px } [id$="-end"] { fill: red }</style>
<g id="run1" data-time="100" e:zoom="2"><title>Old</title><!-- old -->
<marker id="run1-end"><circle r="1"/></marker>
<path class="c-run1" d="M9 9H50" stroke="black" stroke-width="2" marker-end="url(#run1-end)"/>
<foreignObject y="20" width="90" height="30"><p xmlns="http://www.w3.org/1999/xhtml">Fetch</p></foreignObject></g>"#;

#[rstest]
#[case::ids_and_classes("run1", "run2")]
#[case::data_attribute("100", "200")]
#[case::editor_attribute(r#"zoom="2""#, r#"zoom="3""#)]
#[case::title_element("Old", "New")]
#[case::comment("old", "new")]
#[case::line_endings("\n", "\r\n  ")]
#[case::attribute_order(
    r#"stroke="black" stroke-width="2""#,
    r#"stroke-width='2.0' stroke="black""#
)]
fn undrawn_markup_is_not_visible(#[case] from: &str, #[case] to: &str) {
    assert!(!diff_replacement(GENERATED, from, to, &DiffOptions::default()).visible);
}

#[test]
fn id_that_an_attribute_selector_no_longer_matches_is_visible() {
    assert!(diff_replacement(GENERATED, "run1-end", "run1-tip", &DiffOptions::default()).visible);
}

#[test]
fn covered_shape_is_not_visible() {
    let body = format!(r#"<circle cx="20" cy="13" r="2" fill="red"/>{SHAPES}"#);
    assert!(!diff_replacement(&body, "red", "blue", &DiffOptions::default()).visible);
}

#[rstest]
#[case::same_outline("C20 20.5 70 45.5", 0.05, false)]
#[case::bent("C30 25.9 50 35.9", 0.05, true)]
#[case::bent_within_tolerance("C30 25.9 50 35.9", 0.5, false)]
fn pixel_tolerance_bounds_the_distance_between_outlines(
    #[case] curve: &str,
    #[case] pixel_tolerance: f64,
    #[case] is_visible: bool,
) {
    let body = format!(
        r#"{GENERATED}<path d="M10 15.5C30 25.5 50 35.5 90 55.5" fill="none" stroke="blue"/>"#
    );
    let options = DiffOptions { pixel_tolerance, ..DiffOptions::default() };
    assert_eq!(diff_replacement(&body, "C30 25.5 50 35.5", curve, &options).visible, is_visible);
}

#[rstest]
#[case::matching_text("10:00", "11:11:11", false)]
#[case::adjacent_text("Built", "Made", true)]
#[case::other_text("Fetch", "Align", true)]
fn ignored_text_is_not_visible(#[case] from: &str, #[case] to: &str, #[case] is_visible: bool) {
    let body = format!(r#"{SHAPES}<text x="9" y="55">Built &amp; <![CDATA[at]]> 10:00</text>"#);
    assert!(diff_replacement(&body, from, to, &DiffOptions::default()).visible);
    let ignored_text = &[fancy_regex::Regex::new("at [0-9:]+").unwrap()];
    let change =
        diff_replacement(&body, from, to, &DiffOptions { ignored_text, ..DiffOptions::default() });
    assert_eq!((change.visible, change.edits.len()), (is_visible, usize::from(is_visible)));
}

#[rstest]
#[case::edited_label(">Fetch<", ">Align<", true)]
#[case::inherited_colour("red", "blue", true)]
#[case::comment("old", "new", false)]
fn svg_with_thousands_of_labels_has_the_same_result(
    #[case] from: &str,
    #[case] to: &str,
    #[case] is_visible: bool,
) {
    let body = format!(r#"<!-- old --><g fill="red">{SHAPES}</g><text x="70" y="40">Sort</text>"#);
    let results = [0, 2001].map(|count| {
        let change = diff_replacement(
            &(body.clone() + &"<text/>".repeat(count)),
            from,
            to,
            &DiffOptions::default(),
        );
        (change.visible, change.changed_pixels, change.edits)
    });
    assert_eq!((results[0].0, &results[0]), (is_visible, &results[1]));
}
