//! Parses the values of directives and flags. An error states what was expected.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use itertools::Itertools;
use railcheck_diagram::suggest::suggest_correction;
use railcheck_diagram::{FlowDirection, Side};

use super::model::AuthoredColor;
use crate::limits;

/// The values of a header, a `direction` statement and a `direction` directive.
pub(crate) const FLOW_DIRECTIONS: &[(&str, FlowDirection)] = &[
    ("LR", FlowDirection::Right),
    ("RL", FlowDirection::Left),
    ("TB", FlowDirection::Down),
    ("TD", FlowDirection::Down),
    ("BT", FlowDirection::Up),
];

pub(crate) const SIDES: &[(&str, Side)] =
    &[("left", Side::Left), ("right", Side::Right), ("top", Side::Top), ("bottom", Side::Bottom)];

/// Looks up `text` in `keywords`, ignoring ASCII case.
pub(crate) fn parse_keyword<T: Copy>(text: &str, keywords: &[(&str, T)]) -> Result<T, String> {
    let entry = keywords.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    entry.map(|&(_, value)| value).ok_or_else(|| {
        let names = keywords.iter().map(|&(name, _)| name);
        suggest_correction(text, names.clone())
            .unwrap_or_else(|| format!("expected one of `{}`", names.format("`, `")))
    })
}

pub(crate) fn parse_bool(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" | "" => Ok(false),
        _ => Err("expected `true` or `false`".into()),
    }
}

pub(crate) fn parse_number(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    parse_in_range(text, &range, "a number, with `.` as the decimal separator,")
}

pub(crate) fn parse_integer<T>(text: &str, range: RangeInclusive<T>) -> Result<T, String>
where
    T: FromStr + PartialOrd + Display,
{
    parse_in_range(text, &range, "an integer")
}

fn parse_in_range<T>(text: &str, range: &RangeInclusive<T>, type_name: &str) -> Result<T, String>
where
    T: FromStr + PartialOrd + Display,
{
    let value = text.trim().parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| format!("expected {type_name} from {} to {}", range.start(), range.end()))
}

pub(crate) fn check_length(text: &str) -> Result<&str, String> {
    let is_within_limit = text.len() <= limits::MAX_TEXT_LENGTH
        || text.chars().nth(limits::MAX_TEXT_LENGTH).is_none();
    is_within_limit
        .then_some(text)
        .ok_or_else(|| format!("the limit is {} characters", limits::MAX_TEXT_LENGTH))
}

/// Checks the length of `text`, replaces characters that XML forbids, and collapses whitespace as
/// SVG does.
pub(crate) fn normalise_text(text: &str) -> Result<String, String> {
    Ok(check_length(text)?.replace(is_unprintable, " ").split_ascii_whitespace().join(" "))
}

pub(crate) fn is_unprintable(c: char) -> bool {
    (c.is_control() && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// Validates a CSS colour. A valid one contains no quote, semicolon or brace, so it needs no
/// escaping in an attribute or a style sheet.
pub(crate) fn parse_color(text: &str) -> Result<String, String> {
    let is_color = |text: &str| text.parse::<svgtypes::Color>().is_ok();
    if is_color(text) {
        normalise_text(text)
    } else if is_color(&format!("#{text}")) {
        Err(format!("did you mean `#{text}`?"))
    } else {
        Err("expected a CSS colour, such as `#2db572`, `teal` or `rgb(45, 181, 114)`".into())
    }
}

/// Parses `COLOUR`, `LIGHT, DARK` or `light-dark(LIGHT, DARK)`.
pub(crate) fn parse_authored_color(text: &str) -> Result<AuthoredColor, String> {
    let arguments = text.strip_prefix("light-dark(").and_then(|rest| rest.strip_suffix(')'));
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    match arguments.unwrap_or(text).split(is_separator).map(str::trim).collect_vec()[..] {
        [color] if arguments.is_none() => parse_color(color).map(AuthoredColor::Single),
        [light, dark] => Ok(AuthoredColor::Pair([parse_color(light)?, parse_color(dark)?])),
        _ => Err("expected one colour, or two: `LIGHT, DARK`".into()),
    }
}

/// Splits a comma-separated list into trimmed, non-empty items.
pub(crate) fn split_list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// Trims `text`, and strips one enclosing pair of double quotes if present.
pub(crate) fn unquote(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}
