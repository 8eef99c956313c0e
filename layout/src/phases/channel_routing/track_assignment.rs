//! Phase `ribbons`: orders the trunks of each channel, by a greedy heuristic for the weighted
//! feedback arc set of their pairwise crossing preferences (after Sander, 2004).
//!
//! Input: the trunks, the layered graph and its port order. Output: a [`TrackAssignment`].

use std::collections::BTreeSet;

use itertools::Itertools;
use kurbo::Axis;
use railcheck_oracle::{Class, Guard, Phase};

use super::trunks::{ChannelItem, TrunkRouting};
use crate::phases::crossing_minimisation::{NodeOrder, PortPosition};
use crate::phases::global_routing::GlobalRouting;
use crate::phases::ids::{ChannelItemId, TrunkId};
use crate::phases::layered_graph::{BundleEdge, LayeredGraph, NodeKind};
use crate::util::direction::Direction;
use crate::util::guard::fail_on_first;
use crate::util::index::{TiVec, fill_table, group_by_id};
use crate::util::numeric::usize_to_i32;
use crate::util::pair::End;

/// The order on each axis depends on the other's where trunks meet, so the first is solved twice.
const AXIS_SEQUENCE: [Axis; 3] = [Axis::Horizontal, Axis::Vertical, Axis::Horizontal];

pub struct TrackAssignment {
    /// Only the ranks of items in the same channel are comparable.
    pub ranks: TiVec<ChannelItemId, i32>,
}

type Input<'a> = (&'a GlobalRouting, &'a TrunkRouting, &'a LayeredGraph, &'a NodeOrder);

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, TrackAssignment> {
    Phase {
        name: "ribbons",
        body: assign_tracks,
        guards: &[Guard {
            id: "stubs-collide",
            class: Class::AlwaysOn,
            reason: "The track order satisfies every vertical constraint, so stubs from facing sides do not overlap.",
            check: |&(_, trunk_routing, ..), tracks| stubs_collide(trunk_routing, tracks),
        }],
    }
}

/// Where a branch joins a trunk.
#[derive(Clone, Copy)]
struct Terminal {
    /// The grid coordinate along the trunk.
    coordinate: i32,
    /// The order among the terminals at `coordinate`, if it is already known.
    order: Option<TerminalOrder>,
    /// Whether the branch is on the side of the greater coordinate across the channel.
    is_on_max_side: bool,
    lane_count: i64,
}

/// Stubs have odd coordinates and trunks even ones, so the two variants are never compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TerminalOrder {
    Stub(PortPosition),
    Trunk { rank: i32 },
}

/// The cost of violating order constraints. Any hard constraint outweighs all crossings.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Penalty {
    hard_constraint_count: i32,
    crossing_count: i64,
}

/// `penalty` is incurred unless `first` precedes `second`.
struct OrderConstraint {
    first: ChannelItemId,
    second: ChannelItemId,
    penalty: Penalty,
}

fn assign_tracks(input: &Input) -> TrackAssignment {
    let &(routing, trunk_routing, ..) = input;
    let item_count = trunk_routing.count_channel_items(routing);
    let get_track_axis = |item| match trunk_routing.get_item(item) {
        ChannelItem::Trunk(trunk) => trunk_routing.trunks[trunk].direction.cross_axis(),
        ChannelItem::JogRegion(span) => routing.free_spans[span].axis,
    };
    let mut ranks = fill_table(item_count, None);
    for axis in AXIS_SEQUENCE {
        let terminals = (trunk_routing.trunks.iter_enumerated())
            .filter(|(_, trunk)| trunk.direction.cross_axis() == axis)
            .map(|(trunk, _)| (trunk, list_terminals(input, trunk, &ranks)));
        let mut constraints = compute_order_preferences(trunk_routing, terminals);
        constraints.extend(trunk_routing.vertical_constraints.iter().map(|&(first, second)| {
            OrderConstraint {
                first,
                second,
                penalty: Penalty { hard_constraint_count: 1, crossing_count: 0 },
            }
        }));
        let order = sort_by_greedy_feedback_arc_set(item_count, &constraints);
        for (rank, item) in
            order.into_iter().enumerate().filter(|&(_, item)| get_track_axis(item) == axis)
        {
            ranks[item] = Some(usize_to_i32(rank));
        }
    }
    TrackAssignment { ranks: ranks.into_iter().map(Option::unwrap_or_default).collect() }
}

