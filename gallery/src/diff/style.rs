//! Describes how the style of an element changed.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use railcheck_oracle::diagram::{Geometry, Rgba, Role, SceneItem, SchemeColors};

use crate::build_manifest::round_to_hundredth;

/// The value of one style property.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Keyword(&'static str),
    /// The bits of a rounded length.
    Length(u64),
    /// The light and the dark colour.
    Colors([[u8; 4]; 2]),
}

impl Value {
    fn from_colors(colors: SchemeColors) -> Self {
        Self::Colors([colors.light.0, colors.dark.0])
    }

    fn from_length(length: f64) -> Self {
        Self::Length(round_to_hundredth(length).to_bits())
    }

    fn format(&self) -> String {
        match *self {
            Self::Keyword(keyword) => keyword.to_owned(),
            Self::Length(bits) => f64::from_bits(bits).to_string(),
            Self::Colors([light, dark]) => {
                format_colors(SchemeColors { light: Rgba(light), dark: Rgba(dark) })
            }
        }
    }
}

fn list_properties(item: &SceneItem) -> [(&'static str, Option<Value>); 4] {
    let colors = item.colors.map(Value::from_colors);
    let dash = Value::Keyword(if item.stroke_style.is_dashed { "dashed" } else { "solid" });
    match &item.geometry {
        _ if item.role == Role::Arrow => {
            [("arrowhead colour", colors), ("", None), ("", None), ("", None)]
        }
        Geometry::Stroke { width, .. } => [
            ("colour", colors),
            ("width", Some(Value::from_length(*width))),
            ("stroke", Some(dash)),
            ("", None),
        ],
        Geometry::Shape { outline_width, .. } => [
            ("fill", colors.or(Some(Value::Keyword("none")))),
            ("outline colour", item.stroke_style.colors.map(Value::from_colors)),
            ("outline width", Some(Value::from_length(*outline_width))),
            ("outline", Some(dash)),
        ],
        Geometry::Text(run) => [
            ("text colour", colors),
            ("font size", Some(Value::from_length(run.font_size))),
            ("font weight", Some(Value::Keyword(if run.bold { "bold" } else { "normal" }))),
            ("", None),
        ],
    }
}

/// Lists the properties that both sets of items have with different values, such as `stroke solid →
/// dashed`. The result is empty if there is none.
pub(super) fn list_style_changes(items: [&[&SceneItem]; 2]) -> Vec<String> {
    let [old, new] = items.map(|items| {
        let mut values_by_name = BTreeMap::<_, BTreeSet<_>>::new();
        for (name, value) in items.iter().flat_map(|item| list_properties(item)) {
            if let Some(value) = value {
                values_by_name.entry(name).or_default().insert(value);
            }
        }
        values_by_name
    });
    let format_change = |(name, old_values): (&&str, &BTreeSet<Value>)| {
        let new_values = new.get(name).filter(|&new_values| new_values != old_values)?;
        let [old_text, new_text] =
            [old_values, new_values].map(|values| values.iter().map(Value::format).join(" and "));
        Some(format!("{name} {old_text} → {new_text}"))
    };
    let mut changes = old.iter().filter_map(format_change).collect_vec();
    // An arrowhead normally follows the colour of its stroke.
    if changes.iter().any(|change| change.starts_with("colour ")) {
        changes.retain(|change| !change.starts_with("arrowhead colour "));
    }
    changes
}

pub(super) fn format_colors(colors: SchemeColors) -> String {
    let format_hex = |color: Rgba| match color.0[3] {
        0 => "none".to_owned(),
        u8::MAX => color.to_rgb_hex(),
        _ => color.to_hex(),
    };
    [colors.light, colors.dark].map(format_hex).iter().dedup().join("/")
}
