//! CSS syntax, selectors and values. Nothing here depends on a parsed document.

mod calc;
pub(crate) mod color;
pub(crate) mod conditions;
pub(crate) mod declaration;
mod keyframes;
pub(crate) mod scheme;
pub(crate) mod selector;
pub(crate) mod sheet;
pub(crate) mod syntax;
pub(crate) mod transform;
pub(crate) mod values;
pub(crate) mod variables;
