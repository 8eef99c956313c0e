//! Applies `%%metro` directives. An invalid value is an error; a directive that is unknown,
//! misplaced or references an undefined id is a warning.

mod annotation;
mod edits;
mod fields;
pub(super) mod keys;
mod output;

use std::collections::HashMap;

use itertools::Itertools;
use railcheck_diagram::Severity;
use railcheck_diagram::suggest::suggest_correction;

use self::fields::Directive;
use self::keys::iter_keys;
use super::ast::{Dialect, Statement};
use super::diagnostics::{DiagnosticSink, ParseError, quote_excerpt};
use super::symbols::SymbolTable;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::map::setters::{SPREADS, is_unsupported_theme, parse_legend};
use crate::map::value::{
    self, FLOW_DIRECTIONS, SIDES, parse_integer, parse_keyword, split_list, unquote,
};
use crate::map::{
    GridCell, Group, Icon, IconKind, LineGroup, LineId, Map, MetroLine, Options, SectionId,
    SideHint, Span, Spanned, StationId,
};

/// Declares the lines. This runs first, because their presence selects the dialect.
pub(super) fn declare_lines<'a>(
    statements: &[Statement<'a>],
    map: &mut Map,
    symbols: &mut SymbolTable<'a>,
    sink: &mut DiagnosticSink<'a>,
) {
    for directive in
        statements.iter().filter_map(Directive::new).filter(|directive| directive.key == "line")
    {
        symbols.dialect = Dialect::Metro;
        let (id, span) = (directive.fields[0], sink.locate_slice(directive.value));
        // An invalid line is still declared, so that its edges cause no further errors.
        let line = sink.report_if_err(directive.parse_line()).unwrap_or_default();
        if let Some(&previous) = symbols.lines.get(id) {
            let warning = Diagnostic::warning(
                span,
                format!("the line {} is declared twice", quote_excerpt(id)),
            );
            let warning = warning.with_related(map[previous].span, "this declaration is kept");
            sink.push(warning.with_hint("remove one, or give it another id"));
        } else if map.lines.len() == limits::MAX_LINES {
            sink.report_error(ParseError::limit_exceeded(id, limits::MAX_LINES, "lines"));
        } else {
            symbols.lines.insert(id, LineId(map.lines.len()));
            map.lines.push(MetroLine { id: id.into(), span, ..line });
        }
    }
}

/// Applies all directives other than `line`. The symbol table must be complete.
pub(super) fn apply_directives<'a>(
    statements: &[Statement<'a>],
    map: &mut Map,
    symbols: &SymbolTable,
    sink: &mut DiagnosticSink<'a>,
) {
    let mut context = DirectiveContext {
        map,
        symbols,
        sink,
        number_spans: HashMap::new(),
        patterns: Vec::new(),
        edits_payload: None,
    };
    for (statement, &scope) in statements.iter().zip(&symbols.scopes) {
        if let Some(directive) = Directive::new(statement) {
            let result = context.apply_directive(&directive, scope);
            context.sink.report_if_err(result);
        }
    }
    if let Some(payload) = context.edits_payload {
        context.map.edits = edits::parse_edits(payload, symbols, context.sink);
    }
    // With a `process_scope`, the patterns are literal names and need not be valid regexes.
    let DirectiveContext { map, sink, patterns, .. } = context;
    for pattern in patterns.into_iter().filter(|_| map.options.process_scope.is_none()) {
        if let Err(error) = fancy_regex::Expr::parse_tree(pattern) {
            sink.add_error(
                pattern,
                format!("{} is not a valid regex", quote_excerpt(pattern)),
                error.to_string(),
            );
        }
    }
}

struct DirectiveContext<'a, 'c> {
    map: &'c mut Map,
    symbols: &'c SymbolTable<'c>,
    sink: &'c mut DiagnosticSink<'a>,
    /// The first use of each section number.
    number_spans: HashMap<u32, Span>,
    patterns: Vec<&'a str>,
    /// The value of the last `edits` directive.
    edits_payload: Option<&'a str>,
}

