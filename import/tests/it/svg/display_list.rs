//! Scene items have the geometry and colours that a browser renders.

use itertools::Itertools;
use railcheck_diagram::{Rgba, SceneItem};
use railcheck_import::svg::read_svg;
use rstest::rstest;

use super::wrap_in_svg;

pub fn read_items(body: &str) -> Vec<SceneItem> {
    read_svg(&wrap_in_svg(body)).unwrap().scene.items
}

pub fn format_bounds(body: &str) -> String {
    let format_item_bounds = |item: &SceneItem| {
        let bounds = item.bounds();
        [bounds.x0, bounds.y0, bounds.x1, bounds.y1].map(|side| side.round() + 0.0).iter().join(" ")
    };
    read_items(body).iter().map(format_item_bounds).join(", ")
}

#[rstest]
#[case::rect(r#"<rect x="10" y="20" width="20" height="10" rx="99"/>"#)]
#[case::units(r#"<rect x="5%" y="15pt" width="2em" height="10%"/>"#)]
#[case::ellipse(r#"<ellipse cx="20" cy="25" rx="10" ry="5"/>"#)]
#[case::polygon(r#"<polygon points="10,20 30,20 20,30"/>"#)]
#[case::relative_path(r#"<path d="m1e1 20h20v10l-20 0z"/>"#)]
#[case::path_truncated_at_error(r#"<path d="M10 20H30V30 LNaN 90"/>"#)]
#[case::arc(r#"<path d="M10 30 A10 10 0 0 1 30 30"/>"#)]
#[case::scaled_stroke(r#"<rect x="6" y="11" width="8" height="3" stroke="red" stroke-width="2" transform="scale(2)"/>"#)]
#[case::transforms(
    r#"<g transform="translate(30 20)"><rect width="10" height="20" transform="rotate(90)"/></g>"#
)]
#[case::css_transform(
    r#"<rect width="20" height="10" style="transform: translateX(10px) translateY(20px)"/>"#
)]
#[case::origin(
    r#"<rect x="10" y="20" width="10" height="5" transform="scale(2)" transform-origin="10 20"/>"#
)]
#[case::nested_svg(r#"<svg y="20" width="40" height="10" viewBox="5 5 2 1"><rect x="5" y="5" width="100%" height="1"/></svg>"#)]
#[case::stretched(r#"<svg x="10" y="20" width="20" height="10" viewBox="0 0 1 1" preserveAspectRatio="none"><rect width="1" height="1"/></svg>"#)]
#[case::reference(
    r##"<defs><rect id="r" width="20" height="10"/></defs><use href="#r" x="10" y="20"/>"##
)]
#[case::symbol(r##"<symbol id="s" viewBox="0 0 2 1"><rect width="2" height="1"/></symbol><use href="#s" x="10" y="20" width="20" height="10"/>"##)]
#[case::switch(r#"<switch><circle systemLanguage="fr" r="9"/><rect x="10" y="20" width="20" height="10"/><circle r="9"/></switch>"#)]
#[case::image(r#"<image x="10" y="20" width="20" height="10" href="logo.png" fill="none"/>"#)]
#[case::clip(r#"<clipPath id="c"><rect x="10" y="20" width="20" height="10"/></clipPath><g clip-path="url(#c)"><circle r="500"/><text y="90">out</text></g><g/>"#)]
#[case::end_marker(r#"<marker id="m" orient="auto" overflow="visible" markerUnits="userSpaceOnUse" refY="10"><rect width="10" height="20"/></marker><path d="M20 0V20" marker-end="url(#m)"/>"#)]
#[case::start_marker(r#"<marker id="m" overflow="visible" orient="auto-start-reverse"><rect width="10" height="5"/></marker><path d="M30 30H90" stroke-width="2" marker-start="url('#m')"/>"#)]
fn equivalent_shapes_have_equal_bounds(#[case] body: &str) {
    assert_eq!(format_bounds(body), "10 20 30 30");
}

