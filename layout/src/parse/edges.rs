//! Builds a map's edges from the chains of nodes and links.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use itertools::{EitherOrBoth, Itertools, iproduct};
use railcheck_diagram::Severity;
use railcheck_diagram::suggest::suggest_correction;

use super::ast::{Dialect, Link, Node, Statement};
use super::diagnostics::{DiagnosticSink, ParseError, quote_excerpt};
use super::label::decode_label;
use super::symbols::SymbolTable;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::map::value::{self, split_list};
use crate::map::{
    AuthoredColor, Edge, LineId, LineStyle, Map, MetroLine, SectionId, Span, StationId,
};

/// A blue grey that is visible on every theme and differs from the grey of an inactive line.
const DEFAULT_LINE_COLOR: &str = "#6f87a3";
/// The default `track_gap` of a flowchart with several kinds of edge, which separates adjacent thick
/// strokes and arrowheads.
const MIXED_EDGES_TRACK_GAP_PX: f64 = 6.0;
/// Joins the labels of duplicate edges.
const LABEL_SEPARATOR: &str = " / ";

#[derive(Clone, Copy)]
enum Endpoint {
    Station(StationId),
    Section(SectionId),
}

/// An edge whose endpoints may still be sections.
struct UnresolvedEdge<'a> {
    from: Endpoint,
    to: Endpoint,
    line: LineId,
    label: Option<String>,
    undirected: bool,
    span: Span,
    arrow: &'a str,
}

pub(super) fn add_edges(
    statements: &[Statement],
    map: &mut Map,
    symbols: &SymbolTable,
    sink: &mut DiagnosticSink,
) {
    let unresolved_edges = collect_edges(statements, map, symbols, sink);
    let Some(unresolved_edges) =
        sink.report_if_err(unresolved_edges).filter(|_| !sink.has_errors())
    else {
        return;
    };
    let Some(edges) = sink.report_if_err(expand_section_endpoints(&unresolved_edges, map)) else {
        return;
    };
    let mut edge_indices = HashMap::with_capacity(edges.len());
    for (from, to, &UnresolvedEdge { line, ref label, undirected, span, .. }) in edges {
        let label = label.clone();
        match edge_indices.entry((from, to, line)) {
            Entry::Vacant(entry) => {
                entry.insert(map.edges.len());
                map.edges.push(Edge { from, to, line, label, undirected, span });
            }
            Entry::Occupied(entry) => {
                let merged_label = &mut map.edges[*entry.get()].label;
                let Some(label) = label else { continue };
                let merged_label = merged_label.get_or_insert_with(|| label.clone());
                if !merged_label.split(LABEL_SEPARATOR).contains(&label.as_str())
                    && *merged_label != label
                {
                    merged_label.extend([LABEL_SEPARATOR, &label]);
                    if let Err(hint) = value::normalise_text(merged_label) {
                        return sink.push(
                            Diagnostic::error(span, "this edge's labels are too long")
                                .with_hint(hint),
                        );
                    }
                }
            }
        }
    }
    if map.is_flowchart() && map.lines.len() > 1 {
        map.options.track_gap = Some(MIXED_EDGES_TRACK_GAP_PX);
    }
}

/// Returns the implicit line of the edges that have this `style` and arrowhead, adding it if absent.
/// Edges of different kinds are on different lines, so that their routes are never merged.
fn intern_implicit_line(
    map: &mut Map,
    symbols: &SymbolTable,
    style: LineStyle,
    undirected: bool,
) -> LineId {
    let (style_suffix, name) = match style {
        LineStyle::Solid => ("", "Default"),
        LineStyle::Thick => ("_thick", "Thick"),
        LineStyle::Dashed | LineStyle::Dotted => ("_dotted", "Dotted"),
    };
    let mut id = ["default", style_suffix, if undirected { "_undirected" } else { "" }].concat();
    // At most one retry per declared line.
    while symbols.lines.contains_key(id.as_str()) {
        id.push('_');
    }
    LineId(map.lines.iter().rposition(|line| line.id == id).unwrap_or_else(|| {
        let color = Some(AuthoredColor::Single(DEFAULT_LINE_COLOR.into()));
        let name = name.into();
        map.lines.push(MetroLine {
            id,
            name,
            color,
            style,
            is_default: true,
            ..MetroLine::default()
        });
        map.lines.len() - 1
    }))
}

