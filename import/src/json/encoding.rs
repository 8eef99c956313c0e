//! JSON parsing and formatting, and the value types that all stored formats share.

use kurbo::Rect;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::JsonError;

/// The version of a stored format. Only 1 exists.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub struct FormatVersion;

impl TryFrom<u64> for FormatVersion {
    type Error = String;

    fn try_from(number: u64) -> Result<Self, String> {
        let supported = (number == 1).then_some(Self);
        supported.ok_or_else(|| format!("version {number} is not supported; expected version 1"))
    }
}

impl From<FormatVersion> for u64 {
    fn from(_: FormatVersion) -> Self {
        1
    }
}

/// A box as `[x, y, width, height]`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct JsonRect(pub [f64; 4]);

impl JsonRect {
    /// Converts `rect`, rounding each component to three decimal places.
    #[must_use]
    pub fn from_rect(rect: Rect) -> Self {
        Self([rect.x0, rect.y0, rect.width(), rect.height()].map(round_to_thousandth))
    }

    /// Converts the box to a [`Rect`].
    #[must_use]
    pub fn to_rect(self) -> Rect {
        let [x, y, width, height] = self.0;
        Rect::new(x, y, x + width, y + height)
    }
}

/// Rounds `value` to three decimal places, and normalises negative zero.
#[must_use]
pub fn round_to_thousandth(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}

/// Deserialises `text`, ignoring a leading byte-order mark.
///
/// # Errors
/// If `text` is not valid JSON for `T`.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T, JsonError> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(JsonError::from)
}

/// Formats `value` as indented JSON, with each array of numbers on one line.
///
/// # Panics
/// If `value` contains a map with non-string keys.
#[must_use]
pub fn format_json(value: &impl Serialize) -> String {
    let pretty = serde_json::to_string_pretty(value).expect("all map keys are strings");
    let mut text = String::with_capacity(pretty.len());
    let mut previous_is_number = false;
    for line in pretty.lines() {
        let trimmed = line.trim_start();
        let is_number = trimmed.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if is_number || previous_is_number {
            text.extend((is_number && previous_is_number).then_some(' '));
            text.push_str(trimmed);
        } else {
            text.extend((!text.is_empty()).then_some('\n'));
            text.push_str(line);
        }
        previous_is_number = is_number;
    }
    text + "\n"
}
