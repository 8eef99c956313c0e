use std::collections::BTreeMap;

use itertools::Itertools;
use kurbo::BezPath;
use railcheck_diagram::geometry::Polygon;
use railcheck_diagram::{ElementRef, Geometry, Role, SceneItem, StrokeStyle};

use crate::analysis::visibility::{VisibleText, compute_opacity, is_hidden_at, is_opaque};
use crate::analysis::{FillIndex, TextIndex, describe_element, describe_item, identify_item};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "arrowhead-overlap",
    layers: &[Layer::Render],
    severity: Severity::Error,
    needs: &[Need::Roles],
    summary: "An arrowhead is hidden behind a node, or collides with text.",
    doc: "A hidden arrowhead loses the direction of its edge: more than half hidden is a warning, \
          and more than 85% an error. An arrowhead on text is an error if it covers half of a \
          glyph, and otherwise a warning. A marker that is the background of a whole text, such as \
          a sequence number, is exempt, as are the chevrons of a metro map.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.node("a", (0.0, 0.0, 20.0, 40.0)).node("b", (140.0, 0.0, 160.0, 40.0));
            builder.edge("a", "b", [(20.0, 20.0), (128.0, 20.0)]);
            let mut path = BezPath::new();
            path.move_to((140.0, 20.0));
            path.line_to((128.0, 14.0));
            path.line_to((128.0, 26.0));
            path.close_path();
            builder.item(SceneItem {
                role: Role::Arrow,
                owner: Some(ElementRef::Edge(0)),
                geometry: Geometry::Shape { path, outline_width: 0.0 },
                colors: None,
                stroke_style: StrokeStyle::default(),
            });
            builder.label("reads", (x - 30.0, 10.0, x, 19.0))
        },
        defects: &[136.0],
        near_misses: &[127.0],
    },
};

/// The number of sample points on each axis of an arrowhead or a glyph.
const GRID_SIZE: u8 = 8;
/// The hidden fraction of an arrowhead above which it is reported.
const MAX_HIDDEN_FRACTION: f64 = 0.5;
/// The hidden fraction above which the remainder is not recognisable as an arrowhead.
const MAX_LEGIBLE_HIDDEN_FRACTION: f64 = 0.85;
/// The covered fraction of a glyph's box above which it is reported.
const MAX_COVERED_FRACTION: f64 = 0.2;
/// The covered fraction of a glyph's box above which the glyph is not recognisable.
const MAX_LEGIBLE_COVERED_FRACTION: f64 = 0.5;

/// The fraction of a text's glyphs on a marker of another colour above which it is their background.
const MIN_BACKGROUND_FRACTION: f64 = 0.5;
/// The height below which a glyph is punctuation, in em.
const MIN_LETTER_HEIGHT_EM: f64 = 0.3;

fn check(context: &Context, findings: &mut Findings) {
    if !context.profile.allows_text_over_nodes {
        return;
    }
    let (texts, fills) = (context.shared(TextIndex::new), context.shared(FillIndex::new));
    // An arrowhead can consist of several items, so each pair of elements keeps its worst finding.
    let mut worst_findings: BTreeMap<Vec<Element>, Finding> = BTreeMap::new();
    let arrowheads =
        context.scene.items.iter().enumerate().filter(|(_, item)| item.role == Role::Arrow);
    for (index, item) in arrowheads {
        let bounds = item.bounds();
        let node = context.charge_lookups(fills.near(bounds)).find_map(|shape| {
            let node = shape.item(context);
            let is_cover =
                shape.item_index > index && node.role == Role::Marker && is_opaque(context, node);
            (is_cover && shape.polygon(context).contains(bounds.center())).then_some(node)
        });
        let nearby_texts = context.charge_lookups(texts.near(bounds)).collect_vec();
        if node.is_none() && nearby_texts.is_empty() {
            continue;
        }
        let arrowhead = Arrowhead { context, index, item, polygon: Polygon::from_item(item) };
        let hidden = node.and_then(|node| arrowhead.check_node(node));
        let covering = nearby_texts.into_iter().filter_map(|(_, text)| {
            arrowhead.check_text(&VisibleText::new(context, text.item_index)?)
        });
        for finding in hidden.into_iter().chain(covering) {
            if worst_findings
                .get(&finding.elements)
                .is_none_or(|worst| worst.amount < finding.amount)
            {
                worst_findings.insert(finding.elements.clone(), finding);
            }
        }
    }
    findings.extend(worst_findings.into_values());
}

