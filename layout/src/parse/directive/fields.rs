//! Splits a directive's value into fields, and parses them.

use railcheck_diagram::suggest::suggest_correction;

use super::keys::{VALUE_SYNTAX, normalise_key};
use crate::map::value::{self, parse_keyword, unquote};
use crate::map::{AuthoredColor, LineStyle, Marker, MarkerFill, MarkerShape, MetroLine};
use crate::parse::ast::Statement;
use crate::parse::diagnostics::{ParseError, quote_excerpt};

const LINE_STYLES: &[(&str, LineStyle)] =
    &[("solid", LineStyle::Solid), ("dashed", LineStyle::Dashed), ("dotted", LineStyle::Dotted)];
const LINE_STATES: &[(&str, bool)] = &[("inactive", true), ("active", false)];
const MARKER_SHAPES: &[(&str, MarkerShape)] = &[
    ("circle", MarkerShape::Circle),
    ("square", MarkerShape::Square),
    ("pill", MarkerShape::Pill),
];

/// A directive, with its value split at each `|`.
pub(super) struct Directive<'a> {
    pub key: String,
    pub raw_key: &'a str,
    pub value: &'a str,
    pub fields: Vec<&'a str>,
}

impl<'a> Directive<'a> {
    pub fn new(statement: &Statement<'a>) -> Option<Self> {
        let &Statement::Directive { key: raw_key, mut value } = statement else { return None };
        let key = normalise_key(raw_key);
        if !matches!(key.as_str(), "title" | "caption" | "text") {
            value = value.trim_end_matches(';').trim_end();
        }
        Some(Self { key, raw_key, value, fields: value.split('|').map(unquote).collect() })
    }

    /// Returns exactly `N` fields. Those after the first `required_count` may be empty or omitted.
    pub fn unpack_fields<const N: usize>(
        &self,
        required_count: usize,
    ) -> Result<[&'a str; N], ParseError<'a>> {
        let empty_field = &self.value[self.value.len()..];
        let fields: [_; N] =
            std::array::from_fn(|index| self.fields.get(index).copied().unwrap_or(empty_field));
        let has_extra_fields = self.fields.iter().skip(N).any(|field| !field.is_empty());
        if has_extra_fields || fields[..required_count].contains(&"") {
            Err(self.build_syntax_error())
        } else {
            Ok(fields)
        }
    }

    pub fn build_syntax_error(&self) -> ParseError<'a> {
        let syntax = VALUE_SYNTAX
            .iter()
            .find(|(key, _)| *key == self.key)
            .map_or("VALUE", |(_, syntax)| syntax);
        let message = format!("the `{}` directive is malformed", self.key);
        ParseError::new(self.value, message, format!("write `%%metro {}: {syntax}`", self.key))
    }

    /// Parses `field` with `parser`, and reports any error at the span of `field`.
    pub fn parse_field<T>(
        &self,
        field: &'a str,
        parser: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, ParseError<'a>> {
        let build_error = |hint| {
            ParseError::new(
                field,
                format!("invalid value {} for `{}`", quote_excerpt(field), self.key),
                hint,
            )
        };
        parser(field).map_err(build_error)
    }

    pub fn parse_optional_keyword<T: Copy>(
        &self,
        field: &'a str,
        keywords: &[(&str, T)],
    ) -> Result<Option<T>, ParseError<'a>> {
        (!field.is_empty())
            .then(|| self.parse_field(field, |text| parse_keyword(text, keywords)))
            .transpose()
    }

    pub fn parse_color(&self, field: &'a str) -> Result<String, ParseError<'a>> {
        let message = format!("{} is not a colour", quote_excerpt(field));
        self.parse_field(field, value::parse_color).map_err(|error| ParseError { message, ..error })
    }

    pub fn parse_marker(&self, field: &'a str) -> Result<Marker, ParseError<'a>> {
        let (shape, fill) = field.split_once(',').unwrap_or((field, ""));
        let fill = match fill.trim().to_ascii_lowercase().as_str() {
            "" | "solid" => MarkerFill::Solid,
            "open" => MarkerFill::Open,
            _ => MarkerFill::Color(self.parse_color(fill.trim())?),
        };
        Ok(Marker {
            shape: self.parse_optional_keyword(shape.trim(), MARKER_SHAPES)?.unwrap_or_default(),
            fill,
        })
    }

    /// Parses a `line` directive. Each field after the name is classified by its content.
    pub fn parse_line(&self) -> Result<MetroLine, ParseError<'a>> {
        let [id, name, ref attributes @ ..] = self.fields[..] else {
            return Err(self.build_syntax_error());
        };
        if id.is_empty() || name.is_empty() {
            return Err(self.build_syntax_error());
        }
        let (mut color, mut style, mut inactive) = (None, None, None);
        for &field in attributes.iter().filter(|field| !field.is_empty()) {
            let is_repeated = if let Ok(value) = parse_keyword(field, LINE_STYLES) {
                style.replace(value).is_some()
            } else if let Ok(value) = parse_keyword(field, LINE_STATES) {
                inactive.replace(value).is_some()
            } else {
                color.replace(parse_line_color(field)?).is_some()
            };
            if is_repeated {
                let message = format!("{} conflicts with an earlier field", quote_excerpt(field));
                let hint = "a line has at most one colour, one style and one state";
                return Err(ParseError::new(field, message, hint));
            }
        }
        // The id becomes part of a CSS class.
        let is_valid_id = id.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        let hint = "a line's id may contain only letters, digits, `_` and `-`";
        Ok(MetroLine {
            id: self.parse_field(id, |id| {
                if is_valid_id { value::normalise_text(id) } else { Err(hint.into()) }
            })?,
            name: self.parse_field(name, value::normalise_text)?,
            color,
            style: style.unwrap_or_default(),
            inactive: inactive == Some(true),
            ..MetroLine::default()
        })
    }
}

fn parse_line_color(field: &str) -> Result<AuthoredColor, ParseError<'_>> {
    value::parse_authored_color(field).map_err(|hint| {
        let keywords = LINE_STYLES.iter().map(|&(name, _)| name).chain(["inactive"]);
        let message = format!("{} is not a colour or a line style", quote_excerpt(field));
        ParseError::new(field, message, suggest_correction(field, keywords).unwrap_or(hint))
    })
}
