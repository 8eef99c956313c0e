//! Phase `assemble`: two one-dimensional constraint-graph compactions, as in VLSI layout. The first
//! sets y and separates the items that overlap in x on the routing grid. The second sets x and
//! separates those that then overlap in y.
//!
//! Input: the cluster layouts and the track assignment. Output: [`GlobalCoordinates`].

mod constraints;
mod grid_intervals;
mod model;
mod solver;

use itertools::Itertools;
use kurbo::{Axis, Rect, Vec2};
use railcheck_oracle::{Class, Guard, Phase};
use rustc_hash::FxHashMap;

use self::constraints::compact_axis;
use self::model::{AxisSolution, JogRegion};
pub use self::model::{GlobalCoordinates, Input};
use super::coordinate_assignment::ClusterLayout;
use super::diagonal_routing::{Connection, DiagonalGroup, route_diagonals};
use super::global_routing::Port;
use super::ids::{ClusterId, FreeSpanId, LaneId};
use crate::util::direction::{Direction, get_sides};
use crate::util::guard::fail_on_first;
use crate::util::index::{TiVec, fill_table_for};
use crate::util::numeric::ceil_to_lanes;
use crate::util::pair::{Bound, End, PerAxis};

/// Between clusters, a jog with a greater rise has right angles.
const MAX_DIAGONAL_RISE_PX: f64 = 44.0;
/// Both compactions are repeated while a jog region between rows grows, at most this many times.
const MAX_ROUND_COUNT: usize = 64;

type JogDiagonals = TiVec<FreeSpanId, Vec<DiagonalGroup>>;

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, GlobalCoordinates> {
    Phase {
        name: "assemble",
        body: compact_layout,
        guards: &[Guard {
            id: "port-off-wall",
            class: Class::AlwaysOn,
            reason: "Each lane of a port lies between the two ends of its section side.",
            check: port_off_wall,
        }],
    }
}

fn compact_layout(input: &Input) -> GlobalCoordinates {
    let mut regions = collect_jog_regions(input);
    let grid_intervals = grid_intervals::compute_x_intervals(input);
    let mut diagonals: JogDiagonals = regions.iter().map(|_| Vec::new()).collect();
    // The width of a jog region depends on the other axis. For a region between rows, that axis
    // is solved second, so a greater width needs another round.
    let mut round_count = 0;
    let solutions = loop {
        let y = compact_axis(input, Axis::Vertical, &grid_intervals, &regions);
        route_jogs(input, Axis::Horizontal, &y, &mut regions, &mut diagonals);
        let x = compact_axis(input, Axis::Horizontal, &y.intervals, &regions);
        round_count += 1;
        if !route_jogs(input, Axis::Vertical, &x, &mut regions, &mut diagonals)
            || round_count == MAX_ROUND_COUNT
        {
            break PerAxis { x, y };
        }
    };
    let mut global = convert_to_px(input, &solutions);
    for (span, region) in regions.iter_enumerated() {
        let axis = input.routing.free_spans[span].axis;
        let center = (f64::from(solutions[axis].jog_starts[span]) + f64::from(region.width) / 2.0)
            * input.style.pitch;
        for group in &diagonals[span] {
            for &(index, interval) in &group.diagonals {
                let lanes @ [min_lane, max_lane] = region.lane_pairs[index];
                let [first, second] = Bound::BOTH.map(|bound| {
                    axis.pack_point(
                        center - group.width / 2.0 + interval[bound],
                        global.lane_coordinates[lanes[bound]],
                    )
                });
                global
                    .bend_points
                    .extend([(lanes, [first, second]), ([max_lane, min_lane], [second, first])]);
            }
        }
    }
    global
}

fn collect_jog_regions(&Input { routing, layered, .. }: &Input) -> TiVec<FreeSpanId, JogRegion> {
    let mut regions = fill_table_for(&routing.free_spans, JogRegion::default());
    for edge in &layered.edges {
        let route = edge.route_step.map(|step| &routing.routes[step.route]);
        let Some(route) = route.filter(|route| route.segments.len() == 1) else { continue };
        let exit = &routing.ports[route.ports[End::Source]];
        let order_by_bound = |&[source, target]: &[LaneId; 2]| {
            if exit.side.sign() > 0 { [source, target] } else { [target, source] }
        };
        regions[exit.free_span].lane_pairs.extend(edge.lane_edges.iter().map(order_by_bound));
    }
    regions
}

