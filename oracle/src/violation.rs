//! Violations, and the layers that report them.

use std::fmt;

use kurbo::Rect;
use serde::{Deserialize, Serialize, Serializer};

use crate::phase::GuardError;
use railcheck_diagram::Severity;
use railcheck_import::json::{JsonRect, round_to_thousandth};

/// The stage of a pipeline at which a defect was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    /// Engine state at a phase boundary.
    Guard,
    /// Waypoints.
    Route,
    /// The finished layout.
    Layout,
    /// The finished SVG.
    Render,
}

impl Layer {
    /// The layers that check a layout before it is rendered.
    pub const PLAN: &[Self] = &[Self::Guard, Self::Route, Self::Layout];

    /// Whether it checks routes or positions. A rule with this primary layer checks a metro map's
    /// layout, and not its SVG.
    #[must_use]
    pub fn checks_layout(self) -> bool {
        matches!(self, Self::Route | Self::Layout)
    }

    /// The name in reports.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Guard => "guard",
            Self::Route => "route",
            Self::Layout => "layout",
            Self::Render => "render",
        }
    }
}

/// A defect and its location.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Violation {
    /// The id of the rule.
    pub rule: &'static str,
    /// The layer that reported it.
    pub layer: Layer,
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// A description with the element names and the measured value.
    pub message: String,
    /// The ids of the elements involved.
    pub elements: Vec<String>,
    /// The bounding box, in canvas coordinates.
    #[serde(serialize_with = "serialize_bbox")]
    pub bbox: Rect,
    /// The measured value, in the rule's unit.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_amount")]
    pub amount: Option<f64>,
    /// The 1-based source line that declares the first element.
    #[serde(rename = "line", skip_serializing_if = "Option::is_none")]
    pub source_line: Option<usize>,
    /// The individual defects, if this violation groups several that have one cause. Its severity
    /// is the highest of theirs, and its elements are the union.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub occurrences: Vec<Self>,
}

fn serialize_bbox<S: Serializer>(bbox: &Rect, serializer: S) -> Result<S::Ok, S::Error> {
    JsonRect::from_rect(*bbox).serialize(serializer)
}

#[expect(clippy::ref_option, reason = "serde passes a reference to the field")]
fn serialize_amount<S: Serializer>(amount: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    amount.map(round_to_thousandth).serialize(serializer)
}

impl Violation {
    /// The `rule` of a diagnostic on a map's source, such as an unknown directive.
    pub const MAP_SOURCE_RULE: &str = "map-source";
    /// The `rule` of the error for a rule that stopped early. No config, baseline or pin accepts it.
    pub const INCOMPLETE_RULE: &str = "incomplete-check";
    /// The `rule` of a metric outside its configured range.
    pub const METRIC_LIMIT_RULE: &str = "metric-limit";
    /// The `rule` of a diagram source that its tool rejects.
    pub const RENDER_FAILED_RULE: &str = "render-failed";
    /// The `rule` of a baseline entry that matches no violation.
    pub const STALE_BASELINE_RULE: &str = "stale-baseline";

    /// Creates an error that has no elements and no location.
    #[must_use]
    pub fn new_error(rule: &'static str, layer: Layer, message: String) -> Self {
        Self {
            rule,
            layer,
            severity: Severity::Error,
            message,
            elements: Vec::new(),
            bbox: Rect::ZERO,
            amount: None,
            source_line: None,
            occurrences: Vec::new(),
        }
    }

    /// Yields the [occurrences](Self::occurrences), or this violation if it is not a group.
    pub fn iter_occurrences(&self) -> impl Iterator<Item = &Self> {
        self.occurrences.iter().chain(self.occurrences.is_empty().then_some(self))
    }

    /// Returns the message followed by the centre of the bounding box, if there is one.
    pub(crate) fn format_message_with_position(&self) -> String {
        if self.bbox == Rect::ZERO {
            return self.message.clone();
        }
        // Adding 0 turns -0 into 0.
        let center = self.bbox.center().round() + (0.0, 0.0);
        format!("{} (at {}, {})", self.message, center.x, center.y)
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{}[{}]: {}",
            self.severity.name(),
            self.rule,
            self.format_message_with_position()
        )
    }
}

impl From<GuardError> for Violation {
    fn from(error: GuardError) -> Self {
        Self::new_error(error.guard, Layer::Guard, error.to_string())
    }
}
