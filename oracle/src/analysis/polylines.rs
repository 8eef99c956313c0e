//! Each edge's route as a normalised polyline.

use std::fmt::Display;
use std::ops::Deref;

use kurbo::{Axis, Line, Rect};
use railcheck_diagram::geometry::{
    EPSILON, clip_segment, compute_segment_bounds, has_same_direction,
};
use railcheck_diagram::{Edge, FlowDirection, GroupId, LineId, Model, NodeId};

use crate::context::Context;
use crate::finding::{Element, Finding};

/// The route of one edge, with repeated and collinear waypoints removed.
#[derive(Clone)]
#[non_exhaustive]
pub struct EdgePolyline {
    /// An index into [`Model::edges`].
    pub edge_index: usize,
    /// The edge's metro line.
    pub line: Option<LineId>,
    /// The source and the target, if both are known.
    pub end_nodes: Option<[NodeId; 2]>,
    /// Whether the edge is marked as running against the flow.
    pub is_backward: bool,
    /// At least one segment. Each has a positive length and differs in direction from the previous.
    pub segments: Vec<Line>,
    /// The drawn radius of the corner at the end of each segment, in px.
    pub radii: Vec<f64>,
}

/// The first or last segment of a polyline, directed away from its node.
#[derive(Clone, Copy)]
pub struct Stub {
    /// The source or the target.
    pub node: NodeId,
    /// The segment that starts at `node`.
    pub segment: Line,
    /// The segment that follows `segment`.
    pub next_segment: Option<Line>,
}

/// The polyline of every edge whose route is finite and has a positive length.
pub struct EdgePolylines(Vec<EdgePolyline>);

impl EdgePolylines {
    /// Builds the polylines in the order of [`Model::edges`].
    pub fn new(context: &Context) -> Self {
        let edges = context.model.edges.iter().enumerate();
        Self(edges.filter_map(|(index, edge)| EdgePolyline::new(index, edge)).collect())
    }
}

impl Deref for EdgePolylines {
    type Target = [EdgePolyline];

    fn deref(&self) -> &[EdgePolyline] {
        &self.0
    }
}

impl EdgePolyline {
    fn new(edge_index: usize, edge: &Edge) -> Option<Self> {
        let route = edge.route.as_ref().filter(|route| route.segments().all(Line::is_finite))?;
        let (mut segments, mut radii) = (Vec::<Line>::new(), Vec::new());
        for (index, mut segment) in
            route.segments().enumerate().filter(|(_, segment)| segment.length() > EPSILON)
        {
            if let Some(previous) =
                segments.pop_if(|previous| has_same_direction(*previous, segment))
            {
                segment.p0 = previous.p0;
                radii.pop();
            }
            segments.push(segment);
            radii.push(route.compute_effective_radius(index + 1));
        }
        (!segments.is_empty()).then_some(Self {
            edge_index,
            line: edge.line,
            end_nodes: edge.from.zip(edge.to).map(Into::into),
            is_backward: edge.backward,
            segments,
            radii,
        })
    }

    /// Returns the edge, as a finding names it.
    #[must_use]
    pub fn element(&self) -> Element {
        Element::Edge(self.edge_index)
    }

    /// Returns the segment from the first point to the last.
    #[must_use]
    pub fn chord(&self) -> Line {
        Line::new(self.segments[0].p0, self.segments[self.segments.len() - 1].p1)
    }

    /// Returns the bounding box.
    #[must_use]
    pub fn bounds(&self) -> Rect {
        let chord_bounds = compute_segment_bounds(self.chord());
        self.segments.iter().fold(chord_bounds, |bounds, segment| bounds.union_pt(segment.p1))
    }

    /// Returns the distance between the first and the last point along `axis`, in px.
    #[must_use]
    pub fn measure_end_offset(&self, axis: Axis) -> f64 {
        compute_segment_bounds(self.chord()).size().get_coord(axis)
    }

    /// Yields the stub at the source, then at the target; nothing if an end node is unknown.
    pub fn iter_stubs(&self) -> impl Iterator<Item = Stub> {
        let mut reversed = self.segments.iter().rev().map(Line::reversed);
        let at_source = (Some(self.segments[0]), self.segments.get(1).copied());
        let at_target = (reversed.next(), reversed.next());
        self.end_nodes.into_iter().flatten().zip([at_source, at_target]).filter_map(
            |(node, (segment, next_segment))| Some(Stub { node, segment: segment?, next_segment }),
        )
    }

    /// Returns the innermost groups of the source and the target, if both have one.
    #[must_use]
    pub fn find_end_groups(&self, model: &Model) -> Option<[GroupId; 2]> {
        let [source, target] = self.end_nodes?;
        Some([model[source].group?, model[target].group?])
    }

    /// Returns the innermost group of the source, if it is also that of the target.
    #[must_use]
    pub fn find_common_group(&self, model: &Model) -> Option<GroupId> {
        let [source_group, target_group] = self.find_end_groups(model)?;
        (source_group == target_group).then_some(source_group)
    }

    /// Returns whether `group` contains the source or the target, at any depth.
    #[must_use]
    pub fn has_end_in(&self, model: &Model, group: GroupId) -> bool {
        let vertices = model.edges[self.edge_index].vertices().into_iter().flatten();
        vertices.flat_map(|vertex| model.iter_enclosing_groups(vertex)).any(|other| other == group)
    }

    /// Returns the distance in px that the polyline runs against `flow` inside `bounds`, and the
    /// bounding box of the segments that do.
    #[must_use]
    pub fn measure_backward_distance(&self, flow: FlowDirection, bounds: Rect) -> (f64, Rect) {
        let upstream = flow.start_side().outward_normal();
        self.segments
            .iter()
            .filter_map(|&segment| clip_segment(segment, bounds))
            .map(|segment| {
                ((segment.p1 - segment.p0).dot(upstream), compute_segment_bounds(segment))
            })
            .filter(|&(distance, _)| distance > EPSILON)
            .reduce(|(total, union), (distance, bounds)| (total + distance, union.union(bounds)))
            .unwrap_or_default()
    }

    /// Builds a finding on the edge. Its message is the edge's name followed by `description`.
    pub fn build_finding(
        &self,
        context: &Context,
        bbox: Rect,
        description: impl Display,
    ) -> Finding {
        let name = &context.model.edges[self.edge_index].id;
        Finding::new(bbox, format!("edge `{name}` {description}")).on(self.element())
    }
}
