//! Builds the [`StrokeGraph`] from the strokes and markers of a scene.

use std::ops::Range;

use itertools::Itertools;
use kurbo::{Line, ParamCurveNearest, Rect, Vec2};
use railcheck_diagram::geometry::{build_square, clip_parameter_range, quantise_point};
use railcheck_diagram::{LineId, NodeId, NodeKind};
use rustc_hash::FxHashSet;

use super::bridges::match_bridge_ends;
use super::expected_model::{MarkerBounds, OwnerMap, compute_stroke_scale, get_expected_model};
use super::stroke_graph::{Endpoint, MIN_STRAIGHT_LENGTH_PX, STORE_COST, State, StrokeGraph};
use crate::context::Context;

/// The direction of a shorter segment is dominated by rounding error.
const MIN_SEGMENT_LENGTH_PX: f64 = 0.05;
/// The contact distance of a round cap: just under the nominal stroke width.
const CAP_CONTACT_DISTANCE_PX: f64 = 2.9;
/// Endpoints are deduplicated on a grid with this cell size.
const POSITION_CELL_PX: f64 = 0.25;
/// The cell size of that grid for the components of a unit direction.
const DIRECTION_CELL: f64 = 0.1;
/// A path from a station to itself is a loop if it is longer than the diagonal of the marker with
/// this margin.
const LOOP_MARGIN_PX: f64 = 4.0;

/// The position of a candidate junction on its polyline.
#[derive(Clone, Copy, PartialEq)]
enum JunctionKind {
    End,
    /// An end that continues straight on: across a bridge, or on the trunk that it branches from.
    Collinear,
    Interior,
}

impl JunctionKind {
    const MAX_END_ANGLE_DEGREES: f64 = 60.0;
    const MAX_COLLINEAR_ANGLE_DEGREES: f64 = 15.0;
    const MAX_INTERIOR_ANGLE_DEGREES: f64 = 3.0;

    /// The cosine of the largest angle at which another polyline joins rather than crosses.
    fn min_join_cosine(self) -> f64 {
        let max_angle = match self {
            Self::End => Self::MAX_END_ANGLE_DEGREES,
            Self::Collinear => Self::MAX_COLLINEAR_ANGLE_DEGREES,
            Self::Interior => Self::MAX_INTERIOR_ANGLE_DEGREES,
        };
        max_angle.to_radians().cos()
    }
}

/// A segment of a polyline.
#[derive(Clone, Copy)]
struct DirectedSegment {
    polyline_index: usize,
    line: LineId,
    geometry: Line,
    direction: Vec2,
    /// The arc length from the start of the polyline to the start of the segment, in px.
    start_offset: f64,
}

/// The point of a segment that is nearest to a candidate junction.
#[derive(Clone, Copy)]
struct Contact {
    segment: DirectedSegment,
    distance: f64,
    /// The arc length from the start of the polyline, in px.
    offset: f64,
    /// Whether the polyline continues past the junction, in the direction of its axis.
    has_continuation: bool,
}

/// An occurrence of a junction on a polyline.
struct Incidence {
    polyline_index: usize,
    /// The arc length from the start of the polyline, in px.
    offset: f64,
    /// The state of a path that follows the polyline in its drawing direction.
    state: State,
}

struct StrokeGraphBuilder<'a> {
    context: &'a Context<'a>,
    /// Parallel to [`Context::strokes`]; `None` for a degenerate segment or one with no line.
    segments: Vec<Option<DirectedSegment>>,
    polyline_lengths: Vec<f64>,
    /// For each segment, the station junctions whose markers contain its start and its end.
    endpoint_stations: Vec<[Option<usize>; 2]>,
    incidences: Vec<Incidence>,
    graph: StrokeGraph,
}

pub(super) fn build_stroke_graph(context: &Context) -> StrokeGraph {
    let mut builder = StrokeGraphBuilder::new(context);
    builder.add_station_junctions();
    let endpoints = builder.add_interior_junctions();
    builder.add_end_junctions(&endpoints);
    builder.build()
}

