//! Parses selectors and matches them against elements.

use cssparser::{ParseError, Parser, Token, parse_nth};
use railcheck_diagram::budget::WorkBudget;

use crate::svg::css::syntax::{ParseResult, consume_remaining};
use crate::svg::element::{Element, get_tag, iter_classes};

/// The work to move to another element, in steps.
const TRAVERSAL_STEPS: usize = 4;
const ATTRIBUTE_BYTES_PER_STEP: usize = 4;
/// The limit on compound selectors in one selector and its arguments, which bounds the recursion
/// of matching.
const MAX_COMPOUND_COUNT: usize = 256;

/// Pseudo-classes and legacy pseudo-elements that are valid and never match in a static image.
const INACTIVE_PSEUDO_CLASSES: [&str; 16] = [
    "active",
    "after",
    "any-link",
    "before",
    "checked",
    "disabled",
    "first-letter",
    "first-line",
    "focus",
    "focus-visible",
    "focus-within",
    "host",
    "hover",
    "link",
    "target",
    "visited",
];

/// The counts of id, class and type selectors.
pub(crate) type Specificity = [usize; 3];

/// Comma-separated selectors.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SelectorList(pub Vec<Selector>);

/// Compound selectors from left to right, each with the combinator that precedes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Selector(Vec<(Combinator, Vec<SimpleSelector>)>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Combinator {
    Descendant,
    Child,
    NextSibling,
    SubsequentSibling,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum SimpleSelector {
    Universal,
    Type(String),
    Id(String),
    Class(String),
    Attribute(AttributeSelector),
    Root,
    Empty,
    Inactive,
    /// Matches the 1-based sibling indices `step * n + offset`.
    Nth {
        step: i32,
        offset: i32,
        from_end: bool,
        of_type: bool,
    },
    Is(SelectorList),
    Where(SelectorList),
    Not(SelectorList),
    Has(SelectorList),
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct AttributeSelector {
    name: String,
    /// The character before `=`, or `=` itself.
    operator: char,
    value: Option<String>,
    ignores_case: bool,
}

impl SelectorList {
    /// Returns `None` if any selector in `source` is invalid.
    pub fn parse(source: &str) -> Option<Self> {
        parse_list(&mut Parser::new(source), false).ok()
    }

    /// Backtracking can be exponential, so matching consumes `budget`.
    pub fn matches(&self, element: Element, budget: &WorkBudget) -> bool {
        self.0.iter().any(|selector| selector.matches(element, budget))
    }

    fn count_compounds(&self) -> usize {
        self.0.iter().map(Selector::count_compounds).max().unwrap_or_default()
    }
}

impl Selector {
    pub fn matches(&self, element: Element, budget: &WorkBudget) -> bool {
        matches_compounds(&self.0, element, None, budget)
    }

    pub fn compute_specificity(&self) -> Specificity {
        let specificities = self.iter_simple_selectors().map(|simple| match simple {
            SimpleSelector::Universal | SimpleSelector::Where(_) => [0; 3],
            SimpleSelector::Id(_) => [1, 0, 0],
            SimpleSelector::Type(_) => [0, 0, 1],
            SimpleSelector::Is(list) | SimpleSelector::Not(list) | SimpleSelector::Has(list) => {
                list.0.iter().map(Self::compute_specificity).max().unwrap_or_default()
            }
            _ => [0, 1, 0],
        });
        specificities.fold([0; 3], |sum, counts| [0, 1, 2].map(|index| sum[index] + counts[index]))
    }

    /// Returns a tag, class or id that every matching element has, or else `*`.
    pub fn find_index_key(&self) -> &str {
        let subject = self.0.last().into_iter().flat_map(|(_, compound)| compound);
        subject.fold("*", |key, simple| match simple {
            SimpleSelector::Type(name) | SimpleSelector::Id(name) | SimpleSelector::Class(name) => {
                name
            }
            _ => key,
        })
    }

    fn iter_simple_selectors(&self) -> impl Iterator<Item = &SimpleSelector> {
        self.0.iter().flat_map(|(_, compound)| compound)
    }

    fn count_compounds(&self) -> usize {
        use SimpleSelector::{Has, Is, Not, Where};
        let nested_counts = self.iter_simple_selectors().map(|simple| match simple {
            Is(list) | Where(list) | Not(list) | Has(list) => list.count_compounds(),
            _ => 0,
        });
        self.0.len() + nested_counts.max().unwrap_or_default()
    }
}

/// `anchor` is the subject of the enclosing `:has()`, to which the first combinator refers.
fn matches_compounds(
    compounds: &[(Combinator, Vec<SimpleSelector>)],
    element: Element,
    anchor: Option<Element>,
    budget: &WorkBudget,
) -> bool {
    let Some(((combinator, compound), preceding)) = compounds.split_last() else {
        return anchor.is_some_and(|anchor| anchor.id() == element.id());
    };
    if !compound.iter().all(|simple| simple.matches(element, budget)) {
        return false;
    }
    if preceding.is_empty() && anchor.is_none() {
        return true;
    }
    let (is_vertical, max_count) = match combinator {
        Combinator::Descendant => (true, usize::MAX),
        Combinator::Child => (true, 1),
        Combinator::NextSibling => (false, 1),
        Combinator::SubsequentSibling => (false, usize::MAX),
    };
    let advance = if is_vertical { Element::parent_element } else { Element::prev_sibling_element };
    std::iter::successors(advance(&element), advance)
        .take(max_count)
        .take_while(|_| budget.consume(TRAVERSAL_STEPS))
        .any(|candidate| matches_compounds(preceding, candidate, anchor, budget))
}

impl SimpleSelector {
    fn matches(&self, element: Element, budget: &WorkBudget) -> bool {
        let charge_attribute = |name: &str| {
            let value = element.attribute(name);
            value.filter(|value| budget.consume(1 + value.len() / ATTRIBUTE_BYTES_PER_STEP))
        };
        let charge_traversal = |_: &Element| budget.consume(TRAVERSAL_STEPS);
        match self {
            Self::Universal => true,
            Self::Inactive => false,
            Self::Type(name) => get_tag(element) == name,
            Self::Id(id) => element.attribute("id") == Some(id),
            Self::Class(name) => {
                charge_attribute("class").is_some()
                    && iter_classes(element).any(|class| class == name)
            }
            Self::Attribute(selector) => {
                charge_attribute(&selector.name).is_some_and(|value| selector.matches(value))
            }
            Self::Root => element.parent_element().is_none(),
            Self::Empty => !element.has_children(),
            &Self::Nth { step, offset, from_end, of_type } => {
                let advance = if from_end {
                    Element::next_sibling_element
                } else {
                    Element::prev_sibling_element
                };
                let siblings = std::iter::successors(Some(element), advance)
                    .take_while(charge_traversal)
                    .filter(|&sibling| !of_type || get_tag(sibling) == get_tag(element));
                let (step, offset) = (i64::from(step), i64::from(offset));
                // Without a positive step, no index above `offset` matches.
                let indices = (1..).take_while(|&index| step > 0 || index <= offset + 1);
                let difference =
                    indices.zip(siblings).last().map_or(0, |(index, _)| index) - offset;
                difference == 0 || step != 0 && difference % step == 0 && difference / step > 0
            }
            Self::Is(list) | Self::Where(list) => list.matches(element, budget),
            Self::Not(list) => !list.matches(element, budget),
            Self::Has(list) => list.0.iter().any(|Selector(compounds)| {
                let is_vertical =
                    matches!(compounds[0].0, Combinator::Descendant | Combinator::Child);
                let subtrees =
                    element.next_siblings().take(if is_vertical { 1 } else { usize::MAX });
                subtrees
                    .flat_map(|subtree| subtree.descendants())
                    .take_while(charge_traversal)
                    .filter(Element::is_element)
                    .any(|candidate| matches_compounds(compounds, candidate, Some(element), budget))
            }),
        }
    }
}

impl AttributeSelector {
    fn matches(&self, actual: &str) -> bool {
        let Some(expected) = self.value.as_deref() else { return true };
        let lowercase = self.ignores_case.then(|| actual.to_ascii_lowercase());
        let actual = lowercase.as_deref().unwrap_or(actual);
        match self.operator {
            '=' => actual == expected,
            '|' => actual
                .strip_prefix(expected)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('-')),
            _ if expected.is_empty() => false,
            '~' => actual.split_ascii_whitespace().any(|word| word == expected),
            '^' => actual.starts_with(expected),
            '$' => actual.ends_with(expected),
            _ => actual.contains(expected),
        }
    }
}

