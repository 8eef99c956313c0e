//! Converts the JSON graph of the Eclipse Layout Kernel, as returned by `elkjs`.

use std::collections::HashMap;

use itertools::Itertools;
use kurbo::{Rect, Vec2};
use serde::Deserialize;
use serde_json::Value;

use super::document::{self, Document, Mark, Shape, to_waypoints};
use super::encoding::JsonRect;
use super::nullable::{JsonPoint, Number, Text, deserialize_or_default};
use railcheck_diagram::{FlowDirection, Role, Routing, Side};

/// A node, port or label. ELK may omit a coordinate that is zero.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Element {
    id: Text,
    text: Text,
    x: Number,
    y: Number,
    width: Number,
    height: Number,
    #[serde(deserialize_with = "deserialize_or_default")]
    labels: Vec<Element>,
    #[serde(deserialize_with = "deserialize_or_default")]
    ports: Vec<Element>,
    #[serde(deserialize_with = "deserialize_or_default")]
    children: Vec<Element>,
    #[serde(deserialize_with = "deserialize_or_default")]
    edges: Vec<Edge>,
    layout_options: Value,
    properties: Value,
}

/// An extended edge, or a primitive one with its single source, target and route.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Edge {
    id: Text,
    #[serde(deserialize_with = "deserialize_or_default")]
    sources: Vec<Text>,
    #[serde(deserialize_with = "deserialize_or_default")]
    targets: Vec<Text>,
    #[serde(deserialize_with = "deserialize_or_default")]
    sections: Vec<Section>,
    container: Option<Text>,
    #[serde(deserialize_with = "deserialize_or_default")]
    labels: Vec<Element>,
    source: Option<Text>,
    target: Option<Text>,
    source_port: Option<Text>,
    target_port: Option<Text>,
    source_point: Option<JsonPoint>,
    target_point: Option<JsonPoint>,
    #[serde(deserialize_with = "deserialize_or_default")]
    bend_points: Vec<JsonPoint>,
}

#[derive(Deserialize, Default, Clone)]
#[serde(default, rename_all = "camelCase")]
struct Section {
    start_point: Option<JsonPoint>,
    end_point: Option<JsonPoint>,
    #[serde(deserialize_with = "deserialize_or_default")]
    bend_points: Vec<JsonPoint>,
    incoming_shape: Option<Text>,
    outgoing_shape: Option<Text>,
    #[serde(deserialize_with = "deserialize_or_default")]
    incoming_sections: Vec<Text>,
    #[serde(deserialize_with = "deserialize_or_default")]
    outgoing_sections: Vec<Text>,
}

/// A node with its absolute origin and the coordinate options that it inherits.
struct Frame<'a> {
    node: &'a Element,
    parent: Option<usize>,
    origin: Vec2,
    /// Whether the coordinates of its children, ports and labels are relative to the root.
    uses_root_coordinates: bool,
    /// The `edgeCoords` option for the edges that it lists: `CONTAINER`, `PARENT` or `ROOT`.
    edge_coordinate_mode: &'a str,
    /// Whether its descendants are laid out in one run with it, and so share its options.
    includes_children: bool,
    /// The direction of the edges between its children.
    flow: Option<FlowDirection>,
}

#[derive(Default)]
struct Graph<'a> {
    frames: Vec<Frame<'a>>,
    /// The frame index for each node id. A port id maps to the frame of its node.
    frames_by_id: HashMap<&'a str, usize>,
    document: Document,
}

/// Returns whether `root` is an ELK graph in which a child node has a position and a size.
pub(super) fn is_layout(root: &Value) -> bool {
    let is_positioned = |node: &Value| {
        // A number in a string counts, so that the reader rejects it with its position.
        let is_numeric = |value: &Value| {
            value.is_number() || value.as_str().is_some_and(|text| text.parse::<f64>().is_ok())
        };
        let has_size = is_numeric(&node["width"]) && is_numeric(&node["height"]);
        has_size && !node["id"].is_null() && node.get("x").or(node.get("y")).is_some()
    };
    root["children"].as_array().is_some_and(|children| children.iter().any(is_positioned))
}

