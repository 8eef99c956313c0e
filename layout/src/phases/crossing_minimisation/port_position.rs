//! The sort key of the ports on one cluster side.

use std::ops::Mul;

use railcheck_diagram::PortRole;

use crate::util::numeric::usize_to_i32;

/// A port's position on its side. Multiplying by -1 reverses the order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PortPosition {
    layer: i32,
    /// Within a layer, entries are upstream of exits.
    role: i32,
    index_in_layer: i32,
}

impl PortPosition {
    /// `layer_sign` and `index_sign` are 1 if the position increases with `layer` and with
    /// `index_in_layer`, and -1 if it decreases. `layer_sign` is 0 on a side across the flow axis.
    pub fn new(
        layer: usize,
        role: PortRole,
        layer_sign: i32,
        index_in_layer: usize,
        index_sign: i32,
    ) -> Self {
        Self {
            layer: usize_to_i32(layer) * layer_sign,
            role: i32::from(role == PortRole::Exit) * layer_sign,
            index_in_layer: usize_to_i32(index_in_layer) * index_sign,
        }
    }
}

impl Mul<i32> for PortPosition {
    type Output = Self;

    fn mul(self, sign: i32) -> Self {
        Self {
            layer: self.layer * sign,
            role: self.role * sign,
            index_in_layer: self.index_in_layer * sign,
        }
    }
}

#[test]
fn layer_and_role_outrank_any_index_in_the_layer() {
    for index in [0, 1_023, 1_024, 5_000, 1_000_000] {
        let entry = PortPosition::new(3, PortRole::Entry, 1, index, 1);
        let exit = PortPosition::new(3, PortRole::Exit, 1, index, -1);
        let next_layer = PortPosition::new(4, PortRole::Entry, 1, index, -1);
        assert!(entry < exit && exit < next_layer, "{index}");
        assert!(entry * -1 > exit * -1 && exit * -1 > next_layer * -1, "{index}");
    }
}
