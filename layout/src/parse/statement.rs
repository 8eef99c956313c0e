//! Parses the source into statements. Error recovery resumes at the next line.

use railcheck_diagram::suggest::suggest_correction;
use railcheck_diagram::{FlowDirection, Severity};

use super::ast::{Link, Node, Statement};
use super::cursor::{Cursor, LINE_BREAKS};
use super::diagnostics::{DiagnosticSink, ParseError, quote_excerpt};
use super::directive::keys::is_known_key;
use super::embedding::extract_mermaid;
use super::yaml::read_scalar_entries;
use super::{link, node};
use crate::limits;
use crate::map::value::{FLOW_DIRECTIONS, normalise_text, parse_keyword, unquote};

const KEYWORDS: [&str; 6] = ["subgraph", "end", "graph", "flowchart", "direction", "classDef"];

pub(super) const UNSUPPORTED_TYPE_MESSAGE: &str = "is an unsupported diagram type";

struct StatementParser<'a, 'r> {
    cursor: Cursor<'a>,
    statements: Vec<Statement<'a>>,
    sink: &'r mut DiagnosticSink<'a>,
    /// Whether a header, subgraph or node has been parsed.
    has_graph_statement: bool,
    /// Whether a `%%metro` directive has been parsed.
    has_directive: bool,
    /// The start of the first comment that would be a directive without its leading space.
    spaced_directive: Option<&'a str>,
    node_reference_count: usize,
    subgraph_count: usize,
}

pub(super) fn parse_statements<'a>(
    source: &'a str,
    sink: &mut DiagnosticSink<'a>,
) -> Vec<Statement<'a>> {
    let source = source.trim_start_matches('\u{feff}');
    let cursor = Cursor::new(extract_mermaid(source, sink));
    let mut parser = StatementParser {
        cursor,
        statements: Vec::new(),
        sink,
        has_graph_statement: false,
        has_directive: false,
        spaced_directive: None,
        node_reference_count: 0,
        subgraph_count: 0,
    };
    loop {
        parser.cursor.skip_whitespace();
        if parser.cursor.remaining.is_empty() || parser.sink.is_full(Severity::Error) {
            break;
        }
        let result = if parser.cursor.consume(";") { Ok(()) } else { parser.parse_statement() };
        if parser.sink.report_if_err(result).is_none() {
            parser.cursor.take_line();
        }
    }
    if let Some(marker) = parser.spaced_directive.filter(|_| !parser.has_directive) {
        let message = "`%% metro` with a space is a comment, so the map has no directive";
        parser.sink.add_warning(marker, message, "remove the space: `%%metro key: value`");
    }
    link::detach_letter_heads(&mut parser.statements);
    parser.statements
}

