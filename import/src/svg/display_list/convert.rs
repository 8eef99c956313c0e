//! Converts elements, in paint order, to display items in canvas coordinates.

use std::collections::HashMap;
use std::rc::Rc;

use kurbo::{Affine, Rect, Shape, Size, Vec2};
use railcheck_diagram::{Geometry, Limitation, Role, SceneItem, SourceDefect, StrokeStyle};

use crate::svg::display_list::clip::ClipRegion;
use crate::svg::display_list::conditions::{
    has_geometry_animation, is_rendered, select_switch_child,
};
use crate::svg::display_list::html::lay_out_label;
use crate::svg::display_list::non_finite::{GEOMETRY_ATTRIBUTES, find_non_finite_attribute};
use crate::svg::display_list::shapes::{
    build_range_error, compute_viewport_transform, estimate_segment_count, is_rect_in_range,
};
use crate::svg::display_list::text::line::{TextLine, build_text_items};
use crate::svg::display_list::text::svg_text::lay_out_text;
use crate::svg::display_list::{DisplayItem, DisplayList};
use crate::svg::document::Document;
use crate::svg::document::root_size::{compute_image_size, parse_root_lengths, parse_view_box};
use crate::svg::document::style::ComputedStyle;
use crate::svg::element::{Element, find_href, get_tag};
use crate::svg::error::SvgError;
use crate::svg::limits::{ELEMENT_STEPS, MAX_DEPTH, build_depth_error, charge_budget};

/// The work to visit one XML node, in steps.
const NODE_STEPS: usize = 4;
/// The work to read one attribute, excluding its value, in steps.
const ATTRIBUTE_STEPS: usize = 8;
/// The work that one flattened segment causes in the rules, in steps.
const SEGMENT_STEPS: usize = 30;
/// A nested viewport that covers the canvas to within this distance does not clip.
const CANVAS_TOLERANCE_PX: f64 = 1.0;

pub(crate) fn build_display_list<'a>(document: &Document<'a>) -> Result<DisplayList<'a>, SvgError> {
    let root = document.root;
    let (view_box, image_size) = (parse_view_box(root), compute_image_size(root));
    if view_box.is_none() && root.has_attribute("viewBox") {
        return Err(SvgError::at_element(
            root,
            "the viewBox is not four numbers with a positive size",
        ));
    }
    let viewport = view_box.unwrap_or(image_size.to_rect());
    if !is_rect_in_range(viewport) {
        return Err(build_range_error(root));
    }
    let style = ComputedStyle::initial(viewport.size()).compute_child_style(root, document);
    if style.non_inherited.transform != Affine::IDENTITY {
        document.record_limitation(Limitation::UnsupportedFeature("a transform on the root"));
    }
    let mut converter = Converter {
        document,
        viewport,
        canvas_scale: (image_size.width / viewport.width())
            .min(image_size.height / viewport.height()),
        mode: Mode::Paint,
        items: Vec::new(),
        ancestors: Vec::new(),
        clip_cache: HashMap::new(),
    };
    if style.non_inherited.displayed {
        converter.convert_children(root, &style, Affine::IDENTITY)?;
    }
    charge_budget(&document.budget, root, 0)?;
    let background = style.non_inherited.background;
    Ok(DisplayList {
        canvas: view_box.unwrap_or_else(|| fit_canvas(root, &converter.items)),
        background: style
            .resolve_paint(background, 1.0)
            .filter(|_| style.is_paint_visible(background, 1.0)),
        items: converter.items,
    })
}

/// Returns the canvas of a `root` without a `viewBox`. A length that depends on the page extends to
/// the content.
fn fit_canvas(root: Element, items: &[DisplayItem]) -> Rect {
    let compute_content_bounds = || {
        let item_bounds = items.iter().map(|display_item| display_item.item.bounds());
        item_bounds.fold(Rect::ZERO, |union, bounds| union.union(bounds))
    };
    let [width, height] = parse_root_lengths(root);
    let width = width.unwrap_or_else(|| compute_content_bounds().x1);
    Rect::new(0.0, 0.0, width, height.unwrap_or_else(|| compute_content_bounds().y1))
}

/// What the items of a conversion represent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// Visible paint.
    Paint,
    /// The interior of each visible shape, regardless of its paint.
    ClipPath,
    /// The interior of each shape, regardless of its paint, visibility and clips.
    BoundingBox,
}

