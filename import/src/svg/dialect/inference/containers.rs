//! Classifies each body that contains text or other bodies as a node, group, badge or background.

use kurbo::Line;
use railcheck_diagram::geometry::{RTree, build_square, clip_segment};
use railcheck_diagram::{ElementRef, Rgba};

use crate::svg::dialect::inference::drawing::{
    Body, BodyKind, Curve, Drawing, compute_covered_ratio,
};

/// A body is inside another if this fraction of it is covered.
const MIN_CONTAINED_RATIO: f64 = 0.85;
/// A node belongs to a group that covers this fraction of it.
const MIN_MEMBER_RATIO: f64 = 0.1;
/// The smallest ratio of the areas of a group and its member.
const MIN_GROUP_AREA_RATIO: f64 = 1.25;
/// The largest ratio of the areas of a badge and its owner.
const MAX_BADGE_AREA_RATIO: f64 = 0.4;
/// A badge inside a node has at most this many characters.
const MAX_BADGE_CHARACTERS: usize = 3;
/// The largest total padding of a label background across its text, in font sizes.
const MAX_LABEL_PADDING_EM: f64 = 1.7;
const MAX_LABEL_LINE_COUNT: usize = 4;
/// The largest distance between a body and the end of a curve that is attached to it.
const MAX_ATTACHMENT_GAP_EM: f64 = 0.7;
/// The largest channel difference between colours that look the same.
const MAX_CHANNEL_DIFFERENCE: u8 = 6;
/// The alpha below which a fill is not visible.
const MIN_VISIBLE_ALPHA: f64 = 0.03;
/// The smallest length of an arrow that makes its container a group. Shorter ones are icons.
const MIN_INNER_ARROW_LENGTH_EM: f64 = 2.0;

/// The smallest area of a rounded rectangle, as a fraction of its bounding box.
const MIN_BOX_AREA_RATIO: f64 = 0.85;

const MIN_ICON_SIZE_EM: f64 = 1.5;
/// The largest difference in paint order between a shape and a text that is painted with it.
const MAX_TEXT_ITEM_DISTANCE: usize = 4;

struct Indices {
    bodies: RTree<usize>,
    ends: RTree<(usize, usize)>,
    segments: RTree<(usize, Line)>,
}

/// Visits smaller bodies first, since the contents of a body decide its kind.
pub(super) fn classify_containers(drawing: &mut Drawing) {
    let indices = Indices {
        bodies: drawing.index_bodies(|_| true),
        ends: drawing.index_ends(),
        segments: drawing.index_segments(Curve::is_unassigned),
    };
    let mut order: Vec<usize> = (0..drawing.bodies.len()).collect();
    order.sort_by_key(|&body| drawing.bodies[body].bounds.area().to_bits());
    let mut has_members = vec![false; drawing.bodies.len()];
    for index in order {
        let is_group = has_members[index]
            || contains_arrow(drawing, &indices, index)
            || contains_connected_icon(drawing, &indices, index);
        let body = &drawing.bodies[index];
        if body.kind == BodyKind::Unassigned
            && body.texts.is_empty()
            && !is_group
            && body.declared.is_none()
        {
            continue;
        }
        let container = find_container(drawing, &indices.bodies, index, MIN_CONTAINED_RATIO);
        let (kind, is_weak) = match (body.declared, body.kind) {
            (Some(ElementRef::Group(_)), _) => (BodyKind::Group, false),
            (Some(_), _) => (BodyKind::Node, false),
            (None, BodyKind::Unassigned) if is_group => (BodyKind::Group, true),
            (None, BodyKind::Unassigned) => (
                classify_leaf(drawing, &indices, index, container),
                body.texts.iter().all(|&text| drawing.texts[text].content.is_none())
                    || !is_visible(drawing, body, container)
                    || is_ornament(drawing, &indices, index),
            ),
            (None, kind) => (kind, body.is_weak),
        };
        let body = &mut drawing.bodies[index];
        (body.kind, body.is_weak) = (kind, is_weak);
        if let Some(container) = container.filter(|_| body.is_element()) {
            has_members[container] = true;
        }
    }
}

