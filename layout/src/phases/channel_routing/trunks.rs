//! Phase `trunks`: merges shared route segments into trunks, builds the vertical constraint graph,
//! and breaks its cycles with doglegs (Deutsch, 1976).
//!
//! Input: the [`GlobalRouting`]. Output: a [`TrunkRouting`] whose constraints are acyclic.

use std::cmp::Reverse;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use railcheck_diagram::Side;
use railcheck_oracle::{Class, Guard, Phase};

use crate::phases::global_routing::{GlobalRouting, GridSegment};
use crate::phases::ids::{ChannelItemId, FreeSpanId, RouteId, TrunkId};
use crate::util::dag;
use crate::util::direction::Direction;
use crate::util::guard::fail_on_first;
use crate::util::index::{Interner, TiVec, define_ids, fill_table};
use crate::util::pair::End;

define_ids! {
    /// A node of the segment tries. The roots have the indices of the ports.
    TrieNodeId
}

#[derive(Default)]
pub struct TrunkRouting {
    pub trunks: TiVec<TrunkId, Trunk>,
    /// Each route's segments, including any dogleg.
    pub segments: TiVec<RouteId, Vec<GridSegment>>,
    /// For each route, the trunk of each segment between its two stubs.
    pub route_trunks: TiVec<RouteId, Vec<TrunkId>>,
    /// Pairs whose first item must have the lower coordinate across their channel.
    pub vertical_constraints: Vec<(ChannelItemId, ChannelItemId)>,
}

/// A straight bundle that routes with a common exit, or a common entry, share.
pub struct Trunk {
    pub direction: Side,
    /// The grid coordinate of its channel.
    pub channel: i32,
    /// The end at which its routes have a common port.
    pub shared_end: End,
}

/// What occupies a track of a channel.
#[derive(Clone, Copy)]
pub enum ChannelItem {
    Trunk(TrunkId),
    /// Separates the stubs from the two ends of a free span.
    JogRegion(FreeSpanId),
}

/// The bend between the segments `segment_index` and `segment_index + 1` of a route. On a route of
/// one segment, it stands for that segment.
#[derive(Clone, Copy)]
pub struct RouteStep {
    pub route: RouteId,
    pub segment_index: usize,
}

/// What a route does at the end of a segment. The order is from left to right: an early left turn
/// is leftmost and an early right turn rightmost. `distance` increases along the segment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    Left { distance: i32 },
    RouteEnd,
    Right { distance: Reverse<i32> },
}

/// In lexicographic order, sequences sort routes from left to right without crossings.
pub type TurnSequence = Vec<Turn>;

impl TrunkRouting {
    pub fn count_channel_items(&self, routing: &GlobalRouting) -> usize {
        self.trunks.len() + routing.free_spans.len()
    }

    pub fn get_item_id(&self, item: ChannelItem) -> ChannelItemId {
        match item {
            ChannelItem::Trunk(trunk) => ChannelItemId(trunk.0),
            ChannelItem::JogRegion(span) => ChannelItemId(self.trunks.len() + span.0),
        }
    }

    pub fn get_item(&self, id: ChannelItemId) -> ChannelItem {
        match id.0.checked_sub(self.trunks.len()) {
            None => ChannelItem::Trunk(TrunkId(id.0)),
            Some(span) => ChannelItem::JogRegion(FreeSpanId(span)),
        }
    }

    /// Whether `route` is one segment between facing cluster sides.
    pub fn is_direct(&self, route: RouteId) -> bool {
        self.segments[route].len() == 1
    }

    /// Returns the segment before (`Source`) or after (`Target`) a bend.
    pub fn get_segment(&self, step: RouteStep, end: End) -> GridSegment {
        self.segments[step.route][step.segment_index + usize::from(end == End::Target)]
    }