/// An element to which a clip path or mask applies.
#[derive(Clone, Copy)]
pub(super) struct ClipTarget<'a, 's> {
    pub element: Element<'a>,
    pub style: &'s ComputedStyle<'a>,
    /// From its user space to the canvas.
    pub transform: Affine,
    /// The index of its first display item.
    pub first_index: usize,
}

type Convert<'a, 'd> =
    fn(&mut Converter<'a, 'd>, Element<'a>, &ComputedStyle<'a>, Affine) -> Result<(), SvgError>;

pub(super) struct Converter<'a, 'd> {
    pub document: &'d Document<'a>,
    /// The viewport of the root, in canvas coordinates.
    viewport: Rect,
    /// The size of one canvas unit, in px of the image.
    pub canvas_scale: f64,
    pub mode: Mode,
    pub items: Vec<DisplayItem<'a>>,
    /// The elements being converted, from the root down. Used to detect reference cycles.
    pub ancestors: Vec<Element<'a>>,
    /// The last region built for each clip path and mask, with its transform. D2 applies one mask
    /// to every edge.
    pub clip_cache: HashMap<roxmltree::NodeId, (Affine, Rc<ClipRegion>)>,
}

impl<'a, 'd> Converter<'a, 'd> {
    pub(super) fn convert_children(
        &mut self,
        parent: Element<'a>,
        style: &ComputedStyle<'a>,
        transform: Affine,
    ) -> Result<(), SvgError> {
        self.convert_nodes(parent, parent.children(), style, transform)
    }

    pub(super) fn convert_nodes(
        &mut self,
        parent: Element<'a>,
        children: impl IntoIterator<Item = Element<'a>>,
        style: &ComputedStyle<'a>,
        transform: Affine,
    ) -> Result<(), SvgError> {
        self.enter(parent)?;
        for child in children {
            charge_budget(&self.document.budget, child, NODE_STEPS)?;
            self.convert_element(child, style, transform)?;
        }
        self.ancestors.pop();
        Ok(())
    }

    /// Pushes `element` on `ancestors`, within the nesting limit.
    pub(super) fn enter(&mut self, element: Element<'a>) -> Result<(), SvgError> {
        if self.ancestors.len() == MAX_DEPTH {
            return Err(build_depth_error(element));
        }
        self.ancestors.push(element);
        Ok(())
    }

    fn select_conversion(&self, element: Element) -> Option<Convert<'a, 'd>> {
        Some(match get_tag(element) {
            "g" | "a" => Self::convert_children,
            "svg" => Self::convert_viewport,
            "symbol" if self.find_referencing_use().is_some() => Self::convert_viewport,
            "switch" => Self::convert_switch,
            "use" => Self::convert_use,
            "path" | "rect" | "circle" | "ellipse" | "line" | "polygon" | "polyline" | "image" => {
                Self::convert_shape
            }
            "text" => Self::convert_text,
            "foreignObject" => Self::convert_foreign_object,
            _ => return None,
        })
    }

    fn convert_element(
        &mut self,
        element: Element<'a>,
        parent: &ComputedStyle<'a>,
        parent_transform: Affine,
    ) -> Result<(), SvgError> {
        let Some(convert) = self.select_conversion(element).filter(|_| is_rendered(element)) else {
            return Ok(());
        };
        let markup_bytes: usize =
            element.attributes().map(|attribute| ATTRIBUTE_STEPS + attribute.value().len()).sum();
        charge_budget(&self.document.budget, element, ELEMENT_STEPS + markup_bytes)?;
        // The style is on the heap, because this function recurses up to `MAX_DEPTH` times.
        let style = &self.compute_style(element, parent);
        if !style.non_inherited.displayed {
            return Ok(());
        }
        let transform = parent_transform * self.compute_transform(element, style)?;
        if transform.determinant() == 0.0 {
            return Ok(());
        }
        let first_index = self.items.len();
        convert(self, element, style, transform)?;
        if self.mode == Mode::BoundingBox {
            return Ok(());
        }
        self.record_non_finite_geometry(element, style, first_index);
        // The position of a `<use>` is part of the user space of its clips.
        let transform = transform.pre_translate(parse_use_offset(element, style));
        self.apply_clips(style, ClipTarget { element, style, transform, first_index })
    }

