//! Generates the separation constraints of one axis with a scan line: items whose intervals on the
//! other axis overlap keep their order on the routing grid, and a gap. Coordinates are in lanes.

use std::cmp::Ordering;
use std::ops::Range;

use itertools::Itertools;
use kurbo::{Axis, Rect};

use super::model::{AxisIntervals, AxisSolution, Input, JogRegion};
use super::solver::{Alignment, ConstraintGraph, SlackPolicy, Values, VariableId, VariableOffset};
use crate::map::RowAlign;
use crate::phases::channel_routing::trunks::ChannelItem;
use crate::phases::ids::{ClusterId, FreeSpanId, LaneId, NodeId};
use crate::util::direction::Direction;
use crate::util::index::{TiVec, fill_table_for};
use crate::util::interval_map::IntervalMap;
use crate::util::numeric::{ceil_to_lanes, round_to_i32, usize_to_i32};
use crate::util::pair::{Bound, PerAxis};

const QUARTERS_PER_LANE: i64 = 4;
// The margins widen the intervals, so that near misses count as overlaps. Each is less than half
// the minimum gap, so items that one compaction has separated do not overlap in the next.
const BOX_MARGIN_QUARTERS: i64 = 10;
const BUNDLE_MARGIN_QUARTERS: i64 = 5;

const MIN_BUNDLE_GAP_LANES: i32 = 3;
const MIN_BUNDLE_TO_BOX_GAP_LANES: i32 = 4;
const MIN_BOX_GAP_LANES: i32 = 6;
/// The minimum gap between a bundle and a box, in corner radii.
const BUNDLE_TO_BOX_GAP_RADII: f64 = 1.6;
/// That gap is also at least half the gap between boxes, minus this.
const BUNDLE_HALF_WIDTH_PX: f64 = 8.0;
/// The defaults of `section_x_gap` and `section_y_gap`.
const DEFAULT_SECTION_GAP_PX: PerAxis<f64> = PerAxis { x: 44.0, y: 50.0 };
/// The part of `section_y_gap` that is taken by a header, which belongs to its box here.
const HEADER_ALLOWANCE_PX: f64 = 26.0;

/// By how much the layout may grow to make a direct route of one lane straight.
const STRAIGHT_ROUTE_ALLOWANCE_LANES: PerAxis<i32> = PerAxis { x: 80, y: 24 };
/// Each further lane adds half of that allowance, up to this many lanes.
const MAX_WEIGHTED_LANE_COUNT: i32 = 3;
/// How far a fixed box may extend past the next in its column, to save two bends.
const MAX_COLUMN_OVERHANG_LANES: i32 = 17;

/// The order of the items along the axis.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ScanKey {
    grid_coordinate: i32,
    rank: i32,
}

struct CompactionItem {
    key: ScanKey,
    /// Indexed by [`Bound`].
    sides: [VariableOffset; 2],
    /// Its extent on the other axis, in quarter lanes.
    cross_interval: Range<i64>,
    /// `None` unless it is a cluster's box.
    cluster: Option<ClusterId>,
}

/// The minimum gaps between items, in lanes.
#[derive(Clone, Copy)]
struct MinGaps {
    bundles: i32,
    bundle_and_box: i32,
    boxes: i32,
}

struct ConstraintBuilder<'a> {
    input: &'a Input<'a>,
    axis: Axis,
    cross_intervals: &'a AxisIntervals,
    regions: &'a TiVec<FreeSpanId, JogRegion>,
    gaps: MinGaps,
    graph: ConstraintGraph,
    alignments: Vec<Alignment>,
    items: Vec<CompactionItem>,
    /// The translation of each cluster's two sides, indexed by [`Bound`].
    side_variables: TiVec<ClusterId, [VariableId; 2]>,
    /// The grid line at which each cluster starts, if it starts at one.
    start_line_variables: TiVec<ClusterId, Option<VariableId>>,
    /// The variable of each port or trunk node that is perpendicular to the axis.
    node_variables: TiVec<NodeId, Option<VariableId>>,
    /// The start of each jog region that is parallel to the axis.
    jog_variables: TiVec<FreeSpanId, Option<VariableId>>,
}

