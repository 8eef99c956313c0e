//! The `svg` element's attributes and its non-rendered children.

use itertools::Itertools;
use railcheck_diagram::manifest::{ELEMENT_ID, SCHEMA_VERSION};
use railcheck_diagram::xml::format_number;
use railcheck_layout::Map;

use super::text::{EMBEDDED_FONT_FAMILY, FONT_STACK};
use super::writer::SvgWriter;
use crate::input::get_document_title;
use crate::manifest::serialize_manifest;

impl SvgWriter<'_> {
    pub(super) fn open_root(&mut self) {
        let (canvas, display_size) = (self.layout.canvas, self.layout.display_size);
        let root = self.xml.start_element("svg").attr("xmlns", "http://www.w3.org/2000/svg");
        if self.options.responsive {
            root.attr("preserveAspectRatio", "xMinYMin meet");
        } else {
            root.number_attr("width", display_size.width)
                .number_attr("height", display_size.height);
        }
        let [width, height] = [canvas.x1, canvas.y1].map(format_number);
        root.attr("viewBox", &format!("0 0 {width} {height}"));
        if !self.options.no_self_color_scheme {
            let color_scheme = self.theme.select_color_scheme(self.options);
            root.attr("style", &format!("color-scheme: {color_scheme}"));
        }
        if !self.options.text_to_paths {
            let embedded_family = self.options.embed_font.then_some(EMBEDDED_FONT_FAMILY);
            root.attr("font-family", &embedded_family.into_iter().chain([FONT_STACK]).join(", "));
        }
        root.attr("stroke-linecap", "round").attr("stroke-linejoin", "round");
        root.attr("role", "img").open().write_raw("\n");
    }

    /// Writes `title`, `desc` and the manifest.
    pub(super) fn write_metadata(&mut self) {
        self.xml.start_element("title").end_with_text(get_document_title(self.map));
        self.xml.start_element("desc").end_with_text(&format_description(self.map));
        if !self.map.options.no_manifest {
            let json = serialize_manifest(self.map, self.layout);
            let metadata = self.xml.start_element("metadata").attr("id", ELEMENT_ID);
            metadata.attr("data-schema-version", SCHEMA_VERSION).open();
            metadata.write_raw("<![CDATA[").write_raw(&json).write_raw("]]>").close();
        }
    }

    pub(super) fn write_style_sheet(&mut self) {
        let prefix = self.options.format_class_prefix();
        let strokes = self.line_colors.iter().map(|colors| ("stroke", colors));
        let arrowhead_colors = if self.map.is_flowchart() { &self.line_colors[..] } else { &[] };
        let fills = self
            .annotation_colors
            .iter()
            .flatten()
            .chain(arrowhead_colors)
            .map(|colors| ("fill", colors));
        let paints = strokes.chain(fills).filter(|(_, colors)| colors.light != colors.dark);
        let mut color_rules = paints
            .map(|(property, colors)| {
                format!(
                    ".{prefix}{}{{{property}:{}}}",
                    colors.format_class(property),
                    colors.to_css()
                )
            })
            .unique();
        let css = self.theme.build_style_sheet(self.options, &color_rules.join(""));
        if !css.is_empty() {
            self.xml.start_element("style").end_with_text(&css);
        }
    }
}

/// Returns the accessible description: the station count, line names and section names.
fn format_description(map: &Map) -> String {
    let format_list = |heading: &str, names: Vec<&str>| {
        (!names.is_empty()).then(|| format!(" {heading}: {}.", names.join("; ")))
    };
    let station_count = map.stations.iter().filter(|station| !station.hidden).count();
    let lines = map.lines.iter().filter(|line| !line.is_default).map(|line| line.name.as_str());
    let sections =
        map.sections.iter().filter(|section| !section.hidden).map(|section| section.name.as_str());
    let lists =
        [format_list("Lines", lines.collect()), format_list("Sections", sections.collect())];
    let suffix = if station_count == 1 { "" } else { "s" };
    format!("A metro map of {station_count} station{suffix}.{}", lists.iter().flatten().format(""))
}