pub(super) fn convert_layout(root: &Element) -> Document {
    let mut graph = Graph::default();
    graph.add_node(root, None);
    for index in 0..graph.frames.len() {
        graph.frames[index].node.edges.iter().for_each(|edge| graph.add_edge(edge, index));
    }
    let (width, height) = (root.width.0, root.height.0);
    let canvas = (width > 0.0 && height > 0.0).then_some(JsonRect([0.0, 0.0, width, height]));
    Document { canvas, flow: graph.frames[0].flow, ..graph.document }
}

impl Element {
    fn compute_bounds(&self, origin: Vec2) -> Rect {
        let (x, y) = (self.x.0, self.y.0);
        Rect::new(x, y, x + self.width.0, y + self.height.0) + origin
    }

    /// Looks up a layout option by the last component of its dotted name.
    fn find_option(&self, name: &str) -> Option<&Value> {
        let maps = [&self.layout_options, &self.properties].map(Value::as_object);
        let mut options = maps.into_iter().flatten().flatten();
        options.find(|(key, _)| key.rsplit('.').next() == Some(name)).map(|(_, value)| value)
    }

    fn find_string_option(&self, name: &str) -> Option<&str> {
        self.find_option(name)?.as_str().filter(|&value| value != "INHERIT")
    }

    fn find_direction(&self) -> Option<FlowDirection> {
        match self.find_string_option("direction")? {
            "RIGHT" => Some(FlowDirection::Right),
            "LEFT" => Some(FlowDirection::Left),
            "DOWN" => Some(FlowDirection::Down),
            "UP" => Some(FlowDirection::Up),
            _ => None,
        }
    }

    fn find_routing(&self) -> Option<Routing> {
        match self.find_string_option("edgeRouting").filter(|_| self.is_layered())? {
            "ORTHOGONAL" => Some(Routing::Orthogonal),
            "POLYLINE" => Some(Routing::Polyline),
            "SPLINES" => Some(Routing::Spline),
            _ => None,
        }
    }

    /// Whether its children are positioned by the layered algorithm, which is the default.
    fn is_layered(&self) -> bool {
        self.find_string_option("algorithm").is_none_or(|name| name.ends_with("layered"))
    }

    /// Returns the declared side of `port`. ELK ignores it unless the node's ports are constrained.
    fn find_port_side(&self, port: &Self) -> Option<Side> {
        self.find_string_option("portConstraints").filter(|value| value.starts_with("FIXED"))?;
        match port.find_string_option("side")? {
            "WEST" => Some(Side::Left),
            "EAST" => Some(Side::Right),
            "NORTH" => Some(Side::Top),
            "SOUTH" => Some(Side::Bottom),
            _ => None,
        }
    }
}

/// Converts `labels` to marks. Labels without text or width are omitted, because ELK does not
/// position them.
fn convert_labels(labels: &[Element], origin: Vec2) -> impl Iterator<Item = Mark> {
    let positioned_labels =
        labels.iter().filter(|label| !label.text.0.is_empty() && label.width.0 > 0.0);
    positioned_labels.flat_map(move |label| {
        let is_inline =
            label.find_option("inline").is_some_and(|value| *value == true || *value == "true");
        Mark::from_label(&label.text.0, label.compute_bounds(origin), is_inline)
    })
}

