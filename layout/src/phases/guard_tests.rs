//! Fault injection: a defect and a near miss for every guard, in the output of its phase.

use kurbo::Vec2;
use railcheck_diagram::{FlowDirection, Side};
use railcheck_oracle::{Phase, Planted};

use super::channel_routing::{track_assignment, trunks};
use super::ids::{BundleEdgeId, ChannelItemId, ClusterId, NodeId, RouteId, SubEdgeId};
use super::{
    block_alignment, compaction, coordinate_assignment, crossing_minimisation, global_routing,
    grid, labels, layered_graph, line_ordering, preprocess, route_geometry,
};
use crate::util::pair::{Bound, End};
use crate::{Diagnostic, GraphGeometry, Style, parse};

const MAP_SOURCE: &str = "\
%%metro line: dna | DNA | #1b9e77
%%metro line: rna | RNA | #4f6bd8
%%metro grid: prep | 0,0
%%metro grid: call | 1,1
graph LR
    subgraph prep [Prepare]
        %%metro direction: LR
        %%metro exit: right | dna
        reads -->|dna,rna| trim
        reads -->|rna| qc
    end
    subgraph call [Call]
        align -->|dna| report
        align -->|rna| _fork -->|rna| blank[ ]
        report -->|dna| align
    end
    trim -->|dna,rna| align
";
const PREP: ClusterId = ClusterId(0);
const CALL: ClusterId = ClusterId(1);
const FIRST_ROUTE: RouteId = RouteId(0);

fn define_fault<O>(guard: &'static str, defect: fn(&mut O), near_miss: fn(&mut O)) -> Planted<O> {
    Planted { guard, defect, near_miss }
}

#[derive(Default)]
struct Verifier {
    verified_phases: Vec<&'static str>,
}

impl Verifier {
    /// Verifies the guards of `phase` against `faults`, and returns its unmodified output.
    fn verify_phase<I, O>(&mut self, phase: &Phase<I, O>, input: &I, faults: &[Planted<O>]) -> O {
        phase.verify(input, faults).unwrap();
        self.verified_phases.push(phase.name);
        phase.run(input, &mut Vec::new()).unwrap()
    }
}

#[test]
fn every_guard_fails_on_its_defect_and_passes_on_its_near_miss() {
    let map = &parse(MAP_SOURCE).map.unwrap();
    let (style, mut verifier) = (&Style::new(&map.options), Verifier::default());
    let graph = &verifier.verify_phase(&preprocess::define_phase(), &map, &list_graph_faults());
    let grid = &verifier.verify_phase(&grid::define_phase(), &(map, graph), &list_grid_faults());
    let routing = &verifier.verify_phase(
        &global_routing::define_phase(),
        &(map, graph, grid),
        &list_routing_faults(),
    );
    let trunk_routing =
        &verifier.verify_phase(&trunks::define_phase(), &routing, &list_trunk_faults());
    let routed = layered_graph::Input { map, graph, grid, routing, trunk_routing };
    let layered = &verifier.verify_phase(
        &layered_graph::define_phase(),
        &routed,
        &list_layered_graph_faults(),
    );
    let order = &verifier.verify_phase(
        &crossing_minimisation::define_phase(),
        &(routed, layered),
        &list_order_faults(),
    );
    let alignment = &verifier.verify_phase(
        &block_alignment::define_phase(),
        &(map, graph, layered, order),
        &list_alignment_faults(),
    );
    let ordering = &verifier.verify_phase(
        &line_ordering::define_phase(),
        &(routed, layered, order, alignment),
        &list_slot_faults(),
    );
    let tracks = &verifier.verify_phase(
        &track_assignment::define_phase(),
        &(routing, trunk_routing, layered, order),
        &list_track_faults(),
    );
    let ordered = labels::Input { map, style, graph, grid, layered, order, alignment, ordering };
    let labels = &verifier.verify_phase(&labels::define_phase(), &ordered, &list_label_faults());
    let local = &verifier.verify_phase(
        &coordinate_assignment::define_phase(),
        &(ordered, routing, labels),
        &list_coordinate_faults(),
    );
    let layout = compaction::Input {
        map,
        style,
        grid,
        routing,
        trunk_routing,
        layered,
        ordering,
        local,
        tracks,
    };
    let global =
        &verifier.verify_phase(&compaction::define_phase(), &layout, &list_compaction_faults());
    let placed = route_geometry::Input { layout, graph, labels, global };
    verifier.verify_phase(&route_geometry::define_phase(), &placed, &list_geometry_faults());

    // `page_layout` has its own tests.
    let mut unverified: Vec<_> = super::list_guards().iter().map(|guard| guard.phase).collect();
    unverified.retain(|phase| !verifier.verified_phases.contains(phase));
    unverified.dedup();
    assert_eq!(unverified, ["furniture"]);
}