/// Compacts `axis`, given the items' `cross_intervals` on the other one.
pub fn compact_axis(
    input: &Input,
    axis: Axis,
    cross_intervals: &AxisIntervals,
    regions: &TiVec<FreeSpanId, JogRegion>,
) -> AxisSolution {
    let mut builder = ConstraintBuilder {
        input,
        axis,
        cross_intervals,
        regions,
        gaps: compute_min_gaps(input, axis),
        graph: ConstraintGraph::default(),
        alignments: Vec::new(),
        items: Vec::new(),
        side_variables: TiVec::new(),
        start_line_variables: TiVec::new(),
        node_variables: fill_table_for(&input.layered.nodes, None),
        jog_variables: fill_table_for(regions, None),
    };
    builder.add_boxes();
    builder.add_row_separators();
    builder.add_trunks();
    builder.add_stubs();
    for (span, free_span) in input.routing.free_spans.iter_enumerated() {
        if free_span.axis == axis {
            builder.add_parallel_jog_region(span);
        } else {
            builder.add_perpendicular_jog_region(span);
        }
    }
    builder.constrain_segment_lengths();
    builder.constrain_track_order();
    builder.separate_overlapping_items();
    let values = builder.graph.solve_with_alignments(std::mem::take(&mut builder.alignments));
    builder.extract_solution(&values)
}

fn compute_min_gaps(&Input { map, style, .. }: &Input, axis: Axis) -> MinGaps {
    let to_lanes = |length: f64| ceil_to_lanes(length, style.pitch);
    let box_gap = match axis {
        Axis::Horizontal => map.options.section_x_gap.unwrap_or(DEFAULT_SECTION_GAP_PX.x),
        Axis::Vertical => {
            map.options.section_y_gap.unwrap_or(DEFAULT_SECTION_GAP_PX.y) - HEADER_ALLOWANCE_PX
        }
    };
    MinGaps {
        bundles: to_lanes(style.bundle_gap()).max(MIN_BUNDLE_GAP_LANES),
        bundle_and_box: to_lanes(BUNDLE_TO_BOX_GAP_RADII * style.corner_radius)
            .max(to_lanes(box_gap / 2.0 - BUNDLE_HALF_WIDTH_PX))
            .max(MIN_BUNDLE_TO_BOX_GAP_LANES),
        boxes: to_lanes(box_gap).max(MIN_BOX_GAP_LANES),
    }
}

fn widen_interval(interval: &Range<i64>, margin: i64) -> Range<i64> {
    interval.start - margin..interval.end + margin
}

