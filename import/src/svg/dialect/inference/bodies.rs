//! Finds the region that contains each text, and merges the regions of one object into a body.

use std::cmp::Reverse;

use kurbo::{Axis, ParamCurve, Rect};
use railcheck_diagram::geometry::{RTree, build_square, compute_axis_overlap};

use crate::svg::dialect::inference::drawing::{
    Body, BodyKind, Drawing, Region, Text, compute_covered_ratio,
};

/// A region that covers this fraction of the canvas is the page.
const MIN_PAGE_RATIO: f64 = 0.9;
/// The smallest extent of a container along its text, as a fraction of the text's length.
const MIN_HOST_LENGTH_RATIO: f64 = 0.25;
/// The smallest extent, in font sizes, of a shorter container along its text.
const MIN_OVERFLOWED_HOST_LENGTH_EM: f64 = 2.0;
/// The largest distance between the centres of a container and of a centred text, in font sizes.
const MAX_CENTER_OFFSET_EM: f64 = 0.5;
/// The largest distance between a container and the end of a curve that is attached to it.
const MAX_END_GAP_EM: f64 = 0.7;
/// The largest difference between the font sizes of the lines of one paragraph.
const FONT_SIZE_TOLERANCE_PX: f64 = 0.1;
/// The smallest extent of a container across its text, in font sizes.
const MIN_HOST_THICKNESS_EM: f64 = 0.9;
/// Regions whose areas have at most this ratio are equally small.
const MAX_EQUAL_AREA_RATIO: f64 = 1.1;
/// The largest distance between sides that are aligned.
const ALIGNMENT_TOLERANCE_PX: f64 = 2.5;
/// The largest offset between the sides of a shape and those of its shadow or stacked copy.
const MAX_COPY_OFFSET_EM: f64 = 1.3;
/// The same for copies of exactly equal size.
const MAX_STACK_OFFSET_EM: f64 = 2.0;
/// The smallest fraction of a shape that its copy covers.
const MIN_COPY_OVERLAP_RATIO: f64 = 0.55;
/// The largest height of a header with text, as a fraction of that of its body.
const MAX_HEADER_RATIO: f64 = 0.5;
/// The largest thickness of a cap, as a fraction of that of its body.
const MAX_CAP_RATIO: f64 = 0.7;
/// Smaller regions without text are not merged.
const MIN_MERGED_SIZE_EM: f64 = 1.5;

pub(super) fn build_bodies(drawing: &mut Drawing) {
    for region in drawing.regions.iter_mut().filter(|region| region.declared.is_none()) {
        if compute_covered_ratio(drawing.canvas, region.bounds) >= MIN_PAGE_RATIO {
            region.is_excluded = true;
            let opaque_fill = region.fill.filter(|_| region.is_opaque());
            drawing.page_color = opaque_fill.unwrap_or(drawing.page_color);
        }
    }
    let regions = drawing.regions.iter().zip(0..).filter(|(region, _)| !region.is_excluded);
    let index = RTree::new(regions.map(|(region, index)| (region.bounds, index)));
    let ends = drawing.index_ends();
    let mut first_texts = vec![None; drawing.regions.len()];
    for text in 0..drawing.texts.len() {
        drawing.texts[text].host = find_host(drawing, &index, &ends, text);
        if let Some(host) = drawing.texts[text].host {
            first_texts[host].get_or_insert(text);
        }
    }
    merge_regions(drawing, &index, &first_texts);
    for (index, text) in drawing.texts.iter().enumerate() {
        if let Some(body) = text.host.and_then(|host| drawing.regions[host].body) {
            drawing.bodies[body].texts.push(index);
        }
    }
}

fn can_contain(
    drawing: &Drawing,
    ends: &RTree<(usize, usize)>,
    region: &Region,
    text: &Text,
) -> bool {
    let (size, vector) = (region.bounds.size(), text.axis.p1 - text.axis.p0);
    let offset = text.axis.eval(0.5) - region.bounds.center();
    let (along, across, center_offset) = if vector.x.abs() >= vector.y.abs() {
        (size.width, size.height, offset.x)
    } else {
        (size.height, size.width, offset.y)
    };
    // A shape with an edge is a node however far the text that is positioned on it overflows.
    let is_overflowed_node = || {
        let gap = MAX_END_GAP_EM * drawing.em;
        let starts_inside = region.item + 1 == text.item && region.bounds.contains(text.axis.p0);
        !region.is_image
            && along >= MIN_OVERFLOWED_HOST_LENGTH_EM * text.size
            && (center_offset.abs() <= MAX_CENTER_OFFSET_EM * text.size || starts_inside)
            && drawing.query(ends, region.bounds.inflate(gap, gap)).any(|(curve, end)| {
                !region.bounds.inflate(gap, gap).contains(drawing.curves[curve].ends[1 - end].tip)
            })
    };
    (region.item < text.item || region.fill.is_some_and(|fill| fill.alpha() == 0.0))
        && across >= MIN_HOST_THICKNESS_EM * text.size
        && (along >= MIN_HOST_LENGTH_RATIO * vector.hypot() || is_overflowed_node())
}