fn collect_edges<'a>(
    statements: &[Statement<'a>],
    map: &mut Map,
    symbols: &SymbolTable,
    sink: &mut DiagnosticSink,
) -> Result<Vec<UnresolvedEdge<'a>>, ParseError<'a>> {
    let resolve_endpoint = |node: &Node| match symbols.stations.get(node.id) {
        Some(&station) => Some(Endpoint::Station(station)),
        None => symbols.sections.get(node.id).copied().map(Endpoint::Section),
    };
    let (mut edges, mut label_bytes) = (Vec::new(), 0);
    for statement in statements {
        let Statement::Chain { source, groups, links } = statement else { continue };
        let span = sink.locate_slice(source);
        for ((sources, targets), link) in groups.iter().tuple_windows().zip(links) {
            if !link.visible {
                continue;
            }
            let (mut lines, label) = interpret_link_text(link, map, symbols, sink);
            let (style, undirected) = match symbols.dialect {
                Dialect::Mermaid => (link.style, link.undirected),
                Dialect::Metro => (LineStyle::Solid, false),
            };
            if lines.is_empty() {
                lines.push(intern_implicit_line(map, symbols, style, undirected));
            }
            let edge_count =
                sources.len().saturating_mul(targets.len()).saturating_mul(lines.len());
            if edge_count > limits::MAX_EDGES.saturating_sub(edges.len()) {
                return Err(ParseError::limit_exceeded(link.source, limits::MAX_EDGES, "edges"));
            }
            // `&` copies a label to each of its edges.
            label_bytes += edge_count * label.as_ref().map_or(0, String::len);
            check_label_bytes(link.source, label_bytes)?;
            let (sources, targets) = (
                sources.iter().filter_map(resolve_endpoint),
                targets.iter().filter_map(resolve_endpoint),
            );
            for (from, to, &line) in iproduct!(sources, targets, &lines) {
                let (mut label, arrow) = (label.clone(), link.source);
                for ((from, to), _) in [(from, to), (to, from)]
                    .into_iter()
                    .zip(link.directions)
                    .filter(|&(_, is_present)| is_present)
                {
                    edges.push(UnresolvedEdge {
                        from,
                        to,
                        line,
                        label: label.take(),
                        undirected,
                        span,
                        arrow,
                    });
                }
            }
        }
    }
    Ok(edges)
}

/// Interprets a link's text as a list of line ids or, if the map declares no line, as a label.
fn interpret_link_text(
    link: &Link,
    map: &Map,
    symbols: &SymbolTable,
    sink: &mut DiagnosticSink,
) -> (Vec<LineId>, Option<String>) {
    let text = link.text.unwrap_or(&link.source[..0]);
    let (mut lines, mut label) = (Vec::new(), None);
    if symbols.dialect == Dialect::Mermaid {
        label = sink
            .report_if_err(decode_label(text, symbols.dialect))
            .filter(|label| !label.is_empty());
    } else {
        for id in split_list(text) {
            match symbols.lines.get(id) {
                Some(&line_id) => lines.push(line_id),
                None if sink.is_full(Severity::Error) => {}
                None => sink.add_error(
                    id,
                    format!("the line {} is not declared", quote_excerpt(id)),
                    suggest_line(id, map),
                ),
            }
        }
    }
    (lines, label)
}

fn suggest_line(id: &str, map: &Map) -> String {
    let line_by_name = map.lines.iter().find(|line| line.name.eq_ignore_ascii_case(id));
    suggest_correction(id, map.lines.iter().map(|line| line.id.as_str()))
        .or_else(|| line_by_name.map(|line| format!("did you mean `{}`?", line.id)))
        .unwrap_or_else(|| {
            "declare it with `%%metro line: ID | NAME | COLOUR`, and separate ids with commas"
                .into()
        })
}

