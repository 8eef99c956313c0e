//! Matches the elements of two diagrams, and classifies each as added, removed, moved, relabelled,
//! reshaped or restyled.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use itertools::{EitherOrBoth, Itertools};
use kurbo::Vec2;
use railcheck_oracle::diagram::{Diagram, ElementRef};
use serde::Serialize;

use super::element_index::{
    Element, ElementIndex, ElementKey, format_size, index_elements, is_negligible,
};
use super::style::{format_colors, list_style_changes};
use crate::build_manifest::{round_to_hundredth, to_xywh};

/// A global shift is reported only if at most one in this many elements is stationary.
const MIN_ELEMENTS_PER_STATIONARY: usize = 10;

/// The maximum displacement of a label relative to its owner, in view-box units, at which it counts
/// as moving with the owner.
const LABEL_OFFSET_TOLERANCE: f64 = 0.5;

/// A changed element of a diagram.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ChangedElement {
    /// `station`, `node`, `section`, `group`, `line`, `edge`, `label`, `header`, `legend`, `title`,
    /// `text`, `shape` or `canvas`.
    pub kind: &'static str,
    /// The element's id. A label or header uses its owner's id, other text its content, and a shape
    /// its size.
    pub id: String,
    /// The bounding box as `[x, y, width, height]`: in the head, or in the base if it was removed.
    pub bbox: [f64; 4],
    /// The old and new value, or empty if the change has no textual form.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

/// An element that moved relative to the global shift.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MovedElement {
    /// The element.
    #[serde(flatten)]
    pub element: ChangedElement,
    /// The displacement to the right, in view-box units.
    pub dx: f64,
    /// The downward displacement, in view-box units.
    pub dy: f64,
}

/// The changes to the elements of one diagram.
#[derive(Debug, Default, Serialize)]
pub struct ElementChanges {
    /// The translation of the whole diagram, as `[dx, dy]`.
    pub shift: Option<[f64; 2]>,
    /// Elements that moved relative to `shift`, except labels that moved with their owner.
    pub moved: Vec<MovedElement>,
    /// Elements that only the head has.
    pub added: Vec<ChangedElement>,
    /// Elements that only the base has.
    pub removed: Vec<ChangedElement>,
    /// Elements whose text changed.
    pub relabelled: Vec<ChangedElement>,
    /// Elements that were resized or rerouted.
    pub reshaped: Vec<ChangedElement>,
    /// Elements whose colour, stroke width or font changed.
    pub restyled: Vec<ChangedElement>,
}

impl ChangedElement {
    fn new(element: &Element, key: &ElementKey, detail: String) -> Self {
        Self { kind: key.kind, id: key.id.clone(), bbox: to_xywh(element.bounds), detail }
    }
}

impl fmt::Display for ChangedElement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let detail = (!self.detail.is_empty()).then(|| format!(" ({})", self.detail));
        let separator = if self.id.is_empty() { "" } else { " " };
        write!(f, "{}{separator}{}{}", self.kind, self.id, detail.unwrap_or_default())
    }
}

/// Rounds `position` to integers, for use as a hash key.
#[expect(clippy::cast_possible_truncation, reason = "far coordinates may saturate")]
fn quantize_position(position: Vec2) -> (i64, i64) {
    (position.x.round() as i64, position.y.round() as i64)
}

/// Returns the median displacement if a majority of nodes share it and almost none is stationary,
/// and zero otherwise. If there are no nodes, all elements with a unique key are used.
fn find_global_shift(base: &ElementIndex, head: &ElementIndex) -> Vec2 {
    let has_nodes = base.keys().any(ElementKey::is_node);
    let compute_displacement =
        |(key, before): (&ElementKey, &Vec<Element>)| match (&before[..], &head.get(key)?[..]) {
            ([before], [after]) if key.is_node() || !has_nodes => {
                Some(after.anchor - before.anchor)
            }
            _ => None,
        };
    let displacements = base.iter().filter_map(compute_displacement).collect_vec();
    let compute_median = |axis: fn(&Vec2) -> f64| {
        displacements.iter().map(axis).sorted_by(f64::total_cmp).nth(displacements.len() / 2)
    };
    let shift = Vec2::from(
        compute_median(|displacement| displacement.x)
            .zip(compute_median(|displacement| displacement.y))
            .unwrap_or_default(),
    );
    let count_matching = |shift: Vec2| {
        displacements.iter().filter(|&&displacement| is_negligible(displacement - shift)).count()
    };
    let is_global = count_matching(shift) > (displacements.len() / 2).max(1)
        && count_matching(Vec2::ZERO) * MIN_ELEMENTS_PER_STATIONARY <= displacements.len();
    if is_global { shift } else { Vec2::ZERO }
}

