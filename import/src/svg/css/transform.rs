//! Parses the CSS transform properties.

use itertools::Itertools;
use kurbo::{Affine, Size, Vec2};

use crate::svg::css::calc::evaluate_math;
use crate::svg::css::syntax::{parse_function, split_commas, split_components};
use crate::svg::css::values::{parse_length, parse_number_or_percentage};

/// The functions that leave the plane, which are not supported.
const FUNCTIONS_3D: [&str; 5] = ["matrix3d", "perspective", "rotate3d", "rotatex", "rotatey"];

/// The sizes that relative lengths in a transform refer to.
#[derive(Clone, Copy)]
pub(crate) struct TransformContext {
    pub font_size: f64,
    pub reference_size: Size,
}

/// Parses the `transform` attribute, whose numbers have no units.
pub(crate) fn parse_transform_attribute(value: &str) -> Option<Affine> {
    let svgtypes::Transform { a, b, c, d, e, f } = value.parse().ok()?;
    Some(Affine::new([a, b, c, d, e, f]))
}

pub(crate) fn has_3d_function(list: &str) -> bool {
    let mut functions = split_components(list).filter_map(parse_function);
    functions.any(|(name, _)| FUNCTIONS_3D.contains(&name.as_str()))
}

impl TransformContext {
    /// Parses the `value` of `transform`, `translate`, `rotate` or `scale`.
    pub fn parse_property(self, property: &str, value: &str) -> Option<Affine> {
        if value == "none" {
            return Some(Affine::IDENTITY);
        }
        if property != "transform" {
            return self.build_matrix(property, &split_components(value).collect_vec());
        }
        split_components(value).try_fold(Affine::IDENTITY, |product, function| {
            let (name, arguments) = parse_function(function)?;
            Some(product * self.build_matrix(&name, &split_commas(arguments).collect_vec())?)
        })
    }

    /// Parses `transform-origin` into an offset from the corner of the reference box.
    pub fn parse_origin(self, value: &str) -> Option<Vec2> {
        let mut components = split_components(value);
        let (mut x, mut y) = (components.next()?, components.next().unwrap_or("center"));
        if matches!(x, "top" | "bottom") || matches!(y, "left" | "right") {
            (x, y) = (y, x);
        }
        let [x, y] = [x, y].map(|component| match component {
            "left" | "top" => "0%",
            "center" => "50%",
            "right" | "bottom" => "100%",
            length => length,
        });
        self.parse_offset(x, y)
    }

    fn parse_offset(self, x: &str, y: &str) -> Option<Vec2> {
        let Self { font_size, reference_size: Size { width, height } } = self;
        Some(Vec2::new(parse_length(x, font_size, width)?, parse_length(y, font_size, height)?))
    }

    fn build_matrix(self, function: &str, arguments: &[&str]) -> Option<Affine> {
        let parse_number = |value| evaluate_math(value, &parse_number_or_percentage);
        // Unlike the attribute, CSS requires a unit on a non-zero length.
        let translate = |x: &str, y: &str| {
            let lacks_unit = |length: &str| length.parse().is_ok_and(|number: f64| number != 0.0);
            self.parse_offset(x, y)
                .filter(|_| !lacks_unit(x) && !lacks_unit(y))
                .map(Affine::translate)
        };
        let scale = |x, y| Some(Affine::scale_non_uniform(parse_number(x)?, parse_number(y)?));
        let skew = |x, y| Some(Affine::skew(parse_angle(x)?.tan(), parse_angle(y)?.tan()));
        match (function, arguments) {
            ("translate" | "translatex", &[x]) => translate(x, "0"),
            ("translate", &[x, y]) | ("translate3d", &[x, y, _]) => translate(x, y),
            ("translatey", &[y]) => translate("0", y),
            ("translatez" | "scalez", &[_]) => Some(Affine::IDENTITY),
            ("scale", &[factor]) => scale(factor, factor),
            ("scale", &[x, y]) | ("scale3d", &[x, y, _]) => scale(x, y),
            ("scalex", &[x]) => scale(x, "1"),
            ("scaley", &[y]) => scale("1", y),
            ("rotate" | "rotatez", &[angle]) => parse_angle(angle).map(Affine::rotate),
            ("skew" | "skewx", &[x]) => skew(x, "0"),
            ("skew", &[x, y]) => skew(x, y),
            ("skewy", &[y]) => skew("0", y),
            ("matrix", _) => {
                let numbers: Option<Vec<f64>> =
                    arguments.iter().copied().map(parse_number).collect();
                numbers?.try_into().ok().map(Affine::new)
            }
            _ => None,
        }
    }
}

/// Parses an angle into radians. Only zero may omit the unit.
fn parse_angle(value: &str) -> Option<f64> {
    if value.parse().is_ok_and(|number: f64| number != 0.0) {
        return None;
    }
    let parse_degrees =
        |operand: &str| operand.parse().ok().map(|angle: svgtypes::Angle| angle.to_degrees());
    evaluate_math(value, &parse_degrees).map(f64::to_radians)
}
