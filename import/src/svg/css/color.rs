//! CSS colours. `csscolorparser` converts the colour spaces.

use csscolorparser::Color as Channels;
use cssparser::color::{parse_hash_color, parse_named_color};
use itertools::Itertools;
use railcheck_diagram::Rgba;

use crate::svg::css::calc::evaluate_math;
use crate::svg::css::scheme::ColorScheme;
use crate::svg::css::syntax::{MAX_NESTING, parse_function, split_commas, split_components};
use crate::svg::css::values::parse_number_or_percentage;

/// Substrings of the valid values that have no single colour, or whose colour is not computed.
const UNKNOWN_PAINT_MARKERS: [&str; 4] = ["url(", "gradient(", "color-mix(", "currentcolor"];

/// The value of a colour property.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Color {
    Solid(Rgba),
    /// `currentColor`: the value of the `color` property where this is used.
    Current,
    /// A gradient, a pattern or an unsupported function. Treated as opaque.
    Unknown,
}

impl Color {
    pub const NONE: Self = Self::Solid(Rgba([0; 4]));
    pub const BLACK: Self = Self::Solid(Rgba([0, 0, 0, 255]));

    /// Returns `None` for an invalid `value`, whose declaration a browser ignores.
    pub fn parse(value: &str, scheme: ColorScheme) -> Option<Self> {
        let value = value.trim();
        if value.eq_ignore_ascii_case("none") {
            Some(Self::NONE)
        } else if value.eq_ignore_ascii_case("currentcolor") {
            Some(Self::Current)
        } else if let Some(channels) = parse_channels(value, scheme, 0) {
            Some(Self::Solid(Rgba(channels.clamp().to_rgba8())))
        } else {
            let value = value.to_ascii_lowercase();
            UNKNOWN_PAINT_MARKERS
                .iter()
                .any(|marker| value.contains(marker))
                .then_some(Self::Unknown)
        }
    }
}

fn parse_channels(value: &str, scheme: ColorScheme, depth: usize) -> Option<Channels> {
    if let Some(digits) = value.strip_prefix('#') {
        let (red, green, blue, alpha) = parse_hash_color(digits.as_bytes()).ok()?;
        return Some(Channels { a: alpha, ..Channels::from_rgba8(red, green, blue, 0) });
    } else if let Ok((red, green, blue)) = parse_named_color(value) {
        return Some(Channels::from_rgba8(red, green, blue, u8::MAX));
    } else if value.eq_ignore_ascii_case("transparent") {
        return Some(Channels::new(0.0, 0.0, 0.0, 0.0));
    }
    let (name, arguments) = parse_function(value).filter(|_| depth < MAX_NESTING)?;
    let parse_nested = |value: &str| parse_channels(value, scheme, depth + 1);
    let channels = match (name.as_str(), &split_components(arguments).collect_vec()[..]) {
        ("light-dark", _) => parse_nested(split_commas(arguments).nth(scheme as usize)?),
        ("color-mix", _) => mix_colors(arguments, &parse_nested),
        ("color", ["from", origin, space @ ("srgb" | "srgb-linear"), expressions @ ..]) => {
            derive_rgb_color(&parse_nested(origin)?, *space == "srgb-linear", expressions)
        }
        (_, ["from", origin, rest @ ..]) => {
            let origin = parse_nested(origin)?;
            format!("{name}(from {} {})", origin.to_css_hex(), rest.join(" ")).parse().ok()
        }
        _ => value.parse().ok(),
    };
    channels.filter(|channels| channels.to_array().iter().all(|channel| channel.is_finite()))
}

/// Evaluates the channel `expressions` of `color(from ORIGIN srgb ...)`. Mermaid uses `clamp()` in
/// them, which `csscolorparser` does not support.
#[expect(clippy::cast_possible_truncation, reason = "a channel has 8 significant bits")]
fn derive_rgb_color(origin: &Channels, is_linear: bool, expressions: &[&str]) -> Option<Channels> {
    let variables = if is_linear { origin.to_linear_rgba() } else { origin.to_array() };
    let parse_operand =
        |operand: &str| match ["r", "g", "b", "alpha"].iter().position(|&name| name == operand) {
            Some(index) => Some(f64::from(variables[index])),
            None => parse_number_or_percentage(operand),
        };
    let mut expressions = expressions.iter().filter(|&&expression| expression != "/");
    let mut evaluate_next = || Some(evaluate_math(expressions.next()?, &parse_operand)? as f32);
    let build = if is_linear { Channels::from_linear_rgba } else { Channels::new };
    Some(build(
        evaluate_next()?,
        evaluate_next()?,
        evaluate_next()?,
        evaluate_next().unwrap_or(origin.a),
    ))
}

