//! Sets a map's options by name, for both directives and flags.

use itertools::Itertools;
use railcheck_diagram::suggest::suggest_correction;

use super::model::Map;
use super::options::{
    Alignment, DiamondStyle, LegendAnchor, LegendLayout, LegendPosition, LineOrder, Mode, Options,
    RowAlign, Spread, ThemeFamily,
};
use super::span::{Span, Spanned};
use super::value::{
    SIDES, normalise_text, parse_bool, parse_integer, parse_keyword, parse_number, split_list,
    unquote,
};
use crate::limits;

/// The minimum of `x_spacing` and `y_spacing`, in px.
const MIN_PITCH: f64 = 0.1;
/// The maximum of `track_gap`, in px.
const MAX_TRACK_GAP: f64 = 3.0;
/// The maximum magnitude of `label_angle`, in degrees.
const MAX_LABEL_ANGLE: f64 = 360.0;

const THEMES: &[(&str, (ThemeFamily, Option<Mode>))] = &[
    ("nfcore", (ThemeFamily::Nfcore, None)),
    ("nfcore-dark", (ThemeFamily::Nfcore, Some(Mode::Dark))),
    ("nfcore-light", (ThemeFamily::Nfcore, Some(Mode::Light))),
    ("seqera", (ThemeFamily::Seqera, None)),
    ("seqera-dark", (ThemeFamily::Seqera, Some(Mode::Dark))),
    ("seqera-light", (ThemeFamily::Seqera, Some(Mode::Light))),
    ("light", (ThemeFamily::Light, None)),
    ("dark", (ThemeFamily::Nfcore, None)),
    ("default", (ThemeFamily::Nfcore, None)),
    ("transparent", (ThemeFamily::Light, None)),
];
/// The themes of nf-metro that have no equivalent here.
const UNSUPPORTED_THEMES: [&str; 5] =
    ["london-tube", "nyc-subway", "paris-metro", "tokyo-metro", "washington-metro"];
const LEGEND_LAYOUTS: &[(&str, LegendLayout)] =
    &[("vertical", LegendLayout::Vertical), ("horizontal", LegendLayout::Horizontal)];
/// The first three also apply to text.
pub(crate) const ALIGNMENTS: &[(&str, Alignment)] = &[
    ("left", Alignment::Left),
    ("center", Alignment::Center),
    ("right", Alignment::Right),
    ("between", Alignment::Between),
    ("evenly", Alignment::Evenly),
];
const MODES: &[(&str, Mode)] = &[("light", Mode::Light), ("dark", Mode::Dark)];
pub(crate) const SPREADS: &[(&str, Spread)] =
    &[("bundle", Spread::Bundle), ("centered", Spread::Centered), ("rails", Spread::Rails)];
const LINE_ORDERS: &[(&str, LineOrder)] =
    &[("definition", LineOrder::Definition), ("span", LineOrder::Span)];
const DIAMOND_STYLES: &[(&str, DiamondStyle)] =
    &[("straight", DiamondStyle::Straight), ("symmetric", DiamondStyle::Symmetric)];
const ROW_ALIGNMENTS: &[(&str, RowAlign)] =
    &[("content", RowAlign::Content), ("top", RowAlign::Top)];
const LEGEND_ANCHORS: &[(&str, LegendAnchor)] = &[
    ("tl", LegendAnchor::TopLeft),
    ("tr", LegendAnchor::TopRight),
    ("bl", LegendAnchor::BottomLeft),
    ("br", LegendAnchor::BottomRight),
    ("bottom", LegendAnchor::Bottom),
    ("right", LegendAnchor::Right),
];

impl Options {
    /// The keys that [`Options::set`] accepts.
    #[rustfmt::skip]
    pub const KEYS: &[&str] = &[
        "title", "caption", "style", "theme", "mode", "logo", "logo_scale", "legend",
        "legend_min_height", "legend_logo_gap", "fold_threshold", "x_spacing", "y_spacing",
        "section_x_gap", "section_y_gap", "track_gap", "line_spread", "line_order", "diamond_style",
        "row_align", "center_ports", "compact_offsets", "label_angle", "font_scale", "stroke_scale",
        "width", "height", "animate", "directional", "manifest", "strict", "permissive",
        "auto_process", "process_scope", "section_x_padding", "section_y_padding", "label_offset",
        "diagonal_run", "curve_radius_ratio", "legend_layout", "legend_width", "legend_height",
        "legend_align", "legend_logo", "logo_position",
    ];

