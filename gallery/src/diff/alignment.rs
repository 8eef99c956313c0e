//! Estimates the translation between two layouts of one diagram.

use itertools::Itertools;
use kurbo::Vec2;
use railcheck_oracle::diagram::geometry::quantise_point;

/// Displacements in one cell of this size, in px, count as equal.
const CELL_SIZE_PX: f64 = 0.5;

/// Returns the most frequent of `displacements`, preferring the shortest, or zero if none occurs
/// twice.
pub(super) fn find_dominant_displacement(displacements: impl Iterator<Item = Vec2>) -> Vec2 {
    let cells = displacements
        .filter(|displacement| displacement.is_finite())
        .into_group_map_by(|displacement| quantise_point(displacement.to_point(), CELL_SIZE_PX));
    let repeated = cells.into_iter().filter(|(_, members)| members.len() > 1);
    let dominant = repeated.min_by_key(|&((x, y), ref members)| {
        (std::cmp::Reverse(members.len()), x.unsigned_abs().saturating_add(y.unsigned_abs()), x, y)
    });
    dominant.map_or(Vec2::ZERO, |(_, members)| members[0])
}
