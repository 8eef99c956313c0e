//! The map-wide settings. A directive and a flag of the same name set the same field.

use std::collections::BTreeMap;

use railcheck_diagram::{FlowDirection, Side};

use super::span::Spanned;

/// Map-wide settings. `None` leaves the choice to the engine or the theme.
#[derive(Debug, Clone, Default, PartialEq)]
#[expect(clippy::struct_excessive_bools, reason = "each is a boolean option of the map language")]
pub struct Options {
    /// The title above the map.
    pub title: Option<String>,
    /// The caption below the map.
    pub caption: Option<String>,
    /// The theme's family.
    pub theme_family: ThemeFamily,
    /// The colour mode implied by the theme name, as in `nfcore-light`. It overrides `mode`.
    pub theme_mode: Option<Mode>,
    /// The theme files that are stacked on the family, in order, as the source or flag names them.
    pub theme_files: Vec<String>,
    /// The values of those files, once [`apply_theme_files`](crate::apply_theme_files) has run.
    pub theme_overrides: ThemeOverrides,
    /// The colour mode set by the `mode` option.
    pub mode: Option<Mode>,
    /// Paths or `data:` URIs of the logo: one, or light then dark.
    pub logo: Option<Spanned<Vec<String>>>,
    /// Scale factor of the logo.
    pub logo_scale: Option<f64>,
    /// The position of the legend.
    pub legend: LegendPosition,
    /// Minimum height of the legend's content, in px.
    pub legend_min_height: Option<f64>,
    /// Gap between the logo and the legend's rows, in px.
    pub legend_logo_gap: Option<f64>,
    /// The arrangement of the legend's entries.
    pub legend_layout: Option<LegendLayout>,
    /// Width of the legend's box, in px. It grows if no arrangement fits.
    pub legend_width: Option<f64>,
    /// Height of the legend's box, in px. It grows if no arrangement fits.
    pub legend_height: Option<f64>,
    /// The distribution of the legend's free width.
    pub legend_align: Alignment,
    /// The side of the legend's entries that the logo is on.
    pub legend_logo: Option<Side>,
    /// Whether the logo is beside the title even if there is a legend.
    pub is_logo_beside_title: bool,
    /// The direction in the map's header.
    pub flow: FlowDirection,
    /// Maximum number of station columns in a row of sections before it wraps.
    pub fold_threshold: Option<usize>,
    /// Minimum column pitch, in px.
    pub x_spacing: Option<f64>,
    /// Minimum track pitch, in px.
    pub y_spacing: Option<f64>,
    /// Minimum gap between columns of sections, in px.
    pub section_x_gap: Option<f64>,
    /// Minimum gap between rows of sections, in px.
    pub section_y_gap: Option<f64>,
    /// Minimum horizontal distance from a station's centre to its section's box, in px.
    pub section_x_padding: Option<f64>,
    /// Minimum vertical distance from a station's centre to its section's box, in px.
    pub section_y_padding: Option<f64>,
    /// Distance from a station's outermost lane to its label, in px.
    pub label_offset: Option<f64>,
    /// Minimum length of a track change along the flow, in px.
    pub diagonal_run: Option<f64>,
    /// The radius of a bundle's innermost corner, in stroke widths.
    pub curve_radius_ratio: Option<f64>,
    /// Gap between the strokes of a bundle, in px.
    pub track_gap: Option<f64>,
    /// The distribution of lines over tracks.
    pub spread: Spread,
    /// The tie-breaker for lane order.
    pub line_order: LineOrder,
    /// The layout of branches that fork and merge again.
    pub diamond_style: DiamondStyle,
    /// The vertical alignment of the sections in a row.
    pub row_align: RowAlign,
    /// Whether ports are centred on the sides of their sections.
    pub center_ports: bool,
    /// Whether a station allocates lanes only to the lines that pass through it.
    pub compact_offsets: bool,
    /// Rotation of labels in horizontal sections, in degrees.
    pub label_angle: Option<f64>,
    /// Scale of text.
    pub font_scale: Option<f64>,
    /// Scale of strokes and markers.
    pub stroke_scale: Option<f64>,
    /// Width of the image, in px.
    pub width: Option<u32>,
    /// Height of the image, in px.
    pub height: Option<u32>,
    /// Whether animated markers move along the lines.
    pub animate: bool,
    /// Whether chevrons show the direction of each line.
    pub directional: bool,
    /// Whether the manifest is omitted.
    pub no_manifest: bool,
    /// Whether warning-level violations fail the run.
    pub strict: bool,
    /// Whether a violated routing invariant is downgraded to a warning.
    pub permissive: bool,
    /// Whether a station with no `process` matches processes by its id.
    pub auto_process: bool,
    /// The prefix under which `process` values are literal names.
    pub process_scope: Option<String>,
}

