//! Deserialisers for JSON `null`. `JSON.stringify` writes NaN and infinity as `null`, so a null
//! coordinate is read as NaN, which the oracle reports with the element's name.

use kurbo::Point;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::encoding::JsonRect;

/// A number that is NaN if it is `null`.
#[derive(Deserialize, Default, Clone, Copy)]
#[serde(from = "Option<f64>")]
pub(super) struct Number(pub f64);

impl From<Option<f64>> for Number {
    fn from(number: Option<f64>) -> Self {
        Self(number.unwrap_or(f64::NAN))
    }
}

/// A point as `{"x", "y"}`.
#[derive(Deserialize, Default, Clone, Copy)]
#[serde(default)]
pub(super) struct JsonPoint {
    x: Number,
    y: Number,
}

impl JsonPoint {
    pub fn to_point(self) -> Point {
        Point::new(self.x.0, self.y.0)
    }
}

/// A string or a number. Any other value is user data, and is read as empty.
#[derive(Deserialize, Default, Clone)]
#[serde(from = "Value")]
pub(super) struct Text(pub String);

impl From<Value> for Text {
    fn from(value: Value) -> Self {
        Self(match value {
            Value::String(text) => text,
            Value::Number(number) => number.to_string(),
            _ => String::new(),
        })
    }
}

pub(super) fn deserialize_or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

pub(super) fn deserialize_box<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<JsonRect>, D::Error> {
    let numbers = Option::<[Number; 4]>::deserialize(deserializer)?;
    Ok(numbers.map(|numbers| JsonRect(numbers.map(|number| number.0))))
}

pub(super) fn deserialize_points<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<[f64; 2]>, D::Error> {
    let points = Vec::<[Number; 2]>::deserialize(deserializer)?;
    Ok(points.into_iter().map(|point| point.map(|number| number.0)).collect())
}

pub(super) fn deserialize_waypoints<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Vec<Vec<f64>>>, D::Error> {
    let to_floats = |numbers: Vec<Number>| numbers.into_iter().map(|number| number.0).collect();
    let waypoints = Option::<Vec<Vec<Number>>>::deserialize(deserializer)?;
    Ok(waypoints.map(|waypoints| waypoints.into_iter().map(to_floats).collect()))
}
