//! Page layout (phase id `furniture`), the last phase.
//!
//! Input: the graph's geometry, with its bounding box at the origin. Output: a [`Layout`] in canvas
//! coordinates, with the title, caption, legend and logo. The legend's column count and corner are
//! chosen by exhaustive search for the minimum canvas area.

mod annotations;
mod guards;
mod legend;
mod legend_placement;
mod obstacles;
#[cfg(test)]
mod tests;

use kurbo::{Point, Rect, Size, Vec2};
use railcheck_oracle::{Class, Guard, GuardError, Phase};

use self::legend::build_legend_variants;
use self::legend_placement::{place_legend, place_legend_at};
use self::obstacles::ELEMENT_GAP_PX;
use crate::geometry::page::{Layout, Legend};
use crate::geometry::{GraphGeometry, PlacedText, TextAnchor};
use crate::map::{LegendPosition, Map};
use crate::util::line_breaking::TextBlock;

/// The margin on each side of the canvas.
const MARGIN_PX: f64 = 20.0;
/// The margin of a bare page: enough for outlines and anti-aliasing.
const BARE_MARGIN_PX: f64 = 2.0;
/// The height of a logo on a page without a legend, at a `logo_scale` of 1.
const STANDALONE_LOGO_HEIGHT_PX: f64 = 80.0;
/// The caption's font size, at a `font_scale` of 1.
const CAPTION_FONT_SIZE_PX: f64 = 11.0;
/// The lower bound of the title's and caption's wrap width, at a `font_scale` of 1.
const MIN_WRAP_WIDTH_PX: f64 = 640.0;
/// The minimum height reserved above the first baseline of the title and caption.
const MIN_ASCENT_EM: f64 = 0.75;

/// The page settings that do not come from the map.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PageOptions {
    /// Whether the title and the margin are omitted.
    pub bare: bool,
    /// The logo's width divided by its height; `None` if there is no logo.
    pub logo_aspect: Option<f64>,
}

/// Positions `graph` on a canvas and adds the title, caption, legend and logo.
///
/// # Errors
/// If the result violates a postcondition of the phase.
pub fn lay_out_page(
    map: &Map,
    graph: &GraphGeometry,
    options: PageOptions,
) -> Result<Layout, GuardError> {
    phase().run(&PageInput { map, graph, options }, &mut Vec::new())
}

pub(crate) struct PageInput<'a> {
    map: &'a Map,
    graph: &'a GraphGeometry,
    options: PageOptions,
}

/// Postconditions: no page element overlaps another or the graph, and the canvas contains all.
pub(crate) fn phase<'a>() -> Phase<'a, PageInput<'a>, Layout> {
    Phase {
        name: "furniture",
        body: compute_layout,
        guards: &[
            Guard {
                id: "furniture-covers",
                class: Class::AlwaysOn,
                reason: "The title, caption, legend and logo overlap neither the map nor each other.",
                check: |_, layout| guards::furniture_covers(layout),
            },
            Guard {
                id: "canvas-crops",
                class: Class::AlwaysOn,
                reason: "The canvas contains the map, title, caption, legend and logo at any requested size.",
                check: |_, layout| guards::canvas_crops(layout),
            },
        ],
    }
}

fn compute_layout(input: &PageInput) -> Layout {
    let &PageInput { map, graph, options } = input;
    let margin = if options.bare { BARE_MARGIN_PX } else { MARGIN_PX };
    let legend_logo = options.logo_aspect.filter(|_| !map.options.is_logo_beside_title);
    let variants = build_legend_variants(map, graph, legend_logo);
    let (title, standalone_logo) =
        lay_out_header(input, legend_logo.is_some() && !variants.is_empty());
    let header_bounds =
        title.iter().map(PlacedText::bounds).chain(standalone_logo).reduce(|a, b| a.union(b));
    let caption_size = CAPTION_FONT_SIZE_PX * graph.style.font_scale;
    let caption = lay_out_text(map.options.caption.as_deref(), caption_size, false, graph);
    let footer_bounds = caption.as_ref().map(PlacedText::bounds);
    let [header_height, footer_height] = [header_bounds, footer_bounds]
        .map(|bounds| bounds.map_or(0.0, |bounds| bounds.y1.ceil() + ELEMENT_GAP_PX));

    // The body is the area between the header and the footer: the graph and the legend.
    let body_origin = Vec2::new(margin, margin + header_height);
    let requested_size =
        [map.options.width, map.options.height].map(|length| length.map(f64::from));
    let [requested_width, requested_height] = requested_size.map(Option::unwrap_or_default);
    let available_size = Size::new(requested_width, requested_height)
        - (body_origin + Vec2::new(margin, margin + footer_height)).to_size();
    let legend = place_legend(variants, map.options.legend, graph, available_size);
    let (graph_offset, legend) = match (map.options.legend, legend) {
        (LegendPosition::At(x, y), Some(legend)) => {
            let (offset, legend) =
                place_legend_at(legend, Point::new(x, y), graph, body_origin, header_bounds);
            (offset, Some(legend))
        }
        (_, legend) => {
            let body_bounds = compute_body_bounds(graph, legend.as_ref());
            let offset = (body_origin - body_bounds.origin().to_vec2()).ceil();
            (offset, legend.map(|legend| legend.translated(offset)))
        }
    };

    let graph = graph.clone().translated(graph_offset);
    let header_origin = Vec2::new(margin, margin);
    let header_and_legend = header_bounds
        .map(|bounds| bounds + header_origin)
        .into_iter()
        .chain(legend.as_ref().map(|legend| legend.bounds));
    let annotations = annotations::place_annotations(map, &graph, header_and_legend, margin);
    let body_bounds = (annotations.iter().map(PlacedText::bounds))
        .fold(compute_body_bounds(&graph, legend.as_ref()), |a, b| a.union(b));
    let content_right = [header_bounds, footer_bounds]
        .iter()
        .flatten()
        .fold(body_bounds.x1, |right, bounds| right.max(margin + bounds.x1));
    let min_size = Size::new(content_right + margin, body_bounds.y1 + footer_height + margin);
    let (canvas_size, display_size) = fit_canvas(min_size, requested_size);
    let footer_origin =
        Vec2::new(margin, canvas_size.height - margin - footer_height + ELEMENT_GAP_PX);
    Layout {
        graph,
        canvas: canvas_size.to_rect(),
        display_size,
        title: title.map(|title| title.translated(header_origin)),
        caption: caption.map(|caption| caption.translated(footer_origin)),
        logo: standalone_logo
            .map(|logo| logo + header_origin)
            .or(legend.as_ref().and_then(|legend| legend.logo)),
        legend,
        annotations,
    }
}