fn list_graph_faults() -> [Planted<preprocess::ClusteredGraph>; 1] {
    fn add_self_loop(graph: &mut preprocess::ClusteredGraph, is_feedback: bool) {
        let sub_edge = &mut graph.sub_edges[SubEdgeId(0)];
        (sub_edge.ends[End::Target], sub_edge.is_feedback) =
            (sub_edge.ends[End::Source], is_feedback);
    }
    [define_fault(
        "unmarked-cycle",
        |graph| add_self_loop(graph, false),
        |graph| add_self_loop(graph, true),
    )]
}

fn list_grid_faults() -> [Planted<grid::Grid>; 4] {
    fn move_call_with_warning(grid: &mut grid::Grid, warned_section_index: usize) {
        let span = parse(MAP_SOURCE).map.unwrap().sections[warned_section_index].cell.unwrap().span;
        grid.placements[CALL].cell.row = 2;
        grid.diagnostics.push(Diagnostic::warning(span, "it is moved down"));
    }
    fn move_call_below_prep(grid: &mut grid::Grid, row_offset: i32) {
        let mut corner = grid.placements[PREP].corners[Bound::Max];
        corner.y += row_offset;
        grid.placements[CALL].corners = [corner; 2];
    }
    [
        define_fault(
            "grid-conflict",
            |grid| move_call_below_prep(grid, 0),
            |grid| move_call_below_prep(grid, 1),
        ),
        define_fault(
            "authored-choice-lost",
            |grid| move_call_with_warning(grid, 0),
            |grid| move_call_with_warning(grid, 1),
        ),
        define_fault("authored-choice-lost", |grid| grid.placements[CALL].cell.row = 2, |_| ()),
        define_fault(
            "authored-choice-lost",
            |grid| grid.placements[PREP].flow = FlowDirection::Down,
            |grid| grid.placements[CALL].flow = FlowDirection::Down,
        ),
    ]
}

fn list_routing_faults() -> [Planted<global_routing::GlobalRouting>; 3] {
    fn move_port_to_top(routing: &mut global_routing::GlobalRouting, end: End) {
        let port = routing.routes[FIRST_ROUTE].ports[end];
        routing.ports[port].side = Side::Top;
    }
    [
        define_fault(
            "leg-unrouted",
            |routing| routing.routes[FIRST_ROUTE].sub_edges.clear(),
            |routing| routing.routes[FIRST_ROUTE].sub_edges.reverse(),
        ),
        define_fault(
            "leg-unrouted",
            |routing| routing.routes[FIRST_ROUTE].segments[0].end.x += 2,
            |_| (),
        ),
        define_fault(
            "side-hint-lost",
            |routing| move_port_to_top(routing, End::Source),
            |routing| move_port_to_top(routing, End::Target),
        ),
    ]
}

