use itertools::Itertools;
use railcheck_diagram::ElementRef;
use railcheck_diagram::geometry::quantise_point;

use crate::analysis::path_overlaps::{PathOverlap, PathOverlaps};
use crate::analysis::routing_style::is_orthogonal;
use crate::analysis::{EdgePath, EdgePaths, PathEnd};
use crate::rules::metro;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "lines-merged",
    layers: &[Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "Two edges, or two different metro lines, overlap along their length.",
    doc: "One hides the other, so a reader cannot tell which continues where. Each pair is \
          reported once. A trunk that fans out from one attachment point, or in to one, is \
          exempt. It is a warning if the overlap is short, if curves converge on a common node, \
          or if the edges form a bus between shared attachment points. In a metro map, crossings \
          at 9° or more and overlaps under a marker are exempt.",
    check,
    example: Example {
        draw: metro::lines_merged::draw_parallel_lines,
        defects: &[1.0, 0.0, 1.4],
        near_misses: &[1.5, 3.0],
    },
};

/// The minimum length of a straight overlap that is an error, in px.
const MIN_ERROR_LENGTH_PX: f64 = 40.0;
/// The same for curves, which converge gradually, and in a hand-drawn SVG.
const MIN_LOOSE_ERROR_LENGTH_PX: f64 = 100.0;
/// The multiple of the `merged_length` tolerance for which curves may overlap.
const CURVE_LENGTH_FACTOR: f64 = 4.0;
/// The size of the grid cells in which ends count as one attachment point, in px.
const ATTACHMENT_CELL_PX: f64 = 2.0;

fn check(context: &Context, findings: &mut Findings) {
    if !context.profile.has_separate_edges {
        return metro::lines_merged::check(context, findings);
    }
    let (paths, max_length) = (context.shared(EdgePaths::new), context.tolerances.merged_length);
    let to_key = |end: &PathEnd| (end.vertex, quantise_point(end.tip, ATTACHMENT_CELL_PX));
    let end_counts = paths.iter().flat_map(|path| &path.ends).counts_by(to_key);
    let has_shared_end =
        |path: &&EdgePath| path.ends.iter().any(|end| end_counts[&to_key(end)] > 1);
    let overlaps = context.shared(PathOverlaps::new);
    findings.extend(overlaps.0.iter().filter_map(|(indices, overlap)| {
        let (pair, length) = (indices.map(|index| &paths[index]), overlap.merged.length);
        let is_long =
            overlap.straight_length > max_length || length > CURVE_LENGTH_FACTOR * max_length;
        if indices[0] == indices[1] || !is_long {
            return None;
        }
        let is_bus = pair.iter().all(has_shared_end)
            || pair[0]
                .ends
                .iter()
                .any(|end| pair[1].ends.iter().any(|other| end.coincides_with(other)))
            || pair.iter().flat_map(|path| &path.ends).any(|end| end.vertex.is_none());
        let is_error = if is_bus && context.profile.is_manual() {
            return None;
        } else if is_bus {
            is_duplicate(pair) && differ_in_color(context, pair)
        } else {
            is_misleading(context, pair, overlap)
        };
        let description =
            format!("overlaps edge `{}` for {length:.0} px", context.name(pair[1].element()));
        let finding = pair[0].build_finding(context, overlap.merged.bounds, description);
        Some(finding.on(pair[1].element()).amount(length).warning_if(!is_error))
    }));
}

fn is_misleading(
    context: &Context,
    [first, second]: [&EdgePath; 2],
    overlap: &PathOverlap,
) -> bool {
    let is_adjacent =
        first.ends.iter().filter_map(|end| end.vertex).any(|vertex| second.is_incident_to(vertex));
    let min_straight_length =
        if context.profile.is_manual() { MIN_LOOSE_ERROR_LENGTH_PX } else { MIN_ERROR_LENGTH_PX };
    let is_long = overlap.straight_length >= min_straight_length;
    if is_adjacent {
        // Curves and diagonals converge gradually on a common node, which hides no connection.
        is_long && !context.profile.is_manual() && is_orthogonal(first) && is_orthogonal(second)
    } else {
        // A person may draw a bracket or a bus as overlapping lines without arrowheads.

        (is_long || overlap.merged.length >= MIN_LOOSE_ERROR_LENGTH_PX)
            && (!context.profile.is_manual() || first.has_arrowhead() && second.has_arrowhead())
    }
}

/// Returns whether both paths connect the same two points, in either direction.
fn is_duplicate([first, second]: [&EdgePath; 2]) -> bool {
    first.ends.iter().all(|end| second.ends.iter().any(|other| end.coincides_with(other)))
}

fn differ_in_color(context: &Context, pair: [&EdgePath; 2]) -> bool {
    let [first, second] = pair.map(|path| {
        let strokes = context.charge_lookups(
            context.strokes().near(Rect::from_points(path.ends[0].point, path.ends[0].point)),
        );
        let mut items = strokes.map(|(_, segment)| &context.scene.items[segment.item_index]);
        items.find(|item| item.owner == Some(ElementRef::Edge(path.edge_index)))?.colors
    });
    first != second
}
