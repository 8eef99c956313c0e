//! The colours of lines and annotations in each mode: palette assignment and contrast adjustment.
//!
//! Lightness, chroma, hue and distance are those of the Oklab colour space.

use csscolorparser::Color;
use itertools::{Itertools, iproduct};
use railcheck_diagram::Rgba;
use railcheck_layout::map::{AuthoredColor, Map, MetroLine, Mode};

use crate::palette::{INACTIVE_COLOR, LINE_PALETTE, Palette};
use crate::theme::Theme;

/// The contrast ratio that WCAG 2 requires of graphics.
const MIN_LINE_CONTRAST: f64 = 3.0;
/// The contrast ratio that WCAG 2 requires of text.
pub(crate) const MIN_TEXT_CONTRAST: f64 = 4.5;
/// The term that the WCAG contrast ratio adds to both relative luminances.
const FLARE_LUMINANCE: f64 = 0.05;
/// Enough to resolve one step of an 8-bit channel.
const BISECTION_STEP_COUNT: usize = 12;
/// The grid from which colours are generated once the palette is exhausted.
const CANDIDATE_LIGHTNESSES: [f32; 3] = [0.55, 0.61, 0.45];
const CANDIDATE_CHROMAS: [f32; 2] = [0.2, 0.1];
const CANDIDATE_HUE_COUNT: u8 = 36;

/// A CSS colour for each mode.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModeColors {
    /// In light mode.
    pub light: String,
    /// In dark mode.
    pub dark: String,
}

impl ModeColors {
    /// Resolves `color` for `theme`. A single colour gets a contrast ratio of at least `min_ratio`.
    pub(crate) fn new(color: &AuthoredColor, theme: &Theme, min_ratio: f64) -> Self {
        let [light, dark] = match color {
            AuthoredColor::Single(color) => {
                theme.palettes().map(|palette| adjust_contrast(color, &palette, min_ratio))
            }
            AuthoredColor::Pair([light, _]) if theme.is_transparent => {
                [light.clone(), light.clone()]
            }
            AuthoredColor::Pair(colors) => colors.clone(),
        };
        Self { light, dark }
    }

    pub(crate) fn select_color(&self, mode: Mode) -> &str {
        if mode == Mode::Light { &self.light } else { &self.dark }
    }

    /// Returns a CSS value that follows `color-scheme`.
    #[must_use]
    pub fn to_css(&self) -> String {
        let Self { light, dark } = self;
        if light == dark { light.clone() } else { format!("light-dark({light},{dark})") }
    }

    /// Returns the class that sets `property` to these colours, or an empty string if they are
    /// equal. It is derived from the colours, so that maps inlined in one page cannot conflict.
    pub(crate) fn format_class(&self, property: &str) -> String {
        if self.light == self.dark {
            return String::new();
        }
        let [light, dark] =
            [&self.light, &self.dark].map(|color| parse_color(color).to_css_hex().to_string());
        format!("nf-metro-{property}-{light}-{dark}").replace('#', "")
    }
}

/// Returns the colours of each line of `map` when it is active. A line without a colour gets the
/// palette's entry at its index or, past the palette's end, the most distinct generated colour.
#[must_use]
pub fn resolve_line_colors(map: &Map) -> Vec<ModeColors> {
    let theme = Theme::new(&map.options);
    let built_in = LINE_PALETTE.map(String::from);
    let palettes = (map.options.theme_overrides.line_colors.each_ref())
        .map(|colors| if colors.is_empty() { &built_in[..] } else { colors });
    let mut candidates = None;
    let resolve_color = |(index, line): (usize, &MetroLine)| {
        if let Some(color) = &line.color {
            return ModeColors::new(color, &theme, MIN_LINE_CONTRAST);
        }
        let light = palettes[0].get(index).cloned().unwrap_or_else(|| {
            candidates
                .get_or_insert_with(|| ColorCandidates::new(map, palettes[0]))
                .take_most_distinct()
        });
        let dark = palettes[1].get(index).filter(|_| !theme.is_transparent).unwrap_or(&light);
        let [light_palette, dark_palette] = theme.palettes();
        ModeColors {
            light: adjust_contrast(&light, &light_palette, MIN_LINE_CONTRAST),
            dark: adjust_contrast(dark, &dark_palette, MIN_LINE_CONTRAST),
        }
    };
    map.lines.iter().enumerate().map(resolve_color).collect()
}

/// Farthest-point sampling of a grid of colours.
struct ColorCandidates {
    /// Each colour, with its squared distance to the nearest one in use.
    entries: Vec<(Color, f32)>,
}

impl ColorCandidates {
    fn new(map: &Map, palette: &[String]) -> Self {
        let grid = iproduct!(CANDIDATE_LIGHTNESSES, CANDIDATE_CHROMAS, 0..CANDIDATE_HUE_COUNT);
        let entries = grid.map(|(lightness, chroma, hue_index)| {
            let hue = std::f32::consts::TAU * f32::from(hue_index) / f32::from(CANDIDATE_HUE_COUNT);
            (fit_to_gamut([lightness, chroma, hue, 1.0]), f32::INFINITY)
        });
        let mut candidates = Self { entries: entries.collect() };
        let authored = map.lines.iter().filter_map(|line| match line.color.as_ref()? {
            AuthoredColor::Single(color) | AuthoredColor::Pair([color, _]) => Some(color.as_str()),
        });
        for color in authored.chain(palette.iter().map(String::as_str)).chain([INACTIVE_COLOR]) {
            candidates.mark_used(&parse_color(color));
        }
        candidates
    }

