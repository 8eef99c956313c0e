//! Generates the boxes of HTML elements (CSS 2.1, section 9.2).

use std::mem::{replace, take};
use std::rc::Rc;

use kurbo::Size;
use railcheck_diagram::Limitation;
use taffy::{Dimension, LengthPercentage, NodeId, Position, Style};

use crate::svg::css::color::Color;
use crate::svg::display_list::html::box_style::{BoxStyle, Display, get_px, to_f32};
use crate::svg::display_list::html::box_tree::{BoxTree, Boxes, Leaf};
use crate::svg::display_list::html::line_box::{InlineBox, InlineContent, SpanBox};
use crate::svg::display_list::html::table::{
    TableRow, align_columns, apply_table_sizing, convert_cell_alignment,
};
use crate::svg::display_list::text::paragraph::{OBJECT_REPLACEMENT, Paragraph};
use crate::svg::document::Document;
use crate::svg::document::html_defaults::is_html;
use crate::svg::document::style::ComputedStyle;
use crate::svg::element::{Element, get_tag};
use crate::svg::error::SvgError;
use crate::svg::limits::{ELEMENT_STEPS, charge_budget};

/// Elements that are nested deeper in a label are laid out as inline text, which bounds the stack
/// depth of layout.
const MAX_BOX_DEPTH: usize = 24;
/// The limit on `colspan` in the HTML Standard.
const MAX_COLUMN_SPAN: u16 = 1000;
/// The work to generate and lay out one box, in steps.
const BOX_STEPS: usize = 20 * ELEMENT_STEPS;

type SharedStyle<'a> = Rc<ComputedStyle<'a>>;

struct Builder<'a, 'd> {
    document: &'d Document<'a>,
    boxes: Boxes<'a>,
    depth: usize,
}

/// The children of one block or flex container, while they are collected.
struct Container<'a> {
    style: SharedStyle<'a>,
    is_flex: bool,
    children: Vec<NodeId>,
    /// Those of `children` that are table rows.
    rows: Vec<TableRow>,
    /// Those of `children` that are table cells, with their `colspan`.
    cells: Vec<(NodeId, u16)>,
    is_table_row: bool,
    /// The inline content since the last block.
    paragraph: Paragraph<'a>,
    span_boxes: Vec<SpanBox<'a>>,
    atomics: Vec<BoxTree<'a>>,
    /// The space before the next span.
    pending_spacing: f64,
}

/// Builds the boxes of the `<foreignObject>` `element`, a block container of the given `size`.
pub(super) fn build_root_tree<'a>(
    element: Element<'a>,
    style: &ComputedStyle<'a>,
    mut box_style: BoxStyle,
    size: Size,
    document: &Document<'a>,
) -> Result<BoxTree<'a>, SvgError> {
    let [width, height] = [size.width, size.height].map(|px| Dimension::length(to_f32(px)));
    (box_style.display, box_style.clips_overflow) = (Display::Block, false);
    box_style.layout = Style {
        display: taffy::Display::FlowRoot,
        size: taffy::Size { width, height },
        ..Style::DEFAULT
    };
    let mut builder = Builder { document, boxes: Boxes::new(), depth: 0 };
    let (root, _) = builder.build_box(element, &use_text_color(style.clone()), box_style, false)?;
    Ok(BoxTree { boxes: builder.boxes, root })
}

