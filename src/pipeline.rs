//! The pipeline for a map: parse, lay out, render and validate.

use std::collections::BTreeSet;

use railcheck_layout::{
    Decision, Diagnostic, Layout, LayoutError, Map, PageOptions, ParseResult, apply_theme_files,
    import_workflow, lay_out_graph_observed, lay_out_page, parse,
};
use railcheck_oracle::diagram::text::{FontFile, is_drawable};
use railcheck_oracle::diagram::{Diagram, Geometry, Severity};
use railcheck_oracle::import::json::write_layout;
use railcheck_oracle::import::svg::{SvgError, read_trusted_svg};
use railcheck_oracle::kurbo::Rect;
use railcheck_oracle::{CheckResult, GuardError, Layer, Need, Oracle, Violation};
use railcheck_render::{Logo, RenderInput};

use crate::source::replace_control_chars;
use crate::{DefaultHost, Error, Format, Host, Settings, Source};

/// A map with its layout.
#[derive(Debug)]
pub struct Drawing {
    /// The parsed map, with the settings applied.
    pub map: Map,
    /// The geometry of the graph and the page.
    pub layout: Layout,
    /// The layout converted to the input of the rules.
    pub diagram: Diagram,
    /// The non-fatal diagnostics about the source.
    pub warnings: Vec<Diagnostic>,
    /// The layout decisions that the engine recorded.
    pub decisions: Vec<Decision>,
    /// The failures of pinned guards.
    pub pin_hits: Vec<GuardError>,
    /// The fonts that a PNG uses for characters that no bundled font has. Initially empty.
    pub fallback_fonts: Vec<FontFile>,
    logo: Option<Logo>,
    settings: Settings,
}

/// Parses `source` and applies `settings`. Returns the map and its warnings.
///
/// # Errors
/// If `source` has errors, or `settings` refers to a line that the map does not define.
pub fn parse_map(source: &Source, settings: &Settings) -> Result<(Map, Vec<Diagnostic>), Error> {
    let (map, mut diagnostics) = if settings.workflow_manager.is_some() {
        match import_workflow(&source.text, settings.workflow_manager, None) {
            Ok(imported) => (Some(imported.into_map()), Vec::new()),
            Err(diagnostics) => (None, diagnostics),
        }
    } else {
        let ParseResult { map, diagnostics } = parse(&source.text);
        (map, diagnostics)
    };
    let mut map = map.ok_or_else(|| Error::Input(source.format_diagnostics(&diagnostics)))?;
    settings.apply_to_map(&mut map).map_err(|reason| Error::from_path(&source.path, reason))?;
    if settings.no_edits {
        let span = std::mem::take(&mut map.edits).span;
        diagnostics.retain(|warning| warning.span != span);
    }
    // A flag that removes the legend does not make the source's directives redundant.
    if !settings.overrides_directive("legend") {
        diagnostics.extend(map.diagnose_unused_options());
    }
    Ok((map, diagnostics))
}

/// Calls [`draw_map_with`] on the [`DefaultHost`].
///
/// # Errors
/// As [`draw_map_with`].
pub fn draw_map(source: &Source, settings: &Settings) -> Result<Drawing, Error> {
    draw_map_with(&DefaultHost, source, settings)
}

/// Parses and lays out a map, running the guards of every phase.
///
/// # Errors
/// As [`parse_map`], or if layout directives conflict, a size limit is exceeded or a guard fails.
pub fn draw_map_with(
    host: &impl Host,
    source: &Source,
    settings: &Settings,
) -> Result<Drawing, Error> {
    let (mut map, mut warnings) = host.run_step("parse", || parse_map(source, settings))?;
    let is_theme_trusted = settings.trust_theme_path && settings.overrides_directive("theme");
    let theme_warnings = apply_theme_files(
        &mut map.options,
        &|name| host.read_theme(name, (!is_theme_trusted).then_some(source.path.as_path())),
        &|key| map.option_spans.contains_key(key) || settings.overrides_directive(key),
    );
    warnings.extend(
        theme_warnings
            .map_err(|reason| Error::from_path(&source.path, replace_control_chars(&reason)))?,
    );
    let graph = match lay_out_graph_observed(&map, &|phase_id| host.record_phase_end(phase_id)) {
        Ok(graph) => graph,
        Err(LayoutError::Guard(error)) => return Err(error.into()),
        Err(LayoutError::TooLarge(diagnostic)) => {
            return Err(Error::Input(source.format_diagnostic(&diagnostic)));
        }
    };
    warnings.extend(graph.diagnostics);
    if warnings.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(Error::Input(source.format_diagnostics(&warnings)));
    }
    let logo = map.options.logo.as_ref().and_then(|names| {
        let is_trusted = settings.trust_logo_path && settings.overrides_directive("logo");
        let map_path = (!is_trusted).then_some(source.path.as_path());
        let to_warning = |error| Diagnostic::warning(names.span, format!("{error}; logo omitted"));
        let logo = Logo::load(&names.value, |name| host.read_logo(name, map_path));
        logo.map_err(|error| warnings.push(to_warning(error))).ok()
    });
    let page_options =
        PageOptions { bare: settings.bare, logo_aspect: logo.as_ref().map(Logo::aspect_ratio) };
    let layout =
        host.run_step("furniture", || lay_out_page(&map, &graph.geometry, page_options))?;
    let diagram = host.run_step("diagram", || layout.to_diagram(&map));
    let (decisions, pin_hits, settings) = (graph.decisions, graph.pin_hits, settings.clone());
    Ok(Drawing {
        map,
        layout,
        diagram,
        warnings,
        decisions,
        pin_hits,
        fallback_fonts: Vec::new(),
        logo,
        settings,
    })
}

