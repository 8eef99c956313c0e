//! Applies YAML theme files to a map's options. The field names are those of nf-metro's themes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;
use railcheck_diagram::suggest::suggest_correction;

use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::map::setters::{is_theme_file, is_unsupported_theme};
use crate::map::value::{parse_bool, parse_color, parse_number};
use crate::map::{ColorRole, Options, Span, ThemeOverrides};
use crate::parse::yaml::{Leaf, visit_leaves};

const COLOR_FIELDS: [(&str, ColorRole); 9] = [
    ("background_fill", ColorRole::Background),
    ("title_color", ColorRole::Title),
    ("label_color", ColorRole::Label),
    ("section_fill", ColorRole::SectionFill),
    ("section_stroke", ColorRole::SectionOutline),
    ("section_label_color", ColorRole::SectionLabel),
    ("section_badge_fill", ColorRole::Badge),
    ("legend_fill", ColorRole::LegendFill),
    ("legend_text_color", ColorRole::LegendText),
];
/// The options that the `layout` mapping may set.
#[rustfmt::skip]
const LAYOUT_KEYS: &[&str] = &[
    "x_spacing", "y_spacing", "section_x_gap", "section_y_gap", "section_x_padding",
    "section_y_padding", "track_gap", "diamond_style", "line_order", "row_align", "center_ports",
    "compact_offsets", "label_angle", "label_offset", "diagonal_run", "curve_radius_ratio",
    "font_scale", "stroke_scale", "logo_scale", "legend_min_height", "legend_logo_gap", "directional",
];
/// The maximum of a font size, a line width or a corner radius, in px.
const MAX_LENGTH_PX: f64 = 100.0;

/// Reads `options.theme_files` with `read_file`, and applies them in order. A `layout` value is
/// skipped if `is_option_set` accepts its key. Returns a warning for each file with ignored fields.
///
/// # Errors
/// If a file is unreadable or has an invalid value. The message names the file and the line.
pub fn apply_theme_files(
    options: &mut Options,
    read_file: &dyn Fn(&str) -> Result<String, String>,
    is_option_set: &dyn Fn(&str) -> bool,
) -> Result<Vec<Diagnostic>, String> {
    let names = std::mem::take(&mut options.theme_files);
    let mut loader =
        ThemeLoader { options, read_file, is_option_set, file_count: 0, warnings: Vec::new() };
    names.iter().try_for_each(|name| loader.apply_file(name))?;
    Ok(loader.warnings)
}

struct ThemeLoader<'a> {
    options: &'a mut Options,
    read_file: &'a dyn Fn(&str) -> Result<String, String>,
    is_option_set: &'a dyn Fn(&str) -> bool,
    file_count: usize,
    warnings: Vec<Diagnostic>,
}

