//! Parses the `output` directive.

use railcheck_diagram::suggest::suggest_correction;

use super::fields::Directive;
use super::keys::normalise_key;
use crate::limits;
use crate::map::value::{parse_integer, parse_number, split_list, unquote};
use crate::map::{DeclaredOutput, Map, Options};
use crate::parse::diagnostics::{DiagnosticSink, ParseError, quote_excerpt};

const OVERRIDE_KEYS: [&str; 5] = ["animate", "mode", "theme", "scale", "raster_width"];

/// Adds each path of `directive` to `map`. An invalid override is omitted, with a warning.
pub(super) fn add_outputs<'a>(
    directive: &Directive<'a>,
    map: &mut Map,
    sink: &mut DiagnosticSink<'a>,
) -> Result<(), ParseError<'a>> {
    let (paths, tokens) = directive.value.split_once('|').unwrap_or((directive.value, ""));
    if split_list(paths).next().is_none() {
        return Err(directive.build_syntax_error());
    }
    let mut is_in_quotes = false;
    let is_separator = |c: char| {
        is_in_quotes ^= c == '"';
        !is_in_quotes && (c.is_whitespace() || c == ',')
    };
    let mut overrides = std::collections::BTreeMap::new();
    for token in tokens.split(is_separator).filter(|token| !token.is_empty()) {
        let (key, value) = token.split_once('=').unwrap_or((token, "true"));
        let (key, value) = (normalise_key(key), unquote(value));
        match validate_override(&key, value) {
            Ok(()) => drop(overrides.insert(key, value.to_owned())),
            Err(hint) => {
                let message = format!("the override {} is ignored", quote_excerpt(token));
                sink.add_warning(token, message, hint);
            }
        }
    }
    for path in split_list(paths) {
        if map.outputs.len() == limits::MAX_REPEAT_COUNT {
            return Err(ParseError::limit_exceeded(path, limits::MAX_REPEAT_COUNT, "outputs"));
        }
        let overrides = overrides.clone().into_iter().collect();
        map.outputs.push(DeclaredOutput { path: unquote(path).into(), overrides });
    }
    Ok(())
}

fn validate_override(key: &str, value: &str) -> Result<(), String> {
    match key {
        "scale" => parse_number(value, 1.0 / limits::MAX_SCALE..=limits::MAX_SCALE).map(drop),
        "raster_width" => parse_integer(value, 1..=limits::MAX_CANVAS_SIZE).map(drop),
        _ if OVERRIDE_KEYS.contains(&key) => Options::default().set(key, value),
        _ => Err(suggest_correction(key, OVERRIDE_KEYS)
            .unwrap_or_else(|| format!("expected one of `{}`", OVERRIDE_KEYS.join("`, `")))),
    }
}
