//! Validates the ids and numbers of a [`Document`], and converts it to a [`Diagram`].

use std::collections::HashMap;
use std::ops::RangeInclusive;

use itertools::Itertools;
use kurbo::{Affine, BezPath, Point, Rect, Shape as _};

use super::document::{self, Document, MAX_NESTING_DEPTH, Shape};
use super::encoding::JsonRect;
use super::error::ValidationError;
use railcheck_diagram::{
    Diagram, DiagramKind, Edge, EdgeEnd, ElementRef, Geometry, Group, GroupId, LineId, MetroLine,
    Model, Node, NodeId, NodeKind, NodePort, Port, Role, Route, SceneItem, StrokeStyle, TextLayout,
    TextRun, Vertex, Waypoint,
};

/// The maximum absolute value of any number in a layout.
const MAX_MAGNITUDE: f64 = 1e7;

/// The valid values of `metro.stroke` and `metro.pitch`, in px.
const METRO_LENGTH_RANGE: RangeInclusive<f64> = 0.01..=1000.0;

/// The width of a stroke that specifies none, in px.
const DEFAULT_STROKE_WIDTH: f64 = 1.0;

/// The box of an element that has no position.
const NAN_RECT: Rect = Rect::new(f64::NAN, f64::NAN, f64::NAN, f64::NAN);

/// Maps the ids of one kind of element to their indices.
struct IdIndex<'a> {
    kind: &'static str,
    indices: HashMap<&'a str, usize>,
}

impl<'a> IdIndex<'a> {
    fn new(
        kind: &'static str,
        ids: impl Iterator<Item = &'a String>,
    ) -> Result<Self, ValidationError> {
        let mut indices = HashMap::new();
        for id in ids {
            if indices.insert(id.as_str(), indices.len()).is_some() {
                return Err(ValidationError::new(id, format!("two {kind}s have the id `{id}`")));
            }
        }
        Ok(Self { kind, indices })
    }

    fn find_index(&self, id: &str) -> Result<usize, ValidationError> {
        let unknown_id_error =
            || ValidationError::new(id, format!("there is no {} `{id}`", self.kind));
        self.indices.get(id).copied().ok_or_else(unknown_id_error)
    }

    fn resolve_optional<T>(
        &self,
        id: Option<&String>,
        to_typed_id: fn(usize) -> T,
    ) -> Result<Option<T>, ValidationError> {
        id.map(|id| self.find_index(id).map(to_typed_id)).transpose()
    }
}

/// Resolves the ids at the ends of edges.
struct EndResolver<'a> {
    nodes: &'a IdIndex<'a>,
    groups: &'a IdIndex<'a>,
    ports: HashMap<(Vertex, &'a str), usize>,
}

impl EndResolver<'_> {
    /// An unknown id is a defect of the layout and not of the file, so it is recorded.
    fn resolve(&self, id: Option<&str>, port_id: Option<&str>) -> (Option<NodeId>, EdgeEnd) {
        let Some(id) = id else { return Default::default() };
        let node = self.nodes.indices.get(id).copied().map(NodeId);
        let group = self.groups.indices.get(id).copied().map(GroupId).filter(|_| node.is_none());
        let vertex = node.map(Vertex::Node).or(group.map(Vertex::Group));
        let port = vertex.zip(port_id).and_then(|key| self.ports.get(&key).copied());
        let unknown_id = match (vertex, port_id, port) {
            (None, ..) => Some(id.to_owned()),
            (_, Some(port_id), None) => Some(format!("{id}:{port_id}")),
            _ => None,
        };
        (node, EdgeEnd { group, port, unknown_id })
    }
}

impl Document {
    pub(super) fn to_diagram(&self) -> Result<Diagram, ValidationError> {
        let mut diagram = Diagram { model: self.build_model()?, ..Diagram::default() };
        diagram.scene.items = self.build_scene_items(&diagram.model)?;
        diagram.canvas = match self.canvas {
            Some(canvas) => to_valid_rect("canvas", canvas)?,
            None => diagram.scene.compute_fitted_canvas(),
        };
        Ok(diagram)
    }

