//! Name resolution: creates the sections and stations, and assigns each station to a section.

use std::collections::HashSet;

use itertools::Itertools;

use super::ast::{Dialect, Node, Statement};
use super::diagnostics::{DiagnosticSink, ParseError, quote_excerpt};
use super::label::{decode_label, decode_title};
use super::symbols::SymbolTable;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::map::{Map, Section, SectionId, Station, StationId};

/// An occurrence of a node, with its enclosing section.
struct NodeReference<'a> {
    node: Node<'a>,
    scope: Option<SectionId>,
    /// Whether it has a shape or is a statement by itself, as opposed to only an edge endpoint.
    is_declaration: bool,
}

pub(super) fn resolve_nodes<'a>(
    statements: &[Statement<'a>],
    map: &mut Map,
    symbols: &mut SymbolTable<'a>,
    sink: &mut DiagnosticSink<'a>,
) {
    add_sections(statements, map, symbols, sink);
    let references = collect_node_references(statements, &symbols.scopes);
    let (station_references, subgraph_references) = partition_references(references, map, symbols);
    add_stations(&station_references, map, symbols, sink);
    if statements.iter().all(Statement::is_mermaid) {
        // Mermaid draws `_start` and `__init__`.
        map.stations.iter_mut().for_each(|station| station.hidden &= station.label.is_empty());
    } else {
        map.sections.iter_mut().for_each(|section| section.hidden = section.id.starts_with('_'));
    }
    add_placeholder_stations(&subgraph_references, map, symbols);
    for NodeReference { node, scope, is_declaration } in &subgraph_references {
        if *is_declaration && scope.is_some() && *scope != map[symbols.sections[node.id]].parent {
            let message = format!(
                "referencing the subgraph {} here does not move it",
                quote_excerpt(node.id)
            );
            sink.add_warning(node.id, message, "to nest it, write its `subgraph` block here");
        }
    }
}

/// Adds a station for an empty subgraph that is an edge endpoint, or that Mermaid draws as a node.
fn add_placeholder_stations<'a>(
    subgraph_references: &[NodeReference<'a>],
    map: &mut Map,
    symbols: &mut SymbolTable<'a>,
) {
    let is_nonempty = find_nonempty_sections(map);
    let parents: HashSet<_> = map.sections.iter().filter_map(|section| section.parent).collect();
    let referenced_ids: HashSet<_> =
        subgraph_references.iter().map(|reference| reference.node.id).collect();
    for index in is_nonempty.into_iter().positions(|is_nonempty| !is_nonempty) {
        let Section { id, name: label, parent: section, span, .. } = map.sections[index].clone();
        let reference = referenced_ids.get(id.as_str());
        let is_mermaid_leaf =
            symbols.dialect == Dialect::Mermaid && !parents.contains(&SectionId(index));
        if (reference.is_some() || is_mermaid_leaf) && !symbols.stations.contains_key(id.as_str()) {
            symbols.stations.extend(reference.map(|&id| (id, StationId(map.stations.len()))));
            map.stations.push(Station { id, label, section, span, ..Station::default() });
        }
    }
}

fn add_sections(
    statements: &[Statement],
    map: &mut Map,
    symbols: &mut SymbolTable,
    sink: &mut DiagnosticSink,
) {
    let mut section_stack: Vec<(SectionId, &str)> = Vec::new();
    let explicit_ids: HashSet<_> = statements.iter().filter_map(Statement::subgraph_id).collect();
    for statement in statements {
        let scope = section_stack.last().map(|&(section, _)| section);
        symbols.scopes.push(scope);
        match *statement {
            Statement::Header(flow) => map.options.flow = flow,
            Statement::Title(ref title) => map.options.title = Some(title.clone()),
            Statement::Subgraph { source, id, title } => {
                let name = sink
                    .report_if_err(decode_title(title.or(id).unwrap_or(source), symbols.dialect));
                let name = name.unwrap_or_default();
                let is_used =
                    |id: &str| explicit_ids.contains(id) || symbols.sections.contains_key(id);
                let id = id.map_or_else(
                    || generate_section_id(&name, map.sections.len(), is_used),
                    str::to_owned,
                );
                let is_too_deep = map.ancestors(scope).count() >= limits::MAX_NESTING_DEPTH;
                if is_too_deep && !sink.has_errors() {
                    sink.report_error(ParseError::limit_exceeded(
                        source,
                        limits::MAX_NESTING_DEPTH,
                        "nested subgraphs",
                    ));
                }
                // A second block with the same id extends the first.
                let section = *symbols.sections.entry(id.clone()).or_insert_with(|| {
                    let (parent, span) =
                        (scope.filter(|_| !is_too_deep), sink.locate_slice(source));
                    map.sections.push(Section { id, name, parent, span, ..Section::default() });
                    SectionId(map.sections.len() - 1)
                });
                section_stack.push((section, source));
            }
            Statement::End(keyword) if section_stack.pop().is_none() => {
                let hint = "remove it, or add its `subgraph`";
                sink.add_error(keyword, "this `end` closes no subgraph", hint);
            }
            _ => {}
        }
    }
    for (section, source) in section_stack {
        let message = format!("the subgraph {} is not closed", quote_excerpt(&map[section].id));
        sink.add_error(source, message, "add `end` after its last statement");
    }
}

/// Generates an unused id for a subgraph that has only a title.
fn generate_section_id(title: &str, index: usize, is_used: impl Fn(&str) -> bool) -> String {
    let mut id =
        title.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).join("_");
    if id.is_empty() {
        id = format!("section_{}", index + 1);
    }
    // Each retry lengthens `id`, so there is at most one retry per used id.
    while is_used(&id) {
        id = format!("{id}_{}", index + 1);
    }
    id
}