fn compute_hull(intervals: impl Iterator<Item = Range<i64>>) -> Option<Range<i64>> {
    intervals.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

impl ConstraintBuilder<'_> {
    /// Returns the bounds of a cluster's box and header, relative to its origin.
    fn compute_extent(&self, cluster: ClusterId) -> [i32; 2] {
        let (layout, pitch) = (&self.input.local.clusters[cluster], self.input.style.pitch);
        let (min, max) =
            Rect { y0: layout.bounds.y0 - layout.get_header_height(), ..layout.bounds }
                .get_coords(self.axis);
        [-ceil_to_lanes(-min, pitch), ceil_to_lanes(max, pitch)]
    }

    /// Returns the coordinate of a port or trunk lane, if it is perpendicular to the axis.
    fn get_lane_coordinate(&self, lane: LaneId) -> Option<VariableOffset> {
        let Input { style, layered, ordering, local, .. } = *self.input;
        let variable = self.node_variables[layered.lanes[lane].node]?;
        Some(variable.with_offset(match layered.get_lane_node(lane).location {
            None => ordering.get_offset(layered, lane),
            Some(_) => round_to_i32(local.lane_points[lane].get_coord(self.axis) / style.pitch),
        }))
    }

    /// Returns the coordinates of the two outermost lanes of `node`.
    fn get_bundle_sides(&self, node: NodeId) -> Option<[VariableOffset; 2]> {
        let coordinates = self.input.layered.nodes[node]
            .lanes
            .iter()
            .filter_map(|&lane| self.get_lane_coordinate(lane));
        coordinates.minmax_by_key(|coordinate| coordinate.offset).into_option().map(Into::into)
    }

    fn get_jog_sides(&self, span: FreeSpanId) -> Option<[VariableOffset; 2]> {
        self.jog_variables[span]
            .map(|start| [start.with_offset(0), start.with_offset(self.regions[span].width)])
    }

    fn get_track_rank(&self, item: ChannelItem) -> i32 {
        self.input.tracks.ranks[self.input.trunk_routing.get_item_id(item)]
    }

    /// Adds an item that is not a box, if it has `sides`.
    fn add_item(
        &mut self,
        key: ScanKey,
        sides: Option<[VariableOffset; 2]>,
        cross_interval: Range<i64>,
    ) {
        self.items.extend(sides.map(|sides| CompactionItem {
            key,
            sides,
            cross_interval,
            cluster: None,
        }));
    }

    /// Keeps `second` at least `min_gap` after `first`, if both exist on this axis.
    fn separate_sides(
        &mut self,
        first: Option<[VariableOffset; 2]>,
        second: Option<[VariableOffset; 2]>,
        min_gap: i32,
    ) {
        if let (Some(first), Some(second)) = (first, second) {
            self.graph.add_separation_constraint(first[Bound::Max], second[Bound::Min], min_gap);
        }
    }

    fn add_boxes(&mut self) {
        let axis = self.axis;
        let mut grid_lines = std::collections::BTreeMap::new();
        for (cluster, placement) in self.input.grid.placements.iter_enumerated() {
            let policy = if placement.aligns_to_max[axis] {
                SlackPolicy::BoxAtMax
            } else {
                SlackPolicy::BoxAtMin
            };
            let is_stretchable = self.input.local.clusters[cluster].has_sliding_exit
                && placement.flow.axis() == axis;
            let max = self.graph.add_variable(policy);
            let min = if is_stretchable {
                self.graph.add_variable(policy.max(SlackPolicy::Max))
            } else {
                max
            };
            self.graph.add_separation_constraint(min.with_offset(0), max.with_offset(0), 0);
            self.side_variables.push([min, max]);
            let (extent, pair) = (self.compute_extent(cluster), placement.grid_lines[axis]);
            let sides = [min.with_offset(extent[Bound::Min]), max.with_offset(extent[Bound::Max])];
            let [start_line, end_line] = pair.coordinates.map(|coordinate| {
                *grid_lines
                    .entry((pair.group, coordinate))
                    .or_insert_with(|| self.graph.add_variable(SlackPolicy::Max))
            });
            self.graph.add_separation_constraint(start_line.with_offset(0), sides[Bound::Min], 0);
            self.graph.add_separation_constraint(
                sides[Bound::Max],
                end_line.with_offset(0),
                self.gaps.boxes,
            );
            let grid_coordinate = placement.corners[Bound::Min][axis];
            self.start_line_variables
                .push((grid_coordinate == pair.coordinates[Bound::Min] + 1).then_some(start_line));
            self.items.push(CompactionItem {
                key: ScanKey { grid_coordinate, rank: 0 },
                sides,
                cross_interval: widen_interval(
                    &self.cross_intervals.clusters[cluster],
                    BOX_MARGIN_QUARTERS,
                ),
                cluster: Some(cluster),
            });
        }
        for (((group, _), line), ((next_group, _), next_line)) in
            grid_lines.into_iter().tuple_windows()
        {
            if group == next_group {
                self.graph.add_separation_constraint(
                    line.with_offset(0),
                    next_line.with_offset(0),
                    0,
                );
            }
        }
    }

    /// Adds a full-width item above each wrapped row but the first. A trunk between two rows that
    /// extended beside the upper one would couple their independent columns.
    fn add_row_separators(&mut self) {
        let grid_lines = self.input.grid.placements.iter().map(|placement| placement.grid_lines);
        let row_tops = grid_lines
            .filter(|lines| self.axis == Axis::Vertical && lines.x.group > 0)
            .map(|lines| (lines.x.group, lines.y.coordinates[Bound::Min]))
            .sorted();
        for (_, grid_coordinate) in row_tops.dedup_by(|(a, _), (b, _)| a == b) {
            let variable = self.graph.add_variable(SlackPolicy::Min);
            let sides = [variable.with_offset(0), variable.with_offset(-self.gaps.bundles)];
            self.add_item(ScanKey { grid_coordinate, rank: -1 }, Some(sides), i64::MIN..i64::MAX);
        }
    }

    /// Returns the hull of the bends of a port's or trunk's lanes, on the other axis. It excludes a
    /// shared port, so that trunks which leave one in opposite directions can be collinear.
    fn compute_bend_interval(&self, node: NodeId) -> Option<Range<i64>> {
        let Input { trunk_routing, layered, .. } = *self.input;
        let bends = (layered.iter_incident_edges(node)).filter(|(_, edge)| {
            edge.route_step.is_some_and(|step| !trunk_routing.is_direct(step.route))
        });
        compute_hull(bends.flat_map(|(end, edge)| {
            let neighbour = &layered.nodes[edge.nodes[end]];
            let is_shared_port =
                neighbour.location.is_some() && neighbour.edges[end.opposite()].len() > 1;
            let margin = if layered.nodes[node].location.is_none() && is_shared_port {
                -1
            } else {
                BUNDLE_MARGIN_QUARTERS
            };
            edge.lane_edges
                .iter()
                .map(move |lanes| widen_interval(&self.cross_intervals.lanes[lanes[end]], margin))
        }))
    }

    fn add_trunks(&mut self) {
        let (Input { trunk_routing, layered, .. }, axis) = (*self.input, self.axis);
        for (id, trunk) in trunk_routing
            .trunks
            .iter_enumerated()
            .filter(|(_, trunk)| trunk.direction.cross_axis() == axis)
        {
            let node = layered.trunk_nodes[id];
            self.node_variables[node] =
                Some(self.graph.add_variable(self.choose_trunk_policy(node)));
            let key = ScanKey {
                grid_coordinate: trunk.channel,
                rank: self.get_track_rank(ChannelItem::Trunk(id)),
            };
            self.add_item(
                key,
                self.get_bundle_sides(node),
                self.compute_bend_interval(node).unwrap_or_default(),
            );
        }
    }

    fn add_stubs(&mut self) {
        let (Input { grid, routing, trunk_routing, layered, .. }, axis) = (*self.input, self.axis);
        for (id, port) in
            routing.ports.iter_enumerated().filter(|(_, port)| port.side.cross_axis() == axis)
        {
            let (node, flow) = (layered.port_nodes[id], grid.placements[port.cluster].flow);
            let attached_side =
                if port.is_sliding_exit(flow.axis()) { flow.end_side() } else { flow.start_side() };
            self.node_variables[node] =
                Some(self.side_variables[port.cluster][attached_side.bound()]);
            let cluster =
                widen_interval(&self.cross_intervals.clusters[port.cluster], BOX_MARGIN_QUARTERS);
            let has_direct_route = (layered.iter_incident_edges(node)).any(|(_, edge)| {
                edge.route_step.is_some_and(|step| trunk_routing.is_direct(step.route))
            });
            let jog = has_direct_route.then(|| {
                widen_interval(
                    &self.cross_intervals.jog_regions[port.free_span],
                    BUNDLE_MARGIN_QUARTERS,
                )
            });
            let bends = self.compute_bend_interval(node);
            // From the cluster to the farthest bend, or to the near side of the jog region.
            let cross_interval = if port.side.sign() > 0 {
                let ends = itertools::chain(jog.map(|jog| jog.start), bends.map(|bends| bends.end));
                cluster.end..ends.max().unwrap_or(i64::MIN)
            } else {
                let starts =
                    itertools::chain(jog.map(|jog| jog.end), bends.map(|bends| bends.start));
                starts.min().unwrap_or(i64::MAX)..cluster.start
            };
            let sides = self.get_bundle_sides(node);
            let rank = sides.map_or(0, |sides| sides[Bound::Min].offset);
            self.add_item(
                ScanKey { grid_coordinate: port.point[axis], rank },
                sides,
                cross_interval,
            );
        }
    }

    /// A trunk moves towards the bundles that it shares, or else towards most of its branches.
    fn choose_trunk_policy(&self, node: NodeId) -> SlackPolicy {
        let Input { trunk_routing, layered, .. } = *self.input;
        let (mut lane_balance, mut shared_balance, edges) = (0, 0, &layered.nodes[node].edges);
        for (end, edge) in layered.iter_incident_edges(node) {
            let Some(step) = edge.route_step else { continue };
            let sign = trunk_routing.get_segment(step, end).get_direction_towards(end).sign();
            let is_shared = layered.nodes[edge.nodes[end]].edges[end.opposite()].len() > 1
                || edges[end].len() < edges[end.opposite()].len();
            lane_balance += sign * usize_to_i32(edge.lane_edges.len());
            shared_balance += sign * i32::from(is_shared);
        }
        match shared_balance.cmp(&0).then(lane_balance.cmp(&0)) {
            Ordering::Less => SlackPolicy::Min,
            Ordering::Equal => SlackPolicy::Center,
            Ordering::Greater => SlackPolicy::Max,
        }
    }

    fn add_parallel_jog_region(&mut self, span: FreeSpanId) {
        self.jog_variables[span] = Some(self.graph.add_variable(SlackPolicy::Center));
        let lanes = self.regions[span].lane_pairs.iter().flatten();
        let Some(hull) = compute_hull(lanes.map(|&lane| self.cross_intervals.lanes[lane].clone()))
        else {
            return;
        };
        let grid_coordinate = self.input.routing.free_spans[span].jog_point[self.axis];
        let key =
            ScanKey { grid_coordinate, rank: self.get_track_rank(ChannelItem::JogRegion(span)) };
        self.add_item(key, self.get_jog_sides(span), widen_interval(&hull, BUNDLE_MARGIN_QUARTERS));
    }

    /// Adds an item that encloses the region's lanes, and the alignment that straightens most.
    fn add_perpendicular_jog_region(&mut self, span: FreeSpanId) {
        let lane_pairs = &self.regions[span].lane_pairs;
        let coordinates = (lane_pairs.iter())
            .filter_map(|&[first, second]| {
                Some([self.get_lane_coordinate(first)?, self.get_lane_coordinate(second)?])
            })
            .collect_vec();
        let candidates = (coordinates.iter())
            .map(|[first, second]| {
                ([first.variable, second.variable], first.offset - second.offset)
            })
            .sorted()
            .dedup_with_count();
        let Some((lane_count, (variables, offset))) =
            candidates.max_by_key(|&(count, (_, offset))| (count, -offset.abs()))
        else {
            return;
        };
        if !self.misaligns_fixed_column(lane_pairs[0], offset) {
            let half_count = usize_to_i32(lane_count).min(MAX_WEIGHTED_LANE_COUNT) + 1;
            let max_size_increase = STRAIGHT_ROUTE_ALLOWANCE_LANES[self.axis] * half_count / 2;
            self.alignments.push(Alignment { variables, offset, max_size_increase });
        }
        let sides @ [min, max] = [SlackPolicy::Max, SlackPolicy::Min]
            .map(|policy| self.graph.add_variable(policy).with_offset(0));
        for &coordinate in coordinates.iter().flatten() {
            self.graph.add_separation_constraint(min, coordinate, 0);
            self.graph.add_separation_constraint(coordinate, max, 0);
        }
        let key = ScanKey {
            grid_coordinate: self.input.routing.free_spans[span].jog_point[self.axis],
            rank: 0,
        };
        self.add_item(
            key,
            Some(sides),
            widen_interval(&self.cross_intervals.jog_regions[span], BUNDLE_MARGIN_QUARTERS),
        );
    }

    /// Whether the clusters of `lanes` have fixed cells, and would not appear as one column with
    /// the origin of the second `offset` after that of the first.
    fn misaligns_fixed_column(&self, lanes: [LaneId; 2], offset: i32) -> bool {
        let Input { layered, grid, .. } = *self.input;
        let clusters = lanes.map(|lane| layered.get_cluster(layered.lanes[lane].node));
        let [[first_min, first_max], [second_min, second_max]] =
            clusters.map(|cluster| self.compute_extent(cluster));
        let overlap = first_max.min(second_max + offset) - first_min.max(second_min + offset);
        self.axis == Axis::Horizontal
            && clusters.iter().all(|&cluster| grid.placements[cluster].is_fixed())
            && (first_max - first_min).min(second_max - second_min) - overlap
                > MAX_COLUMN_OVERHANG_LANES
    }

    /// Makes each trunk that is parallel to the axis long enough for its two corner arcs.
    fn constrain_segment_lengths(&mut self) {
        let Input { routing, trunk_routing, layered, style, .. } = *self.input;
        let min_length = ceil_to_lanes(2.0 * style.corner_radius, style.pitch);
        for (id, route) in routing.routes.iter_enumerated() {
            let [exit, entry] = route.ports.map(|port| layered.port_nodes[port]);
            let trunks =
                trunk_routing.route_trunks[id].iter().map(|&trunk| layered.trunk_nodes[trunk]);
            let nodes = itertools::chain!([exit], trunks, [entry]);
            for ((before, _, after), segment) in
                nodes.tuple_windows().zip(&trunk_routing.segments[id][1..])
            {
                let (first, second) =
                    if segment.direction.sign() > 0 { (before, after) } else { (after, before) };
                self.separate_sides(
                    self.get_bundle_sides(first),
                    self.get_bundle_sides(second),
                    min_length,
                );
            }
        }
    }

    /// Applies the vertical constraints, with half the gap between bundles.
    fn constrain_track_order(&mut self) {
        let Input { trunk_routing, layered, .. } = *self.input;
        for &(first, second) in &trunk_routing.vertical_constraints {
            let [first, second] = [first, second].map(|item| match trunk_routing.get_item(item) {
                ChannelItem::Trunk(trunk) => self.get_bundle_sides(layered.trunk_nodes[trunk]),
                ChannelItem::JogRegion(span) => self.get_jog_sides(span),
            });
            self.separate_sides(first, second, (self.gaps.bundles + 1) / 2);
        }
    }

    fn separate_overlapping_items(&mut self) {
        let mut scan_line: IntervalMap<&CompactionItem> = IntervalMap::default();
        for item in self.items.iter().sorted_by_key(|item| item.key) {
            // Constraining a box's grid line instead of the box keeps its column aligned.
            let start_line = item.cluster.and_then(|cluster| self.start_line_variables[cluster]);
            let start = start_line.map_or(item.sides[Bound::Min], |line| line.with_offset(0));
            for (_, previous) in scan_line.find_overlaps(item.cross_interval.clone()) {
                let min_gap = match (previous.cluster, item.cluster) {
                    (Some(_), Some(_)) => self.gaps.boxes,
                    (None, None) => self.gaps.bundles,
                    _ => self.gaps.bundle_and_box,
                };
                self.graph.add_separation_constraint(previous.sides[Bound::Max], start, min_gap);
            }
            scan_line.insert(item.cross_interval.clone(), item);
        }
    }

    fn extract_solution(&self, values: &Values) -> AxisSolution {
        let to_quarters = |min: i32, max: i32| {
            QUARTERS_PER_LANE * i64::from(min)..QUARTERS_PER_LANE * i64::from(max)
        };
        let lane_coordinates: TiVec<LaneId, i32> = (self.input.layered.lanes.keys())
            .map(|lane| {
                self.get_lane_coordinate(lane).map_or(0, |term| values[term.variable] + term.offset)
            })
            .collect();
        let side_offsets: TiVec<ClusterId, _> =
            self.side_variables.iter().map(|sides| sides.map(|side| values[side])).collect();
        let aligns_tops =
            self.axis == Axis::Vertical && self.input.map.options.row_align == RowAlign::Top;
        let row_tops: TiVec<ClusterId, _> = self
            .start_line_variables
            .iter()
            .map(|line| line.filter(|_| aligns_tops).map(|line| values[line]))
            .collect();
        let jog_starts: TiVec<FreeSpanId, _> =
            self.jog_variables.iter().map(|start| start.map_or(0, |start| values[start])).collect();
        let compute_cluster_interval = |cluster: ClusterId| {
            let ([min, max], [min_offset, max_offset]) =
                (self.compute_extent(cluster), side_offsets[cluster]);
            to_quarters(row_tops[cluster].unwrap_or(min_offset + min), max_offset + max)
        };
        let intervals = AxisIntervals {
            clusters: side_offsets.keys().map(compute_cluster_interval).collect(),
            lanes: lane_coordinates
                .iter()
                .map(|&coordinate| to_quarters(coordinate, coordinate))
                .collect(),
            jog_regions: jog_starts
                .iter()
                .zip(self.regions)
                .map(|(&start, region)| to_quarters(start, start + region.width))
                .collect(),
        };
        AxisSolution { side_offsets, row_tops, lane_coordinates, jog_starts, intervals }
    }
}
