//! Attaches the ends of curves to nodes and groups, and decides which curves are edges.

use kurbo::{BezPath, Line, Rect};
use railcheck_diagram::geometry::{RTree, build_square, compute_segment_distance};

use crate::svg::dialect::inference::drawing::{
    Anchor, BodyKind, Curve, CurveEnd, CurveKind, Drawing,
};

/// The largest distance between an outline and an end that touches it.
pub(super) const MAX_CONTACT_GAP_EM: f64 = 0.35;
/// The largest distance at which an end is attached to something that it does not point at.
const MAX_NEAR_GAP_EM: f64 = 1.2;
/// The largest distance at which an arrow is attached to the node that it points at.
const MAX_POINTING_GAP_EM: f64 = 3.5;
/// The number of points at which the extension of an end is tested.
const RAY_SAMPLE_COUNT: u8 = 14;
/// The largest distance between the ends of two strokes of one line.
const MAX_JOINT_GAP_PX: f64 = 1.0;
/// The largest number of strokes that are joined into one edge.
const MAX_JOINED_COUNT: usize = 32;
/// Shorter curves without two attached ends are icons.
const MIN_FREE_ARROW_LENGTH_EM: f64 = 1.0;

struct Indices {
    /// Nodes, groups and ports.
    elements: RTree<usize>,
    /// The bodies that are none of those.
    decorations: RTree<usize>,
    segments: RTree<(usize, Line)>,
}

pub(super) fn find_edges(drawing: &mut Drawing) {
    let elements =
        drawing.index_bodies(|body| body.is_element() || matches!(body.kind, BodyKind::Port(_)));
    join_curves(drawing, &elements);
    let indices = Indices {
        elements,
        decorations: drawing
            .index_bodies(|body| matches!(body.kind, BodyKind::Unassigned | BodyKind::Detail(_))),
        segments: drawing.index_segments(|curve| curve.kind != CurveKind::Absorbed),
    };
    for index in 0..drawing.curves.len() {
        if matches!(drawing.curves[index].kind, CurveKind::Unassigned | CurveKind::Lifeline) {
            for end in [0, 1] {
                drawing.curves[index].ends[end].anchor = find_anchor(drawing, &indices, index, end);
            }
        }
    }
    for index in 0..drawing.curves.len() {
        if drawing.curves[index].is_unassigned() {
            drawing.curves[index].kind = classify_curve(drawing, &drawing.curves[index]);
        }
    }
    find_branches(drawing);
    weaken_inline_edges(drawing, &indices);
}

/// A line behind a row of opaque nodes connects them all. That is assumed if the line has no
/// arrowhead, or if the node that hides it has no edge of its own.
fn weaken_inline_edges(drawing: &mut Drawing, indices: &Indices) {
    let mut has_edge = vec![false; drawing.bodies.len()];
    for end in drawing.curves.iter().filter(|curve| curve.is_edge()).flat_map(|curve| &curve.ends) {
        if let Anchor::Body(body, _) = end.anchor {
            has_edge[body] = true;
        }
    }
    let mut inline_edges = Vec::new();
    for (index, body) in
        drawing.bodies.iter().enumerate().filter(|(_, body)| body.kind == BodyKind::Node)
    {
        let (region, center) = (&drawing.regions[body.regions[0]], body.bounds.center());
        let max_offset = MAX_CONTACT_GAP_EM * drawing.em;
        let segments = drawing.query(&indices.segments, build_square(center, max_offset));
        inline_edges.extend(segments.filter_map(|(edge, segment)| {
            let curve = &drawing.curves[edge];
            let is_end = curve
                .ends
                .iter()
                .any(|end| matches!(end.anchor, Anchor::Body(other, _) if other == index));
            let is_hidden = region.is_opaque() && region.item > curve.item;
            (curve.is_edge()
                && curve.declared.is_none()
                && is_hidden
                && !is_end
                && compute_segment_distance(segment, center) <= max_offset
                && !(curve.is_directed() && has_edge[index]))
                .then_some(edge)
        }));
    }
    for edge in inline_edges {
        drawing.curves[edge].kind = CurveKind::Edge { is_weak: true };
    }
}