fn collect_node_references<'a>(
    statements: &[Statement<'a>],
    scopes: &[Option<SectionId>],
) -> Vec<NodeReference<'a>> {
    let mut references = Vec::new();
    let mut edge_ids = HashSet::new();
    for (statement, &scope) in statements.iter().zip(scopes) {
        let Statement::Chain { groups, links, .. } = statement else { continue };
        edge_ids.extend(links.iter().filter_map(|link| link.edge_id));
        for node in groups.iter().flatten().cloned() {
            // `name@{ animate: true }` styles the edge of that name.
            let is_edge = node.is_edge_style || edge_ids.contains(node.id);
            if !(links.is_empty() && node.label.is_none() && is_edge) {
                let is_declaration = links.is_empty() || node.label.is_some();
                references.push(NodeReference { node, scope, is_declaration });
            }
        }
    }
    references
}

/// Partitions `references` into those to stations and those to subgraphs. A subgraph's id also
/// names a station if it is given a label or is used inside that subgraph.
fn partition_references<'a>(
    references: Vec<NodeReference<'a>>,
    map: &Map,
    symbols: &SymbolTable,
) -> (Vec<NodeReference<'a>>, Vec<NodeReference<'a>>) {
    let is_station = |NodeReference { node, scope, is_declaration }: &&NodeReference| {
        symbols.sections.get(node.id).is_some_and(|section| {
            let declared = *is_declaration && symbols.dialect == Dialect::Metro;
            declared || node.label.is_some() || map.ancestors(*scope).contains(section)
        })
    };
    let station_ids: HashSet<_> =
        references.iter().filter(is_station).map(|reference| reference.node.id).collect();
    references.into_iter().partition(|reference| {
        !symbols.sections.contains_key(reference.node.id) || station_ids.contains(reference.node.id)
    })
}

fn add_stations<'a>(
    references: &[NodeReference<'a>],
    map: &mut Map,
    symbols: &mut SymbolTable<'a>,
    sink: &mut DiagnosticSink<'a>,
) {
    let mut is_section_final = Vec::new();
    for &NodeReference { ref node, scope, is_declaration } in references {
        let span = sink.locate_slice(node.id);
        let id = *symbols.stations.entry(node.id).or_insert_with(|| {
            let (id, label, hidden) = (node.id.into(), node.id.into(), node.id.starts_with('_'));
            let section = scope;
            map.stations.push(Station { id, label, section, hidden, span, ..Station::default() });
            is_section_final.push(false);
            StationId(map.stations.len() - 1)
        });
        if map.stations.len() > limits::MAX_STATIONS {
            return sink.report_error(ParseError::limit_exceeded(
                node.id,
                limits::MAX_STATIONS,
                "stations",
            ));
        }
        let current_section = map[id].section;
        let changes_section = match symbols.dialect {
            // A node belongs to the first subgraph to be closed that references it.
            Dialect::Mermaid => current_section
                .is_none_or(|current_section| map.ancestors(scope).contains(&current_section)),
            // A station belongs to the first subgraph that declares it, even if an edge in another
            // subgraph references it earlier.
            Dialect::Metro => is_declaration && scope.is_some() && !is_section_final[id.0],
        };
        if symbols.dialect == Dialect::Metro
            && is_declaration
            && !changes_section
            && scope.is_some()
            && scope != current_section
        {
            let message =
                format!("the station {} is declared in two subgraphs", quote_excerpt(node.id));
            let warning = Diagnostic::warning(span, message)
                .with_related(map[id].span, "this declaration determines its section");
            sink.push(warning.with_hint("use a different id if this is a different station"));
        }
        let station = &mut map.stations[id.0];
        if changes_section {
            (station.section, is_section_final[id.0]) = (scope, true);
        }
        if is_declaration && (changes_section || station.section.is_none()) {
            station.span = span;
        }
        if let (Some(is_decision), Dialect::Mermaid) = (node.is_decision, symbols.dialect) {
            station.is_decision = is_decision;
        }
        let Some(raw_label) = node.label else { continue };
        let label = decode_label(node.yaml_label.as_deref().unwrap_or(raw_label), symbols.dialect)
            .map_err(|error| ParseError::new(raw_label, error.message, error.hint));
        if let Some(label) = sink.report_if_err(label) {
            station.label = label;
        }
    }
}

/// Returns, for each section, whether it contains a station at any depth.
fn find_nonempty_sections(map: &Map) -> Vec<bool> {
    let mut is_nonempty = vec![false; map.sections.len()];
    for section in map.stations.iter().flat_map(|station| map.ancestors(station.section)) {
        is_nonempty[section.0] = true;
    }
    is_nonempty
}

pub(super) fn remove_empty_sections(map: &mut Map, sink: &mut DiagnosticSink) {
    let is_nonempty = find_nonempty_sections(map);
    if sink.has_errors() || !is_nonempty.contains(&false) {
        return;
    }
    let station_offsets: HashSet<_> =
        map.stations.iter().map(|station| station.span.start).collect();
    let mut new_ids = Vec::new();
    for (section, is_nonempty) in std::mem::take(&mut map.sections).into_iter().zip(is_nonempty) {
        new_ids.push(SectionId(map.sections.len()));
        if is_nonempty {
            map.sections.push(Section {
                parent: section.parent.map(|old_id| new_ids[old_id.0]),
                ..section
            });
        } else if !station_offsets.contains(&section.span.start) {
            let message = format!(
                "the subgraph {} is not drawn: it has no stations",
                quote_excerpt(&section.id)
            );
            sink.push(
                Diagnostic::warning(section.span, message).with_hint("declare a station inside it"),
            );
        }
    }
    for station in &mut map.stations {
        station.section = station.section.map(|old_id| new_ids[old_id.0]);
    }
}
