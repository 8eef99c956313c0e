//! The opacity that a CSS animation gives an element in a static rendering.

use std::collections::HashMap;

use cssparser::{Parser, Token};

use crate::svg::css::declaration::{Declaration, DeclarationBlock};
use crate::svg::css::syntax::{consume_component, split_components};
use crate::svg::css::values::parse_number_or_percentage;

/// The opacity in the first and in the last frame of each `@keyframes` rule, by lower-case name.
#[derive(Default)]
pub(crate) struct Keyframes(HashMap<String, [Option<f64>; 2]>);

impl Keyframes {
    /// Adds the rule `name`, whose body is `input`.
    pub fn parse_rule(&mut self, name: &str, input: &mut Parser) {
        let (mut opacities, mut is_selected) = ([None; 2], [false; 2]);
        while let Some((token, content)) = consume_component(input) {
            match token {
                Token::Ident(keyword) => {
                    is_selected[usize::from(keyword.eq_ignore_ascii_case("to"))] = true;
                }
                Token::Percentage { unit_value, .. } => {
                    is_selected[0] |= unit_value <= 0.0;
                    is_selected[1] |= unit_value >= 1.0;
                }
                Token::CurlyBracketBlock => {
                    let block = DeclarationBlock::parse(&mut Parser::new(content), None);
                    let declared = block
                        .declarations
                        .iter()
                        .rfind(|declaration| declaration.name == "opacity");
                    let opacity = declared
                        .and_then(|declaration| parse_number_or_percentage(&declaration.value));
                    for frame in [0, 1].into_iter().filter(|&frame| is_selected[frame]) {
                        opacities[frame] = opacity.or(opacities[frame]);
                    }
                    is_selected = [false; 2];
                }
                _ => {}
            }
        }
        if opacities != [None; 2] {
            self.0.insert(name.trim().to_ascii_lowercase(), opacities);
        }
    }

    /// Returns the opacity in the first frame of an infinite animation in `declarations`, or the one
    /// that a finite animation retains after its last frame.
    pub fn find_static_opacity(&self, declarations: &[Declaration]) -> Option<f64> {
        let animations =
            declarations.iter().filter(|declaration| declaration.name.starts_with("animation"));
        // The shorthand resets all earlier animation properties.
        let mut words = Vec::new();
        for declaration in animations.filter(|_| !self.0.is_empty()) {
            if declaration.name == "animation" {
                words.clear();
            }
            words.extend(split_components(&declaration.value).map(str::to_ascii_lowercase));
        }
        let [first, last] = *words.iter().rev().find_map(|word| self.0.get(word))?;
        let has_word = |keyword: &str| words.iter().any(|word| word == keyword);
        if has_word("infinite") {
            first
        } else {
            last.filter(|_| has_word("forwards") || has_word("both"))
        }
    }
}
