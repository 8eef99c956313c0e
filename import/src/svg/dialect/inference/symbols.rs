//! Classifies the bodies without text: ports, details of a node, and icons that are nodes.

use std::cmp::Reverse;

use kurbo::{Line, Rect, Shape, Size};
use railcheck_diagram::geometry::{
    EPSILON, RTree, build_square, clip_segment_inclusive, compute_max_protrusion,
    compute_rect_distance,
};

use crate::svg::dialect::inference::drawing::{
    Body, BodyKind, CurveKind, Drawing, Region, TextOwner, compute_covered_ratio,
};

const MAX_PORT_SIZE_EM: f64 = 1.3;
/// The largest distance between a port and its node, and between the parts of an icon.
const MAX_CONTACT_GAP_PX: f64 = 1.5;
/// A shape belongs to a node that covers this fraction of it.
const MIN_DETAIL_RATIO: f64 = 0.5;
const MAX_ICON_SIZE_EM: f64 = 12.0;
const MIN_ICON_SIZE_EM: f64 = 0.5;
/// The largest size of a stroke that is part of an icon.
const MAX_ICON_STROKE_SIZE_EM: f64 = 6.0;
/// The largest difference in paint order between consecutive parts of an icon.
const MAX_ITEM_DISTANCE: usize = 2;
/// The largest distance between an icon and the end of an edge, or its caption.
const MAX_GAP_EM: f64 = 1.2;

/// A curve that ends deeper inside a shape leads to something else.
const MAX_END_DEPTH_EM: f64 = 2.0;

#[derive(Clone, Copy)]
enum Part {
    Body(usize),
    Curve(usize),
}

pub(super) fn classify_symbols(drawing: &mut Drawing) {
    let ends = drawing.index_ends();
    let nodes = drawing.index_bodies(|body| body.kind == BodyKind::Node);
    classify_node_parts(drawing, &ends, &nodes);
    let lifelines = drawing.index_segments(|curve| curve.kind == CurveKind::Lifeline);
    let mut clusters = cluster_parts(drawing);
    clusters.sort_by_key(|(bounds, _)| Reverse(bounds.area().to_bits()));
    let index = RTree::new(clusters.iter().map(|(bounds, _)| *bounds).zip(0..));
    let mut is_icon = vec![false; clusters.len()];
    for (cluster, (bounds, parts)) in clusters.iter().enumerate() {
        // A shape on a lifeline is an activation bar, and one on a node or icon is a part of it.
        let interior = bounds.inset(-MAX_CONTACT_GAP_PX.min(bounds.size().min_side() / 2.0));
        is_icon[cluster] = drawing.query(&lifelines, interior).next().is_none()
            && drawing.query(&nodes, interior).next().is_none()
            && !drawing.query(&index, interior).any(|other: usize| is_icon[other])
            && add_icon(drawing, &ends, *bounds, parts);
    }
}

fn classify_node_parts(drawing: &mut Drawing, ends: &RTree<(usize, usize)>, nodes: &RTree<usize>) {
    let mut port_size: Option<Size> = None;
    for index in 0..drawing.bodies.len() {
        let Body { kind: BodyKind::Unassigned, bounds, .. } = drawing.bodies[index] else {
            continue;
        };
        let area = bounds.inflate(MAX_CONTACT_GAP_PX, MAX_CONTACT_GAP_PX);
        let is_small = bounds.size().max_side() <= MAX_PORT_SIZE_EM * drawing.em;
        let kind = drawing.query(nodes, area).find_map(|node| {
            let reach = bounds.size().max_side() / 2.0 + MAX_CONTACT_GAP_PX;
            let is_on_outline =
                is_small && drawing.measure_depth(node, bounds.center()).abs() <= reach;
            if is_on_outline && drawing.query(ends, area).next().is_some() {
                return Some(BodyKind::Port(node));
            }
            let ratio = compute_covered_ratio(bounds, drawing.bodies[node].bounds);
            (is_on_outline || ratio >= MIN_DETAIL_RATIO).then_some(BodyKind::Detail(node))
        });
        if matches!(kind, Some(BodyKind::Port(_))) {
            port_size = Some(bounds.size());
        }
        drawing.bodies[index].kind = kind.unwrap_or(BodyKind::Unassigned);
    }
    // A port that is detached from its node is not a node itself.
    for body in drawing.bodies.iter_mut().filter(|body| body.kind == BodyKind::Unassigned) {
        if port_size.is_some_and(|size| (size - body.bounds.size()).to_vec2().hypot() < EPSILON) {
            body.kind = BodyKind::Background;
        }
    }
}

