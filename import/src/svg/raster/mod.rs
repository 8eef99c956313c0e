//! Rasterises an SVG with `resvg`, after normalising the features that it does not support.

mod font_resolver;
mod normalize;
mod normalize_text;
mod region;
mod text;
mod unreproduced;

use std::collections::BTreeSet;

use kurbo::{Rect, Size};
use railcheck_diagram::Diagram;
use railcheck_diagram::text::FontFile;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg;

use crate::svg::css::scheme::ColorScheme;
use crate::svg::css::values::DEFAULT_FONT_SIZE;
use crate::svg::document::Document;
use crate::svg::error::SvgError;
use crate::svg::limits::Trust;
use crate::svg::options::ReadOptions;
use crate::svg::raster::font_resolver::FontResolver;
use crate::svg::raster::normalize::normalize_svg;
use crate::svg::raster::unreproduced::find_unreproduced_features;
use crate::svg::read::read_document;

/// The pixel count limit of a raster or an embedded image.
const MAX_PIXELS: f64 = 100e6;
/// A size that exceeds a whole number of pixels by less than this is rounded down.
const ROUNDING_TOLERANCE_PX: f64 = 1e-3;

/// The size of the output raster.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RasterSize {
    /// Output pixels per CSS pixel.
    Scale(f64),
    /// The output width in pixels.
    Width(u32),
}

/// An SVG parsed once, for both checking and rasterising.
#[derive(Debug)]
pub struct Svg {
    diagram: Diagram,
    tree: usvg::Tree,
    unreproduced_features: BTreeSet<&'static str>,
}

/// Rasterises `svg` in the colour scheme `scheme`. Uses only bundled and embedded fonts, and reads
/// no file or URL. The image is stretched by less than one pixel to fill the raster.
///
/// ```
/// use railcheck_import::svg::{ColorScheme, RasterSize, rasterize};
///
/// let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 3">
///   <rect width="4" height="3" fill="var(--page, light-dark(white, blue))"/>
/// </svg>"#;
/// let pixels = rasterize(svg, ColorScheme::Dark, RasterSize::Scale(2.0))?;
/// assert_eq!((pixels.width(), &pixels.data()[..4]), (8, &[0, 0, 255, 255][..]));
/// # Ok::<(), railcheck_import::svg::SvgError>(())
/// ```
///
/// # Errors
/// As [`Svg::parse`] and [`Svg::rasterize`].
pub fn rasterize(svg: &str, scheme: ColorScheme, size: RasterSize) -> Result<Pixmap, SvgError> {
    rasterize_with_fonts(svg, scheme, size, &[])
}

/// Like [`rasterize`]. A character that no bundled or embedded font has is drawn from the first of
/// `fallback_fonts` that has it, centred on its estimated box.
///
/// # Errors
/// As [`rasterize`].
pub fn rasterize_with_fonts(
    svg: &str,
    scheme: ColorScheme,
    size: RasterSize,
    fallback_fonts: &[FontFile],
) -> Result<Pixmap, SvgError> {
    Svg::parse_with_fonts(svg, scheme, &ReadOptions::default(), fallback_fonts)?
        .render_pixmap(size, true)
}

impl Svg {
    /// Parses `svg` for the colour scheme `scheme`.
    ///
    /// # Errors
    /// As [`read_svg`](crate::svg::read_svg), or an embedded image is too large.
    pub fn parse(svg: &str, scheme: ColorScheme) -> Result<Self, SvgError> {
        Self::parse_with_options(svg, scheme, &ReadOptions::default())
    }

    /// Like [`Svg::parse`], and assigns the roles of the diagram with `options`.
    ///
    /// # Errors
    /// As [`Svg::parse`].
    pub fn parse_with_options(
        svg: &str,
        scheme: ColorScheme,
        options: &ReadOptions,
    ) -> Result<Self, SvgError> {
        Self::parse_with_fonts(svg, scheme, options, &[])
    }

    fn parse_with_fonts(
        svg: &str,
        scheme: ColorScheme,
        options: &ReadOptions,
        fallback_fonts: &[FontFile],
    ) -> Result<Self, SvgError> {
        Document::open(svg, Trust::Untrusted, |document| {
            let diagram = read_document(document, options)?;
            let normalized = normalize_svg(document, scheme, diagram.canvas.size())?;
            let fonts = FontResolver(fallback_fonts);
            let unreproduced_features = find_unreproduced_features(document, &diagram.limitations);
            Ok(Self { diagram, unreproduced_features, tree: build_usvg_tree(&normalized, &fonts)? })
        })
    }

    /// The diagram that [`read_svg`](crate::svg::read_svg) returns for this SVG.
    #[must_use]
    pub fn diagram(&self) -> &Diagram {
        &self.diagram
    }