    fn build_model(&self) -> Result<Model, ValidationError> {
        let lines = IdIndex::new("line", self.lines.iter().map(|line| &line.id))?;
        let groups = IdIndex::new("group", self.groups.iter().map(|group| &group.id))?;
        let nodes = IdIndex::new("node", self.nodes.iter().map(|node| &node.id))?;
        let mut model =
            Model { flow: self.flow, node_ports: self.build_ports()?, ..Model::default() };
        if let Some(document::Metro { stroke, pitch }) = self.metro {
            if !METRO_LENGTH_RANGE.contains(&stroke) || !METRO_LENGTH_RANGE.contains(&pitch) {
                let message =
                    "`metro.stroke` and `metro.pitch` must be between 0.01 and 1,000".to_owned();
                return Err(ValidationError::new("metro", message));
            }
            model.kind = DiagramKind::Metro { stroke_width: stroke, lane_pitch: pitch };
        }
        for document::Line { id, label, inactive, .. } in &self.lines {
            model.lines.push(MetroLine {
                id: id.clone(),
                label: label.clone(),
                inactive: *inactive,
            });
        }
        model.groups = self.groups.iter().map(|group| group.resolve(&groups)).try_collect()?;
        model.nodes = self.nodes.iter().map(|node| node.resolve(&groups, &lines)).try_collect()?;
        let mut ports = HashMap::new();
        for NodePort { id, owner, .. } in &model.node_ports {
            if ports.insert((*owner, id.as_str()), ports.len()).is_some() {
                let message = format!("two ports of `{}` have the id `{id}`", model.get_id(*owner));
                return Err(ValidationError::new(id, message));
            }
        }
        let resolver = EndResolver { nodes: &nodes, groups: &groups, ports };
        model.edges =
            self.edges.iter().map(|edge| edge.resolve(&resolver, &lines)).try_collect()?;
        for edge in &mut model.edges {
            edge.routing = edge.routing.or(self.routing);
        }
        for &document::Port { ref id, ref group, side, role, bounds } in &self.ports {
            let (group, bounds) = (GroupId(groups.find_index(group)?), to_valid_rect(id, bounds)?);
            model.ports.push(Port { id: id.clone(), group, side, role, bounds });
        }
        validate_nesting(&model)?;
        normalize_edges(&mut model);
        Ok(model)
    }

    fn build_ports(&self) -> Result<Vec<NodePort>, ValidationError> {
        let nodes = self.nodes.iter().enumerate();
        let nodes = nodes.map(|(index, node)| (Vertex::Node(NodeId(index)), &node.ports));
        let groups = self.groups.iter().enumerate();
        let groups = groups.map(|(index, group)| (Vertex::Group(GroupId(index)), &group.ports));
        let ports = nodes.chain(groups).flat_map(|(owner, ports)| {
            ports.iter().map(move |document::NodePort { id, bounds, side }| {
                let bounds = bounds.map_or(Ok(NAN_RECT), |bounds| to_valid_rect(id, bounds))?;
                Ok(NodePort { id: id.clone(), owner, side: *side, bounds })
            })
        });
        ports.collect()
    }

    /// Returns the scene items in paint order: group boxes, routes, nodes, then the remaining
    /// marks.
    fn build_scene_items(&self, model: &Model) -> Result<Vec<SceneItem>, ValidationError> {
        let mut items = Vec::new();
        let mut push_items = |id: &str,
                              owner,
                              implicit: Option<(Role, Geometry)>,
                              marks: &[document::Mark]| {
            // A mark with the same role replaces the element's implicit geometry.
            let implicit =
                implicit.filter(|(role, _)| marks.iter().all(|mark| mark.role != Some(*role)));
            let marks = marks.iter().map(|mark| {
                if mark.has_nan() {
                    // Only `bad-coordinate` sees an item with no finite coordinate.
                    let path = NAN_RECT.to_path(0.0);
                    return Ok((Role::Decoration, Geometry::Shape { path, outline_width: 0.0 }));
                }
                Ok((mark.resolve_role(owner, model), mark.to_geometry(id)?))
            });
            for entry in implicit.map(Ok).into_iter().chain(marks) {
                let (role, geometry) = entry?;
                items.push(SceneItem {
                    role,
                    owner,
                    geometry,
                    colors: None,
                    stroke_style: StrokeStyle::default(),
                });
            }
            Ok::<_, ValidationError>(())
        };
        for (index, (group, source)) in model.groups.iter().zip(&self.groups).enumerate() {
            let implicit = group.bounds.and_then(|bounds| Shape::Rect.to_outline(bounds));
            let implicit =
                implicit.map(|path| (Role::GroupBox, Geometry::Shape { path, outline_width: 0.0 }));
            push_items(
                &group.id,
                Some(ElementRef::Group(GroupId(index))),
                implicit,
                &source.marks,
            )?;
        }
        let width = if let DiagramKind::Metro { stroke_width: stroke, .. } = model.kind {
            stroke
        } else {
            DEFAULT_STROKE_WIDTH
        };
        for (index, (edge, source)) in model.edges.iter().zip(&self.edges).enumerate() {
            let implicit = edge.route.as_ref().map(Route::to_path).filter(BezPath::is_finite);
            let implicit = implicit.map(|path| (Role::Route, Geometry::Stroke { path, width }));
            let (route_marks, other_marks): (Vec<_>, _) =
                source.marks.iter().cloned().partition(|mark| mark.role == Some(Role::Route));
            push_items(
                &edge.id,
                Some(edge.line.map_or(ElementRef::Edge(index), ElementRef::Line)),
                implicit,
                &route_marks,
            )?;
            push_items(&edge.id, Some(ElementRef::Edge(index)), None, &other_marks)?;
        }
        for (index, line) in self.lines.iter().enumerate() {
            push_items(&line.id, Some(ElementRef::Line(LineId(index))), None, &line.marks)?;
        }
        for (index, (node, source)) in model.nodes.iter().zip(&self.nodes).enumerate() {
            let implicit =
                source.shape.to_outline(node.bounds).filter(|_| node.kind != NodeKind::Hidden);
            let implicit =
                implicit.map(|path| (Role::Marker, Geometry::Shape { path, outline_width: 0.0 }));
            push_items(&node.id, Some(ElementRef::Node(NodeId(index))), implicit, &source.marks)?;
        }
        push_items("legend", Some(ElementRef::Legend), None, &self.legend)?;
        push_items("marks", None, None, &self.marks)?;
        Ok(items)
    }
}