/// Makes `style` paint text as HTML does, with `color`.
fn use_text_color(mut style: ComputedStyle<'_>) -> SharedStyle<'_> {
    (style.fill, style.fill_opacity, style.stroke) = (style.color, 1.0, [Color::NONE; 2]);
    Rc::new(style)
}

impl<'a> Builder<'a, '_> {
    /// Builds the box of `element` and its descendants. Also returns the cells of a table row.
    fn build_box(
        &mut self,
        element: Element<'a>,
        style: &SharedStyle<'a>,
        box_style: BoxStyle,
        is_in_table_row: bool,
    ) -> Result<(NodeId, Vec<(NodeId, u16)>), SvgError> {
        charge_budget(&self.document.budget, element, BOX_STEPS)?;
        let mut container = Container {
            style: Rc::clone(style),
            is_flex: box_style.layout.display == taffy::Display::Flex,
            children: Vec::new(),
            rows: Vec::new(),
            cells: Vec::new(),
            is_table_row: box_style.display == Display::TableRow,
            paragraph: Paragraph::default(),
            span_boxes: Vec::new(),
            atomics: Vec::new(),
            pending_spacing: 0.0,
        };
        if get_tag(element) != "svg" {
            let root_inline = Rc::new(InlineBox::new(None, &style.text, None, self.document));
            self.depth += 1;
            self.add_children(element, style, &root_inline, &mut container)?;
            self.depth -= 1;
            self.finish_inline_content(&mut container);
        }
        let paint = box_style.build_paint(style);
        let BoxStyle { display, mut layout, clips_overflow, border_spacing, .. } = box_style;
        if display == Display::TableCell {
            layout.align_content = convert_cell_alignment(style.text.non_inherited.vertical_align);
        }
        if matches!(display, Display::Table | Display::TableCell | Display::AtomicInline)
            && !container.is_flex
        {
            layout.display = taffy::Display::FlowRoot;
        }
        if style.text.shaping.is_right_to_left {
            layout.direction = taffy::Direction::Rtl;
        }
        let node = self.boxes.add_box(layout, &container.children);
        self.boxes.set_effects(node, paint, clips_overflow);
        if !container.rows.is_empty() {
            align_columns(&mut self.boxes, node, &container.rows, border_spacing, self.document);
        }
        if display == Display::Table || display == Display::TableCell && !is_in_table_row {
            apply_table_sizing(&mut self.boxes, node, self.document);
        }
        Ok((node, container.cells))
    }

    fn add_children(
        &mut self,
        parent: Element<'a>,
        style: &SharedStyle<'a>,
        inline_box: &Rc<InlineBox<'a>>,
        container: &mut Container<'a>,
    ) -> Result<(), SvgError> {
        for child in parent.children() {
            charge_budget(&self.document.budget, child, ELEMENT_STEPS)?;
            if child.is_text() {
                let preserve_newlines = style.text.white_space.preserves_newlines();
                container.paragraph.push_text(child, style, preserve_newlines, self.document);
                container.add_span_box(inline_box, None);
            } else if child.is_element() {
                self.add_element(child, style, inline_box, container)?;
            }
        }
        Ok(())
    }

    fn add_element(
        &mut self,
        element: Element<'a>,
        parent_style: &SharedStyle<'a>,
        inline_box: &Rc<InlineBox<'a>>,
        container: &mut Container<'a>,
    ) -> Result<(), SvgError> {
        let style = use_text_color(parent_style.compute_child_style(element, self.document));
        let mut box_style = BoxStyle::compute(element, &style, self.document);
        if !is_rendered(element) || box_style.display == Display::None {
            return Ok(());
        }
        self.record_limitations(element, &style);
        if get_tag(element) == "br" {
            container.paragraph.push_control('\n', element, parent_style, self.document);
            container.add_span_box(inline_box, None);
            return Ok(());
        }
        let is_blockified = container.is_flex || box_style.layout.position == Position::Absolute;
        match box_style.display {
            _ if self.depth >= MAX_BOX_DEPTH => {
                self.add_children(element, &style, inline_box, container)?;
            }
            Display::TableRowGroup => self.add_children(element, &style, inline_box, container)?,
            Display::Inline if !is_blockified => {
                self.add_inline(element, &style, &box_style, inline_box, container)?;
            }
            Display::AtomicInline if !is_blockified => {
                container.paragraph.push_control(
                    OBJECT_REPLACEMENT,
                    element,
                    &style,
                    self.document,
                );
                container.add_span_box(inline_box, Some(container.atomics.len()));
                container.atomics.push(self.build_atomic(element, &style, box_style)?);
            }
            display => {
                self.finish_inline_content(container);
                if container.is_table_row {
                    apply_cell_padding(element, &mut box_style.layout, &style);
                }
                let (node, cells) =
                    self.build_box(element, &style, box_style, container.is_table_row)?;
                container.children.push(node);
                if display == Display::TableRow {
                    container.rows.push(TableRow { node, cells });
                } else if container.is_table_row {
                    let span =
                        element.attribute("colspan").and_then(|span| span.parse::<u16>().ok());
                    let column_count = span.unwrap_or(1).clamp(1, MAX_COLUMN_SPAN);
                    charge_budget(
                        &self.document.budget,
                        element,
                        usize::from(column_count) * ELEMENT_STEPS,
                    )?;
                    container.cells.push((node, column_count));
                }
            }
        }
        Ok(())
    }

    fn record_limitations(&self, element: Element, style: &ComputedStyle) {
        let feature = match get_tag(element) {
            "svg" => "SVG inside an HTML label",
            "math" => "MathML",
            _ if style.text.is_vertical => "vertical text in an HTML label",
            _ if element.attribute("rowspan").is_some_and(|span| span != "1") => {
                "`rowspan` in an HTML label"
            }
            _ => return,
        };
        self.document.record_limitation(Limitation::UnsupportedFeature(feature));
    }

    fn add_inline(
        &mut self,
        element: Element<'a>,
        style: &SharedStyle<'a>,
        box_style: &BoxStyle,
        parent: &Rc<InlineBox<'a>>,
        container: &mut Container<'a>,
    ) -> Result<(), SvgError> {
        let (insets, margin) = (box_style.compute_inline_insets(), box_style.layout.margin);
        let paint = box_style.build_paint(style).map(|paint| (paint, insets));
        let inline_box = InlineBox::new(Some(Rc::clone(parent)), &style.text, paint, self.document);
        container.pending_spacing += get_px(margin.left) + insets.x0;
        self.add_children(element, style, &Rc::new(inline_box), container)?;
        if let Some(last) = container.span_boxes.last_mut() {
            last.spacing[1] += get_px(margin.right) + insets.x1;
        }
        Ok(())
    }

    /// Builds the tree of an atomic inline, which shrinks to fit its content.
    fn build_atomic(
        &mut self,
        element: Element<'a>,
        style: &SharedStyle<'a>,
        mut box_style: BoxStyle,
    ) -> Result<BoxTree<'a>, SvgError> {
        if box_style.layout.size.width.is_auto() {
            box_style.layout.size.width = Dimension::fit_content();
        }
        let margin = &mut box_style.layout.margin;
        for side in [&mut margin.left, &mut margin.right] {
            *side = taffy::LengthPercentageAuto::length(to_f32(get_px(*side)));
        }
        let outer_boxes = replace(&mut self.boxes, Boxes::new());
        let (node, _) = self.build_box(element, style, box_style, false)?;
        let root_style = Style { display: taffy::Display::FlowRoot, ..Style::DEFAULT };
        let root = self.boxes.add_box(root_style, &[node]);
        Ok(BoxTree { boxes: replace(&mut self.boxes, outer_boxes), root })
    }

    /// Wraps the inline content since the last block in an anonymous box.
    fn finish_inline_content(&mut self, container: &mut Container<'a>) {
        let (paragraph, span_boxes) =
            (take(&mut container.paragraph), take(&mut container.span_boxes));
        if !paragraph.text.is_empty() {
            let style = container.style.text.clone();
            let content = InlineContent::new(paragraph, span_boxes, style, self.document);
            let leaf = Leaf { content, atomics: take(&mut container.atomics) };
            container.children.push(self.boxes.add_leaf(leaf));
        }
    }
}