impl<'a> DirectiveContext<'a, '_> {
    fn apply_directive(
        &mut self,
        directive: &Directive<'a>,
        scope: Option<SectionId>,
    ) -> Result<(), ParseError<'a>> {
        let Directive { key, raw_key, value, .. } = directive;
        match (key.as_str(), scope) {
            ("line", _) => {}
            ("direction" | "entry" | "exit" | "number", Some(section)) => {
                self.apply_section_directive(directive, section)?;
            }
            ("direction" | "entry" | "exit" | "number", None) => {
                let message = format!("`{key}` is ignored outside a subgraph");
                self.sink.add_warning(raw_key, message, "move it between `subgraph` and `end`");
            }
            ("file", _) => self.add_icons(directive, IconKind::File)?,
            ("files", _) => self.add_icons(directive, IconKind::Files)?,
            ("dir", _) => self.add_icons(directive, IconKind::Directory)?,
            ("marker" | "off_track" | "interchange" | "process", _) => {
                self.apply_station_directive(directive)?;
            }
            ("legend_combo" | "marker_legend" | "group", _) => {
                self.apply_annotation_directive(directive)?;
            }
            ("grid", _) => self.apply_grid(directive)?,
            ("line_spread", _) if directive.fields.len() > 1 => {
                let [mode, sections] = directive.unpack_fields(2)?;
                let spread = directive.parse_optional_keyword(mode, SPREADS)?;
                for (section, _) in self.resolve_sections(sections) {
                    self.map.sections[section.0].spread = spread;
                }
            }
            ("text", _) => annotation::add_annotation(directive, self.map, self.sink)?,
            ("output", _) => output::add_outputs(directive, self.map, self.sink)?,
            ("edits", _) => self.edits_payload = Some(value),
            (key, _) if Options::KEYS.contains(&key) => self.apply_option(directive)?,
            _ if self.sink.is_full(Severity::Warning) => {}
            (key, _) => {
                let hint =
                    suggest_correction(key, iter_keys()).unwrap_or_else(|| "it is ignored".into());
                self.sink.add_warning(
                    raw_key,
                    format!("unknown directive {}", quote_excerpt(raw_key)),
                    hint,
                );
            }
        }
        Ok(())
    }

    /// Sets an option. A value that is valid in nf-metro but unsupported here is a warning.
    fn apply_option(&mut self, directive: &Directive<'a>) -> Result<(), ParseError<'a>> {
        let (key, span) = (directive.key.as_str(), self.sink.locate_slice(directive.value));
        let unquoted = unquote(directive.value);
        let values = match key {
            "style" | "theme" => {
                directive.parse_field(unquoted, |_| self.map.options.set(key, "default"))?;
                unquoted.split(',').map(str::trim).collect()
            }
            _ => vec![directive.value],
        };
        for value in values {
            if matches!(key, "style" | "theme") && is_unsupported_theme(value) {
                let message = format!("the theme {} is not supported", quote_excerpt(value));
                let hint = "it is ignored; the themes are `default`, `seqera` and `transparent`";
                self.sink.add_warning(value, message, hint);
            } else if matches!(key, "style" | "theme") {
                directive.parse_field(value, |name| self.map.options.push_theme(name))?;
            } else if key == "logo_position" && parse_legend(unquoted).is_ok() {
                let message = "this logo position is not supported";
                self.sink.add_warning(value, message, "the logo is drawn beside the title");
                self.map.options.is_logo_beside_title = true;
            } else {
                directive.parse_field(value, |value| self.map.options.set(key, value))?;
            }
        }
        if let ("logo", Some(logo)) = (key, &mut self.map.options.logo) {
            logo.span = span;
        }
        self.map.option_spans.insert(key.into(), span);
        Ok(())
    }

    fn apply_section_directive(
        &mut self,
        directive: &Directive<'a>,
        id: SectionId,
    ) -> Result<(), ParseError<'a>> {
        let span = self.sink.locate_slice(directive.value);
        match directive.key.as_str() {
            "direction" => {
                let value = directive
                    .parse_field(directive.value, |text| parse_keyword(text, FLOW_DIRECTIONS))?;
                self.map.sections[id.0].direction = Some(Spanned { value, span });
            }
            "number" => {
                let number = directive.parse_field(directive.value, |text| {
                    parse_integer(text, 0..=limits::MAX_SECTION_NUMBER)
                })?;
                let previous = *self.number_spans.entry(number).or_insert(span);
                if previous == span || number == 0 {
                    self.map.sections[id.0].number = Some(number);
                } else {
                    let warning =
                        Diagnostic::warning(span, format!("the number {number} is already used"));
                    self.sink.push(
                        warning
                            .with_related(previous, "first used here")
                            .with_hint("choose a different number"),
                    );
                }
            }
            key => {
                let [side, ids] = directive.unpack_fields(1)?;
                let side = directive.parse_field(side, |text| parse_keyword(text, SIDES))?;
                let lines = self.resolve_lines(ids);
                let section = &mut self.map.sections[id.0];
                let hints = if key == "entry" { &mut section.entries } else { &mut section.exits };
                if ids.is_empty() || !lines.is_empty() {
                    hints.push(Spanned { value: SideHint { side, lines }, span });
                }
            }
        }
        Ok(())
    }

    fn add_icons(
        &mut self,
        directive: &Directive<'a>,
        kind: IconKind,
    ) -> Result<(), ParseError<'a>> {
        let [id, type_labels, caption, banner] = directive.unpack_fields(2)?;
        let caption = Some(directive.parse_field(caption, value::normalise_text)?)
            .filter(|text| !text.is_empty());
        let banner = directive
            .parse_optional_keyword(banner, &[("banner", kind != IconKind::Directory)])?
            == Some(true);
        let Some(station) = self.resolve_visible_station(id) else { return Ok(()) };
        let icons = &mut self.map.stations[station.0].icons;
        for type_label in split_list(type_labels) {
            if icons.len() == limits::MAX_ICONS {
                let message =
                    format!("the station exceeds the limit of {} icons", limits::MAX_ICONS);
                return Err(ParseError::new(
                    type_label,
                    message,
                    "use `files` for a stack of documents",
                ));
            }
            let type_label = directive.parse_field(type_label, value::normalise_text)?;
            icons.push(Icon { kind, type_label, caption: caption.clone(), banner });
        }
        Ok(())
    }

    fn apply_station_directive(&mut self, directive: &Directive<'a>) -> Result<(), ParseError<'a>> {
        match directive.key.as_str() {
            "marker" => {
                let [id, marker] = directive.unpack_fields(1)?;
                let marker = directive.parse_marker(marker)?;
                if let Some(station) = self.resolve_visible_station(id) {
                    self.map.stations[station.0].marker = Some(marker);
                }
            }
            "off_track" => {
                let [ids] = directive.unpack_fields(1)?;
                for station in self.resolve_stations(ids) {
                    self.map.stations[station.0].off_track = true;
                }
            }
            "interchange" => {
                let [id, rails @ ..] = &directive.fields[..] else { return Ok(()) };
                if rails.len() < 2 || directive.fields.contains(&"") {
                    return Err(directive.build_syntax_error());
                }
                let rails = rails
                    .iter()
                    .map(|ids| self.resolve_lines(ids))
                    .filter(|rail| !rail.is_empty())
                    .collect_vec();
                if let Some(station) = self.resolve_station(id).filter(|_| rails.len() > 1) {
                    self.map.stations[station.0].rails = rails;
                }
            }
            _ => {
                // A regex may itself contain `|`.
                let components =
                    directive.value.split_once('|').filter(|(_, rest)| !rest.is_empty());
                let (id, pattern) = components.ok_or_else(|| directive.build_syntax_error())?;
                let text = directive.parse_field(pattern.trim(), value::normalise_text)?;
                self.patterns.push(pattern.trim());
                if let Some(station) = self.resolve_station(id.trim()) {
                    self.map.stations[station.0].processes.push(text);
                }
            }
        }
        Ok(())
    }

    /// Applies `legend_combo`, `marker_legend` or `group`.
    fn apply_annotation_directive(
        &mut self,
        directive: &Directive<'a>,
    ) -> Result<(), ParseError<'a>> {
        match directive.key.as_str() {
            "legend_combo" => {
                let [ids, label] = directive.unpack_fields(2)?;
                if split_list(ids).unique().count() < 2 {
                    return Err(directive.build_syntax_error());
                }
                let line_group = LineGroup {
                    label: directive.parse_field(label, value::normalise_text)?,
                    lines: self.resolve_lines(ids),
                };
                self.map
                    .line_groups
                    .extend(Some(line_group).filter(|line_group| line_group.lines.len() > 1));
            }
            "marker_legend" => {
                let [marker, caption] = directive.unpack_fields(2)?;
                self.map.marker_legend.push((
                    directive.parse_marker(marker)?,
                    directive.parse_field(caption, value::normalise_text)?,
                ));
            }
            _ => {
                let [label, ids, side] = directive.unpack_fields(2)?;
                let above =
                    directive.parse_optional_keyword(side, &[("above", true), ("below", false)])?;
                let group = Group {
                    label: directive.parse_field(label, value::normalise_text)?,
                    stations: self.resolve_stations(ids),
                    above,
                };
                self.map.groups.extend(Some(group).filter(|group| !group.stations.is_empty()));
            }
        }
        Ok(())
    }

    fn apply_grid(&mut self, directive: &Directive<'a>) -> Result<(), ParseError<'a>> {
        let [ids, cell] = directive.unpack_fields(2)?;
        let components = cell.split(',').map(str::trim).collect_vec();
        if !(2..=4).contains(&components.len()) {
            return Err(directive.build_syntax_error());
        }
        let parse_component = |index: usize, min: i32| {
            components.get(index).map_or(Ok(1), |field| {
                directive
                    .parse_field(field, |text| parse_integer(text, min..=limits::MAX_GRID_INDEX))
            })
        };
        let (column, row) = (
            parse_component(0, -limits::MAX_GRID_INDEX)?,
            parse_component(1, -limits::MAX_GRID_INDEX)?,
        );
        let value = GridCell {
            column,
            row,
            row_span: parse_component(2, 1)?,
            column_span: parse_component(3, 1)?,
        };
        for (id, span) in self.resolve_sections(ids) {
            let section = &mut self.map.sections[id.0];
            if let Some(previous) = section
                .cell
                .replace(Spanned { value, span })
                .filter(|previous| previous.value != value)
            {
                let message =
                    format!("the section {} is assigned to two cells", quote_excerpt(&section.id));
                let warning = Diagnostic::warning(span, message)
                    .with_related(previous.span, "this one is ignored");
                self.sink.push(warning.with_hint("remove one of them"));
            }
        }
        Ok(())
    }

    fn resolve_station(&mut self, id: &str) -> Option<StationId> {
        let candidates = self.map.stations.iter().map(|station| station.id.as_str());
        check_resolved(self.symbols.stations.get(id), "station", id, candidates, self.sink)
    }

    fn resolve_visible_station(&mut self, id: &str) -> Option<StationId> {
        let station = self.resolve_station(id)?;
        if self.map[station].hidden {
            let message =
                format!("the station {} is hidden, so this is not drawn", quote_excerpt(id));
            self.sink.add_warning(id, message, "give it an id that does not start with `_`");
        }
        Some(station)
    }

    fn resolve_stations(&mut self, ids: &str) -> Vec<StationId> {
        split_list(ids).filter_map(|id| self.resolve_station(id)).unique().collect()
    }

    fn resolve_lines(&mut self, ids: &str) -> Vec<LineId> {
        let candidates = self.map.lines.iter().map(|line| line.id.as_str());
        let resolve_line = |id| {
            check_resolved(self.symbols.lines.get(id), "line", id, candidates.clone(), self.sink)
        };
        split_list(ids).filter_map(resolve_line).unique().collect()
    }

    fn resolve_sections(&mut self, ids: &str) -> Vec<(SectionId, Span)> {
        let candidates = self.map.sections.iter().map(|section| section.id.as_str());
        let resolve_section = |id| {
            let section = check_resolved(
                self.symbols.sections.get(id),
                "section",
                id,
                candidates.clone(),
                self.sink,
            )?;
            Some((section, self.sink.locate_slice(id)))
        };
        split_list(ids).filter_map(resolve_section).collect()
    }
}

/// Returns `symbol`, the result of looking up `id`, and reports a warning if it is `None`.
fn check_resolved<'k, T: Copy>(
    symbol: Option<&T>,
    kind: &str,
    id: &str,
    candidates: impl Iterator<Item = &'k str>,
    sink: &mut DiagnosticSink,
) -> Option<T> {
    if symbol.is_none() && !sink.is_full(Severity::Warning) {
        let hint = suggest_correction(id, candidates)
            .unwrap_or_else(|| "this reference is ignored".into());
        sink.add_warning(id, format!("the map has no {kind} {}", quote_excerpt(id)), hint);
    }
    symbol.copied()
}