#[rstest]
#[case(r#"<polygon points="1e 9,9 9,0 0,9" stroke="red"/><polygon points="- 9,9 9,0 0,9"/>"#)]
#[case(r#"<g display="none"><circle r="9"/></g>"#)]
#[case(r#"<g visibility="hidden"><circle r="9"/><text>a</text></g>"#)]
#[case(r#"<g opacity="0"><circle r="9" fill="url(#gradient)"/></g>"#)]
#[case(r#"<circle r="9" fill="none" stroke="transparent"/>"#)]
#[case(r#"<rect width="9"/><text> </text><text font-size="0">a</text>"#)]
#[case(r#"<circle r="9"><animateMotion path="M0 0H9"/></circle>"#)]
#[case(r#"<circle r="9" style="offset-path: path('M0 0H9')"/>"#)]
#[case(r##"<g id="loop"><use href="#loop"/></g><use href="other.svg#loop"/>"##)]
fn invisible_elements_produce_no_items(#[case] body: &str) {
    assert_eq!(format_bounds(body), "");
}

#[rstest]
#[case::plain(r#"<text x="50" y="50">HELLO</text>"#, "51 43 82 50")]
#[case::anchored(r#"<text x="50" y="50" text-anchor="end">  HELLO </text>"#, "18 43 50 50")]
#[case::hanging(
    r#"<g dominant-baseline="hanging"><text x="50" y="50">HELLO</text></g>"#,
    "51 50 82 57"
)]
#[case::central(r#"<text x="50" y="50" alignment-baseline="central">HELLO</text>"#, "51 46 82 54")]
#[case::rotated(r#"<text transform="translate(50 50) rotate(90)">HELLO</text>"#, "50 51 57 82")]
#[case::length(r#"<text x="50" y="50" textLength="64">HELLO</text>"#, "51 43 114 50")]
#[case::spacing(r#"<text x="50" y="50" letter-spacing="2">HELLO</text>"#, "51 43 90 50")]
#[case::shorthand(r#"<text x="50" y="50" style="font: 20px Menlo">HELLO</text>"#, "52 37 109 50")]
#[case::spans(r#"<text x="50" y="50">HE<tspan fill="red">LLO</tspan></text>"#, "51 43 82 50")]
#[case::multiple_lines(r#"<text y="50"><tspan x="50">H</tspan><tspan dy="99"/><tspan x="50" dy="2em">H</tspan></text>"#, "51 43 56 50, 51 63 56 70")]
#[case::no_font(r#"<text x="50" y="50" font-family="Nonesuch">比对</text>"#, "50 41 70 51")]
fn text_has_expected_bounds(#[case] body: &str, #[case] expected: &str) {
    assert_eq!(format_bounds(body), expected);
}

const RED: Rgba = Rgba([255, 0, 0, 255]);
const BLUE: Rgba = Rgba([0, 0, 255, 255]);

#[rstest]
#[case::overrides_attribute("circle { fill: red }", RED, RED)]
#[case::specific("#it { fill: red } g > .dot, circle { fill: blue }", RED, RED)]
#[case::important("* { fill: red !important } #it { fill: blue }", RED, RED)]
#[case::invalid(".dot { fill: red; fill: blurple } /* .dot { fill: blue } */", RED, RED)]
#[case::inherit("g { fill: red } .dot { fill: inherit }", RED, RED)]
#[case::current("g { color: red } .dot { fill: currentColor }", RED, RED)]
#[case::variable(
    ":root { --a: var(--b, red) } g { --b: blue } .dot { fill: var(--a, lime) }",
    RED,
    RED
)]
#[case::cycle("g { fill: red; --a: var(--a) } .dot { fill: var(--a) }", RED, RED)]
#[case::light_dark(".dot { fill: light-dark(red, rgb(0, 0, 255)) }", RED, BLUE)]
#[case::forced_scheme(
    "svg { color-scheme: dark } .dot { fill: light-dark(red, blue) }",
    BLUE,
    BLUE
)]
#[case::media(
    "g { --a: red } @media screen and (prefers-color-scheme: dark) { g { --a: blue } } .dot { fill: var(--a) }",
    RED,
    BLUE
)]
#[case::other_rules(
    "@import url(x.css); .dot { fill: red } @media print { .dot { fill: blue } } .dot:hover { fill: blue }",
    RED,
    RED
)]
fn cascade_computes_a_color_for_each_scheme(
    #[case] css: &str,
    #[case] light: Rgba,
    #[case] dark: Rgba,
) {
    let items = read_items(&format!(
        r#"<g><circle id="it" class="a dot" r="9" fill="lime"/></g><style>{css}</style>"#
    ));
    assert_eq!(items[0].colors.map(|colors| (colors.light, colors.dark)), Some((light, dark)));
}
