//! CSS and SVG features have the effect that their specifications define.

use railcheck_diagram::{Geometry, Limitation};
use railcheck_import::svg::read_svg;
use rstest::rstest;

use super::display_list::{format_bounds, read_items};
use super::wrap_in_svg;

/// Each sheet must move the rectangle from the origin to 10, 20.
#[rstest]
#[case::upper_case("<style>rect { TRANSFORM: translate(10px, 20px) }</style>")]
#[case::xml_comment("<style><!-- a --><![CDATA[rect { x: 10px; y: 20px }]]></style>")]
#[case::css_comment("<style>rect { x: /* } */ 10px /**/ !important; y: 20px; x: 0 }</style>")]
#[case::unterminated_string("<style>a {}'</style><style>rect { translate: 10px 20px }</style>")]
#[case::invalid_declaration("<style>rect { color red; x: 10px; y: 20px; y: up; @a; }</style>")]
#[case::invalid_selector(
    "<style>rect { translate: 10px 20px } rect, 1a { translate: none }</style>"
)]
#[case::unitless_transform(
    "<style>rect { translate: 10px 20px; transform: translate(5, 5) }</style>"
)]
#[case::percentages("<style>rect { transform: translate(5%, calc(30% - 1em)) }</style>")]
#[case::fill_box("<style>rect { transform-box: fill-box; translate: 50% 200% }</style>")]
#[case::origin(
    "<style>rect { transform-box: fill-box; transform-origin: bottom right; transform: translate(-10px, 10px) rotate(.5turn) }</style>"
)]
#[case::media_attribute(
    "<style media='screen'>rect { x: 10px; y: 20px }</style><style media='print'>rect { x: 0 }</style>"
)]
#[case::media_size(
    "<style>@media (min-width: 150px) and (90px &lt; height &lt;= 100px) { rect { x: 10px; y: 20px } } @media (max-width: 150px), not all { rect { x: 0 } }</style>"
)]
#[case::supports(
    "<style>@supports (color: red) { rect { x: 10px; y: 20px } } @supports not (color: red) { rect { x: 0 } }</style>"
)]
#[case::layer("<style>rect { x: 10px } @layer base { svg rect { x: 0; y: 20px } }</style>")]
fn style_sheet_positions_the_shape(#[case] sheets: &str) {
    assert_eq!(format_bounds(&format!("{sheets}<rect width='20' height='10'/>")), "10 20 30 30");
}

#[rstest]
#[case::unknown_extension("<switch><circle requiredExtensions='urn:editor' r='9'/>RECT</switch>")]
#[case::ignored_feature(
    "<switch><desc/><g requiredFeatures='urn:any'>RECT</g><circle r='9'/></switch>"
)]
#[case::language_outside_switch(
    "<circle systemLanguage='enm' r='9'/><g systemLanguage='de, en-GB'>RECT</g>"
)]
#[case::nested_viewport("<svg x='10' y='20' width='20' height='10'><circle r='900'/></svg>")]
#[case::visible_overflow("<svg width='1' height='1' overflow='visible'>RECT</svg>")]
#[case::clip_units(
    "<clipPath id='c' clipPathUnits='objectBoundingBox'><rect x='.25' y='.5' width='.5' height='.25'/></clipPath><rect width='40' height='40' clip-path='url(#c)'/>"
)]
#[case::unpainted_clip(
    "<clipPath id='c' fill='none'>RECT</clipPath><circle r='900' clip-path='url(#c)'/>"
)]
#[case::luminance_mask(
    "<mask id='m'><circle r='90'/><g fill='white'>RECT</g></mask><circle r='900' mask='url(#m)'/>"
)]
#[case::alpha_mask(
    "<mask id='m' style='mask-type: alpha'>RECT</mask><circle r='900' mask='url(#m)'/>"
)]
#[case::mask_region(
    "<mask id='m' maskUnits='userSpaceOnUse' x='10' y='20' width='20' height='10'><circle r='900' fill='white'/></mask><circle r='900' mask='url(#m)'/>"
)]
#[case::mask_hole(
    "<mask id='m' maskUnits='userSpaceOnUse'><circle r='900' fill='white'/><rect x='40' width='90' height='90'/></mask><g mask='url(#m)'>RECT<text x='50' y='50'>a</text></g>"
)]
#[case::non_scaling_stroke(
    "<rect x='1.1' y='2.1' width='1.8' height='.8' transform='scale(10)' stroke='red' stroke-width='2' vector-effect='non-scaling-stroke'/>"
)]
#[case::clipped_mid_marker(
    "<marker id='m' markerWidth='20' markerHeight='10'><circle r='90'/></marker><path d='M0 0L10 20H90' fill='none' marker-mid='url(#m)'/>"
)]
#[case::missing_paint_server(
    "<circle r='9' fill='url(#missing)'/><g fill='url(#missing) red'>RECT</g>"
)]
#[case::gradient_on_empty_box("<linearGradient id='g'/><path d='M0 0H90' stroke='url(#g)'/>RECT")]
#[case::first_frame(
    "<style>@keyframes a { 0%, 50% { opacity: 0 } to { opacity: 1 } }</style><circle r='9' style='animation: a 1s infinite'/>RECT"
)]
#[case::retained_last_frame(
    "<style>@keyframes fadeIn { to { opacity: 1 } }</style><g opacity='0' style='animation: fadeIn 1s forwards'>RECT</g>"
)]
fn only_visible_paint_has_bounds(#[case] body: &str) {
    let body = body.replace("RECT", "<rect x='10' y='20' width='20' height='10'/>");
    assert_eq!(format_bounds(&body), "10 20 30 30");
}