/// Rejects cyclic group nesting, and nesting deeper than [`MAX_NESTING_DEPTH`].
fn validate_nesting(model: &Model) -> Result<(), ValidationError> {
    for Group { id, parent, .. } in &model.groups {
        if std::iter::successors(*parent, |&id| model[id].parent).nth(MAX_NESTING_DEPTH).is_some() {
            let message = format!(
                "group `{id}` contains itself, or is nested more than {MAX_NESTING_DEPTH} levels deep"
            );
            return Err(ValidationError::new(id, message));
        }
    }
    Ok(())
}

/// Makes duplicate edge ids unique, and adds the line of each edge to its endpoint nodes.
fn normalize_edges(model: &mut Model) {
    let mut id_counts = HashMap::new();
    for edge in &mut model.edges {
        let count = id_counts.entry(edge.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            edge.id = format!("{}#{count}", edge.id);
        }
        for node in [edge.from, edge.to].into_iter().flatten() {
            model.nodes[node.0].lines.extend(edge.line);
        }
    }
    for node in &mut model.nodes {
        node.lines = node.lines.iter().copied().unique().collect();
    }
}

impl document::Group {
    fn resolve(&self, groups: &IdIndex) -> Result<Group, ValidationError> {
        Ok(Group {
            id: self.id.clone(),
            label: self.label.clone(),
            bounds: self.bounds.map(|bounds| to_valid_rect(&self.id, bounds)).transpose()?,
            parent: groups.resolve_optional(self.parent.as_ref(), GroupId)?,
            flow: self.flow,
            rails: self.rails,
            source_line: None,
        })
    }
}

impl document::Node {
    fn resolve(&self, groups: &IdIndex, lines: &IdIndex) -> Result<Node, ValidationError> {
        if matches!(self.shape, Shape::Polygon | Shape::Polyline | Shape::Curve) {
            let message = format!(
                "`{}`: a `polygon`, `polyline` or `curve` must be given in `marks`",
                self.id
            );
            return Err(ValidationError::new(&self.id, message));
        }
        Ok(Node {
            id: self.id.clone(),
            label: self.label.clone(),
            kind: self.kind,
            bounds: self.bounds.map_or(Ok(NAN_RECT), |bounds| to_valid_rect(&self.id, bounds))?,
            group: groups.resolve_optional(self.group.as_ref(), GroupId)?,
            lines: self.lines.iter().map(|id| lines.find_index(id).map(LineId)).try_collect()?,
            off_track: self.off_track,
            source_line: None,
        })
    }
}

impl document::Edge {
    fn resolve(&self, resolver: &EndResolver, lines: &IdIndex) -> Result<Edge, ValidationError> {
        let endpoint_ids = [&self.from, &self.to].map(|end| end.as_deref().unwrap_or("?"));
        let id = self.id.clone().unwrap_or_else(|| endpoint_ids.join("->"));
        let parse_waypoint = |numbers: &Vec<f64>| match *validate_range(&id, numbers)? {
            [x, y] => Ok(Waypoint { position: Point::new(x, y), radius: 0.0 }),
            [x, y, radius] if radius >= 0.0 || radius.is_nan() => {
                Ok(Waypoint { position: Point::new(x, y), radius })
            }
            _ => Err(ValidationError::new(
                &id,
                format!("`{id}`: a point must be [x, y] or [x, y, radius]"),
            )),
        };
        let route =
            self.points.as_ref().map(|points| points.iter().map(parse_waypoint).try_collect());
        let (from, source_end) = resolver.resolve(self.from.as_deref(), self.from_port.as_deref());
        let (to, target_end) = resolver.resolve(self.to.as_deref(), self.to_port.as_deref());
        Ok(Edge {
            route: route.transpose()?.map(Route),
            from,
            to,
            ends: [source_end, target_end],
            routing: self.routing,
            line: lines.resolve_optional(self.line.as_ref(), LineId)?,
            backward: self.backward,
            source_line: None,
            id,
        })
    }
}

