//! Parses a node: an id, optionally followed by a label in shape delimiters.

use super::ast::Node;
use super::cursor::{Cursor, LINE_BREAKS};
use super::diagnostics::{ParseError, quote_excerpt};
use super::yaml::read_scalar_entries;
use crate::map::value::{self, unquote};

/// The delimiters of Mermaid's shapes. An opening delimiter precedes those that are its prefixes.
const SHAPE_DELIMITERS: &[(&str, &str)] = &[
    ("(((", ")))"),
    ("((", "))"),
    ("([", "])"),
    ("(-", "-)"),
    ("(", ")"),
    ("[[", "]]"),
    ("[(", ")]"),
    ("[/", "/]"),
    ("[/", "\\]"),
    ("[\\", "\\]"),
    ("[\\", "/]"),
    ("[", "]"),
    ("{{", "}}"),
    ("{", "}"),
    (">", "]"),
];

/// The values of `shape` that denote a rhombus.
const DECISION_SHAPES: [&str; 4] = ["diam", "diamond", "decision", "question"];
/// The keys of `@{ }` that apply to an edge.
const EDGE_PROPERTIES: [&str; 3] = ["animate", "animation", "curve"];

pub(super) fn parse_node<'a>(cursor: &mut Cursor<'a>) -> Result<Node<'a>, ParseError<'a>> {
    let id = cursor.take_identifier();
    if id.is_empty() {
        let word = cursor.peek_word();
        let hint = "a station is an id with an optional label, such as `trim[Trim reads]`";
        return Err(ParseError::new(
            word,
            format!("expected a station, found {}", quote_excerpt(word)),
            hint,
        ));
    }
    value::check_length(id).map_err(|hint| ParseError::new(id, "the id is too long", hint))?;
    let mut node = Node { id, opening_delimiter: &id[id.len()..], ..Node::default() };
    skip_class_suffix(cursor);
    let is_asymmetric_shape = cursor.peek() == Some('>');
    cursor.skip_blanks();
    if is_asymmetric_shape || cursor.remaining.starts_with(['[', '(', '{']) {
        let (opening_delimiter, label) = parse_shape(cursor)?;
        (node.opening_delimiter, node.label) = (opening_delimiter, Some(label));
        node.is_decision = Some(opening_delimiter == "{");
    }
    skip_class_suffix(cursor);
    if cursor.remaining.starts_with("@{") {
        parse_properties(cursor, &mut node)?;
        skip_class_suffix(cursor);
    }
    Ok(node)
}

pub(super) fn skip_class_suffix(cursor: &mut Cursor) {
    let mut lookahead = *cursor;
    lookahead.skip_blanks();
    if lookahead.consume(":::") && !lookahead.take_identifier().is_empty() {
        *cursor = lookahead;
    }
}

/// Parses a shape, and returns its opening delimiter and its label.
pub(super) fn parse_shape<'a>(
    cursor: &mut Cursor<'a>,
) -> Result<(&'a str, &'a str), ParseError<'a>> {
    let start = *cursor;
    let mut candidates =
        SHAPE_DELIMITERS.iter().filter(|(open, _)| start.remaining.starts_with(open));
    for (open, close) in candidates.clone() {
        let mut lookahead = start;
        let open = lookahead.take(open.len());
        lookahead.skip_whitespace();
        if let Some(label) = lookahead.consume("\"").then(|| lookahead.take_until("\"")).flatten() {
            lookahead.skip_whitespace();
            if lookahead.consume(close) {
                *cursor = lookahead;
                return Ok((open, label));
            }
        }
    }
    let bracketed_text = cursor.take(measure_bracketed_text(start.remaining)?);
    let strip_delimiters = |&(open, close): &(&str, &str)| {
        let label = bracketed_text.strip_prefix(open)?.strip_suffix(close)?;
        // `[(a) or (b)]` is a box, not a cylinder around `a) or (b`.
        let first_bracket = label.matches(['(', ')', '[', ']']).next();
        (open.len() == 1 || !matches!(first_bracket, Some(")" | "]")))
            .then(|| (&bracketed_text[..open.len()], label))
    };
    let (open, label) =
        candidates.find_map(strip_delimiters).unwrap_or((&bracketed_text[..0], bracketed_text));
    if label.trim_start().starts_with('"') && label.matches('"').count() == 1 {
        return Err(ParseError::new(
            label,
            "the label's quote is not closed",
            "add a `\"` at its end",
        ));
    }
    Ok((open, unquote(label)))
}

