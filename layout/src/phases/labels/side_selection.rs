//! Chooses the side of each label of a block by dynamic programming (Viterbi), minimising an
//! estimate of the space that the labels add, in px.

use itertools::Itertools;
use kurbo::Rect;
use railcheck_diagram::FlowDirection;

use super::geometry::LabelGeometry;
use super::input::Input;
use crate::phases::ids::{BundleEdgeId, NodeId};
use crate::phases::preprocess::VertexKind;
use crate::util::direction::get_flow_transform;
use crate::util::index::TiVec;
use crate::util::numeric::usize_to_f64;
use crate::util::pair::{Bound, LayerSide};

/// Cost of a label on the opposite side to the previous one of its block.
const SIDE_CHANGE_COST_PX: f64 = 7.0;
/// Cost of the side that is not the default: below for horizontal labels.
const NON_DEFAULT_SIDE_COST_PX: f64 = 1.0;
/// The same for rotated labels, whose default is below.
const ROTATED_NON_DEFAULT_SIDE_COST_PX: f64 = 21.0;
/// Cost of a label between its node and another node of the layer.
const INNER_SIDE_COST_PX: f64 = 9.0;
/// The label height that fits between two blocks at their default distance.
const FREE_HEIGHT_PX: f64 = 22.0;
/// How far a label extends from its node along the flow before it displaces a diagonal.
const FREE_OVERHANG_PX: f64 = 8.0;
/// The minimum distance between consecutive labels on one side.
const LABEL_GAP_PX: f64 = 15.0;
/// The effective half width of a rotated label, since consecutive ones are parallel.
const ROTATED_HALF_WIDTH_PX: f64 = 10.0;

/// A label on one side of its vertex, attached to the vertex's outermost node on that side.
pub struct LabelCandidate {
    pub node: NodeId,
    pub geometry: LabelGeometry,
}

/// A vertex's candidate for each cross-axis [`Bound`].
pub type LabelCandidates = [LabelCandidate; 2];

/// Returns the side for each label of `block`, which is sorted by layer. `has_label` says which
/// sides of each node have a label already.
pub fn choose_sides(
    input: &Input,
    block: &[&LabelCandidates],
    has_label: &TiVec<NodeId, [bool; 2]>,
) -> Vec<Bound> {
    let mut costs = [0.0; 2];
    let mut back_pointers = Vec::new();
    for (index, candidates) in block.iter().enumerate() {
        let transitions = Bound::BOTH.map(|side| {
            let overlap = (index.checked_sub(1)).map_or(0.0, |previous| {
                compute_overlap_cost(input, &block[previous][side], &candidates[side])
            });
            let (same_side_cost, change_cost) =
                (costs[side] + overlap, costs[side.opposite()] + SIDE_CHANGE_COST_PX);
            let (cost, previous_side) = if same_side_cost <= change_cost {
                (same_side_cost, side)
            } else {
                (change_cost, side.opposite())
            };
            (cost + compute_side_cost(input, &candidates[side], side, has_label), previous_side)
        });
        costs = transitions.map(|(cost, _)| cost);
        back_pointers.push(transitions.map(|(_, previous_side)| previous_side));
    }
    let last_side = Bound::max_if(costs[Bound::Max] < costs[Bound::Min]);
    let mut sides = (back_pointers.iter().rev())
        .scan(last_side, |side, pointers| Some(std::mem::replace(side, pointers[*side])))
        .collect_vec();
    sides.reverse();
    sides
}

/// Returns the effective bounding box of `candidate` in the frame of its node's direction.
fn compute_flow_bounds(input: &Input, LabelCandidate { node, geometry }: &LabelCandidate) -> Rect {
    let flow = FlowDirection::from_end_side(input.layered.nodes[*node].direction);
    let bounds = get_flow_transform(flow).inverse().transform_rect_bbox(geometry.compute_bounds());
    if geometry.is_rotated() {
        Rect { x0: -ROTATED_HALF_WIDTH_PX, x1: ROTATED_HALF_WIDTH_PX, ..bounds }
    } else {
        bounds
    }
}

/// Returns the length that two consecutive labels on the same side add to their block.
fn compute_overlap_cost(input: &Input, first: &LabelCandidate, second: &LabelCandidate) -> f64 {
    let layered = input.layered;
    let pitch = input.get_column_pitch(layered.nodes[first.node].direction.axis());
    let distance =
        pitch * usize_to_f64(layered.get_layer(second.node) - layered.get_layer(first.node));
    (compute_flow_bounds(input, first).x1 - compute_flow_bounds(input, second).x0 + LABEL_GAP_PX
        - distance)
        .max(0.0)
}

/// Returns how far `candidate` displaces the diagonals and the adjacent block on `side`.
/// The cost is infinite if an edit fixes the label to the other side.
fn compute_side_cost(
    input: &Input,
    candidate: &LabelCandidate,
    side: Bound,
    has_label: &TiVec<NodeId, [bool; 2]>,
) -> f64 {
    let (&Input { layered, order, .. }, node) = (input, candidate.node);
    if let Some(vertex) = layered.get_vertex(node)
        && let VertexKind::Station(station) = input.graph.vertices[vertex].kind
        && let Some(&is_above) = input.map.edits.value.is_label_above.get(&station)
    {
        return if side == Bound::max_if(is_above) { f64::INFINITY } else { 0.0 };
    }
    let bounds = compute_flow_bounds(input, candidate);
    let mut cost = 0.0;
    for (layer_side, overhang) in LayerSide::BOTH.into_iter().zip([-bounds.x0, bounds.x1]) {
        let mut neighbours = layered.iter_neighbours(node, layer_side);
        if neighbours
            .any(|neighbour| find_diagonal_side(input, node, neighbour, layer_side) == Some(side))
        {
            cost += (overhang - FREE_OVERHANG_PX).max(0.0);
        }
    }
    let layer = &order.layers[layered.get_cluster(node)][layered.get_layer(node)];
    let index = order.index_in_layer[node];
    if let Some(&adjacent) = layer.get([index.wrapping_sub(1), index + 1][side]) {
        let free_height = if has_label[adjacent][side.opposite()] { 0.0 } else { FREE_HEIGHT_PX };
        cost += INNER_SIDE_COST_PX + (bounds.height() - free_height).max(0.0);
    }
    cost + match (side, candidate.geometry.is_rotated()) {
        (Bound::Max, false) => NON_DEFAULT_SIDE_COST_PX,
        (Bound::Min, true) => ROTATED_NON_DEFAULT_SIDE_COST_PX,
        _ => 0.0,
    }
}

/// Returns the side of the block of `node` to which `edge` leaves, or `None` if it is straight.
fn find_diagonal_side(
    &Input { layered, order, alignment, .. }: &Input,
    node: NodeId,
    (edge, neighbour): (BundleEdgeId, NodeId),
    layer_side: LayerSide,
) -> Option<Bound> {
    let indices = &order.index_in_layer;
    let find_aligned = |node, side| {
        layered.iter_neighbours(node, side).find(|&(edge, _)| alignment.is_straight[edge])
    };
    let is_greater =
        match (find_aligned(node, layer_side), find_aligned(neighbour, layer_side.opposite())) {
            (Some((_, aligned)), _) => indices[neighbour] > indices[aligned],
            (_, Some((_, aligned))) => indices[aligned] > indices[node],
            _ => indices[neighbour] > indices[node],
        };
    (!alignment.is_straight[edge]).then_some(Bound::max_if(is_greater))
}
