use std::collections::BTreeMap;

use railcheck_diagram::geometry::{compute_max_protrusion, flatten_path};
use railcheck_diagram::{Geometry, Role, SceneItem};

use crate::analysis::visibility::{VisibleText, depends_on_font};
use crate::analysis::{describe_item, identify_item};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "clipped",
    layers: &[Layer::Render, Layer::Layout],
    severity: Severity::Error,
    needs: &[],
    summary: "A shape, stroke or text extends outside the canvas.",
    doc: "A viewer clips it. It is an error if glyphs are cut, or if a node, edge or group loses more \
          than its outline. Other shapes, such as decoration that bleeds off the page, are a \
          warning, except in a metro map. Stroke width is included. The page background and hidden \
          text are exempt.",
    check,
    example: Example {
        draw: |builder, x| builder.canvas((0.0, 0.0, 100.0, 50.0)).node("a", (50.0, 10.0, x, 40.0)),
        defects: &[120.0, 100.6],
        near_misses: &[100.4],
    },
};

/// The maximum depth at which a cut leaves a glyph recognisable, in em.
const MAX_LEGIBLE_CUT_EM: f64 = 0.35;

/// The part of one item that is outside the canvas.
struct Overflow<'a> {
    item: &'a SceneItem,
    bounds: Rect,
    /// The distance to the canvas edge, in px.
    depth: f64,
    is_legible: bool,
    depends_on_font: bool,
}

fn check(context: &Context, findings: &mut Findings) {
    // For each element: its worst overflow, and the union of the bounds of all its overflows.
    let mut overflows: BTreeMap<Element, (Overflow, Rect)> = BTreeMap::new();
    for overflow in (0..context.scene.items.len()).filter_map(|index| find_overflow(context, index))
    {
        let (element, bounds) = (identify_item(overflow.item), overflow.bounds);
        let rank = |overflow: &Overflow| {
            (!overflow.is_legible && !overflow.depends_on_font, overflow.depth)
        };
        let entry = match overflows.remove(&element) {
            Some((worst, union)) if rank(&worst) >= rank(&overflow) => (worst, union.union(bounds)),
            Some((_, union)) => (overflow, union.union(bounds)),
            None => (overflow, bounds),
        };
        overflows.insert(element, entry);
    }
    findings.extend(overflows.into_iter().map(|(element, (overflow, bounds))| {
        let (name, depth) = (describe_item(context, overflow.item), overflow.depth);
        let message = format!("{name} extends {depth:.1} px outside the canvas");
        let finding = Finding::new(bounds, message).on(element).amount(depth);
        finding.grade(context, overflow.is_legible).grade_by_font(context, overflow.depends_on_font)
    }));
}

/// Returns the overflow of the item at `index`, if it exceeds the tolerance.
fn find_overflow<'a>(context: &Context<'a>, index: usize) -> Option<Overflow<'a>> {
    let (item, canvas) = (&context.scene.items[index], context.diagram.canvas);
    let measure_depth = |bounds| {
        Some(compute_max_protrusion(bounds, canvas))
            .filter(|&depth| depth > context.tolerances.clipped)
    };
    measure_depth(item.bounds())?;
    if let Geometry::Text(run) = &item.geometry {
        let text = VisibleText::new(context, index)?;
        let boxes = text.glyphs.iter().map(|glyph| run.transform.transform_rect_bbox(glyph.bounds));
        let bounds = boxes.reduce(|a, b| a.union(b))?;
        let depth = measure_depth(bounds)?;
        let is_legible = depth <= MAX_LEGIBLE_CUT_EM * text.compute_em_size();
        // A font changes the width of a line, not its position.
        let is_cut_at_end = (canvas.y0..canvas.y1).contains(&bounds.center().y);
        let depends_on_font = is_cut_at_end && depends_on_font(run, depth);
        return Some(Overflow { item, bounds, depth, is_legible, depends_on_font });
    }
    let bounds = compute_tight_bounds(item);
    let depth = measure_depth(bounds)?;
    let is_content = item.owner.is_some() && !matches!(item.role, Role::Decoration | Role::Unknown);
    let is_legible = !is_content || depth <= context.tolerances.slight_overlap;
    Some(Overflow { item, bounds, depth, is_legible, depends_on_font: false })
}

/// Returns the bounding box of `item` with butt caps, so that a stroke may end on the canvas edge.
fn compute_tight_bounds(item: &SceneItem) -> Rect {
    let Geometry::Stroke { path, width } = &item.geometry else { return item.bounds() };
    let mut bounds: Option<Rect> = None;
    flatten_path(path, |segment| {
        let normal = (segment.p1 - segment.p0).normalize().turn_90() * (width / 2.0);
        let [left, right] = [normal, -normal]
            .map(|offset| Rect::from_points(segment.p0 + offset, segment.p1 + offset));
        if normal.is_finite() {
            bounds = Some(bounds.unwrap_or(left).union(left).union(right));
        }
    });
    bounds.unwrap_or_else(|| item.bounds())
}
