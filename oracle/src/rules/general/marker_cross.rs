use std::collections::BTreeMap;

use railcheck_diagram::geometry::{clip_segment, compute_segment_bounds};
use railcheck_diagram::{ElementRef, NodeId, Role};

use crate::analysis::grading::{is_from_editor, is_labelled_node, is_panel, is_slight_overlap};
use crate::analysis::visibility::is_opaque;
use crate::analysis::{ElementShapes, LazyPolygon, ShapeIndex, describe_element};
use crate::context::StrokeSegment;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "marker-cross",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "A line runs through a node that it is not connected to.",
    doc: "The line appears to stop at the node, whether it is drawn in front of the marker or \
          behind it. Icons are part of their node. The bar of an interchange counts as a line, and \
          other lines may pass under it. A line that only grazes a node, or cuts its corner, \
          is a warning, except in a metro map. In a hand-placed drawing, a shape that contains \
          other nodes is exempt, and a line through a panel is a warning.",
    check,
    example: Example {
        draw: |builder, y| {
            builder.node("a", (0.0, 0.0, 20.0, 50.0)).node("b", (140.0, 0.0, 160.0, 50.0));
            builder.edge("a", "b", [(20.0, y), (140.0, y)]).node("c", (60.0, 10.0, 100.0, 40.0))
        },
        defects: &[25.0, 39.4],
        near_misses: &[39.6],
    },
};

/// The cost of measuring a segment's depth in a polygon, in work budget steps for each side.
const DEPTH_COST_PER_SIDE: usize = 64;

/// The maximum depth of a line that cuts a corner, as a fraction of the node's shorter side.
const MAX_CORNER_DEPTH_FRACTION: f64 = 0.25;
/// The fraction of a node's width or height from which a line spans it.
const MAX_CORNER_SPAN_FRACTION: f64 = 0.9;

fn check(context: &Context, findings: &mut Findings) {
    let shape_index = context.shared(ShapeIndex::new);
    for (bounds, element) in shape_index.iter() {
        let ElementRef::Node(node) = element.owner else { continue };
        // For each crossing line: its maximum depth, and the bounds of the shape where that occurs.
        let mut max_depths: BTreeMap<ElementRef, (f64, Rect)> = BTreeMap::new();
        // For each line: one of its strokes, and the bounding box of its part inside `bounds`.
        let mut chords: BTreeMap<ElementRef, (usize, Rect)> = BTreeMap::new();
        let mut record_depth = |owner, (depth, shape_bounds)| {
            if depth > context.tolerances.graze
                && max_depths.get(&owner).is_none_or(|&(max_depth, _)| depth > max_depth)
            {
                max_depths.insert(owner, (depth, shape_bounds));
            }
        };
        for (stroke_bounds, segment) in context.charge_lookups(context.strokes().near(bounds)) {
            let owner = context.scene.items[segment.item_index].owner;
            if let Some(owner) = owner.filter(|&owner| !is_connected(context, owner, node)) {
                measure_depths(context, element, stroke_bounds, segment)
                    .for_each(|depth| record_depth(owner, depth));
                if let Some(chord) = clip_segment(segment.line, bounds).map(compute_segment_bounds)
                {
                    let (_, union) = chords.entry(owner).or_insert((segment.item_index, chord));
                    *union = union.union(chord);
                }
            }
        }
        if context.profile.has_interchange_bars {
            for (_, other) in context.charge_lookups(shape_index.near(bounds)) {
                for bar in other
                    .near(bounds)
                    .filter(|shape| other.owner != element.owner && is_bar(context, shape))
                {
                    for marker in find_markers(context, element, bounds) {
                        record_depth(
                            other.owner,
                            (bar.measure_overlap(marker, context), marker.polygon(context).bounds),
                        );
                    }
                }
            }
        }
        if max_depths.is_empty()
            || context.profile.is_manual()
                && is_container(context, &shape_index, bounds, element.owner)
        {
            continue;
        }
        findings.extend(max_depths.into_iter().map(|(owner, (depth, bbox))| {
            let [line_name, node_name] = [owner, element.owner].map(|owner| describe_element(context, owner));
            let prefix = if matches!(owner, ElementRef::Node(_)) { "the bar of " } else { "" };
            let message = format!("{prefix}{line_name} runs {depth:.1} px deep through {node_name}, which it does not connect to");
            let finding = Finding::new(bbox, message).on(node).on(owner).amount(depth);
            let is_legible = is_slight_overlap(context, depth, bbox)
                || is_panel(context, Some(element.owner), bbox)
                || chords.get(&owner).is_some_and(|&(stroke_index, chord)| {
                    is_corner_cut(bounds, chord, depth) || is_underpass(context, element, stroke_index)
                });
            finding.grade(context, is_legible)
        }));
        if findings.is_full() {
            return;
        }
    }
}

