//! Invalid SVG, and SVG that exceeds a limit, is rejected with a source location and a cause.

use itertools::Itertools;
use railcheck_import::svg::read_svg;
use rstest::rstest;

use super::wrap_in_svg;

/// Concatenates `format_level(index, index - 1)` for each index from 1 to `level_count`.
fn concatenate_levels(level_count: usize, format_level: impl Fn(usize, usize) -> String) -> String {
    (1..=level_count).map(|index| format_level(index, index - 1)).join("")
}

#[rstest]
#[case::empty(String::new(), "1:1: not an SVG: there is no <svg> element")]
#[case::text("digraph { a -> b }".into(), "1:1: not an SVG: it does not start with a tag")]
#[case::html("<?xml version='1.0'?>\n<html/>".into(), "2:1: not an SVG: the root is <html>")]
#[case::truncated("<svg>\n<g><rect/>".into(), "2:11: the file ends before its </svg>")]
#[case::unbalanced("<svg>\n<g></svg>".into(), "2:4: not well-formed XML: expected 'g' tag, not 'svg'")]
#[case::negative_size("<svg viewBox='0 0 -5 9'/>".into(), "1:1: the viewBox is not four numbers with a positive size")]
#[case::external_entity("<!DOCTYPE svg [<!ENTITY e SYSTEM 'other.txt'>]><svg>&e;</svg>".into(), "unknown entity")]
#[case::nesting(wrap_in_svg(&("<g>".repeat(256) + &"</g>".repeat(256))), "references exceeds the limit of 256")]
#[case::chain(wrap_in_svg(&concatenate_levels(300, |index, previous| format!("<use id='u{index}' href='#u{previous}'/>"))), "references exceeds the limit of 256")]
#[case::coordinate_out_of_range(
    wrap_in_svg("<circle r='1e9' transform='scale(1e300)'/>"),
    "a coordinate exceeds the limit of 1e8"
)]
#[case::huge_arc(
    wrap_in_svg("<path d='M0 0A1e99 1e99 0 1 1 1 1'/>"),
    "has a number outside 1e-100 to 1e8"
)]
#[case::arc_end_near_start(
    wrap_in_svg("<path d='M0 0A9 9 0 1 1 1e-300 0'/>"),
    "has a number outside"
)]
#[case::arc_start_near_end(
    wrap_in_svg("<path d='M0 0H1e-300A9 9 0 1 1 0 0'/>"),
    "has a number outside"
)]
#[case::huge_text(
    wrap_in_svg("<text font-size='1e30'>a</text>"),
    "a coordinate exceeds the limit of 1e8"
)]
#[case::references(wrap_in_svg(&format!("<g id='u0' data-padding='{}'/>{}", "x".repeat(99_999), concatenate_levels(9, |index, previous| format!("<g id='u{index}'>{}</g>", format!("<use href='#u{previous}'/>").repeat(10))))), "too complex")]
#[case::entities(format!("<!DOCTYPE svg [<!ENTITY e '{}'>]><svg>{}</svg>", "x".repeat(99_999), "&e;".repeat(9_999)), "entities could expand beyond the limit")]
#[case::nested_entities(format!("<!DOCTYPE svg [<!ENTITY e0 'x'>{}]><svg>&e9;</svg>", concatenate_levels(9, |index, previous| format!("<!ENTITY e{index} '{}'>", format!("&e{previous};").repeat(10)))), "entity reference loop")]
fn invalid_svg_is_rejected(#[case] svg: String, #[case] expected: &str) {
    let error = read_svg(&svg).unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn maximum_nesting_depth_is_accepted() {
    let svg = wrap_in_svg(&format!("{}<text>Top</text>{}", "<g>".repeat(254), "</g>".repeat(254)));
    assert_eq!(read_svg(&svg).unwrap().scene.items.len(), 1);
}

#[test]
fn exponential_variable_expansion_is_an_invalid_value() {
    let variables = concatenate_levels(20, |index, previous| {
        format!("--v{index}: {};", format!("var(--v{previous}) ").repeat(10))
    });
    let svg = wrap_in_svg(&format!(
        "<g style='--v0: red; {variables}'><text fill='var(--v20)'>Top</text></g>"
    ));
    assert_eq!(read_svg(&svg).unwrap().scene.items.len(), 1);
}

#[test]
fn size_limits_apply_only_to_untrusted_input() {
    let unused = format!("<!DOCTYPE svg [<!ENTITY a '&#38;{}'>]>", "a".repeat(2_000));
    let svg = format!("{unused}<svg><title>{}</title></svg>", "&amp;".repeat(1_000));
    assert!(railcheck_import::svg::read_svg(&svg).unwrap_err().message.contains("limit"));
    assert!(railcheck_import::svg::read_trusted_svg(&svg).is_ok());
}
