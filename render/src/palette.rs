//! The colours of each theme, in light and dark mode.

use std::collections::BTreeMap;

use railcheck_layout::map::ColorRole;

/// The fill of solid markers, icons and animated balls.
pub(crate) const STATION_FILL: &str = "#ffffff";
/// The colour of inactive lines, and of the stations that only they serve.
pub(crate) const INACTIVE_COLOR: &str = "#888888";
/// The colours of the lines that specify none, by declaration index, before contrast adjustment.
pub(crate) const LINE_PALETTE: [&str; 8] =
    ["#2db572", "#0570b0", "#f5c542", "#e63946", "#9b59b6", "#ff9800", "#00bcd4", "#795548"];

/// A theme's colours in one mode.
#[derive(Clone, Copy)]
pub(crate) struct Palette<'a> {
    pub background: &'a str,
    pub title: &'a str,
    pub label: &'a str,
    pub section_fill: &'a str,
    pub section_outline: &'a str,
    pub header: &'a str,
    pub badge_fill: &'a str,
    pub station_outline: &'a str,
    pub custom_marker_outline: &'a str,
    pub legend_fill: &'a str,
    pub legend_text: &'a str,
}

impl<'a> Palette<'a> {
    /// Returns this palette with the `colors` of a theme file.
    pub fn with_overrides(mut self, colors: &'a BTreeMap<ColorRole, String>) -> Self {
        for (role, color) in colors {
            *match role {
                ColorRole::Background => &mut self.background,
                ColorRole::Title => &mut self.title,
                ColorRole::Label => &mut self.label,
                ColorRole::SectionFill => &mut self.section_fill,
                ColorRole::SectionOutline => &mut self.section_outline,
                ColorRole::SectionLabel => &mut self.header,
                ColorRole::Badge => &mut self.badge_fill,
                ColorRole::LegendFill => &mut self.legend_fill,
                ColorRole::LegendText => &mut self.legend_text,
            } = color;
        }
        self
    }
}

pub(crate) const NFCORE_LIGHT: Palette = Palette {
    background: "#f5f5f5",
    title: "#111111",
    label: "#333333",
    legend_text: "#333333",
    section_fill: "#ededed",
    section_outline: "#d9d9d9",
    header: "#666666",
    badge_fill: "#333333",
    station_outline: "#333333",
    custom_marker_outline: "#333333",
    legend_fill: "#fdfdfd",
};
pub(crate) const NFCORE_DARK: Palette = Palette {
    background: "#2b2b2b",
    title: "#ffffff",
    label: "#e0e0e0",
    legend_text: "#e0e0e0",
    section_fill: "#373737",
    section_outline: "#595959",
    header: "#c8c8c8",
    badge_fill: "#5c5c5c",
    station_outline: "#333333",
    custom_marker_outline: "#f0f0f0",
    legend_fill: "#1e1e1e",
};
pub(crate) const SEQERA_LIGHT: Palette = Palette {
    background: "#f8f9fa",
    title: "#160f26",
    label: "#242424",
    legend_text: "#242424",
    section_fill: "#f3f3f4",
    section_outline: "#d0cfd4",
    header: "#636b73",
    badge_fill: "#2d273c",
    station_outline: "#2d273c",
    custom_marker_outline: "#2d273c",
    legend_fill: "#ffffff",
};
pub(crate) const SEQERA_DARK: Palette = Palette {
    background: "#1a1625",
    title: "#f0ecff",
    label: "#e0d9f7",
    legend_text: "#e0d9f7",
    section_fill: "#231e30",
    section_outline: "#3d3650",
    header: "#9d94b8",
    badge_fill: "#564b78",
    station_outline: "#2d273c",
    custom_marker_outline: "#7b6ea6",
    legend_fill: "#100d16",
};
