//! Lists the edits to nodes, groups, lines and free text.

use itertools::Itertools;
use kurbo::{Rect, Shape};
use railcheck_oracle::diagram::{ElementRef, Geometry, Role};

use super::connections::list_connection_edits;
use super::edit::{Edit, EditKind, UNMATCHED_KINDS};
use super::matcher::GraphMatching;
use super::view::{Element, GraphView};
use crate::diff::matching::{BASE, HEAD, Matching};
use crate::diff::sentence::Sentence;
use crate::diff::style::list_style_changes;

/// A node has another shape if the fraction of its bounding box that it covers changes by more than
/// this. The fraction is 1 for a rectangle, 0.79 for an ellipse and 0.5 for a diamond.
const MIN_COVERAGE_CHANGE: f64 = 0.1;

/// The elements of one kind on both sides.
struct ElementSet<'s, 'a> {
    elements: [&'s [Element<'a>]; 2],
    matching: &'s Matching,
    noun: &'static str,
    canvas: Rect,
}

impl GraphMatching<'_> {
    /// Returns the edits, with structural changes first and style changes last.
    pub fn list_edits(&self) -> Vec<Edit> {
        let [base, head] = &self.views;
        let [node_noun, group_noun] =
            if head.is_metro() { ["station", "section"] } else { ["node", "group"] };
        let sets = [
            ([&base.lines[..], &head.lines], &self.lines, "line"),
            ([&base.groups, &head.groups], &self.groups, group_noun),
            ([&base.nodes, &head.nodes], &self.nodes, node_noun),
            ([&base.texts, &head.texts], &self.texts, "text"),
        ];
        let sets = sets.map(|(elements, matching, noun)| ElementSet {
            elements,
            matching,
            noun,
            canvas: head.canvas,
        });
        let [graph_sets @ .., texts] = &sets;
        let mut edits = Vec::new();
        for set in graph_sets {
            edits.extend(set.iter_unmatched_edits().chain(set.iter_text_edits()));
        }
        edits.extend(list_connection_edits(self));
        edits.extend(self.iter_regrouped_nodes(node_noun, group_noun));
        edits.extend(texts.iter_text_edits().chain(texts.iter_unmatched_edits()));
        edits.extend(sets.iter().flat_map(ElementSet::iter_style_edits));
        if base.has_inferred_ids || head.has_inferred_ids {
            remove_reclassifications(&mut edits);
        }
        edits.sort_by_key(|edit| edit.kind == EditKind::Restyled);
        edits
    }

    fn iter_regrouped_nodes(
        &self,
        node_noun: &str,
        group_noun: &str,
    ) -> impl Iterator<Item = Edit> {
        let node_groups = self.views.each_ref().map(GraphView::list_node_groups);
        self.nodes.iter_pairs().filter_map(move |indices| {
            let groups = [BASE, HEAD].map(|side| {
                let group = node_groups[side][indices[side]]?;
                Some((
                    self.groups.to_shared_index(side, group),
                    self.views[side].groups[group].name(),
                ))
            });
            let direction = match groups {
                [Some((old, _)), Some((new, _))] if old != new => {
                    format!("from {group_noun} {{}} to {{}}")
                }
                [Some(_), None] => format!("out of {group_noun} {{}}"),
                [None, Some(_)] => format!("into {group_noun} {{}}"),
                _ => return None,
            };
            let node = &self.views[HEAD].nodes[indices[HEAD]];
            let labels =
                [node.name()].into_iter().chain(groups.into_iter().flatten().map(|group| group.1));
            let sentence = Sentence::new(format!("Moved {node_noun} {{}} {direction}"), labels);
            Some(Edit::new(EditKind::Regrouped, sentence, node.bounds?))
        })
    }
}

