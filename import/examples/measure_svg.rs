//! Prints railcheck's side of the comparison with Chromium, for `scripts/compare_with_chromium.js`.
//!
//! The arguments are pairs of an SVG and Chromium's screenshot of it, or `-` for none. The output
//! has one line of JSON for each pair.

use std::error::Error;

use itertools::Itertools;
use kurbo::{Rect, Shape};
use railcheck_diagram::{Geometry, Role, SceneItem};
use railcheck_import::svg::{ColorScheme, RasterSize, decode_svg, rasterize, read_svg};
use railcheck_import::tiny_skia::Pixmap;
use serde_json::{Value, json};

/// Images are compared in squares of this size, in px, which averages out anti-aliasing.
const BLOCK_SIZE: usize = 4;
/// Two squares differ if the mean of a channel differs by more than this.
const MAX_CHANNEL_DIFFERENCE: i32 = 48;

fn main() {
    for (svg_path, screenshot_path) in std::env::args().skip(1).tuples() {
        let result = measure_file(&svg_path, &screenshot_path);
        println!("{}", result.unwrap_or_else(|error| json!({ "error": error.to_string() })));
    }
}

fn measure_file(svg_path: &str, screenshot_path: &str) -> Result<Value, Box<dyn Error>> {
    let bytes = std::fs::read(svg_path)?;
    let svg = decode_svg(&bytes)?;
    let diagram = read_svg(&svg)?;
    let mut items = diagram.scene.items.iter().map(describe_item).collect_vec();
    // A dialect may turn the shape that fills the canvas into the background.
    if diagram.scene.background.is_some() {
        let Rect { x0, y0, x1, y1 } = diagram.canvas;
        items.push(json!({ "text": null, "box": [x0, y0, x1, y1], "isGenerated": true }));
    }
    let mut raster_difference = None;
    if screenshot_path != "-" {
        let expected = Pixmap::load_png(screenshot_path)?;
        let actual = rasterize(&svg, ColorScheme::Light, RasterSize::Width(expected.width()));
        raster_difference = Some(actual.map_or(1.0, |actual| compare_pixmaps(&actual, &expected)));
    }
    Ok(json!({ "items": items, "rasterDifference": raster_difference }))
}

fn describe_item(item: &SceneItem) -> Value {
    let (text, bounds) = match &item.geometry {
        Geometry::Text(run) => {
            let boxes =
                run.iter_glyph_boxes().map(|bounds| run.transform.transform_rect_bbox(bounds));
            (Some(&run.text), boxes.reduce(|a, b| a.union(b)).unwrap_or_default())
        }
        Geometry::Stroke { path, .. } | Geometry::Shape { path, .. } => (None, path.bounding_box()),
    };
    let Rect { x0, y0, x1, y1 } = bounds;
    // Markers, HTML backgrounds and outlined text have no element of the same kind in the DOM.
    let is_outlined =
        matches!(&item.geometry, Geometry::Text(run) if run.layout.glyph_boxes.is_empty());
    let is_generated =
        is_outlined || text.is_none() && matches!(item.role, Role::Arrow | Role::Decoration);
    json!({ "text": text.filter(|_| !is_outlined), "box": [x0, y0, x1, y1], "isGenerated": is_generated })
}

/// Returns the fraction of squares that differ, with both images on white.
fn compare_pixmaps(actual: &Pixmap, expected: &Pixmap) -> f64 {
    let [actual_blocks, expected_blocks] = [actual, expected].map(sum_blocks);
    let (mut different_count, mut total_count) = (0.0, 0.0_f64);
    for (actual, expected) in actual_blocks.iter().zip(&expected_blocks) {
        let limit = MAX_CHANNEL_DIFFERENCE * actual[3].max(expected[3]);
        let is_different =
            (0..3).any(|channel| (actual[channel] - expected[channel]).abs() > limit);
        different_count += f64::from(is_different);
        total_count += 1.0;
    }
    different_count / total_count.max(1.0)
}

/// Returns, for each square, the sums of the distances of red, green and blue from white, and the
/// pixel count.
fn sum_blocks(pixmap: &Pixmap) -> Vec<[i32; 4]> {
    let width = pixmap.width() as usize;
    let column_count = width.div_ceil(BLOCK_SIZE);
    let mut blocks = vec![[0; 4]; column_count * (pixmap.height() as usize).div_ceil(BLOCK_SIZE)];
    for (index, pixel) in pixmap.data().chunks_exact(4).enumerate() {
        let block =
            &mut blocks[index / width / BLOCK_SIZE * column_count + index % width / BLOCK_SIZE];
        for channel in 0..3 {
            block[channel] += i32::from(pixel[3]) - i32::from(pixel[channel]);
        }
        block[3] += 1;
    }
    blocks
}
