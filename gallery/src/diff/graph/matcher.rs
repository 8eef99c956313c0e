//! Matches the nodes, groups, lines, edges and texts of two diagrams.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use kurbo::{Point, Rect, Vec2};
use railcheck_oracle::analysis::identify_item;
use railcheck_oracle::diagram::geometry::quantise_point;
use railcheck_oracle::diagram::{
    Diagram, ElementRef, Geometry, GroupId, LineId, Model, NodeId, Role,
};

use super::view::{Element, GraphView};
use crate::diff::alignment::find_dominant_displacement;
use crate::diff::matching::{BASE, HEAD, Matching};

/// Positions in one cell of this size, in view-box units, count as equal.
const POSITION_CELL_SIZE: f64 = 4.0;

/// Converts an index into one of the model's lists to a reference.
type ReferenceFn = fn(usize) -> ElementRef;

static EMPTY_MODEL: LazyLock<Model> = LazyLock::new(Model::default);

/// The correspondence between the elements of two diagrams.
pub(in crate::diff) struct GraphMatching<'a> {
    pub(super) views: [GraphView<'a>; 2],
    pub(super) nodes: Matching,
    pub(super) groups: Matching,
    pub(super) lines: Matching,
    pub(super) edges: Matching,
    pub(super) texts: Matching,
}

/// Matches elements by id and label, then by label, by id, and by their first line of text.
fn match_by_name(elements: [&[Element]; 2], has_ids: bool) -> Matching {
    let mut matching = Matching::new(elements.map(<[_]>::len));
    let get_id = |side: usize, index: usize| has_ids.then_some(elements[side][index].id);
    let get_label = |side: usize, index: usize| {
        Some(&elements[side][index].label).filter(|label| !label.is_empty())
    };
    matching.match_by(|side, index| Some((get_id(side, index)?, get_label(side, index))));
    matching.match_balanced_by(|_, side, index| get_label(side, index));
    matching.match_by(get_id);
    matching.match_by(|side, index| {
        Some((
            get_label(side, index)?,
            quantise_point(elements[side][index].bounds?.center(), POSITION_CELL_SIZE),
        ))
    });
    matching.match_by(get_label);
    matching.match_balanced_by(|_, side, index| {
        elements[side][index].list_text_lines().first().copied()
    });
    matching
}

/// Matches the remaining elements that have the same non-empty set of members.
fn match_by_members(matching: &mut Matching, members: [impl Iterator<Item = (usize, usize)>; 2]) {
    let members = members.map(|pairs| pairs.sorted().dedup().into_group_map());
    matching.match_balanced_by(|_, side, index| members[side].get(&index));
}