/// Matches elements that have the same key: first by equal position, then in paint order.
fn match_elements<'e, 'a>(
    base: &'e [Element<'a>],
    head: &'e [Element<'a>],
    shift: Vec2,
) -> Vec<EitherOrBoth<&'e Element<'a>>> {
    let mut indices_by_position = (0..head.len())
        .rev()
        .into_group_map_by(|&index| quantize_position(head[index].anchor.to_vec2()));
    let mut unpaired = head.iter().map(Some).collect_vec();
    let (mut pairs, mut unpaired_base) = (Vec::new(), Vec::new());
    for before in base {
        let match_index = indices_by_position
            .get_mut(&quantize_position(before.anchor.to_vec2() + shift))
            .and_then(Vec::pop);
        match match_index.and_then(|index| unpaired[index].take()) {
            Some(after) => pairs.push(EitherOrBoth::Both(before, after)),
            None => unpaired_base.push(before),
        }
    }
    pairs.extend(unpaired_base.into_iter().zip_longest(unpaired.into_iter().flatten()));
    pairs
}

impl ElementChanges {
    /// Compares the base with the head. `changed_ids` has the head's id for elements of the base.
    pub(super) fn compute(
        [base, head]: [&Diagram; 2],
        changed_ids: &HashMap<ElementRef, &str>,
    ) -> Self {
        let (before, after) =
            (index_elements(base, changed_ids), index_elements(head, &HashMap::new()));
        let shift = find_global_shift(&before, &after);
        let reported_shift =
            (!is_negligible(shift)).then(|| [shift.x, shift.y].map(round_to_hundredth));
        let mut changes = Self { shift: reported_shift, ..Self::default() };
        let mut displacements = BTreeMap::new();
        let mut unmatched = HashSet::new();
        for key in before.keys().merge(after.keys()).dedup() {
            let [old, new] =
                [&before, &after].map(|side| side.get(key).map_or(&[][..], Vec::as_slice));
            let is_owner_unmatched = key.owner().is_some_and(|owner| unmatched.contains(&owner));
            for pair in match_elements(old, new, shift) {
                let (list, element) = match pair {
                    EitherOrBoth::Both(old, new) => {
                        let displacement = new.anchor - old.anchor - shift;
                        let owner_displacement =
                            key.owner().and_then(|owner| displacements.get(&owner).copied());
                        displacements.insert(key.clone(), displacement);
                        let moved_independently = !is_negligible(displacement)
                            && owner_displacement.is_none_or(|owner_displacement| {
                                (displacement - owner_displacement).hypot() > LABEL_OFFSET_TOLERANCE
                            });
                        changes.compare_element(
                            key,
                            old,
                            new,
                            moved_independently.then_some(displacement),
                        );
                        continue;
                    }
                    EitherOrBoth::Left(old) => (&mut changes.removed, old),
                    EitherOrBoth::Right(new) => (&mut changes.added, new),
                };
                unmatched.insert(key.clone());
                let detail = if key.kind == "title" { element.join_text() } else { String::new() };
                list.extend(
                    (!is_owner_unmatched).then(|| ChangedElement::new(element, key, detail)),
                );
            }
        }
        changes.compare_canvas(base, head);
        changes
    }

    fn compare_element(
        &mut self,
        key: &ElementKey,
        old: &Element,
        new: &Element,
        mut displacement: Option<Vec2>,
    ) {
        let (old_text, new_text) = (old.join_text(), new.join_text());
        if old_text != new_text {
            self.relabelled.push(ChangedElement::new(
                new,
                key,
                format!("“{old_text}” → “{new_text}”"),
            ));
            displacement = None;
        } else if !old.has_same_shape(new) {
            let is_resized = !key.is_route()
                && !is_negligible((new.bounds.size() - old.bounds.size()).to_vec2());
            let detail = is_resized
                .then(|| format!("{} → {}", format_size(old.bounds), format_size(new.bounds)));
            self.reshaped.push(ChangedElement::new(new, key, detail.unwrap_or_default()));
            displacement = displacement.filter(|_| !key.is_route());
        }
        if let Some(displacement) = displacement {
            let element = ChangedElement::new(new, key, String::new());
            self.moved.push(MovedElement {
                element,
                dx: round_to_hundredth(displacement.x),
                dy: round_to_hundredth(displacement.y),
            });
        }
        let style_changes = list_style_changes([&old.items, &new.items]);
        if !style_changes.is_empty() {
            self.restyled.push(ChangedElement::new(new, key, style_changes.join(", ")));
        }
    }

    fn compare_canvas(&mut self, base: &Diagram, head: &Diagram) {
        let detect_change = |format_property: fn(&Diagram) -> String| {
            let (old_value, new_value) = (format_property(base), format_property(head));
            let detail = format!("{old_value} → {new_value}");
            (old_value != new_value).then(|| ChangedElement {
                kind: "canvas",
                id: String::new(),
                bbox: to_xywh(head.canvas),
                detail,
            })
        };
        self.reshaped.extend(detect_change(|side| format_size(side.canvas)));
        self.restyled.extend(detect_change(|side| {
            side.scene.background.map_or("none".into(), format_colors)
        }));
    }
}
