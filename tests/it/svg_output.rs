//! SVG output: the embedding contract, the flags that affect it, and logos.

use std::fs;

use railcheck::oracle::import::svg::{ColorScheme, RasterSize, rasterize};
use railcheck::oracle::import::tiny_skia::{Color, Pixmap};
use railcheck::{Drawing, Format, Settings, Source};
use roxmltree::{Document, Node};
use rstest::rstest;
use serde_json::{Value, json};

use crate::render::{MAP, create_temp_directory};
use crate::run_railcheck;

/// A map that uses every element type.
const ALL_ELEMENTS_MAP: &str = include_str!("../fixtures/every_element_kind.mmd");
const SVG_LOGO: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 10"><rect width="30" height="10" fill="#f0f"/></svg>"##;

fn draw_map(text: &str, flags: &[(&str, &str)]) -> Drawing {
    let mut settings = Settings::default();
    for (key, value) in flags {
        settings.set(key, value).unwrap();
    }
    railcheck::draw_map(&Source { path: "-".into(), text: text.into() }, &settings).unwrap()
}

fn render_svg(flags: &[(&str, &str)]) -> String {
    draw_map(MAP, flags).to_svg()
}

fn find_by_class<'a>(document: &'a Document, class: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    let split_classes =
        |node: &Node<'a, 'a>| node.attribute("class").unwrap_or_default().split(' ');
    document.descendants().filter(move |node| split_classes(node).any(|name| name == class))
}

/// Returns the value of `attribute` on each element that has `class`.
fn get_attribute_values(svg: &str, class: &str, attribute: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    find_by_class(&document, class).map(|node| node.attribute(attribute).unwrap().into()).collect()
}

fn get_root_attribute(svg: &str, attribute: &str) -> Option<String> {
    Document::parse(svg).unwrap().root_element().attribute(attribute).map(String::from)
}

fn parse_manifest(svg: &str) -> Value {
    serde_json::from_str(&railcheck::oracle::import::svg::read_manifest(svg).unwrap().unwrap())
        .unwrap()
}

fn rasterize_svg(svg: &str, scheme: ColorScheme) -> Pixmap {
    rasterize(svg, scheme, RasterSize::Scale(1.0)).unwrap()
}

fn has_color(pixmap: &Pixmap, rgba: [u8; 4]) -> bool {
    pixmap.data().chunks(4).any(|pixel| pixel == rgba)
}

#[test]
fn elements_have_the_documented_classes_and_data_attributes() {
    let svg = render_svg(&[]);
    let stations = ["reads", "trim", "align", "genotype", "report"];
    assert_eq!(get_attribute_values(&svg, "nf-metro-station", "data-station-id"), stations);
    assert_eq!(get_attribute_values(&svg, "nf-metro-station-group", "data-node-id"), stations);
    assert_eq!(
        get_attribute_values(&svg, "nf-metro-station-label", "data-station-id"),
        stations[1..]
    );
    assert_eq!(get_attribute_values(&svg, "nf-metro-station", "data-section-name")[2], "Calling");
    assert_eq!(
        get_attribute_values(&svg, "nf-metro-section-box", "data-section-lines"),
        ["dna,qc"; 2]
    );
    assert_eq!(
        get_attribute_values(&svg, "nf-metro-section-label", "data-section-id"),
        ["prep", "call"]
    );
    assert_eq!(get_attribute_values(&svg, "metro-line-qc", "data-line-id")[0], "qc");
    assert!(
        svg.contains("<title>Demo</title>\n<desc>A metro map of 5 stations. Lines: DNA; Quality.")
    );
}

#[test]
fn manifest_lists_edges_and_matches_the_geometry() {
    let svg =
        draw_map(&format!("{MAP}%%metro process: trim | TRIM.*\nreport -->|qc| _x"), &[]).to_svg();
    let manifest = parse_manifest(&svg);
    assert_eq!(manifest["edges"][5], json!({"from": "report", "line": "qc", "to": "_x"}));
    assert_eq!(manifest["nodes"].as_array().unwrap().len(), 5);
    let trim = &manifest["nodes"][1];
    assert_eq!([&trim["region"], &trim["patterns"]], [&json!("prep"), &json!(["TRIM.*"])]);
    let left: f64 = get_attribute_values(&svg, "nf-metro-station", "x")[1].parse().unwrap();
    assert!((trim["x"].as_f64().unwrap() - 5.0 - left).abs() < 0.02);
    assert_eq!(manifest["width"].as_f64(), get_root_attribute(&svg, "width").unwrap().parse().ok());
}

#[rstest]
#[case("manifest", "false", "diagram-manifest")]
#[case("manifest", "false", "data-node-id")]
#[case("bare", "true", "class=\"nf-metro-title")]
#[case("legend", "none", "class=\"nf-metro-legend")]
#[case("no_chrome_css", "true", "var(")]
#[case("no_self_color_scheme", "true", "color-scheme:")]
#[case("text_to_paths", "true", "<text")]
#[case("svg_class_prefix", "app", "\"nf-metro-")]
#[case("svg_class_prefix", "app", ".nf-metro-")]
#[case("svg_class_prefix", "app", "\"metro-line-")]
#[case("inactive_lines", "qc", "stroke=\"#3f88cf")]
#[case("theme", "light", "class=\"nf-metro-bg")]
fn flag_removes_markup(#[case] key: &str, #[case] value: &str, #[case] markup: &str) {
    assert!(render_svg(&[]).contains(markup) && !render_svg(&[(key, value)]).contains(markup));
}

