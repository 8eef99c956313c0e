//! Evaluates `calc()`, `min()`, `max()` and `clamp()`.

use crate::svg::css::syntax::{MAX_NESTING, parse_function, split_commas, split_components};

/// Converts a number, dimension or keyword to a number.
type ParseOperand<'a> = &'a dyn Fn(&str) -> Option<f64>;

/// Evaluates `value`, which is one operand or one math function.
pub(crate) fn evaluate_math(value: &str, parse_operand: ParseOperand) -> Option<f64> {
    evaluate_component(value, parse_operand, 0).filter(|number| number.is_finite())
}

fn evaluate_component(value: &str, parse_operand: ParseOperand, depth: usize) -> Option<f64> {
    if !value.ends_with(')') {
        return parse_operand(value);
    }
    let (name, argument_list) = parse_function(value).filter(|_| depth < MAX_NESTING)?;
    let arguments: Vec<f64> = split_commas(argument_list)
        .map(|argument| evaluate_sum(argument, parse_operand, depth + 1))
        .collect::<Option<_>>()?;
    match (name.as_str(), &arguments[..]) {
        ("calc" | "", &[sum]) => Some(sum),
        ("clamp", &[min, value, max]) => Some(value.min(max).max(min)),
        ("min", _) => arguments.into_iter().reduce(f64::min),
        ("max", _) => arguments.into_iter().reduce(f64::max),
        _ => None,
    }
}

fn evaluate_sum(expression: &str, parse_operand: ParseOperand, depth: usize) -> Option<f64> {
    let mut components = split_components(expression);
    let (mut sum, mut product) =
        (0.0, evaluate_component(components.next()?, parse_operand, depth)?);
    while let Some(operator) = components.next() {
        let operand = evaluate_component(components.next()?, parse_operand, depth)?;
        match operator {
            "+" => (sum, product) = (sum + product, operand),
            "-" => (sum, product) = (sum + product, -operand),
            "*" => product *= operand,
            "/" => product /= operand,
            _ => return None,
        }
    }
    Some(sum + product)
}
