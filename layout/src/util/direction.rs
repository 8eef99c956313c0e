//! Directions on the routing grid, and the transform from a cluster's flow frame to the page.

use kurbo::{Affine, Axis};
use railcheck_diagram::{FlowDirection, Side};

use super::pair::{Bound, PerAxis};

/// A point of the routing grid. Cells have odd coordinates and channels have even ones.
pub type GridPoint = PerAxis<i32>;

/// A side of a box, interpreted as the direction of its outward normal.
pub trait Direction: Copy {
    /// The axis whose coordinate is constant in this direction.
    fn cross_axis(self) -> Axis;
    /// The end of its axis that this direction points to.
    fn bound(self) -> Bound;
    /// 1 if the coordinate increases in this direction, else -1.
    fn sign(self) -> i32 {
        self.bound().sign()
    }
    /// 1 if the cross-axis coordinate increases to the right of this direction, else -1.
    fn right_sign(self) -> i32;
    /// Whether the perpendicular direction `next` is a right turn from this one.
    fn is_right_turn(self, next: Self) -> bool {
        next.sign() == self.right_sign()
    }
    /// Returns the neighbour of `point` in this direction.
    fn step_from(self, mut point: GridPoint) -> GridPoint {
        point[self.cross_axis().cross()] += self.sign();
        point
    }
}

impl Direction for Side {
    fn cross_axis(self) -> Axis {
        self.axis().cross()
    }

    fn bound(self) -> Bound {
        Bound::max_if(matches!(self, Self::Right | Self::Bottom))
    }

    fn right_sign(self) -> i32 {
        if matches!(self, Self::Right | Self::Top) { 1 } else { -1 }
    }
}

/// Returns the two sides of a box on `axis`, indexed by [`Bound`].
pub fn get_sides(axis: Axis) -> [Side; 2] {
    match axis {
        Axis::Horizontal => [Side::Left, Side::Right],
        Axis::Vertical => [Side::Top, Side::Bottom],
    }
}

/// Returns the transform from the flow frame, where x is the main axis and y the cross axis, to
/// the page. The cross-axis coordinate always increases with the page's.
pub fn get_flow_transform(flow: FlowDirection) -> Affine {
    let sign = f64::from(flow.end_side().sign());
    match flow.axis() {
        Axis::Horizontal => Affine::new([sign, 0.0, 0.0, 1.0, 0.0, 0.0]),
        Axis::Vertical => Affine::new([0.0, sign, 1.0, 0.0, 0.0, 0.0]),
    }
}
