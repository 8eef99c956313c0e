//! Splits CSS values into components, lists and function arguments.

use cssparser::{CowRcStr, ParseError, Parser, Token};

/// The nesting limit of at-rules, variables and functions. Deeper ones are invalid.
pub(crate) const MAX_NESTING: usize = 32;

pub(crate) type ParseResult<T> = Result<T, ParseError<()>>;

/// Consumes the rest of `parser` and returns its source text.
pub(crate) fn consume_remaining<'a>(parser: &mut Parser<'a>) -> &'a str {
    let start = parser.position();
    while parser.next().is_ok() {}
    parser.slice_from(start)
}

/// Consumes one component value. Returns its first token and, for a function or block, the source
/// text between its brackets.
pub(crate) fn consume_component<'a>(parser: &mut Parser<'a>) -> Option<(Token<'a>, &'a str)> {
    let token = parser.next().ok()?.clone();
    let content: ParseResult<_> = match token {
        Token::Function(_)
        | Token::ParenthesisBlock
        | Token::SquareBracketBlock
        | Token::CurlyBracketBlock => {
            parser.parse_nested_block(|block| Ok(consume_remaining(block)))
        }
        _ => Ok(""),
    };
    Some((token, content.ok()?))
}

/// Returns the source text of each component value. A function or block is one component.
pub(crate) fn split_components(text: &str) -> impl Iterator<Item = &str> {
    let mut parser = Parser::new(text);
    std::iter::from_fn(move || {
        parser.skip_whitespace();
        let start = parser.position();
        consume_component(&mut parser)?;
        Some(parser.slice_from(start))
    })
}

/// Returns the trimmed parts between the commas that are outside strings and brackets.
pub(crate) fn split_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut parser = Parser::new(text);
    let parts = parser
        .parse_comma_separated_ignoring_errors(|part| ParseResult::Ok(consume_remaining(part)));
    parts.into_iter().map(str::trim)
}

/// Returns the lower-case name and the argument list if `value` is exactly one function. The name
/// of a parenthesised block is empty.
pub(crate) fn parse_function(value: &str) -> Option<(String, &str)> {
    let mut parser = Parser::new(value);
    let function = match consume_component(&mut parser)? {
        (Token::Function(name), arguments) => (name.to_ascii_lowercase(), arguments),
        (Token::ParenthesisBlock, content) => (String::new(), content),
        _ => return None,
    };
    parser.is_exhausted().then_some(function)
}

/// Returns the URL if `value` starts with `url()`.
pub(crate) fn parse_url(value: &str) -> Option<CowRcStr<'_>> {
    Parser::new(value).expect_url().ok()
}

pub(crate) fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}