/// Routes the jog regions along `axis`, updates their widths, and returns whether any grew. Widths
/// on the vertical axis never decrease, so that the rounds cannot oscillate.
fn route_jogs(
    input: &Input,
    axis: Axis,
    cross_solution: &AxisSolution,
    regions: &mut TiVec<FreeSpanId, JogRegion>,
    diagonals: &mut JogDiagonals,
) -> bool {
    let mut has_grown = false;
    for (span, region) in regions
        .iter_mut_enumerated()
        .filter(|&(span, _)| input.routing.free_spans[span].axis == axis)
    {
        let connections = region.lane_pairs.iter().map(|lanes| Connection {
            cross_coordinates: lanes.map(|lane| cross_solution.lane_coordinates[lane]),
            nodes: lanes.map(|lane| input.layered.lanes[lane].node),
        });
        diagonals[span] =
            route_diagonals(&connections.collect_vec(), input.style, MAX_DIAGONAL_RISE_PX);
        let widths = diagonals[span]
            .iter()
            .map(|group| ceil_to_lanes(group.width, input.style.pitch).max(1));
        let width = widths.max().unwrap_or(0);
        has_grown |= width > region.width;
        region.width = if axis == Axis::Horizontal { width } else { width.max(region.width) };
    }
    has_grown
}

fn convert_to_px(input: &Input, PerAxis { x, y }: &PerAxis<AxisSolution>) -> GlobalCoordinates {
    let to_px = |lanes: i32| f64::from(lanes) * input.style.pitch;
    let get_offset = |cluster: ClusterId, bound: Bound| {
        Vec2::new(to_px(x.side_offsets[cluster][bound]), to_px(y.side_offsets[cluster][bound]))
    };
    let compute_box = |(cluster, layout): (ClusterId, &ClusterLayout)| {
        let [min, max] = Bound::BOTH.map(|bound| layout.bounds + get_offset(cluster, bound));
        let top = y.row_tops[cluster].map_or(min.y0, |top| to_px(top) + layout.get_header_height());
        Rect::new(min.x0, top, max.x1, max.y1)
    };
    let compute_port_offset = |port: &Port| {
        let flow = input.grid.placements[port.cluster].flow;
        let side =
            if port.is_sliding_exit(flow.axis()) { flow.end_side() } else { flow.start_side() };
        get_offset(port.cluster, side.bound())
    };
    GlobalCoordinates {
        boxes: input.local.clusters.iter_enumerated().map(compute_box).collect(),
        cluster_offsets: (input.grid.placements.iter_enumerated())
            .map(|(cluster, placement)| get_offset(cluster, placement.flow.start_side().bound()))
            .collect(),
        // A lane has a coordinate on one axis only, and 0 on the other.
        lane_coordinates: x
            .lane_coordinates
            .iter()
            .zip(&y.lane_coordinates)
            .map(|(x, y)| to_px(x + y))
            .collect(),
        port_offsets: input.routing.ports.iter().map(compute_port_offset).collect(),
        bend_points: FxHashMap::default(),
    }
}

fn port_off_wall(input: &Input, global: &GlobalCoordinates) -> Result<(), String> {
    fail_on_first(input.routing.ports.iter().zip(&input.layered.port_nodes).filter_map(
        |(port, &node)| {
            let [min, max] = get_sides(port.side.cross_axis())
                .map(|side| side.coordinate_in(global.boxes[port.cluster]));
            let mut coordinates =
                input.layered.nodes[node].lanes.iter().map(|&lane| global.lane_coordinates[lane]);
            let coordinate = coordinates.find(|coordinate| !(min..=max).contains(coordinate))?;
            Some(format!(
                "a lane at {coordinate:.1} px is outside a {} side from {min:.1} to {max:.1} px",
                port.side.name()
            ))
        },
    ))
}