/// Whether `body` has no edge, and may be a glow, a slice of a pie or a set of a Venn diagram, which
/// are not rectangular, or a band, which has no outline and is painted long before any text on it.
fn is_ornament(drawing: &Drawing, indices: &Indices, index: usize) -> bool {
    let body = &drawing.bodies[index];
    let regions = || body.regions.iter().map(|&region| &drawing.regions[region]);
    let is_painted_with_shape = |&text: &usize| {
        let text = &drawing.texts[text];
        text.host.is_some_and(|host| {
            drawing.regions[host].item.abs_diff(text.item) <= MAX_TEXT_ITEM_DISTANCE
        })
    };
    let is_band =
        regions().all(|region| !region.is_stroked) && !body.texts.iter().any(is_painted_with_shape);
    (is_band || regions().all(|region| region.compute_area_ratio() < MIN_BOX_AREA_RATIO))
        && !has_attached_curve(drawing, indices, index)
}

/// Sets the parent of each node and group. A node that protrudes from a group is still its member.
pub(super) fn assign_parents(drawing: &mut Drawing) {
    let groups = drawing.index_bodies(|body| body.kind == BodyKind::Group);
    for index in 0..drawing.bodies.len() {
        let min_ratio = match drawing.bodies[index].kind {
            BodyKind::Node => MIN_MEMBER_RATIO,
            BodyKind::Group => MIN_CONTAINED_RATIO,
            _ => continue,
        };
        drawing.bodies[index].parent = find_container(drawing, &groups, index, min_ratio);
    }
}

/// Returns the smallest body of `candidates` that covers `min_ratio` of `body`.
fn find_container(
    drawing: &Drawing,
    candidates: &RTree<usize>,
    body: usize,
    min_ratio: f64,
) -> Option<usize> {
    let bounds = drawing.bodies[body].bounds;
    let containers = drawing.query(candidates, bounds).filter(|&other| {
        let outer = drawing.bodies[other].bounds;
        outer.area() > MIN_GROUP_AREA_RATIO * bounds.area()
            && compute_covered_ratio(bounds, outer) >= min_ratio
            && drawing.measure_depth(other, bounds.intersect(outer).center()) > 0.0
    });
    containers.min_by_key(|&other| drawing.bodies[other].bounds.area().to_bits())
}

fn contains_arrow(drawing: &Drawing, indices: &Indices, body: usize) -> bool {
    let bounds = drawing.bodies[body].bounds;
    bounds.size().min_side() >= MIN_INNER_ARROW_LENGTH_EM * drawing.em
        && drawing.query(&indices.ends, bounds).any(|(curve, _)| {
            let curve = &drawing.curves[curve];
            curve.is_directed()
                && curve.bounds.size().max_side() >= MIN_INNER_ARROW_LENGTH_EM * drawing.em
                && curve
                    .ends
                    .iter()
                    .all(|end| drawing.measure_depth(body, end.tip) > drawing.em / 2.0)
        })
}

/// Whether a curve enters `body` and ends at the outline of a shape inside it.
fn contains_connected_icon(drawing: &Drawing, indices: &Indices, body: usize) -> bool {
    let (em, bounds) = (drawing.em, drawing.bodies[body].bounds);
    let gap = MAX_ATTACHMENT_GAP_EM * em;
    bounds.size().min_side() >= 2.0 * MIN_ICON_SIZE_EM * em
        && drawing.query(&indices.ends, bounds.inset(-em)).any(|(curve, end)| {
            let [tip, other_tip] = [end, 1 - end].map(|end| drawing.curves[curve].ends[end].tip);
            let is_icon = |icon: usize| {
                let icon_bounds = drawing.bodies[icon].bounds;
                bounds.inset(-gap).contains_rect(icon_bounds)
                    && icon_bounds.size().min_side() >= MIN_ICON_SIZE_EM * em
                    && drawing.measure_depth(icon, tip).abs() <= gap
            };
            !bounds.contains(other_tip)
                && drawing.query(&indices.bodies, build_square(tip, gap)).any(is_icon)
        })
}

