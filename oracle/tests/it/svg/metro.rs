//! Defects injected into a clean metro map. Detecting each requires geometry, not pattern matching.

use itertools::Itertools;
use rstest::rstest;

use super::{METRO, list_messages, list_violations, replace_required};

const INJECTION_POINT: &str = "<!-- planted -->";

/// Returns `svg` unchanged, with prefixed classes, and without its manifest.
fn build_variants(svg: &str) -> [String; 3] {
    let prefixed = svg.replace("nf-metro-", "my-nf-metro-").replace("\"metro-", "\"my-metro-");
    [svg.to_owned(), prefixed, svg.replace("diagram-manifest", "other")]
}

fn format_line_element(id: &str, element: &str) -> String {
    format!(
        r##"<{element} class="metro-line-{id}" data-line-id="{id}" fill="none" stroke="#777" stroke-width="3"/>"##
    )
}

#[rstest]
#[case::unmodified(String::new(), "")]
#[case::horizontal(format_line_element("rna", "path d='M170 100H230'"), "label-strike trim rna")]
#[case::curve(
    format_line_element("rna", "path d='m170 100c20 0 40 0 6e1 0'"),
    "label-strike trim rna"
)]
#[case::polyline(
    format_line_element("rna", "polyline points='170,100 230,100'"),
    "label-strike trim rna"
)]
#[case::own_line(format_line_element("dna", "path d='M200 80V118'"), "label-strike trim dna")]
#[case::translated_away(
    format_line_element("rna", "path d='M170 100H230' transform='translate(0 -15)'"),
    ""
)]
#[case::not_displayed(format_line_element("rna", "path d='M170 100H230' display='none'"), "")]
#[case::gap(format_line_element("rna", "path d='M170 100H182M218 100H230'"), "")]
#[case::title(format_line_element("rna", "path d='M20 22H200'"), "label-strike Sequencing rna")]
#[case::header(format_line_element("rna", "path d='M80 44V66'"), "label-strike prep rna")]
#[case::marker(
    format_line_element("dna", "path d='M0 -9V9' transform='translate(320 158)'"),
    "marker-cross count dna"
)]
#[case::end_of_a_wide_marker(
    format_line_element("other", "path d='M83 126.5H94'"),
    "marker-cross reads other"
)]
#[case::icon(format_line_element("other", "path d='M40 110H80'"), "marker-cross reads other")]
#[case::bar("<path class='nf-metro-rail-connector' data-station-id='trim' d='M320 140V165' stroke='#777' stroke-width='8'/>".to_owned(), "marker-cross count trim")]
#[case::under_a_bar("<path class='nf-metro-rail-connector' data-station-id='trim' d='M200 118V180' stroke='#777' stroke-width='8'/>".to_owned(), "")]
fn injected_stroke_reports_expected_collisions(#[case] stroke: String, #[case] expected: &str) {
    for svg in build_variants(&replace_required(METRO, INJECTION_POINT, &stroke)) {
        let violations = list_violations(&svg);
        let is_collision =
            |violation: &&str| violation.starts_with("label-") || violation.starts_with("marker-");
        assert_eq!(violations.split("; ").filter(is_collision).join("; "), expected);
    }
}

#[rstest]
#[case::overlapping_labels(r#"x="320" y="172""#, r#"x="200" y="95""#, "label-overlap trim count")]
#[case::label_on_a_marker(r#"x="320" y="172""#, r#"x="320" y="160""#, "label-overlap count count")]
#[case::label_on_the_legend(
    r#"x="30" y="30""#,
    r#"x="110" y="235""#,
    "label-overlap Sequencing legend"
)]
#[case::label_out_of_its_box(
    r#"x="320" y="172""#,
    r#"x="385" y="172""#,
    "text-overflow count prep"
)]
#[case::icon_label_overflow(">FASTQ<", ">FASTQ.GZ<", "text-overflow reads")]
#[case::legend(">DNA<", ">DNA reads<", "text-overflow legend")]
#[case::marker_on_an_icon(r#"x="195" y="113""#, r#"x="45" y="98""#, "node-overlap reads trim")]
#[case::marker_on_a_line(r#"x="195" y="113""#, r#"x="195" y="155""#, "marker-cross trim rna")]
#[case::cropped("0 0 420 260", "0 0 380 260", "clipped prep")]
fn moved_element_reports_expected_violation(
    #[case] old: &str,
    #[case] new: &str,
    #[case] expected: &str,
) {
    for (clean, svg) in
        build_variants(METRO).iter().zip(build_variants(&replace_required(METRO, old, new)))
    {
        assert_eq!(list_violations(clean), "");
        let violations = list_violations(&svg);
        assert!(violations.split("; ").contains(&expected), "{violations}");
    }
}