    fn compute_style(
        &self,
        element: Element<'a>,
        parent: &ComputedStyle<'a>,
    ) -> Box<ComputedStyle<'a>> {
        if has_geometry_animation(element) {
            self.document.record_limitation(Limitation::UnsupportedFeature("animations"));
        }
        let mut style = Box::new(parent.compute_child_style(element, self.document));
        if self.mode != Mode::Paint {
            style.make_opaque();
        }
        style
    }

    fn compute_transform(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
    ) -> Result<Affine, SvgError> {
        let transform_style = &style.non_inherited.transform_style;
        if !transform_style.needs_object_box() {
            return Ok(style.non_inherited.transform);
        }
        let transform =
            transform_style.compute_matrix(self.measure_object(element, style)?, style.text.size);
        self.document.used_values.borrow_mut().entry(element.id()).or_default().transform =
            Some(transform);
        Ok(transform)
    }

    /// Returns the object bounding box of `element`, in its user space.
    pub(super) fn measure_object(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
    ) -> Result<Rect, SvgError> {
        let Some(convert) = self.select_conversion(element) else { return Ok(Rect::ZERO) };
        let transform = Affine::translate(-parse_use_offset(element, style));
        let items = self.collect_items(Mode::BoundingBox, |converter| {
            convert(converter, element, style, transform)
        })?;
        Ok(items
            .iter()
            .map(SceneItem::bounds)
            .reduce(|union, bounds| union.union(bounds))
            .unwrap_or_default())
    }

    /// Runs `convert` in `mode`, and returns its items instead of adding them to the display list.
    pub(super) fn collect_items(
        &mut self,
        mode: Mode,
        convert: impl FnOnce(&mut Self) -> Result<(), SvgError>,
    ) -> Result<Vec<SceneItem>, SvgError> {
        let (first_index, outer_mode) = (self.items.len(), std::mem::replace(&mut self.mode, mode));
        convert(self)?;
        self.mode = outer_mode;
        Ok(self.items.drain(first_index..).map(|display_item| display_item.item).collect())
    }

    /// Records a non-finite coordinate of `element`, whose items start at `first_index`, unless it
    /// would be invisible anyway.
    fn record_non_finite_geometry(
        &self,
        element: Element,
        style: &ComputedStyle,
        first_index: usize,
    ) {
        let items = &self.items[first_index..];
        let is_visible_shape = || {
            !matches!(get_tag(element), "g" | "a" | "svg" | "text" | "foreignObject")
                && (style.is_paint_visible(style.fill, style.fill_opacity)
                    || style.is_paint_visible(style.stroke, style.stroke_opacity))
        };
        let defect = find_non_finite_attribute(element, GEOMETRY_ATTRIBUTES)
            .filter(|_| !items.is_empty() || is_visible_shape())
            .or_else(|| {
                find_non_finite_attribute(element, &["transform"]).filter(|_| !items.is_empty())
            });
        if let Some(kind) = defect {
            let item_bounds = items.iter().map(|display_item| display_item.item.bounds());
            let bounds = item_bounds.reduce(|union, bounds| union.union(bounds));
            let bounds = bounds.unwrap_or(self.viewport);
            self.document.source_defects.borrow_mut().push(SourceDefect { kind, bounds });
        }
    }

    /// Returns the `<use>` that references the element being converted.
    fn find_referencing_use(&self) -> Option<Element<'a>> {
        self.ancestors.last().copied().filter(|&parent| get_tag(parent) == "use")
    }

    fn convert_viewport(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
        transform: Affine,
    ) -> Result<(), SvgError> {
        let parse_attribute = |name| style.parse_length_attribute(element, name);
        let parse_size = |name| {
            self.find_referencing_use()
                .and_then(|use_element| style.parse_length_attribute(use_element, name))
                .or_else(|| parse_attribute(name))
        };
        let width = parse_size("width").unwrap_or(style.viewport.width);
        let height = parse_size("height").unwrap_or(style.viewport.height);
        let origin =
            Vec2::new(parse_attribute("x").unwrap_or(0.0), parse_attribute("y").unwrap_or(0.0));
        let (view, viewport) = compute_viewport_transform(element, Size::new(width, height));
        if width <= 0.0 || height <= 0.0 {
            return Ok(());
        }
        let mut style = Box::new(style.clone());
        style.viewport = viewport;
        let first_index = self.items.len();
        self.convert_children(element, &style, transform.pre_translate(origin) * view)?;
        let bounds = Rect::from_origin_size(origin.to_point(), (width, height));
        // The `clipped` rule reports what a viewport of the size of the canvas cuts off.
        let covers_canvas = (transform.transform_rect_bbox(bounds))
            .inflate(CANVAS_TOLERANCE_PX, CANVAS_TOLERANCE_PX)
            .contains_rect(self.viewport);
        if style.non_inherited.clips_overflow && !covers_canvas {
            self.clip_to_viewport(first_index, bounds, transform);
        }
        Ok(())
    }

    fn convert_switch(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
        transform: Affine,
    ) -> Result<(), SvgError> {
        self.convert_nodes(element, select_switch_child(element), style, transform)
    }

    fn convert_use(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
        transform: Affine,
    ) -> Result<(), SvgError> {
        let href = find_href(element).unwrap_or_default();
        if !href.is_empty() && !href.starts_with('#') {
            self.document
                .record_limitation(Limitation::UnsupportedFeature("references to other files"));
        }
        let target = self.document.resolve_reference(href);
        // A browser renders nothing for a circular reference.
        let target = target.filter(|target| *target != element && !self.ancestors.contains(target));
        let mut content_style = Box::new(style.clone());
        content_style.set_context(style);
        let transform = transform.pre_translate(parse_use_offset(element, style));
        let first_index = self.items.len();
        self.convert_nodes(element, target, &content_style, transform)?;
        self.items[first_index..]
            .iter_mut()
            .for_each(|display_item| display_item.element = element);
        Ok(())
    }

    fn convert_text(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
        transform: Affine,
    ) -> Result<(), SvgError> {
        self.add_lines(element, &lay_out_text(element, style, self.document)?, transform)
    }

    fn convert_foreign_object(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
        transform: Affine,
    ) -> Result<(), SvgError> {
        let label = lay_out_label(element, style, self.document)?;
        for fill in &label.fills {
            let geometry =
                Geometry::Shape { path: transform * fill.rect.to_path(0.0), outline_width: 0.0 };
            let colors = fill.style.resolve_paint(fill.colors, 1.0);
            let item = SceneItem {
                role: Role::Decoration,
                owner: None,
                geometry,
                colors,
                stroke_style: StrokeStyle::default(),
            };
            self.add_item(DisplayItem { element, item, outline: None, transform })?;
        }
        self.add_lines(element, &label.lines, transform)
    }

    fn add_lines(
        &mut self,
        element: Element<'a>,
        lines: &[TextLine],
        transform: Affine,
    ) -> Result<(), SvgError> {
        let mut items = build_text_items(lines, transform).into_iter();
        items.try_for_each(|item| {
            self.add_item(DisplayItem { element, item, outline: None, transform })
        })
    }

    pub(super) fn add_item(&mut self, display_item: DisplayItem<'a>) -> Result<(), SvgError> {
        Self::check_range(&display_item)?;
        let element = display_item.element;
        let steps = match &display_item.item.geometry {
            Geometry::Text(_) => 0,
            Geometry::Stroke { path, .. } | Geometry::Shape { path, .. } => {
                SEGMENT_STEPS.saturating_mul(estimate_segment_count(path))
            }
        };
        self.items.push(display_item);
        charge_budget(&self.document.budget, element, ELEMENT_STEPS.saturating_add(steps))
    }

    pub(super) fn check_range(
        DisplayItem { element, item, .. }: &DisplayItem,
    ) -> Result<(), SvgError> {
        let bounds = match &item.geometry {
            Geometry::Text(_) => item.bounds(),
            Geometry::Stroke { path, width } | Geometry::Shape { path, outline_width: width } => {
                path.control_box().inflate(*width, *width)
            }
        };
        if is_rect_in_range(bounds) { Ok(()) } else { Err(build_range_error(*element)) }
    }
}

/// Returns `x` and `y` if `element` is a `<use>`, and else zero.
fn parse_use_offset(element: Element, style: &ComputedStyle) -> Vec2 {
    let parse = |name| style.parse_length_attribute(element, name).unwrap_or(0.0);
    if get_tag(element) == "use" { Vec2::new(parse("x"), parse("y")) } else { Vec2::ZERO }
}
