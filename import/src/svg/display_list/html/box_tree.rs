//! A tree of block and flex boxes, whose leaves are lines of text.

use std::collections::HashMap;

use kurbo::{Insets, Point, Rect, Size, Vec2};
use taffy::{AvailableSpace, NodeId, Style, TaffyTree};

use crate::svg::display_list::html::box_style::{BoxPaint, FilledRect, to_f32};
use crate::svg::display_list::html::line_box::{
    AtomicMetrics, InlineContent, LineLayout, VerticalExtent,
};
use crate::svg::display_list::text::line::TextLine;
use crate::svg::document::Document;

/// The work to lay out one leaf, and each cluster in it, in steps.
const LEAF_STEPS: usize = 200;
const CLUSTER_STEPS: usize = 10;
const NODE_IS_VALID: &str = "the node belongs to this tree";

/// What a label paints, in user space.
#[derive(Default)]
pub(crate) struct HtmlLabel<'a> {
    /// From back to front, all behind the text.
    pub fills: Vec<FilledRect<'a>>,
    pub lines: Vec<TextLine<'a>>,
}

/// An inline formatting context, with the trees of its atomic inlines.
pub(super) struct Leaf<'a> {
    pub content: InlineContent<'a>,
    pub atomics: Vec<BoxTree<'a>>,
}

pub(super) struct Boxes<'a> {
    taffy: TaffyTree<Leaf<'a>>,
    /// The paint of a box, and whether it clips its content.
    effects: HashMap<NodeId, (Option<BoxPaint<'a>>, bool)>,
}

pub(super) struct BoxTree<'a> {
    pub boxes: Boxes<'a>,
    pub root: NodeId,
}

impl<'a> Leaf<'a> {
    fn lay_out(&mut self, available: AvailableSpace, document: &Document) -> Option<LineLayout> {
        let steps = LEAF_STEPS + CLUSTER_STEPS * self.content.get_cluster_count();
        document.budget.consume(steps).then_some(())?;
        let atomics = self.atomics.iter_mut().map(|tree| tree.measure_atomic(available, document));
        Some(self.content.lay_out(available, atomics.collect()))
    }

    fn paint(
        &mut self,
        area: Rect,
        clip: Option<Rect>,
        label: &mut HtmlLabel<'a>,
        document: &Document,
    ) {
        let Some(layout) = self.lay_out(to_f32(area.width()).into(), document) else { return };
        for (index, origin) in
            self.content.paint(&layout, area, clip, (&mut label.fills, &mut label.lines))
        {
            self.atomics[index].paint(origin.to_vec2(), clip, label, document);
        }
    }
}

impl<'a> Boxes<'a> {
    pub fn new() -> Self {
        let mut taffy = TaffyTree::with_capacity(0);
        taffy.disable_rounding();
        Self { taffy, effects: HashMap::new() }
    }

    pub fn add_box(&mut self, style: Style, children: &[NodeId]) -> NodeId {
        self.taffy.new_with_children(style, children).expect(NODE_IS_VALID)
    }

    pub fn add_leaf(&mut self, leaf: Leaf<'a>) -> NodeId {
        let style = Style { display: taffy::Display::Block, ..Style::DEFAULT };
        self.taffy.new_leaf_with_context(style, leaf).expect(NODE_IS_VALID)
    }

    pub fn set_effects(&mut self, node: NodeId, paint: Option<BoxPaint<'a>>, clips_overflow: bool) {
        if paint.is_some() || clips_overflow {
            self.effects.insert(node, (paint, clips_overflow));
        }
    }

    /// Returns the result of `edit` on the style of `node`.
    pub fn edit_style<T>(&mut self, node: NodeId, edit: impl FnOnce(&mut Style) -> T) -> T {
        let mut style = self.taffy.style(node).expect(NODE_IS_VALID).clone();
        let result = edit(&mut style);
        self.taffy.set_style(node, style).expect(NODE_IS_VALID);
        result
    }