fn list_trunk_faults() -> [Planted<trunks::TrunkRouting>; 1] {
    const FIRST: ChannelItemId = ChannelItemId(0);
    const SECOND: ChannelItemId = ChannelItemId(1);
    [define_fault(
        "channel-deadlock",
        |routing| routing.vertical_constraints = vec![(FIRST, SECOND), (SECOND, FIRST)],
        |routing| routing.vertical_constraints = vec![(FIRST, SECOND), (FIRST, SECOND)],
    )]
}

fn list_layered_graph_faults() -> [Planted<layered_graph::LayeredGraph>; 2] {
    fn shift_layers(layered: &mut layered_graph::LayeredGraph, node_count: usize) {
        for location in
            layered.nodes.iter_mut().take(node_count).filter_map(|node| node.location.as_mut())
        {
            location.layer += 5;
        }
    }
    [
        define_fault(
            "link-skips-layer",
            |layered| shift_layers(layered, 1),
            |layered| shift_layers(layered, usize::MAX),
        ),
        define_fault(
            "phantom-edge",
            |layered| layered.edges[BundleEdgeId(0)].lane_edges.clear(),
            |layered| layered.edges[BundleEdgeId(0)].lane_edges.reverse(),
        ),
    ]
}

fn list_order_faults() -> [Planted<crossing_minimisation::NodeOrder>; 1] {
    [define_fault(
        "node-lost",
        |order| order.index_in_layer[NodeId(0)] += 1,
        |order| order.layers[PREP].push(Vec::new()),
    )]
}

fn list_alignment_faults() -> [Planted<block_alignment::BlockAlignment>; 1] {
    [define_fault(
        "tracks-cross",
        |alignment| alignment.is_straight.fill(true),
        |alignment| alignment.is_straight.fill(false),
    )]
}

fn list_slot_faults() -> [Planted<line_ordering::LineOrdering>; 1] {
    [define_fault(
        "slot-shared",
        |ordering| ordering.slots.fill(0),
        |ordering| ordering.slots = ordering.slots.iter().map(|slot| 2 * slot).collect(),
    )]
}

fn list_track_faults() -> [Planted<track_assignment::TrackAssignment>; 1] {
    [define_fault(
        "stubs-collide",
        |tracks| tracks.ranks.fill(0),
        |tracks| tracks.ranks = tracks.ranks.iter().map(|rank| rank + 1).collect(),
    )]
}

fn list_label_faults() -> [Planted<labels::Labels>; 1] {
    fn truncate_boxes(labels: &mut labels::Labels, box_count: usize) {
        for geometry in &mut labels.geometries {
            geometry.boxes.truncate(box_count);
        }
    }
    [define_fault(
        "label-lost",
        |labels| truncate_boxes(labels, 0),
        |labels| truncate_boxes(labels, 1),
    )]
}

fn list_coordinate_faults() -> [Planted<coordinate_assignment::LocalCoordinates>; 1] {
    [define_fault(
        "plate-too-small",
        |local| local.clusters[PREP].bounds.x0 = local.node_centers[NodeId(0)].x + 0.1,
        |local| local.clusters[PREP].bounds.x0 = local.node_centers[NodeId(0)].x,
    )]
}

fn list_compaction_faults() -> [Planted<compaction::GlobalCoordinates>; 1] {
    [define_fault(
        "port-off-wall",
        |global| global.boxes[PREP].y1 = global.boxes[PREP].y0,
        |global| global.boxes[PREP].y1 += 100.0,
    )]
}

fn list_geometry_faults() -> [Planted<GraphGeometry>; 1] {
    fn translate_routes(geometry: &mut GraphGeometry, offset: f64) {
        for waypoint in geometry.edges.iter_mut().flat_map(|edge| &mut edge.route.0) {
            waypoint.position += Vec2::new(offset, offset);
        }
    }
    [define_fault(
        "port-moved",
        |geometry| translate_routes(geometry, 0.11),
        |geometry| translate_routes(geometry, 0.09),
    )]
}