/// The selectors of a list that `is_relative` may start with a combinator.
fn parse_list(input: &mut Parser, is_relative: bool) -> ParseResult<SelectorList> {
    input.parse_comma_separated(|input| parse_selector(input, is_relative)).map(SelectorList)
}

fn parse_selector(input: &mut Parser, is_relative: bool) -> ParseResult<Selector> {
    let mut compounds: Vec<(Combinator, Vec<SimpleSelector>)> = Vec::new();
    // The combinator before the next compound, or `None` inside a compound.
    let mut pending = Some(Combinator::Descendant);
    while let Ok(token) = input.next_including_whitespace().cloned() {
        let accepts_combinator = matches!(pending, None | Some(Combinator::Descendant))
            && (is_relative || !compounds.is_empty());
        match token {
            Token::WhiteSpace(_) => pending = pending.or(Some(Combinator::Descendant)),
            Token::Delim('>') if accepts_combinator => pending = Some(Combinator::Child),
            Token::Delim('+') if accepts_combinator => pending = Some(Combinator::NextSibling),
            Token::Delim('~') if accepts_combinator => {
                pending = Some(Combinator::SubsequentSibling);
            }
            token => {
                let simple = parse_simple_selector(token, input)?;
                match (pending.take(), compounds.last_mut()) {
                    (None, Some((_, compound))) => compound.push(simple),
                    (combinator, _) => {
                        compounds
                            .push((combinator.unwrap_or(Combinator::Descendant), vec![simple]));
                    }
                }
            }
        }
    }
    let selector = Selector(compounds);
    let is_valid = matches!(pending, None | Some(Combinator::Descendant))
        && (1..=MAX_COMPOUND_COUNT).contains(&selector.count_compounds());
    if is_valid { Ok(selector) } else { Err(ParseError::unexpected_token()) }
}