    /// Returns the turns of `route` from the segment at `segment_index` towards `end`.
    pub fn compute_turn_sequence(
        &self,
        route: RouteId,
        segment_index: usize,
        end: End,
    ) -> TurnSequence {
        let segments = &self.segments[route];
        let remaining = match end {
            End::Target => segments[segment_index..].iter().collect_vec(),
            End::Source => segments[..=segment_index].iter().rev().collect_vec(),
        };
        let turns = remaining.into_iter().tuple_windows().map(|(segment, next)| {
            let direction = segment.get_direction_towards(end);
            let distance = segment.get_endpoint(end)[direction.axis()] * direction.sign();
            if direction.is_right_turn(next.get_direction_towards(end)) {
                Turn::Right { distance: Reverse(distance) }
            } else {
                Turn::Left { distance }
            }
        });
        turns.chain([Turn::RouteEnd]).collect()
    }
}

pub fn define_phase<'a>() -> Phase<'a, &'a GlobalRouting, TrunkRouting> {
    Phase {
        name: "trunks",
        body: |routing| build_acyclic_trunks(routing),
        guards: &[Guard {
            id: "channel-deadlock",
            class: Class::AlwaysOn,
            reason: "The vertical constraint graph of each channel is acyclic, so stubs from facing sides need not overlap.",
            check: |routing, trunk_routing| channel_deadlock(routing, trunk_routing),
        }],
    }
}

/// A Z-shaped route whose trunk is on a cycle of vertical constraints.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct DoglegCandidate {
    cycle_index: usize,
    trunk_direction: Side,
    sub_edge_count: usize,
    route: RouteId,
}

fn build_acyclic_trunks(routing: &GlobalRouting) -> TrunkRouting {
    let mut segments = routing.routes.iter().map(|route| route.segments.clone()).collect();
    // Bound: one retry for each route. Every retry adds a dogleg to a route that had none.
    loop {
        let trunk_routing = merge_segments(routing, segments);
        let dogleg_routes = choose_dogleg_routes(routing, &trunk_routing);
        if dogleg_routes.is_empty() {
            return trunk_routing;
        }
        segments = trunk_routing.segments;
        for route in dogleg_routes {
            let (direction, trunk) = (segments[route][0].direction, segments[route][1]);
            let point = trunk.direction.step_from(trunk.start);
            let dogleg = [
                GridSegment { end: point, ..trunk },
                GridSegment { direction, start: point, end: point },
                GridSegment { start: point, ..trunk },
            ];
            segments[route].splice(1..2, dogleg);
        }
    }
}

/// Routes that exchange rows form a cycle with trunks in both directions. Returns, for each cycle,
/// the routes of the direction that has fewer sub-edges.
fn choose_dogleg_routes(routing: &GlobalRouting, trunk_routing: &TrunkRouting) -> Vec<RouteId> {
    let arcs =
        trunk_routing.vertical_constraints.iter().map(|&(first, second)| (first.0, second.0));
    let components = kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(arcs));
    let mut cycle_indices: TiVec<ChannelItemId, _> =
        fill_table(trunk_routing.count_channel_items(routing), None);
    for (cycle_index, members) in
        components.iter().enumerate().filter(|(_, members)| members.len() > 1)
    {
        for member in members {
            cycle_indices[ChannelItemId(member.index())] = Some(cycle_index);
        }
    }
    let candidates =
        routing.routes.keys().filter_map(|route| match trunk_routing.segments[route][..] {
            [first, middle, last] if first.direction == last.direction => {
                let trunk = ChannelItem::Trunk(trunk_routing.route_trunks[route][0]);
                Some(DoglegCandidate {
                    cycle_index: cycle_indices[trunk_routing.get_item_id(trunk)]?,
                    trunk_direction: middle.direction,
                    sub_edge_count: routing.routes[route].sub_edges.len(),
                    route,
                })
            }
            _ => None,
        });
    let candidates = candidates.sorted().collect_vec();
    let chosen = candidates.chunk_by(|a, b| a.cycle_index == b.cycle_index).filter_map(|cycle| {
        let by_direction = cycle.chunk_by(|a, b| a.trunk_direction == b.trunk_direction);
        by_direction.min_by_key(|group| {
            group.iter().map(|candidate| candidate.sub_edge_count).sum::<usize>()
        })
    });
    chosen.flatten().map(|candidate| candidate.route).collect()
}

