use railcheck_diagram::{ElementRef, Role};

use crate::analysis::grading::{is_declared, is_from_editor, is_labelled_node, is_slight_overlap};
use crate::analysis::visibility::{VisibleText, is_opaque};
use crate::analysis::{ElementShapes, ShapeIndex, TextIndex, describe_element};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "node-overlap",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "The shapes of two nodes overlap.",
    doc: "Markers and icons are compared by their outlines, so the bounding boxes of two ellipses \
          may intersect. Shapes may touch, and the parts of one node may overlap each other. \
          A slight overlap is a warning, except in a metro map. In a drawing with inferred roles \
          or from draw.io, nested and stacked shapes are exempt, and only an overlap of two \
          labelled nodes of equal width or height, outside draw.io, is an error. Neither holds for two declared \
          nodes, and a node that hides a different label of another is not exempt.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.node("a", (0.0, 0.0, 60.0, 30.0)).node("b", (x, 10.0, 110.0, 40.0))
        },
        defects: &[40.0, 59.4],
        near_misses: &[59.6],
    },
};

/// The maximum relative difference at which two widths or heights count as equal.
const MAX_SIZE_DIFFERENCE: f64 = 0.1;
/// The fraction of a shape's area in another shape from which it is nested in it.
const MIN_NESTED_FRACTION: f64 = 0.9;
/// The fraction of their area that two shapes of equal size share from which they are a stack.
const MIN_STACKED_FRACTION: f64 = 0.3;

fn check(context: &Context, findings: &mut Findings) {
    let shape_index = context.shared(ShapeIndex::new);
    let pairs = context.charge_lookups(shape_index.pairs(0.0));
    findings.extend(pairs.filter_map(|[(first_bounds, first), (second_bounds, second)]| {
        let (ElementRef::Node(_), ElementRef::Node(_)) = (first.owner, second.owner) else {
            return None;
        };
        let intersection = first_bounds.intersect(second_bounds);
        let is_equal = |a: f64, b: f64| (a - b).abs() <= MAX_SIZE_DIFFERENCE * a.max(b);
        let equal_sides = [Rect::width, Rect::height]
            .map(|side| is_equal(side(&first_bounds), side(&second_bounds)));
        let max_fraction =
            if equal_sides == [true; 2] { MIN_STACKED_FRACTION } else { MIN_NESTED_FRACTION };
        let is_composed =
            intersection.area() >= max_fraction * first_bounds.area().min(second_bounds.area());
        let may_be_composed = context.profile.is_manual()
            && ![first, second].iter().all(|node| is_declared(context, node.owner));
        if is_composed
            && may_be_composed
            && !hides_different_label(context, first, second, intersection)
            && !hides_different_label(context, second, first, intersection)
        {
            return None;
        }
        let depth = measure_overlaps(context, first, second, intersection)
            .find(|&depth| depth > context.tolerances.node_overlap)?;
        let [first_name, second_name] =
            [first, second].map(|element| describe_element(context, element.owner));
        let message = format!("{first_name} overlaps {second_name} by {depth:.1} px");
        let is_slight = [first_bounds, second_bounds]
            .into_iter()
            .all(|bounds| is_slight_overlap(context, depth, bounds));
        let is_nested = is_composed && equal_sides != [true; 2];
        let are_peers = equal_sides.contains(&true)
            && !is_nested
            && [first, second].iter().all(|node| is_labelled_node(context, node.owner));
        let is_legible = is_slight || is_from_editor(context) || may_be_composed && !are_peers;
        let finding = Finding::new(intersection, message).on(first.owner).on(second.owner);
        Some(finding.amount(depth).grade(context, is_legible))
    }));
}

/// Returns whether the nodes `upper` and `lower` have different labels, and `upper` hides most
/// glyphs of a line of the label of `lower` in `area`.
fn hides_different_label(
    context: &Context,
    upper: &ElementShapes,
    lower: &ElementShapes,
    area: Rect,
) -> bool {
    let (ElementRef::Node(upper_id), ElementRef::Node(lower_id)) = (upper.owner, lower.owner)
    else {
        return false;
    };
    let [upper_label, lower_label] = [upper_id, lower_id].map(|id| &context.model[id].label);
    if upper_label.is_empty() || lower_label.is_empty() || upper_label == lower_label {
        return false;
    }
    let text_index = context.shared(TextIndex::new);
    let texts = context.charge_lookups(text_index.near(area));
    texts.filter(|(_, text)| text.item(context).owner == Some(lower.owner)).any(|(bounds, text)| {
        let is_covered = upper.near(bounds).any(|shape| {
            shape.item_index > text.item_index
                && is_opaque(context, shape.item(context))
                && shape.item(context).bounds().contains(bounds.center())
        });
        is_covered
            && VisibleText::new(context, text.item_index)
                .is_some_and(|text| text.hidden_glyphs.len() > text.glyphs.len())
    })
}

/// Yields the overlap depth in px of each pair of shapes in `area`, largest shapes first.
/// Interchange bars are left to `marker-cross`.
fn measure_overlaps<'a>(
    context: &'a Context,
    first: &'a ElementShapes,
    second: &'a ElementShapes,
    area: Rect,
) -> impl Iterator<Item = f64> + 'a {
    let find_shapes = move |element: &'a ElementShapes| {
        element.near(area).filter(|shape| shape.item(context).role != Role::Bar)
    };
    find_shapes(first).flat_map(move |shape| {
        find_shapes(second).map(|other| shape.measure_overlap(other, context))
    })
}
