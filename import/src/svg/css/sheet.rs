//! Parses style sheets and matches their rules against elements.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, ParseError, Parser, ParserState, QualifiedRuleParser, StyleSheetParser,
};
use kurbo::Size;
use railcheck_diagram::budget::WorkBudget;

use crate::svg::css::conditions::{matches_media, matches_supports};
use crate::svg::css::declaration::{DECLARATION_STEPS, Declaration, DeclarationBlock};
use crate::svg::css::keyframes::Keyframes;
use crate::svg::css::scheme::ColorScheme;
use crate::svg::css::selector::{Selector, SelectorList};
use crate::svg::css::syntax::{ParseResult, consume_remaining};
use crate::svg::element::{Element, get_tag, iter_classes};

/// The work to test one selector, in steps.
const SELECTOR_STEPS: usize = 12;

/// The content and `media` attribute of a `<style>` element.
pub(crate) struct SheetSource<'a> {
    pub text: String,
    pub media: &'a str,
}

/// The rules of all `<style>` elements.
#[derive(Default)]
pub(crate) struct StyleSheet<'a> {
    /// In ascending precedence.
    rules: Vec<Rule<'a>>,
    /// Indices into `rules`, by a tag, class or id that a matching element must have.
    rule_indices_by_key: HashMap<String, Vec<usize>>,
    pub font_faces: Vec<Vec<Declaration<'a>>>,
    pub keyframes: Keyframes,
    /// The names of the features whose rules are ignored.
    pub unsupported_features: BTreeSet<&'static str>,
}

struct Rule<'a> {
    selector: Selector,
    declarations: Rc<[Declaration<'a>]>,
    /// Whether it is in an `@layer`, which rules outside any layer override.
    is_layered: bool,
}

impl<'a> StyleSheet<'a> {
    /// Parses `sources` for an image of `size` px. An error in one does not affect the next.
    pub fn parse(sources: &'a [SheetSource], size: Size) -> Self {
        let mut sheet = Self::default();
        for source in sources {
            let mut parser = RuleParser {
                sheet: &mut sheet,
                size,
                active_schemes: [true; 2],
                is_layered: false,
            };
            parser.parse_media_rules(source.media, &mut Parser::new(&source.text));
        }
        sheet
            .rules
            .sort_by_cached_key(|rule| (!rule.is_layered, rule.selector.compute_specificity()));
        for (index, rule) in sheet.rules.iter().enumerate() {
            let key = rule.selector.find_index_key().to_owned();
            sheet.rule_indices_by_key.entry(key).or_default().push(index);
        }
        sheet
    }

    /// Returns the declarations of the matching rules and of the `style` attribute of `element`, in
    /// ascending precedence.
    pub fn match_declarations(
        &self,
        element: Element<'a>,
        budget: &WorkBudget,
    ) -> Vec<Declaration<'a>> {
        let mut matched = Vec::new();
        if !self.rules.is_empty() {
            let names =
                iter_classes(element).chain(element.attribute("id")).chain([get_tag(element), "*"]);
            let lists = names.filter_map(|name| self.rule_indices_by_key.get(name));
            let within_budget =
                lists.take_while(|list| budget.consume(SELECTOR_STEPS * list.len()));
            let mut candidates: Vec<usize> = within_budget.flatten().copied().collect();
            candidates.sort_unstable();
            for rule in candidates.into_iter().map(|index| &self.rules[index]) {
                if rule.selector.matches(element, budget)
                    && budget.consume(DECLARATION_STEPS * rule.declarations.len())
                {
                    matched.extend_from_slice(&rule.declarations);
                }
            }
        }
        if let Some(inline_style) = element.attribute("style") {
            matched
                .extend(DeclarationBlock::parse(&mut Parser::new(inline_style), None).declarations);
        }
        matched.sort_by_key(|declaration| declaration.important);
        matched
    }
}

/// Adds the rules of one rule list to `sheet`.
struct RuleParser<'a, 's> {
    sheet: &'s mut StyleSheet<'a>,
    size: Size,
    /// For each of [`ColorScheme::ALL`], whether the enclosing media queries match.
    active_schemes: [bool; 2],
    is_layered: bool,
}

impl<'a> RuleParser<'a, '_> {
    fn parse_rules(&mut self, input: &mut Parser<'a>, active_schemes: [bool; 2], is_layered: bool) {
        if active_schemes.contains(&true) {
            let mut nested =
                RuleParser { sheet: self.sheet, size: self.size, active_schemes, is_layered };
            StyleSheetParser::new(input, &mut nested).for_each(drop);
        }
    }

    fn parse_media_rules(&mut self, queries: &str, input: &mut Parser<'a>) {
        let active_schemes = ColorScheme::ALL.map(|scheme| {
            self.active_schemes[scheme as usize] && matches_media(queries, scheme, self.size)
        });
        self.parse_rules(input, active_schemes, self.is_layered);
    }

    fn parse_declarations(&mut self, input: &mut Parser<'a>) -> Vec<Declaration<'a>> {
        let required_scheme = match self.active_schemes {
            [true, false] => Some(ColorScheme::Light),
            [false, true] => Some(ColorScheme::Dark),
            _ => None,
        };
        let block = DeclarationBlock::parse(input, required_scheme);
        self.sheet
            .unsupported_features
            .extend(block.has_nested_rules.then_some("nested CSS rules"));
        block.declarations
    }
}

impl<'a> QualifiedRuleParser<'a> for RuleParser<'a, '_> {
    type Prelude = SelectorList;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'a>) -> ParseResult<SelectorList> {
        SelectorList::parse(consume_remaining(input)).ok_or_else(ParseError::unexpected_token)
    }

    fn parse_block(
        &mut self,
        SelectorList(selectors): SelectorList,
        _: &ParserState,
        input: &mut Parser<'a>,
    ) -> ParseResult<()> {
        let declarations: Rc<[_]> = self.parse_declarations(input).into();
        self.sheet.rules.extend(selectors.into_iter().map(|selector| Rule {
            selector,
            declarations: Rc::clone(&declarations),
            is_layered: self.is_layered,
        }));
        Ok(())
    }
}

impl<'a> AtRuleParser<'a> for RuleParser<'a, '_> {
    /// The lower-case name, and the text that follows it.
    type Prelude = (String, &'a str);
    type AtRule = ();
    type Error = ();

    fn parse_prelude(
        &mut self,
        name: CowRcStr<'a>,
        input: &mut Parser<'a>,
    ) -> ParseResult<Self::Prelude> {
        Ok((name.to_ascii_lowercase(), consume_remaining(input)))
    }

    fn parse_block(
        &mut self,
        (name, condition): Self::Prelude,
        _: &ParserState,
        input: &mut Parser<'a>,
    ) -> ParseResult<()> {
        match name.as_str() {
            "font-face" => {
                let declarations = self.parse_declarations(input);
                self.sheet.font_faces.push(declarations);
            }
            "keyframes" => self.sheet.keyframes.parse_rule(condition, input),
            "media" => self.parse_media_rules(condition, input),
            "supports" if matches_supports(condition) => {
                self.parse_rules(input, self.active_schemes, self.is_layered);
            }
            "layer" => self.parse_rules(input, self.active_schemes, true),
            "container" => _ = self.sheet.unsupported_features.insert("@container rules"),
            "scope" => _ = self.sheet.unsupported_features.insert("@scope rules"),
            _ => {}
        }
        Ok(())
    }
}
