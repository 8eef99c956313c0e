//! The page elements: background, title, legend, logo and caption.

use kurbo::{Line, Rect, Shape};
use railcheck_layout::LegendKey;
use railcheck_layout::map::{LineId, Marker, MarkerShape, Mode};

use super::writer::SvgWriter;
use crate::logo::Logo;

const LEGEND_CORNER_RADIUS_PX: f64 = 6.0;
const LEGEND_OUTLINE_OPACITY: f64 = 0.5;
/// How much a marker swatch's height exceeds the marker diameter.
const MARKER_SWATCH_GROWTH_PX: f64 = 2.0;
/// The maximum width of a pill swatch, divided by its height.
const PILL_ASPECT_RATIO: f64 = 2.0;

impl<'a> SvgWriter<'a> {
    pub(super) fn write_background(&mut self) {
        if !self.theme.is_transparent {
            let element = self.xml.start_element("rect").bounds(self.layout.canvas);
            element.attr("fill", self.palette.background).class(&["nf-metro-bg"]).end();
        }
    }

    pub(super) fn write_title(&mut self) {
        if let Some(title) = &self.layout.title {
            self.write_text(title, self.palette.title, &["nf-metro-title"], None);
        }
    }

    pub(super) fn write_caption(&mut self) {
        if let Some(caption) = &self.layout.caption {
            self.write_text(caption, self.palette.header, &["nf-metro-caption"], None);
        }
    }

    pub(super) fn write_annotations(&mut self) {
        for (text, colors) in self.layout.annotations.iter().zip(self.annotation_colors.clone()) {
            let (fill, class) = match &colors {
                Some(colors) => {
                    (colors.select_color(self.theme.fallback_mode()), colors.format_class("fill"))
                }
                None => (self.palette.title, "nf-metro-text-default".into()),
            };
            self.write_text(text, fill, &["nf-metro-text", &class], None);
        }
    }

    pub(super) fn write_legend(&mut self) {
        let Some(legend) = &self.layout.legend else { return };
        let panel = self.xml.start_rect(legend.bounds.to_rounded_rect(LEGEND_CORNER_RADIUS_PX));
        panel.attr("fill", self.palette.legend_fill).attr("stroke", self.palette.section_outline);
        panel
            .number_attr("stroke-opacity", LEGEND_OUTLINE_OPACITY)
            .class(&["nf-metro-legend-bg"])
            .end();
        for row in &legend.rows {
            match &row.key {
                LegendKey::Lines(lines) => self.write_line_swatch(lines, row.swatch),
                LegendKey::Marker(marker) => self.write_marker_swatch(marker, row.swatch),
            }
            self.write_text(&row.text, self.palette.legend_text, &["nf-metro-legend-text"], None);
        }
    }

    fn write_line_swatch(&mut self, lines: &[LineId], bounds: Rect) {
        let bundle_width: f64 = lines.iter().skip(1).map(|_| self.style.pitch).sum();
        let mut y = bounds.center().y - bundle_width / 2.0;
        for &line in lines {
            let segment = Line::new((bounds.x0, y), (bounds.x1, y));
            let color_class = self.line_colors[line.0].format_class("stroke");
            self.start_line_path(segment.path_elements(0.0), line).class(&[&color_class]).end();
            y += self.style.pitch;
        }
    }

    fn write_marker_swatch(&mut self, marker: &'a Marker, bounds: Rect) {
        let height = 2.0 * self.style.marker_radius + MARKER_SWATCH_GROWTH_PX;
        let (width, radius) = match marker.shape {
            MarkerShape::Circle => (height, height / 2.0),
            MarkerShape::Square => (height, 0.0),
            MarkerShape::Pill => (bounds.width().min(PILL_ASPECT_RATIO * height), height / 2.0),
        };
        let shape =
            Rect::from_center_size(bounds.center(), (width, height)).to_rounded_rect(radius);
        self.start_marker(shape, self.resolve_marker_style(Some(marker), false), "");
        self.xml.end();
    }

    pub(super) fn write_logo(&mut self, logo: Option<&Logo>) {
        let Some((logo, bounds)) = logo.zip(self.layout.logo) else { return };
        let Some(dark_uri) = &logo.dark else {
            return self.xml.start_element("image").bounds(bounds).attr("href", &logo.light).end();
        };
        for (mode, uri) in [(Mode::Light, &logo.light), (Mode::Dark, dark_uri)] {
            let is_fallback = mode == self.theme.fallback_mode();
            let mask_url = (!self.options.no_chrome_css && !self.theme.is_transparent)
                .then(|| self.write_mode_mask(mode, is_fallback));
            if is_fallback || mask_url.is_some() {
                let image = self.xml.start_element("image").bounds(bounds).attr("href", uri);
                image.attr_if("mask", mask_url.as_deref()).end();
            }
        }
    }

    /// Writes a mask that is opaque only in `mode`, and returns its `url()` reference.
    /// A mask is needed because only colour values can depend on `color-scheme`.
    fn write_mode_mask(&mut self, mode: Mode, is_fallback: bool) -> String {
        let (mode_name, colors) = match mode {
            Mode::Light => ("light", "#fff,#000"),
            Mode::Dark => ("dark", "#000,#fff"),
        };
        let id = format!("{}nf-metro-{mode_name}-only", self.options.format_class_prefix());
        self.xml.start_element("style").end_with_text(&format!(
            "@supports (color:light-dark(#000,#fff)){{#{id} rect{{fill:light-dark({colors})}}}}"
        ));
        let mask = self
            .xml
            .start_element("mask")
            .attr("id", &id)
            .attr("maskContentUnits", "objectBoundingBox");
        mask.open().start_element("rect").number_attr("width", 1.0).number_attr("height", 1.0);
        mask.attr("fill", if is_fallback { "#fff" } else { "#000" }).end();
        mask.close();
        format!("url(#{id})")
    }
}
