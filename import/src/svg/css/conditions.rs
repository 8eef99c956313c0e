//! Evaluates media queries and `@supports` conditions for an image on a screen.

use itertools::Itertools;
use kurbo::Size;

use crate::svg::css::scheme::ColorScheme;
use crate::svg::css::syntax::{MAX_NESTING, parse_function, split_commas, split_components};
use crate::svg::css::values::{DEFAULT_FONT_SIZE, parse_length};

/// The discrete media features of a desktop browser with default preferences.
const DISCRETE_FEATURES: [(&str, &str); 8] = [
    ("any-hover", "hover"),
    ("any-pointer", "fine"),
    ("color-gamut", "srgb"),
    ("forced-colors", "none"),
    ("hover", "hover"),
    ("pointer", "fine"),
    ("prefers-contrast", "no-preference"),
    ("prefers-reduced-motion", "no-preference"),
];

/// Whether any of the comma-separated `queries` matches an image of `size` px in `scheme`.
pub(crate) fn matches_media(queries: &str, scheme: ColorScheme, size: Size) -> bool {
    let queries = queries.trim().to_ascii_lowercase();
    let matches_term = |term: &str| match term {
        "all" | "screen" => Some(true),
        "print" | "speech" => Some(false),
        feature => evaluate_feature(feature, scheme, size),
    };
    queries.is_empty()
        || split_commas(&queries)
            .any(|query| evaluate_condition(query, &matches_term, 0) == Some(true))
}

/// Whether an `@supports` condition is true if every unprefixed feature is supported.
pub(crate) fn matches_supports(condition: &str) -> bool {
    let is_supported =
        |feature: &str| Some(!feature.contains("-moz-") && !feature.contains("-ms-"));
    evaluate_condition(&condition.to_ascii_lowercase(), &is_supported, 0) == Some(true)
}

/// Evaluates terms that are joined by `not`, `and` and `or`. `None` is the unknown truth value.
fn evaluate_condition(
    condition: &str,
    evaluate_term: &dyn Fn(&str) -> Option<bool>,
    depth: usize,
) -> Option<bool> {
    let evaluate = |term: &str| match parse_function(term) {
        Some((_, content)) if depth < MAX_NESTING => {
            let first = split_components(content).next()?;
            if first == "not" || first.starts_with('(') {
                evaluate_condition(content, evaluate_term, depth + 1)
            } else {
                evaluate_term(content.trim())
            }
        }
        _ => evaluate_term(term),
    };
    let mut components = split_components(condition).filter(|&word| word != "only").peekable();
    let is_negated = components.next_if_eq(&"not").is_some();
    let mut result = evaluate(components.next()?);
    while let Some(operator) = components.next() {
        let dominant_value = Some(operator == "or");
        let is_operand_negated = components.next_if_eq(&"not").is_some();
        let operand = evaluate(components.next()?).map(|value| value != is_operand_negated);
        let is_decided = [result, operand].contains(&dominant_value);
        result = if is_decided { dominant_value } else { result.and(operand) };
    }
    result.map(|value| value != is_negated)
}

fn evaluate_feature(feature: &str, scheme: ColorScheme, size: Size) -> Option<bool> {
    let get_keyword = |name: &str| match name {
        "prefers-color-scheme" => Some(["light", "dark"][scheme as usize]),
        "orientation" => Some(if size.width > size.height { "landscape" } else { "portrait" }),
        _ => DISCRETE_FEATURES.iter().find(|(known, _)| *known == name).map(|(_, value)| *value),
    };
    let get_length = |operand: &str| match operand {
        "width" => Some(size.width),
        "height" => Some(size.height),
        length => parse_length(length, DEFAULT_FONT_SIZE, 0.0),
    };
    match split_components(feature).collect_vec()[..] {
        [name] => get_keyword(name).map(|value| !matches!(value, "none" | "no-preference")),
        [name, ":", value] => match name.split_once('-') {
            Some(("min", name)) => Some(get_length(name)? >= get_length(value)?),
            Some(("max", name)) => Some(get_length(name)? <= get_length(value)?),
            _ => get_keyword(name).map(|keyword| keyword == value),
        },
        ref range => evaluate_range(range, &get_length),
    }
}

/// Evaluates a chain of comparisons such as `400px <= width < 800px`.
fn evaluate_range(components: &[&str], get_length: &dyn Fn(&str) -> Option<f64>) -> Option<bool> {
    let mut components = components.iter().copied().peekable();
    let (mut left, mut result) = (get_length(components.next()?)?, true);
    while let Some(operator) = components.next() {
        let allows_equal = operator == "=" || components.next_if_eq(&"=").is_some();
        let right = get_length(components.next()?)?;
        result &= match left.total_cmp(&right) {
            std::cmp::Ordering::Less => operator == "<",
            std::cmp::Ordering::Equal => allows_equal,
            std::cmp::Ordering::Greater => operator == ">",
        };
        left = right;
    }
    Some(result)
}