/// The values that theme files set. Lengths are in px, before scaling.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ThemeOverrides {
    /// Valid CSS colours, for light and for dark mode.
    pub colors: [BTreeMap<ColorRole, String>; 2],
    /// The line palette of light and of dark mode; empty for the built-in one.
    pub line_colors: [Vec<String>; 2],
    /// Width of a line's stroke.
    pub line_width: Option<f64>,
    /// Font size of the title.
    pub title_font_size: Option<f64>,
    /// Font size of station labels.
    pub label_font_size: Option<f64>,
    /// Font size of section names.
    pub section_label_font_size: Option<f64>,
    /// Font size of the legend.
    pub legend_font_size: Option<f64>,
    /// Corner radius of section boxes.
    pub section_corner_radius: Option<f64>,
    /// Whether sections without a `number` directive have no badge.
    pub no_section_numbers: bool,
}

/// An element whose colour a theme file can set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColorRole {
    /// The canvas.
    Background,
    /// The title.
    Title,
    /// Station and edge labels.
    Label,
    /// The interior of section boxes.
    SectionFill,
    /// The outline of section boxes.
    SectionOutline,
    /// Section names, group captions and the caption.
    SectionLabel,
    /// Section badges.
    Badge,
    /// The legend's box.
    LegendFill,
    /// The legend's text.
    LegendText,
}

/// A family of themes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ThemeFamily {
    /// `default`, also called `nfcore` and `dark`.
    #[default]
    Nfcore,
    /// `seqera`.
    Seqera,
    /// `transparent`, also called `light`, which has no background.
    Light,
}

/// A colour mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Dark on light.
    Light,
    /// Light on dark.
    Dark,
}

/// The position of the legend.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum LegendPosition {
    /// No legend.
    None,
    /// Below the map.
    #[default]
    Bottom,
    /// At an anchor of the content.
    Content(LegendAnchor),
    /// At an anchor of the canvas.
    Canvas(LegendAnchor),
    /// At an anchor of the content, offset by x and y px.
    Offset(LegendAnchor, f64, f64),
    /// With its top left corner at x and y, in px.
    At(f64, f64),
}

/// The arrangement of the legend's entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LegendLayout {
    /// One column, unless `legend_height` requires more.
    Vertical,
    /// Rows that wrap at the map's width.
    Horizontal,
}

/// The distribution of free width, as in CSS `justify-content`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Alignment {
    /// After the last item.
    #[default]
    Left,
    /// Before the first item.
    Right,
    /// Half at each end.
    Center,
    /// Equally between the items.
    Between,
    /// Equally between the items and at both ends.
    Evenly,
}

/// An anchor point for the legend.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LegendAnchor {
    /// `tl`.
    TopLeft,
    /// `tr`.
    TopRight,
    /// `bl`.
    BottomLeft,
    /// `br`.
    BottomRight,
    /// `bottom`.
    Bottom,
    /// `right`.
    Right,
}

/// The distribution of lines over tracks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Spread {
    /// A shared trunk, with branches below it.
    #[default]
    Bundle,
    /// Branches balanced about the trunk.
    Centered,
    /// A rail for each line.
    Rails,
}

/// The tie-breaker for lane order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LineOrder {
    /// The order of declaration.
    #[default]
    Definition,
    /// By descending number of sections visited.
    Span,
}

/// The layout of branches that fork and merge again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DiamondStyle {
    /// One branch stays on the trunk.
    #[default]
    Straight,
    /// The branches are symmetric about the trunk.
    Symmetric,
}

/// The vertical alignment of the sections in a row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RowAlign {
    /// Each section fits its content.
    #[default]
    Content,
    /// Sections are extended upward until their top edges align.
    Top,
}
