//! Parses numbers, lengths and font properties.

use svgtypes::{Length, LengthUnit};

use crate::svg::css::calc::evaluate_math;

const PX_PER_INCH: f64 = 96.0;
/// The factor of `font-size: larger` and `smaller`.
const RELATIVE_FONT_SIZE_RATIO: f64 = 1.2;
/// The lowest `font-weight` that selects a bold face.
pub(crate) const MIN_BOLD_WEIGHT: u16 = 600;
/// `font-size: medium`, in px.
pub(crate) const DEFAULT_FONT_SIZE: f64 = 16.0;

/// Parses a number, or a percentage as a fraction.
pub(crate) fn parse_number_or_percentage(value: &str) -> Option<f64> {
    match value.trim().parse().ok()? {
        Length { number, unit: LengthUnit::None } => Some(number),
        Length { number, unit: LengthUnit::Percent } => Some(number / 100.0),
        _ => None,
    }
}

pub(crate) fn parse_font_size(value: &str, parent: f64) -> Option<f64> {
    Some(match value {
        "xx-small" => 9.0,
        "x-small" => 10.0,
        "small" => 13.0,
        "medium" => DEFAULT_FONT_SIZE,
        "large" => 18.0,
        "x-large" => 24.0,
        "xx-large" => 32.0,
        "smaller" => parent / RELATIVE_FONT_SIZE_RATIO,
        "larger" => parent * RELATIVE_FONT_SIZE_RATIO,
        _ => parse_length(value, parent, parent)?,
    })
}

/// Parses a length, a percentage of `percentage_base`, or a math function of those, into px.
pub(crate) fn parse_length(value: &str, em: f64, percentage_base: f64) -> Option<f64> {
    evaluate_math(value.trim(), &|operand| match operand.strip_suffix("rem") {
        Some(number) => Some(parse_number_or_percentage(number)? * DEFAULT_FONT_SIZE),
        None => Some(resolve_length(operand.parse().ok()?, em, percentage_base)),
    })
}

pub(crate) fn resolve_length(
    Length { number, unit }: Length,
    em: f64,
    percentage_base: f64,
) -> f64 {
    number
        * match unit {
            LengthUnit::None | LengthUnit::Px => 1.0,
            LengthUnit::Em => em,
            LengthUnit::Ex => em / 2.0,
            LengthUnit::In => PX_PER_INCH,
            LengthUnit::Cm => PX_PER_INCH / 2.54,
            LengthUnit::Mm => PX_PER_INCH / 25.4,
            LengthUnit::Pt => PX_PER_INCH / 72.0,
            LengthUnit::Pc => PX_PER_INCH / 6.0,
            LengthUnit::Percent => percentage_base / 100.0,
        }
}

pub(crate) fn is_bold(weight: &str) -> bool {
    weight.starts_with("bold")
        || weight.parse().is_ok_and(|weight: f64| weight >= f64::from(MIN_BOLD_WEIGHT))
}

pub(crate) fn is_italic(style: &str) -> bool {
    style == "italic" || style.starts_with("oblique")
}
