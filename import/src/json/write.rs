//! Writes a diagram in the railcheck layout format.

use kurbo::{BezPath, PathEl, Rect, Shape as _};

use super::document::{self, Document, Shape};
use super::encoding::{JsonRect, format_json, round_to_thousandth};
use railcheck_diagram::{
    Diagram, DiagramKind, ElementRef, Geometry, LineId, Model, Role, SceneItem, Vertex, Waypoint,
};

/// The maximum error when a curve is flattened to a polyline, in px.
const FLATTENING_TOLERANCE: f64 = 0.1;

/// The maximum relative area difference at which a path is written as a primitive shape.
const AREA_TOLERANCE: f64 = 1e-3;

/// Serialises `diagram` as versioned JSON, which [`read_layout`](crate::json::read_layout) reads and
/// [`LAYOUT_SCHEMA`](crate::json::LAYOUT_SCHEMA) describes. Colours are omitted.
///
/// ```
/// use railcheck_diagram::Diagram;
/// use railcheck_import::json::{read_layout, write_layout};
///
/// let diagram = Diagram::builder().node("a", (0.0, 0.0, 60.0, 30.0)).build()?;
/// assert_eq!(read_layout(&write_layout(&diagram))?, Some(diagram));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub fn write_layout(diagram: &Diagram) -> String {
    let mut document = convert_model(&diagram.model);
    document.canvas = Some(JsonRect::from_rect(diagram.canvas));
    let edges = &diagram.model.edges;
    let any_routed = edges.iter().any(|edge| edge.route.is_some());
    for item in &diagram.scene.items {
        let has_route = match item.owner {
            Some(ElementRef::Edge(index)) => edges[index].route.is_some(),
            _ => any_routed,
        };
        // Group boxes and routes are stored only on their element, so that an edit there takes
        // effect.
        if item.role == Role::GroupBox || item.role == Role::Route && has_route {
            continue;
        }
        let owner_marks = match item.owner {
            Some(ElementRef::Node(id)) => &mut document.nodes[id.0].marks,
            Some(ElementRef::Group(id)) => &mut document.groups[id.0].marks,
            Some(ElementRef::Line(id)) => &mut document.lines[id.0].marks,
            Some(ElementRef::Edge(index)) => &mut document.edges[index].marks,
            Some(ElementRef::Legend) => &mut document.legend,
            None => &mut document.marks,
        };
        owner_marks.extend(convert_scene_item(item));
    }
    for node in &mut document.nodes {
        let fills_node =
            |mark: &document::Mark| mark.role == Some(Role::Marker) && mark.bounds == node.bounds;
        let marker_count = node.marks.iter().filter(|mark| mark.role == Some(Role::Marker)).count();
        node.shape = match node.marks.iter().position(fills_node) {
            Some(index) if marker_count == 1 => node.marks.remove(index).shape,
            _ => Shape::None,
        };
    }
    format_json(&document)
}

fn convert_model(model: &Model) -> Document {
    let group_id = |id: railcheck_diagram::GroupId| model[id].id.clone();
    let line_id = |id: LineId| model[id].id.clone();
    let mut document = Document { format: "railcheck-layout".to_owned(), ..Document::default() };
    document.flow = model.flow;
    if let DiagramKind::Metro { stroke_width: stroke, lane_pitch: pitch } = model.kind {
        document.metro = Some(document::Metro { stroke, pitch });
    }
    document.lines.extend(model.lines.iter().map(|line| document::Line {
        id: line.id.clone(),
        label: line.label.clone(),
        inactive: line.inactive,
        marks: Vec::new(),
    }));
    document.groups.extend(model.groups.iter().map(|group| document::Group {
        id: group.id.clone(),
        label: group.label.clone(),
        bounds: group.bounds.map(JsonRect::from_rect),
        parent: group.parent.map(group_id),
        flow: group.flow,
        rails: group.rails,
        ..document::Group::default()
    }));
    document.nodes.extend(model.nodes.iter().map(|node| document::Node {
        id: node.id.clone(),
        bounds: Some(JsonRect::from_rect(node.bounds)),
        label: node.label.clone(),
        kind: node.kind,
        group: node.group.map(group_id),
        lines: node.lines.iter().copied().map(line_id).collect(),
        off_track: node.off_track,
        ..document::Node::default()
    }));
    document.ports.extend(model.ports.iter().map(|port| document::Port {
        id: port.id.clone(),
        group: group_id(port.group),
        side: port.side,
        role: port.role,
        bounds: JsonRect::from_rect(port.bounds),
    }));
    for port in &model.node_ports {
        let owner_ports = match port.owner {
            Vertex::Node(node) => &mut document.nodes[node.0].ports,
            Vertex::Group(group) => &mut document.groups[group.0].ports,
        };
        let bounds = Some(JsonRect::from_rect(port.bounds));
        owner_ports.push(document::NodePort { id: port.id.clone(), bounds, side: port.side });
    }
    document.edges.extend(model.edges.iter().map(|edge| convert_edge(model, edge)));
    document
}