/// Inserts each route's inner segments into a trie rooted at its exit and, in reverse, into one
/// rooted at its entry. Each segment joins the trunk of whichever trie node has more routes.
fn merge_segments(
    routing: &GlobalRouting,
    segments: TiVec<RouteId, Vec<GridSegment>>,
) -> TrunkRouting {
    let mut trie_edges = Interner::default();
    let mut route_counts: TiVec<TrieNodeId, usize> = fill_table(routing.ports.len(), 0);
    let mut trie_paths = Vec::new();
    for (route, segments) in routing.routes.iter().zip(&segments) {
        let inner = segments.get(1..segments.len() - 1).unwrap_or_default();
        trie_paths.push(End::BOTH.map(|root| {
            let mut path = vec![TrieNodeId::default(); inner.len()];
            let mut node = TrieNodeId(route.ports[root].0);
            for depth in 0..inner.len() {
                let index = [depth, inner.len() - 1 - depth][root];
                let key = (node, inner[index].get_endpoint(root), inner[index].direction);
                node = trie_edges.intern_with(key, &mut route_counts, || 0);
                route_counts[node] += 1;
                path[index] = node;
            }
            path
        }));
    }
    let mut output = TrunkRouting::default();
    let mut trunk_ids = Interner::default();
    for (segments, paths) in segments.iter().zip(&trie_paths) {
        let inner_count = paths[End::Source].len();
        let trunks = (0..inner_count).map(|index| {
            // Counts decrease away from each root, so all forks of a route precede all its merges.
            let [source_count, target_count] = End::BOTH.map(|end| route_counts[paths[end][index]]);
            let shared_end = End::target_if(target_count > source_count);
            let GridSegment { direction, start, .. } = segments[index + 1];
            // After a route's first bend, a trunk has stubs to one side only, so that a dogleg can
            // break any cycle.
            let is_last = inner_count > 1 && index == shared_end.opposite().index_in(inner_count);
            let stub_direction =
                is_last.then_some(segments[[index + 2, index][shared_end]].direction);
            trunk_ids.intern_with(
                (paths[shared_end][index], stub_direction),
                &mut output.trunks,
                || Trunk { direction, channel: start[direction.cross_axis()], shared_end },
            )
        });
        output.route_trunks.push(trunks.collect());
    }
    output.segments = segments;
    output.vertical_constraints = list_vertical_constraints(routing, &output);
    output
}

fn list_vertical_constraints(
    routing: &GlobalRouting,
    trunk_routing: &TrunkRouting,
) -> Vec<(ChannelItemId, ChannelItemId)> {
    let mut constraints = Vec::new();
    let mut add_constraint = |first: TrunkId, second: ChannelItem, direction: Side| {
        let [first, second] =
            [ChannelItem::Trunk(first), second].map(|item| trunk_routing.get_item_id(item));
        constraints.push(if direction.sign() > 0 { (first, second) } else { (second, first) });
    };
    for (id, route) in routing.routes.iter_enumerated() {
        let trunks = &trunk_routing.route_trunks[id];
        for (port, trunk) in route.ports.into_iter().zip([trunks.first(), trunks.last()]) {
            let port = &routing.ports[port];
            let jog_channel = routing.free_spans[port.free_span].jog_point[port.side.axis()];
            if let Some(&trunk) =
                trunk.filter(|&&trunk| trunk_routing.trunks[trunk].channel == jog_channel)
            {
                add_constraint(trunk, ChannelItem::JogRegion(port.free_span), port.side);
            }
        }
        let segments = trunk_routing.segments[id].iter().enumerate();
        for (index, dogleg) in segments.filter(|(_, segment)| segment.start == segment.end) {
            add_constraint(trunks[index - 2], ChannelItem::Trunk(trunks[index]), dogleg.direction);
        }
    }
    constraints.into_iter().sorted().dedup().collect()
}

fn channel_deadlock(routing: &GlobalRouting, trunk_routing: &TrunkRouting) -> Result<(), String> {
    let constraints = &trunk_routing.vertical_constraints;
    let indices =
        dag::compute_topological_indices(trunk_routing.count_channel_items(routing), constraints);
    let back_arcs =
        constraints.iter().filter(|&&(first, second)| indices[second] <= indices[first]);
    fail_on_first(back_arcs.map(|(first, second)| {
        format!("channel items {first} and {second} are on a cycle of vertical constraints")
    }))
}