#[rstest]
#[case::text(
    r#"y="104" text-anchor="middle">"#,
    r#"y="104" text-anchor="middle" style="fill: #1a1a1a">"#,
    "the text \"Trim\" has a contrast of 1:1 in the dark scheme (#1a1a1a on #1a1a1a), under 4.5:1"
)]
#[case::route(
    r##"118" stroke="#3584c4""##,
    r#"118" stroke="yellow""#,
    "line `dna` has a contrast of 1.01:1 in the light scheme (#ffff00 on #f8f8f8), under 3:1"
)]
#[case::inactive(
    r##"dna" data-line-id="dna" d="M90,118 L200,118" stroke="#3584c4""##,
    r#"dna nf-metro-muted" d="M90,118 L200,118" stroke="yellow""#,
    ""
)]
#[case::marker_without_its_outline(
    r#"x="195" y="113""#,
    r#"x="195" y="113" stroke="none""#,
    "station `trim` has a contrast of 1.06:1 in the light scheme (#ffffff on #f8f8f8), under 3:1"
)]
fn contrast_is_checked_in_both_schemes(
    #[case] old: &str,
    #[case] new: &str,
    #[case] expected: &str,
) {
    assert_eq!(list_messages(&replace_required(METRO, old, new)), expected);
}

#[test]
fn outlined_glyphs_merge_into_one_rotated_text_run() {
    let glyph = |x| format!(r#"<path d="M0 0H9V-9H0Z" transform="translate({x})"/>"#);
    let label = |x| {
        let glyphs = [0, 7, 14, 21].map(glyph).concat();
        let group = format!(
            r##"<g class="nf-metro-station-label" data-station-id="trim" fill="#777" transform="translate({x} 140) rotate(45)">{glyphs}</g>"##
        );
        list_violations(&replace_required(METRO, INJECTION_POINT, &group))
            .split("; ")
            .filter(|violation| violation.starts_with("label"))
            .join("; ")
    };
    assert_eq!([label(335), label(250)], ["", "label-strike trim rna"]);
}

/// Returns the map with `marker` instead of the marker of `trim`, at the end of line `dna`.
fn replace_trim_marker(marker: &str) -> String {
    let attributes = r#"class="nf-metro-station" data-station-id="trim" data-station-lines="dna" data-section-id="prep""#;
    let original = format!(r#"<rect {attributes} x="195" y="113" width="10" height="10" rx="5"/>"#);
    replace_required(METRO, &original, &format!("<g {attributes}>{marker}</g>"))
}

#[rstest]
#[case::below("x='198' y='119.5' fill='#3584c4' stroke='none'", true)]
#[case::above("x='198' y='110.5' fill='#3584c4' stroke='none'", true)]
#[case::detached("x='198' y='121' fill='#3584c4' stroke='none'", false)]
#[case::displaced_along_the_line("x='180' y='119.5' fill='#3584c4' stroke='none'", false)]
#[case::other_color("x='198' y='119.5' fill='#333' stroke='none'", false)]
#[case::outlined("x='198' y='120.25' fill='#3584c4'", false)]
fn tick_marks_its_station_if_it_adjoins_the_line(#[case] attributes: &str, #[case] is_valid: bool) {
    let svg = replace_trim_marker(&format!("<rect {attributes} width='4' height='6'/>"));
    if is_valid {
        assert_eq!(build_variants(&svg).map(|svg| list_violations(&svg)), ["", "", ""]);
    } else {
        let violations = list_violations(&svg);
        assert!(violations.split("; ").contains(&"missing-station trim"), "{violations}");
    }
}

#[test]
fn paint_class_does_not_make_a_marker_or_swatch_a_route() {
    let marker = "<circle class='nf-metro-line-paint-dna-stroke' cx='200' cy='118' r='4'/>";
    let swatch = r#"<path d="M40,230 h24" stroke="yellow" class="nf-metro-line-paint-dna-fill""#;
    let svg = replace_trim_marker(marker);
    let svg = replace_required(&svg, r##"<path d="M40,230 h24" stroke="#3584c4""##, swatch);
    assert_eq!(build_variants(&svg).map(|svg| list_violations(&svg)), ["", "", ""]);
}

#[rstest]
#[case::fitting("A1", ">Trim</text>", "")]
#[case::overflowing("A12345", ">Trim</text>", "label-strike trim dna; text-overflow trim")]
#[case::missing_label("A1", "></text>", "missing-station trim")]
fn station_code_is_checked_inside_its_marker(
    #[case] code: &str,
    #[case] label: &str,
    #[case] expected: &str,
) {
    let svg = replace_trim_marker(&format!(
        "<circle cx='200' cy='118' r='9'/><text class='nf-metro-station-code' x='200' y='121' \
         font-size='8' text-anchor='middle' stroke='none' style='fill: #000'>{code}</text>"
    ));
    assert_eq!(list_violations(&replace_required(&svg, ">Trim</text>", label)), expected);
}

#[rstest]
#[case::inside(234, "")]
#[case::outside(249, "text-overflow legend")]
fn legend_code_is_checked_inside_the_legend(#[case] baseline_y: u32, #[case] expected: &str) {
    let swatch = format!(
        "<circle cx='52' cy='{}' r='9' fill='#036'/><text x='48' y='{baseline_y}' fill='#fff'>D</text>",
        baseline_y - 4
    );
    let original = r##"<path d="M40,230 h24" stroke="#3584c4" stroke-width="3"/>"##;
    for svg in build_variants(&replace_required(METRO, original, &swatch)) {
        assert_eq!(list_violations(&svg), expected);
    }
}
