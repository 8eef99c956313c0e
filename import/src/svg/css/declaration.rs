//! Parses declaration blocks and presentation attributes.

use std::borrow::Cow;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, Token, parse_important,
};

use crate::svg::css::scheme::ColorScheme;
use crate::svg::css::syntax::{ParseResult, consume_remaining};
use crate::svg::element::Element;

/// The work to copy or expand one declaration, in steps.
pub(crate) const DECLARATION_STEPS: usize = 16;

/// The namespaces of `xml:space` and `xlink:href`. Attributes in other namespaces belong to editors.
const ATTRIBUTE_NAMESPACES: [&str; 2] = [roxmltree::NS_XML_URI, "http://www.w3.org/1999/xlink"];

/// Properties that have no presentation attribute.
const CSS_ONLY_PROPERTIES: [&str; 8] = [
    "background",
    "background-color",
    "font",
    "marker",
    "rotate",
    "scale",
    "transform-box",
    "translate",
];

#[derive(Clone)]
pub(crate) struct Declaration<'a> {
    /// In lower case, except for a custom property or an attribute.
    pub name: Cow<'a, str>,
    /// Without comments. In lower case if it consists of keywords and numbers.
    pub value: Cow<'a, str>,
    pub important: bool,
    /// Whether it is an attribute, whose syntax differs from CSS for transforms.
    pub is_attribute: bool,
    /// The scheme that the enclosing `@media` rule requires, if any.
    required_scheme: Option<ColorScheme>,
}

impl Declaration<'_> {
    pub fn applies_to(&self, scheme: ColorScheme) -> bool {
        self.required_scheme.is_none_or(|required_scheme| required_scheme == scheme)
    }
}

/// The valid declarations of a block.
pub(crate) struct DeclarationBlock<'a> {
    pub declarations: Vec<Declaration<'a>>,
    /// Whether the block contains style rules, which are ignored.
    pub has_nested_rules: bool,
}

impl<'a> DeclarationBlock<'a> {
    pub fn parse(input: &mut Parser<'a>, required_scheme: Option<ColorScheme>) -> Self {
        let mut parser = BlockParser { required_scheme, has_nested_rules: false };
        let declarations = RuleBodyParser::new(input, &mut parser).flatten().collect();
        Self { declarations, has_nested_rules: parser.has_nested_rules }
    }
}

/// Returns the attributes of `element` as declarations. Presentation attributes have the lowest
/// precedence.
pub(crate) fn iter_attribute_declarations(
    element: Element<'_>,
) -> impl Iterator<Item = Declaration<'_>> + Clone {
    let attributes = element.attributes().filter(|attribute| {
        attribute.namespace().is_none_or(|namespace| ATTRIBUTE_NAMESPACES.contains(&namespace))
            && !CSS_ONLY_PROPERTIES.contains(&attribute.name())
    });
    attributes.map(|attribute| Declaration {
        name: attribute.name().into(),
        value: attribute.value().trim().into(),
        important: false,
        is_attribute: true,
        required_scheme: None,
    })
}

struct BlockParser {
    required_scheme: Option<ColorScheme>,
    has_nested_rules: bool,
}

impl<'a> DeclarationParser<'a> for BlockParser {
    type Declaration = Declaration<'a>;
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'a>,
        input: &mut Parser<'a>,
        start: &ParserState,
    ) -> ParseResult<Declaration<'a>> {
        let is_custom = name.starts_with("--");
        let name = match input.slice_from(start.position()).get(..name.len()) {
            Some(source) if source == &*name => Cow::Borrowed(source),
            _ => Cow::Owned(name.to_string()),
        };
        let (value, important) = consume_value(input, is_custom)?;
        let name = if is_custom { name } else { to_lowercase(name) };
        let is_case_sensitive = is_custom
            || matches!(&*name, "font" | "font-family")
            || value.contains(['(', '#', '"', '\'']);
        let value = if is_case_sensitive { value } else { to_lowercase(value) };
        let required_scheme = self.required_scheme;
        Ok(Declaration { name, value, important, is_attribute: false, required_scheme })
    }
}

/// Returns the rest of `input` without comments and `!important`, and whether it has the latter.
fn consume_value<'a>(input: &mut Parser<'a>, is_custom: bool) -> ParseResult<(Cow<'a, str>, bool)> {
    let start = input.position();
    let (source, important) = loop {
        input.skip_whitespace();
        let state = input.state();
        match input.next() {
            Err(_) => break (input.slice_from(start), false),
            Ok(Token::Delim('!')) => {
                input.reset(&state);
                parse_important(input)?;
                break (input.slice(start..state.position()), true);
            }
            // A selector such as `a:hover {}` starts like a declaration.
            Ok(Token::CurlyBracketBlock) if !is_custom => return Err(ParseError::custom(())),
            Ok(token) if token.is_parse_error() => return Err(ParseError::custom(())),
            Ok(_) => {}
        }
    };
    input.expect_exhausted()?;
    Ok((remove_comments(source.trim()), important))
}

/// Removes the comments outside functions. The parser of each function skips those inside.
fn remove_comments(source: &str) -> Cow<'_, str> {
    if !source.contains("/*") {
        return source.into();
    }
    let (mut parser, mut output) = (Parser::new(source), String::new());
    let mut start = parser.position();
    while let Ok(token) = parser.next_including_whitespace_and_comments() {
        if let Token::Comment(content) = *token {
            let consumed = parser.slice_from(start);
            let comment_index = consumed.rfind(&format!("/*{content}")).unwrap_or_default();
            output.extend([&consumed[..comment_index], " "]);
            start = parser.position();
        }
    }
    output += parser.slice_from(start);
    output.trim().to_owned().into()
}

fn to_lowercase(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text
    }
}

impl<'a> QualifiedRuleParser<'a> for BlockParser {
    type Prelude = ();
    type QualifiedRule = Declaration<'a>;
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'a>) -> ParseResult<()> {
        consume_remaining(input);
        Ok(())
    }

    fn parse_block(
        &mut self,
        (): (),
        _: &ParserState,
        _: &mut Parser<'a>,
    ) -> ParseResult<Declaration<'a>> {
        self.has_nested_rules = true;
        Err(ParseError::custom(()))
    }
}

impl<'a> AtRuleParser<'a> for BlockParser {
    type Prelude = ();
    type AtRule = Declaration<'a>;
    type Error = ();
}

impl<'a> RuleBodyItemParser<'a, Declaration<'a>, ()> for BlockParser {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}