impl<'a> StrokeGraphBuilder<'a> {
    fn new(context: &'a Context<'a>) -> Self {
        let owners = context.shared(OwnerMap::new);
        let (mut polyline_lengths, mut previous_end) = (Vec::new(), None);
        let segments = context.strokes().iter().map(|(_, stroke)| {
            let (item_index, geometry) = (stroke.item_index, stroke.line);
            let line = owners.get_line(&context.scene.items[item_index])?;
            if previous_end.replace((item_index, geometry.p1)) != Some((item_index, geometry.p0)) {
                polyline_lengths.push(0.0);
            }
            let (polyline_index, length) = (polyline_lengths.len() - 1, geometry.length());
            let start_offset = polyline_lengths[polyline_index];
            polyline_lengths[polyline_index] += length;
            let direction = (geometry.p1 - geometry.p0) / length;
            let segment =
                DirectedSegment { polyline_index, line, geometry, direction, start_offset };
            (length > MIN_SEGMENT_LENGTH_PX).then_some(segment)
        });
        let segments = segments.collect_vec();
        Self {
            context,
            endpoint_stations: vec![[None; 2]; segments.len()],
            segments,
            polyline_lengths,
            incidences: Vec::new(),
            graph: StrokeGraph::default(),
        }
    }

    fn add_incidence(&mut self, junction_index: usize, segment: DirectedSegment, offset: f64) {
        let is_against_axis =
            self.graph.junctions[junction_index].axis.dot(segment.direction) < 0.0;
        let state = State::new(junction_index, is_against_axis);
        self.incidences.push(Incidence { polyline_index: segment.polyline_index, offset, state });
    }

    /// Adds a junction for each visible station and each of its lines that touches its marker.
    fn add_station_junctions(&mut self) {
        let context = self.context;
        let (markers, margin) =
            (context.shared(MarkerBounds::new), context.tolerances.strokes_touch);
        let nodes = get_expected_model(context).nodes.iter().enumerate();
        for (node_index, node) in nodes.filter(|(_, node)| node.kind != NodeKind::Hidden) {
            // A missing marker is reported by another rule, and must not disconnect its lines.
            let drawn_markers = &markers.0[node_index];
            let fallback = drawn_markers.is_empty().then_some(node.bounds);
            for marker in drawn_markers.iter().copied().chain(fallback) {
                let bounds = marker.inflate(margin, margin);
                let candidates = context.strokes().near_indices(bounds);
                for index in candidates.take_while(|_| context.consume_budget(STORE_COST)) {
                    if let Some(segment) = self.segments[index]
                        && node.lines.contains(&segment.line)
                        && let Some(range) = clip_parameter_range(segment.geometry, bounds)
                    {
                        self.attach_to_station(NodeId(node_index), index, segment, range);
                    }
                }
            }
        }
    }

    /// Records where `segment` enters and leaves a marker of `node`, given as `parameter_range`.
    fn attach_to_station(
        &mut self,
        node: NodeId,
        segment_index: usize,
        segment: DirectedSegment,
        parameter_range: Range<f64>,
    ) {
        let existing = self.graph.station_junctions.get(&(node, segment.line)).copied();
        let junction_index = existing.unwrap_or_else(|| {
            let center = get_expected_model(self.context)[node].center();
            self.graph.add_junction(segment.line, center, segment.direction, Some(node))
        });
        self.graph.station_junctions.insert((node, segment.line), junction_index);
        let Range { start: entry, end: exit } = parameter_range;
        for (end_index, parameter, is_inside) in [(0, entry, entry <= 0.0), (1, exit, exit >= 1.0)]
        {
            if is_inside {
                self.endpoint_stations[segment_index][end_index] = Some(junction_index);
            } else {
                let offset = segment.start_offset + parameter * segment.geometry.length();
                self.add_incidence(junction_index, segment, offset);
            }
        }
    }

