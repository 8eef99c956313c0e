//! Finds the curves that are not edges: lifelines, legend samples and the lines of a metro map.

use std::collections::{BTreeMap, HashSet};

use kurbo::Rect;
use railcheck_diagram::geometry::{RTree, clip_segment_inclusive, compute_segment_distance};

use crate::svg::dialect::inference::drawing::{BodyKind, Curve, CurveKind, Drawing, TextOwner};

/// The largest deviation of a horizontal or vertical line from its axis.
const MAX_AXIS_DEVIATION_PX: f64 = 2.5;
const MIN_LIFELINE_LENGTH_EM: f64 = 5.0;
/// The largest distance between a lifeline and a message, which ends at an activation bar.
const MAX_MESSAGE_GAP_EM: f64 = 1.5;
const MAX_SAMPLE_LENGTH_EM: f64 = 6.0;
/// The largest distance between a legend sample and its text.
const MAX_SAMPLE_GAP_EM: f64 = 1.6;
const STATION_SIZE_RANGE_EM: std::ops::Range<f64> = 0.4..3.0;
/// The largest distance between a station and its name.
const MAX_NAME_GAP_EM: f64 = 1.5;
const MIN_STATION_COUNT: usize = 3;
const MIN_METRO_LINE_WIDTH_EM: f64 = 0.15;

/// Lifelines are long vertical lines, side by side, between which horizontal arrows run.
pub(super) fn find_lifelines(drawing: &mut Drawing) {
    let (em, curves) = (drawing.em, &drawing.curves);
    let verticals = curves.iter().zip(0..).filter(|(curve, _)| {
        curve.is_unassigned()
            && curve.declared.is_none()
            && !curve.is_directed()
            && curve.bounds.width() <= MAX_AXIS_DEVIATION_PX
            && curve.bounds.height() >= MIN_LIFELINE_LENGTH_EM * em
    });
    let index: RTree<usize> = RTree::new(verticals.map(|(curve, index)| (curve.bounds, index)));
    let mut extent: Option<Rect> = None;
    for message in curves.iter().filter(|curve| curve.is_directed() && curve.bounds.height() <= em)
    {
        let [from, to] = [0, 1].map(|end| {
            let size = (2.0 * MAX_MESSAGE_GAP_EM * em, 0.0);
            let tip = message.ends[end].tip;
            drawing.query(&index, Rect::from_center_size(tip, size)).find(|&line| {
                let bounds = curves[line].bounds;
                tip.y > bounds.y0 + MAX_AXIS_DEVIATION_PX
                    && tip.y < bounds.y1 - MAX_AXIS_DEVIATION_PX
            })
        });
        if let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to) {
            let bounds = curves[from].bounds.union(curves[to].bounds);
            extent = Some(extent.map_or(bounds, |extent| extent.union(bounds)));
        }
    }
    let Some(extent) = extent else { return };
    for (bounds, &line) in index.iter() {
        if bounds.y0 < extent.y1 && extent.y0 < bounds.y1 {
            drawing.curves[line].kind = CurveKind::Lifeline;
        }
    }
}

/// A legend sample is a short horizontal line that starts at nothing and is followed by its text.
pub(super) fn find_legend_samples(drawing: &mut Drawing) {
    let em = drawing.em;
    let bodies = drawing.index_bodies(|_| true);
    let lifelines = drawing.index_segments(|curve| curve.kind == CurveKind::Lifeline);
    for index in 0..drawing.curves.len() {
        let curve = &drawing.curves[index];
        let bounds = curve.ends.iter().fold(curve.bounds, |bounds, end| bounds.union_pt(end.tip));
        if !curve.is_unassigned()
            || curve.declared.is_some()
            || bounds.height() > MAX_AXIS_DEVIATION_PX
            || bounds.width() > MAX_SAMPLE_LENGTH_EM * em
        {
            continue;
        }
        let after = Rect::new(bounds.x1, bounds.y0, bounds.x1 + MAX_SAMPLE_GAP_EM * em, bounds.y1);
        let has_text = drawing
            .query(&drawing.text_index, after.inflate(0.0, em / 4.0))
            .any(|text| drawing.texts[text].bounds.x0 >= bounds.x1 - em / 4.0);
        let area = bounds.inflate(em / 3.0, 0.0);
        let touches_body = drawing.query(&bodies, area).any(|body| {
            let outer = drawing.bodies[body].bounds;
            !outer.contains_rect(area) && !area.inflate(0.0, em).contains_rect(outer)
        });
        if has_text && !touches_body && drawing.query(&lifelines, area).next().is_none() {
            drawing.curves[index].kind = CurveKind::Decoration;
        }
    }
}

/// A metro map has thick lines that run through small shapes with a name beside them.
pub(super) fn find_metro_lines(drawing: &mut Drawing) {
    let em = drawing.em;
    let is_candidate = |curve: &Curve| {
        curve.is_unassigned()
            && curve.declared.is_none()
            && curve.width >= MIN_METRO_LINE_WIDTH_EM * em
    };
    let segments = drawing.index_segments(|curve| is_candidate(curve) && !curve.is_directed());
    let markers = drawing.index_bodies(|body| {
        body.texts.is_empty()
            && body.declared.is_none()
            && STATION_SIZE_RANGE_EM.contains(&(body.bounds.size().min_side() / em))
    });
    let (mut stations, mut colors) = (BTreeMap::new(), HashSet::new());
    let mut has_intermediate_station = false;
    for (bounds, &marker) in markers.iter() {
        let surroundings = bounds.inflate(em / 2.0, em / 2.0);
        let lines: Vec<&Curve> = drawing
            .query(&segments, bounds)
            .filter(|&(_, segment)| clip_segment_inclusive(segment, bounds).is_some())
            .map(|(curve, _)| &drawing.curves[curve])
            .filter(|curve| {
                !surroundings.contains_rect(curve.bounds) && curve.width < bounds.size().min_side()
            })
            .collect();
        if lines.is_empty()
            || drawing.query(&markers, bounds).any(|other| stations.contains_key(&other))
        {
            continue;
        }
        if let Some(name) = find_station_name(drawing, bounds) {
            has_intermediate_station |= lines
                .iter()
                .any(|curve| curve.ends.iter().all(|end| !surroundings.contains(end.tip)));
            colors.extend(lines.iter().map(|curve| curve.colors));
            stations.insert(marker, name);
        }
    }
    if stations.len() < MIN_STATION_COUNT || !has_intermediate_station {
        return;
    }
    for (station, name) in stations {
        (drawing.bodies[station].kind, drawing.bodies[station].is_weak) = (BodyKind::Node, true);
        for text in drawing.find_block(name) {
            drawing.texts[text].owner.get_or_insert(TextOwner::Caption(station));
        }
    }
    for curve in &mut drawing.curves {
        if is_candidate(curve) && colors.contains(&curve.colors) {
            curve.kind = CurveKind::MetroLine;
        }
    }
}

/// Returns the nearest text that is in no shape, or in a section that also contains `marker`.
fn find_station_name(drawing: &Drawing, marker: Rect) -> Option<usize> {
    let gap = MAX_NAME_GAP_EM * drawing.em;
    let names = drawing.query(&drawing.text_index, marker.inflate(gap, gap)).filter(|&text| {
        drawing
            .find_host_body(text)
            .is_none_or(|body| drawing.bodies[body].bounds.contains_rect(marker))
    });
    names.min_by_key(|&text| {
        compute_segment_distance(drawing.texts[text].axis, marker.center()).to_bits()
    })
}
