//! Chooses the severity of a finding by its effect on a reader.

use kurbo::Rect;
use railcheck_diagram::ElementRef;

use super::scene_index::{FillIndex, TextIndex};
use crate::context::Context;
use crate::finding::Finding;

/// The fraction of a shape's shorter side beyond which an overlap is never slight.
const MAX_SLIGHT_FRACTION: f64 = 0.25;
/// The maximum fraction of a panel's area that its text covers.
const MAX_PANEL_TEXT_FRACTION: f64 = 0.05;
/// The minimum length of a panel's shorter side, as a multiple of the height of its text.
const MIN_PANEL_SIZE_IN_LINES: f64 = 10.0;
/// The number of shapes inside a shape from which it is a panel.
const MIN_PANEL_SHAPE_COUNT: usize = 3;

impl Finding {
    /// Lowers this finding to a warning if `is_legible` and the profile grades severity.
    pub(crate) fn grade(self, context: &Context, is_legible: bool) -> Self {
        if is_legible && context.profile.grades_by_legibility { self.warning() } else { self }
    }

    /// If `depends_on_font`, states in the message that a substitute font was measured, and grades
    /// this finding as legible.
    pub(crate) fn grade_by_font(mut self, context: &Context, depends_on_font: bool) -> Self {
        if depends_on_font {
            self.message.push_str(" in a substitute font; its own font is not available");
        }
        self.grade(context, depends_on_font)
    }
}

/// Returns whether an overlap of `depth` px is slight for a shape with the given `bounds`.
pub(crate) fn is_slight_overlap(context: &Context, depth: f64, bounds: Rect) -> bool {
    depth <= context.tolerances.slight_overlap.min(MAX_SLIGHT_FRACTION * bounds.size().min_side())
}

/// Returns whether the author saw each shape while positioning it in a graphical editor.
pub(crate) fn is_from_editor(context: &Context) -> bool {
    context.diagram.dialect == Some("drawio")
}

/// Returns whether an attribute or a selector gives the role of `element` in a drawing of no known
/// tool.
pub(crate) fn is_declared(context: &Context, element: ElementRef) -> bool {
    let (dialect, inference) = (context.diagram.dialect, context.diagram.inference.as_ref());
    dialect.is_none()
        && inference.is_some_and(|inference| inference.declared_elements.contains(&element))
}

/// Returns whether `element` is a node with a label.
pub(crate) fn is_labelled_node(context: &Context, element: ElementRef) -> bool {
    matches!(element, ElementRef::Node(node) if !context.model[node].label.is_empty())
}

/// Returns whether the hand-placed shape of `owner` with the given `bounds` may be a panel or an
/// ornament, which lines and labels cross on purpose: it is much larger than its text, or holds
/// several shapes.
pub(crate) fn is_panel(context: &Context, owner: Option<ElementRef>, bounds: Rect) -> bool {
    if !context.profile.is_manual() {
        return false;
    }
    let (texts, fills) = (context.shared(TextIndex::new), context.shared(FillIndex::new));
    let own_texts = context
        .charge_lookups(texts.near(bounds))
        .filter(|(_, text)| text.item(context).owner == owner);
    let (text_area, line_height) =
        own_texts.fold((0.0, 0.0), |(area, height): (f64, f64), (line, _)| {
            (area + line.area(), height.max(line.size().min_side()))
        });
    let is_sparse = text_area < MAX_PANEL_TEXT_FRACTION * bounds.area()
        && bounds.size().min_side() > MIN_PANEL_SIZE_IN_LINES * line_height;
    let inner_shapes = context.charge_lookups(fills.near(bounds)).filter(|shape| {
        let inner_bounds = shape.item(context).bounds();
        // Compartments and shadows are about as wide as their node.
        bounds.contains_rect(inner_bounds) && 2.0 * inner_bounds.width() < bounds.width()
    });
    is_sparse || inner_shapes.count() >= MIN_PANEL_SHAPE_COUNT
}