impl document::Mark {
    fn resolve_role(&self, owner: Option<ElementRef>, model: &Model) -> Role {
        let center = self.bounds.unwrap_or_default().to_rect().center();
        self.role.unwrap_or_else(|| match owner {
            _ if self.text.is_none() => Role::Decoration,
            Some(ElementRef::Node(id)) if model[id].bounds.contains(center) => Role::InnerLabel,
            Some(ElementRef::Legend) => Role::InnerLabel,
            Some(ElementRef::Group(_)) => Role::Header,
            Some(_) => Role::Label,
            None => Role::Title,
        })
    }

    fn to_geometry(&self, id: &str) -> Result<Geometry, ValidationError> {
        let to_error = |message: &str| ValidationError::new(id, format!("`{id}`: {message}"));
        validate_range(id, self.points.as_flattened())?;
        validate_range(id, &[self.width, self.angle])?;
        let (width, mut points) = (self.width.abs(), self.points.iter().map(|&[x, y]| (x, y)));
        if let Some(bounds) = self.bounds.map(|bounds| to_valid_rect(id, bounds)).transpose()? {
            let rotation = Affine::rotate_about(self.angle.to_radians(), bounds.center());
            let Some(text) = self.text.clone() else {
                let path = self.shape.to_outline(bounds).ok_or_else(|| {
                    to_error("only a `rect`, `pill` or `ellipse` can have a `box`")
                })?;
                return Ok(Geometry::Shape { path: rotation * path, outline_width: width });
            };
            let (size, transform) =
                (bounds.height(), rotation * Affine::translate((bounds.x0, bounds.y1)));
            let glyph_bounds = bounds.with_origin((0.0, -size));
            return Ok(Geometry::Text(TextRun {
                text,
                font_size: size,
                bold: false,
                glyph_bounds,
                transform,
                layout: TextLayout::default(),
            }));
        }
        let mut path = BezPath::new();
        path.move_to(points.next().ok_or_else(|| to_error("a mark needs a `box` or `points`"))?);
        match self.shape {
            _ if self.text.is_some() => return Err(to_error("text needs a `box`")),
            Shape::Polygon | Shape::Polyline => points.for_each(|to| path.line_to(to)),
            Shape::Curve if points.len() % 3 == 0 => {
                points.tuples().for_each(|(first, second, to)| path.curve_to(first, second, to));
            }
            Shape::Curve => return Err(to_error("a curve must have 3n + 1 points")),
            _ => return Err(to_error("only a polygon, polyline or curve can have `points`")),
        }
        let is_closed = self.points.first() == self.points.last() && self.role != Some(Role::Route);
        if self.shape == Shape::Polygon || self.shape == Shape::Curve && is_closed {
            path.close_path();
            return Ok(Geometry::Shape { path, outline_width: width });
        }
        Ok(Geometry::Stroke { path, width: if width > 0.0 { width } else { DEFAULT_STROKE_WIDTH } })
    }
}

impl Shape {
    /// Returns the outline that fills `bounds`, or `None` if the shape is not defined by a box.
    pub(super) fn to_outline(self, bounds: Rect) -> Option<BezPath> {
        /// The maximum error of the Bézier approximation, in px.
        const ACCURACY: f64 = 0.01;
        if !bounds.is_finite() {
            return None;
        }
        match self {
            Self::Rect => Some(bounds.to_path(ACCURACY)),
            Self::Pill => Some(bounds.to_rounded_rect(f64::MAX).to_path(ACCURACY)),
            Self::Ellipse => Some(bounds.to_ellipse().to_path(ACCURACY)),
            Self::Polygon | Self::Polyline | Self::Curve | Self::None => None,
        }
        .filter(BezPath::is_finite)
    }
}

fn validate_range<'a>(id: &str, numbers: &'a [f64]) -> Result<&'a [f64], ValidationError> {
    match numbers.iter().find(|number| number.abs() > MAX_MAGNITUDE) {
        Some(value) => {
            Err(ValidationError::new(id, format!("`{id}`: {value:e} exceeds the limit of ±1e7")))
        }
        None => Ok(numbers),
    }
}

fn to_valid_rect(id: &str, bounds: JsonRect) -> Result<Rect, ValidationError> {
    if validate_range(id, &bounds.0)?[2..].iter().any(|&side| side < 0.0) {
        return Err(ValidationError::new(id, format!("`{id}` has a negative width or height")));
    }
    Ok(bounds.to_rect())
}
