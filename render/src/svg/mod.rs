//! SVG output. Each submodule adds the methods for one kind of element to `SvgWriter`.

mod animation;
mod arrowheads;
mod bridges;
mod chevrons;
mod debug;
mod icons;
mod labels;
mod page;
mod root;
mod routes;
mod sections;
mod stations;
mod text;
mod writer;

use self::writer::SvgWriter;
use crate::input::RenderInput;
use crate::options::SvgOptions;

const XML_DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

impl RenderInput<'_> {
    /// Renders a standalone SVG file.
    #[must_use]
    pub fn to_svg(&self, options: &SvgOptions) -> String {
        self.render_svg_document(XML_DECLARATION, options)
    }

    /// Writes `prolog`, then the `svg` element with its children in painting order.
    pub(crate) fn render_svg_document(&self, prolog: &str, options: &SvgOptions) -> String {
        let mut writer = SvgWriter::new(self.map, self.layout, options);
        writer.xml.write_raw(prolog);
        writer.open_root();
        writer.write_metadata();
        writer.write_style_sheet();
        writer.write_background();
        writer.write_title();
        writer.write_sections();
        writer.write_routes();
        if self.map.options.animate {
            writer.write_animation();
        }
        writer.write_stations();
        writer.write_labels();
        writer.write_group_brackets();
        writer.write_legend();
        writer.write_logo(self.logo);
        writer.write_caption();
        writer.write_annotations();
        if options.debug {
            writer.write_debug_overlay();
        }
        writer.write_font_faces();
        writer.xml.close();
        writer.xml.finish()
    }
}
