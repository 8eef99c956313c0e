//! Layout quality metrics. They are computed from the drawn geometry, so they compare across tools.

pub(crate) mod bends;
pub(crate) mod boxes;
pub(crate) mod crossings;
mod edges;
mod limits;
mod strokes;
#[cfg(test)]
mod tests;
mod values;

pub use limits::{Limit, LimitError, MetricLimits};
use railcheck_diagram::Diagram;
pub use values::Metrics;

use crate::context::Context;
use crate::need::Need;
use crate::tolerance::Tolerances;

/// Angles and ratios are rounded to two decimals.
const ROUNDING_SCALE: f64 = 100.0;

/// Computes the quality metrics of `diagram`.
///
/// ```
/// use railcheck_diagram::Diagram;
/// use railcheck_oracle::metrics::compute_metrics;
///
/// let diagram = Diagram::builder()
///     .station("a", (0.0, 0.0))
///     .station("b", (60.0, 40.0))
///     .edge("a", "b", [(0.0, 0.0), (60.0, 0.0), (60.0, 40.0)])
///     .build()?;
/// let metrics = compute_metrics(&diagram);
/// assert_eq!((metrics.bends, metrics.crossings), (Some(1), Some(0)));
/// # Ok::<(), railcheck_diagram::BuildError>(())
/// ```
#[must_use]
pub fn compute_metrics(diagram: &Diagram) -> Metrics {
    let tolerances = Tolerances::default();
    let context = &Context::new(diagram, None, &tolerances);
    let round_length = |value: f64| value.is_finite().then(|| value.round());
    let round_ratio = |value: f64| Some(round_length(value * ROUNDING_SCALE)? / ROUNDING_SCALE);
    let size = boxes::compute_content_bounds(diagram).map(|bounds| bounds.size());
    let box_metrics = Metrics {
        area: size.and_then(|size| round_length(size.area())),
        aspect_ratio: size.and_then(|size| round_ratio(size.width / size.height)),
        ..Metrics::default()
    };
    if !context.meets_need(Need::Roles) {
        return box_metrics;
    }
    let crossings = measure_within_budget(context, |context| {
        let angles = crossings::iter_crossings(context).map(|crossing| crossing.degrees);
        angles.fold((0, f64::INFINITY), |(count, min), angle| (count + 1, min.min(angle)))
    });
    let parallel_length = (!diagram.model.lines.is_empty())
        .then(|| measure_within_budget(context, strokes::compute_parallel_length));
    let measure_ratio = |measure: fn(&Context) -> Option<f64>| {
        round_ratio(measure_within_budget(context, measure)??)
    };
    Metrics {
        bends: Some(bends::count_bends(context)),
        crossings: crossings.map(|(count, _)| count),
        stroke_length: round_length(strokes::compute_stroke_length(context)),
        crossing_angle: crossings.and_then(|(_, angle)| round_ratio(angle)),
        angular_resolution: measure_ratio(edges::compute_angular_resolution),
        orthogonality: measure_ratio(strokes::compute_orthogonality),
        flow_direction: measure_ratio(edges::compute_flow_fraction),
        edge_length_deviation: measure_ratio(edges::compute_length_deviation),
        misaligned_sections: measure_within_budget(context, boxes::count_misaligned_groups),
        parallel_length: parallel_length.flatten().and_then(round_length),
        ..box_metrics
    }
}

/// Returns the result of `measure`, or `None` if it exceeds the work budget.
fn measure_within_budget<T>(context: &Context, measure: impl FnOnce(&Context) -> T) -> Option<T> {
    context.budget.reset();
    Some(measure(context)).filter(|_| !context.budget.is_exceeded())
}
