//! Numbers the ids and class names of an SVG, so that documents that differ only in their spelling
//! compare equal.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use roxmltree::{Document, Node};

use crate::diff::xml::{DYNAMIC_TAGS, compute_hash};

/// A `#` or `.` prefix, and an id or class name.
type Reference<'a> = (char, &'a str);

/// The ids and class names of a document, and how its style sheets and attributes refer to them.
pub(super) struct Names<'a> {
    /// The number of each referenced name, in order of definition.
    numbers: HashMap<Reference<'a>, usize>,
    /// The lower-case attribute name of each attribute selector, with the values that it compares.
    selector_values: HashMap<String, Vec<String>>,
    /// Whether references may be escaped or computed, so that no name can be replaced or omitted.
    is_opaque: bool,
    /// All style sheets in document order, with numbered names and collapsed whitespace.
    pub style_sheet: String,
    pub has_positional_selector: bool,
    pub has_script: bool,
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_')
}

/// Yields each `#name` and `.name` in `text`, with its byte offset.
fn iter_references(text: &str) -> impl Iterator<Item = (usize, Reference<'_>)> {
    text.match_indices(['#', '.']).filter_map(|(offset, prefix)| {
        let name = text[offset + 1..].split(|c| !is_name_char(c)).next()?;
        Some((offset, (prefix.chars().next()?, name)))
    })
}

/// Whether [`iter_references`] could miss a reference, or confuse it with a hexadecimal colour or
/// the fraction of a number.
fn is_ambiguous((prefix, name): Reference) -> bool {
    !name.chars().all(is_name_char)
        || match prefix {
            '#' => {
                matches!(name.len(), 3 | 4 | 6 | 8) && name.chars().all(|c| c.is_ascii_hexdigit())
            }
            _ => name.starts_with(|c: char| c.is_ascii_digit()),
        }
}

/// Returns the attribute name and the value of the selector whose `[` precedes `text`.
fn parse_attribute_selector(text: &str) -> Option<(String, String)> {
    let selector = text.split(']').next()?;
    let (name, value) = selector.split_once('=').unwrap_or((selector, ""));
    let name = name.rsplit(|c| !is_name_char(c)).find(|name| !name.is_empty())?;
    let value = value.trim();
    let unquoted =
        ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Some((name.to_lowercase(), unquoted.unwrap_or(value).to_owned()))
}

impl<'a> Names<'a> {
    pub fn collect(document: &'a Document) -> Self {
        let elements = || document.descendants().filter(Node::is_element);
        let has_tag =
            |tags: &[&str]| elements().any(|element| tags.contains(&element.tag_name().name()));
        let style_elements = elements().filter(|element| element.tag_name().name() == "style");
        let css_nodes = style_elements.flat_map(|style| style.children()).filter(Node::is_text);
        let css =
            css_nodes.filter_map(|node| node.text()).flat_map(str::split_whitespace).join(" ");
        let attributes = elements().flat_map(|element| element.attributes());
        let attributes = attributes
            .filter(|attribute| attribute.name() == "href" || attribute.value().contains("url("));
        let values = attributes.map(|attribute| attribute.value()).collect_vec();
        let is_opaque = css.contains('\\')
            || css.contains("@import")
            || values.iter().any(|value| value.contains('#') && value.contains('%'))
            || has_tag(&DYNAMIC_TAGS);
        let texts = values.iter().copied().chain([css.as_str()]);
        let references: HashSet<_> =
            texts.flat_map(iter_references).map(|(_, name)| name).collect();
        let definitions = elements().flat_map(|element| {
            let classes = element.attribute("class").unwrap_or_default().split_whitespace();
            let id = element.attribute("id").map(|id| ('#', id));
            id.into_iter().chain(classes.map(|name| ('.', name)))
        });
        let numbered = definitions
            .filter(|&name| !is_opaque && !is_ambiguous(name) && references.contains(&name));
        let positional_tokens = ["-child", "-of-type", "+", "~", ":empty", ":has("];
        let mut names = Self {
            numbers: numbered.unique().zip(0..).collect(),
            selector_values: css
                .split('[')
                .skip(1)
                .filter_map(parse_attribute_selector)
                .into_group_map(),
            is_opaque,
            style_sheet: String::new(),
            has_positional_selector: positional_tokens.iter().any(|token| css.contains(token)),
            has_script: has_tag(&["script"]),
        };
        names.style_sheet = names.replace_references(&css);
        names
    }

    /// Replaces each id and class name in `text` with its number.
    pub fn replace_references(&self, text: &str) -> String {
        let (mut output, mut copied_length) = (String::new(), 0);
        for (offset, reference @ (_, name)) in iter_references(text) {
            if let Some(number) = self.numbers.get(&reference) {
                // XML cannot contain a NUL character, so the result equals no original text.
                output.extend([&text[copied_length..=offset], "\0", &number.to_string()]);
                copied_length = offset + 1 + name.len();
            }
        }
        output + &text[copied_length..]
    }

    /// Whether a selector or a script may read the attribute `name`.
    pub fn is_selected(&self, name: &str) -> bool {
        self.has_script || self.selector_values.contains_key(&name.to_lowercase())
    }

    pub fn is_referenced_id(&self, id: &str) -> bool {
        self.numbers.contains_key(&('#', id))
    }

    /// Returns the number of a referenced name, the name itself if it may be referenced, or `None`.
    fn canonicalize_name(&self, reference @ (prefix, name): Reference) -> Option<String> {
        match self.numbers.get(&reference) {
            Some(number) => Some(format!("\0{number}")),
            None => (self.is_opaque || is_ambiguous(reference)).then(|| format!("{prefix}{name}")),
        }
    }

    /// Returns a hash of how `value` compares with each selector on the attribute `name`.
    fn hash_selector_matches(&self, name: &str, value: &str) -> Option<u64> {
        let compare = |other: &String| {
            let has_flag = other.contains(['"', '\'', ' ']);
            let is_word = value.split_whitespace().any(|word| word == other);
            let has_prefix = value.starts_with(&format!("{other}-"));
            let results = [
                value == other,
                value.starts_with(other),
                value.ends_with(other),
                value.contains(other),
            ];
            (results, is_word, has_prefix, has_flag.then_some(value))
        };
        Some(compute_hash(self.selector_values.get(name)?.iter().map(compare).collect_vec()))
    }

    /// Returns the canonical value of an `id` attribute, or `None` if nothing depends on it.
    pub fn canonicalize_id(&self, id: &str) -> Option<String> {
        let (name, matches) =
            (self.canonicalize_name(('#', id)), self.hash_selector_matches("id", id));
        (name.is_some() || matches.is_some()).then(|| format!("{name:?} {matches:?}"))
    }

    /// Returns the canonical value of a `class` attribute, or `None` if nothing depends on it.
    pub fn canonicalize_classes(&self, classes: &str) -> Option<String> {
        let names =
            classes.split_whitespace().filter_map(|class| self.canonicalize_name(('.', class)));
        let (names, matches) =
            (names.sorted().join(" "), self.hash_selector_matches("class", classes));
        (!names.is_empty() || matches.is_some()).then(|| format!("{names} {matches:?}"))
    }
}