/// Joins strokes of one style whose ends meet away from any node, where no third stroke ends.
fn join_curves(drawing: &mut Drawing, elements: &RTree<usize>) {
    let ends = drawing.index_ends();
    let find_partner = |curve: usize, end: usize| {
        let (first, gap) = (&drawing.curves[curve], MAX_CONTACT_GAP_EM * drawing.em);
        let tip = first.ends[end].tip;
        let mut others = drawing
            .query(&ends, build_square(tip, MAX_JOINT_GAP_PX))
            .filter(|&other| other != (curve, end));
        let (other, other_end) = others.next().filter(|_| others.next().is_none())?;
        let second = &drawing.curves[other];
        let is_at_node = drawing.query(elements, build_square(tip, gap)).any(|body| {
            drawing.bodies[body].kind != BodyKind::Group && drawing.measure_depth(body, tip) > -gap
        });
        let is_joint = other != curve
            && first.colors == second.colors
            && first.declared.or(second.declared).is_none()
            && first.ends[end].arrowhead.is_empty()
            && second.ends[other_end].arrowhead.is_empty();
        (is_joint && !is_at_node).then_some((other, other_end))
    };
    let partners: Vec<[Option<(usize, usize)>; 2]> = (0..drawing.curves.len())
        .map(|curve| {
            [0, 1].map(|end| {
                drawing.curves[curve].is_unassigned().then(|| find_partner(curve, end))?
            })
        })
        .collect();
    for first in 0..partners.len() {
        let start = match partners[first] {
            [None, Some(_)] => 0,
            [Some(_), None] => 1,
            _ => continue,
        };
        let chain: Vec<(usize, usize)> =
            std::iter::successors(Some((first, start)), |&(curve, start)| {
                partners[curve][1 - start]
            })
            .take(MAX_JOINED_COUNT)
            .collect();
        let is_new = |&(curve, _): &(usize, usize)| {
            drawing.curves[curve].is_unassigned() && drawing.curves[curve].joined_items.is_empty()
        };
        if chain.iter().all(is_new) {
            join_chain(&mut drawing.curves, &chain);
        }
    }
}

/// Replaces the first curve of `chain` by the whole. Each entry is a curve and the end to enter it.
fn join_chain(curves: &mut [Curve], chain: &[(usize, usize)]) {
    let mut path = BezPath::new();
    for &(curve, start) in chain {
        let part =
            if start == 0 { curves[curve].path.clone() } else { curves[curve].reverse_path() };
        path.extend(part.iter().skip(usize::from(!path.elements().is_empty())));
    }
    let ((first, start), (last, last_start)) = (chain[0], chain[chain.len() - 1]);
    let Some(joined) = Curve::from_path(curves[first].item, path, curves[first].width) else {
        return;
    };
    let joined = Curve {
        joined_items: chain[1..].iter().map(|&(curve, _)| curves[curve].item).collect(),
        colors: curves[first].colors,
        ends: [curves[first].ends[start].clone(), curves[last].ends[1 - last_start].clone()],
        ..joined
    };
    for &(curve, _) in chain {
        curves[curve].kind = CurveKind::Absorbed;
    }
    curves[first] = joined;
}

