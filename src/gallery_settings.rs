//! The `[gallery]` table of `railcheck.toml`.

use fancy_regex::{BytesMode, Regex, RegexBuilder};
use serde::Deserialize;
use serde::de::{Deserializer, Error};

/// What a gallery diff does not count as a visible change.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct GallerySettings {
    /// Patterns for volatile text, such as timestamps.
    #[serde(deserialize_with = "deserialize_patterns")]
    pub ignore_text: Vec<Regex>,
    /// The distance in px by which outlines may differ.
    #[serde(deserialize_with = "deserialize_tolerance")]
    pub pixel_tolerance: Option<f64>,
}

/// Returns `value` if it is a valid pixel tolerance.
pub(crate) fn validate_pixel_tolerance(value: f64) -> Result<f64, String> {
    if (0.0..=1.0).contains(&value) {
        Ok(value)
    } else {
        Err(format!("the pixel tolerance {value} is not between 0 and 1"))
    }
}

fn deserialize_tolerance<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<f64>, D::Error> {
    validate_pixel_tolerance(f64::deserialize(deserializer)?).map(Some).map_err(Error::custom)
}

fn deserialize_patterns<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Regex>, D::Error> {
    let compile_pattern = |pattern: &String| {
        let regex = RegexBuilder::new(pattern).bytes_mode(BytesMode::Ascii).build();
        regex.map_err(|error| Error::custom(format!("invalid regex `{pattern}`: {error}")))
    };
    Vec::deserialize(deserializer)?.iter().map(compile_pattern).collect()
}
