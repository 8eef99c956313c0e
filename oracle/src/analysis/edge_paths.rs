//! Each edge's path and its two ends, from waypoints or from strokes.

use std::ops::Deref;

use kurbo::{Line, PathEl, Point, Rect, Vec2};
use railcheck_diagram::geometry::{
    RTree, build_square, compute_rect_distance, compute_segment_distance, compute_unit_direction,
};
use railcheck_diagram::{Edge, ElementRef, Geometry, Model, Role, SceneItem, Vertex};

use super::polylines::{EdgePolyline, EdgePolylines};
use super::stroke_tracing::trace_strokes;
use crate::context::Context;

/// The maximum distance from the end of a path to a point of its arrowhead, in px.
const MAX_ARROW_EXTENT_PX: f64 = 60.0;
/// The maximum gap between the end of a path and an arrowhead whose edge is not known, in px.
const MAX_ARROW_GAP_PX: f64 = 1.5;
/// The number of such arrowhead shapes that are considered for one end.
const MAX_ARROW_PART_COUNT: usize = 8;
/// The maximum distance at which two ends at one node count as one attachment point, in px.
const MAX_ATTACHMENT_DISTANCE_PX: f64 = 3.0;

/// The path of one edge, from its source to its target. It dereferences to its polyline.
#[non_exhaustive]
pub struct EdgePath {
    polyline: EdgePolyline,
    /// For each segment, whether it is drawn straight and does not approximate a curve.
    pub is_straight: Vec<bool>,
    /// Whether the edge has strokes besides its path, as in a sketch style.
    pub has_extra_strokes: bool,
    /// Whether the edge has further strokes that are neither part of the path nor at its ends.
    pub is_fragmented: bool,
    /// The end at the source, and the end at the target.
    pub ends: [PathEnd; 2],
}

/// One end of an [`EdgePath`].
#[non_exhaustive]
pub struct PathEnd {
    /// The node or group that it should be attached to, if that is known.
    pub vertex: Option<Vertex>,
    /// An index into [`Model::node_ports`].
    pub port: Option<usize>,
    /// The end of the centre line.
    pub point: Point,
    /// The unit vector along the path at `point`, towards `vertex`.
    pub direction: Vec2,
    /// The point of the arrowhead that is farthest in `direction`, or else `point`.
    pub tip: Point,
    /// The extent of the arrowhead in `direction`, in px, if there is one.
    pub arrow_length: Option<f64>,
}

/// The path of every edge that has a finite route or stroke of positive length.
pub struct EdgePaths(Vec<EdgePath>);

impl EdgePaths {
    /// Builds the paths in the order of [`Model::edges`].
    pub fn new(context: &Context) -> Self {
        let model = context.model;
        let mut items_by_edge = vec![Vec::new(); model.edges.len()];
        for item in &context.scene.items {
            if let (Role::Route | Role::Arrow, Some(ElementRef::Edge(index))) =
                (item.role, item.owner)
            {
                items_by_edge[index].push(item);
            }
        }
        let arrows = context
            .scene
            .items
            .iter()
            .filter(|item| (item.role, item.owner) == (Role::Arrow, None));
        let unowned_arrows = RTree::new(arrows.map(|item| (item.bounds(), item)));
        let polylines = context.shared(EdgePolylines::new);
        let mut polylines = polylines.iter().peekable();
        let paths = model.edges.iter().zip(items_by_edge).enumerate();
        let paths = paths.filter_map(|(index, (edge, items))| {
            let mut path = if edge.route.is_some() {
                let polyline = polylines.next_if(|polyline| polyline.edge_index == index)?.clone();
                let is_straight = vec![true; polyline.segments.len()];
                EdgePath::new(edge, polyline, is_straight)
            } else {
                EdgePath::from_strokes(model, index, &items)?
            };
            let sites = path.ends.each_ref().map(|end| build_square(end.point, MAX_ARROW_GAP_PX));
            let nearby = sites
                .into_iter()
                .flat_map(|site| unowned_arrows.near(site).take(MAX_ARROW_PART_COUNT));
            path.attach_arrowheads(items.iter().copied().chain(nearby.map(|(_, &item)| item)));
            Some(path)
        });
        Self(paths.collect())
    }

    /// Returns the path of the edge at `edge_index` in [`Model::edges`].
    #[must_use]
    pub fn find_by_edge(&self, edge_index: usize) -> Option<&EdgePath> {
        let index = self.0.binary_search_by_key(&edge_index, |path| path.edge_index).ok()?;
        self.0.get(index)
    }
}

impl Deref for EdgePaths {
    type Target = [EdgePath];

    fn deref(&self) -> &[EdgePath] {
        &self.0
    }
}

impl Deref for EdgePath {
    type Target = EdgePolyline;

    fn deref(&self) -> &EdgePolyline {
        &self.polyline
    }
}

impl EdgePath {
    fn new(edge: &Edge, polyline: EdgePolyline, is_straight: Vec<bool>) -> Self {
        let segments = &polyline.segments;
        let terminal_segments = [segments[0].reversed(), segments[segments.len() - 1]];
        let ends = [0, 1].map(|end| PathEnd {
            vertex: edge.vertices()[end],
            port: edge.ends[end].port,
            point: terminal_segments[end].p1,
            direction: compute_unit_direction(terminal_segments[end]),
            tip: terminal_segments[end].p1,
            arrow_length: None,
        });
        Self { polyline, is_straight, has_extra_strokes: false, is_fragmented: false, ends }
    }

