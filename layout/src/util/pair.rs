//! Two-valued enums that index a `[T; 2]`, and a pair that [`Axis`] indexes.

use std::ops::{Index, IndexMut};

use itertools::Itertools;
use kurbo::Axis;

macro_rules! define_pair_index {
    ($(#[$doc:meta])* $name:ident { $first:ident, $second:ident }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $first,
            $second,
        }

        impl $name {
            pub const BOTH: [Self; 2] = [Self::$first, Self::$second];

            pub fn opposite(self) -> Self {
                match self {
                    Self::$first => Self::$second,
                    Self::$second => Self::$first,
                }
            }
        }

        impl<T> Index<$name> for [T; 2] {
            type Output = T;
            fn index(&self, index: $name) -> &T {
                &self[index as usize]
            }
        }

        impl<T> IndexMut<$name> for [T; 2] {
            fn index_mut(&mut self, index: $name) -> &mut T {
                &mut self[index as usize]
            }
        }
    };
}

define_pair_index! {
    /// An end of a directed edge.
    End { Source, Target }
}
define_pair_index! {
    /// An end of an interval of coordinates.
    Bound { Min, Max }
}
define_pair_index! {
    /// One of the two layers that are adjacent to a layer.
    LayerSide { Previous, Next }
}

impl End {
    pub fn target_if(condition: bool) -> Self {
        if condition { Self::Target } else { Self::Source }
    }

    /// -1 for the source, 1 for the target.
    pub fn sign(self) -> i32 {
        [-1, 1][self]
    }

    /// Returns the index of this end of a path of `length` elements, which must be at least 1.
    pub fn index_in(self, length: usize) -> usize {
        [0, length - 1][self]
    }
}

impl Bound {
    pub fn max_if(condition: bool) -> Self {
        if condition { Self::Max } else { Self::Min }
    }

    /// -1 for the minimum, 1 for the maximum.
    pub fn sign(self) -> i32 {
        [-1, 1][self]
    }
}

/// Returns the minimum and maximum of `values`, or two default values if there are none.
pub fn find_bounds<T: PartialOrd + Clone + Default>(values: impl Iterator<Item = T>) -> [T; 2] {
    values.minmax().into_option().unwrap_or_default().into()
}

pub const AXES: [Axis; 2] = [Axis::Horizontal, Axis::Vertical];

/// One value for each axis of the page.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PerAxis<T> {
    pub x: T,
    pub y: T,
}

impl<T> PerAxis<T> {
    pub fn from_fn(mut get_value: impl FnMut(Axis) -> T) -> Self {
        Self { x: get_value(Axis::Horizontal), y: get_value(Axis::Vertical) }
    }

    /// Assigns `main` to `main_axis` and `cross` to the other axis.
    pub fn from_main_and_cross(main_axis: Axis, main: T, cross: T) -> Self {
        match main_axis {
            Axis::Horizontal => Self { x: main, y: cross },
            Axis::Vertical => Self { x: cross, y: main },
        }
    }
}

impl<T> Index<Axis> for PerAxis<T> {
    type Output = T;
    fn index(&self, axis: Axis) -> &T {
        match axis {
            Axis::Horizontal => &self.x,
            Axis::Vertical => &self.y,
        }
    }
}

impl<T> IndexMut<Axis> for PerAxis<T> {
    fn index_mut(&mut self, axis: Axis) -> &mut T {
        match axis {
            Axis::Horizontal => &mut self.x,
            Axis::Vertical => &mut self.y,
        }
    }
}
