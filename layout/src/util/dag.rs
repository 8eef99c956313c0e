//! Topological sorting (Kahn) and longest-path ranking of directed graphs given as arc lists.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::index::{Id, TiVec, fill_table_for, group_by_id};

/// Returns the nodes in topological order, with ties broken by the lowest id. The back arcs of a
/// depth-first search from the lowest id are ignored, so the graph may have cycles.
pub fn sort_topologically<I: Id>(node_count: usize, arcs: &[(I, I)]) -> Vec<I> {
    let successors = group_by_id(node_count, arcs.iter().copied());
    let postorder = compute_postorder_indices(&successors);
    let is_forward = |source: I, target: I| postorder[target] < postorder[source];
    let mut in_degrees = fill_table_for(&successors, 0_usize);
    for &(_, target) in arcs.iter().filter(|&&(source, target)| is_forward(source, target)) {
        in_degrees[target] += 1;
    }
    let mut ready: BinaryHeap<_> =
        successors.keys().filter(|&node| in_degrees[node] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(node_count);
    while let Some(Reverse(node)) = ready.pop() {
        order.push(node);
        for &target in successors[node].iter().filter(|&&target| is_forward(node, target)) {
            in_degrees[target] -= 1;
            if in_degrees[target] == 0 {
                ready.push(Reverse(target));
            }
        }
    }
    order
}

/// Returns each node's index in the order of [`sort_topologically`].
pub fn compute_topological_indices<I: Id>(node_count: usize, arcs: &[(I, I)]) -> TiVec<I, usize> {
    let mut indices = vec![0; node_count];
    for (index, node) in sort_topologically(node_count, arcs).into_iter().enumerate() {
        indices[node.into()] = index;
    }
    indices.into()
}

fn compute_postorder_indices<I: Id>(successors: &TiVec<I, Vec<I>>) -> TiVec<I, usize> {
    let mut visited = fill_table_for(successors, false);
    let (mut postorder, mut finished_count) = (fill_table_for(successors, 0), 0);
    let mut stack = Vec::new();
    for root in successors.keys() {
        if !std::mem::replace(&mut visited[root], true) {
            stack.push((root, successors[root].iter()));
        }
        while let Some((node, remaining)) = stack.last_mut() {
            if let Some(&next) = remaining.find(|&&next| !visited[next]) {
                visited[next] = true;
                stack.push((next, successors[next].iter()));
            } else {
                postorder[*node] = finished_count;
                finished_count += 1;
                stack.pop();
            }
        }
    }
    postorder
}

/// Ranks the nodes of an acyclic graph so that each arc increases the rank. A node has its minimum
/// rank unless a higher one shortens its arcs. `external_in_degrees` counts, for each node, the
/// incoming arcs that are not in `arcs`.
pub fn assign_ranks<I: Id>(
    arcs: &[(I, I)],
    external_in_degrees: TiVec<I, usize>,
) -> TiVec<I, usize> {
    let mut in_degrees = external_in_degrees;
    let successors = group_by_id(in_degrees.len(), arcs.iter().copied());
    let order = sort_topologically(in_degrees.len(), arcs);
    let mut ranks = fill_table_for(&in_degrees, 0);
    // A node is movable if its ancestors form an in-tree with no external arc.
    let mut is_movable: TiVec<I, bool> = in_degrees.iter().map(|&degree| degree == 0).collect();
    for &node in &order {
        let has_one_successor =
            successors[node].iter().all(|&target| target == successors[node][0]);
        for &target in &successors[node] {
            ranks[target] = ranks[target].max(ranks[node] + 1);
            in_degrees[target] += 1;
            is_movable[target] = is_movable[target] && is_movable[node] && has_one_successor;
        }
    }
    for &node in order.iter().rev() {
        if let Some(next_rank) = successors[node].iter().map(|&target| ranks[target]).min()
            && (is_movable[node] || successors[node].len() > in_degrees[node])
        {
            ranks[node] = next_rank - 1;
        }
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_broken_at_its_lowest_node() {
        assert_eq!(sort_topologically::<usize>(4, &[(1, 2), (2, 0), (0, 1), (3, 2)]), [0, 1, 3, 2]);
    }

    #[test]
    fn a_chain_without_external_arcs_is_ranked_next_to_its_successor() {
        let arcs: [(usize, usize); 5] = [(0, 1), (1, 2), (2, 3), (4, 5), (5, 3)];
        assert_eq!(assign_ranks(&arcs, vec![0; 6].into()).raw, [0, 1, 2, 3, 1, 2]);
        assert_eq!(assign_ranks(&arcs, vec![0, 0, 0, 0, 1, 0].into()).raw, [0, 1, 2, 3, 0, 1]);
    }
}
