//! Builds a diagram from ids, bounding boxes and waypoints.

mod attachments;
mod metro;

use std::collections::HashMap;

use kurbo::{Affine, Point, Rect, Shape};

use crate::color::SchemeColors;
use crate::diagram::Diagram;
use crate::direction::{FlowDirection, Side};
use crate::geometry::CURVE_TOLERANCE_PX;
use crate::model::{DiagramKind, Edge, Group, GroupId, Node, NodeId, NodeKind, Port, PortRole};
use crate::route::Route;
use crate::scene::{ElementRef, Geometry, Role, SceneItem, StrokeStyle, TextLayout, TextRun};

const STATION_RADIUS_PX: f64 = 5.0;
/// The stroke width of an edge outside a metro map.
const EDGE_STROKE_WIDTH_PX: f64 = 1.0;

/// Builds a [`Diagram`], both its model and its scene.
///
/// [`inside`](Self::inside), [`label`](Self::label) and similar methods modify the element that was
/// added last. An id must be added before it is referred to.
///
/// ```
/// use railcheck_diagram::Diagram;
///
/// let diagram = Diagram::builder()
///     .group("app", (0.0, 0.0, 220.0, 70.0))
///     .node("api", (20.0, 20.0, 80.0, 50.0)).inside("app")
///     .node("db", (140.0, 20.0, 200.0, 50.0)).inside("app")
///     .edge("api", "db", [(80.0, 35.0), (140.0, 35.0)])
///     .label("SQL", (95.0, 18.0, 125.0, 30.0))
///     .build()?;
/// assert_eq!((diagram.model.nodes.len(), diagram.scene.items.len()), (2, 5));
/// # Ok::<(), railcheck_diagram::BuildError>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct DiagramBuilder {
    diagram: Diagram,
    /// The index of each element, by element kind and id.
    index_by_id: HashMap<(&'static str, String), usize>,
    /// The element added last, and the index of its scene item.
    last_element: Option<(ElementRef, usize)>,
    error: Option<BuildError>,
}

