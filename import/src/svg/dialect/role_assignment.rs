//! Derives the role and owner of each display item from the role of its element.

use kurbo::{Rect, Shape};
use railcheck_diagram::{
    ElementRef, Geometry, Model, Role, Scene, SceneItem, SchemeColors, StrokeStyle, TextLayout,
    TextRun,
};

use crate::svg::dialect::model_builder::{ElementRole, ModelBuilder};
use crate::svg::display_list::shapes::close_subpaths;
use crate::svg::display_list::{DisplayItem, DisplayList};
use crate::svg::element::get_tag;

/// The largest offset between a text and its shadow or halo.
const MAX_SHADOW_OFFSET_PX: f64 = 2.0;
/// A first shape that covers the canvas to within this distance is the background.
const BACKGROUND_TOLERANCE_PX: f64 = 1.0;
/// The largest baseline difference between outlined glyphs of one line.
const BASELINE_TOLERANCE_EM: f64 = 0.01;

/// Sets the role and owner of each item from those of its element. Removes ignored items, text
/// shadows and the background.
pub(crate) fn apply_element_roles(builder: &mut ModelBuilder, display_list: &mut DisplayList) {
    let DisplayList { canvas, background, items } = display_list;
    for display_item in std::mem::replace(items, Vec::with_capacity(items.len())) {
        let covers_canvas = || {
            display_item
                .item
                .bounds()
                .inflate(BACKGROUND_TOLERANCE_PX, BACKGROUND_TOLERANCE_PX)
                .contains_rect(*canvas)
        };
        let is_shape = matches!(display_item.item.geometry, Geometry::Shape { .. });
        match builder.find_role(display_item.element) {
            Some(ElementRole::Ignored) => {}
            Some(ElementRole::Background) => {
                *background = get_visible_colors(&display_item.item).or(*background);
            }
            None if items.is_empty() && is_shape && covers_canvas() => {
                *background = display_item
                    .item
                    .colors
                    .and(get_visible_colors(&display_item.item).or(*background));
            }
            element_role => add_item(items, display_item, element_role, &mut builder.model),
        }
    }
}

pub(crate) fn build_scene(DisplayList { background, items, .. }: DisplayList) -> Scene {
    let mut scene = Scene { background, items: Vec::with_capacity(items.len()) };
    for DisplayItem { mut item, outline, .. } in items {
        let mut border = None;
        if let Geometry::Shape { path, outline_width: width } = &mut item.geometry {
            // A marker's outline is a separate item, so that the contrast check includes its colour.
            border = (item.role == Role::Marker && *width > 0.0).then(|| SceneItem {
                role: Role::Decoration,
                owner: item.owner,
                geometry: Geometry::Stroke { path: path.clone(), width: *width },
                colors: outline,
                stroke_style: StrokeStyle::default(),
            });
            *path = close_subpaths(std::mem::take(path));
        }
        scene.items.push(item);
        scene.items.extend(border);
    }
    scene
}

fn get_visible_colors(item: &SceneItem) -> Option<SchemeColors> {
    item.colors.filter(|colors| colors.light.alpha() > 0.0 || colors.dark.alpha() > 0.0)
}

fn add_item<'a>(
    items: &mut Vec<DisplayItem<'a>>,
    display_item: DisplayItem<'a>,
    element_role: Option<ElementRole>,
    model: &mut Model,
) {
    let DisplayItem { element, mut item, outline, transform, .. } = display_item;
    let is_stroked = !matches!(item.geometry, Geometry::Shape { outline_width: 0.0, .. });
    let is_path = matches!(get_tag(element), "path" | "line" | "polyline")
        && (is_stroked
            && (get_visible_colors(&item).is_none()
                || matches!(item.geometry, Geometry::Stroke { .. })));
    (item.role, item.owner) = derive_role(&item, element_role, is_path, model);
    item.geometry = match (item.role, item.geometry) {
        (Role::Route, Geometry::Shape { path, outline_width: width }) if is_stroked => {
            item.colors = outline;
            Geometry::Stroke { path, width }
        }
        (role, Geometry::Shape { path, .. }) if role.is_text() => {
            let text = element.attribute("aria-label").unwrap_or_default().to_owned();
            let glyphs = (transform.inverse() * path).bounding_box();
            let mut run = TextRun {
                text,
                font_size: glyphs.height(),
                bold: false,
                glyph_bounds: glyphs,
                transform,
                layout: TextLayout::default(),
            };
            merge_glyph_run(items, (role, item.owner), &mut run);
            Geometry::Text(run)
        }
        (_, geometry) => geometry,
    };
    if let (Role::GroupBox, Some(ElementRef::Group(group))) = (item.role, item.owner) {
        model.groups[group.0].bounds = Some(compute_fill_bounds(&item));
    }
    items.pop_if(|previous| is_shadow(&previous.item, &item));
    items.push(DisplayItem { item, ..display_item });
}

