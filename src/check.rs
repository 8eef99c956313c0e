//! Checks the text of one map, SVG or layout.

use std::path::Path;

use railcheck_layout::Diagnostic;
use railcheck_oracle::diagram::{Diagram, Severity};
use railcheck_oracle::import::json::read_layout;
use railcheck_oracle::import::svg::read_svg_with_options;
use railcheck_oracle::report::CheckedInput;
use railcheck_oracle::{CheckResult, Layer, Oracle, Violation};

use crate::checked_source::CheckedSource;
use crate::{Config, DefaultHost, Error, Host, InputGraph, Settings, Source, draw_map_with};

/// The word after `%%` that makes a Mermaid comment a directive.
const DIRECTIVE_PREFIX: &str = "metro";

/// The format of an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InputKind {
    /// Map source text, checked by all four layers.
    Map,
    /// Mermaid text without a `%%metro` directive. Only its syntax is checked, because its readers
    /// see Mermaid's layout and not a metro map.
    Flowchart,
    /// An SVG document, checked by the render oracle.
    Svg,
    /// Layout JSON in railcheck's format, or that of ELK, Graphviz, dagre or React Flow.
    Layout,
}

impl InputKind {
    /// Returns the kind for the extension of `path`.
    #[must_use]
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "mmd" => Some(Self::Map),
            "svg" | "svgz" => Some(Self::Svg),
            "json" => Some(Self::Layout),
            _ => None,
        }
    }

    /// Returns the kind for the extension of `source`, or else for its first non-blank character.
    /// Mermaid text is a map only if it has a `%%metro` directive.
    #[must_use]
    pub fn from_source(source: &Source) -> Self {
        let first_char = source.text_without_bom().trim_start().chars().next();
        let kind = Self::from_path(&source.path).unwrap_or(match first_char {
            Some('<') => Self::Svg,
            Some('{') => Self::Layout,
            _ => Self::Map,
        });
        // A misspelt directive counts too, so that it gets its warning.
        let is_directive = |comment: &str| {
            let prefix = comment.trim_start().get(..DIRECTIVE_PREFIX.len());
            prefix.is_some_and(|prefix| prefix.eq_ignore_ascii_case(DIRECTIVE_PREFIX))
        };
        let is_flowchart = kind == Self::Map && !source.text.split("%%").skip(1).any(is_directive);
        if is_flowchart { Self::Flowchart } else { kind }
    }
}

/// The inputs of a check, other than the diagram.
#[derive(Debug, Clone, Copy)]
pub struct CheckOptions<'a> {
    /// The rules, tolerances and limits.
    pub config: &'a Config,
    /// The graph that an SVG or a layout must draw. A map is its own graph.
    pub graph: Option<&'a InputGraph>,
}

impl CheckOptions<'_> {
    fn get_reference(&self) -> Option<&Diagram> {
        self.graph.map(|graph| &graph.diagram)
    }
}

/// Calls [`check_source_with`] on the [`DefaultHost`].
///
/// ```
/// use railcheck::oracle::Severity;
/// use railcheck::{Config, InputKind, Source, check_source};
///
/// let text = "rules.node-overlap = 'warning'".into();
/// let config = Config::parse(&Source { path: "railcheck.toml".into(), text })?;
/// let text = r#"{"format": "railcheck-layout", "version": 1, "nodes": [
///     {"id": "a", "box": [0, 0, 60, 30]}, {"id": "b", "box": [40, 10, 60, 30]}]}"#;
/// let source = Source { path: "graph.json".into(), text: text.into() };
/// let checked = check_source(&source, InputKind::Layout, &config)?.expect("it is a layout");
/// let violation = &checked.result.violations[0];
/// assert_eq!((violation.rule, violation.severity), ("node-overlap", Severity::Warning));
/// # Ok::<(), railcheck::Error>(())
/// ```
///
/// # Errors
/// As [`check_source_with`].
pub fn check_source(
    source: &Source,
    kind: InputKind,
    config: &Config,
) -> Result<Option<CheckedSource>, Error> {
    check_source_with(&DefaultHost, source, kind, &CheckOptions { config, graph: None })
}