#[rstest]
#[case("animate", "true", "offset-path:path('M")]
#[case("directional", "true", "class=\"metro-direction-dna")]
#[case("debug", "true", "<title>entry left: dna")]
#[case("embed_font", "true", "@font-face{font-family:'Railcheck Sans';font-weight:bold")]
#[case("caption", "After Doe", ">After Doe</text>")]
#[case("inactive_lines", "qc", "nf-metro-muted\" data-station-id=\"report\">Report")]
#[case("theme", "light", "@media (prefers-color-scheme:dark)")]
fn flag_adds_markup(#[case] key: &str, #[case] value: &str, #[case] markup: &str) {
    assert!(!render_svg(&[]).contains(markup) && render_svg(&[(key, value)]).contains(markup));
}

#[test]
fn responsive_root_has_no_size_attributes() {
    let svg = render_svg(&[("responsive", "true")]);
    assert_eq!(
        [get_root_attribute(&svg, "width"), get_root_attribute(&svg, "height")],
        [None, None]
    );
    assert_eq!(get_root_attribute(&svg, "preserveAspectRatio").unwrap(), "xMinYMin meet");
}

#[rstest]
#[case(&[], [0xf5, 0x2b], 0x2b)]
#[case(&[("mode", "light")], [0xf5, 0xf5], 0xf5)]
#[case(&[("theme", "nfcore-dark"), ("mode", "light")], [0x2b, 0x2b], 0x2b)]
#[case(&[("theme", "seqera")], [0xf8, 0x1a], 0x1a)]
#[case(&[("theme", "light")], [0, 0], 0)]
fn background_follows_the_color_scheme_unless_the_mode_is_fixed(
    #[case] flags: &[(&str, &str)],
    #[case] expected_svg_red: [u8; 2],
    #[case] expected_png_red: u8,
) {
    let drawing = draw_map("a", &[flags, &[("scale", "1")]].concat());
    let get_red_channel = |scheme| rasterize_svg(&drawing.to_svg(), scheme).data()[0];
    assert_eq!([ColorScheme::Light, ColorScheme::Dark].map(get_red_channel), expected_svg_red);
    assert_eq!(
        Pixmap::decode_png(&drawing.export(Format::Png).unwrap()).unwrap().data()[0],
        expected_png_red
    );
}

#[rstest]
#[case("theme", "nfcore")]
#[case("theme", "seqera")]
#[case("theme", "light")]
#[case("debug", "true")]
#[case("animate", "true")]
#[case("directional", "true")]
#[case("bare", "true")]
#[case("embed_font", "true")]
#[case("text_to_paths", "true")]
#[case("manifest", "false")]
#[case("svg_class_prefix", "app")]
#[case("inactive_lines", "rna")]
#[case("width", "200")]
#[case("font_scale", "2")]
#[case("stroke_scale", "2")]
fn flag_causes_no_error_or_contrast_violation(#[case] key: &str, #[case] value: &str) {
    let drawing = draw_map(ALL_ELEMENTS_MAP, &[(key, value)]);
    let mut violations = drawing.validate(&drawing.to_svg());
    violations.retain(|violation| {
        violation.severity == railcheck::oracle::diagram::Severity::Error
            || violation.rule == "low-contrast"
    });
    assert_eq!(violations, []);
}

#[test]
fn glyph_outlines_rasterize_like_text() {
    let [text, paths] = ["false", "true"].map(|enabled| {
        rasterize_svg(&render_svg(&[("text_to_paths", enabled)]), ColorScheme::Dark)
    });
    let max_difference = text.data().iter().zip(paths.data()).map(|(a, b)| a.abs_diff(*b)).max();
    assert!(max_difference < Some(100), "{max_difference:?}");
}

#[test]
fn markup_in_labels_is_escaped() {
    let markup = "]]></style></title></script><x y='z'>&lt;<!--";
    let source = "%%metro title: PLACEHOLDER\n%%metro caption: PLACEHOLDER\n%%metro line: l | PLACEHOLDER | red\n\
        %%metro file: b | PLACEHOLDER | PLACEHOLDER\n%%metro group: PLACEHOLDER | a\n%%metro marker_legend: square, open | PLACEHOLDER\n\
        graph LR\nsubgraph s [\"PLACEHOLDER\"]\na[\"PLACEHOLDER\"] -->|l| b\nend";
    let entities = markup
        .chars()
        .map(|character| format!("#{};", u32::from(character)))
        .collect::<Vec<_>>()
        .concat();
    let [plain, with_markup] =
        ["word", &entities].map(|text| draw_map(&source.replace("PLACEHOLDER", text), &[]));
    let list_tags = |svg: &str| {
        let document = Document::parse(svg).unwrap();
        let names = document.descendants().map(|node| node.tag_name().name().to_owned());
        names.filter(|name| !["", "tspan"].contains(&name.as_str())).collect::<Vec<_>>()
    };
    assert_eq!(list_tags(&with_markup.to_svg()), list_tags(&plain.to_svg()));
    assert_eq!(parse_manifest(&with_markup.to_svg())["nodes"][0]["label"], markup);
    assert_eq!(
        get_attribute_values(&with_markup.to_svg(), "nf-metro-station", "data-section-name")[0],
        markup
    );
    let page = String::from_utf8(with_markup.export(Format::Html).unwrap()).unwrap();
    assert!(!page.contains("<x") && !page.contains("<!--"));
    assert_eq!(page.matches("</script>").count(), 2);
}