/// Returns whether a line that is `depth` px deep in `bounds`, and spans `chord` there, cuts only
/// a corner.
fn is_corner_cut(bounds: Rect, chord: Rect, depth: f64) -> bool {
    depth <= MAX_CORNER_DEPTH_FRACTION * bounds.size().min_side()
        && chord.width() < MAX_CORNER_SPAN_FRACTION * bounds.width()
        && chord.height() < MAX_CORNER_SPAN_FRACTION * bounds.height()
}

/// Returns whether the stroke at `stroke_index` passes behind `element` and reads as continuous: an
/// author positioned it in an editor or distinguished it by dashes.
fn is_underpass(context: &Context, element: &ElementShapes, stroke_index: usize) -> bool {
    let is_dashed = context.scene.items[stroke_index].stroke_style.is_dashed;
    (is_from_editor(context) || is_dashed && context.profile.is_manual())
        && element.shapes.first().is_some_and(|(_, shape)| {
            shape.item_index > stroke_index && is_opaque(context, shape.item(context))
        })
}

/// Returns whether `bounds`, those of `owner`, contain another node that has a label.
fn is_container(
    context: &Context,
    shape_index: &ShapeIndex,
    bounds: Rect,
    owner: ElementRef,
) -> bool {
    context.charge_lookups(shape_index.near(bounds)).any(|(inner_bounds, inner)| {
        inner.owner != owner
            && bounds.contains_rect(inner_bounds)
            && is_labelled_node(context, inner.owner)
    })
}

/// Returns whether `owner` is an edge incident to `node`, or belongs to a line that stops at it.
fn is_connected(context: &Context, owner: ElementRef, node: NodeId) -> bool {
    let stops_at_node = |line| context.model[node].lines.contains(&line);
    match owner {
        ElementRef::Line(line) => stops_at_node(line),
        ElementRef::Edge(index) => {
            let edge = &context.model.edges[index];
            [edge.from, edge.to].contains(&Some(node)) || edge.line.is_some_and(stops_at_node)
        }
        _ => false,
    }
}

fn is_bar(context: &Context, shape: &LazyPolygon) -> bool {
    shape.item(context).role == Role::Bar
}

fn find_markers<'a>(
    context: &'a Context,
    element: &'a ElementShapes,
    area: Rect,
) -> impl Iterator<Item = &'a LazyPolygon> {
    element.near(area).filter(|shape| !is_bar(context, shape))
}

/// Yields, for each marker of `element` in `area`, the depth in px to which the outer edge of
/// `segment` penetrates it, and its bounding box.
fn measure_depths<'a>(
    context: &'a Context,
    element: &'a ElementShapes,
    area: Rect,
    segment: &'a StrokeSegment,
) -> impl Iterator<Item = (f64, Rect)> + 'a {
    let half_width = segment.width / 2.0;
    find_markers(context, element, area)
        .map(|shape| shape.polygon(context))
        .take_while(|polygon| context.consume_budget(DEPTH_COST_PER_SIDE * polygon.side_count()))
        .filter_map(move |polygon| {
            Some((
                polygon.compute_max_depth(segment.line, half_width)? + half_width,
                polygon.bounds,
            ))
        })
}
