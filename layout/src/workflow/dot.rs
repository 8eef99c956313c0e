//! Parses the subset of Graphviz DOT that Nextflow and Snakemake write into flowchart statements:
//! one `digraph` of node, edge and attribute statements, without subgraphs, ports or HTML labels.

use crate::limits;
use crate::parse::ast::{Link, Node, Statement};
use crate::parse::cursor::Cursor;
use crate::parse::diagnostics::{ParseError, quote_excerpt};

/// Whether `source` starts with the keyword `digraph`, after any comments.
pub(super) fn is_dot(source: &str) -> bool {
    let mut cursor = Cursor::new(source);
    skip_trivia(&mut cursor);
    cursor.take_while(char::is_alphanumeric) == "digraph"
}

/// Returns one chain for each node or edge statement of `source`, which satisfies [`is_dot`]. A
/// node has a label only if its statement has a `label` and no `shape`.
pub(super) fn parse_dot(source: &str) -> Result<Vec<Statement<'_>>, ParseError<'_>> {
    let cursor = &mut Cursor::new(source);
    take_id(cursor)?;
    if !consume_token(cursor, "{") {
        take_id(cursor)?;
        expect_token(cursor, "{")?;
    }
    let (mut statements, mut reference_count) = (Vec::new(), 0);
    while !consume_token(cursor, "}") {
        let start = *cursor;
        let (mut ids, mut links) = (vec![take_id(cursor)?], Vec::new());
        if consume_token(cursor, "=") {
            take_id(cursor)?;
            ids.clear();
        }
        while !ids.is_empty() && consume_token(cursor, "->") {
            let source = cursor.slice_from(start);
            links.push(Link {
                source,
                directions: [true, false],
                visible: true,
                ..Link::default()
            });
            ids.push(take_id(cursor)?);
        }
        let label = parse_attributes(cursor)?.filter(|_| links.is_empty());
        let source = cursor.slice_from(start).trim_end();
        consume_token(cursor, ";");
        reference_count += ids.len();
        if reference_count > limits::MAX_NODE_REFERENCES {
            let limit = limits::MAX_NODE_REFERENCES;
            return Err(ParseError::limit_exceeded(source, limit, "node references"));
        }
        if !matches!(ids[..], [] | ["graph" | "node" | "edge"]) {
            let groups = ids.into_iter().map(|id| vec![Node { id, label, ..Node::default() }]);
            statements.push(Statement::Chain { source, groups: groups.collect(), links });
        }
    }
    skip_trivia(cursor);
    if cursor.remaining.is_empty() {
        Ok(statements)
    } else {
        Err(build_syntax_error(*cursor, "the end of the file"))
    }
}

/// Parses any attribute lists, and returns the `label` unless there is a `shape`.
fn parse_attributes<'a>(cursor: &mut Cursor<'a>) -> Result<Option<&'a str>, ParseError<'a>> {
    let (mut label, mut has_shape) = (None, false);
    while consume_token(cursor, "[") {
        while !consume_token(cursor, "]") {
            let key = take_id(cursor)?;
            expect_token(cursor, "=")?;
            let value = take_id(cursor)?;
            label = if key == "label" { Some(value) } else { label };
            has_shape |= key == "shape";
            let _ = consume_token(cursor, ",") || consume_token(cursor, ";");
        }
    }
    Ok(label.filter(|_| !has_shape))
}

/// Consumes an identifier, a numeral or a quoted string, and returns it without its quotes.
fn take_id<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str, ParseError<'a>> {
    skip_trivia(cursor);
    let start = *cursor;
    if cursor.consume("\"") {
        let unclosed_error = || build_syntax_error(start, "a closed string");
        while cursor.take_until("\"").ok_or_else(unclosed_error)?.ends_with('\\') {}
        let quoted = cursor.slice_from(start);
        return Ok(&quoted[1..quoted.len() - 1]);
    }
    cursor.consume("-");
    if cursor.take_while(|c| c.is_alphanumeric() || c == '_' || c == '.').is_empty() {
        return Err(build_syntax_error(start, "an id"));
    }
    Ok(cursor.slice_from(start))
}

fn consume_token(cursor: &mut Cursor, token: &str) -> bool {
    skip_trivia(cursor);
    cursor.consume(token)
}

fn expect_token<'a>(cursor: &mut Cursor<'a>, token: &str) -> Result<(), ParseError<'a>> {
    if consume_token(cursor, token) {
        Ok(())
    } else {
        Err(build_syntax_error(*cursor, &format!("`{token}`")))
    }
}

/// Skips whitespace and comments.
fn skip_trivia(cursor: &mut Cursor) {
    loop {
        cursor.skip_whitespace();
        if cursor.consume("//") || cursor.consume("#") {
            cursor.take_line();
        } else if !(cursor.consume("/*") && cursor.take_until("*/").is_some()) {
            return;
        }
    }
}

fn build_syntax_error<'a>(cursor: Cursor<'a>, expected: &str) -> ParseError<'a> {
    let word = cursor.peek_word();
    let found = if word.is_empty() { "the end of the file".into() } else { quote_excerpt(word) };
    let hint =
        "use the DOT output of `nextflow -with-dag`, `snakemake --rulegraph` or `snakemake --dag`";
    ParseError::new(word, format!("expected {expected}, found {found}"), hint)
}
