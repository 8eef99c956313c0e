//! Combines the pixel and markup comparisons of two SVGs.

use kurbo::{Affine, Rect};
use railcheck_oracle::import::svg::{ColorScheme, Svg, SvgError};

use super::ignored_text::remove_ignored_text;
use super::markup::{MarkupDifference, compare_markup};
use super::outlines::count_perturbed_outlines;
use super::pixels::{compare_pixmaps, differ_only_at_edges};
use crate::build_manifest::to_xywh;
use crate::diff::loaded::LoadedSvg;
use crate::diff::matching::{BASE, HEAD};
use crate::diff::options::DiffOptions;
use crate::diff::text_pruning::remove_common_text;
use crate::page::supports_dark_scheme;

/// A changed region with more pixels than this is scaled down to it for comparison.
const MAX_PIXELS: f64 = 16e6;

/// Why a change is or is not visible.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::diff) enum Visibility {
    #[default]
    PixelsDiffer,
    /// No pixel differs, but the markup differs in something that the rasteriser cannot verify.
    Unproved,
    Same,
    WithinTolerance,
    IgnoredText,
}

impl Visibility {
    pub fn is_visible(self) -> bool {
        matches!(self, Self::PixelsDiffer | Self::Unproved)
    }
}

#[derive(Default)]
pub(in crate::diff) struct ImageDifference {
    pub visibility: Visibility,
    pub changed_pixels: u64,
    pub regions: Vec<[f64; 4]>,
}

/// The result of rasterising both sides in one colour scheme.
#[derive(Default)]
struct RasterDifference {
    changed_pixels: u64,
    regions: Vec<[f64; 4]>,
    is_downscaled: bool,
    /// Whether a differing pixel is in a flat area, so that antialiasing does not explain it.
    has_area_difference: bool,
}

pub(in crate::diff) fn compare_images(
    sides: [&LoadedSvg; 2],
    options: &DiffOptions,
) -> Result<ImageDifference, SvgError> {
    if sides[0].text == sides[1].text {
        return Ok(ImageDifference { visibility: Visibility::Same, ..ImageDifference::default() });
    }
    let filtered_texts = sides.map(|side| remove_ignored_text(&side.text, options.ignored_text));
    let has_ignored_text = filtered_texts.iter().any(Option::is_some);
    let texts = [BASE, HEAD]
        .map(|side| filtered_texts[side].as_ref().unwrap_or(&sides[side].text).as_str());
    let mut difference = if sides.iter().any(|side| side.is_text_omitted) {
        compare_text_heavy_images(texts, options.pixel_tolerance)?
    } else if has_ignored_text {
        parse_and_compare(texts.map(String::from), options.pixel_tolerance)?
    } else {
        compare_filtered_images(sides, options.pixel_tolerance)?
    };
    if difference.visibility == Visibility::Same && has_ignored_text {
        difference.visibility = Visibility::IgnoredText;
    }
    Ok(difference)
}

/// Compares two SVGs without their common text. That can show a change to be visible, but only the
/// complete documents can prove the opposite.
fn compare_text_heavy_images(
    texts: [&str; 2],
    tolerance: f64,
) -> Result<ImageDifference, SvgError> {
    if compare_markup(texts) == MarkupDifference::None {
        return Ok(ImageDifference { visibility: Visibility::Same, ..ImageDifference::default() });
    }
    match remove_common_text(texts).map(|pruned| parse_and_compare(pruned, tolerance)) {
        Some(Ok(difference)) if difference.visibility == Visibility::PixelsDiffer => Ok(difference),
        _ => parse_and_compare(texts.map(String::from), tolerance),
    }
}

fn parse_and_compare(
    [base, head]: [String; 2],
    tolerance: f64,
) -> Result<ImageDifference, SvgError> {
    let (base, head) = rayon::join(|| LoadedSvg::parse(base), || LoadedSvg::parse(head));
    compare_filtered_images([&base?, &head?], tolerance)
}

