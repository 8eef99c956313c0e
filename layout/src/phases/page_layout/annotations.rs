//! Positions the text of `text` directives.

use itertools::Itertools;
use kurbo::{Rect, Size, Vec2};

use super::obstacles::iter_obstacles;
use crate::geometry::{GraphGeometry, PlacedText, TextAnchor};
use crate::map::{Alignment, Annotation, Map};
use crate::util::line_breaking::TextBlock;

/// The clearance between an annotation and anything else.
const CLEARANCE_PX: f64 = 4.0;
/// The wrap width of an annotation that specifies none.
const DEFAULT_WRAP_WIDTH_EM: f64 = 200.0;

/// Places each annotation at its coordinates, at least `margin` px from the canvas's top and left
/// edges, then moves it down until it clears `graph`, `page_elements` and the earlier annotations.
pub(super) fn place_annotations(
    map: &Map,
    graph: &GraphGeometry,
    page_elements: impl Iterator<Item = Rect>,
    margin: f64,
) -> Vec<PlacedText> {
    if map.annotations.is_empty() {
        return Vec::new();
    }
    let mut obstacles = iter_obstacles(graph).chain(page_elements).collect_vec();
    let place_annotation = |annotation| {
        let text = lay_out_annotation(annotation, graph.style.legend_size);
        let bounds = text.bounds();
        let mut offset = Vec2::new((margin - bounds.x0).max(0.0), (margin - bounds.y0).max(0.0));
        obstacles.sort_by(|a, b| a.y0.total_cmp(&b.y0));
        for obstacle in obstacles.iter().map(|rect| rect.inflate(CLEARANCE_PX, CLEARANCE_PX)) {
            if obstacle.overlaps(bounds + offset) {
                offset.y = obstacle.y1 - bounds.y0;
            }
        }
        obstacles.push(bounds + offset);
        text.translated(offset)
    };
    map.annotations.iter().map(place_annotation).collect()
}

fn lay_out_annotation(annotation: &Annotation, default_font_size: f64) -> PlacedText {
    let font_size = annotation.font_size.unwrap_or(default_font_size);
    let wrap_width_em = annotation.width.map_or(DEFAULT_WRAP_WIDTH_EM, |width| width / font_size);
    let block = TextBlock::new_strict(&annotation.text, font_size, annotation.bold, wrap_width_em);
    let size = Size::new(annotation.width.unwrap_or(block.size.width), block.size.height);
    let text_anchor = match annotation.alignment {
        Alignment::Center => TextAnchor::Middle,
        Alignment::Right => TextAnchor::End,
        _ => TextAnchor::Start,
    };
    block.position_in(Rect::from_origin_size(annotation.position, size), text_anchor)
}
