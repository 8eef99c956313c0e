//! Assigns each text to the node or group that contains it, or to the edge that it labels.

use std::collections::HashMap;
use std::ops::Range;

use kurbo::{Line, Rect, Shape};
use railcheck_diagram::geometry::{
    RTree, clip_segment_inclusive, compute_rect_distance, compute_segment_distance,
};

use crate::svg::dialect::inference::drawing::{BodyKind, Curve, Drawing, TextOwner};

/// The largest distance between a label and its edge.
const MAX_LABEL_GAP_EM: f64 = 1.2;
/// The same for a label that is painted directly after its edge.
const MAX_ADJACENT_LABEL_GAP_EM: f64 = 2.5;
/// The height of the band at the top of a group that holds its title, in font sizes of the title.
const TITLE_BAND_EM: f64 = 2.5;
/// Text that is larger than this is a heading.
const MAX_LABEL_SIZE_EM: f64 = 1.4;
/// The largest difference between equal font sizes.
const FONT_SIZE_TOLERANCE_PX: f64 = 0.1;

/// The lines of one label.
struct Block {
    texts: Range<usize>,
    bounds: Rect,
    /// The edge that is painted directly before it.
    preceding_edge: Option<usize>,
}

pub(super) fn assign_texts(drawing: &mut Drawing) {
    let segments = drawing.index_segments(Curve::is_edge);
    let mut far_blocks = Vec::new();
    let mut adjacent_label_size = None;
    for block in collect_blocks(drawing) {
        let first = block.texts.start;
        let body = drawing.find_host_body(first);
        let owner = if is_content(drawing, &block) {
            body.map(TextOwner::Content)
        } else if let Some(edge) = find_labelled_edge(drawing, &segments, &block) {
            if block.preceding_edge == Some(edge) {
                adjacent_label_size = Some(drawing.texts[first].size);
            }
            Some(TextOwner::Curve(edge))
        } else {
            far_blocks.extend(block.preceding_edge.map(|edge| (block.texts.clone(), edge)));
            body.map(TextOwner::Content)
        };
        for text in block.texts {
            drawing.texts[text].owner = drawing.texts[text].owner.or(owner);
        }
    }
    // Where labels are painted between the edges, a text in that position is a label at any distance.
    for (texts, edge) in far_blocks {
        let (size, next_item) =
            (drawing.texts[texts.start].size, drawing.texts[texts.end - 1].item + 1);
        let next_curve = drawing.curves.binary_search_by_key(&next_item, |curve| curve.item);
        if adjacent_label_size.is_some_and(|other| (size - other).abs() < FONT_SIZE_TOLERANCE_PX)
            && next_curve.is_ok_and(|curve| drawing.curves[curve].is_edge())
        {
            for text in &mut drawing.texts[texts] {
                if !matches!(text.owner, Some(TextOwner::Caption(_))) {
                    text.owner = Some(TextOwner::Curve(edge));
                }
            }
        }
    }
}

fn collect_blocks(drawing: &Drawing) -> Vec<Block> {
    let edges = drawing.curves.iter().enumerate().filter(|(_, curve)| curve.is_edge());
    let edge_by_next_item: HashMap<usize, usize> =
        edges.map(|(index, curve)| (curve.find_last_item() + 1, index)).collect();
    let (mut blocks, mut first) = (Vec::new(), 0);
    while first < drawing.texts.len() {
        let texts = drawing.find_block(first);
        let bounds = drawing.texts[texts.clone()]
            .iter()
            .fold(drawing.texts[first].bounds, |union, text| union.union(text.bounds));
        let background = drawing
            .find_host_body(first)
            .filter(|&body| drawing.bodies[body].kind == BodyKind::Background);
        let first_item =
            background.map_or(drawing.texts[first].item, |body| drawing.get_first_item(body));
        first = texts.end;
        blocks.push(Block {
            texts,
            bounds,
            preceding_edge: edge_by_next_item.get(&first_item).copied(),
        });
    }
    blocks
}

/// Whether `block` is the text of a node or badge, or the title of a group.
fn is_content(drawing: &Drawing, block: &Block) -> bool {
    let Some(index) = drawing.find_host_body(block.texts.start) else { return false };
    let (body, text) = (&drawing.bodies[index], &drawing.texts[block.texts.start]);
    match body.kind {
        // The label of an edge can overlap a node that has its own text.
        BodyKind::Node => {
            block.preceding_edge.is_none()
                || body.bounds.contains_rect(block.bounds)
                || body.texts.len() <= block.texts.len()
        }
        BodyKind::Detail(_) => true,
        BodyKind::Group => {
            block.preceding_edge.is_none()
                && (text.host.is_some_and(|host| drawing.regions[host].item + 1 == text.item)
                    || body.texts.first() == Some(&block.texts.start)
                        && text.bounds.y0 - body.bounds.y0 <= TITLE_BAND_EM * text.size)
        }
        _ => false,
    }
}

fn find_labelled_edge(
    drawing: &Drawing,
    segments: &RTree<(usize, Line)>,
    block: &Block,
) -> Option<usize> {
    let text = &drawing.texts[block.texts.start];
    if text.size > MAX_LABEL_SIZE_EM * drawing.em && !text.is_declared_label {
        return None;
    }
    let reach = MAX_ADJACENT_LABEL_GAP_EM * drawing.em;
    let candidates = drawing.query(segments, block.bounds.inflate(reach, reach)).filter_map(
        |(edge, segment)| {
            let distance = measure_distance(segment, block.bounds);
            let is_adjacent = block.preceding_edge == Some(edge);
            let max_distance = if is_adjacent || text.is_declared_label {
                reach
            } else {
                MAX_LABEL_GAP_EM * drawing.em
            };
            let center_distance = compute_segment_distance(segment, block.bounds.center());
            (distance <= max_distance).then_some((
                !is_adjacent,
                distance.to_bits(),
                center_distance.to_bits(),
                edge,
            ))
        },
    );
    candidates.min().map(|(.., edge)| edge)
}

fn measure_distance(segment: Line, bounds: Rect) -> f64 {
    if clip_segment_inclusive(segment, bounds).is_some() {
        return 0.0;
    }
    let corners = bounds.path_elements(0.0).filter_map(|element| element.end_point());
    let end_distances = [segment.p0, segment.p1]
        .map(|end| compute_rect_distance(Rect::from_points(end, end), bounds));
    corners
        .map(|corner| compute_segment_distance(segment, corner))
        .chain(end_distances)
        .fold(f64::INFINITY, f64::min)
}