fn compare_filtered_images(
    sides: [&LoadedSvg; 2],
    tolerance: f64,
) -> Result<ImageDifference, SvgError> {
    let mut raster = compare_rasters(sides.map(|side| &side.svg))?;
    let mut visibility = classify_difference(sides, &raster, tolerance);
    if visibility != Visibility::PixelsDiffer
        && sides.iter().any(|side| supports_dark_scheme(&side.text))
    {
        let [base, head] = sides.map(|side| Svg::parse(&side.text, ColorScheme::Dark));
        let dark = compare_rasters([&base?, &head?])?;
        if dark.changed_pixels > 0 || dark.is_downscaled {
            visibility = classify_difference(sides, &dark, tolerance);
            raster = dark;
        }
    }
    Ok(ImageDifference {
        visibility,
        changed_pixels: raster.changed_pixels,
        regions: raster.regions,
    })
}

fn classify_difference(
    sides: [&LoadedSvg; 2],
    raster: &RasterDifference,
    tolerance: f64,
) -> Visibility {
    if raster.has_area_difference {
        return Visibility::PixelsDiffer;
    }
    let has_equal_pixels = raster.changed_pixels == 0;
    let is_reproduced = sides.iter().all(|side| {
        side.svg.unreproduced_features().is_empty() && !has_environment_query(&side.text)
    });
    let is_proof = has_equal_pixels && is_reproduced && !raster.is_downscaled;
    let is_within_tolerance = |shape_count| {
        let scale = sides[1].svg.size().width / sides[1].svg.diagram().canvas.width();
        let scenes = sides.map(|side| &side.svg.diagram().scene);
        // A shape that is not in the scene, such as a clip path, has no measured distance.
        tolerance > 0.0
            && count_perturbed_outlines(scenes, tolerance / scale)
                .is_some_and(|count| count >= shape_count)
    };
    match compare_markup(sides.map(|side| side.text.as_str())) {
        MarkupDifference::None if has_equal_pixels => Visibility::Same,
        MarkupDifference::Coordinates(_) | MarkupDifference::Graphics if is_proof => {
            Visibility::Same
        }
        MarkupDifference::Coordinates(count) if is_within_tolerance(count) => {
            Visibility::WithinTolerance
        }
        _ if has_equal_pixels => Visibility::Unproved,
        _ => Visibility::PixelsDiffer,
    }
}

/// Whether `svg` has a media query on anything but the colour scheme. The rasteriser evaluates it
/// for only one viewport and device.
fn has_environment_query(svg: &str) -> bool {
    let mut queries = svg.split("@media").skip(1).filter_map(|rest| rest.split('{').next());
    queries.any(|query| query.matches('(').count() != 1 || !query.contains("prefers-color-scheme"))
}

/// Compares two images aligned at their top left corners. A pixel that is in only one image counts
/// as changed, but belongs to no region.
fn compare_rasters([base, head]: [&Svg; 2]) -> Result<RasterDifference, SvgError> {
    let sizes = [base, head].map(|svg| svg.size().ceil());
    let shared = sizes[0].min(sizes[1]).to_rect();
    let unshared_pixels = round_to_u64(sizes.iter().map(|size| size.area() - shared.area()).sum());
    let mut difference = RasterDifference {
        changed_pixels: unshared_pixels,
        has_area_difference: unshared_pixels > 0,
        ..RasterDifference::default()
    };
    let region = base.find_changed_region(head).map(|region| region.intersect(shared));
    let Some(region) = region.filter(|region| region.area() > 0.0) else { return Ok(difference) };
    let scale = (MAX_PIXELS / region.area()).sqrt().min(1.0);
    let (before, after) = rayon::join(
        || base.rasterize_region(region, scale),
        || head.rasterize_region(region, scale),
    );
    let (before, after) = (before?, after?);
    let pixel_diff = compare_pixmaps(&before, &after);
    let to_image = Affine::translate(region.origin().to_vec2()) * Affine::scale(1.0 / scale);
    let to_image_box = |&region: &Rect| to_xywh(to_image.transform_rect_bbox(region));
    difference.changed_pixels +=
        round_to_u64(f64::from(pixel_diff.changed_count) / (scale * scale));
    difference.regions = pixel_diff.regions.iter().map(to_image_box).collect();
    difference.is_downscaled = scale < 1.0;
    difference.has_area_difference |=
        pixel_diff.changed_count > 0 && !differ_only_at_edges([&before, &after]);
    Ok(difference)
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "an area is non-negative, and the cast saturates"
)]
pub(in crate::diff) fn round_to_u64(area: f64) -> u64 {
    area.round() as u64
}