    /// Tests the ends of each straight segment, where any shared interval starts. Returns the
    /// polyline endpoints that are not at a station.
    fn add_interior_junctions(&mut self) -> Vec<Endpoint> {
        let (mut visited, mut endpoints) = (FxHashSet::default(), Vec::new());
        let mut termini = vec![[None; 2]; self.polyline_lengths.len()];
        let segments = self.segments.iter().enumerate();
        let segments = segments.filter_map(|(index, segment)| Some((index, (*segment)?)));
        for polyline in
            segments.collect_vec().chunk_by(|a, b| a.1.polyline_index == b.1.polyline_index)
        {
            for ((index_in_polyline, &(segment_index, segment)), end_index) in
                polyline.iter().enumerate().cartesian_product(0..2)
            {
                let DirectedSegment { line, geometry, direction, .. } = segment;
                let (position, direction) =
                    [(geometry.p0, -direction), (geometry.p1, direction)][end_index];
                let endpoint = Endpoint { line, position, direction };
                let is_end = index_in_polyline == end_index * (polyline.len() - 1);
                let mut mark_visited = || {
                    let position_cell = quantise_point(position, POSITION_CELL_PX);
                    let direction_cell = quantise_point(direction.to_point(), DIRECTION_CELL);
                    visited.insert((line, position_cell, direction_cell, is_end))
                };
                match self.endpoint_stations[segment_index][end_index] {
                    Some(junction_index) if is_end => {
                        self.graph.junctions[junction_index].is_terminus = true;
                        termini[segment.polyline_index][end_index] = Some(junction_index);
                    }
                    None if is_end && mark_visited() => endpoints.push(endpoint),
                    None if !is_end
                        && geometry.length() >= MIN_STRAIGHT_LENGTH_PX
                        && mark_visited() =>
                    {
                        self.join_polylines(endpoint, JunctionKind::Interior);
                    }
                    _ => {}
                }
            }
        }
        for &Incidence { polyline_index, state, .. } in &self.incidences {
            self.graph.junctions[state.junction_index()].is_passed_through |=
                !termini[polyline_index].contains(&Some(state.junction_index()));
        }
        endpoints
    }

    /// Joins each endpoint to the polylines that it touches, and to the opposite end of its bridge.
    fn add_end_junctions(&mut self, endpoints: &[Endpoint]) {
        let opposite_ends = match_bridge_ends(self.context, endpoints);
        let junctions = endpoints.iter().zip(&opposite_ends).map(|(&endpoint, opposite)| {
            let kind = if opposite.is_some() { JunctionKind::Collinear } else { JunctionKind::End };
            self.join_polylines(endpoint, kind)
        });
        let junctions = junctions.collect_vec();
        for (&junction, opposite) in junctions.iter().zip(opposite_ends) {
            if let Some((source, target)) =
                junction.zip(opposite.and_then(|index| junctions[index]))
            {
                self.graph.link_states(State::new(source, false), State::new(target, true), false);
            }
        }
    }

    /// Returns the segments of the endpoint's line that are within `max_distance` of it.
    fn find_contacts(
        &self,
        endpoint: Endpoint,
        max_distance: f64,
        min_continuation: f64,
    ) -> Vec<Contact> {
        let to_contact = |segment: DirectedSegment| {
            let nearest = segment.geometry.nearest(endpoint.position, 0.0);
            let distance = nearest.distance_sq.sqrt();
            let offset = segment.start_offset + nearest.t * segment.geometry.length();
            let remaining_length = if segment.direction.dot(endpoint.direction) < 0.0 {
                offset
            } else {
                self.polyline_lengths[segment.polyline_index] - offset
            };
            let has_continuation = remaining_length > min_continuation;
            (distance <= max_distance).then_some(Contact {
                segment,
                distance,
                offset,
                has_continuation,
            })
        };
        (self.context.strokes().near_indices(build_square(endpoint.position, max_distance)))
            .take_while(|_| self.context.consume_budget(STORE_COST))
            .filter_map(|index| self.segments[index])
            .filter(|segment| segment.line == endpoint.line)
            .filter_map(to_contact)
            .collect()
    }