/// An invalid sequence of builder calls.
#[non_exhaustive]
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BuildError {
    /// An id was referred to before it was added.
    #[error("no {0} `{1}` has been added")]
    UnknownId(&'static str, String),
    /// An id was added twice.
    #[error("{0} `{1}` was added twice")]
    DuplicateId(&'static str, String),
    /// A method does not apply to the element that was added last.
    #[error("`{0}` must follow {1}")]
    InapplicableCall(&'static str, &'static str),
}

/// A rectangle, as a [`Rect`] or as `(x0, y0, x1, y1)`.
pub trait IntoRect {
    /// Converts it to a [`Rect`].
    fn into_rect(self) -> Rect;
}

impl IntoRect for Rect {
    fn into_rect(self) -> Rect {
        self
    }
}

impl IntoRect for (f64, f64, f64, f64) {
    fn into_rect(self) -> Rect {
        Rect::new(self.0, self.1, self.2, self.3)
    }
}

impl Diagram {
    /// Starts an empty diagram.
    #[must_use]
    pub fn builder() -> DiagramBuilder {
        DiagramBuilder::default()
    }
}

impl DiagramBuilder {
    /// Sets the viewport. By default it is fitted to the scene.
    pub fn canvas(&mut self, bounds: impl IntoRect) -> &mut Self {
        self.edit(|diagram| diagram.canvas = bounds.into_rect())
    }

    /// Sets the background colour.
    pub fn background(&mut self, colors: SchemeColors) -> &mut Self {
        self.edit(|diagram| diagram.scene.background = Some(colors))
    }

    /// Adds a section or cluster.
    pub fn group(&mut self, id: &str, bounds: impl IntoRect) -> &mut Self {
        let bounds = bounds.into_rect();
        let index = self.declare_id("group", id, self.diagram.model.groups.len());
        let group = Group { id: id.to_owned(), bounds: Some(bounds), ..Group::default() };
        self.diagram.model.groups.push(group);
        self.add_element_item(
            ElementRef::Group(GroupId(index)),
            Role::GroupBox,
            to_shape_geometry(&bounds),
        )
    }

    /// Adds a rectangular node.
    pub fn node(&mut self, id: &str, bounds: impl IntoRect) -> &mut Self {
        let bounds = bounds.into_rect();
        self.add_node(id, bounds, to_shape_geometry(&bounds))
    }

    /// Adds a node of any shape. Edges may then cross the corners of its bounding box.
    pub fn shaped_node(&mut self, id: &str, shape: &impl Shape) -> &mut Self {
        self.add_node(id, shape.bounding_box(), to_shape_geometry(shape))
    }

    /// Adds a node with a circular marker, 10 px in diameter.
    pub fn station(&mut self, id: &str, center: impl Into<Point>) -> &mut Self {
        self.shaped_node(id, &kurbo::Circle::new(center, STATION_RADIUS_PX))
    }

    /// Adds an edge, with its waypoints from source to target.
    pub fn edge(
        &mut self,
        from: &str,
        to: &str,
        points: impl IntoIterator<Item = impl Into<Point>>,
    ) -> &mut Self {
        let route = Route::polyline(points);
        let width = if let DiagramKind::Metro { stroke_width: stroke, .. } = self.diagram.model.kind
        {
            stroke
        } else {
            EDGE_STROKE_WIDTH_PX
        };
        let geometry = Geometry::Stroke { path: route.to_path(), width };
        let id = format!("{from}->{to}");
        let [from, to] = [from, to].map(|id| self.resolve_id("node", id).map(NodeId));
        let edges = &mut self.diagram.model.edges;
        edges.push(Edge { id, from, to, route: Some(route), ..Edge::default() });
        let owner = ElementRef::Edge(edges.len() - 1);
        self.add_element_item(owner, Role::Route, geometry)
    }

    /// Adds a port at `position` on the boundary of `group`.
    pub fn port(
        &mut self,
        group: &str,
        side: Side,
        role: PortRole,
        position: impl Into<Point>,
    ) -> &mut Self {
        let id = format!("{group}:{}:{}", side.name(), self.diagram.model.ports.len());
        let bounds = Rect::from_center_size(position, (0.0, 0.0));
        let port = |group| Port { id, group: GroupId(group), side, role, bounds };
        let port = self.resolve_id("group", group).map(port);
        self.edit(|diagram| diagram.model.ports.extend(port))
    }

    /// Sets the parent of the last node or group to `group`.
    pub fn inside(&mut self, group: &str) -> &mut Self {
        let group = self.resolve_id("group", group).map(GroupId);
        let model = &mut self.diagram.model;
        match self.last_element {
            Some((ElementRef::Node(node), _)) => model.nodes[node.0].group = group,
            Some((ElementRef::Group(inner), _)) if group != Some(inner) => {
                model.groups[inner.0].parent = group;
            }
            _ => {
                self.record_error(BuildError::InapplicableCall(
                    "inside",
                    "a node or another group",
                ));
            }
        }
        self
    }

    /// Sets the flow direction of the last group.
    pub fn flow(&mut self, flow: FlowDirection) -> &mut Self {
        match self.last_element {
            Some((ElementRef::Group(id), _)) => self.diagram.model.groups[id.0].flow = Some(flow),
            _ => self.record_error(BuildError::InapplicableCall("flow", "a group")),
        }
        self
    }

    /// Makes the last node a bend or junction that is not drawn.
    pub fn hidden(&mut self) -> &mut Self {
        match self.last_element.take() {
            Some((ElementRef::Node(node), item_index)) => {
                self.diagram.model.nodes[node.0].kind = NodeKind::Hidden;
                self.diagram.scene.items.remove(item_index);
            }
            _ => self.record_error(BuildError::InapplicableCall("hidden", "a node")),
        }
        self
    }

    /// Rounds every corner of the last edge.
    pub fn rounded(&mut self, radius: f64) -> &mut Self {
        if let Some((Edge { route: Some(route), .. }, item)) = self.get_last_edge("rounded")
            && let ([_, corners @ .., _], Geometry::Stroke { path, .. }) =
                (&mut route.0[..], &mut item.geometry)
        {
            for corner in corners {
                corner.radius = radius;
            }
            *path = route.to_path();
        }
        self
    }

    /// Marks the last edge as expected to oppose the flow direction.
    pub fn backward(&mut self) -> &mut Self {
        if let Some((edge, _)) = self.get_last_edge("backward") {
            edge.backward = true;
        }
        self
    }

    /// Adds text that belongs to the last element and fills `bounds`. Text that is centred inside
    /// its node must fit there.
    pub fn label(&mut self, text: &str, bounds: impl IntoRect) -> &mut Self {
        let (bounds, model) = (bounds.into_rect(), &mut self.diagram.model);
        let role = match self.last_element {
            Some((ElementRef::Node(id), _)) => {
                text.clone_into(&mut model.nodes[id.0].label);
                let is_inside = model[id].bounds.contains(bounds.center());
                if is_inside { Role::InnerLabel } else { Role::Label }
            }
            Some((ElementRef::Group(id), _)) => {
                text.clone_into(&mut model.groups[id.0].label);
                Role::Header
            }
            Some(_) => Role::Label,
            None => Role::Title,
        };
        self.text(role, text, bounds)
    }

    /// Adds text in a given role, like [`label`](Self::label).
    pub fn text(&mut self, role: Role, text: &str, bounds: impl IntoRect) -> &mut Self {
        let bounds = bounds.into_rect();
        let geometry = Geometry::Text(TextRun {
            text: text.to_owned(),
            font_size: bounds.height(),
            bold: false,
            glyph_bounds: bounds.with_origin((0.0, -bounds.height())),
            transform: Affine::translate((bounds.x0, bounds.y1)),
            layout: TextLayout::default(),
        });
        let owner = self.last_element.map(|(owner, _)| owner).filter(|_| role != Role::Title);
        self.item(SceneItem {
            role,
            owner,
            geometry,
            colors: None,
            stroke_style: StrokeStyle::default(),
        })
    }

    /// Sets the colours of the last scene item.
    pub fn colors(&mut self, colors: SchemeColors) -> &mut Self {
        match self.diagram.scene.items.last_mut() {
            Some(item) => item.colors = Some(colors),
            None => self.record_error(BuildError::InapplicableCall("colors", "a scene item")),
        }
        self
    }

    /// Adds an arbitrary scene item.
    pub fn item(&mut self, item: SceneItem) -> &mut Self {
        self.edit(|diagram| diagram.scene.items.push(item))
    }

    /// Applies `change` to the diagram, for fields that have no builder method.
    pub fn edit(&mut self, change: impl FnOnce(&mut Diagram)) -> &mut Self {
        change(&mut self.diagram);
        self
    }

    /// Returns the diagram.
    ///
    /// # Errors
    /// The first unknown id, duplicate id or inapplicable call.
    pub fn build(&self) -> Result<Diagram, BuildError> {
        let mut diagram = self.error.clone().map_or_else(|| Ok(self.diagram.clone()), Err)?;
        if diagram.canvas == Rect::ZERO {
            diagram.canvas = diagram.scene.compute_fitted_canvas();
        }
        Ok(diagram)
    }

    fn add_node(&mut self, id: &str, bounds: Rect, geometry: Geometry) -> &mut Self {
        let index = self.declare_id("node", id, self.diagram.model.nodes.len());
        self.diagram.model.nodes.push(Node { id: id.to_owned(), bounds, ..Node::default() });
        self.add_element_item(ElementRef::Node(NodeId(index)), Role::Marker, geometry)
    }

    fn add_element_item(&mut self, owner: ElementRef, role: Role, geometry: Geometry) -> &mut Self {
        self.last_element = Some((owner, self.diagram.scene.items.len()));
        self.item(SceneItem {
            role,
            owner: Some(owner),
            geometry,
            colors: None,
            stroke_style: StrokeStyle::default(),
        })
    }

    fn get_last_edge(&mut self, method: &'static str) -> Option<(&mut Edge, &mut SceneItem)> {
        let Some((ElementRef::Edge(edge_index), item_index)) = self.last_element else {
            self.record_error(BuildError::InapplicableCall(method, "an edge"));
            return None;
        };
        self.diagram
            .model
            .edges
            .get_mut(edge_index)
            .zip(self.diagram.scene.items.get_mut(item_index))
    }

    fn declare_id(&mut self, kind: &'static str, id: &str, index: usize) -> usize {
        if self.index_by_id.insert((kind, id.to_owned()), index).is_some() {
            self.record_error(BuildError::DuplicateId(kind, id.to_owned()));
        }
        index
    }

    fn resolve_id(&mut self, kind: &'static str, id: &str) -> Option<usize> {
        let index = self.index_by_id.get(&(kind, id.to_owned())).copied();
        if index.is_none() {
            self.record_error(BuildError::UnknownId(kind, id.to_owned()));
        }
        index
    }

    fn record_error(&mut self, error: BuildError) {
        self.error.get_or_insert(error);
    }
}

fn to_shape_geometry(shape: &impl Shape) -> Geometry {
    Geometry::Shape { path: shape.to_path(CURVE_TOLERANCE_PX), outline_width: 0.0 }
}