impl<'a> Container<'a> {
    /// Records the box of the last span of the paragraph, if that is new.
    fn add_span_box(&mut self, parent: &Rc<InlineBox<'a>>, atomic_index: Option<usize>) {
        if self.span_boxes.len() < self.paragraph.spans.len() {
            let spacing = [take(&mut self.pending_spacing), 0.0];
            self.span_boxes.push(SpanBox { parent: Rc::clone(parent), spacing, atomic_index });
        }
    }
}

/// Whether a browser renders `element` inside a label. An HTML tag without the XHTML namespace is an
/// unknown SVG element.
fn is_rendered(element: Element) -> bool {
    let root = element.document().root_element();
    is_html(element)
        || get_tag(element) == "svg"
        || element.tag_name().namespace() != root.tag_name().namespace()
}

/// Applies the `cellpadding` of the table around `cell`, unless the cell sets its own padding.
fn apply_cell_padding(cell: Element, layout: &mut Style, style: &ComputedStyle) {
    let table = cell.ancestors().find(|&ancestor| get_tag(ancestor) == "table");
    let padding = table.and_then(|table| style.parse_length(table.attribute("cellpadding")?, 0.0));
    let is_overridden = cell.attribute("style").is_some_and(|style| style.contains("padding"));
    if let Some(padding) = padding.filter(|_| !is_overridden) {
        layout.padding = layout.padding.map(|_| LengthPercentage::length(to_f32(padding)));
    }
}
