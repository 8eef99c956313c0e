//! The values of the metrics.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

/// The quality metrics of a diagram. A metric is `None` if the diagram lacks the roles or elements
/// that it measures, or if thousands of coincident strokes exceed the work budget.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// Turns of a stroke, sharp or rounded. Each line of a bundle has its own.
    pub bends: Option<usize>,
    /// Crossings of two different lines or edges outside node markers.
    pub crossings: Option<usize>,
    /// The length of the lines or edges in px, with a line's shared trunks counted once.
    #[serde(rename = "ink")]
    pub stroke_length: Option<f64>,
    /// The area in px² of the diagram's bounding box, without title and legend.
    pub area: Option<f64>,
    /// The width of that box divided by its height.
    pub aspect_ratio: Option<f64>,
    /// The smallest acute angle at a crossing, in degrees.
    pub crossing_angle: Option<f64>,
    /// The smallest angle between two edges of one node, in degrees.
    pub angular_resolution: Option<f64>,
    /// From 0 if every segment is at 45° to 1 if every segment is axis-aligned, weighted by length.
    pub orthogonality: Option<f64>,
    /// The fraction of edges that point within 90° of their mean direction.
    pub flow_direction: Option<f64>,
    /// The standard deviation of the edge lengths, divided by their mean.
    pub edge_length_deviation: Option<f64>,
    /// Groups whose top is not aligned with that of the nearest group to their right.
    pub misaligned_sections: Option<usize>,
    /// The length in px over which two segments of one metro line are side by side.
    pub parallel_length: Option<f64>,
}

impl Metrics {
    /// Returns the JSON key, the value and the unit suffix of each metric.
    #[expect(clippy::cast_precision_loss, reason = "counts are far below 2^52")]
    pub(super) fn list_values(&self) -> [(&'static str, Option<f64>, &'static str); 12] {
        let to_float = |count: Option<usize>| count.map(|count| count as f64);
        [
            ("bends", to_float(self.bends), ""),
            ("crossings", to_float(self.crossings), ""),
            ("ink", self.stroke_length, " px"),
            ("area", self.area, " px²"),
            ("aspect_ratio", self.aspect_ratio, ""),
            ("crossing_angle", self.crossing_angle, "°"),
            ("angular_resolution", self.angular_resolution, "°"),
            ("orthogonality", self.orthogonality, ""),
            ("flow_direction", self.flow_direction, ""),
            ("edge_length_deviation", self.edge_length_deviation, ""),
            ("misaligned_sections", to_float(self.misaligned_sections), ""),
            ("parallel_length", self.parallel_length, " px"),
        ]
    }
}

/// Lists the metrics that have a value.
impl fmt::Display for Metrics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut parts = self.list_values().into_iter().filter_map(|(key, value, unit)| {
            Some(format!("{} {}{unit}", key.replace('_', " "), value?))
        });
        let text = parts.join(", ");
        formatter.write_str(if text.is_empty() { "no measurable metric" } else { &text })
    }
}
