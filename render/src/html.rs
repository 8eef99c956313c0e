//! HTML output: an interactive, self-contained page.

use minijinja::{Environment, Value, context};
use railcheck_layout::map::LineStyle;
use serde_json::json;

use crate::color::resolve_line_colors;
use crate::input::{RenderInput, get_document_title};
use crate::options::SvgOptions;
use crate::palette::INACTIVE_COLOR;
use crate::theme::Theme;

/// The script that defines `attachMetroMap`, which makes an inline SVG interactive.
pub const DRIVER_SCRIPT: &str = include_str!("../assets/driver.js");

impl RenderInput<'_> {
    /// Renders an HTML page with pan, zoom, a line filter and tooltips.
    #[must_use]
    #[expect(clippy::missing_panics_doc, reason = "the template is constant and tested")]
    pub fn to_html(&self, options: &SvgOptions) -> String {
        // The driver script selects elements by their unprefixed classes.
        let options = SvgOptions { class_prefix: String::new(), ..options.clone() };
        let lines = self.map.lines.iter().zip(resolve_line_colors(self.map));
        let lines = lines.filter(|(line, _)| !line.is_default).map(|(line, colors)| {
            let style = match line.style {
                LineStyle::Solid | LineStyle::Thick => "solid",
                LineStyle::Dashed => "dashed",
                LineStyle::Dotted => "dotted",
            };
            let color = if line.inactive { INACTIVE_COLOR.into() } else { colors.to_css() };
            json!({"id": line.id, "label": line.name, "color": color, "style": style})
        });
        let mark_safe = |markup: &str| Value::from_safe_string(markup.into());
        let theme = Theme::new(&self.map.options);
        let variables = context! {
            title => get_document_title(self.map),
            lines => lines.collect::<serde_json::Value>().to_string(),
            color_scheme => theme.select_color_scheme(&options),
            background => theme.format_page_background(),
            svg => mark_safe(&self.render_svg_document("", &options)),
            style => mark_safe(include_str!("../assets/page.css")),
            driver => mark_safe(DRIVER_SCRIPT),
            script => mark_safe(include_str!("../assets/page.js")),
        };
        let template = include_str!("../assets/page.html");
        Environment::new()
            .render_named_str("page.html", template, variables)
            .expect("the template is valid")
    }
}