/// Expands each edge to station pairs. A section endpoint is replaced by each of its terminals.
fn expand_section_endpoints<'w, 'a>(
    unresolved_edges: &'w [UnresolvedEdge<'a>],
    map: &Map,
) -> Result<Vec<(StationId, StationId, &'w UnresolvedEdge<'a>)>, ParseError<'a>> {
    let (terminals, mut pairs, mut label_bytes) =
        (find_section_terminals(unresolved_edges, map), Vec::new(), 0);
    for edge in unresolved_edges {
        let [sources, targets] = [(&edge.from, &terminals[0]), (&edge.to, &terminals[1])].map(
            |endpoint| match endpoint {
                (Endpoint::Station(station), _) => std::slice::from_ref(station),
                (Endpoint::Section(section), terminals) => &terminals[section.0],
            },
        );
        let edge_count = sources.len().saturating_mul(targets.len());
        if edge_count > limits::MAX_EDGES - pairs.len() {
            return Err(ParseError::limit_exceeded(edge.arrow, limits::MAX_EDGES, "edges"));
        }
        label_bytes += edge_count * edge.label.as_ref().map_or(0, String::len);
        check_label_bytes(edge.arrow, label_bytes)?;
        pairs.extend(iproduct!(sources, targets).map(|(&from, &to)| (from, to, edge)));
    }
    Ok(pairs)
}

fn check_label_bytes(arrow: &str, bytes: usize) -> Result<(), ParseError<'_>> {
    let build_error = || ParseError::limit_exceeded(arrow, limits::MAX_FILE_MIB, "MiB of labels");
    if bytes > limits::MAX_FILE_BYTES { Err(build_error()) } else { Ok(()) }
}

/// Returns the exit stations and the entry stations of each section: the sinks and the sources of
/// its induced subgraph. If there is none, as in a cycle, its last or first station is used.
fn find_section_terminals(edges: &[UnresolvedEdge], map: &Map) -> [Vec<Vec<StationId>>; 2] {
    if edges
        .iter()
        .all(|edge| matches!((edge.from, edge.to), (Endpoint::Station(_), Endpoint::Station(_))))
    {
        return Default::default();
    }
    // For each station, the innermost section that contains one of its incoming or outgoing edges.
    // Children follow their parent, so the greatest id among a station's ancestors is the
    // innermost.
    let mut incoming_scope = vec![None; map.stations.len()];
    let mut outgoing_scope = incoming_scope.clone();
    for edge in edges {
        let (Endpoint::Station(from), Endpoint::Station(to)) = (edge.from, edge.to) else {
            continue;
        };
        let list_ancestors = |station: StationId| map.ancestors(map[station].section);
        let common_ancestor = list_ancestors(from)
            .merge_join_by(list_ancestors(to), |a, b| b.cmp(a))
            .find_map(EitherOrBoth::both);
        let common_ancestor = common_ancestor.map(|(section, _)| section).filter(|_| from != to);
        incoming_scope[to.0] = incoming_scope[to.0].max(common_ancestor);
        outgoing_scope[from.0] = outgoing_scope[from.0].max(common_ancestor);
    }
    [(outgoing_scope, true), (incoming_scope, false)].map(|(edge_scopes, is_exit)| {
        let mut terminals = vec![Vec::new(); map.sections.len()];
        let mut fallbacks = vec![None; map.sections.len()];
        for (station, id) in map.stations.iter().zip((0..).map(StationId)) {
            for section in map.ancestors(station.section) {
                if edge_scopes[id.0] < Some(section) {
                    terminals[section.0].push(id);
                } else if is_exit || fallbacks[section.0].is_none() {
                    fallbacks[section.0] = Some(id);
                }
            }
        }
        for (terminals, fallbacks) in
            terminals.iter_mut().zip(fallbacks).filter(|(stations, _)| stations.is_empty())
        {
            terminals.extend(fallbacks);
        }
        terminals
    })
}