/// `is_path` is true for an unfilled `<path>` or a `<line>`, which can be the route of an edge.
fn derive_role(
    item: &SceneItem,
    element_role: Option<ElementRole>,
    is_path: bool,
    model: &Model,
) -> (Role, Option<ElementRef>) {
    let (owner, [text, shape, stroke]) = match element_role {
        Some(ElementRole::Node(node)) => {
            (ElementRef::Node(node), [Role::InnerLabel, Role::Marker, Role::Decoration])
        }
        Some(ElementRole::Group(group)) => {
            let shape =
                if model[group].bounds.is_none() { Role::GroupBox } else { Role::Decoration };
            (ElementRef::Group(group), [Role::Header, shape, Role::Decoration])
        }
        Some(ElementRole::Edge(edge)) if is_path => (ElementRef::Edge(edge), [Role::Route; 3]),
        Some(ElementRole::Edge(edge)) => {
            (ElementRef::Edge(edge), [Role::Label, Role::Arrow, Role::Arrow])
        }
        Some(ElementRole::Fixed(role, owner)) => {
            let role = match (role, &item.geometry) {
                (Role::Icon | Role::Badge | Role::LegendBox, Geometry::Text(_)) => Role::InnerLabel,
                _ if item.role != Role::Unknown => item.role,
                _ => role,
            };
            return (role, owner);
        }
        _ => return (item.role, None),
    };
    let role = match item.geometry {
        _ if item.role != Role::Unknown => item.role,
        Geometry::Text(_) => text,
        Geometry::Shape { .. } => shape,
        Geometry::Stroke { .. } => stroke,
    };
    (role, Some(owner))
}

/// Outlined text can have one path per glyph. Merges the last of `items` into `run` if it
/// holds the preceding glyphs of the same line.
fn merge_glyph_run(
    items: &mut Vec<DisplayItem>,
    element_role: (Role, Option<ElementRef>),
    run: &mut TextRun,
) {
    let Some(SceneItem { role, owner, geometry: Geometry::Text(previous), .. }) =
        items.last().map(|last| &last.item)
    else {
        return;
    };
    let relative = run.transform.inverse() * previous.transform;
    let accumulated = relative.transform_rect_bbox(previous.glyph_bounds);
    let is_aligned = relative.translation().y.abs() < BASELINE_TOLERANCE_EM * previous.font_size;
    if (*role, *owner) == element_role
        && previous.text.is_empty()
        && is_aligned
        && (run.glyph_bounds.x0 - accumulated.x1).abs() < previous.font_size
    {
        run.glyph_bounds = run.glyph_bounds.union(accumulated);
        run.font_size = run.glyph_bounds.height();
        items.pop();
    }
}

/// Whether `previous` repeats the text of `item` as its shadow or halo.
fn is_shadow(previous: &SceneItem, item: &SceneItem) -> bool {
    let (Geometry::Text(a), Geometry::Text(b)) = (&previous.geometry, &item.geometry) else {
        return false;
    };
    let offset = a.transform.translation() - b.transform.translation();
    previous.owner == item.owner
        && !a.text.is_empty()
        && a.text == b.text
        && offset.hypot() <= MAX_SHADOW_OFFSET_PX
}

/// Returns the bounding box of `item`, excluding the outline width of a shape.
pub(crate) fn compute_fill_bounds(item: &SceneItem) -> Rect {
    match &item.geometry {
        Geometry::Shape { path, .. } => path.bounding_box(),
        _ => item.bounds(),
    }
}