/// Tries the possible anchors from the most certain to the least.
fn find_anchor(drawing: &Drawing, indices: &Indices, index: usize, end_index: usize) -> Anchor {
    let (em, curve) = (drawing.em, &drawing.curves[index]);
    let (end, other_tip) = (&curve.ends[end_index], curve.ends[1 - end_index].tip);
    let (contact_gap, near_gap) =
        (MAX_CONTACT_GAP_EM * em + curve.width / 2.0, MAX_NEAR_GAP_EM * em);
    let candidates: Vec<(usize, f64)> = drawing
        .query(&indices.elements, build_square(end.tip, MAX_POINTING_GAP_EM * em))
        .map(|body| (body, drawing.measure_depth(body, end.tip)))
        .collect();
    let find_body = |predicate: &dyn Fn(usize, f64) -> bool| {
        let matches = candidates.iter().filter(|&&(body, depth)| predicate(body, depth));
        let &(body, depth) = matches.min_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
        Some(match drawing.bodies[body].kind {
            BodyKind::Port(node) => Anchor::Body(node, 0.0),
            _ => Anchor::Body(body, depth),
        })
    };
    let find_curve = |gap: f64, predicate: &dyn Fn(&Curve) -> bool| {
        let mut segments = drawing.query(&indices.segments, build_square(end.tip, gap));
        let (other, _) = segments.find(|&(other, segment)| {
            other != index
                && predicate(&drawing.curves[other])
                && compute_segment_distance(segment, end.tip) <= gap
        })?;
        Some(Anchor::Curve(other))
    };
    let is_node = |body: usize| drawing.bodies[body].kind != BodyKind::Group;
    let is_ahead = |body| is_pointing_at(drawing, end, body, near_gap);
    let is_lifeline = |other: &Curve| other.kind == CurveKind::Lifeline;
    // An arrow that crosses a frame and stops short of a node inside is not attached to the frame.
    let is_near = |body, depth: f64| {
        let is_target = |&(other, _): &(usize, f64)| {
            is_node(other) && is_pointing_at(drawing, end, other, 2.0 * near_gap)
        };
        is_node(body) || depth < 0.0 || !candidates.iter().any(is_target)
    };
    let is_entered = |body, depth| depth > 0.0 && drawing.measure_depth(body, other_tip) < 0.0;
    find_body(&|body, depth| is_node(body) && depth.abs() <= contact_gap && is_ahead(body))
        .or_else(|| find_body(&|body, depth| is_node(body) && depth >= -contact_gap))
        .or_else(|| find_curve(near_gap, &|other| is_lifeline(other) && !is_lifeline(curve)))
        .or_else(|| find_body(&|_, depth| depth.abs() <= contact_gap))
        .or_else(|| find_curve(contact_gap, &|_| end.arrowhead.is_empty()))
        .or_else(|| {
            find_body(&|body, depth| is_node(body) && depth.abs() <= near_gap && is_ahead(body))
        })
        .or_else(|| find_body(&|body, depth| depth.abs() <= near_gap && is_near(body, depth)))
        .or_else(|| find_curve(contact_gap, &|_| true))
        .or_else(|| is_at_decoration(drawing, indices, end).then_some(Anchor::Other))
        .or_else(|| {
            find_body(&|body, _| {
                is_node(body) && is_pointing_at(drawing, end, body, MAX_POINTING_GAP_EM * em)
            })
        })
        .or_else(|| {
            find_body(&|body, _| is_pointing_at(drawing, end, body, MAX_POINTING_GAP_EM * em))
        })
        // An arrow that ends well inside a group points at that group as a whole.
        .or_else(|| find_body(&is_entered).map(|_| Anchor::Other))
        .unwrap_or_default()
}

/// Whether the extension of `end` by `length` enters `body`, or reaches the outline of a group.
fn is_pointing_at(drawing: &Drawing, end: &CurveEnd, body: usize, length: f64) -> bool {
    let bounds = drawing.bodies[body].bounds;
    let step = end.direction * length / f64::from(RAY_SAMPLE_COUNT);
    let mut points = (1..=RAY_SAMPLE_COUNT).map(|index| end.tip + step * f64::from(index));
    if drawing.bodies[body].kind == BodyKind::Group {
        return points.any(|point| bounds.contains(point) != bounds.contains(end.tip));
    }
    points.any(|point| bounds.contains(point) && drawing.measure_depth(body, point) > 0.0)
}

/// Whether `end` points at text or at a shape that is no element.
fn is_at_decoration(drawing: &Drawing, indices: &Indices, end: &CurveEnd) -> bool {
    let ahead = end.tip + end.direction * 2.0 * MAX_NEAR_GAP_EM * drawing.em;
    let margin = MAX_CONTACT_GAP_EM * drawing.em;
    let area = Rect::from_points(end.tip, ahead).inflate(margin, margin);
    drawing.query(&drawing.text_index, area).any(|text| !drawing.is_node_text(text))
        || drawing.query(&indices.decorations, area).any(|body| match drawing.bodies[body].kind {
            BodyKind::Detail(owner) => drawing.bodies[owner].kind != BodyKind::Node,
            _ => drawing.measure_depth(body, end.tip) < drawing.em,
        })
}

/// Returns the node that `end` touches, is inside of, or is near.
fn get_near_node(drawing: &Drawing, end: &CurveEnd) -> Option<usize> {
    match end.anchor {
        Anchor::Body(body, depth) if depth >= -MAX_NEAR_GAP_EM * drawing.em => {
            Some(body).filter(|&body| drawing.bodies[body].kind == BodyKind::Node)
        }
        _ => None,
    }
}