fn classify_leaf(
    drawing: &Drawing,
    indices: &Indices,
    index: usize,
    container: Option<usize>,
) -> BodyKind {
    let body = &drawing.bodies[index];
    if !is_label_sized(drawing, body) {
        return BodyKind::Node;
    }
    if !is_visible(drawing, body, container) {
        return BodyKind::Background;
    }
    let lengths =
        body.texts.iter().map(|&text| Some(drawing.texts[text].content.as_ref()?.chars().count()));
    let is_short =
        lengths.sum::<Option<usize>>().is_some_and(|length| length <= MAX_BADGE_CHARACTERS);
    let is_attached = has_attached_curve(drawing, indices, index);
    let is_on_curve = drawing.query(&indices.segments, body.bounds).any(|(curve, segment)| {
        let curve = &drawing.curves[curve];
        clip_segment(segment, body.bounds).is_some()
            && curve.ends.iter().all(|end| !body.bounds.contains(end.tip))
    });
    if is_on_curve && (!is_attached || is_short) {
        return BodyKind::Background;
    }
    let owners = drawing.query(&indices.bodies, body.bounds).filter(|&other| {
        let owner = &drawing.bodies[other];
        let ratio = compute_covered_ratio(body.bounds, owner.bounds);
        let is_on_border = ratio < MIN_CONTAINED_RATIO;
        body.bounds.area() <= MAX_BADGE_AREA_RATIO * owner.bounds.area()
            && ratio > 0.0
            && (is_on_border && (is_short || !is_attached)
                || is_short && !is_attached && !owner.texts.is_empty())
    });
    let owner = owners.min_by_key(|&other| drawing.bodies[other].bounds.area().to_bits());
    owner.map_or(BodyKind::Node, BodyKind::Detail)
}

/// Whether `body` is only slightly thicker than its few lines of text.
fn is_label_sized(drawing: &Drawing, body: &Body) -> bool {
    let texts = || body.texts.iter().map(|&text| &drawing.texts[text]);
    let Some(block) = texts().map(|text| text.bounds).reduce(|a, b| a.union(b)) else {
        return false;
    };
    let size = texts().map(|text| text.size).fold(0.0, f64::max);
    let is_vertical = texts().all(|text| (text.axis.p1.x - text.axis.p0.x).abs() < 1.0);
    let padding = body.bounds.size() - block.size();
    body.texts.len() <= MAX_LABEL_LINE_COUNT
        && (if is_vertical { padding.width } else { padding.height }) <= MAX_LABEL_PADDING_EM * size
}

/// Whether a curve ends at the outline of `body` and leads away from it.
fn has_attached_curve(drawing: &Drawing, indices: &Indices, body: usize) -> bool {
    let gap = MAX_ATTACHMENT_GAP_EM * drawing.em;
    let bounds = drawing.bodies[body].bounds;
    drawing.query(&indices.ends, bounds.inflate(gap, gap)).any(|(curve, end)| {
        let ends = &drawing.curves[curve].ends;
        let (tip, direction) = (ends[end].tip, ends[end].direction);
        drawing.measure_depth(body, ends[1 - end].tip) < 0.0
            && drawing.measure_depth(body, tip + direction * gap) > 0.0
    })
}

/// Whether `body` has an outline, or a fill that differs from the page and from its container.
fn is_visible(drawing: &Drawing, body: &Body, container: Option<usize>) -> bool {
    let container_fill =
        container.and_then(|container| drawing.regions[drawing.bodies[container].regions[0]].fill);
    let is_same =
        |a: Rgba, b: Rgba| (0..3).all(|i| a.0[i].abs_diff(b.0[i]) <= MAX_CHANNEL_DIFFERENCE);
    !body.shadows.is_empty()
        || body.regions.iter().map(|&region| &drawing.regions[region]).any(|region| {
            region.is_stroked
                || region.fill.is_none_or(|fill| {
                    fill.alpha() >= MIN_VISIBLE_ALPHA
                        && !is_same(fill, drawing.page_color)
                        && container_fill
                            .is_none_or(|other| !is_same(fill, other) || !region.is_opaque())
                }) && !region.is_image
        })
}
