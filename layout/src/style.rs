//! The sizes of strokes, markers and text, derived from the theme and the scale options.

use crate::map::{Options, ThemeFamily};

/// The default gap between adjacent lanes, at a `stroke_scale` of 1.
const DEFAULT_TRACK_GAP_PX: f64 = 1.0;
/// The innermost corner radius, at a `stroke_scale` of 1 or less.
const CORNER_RADIUS_PX: f64 = 10.0;
/// The minimum of that radius for wide lines, in stroke widths.
const MIN_CORNER_RADIUS_WIDTHS: f64 = 2.5;
/// The minimum distance between two bundles, in corner radii.
const BUNDLE_GAP_RADII: f64 = 1.2;

/// The unscaled sizes of a theme family, in px. See [`Style`] for the fields.
struct BaseSizes {
    stroke_width: f64,
    marker_radius: f64,
    marker_outline: f64,
    label_size: f64,
    title_size: f64,
    header_size: f64,
    legend_size: f64,
}

const NFCORE_SIZES: BaseSizes = BaseSizes {
    stroke_width: 3.0,
    marker_radius: 5.0,
    marker_outline: 1.5,
    label_size: 13.0,
    title_size: 24.0,
    header_size: 16.0,
    legend_size: 14.0,
};
const SEQERA_SIZES: BaseSizes = BaseSizes {
    stroke_width: 4.0,
    marker_radius: 5.0,
    marker_outline: 2.0,
    label_size: 14.0,
    title_size: 26.0,
    header_size: 17.0,
    legend_size: 16.0,
};
const LIGHT_SIZES: BaseSizes = BaseSizes { stroke_width: 3.0, marker_radius: 6.0, ..SEQERA_SIZES };

/// The sizes that layout and rendering share, in px.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Style {
    /// Width of a line's stroke.
    pub stroke_width: f64,
    /// Distance between the centres of neighbouring lanes.
    pub pitch: f64,
    /// The radius for which corners reserve space; at least `curve_radius`.
    pub corner_radius: f64,
    /// Radius of a bundle's innermost corner.
    pub curve_radius: f64,
    /// The `diagonal_run` option, or 0.
    pub min_diagonal_run: f64,
    /// Radius of a plain marker.
    pub marker_radius: f64,
    /// Width of a marker's outline.
    pub marker_outline: f64,
    /// Font size of station labels, which are bold.
    pub label_size: f64,
    /// Font size of the title, which is bold.
    pub title_size: f64,
    /// Font size of section names, which are bold.
    pub header_size: f64,
    /// Font size of the legend.
    pub legend_size: f64,
    /// The `font_scale` option, which also scales icons and badges.
    pub font_scale: f64,
    /// The `stroke_scale` option.
    pub stroke_scale: f64,
}

impl Style {
    /// Computes the sizes for a map's `options`.
    #[must_use]
    pub fn new(options: &Options) -> Self {
        let font_scale = options.font_scale.unwrap_or(1.0);
        let stroke_scale = options.stroke_scale.unwrap_or(1.0);
        let base = match options.theme_family {
            ThemeFamily::Nfcore => NFCORE_SIZES,
            ThemeFamily::Seqera => SEQERA_SIZES,
            ThemeFamily::Light => LIGHT_SIZES,
        };
        let theme = &options.theme_overrides;
        let line_width = theme.line_width.unwrap_or(base.stroke_width);
        let base = BaseSizes {
            stroke_width: line_width,
            // A marker keeps its margin around the stroke.
            marker_radius: base.marker_radius + (line_width - base.stroke_width) / 2.0,
            label_size: theme.label_font_size.unwrap_or(base.label_size),
            title_size: theme.title_font_size.unwrap_or(base.title_size),
            header_size: theme.section_label_font_size.unwrap_or(base.header_size),
            legend_size: theme.legend_font_size.unwrap_or(base.legend_size),
            ..base
        };
        let stroke_width = base.stroke_width * stroke_scale;
        let default_radius =
            (CORNER_RADIUS_PX * stroke_scale.max(1.0)).max(MIN_CORNER_RADIUS_WIDTHS * stroke_width);
        let curve_radius =
            options.curve_radius_ratio.map_or(default_radius, |ratio| ratio * stroke_width);
        Self {
            stroke_width,
            pitch: (base.stroke_width + options.track_gap.unwrap_or(DEFAULT_TRACK_GAP_PX))
                * stroke_scale,
            corner_radius: default_radius.max(curve_radius),
            curve_radius,
            min_diagonal_run: options.diagonal_run.unwrap_or(0.0),
            marker_radius: base.marker_radius * stroke_scale,
            marker_outline: base.marker_outline * stroke_scale,
            label_size: base.label_size * font_scale,
            title_size: base.title_size * font_scale,
            header_size: base.header_size * font_scale,
            legend_size: base.legend_size * font_scale,
            font_scale,
            stroke_scale,
        }
    }

    /// The minimum distance at which two bundles look distinct.
    pub(crate) fn bundle_gap(&self) -> f64 {
        BUNDLE_GAP_RADII * self.corner_radius
    }

    /// The half-extent of a chevron on each axis: 4/3 of a stroke width. Its stroke is half a line's.
    #[must_use]
    pub fn chevron_radius(&self) -> f64 {
        self.stroke_width * 4.0 / 3.0
    }
}