#[rstest]
#[case::in_the_map_directory("logo.svg", None)]
#[case::from_the_repository_root("img/logo.svg", None)]
#[case::parent_directory_in_the_repository("../img/logo.svg", None)]
#[case::missing("absent.png", Some("was not found"))]
#[case::directory("../img", Some("was not found"))]
#[case::not_an_image("notes.png", Some("is not a PNG"))]
#[case::invalid_data_uri("data:image/png;base64,AAAA", Some("is not a PNG"))]
#[case::outside("../../private.svg", Some("is outside"))]
#[case::in_the_working_directory("private.svg", Some("is outside"))]
#[cfg_attr(unix, case::symlink_to_outside("link.svg", Some("is outside")))]
fn logo_directive_accepts_only_images_inside_the_repository(
    #[case] logo: &str,
    #[case] expected_warning: Option<&str>,
) {
    let dir = create_temp_directory(&[
        ("private.svg", SVG_LOGO),
        ("repo/.git", ""),
        ("repo/img/logo.svg", SVG_LOGO),
        ("repo/docs/logo.svg", SVG_LOGO),
        ("repo/docs/notes.png", "<notes/>"),
        ("repo/docs/a.mmd", &format!("%%metro logo: {logo}\n{MAP}")),
    ]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("../../private.svg", dir.path().join("repo/docs/link.svg")).unwrap();
    let run = run_railcheck(&dir, &["render", "repo/docs/a.mmd", "-o", "-", "--validate"]);
    assert_eq!(
        (run.exit_code, run.stdout.contains("<image")),
        (0, expected_warning.is_none()),
        "{}",
        run.stderr
    );
    assert_eq!(run.stderr.starts_with("repo/docs/a.mmd:1:"), expected_warning.is_some());
    assert!(run.stderr.contains(expected_warning.unwrap_or_default()), "{}", run.stderr);
}

#[test]
fn logo_flag_accepts_any_path_and_a_pair_follows_the_color_scheme() {
    let dir = create_temp_directory(&[("light.svg", SVG_LOGO), ("maps/a.mmd", MAP)]);
    let mut dark = Pixmap::new(30, 10).unwrap();
    dark.fill(Color::from_rgba8(0, 255, 0, 255));
    fs::write(dir.path().join("dark.png"), dark.encode_png().unwrap()).unwrap();
    let run =
        run_railcheck(&dir, &["render", "maps/a.mmd", "-o", "-", "--logo", "light.svg | dark.png"]);
    let detect_logos = |scheme| {
        let pixmap = rasterize_svg(&run.stdout, scheme);
        [[255, 0, 255, 255], [0, 255, 0, 255]].map(|color| has_color(&pixmap, color))
    };
    assert_eq!(
        [detect_logos(ColorScheme::Light), detect_logos(ColorScheme::Dark)],
        [[true, false], [false, true]]
    );
}

#[rstest]
#[case("a --> b --> c --> a", 1)]
#[case("a --- b --- c --- a", 0)]
fn only_a_directed_back_edge_has_chevrons(#[case] text: &str, #[case] expected_count: usize) {
    assert_eq!(
        (draw_map(text, &[]).to_svg().lines())
            .filter(
                |line| line.contains("class=\"metro-direction") && line.contains("fill=\"none\"")
            )
            .count(),
        expected_count
    );
}

#[test]
fn bare_canvas_contains_the_outermost_chevrons() {
    let text = "subgraph one\na --> b\nend\nsubgraph two\nc --> d\nend\nb --> c\nd --> a";
    let drawing = draw_map(text, &[("bare", "true"), ("stroke_scale", "2")]);
    assert_eq!(drawing.validate(&drawing.to_svg()), []);
}

#[rstest]
#[case("raster_width", "333")]
#[case("scale", "1.3")]
fn background_fills_a_png_of_any_size(#[case] key: &str, #[case] value: &str) {
    let png = draw_map(MAP, &[(key, value)]).export(Format::Png).unwrap();
    assert!(Pixmap::decode_png(&png).unwrap().pixels().iter().all(|pixel| pixel.alpha() == 255));
}

#[test]
fn multi_line_label_sets_dominant_baseline() {
    let svg = draw_map("a[Two<br>lines]", &[]).to_svg();
    assert_eq!(get_attribute_values(&svg, "nf-metro-station-label", "dominant-baseline"), ["auto"]);
}
