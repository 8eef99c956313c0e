//! The model that the scene is expected to show, and the mapping of scene items to it.

use std::collections::HashMap;

use kurbo::{ParamCurve, ParamCurveNearest, Point, Rect};
use railcheck_diagram::geometry::{build_square, compute_rect_distance};
use railcheck_diagram::{
    DiagramKind, ElementRef, Geometry, LineId, Model, NodeId, Role, SceneItem,
};

use crate::context::Context;

/// The stroke width for which tolerances are specified.
const NOMINAL_STROKE_WIDTH_PX: f64 = 3.0;
/// The maximum gap between a tick and the edge of its line's stroke.
const MAX_TICK_GAP_PX: f64 = 0.5;

/// Returns the model of the reference layout if there is one, and otherwise the diagram's own.
pub(crate) fn get_expected_model<'a>(context: &Context<'a>) -> &'a Model {
    context.reference.map_or(context.model, |reference| &reference.model)
}

/// Returns the ratio of the expected stroke width to [`NOMINAL_STROKE_WIDTH_PX`].
pub(crate) fn compute_stroke_scale(context: &Context) -> f64 {
    match get_expected_model(context).kind {
        DiagramKind::Metro { stroke_width: stroke, .. } => stroke / NOMINAL_STROKE_WIDTH_PX,
        DiagramKind::Graph => 1.0,
    }
}

/// Maps the diagram's lines and nodes, by id, to those of the expected model.
pub(crate) struct OwnerMap {
    lines: Vec<Option<LineId>>,
    nodes: Vec<Option<NodeId>>,
}

impl OwnerMap {
    pub(crate) fn new(context: &Context) -> Self {
        let (actual, expected) = (context.model, get_expected_model(context));
        let line_by_id: HashMap<_, _> =
            expected.lines.iter().map(|line| &line.id).zip((0..).map(LineId)).collect();
        let node_by_id: HashMap<_, _> =
            expected.nodes.iter().map(|node| &node.id).zip((0..).map(NodeId)).collect();
        Self {
            lines: actual.lines.iter().map(|line| line_by_id.get(&line.id).copied()).collect(),
            nodes: actual.nodes.iter().map(|node| node_by_id.get(&node.id).copied()).collect(),
        }
    }

    /// Returns the line of the expected model that `item` draws.
    pub(crate) fn get_line(&self, item: &SceneItem) -> Option<LineId> {
        if let ElementRef::Line(line) = item.owner? { self.lines[line.0] } else { None }
    }

    /// Returns the node of the expected model that `item` draws.
    pub(crate) fn get_node(&self, item: &SceneItem) -> Option<NodeId> {
        if let ElementRef::Node(node) = item.owner? { self.nodes[node.0] } else { None }
    }
}

/// The bounding boxes of the drawn markers of each node of the expected model. That of a tick
/// extends to the centre line of its stroke.
pub(crate) struct MarkerBounds(pub Vec<Vec<Rect>>);

impl MarkerBounds {
    pub(crate) fn new(context: &Context) -> Self {
        let owners = context.shared(OwnerMap::new);
        let mut bounds_by_node = vec![Vec::new(); get_expected_model(context).nodes.len()];
        for item in context.scene.items.iter().filter(|item| item.role == Role::Marker) {
            if let Some(node) = owners.get_node(item) {
                let (bounds, anchor) = (item.bounds(), find_tick_anchor(context, item));
                bounds_by_node[node.0].push(anchor.map_or(bounds, |point| bounds.union_pt(point)));
            }
        }
        Self(bounds_by_node)
    }
}

/// Returns the nearest point on the centre line of the stroke that `marker` adjoins, if `marker` is
/// a tick: a shape with no outline, in the colour of its station's only line.
fn find_tick_anchor(context: &Context, marker: &SceneItem) -> Option<Point> {
    let (ElementRef::Node(node), Geometry::Shape { outline_width: 0.0, .. }, Some(_)) =
        (marker.owner?, &marker.geometry, marker.colors)
    else {
        return None;
    };
    let &[line] = context.model[node].lines.as_slice() else { return None };
    let (bounds, center) = (marker.bounds(), marker.bounds().center());
    let candidates = context.strokes().near(bounds.inflate(MAX_TICK_GAP_PX, MAX_TICK_GAP_PX));
    let anchors = context.charge_lookups(candidates).filter_map(|(_, segment)| {
        let stroke = &context.scene.items[segment.item_index];
        let anchor = segment.line.eval(segment.line.nearest(center, 0.0).t);
        let gap = compute_rect_distance(build_square(anchor, 0.0), bounds) - segment.width / 2.0;
        (stroke.owner == Some(ElementRef::Line(line))
            && stroke.colors == marker.colors
            && gap <= MAX_TICK_GAP_PX)
            .then_some(anchor)
    });
    anchors.min_by(|a, b| a.distance(center).total_cmp(&b.distance(center)))
}
