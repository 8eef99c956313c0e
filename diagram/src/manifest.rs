//! The JSON manifest that a metro map's SVG embeds (schema version 1.0).
//!
//! Struct fields are declared in alphabetical key order, which is the serialisation order.
//! Unknown keys are ignored. Lengths and coordinates are in px.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// The schema version that railcheck writes.
pub const SCHEMA_VERSION: &str = "1.0";

/// The `id` of the `metadata` element that contains the manifest.
pub const ELEMENT_ID: &str = "diagram-manifest";

/// Why a manifest was rejected.
#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    /// The JSON is malformed, or a field that every reader needs is missing or mistyped.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    /// The named field is required and absent.
    #[error("missing field `{0}`")]
    MissingField(&'static str),
    /// The named field has an invalid value, for the given reason.
    #[error("field `{0}`: {1}")]
    InvalidField(&'static str, String),
}

/// The root object.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// The edges. A railcheck extension: nf-metro does not write them.
    pub edges: Field<Vec<Edge>>,
    /// The metro lines.
    pub groups: Vec<Group>,
    /// The height of the `viewBox`.
    pub height: Field<f64>,
    /// How [`Node::patterns`] are matched.
    #[serde(rename = "match")]
    pub match_options: Field<MatchOptions>,
    /// The visible stations; `None` if the key is absent.
    #[serde(deserialize_with = "deserialize_non_null")]
    pub nodes: Option<Vec<Node>>,
    /// The sections.
    pub regions: Vec<Region>,
    /// The map's title.
    pub title: Field<String>,
    /// The schema version.
    pub version: Field<String>,
    /// The width of the `viewBox`.
    pub width: Field<f64>,
}

/// An edge of one line. An endpoint that is not in [`Manifest::nodes`] is a hidden station.
#[derive(Debug, Serialize, Deserialize)]
pub struct Edge {
    /// The source station's id.
    pub from: String,
    /// The line's id.
    pub line: String,
    /// The target station's id.
    pub to: String,
}

/// A metro line.
#[derive(Debug, Serialize, Deserialize)]
pub struct Group {
    /// The CSS colour. The schema requires it.
    pub color: Option<String>,
    /// The line's id.
    pub id: String,
    /// The display name. The schema requires it.
    #[serde(default, deserialize_with = "deserialize_non_null")]
    pub label: Option<String>,
}

/// A section.
#[derive(Debug, Serialize, Deserialize)]
pub struct Region {
    /// The section's id.
    pub id: String,
    /// The display name. The schema requires it.
    #[serde(default, deserialize_with = "deserialize_non_null")]
    pub label: Option<String>,
    /// Whether each line has its own rail. A railcheck extension.
    #[serde(default, skip_serializing_if = "Field::is_missing")]
    pub rails: Field<bool>,
}

/// A visible station.
#[derive(Debug, Serialize, Deserialize)]
pub struct Node {
    /// Whether `label` is only the id, and no label is drawn. A railcheck extension.
    #[serde(default, skip_serializing_if = "Field::is_missing")]
    pub blank: Field<bool>,
    /// The ids of the lines that stop at the station.
    #[serde(default)]
    pub groups: Vec<String>,
    /// The marker's height.
    #[serde(default, rename = "h")]
    pub height: Field<f64>,
    /// The station's id.
    pub id: String,
    /// The display name.
    #[serde(default)]
    pub label: Field<String>,
    /// Regular expressions that match the station's process names.
    #[serde(default)]
    pub patterns: Field<Vec<String>>,
    /// The nominal marker radius.
    #[serde(rename = "r")]
    pub radius: f64,
    /// The id of the station's section.
    #[serde(default, skip_serializing_if = "Field::is_missing")]
    pub region: Field<String>,
    /// The marker's corner radius.
    #[serde(default, rename = "rx")]
    pub corner_radius: Field<f64>,
    /// The marker's width.
    #[serde(default, rename = "w")]
    pub width: Field<f64>,
    /// The x coordinate of the marker's centre.
    pub x: f64,
    /// The y coordinate of the marker's centre.
    pub y: f64,
}

/// How patterns are matched. The schema allows one syntax and one set of flags.
#[derive(Debug, Serialize, Deserialize)]
pub struct MatchOptions {
    flags: MatchFlags,
    target: String,
    #[serde(rename = "type")]
    syntax: PatternSyntax,
}

impl Default for MatchOptions {
    /// Case-insensitive regular expressions on the fully qualified process name.
    fn default() -> Self {
        let target = "fqProcessName".into();
        Self { flags: MatchFlags::IgnoreCase, target, syntax: PatternSyntax::Regex }
    }
}

#[derive(Debug, Serialize, Deserialize)]
enum MatchFlags {
    #[serde(rename = "i")]
    IgnoreCase,
}

#[derive(Debug, Serialize, Deserialize)]
enum PatternSyntax {
    #[serde(rename = "regex")]
    Regex,
}

impl Manifest {
    /// Parses `json`, validating only the fields needed to reconstruct the graph.
    ///
    /// # Errors
    /// If `json` is malformed, or one of those fields is invalid.
    pub fn parse_lenient(json: &str) -> Result<Self, ManifestError> {
        let manifest: Self = serde_json::from_str(json)?;
        manifest.edges.check_optional("edges")?;
        for node in manifest.nodes.iter().flatten() {
            node.blank.check_optional("blank")?;
            node.label.check_nullable("label")?;
            node.region.check_nullable("region")?;
            node.width.check_nullable("w")?;
            node.height.check_nullable("h")?;
        }
        Ok(manifest)
    }