fn compute_body_bounds(graph: &GraphGeometry, legend: Option<&Legend>) -> Rect {
    legend.map_or(graph.bounds, |legend| graph.bounds.union(legend.bounds))
}

/// Returns the title and, unless it is in the legend, the logo's bounds to its left.
/// The header's top left corner is the origin.
fn lay_out_header(
    input: &PageInput,
    is_logo_in_legend: bool,
) -> (Option<PlacedText>, Option<Rect>) {
    let &PageInput { map, graph, options } = input;
    let content = map.options.title.as_deref().filter(|_| !options.bare);
    let title = lay_out_text(content, graph.style.title_size, true, graph);
    let Some(aspect_ratio) = options.logo_aspect.filter(|_| !is_logo_in_legend) else {
        return (title, None);
    };
    let height = STANDALONE_LOGO_HEIGHT_PX * map.options.logo_scale.unwrap_or(1.0);
    let logo = Rect::new(0.0, 0.0, height * aspect_ratio, height);
    let title = title.map(|title| {
        let offset_y = (logo.center().y - title.bounds().center().y).max(0.0);
        title.translated(Vec2::new(logo.x1 + ELEMENT_GAP_PX, offset_y).round())
    });
    (title, Some(logo))
}

/// Wraps `content` to the width of `graph`, with its top left corner at the origin.
/// Returns `None` if `content` is blank.
fn lay_out_text(
    content: Option<&str>,
    font_size: f64,
    bold: bool,
    graph: &GraphGeometry,
) -> Option<PlacedText> {
    let content = content.filter(|content| !content.trim().is_empty())?;
    let wrap_width_em =
        graph.bounds.width().max(MIN_WRAP_WIDTH_PX * graph.style.font_scale) / font_size;
    let wrap_line = |line| TextBlock::new(line, font_size, bold, wrap_width_em).into_lines();
    let text = PlacedText {
        lines: content.lines().flat_map(wrap_line).collect(),
        anchor: Point::ZERO,
        text_anchor: TextAnchor::Start,
        size: font_size,
        bold,
        angle: 0.0,
    };
    let bounds = text.bounds();
    let offset = Vec2::new((-bounds.x0).max(0.0), (-bounds.y0).max(MIN_ASCENT_EM * font_size));
    Some(text.translated(offset.ceil()))
}

/// Returns the canvas size and the display size. A requested `width` or `height` above `min_size`
/// pads the canvas; one below it scales the display size down.
fn fit_canvas(min_size: Size, [width, height]: [Option<f64>; 2]) -> (Size, Size) {
    let min_size = min_size.ceil();
    let compute_scale = |requested: Option<f64>, min_length: f64| {
        requested.map_or(1.0, |requested| requested / min_length)
    };
    let scale =
        compute_scale(width, min_size.width).min(compute_scale(height, min_size.height)).min(1.0);
    let fit_axis = |requested: Option<f64>, min_length: f64| match requested {
        Some(requested) => ((requested / scale).round().max(min_length), requested),
        None => (min_length, (min_length * scale).ceil()),
    };
    let (canvas_width, display_width) = fit_axis(width, min_size.width);
    let (canvas_height, display_height) = fit_axis(height, min_size.height);
    (Size::new(canvas_width, canvas_height), Size::new(display_width, display_height))
}
