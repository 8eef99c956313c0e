//! Lists the edits to the connections between nodes.

use itertools::Itertools;
use railcheck_oracle::diagram::Role;
use railcheck_oracle::diagram::geometry::compute_rect_distance;

use super::edit::{Edit, EditKind, UNMATCHED_KINDS};
use super::matcher::GraphMatching;
use super::view::GraphView;
use crate::diff::matching::{BASE, HEAD};
use crate::diff::sentence::Sentence;
use crate::diff::style::list_style_changes;

pub(super) fn list_connection_edits(matching: &GraphMatching) -> Vec<Edit> {
    // The manifest of a map from nf-metro lists no edges.
    let lacks_edges = |view: &GraphView| {
        view.is_metro()
            && view.edges.is_empty()
            && view.lines.iter().any(|line| line.bounds.is_some())
    };
    if matching.views.iter().any(lacks_edges) {
        return list_stop_edits(matching);
    }
    let mut edits = Vec::new();
    for side in [HEAD, BASE] {
        let (view, (kind, verb)) = (&matching.views[side], UNMATCHED_KINDS[side]);
        for edges in group_parallel_edges(view, matching.edges.iter_unmatched(side)) {
            let suffix = match view.edges[edges[0]].label.as_str() {
                "" => Sentence::from_words(""),
                label => Sentence::new(", labelled {}", [label]),
            };
            edits.push(build_edit(view, &edges, kind, verb, &suffix));
        }
    }
    let head = &matching.views[HEAD];
    let mut reversed_edges = Vec::new();
    for indices @ [_, new_index] in matching.edges.iter_pairs() {
        let [old, new] = [BASE, HEAD].map(|side| &matching.views[side].edges[indices[side]]);
        let mut style_changes = list_style_changes([&old.items, &new.items]);
        match compare_directions(matching, indices) {
            Some(DirectionChange::Reversed) => reversed_edges.push(new_index),
            Some(DirectionChange::Arrowheads([old, new])) => {
                style_changes.insert(0, format!("arrowheads {old} → {new}"));
            }
            None => {}
        }
        if old.label != new.label {
            let suffix = Sentence::new(" from {} to {}", [&old.label, &new.label]);
            edits.push(build_edit(head, &[new_index], EditKind::Renamed, "Relabelled", &suffix));
        }
        if !style_changes.is_empty() {
            let suffix = Sentence::from_words(format!(": {}", style_changes.join(", ")));
            edits.push(build_edit(head, &[new_index], EditKind::Restyled, "Restyled", &suffix));
        }
    }
    for edges in group_parallel_edges(head, reversed_edges.into_iter()) {
        let suffix = Sentence::from_words(" (its new direction)");
        edits.push(build_edit(head, &edges, EditKind::Reversed, "Reversed", &suffix));
    }
    edits
}

/// Returns an edit of `edges`, which have the same ends and differ in their line.
fn build_edit(
    view: &GraphView,
    edges: &[usize],
    kind: EditKind,
    verb: &str,
    suffix: &Sentence,
) -> Edit {
    let edge = &view.model.edges[edges[0]];
    let ends = [edge.from, edge.to].map(|end| Some(view.nodes[end?.0].name()));
    let noun_phrase = match ends {
        [Some(_), Some(_)] => "connection {} → {}",
        [Some(_), None] => "a connection from {}",
        [None, Some(_)] => "a connection to {}",
        [None, None] => "a connection",
    };
    let lines = edges
        .iter()
        .filter_map(|&index| view.model.edges[index].line)
        .filter(|_| view.lines.len() > 1);
    let line_names = lines.map(|line| view.lines[line.0].name()).collect_vec();
    let line_phrase = match line_names.len() {
        0 => String::new(),
        1 => " on line {}".to_owned(),
        count => format!(" on lines {}", vec!["{}"; count].join(", ")),
    };
    let labels = ends.into_iter().flatten().chain(line_names);
    let sentence =
        Sentence::new(format!("{verb} {noun_phrase}{line_phrase}"), labels).concat(suffix);
    Edit::new(kind, sentence, view.compute_edge_bounds(edges[0]))
}

enum DirectionChange {
    Reversed,
    /// The old and new description of the arrowheads.
    Arrowheads([&'static str; 2]),
}

fn compare_directions(matching: &GraphMatching, indices: [usize; 2]) -> Option<DirectionChange> {
    let [old_key, new_key] =
        [BASE, HEAD].map(|side| matching.compute_edge_key(side, indices[side]));
    let [mut old, new]: [[bool; 2]; 2] =
        [BASE, HEAD].map(|side| locate_arrowheads(&matching.views[side], indices[side]));
    if old_key != new_key {
        old.reverse();
        // Metro lines and the edges of a layout are directed without arrowheads.
        let is_directed = matching.views[HEAD].is_metro()
            || matching.views[HEAD].model.edges[indices[HEAD]].route.is_some();
        if is_directed || new[0] != new[1] && old == [new[1], new[0]] {
            return Some(DirectionChange::Reversed);
        }
    }
    let describe_arrowheads = |has_arrowhead: [bool; 2]| match has_arrowhead {
        [false, false] => "none",
        [true, false] => "backward",
        [false, true] => "forward",
        [true, true] => "both ends",
    };
    (old != new).then(|| DirectionChange::Arrowheads([old, new].map(describe_arrowheads)))
}

/// Returns whether an edge has an arrowhead at its source and at its target.
fn locate_arrowheads(view: &GraphView, index: usize) -> [bool; 2] {
    let edge = &view.model.edges[index];
    let mut has_arrowhead = [false; 2];
    for arrow in view.edges[index].items.iter().filter(|item| item.role == Role::Arrow) {
        let [source_distance, target_distance] = [edge.from, edge.to]
            .map(|end| Some(compute_rect_distance(arrow.bounds(), view.model[end?].bounds)));
        let is_at_source = source_distance.zip(target_distance).is_some_and(|(a, b)| a < b);
        has_arrowhead[usize::from(!is_at_source)] = true;
    }
    has_arrowhead
}

/// Groups `edges` of one side by their ends, if they are on lines. The order is preserved.
fn group_parallel_edges(view: &GraphView, edges: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let groups = edges.into_group_map_by(|&index| {
        let edge = &view.model.edges[index];
        (edge.from, edge.to, edge.line.is_none().then_some(index))
    });
    groups.into_values().sorted().collect()
}

/// Lists the stops that were added to or removed from a line.
fn list_stop_edits(matching: &GraphMatching) -> Vec<Edit> {
    let mut edits = Vec::new();
    for indices in matching.nodes.iter_pairs() {
        let lines = [BASE, HEAD].map(|side| {
            let lines = matching.views[side].model.nodes[indices[side]].lines.iter();
            lines.map(|line| (matching.lines.to_shared_index(side, line.0), line.0)).collect_vec()
        });
        for (side, other_side) in [(HEAD, BASE), (BASE, HEAD)] {
            let (view, (kind, verb)) = (&matching.views[side], UNMATCHED_KINDS[side]);
            let node = &view.nodes[indices[side]];
            let is_unmatched =
                |line: &&(usize, usize)| lines[other_side].iter().all(|other| other.0 != line.0);
            edits.extend(lines[side].iter().filter(is_unmatched).map(|&(_, line)| {
                let template = format!("{verb} the stop of line {{}} at {{}}");
                let sentence = Sentence::new(template, [view.lines[line].name(), node.name()]);
                Edit::new(kind, sentence, node.bounds.unwrap_or(view.canvas))
            }));
        }
    }
    edits
}
