//! One change to the content of a diagram.

use kurbo::Rect;
use serde::Serialize;

use crate::build_manifest::to_xywh;
use crate::diff::sentence::Sentence;

/// A change to a node, connection, line, group or text, other than its position and size.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Edit {
    /// The kind of change.
    pub kind: EditKind,
    /// The description, such as `Added connection “Fetch” → “Align”`.
    #[serde(rename = "text")]
    pub sentence: Sentence,
    /// The bounding box as `[x, y, width, height]`: in the head, or in the base for a removal.
    pub bbox: [f64; 4],
}

/// The kind of an [`Edit`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EditKind {
    /// Only the head has the element.
    Added,
    /// Only the base has the element.
    Removed,
    /// A connection has the opposite direction.
    Reversed,
    /// The text changed.
    Renamed,
    /// A node is in another group.
    Regrouped,
    /// The colour, stroke, font, shape or arrowheads changed.
    Restyled,
}

impl Edit {
    pub(super) fn new(kind: EditKind, sentence: Sentence, bounds: Rect) -> Self {
        Self { kind, sentence, bbox: to_xywh(bounds) }
    }
}

/// The edit kind and the verb for an element that only the base has, and only the head has.
pub(super) const UNMATCHED_KINDS: [(EditKind, &str); 2] =
    [(EditKind::Removed, "Removed"), (EditKind::Added, "Added")];