    /// Adds a junction of the polylines that touch `endpoint`, and returns its index. An interior
    /// point needs at least two polylines.
    fn join_polylines(&mut self, endpoint: Endpoint, kind: JunctionKind) -> Option<usize> {
        let Endpoint { line, position, direction } = endpoint;
        let stroke_scale = compute_stroke_scale(self.context);
        let join_distance = self.context.tolerances.strokes_touch * stroke_scale;
        let is_end = kind != JunctionKind::Interior;
        let cap_distance = CAP_CONTACT_DISTANCE_PX * stroke_scale;
        let max_distance = if is_end { join_distance.max(cap_distance) } else { join_distance };
        let contacts = self.find_contacts(endpoint, max_distance, join_distance);
        let is_smooth = |contact: &Contact, kind: JunctionKind| {
            contact.distance <= join_distance
                && contact.segment.direction.dot(direction).abs() >= kind.min_join_cosine()
        };
        // A branch that starts collinear with its trunk is equivalent to a duplicate of the trunk.
        let is_on_trunk = kind == JunctionKind::End
            && (contacts.iter()).any(|contact| {
                is_smooth(contact, JunctionKind::Collinear) && contact.has_continuation
            });
        let join_kind = if is_on_trunk { JunctionKind::Collinear } else { kind };
        // One contact per polyline: a smooth one if there is any, and then the nearest.
        let contacts = contacts
            .into_iter()
            .map(|contact| (contact, !is_smooth(&contact, join_kind)))
            .filter(|&(_, is_sharp)| is_end || !is_sharp)
            .sorted_by(|(a, is_a_sharp), (b, is_b_sharp)| {
                (a.segment.polyline_index, is_a_sharp)
                    .cmp(&(b.segment.polyline_index, is_b_sharp))
                    .then(a.distance.total_cmp(&b.distance))
            })
            .dedup_by(|(a, _), (b, _)| a.segment.polyline_index == b.segment.polyline_index)
            .collect_vec();
        let junction_index = (is_end || contacts.len() > 1)
            .then(|| self.graph.add_junction(line, position, direction, None))?;
        let mut is_dangling = kind == JunctionKind::End;
        for (Contact { segment, offset, has_continuation, .. }, is_sharp) in contacts {
            if is_sharp {
                let branch_index = self.graph.add_junction(line, position, segment.direction, None);
                self.add_incidence(branch_index, segment, offset);
                for target in State::from_junction(branch_index) {
                    self.graph.link_states(State::new(junction_index, false), target, true);
                }
            } else {
                self.add_incidence(junction_index, segment, offset);
            }
            is_dangling &= !is_sharp && !has_continuation;
        }
        self.graph.junctions[junction_index].is_dangling = is_dangling;
        Some(junction_index)
    }

    /// Links the consecutive junctions of each polyline.
    fn build(self) -> StrokeGraph {
        let Self { context, mut incidences, mut graph, .. } = self;
        let markers = context.shared(MarkerBounds::new);
        let min_loop_length = |marker: &Rect| {
            marker.inflate(LOOP_MARGIN_PX, LOOP_MARGIN_PX).size().to_vec2().length()
        };
        incidences.sort_by(|a, b| {
            a.polyline_index.cmp(&b.polyline_index).then(a.offset.total_cmp(&b.offset))
        });
        let pairs = incidences.iter().tuple_windows();
        for (source, target) in pairs.filter(|(a, b)| a.polyline_index == b.polyline_index) {
            // The entry and exit of one pass through a marker are not a self-loop.
            let station = graph.get_junction(source.state).station;
            let station_markers = station.map_or(&[][..], |node| &markers.0[node.0]);
            if source.state.junction_index() != target.state.junction_index()
                || station_markers.iter().all(|marker| {
                    context.consume_budget(1)
                        && target.offset - source.offset > min_loop_length(marker)
                })
            {
                graph.link_states(source.state, target.state, false);
            }
        }
        graph.index_transitions();
        graph
    }
}
