//! Sides of a rectangle, and flow directions.

use kurbo::{Axis, Line, Point, Rect, Vec2};
use serde::{Deserialize, Serialize};

use crate::geometry::compute_segment_distance;

/// A side of a rectangle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// Minimum x.
    Left,
    /// Maximum x.
    Right,
    /// Minimum y.
    Top,
    /// Maximum y.
    Bottom,
}

impl Side {
    /// Every side.
    pub const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Top, Self::Bottom];

    /// The opposite side.
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            Self::Top => Self::Bottom,
            Self::Bottom => Self::Top,
        }
    }

    /// The unit vector that points out of the rectangle.
    #[must_use]
    pub fn outward_normal(self) -> Vec2 {
        match self {
            Self::Left => Vec2::new(-1.0, 0.0),
            Self::Right => Vec2::new(1.0, 0.0),
            Self::Top => Vec2::new(0.0, -1.0),
            Self::Bottom => Vec2::new(0.0, 1.0),
        }
    }

    /// The axis of this side's normal.
    #[must_use]
    pub fn axis(self) -> Axis {
        match self {
            Self::Left | Self::Right => Axis::Horizontal,
            Self::Top | Self::Bottom => Axis::Vertical,
        }
    }

    /// The x or y of this side of `bounds`.
    #[must_use]
    pub fn coordinate_in(self, bounds: Rect) -> f64 {
        match self {
            Self::Left => bounds.x0,
            Self::Right => bounds.x1,
            Self::Top => bounds.y0,
            Self::Bottom => bounds.y1,
        }
    }

    /// Returns this side of `bounds` as a segment.
    #[must_use]
    pub fn to_segment(self, mut bounds: Rect) -> Line {
        let coordinate = self.coordinate_in(bounds);
        bounds.set_coords(self.axis(), coordinate, coordinate);
        Line::new((bounds.x0, bounds.y0), (bounds.x1, bounds.y1))
    }

    /// Returns the side of `bounds` that is nearest to `point`.
    #[must_use]
    pub fn find_nearest(bounds: Rect, point: Point) -> Self {
        let distance = |side: &Self| compute_segment_distance(side.to_segment(bounds), point);
        let nearest = Self::ALL.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.unwrap_or(Self::Left)
    }

    /// The name in a map and in reports.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
            Self::Top => "top",
            Self::Bottom => "bottom",
        }
    }
}

/// The direction of the edges inside a group.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FlowDirection {
    /// Left to right.
    #[default]
    #[serde(rename = "LR")]
    Right,
    /// Right to left.
    #[serde(rename = "RL")]
    Left,
    /// Top to bottom.
    #[serde(rename = "TB")]
    Down,
    /// Bottom to top.
    #[serde(rename = "BT")]
    Up,
}

impl FlowDirection {
    /// The downstream side.
    #[must_use]
    pub fn end_side(self) -> Side {
        match self {
            Self::Right => Side::Right,
            Self::Left => Side::Left,
            Self::Down => Side::Bottom,
            Self::Up => Side::Top,
        }
    }

    /// The upstream side.
    #[must_use]
    pub fn start_side(self) -> Side {
        self.end_side().opposite()
    }

    /// The direction whose downstream side is `side`.
    #[must_use]
    pub fn from_end_side(side: Side) -> Self {
        match side {
            Side::Right => Self::Right,
            Side::Left => Self::Left,
            Side::Bottom => Self::Down,
            Side::Top => Self::Up,
        }
    }

    /// The main axis.
    #[must_use]
    pub fn axis(self) -> Axis {
        self.end_side().axis()
    }
}