fn classify_curve(drawing: &Drawing, curve: &Curve) -> CurveKind {
    if curve.declared.is_some() {
        return CurveKind::Edge { is_weak: false };
    }
    let nodes = curve.ends.each_ref().map(|end| get_near_node(drawing, end));
    let margin = MAX_CONTACT_GAP_EM * drawing.em;
    let is_inside = |node: usize| {
        drawing.bodies[node].bounds.inflate(margin, margin).contains_rect(curve.bounds)
    };
    if nodes[0] == nodes[1] && nodes[0].is_some_and(is_inside) {
        return CurveKind::Decoration;
    }
    if curve.is_directed() {
        let is_attached = curve.ends.iter().all(|end| matches!(end.anchor, Anchor::Body(..)));
        let is_long = curve.measure_length() >= MIN_FREE_ARROW_LENGTH_EM * drawing.em;
        return if is_attached || is_long {
            CurveKind::Edge { is_weak: false }
        } else {
            CurveKind::Decoration
        };
    }
    match (nodes, curve.ends.each_ref().map(|end| end.anchor)) {
        ([Some(from), Some(to)], _) if from != to => {
            let leads_to = |end: &CurveEnd, node| {
                is_pointing_at(drawing, end, node, MAX_NEAR_GAP_EM * drawing.em + margin)
            };
            match [leads_to(&curve.ends[0], from), leads_to(&curve.ends[1], to)] {
                [false, false] => CurveKind::Decoration,
                leads => CurveKind::Edge { is_weak: leads != [true; 2] },
            }
        }
        ([Some(node), None], [_, Anchor::Body(group, depth)])
        | ([None, Some(node)], [Anchor::Body(group, depth), _])
            if depth.abs() <= margin && !is_inside(node) && group != node =>
        {
            CurveKind::Edge { is_weak: true }
        }
        ([None, None], [Anchor::Body(from, from_depth), Anchor::Body(to, to_depth)])
            if from != to && from_depth.abs().max(to_depth.abs()) <= margin =>
        {
            CurveKind::Edge { is_weak: true }
        }
        ([Some(node), None] | [None, Some(node)], anchors)
            if anchors.iter().any(|anchor| matches!(anchor, Anchor::Nothing | Anchor::Other))
                && is_leader(drawing, curve, node) =>
        {
            CurveKind::Edge { is_weak: true }
        }
        _ => CurveKind::Unassigned,
    }
}

/// Whether `curve` leads from elsewhere to the outline of `node`. A vertical line may be a lifeline.
fn is_leader(drawing: &Drawing, curve: &Curve, node: usize) -> bool {
    let gap = MAX_CONTACT_GAP_EM * drawing.em;
    curve.bounds.width() > gap
        && curve.measure_length() >= MAX_POINTING_GAP_EM * drawing.em
        && curve.ends.iter().any(|end| {
            matches!(end.anchor, Anchor::Body(body, depth) if body == node && depth.abs() <= gap)
                && is_pointing_at(drawing, end, node, 2.0 * gap)
        })
}

/// Finds the trunks and branches of forks: plain strokes that touch each other and together reach
/// an edge or two nodes.
fn find_branches(drawing: &mut Drawing) {
    let mut neighbours = vec![Vec::new(); drawing.curves.len()];
    for (index, curve) in drawing.curves.iter().enumerate() {
        for end in &curve.ends {
            if let Anchor::Curve(other) = end.anchor {
                neighbours[index].push(other);
                neighbours[other].push(index);
            }
        }
    }
    let is_branch = |curve: &Curve| {
        curve.is_unassigned()
            && curve
                .ends
                .iter()
                .all(|end| matches!(end.anchor, Anchor::Body(..) | Anchor::Curve(_)))
    };
    let mut is_visited = vec![false; drawing.curves.len()];
    for seed in 0..drawing.curves.len() {
        if !is_branch(&drawing.curves[seed]) || std::mem::replace(&mut is_visited[seed], true) {
            continue;
        }
        let (mut component, mut visited_count) = (vec![seed], 0);
        let (mut nodes, mut has_edge) = (Vec::new(), false);
        while let Some(&curve) = component.get(visited_count) {
            visited_count += 1;
            nodes.extend(
                drawing.curves[curve].ends.iter().filter_map(|end| get_near_node(drawing, end)),
            );
            for &other in &neighbours[curve] {
                has_edge |= drawing.curves[other].is_edge();
                if is_branch(&drawing.curves[other])
                    && !std::mem::replace(&mut is_visited[other], true)
                {
                    component.push(other);
                }
            }
        }
        if nodes.iter().any(|&node| has_edge || node != nodes[0]) {
            for curve in component {
                drawing.curves[curve].kind = CurveKind::Edge { is_weak: true };
            }
        }
    }
}
