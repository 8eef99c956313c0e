//! Finds the arrowheads of each curve: markers, small polygons and chevrons at its ends.

use kurbo::{Point, Shape};
use railcheck_diagram::geometry::{RTree, build_square};
use railcheck_diagram::{Geometry, Role};

use crate::svg::dialect::inference::drawing::{Curve, CurveEnd, CurveKind, Drawing, Region};
use crate::svg::display_list::DisplayItem;

/// The largest size of an arrowhead on a thin line.
const MAX_SIZE_EM: f64 = 2.6;
/// The largest size of an arrowhead, in stroke widths.
const MAX_SIZE_STROKE_WIDTHS: f64 = 8.0;
/// The largest distance between the end of a stroke and its arrowhead, besides the stroke width.
const MAX_GAP_PX: f64 = 2.5;
/// The largest area of a triangle or diamond, as a fraction of its bounding box.
const MAX_AREA_RATIO: f64 = 0.65;
const MAX_VERTEX_COUNT: usize = 12;
/// The largest difference in paint order between a stroke and a chevron or diamond at its end.
const MAX_ITEM_DISTANCE: usize = 6;
/// The largest distance of an arrowhead's centre from the axis, as a fraction of its size.
const MAX_ASYMMETRY_RATIO: f64 = 0.3;
/// The range of the cosine of the angle between a barb and the shaft.
const BARB_COSINE_RANGE: std::ops::Range<f64> = 0.45..0.99;

pub(super) fn attach_arrowheads(drawing: &mut Drawing, items: &[DisplayItem]) {
    attach_markers(drawing, items);
    attach_polygons(drawing);
    attach_chevrons(drawing);
}

/// Adds `item` to the arrowhead of `end`, and advances the tip to the farthest of `vertices`.
fn extend_arrowhead(end: &mut CurveEnd, item: usize, vertices: impl Iterator<Item = Point>) {
    let advance = vertices.map(|vertex| (vertex - end.tip).dot(end.direction)).fold(0.0, f64::max);
    end.tip += advance * end.direction;
    end.arrowhead.push(item);
}

/// The markers of an element follow its strokes in the display list.
fn attach_markers(drawing: &mut Drawing, items: &[DisplayItem]) {
    let mut first_curve = 0;
    for (index, marker) in
        items.iter().enumerate().filter(|(_, item)| item.item.role == Role::Arrow)
    {
        let curves = &mut drawing.curves;
        let curve_count = curves.partition_point(|curve| curve.item < index);
        while first_curve < curve_count && items[curves[first_curve].item].element != marker.element
        {
            first_curve += 1;
        }
        let center = marker.item.bounds().center();
        let ends = curves[first_curve..curve_count].iter_mut().flat_map(|curve| &mut curve.ends);
        let nearest = ends
            .take_while(|_| drawing.budget.consume(1))
            .min_by(|a, b| a.tip.distance(center).total_cmp(&b.tip.distance(center)));
        if let (Some(end), Geometry::Shape { path, .. } | Geometry::Stroke { path, .. }) =
            (nearest, &marker.item.geometry)
        {
            extend_arrowhead(end, index, path.iter().filter_map(|element| element.end_point()));
        }
    }
}

fn compute_max_size(drawing: &Drawing, curve: &Curve) -> f64 {
    (MAX_SIZE_EM * drawing.em).max(MAX_SIZE_STROKE_WIDTHS * curve.width)
}

fn attach_polygons(drawing: &mut Drawing) {
    let candidates = drawing.regions.iter().zip(0..).filter(|(region, _)| {
        region.declared.is_none()
            && !region.is_excluded
            && region.iter_vertices().nth(MAX_VERTEX_COUNT).is_none()
            && region.compute_area_ratio() <= MAX_AREA_RATIO
    });
    let index = RTree::new(candidates.map(|(region, index)| (region.bounds, index)));
    for (curve, end) in (0..drawing.curves.len()).flat_map(|curve| [(curve, 0), (curve, 1)]) {
        let shaft = &drawing.curves[curve];
        if !shaft.ends[end].arrowhead.is_empty() {
            continue;
        }
        let area = build_square(shaft.ends[end].tip, MAX_GAP_PX + shaft.width);
        let arrowheads: Vec<usize> = drawing
            .query(&index, area)
            .filter(|&region: &usize| is_arrowhead(drawing, &drawing.regions[region], shaft, end))
            .collect();
        // Edges that merge share one arrowhead, but an edge does not take that of its predecessor.
        for region in arrowheads {
            let region = &mut drawing.regions[region];
            region.is_excluded = true;
            let end = &mut drawing.curves[curve].ends[end];
            extend_arrowhead(end, region.item, region.iter_vertices());
        }
    }
}

