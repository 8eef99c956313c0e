//! Saturating numeric conversions, and the weighted mean.

/// Absolute tolerance for floating-point rounding error, in px or in lanes.
pub const EPSILON: f64 = 1e-6;

/// Converts a count or index. The limits on a map keep it far from saturating.
pub fn usize_to_i32(count: usize) -> i32 {
    i32::try_from(count).unwrap_or(i32::MAX)
}

/// Converts a count or index, saturating as [`usize_to_i32`] does.
pub fn usize_to_f64(count: usize) -> f64 {
    f64::from(usize_to_i32(count))
}

/// Rounds to the nearest integer, saturating at the bounds of `i32`.
#[expect(clippy::cast_possible_truncation, reason = "the value is rounded and the cast saturates")]
pub fn round_to_i32(value: f64) -> i32 {
    value.round() as i32
}

/// Returns the minimum number of lanes, `pitch` px each, that covers `length` px.
pub fn ceil_to_lanes(length: f64, pitch: f64) -> i32 {
    round_to_i32((length / pitch - EPSILON).ceil())
}

/// Returns the mean of `(value, weight)` pairs, or `None` if the total weight is not positive.
pub fn compute_weighted_mean(pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let accumulate = |(sum, total), (value, weight)| (sum + value * weight, total + weight);
    let (sum, total_weight): (f64, f64) = pairs.into_iter().fold((0.0, 0.0), accumulate);
    (total_weight > 0.0).then(|| sum / total_weight)
}