impl<'a> StatementParser<'a, '_> {
    fn parse_statement(&mut self) -> Result<(), ParseError<'a>> {
        if self.cursor.remaining.starts_with("%%") {
            return self.parse_comment();
        }
        if !self.has_graph_statement && self.cursor.peek_word() == "---" {
            return self.parse_front_matter();
        }
        let mut lookahead = self.cursor;
        let word = lookahead.take_identifier();
        lookahead.skip_blanks();
        let is_first_statement = !std::mem::replace(&mut self.has_graph_statement, true);
        // A keyword is a station's id where a shape or an arrow follows, as in `class[Classify]`.
        let is_node = lookahead.remaining.starts_with(['[', '(', '{', '&', '@', ':'])
            || link::is_link_start(lookahead);
        let is_header = ["graph", "flowchart", "flowchart-elk"].iter().any(|header| {
            word == *header
                || (word.eq_ignore_ascii_case(header) && !lookahead.is_at_statement_end())
        });
        let statement_start = std::mem::replace(&mut self.cursor, lookahead);
        match word {
            "subgraph" => return self.parse_subgraph(statement_start),
            "accTitle" | "accDescr" if lookahead.remaining.starts_with([':', '{']) => {
                return self.skip_accessibility_text();
            }
            _ if is_header && !is_node => return self.parse_header(word, is_first_statement),
            "end" if !is_node => self.statements.push(Statement::End(word)),
            "direction" if !is_node && !lookahead.is_at_statement_end() => {
                let value = self.cursor.take_identifier();
                self.statements.push(Statement::Directive { key: word, value });
            }
            "classDef" | "class" | "style" | "linkStyle" | "click"
                if !is_node && !lookahead.is_at_statement_end() =>
            {
                self.skip_style_statement();
            }
            _ if is_first_statement && self.is_diagram_keyword(word) => {
                let hint = if word == "digraph" {
                    "for a workflow's graph, pass `--from nextflow` or `--from snakemake`"
                } else {
                    "a map is a Mermaid flowchart, which starts with `graph LR`"
                };
                return self.abort_parsing(ParseError::new(
                    word,
                    format!("`{word}` {UNSUPPORTED_TYPE_MESSAGE}"),
                    hint,
                ));
            }
            _ => {
                self.cursor = statement_start;
                return self.parse_chain();
            }
        }
        self.expect_statement_end(statement_start)
    }

    /// Discards the remaining input and all statements after an unrecoverable `error`.
    fn abort_parsing(&mut self, error: ParseError<'a>) -> Result<(), ParseError<'a>> {
        self.cursor.take(self.cursor.remaining.len());
        self.statements.clear();
        Err(error)
    }

    /// Rejects trailing text after the statement that begins at `start`.
    fn expect_statement_end(&mut self, mut start: Cursor<'a>) -> Result<(), ParseError<'a>> {
        self.cursor.skip_blanks();
        if self.cursor.is_at_statement_end() {
            return Ok(());
        }
        let (keyword, word) = (start.take_identifier(), self.cursor.peek_word());
        let hint = if KEYWORDS.contains(&keyword) {
            "start a new line, or a comment with `%%`".into()
        } else {
            suggest_correction(keyword, KEYWORDS).unwrap_or_else(|| {
                "an id cannot contain spaces: write `id[Two words]`, or `a --> b`".into()
            })
        };
        Err(ParseError::new(
            word,
            format!("expected the statement to end, found {}", quote_excerpt(word)),
            hint,
        ))
    }

    /// Parses a comment, a directive or Mermaid's `%%{init: …}%%`.
    fn parse_comment(&mut self) -> Result<(), ParseError<'a>> {
        if self.cursor.remaining.starts_with("%%{") {
            let open = self.cursor.take("%%{".len());
            let unclosed_error =
                || ParseError::new(open, "`%%{` is not closed", "end it with `}%%`");
            return self.cursor.take_until("}%%").map(drop).ok_or_else(unclosed_error);
        }
        let mut line = Cursor::new(&self.cursor.take_line()["%%".len()..]);
        let has_leading_space = line.peek().is_some_and(char::is_whitespace);
        line.skip_blanks();
        let marker = line.take_while(char::is_alphanumeric);
        line.skip_blanks();
        let key = line.take_while(|c| c.is_alphanumeric() || c == '_' || c == '-');
        line.skip_blanks();
        if has_leading_space {
            if marker.eq_ignore_ascii_case("metro") && line.consume(":") && is_known_key(key) {
                self.spaced_directive.get_or_insert(marker);
            }
        } else if !marker.eq_ignore_ascii_case("metro") {
            let has_key = line.consume(":") && is_known_key(key);
            if let Some(hint) = suggest_correction(marker, ["metro"]).filter(|_| has_key) {
                self.sink.add_warning(marker, "this line is parsed as a comment", hint);
            }
        } else if !key.is_empty() && line.consume(":") {
            let value = line.remaining.split(" %%").next().unwrap_or(line.remaining).trim();
            self.statements.push(Statement::Directive { key, value });
            self.has_directive = true;
        } else {
            let (message, hint) =
                ("the directive has no `:` after its key", "write `%%metro key: value`");
            if is_known_key(key) {
                return Err(ParseError::new(key, message, hint));
            }
            self.sink.add_warning(marker, message, hint);
        }
        Ok(())
    }

    /// Parses YAML between two `---` lines. Only `title` is used; other keys configure Mermaid.
    fn parse_front_matter(&mut self) -> Result<(), ParseError<'a>> {
        let open = self.cursor.take("---".len());
        let start = self.cursor;
        let content = loop {
            if self.cursor.remaining.is_empty() {
                let hint = "end it with a line of `---`";
                return Err(ParseError::new(open, "the front matter is not closed", hint));
            }
            self.cursor.take_while(|c| LINE_BREAKS.contains(&c));
            let content = self.cursor.slice_from(start);
            if self.cursor.take_line().trim() == "---" {
                break content;
            }
        };
        match read_scalar_entries(content) {
            Ok(entries) => {
                let title = normalise_text(entries.get("title").map_or("", String::as_str))
                    .map_err(|hint| ParseError::new(open, "the title is too long", hint))?;
                self.statements.extend((!title.is_empty()).then_some(Statement::Title(title)));
            }
            Err(error) => {
                let line = content.lines().nth(error.marker().line().saturating_sub(1));
                let message =
                    format!("the front matter is ignored: invalid YAML: {}", error.info());
                self.sink.add_warning(
                    line.unwrap_or(open),
                    message,
                    "quote a value that has a `:`",
                );
            }
        }
        Ok(())
    }

    /// Whether `word`, which starts the first statement, is the keyword of another diagram type.
    /// A flowchart starts with a header, a subgraph, an edge or a labelled node, and a metro map
    /// has a directive. The cursor is after `word`.
    fn is_diagram_keyword(&self, word: &str) -> bool {
        let mut lines = self.cursor.remaining.split(LINE_BREAKS).map(str::trim);
        let rest_of_line = lines.clone().next().unwrap_or_default();
        let is_flowchart = rest_of_line.starts_with(['[', '(', '{', '&', '@', '>', ';'])
            || [":::", "--", "->", "==", "-."].iter().any(|token| rest_of_line.contains(token))
            || link::is_link_start(self.cursor)
            || suggest_correction(word, KEYWORDS).is_some();
        let has_directive = self.has_directive || self.cursor.remaining.contains("%%metro");
        let has_body = lines.any(|line| !line.is_empty() && !line.starts_with("%%"));
        word == "digraph" && !link::is_link_start(self.cursor)
            || word.starts_with(char::is_alphabetic) && has_body && !is_flowchart && !has_directive
    }

    fn parse_header(
        &mut self,
        word: &'a str,
        is_first_statement: bool,
    ) -> Result<(), ParseError<'a>> {
        let name = self.cursor.take_while(|c| c.is_alphanumeric() || "<>^".contains(c));
        let flow = match name {
            "" | ">" => FlowDirection::Right,
            "<" => FlowDirection::Left,
            "v" | "BR" => FlowDirection::Down,
            "^" => FlowDirection::Up,
            _ => parse_keyword(name, FLOW_DIRECTIONS).map_err(|hint| {
                ParseError::new(name, format!("{} is not a direction", quote_excerpt(name)), hint)
            })?,
        };
        if is_first_statement {
            self.statements.push(Statement::Header(flow));
        } else {
            self.sink.add_warning(
                word,
                "this header is ignored",
                "a map has one header, before its stations",
            );
        }
        Ok(())
    }

    /// Skips `accTitle: text`, `accDescr: text` or `accDescr { text }`.
    fn skip_accessibility_text(&mut self) -> Result<(), ParseError<'a>> {
        let open = self.cursor.take(1);
        let text =
            if open == "{" { self.cursor.take_until("}") } else { Some(self.cursor.take_line()) };
        text.map(drop)
            .ok_or_else(|| ParseError::new(open, "the bracket `{` is not closed", "add a `}`"))
    }

    /// Skips a Mermaid styling statement, since the theme determines a map's appearance.
    fn skip_style_statement(&mut self) {
        let mut is_in_quotes = false;
        loop {
            self.cursor.take_while(|c| !"\";\n\r".contains(c));
            let mut lookahead = self.cursor;
            if lookahead.consume("\"") {
                is_in_quotes = !is_in_quotes;
            } else if lookahead.consume(";") {
                lookahead.skip_blanks();
                let mut property = lookahead;
                property.take_while(|c| c.is_ascii_lowercase() || c == '-');
                if !is_in_quotes && (!property.consume(":") || property.consume(":")) {
                    return;
                }
            } else {
                return;
            }
            self.cursor = lookahead;
        }
    }

    fn parse_subgraph(&mut self, start: Cursor<'a>) -> Result<(), ParseError<'a>> {
        let name_start = self.cursor;
        if self.cursor.consume("\"") {
            self.cursor.take_while(|c| !"\"\n\r".contains(c));
        }
        while !(self.cursor.is_at_statement_end()
            || self.cursor.remaining.starts_with('[')
            || self.cursor.remaining.starts_with(":::"))
        {
            self.cursor.take(self.cursor.peek().map_or(0, char::len_utf8));
        }
        let name = unquote(self.cursor.slice_from(name_start));
        let id = Some(name)
            .filter(|name| !name.is_empty() && Cursor::new(name).take_identifier() == *name);
        let shape =
            self.cursor.remaining.starts_with('[').then(|| node::parse_shape(&mut self.cursor));
        let title = shape.as_ref().and_then(|shape| shape.as_ref().ok()).map(|&(_, title)| title);
        // A malformed subgraph is still opened, so that its `end` causes no second error.
        let source = self.cursor.slice_from(start).trim_end();
        self.statements.push(Statement::Subgraph {
            source,
            id,
            title: title.or(Some(name).filter(|_| id.is_none())),
        });
        shape.transpose()?;
        node::skip_class_suffix(&mut self.cursor);
        self.subgraph_count += 1;
        if self.subgraph_count > limits::MAX_SECTIONS {
            return self.abort_parsing(ParseError::limit_exceeded(
                source,
                limits::MAX_SECTIONS,
                "subgraphs",
            ));
        }
        self.expect_statement_end(start)
    }

    fn parse_chain(&mut self) -> Result<(), ParseError<'a>> {
        let start = self.cursor;
        let (mut groups, mut links) = (vec![self.parse_node_group()?], Vec::new());
        loop {
            // An arrow may start the next line, unless it is a station such as `x---y`.
            let mut lookahead = self.cursor;
            lookahead.skip_whitespace();
            let is_on_next_line = self.cursor.is_at_statement_end();
            if !link::is_link_start(lookahead)
                || (is_on_next_line && lookahead.remaining.starts_with(char::is_alphanumeric))
            {
                break;
            }
            self.cursor = lookahead;
            let link = link::parse_link(&mut self.cursor)?;
            self.advance_to_target(link)?;
            links.push(link);
            groups.push(self.parse_node_group()?);
        }
        let source = self.cursor.slice_from(start).trim_end();
        self.expect_statement_end(start)?;
        self.statements.push(Statement::Chain { source, groups, links });
        Ok(())
    }

    /// Advances to the target of `link`. Mermaid allows a line break after an arrow without text.
    fn advance_to_target(&mut self, link: Link<'a>) -> Result<(), ParseError<'a>> {
        self.cursor.skip_blanks();
        let mut lookahead = self.cursor;
        if !self.has_directive && !link.source.ends_with('|') {
            lookahead.skip_whitespace();
        }
        let is_keyword = self.cursor.is_at_statement_end()
            && matches!({ lookahead }.take_identifier(), "end" | "subgraph");
        if lookahead.is_at_statement_end() || is_keyword {
            let hint = "add the target station, as in `a -->|line| b`";
            return Err(ParseError::new(link.source, "the edge has no target", hint));
        }
        self.cursor = lookahead;
        Ok(())
    }

    /// Parses nodes joined by `&`.
    fn parse_node_group(&mut self) -> Result<Vec<Node<'a>>, ParseError<'a>> {
        let mut nodes = Vec::new();
        loop {
            let node = node::parse_node(&mut self.cursor)?;
            let id = node.id;
            nodes.push(node);
            self.node_reference_count += 1;
            if self.node_reference_count > limits::MAX_NODE_REFERENCES {
                self.abort_parsing(ParseError::limit_exceeded(
                    id,
                    limits::MAX_NODE_REFERENCES,
                    "node references",
                ))?;
            }
            self.cursor.skip_blanks();
            if !self.cursor.consume("&") {
                return Ok(nodes);
            }
            self.cursor.skip_blanks();
        }
    }
}
