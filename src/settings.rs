//! Rendering options, set by name from flags, `render-many` jobs and gallery lists.

use std::path::PathBuf;

use railcheck_layout::WorkflowManager;
use railcheck_layout::map::{Map, Options};
use railcheck_oracle::diagram::suggest::suggest_correction;
use railcheck_oracle::import::svg::RasterSize;
use railcheck_render::SvgOptions;

use crate::format::{Format, VIDEO_UNSUPPORTED_MESSAGE};

/// PNG pixels per SVG user unit.
const DEFAULT_RASTER_SCALE: f64 = 2.0;

#[rustfmt::skip]
const NON_DIRECTIVE_KEYS: &[&str] = &[
    "debug", "responsive", "embed_font", "text_to_paths", "svg_class_prefix", "no_self_color_scheme",
    "no_dark_mode_css", "no_chrome_css", "bare", "from_nextflow", "validate", "inactive_lines",
    "format", "scale", "raster_width", "fallback_font", "no_edits", "from",
];

/// Options for parsing, laying out and rendering a map. They override the map's directives.
#[derive(Debug, Clone, Default, PartialEq)]
#[expect(clippy::struct_excessive_bools, reason = "each is a command-line flag")]
pub struct Settings {
    /// The options of the SVG writer.
    pub svg: SvgOptions,
    /// Whether to omit the title and the margin.
    pub bare: bool,
    /// The workflow manager that wrote the source, or `None` if it is a map.
    pub workflow_manager: Option<WorkflowManager>,
    /// Whether to ignore the map's `edits` directive.
    pub no_edits: bool,
    /// Whether to run the layout and render oracles.
    pub validate: bool,
    /// The format of every output, regardless of its extension.
    pub format: Option<Format>,
    /// Whether a `logo` set in these settings may be outside the map's repository or directory.
    pub trust_logo_path: bool,
    /// The font file that the command line loads into [`Drawing::fallback_fonts`](crate::Drawing).
    pub fallback_font: Option<PathBuf>,
    /// Whether the same holds for the files of a `theme` set in these settings.
    pub trust_theme_path: bool,
    raster_scale: Option<f64>,
    raster_width: Option<u32>,
    inactive_lines: Option<String>,
    directives: Vec<(String, String)>,
}

impl Settings {
    /// Sets the option of the `railcheck render` flag named `key`, with `-` or `_` between words.
    /// The `value` of a boolean flag is `true` or `false`.
    ///
    /// # Errors
    /// If `key` is unknown, or `value` is malformed or out of range.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let key = key.replace('-', "_");
        let parse_bool = || value.parse().map_err(|_| "expected `true` or `false`");
        match key.as_str() {
            "debug" => self.svg.debug = parse_bool()?,
            "responsive" => self.svg.responsive = parse_bool()?,
            "embed_font" => self.svg.embed_font = parse_bool()?,
            "text_to_paths" => self.svg.text_to_paths = parse_bool()?,
            "svg_class_prefix" => self.svg.class_prefix = parse_class_prefix(value)?,
            "no_self_color_scheme" => self.svg.no_self_color_scheme = parse_bool()?,
            "no_dark_mode_css" => self.svg.no_dark_mode_css = parse_bool()?,
            "no_chrome_css" => self.svg.no_chrome_css = parse_bool()?,
            "bare" => self.bare = parse_bool()?,
            "from" => self.workflow_manager = Some(value.parse()?),
            "from_nextflow" if parse_bool()? => {
                self.workflow_manager = Some(WorkflowManager::Nextflow);
            }
            "from_nextflow" => {}
            "no_edits" => self.no_edits = parse_bool()?,
            "validate" => self.validate = parse_bool()?,
            "inactive_lines" => self.inactive_lines = Some(value.into()),
            "format" => self.format = Some(value.parse()?),
            "scale" => {
                let scale =
                    value.parse().ok().filter(|scale: &f64| scale.is_normal() && *scale > 0.0);
                self.raster_scale = Some(scale.ok_or("expected a positive number")?);
            }
            "raster_width" => {
                let width = value.parse().ok().filter(|&width| width > 0);
                self.raster_width = Some(width.ok_or("expected a positive integer")?);
            }
            "fallback_font" => self.fallback_font = Some(value.into()),
            "fps" | "duration" => return Err(VIDEO_UNSUPPORTED_MESSAGE.into()),
            _ if Options::KEYS.contains(&key.as_str()) => {
                Options::default().set(&key, value)?;
                self.directives.push((key, value.into()));
            }
            _ => {
                let valid_keys = NON_DIRECTIVE_KEYS.iter().chain(Options::KEYS).copied();
                let hint = suggest_correction(&key, valid_keys).map(|hint| format!("; {hint}"));
                return Err(format!("unknown option `{key}`{}", hint.unwrap_or_default()));
            }
        }
        Ok(())
    }

    /// Whether these settings override the directive named `key`.
    #[must_use]
    pub fn overrides_directive(&self, key: &str) -> bool {
        self.directives.iter().any(|(directive_key, _)| directive_key == key)
    }

    pub(crate) fn apply_to_map(&self, map: &mut Map) -> Result<(), String> {
        for (key, value) in &self.directives {
            map.options.set(key, value)?;
        }
        let Some(line_ids) = &self.inactive_lines else { return Ok(()) };
        map.set_inactive(line_ids).map_err(|reason| format!("--inactive-lines: {reason}"))
    }

    pub(crate) fn raster_size(&self) -> RasterSize {
        let scale = self.raster_scale.unwrap_or(DEFAULT_RASTER_SCALE);
        self.raster_width.map_or(RasterSize::Scale(scale), RasterSize::Width)
    }
}

fn parse_class_prefix(value: &str) -> Result<String, &'static str> {
    let is_identifier = value.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_')
        && !value.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    is_identifier
        .then(|| value.into())
        .ok_or("expected a letter or `_`, then letters, digits, `-` or `_`")
}
