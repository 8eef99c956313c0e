//! Groups the scene items of a diagram into elements, under keys that are comparable across diagrams.

use std::collections::{BTreeMap, HashMap};

use itertools::{EitherOrBoth, Itertools};
use kurbo::{PathEl, Point, Rect, Vec2};
use railcheck_oracle::diagram::{Diagram, DiagramKind, ElementRef, Geometry, Role, SceneItem};

/// A displacement below this, in view-box units, is attributed to coordinate rounding.
const POSITION_TOLERANCE: f64 = 0.15;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ElementKey {
    /// For a label or header, the kind of its owner. `None` sorts first, so owners precede labels.
    owner_kind: Option<&'static str>,
    pub kind: &'static str,
    pub id: String,
}

impl ElementKey {
    pub fn owner(&self) -> Option<Self> {
        Some(Self { owner_kind: None, kind: self.owner_kind?, id: self.id.clone() })
    }

    pub fn is_node(&self) -> bool {
        matches!(self.kind, "station" | "node")
    }

    pub fn is_route(&self) -> bool {
        matches!(self.kind, "line" | "edge")
    }
}

/// The scene items of one element.
pub(super) struct Element<'a> {
    pub items: Vec<&'a SceneItem>,
    pub bounds: Rect,
    /// The reference point for displacements, relative to the canvas origin.
    pub anchor: Point,
}

/// Elements by key. Only scene items without an owner can share a key.
pub(super) type ElementIndex<'a> = BTreeMap<ElementKey, Vec<Element<'a>>>;

/// Returns the key of `item`. An item without an owner belongs to the legend if `legend` contains
/// it.
fn compute_key(diagram: &Diagram, legend: Option<Rect>, item: &SceneItem) -> ElementKey {
    let model = &diagram.model;
    let is_metro = matches!(model.kind, DiagramKind::Metro { .. });
    let (kind, id) = match (item.owner, &item.geometry) {
        (Some(ElementRef::Node(id)), _) => {
            (if is_metro { "station" } else { "node" }, model[id].id.clone())
        }
        (Some(ElementRef::Group(id)), _) => {
            (if is_metro { "section" } else { "group" }, model[id].id.clone())
        }
        (Some(ElementRef::Edge(index)), _) => ("edge", model.edges[index].id.clone()),
        (Some(ElementRef::Line(id)), _) => ("line", model[id].id.clone()),
        (Some(ElementRef::Legend), _) => ("legend", String::new()),
        (None, _)
            if legend.is_some_and(|legend_bounds| legend_bounds.contains_rect(item.bounds())) =>
        {
            ("legend", String::new())
        }
        (None, Geometry::Text(_)) if item.role == Role::Title => ("title", String::new()),
        (None, Geometry::Text(run)) => ("text", run.text.clone()),
        (None, _) => ("shape", format_size(compute_path_bounds(item))),
    };
    match (&item.geometry, kind) {
        (Geometry::Text(_), "section" | "group") => {
            ElementKey { owner_kind: Some(kind), kind: "header", id }
        }
        (Geometry::Text(_), "station" | "node" | "edge") => {
            ElementKey { owner_kind: Some(kind), kind: "label", id }
        }
        _ => ElementKey { owner_kind: None, kind, id },
    }
}

/// Returns the bounding box of `item` without its stroke, so that a width change is not a reshape.
fn compute_path_bounds(item: &SceneItem) -> Rect {
    match &item.geometry {
        Geometry::Stroke { path, .. } | Geometry::Shape { path, .. } => {
            kurbo::Shape::bounding_box(path)
        }
        Geometry::Text(_) => item.bounds(),
    }
}

pub(super) fn format_size(rect: Rect) -> String {
    let [width, height] = [rect.width(), rect.height()].map(|side| (side * 10.0).round() / 10.0);
    format!("{width} × {height}")
}

/// Indexes the elements of `diagram`, with the ids in `replaced_ids` instead of their own.
pub(super) fn index_elements<'a>(
    diagram: &'a Diagram,
    replaced_ids: &HashMap<ElementRef, &str>,
) -> ElementIndex<'a> {
    let legend =
        diagram.scene.items.iter().find(|item| item.role == Role::LegendBox).map(SceneItem::bounds);
    let by_key = diagram.scene.items.iter().into_group_map_by(|item| {
        let mut key = compute_key(diagram, legend, item);
        if let Some(&id) = item.owner.and_then(|owner| replaced_ids.get(&owner)) {
            id.clone_into(&mut key.id);
        }
        key
    });
    let to_elements = |(key, items): (ElementKey, Vec<_>)| {
        let chunk_size =
            if matches!(key.kind, "title" | "text" | "shape") { 1 } else { items.len() };
        let elements = items
            .chunks(chunk_size)
            .map(|chunk| Element::new(&key, chunk, diagram.canvas))
            .collect();
        (key, elements)
    };
    by_key.into_iter().map(to_elements).collect()
}

impl<'a> Element<'a> {
    fn new(key: &ElementKey, items: &[&'a SceneItem], canvas: Rect) -> Self {
        let bounds = items
            .iter()
            .map(|item| compute_path_bounds(item))
            .reduce(|a, b| a.union(b))
            .unwrap_or_default();
        let is_anchored_at_origin = matches!(key.kind, "section" | "group" | "legend" | "header");
        let anchor = if is_anchored_at_origin { bounds.origin() } else { bounds.center() };
        Self { items: items.to_vec(), bounds, anchor: anchor - canvas.origin().to_vec2() }
    }

    pub fn join_text(&self) -> String {
        let get_text = |item: &&'a SceneItem| {
            if let Geometry::Text(run) = &item.geometry { Some(&run.text) } else { None }
        };
        self.items.iter().filter_map(get_text).join(" ")
    }

    /// Returns the endpoints of the path segments, relative to the origin of `bounds`.
    fn iter_endpoints(&self) -> impl Iterator<Item = Vec2> {
        let segments = self.items.iter().flat_map(|item| match &item.geometry {
            Geometry::Stroke { path, .. } | Geometry::Shape { path, .. } => path.elements(),
            Geometry::Text(_) => &[],
        });
        segments.filter_map(PathEl::end_point).map(|point| point - self.bounds.origin())
    }

    pub fn has_same_shape(&self, other: &Self) -> bool {
        let is_close =
            |pair: EitherOrBoth<Vec2>| pair.both().is_some_and(|(a, b)| is_negligible(a - b));
        self.iter_endpoints().zip_longest(other.iter_endpoints()).all(is_close)
    }
}

pub(super) fn is_negligible(displacement: Vec2) -> bool {
    displacement.x.abs() < POSITION_TOLERANCE && displacement.y.abs() < POSITION_TOLERANCE
}
