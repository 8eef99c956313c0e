//! The transform properties of one element.

use std::borrow::Cow;

use kurbo::{Affine, Rect, Size, Vec2};

use crate::svg::css::transform::{TransformContext, parse_transform_attribute};

/// The transform properties, in the order in which their matrices are multiplied.
const PROPERTIES: [&str; 4] = ["translate", "rotate", "scale", "transform"];

/// Valid declared values. Their percentages need the reference box, so they remain text.
#[derive(Clone, Default)]
pub(crate) struct TransformStyle<'a> {
    /// The `transform` attribute, which the `transform` property overrides.
    attribute: Option<Affine>,
    /// Indices into [`PROPERTIES`] with their values, in ascending precedence.
    values: Vec<(usize, Cow<'a, str>)>,
    origin: Option<Cow<'a, str>>,
    /// Whether `transform-box` is the bounding box of the element and not the viewport.
    uses_object_box: bool,
}

impl<'a> TransformStyle<'a> {
    pub fn is_transform_property(name: &str) -> bool {
        PROPERTIES.contains(&name) || matches!(name, "transform-origin" | "transform-box")
    }

    pub fn apply_declaration(&mut self, name: &str, value: Cow<'a, str>, is_attribute: bool) {
        let context = TransformContext { font_size: 1.0, reference_size: Size::ZERO };
        match (name, PROPERTIES.iter().position(|&property| property == name)) {
            ("transform", _) if is_attribute => {
                self.attribute = parse_transform_attribute(&value)
                    .or_else(|| context.parse_property(name, &value));
            }
            ("transform-box", _) => self.uses_object_box = value != "view-box",
            ("transform-origin", _) if context.parse_origin(&value).is_some() => {
                self.origin = Some(value);
            }
            (_, Some(index)) if context.parse_property(name, &value).is_some() => {
                self.values.push((index, value));
            }
            _ => {}
        }
    }

    pub fn is_declared(&self) -> bool {
        self.attribute.is_some() || !self.values.is_empty()
    }

    /// Whether the matrix depends on the bounding box of the element.
    pub fn needs_object_box(&self) -> bool {
        self.uses_object_box && self.is_declared()
    }

    pub fn compute_matrix(&self, reference_box: Rect, font_size: f64) -> Affine {
        if self.values.is_empty() && self.origin.is_none() && !self.uses_object_box {
            return self.attribute.unwrap_or_default();
        }
        let context = TransformContext { font_size, reference_size: reference_box.size() };
        let matrices = PROPERTIES.iter().enumerate().filter_map(|(index, &property)| {
            match self.values.iter().rfind(|(value_index, _)| *value_index == index) {
                Some((_, value)) => context.parse_property(property, value),
                None => self.attribute.filter(|_| property == "transform"),
            }
        });
        let offset = self.origin.as_ref().and_then(|origin| context.parse_origin(origin));
        let origin =
            Affine::translate(reference_box.origin().to_vec2() + offset.unwrap_or(Vec2::ZERO));
        matrices.fold(origin, |product, matrix| product * matrix) * origin.inverse()
    }
}