/// Returns the smallest region under the centre of a text. Text that overflows far has its centre
/// outside, so its start and the preceding line count too.
fn find_host(
    drawing: &Drawing,
    index: &RTree<usize>,
    ends: &RTree<(usize, usize)>,
    text_index: usize,
) -> Option<usize> {
    let (text, regions) = (&drawing.texts[text_index], &drawing.regions);
    if text.is_declared_label {
        return None;
    }
    let find_regions_at = |point| {
        drawing.query(index, build_square(point, 0.0)).filter(move |&region| {
            can_contain(drawing, ends, &regions[region], text)
                && regions[region].measure_depth(point, &drawing.budget) > 0.0
        })
    };
    let previous = text_index.checked_sub(1).map(|previous| &drawing.texts[previous]);
    let previous_host =
        previous.filter(|previous| previous.item + 1 == text.item).and_then(|above| {
            let is_aligned = |get_x: fn(Rect) -> f64| {
                (get_x(above.bounds) - get_x(text.bounds)).abs() <= ALIGNMENT_TOLERANCE_PX
            };
            above.host.filter(|&host| {
                (is_aligned(|bounds| bounds.x0) || is_aligned(|bounds| bounds.center().x))
                    && regions[host].bounds.overlaps(text.bounds)
                    && can_contain(drawing, ends, &regions[host], text)
            })
        });
    let start_host = find_regions_at(text.axis.p0).filter(|&region| {
        regions[region].item + 1 == text.item
            && regions[region].bounds.x1 - text.axis.p0.x > 2.0 * text.size
    });
    let under_center: Vec<usize> = find_regions_at(text.axis.eval(0.5)).collect();
    let top_opaque =
        under_center.iter().copied().filter(|&region| regions[region].is_opaque()).max();
    // A paragraph stays with the shape that it runs out of, unless it enters another shape.
    let paragraph_host = previous
        .filter(|above| {
            text.is_continuation
                && text.shares_element
                && (above.size - text.size).abs() <= FONT_SIZE_TOLERANCE_PX
        })
        .and_then(|above| above.host)
        .filter(|&host| {
            let bounds = regions[host].bounds;
            under_center.iter().all(|&region| regions[region].bounds.contains_rect(bounds))
        });
    let candidates =
        under_center.into_iter().chain(previous_host).chain(paragraph_host).chain(start_host);
    // An opaque region hides those below it.
    candidates.filter(|&region| top_opaque.is_none_or(|top| region >= top)).reduce(
        |best, region| {
            let ratio = regions[region].bounds.area() / regions[best].bounds.area();
            let is_smaller = ratio < 1.0 / MAX_EQUAL_AREA_RATIO;
            if is_smaller || ratio < MAX_EQUAL_AREA_RATIO && region > best { region } else { best }
        },
    )
}

/// Visits regions with text first and larger ones first, and collects what belongs to each.
fn merge_regions(drawing: &mut Drawing, index: &RTree<usize>, first_texts: &[Option<usize>]) {
    let mut order: Vec<usize> = index.iter().map(|(_, &region)| region).collect();
    order.sort_by_key(|&region| {
        let Region { declared, bounds, .. } = drawing.regions[region];
        (
            declared.is_none(),
            first_texts[region].is_none(),
            Reverse(bounds.area().to_bits()),
            Reverse(region),
        )
    });
    for seed in order {
        if drawing.regions[seed].body.is_some() {
            continue;
        }
        let Region { bounds, declared, .. } = drawing.regions[seed];
        let mut body = Body {
            regions: vec![seed],
            shadows: Vec::new(),
            bounds,
            texts: Vec::new(),
            kind: BodyKind::Unassigned,
            parent: None,
            declared,
            is_weak: false,
        };
        drawing.regions[seed].body = Some(drawing.bodies.len());
        if first_texts[seed].is_some()
            || bounds.size().min_side() >= MIN_MERGED_SIZE_EM * drawing.em
        {
            collect_parts(drawing, index, first_texts, &mut body);
        }
        drawing.bodies.push(body);
    }
}