impl<'s, 'a> ElementSet<'s, 'a> {
    fn select_noun(&self, element: &Element) -> &'static str {
        match element.items[..] {
            [item] if element.id.is_empty() && item.role == Role::Title => "title",
            [item] if item.owner == Some(ElementRef::Legend) => "legend text",
            _ => self.noun,
        }
    }

    fn iter_pairs(&self) -> impl Iterator<Item = [&'s Element<'a>; 2]> {
        let [base, head] = self.elements;
        self.matching.iter_pairs().map(move |[old, new]| [&base[old], &head[new]])
    }

    /// Yields the added and then the removed elements. An element that is not drawn is omitted.
    fn iter_unmatched_edits(&self) -> impl Iterator<Item = Edit> {
        [HEAD, BASE].into_iter().flat_map(move |side| {
            self.matching.iter_unmatched(side).filter_map(move |index| {
                let (element, (kind, verb)) = (&self.elements[side][index], UNMATCHED_KINDS[side]);
                let template = format!("{verb} {} {{}}", self.select_noun(element));
                Some(Edit::new(kind, Sentence::new(template, [element.name()]), element.bounds?))
            })
        })
    }

    fn iter_text_edits(&self) -> impl Iterator<Item = Edit> {
        self.iter_pairs().filter_map(|[old, new]| {
            let noun = self.select_noun(new);
            let sentence = if old.label == new.label {
                describe_line_changes(noun, [old, new])?
            } else {
                let verb = if new.id.is_empty() { "Changed" } else { "Renamed" };
                Sentence::new(format!("{verb} {noun} {{}} to {{}}"), [&old.label, &new.label])
            };
            Some(Edit::new(EditKind::Renamed, sentence, new.bounds.unwrap_or(self.canvas)))
        })
    }

    fn iter_style_edits(&self) -> impl Iterator<Item = Edit> {
        self.iter_pairs().filter_map(|[old, new]| {
            let noun = self.select_noun(new);
            let mut changes = list_style_changes([&old.items, &new.items]);
            if noun == "node" && old.label == new.label && has_other_shape([old, new]) {
                changes.insert(0, "another shape".into());
            }
            let has_bar = |node: &Element| node.items.iter().any(|item| item.role == Role::Bar);
            if has_bar(old) != has_bar(new) {
                changes = vec![
                    if has_bar(new) { "now an interchange" } else { "no longer an interchange" }
                        .into(),
                ];
            }
            let bounds = new.bounds.filter(|_| !changes.is_empty())?;
            let template = format!("Restyled {noun} {{}}: {}", changes.join(", "));
            Some(Edit::new(EditKind::Restyled, Sentence::new(template, [new.name()]), bounds))
        })
    }
}

/// Removes each pair of a removal and an addition of one label. Inference can classify an unchanged
/// element as a node on one side, and as a group or as text on the other.
fn remove_reclassifications(edits: &mut Vec<Edit>) {
    let mut matching = Matching::new([edits.len(); 2]);
    matching.match_by(|side, index| {
        let Edit { kind, sentence, .. } = &edits[index];
        (*kind == UNMATCHED_KINDS[side].0 && sentence.labels().len() == 1)
            .then(|| sentence.labels())
    });
    let mut is_cancelled = (0..edits.len())
        .map(|index| matching.is_matched(BASE, index) || matching.is_matched(HEAD, index));
    edits.retain(|_| is_cancelled.next() == Some(false));
}

/// Describes the text lines that differ between two elements with the same label, such as the rows
/// of a table. Text that only wraps differently is the same.
fn describe_line_changes(noun: &str, elements: [&Element; 2]) -> Option<Sentence> {
    let lines = elements.map(Element::list_text_lines);
    let [old_characters, new_characters] = lines.each_ref().map(|lines| {
        lines
            .iter()
            .flat_map(|line| line.trim_end_matches('-').chars())
            .filter(|c| !c.is_whitespace())
    });
    if old_characters.eq(new_characters) {
        return None;
    }
    let mut matching = Matching::new(lines.each_ref().map(Vec::len));
    matching.match_by(|side, index| Some(lines[side][index]));
    let [removed, added] = [BASE, HEAD]
        .map(|side| matching.iter_unmatched(side).map(|index| lines[side][index]).join(" "));
    let name = elements[HEAD].name();
    Some(match (removed.as_str(), added.as_str()) {
        ("", "") => Sentence::new(format!("Reordered the text of {noun} {{}}"), [name]),
        ("", added) => Sentence::new(format!("Added text {{}} to {noun} {{}}"), [added, name]),
        (removed, "") => {
            Sentence::new(format!("Removed text {{}} from {noun} {{}}"), [removed, name])
        }
        (removed, added) => Sentence::new(
            format!("Changed the text of {noun} {{}} from {{}} to {{}}"),
            [name, removed, added],
        ),
    })
}

fn has_other_shape(nodes: [&Element; 2]) -> bool {
    let [old, new] = nodes.map(|node| {
        let outlines = node.items.iter().filter_map(|item| match &item.geometry {
            Geometry::Shape { path, .. } => Some((path, path.bounding_box().area())),
            _ => None,
        });
        let (path, box_area) = outlines.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(path.area().abs() / box_area)
    });
    old.zip(new).is_some_and(|(old, new)| (old - new).abs() > MIN_COVERAGE_CHANGE)
}
