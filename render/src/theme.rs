//! Palette selection, and the style sheet through which a viewer or host page overrides colours.

use itertools::Itertools;
use railcheck_layout::map::{Mode, Options, ThemeFamily};

use crate::options::SvgOptions;
use crate::palette::{
    INACTIVE_COLOR, NFCORE_DARK, NFCORE_LIGHT, Palette, SEQERA_DARK, SEQERA_LIGHT,
};

type ColorGetter = for<'a> fn(&Palette<'a>) -> &'a str;

/// A CSS rule that sets one colour.
struct ColorRule {
    /// Space-separated class selectors, without their `nf-metro-` prefix.
    classes: &'static str,
    property: &'static str,
    /// The overriding custom property, without its `--nfm-map-` prefix.
    variable: &'static str,
    get_color: ColorGetter,
}

impl ColorRule {
    const fn fill(classes: &'static str, variable: &'static str, get_color: ColorGetter) -> Self {
        Self { classes, property: "fill", variable, get_color }
    }

    const fn stroke(classes: &'static str, variable: &'static str, get_color: ColorGetter) -> Self {
        Self { classes, property: "stroke", variable, get_color }
    }

    fn to_css(&self, color: &str, options: &SvgOptions) -> String {
        let prefix = format!(".{}nf-metro-", options.format_class_prefix());
        let selectors =
            self.classes.split(' ').map(|class| prefix.clone() + &class.replace('.', &prefix));
        let value = if options.no_chrome_css {
            color.to_owned()
        } else {
            format!("var(--nfm-map-{},{color})", self.variable)
        };
        format!("{}{{{}:{value}}}", selectors.format(","), self.property)
    }
}

const COLOR_RULES: [ColorRule; 13] = [
    ColorRule::fill("bg marker-open", "bg", |palette| palette.background),
    ColorRule::fill("title text-default", "title-color", |palette| palette.title),
    ColorRule::fill("station-label edge-label", "label-color", |palette| palette.label),
    ColorRule::fill("section-box", "section-fill", |palette| palette.section_fill),
    ColorRule::stroke("section-box legend-bg", "section-stroke", |palette| palette.section_outline),
    ColorRule::fill("section-label group-label caption", "section-label-color", |palette| {
        palette.header
    }),
    ColorRule::stroke("group-underline", "section-label-color", |palette| palette.header),
    ColorRule::fill("section-num-circle", "badge-fill", |palette| palette.badge_fill),
    ColorRule::fill("legend-bg", "legend-bg", |palette| palette.legend_fill),
    ColorRule::fill("legend-text", "legend-text-color", |palette| palette.legend_text),
    ColorRule::stroke("marker-stroke", "marker-stroke", |palette| palette.custom_marker_outline),
    ColorRule::fill("station-label.muted", "muted-color", |_| INACTIVE_COLOR),
    ColorRule::stroke("marker-stroke.muted", "muted-color", |_| INACTIVE_COLOR),
];

/// Rules for the text that the transparent theme draws directly on the host page's background.
const HOST_BACKGROUND_RULES: [ColorRule; 3] = [
    ColorRule::fill("title text-default", "title-color", |palette| palette.title),
    ColorRule::fill("section-label caption group-label.loose", "section-label-color", |palette| {
        palette.header
    }),
    ColorRule::fill("station-label.loose edge-label.loose", "label-color", |palette| palette.label),
];

/// The palettes and colour mode that a map's options select.
pub(crate) struct Theme<'a> {
    light: Palette<'a>,
    dark: Palette<'a>,
    /// `None` if the mode follows the viewer's colour scheme.
    fixed_mode: Option<Mode>,
    pub is_transparent: bool,
}

impl<'a> Theme<'a> {
    pub fn new(options: &'a Options) -> Self {
        let (light, dark) = match options.theme_family {
            ThemeFamily::Nfcore => (NFCORE_LIGHT, NFCORE_DARK),
            ThemeFamily::Seqera => (SEQERA_LIGHT, SEQERA_DARK),
            ThemeFamily::Light => (NFCORE_LIGHT, NFCORE_LIGHT),
        };
        let is_transparent = options.theme_family == ThemeFamily::Light;
        let [light_colors, dark_colors] = &options.theme_overrides.colors;
        let light = light.with_overrides(light_colors);
        let dark = dark.with_overrides(if is_transparent { light_colors } else { dark_colors });
        let fixed_mode = options.theme_mode.or(options.mode);
        Self { light, dark, fixed_mode, is_transparent }
    }

    /// The palettes of light and dark mode.
    pub fn palettes(&self) -> [Palette<'a>; 2] {
        [self.light, self.dark]
    }

    /// The mode of the presentation attributes, which a renderer without CSS support displays.
    pub fn fallback_mode(&self) -> Mode {
        if self.is_transparent { Mode::Light } else { self.fixed_mode.unwrap_or(Mode::Dark) }
    }

    /// The palette of [`Self::fallback_mode`].
    pub fn fallback_palette(&self) -> Palette<'a> {
        match self.fallback_mode() {
            Mode::Light => self.light,
            Mode::Dark => self.dark,
        }
    }

    /// Returns the CSS background of the HTML page, which matches the SVG's.
    pub fn format_page_background(&self) -> String {
        let dark = if self.is_transparent { NFCORE_DARK } else { self.dark };
        format!("light-dark({},{})", self.light.background, dark.background)
    }

    /// Returns the value of the `color-scheme` property.
    pub fn select_color_scheme(&self, options: &SvgOptions) -> &'static str {
        match self.fixed_mode {
            _ if self.is_transparent && !self.has_dark_mode_rules(options) => "light",
            Some(Mode::Light) => "light",
            Some(Mode::Dark) if !self.is_transparent => "dark",
            _ => "light dark",
        }
    }

    /// Whether the style sheet includes [`HOST_BACKGROUND_RULES`] for dark host pages.
    fn has_dark_mode_rules(&self, options: &SvgOptions) -> bool {
        self.is_transparent && self.fixed_mode != Some(Mode::Light) && !options.no_dark_mode_css
    }

    /// Returns the rules that override the fallback colours. A renderer without `light-dark()`
    /// would paint them black, so they are wrapped in an `@supports` block, which it skips.
    /// `extra_rules` are added to that block.
    pub fn build_style_sheet(&self, options: &SvgOptions, extra_rules: &str) -> String {
        let mut css = String::new();
        if !options.no_chrome_css {
            let rules = COLOR_RULES.iter().map(|rule| {
                let [light, dark] = [&self.light, &self.dark].map(rule.get_color);
                if light == dark {
                    rule.to_css(light, options)
                } else {
                    rule.to_css(&format!("light-dark({light},{dark})"), options)
                }
            });
            css = format!(
                "@supports (color:light-dark(#000,#fff)){{{}{extra_rules}}}",
                rules.format("")
            );
        }
        if self.has_dark_mode_rules(options) {
            let rules = HOST_BACKGROUND_RULES
                .map(|rule| rule.to_css((rule.get_color)(&NFCORE_DARK), options));
            css = format!("{css}@media (prefers-color-scheme:dark){{{}}}", rules.concat());
        }
        css
    }
}