impl<'a> GraphMatching<'a> {
    pub fn compute(diagrams: [&'a Diagram; 2]) -> Self {
        // If only one side has roles, its nodes are not added or removed: only text is comparable.
        let lacks_roles =
            |diagram: &&Diagram| diagram.model.nodes.is_empty() && !diagram.scene.items.is_empty();
        let has_roles = !diagrams.iter().any(lacks_roles);
        let views = diagrams.map(|diagram| {
            GraphView::new(diagram, if has_roles { &diagram.model } else { &EMPTY_MODEL })
        });
        let [base, head] = &views;
        let has_ids = !base.has_inferred_ids && !head.has_inferred_ids;
        let mut matching = Self {
            nodes: match_by_name([&base.nodes, &head.nodes], has_ids),
            groups: match_by_name([&base.groups, &head.groups], has_ids),
            lines: match_by_name([&base.lines, &head.lines], has_ids),
            edges: Matching::new([base.edges.len(), head.edges.len()]),
            texts: Matching::new([base.texts.len(), head.texts.len()]),
            views,
        };
        let texts = matching.views.each_ref().map(|view| &view.texts);
        matching.texts.match_balanced_by(|_, side, index| Some(&texts[side][index].label));
        let anchors = matching.list_anchors();
        let displacement = find_dominant_displacement(anchors.iter().map(|&[old, new]| new - old));
        let offsets = [displacement, Vec2::ZERO];
        matching.match_renamed_nodes(offsets);
        matching.match_renamed_containers();
        matching.match_edges(offsets);
        matching.match_texts(offsets);
        matching
    }

    /// Matches nodes whose id and label both changed: by their neighbours, or by their position.
    fn match_renamed_nodes(&mut self, offsets: [Vec2; 2]) {
        let views = &self.views;
        let neighbors = views.each_ref().map(|view| {
            let ends = view.model.edges.iter().filter_map(|edge| edge.from.zip(edge.to));
            ends.flat_map(|(from, to)| [(from.0, (to.0, true)), (to.0, (from.0, false))])
                .into_group_map()
        });
        self.nodes.match_balanced_by(|nodes, side, index| {
            let matched = neighbors[side].get(&index)?.iter();
            let matched = matched.filter(|(neighbor, _)| nodes.is_matched(side, *neighbor));
            let key =
                matched.map(|&(node, is_target)| (nodes.to_shared_index(side, node), is_target));
            Some(key.sorted().collect_vec()).filter(|key| !key.is_empty())
        });
        for get_point in [Rect::center, Rect::origin] {
            self.nodes.match_balanced_by(|_, side, index| {
                let point = get_point(&views[side].model.nodes[index].bounds) + offsets[side];
                (!views[side].is_hidden(index)).then(|| quantise_point(point, POSITION_CELL_SIZE))
            });
        }
        // Inferred nodes without a label differ only in their size.
        self.nodes.match_by(|side, index| {
            let size = views[side].model.nodes[index].bounds.size().to_vec2().to_point();
            let is_anonymous =
                views[side].has_inferred_ids && views[side].nodes[index].label.is_empty();
            is_anonymous.then(|| quantise_point(size, POSITION_CELL_SIZE))
        });
    }

    /// Matches groups and lines whose id and label both changed, by their nodes.
    fn match_renamed_containers(&mut self) {
        let nodes = [BASE, HEAD].map(|side| {
            let nodes = self.views[side].model.nodes.iter().enumerate();
            nodes.map(|(index, node)| (node, self.nodes.to_shared_index(side, index))).collect_vec()
        });
        let group_members = nodes
            .each_ref()
            .map(|nodes| nodes.iter().filter_map(|(node, index)| Some((node.group?.0, *index))));
        match_by_members(&mut self.groups, group_members);
        self.groups.match_by(|side, index| {
            let view = &self.views[side];
            (view.has_inferred_ids && view.groups[index].label.is_empty()).then_some(())
        });
        let line_members = nodes.each_ref().map(|nodes| {
            nodes.iter().flat_map(|(node, index)| node.lines.iter().map(|line| (line.0, *index)))
        });
        match_by_members(&mut self.lines, line_members);
    }

    /// Returns the source, target and line of an edge, as indices that are comparable across sides.
    pub(super) fn compute_edge_key(&self, side: usize, index: usize) -> [Option<usize>; 3] {
        let edge = &self.views[side].model.edges[index];
        let [from, to] =
            [edge.from, edge.to].map(|end| Some(self.nodes.to_shared_index(side, end?.0)));
        [from, to, edge.line.map(|line| self.lines.to_shared_index(side, line.0))]
    }

    fn match_edges(&mut self, offsets: [Vec2; 2]) {
        let keys = [BASE, HEAD].map(|side| {
            let indices = 0..self.views[side].edges.len();
            indices.map(|index| self.compute_edge_key(side, index)).collect_vec()
        });
        let get_edge = |side: usize, index: usize| &self.views[side].edges[index];
        let compute_position = |side: usize, index: usize| {
            Some(quantise_point(
                get_edge(side, index).bounds?.center() + offsets[side],
                POSITION_CELL_SIZE,
            ))
        };
        let get_label = |side, index| &get_edge(side, index).label;
        let compute_reversed_key = |side: usize, index: usize| {
            let [from, to, line] = keys[side][index];
            if side == BASE { [to, from, line] } else { [from, to, line] }
        };
        let edges = &mut self.edges;
        edges.match_by(|side, index| {
            Some((keys[side][index], get_label(side, index), compute_position(side, index)))
        });
        edges.match_by(|side, index| Some((keys[side][index], get_label(side, index))));
        edges.match_by(|side, index| {
            Some((compute_reversed_key(side, index), get_label(side, index)))
        });
        edges.match_by(|side, index| Some(keys[side][index]));
        edges.match_by(|side, index| Some(compute_reversed_key(side, index)));
    }

    fn match_texts(&mut self, offsets: [Vec2; 2]) {
        let get_text = |side: usize, index: usize| &self.views[side].texts[index];
        // The point on the baseline at `fraction` of the width, which a text anchor keeps fixed.
        let compute_anchor = |side: usize, index: usize, fraction: f64| {
            let Geometry::Text(run) = &get_text(side, index).items[0].geometry else { return None };
            let x = run.glyph_bounds.x1 * fraction;
            Some(quantise_point(
                run.transform * Point::new(x, 0.0) + offsets[side],
                POSITION_CELL_SIZE,
            ))
        };
        let texts = &mut self.texts;
        texts.match_by(|side, index| {
            Some((&get_text(side, index).label, compute_anchor(side, index, 0.0)))
        });
        texts.match_by(|side, index| Some(&get_text(side, index).label));
        for fraction in [0.0, 0.5, 1.0] {
            texts.match_by(|side, index| compute_anchor(side, index, fraction));
        }
        texts.match_balanced_by(|_, side, index| {
            let item = get_text(side, index).items[0];
            (item.role == Role::Title || item.owner == Some(ElementRef::Legend))
                .then_some(item.role)
        });
        texts.match_balanced_by(|_, side, index| Some(compute_anchor(side, index, 0.0)?.1));
    }

    /// Returns the centres of the matched nodes on both sides or, if there are none, of the texts.
    pub fn list_anchors(&self) -> Vec<[Point; 2]> {
        let [base, head] = &self.views;
        let visible_nodes = self.nodes.iter_pairs().filter(|&[old, _]| !base.is_hidden(old));
        let node_centers = visible_nodes
            .map(|[old, new]| [base.model.nodes[old].center(), head.model.nodes[new].center()])
            .collect_vec();
        if !node_centers.is_empty() {
            return node_centers;
        }
        let to_centers = |[old, new]: [usize; 2]| {
            Some([base.texts[old].bounds?.center(), head.texts[new].bounds?.center()])
        };
        self.texts.iter_pairs().filter_map(to_centers).collect()
    }

    /// Yields each matched element of the base whose id changed, with its old and new id.
    fn iter_changed_ids(&self) -> impl Iterator<Item = (ElementRef, [&'a str; 2])> {
        let [base, head] = &self.views;
        let kinds: [(_, _, ReferenceFn); 4] = [
            (&self.lines, [&base.lines, &head.lines], |index| ElementRef::Line(LineId(index))),
            (&self.groups, [&base.groups, &head.groups], |index| ElementRef::Group(GroupId(index))),
            (&self.edges, [&base.edges, &head.edges], ElementRef::Edge),
            (&self.nodes, [&base.nodes, &head.nodes], |index| ElementRef::Node(NodeId(index))),
        ];
        let pairs = kinds.into_iter().flat_map(|(matching, [base, head], to_reference)| {
            matching
                .iter_pairs()
                .map(move |[old, new]| (to_reference(old), [base[old].id, head[new].id]))
        });
        pairs.filter(|(_, [old, new])| old != new)
    }

    /// Returns the head's id for each element of the base whose id changed.
    pub fn map_changed_ids(&self) -> HashMap<ElementRef, &'a str> {
        self.iter_changed_ids().map(|(element, [_, new])| (element, new)).collect()
    }

    /// Returns the head's name for each changed name by which a violation can refer to an element.
    pub fn map_changed_names(&self) -> HashMap<String, String> {
        let [base, head] = &self.views;
        let identify_text = |text: &Element| match identify_item(text.items[0]) {
            railcheck_oracle::Element::Named(name) => Some(name),
            _ => None,
        };
        let changed_texts = self
            .texts
            .iter_pairs()
            .filter(|&[old, new]| base.texts[old].label != head.texts[new].label);
        let texts = changed_texts.filter_map(|[old, new]| {
            identify_text(&base.texts[old]).zip(identify_text(&head.texts[new]))
        });
        let ids = self.iter_changed_ids().map(|(_, [old, new])| (old.to_owned(), new.to_owned()));
        texts.chain(ids).collect()
    }
}
