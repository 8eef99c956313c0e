//! The railcheck layout format, as specified by `schema/layout-1.schema.json`.

use serde::{Deserialize, Serialize};

use super::encoding::{FormatVersion, JsonRect, round_to_thousandth};
use super::nullable::{deserialize_box, deserialize_points, deserialize_waypoints};
use railcheck_diagram::{FlowDirection, NodeKind, PortRole, Role, Routing, Side};

/// The maximum nesting depth of groups.
pub(super) const MAX_NESTING_DEPTH: usize = 50;

/// Declares a struct that rejects unknown fields. The fields after `;` are optional, and are not
/// serialised if they have their default value.
macro_rules! define_json_struct {
    ($name:ident {
        $($(#[$required_attribute:meta])* $required:ident: $required_type:ty),* ;
        $($(#[$optional_attribute:meta])* $optional:ident: $optional_type:ty,)*
    }) => {
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            $($(#[$required_attribute])* pub $required: $required_type,)*
            $(
                $(#[$optional_attribute])*
                #[serde(default, skip_serializing_if = "is_default")]
                pub $optional: $optional_type,
            )*
        }
    };
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

define_json_struct!(Document {
    format: String, version: FormatVersion;
    #[serde(rename = "$schema")]
    schema: String,
    canvas: Option<JsonRect>,
    flow: Option<FlowDirection>,
    routing: Option<Routing>,
    metro: Option<Metro>,
    lines: Vec<Line>,
    groups: Vec<Group>,
    nodes: Vec<Node>,
    ports: Vec<Port>,
    edges: Vec<Edge>,
    legend: Vec<Mark>,
    marks: Vec<Mark>,
});

define_json_struct!(Metro { stroke: f64, pitch: f64; });

define_json_struct!(Line {
    id: String;
    label: String,
    inactive: bool,
    marks: Vec<Mark>,
});

define_json_struct!(Group {
    id: String;
    label: String,
    #[serde(rename = "box", deserialize_with = "deserialize_box")]
    bounds: Option<JsonRect>,
    parent: Option<String>,
    flow: Option<FlowDirection>,
    rails: bool,
    ports: Vec<NodePort>,
    marks: Vec<Mark>,
});

define_json_struct!(Node {
    id: String;
    #[serde(rename = "box", deserialize_with = "deserialize_box")]
    bounds: Option<JsonRect>,
    label: String,
    kind: NodeKind,
    shape: Shape,
    group: Option<String>,
    lines: Vec<String>,
    off_track: bool,
    ports: Vec<NodePort>,
    marks: Vec<Mark>,
});

define_json_struct!(NodePort {
    id: String;
    #[serde(rename = "box", deserialize_with = "deserialize_box")]
    bounds: Option<JsonRect>,
    side: Option<Side>,
});

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Port {
    pub id: String,
    pub group: String,
    pub side: Side,
    pub role: PortRole,
    #[serde(rename = "box")]
    pub bounds: JsonRect,
}

define_json_struct!(Edge {
    ;
    id: Option<String>,
    from: Option<String>,
    to: Option<String>,
    from_port: Option<String>,
    to_port: Option<String>,
    routing: Option<Routing>,
    line: Option<String>,
    /// Each is `[x, y]` or `[x, y, radius]`.
    #[serde(deserialize_with = "deserialize_waypoints")]
    points: Option<Vec<Vec<f64>>>,
    backward: bool,
    marks: Vec<Mark>,
});

define_json_struct!(Mark {
    ;
    role: Option<Role>,
    text: Option<String>,
    shape: Shape,
    #[serde(rename = "box", deserialize_with = "deserialize_box")]
    bounds: Option<JsonRect>,
    angle: f64,
    #[serde(deserialize_with = "deserialize_points")]
    points: Vec<[f64; 2]>,
    width: f64,
});

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Shape {
    #[default]
    Rect,
    Pill,
    Ellipse,
    Polygon,
    Polyline,
    /// Cubic Bézier segments. The curve is closed if its first and last points are equal.
    Curve,
    None,
}

/// Converts `points` to the value of [`Edge::points`].
pub(super) fn to_waypoints(points: impl IntoIterator<Item = kurbo::Point>) -> Vec<Vec<f64>> {
    points.into_iter().map(|point| [point.x, point.y].map(round_to_thousandth).to_vec()).collect()
}

impl Mark {
    /// Returns the marks of a label. An inline label overlaps its edge by design, and gets a
    /// background.
    pub(super) fn from_label(text: &str, bounds: kurbo::Rect, is_inline: bool) -> Vec<Self> {
        let background =
            is_inline.then(|| Self::from_bounds(Role::Decoration, Shape::Rect, bounds));
        background.into_iter().chain([Self::from_text(text, bounds)]).collect()
    }

    pub(super) fn has_nan(&self) -> bool {
        let box_numbers = self.bounds.iter().flat_map(|bounds| &bounds.0);
        box_numbers.chain(self.points.as_flattened()).any(|number| number.is_nan())
    }

    pub(super) fn from_text(text: &str, bounds: kurbo::Rect) -> Self {
        Self {
            text: Some(text.to_owned()),
            bounds: Some(JsonRect::from_rect(bounds)),
            ..Self::default()
        }
    }

    pub(super) fn from_points(
        role: Role,
        shape: Shape,
        points: impl IntoIterator<Item = kurbo::Point>,
    ) -> Self {
        let points =
            points.into_iter().map(|point| [point.x, point.y].map(round_to_thousandth)).collect();
        Self { role: Some(role), shape, points, ..Self::default() }
    }

    pub(super) fn from_bounds(role: Role, shape: Shape, bounds: kurbo::Rect) -> Self {
        Self {
            role: Some(role),
            shape,
            bounds: Some(JsonRect::from_rect(bounds)),
            ..Self::default()
        }
    }
}
