//! Custom properties and `var()` substitution.

use std::borrow::Cow;
use std::rc::Rc;

use railcheck_diagram::budget::WorkBudget;

use crate::svg::css::declaration::{DECLARATION_STEPS, Declaration};
use crate::svg::css::scheme::ColorScheme;
use crate::svg::css::syntax::{MAX_NESTING, parse_function, split_components};

const MAX_SUBSTITUTED_BYTES: usize = 1 << 16;

/// The custom properties in scope at an element, as a linked list of scopes.
#[derive(Clone, Default)]
pub(crate) struct Variables<'a>(Option<Rc<(Vec<Declaration<'a>>, Self)>>);

impl<'a> Variables<'a> {
    pub fn declare(&mut self, declared: &[Declaration<'a>]) {
        let declarations: Vec<_> = declared
            .iter()
            .filter(|declaration| declaration.name.starts_with("--"))
            .cloned()
            .collect();
        if !declarations.is_empty() {
            self.0 = Some(Rc::new((declarations, self.clone())));
        }
    }

    /// Substitutes each `var()` in the value of `declaration`. Returns `None` if a variable has
    /// neither a value nor a fallback, or a limit is exceeded.
    pub fn substitute(
        &self,
        declaration: &Declaration<'a>,
        scheme: ColorScheme,
        budget: &WorkBudget,
    ) -> Option<Cow<'a, str>> {
        let value = &declaration.value;
        budget.consume(value.len()).then_some(())?;
        if !value.contains("var(") {
            return Some(value.clone());
        }
        let mut output = String::new();
        self.expand_variables(value, (scheme, budget), 0, &mut output).map(|()| output.into())
    }

    fn expand_variables(
        &self,
        mut value: &str,
        context @ (scheme, budget): (ColorScheme, &WorkBudget),
        depth: usize,
        output: &mut String,
    ) -> Option<()> {
        let is_within_limits = depth < MAX_NESTING && output.len() < MAX_SUBSTITUTED_BYTES;
        (is_within_limits && budget.consume(DECLARATION_STEPS + value.len())).then_some(())?;
        while let Some(index) = value.find("var(") {
            let call = split_components(&value[index..]).next()?;
            let (_, argument_list) = parse_function(call)?;
            let (name, fallback) =
                argument_list.split_once(',').map_or((argument_list, None), |(a, b)| (a, Some(b)));
            *output += &value[..index];
            let (replacement, scope) = (self.find_variable(name.trim(), scheme, budget))
                .or_else(|| Some((fallback?.trim(), self)))?;
            scope.expand_variables(replacement, context, depth + 1, output)?;
            value = &value[index + call.len()..];
        }
        *output += value;
        Some(())
    }

    /// Returns the value of the variable `name` and the scope that declares it.
    fn find_variable(
        &self,
        name: &str,
        scheme: ColorScheme,
        budget: &WorkBudget,
    ) -> Option<(&str, &Self)> {
        let (declarations, parent_scope) =
            self.0.as_deref().filter(|(declarations, _)| budget.consume(declarations.len()))?;
        match declarations
            .iter()
            .rfind(|declaration| declaration.name == name && declaration.applies_to(scheme))
        {
            Some(declaration) => Some((&declaration.value, self)),
            None => parent_scope.find_variable(name, scheme, budget),
        }
    }
}