/// Checks `source` with every layer that applies to `kind`. Returns `None` for JSON that is not a
/// layout.
///
/// # Errors
/// If `source` cannot be parsed as `kind`.
pub fn check_source_with(
    host: &impl Host,
    source: &Source,
    kind: InputKind,
    options: &CheckOptions,
) -> Result<Option<CheckedSource>, Error> {
    Ok(match kind {
        InputKind::Map => Some(check_map(host, source, options.config)?),
        InputKind::Flowchart => Some(check_flowchart(host, source)?),
        InputKind::Svg => {
            let diagram = read_svg_with_options(&source.text, &options.config.build_read_options());
            Some(check_svg(
                &source.text,
                diagram.map_err(|error| source.wrap_error(error))?,
                options,
            ))
        }
        InputKind::Layout => {
            let diagram = read_layout(&source.text).map_err(|error| source.wrap_error(error))?;
            diagram.map(|diagram| check_layout(diagram, options))
        }
    })
}

/// Checks `diagram`, which was read from `svg`.
pub(crate) fn check_svg(svg: &str, mut diagram: Diagram, options: &CheckOptions) -> CheckedSource {
    let has_supplied_edges =
        options.graph.is_some_and(|graph| graph.complete_metro_model(&mut diagram.model));
    let result = run_rules(options.config, &diagram, |oracle| {
        let mut result = oracle.run_on_svg(&diagram, options.get_reference());
        // The rule also fires on many of nf-metro's SVGs that have no other defect.
        let is_uncertain = |rule| has_supplied_edges && rule == "false-connection";
        for violation in result.iter_mut().filter(|violation| is_uncertain(violation.rule)) {
            violation.severity = Severity::Warning;
        }
        result
    });
    let (diagram, svg) = (Some((CheckedInput::Svg, diagram)), Some(svg.to_owned()));
    CheckedSource { result, diagram, svg, ..CheckedSource::default() }
}

fn check_layout(diagram: Diagram, options: &CheckOptions) -> CheckedSource {
    let layers = [Layer::Guard, Layer::Route, Layer::Layout, Layer::Render];
    let result = run_rules(options.config, &diagram, |oracle| {
        oracle.run(&layers, &diagram, options.get_reference())
    });
    let diagram = Some((CheckedInput::Layout, diagram));
    CheckedSource { result, diagram, ..CheckedSource::default() }
}

/// Calls `check` with the rules of `config`, and checks the metrics of `diagram` against its limits.
fn run_rules(
    config: &Config,
    diagram: &Diagram,
    check: impl FnOnce(&Oracle) -> CheckResult,
) -> CheckResult {
    config.run_check(Oracle::new(), |oracle| {
        let mut result = check(oracle);
        if let Some(limits_result) = config.check_limits(diagram) {
            result.merge(limits_result);
        }
        result
    })
}

fn check_map(host: &impl Host, source: &Source, config: &Config) -> Result<CheckedSource, Error> {
    let drawing = match draw_map_with(host, source, &Settings::default()) {
        Ok(drawing) => drawing,
        Err(error) => {
            let mut checked = CheckedSource::default();
            checked.result.violations.push(error.into_violation()?);
            return Ok(checked);
        }
    };
    let svg = drawing.to_svg();
    let mut result =
        run_rules(config, &drawing.diagram, |oracle| drawing.run_rules(host, oracle, Some(&svg)));
    result.violations.splice(..0, drawing.warnings.iter().map(convert_diagnostic));
    let warnings = source.format_diagnostics(&drawing.warnings);
    let diagram = Some((CheckedInput::Map, drawing.diagram));
    Ok(CheckedSource { result, warnings, diagram, svg: Some(svg) })
}

/// Runs no rule. The metro layout only provides the element counts, the metrics and the SVG.
fn check_flowchart(host: &impl Host, source: &Source) -> Result<CheckedSource, Error> {
    let (svg, diagram) = match draw_map_with(host, source, &Settings::default()) {
        Ok(drawing) => (Some(drawing.to_svg()), drawing.diagram),
        Err(Error::Guard(_)) => (None, Diagram::default()),
        Err(error) => return Err(error),
    };
    let diagram = Some((CheckedInput::Flowchart, diagram));
    Ok(CheckedSource { diagram, svg, ..CheckedSource::default() })
}

fn convert_diagnostic(Diagnostic { severity, message, hint, span, .. }: &Diagnostic) -> Violation {
    let message = hint.iter().fold(message.clone(), |message, hint| format!("{message}; {hint}"));
    Violation {
        severity: *severity,
        source_line: Some(span.line).filter(|&line| line > 0),
        ..Violation::new_error(Violation::MAP_SOURCE_RULE, Layer::Guard, message)
    }
}