fn parse_simple_selector(token: Token, input: &mut Parser) -> ParseResult<SimpleSelector> {
    Ok(match token {
        Token::Delim('*') => SimpleSelector::Universal,
        Token::Ident(name) => SimpleSelector::Type(name.to_string()),
        Token::IDHash(id) => SimpleSelector::Id(id.to_string()),
        Token::Delim('.') => match input.next_including_whitespace()? {
            Token::Ident(class) => SimpleSelector::Class(class.to_string()),
            _ => return Err(ParseError::unexpected_token()),
        },
        Token::SquareBracketBlock => {
            SimpleSelector::Attribute(input.parse_nested_block(parse_attribute_selector)?)
        }
        Token::Colon => parse_pseudo_class(input)?,
        _ => return Err(ParseError::unexpected_token()),
    })
}

fn parse_attribute_selector(input: &mut Parser) -> ParseResult<AttributeSelector> {
    let name = input.expect_ident()?.to_string();
    let operator = match input.next() {
        Err(_) => {
            return Ok(AttributeSelector { name, operator: '=', value: None, ignores_case: false });
        }
        Ok(Token::Delim('=')) => '=',
        Ok(Token::IncludeMatch) => '~',
        Ok(Token::DashMatch) => '|',
        Ok(Token::PrefixMatch) => '^',
        Ok(Token::SuffixMatch) => '$',
        Ok(Token::SubstringMatch) => '*',
        Ok(_) => return Err(ParseError::unexpected_token()),
    };
    let mut value = input.expect_ident_or_string()?.to_string();
    let ignores_case = input.try_parse(|input| input.expect_ident_matching("i")).is_ok();
    if ignores_case {
        value.make_ascii_lowercase();
    }
    Ok(AttributeSelector { name, operator, value: Some(value), ignores_case })
}