    /// Parses `json` and validates it against the schema, which ignores railcheck's extensions.
    ///
    /// # Errors
    /// If `json` is malformed or violates the schema.
    pub fn parse_strict(json: &str) -> Result<Self, ManifestError> {
        let manifest: Self = serde_json::from_str(json)?;
        require("version", manifest.version.check_optional("version")?)?;
        for (key, field) in [("width", &manifest.width), ("height", &manifest.height)] {
            check_length(key, *require(key, field.check_optional(key)?)?)?;
        }
        manifest.title.check_nullable("title")?;
        manifest.match_options.check_optional("match")?;
        for group in &manifest.groups {
            require("label", group.label.as_ref())?;
            require("color", group.color.as_ref())?;
        }
        for region in &manifest.regions {
            require("label", region.label.as_ref())?;
        }
        for node in require("nodes", manifest.nodes.as_ref())? {
            check_length("r", node.radius)?;
            let lengths = [("w", &node.width), ("h", &node.height), ("rx", &node.corner_radius)];
            for (key, field) in lengths {
                check_length(key, field.check_optional(key)?.copied().unwrap_or_default())?;
            }
            node.label.check_optional("label")?;
            node.region.check_optional("region")?;
            node.patterns.check_optional("patterns")?;
        }
        Ok(manifest)
    }
}

fn require<T>(key: &'static str, value: Option<T>) -> Result<T, ManifestError> {
    value.ok_or(ManifestError::MissingField(key))
}

fn check_length(key: &'static str, length: f64) -> Result<(), ManifestError> {
    if length < 0.0 {
        return Err(ManifestError::InvalidField(key, format!("the length {length} is negative")));
    }
    Ok(())
}

fn deserialize_non_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A field whose validation is deferred, because the lenient and strict parsers disagree on it.
#[derive(Debug, Default, Serialize)]
#[serde(untagged)]
pub enum Field<T> {
    /// The key is absent. Serialised as `null` unless the field is skipped.
    #[default]
    Missing,
    /// The value is `null`.
    Null,
    /// The value is not a `T`; contains the deserialisation error.
    #[serde(skip_serializing)]
    Invalid(String),
    /// The value is a `T`.
    Valid(T),
}

impl<T> Field<T> {
    /// Returns the value, if it is present and valid.
    pub fn into_option(self) -> Option<T> {
        if let Self::Valid(value) = self { Some(value) } else { None }
    }

    fn is_missing(&self) -> bool {
        matches!(self, Self::Missing)
    }

    /// Accepts an absent key, `null` or a valid value.
    fn check_nullable(&self, key: &'static str) -> Result<Option<&T>, ManifestError> {
        match self {
            Self::Missing | Self::Null => Ok(None),
            Self::Invalid(reason) => Err(ManifestError::InvalidField(key, reason.clone())),
            Self::Valid(value) => Ok(Some(value)),
        }
    }

    /// Accepts an absent key or a valid value.
    fn check_optional(&self, key: &'static str) -> Result<Option<&T>, ManifestError> {
        match self {
            Self::Null => Err(ManifestError::InvalidField(key, "invalid type: null".into())),
            _ => self.check_nullable(key),
        }
    }
}

impl<T> From<Option<T>> for Field<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Self::Valid)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Field<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Value::deserialize(deserializer)? {
            Value::Null => Self::Null,
            value => T::deserialize(value)
                .map_or_else(|error| Self::Invalid(error.to_string()), Self::Valid),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALID_JSON: &str = r#"{"edges":[],"groups":[{"color":"red","id":"l","label":"L"}],"height":9.0,"match":{"flags":"i","target":"t","type":"regex"},"nodes":[{"groups":[],"h":2.0,"id":"a","label":"A","patterns":[],"r":1.0,"rx":1.0,"w":2.0,"x":0.0,"y":0.0}],"regions":[{"id":"s","label":"S"}],"title":null,"version":"1.0","width":9.0}"#;

    #[test]
    fn serialisation_round_trips() {
        let manifest = Manifest::parse_strict(VALID_JSON).unwrap();
        assert_eq!(serde_json::to_string(&manifest).unwrap(), VALID_JSON);
    }

    #[test]
    fn each_parser_validates_only_its_fields() {
        // The substitution, and whether the lenient and the strict parser accept the result.
        let cases = [
            (r#""version":"1.0""#, r#""version":1"#, [true, false]),
            (r#""version""#, r#""unknown""#, [true, false]),
            (r#""nodes""#, r#""unknown""#, [true, false]),
            (r#""color""#, r#""unknown""#, [true, false]),
            (r#","label":"S""#, "", [true, false]),
            (r#""regex""#, r#""glob""#, [true, false]),
            (r#""w":2.0"#, r#""w":-2"#, [true, false]),
            (r#""label":"A""#, r#""label":null"#, [true, false]),
            (r#""label":"A""#, r#""label":1"#, [false, false]),
            (r#""x""#, r#""unknown""#, [false, false]),
            (r#""edges":[]"#, r#""edges":[{"source":"a"}]"#, [false, true]),
            (r#""rx""#, r#""unknown""#, [true, true]),
        ];
        for (original, replacement, expected) in cases {
            let json = VALID_JSON.replace(original, replacement);
            let results = [Manifest::parse_lenient(&json), Manifest::parse_strict(&json)];
            assert_eq!(results.map(|result| result.is_ok()), expected, "{json}");
        }
    }
}