impl<'a> Graph<'a> {
    fn add_node(&mut self, node: &'a Element, parent: Option<usize>) {
        let (index, parent_frame) = (self.frames.len(), parent.map(|parent| &self.frames[parent]));
        let bounds = match parent_frame {
            Some(parent_frame) => node.compute_bounds(if parent_frame.uses_root_coordinates {
                Vec2::ZERO
            } else {
                parent_frame.origin
            }),
            None => Rect::ZERO,
        };
        let includes_children = node.find_string_option("hierarchyHandling").map_or(
            parent_frame.is_some_and(|parent_frame| parent_frame.includes_children),
            |mode| mode == "INCLUDE_CHILDREN",
        );
        let flow = match parent_frame {
            Some(Frame { includes_children: true, flow, .. }) if includes_children => *flow,
            // A separate run does not inherit the direction, and defaults to the right.
            Some(Frame { flow: Some(_), .. }) => Some(node.find_direction().unwrap_or_default()),
            _ => node.find_direction(),
        };
        let frame = Frame {
            includes_children,
            flow: flow.filter(|_| node.is_layered()),
            node,
            parent,
            origin: bounds.origin().to_vec2(),
            uses_root_coordinates: node.find_string_option("shapeCoords").map_or(
                parent_frame.is_some_and(|parent_frame| parent_frame.uses_root_coordinates),
                |mode| mode == "ROOT",
            ),
            edge_coordinate_mode: node
                .find_string_option("edgeCoords")
                .or(parent_frame.map(|parent_frame| parent_frame.edge_coordinate_mode))
                .unwrap_or(""),
        };
        let (marks, ports, flow) = (frame.build_marks(), frame.build_ports(bounds), frame.flow);
        self.frames.push(frame);
        self.frames_by_id
            .extend(node.ports.iter().chain([node]).map(|element| (&*element.id.0, index)));
        let (id, bounds) = (node.id.0.clone(), Some(JsonRect::from_rect(bounds)));
        let group = parent
            .filter(|&frame_index| frame_index > 0)
            .map(|frame_index| self.frames[frame_index].node.id.0.clone());
        let label = node.labels.iter().map(|label| &label.text.0).join(" ");
        if parent.is_none() {
            self.document.marks = marks;
        } else if node.children.is_empty() {
            let node =
                document::Node { id, bounds, label, group, ports, marks, ..Default::default() };
            self.document.nodes.push(node);
        } else {
            let parent = group;
            let group = document::Group {
                id,
                label,
                bounds,
                parent,
                flow,
                ports,
                marks,
                ..Default::default()
            };
            self.document.groups.push(group);
        }
        node.children.iter().for_each(|child| self.add_node(child, Some(index)));
    }

    fn find_frame(&self, Text(id): &Text) -> Option<usize> {
        self.frames_by_id.get(id.as_str()).copied()
    }

    /// Returns `frame` and its ancestors, innermost first.
    fn iter_ancestors(&self, frame: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(frame), |&frame_index| self.frames[frame_index].parent)
    }

    /// Returns the lowest common ancestor of `endpoints`, which may be one of them. For a
    /// self-loop, it is the node's parent.
    fn find_common_ancestor(&self, endpoints: &[usize]) -> Option<usize> {
        let contains_all = |&frame_index: &usize| {
            endpoints.iter().all(|&endpoint| self.iter_ancestors(endpoint).contains(&frame_index))
        };
        self.iter_ancestors(*endpoints.first()?)
            .skip(usize::from(endpoints.iter().all_equal()))
            .find(contains_all)
    }

    fn add_edge(&mut self, edge: &Edge, declaring_frame: usize) {
        let sources = select_ends(&edge.sources, [&edge.source_port, &edge.source]);
        let targets = select_ends(&edge.targets, [&edge.target_port, &edge.target]);
        let endpoints =
            sources.iter().chain(targets).filter_map(|id| self.find_frame(id)).collect_vec();
        let container = (edge.container.as_ref().and_then(|id| self.find_frame(id)))
            .or_else(|| self.find_common_ancestor(&endpoints))
            .unwrap_or(declaring_frame);
        let origin = match self.frames[declaring_frame].edge_coordinate_mode {
            "ROOT" => Vec2::ZERO,
            "PARENT" => self.frames[declaring_frame].origin,
            _ => self.frames[container].origin,
        };
        // An edge without sections is primitive, or is a hyperedge of an input graph.
        let build_section = |(source, target): (Option<&Text>, Option<&Text>)| Section {
            start_point: edge.source_point,
            end_point: edge.target_point,
            bend_points: edge.bend_points.clone(),
            incoming_shape: source.cloned(),
            outgoing_shape: target.cloned(),
            ..Section::default()
        };
        let mut sections = edge.sections.clone();
        if sections.is_empty() {
            let other_sources = sources.iter().skip(1).map(|id| (Some(id), targets.first()));
            let other_targets = targets.iter().skip(1).map(|id| (sources.first(), Some(id)));
            let pairs = [(None, None)].into_iter().chain(other_sources).chain(other_targets);
            sections.extend(pairs.map(build_section));
        }
        let routing = self.find_edge_routing(&endpoints, container);
        let mut marks = convert_labels(&edge.labels, origin).collect_vec();
        for section in &sections {
            let points = section.start_point.iter().chain(&section.bend_points);
            let points = points
                .chain(&section.end_point)
                .map(|point| point.to_point() + origin)
                .collect_vec();
            let source = sources.first().filter(|_| section.incoming_sections.is_empty());
            let target = targets.first().filter(|_| section.outgoing_sections.is_empty());
            let (from, from_port) = self.resolve_end(section.incoming_shape.as_ref().or(source));
            let (to, to_port) = self.resolve_end(section.outgoing_shape.as_ref().or(target));
            let mut converted_edge = document::Edge {
                id: Some(edge.id.0.clone()).filter(|id| !id.is_empty()),
                from,
                to,
                from_port,
                to_port,
                routing,
                marks: std::mem::take(&mut marks),
                ..document::Edge::default()
            };
            if routing == Some(Routing::Spline) && points.len() > 1 && points.len() % 3 == 1 {
                converted_edge
                    .marks
                    .insert(0, Mark::from_points(Role::Route, Shape::Curve, points));
            } else {
                converted_edge.points = Some(to_waypoints(points));
            }
            self.document.edges.push(converted_edge);
        }
    }

    /// ELK routes each hierarchy level separately, so an edge has a routing style only if all its
    /// levels declare it. Levels that differ give straight segments of any slope.
    fn find_edge_routing(&self, endpoints: &[usize], container: usize) -> Option<Routing> {
        let levels = endpoints.iter().flat_map(|&endpoint| {
            self.iter_ancestors(endpoint)
                .take_while_inclusive(|&frame_index| frame_index != container)
                .skip(1)
        });
        let styles = levels.chain([container]).map(|level| self.frames[level].node.find_routing());
        let styles = styles.dedup().collect_vec();
        match styles[..] {
            [style] => style,
            // The default of a level is orthogonal.
            _ if styles.iter().flatten().all(|&style| style == Routing::Orthogonal) => {
                Some(Routing::Orthogonal)
            }
            _ => Some(Routing::Polyline),
        }
    }

    /// Returns the id of the node or group that `shape` names, and the id of its port. The root
    /// is not an element, so an edge at one of its ports has no end.
    fn resolve_end(&self, shape: Option<&Text>) -> (Option<String>, Option<String>) {
        match shape.map(|shape| (&shape.0, self.find_frame(shape))) {
            None | Some((_, Some(0))) => (None, None),
            Some((id, None)) => (Some(id.clone()), None),
            Some((id, Some(frame))) => {
                let node_id = &self.frames[frame].node.id.0;
                (Some(node_id.clone()), (id != node_id).then(|| id.clone()))
            }
        }
    }
}