/// Returns the terminals of `trunk`, sorted along it.
fn list_terminals(
    &(routing, trunk_routing, layered, order): &Input,
    trunk: TrunkId,
    ranks: &TiVec<ChannelItemId, Option<i32>>,
) -> Vec<Terminal> {
    let node = layered.trunk_nodes[trunk];
    let create_terminal = |(end, edge): (End, &BundleEdge)| {
        let branch = trunk_routing.get_segment(edge.route_step?, end);
        let order = match layered.nodes[edge.nodes[end]].kind {
            NodeKind::Port(port) | NodeKind::CrossAxisPort(port) => Some(TerminalOrder::Stub(
                order.port_positions[port] * routing.ports[port].side.right_sign(),
            )),
            NodeKind::Trunk(other) => ranks[trunk_routing.get_item_id(ChannelItem::Trunk(other))]
                .map(|rank| TerminalOrder::Trunk { rank }),
            _ => None,
        };
        Some(Terminal {
            coordinate: branch.start[layered.nodes[node].direction.axis()],
            order,
            is_on_max_side: branch.get_direction_towards(end).sign() > 0,
            lane_count: usize_to_i32(edge.lane_edges.len()).into(),
        })
    };
    let terminals = layered.iter_incident_edges(node).filter_map(create_terminal);
    terminals.sorted_by_key(|terminal| (terminal.coordinate, terminal.order)).collect()
}

/// Returns, for each pair of overlapping trunks of a channel, the order with fewer crossings.
fn compute_order_preferences(
    trunk_routing: &TrunkRouting,
    trunk_terminals: impl Iterator<Item = (TrunkId, Vec<Terminal>)>,
) -> Vec<OrderConstraint> {
    let get_start = |(trunk, terminals): &(TrunkId, Vec<Terminal>)| {
        (trunk_routing.trunks[*trunk].channel, terminals[0].coordinate)
    };
    let sorted = trunk_terminals.sorted_by_key(get_start).collect_vec();
    let mut preferences = Vec::new();
    for (index, (trunk, terminals)) in sorted.iter().enumerate() {
        let end = (trunk_routing.trunks[*trunk].channel, terminals[terminals.len() - 1].coordinate);
        for (other, other_terminals) in
            sorted[index + 1..].iter().take_while(|other| get_start(other) <= end)
        {
            let gain = compute_crossing_difference(other_terminals, terminals)
                - compute_crossing_difference(terminals, other_terminals);
            let pair = if gain >= 0 { [*trunk, *other] } else { [*other, *trunk] };
            let [first, second] =
                pair.map(|trunk| trunk_routing.get_item_id(ChannelItem::Trunk(trunk)));
            let penalty = Penalty { hard_constraint_count: 0, crossing_count: gain.abs() };
            preferences.push(OrderConstraint { first, second, penalty });
        }
    }
    preferences
}

/// Returns the crossings between the branches at `terminals` and the trunk of `other_terminals` if
/// the former's trunk has the lower coordinate, minus those if it has the greater.
fn compute_crossing_difference(terminals: &[Terminal], other_terminals: &[Terminal]) -> i64 {
    let precedes = |a: &Terminal, b: &Terminal| {
        let is_comparable = a.is_on_max_side == b.is_on_max_side || a.coordinate % 2 == 0;
        a.coordinate < b.coordinate
            || (a.coordinate == b.coordinate
                && is_comparable
                && a.order.is_some()
                && a.order < b.order)
    };
    let (first, last) = (&other_terminals[0], &other_terminals[other_terminals.len() - 1]);
    let signed_lane_counts = (terminals.iter())
        .filter(|terminal| precedes(first, terminal) && precedes(terminal, last))
        .map(
            |terminal| {
                if terminal.is_on_max_side { terminal.lane_count } else { -terminal.lane_count }
            },
        );
    signed_lane_counts.sum::<i64>() * first.lane_count.max(last.lane_count)
}

/// Orders `item_count` items. Each step picks the item with the lowest total penalty of
/// constraints from the items that remain.
fn sort_by_greedy_feedback_arc_set(
    item_count: usize,
    constraints: &[OrderConstraint],
) -> Vec<ChannelItemId> {
    let mut penalties: TiVec<ChannelItemId, Penalty> = fill_table(item_count, Penalty::default());
    for &OrderConstraint { second, penalty, .. } in constraints {
        penalties[second].hard_constraint_count += penalty.hard_constraint_count;
        penalties[second].crossing_count += penalty.crossing_count;
    }
    let outgoing = group_by_id(
        item_count,
        constraints.iter().map(|constraint| (constraint.first, constraint)),
    );
    let mut remaining: BTreeSet<_> = penalties.iter().copied().zip(penalties.keys()).collect();
    let mut order = Vec::new();
    while let Some((_, item)) = remaining.pop_first() {
        order.push(item);
        for &&OrderConstraint { second, penalty, .. } in &outgoing[item] {
            if remaining.remove(&(penalties[second], second)) {
                penalties[second].hard_constraint_count -= penalty.hard_constraint_count;
                penalties[second].crossing_count -= penalty.crossing_count;
                remaining.insert((penalties[second], second));
            }
        }
    }
    order
}

fn stubs_collide(trunk_routing: &TrunkRouting, tracks: &TrackAssignment) -> Result<(), String> {
    let violated = (trunk_routing.vertical_constraints.iter())
        .filter(|&&(first, second)| tracks.ranks[first] >= tracks.ranks[second]);
    fail_on_first(
        violated
            .map(|(first, second)| format!("channel item {first} does not precede item {second}")),
    )
}
