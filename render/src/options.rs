//! Options of the SVG writer.

/// Options of the SVG writer. None of them affects the layout.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "each field is a command-line flag")]
pub struct SvgOptions {
    /// Adds an overlay of ports, hidden stations, waypoints and grid lines.
    pub debug: bool,
    /// Omits the root's `width` and `height`, so that the SVG fills its container.
    pub responsive: bool,
    /// Embeds a font subset with the glyphs that the text uses.
    pub embed_font: bool,
    /// Converts text to glyph outlines.
    pub text_to_paths: bool,
    /// Prepended to each class, with a hyphen. Characters other than alphanumerics and `-` become `_`.
    pub class_prefix: String,
    /// Omits the root's `color-scheme`, so that the host page's applies.
    pub no_self_color_scheme: bool,
    /// Omits the transparent theme's `prefers-color-scheme: dark` rules.
    pub no_dark_mode_css: bool,
    /// Omits the rules that use custom properties, so that only presentation attributes apply.
    pub no_chrome_css: bool,
}

impl SvgOptions {
    /// Returns the sanitised `class_prefix` with its trailing hyphen, or an empty string.
    pub(crate) fn format_class_prefix(&self) -> String {
        if self.class_prefix.is_empty() {
            return String::new();
        }
        let is_invalid = |character: char| !character.is_alphanumeric() && character != '-';
        self.class_prefix.replace(is_invalid, "_") + "-"
    }
}