/// Returns the byte length of `text` from its opening bracket through the matching closing bracket.
fn measure_bracketed_text(text: &str) -> Result<usize, ParseError<'_>> {
    let (open, close) = match &text[..1] {
        "(" => ('(', ')'),
        "{" => ('{', '}'),
        _ => ('[', ']'),
    };
    let (mut depth, mut is_multiline) = (1, false);
    for (offset, c) in text.char_indices().skip(1) {
        // A label may span lines, but stops at a token that indicates another statement.
        if is_multiline
            && (c == open
                || ["--", "==", "-.", "%%", ">"].iter().any(|token| {
                    text[offset..].starts_with(token) && (*token != ">" || text.starts_with('>'))
                }))
        {
            break;
        }
        is_multiline |= LINE_BREAKS.contains(&c);
        depth += i32::from(c == open) - i32::from(c == close);
        if depth == 0 {
            return Ok(offset + 1);
        }
    }
    let hint =
        format!("end the label with `{close}`; put it in double quotes if it contains a bracket");
    Err(ParseError::new(&text[..1], format!("the bracket `{}` is not closed", &text[..1]), hint))
}

/// Parses `@{ shape: rect, label: "Text" }` into `node`. The content is a YAML flow mapping or, if
/// it has several lines, a block mapping.
fn parse_properties<'a>(
    cursor: &mut Cursor<'a>,
    node: &mut Node<'a>,
) -> Result<(), ParseError<'a>> {
    let hint = "write `@{ shape: rect, label: \"Text\" }`";
    let open = cursor.take("@{".len());
    let length = find_closing_brace(cursor.remaining)
        .ok_or_else(|| ParseError::new(open, "the bracket `@{` is not closed", hint))?;
    let content = cursor.take(length);
    cursor.take(1);
    let read_flow_mapping = || read_scalar_entries(&format!("{{{content}}}"));
    let entries = if content.contains(LINE_BREAKS) {
        read_scalar_entries(content).or_else(|error| read_flow_mapping().map_err(|_| error))
    } else {
        read_flow_mapping()
    };
    let build_error = |reason: &str| {
        ParseError::new(open, format!("the properties are not valid YAML: {reason}"), hint)
    };
    let mut entries = entries.map_err(|error| build_error(error.info()))?;
    if entries.keys().any(|key| key.contains(':')) {
        return Err(build_error("expected a space after `:`"));
    }
    node.is_edge_style =
        !entries.is_empty() && entries.keys().all(|key| EDGE_PROPERTIES.contains(&key.as_str()));
    if let Some(shape) = entries.get("shape") {
        node.is_decision = Some(DECISION_SHAPES.contains(&shape.as_str()));
    }
    if let Some(label) = entries.remove("label") {
        (node.label, node.yaml_label) = (Some(content), Some(label.into()));
    }
    Ok(())
}

/// Returns the offset of the first `}` of `text` that is outside a quoted YAML scalar.
fn find_closing_brace(text: &str) -> Option<usize> {
    let (mut quote, mut previous) = (None, ' ');
    let mut characters = text.char_indices();
    while let Some((offset, c)) = characters.next() {
        match (quote, c) {
            (None, '}') => return Some(offset),
            // A quote inside a plain scalar is text. A doubled `'` resumes a single-quoted scalar.
            (None, '"' | '\'') if matches!(previous, ':' | '\'') => quote = Some(c),
            (Some('"'), '\\') => drop(characters.next()),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        if !c.is_whitespace() {
            previous = c;
        }
    }
    None
}