#[test]
fn mask_removes_the_dimmed_part_of_a_stroke() {
    let body = "<mask id='m' maskUnits='userSpaceOnUse'><circle r='900' fill='white'/>\
        <rect x='50' width='90' height='90' fill='rgba(0,0,0,.75)'/></mask>\
        <path d='M10 20H90' stroke='red' stroke-width='2' mask='url(#m)'/>";
    assert_eq!(format_bounds(body), "9 19 51 21");
}

#[test]
fn clipped_text_records_its_hidden_width() {
    let items = read_items("<svg width='15' height='50'><text y='20'>HELLO</text></svg>");
    let Geometry::Text(run) = &items[0].geometry else { panic!("expected text") };
    assert!(items[0].bounds().x1 <= 15.0 && run.layout.hidden_width > 15.0, "{run:?}");
}

#[test]
fn subpaths_without_area_are_a_stroke() {
    let items = read_items("<path d='M10 90H190M100 10V90' stroke='gray'/>");
    assert!(matches!(items[0].geometry, Geometry::Stroke { .. }));
}

#[test]
fn even_odd_fill_has_a_hole() {
    let items = read_items("<path fill-rule='evenodd' d='M0 0H9V9H0zM1 1H8V8H1z'/>");
    assert!(
        !railcheck_diagram::geometry::Polygon::from_item(&items[0]).contains((5.0, 5.0).into())
    );
}

#[test]
fn percentage_width_keeps_a_fixed_height() {
    let svg = "<svg width='100%' height='50'><rect width='70' height='90'/></svg>";
    assert_eq!(read_svg(svg).unwrap().canvas, kurbo::Rect::new(0.0, 0.0, 70.0, 50.0));
}

#[rstest]
#[case("<circle r='9' style='transform: rotateX(9deg)'/>", "3D transforms")]
#[case("<circle r='9' style='clip-path: inset(1px)'/>", "clip-path shapes")]
#[case("<circle r='9' style='opacity: 0; animation: fade 1s forwards'/>", "animations")]
#[case("<circle r='9'><set attributeName='r' to='90'/></circle>", "animations")]
#[case("<style>g { circle { r: 9px } }</style>", "nested CSS rules")]
#[case("<use href='other.svg#a'/>", "references to other files")]
fn unsupported_feature_is_a_limitation(#[case] body: &str, #[case] expected: &'static str) {
    let limitations = read_svg(&wrap_in_svg(body)).unwrap().limitations;
    assert_eq!(limitations, [Limitation::UnsupportedFeature(expected)].into());
}

#[rstest]
#[case("4", true)]
#[case("4, 2", true)]
#[case("1 0", false)]
#[case("none", false)]
fn dash_array_with_gaps_is_dashed(#[case] dash_array: &str, #[case] expected: bool) {
    let items =
        read_items(&format!("<path d='M0 0H9' stroke='red' stroke-dasharray='{dash_array}'/>"));
    assert_eq!(items[0].stroke_style.is_dashed, expected);
}
