//! Parses the arrow between two node groups, with its text.

use std::collections::HashSet;

use super::ast::{Link, Statement};
use super::cursor::{Cursor, LINE_BREAKS};
use super::diagnostics::{ParseError, quote_excerpt};
use crate::map::LineStyle;
use crate::map::value::unquote;

/// The length of the shortest complete arrow, such as `-->` or `---`, in characters.
const MIN_ARROW_LENGTH: usize = 3;

/// Whether a possibly malformed arrow starts at `cursor`.
pub(super) fn is_link_start(mut cursor: Cursor) -> bool {
    consume_prefix(&mut cursor);
    cursor.remaining.starts_with(['-', '=', '~', '–', '—', '→'])
        || cursor.remaining.starts_with(".-")
}

/// Consumes an arrow's optional edge id and left arrowhead, and returns the id.
fn consume_prefix<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let mut lookahead = *cursor;
    let edge_id = Some(lookahead.take_identifier()).filter(|_| lookahead.consume("@"));
    if edge_id.is_some() {
        *cursor = lookahead;
    }
    if let Some(rest) = cursor.remaining.strip_prefix(['<', 'x', 'o'])
        && (cursor.remaining.starts_with('<')
            || ["--", "==", "-."].iter().any(|stroke| rest.starts_with(stroke)))
    {
        cursor.remaining = rest;
    }
    edge_id
}

pub(super) fn parse_link<'a>(cursor: &mut Cursor<'a>) -> Result<Link<'a>, ParseError<'a>> {
    let start = *cursor;
    let malformed_error = || {
        let mut lookahead = start;
        let arrow = lookahead.take_while(|c| !c.is_whitespace() && c != '|');
        let hint = "write `a --> b`, or `a -->|line| b` to name its line";
        ParseError::new(arrow, format!("{} is not an arrow", quote_excerpt(arrow)), hint)
    };
    let edge_id = consume_prefix(cursor);
    let mut text = None;
    let mut lookahead = *cursor;
    if consume_stroke(&mut lookahead) {
        *cursor = lookahead;
    } else {
        // `-- text -->`, `== text ==>` or `-. text .->`.
        let delimiter_pairs = [("--", "--"), ("==", "=="), ("-.", ".-")];
        let (_, close) = delimiter_pairs
            .into_iter()
            .find(|(open, _)| cursor.consume(open))
            .ok_or_else(malformed_error)?;
        let inline_text = take_link_text(cursor, close).ok_or_else(malformed_error)?;
        text = Some(if close == ".-" { inline_text.trim_end_matches('.') } else { inline_text });
        if !consume_stroke(cursor) {
            return Err(malformed_error());
        }
    }
    let arrow = &cursor.slice_from(start)[edge_id.map_or(0, |edge_id| edge_id.len() + 1)..];
    let directions = [arrow.ends_with('>') || !arrow.starts_with('<'), arrow.starts_with('<')];
    let undirected = !arrow.starts_with('<') && !arrow.ends_with(['>', 'o', 'x']);
    let style = match arrow.trim_start_matches(['<', 'x', 'o']).as_bytes() {
        [b'=', ..] => LineStyle::Thick,
        [b'.', ..] | [b'-', b'.', ..] => LineStyle::Dotted,
        _ => LineStyle::Solid,
    };
    let mut lookahead = *cursor;
    lookahead.skip_blanks();
    if lookahead.peek() == Some('|') {
        let pipe = lookahead.take(1);
        let unclosed_error =
            || ParseError::new(pipe, "the `|` is not closed", "write `a -->|line| b`");
        text = Some(take_link_text(&mut lookahead, "|").ok_or_else(unclosed_error)?);
        lookahead.take(1);
        *cursor = lookahead;
    }
    let source = cursor.slice_from(start);
    Ok(Link {
        source,
        edge_id,
        text: text.map(unquote),
        directions,
        undirected,
        style,
        visible: !source.starts_with('~'),
    })
}

/// Consumes a stroke and its arrowhead, and returns whether they form a complete arrow.
fn consume_stroke(cursor: &mut Cursor) -> bool {
    let start = *cursor;
    let stroke_char = cursor.peek().filter(|c| "=~".contains(*c)).unwrap_or('-');
    let mut length = cursor.take_while(|c| c == stroke_char).len();
    let is_dotted =
        stroke_char == '-' && length <= 1 && !cursor.take_while(|c| c == '.').is_empty();
    if is_dotted {
        length = if cursor.consume("-") { MIN_ARROW_LENGTH } else { 0 };
    }
    // Mermaid parses `dev---ops` as a circle arrowhead and `ps`; here the target is `ops`.
    let mut lookahead = *cursor;
    let has_letter_head = lookahead.consume("o") || lookahead.consume("x");
    let mut after_head = lookahead;
    let is_standalone = after_head.take_identifier().is_empty();
    // In `A--oB` the letter must be an arrowhead; in `a --ok--> b` it starts the text.
    let is_head_required = cursor.slice_from(start).len() == MIN_ARROW_LENGTH - 1
        && !after_head.remaining.starts_with(stroke_char);
    if cursor.consume(">") {
        length += 1;
    } else if has_letter_head && (is_standalone || is_head_required) {
        *cursor = lookahead;
        length += 1;
    }
    length >= MIN_ARROW_LENGTH
}

/// Consumes the text before `terminator` on this line. Quoted text may contain `terminator` or a
/// line break.
fn take_link_text<'a>(cursor: &mut Cursor<'a>, terminator: &str) -> Option<&'a str> {
    let start = *cursor;
    cursor.skip_blanks();
    if cursor.consume("\"") {
        cursor.take_until("\"")?;
    }
    let is_terminator = |&(offset, c): &(usize, char)| {
        LINE_BREAKS.contains(&c) || cursor.remaining[offset..].starts_with(terminator)
    };
    let (length, _) = cursor.remaining.char_indices().find(is_terminator)?;
    cursor.take(length);
    cursor.remaining.starts_with(terminator).then(|| cursor.slice_from(start))
}

/// Resolves the ambiguity of `a-.-ob`: the `o` or `x` is an arrowhead if the rest of the target's
/// id names another node.
pub(super) fn detach_letter_heads(statements: &mut [Statement]) {
    let mut ambiguous_targets = Vec::new();
    let mut ids = Vec::new();
    for statement in statements {
        let Statement::Chain { groups, links, .. } = statement else { continue };
        ids.extend(groups.iter().flatten().map(|node| node.id));
        let targets = groups.iter_mut().skip(1).filter_map(|group| group.first_mut());
        ambiguous_targets.extend(links.iter_mut().zip(targets).filter(|(link, target)| {
            let is_adjacent = link.source.as_bytes().as_ptr_range().end == target.id.as_ptr();
            is_adjacent && link.source.ends_with(['-', '=']) && target.id.starts_with(['o', 'x'])
        }));
    }
    let ids: HashSet<_> = ids.into_iter().filter(|_| !ambiguous_targets.is_empty()).collect();
    for (link, target) in ambiguous_targets {
        if ids.contains(&target.id[1..]) {
            (link.undirected, target.id) = (false, &target.id[1..]);
        }
    }
}