    /// The names of the features in this SVG that a browser renders and the rasteriser does not,
    /// such as `animations`. If there are any, equal rasters do not prove equal images.
    #[must_use]
    pub fn unreproduced_features(&self) -> &BTreeSet<&'static str> {
        &self.unreproduced_features
    }

    /// The size in CSS pixels.
    #[must_use]
    pub fn size(&self) -> Size {
        Size::new(self.tree.size().width().into(), self.tree.size().height().into())
    }

    /// Rasterises on a transparent background, at exactly the requested scale.
    ///
    /// # Errors
    /// The raster would be empty, or have over 100 million pixels.
    pub fn rasterize(&self, size: RasterSize) -> Result<Pixmap, SvgError> {
        self.render_pixmap(size, false)
    }

    /// Returns a box in CSS pixels outside which this SVG and `other` have equal rasters, or `None`
    /// if they draw the same everywhere. It compares the render trees, and rasterises nothing.
    #[must_use]
    pub fn find_changed_region(&self, other: &Self) -> Option<Rect> {
        region::find_changed_region([&self.tree, &other.tree])
    }

    /// Rasterises `region`, in CSS pixels, at `scale` on a transparent background.
    ///
    /// # Errors
    /// As [`Svg::rasterize`].
    #[expect(clippy::cast_possible_truncation, reason = "resvg computes in f32")]
    pub fn rasterize_region(&self, region: Rect, scale: f64) -> Result<Pixmap, SvgError> {
        let mut pixmap = create_pixmap((region.size() * scale).ceil())?;
        let transform = Transform::from_scale(scale as f32, scale as f32)
            .pre_translate(-region.x0 as f32, -region.y0 as f32);
        resvg::render(&self.tree, transform, &mut pixmap.as_mut());
        Ok(pixmap)
    }

    #[expect(clippy::cast_possible_truncation, reason = "resvg computes in f32")]
    fn render_pixmap(&self, size: RasterSize, stretch_to_fill: bool) -> Result<Pixmap, SvgError> {
        let scale = match size {
            RasterSize::Scale(scale) => scale,
            RasterSize::Width(width) => f64::from(width) / self.size().width,
        };
        let pixels @ Size { width, height } =
            (self.size() * scale - Size::new(ROUNDING_TOLERANCE_PX, ROUNDING_TOLERANCE_PX)).ceil();
        let mut pixmap = create_pixmap(pixels)?;
        let [x, y] = if stretch_to_fill {
            [width / self.size().width, height / self.size().height]
        } else {
            [scale; 2]
        };
        resvg::render(&self.tree, Transform::from_scale(x as f32, y as f32), &mut pixmap.as_mut());
        Ok(pixmap)
    }
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the size is checked")]
fn create_pixmap(size: Size) -> Result<Pixmap, SvgError> {
    let pixmap =
        (size.area() <= MAX_PIXELS).then(|| Pixmap::new(size.width as u32, size.height as u32));
    pixmap.flatten().ok_or_else(|| build_pixel_limit_error("a raster", size))
}

fn build_pixel_limit_error(subject: &str, Size { width, height }: Size) -> SvgError {
    let limit = MAX_PIXELS / 1e6;
    SvgError::for_file(format!(
        "{subject} of {width} x {height} pixels is outside the limit of 1 to {limit} million pixels"
    ))
}

#[expect(clippy::cast_possible_truncation, reason = "the default font size is exact in f32")]
fn build_usvg_tree(normalized: &str, fonts: &FontResolver) -> Result<usvg::Tree, SvgError> {
    let oversized_image = std::sync::OnceLock::new();
    let decode = usvg::ImageHrefResolver::default_data_resolver();
    let image_href = usvg::ImageHrefResolver {
        resolve_string: Box::new(|_, _, _| None),
        resolve_data: Box::new(|mime, data, options, resolvers| {
            let Ok(header) = imagesize::blob_size(&data) else {
                // The same limits apply to an embedded SVG.
                let inner = Svg::parse(str::from_utf8(&data).ok()?, ColorScheme::Light).ok()?;
                return Some(usvg::ImageKind::SVG(inner.tree));
            };
            let to_f64 = |pixels: usize| f64::from(u32::try_from(pixels).unwrap_or(u32::MAX));
            let size = Size::new(to_f64(header.width), to_f64(header.height));
            if size.area() > MAX_PIXELS {
                oversized_image.get_or_init(|| size);
                return None;
            }
            decode(mime, data, options, resolvers)
        }),
    };
    let options = usvg::Options {
        font_family: "serif".into(),
        font_size: DEFAULT_FONT_SIZE as f32,
        ..<_>::default()
    };
    let tree =
        usvg::Tree::from_str(normalized, &options, &usvg::Resolvers { image_href, font: fonts });
    match oversized_image.get() {
        Some(&size) => Err(build_pixel_limit_error("an embedded image", size)),
        None => tree.map_err(|error| SvgError::for_file(format!("cannot be rasterised: {error}"))),
    }
}