    fn from_strokes(model: &Model, edge_index: usize, items: &[&SceneItem]) -> Option<Self> {
        let edge = &model.edges[edge_index];
        let strokes = items.iter().filter_map(|item| match &item.geometry {
            Geometry::Stroke { path, .. } if item.role == Role::Route => Some(path),
            _ => None,
        });
        let (mut chain, other_endpoints) = trace_strokes(strokes)?;
        // Some tools draw an edge from its target to its source.
        let [first, last] = chain.find_endpoints()?;
        let sum_gaps = |points: [Point; 2]| -> f64 {
            let bounds = edge.vertices().map(|vertex| model.get_bounds(vertex?));
            let gap = |(bounds, point): (Option<Rect>, Point)| {
                Some(compute_rect_distance(bounds?, build_square(point, 0.0)))
            };
            bounds.into_iter().zip(points).filter_map(gap).sum()
        };
        if sum_gaps([last, first]) < sum_gaps([first, last]) / 2.0 {
            chain.reverse();
        }
        let polyline = EdgePolyline {
            edge_index,
            line: edge.line,
            end_nodes: edge.from.zip(edge.to).map(Into::into),
            is_backward: edge.backward,
            radii: vec![0.0; chain.segments.len()],
            segments: chain.segments,
        };
        let mut path = Self::new(edge, polyline, chain.is_straight);
        path.has_extra_strokes = !other_endpoints.is_empty();
        for point in other_endpoints {
            let end = &mut path.ends[path.find_nearest_end(point)];
            path.is_fragmented |= point.distance(end.point) > MAX_ARROW_EXTENT_PX;
            end.extend_tip(point);
        }
        Some(path)
    }

    fn attach_arrowheads<'a>(&mut self, items: impl Iterator<Item = &'a SceneItem>) {
        for item in items.filter(|item| item.role == Role::Arrow) {
            let (Geometry::Shape { path, .. } | Geometry::Stroke { path, .. }) = &item.geometry
            else {
                continue;
            };
            let center = item.bounds().center();
            let end = &mut self.ends[self.find_nearest_end(center)];
            // An arrowhead in the middle of a path marks no end.
            if center.distance(end.point)
                < item.bounds().size().max_side() + MAX_ARROW_EXTENT_PX / 4.0
            {
                let points = || path.elements().iter().filter_map(PathEl::end_point);
                points().for_each(|point| end.extend_tip(point));
                let extents = points().map(|point| (end.tip - point).dot(end.direction));
                end.arrow_length = extents.chain(end.arrow_length).reduce(f64::max);
            }
        }
    }

    /// Returns 0 if `point` is nearer to the source end, and otherwise 1.
    #[must_use]
    pub fn find_nearest_end(&self, point: Point) -> usize {
        usize::from(point.distance(self.ends[1].point) <= point.distance(self.ends[0].point))
    }

    /// Whether the source and the target are the same node or group.
    #[must_use]
    pub fn is_loop(&self) -> bool {
        self.ends[0].vertex.is_some() && self.ends[0].vertex == self.ends[1].vertex
    }

    /// Whether either end has an arrowhead.
    #[must_use]
    pub fn has_arrowhead(&self) -> bool {
        self.ends.iter().any(|end| end.arrow_length.is_some())
    }

    /// Whether `vertex` is the source or the target.
    #[must_use]
    pub fn is_incident_to(&self, vertex: Vertex) -> bool {
        self.ends.iter().any(|end| end.vertex == Some(vertex))
    }

    /// Returns the length of the centre line, in px.
    #[must_use]
    pub fn measure_length(&self) -> f64 {
        self.segments.iter().map(|segment| segment.length()).sum()
    }

    /// Returns the distance from `point` to the centre line, in px.
    #[must_use]
    pub fn measure_distance(&self, point: Point) -> f64 {
        let distances =
            self.segments.iter().map(|&segment| compute_segment_distance(segment, point));
        distances.fold(f64::INFINITY, f64::min)
    }

    /// Yields each segment and whether it is straight, starting at and directed away from `end`,
    /// which is 0 for the source and 1 for the target.
    pub fn iter_from_end(&self, end: usize) -> impl Iterator<Item = (Line, bool)> {
        let count = self.segments.len();
        (0..count).map(move |step| {
            let index = if end == 0 { step } else { count - 1 - step };
            let segment = self.segments[index];
            (if end == 0 { segment } else { segment.reversed() }, self.is_straight[index])
        })
    }

    /// Yields the segments that are drawn straight.
    pub fn iter_straight_segments(&self) -> impl Iterator<Item = Line> {
        self.iter_from_end(0).filter_map(|(segment, is_straight)| is_straight.then_some(segment))
    }
}

impl PathEnd {
    fn extend_tip(&mut self, point: Point) {
        let is_farther = (point - self.tip).dot(self.direction) > 0.0;
        if is_farther && point.distance(self.point) < MAX_ARROW_EXTENT_PX {
            self.tip = self.point + self.direction * (point - self.point).dot(self.direction);
        }
    }

    /// Whether both ends are attached to the same point of the same node or group.
    #[must_use]
    pub fn coincides_with(&self, other: &Self) -> bool {
        let distance = self.tip.distance(other.tip).min(self.point.distance(other.point));
        self.vertex == other.vertex && distance <= MAX_ATTACHMENT_DISTANCE_PX
    }
}
