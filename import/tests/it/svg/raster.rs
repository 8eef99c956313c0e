//! The rasteriser agrees with the display list.

use base64::Engine;
use kurbo::Rect;
use railcheck_diagram::text::{Font, FontFile, measure_glyph_bounds};
use railcheck_import::svg::{ColorScheme, RasterSize, Svg, rasterize, rasterize_with_fonts};
use railcheck_import::tiny_skia::Pixmap;
use rstest::rstest;

use super::{D2, METRO, wrap_in_svg};

fn rasterize_at_2x(svg: &str) -> Pixmap {
    rasterize(svg, ColorScheme::Light, RasterSize::Scale(2.0)).unwrap()
}

/// Returns the bounding box of the non-transparent pixels, in user units.
fn compute_painted_bounds(pixels: &Pixmap) -> Option<Rect> {
    let coordinates = (0..pixels.height()).flat_map(|y| (0..pixels.width()).map(move |x| (x, y)));
    let painted_pixels = coordinates.zip(pixels.pixels()).filter(|(_, pixel)| pixel.alpha() > 32);
    let squares = painted_pixels
        .map(|((x, y), _)| Rect::from_origin_size((f64::from(x), f64::from(y)), (1.0, 1.0)));
    squares.reduce(|union, bounds| union.union(bounds)).map(|union| union.scale_from_origin(0.5))
}

#[rstest]
#[case::kerned(r#"<text x="9" y="50" font-size="20">AVATAR To. Wavy</text>"#)]
#[case::serif(r#"<text x="100" y="50" style="font: italic bold 1.5em Times" text-anchor="middle">Typeface façade</text>"#)]
#[case::fallback(r#"<text x="9" y="50" font-family="Nonesuch">a ⇒ b &amp; &lt;c&gt;</text>"#)]
#[case::baseline(
    r#"<g dominant-baseline="central"><g><text x="9" y="50" font-size="30">Hg</text></g></g>"#
)]
#[case::variables(r#"<style>:root { --size: 2rem } .a { font-size: var(--size) }</style><text class="a" x="9" y="50">Hg</text>"#)]
#[case::html(r#"<foreignObject x="20" y="20" width="60" height="30"><p xmlns="http://www.w3.org/1999/xhtml">Mark duplicate reads</p></foreignObject>"#)]
#[case::clipped_html(r#"<foreignObject x="20" y="20" width="30" height="30"><nobr xmlns="http://www.w3.org/1999/xhtml">HHHHHHHH</nobr></foreignObject>"#)]
#[case::font_from_use(
    r##"<defs><text id="t">Hg</text></defs><use href="#t" y="50" font-size="40"/>"##
)]
#[case::text_path(
    r##"<path id="p" d="M20 80V10" fill="none"/><text><textPath href="#p">H</textPath></text>"##
)]
#[case::marker(r#"<marker id="m" viewBox="0 0 4 4" refY="2" orient="auto"><path d="M0 0L4 2L0 4z"/></marker><path d="M20 20Q90 20 90 60" fill="none" stroke-width="8" style="marker-end: url(#m)"/>"#)]
#[case::nested(r#"<svg x="20" width="90" height="90" viewBox="0 0 9 3" preserveAspectRatio="xMinYMax"><circle cx="2" cy="2" r="1"/></svg>"#)]
#[case::fill_box(r#"<rect x="50" y="40" width="40" height="10" style="rotate: 90deg; transform-box: fill-box; transform-origin: center"/>"#)]
#[case::non_scaling_stroke(r#"<circle cx="5" cy="5" r="2" transform="scale(10)" stroke="red" stroke-width="4" vector-effect="non-scaling-stroke"/>"#)]
#[case::geometry_properties(r#"<circle r="1" style="cx: 50%; cy: 40px; r: calc(1em + 5px)"/>"#)]
#[case::alpha_mask(r#"<mask id="m" style="mask-type: alpha"><circle cx="50" cy="50" r="9"/></mask><circle r="150" mask="url(#m)"/>"#)]
fn painted_bounds_match_scene_bounds(#[case] body: &str) {
    let svg = Svg::parse(&wrap_in_svg(body), ColorScheme::Light).unwrap();
    let boxes = svg.diagram().scene.items.iter().map(railcheck_diagram::SceneItem::bounds);
    let scene_bounds = boxes.reduce(|union, bounds| union.union(bounds)).unwrap();
    let pixel_bounds =
        compute_painted_bounds(&svg.rasterize(RasterSize::Scale(2.0)).unwrap()).unwrap();
    let contains_with_tolerance =
        |outer: Rect, inner| outer.inflate(0.75, 0.75).contains_rect(inner);
    assert!(
        contains_with_tolerance(scene_bounds, pixel_bounds)
            && contains_with_tolerance(pixel_bounds, scene_bounds),
        "read {scene_bounds:?}, drawn {pixel_bounds:?}"
    );
}