fn is_arrowhead(drawing: &Drawing, region: &Region, shaft: &Curve, end: usize) -> bool {
    let (end, size) = (&shaft.ends[end], region.bounds.size().max_side());
    let offsets = || region.iter_vertices().map(|vertex| vertex - end.tip);
    let measure_range = |values: &mut dyn Iterator<Item = f64>| {
        values.fold((f64::MAX, f64::MIN), |(min, max), value| (min.min(value), max.max(value)))
    };
    let (left, right) = measure_range(&mut offsets().map(|offset| offset.cross(end.direction)));
    let (back, front) = measure_range(&mut offsets().map(|offset| offset.dot(end.direction)));
    // The vertices in the front fifth of an arrowhead are near its axis.
    let is_pointed = offsets()
        .filter(|offset| offset.dot(end.direction) > front - (front - back) / 5.0)
        .all(|offset| offset.cross(end.direction).abs() <= MAX_ASYMMETRY_RATIO * size);
    let is_diamond = || {
        let center = region.bounds.center();
        region.iter_vertices().all(|vertex| {
            (vertex.x - center.x).abs().min((vertex.y - center.y).abs()) < MAX_GAP_PX / 2.0
        })
    };
    // A diamond is a decision node, unless it is small and painted with the stroke.
    let is_node = is_diamond()
        && (size > 1.5 * drawing.em || region.item.abs_diff(shaft.item) > MAX_ITEM_DISTANCE);
    size <= compute_max_size(drawing, shaft)
        && (left + right).abs() / 2.0 <= MAX_ASYMMETRY_RATIO * size
        && is_pointed
        && !is_node
        && region.measure_depth(end.tip, &drawing.budget) >= -(MAX_GAP_PX + shaft.width)
}

/// A chevron is one stroke with its apex at the tip, or two barbs that each end there.
fn attach_chevrons(drawing: &mut Drawing) {
    for (curve, end) in (0..drawing.curves.len()).flat_map(|curve| [(curve, 1), (curve, 0)]) {
        let shaft = &drawing.curves[curve];
        if !shaft.is_unassigned() || !shaft.ends[end].arrowhead.is_empty() {
            continue;
        }
        let max_size = compute_max_size(drawing, shaft).min(1.5 * shaft.measure_length());
        let neighbours = curve.saturating_sub(2)..drawing.curves.len().min(curve + 5);
        let barbs: Vec<(usize, [bool; 2])> = neighbours
            .filter(|&other| {
                let barb = &drawing.curves[other];
                other != curve
                    && barb.is_unassigned()
                    && !barb.is_directed()
                    && barb.item.abs_diff(shaft.item) <= MAX_ITEM_DISTANCE
                    && barb.path.bounding_box().size().max_side() <= max_size
            })
            .filter_map(|other| {
                Some((other, find_barb_sides(drawing, &drawing.curves[other], shaft, end)?))
            })
            .collect();
        if [0, 1].iter().all(|&side| barbs.iter().any(|(_, sides)| sides[side])) {
            for (barb, _) in barbs {
                drawing.curves[barb].kind = CurveKind::Absorbed;
                let (item, points) =
                    (drawing.curves[barb].item, drawing.curves[barb].points.clone());
                extend_arrowhead(&mut drawing.curves[curve].ends[end], item, points.into_iter());
            }
        }
    }
}

/// Returns on which sides of `shaft` the ends of `barb` are, if it points back from the tip.
fn find_barb_sides(
    drawing: &Drawing,
    barb: &Curve,
    shaft: &Curve,
    end: usize,
) -> Option<[bool; 2]> {
    let (end, max_gap) = (&shaft.ends[end], MAX_GAP_PX + shaft.width);
    if barb.measure_distance(end.tip, &drawing.budget) > max_gap {
        return None;
    }
    let advance = |point: &&Point| (**point - end.tip).dot(end.direction);
    let apex = *barb.points.iter().max_by(|a, b| advance(a).total_cmp(&advance(b)))?;
    let mut sides = [false; 2];
    for offset in barb.ends.iter().map(|barb_end| apex - barb_end.tip) {
        if offset.hypot() > MAX_GAP_PX {
            BARB_COSINE_RANGE.contains(&offset.normalize().dot(end.direction)).then_some(())?;
            sides[usize::from(offset.cross(end.direction) > 0.0)] = true;
        }
    }
    Some(sides)
}
