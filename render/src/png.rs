//! PNG output.

use railcheck_diagram::text::FontFile;
use railcheck_import::svg::{ColorScheme, RasterSize, SvgError, rasterize_with_fonts};
use railcheck_layout::map::Mode;

use crate::input::RenderInput;
use crate::options::SvgOptions;
use crate::theme::Theme;

impl RenderInput<'_> {
    /// Renders a PNG file in the SVG's fallback palette. Of `options`, only `debug` applies.
    /// `fallback_fonts` supply the characters that no bundled font has.
    ///
    /// # Errors
    /// If `size` exceeds the rasteriser's pixel limit.
    #[expect(clippy::missing_panics_doc, reason = "encoding to memory cannot fail")]
    pub fn to_png(
        &self,
        options: &SvgOptions,
        size: RasterSize,
        fallback_fonts: &[FontFile],
    ) -> Result<Vec<u8>, SvgError> {
        let raster_options =
            SvgOptions { debug: options.debug, no_chrome_css: true, ..SvgOptions::default() };
        let scheme = match Theme::new(&self.map.options).fallback_mode() {
            Mode::Light => ColorScheme::Light,
            Mode::Dark => ColorScheme::Dark,
        };
        let pixmap =
            rasterize_with_fonts(&self.to_svg(&raster_options), scheme, size, fallback_fonts)?;
        Ok(pixmap.encode_png().expect("a pixmap has a valid size"))
    }
}