    /// Sets the option that the directive `%%metro key: value` sets.
    ///
    /// ```
    /// let mut options = railcheck_layout::map::Options::default();
    /// options.set("x_spacing", "80")?;
    /// assert_eq!(options.x_spacing, Some(80.0));
    /// assert_eq!(options.set("mode", "drak").unwrap_err(), "did you mean `dark`?");
    /// # Ok::<(), String>(())
    /// ```
    ///
    /// # Errors
    /// If `key` is unknown, or `value` is invalid or out of range. The message states what was
    /// expected.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let value = value.trim();
        let parse_text =
            || normalise_text(value).map(|text| Some(text).filter(|text| !text.is_empty()));
        let unquoted = unquote(value);
        let parse_length = |min| parse_number(unquoted, min..=limits::MAX_SPACING).map(Some);
        let parse_scale =
            || parse_number(unquoted, 1.0 / limits::MAX_SCALE..=limits::MAX_SCALE).map(Some);
        let parse_canvas_size = || parse_integer(unquoted, 1..=limits::MAX_CANVAS_SIZE).map(Some);
        match key {
            "title" => self.title = parse_text()?,
            "caption" => self.caption = parse_text()?,
            "style" | "theme" => {
                (self.theme_family, self.theme_mode) = Default::default();
                self.theme_files.clear();
                unquoted.split(',').try_for_each(|name| self.push_theme(name.trim()))?;
            }
            "mode" => self.mode = Some(parse_keyword(unquoted, MODES)?),
            "logo" => self.logo = parse_logo(value)?,
            "logo_scale" => self.logo_scale = parse_scale()?,
            "legend" => self.legend = parse_legend(unquoted)?,
            "legend_min_height" => self.legend_min_height = parse_length(0.0)?,
            "legend_logo_gap" => self.legend_logo_gap = parse_length(0.0)?,
            "legend_layout" => self.legend_layout = Some(parse_keyword(unquoted, LEGEND_LAYOUTS)?),
            "legend_width" => self.legend_width = parse_length(0.0)?,
            "legend_height" => self.legend_height = parse_length(0.0)?,
            "legend_align" => self.legend_align = parse_keyword(unquoted, ALIGNMENTS)?,
            "legend_logo" => self.legend_logo = Some(parse_keyword(unquoted, SIDES)?),
            "logo_position" => {
                self.is_logo_beside_title =
                    parse_keyword(unquoted, &[("legend", false), ("title", true)])?;
            }
            "section_x_padding" => self.section_x_padding = parse_length(0.0)?,
            "section_y_padding" => self.section_y_padding = parse_length(0.0)?,
            "label_offset" => self.label_offset = parse_length(0.0)?,
            "diagonal_run" => self.diagonal_run = parse_length(0.0)?,
            "curve_radius_ratio" => {
                self.curve_radius_ratio = Some(parse_number(unquoted, 1.0..=limits::MAX_SCALE)?);
            }
            "fold_threshold" => {
                self.fold_threshold =
                    Some(parse_integer(unquoted, 1..=limits::MAX_FOLD_THRESHOLD)?);
            }
            "x_spacing" => self.x_spacing = parse_length(MIN_PITCH)?,
            "y_spacing" => self.y_spacing = parse_length(MIN_PITCH)?,
            "section_x_gap" => self.section_x_gap = parse_length(0.0)?,
            "section_y_gap" => self.section_y_gap = parse_length(0.0)?,
            "track_gap" => self.track_gap = Some(parse_number(unquoted, 0.0..=MAX_TRACK_GAP)?),
            "line_spread" => self.spread = parse_keyword(unquoted, SPREADS)?,
            "line_order" => self.line_order = parse_keyword(unquoted, LINE_ORDERS)?,
            "diamond_style" => self.diamond_style = parse_keyword(unquoted, DIAMOND_STYLES)?,
            "row_align" => self.row_align = parse_keyword(unquoted, ROW_ALIGNMENTS)?,
            "center_ports" => self.center_ports = parse_bool(unquoted)?,
            "compact_offsets" => self.compact_offsets = parse_bool(unquoted)?,
            "label_angle" => {
                self.label_angle =
                    Some(parse_number(unquoted, -MAX_LABEL_ANGLE..=MAX_LABEL_ANGLE)?);
            }
            "font_scale" => self.font_scale = parse_scale()?,
            "stroke_scale" => self.stroke_scale = parse_scale()?,
            "width" => self.width = parse_canvas_size()?,
            "height" => self.height = parse_canvas_size()?,
            "animate" => self.animate = parse_bool(unquoted)?,
            "directional" => self.directional = parse_bool(unquoted)?,
            "manifest" => self.no_manifest = !parse_bool(unquoted)?,
            "strict" => self.strict = parse_bool(unquoted)?,
            "permissive" => self.permissive = parse_bool(unquoted)?,
            "auto_process" => self.auto_process = parse_bool(unquoted)?,
            "process_scope" => self.process_scope = parse_text()?,
            _ => {
                let hint = suggest_correction(key, Self::KEYS.iter().copied()).unwrap_or_default();
                return Err(format!("there is no option `{key}`. {hint}").trim_end().into());
            }
        }
        Ok(())
    }

    /// Stacks a theme file or a built-in theme. The latter sets every value, so it replaces the stack.
    pub(crate) fn push_theme(&mut self, name: &str) -> Result<(), String> {
        if is_unsupported_theme(name) {
            return Err(format!("the theme `{name}` is not supported"));
        }
        if is_theme_file(name) {
            self.theme_files.push(name.into());
        } else {
            (self.theme_family, self.theme_mode) = parse_keyword(name, THEMES)?;
            self.theme_files.clear();
        }
        Ok(())
    }

    /// The theme's name, as a value of `style`.
    #[must_use]
    pub fn theme(&self) -> &'static str {
        let entry = THEMES.iter().find(|(_, theme)| *theme == (self.theme_family, self.theme_mode));
        entry.map_or("light", |&(name, _)| name)
    }
}