impl ThemeLoader<'_> {
    /// The recursion depth is at most `MAX_THEME_FILE_COUNT`.
    fn apply_file(&mut self, name: &str) -> Result<(), String> {
        self.file_count += 1;
        if self.file_count > limits::MAX_THEME_FILE_COUNT {
            let limit = limits::MAX_THEME_FILE_COUNT;
            return Err(format!(
                "theme `{name}` extends itself, or the stack exceeds {limit} files"
            ));
        }
        let text = (self.read_file)(name)
            .map_err(|reason| format!("cannot read theme `{name}`: {reason}"))?;
        let mut leaves = Vec::new();
        visit_leaves(text.trim_start_matches('\u{feff}'), |leaf| leaves.push(leaf))
            .map_err(|error| format!("theme `{name}` is not valid YAML: {error}"))?;
        // Parents apply first, and the values of one mode after those of both.
        leaves.sort_by_key(|leaf| (leaf.path != ["extends"], leaf.path.len()));
        let (mut ignored_fields, mut palettes) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
        for Leaf { path, value, line } in leaves {
            let field = path.join(".");
            let locate =
                |reason: String| format!("theme `{name}`, line {line}, `{field}`: {reason}");
            let value = value.ok_or_else(|| locate("YAML aliases are not supported".into()))?;
            let (modes, key) = match field.split_once('.') {
                Some(("light", key)) => (&[0][..], key),
                Some(("dark", key)) => (&[1][..], key),
                _ => (&[0, 1][..], field.as_str()),
            };
            match (field.as_str(), key) {
                ("", _) => return Err(format!("theme `{name}` is not a YAML mapping")),
                ("name", _) => {}
                ("extends", _) if is_theme_file(&value) => {
                    self.apply_file(&Path::new(name).with_file_name(&value).to_string_lossy())?;
                }
                ("extends", _) if is_unsupported_theme(&value) => {
                    ignored_fields.insert(format!("extends: {value}"));
                }
                ("extends", _) => {
                    self.options.push_theme(&value).map_err(locate)?;
                    self.options.theme_overrides = ThemeOverrides::default();
                }
                (_, "line_colors") => {
                    palettes
                        .entry(modes)
                        .or_default()
                        .push(parse_theme_color(&value).map_err(locate)?);
                }
                _ if self.set_field(key, modes, &value).map_err(locate)? => {}
                _ => drop(ignored_fields.insert(field)),
            }
        }
        // A palette for one mode also serves the other, unless that has its own.
        for (mode, line_colors) in self.options.theme_overrides.line_colors.iter_mut().enumerate() {
            let candidates = [&[mode][..], &[0, 1], &[1 - mode]];
            if let Some(palette) = candidates.into_iter().find_map(|modes| palettes.get(modes)) {
                line_colors.clone_from(palette);
            }
        }
        self.warnings.extend(diagnose_ignored_fields(name, &ignored_fields));
        Ok(())
    }

    /// Sets the field `key` for the mode indices `modes`. Returns whether it is supported.
    fn set_field(&mut self, key: &str, modes: &[usize], value: &str) -> Result<bool, String> {
        let overrides = &mut self.options.theme_overrides;
        if let Some(&(_, role)) = COLOR_FIELDS.iter().find(|(name, _)| *name == key) {
            let color = parse_theme_color(value)?;
            for &mode in modes {
                overrides.colors[mode].insert(role, color.clone());
            }
            return Ok(true);
        }
        let parse_length = |min| parse_number(value, min..=MAX_LENGTH_PX).map(Some);
        match key {
            _ if modes.len() == 1 => return Ok(false),
            "line_width" => overrides.line_width = parse_length(1.0)?,
            "title_font_size" => overrides.title_font_size = parse_length(1.0)?,
            "label_font_size" => overrides.label_font_size = parse_length(1.0)?,
            "section_label_font_size" => overrides.section_label_font_size = parse_length(1.0)?,
            "legend_font_size" => overrides.legend_font_size = parse_length(1.0)?,
            "section_corner_radius" => overrides.section_corner_radius = parse_length(0.0)?,
            "number_sections" => overrides.no_section_numbers = !parse_bool(value)?,
            _ => match key.strip_prefix("layout.").filter(|key| LAYOUT_KEYS.contains(key)) {
                Some(key) if (self.is_option_set)(key) => Options::default().set(key, value)?,
                Some(key) => self.options.set(key, value)?,
                None => return Ok(false),
            },
        }
        Ok(true)
    }
}

fn parse_theme_color(value: &str) -> Result<String, String> {
    match value {
        "none" => Ok("transparent".into()),
        "" | "~" => Err("expected a colour; quote one that starts with `#`".into()),
        _ => parse_color(value),
    }
}

fn diagnose_ignored_fields(name: &str, fields: &BTreeSet<String>) -> Option<Diagnostic> {
    let format_field = |field: &String| {
        let key = field.rsplit('.').next().unwrap_or(field);
        let candidates =
            COLOR_FIELDS.iter().map(|&(name, _)| name).chain(LAYOUT_KEYS.iter().copied());
        let hint = suggest_correction(key, candidates.filter(|&candidate| candidate != key));
        format!("`{field}`{}", hint.map(|hint| format!(" ({hint})")).unwrap_or_default())
    };
    let list = fields.iter().map(format_field).join(", ");
    let message = format!("theme `{name}` has unsupported fields, which are ignored: {list}");
    (!fields.is_empty()).then(|| Diagnostic::warning(Span::default(), message))
}