/// Evaluates `color-mix()` in a rectangular colour space, with premultiplied alpha.
#[expect(clippy::cast_possible_truncation, reason = "a channel has 8 significant bits")]
fn mix_colors(arguments: &str, parse: &dyn Fn(&str) -> Option<Channels>) -> Option<Channels> {
    let parse_weighted = |argument: &str| {
        let (weights, colors): (Vec<_>, Vec<_>) =
            split_components(argument).partition(|component| component.ends_with('%'));
        let weight = weights.first().and_then(|weight| parse_number_or_percentage(weight));
        Some((parse(colors.first()?)?, weight.map(|weight| weight as f32)))
    };
    let (method, first, second) = split_commas(arguments).collect_tuple()?;
    let ((first, first_weight), (second, second_weight)) =
        (parse_weighted(first)?, parse_weighted(second)?);
    let first_weight = first_weight.unwrap_or(1.0 - second_weight.unwrap_or(0.5));
    let second_weight = second_weight.unwrap_or(1.0 - first_weight);
    let alpha = first.a * first_weight + second.a * second_weight;
    let fraction = if alpha > 0.0 { second.a * second_weight / alpha } else { 0.0 };
    let mixed = match split_components(method).nth(1)? {
        "srgb" => first.interpolate_rgb(&second, fraction),
        "srgb-linear" => first.interpolate_linear_rgb(&second, fraction),
        "oklab" => first.interpolate_oklab(&second, fraction),
        "lab" => first.interpolate_lab(&second, fraction),
        _ => return None,
    };
    Some(Channels { a: alpha / (first_weight + second_weight).max(1.0), ..mixed })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[test]
    fn light_dark_selects_the_argument_of_the_scheme() {
        let value = "light-dark(#fff, rgba(0, 0, 0, 0.2))";
        assert_eq!(Color::parse(value, ColorScheme::Light), Some(Color::Solid(Rgba([255; 4]))));
        assert_eq!(Color::parse(value, ColorScheme::Dark), Some(Color::Solid(Rgba([0, 0, 0, 51]))));
    }

    #[test]
    fn relative_color_evaluates_calc_and_clamp() {
        let parse_text_color = |fill| {
            let step = "clamp(0,((0.2126*r + 0.7152*g + 0.0722*b) - 0.2)*1e9,1)";
            let is_light = format!("color(from {fill} srgb-linear {step} 0 0 / 1)");
            let text = format!("color(from {is_light} srgb calc(1 + -1*r) calc(1 - r / 4) 1)");
            Color::parse(&text, ColorScheme::Light)
        };
        assert_eq!(parse_text_color("#eee"), Some(Color::Solid(Rgba([0, 191, 255, 255]))));
        assert_eq!(parse_text_color("#222"), Some(Color::Solid(Rgba([255; 4]))));
    }

    #[rstest]
    #[case("RED", [255, 0, 0, 255])]
    #[case("rgb(255 0 0 / 20%)", [255, 0, 0, 51])]
    #[case("hsl(0.5turn 100% 50%)", [0, 255, 255, 255])]
    #[case("oklch(0.628 0.2577 29.23)", [255, 0, 0, 255])]
    #[case("rgb(from blue b g r)", [255, 0, 0, 255])]
    #[case("color-mix(in srgb, red 20%, blue)", [51, 0, 204, 255])]
    #[case("color-mix(in srgb, red 20%, transparent)", [255, 0, 0, 51])]
    fn color_syntax_is_converted_to_srgb(#[case] value: &str, #[case] expected: [u8; 4]) {
        assert_eq!(Color::parse(value, ColorScheme::Light), Some(Color::Solid(Rgba(expected))));
    }

    #[test]
    fn gradient_is_unknown_and_invalid_value_is_none() {
        let parse = |value| Color::parse(value, ColorScheme::Light);
        assert_eq!(parse("linear-gradient(red, blue)"), Some(Color::Unknown));
        assert_eq!(["blurple", "ff0000", "hsl(0, 0%, NaN%)"].map(parse), [None; 3]);
    }
}