    /// Lays out the subtree of `root` in the width `available`, and returns its size.
    pub fn lay_out(
        &mut self,
        root: NodeId,
        available: AvailableSpace,
        document: &Document,
    ) -> Size {
        let space = taffy::Size { width: available, height: AvailableSpace::MaxContent };
        let measure = |input, _, leaf: Option<&mut Leaf>, style: &Style| {
            let measure_content = |_, space: taffy::Size<AvailableSpace>| {
                let layout = leaf.and_then(|leaf| leaf.lay_out(space.width, document));
                let size = layout.map_or(Size::ZERO, |layout| layout.size);
                taffy::Size { width: to_f32(size.width), height: to_f32(size.height) }
            };
            taffy::compute_leaf_layout(input, style, |_, _| 0.0, measure_content)
        };
        self.taffy.compute_layout_with_measure(root, space, measure).expect(NODE_IS_VALID);
        self.get_border_box(root).size()
    }

    fn get_layout(&self, node: NodeId) -> &taffy::Layout {
        self.taffy.layout(node).expect(NODE_IS_VALID)
    }

    /// Returns the border box of `node`, relative to that of its parent.
    fn get_border_box(&self, node: NodeId) -> Rect {
        let taffy::Layout { location, size, .. } = *self.get_layout(node);
        let origin = Point::new(location.x.into(), location.y.into());
        Rect::from_origin_size(origin, Size::new(size.width.into(), size.height.into()))
    }

    fn list_children(&self, node: NodeId) -> Vec<NodeId> {
        self.taffy.children(node).expect(NODE_IS_VALID)
    }

    /// Returns the y coordinate of the last baseline in `node`, relative to its parent.
    fn find_last_baseline(&mut self, node: NodeId, document: &Document) -> Option<f64> {
        let rect = self.get_border_box(node);
        let baseline = match self.taffy.get_node_context_mut(node) {
            Some(leaf) => leaf.lay_out(to_f32(rect.width()).into(), document)?.get_last_baseline(),
            None if matches!(self.effects.get(&node), Some((_, true))) => None,
            None => (self.list_children(node).into_iter().rev())
                .find_map(|child| self.find_last_baseline(child, document)),
        };
        Some(rect.y0 + baseline?)
    }

    fn paint(
        &mut self,
        node: NodeId,
        parent_origin: Vec2,
        mut clip: Option<Rect>,
        label: &mut HtmlLabel<'a>,
        document: &Document,
    ) {
        let rect = self.get_border_box(node) + parent_origin;
        if let Some((paint, clips_overflow)) = self.effects.get(&node) {
            if let Some(paint) = paint {
                paint.paint(rect, clip, &mut label.fills);
            }
            if *clips_overflow {
                let padding_box = rect - to_insets(self.get_layout(node).border);
                clip = Some(clip.map_or(padding_box, |clip| clip.intersect(padding_box)));
            }
        }
        if let Some(leaf) = self.taffy.get_node_context_mut(node) {
            leaf.paint(rect, clip, label, document);
        }
        for child in self.list_children(node) {
            self.paint(child, rect.origin().to_vec2(), clip, label, document);
        }
    }
}

impl<'a> BoxTree<'a> {
    pub fn lay_out(&mut self, available: AvailableSpace, document: &Document) -> Size {
        self.boxes.lay_out(self.root, available, document)
    }

    pub fn paint(
        &mut self,
        origin: Vec2,
        clip: Option<Rect>,
        label: &mut HtmlLabel<'a>,
        document: &Document,
    ) {
        self.boxes.paint(self.root, origin, clip, label, document);
    }

    /// Lays out an atomic inline, which is the only child of the root.
    fn measure_atomic(&mut self, available: AvailableSpace, document: &Document) -> AtomicMetrics {
        let height = self.lay_out(available, document).height;
        let child = self.boxes.list_children(self.root)[0];
        let margin = to_insets(self.boxes.get_layout(child).margin);
        let above = self.boxes.find_last_baseline(child, document).unwrap_or(height);
        AtomicMetrics {
            width: self.boxes.get_border_box(child).width() + margin.x_value(),
            extent: VerticalExtent { above, below: height - above },
        }
    }
}

fn to_insets(taffy::Rect { left, right, top, bottom }: taffy::Rect<f32>) -> Insets {
    Insets::new(left.into(), top.into(), right.into(), bottom.into())
}
