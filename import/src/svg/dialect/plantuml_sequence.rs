//! `PlantUML`'s sequence diagrams, whose elements have no markup but a fixed paint order.
//!
//! Participants and notes are nodes, and messages are edges. Lifelines, activations and frames are
//! decoration, which messages cross by design.

use kurbo::{Point, Rect};
use railcheck_diagram::{ElementRef, Geometry, Role};

use crate::svg::dialect::model_builder::{DECORATION, ElementRole, ModelBuilder};
use crate::svg::display_list::DisplayItem;
use crate::svg::element::{Element, get_tag};

/// The largest width and height of an arrowhead, including its outline.
const MAX_ARROWHEAD_SIZE_PX: f64 = 14.0;
/// A message to its own sender starts with this many lines.
const SELF_MESSAGE_LINE_COUNT: usize = 3;

/// Older releases do not name the diagram type, and draw lifelines that start at the same height.
pub(crate) fn is_sequence(root: Element, items: &[DisplayItem]) -> bool {
    if let Some(kind) = root.attribute("data-diagram-type") {
        return kind == "SEQUENCE";
    }
    let mut tops =
        items.iter().filter(|item| is_lifeline(item)).map(|line| line.element.attribute("y1"));
    let has_parallel_lifelines = tops.next().is_some_and(|first| tops.any(|top| top == first));
    // An activity diagram can have dashed arrows, which are drawn after its rounded boxes.
    let mut before_lifelines = items.iter().take_while(|item| !is_lifeline(item));
    let is_action =
        |item: &DisplayItem| item.element.has_attribute("rx") && get_tag(item.element) == "rect";
    has_parallel_lifelines && !before_lifelines.any(is_action)
}

pub(crate) fn assign_sequence_roles(items: &[DisplayItem], builder: &mut ModelBuilder) {
    let lifeline_bounds =
        items.iter().filter(|item| is_lifeline(item)).map(|item| item.item.bounds());
    let lifelines = lifeline_bounds.reduce(|union, bounds| union.union(bounds)).unwrap_or_default();
    let mut runs = items.chunk_by(|first, second| is_text(first) == is_text(second)).peekable();
    // The last node, whose text can continue after a rule or an icon.
    let mut current_node: Option<(Rect, ElementRole)> = None;
    while let Some(shapes) = runs.next_if(|run| !is_text(&run[0])).or(runs.peek().map(|_| &[][..]))
    {
        let texts = runs.next().unwrap_or_default();
        for shape in shapes {
            builder.set_role(shape.element, DECORATION);
        }
        let message =
            add_messages(shapes, texts.first(), current_node.map(|(bounds, _)| bounds), builder);
        let host = texts.first().and_then(|text| find_host(shapes, get_origin(text), lifelines));
        if let Some(host) = host.filter(|_| message.is_none()) {
            let node = builder.add_unnamed_node(host.element);
            current_node = Some((host.item.bounds(), ElementRole::Node(node)));
        }
        for text in texts {
            let node = current_node.filter(|(bounds, _)| bounds.contains(get_origin(text)));
            if let Some(role) = message.map(ElementRole::Edge).or(node.map(|(_, role)| role)) {
                builder.set_role(text.element, role);
            }
        }
    }
}

/// Adds an edge for each run of lines and arrowheads in `shapes` outside `node_bounds`. Returns the
/// edge that ends `shapes`, whose label starts with `next_text`.
fn add_messages(
    shapes: &[DisplayItem],
    next_text: Option<&DisplayItem>,
    node_bounds: Option<Rect>,
    builder: &mut ModelBuilder,
) -> Option<usize> {
    let is_part = |item: &DisplayItem| {
        (is_arrowhead(item) || get_tag(item.element) == "line" && !is_lifeline(item))
            && node_bounds.is_none_or(|bounds| !bounds.contains_rect(item.item.bounds()))
    };
    let mut last_edge = None;
    for run in shapes.chunk_by(|first, second| is_part(first) && is_part(second)) {
        last_edge = None;
        let Some(line_count) = run.iter().position(is_arrowhead).filter(|_| is_part(&run[0]))
        else {
            continue;
        };
        // Other lines before the arrowhead are the dividers of a frame.
        let parts = &run[line_count
            - if line_count >= SELF_MESSAGE_LINE_COUNT { SELF_MESSAGE_LINE_COUNT } else { 0 }..];
        if parts.iter().all(is_arrowhead) {
            continue;
        }
        let name = match next_text.map(|text| &text.item.geometry) {
            Some(Geometry::Text(run)) => run.text.as_str(),
            _ => "",
        };
        let edge = builder.add_message(parts[0].element, name);
        let arrowhead_role = ElementRole::Fixed(Role::Arrow, Some(ElementRef::Edge(edge)));
        for part in parts {
            builder.set_role(
                part.element,
                if is_arrowhead(part) { arrowhead_role } else { ElementRole::Edge(edge) },
            );
        }
        last_edge = Some(edge);
    }
    last_edge
}

/// Returns the last of `shapes` that is a box around the text at `origin`. The fold of a note can
/// follow it.
fn find_host<'s, 'a>(
    shapes: &'s [DisplayItem<'a>],
    origin: Point,
    lifelines: Rect,
) -> Option<&'s DisplayItem<'a>> {
    shapes.iter().rev().take(2).find(|shape| {
        let bounds = shape.item.bounds();
        let spans_lifelines = bounds.y0 <= lifelines.y0 && lifelines.center().y <= bounds.y1;
        matches!(shape.item.geometry, Geometry::Shape { .. })
            && shape.element.attribute("fill") != Some("none")
            && bounds.contains(origin)
            && !spans_lifelines
            && !is_frame(shape)
    })
}

/// A frame, unlike a participant or a note, is a square rectangle that is followed by its tab.
fn is_frame(shape: &DisplayItem) -> bool {
    let next = shape.element.next_sibling_element();
    get_tag(shape.element) == "rect" && next.is_none_or(|next| get_tag(next) != "text")
}

fn get_origin(text: &DisplayItem) -> Point {
    let bounds = text.item.bounds();
    Point::new(bounds.x0, bounds.center().y)
}

fn is_text(item: &DisplayItem) -> bool {
    matches!(item.item.geometry, Geometry::Text(_))
}

fn is_lifeline(DisplayItem { element, item, .. }: &DisplayItem) -> bool {
    get_tag(*element) == "line"
        && item.stroke_style.is_dashed
        && element.attribute("x1") == element.attribute("x2")
        && item.bounds().height() > 2.0 * MAX_ARROWHEAD_SIZE_PX
}

/// A small polygon, or one short slanted line of an open arrowhead.
fn is_arrowhead(DisplayItem { element, item, .. }: &DisplayItem) -> bool {
    let differs = |first, second| element.attribute(first) != element.attribute(second);
    (get_tag(*element) == "polygon" || differs("x1", "x2") && differs("y1", "y2"))
        && item.bounds().size().max_side() <= MAX_ARROWHEAD_SIZE_PX
}