/// Returns the runs of small shapes and strokes that are adjacent in paint order and touch.
fn cluster_parts(drawing: &Drawing) -> Vec<(Rect, Vec<Part>)> {
    let is_below = |bounds: Rect, size_em: f64| bounds.size().max_side() <= size_em * drawing.em;
    let bodies =
        drawing.bodies.iter().enumerate().filter(|(_, body)| body.kind == BodyKind::Unassigned);
    let curves = drawing.curves.iter().enumerate().filter(|(_, curve)| {
        curve.is_unassigned()
            && !curve.is_directed()
            && curve.declared.is_none()
            && is_below(curve.bounds, MAX_ICON_STROKE_SIZE_EM)
    });
    let mut parts: Vec<_> = bodies
        .map(|(index, body)| (drawing.get_first_item(index), body.bounds, Part::Body(index)))
        .chain(curves.map(|(index, curve)| (curve.item, curve.bounds, Part::Curve(index))))
        .collect();
    parts.sort_by_key(|&(item, ..)| item);
    let (mut clusters, mut previous_item) = (Vec::<(Rect, Vec<Part>)>::new(), 0);
    for (item, bounds, part) in parts {
        match clusters.last_mut() {
            Some((union, members))
                if (item - previous_item <= MAX_ITEM_DISTANCE || union.contains_rect(bounds))
                    && compute_rect_distance(*union, bounds) <= drawing.em / 3.0
                    && is_below(union.union(bounds), MAX_ICON_SIZE_EM) =>
            {
                *union = union.union(bounds);
                members.push(part);
            }
            _ => clusters.push((bounds, vec![part])),
        }
        previous_item = item;
    }
    clusters.retain(|(_, parts)| parts.iter().any(|part| matches!(part, Part::Body(_))));
    clusters
}

/// Makes a node of a cluster at which an arrow ends, or which has a caption and any curve. Returns
/// whether it did.
fn add_icon(
    drawing: &mut Drawing,
    ends: &RTree<(usize, usize)>,
    bounds: Rect,
    parts: &[Part],
) -> bool {
    let gap = MAX_GAP_EM * drawing.em;
    let captions = find_captions(drawing, bounds);
    let reach =
        captions.iter().fold(bounds, |union, &text| union.union(drawing.texts[text].bounds));
    // The dot at a junction of wires has no arrow.
    let is_named = !captions.is_empty() && bounds.size().min_side() >= drawing.em;
    let is_connected = drawing.query(ends, reach.inflate(gap, gap)).any(|(curve, end)| {
        let curve = &drawing.curves[curve];
        let (tip, direction) = (curve.ends[end].tip, curve.ends[end].direction);
        !bounds.inset(MAX_CONTACT_GAP_PX).contains(curve.ends[1 - end].tip)
            && (curve.is_directed() || is_named)
            && compute_max_protrusion(build_square(tip, 0.0), bounds)
                > -MAX_END_DEPTH_EM * drawing.em
            && clip_segment_inclusive(
                Line::new(tip, tip + direction * gap),
                reach.inset(MAX_CONTACT_GAP_PX),
            )
            .is_some()
    });
    if !is_connected || bounds.size().max_side() < MIN_ICON_SIZE_EM * drawing.em {
        return false;
    }
    let node = match *parts {
        [Part::Body(body)] => body,
        _ => merge_parts(drawing, bounds, parts),
    };
    (drawing.bodies[node].kind, drawing.bodies[node].is_weak) = (BodyKind::Node, true);
    for text in captions {
        drawing.texts[text].owner = Some(TextOwner::Caption(node));
    }
    true
}

/// Adds a body whose outline is `bounds`, with `parts` as its details.
fn merge_parts(drawing: &mut Drawing, bounds: Rect, parts: &[Part]) -> usize {
    let node = drawing.bodies.len();
    for &part in parts {
        match part {
            Part::Body(body) => drawing.bodies[body].kind = BodyKind::Detail(node),
            Part::Curve(curve) => drawing.curves[curve].kind = CurveKind::Detail(node),
        }
    }
    drawing.bodies.push(Body {
        regions: vec![drawing.regions.len()],
        shadows: Vec::new(),
        bounds,
        texts: Vec::new(),
        kind: BodyKind::Node,
        parent: None,
        declared: None,
        is_weak: true,
    });
    drawing.regions.push(Region::from_path(Region::NO_ITEM, bounds.to_path(0.0)));
    node
}

/// Returns the lines of the text that is centred below `bounds`, or else above it.
fn find_captions(drawing: &Drawing, bounds: Rect) -> Vec<usize> {
    let gap = MAX_GAP_EM * drawing.em;
    let candidates = drawing.query(&drawing.text_index, bounds.inflate(0.0, gap)).filter(|&text| {
        drawing.is_free_text(text)
            && (drawing.texts[text].bounds.center().x - bounds.center().x).abs() <= drawing.em
    });
    let first =
        candidates.min_by_key(|&text| (drawing.texts[text].bounds.y1 < bounds.center().y, text));
    first.map_or_else(Vec::new, |first| drawing.find_block(first).collect())
}