    fn mark_used(&mut self, used: &Color) {
        for (color, min_distance) in &mut self.entries {
            let components = color.to_oklaba().into_iter().zip(used.to_oklaba());
            *min_distance = min_distance.min(components.map(|(a, b)| (a - b).powi(2)).sum());
        }
    }

    fn take_most_distinct(&mut self) -> String {
        let index = self.entries.iter().position_max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or(0);
        let color = self.entries[index].0;
        self.mark_used(&color);
        color.to_css_hex().to_string()
    }
}

/// Converts a colour that the map's parser has validated.
fn parse_color(text: &str) -> Color {
    let svgtypes::Color { red, green, blue, alpha } =
        text.parse().unwrap_or(svgtypes::Color::black());
    Color::from_rgba8(red, green, blue, alpha)
}

/// Returns `color` with the smallest change of lightness that gives it `min_ratio` on every
/// background of `palette`. A colour that is too transparent to reach it is unchanged.
fn adjust_contrast(color: &str, palette: &Palette, min_ratio: f64) -> String {
    // Behind a translucent background, a viewer shows white.
    let background = composite_over(&parse_color(palette.background), &parse_color("white"));
    let backgrounds = [palette.section_fill, palette.legend_fill]
        .map(|fill| composite_over(&parse_color(fill), &background));
    let has_contrast = |color: &Color| {
        backgrounds
            .iter()
            .chain([&background])
            .all(|background| compute_contrast(color, background) >= min_ratio)
    };
    let original = parse_color(color);
    if has_contrast(&original) {
        return color.into();
    }
    let [lightness, chroma, hue, alpha] = original.to_oklcha();
    let build_color = |lightness| fit_to_gamut([lightness, chroma, hue, alpha]);
    // Black on a light background, and white on a dark one.
    let extreme = 1.0 - background.to_oklaba()[0].round();
    let adjusted =
        build_color(bisect(extreme, lightness, |value| has_contrast(&build_color(value))));
    if has_contrast(&adjusted) { adjusted.to_css_hex().to_string() } else { color.into() }
}

/// Returns the 8-bit sRGB colour with this lightness, hue and alpha, and at most this chroma.
fn fit_to_gamut([lightness, chroma, hue, alpha]: [f32; 4]) -> Color {
    let build_color = |chroma| Color::from_oklcha(lightness, chroma, hue, alpha);
    let is_in_gamut = |chroma| {
        let Color { r, g, b, .. } = build_color(chroma);
        [r, g, b].iter().all(|value| (0.0..=1.0).contains(value))
    };
    let [red, green, blue, alpha] =
        build_color(bisect(0.0, chroma, is_in_gamut)).clamp().to_rgba8();
    Color::from_rgba8(red, green, blue, alpha)
}

/// Returns the value nearest to `target`, starting from `valid`, that satisfies `is_valid`.
fn bisect(mut valid: f32, mut target: f32, is_valid: impl Fn(f32) -> bool) -> f32 {
    for _ in 0..BISECTION_STEP_COUNT {
        let middle = valid.midpoint(target);
        *(if is_valid(middle) { &mut valid } else { &mut target }) = middle;
    }
    valid
}

fn composite_over(color: &Color, opaque_background: &Color) -> Color {
    Color { a: 1.0, ..opaque_background.interpolate_rgb(color, color.a) }
}

/// Returns the WCAG contrast ratio of `color`, composited over the opaque `background`.
fn compute_contrast(color: &Color, background: &Color) -> f64 {
    let composite = composite_over(color, background);
    let [a, b] = [&composite, background].map(|color| Rgba(color.to_rgba8()).luminance());
    (a.max(b) + FLARE_LUMINANCE) / (a.min(b) + FLARE_LUMINANCE)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::palette::{NFCORE_DARK, NFCORE_LIGHT};

    #[rstest]
    #[case("#1f3a93", &NFCORE_DARK)]
    #[case("navy", &NFCORE_DARK)]
    #[case("#f5c542", &NFCORE_LIGHT)]
    #[case("#00ff00c8", &NFCORE_LIGHT)]
    fn adjustment_is_minimal_and_keeps_the_hue(#[case] color: &str, #[case] palette: &Palette) {
        let adjusted = parse_color(&adjust_contrast(color, palette, MIN_LINE_CONTRAST));
        let ratio = compute_contrast(&adjusted, &parse_color(palette.section_fill));
        assert!((3.0..3.1).contains(&ratio), "{ratio}");
        let hue_change = adjusted.to_oklcha()[2] - parse_color(color).to_oklcha()[2];
        assert!(hue_change.abs() < 2.0_f32.to_radians(), "{hue_change}");
    }

    #[rstest]
    #[case::readable("teal")]
    #[case::invisible("transparent")]
    fn color_is_unchanged(#[case] color: &str) {
        assert_eq!(adjust_contrast(color, &NFCORE_LIGHT, MIN_LINE_CONTRAST), color);
    }

    #[test]
    fn lines_without_a_color_are_distinct_in_both_modes() {
        let lines = (0..24).map(|index| format!("%%metro line: l{index} | L")).join("\n");
        let colors = resolve_line_colors(&railcheck_layout::parse(&(lines + "\na")).map.unwrap());
        assert_eq!(colors[0].dark, LINE_PALETTE[0]);
        for mode in [Mode::Light, Mode::Dark] {
            assert!(colors.iter().map(|colors| colors.select_color(mode)).all_unique());
        }
    }
}
