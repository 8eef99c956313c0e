//! Converts shape elements and their markers to display items.

use std::f64::consts::PI;

use kurbo::{Affine, BezPath, Point, Shape, Size};
use railcheck_diagram::{Geometry, Role, SceneItem, StrokeStyle};

use crate::svg::css::color::Color;
use crate::svg::display_list::DisplayItem;
use crate::svg::display_list::convert::{Converter, Mode};
use crate::svg::display_list::fill::{encloses_area, orient_for_even_odd};
use crate::svg::display_list::markers::{Vertex, find_vertices};
use crate::svg::display_list::shapes::{build_outline, compute_viewport_transform, is_closed};
use crate::svg::document::style::ComputedStyle;
use crate::svg::element::{Element, find_href, get_tag};
use crate::svg::error::SvgError;

/// The initial `markerWidth` and `markerHeight`.
const DEFAULT_MARKER_SIZE: f64 = 3.0;
/// Indices into [`ComputedStyle::markers`].
const START_MARKER: usize = 0;
const MID_MARKER: usize = 1;
const END_MARKER: usize = 2;

impl<'a> Converter<'a, '_> {
    pub(super) fn convert_shape(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
        transform: Affine,
    ) -> Result<(), SvgError> {
        let path = build_outline(element, style)?;
        if path.elements().len() < 2 || get_tag(element) == "image" && find_href(element).is_none()
        {
            return Ok(());
        }
        if self.mode != Mode::Paint {
            if self.mode == Mode::BoundingBox || style.visible {
                let path = if style.even_odd_clip { orient_for_even_odd(path) } else { path };
                let item = build_area_item(transform * path);
                self.add_item(DisplayItem { element, item, outline: None, transform })?;
            }
            return Ok(());
        }
        let has_markers = matches!(get_tag(element), "path" | "line" | "polyline" | "polygon")
            && style.markers.iter().any(Option::is_some)
            && style.is_paint_visible([Color::BLACK; 2], 1.0);
        let vertices = if has_markers { find_vertices(&path) } else { Vec::new() };
        let stroke_width = self.compute_stroke_width(element, style, transform);
        self.paint_path(element, style, path, stroke_width, transform)?;
        for (index, vertex) in vertices.iter().enumerate() {
            let kind = match index {
                0 => START_MARKER,
                _ if index + 1 == vertices.len() => END_MARKER,
                _ => MID_MARKER,
            };
            let first_index = self.items.len();
            self.convert_marker(kind, vertex, style, stroke_width, transform)?;
            for display_item in &mut self.items[first_index..] {
                (display_item.element, display_item.item.role) = (element, Role::Arrow);
            }
        }
        Ok(())
    }

    /// Returns the stroke width in user units.
    fn compute_stroke_width(
        &self,
        element: Element,
        style: &ComputedStyle,
        transform: Affine,
    ) -> f64 {
        if !style.non_inherited.has_non_scaling_stroke {
            return style.stroke_width;
        }
        let width = style.stroke_width / (self.canvas_scale * transform.determinant().abs().sqrt());
        self.document.used_values.borrow_mut().entry(element.id()).or_default().stroke_width =
            Some(width);
        width
    }

    fn paint_path(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
        path: BezPath,
        stroke_width: f64,
        transform: Affine,
    ) -> Result<(), SvgError> {
        let has_area = encloses_area(&path);
        // A gradient or filter in bounding box units is not rendered if that box is empty.
        let has_empty_box = !has_area && path.bounding_box().is_zero_area();
        if has_empty_box && style.non_inherited.filter.is_some_and(uses_bounding_box_units) {
            return Ok(());
        }
        let is_image = get_tag(element) == "image";
        let fill = if is_image { [Color::Unknown; 2] } else { style.fill };
        let fill_opacity = if is_image { 1.0 } else { style.fill_opacity };
        let is_filled = has_area && style.is_paint_visible(fill, fill_opacity);
        let is_stroked = !is_image
            && stroke_width > 0.0
            && style.is_paint_visible(style.stroke, style.stroke_opacity)
            && !(has_empty_box && style.stroke_server.is_some_and(uses_bounding_box_units));
        if !is_filled && !is_stroked {
            return Ok(());
        }
        let width =
            if is_stroked { stroke_width * transform.determinant().abs().sqrt() } else { 0.0 };
        let outline = style.resolve_paint(style.stroke, style.stroke_opacity);
        let (geometry, colors) = if is_filled || has_area && is_closed(&path) {
            let path =
                if is_filled && style.even_odd_fill { orient_for_even_odd(path) } else { path };
            (
                Geometry::Shape { path: transform * path, outline_width: width },
                style.resolve_paint(fill, fill_opacity),
            )
        } else {
            (Geometry::Stroke { path: transform * path, width }, outline)
        };
        let stroke_style = StrokeStyle {
            colors: outline.filter(|_| is_stroked),
            is_dashed: is_stroked && style.is_dashed,
        };
        let item = SceneItem { role: Role::Unknown, owner: None, geometry, colors, stroke_style };
        self.add_item(DisplayItem { element, item, outline, transform })
    }

    fn convert_marker(
        &mut self,
        kind: usize,
        vertex: &Vertex,
        path_style: &ComputedStyle<'a>,
        stroke_width: f64,
        transform: Affine,
    ) -> Result<(), SvgError> {
        let is_usable =
            |marker: &Element| get_tag(*marker) == "marker" && !self.ancestors.contains(marker);
        let Some(marker) = path_style.markers[kind].filter(is_usable) else { return Ok(()) };
        let mut style = ComputedStyle::from_ancestors(marker, path_style.viewport, self.document);
        style.set_context(path_style);
        let length = |name, default| style.parse_length_attribute(marker, name).unwrap_or(default);
        let angle = match marker.attribute("orient").unwrap_or("0") {
            "auto-start-reverse" if kind == START_MARKER => vertex.compute_angle() + PI,
            "auto" | "auto-start-reverse" => vertex.compute_angle(),
            fixed => {
                fixed.parse().map_or(0.0, |angle: svgtypes::Angle| angle.to_degrees().to_radians())
            }
        };
        let is_absolute = marker.attribute("markerUnits") == Some("userSpaceOnUse");
        let scale = if is_absolute { 1.0 } else { stroke_width };
        let size = Size::new(
            length("markerWidth", DEFAULT_MARKER_SIZE),
            length("markerHeight", DEFAULT_MARKER_SIZE),
        );
        if size.min_side() <= 0.0 {
            return Ok(());
        }
        let (view, viewport) = compute_viewport_transform(marker, size);
        let anchor = view * Point::new(length("refX", 0.0), length("refY", 0.0));
        style.viewport = viewport;
        let placement = transform
            .pre_translate(vertex.position.to_vec2())
            .pre_rotate(angle)
            .pre_scale(scale)
            .pre_translate(-anchor.to_vec2());
        // Clipping in the marker's own axes is exact for any angle.
        let first_index = self.items.len();
        let scaled_size = size * placement.determinant().abs().sqrt();
        let to_scaled = Affine::scale(scaled_size.width / size.width);
        self.convert_children(marker, &style, to_scaled * view)?;
        if style.non_inherited.clips_overflow {
            self.clip_to_viewport(first_index, scaled_size.to_rect(), Affine::IDENTITY);
        }
        let to_canvas = placement * to_scaled.inverse();
        for DisplayItem { item, transform, .. } in &mut self.items[first_index..] {
            *transform = to_canvas * *transform;
            match &mut item.geometry {
                Geometry::Stroke { path, .. } | Geometry::Shape { path, .. } => {
                    path.apply_affine(to_canvas);
                }
                Geometry::Text(run) => run.transform = to_canvas * run.transform,
            }
        }
        self.items[first_index..].iter().try_for_each(Self::check_range)
    }
}

/// Returns an item for the interior of `path`, without paint.
pub(super) fn build_area_item(path: BezPath) -> SceneItem {
    let geometry = Geometry::Shape { path, outline_width: 0.0 };
    SceneItem {
        role: Role::Unknown,
        owner: None,
        geometry,
        colors: None,
        stroke_style: StrokeStyle::default(),
    }
}

/// Whether the gradient, pattern or filter `element` is known to use `objectBoundingBox` units.
fn uses_bounding_box_units(element: Element) -> bool {
    let mut units = ["gradientUnits", "patternUnits", "filterUnits"].into_iter();
    match units.find_map(|name| element.attribute(name)) {
        Some(units) => units == "objectBoundingBox",
        None => find_href(element).is_none(),
    }
}
