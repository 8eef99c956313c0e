//! The `[[roles]]` tables of the config.

use railcheck_oracle::import::svg::{DeclaredRole, ReadOptions};
use serde::Deserialize;
use toml::Spanned;

use crate::{Error, Source};

/// One `[[roles]]` table: a CSS selector list for each role. Each value has its byte range in the
/// config's text.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoleEntry {
    /// Patterns in `.gitignore` syntax, relative to the config's directory; `None` for all files.
    pub paths: Option<Vec<Spanned<String>>>,
    node: Option<Spanned<String>>,
    edge: Option<Spanned<String>>,
    group: Option<Spanned<String>>,
    label: Option<Spanned<String>>,
    decoration: Option<Spanned<String>>,
    ignore: Option<Spanned<String>>,
}

impl RoleEntry {
    /// Yields the selector lists in ascending order of precedence.
    fn iter_selectors(&self) -> impl Iterator<Item = (DeclaredRole, &Spanned<String>)> {
        let selectors = [
            (DeclaredRole::Group, &self.group),
            (DeclaredRole::Node, &self.node),
            (DeclaredRole::Edge, &self.edge),
            (DeclaredRole::Label, &self.label),
            (DeclaredRole::Decoration, &self.decoration),
            (DeclaredRole::Ignore, &self.ignore),
        ];
        selectors.into_iter().filter_map(|(role, selector)| Some((role, selector.as_ref()?)))
    }

    /// Fails at the first selector that is malformed. `source` is the config's text.
    pub(crate) fn validate_selectors(&self, source: &Source) -> Result<(), Error> {
        self.iter_selectors().try_for_each(|(role, selector)| {
            let result = ReadOptions::default().with_role_selector(role, selector.get_ref());
            result.map(drop).map_err(|error| source.create_error(selector.span(), error))
        })
    }

    /// Returns `options` with the selectors, which [`Self::validate_selectors`] has accepted.
    pub(crate) fn add_selectors(&self, options: ReadOptions) -> ReadOptions {
        self.iter_selectors().fold(options, |options, (role, selector)| {
            options.clone().with_role_selector(role, selector.get_ref()).unwrap_or(options)
        })
    }
}