fn parse_pseudo_class(input: &mut Parser) -> ParseResult<SimpleSelector> {
    let build_nth = |name: &str, (step, offset)| SimpleSelector::Nth {
        step,
        offset,
        from_end: name.contains("last"),
        of_type: name.ends_with("type"),
    };
    match input.next_including_whitespace()?.clone() {
        // A pseudo-element.
        Token::Colon => Ok(input.next_including_whitespace().map(|_| SimpleSelector::Inactive)?),
        Token::Ident(name) => match name.to_ascii_lowercase().as_str() {
            "root" => Ok(SimpleSelector::Root),
            "empty" => Ok(SimpleSelector::Empty),
            name @ ("first-child" | "last-child" | "first-of-type" | "last-of-type") => {
                Ok(build_nth(name, (0, 1)))
            }
            name @ ("only-child" | "only-of-type") => {
                let ends =
                    ["first", "last"].map(|end| build_nth(&name.replace("only", end), (0, 1)));
                let selector = Selector(vec![(Combinator::Descendant, ends.to_vec())]);
                Ok(SimpleSelector::Is(SelectorList(vec![selector])))
            }
            name if INACTIVE_PSEUDO_CLASSES.contains(&name) => Ok(SimpleSelector::Inactive),
            _ => Err(ParseError::unexpected_token()),
        },
        Token::Function(name) => {
            input.parse_nested_block(|input| match name.to_ascii_lowercase().as_str() {
                "is" => parse_list(input, false).map(SimpleSelector::Is),
                "where" => parse_list(input, false).map(SimpleSelector::Where),
                "not" => parse_list(input, false).map(SimpleSelector::Not),
                "has" => parse_list(input, true).map(SimpleSelector::Has),
                name @ ("nth-child" | "nth-last-child" | "nth-of-type" | "nth-last-of-type") => {
                    Ok(build_nth(name, parse_nth(input)?))
                }
                "host" | "host-context" | "lang" | "dir" => {
                    consume_remaining(input);
                    Ok(SimpleSelector::Inactive)
                }
                _ => Err(ParseError::unexpected_token()),
            })
        }
        _ => Err(ParseError::unexpected_token()),
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(":root", "r")]
    #[case("svg rect, .b.c", "a c d")]
    #[case("svg > rect", "d")]
    #[case("rect + *", "b")]
    #[case("#a ~ *", "b c")]
    #[case("g > :not(.b)", "a")]
    #[case("g > :nth-child(odd)", "a c")]
    #[case("g > :nth-child(-n + 2)", "a b")]
    #[case("g > :last-child", "c")]
    #[case("path:only-of-type", "b")]
    #[case("[data-kind^=NO i]:is(rect, path)", "a")]
    #[case(":has(> path)", "g")]
    #[case("rect:has(+ path)", "a")]
    #[case("rect:hover, rect::before", "")]
    fn selector_matches_expected_elements(#[case] selector: &str, #[case] expected_ids: &str) {
        let xml = "<svg id='r'><g id='g'><rect id='a' data-kind='node'/><path id='b' class='b'/>\
            <rect id='c' class='b c'/></g><rect id='d'/></svg>";
        let document = roxmltree::Document::parse(xml).unwrap();
        let (list, budget) = (SelectorList::parse(selector).unwrap(), WorkBudget::new(usize::MAX));
        let elements = document.root_element().descendants();
        let matched = elements.filter(|&element| list.matches(element, &budget));
        assert_eq!(matched.filter_map(|element| element.attribute("id")).join(" "), expected_ids);
    }

    #[rstest]
    fn invalid_selector_invalidates_its_list(
        #[values("", "> a", "a >", "a > > b", "#1", ". a", ":unknown", "[a=]")] selector: &str,
    ) {
        assert_eq!(SelectorList::parse(&format!("rect, {selector}")), None);
    }
}