impl Drawing {
    fn as_render_input(&self) -> RenderInput<'_> {
        RenderInput { map: &self.map, layout: &self.layout, logo: self.logo.as_ref() }
    }

    /// Renders the SVG document.
    #[must_use]
    pub fn to_svg(&self) -> String {
        self.as_render_input().to_svg(&self.settings.svg)
    }

    /// Renders the content of an output file in `format`.
    ///
    /// # Errors
    /// If a PNG would exceed the pixel limit.
    pub fn export(&self, format: Format) -> Result<Vec<u8>, Error> {
        let (input, options) = (self.as_render_input(), &self.settings.svg);
        Ok(match format {
            Format::Svg => self.to_svg().into(),
            Format::Png => {
                input.to_png(options, self.settings.raster_size(), &self.fallback_fonts)?
            }
            Format::Html => input.to_html(options).into(),
            Format::Json => write_layout(&self.diagram).into(),
        })
    }

    /// Returns the characters that have no glyph in any bundled or fallback font, which a PNG cannot show.
    #[must_use]
    pub fn find_missing_glyphs(&self) -> BTreeSet<char> {
        let texts = self.diagram.scene.items.iter().filter_map(|item| match &item.geometry {
            Geometry::Text(text_run) => Some(text_run.text.chars()),
            _ => None,
        });
        let has_fallback =
            |character| self.fallback_fonts.iter().any(|font| font.has_glyph(character));
        texts
            .flatten()
            .filter(|&character| !is_drawable(character) && !has_fallback(character))
            .collect()
    }

    /// Returns the violations of all four layers, with the default rules. `svg` is this drawing's SVG.
    #[must_use]
    pub fn validate(&self, svg: &str) -> Vec<Violation> {
        self.run_rules(&DefaultHost, &Oracle::new(), Some(svg)).violations
    }

    /// Runs the rules of `oracle` on the layout and on `svg`, if given. The failure of a pinned
    /// guard is reported as a warning.
    #[must_use]
    pub fn run_rules(&self, host: &impl Host, oracle: &Oracle, svg: Option<&str>) -> CheckResult {
        // A rule that also applies to the SVG runs only there, to avoid duplicate violations.
        let layout_oracle = oracle.clone().retain(|rule| {
            svg.is_none() || rule.layer().checks_layout() || !rule.layers.contains(&Layer::Render)
        });
        let check_layout = || {
            host.run_step("check layout", || layout_oracle.run(Layer::PLAN, &self.diagram, None))
        };
        let (svg_result, mut result) = match svg {
            Some(svg) => host.join_tasks(|| self.check_svg(host, oracle, svg), check_layout),
            None => (CheckResult::default(), check_layout()),
        };
        let to_warning =
            |error: &GuardError| Violation { severity: Severity::Warning, ..error.clone().into() };
        result.violations.splice(..0, self.pin_hits.iter().map(to_warning));
        result.merge(svg_result);
        result
    }

    fn check_svg(&self, host: &impl Host, oracle: &Oracle, svg: &str) -> CheckResult {
        let rendered = match host.run_step("read svg", || read_trusted_svg(svg)) {
            Ok(rendered) => rendered,
            Err(error) => {
                let violations = vec![convert_svg_error(&error)];
                return CheckResult { violations, ..CheckResult::default() };
            }
        };
        // The metro rules and the others share few analyses and take about the same time.
        let run_partition = |step_name, is_metro: bool| {
            let oracle =
                oracle.clone().retain(|rule| rule.needs.contains(&Need::Metro) == is_metro);
            host.run_step(step_name, || {
                oracle.run(&[Layer::Render], &rendered, Some(&self.diagram))
            })
        };
        let (mut result, metro_result) = host.join_tasks(
            || run_partition("check scene", false),
            || run_partition("check lines", true),
        );
        result.merge(metro_result);
        result
    }
}

fn convert_svg_error(error: &SvgError) -> Violation {
    Violation {
        rule: "unreadable-svg",
        layer: Layer::Render,
        severity: Severity::Error,
        message: format!("cannot parse the rendered SVG: {error}"),
        elements: Vec::new(),
        bbox: Rect::ZERO,
        amount: None,
        source_line: None,
        occurrences: Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw_text(text: &str) -> Drawing {
        draw_map(&Source { path: "a.mmd".into(), text: text.into() }, &Settings::default()).unwrap()
    }

    #[test]
    fn pinned_guard_failure_is_reported_as_a_warning() {
        let mut drawing = draw_text("a --> b");
        assert_eq!(drawing.validate(&drawing.to_svg()), []);
        drawing.pin_hits.push(GuardError { phase: "grid", guard: "injected", detail: "x".into() });
        let violations = drawing.validate(&drawing.to_svg());
        let actual: Vec<_> =
            violations.iter().map(|violation| (violation.rule, violation.severity)).collect();
        assert_eq!(actual, [("injected", Severity::Warning)]);
    }

    #[test]
    fn default_host_does_not_read_logo_files() {
        let logo_path = "examples/topologies/logo.svg";
        assert!(std::path::Path::new(logo_path).is_file());
        let drawing = draw_text(&format!("%%metro logo: {logo_path}\na --> b"));
        assert!(!drawing.to_svg().contains("<image"));
        assert!(drawing.warnings.iter().any(|warning| warning.message.contains("was not found")));
    }
}
