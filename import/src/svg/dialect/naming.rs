//! Names the nodes and groups that have no id after their text.

use std::collections::HashMap;

use railcheck_diagram::{ElementRef, Geometry, GroupId, Model, NodeId, Role, SceneItem};

/// The length at which a name is truncated.
const MAX_NAME_CHARACTERS: usize = 40;

/// Uses the first line of each element's text, preferring words to a number, an emoji or a
/// stereotype. A repeated name gets the suffix `#2`, `#3` and so on.
pub(crate) fn name_elements(model: &mut Model, items: &[SceneItem]) {
    let node_ids = model
        .nodes
        .iter_mut()
        .zip(0..)
        .map(|(node, index)| (ElementRef::Node(NodeId(index)), &mut node.id));
    let group_ids = model
        .groups
        .iter_mut()
        .zip(0..)
        .map(|(group, index)| (ElementRef::Group(GroupId(index)), &mut group.id));
    let (unnamed, named): (Vec<_>, Vec<_>) =
        node_ids.chain(group_ids).partition(|(_, id)| id.is_empty());
    if unnamed.is_empty() {
        return;
    }
    let mut best_lines = HashMap::new();
    for item in items {
        if let (Some(owner), Geometry::Text(run)) = (item.owner, &item.geometry) {
            let text = run.text.trim();
            let is_word = text.contains(char::is_alphabetic) && !text.starts_with(['«', '<']);
            let candidate =
                ((!is_word, !matches!(item.role, Role::InnerLabel | Role::Header)), text);
            let best = best_lines.entry(owner).or_insert(candidate);
            if candidate.0 < best.0 {
                *best = candidate;
            }
        }
    }
    let mut counts: HashMap<String, usize> =
        named.into_iter().map(|(_, id)| (id.clone(), 1)).collect();
    for (element, id) in unnamed {
        let line = best_lines.get(&element).map(|&(_, text)| text).filter(|text| !text.is_empty());
        let name: String = line.unwrap_or("unlabelled").chars().take(MAX_NAME_CHARACTERS).collect();
        *id = make_unique(name, &mut counts);
    }
}

/// Appends the number of uses of `name` to it, from the second use on.
pub(crate) fn make_unique(name: String, counts: &mut HashMap<String, usize>) -> String {
    match *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => name,
        count => format!("{name}#{count}"),
    }
}