fn convert_edge(model: &Model, edge: &railcheck_diagram::Edge) -> document::Edge {
    let [from, to] = [0, 1].map(|end| {
        let vertex_id = edge.vertices()[end].map(|vertex| model.get_id(vertex).to_owned());
        vertex_id.or_else(|| edge.ends[end].unknown_id.clone())
    });
    let [from_port, to_port] =
        edge.ends.each_ref().map(|end| end.port.map(|port| model.node_ports[port].id.clone()));
    document::Edge {
        id: Some(edge.id.clone()),
        from,
        to,
        from_port,
        to_port,
        routing: edge.routing,
        line: edge.line.map(|line| model[line].id.clone()),
        points: edge.route.as_ref().map(|route| route.0.iter().map(convert_waypoint).collect()),
        backward: edge.backward,
        marks: Vec::new(),
    }
}

fn convert_waypoint(&Waypoint { position, radius }: &Waypoint) -> Vec<f64> {
    [position.x, position.y]
        .into_iter()
        .chain((radius > 0.0).then_some(radius))
        .map(round_to_thousandth)
        .collect()
}

fn convert_scene_item(item: &SceneItem) -> Vec<document::Mark> {
    let (path, shape, width) = match &item.geometry {
        Geometry::Text(text_run) => {
            let [a, b, ..] = text_run.transform.as_coeffs();
            let size = text_run.glyph_bounds.size() * a.hypot(b);
            let bounds =
                Rect::from_center_size(text_run.transform * text_run.glyph_bounds.center(), size);
            let (role, angle) = (Some(item.role), round_to_thousandth(b.atan2(a).to_degrees()));
            return vec![document::Mark {
                role,
                angle,
                ..document::Mark::from_text(&text_run.text, bounds)
            }];
        }
        Geometry::Stroke { path, width } => (path, Shape::Polyline, round_to_thousandth(*width)),
        Geometry::Shape { path, outline_width: outline } => {
            (path, Shape::Polygon, round_to_thousandth(*outline))
        }
    };
    if let Some(primitive) = find_primitive_shape(path).filter(|_| shape == Shape::Polygon) {
        let mark = document::Mark::from_bounds(item.role, primitive, path.bounding_box());
        return vec![document::Mark { width, ..mark }];
    }
    let mut subpaths = Vec::new();
    kurbo::flatten(path, FLATTENING_TOLERANCE, |element| {
        if let PathEl::MoveTo(_) = element {
            subpaths.push(Vec::new());
        }
        subpaths.last_mut().into_iter().for_each(|subpath| subpath.extend(element.end_point()));
    });
    let to_mark = |subpath| document::Mark {
        width,
        ..document::Mark::from_points(item.role, shape, subpath)
    };
    subpaths.into_iter().map(to_mark).collect()
}

/// Returns the primitive shape that fills the bounding box of `path` and has the same area, within
/// [`AREA_TOLERANCE`].
fn find_primitive_shape(path: &BezPath) -> Option<Shape> {
    let (bounds, area) = (path.bounding_box(), path.area().abs());
    [Shape::Rect, Shape::Pill, Shape::Ellipse].into_iter().find(|shape| {
        shape
            .to_outline(bounds)
            .is_some_and(|primitive| (primitive.area().abs() - area).abs() <= area * AREA_TOLERANCE)
    })
}