fn collect_parts(
    drawing: &mut Drawing,
    index: &RTree<usize>,
    first_texts: &[Option<usize>],
    body: &mut Body,
) {
    let mut visited_count = 0;
    while let Some(&member) = body.regions.get(visited_count) {
        visited_count += 1;
        let bounds = drawing.regions[member].bounds;
        let area = bounds.inflate(ALIGNMENT_TOLERANCE_PX, ALIGNMENT_TOLERANCE_PX);
        for other in drawing.query(index, area).collect::<Vec<_>>() {
            let region = &drawing.regions[other];
            if region.body.is_some()
                || region.declared.is_some_and(|_| region.declared != body.declared)
                || region.declared.is_none()
                    && [body.regions[0], member].into_iter().any(|part| {
                        hides_different_text(
                            drawing,
                            first_texts,
                            [part.min(other), part.max(other)],
                        )
                    })
            {
                continue;
            }
            let has_text = [member, other].map(|region| first_texts[region].is_some());
            let both_have_text = has_text == [true; 2];
            let offset = measure_side_offset(bounds, region.bounds);
            let is_copy = offset <= ALIGNMENT_TOLERANCE_PX
                || !both_have_text && is_offset_copy(bounds, region.bounds, drawing.em)
                || is_stacked(
                    &drawing.regions[member.min(other)],
                    &drawing.regions[member.max(other)],
                    drawing.em,
                );
            if is_copy && offset > ALIGNMENT_TOLERANCE_PX && !region.is_stroked && other < member {
                body.shadows.push(other);
            } else if is_copy
                || region.declared.is_some()
                || is_compartment(bounds, region.bounds, has_text)
            {
                body.regions.push(other);
                body.bounds = body.bounds.union(region.bounds);
            } else {
                continue;
            }
            drawing.regions[other].body = Some(drawing.bodies.len());
        }
    }
}

/// Returns the largest distance between corresponding sides.
fn measure_side_offset(a: Rect, b: Rect) -> f64 {
    [a.x0 - b.x0, a.y0 - b.y0, a.x1 - b.x1, a.y1 - b.y1]
        .map(f64::abs)
        .into_iter()
        .fold(0.0, f64::max)
}

/// Whether `upper` is a copy of `lower` that hides its centre, and with it any text.
fn is_stacked(lower: &Region, upper: &Region, em: f64) -> bool {
    (lower.bounds.size() - upper.bounds.size()).to_vec2().hypot() <= ALIGNMENT_TOLERANCE_PX
        && measure_side_offset(lower.bounds, upper.bounds) <= MAX_STACK_OFFSET_EM * em
        && upper.is_opaque()
        && upper.bounds.contains(lower.bounds.center())
}

/// Whether the region `upper` is stacked on `lower`, hides its text, and has a different text.
/// Such regions are two nodes at one position.
fn hides_different_text(
    drawing: &Drawing,
    first_texts: &[Option<usize>],
    [lower, upper]: [usize; 2],
) -> bool {
    let (Some(lower_text), Some(upper_text)) = (first_texts[lower], first_texts[upper]) else {
        return false;
    };
    let (text, cover) = (&drawing.texts[lower_text], &drawing.regions[upper]);
    text.content != drawing.texts[upper_text].content
        && cover.item > text.item
        && cover.bounds.contains(text.bounds.center())
        && is_stacked(&drawing.regions[lower], cover, drawing.em)
}

fn is_offset_copy(a: Rect, b: Rect, em: f64) -> bool {
    measure_side_offset(a, b) <= MAX_COPY_OFFSET_EM * em
        && compute_covered_ratio(a, b).min(compute_covered_ratio(b, a)) >= MIN_COPY_OVERLAP_RATIO
}

/// Whether two regions share both sides on one axis, and one is a compartment, header or cap of
/// the other. Two overlapping boxes of similar size, each with text, are separate.
fn is_compartment(a: Rect, b: Rect, has_text: [bool; 2]) -> bool {
    [Axis::Horizontal, Axis::Vertical].into_iter().any(|axis| {
        let ((a_min, a_max), (b_min, b_max)) = (a.get_coords(axis), b.get_coords(axis));
        let is_aligned = (a_min - b_min).abs().max((a_max - b_max).abs()) <= ALIGNMENT_TOLERANCE_PX;
        let overlap = compute_axis_overlap(a, b, axis.cross());
        let [a_extent, b_extent] = [a, b].map(|bounds| bounds.size().get_coord(axis.cross()));
        let is_nested = overlap >= a_extent.min(b_extent) - ALIGNMENT_TOLERANCE_PX;
        let is_cap = a_extent.min(b_extent) <= MAX_CAP_RATIO * a_extent.max(b_extent);
        let touches = overlap >= -ALIGNMENT_TOLERANCE_PX / 2.0;
        // The body of a card covers the rounded lower corners of its header.
        let (upper, lower) = if a.y0 < b.y0 { (a, b) } else { (b, a) };
        let is_header = axis == Axis::Horizontal
            && overlap > ALIGNMENT_TOLERANCE_PX
            && upper.height() <= MAX_HEADER_RATIO * lower.height();
        is_aligned && (is_nested || is_header || touches && is_cap && has_text != [true; 2])
    })
}