impl Map {
    /// Marks the lines in the comma-separated list `ids` as inactive, and all others as active.
    ///
    /// # Errors
    /// If an id in `ids` is not a line of the map.
    pub fn set_inactive(&mut self, ids: &str) -> Result<(), String> {
        let line_ids = self.lines.iter().map(|line| line.id.as_str());
        if let Some(id) = split_list(ids).find(|id| !line_ids.clone().contains(id)) {
            let hint = suggest_correction(id, line_ids)
                .map(|hint| format!("; {hint}"))
                .unwrap_or_default();
            return Err(format!("the map has no line `{id}`{hint}"));
        }
        for line in &mut self.lines {
            line.inactive = split_list(ids).contains(&line.id.as_str());
        }
        Ok(())
    }
}

pub(crate) fn is_unsupported_theme(name: &str) -> bool {
    UNSUPPORTED_THEMES.iter().any(|theme| theme.eq_ignore_ascii_case(name))
}

pub(crate) fn is_theme_file(name: &str) -> bool {
    matches!(name.to_ascii_lowercase().rsplit_once('.'), Some((_, "yaml" | "yml")))
}

fn parse_logo(value: &str) -> Result<Option<Spanned<Vec<String>>>, String> {
    let paths: Vec<_> = value.split('|').map(|path| unquote(path).to_owned()).collect();
    if value.is_empty() {
        Ok(None)
    } else if paths.len() > 2 || paths.iter().any(String::is_empty) {
        Err("expected `PATH` or `LIGHT_PATH | DARK_PATH`".into())
    } else {
        Ok(Some(Spanned { value: paths, span: Span::default() }))
    }
}

pub(crate) fn parse_legend(value: &str) -> Result<LegendPosition, String> {
    let parse_offset = |text: &str| {
        let (x, y) = text.split_once(',').ok_or("expected `canvas` or `DX,DY` after the `|`")?;
        let max_offset = f64::from(limits::MAX_CANVAS_SIZE);
        Ok::<_, String>((
            parse_number(x, -max_offset..=max_offset)?,
            parse_number(y, -max_offset..=max_offset)?,
        ))
    };
    let (key, modifier) = value.split_once('|').unwrap_or((value, ""));
    let (key, modifier) = (key.trim(), modifier.trim());
    if key.eq_ignore_ascii_case("none") {
        return Ok(LegendPosition::None);
    }
    if key.contains(',') && modifier.is_empty() {
        return parse_offset(key).map(|(x, y)| LegendPosition::At(x, y));
    }
    let anchor = parse_keyword(key, LEGEND_ANCHORS)
        .map_err(|hint| format!("{hint} (or `none`, or `X,Y`)"))?;
    Ok(match (anchor, modifier) {
        (LegendAnchor::Bottom, "") => LegendPosition::Bottom,
        (anchor, "") => LegendPosition::Content(anchor),
        (anchor, _) if modifier.eq_ignore_ascii_case("canvas") => LegendPosition::Canvas(anchor),
        (anchor, _) => parse_offset(modifier).map(|(x, y)| LegendPosition::Offset(anchor, x, y))?,
    })
}