/// Returns the ends of an extended edge, or else the first that is set of a `primitive` edge's port
/// and node.
fn select_ends<'a>(extended: &'a [Text], primitive: [&'a Option<Text>; 2]) -> &'a [Text] {
    match primitive.into_iter().find_map(Option::as_ref) {
        Some(end) if extended.is_empty() => std::slice::from_ref(end),
        _ => extended,
    }
}

impl Frame<'_> {
    /// Returns the origin for the coordinates of a child of the element at `corner`.
    fn resolve_origin(&self, corner: Vec2) -> Vec2 {
        if self.uses_root_coordinates { Vec2::ZERO } else { corner }
    }

    /// Returns the marks of the node's labels, ports and port labels.
    fn build_marks(&self) -> Vec<Mark> {
        let origin = self.resolve_origin(self.origin);
        let mut marks = convert_labels(&self.node.labels, origin).collect_vec();
        for port in &self.node.ports {
            let bounds = port.compute_bounds(origin);
            marks.push(Mark::from_bounds(Role::Decoration, Shape::Rect, bounds));
            marks.extend(convert_labels(
                &port.labels,
                self.resolve_origin(bounds.origin().to_vec2()),
            ));
        }
        marks
    }

    /// Returns the node's ports. A port that `borderOffset` detaches from `node_bounds` extends to
    /// that border.
    fn build_ports(&self, node_bounds: Rect) -> Vec<document::NodePort> {
        let build_port = |port: &Element| {
            let mut bounds = port.compute_bounds(self.resolve_origin(self.origin));
            let side = self.node.find_port_side(port);
            if port.find_option("borderOffset").is_some() {
                let mut foot = bounds.center();
                let side = side.unwrap_or_else(|| Side::find_nearest(node_bounds, foot));
                foot.set_coord(side.axis(), side.coordinate_in(node_bounds));
                bounds = bounds.union_pt(foot);
            }
            let bounds = Some(JsonRect::from_rect(bounds));
            document::NodePort { id: port.id.0.clone(), bounds, side }
        };
        self.node.ports.iter().map(build_port).collect()
    }
}
