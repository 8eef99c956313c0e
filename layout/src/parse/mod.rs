//! Parses the map language: source text into statements, and statements into a [`Map`].
//!
//! Every `&str` in the syntax tree is a slice of the source, so its span follows from its address.

pub(crate) mod ast;
pub(crate) mod cursor;
pub(crate) mod diagnostics;
mod directive;
mod edges;
mod embedding;
pub(crate) mod label;
mod link;
mod lint;
mod node;
mod resolve;
mod statement;
mod symbols;
pub(crate) mod yaml;

use self::ast::Statement;
use self::diagnostics::{DiagnosticSink, ParseError};
use self::symbols::SymbolTable;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::map::Map;
use crate::map::value::is_unprintable;

/// The output of [`parse`].
#[derive(Debug, Clone)]
pub struct ParseResult {
    /// The map, or `None` if any diagnostic is an error.
    pub map: Option<Map>,
    /// Every error and warning, in source order.
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses a metro map or a plain Mermaid flowchart.
///
/// ```
/// let parsed = railcheck_layout::parse("%%metro line: dna | DNA | teal\ntrim -->|dna| align");
/// assert_eq!(parsed.map.unwrap().stations.len(), 2);
///
/// let parsed = railcheck_layout::parse("%%metro line: dna | DNA | teal\ntrim -->|dan| align");
/// assert_eq!(parsed.diagnostics[0].span.line, 2);
/// assert_eq!(parsed.diagnostics[0].hint.as_deref(), Some("did you mean `dna`?"));
/// ```
#[must_use]
pub fn parse(source: &str) -> ParseResult {
    let mut sink = DiagnosticSink::new(source);
    let map =
        scan_source(source, &mut sink).and_then(|statements| resolve_map(&statements, &mut sink));
    ParseResult { map, diagnostics: sink.into_diagnostics() }
}

/// Whether `source` is a Mermaid diagram other than a flowchart, such as a sequence diagram.
#[must_use]
pub fn is_other_diagram(source: &str) -> bool {
    let mut sink = DiagnosticSink::new(source);
    scan_source(source, &mut sink);
    let diagnostics = sink.into_diagnostics();
    diagnostics.iter().any(|error| error.message.ends_with(statement::UNSUPPORTED_TYPE_MESSAGE))
}

/// Parses the statements of `source`. Returns `None` if it is too large or has a control character.
pub(crate) fn scan_source<'a>(
    source: &'a str,
    sink: &mut DiagnosticSink<'a>,
) -> Option<Vec<Statement<'a>>> {
    check_source(source, sink).map(|()| statement::parse_statements(source, sink))
}

/// Returns `None`, and reports an error, if `source` is too large or has a control character.
pub(crate) fn check_source(source: &str, sink: &mut DiagnosticSink) -> Option<()> {
    if source.len() > limits::MAX_FILE_BYTES {
        sink.report_error(ParseError::limit_exceeded(&source[..0], limits::MAX_FILE_MIB, "MiB"));
        return None;
    }
    if let Some(control) = source.matches(is_unprintable).next() {
        let message =
            format!("the control character `{}` is not allowed", control.escape_unicode());
        sink.add_error(control, message, "remove it, and save the map as UTF-8");
        return None;
    }
    Some(())
}

/// Resolves names and applies directives. Returns `None` if `sink` then contains an error.
pub(crate) fn resolve_map<'a>(
    statements: &[Statement<'a>],
    sink: &mut DiagnosticSink<'a>,
) -> Option<Map> {
    let mut map = Map::default();
    let mut symbols = SymbolTable::default();
    directive::declare_lines(statements, &mut map, &mut symbols, sink);
    resolve::resolve_nodes(statements, &mut map, &mut symbols, sink);
    edges::add_edges(statements, &mut map, &symbols, sink);
    directive::apply_directives(statements, &mut map, &symbols, sink);
    if map.stations.is_empty() && !sink.has_errors() {
        let hint = "write a station or an edge, such as `trim[Trim] --> align[Align]`";
        sink.add_error(&sink.source()[..0], "the map is empty: it has no stations", hint);
    }
    if !sink.has_errors() {
        lint::lint_stations(statements, &map, &symbols, sink);
    }
    resolve::remove_empty_sections(&mut map, sink);
    (!sink.has_errors()).then_some(map)
}
