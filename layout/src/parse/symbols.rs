//! The symbol table that name resolution fills.

use std::collections::HashMap;

use super::ast::Dialect;
use crate::map::{LineId, SectionId, StationId};

/// Maps source identifiers to indices into the map.
#[derive(Default)]
pub(super) struct SymbolTable<'a> {
    pub dialect: Dialect,
    pub lines: HashMap<&'a str, LineId>,
    pub stations: HashMap<&'a str, StationId>,
    pub sections: HashMap<String, SectionId>,
    /// For each statement, the innermost open section.
    pub scopes: Vec<Option<SectionId>>,
}
