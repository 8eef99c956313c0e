//! The edges that are on a cycle, by Kosaraju's algorithm for strongly connected components.

use itertools::Itertools;
use railcheck_diagram::{Edge, GroupId, Model, Vertex};

/// Returns, for each edge, whether it is on a cycle of nodes, or on a cycle that arises when each
/// group is contracted to a node. An edge with an unknown end counts as on a cycle.
pub(crate) fn find_cyclic_edges(model: &Model) -> Vec<bool> {
    let to_index = |vertex| match vertex {
        Vertex::Node(node) => node.0,
        Vertex::Group(group) => model.nodes.len() + group.0,
    };
    let find_cyclic = |get_ends: &dyn Fn(&Edge) -> Option<[Vertex; 2]>| {
        let arcs = model.edges.iter().map(|edge| Some(get_ends(edge)?.map(to_index))).collect_vec();
        let components = find_components(model.nodes.len() + model.groups.len(), &arcs);
        let is_cyclic = |[source, target]: [usize; 2]| components[source] == components[target];
        arcs.into_iter().map(|arc| arc.is_none_or(is_cyclic)).collect_vec()
    };
    let get_ends = |edge: &Edge| Some([edge.vertices()[0]?, edge.vertices()[1]?]);
    let contracted = find_cyclic(&|edge| Some(lift_to_siblings(model, get_ends(edge)?)));
    find_cyclic(&get_ends).into_iter().zip(contracted).map(|(a, b)| a || b).collect()
}

/// Returns the innermost group that encloses both `ends`.
pub(crate) fn find_common_group(model: &Model, [source, target]: [Vertex; 2]) -> Option<GroupId> {
    let target_groups = model.iter_enclosing_groups(target).collect_vec();
    model.iter_enclosing_groups(source).find(|group| target_groups.contains(group))
}

/// Replaces each of `ends` by its outermost group that does not enclose the other.
fn lift_to_siblings(model: &Model, ends: [Vertex; 2]) -> [Vertex; 2] {
    let common = find_common_group(model, ends);
    if common.is_some_and(|group| ends.contains(&Vertex::Group(group))) {
        // An edge between a group and its own member has no direction among siblings.
        return [ends[0]; 2];
    }
    ends.map(|end| {
        let groups = model.iter_enclosing_groups(end).take_while(|&group| Some(group) != common);
        groups.last().map_or(end, Vertex::Group)
    })
}

/// Returns a representative of the strongly connected component of each vertex.
fn find_components(vertex_count: usize, arcs: &[Option<[usize; 2]>]) -> Vec<Option<usize>> {
    let (mut successors, mut predecessors) =
        (vec![Vec::new(); vertex_count], vec![Vec::new(); vertex_count]);
    for &[source, target] in arcs.iter().flatten() {
        successors[source].push(target);
        predecessors[target].push(source);
    }
    let (mut postorder, mut is_visited) = (Vec::new(), vec![false; vertex_count]);
    let mut stack = (0..vertex_count).map(|vertex| (vertex, false)).collect_vec();
    while let Some((vertex, is_finished)) = stack.pop() {
        if is_finished {
            postorder.push(vertex);
        } else if !std::mem::replace(&mut is_visited[vertex], true) {
            stack.push((vertex, true));
            stack.extend(successors[vertex].iter().map(|&successor| (successor, false)));
        }
    }
    let mut components = vec![None; vertex_count];
    for root in postorder.into_iter().rev() {
        let mut stack = vec![root];
        while let Some(vertex) = stack.pop() {
            if components[vertex].is_none() {
                components[vertex] = Some(root);
                stack.extend(&predecessors[vertex]);
            }
        }
    }
    components
}
