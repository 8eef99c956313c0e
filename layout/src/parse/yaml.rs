//! Reads the YAML of front matter, of `@{ }` and of theme files.

use std::collections::HashMap;

use yaml_rust2::ScanError;
use yaml_rust2::parser::{Event, Parser};

use crate::limits::MAX_TEXT_LENGTH;

/// Values in more deeply nested collections are reported without their inner keys.
const MAX_PATH_LENGTH: usize = 3;

/// A scalar or an alias in a YAML document.
pub(crate) struct Leaf {
    /// The keys of the mappings that contain it. All items of a sequence have the same path.
    pub path: Vec<String>,
    /// Its text, or `None` for an alias.
    pub value: Option<String>,
    /// The 1-based line number.
    pub line: usize,
}

enum Collection {
    Sequence,
    /// A mapping, with the key whose value is being read.
    Mapping(Option<String>),
}

/// Calls `visit_leaf` for each leaf of `text`, in order. It consumes parser events, so that aliases
/// are not expanded and nesting uses no call stack.
pub(crate) fn visit_leaves(text: &str, mut visit_leaf: impl FnMut(Leaf)) -> Result<(), ScanError> {
    let (mut parser, mut stack) = (Parser::new_from_str(text), Vec::new());
    loop {
        let (event, marker) = parser.next_token()?;
        let (value, is_leaf) = match event {
            Event::StreamEnd => return Ok(()),
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                let is_mapping = matches!(event, Event::MappingStart(..));
                stack.push(if is_mapping {
                    Collection::Mapping(None)
                } else {
                    Collection::Sequence
                });
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                stack.pop();
                (None, false)
            }
            Event::Scalar(value, ..) => (Some(value), true),
            Event::Alias(_) => (None, true),
            _ => continue,
        };
        if let Some(Collection::Mapping(key @ None)) = stack.last_mut() {
            // Each leaf copies its keys, so their length is bounded.
            *key = Some(value.filter(|key| key.len() <= MAX_TEXT_LENGTH).unwrap_or_default());
            continue;
        }
        if is_leaf {
            let keys =
                stack.iter().take(MAX_PATH_LENGTH).filter_map(|collection| match collection {
                    Collection::Mapping(key) => key.clone(),
                    Collection::Sequence => None,
                });
            visit_leaf(Leaf { path: keys.collect(), value, line: marker.line() });
        }
        if let Some(Collection::Mapping(key)) = stack.last_mut() {
            *key = None;
        }
    }
}

/// Returns the scalars of `text` that have one key, by that key.
pub(super) fn read_scalar_entries(text: &str) -> Result<HashMap<String, String>, ScanError> {
    let mut entries = HashMap::new();
    visit_leaves(text, |Leaf { path, value, .. }| {
        entries.extend(<[String; 1]>::try_from(path).ok().map(|[key]| key).zip(value));
    })?;
    Ok(entries)
}