struct Arrowhead<'a> {
    context: &'a Context<'a>,
    /// The index of `item` in the scene.
    index: usize,
    item: &'a SceneItem,
    polygon: Polygon,
}

impl Arrowhead<'_> {
    fn describe(&self) -> String {
        match self.item.owner {
            Some(owner) => format!("the arrowhead of {}", describe_element(self.context, owner)),
            None => "an arrowhead".into(),
        }
    }

    fn contains(&self, point: Point) -> bool {
        self.context.consume_budget(self.polygon.side_count()) && self.polygon.contains(point)
    }

    /// Returns whether another arrowhead is visible at the same end, and shows the direction.
    fn has_visible_duplicate(&self) -> bool {
        let (context, radius) = (self.context, self.polygon.bounds.size().min_side() / 2.0);
        let neighbours = context.ink().near(self.polygon.bounds.inflate(radius, radius));
        context.charge_lookups(neighbours).any(|(bounds, &index)| {
            index != self.index
                && context.scene.items[index].role == Role::Arrow
                && !is_hidden_at(context, index, bounds.center())
        })
    }

    /// Returns a finding if most of this arrowhead is hidden. `node` covers its centre.
    fn check_node(&self, node: &SceneItem) -> Option<Finding> {
        let points = sample_rect(self.polygon.bounds).filter(|&point| self.contains(point));
        let fraction =
            compute_fraction(points.map(|point| is_hidden_at(self.context, self.index, point)));
        (fraction > MAX_HIDDEN_FRACTION && !self.has_visible_duplicate()).then(|| {
            let (name, node_name) = (self.describe(), describe_item(self.context, node));
            let message = format!("{node_name} hides {:.0}% of {name}", 100.0 * fraction);
            self.build_finding(node, message, fraction, MAX_LEGIBLE_HIDDEN_FRACTION)
        })
    }

    /// Returns a finding if this arrowhead is visible on a glyph of `text`.
    fn check_text(&self, text: &VisibleText) -> Option<Finding> {
        let (context, transform) = (self.context, text.run.transform);
        let glyphs = text.glyphs.iter().chain(&text.hidden_glyphs).map(|glyph| glyph.bounds);
        let is_background = self.index < text.item_index
            && self.item.colors != text.item.colors
            && compute_fraction(
                glyphs.clone().map(|glyph| self.contains(transform * glyph.center())),
            ) > MIN_BACKGROUND_FRACTION;
        if is_background {
            return None;
        }
        let is_visible_at =
            |point| self.contains(point) && !is_hidden_at(context, self.index, point);
        let fractions = glyphs
            .filter(|glyph| glyph.height() >= MIN_LETTER_HEIGHT_EM * text.run.font_size)
            .filter(|&glyph| transform.transform_rect_bbox(glyph).overlaps(self.polygon.bounds))
            .map(|glyph| {
                compute_fraction(sample_rect(glyph).map(|point| is_visible_at(transform * point)))
            });
        let fraction = fractions.fold(0.0, f64::max) * compute_opacity(self.item.colors);
        (fraction > MAX_COVERED_FRACTION).then(|| {
            let (name, text_name) = (self.describe(), describe_item(context, text.item));
            let message =
                format!("{name} covers {:.0}% of a glyph of {text_name}", 100.0 * fraction);
            self.build_finding(text.item, message, fraction, MAX_LEGIBLE_COVERED_FRACTION)
        })
    }

    fn build_finding(
        &self,
        other: &SceneItem,
        message: String,
        fraction: f64,
        max_legible_fraction: f64,
    ) -> Finding {
        let finding = Finding::new(self.polygon.bounds, message).amount(fraction);
        let finding = finding.on(identify_item(self.item)).on(identify_item(other));
        finding.grade(self.context, fraction <= max_legible_fraction)
    }
}

/// Yields the cell centres of a regular grid over `bounds`.
fn sample_rect(bounds: Rect) -> impl Iterator<Item = Point> {
    let fractions = (0..GRID_SIZE).map(|index| (f64::from(index) + 0.5) / f64::from(GRID_SIZE));
    fractions.clone().cartesian_product(fractions).map(move |(x, y)| {
        Point::new(bounds.x0 + x * bounds.width(), bounds.y0 + y * bounds.height())
    })
}

/// Returns the fraction of `values` that are true, or 0 if there are none.
fn compute_fraction(values: impl Iterator<Item = bool>) -> f64 {
    let (sum, count) =
        values.fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
    sum / f64::max(count, 1.0)
}
