//! Recognises text that was exported as paths, so that the shapes around it are nodes.

use kurbo::{BezPath, Line, PathEl, Rect, Shape};

use crate::svg::dialect::inference::drawing::{Drawing, Region, Text};

const MIN_GLYPH_COUNT: usize = 3;
/// The largest gap between consecutive glyphs, as a fraction of the height of the tallest.
const MAX_GLYPH_GAP_RATIO: f64 = 0.8;
/// The font size as a multiple of the height of the tallest glyph.
const FONT_SIZE_RATIO: f64 = 1.35;
/// A logo has fewer labels.
const MIN_LABEL_COUNT: usize = 3;

/// If `drawing` has no text, adds a text without content for each filled path of glyphs.
pub(super) fn find_outlined_texts(drawing: &mut Drawing) {
    if !drawing.texts.is_empty() {
        return;
    }
    let measure_size = |region: &Region| {
        measure_font_size(&region.path).filter(|_| !region.is_stroked && region.declared.is_none())
    };
    let labels: Vec<_> = drawing
        .regions
        .iter()
        .enumerate()
        .filter_map(|(index, region)| Some((index, measure_size(region)?)))
        .collect();
    if labels.len() < MIN_LABEL_COUNT {
        return;
    }
    for (index, size) in labels {
        let region = &mut drawing.regions[index];
        let (bounds, y) = (region.bounds, region.bounds.center().y);
        region.is_excluded = true;
        drawing.texts.push(Text {
            item: region.item,
            content: None,
            bounds,
            size,
            axis: Line::new((bounds.x0, y), (bounds.x1, y)),
            is_continuation: false,
            shares_element: false,
            is_declared_label: false,
            host: None,
            owner: None,
        });
    }
    drawing.index_texts(drawing.texts.iter().map(|text| text.size).collect());
}

/// Returns the font size if consecutive subpaths of `path` differ and advance to the right.
fn measure_font_size(path: &BezPath) -> Option<f64> {
    let glyphs: Vec<(Rect, &[PathEl])> =
        path.subpaths().map(|subpath| (subpath.bounding_box(), subpath)).collect();
    let height = glyphs.iter().map(|(bounds, _)| bounds.height()).fold(0.0, f64::max);
    let advances = glyphs.windows(2).filter(|pair| {
        let [(left, left_path), (right, right_path)] = [pair[0], pair[1]];
        right.center().x > left.x1
            && right.x0 - left.x1 <= MAX_GLYPH_GAP_RATIO * height
            && (right.y1 - left.y1).abs() < height / 2.0
            && left_path.len() != right_path.len()
    });
    (advances.count() + 1 >= MIN_GLYPH_COUNT).then_some(FONT_SIZE_RATIO * height)
}