#[test]
fn scheme_selects_colors() {
    let read_first_channel =
        |scheme| rasterize(METRO, scheme, RasterSize::Width(42)).unwrap().data()[0];
    assert_eq!(
        [read_first_channel(ColorScheme::Light), read_first_channel(ColorScheme::Dark)],
        [0xff, 0x11]
    );
}

#[test]
fn embedded_font_is_rasterized() {
    let rasterize_thumbnail =
        |svg: &str| rasterize(svg, ColorScheme::Light, RasterSize::Width(60)).unwrap();
    assert!(rasterize_thumbnail(D2) != rasterize_thumbnail(&D2.replace("@font-face", "@nothing")));
}

#[test]
fn images_load_from_data_urls_and_never_from_files() {
    let png = rasterize_at_2x(&wrap_in_svg("<circle r='99'/>")).encode_png().unwrap();
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("private.png");
    std::fs::write(&file, &png).unwrap();
    let image =
        |href: &str| wrap_in_svg(&format!("<image width='200' height='100' href='{href}'/>"));
    let data = |kind, bytes: &[u8]| {
        format!("data:image/{kind};base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
    };
    let file_reference = image(file.to_str().unwrap());
    assert!(compute_painted_bounds(&rasterize_at_2x(&image(&data("png", &png)))).is_some());
    assert_eq!(compute_painted_bounds(&rasterize_at_2x(&file_reference)), None);
    assert_eq!(
        compute_painted_bounds(&rasterize_at_2x(&image(&data(
            "svg+xml",
            file_reference.as_bytes()
        )))),
        None
    );
}

#[test]
fn pixel_limit_is_enforced() {
    let get_error_message = |svg: &str, scale| {
        rasterize(svg, ColorScheme::Light, RasterSize::Scale(scale)).unwrap_err().message
    };
    assert!(
        get_error_message(&wrap_in_svg(""), 100.0).starts_with("a raster of 20000 x 10000 pixels")
    );
    assert!(get_error_message(&wrap_in_svg(""), f64::NAN).starts_with("a raster of NaN"));
    // The header of a GIF of 65535 by 65535 pixels.
    let image = wrap_in_svg(
        "<image width='9' height='9' href='data:image/gif;base64,R0lGODlh/////wAAAAAAAAAA'/>",
    );
    assert!(get_error_message(&image, 1.0).starts_with("an embedded image of 65535 x 65535"));
}

#[test]
fn attribute_that_overflows_f32_is_ignored() {
    let line = |extra| wrap_in_svg(&format!(r#"<path d="M9 9H50V50" stroke="red" {extra}/>"#));
    assert!(rasterize_at_2x(&line(r#"stroke-miterlimit="1e308""#)) == rasterize_at_2x(&line("")));
}

#[rstest]
#[case("<circle r='9' style='animation: none'/>", &[])]
#[case("<circle r='9' style='animation: spin 1s'/><script/>", &["animations", "scripts"])]
#[case("<image width='9' height='9' href='a.png'/>", &["references to other files"])]
#[case("<circle r='9' style='transform: rotateX(9deg)'/>", &["3D transforms"])]
fn unreproduced_features_are_listed(#[case] body: &str, #[case] expected: &[&str]) {
    let svg = Svg::parse(&wrap_in_svg(body), ColorScheme::Light).unwrap();
    assert_eq!(svg.unreproduced_features().iter().copied().collect::<Vec<_>>(), expected);
}

#[test]
fn fallback_font_draws_a_character_that_no_bundled_face_has() {
    // Only the bold face of DejaVu Sans has this bold sans-serif `I`.
    let svg = wrap_in_svg("<text x='20' y='60' font-size='50'>\u{1d5dc}</text>");
    let measure_width = |fonts: &[FontFile]| {
        let pixels = rasterize_with_fonts(&svg, ColorScheme::Light, RasterSize::Scale(2.0), fonts);
        compute_painted_bounds(&pixels.unwrap()).unwrap().width()
    };
    let bold = Font::DEJAVU.with_style(true, false);
    let expected = 50.0 * measure_glyph_bounds("\u{1d5dc}", bold).width();
    let actual = measure_width(&[FontFile { data: bold.data().into(), face_index: 0 }]);
    assert!((actual - expected).abs() < 1.0, "{actual} {expected}");
    assert!(measure_width(&[]) > expected + 5.0, "an empty box is wider");
}
