//! Optional bounds on the metrics.

use std::collections::BTreeMap;

use railcheck_diagram::suggest::find_closest_name;
use serde::Deserialize;

use super::values::Metrics;
use crate::check_result::{CheckResult, SkippedRule};
use crate::need::Need;
use crate::violation::{Layer, Violation};

/// The inclusive range of one metric.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as `{ max = 5 }` or `{ min = 30 }`")]
pub struct Limit {
    /// The smallest value that passes.
    pub min: Option<f64>,
    /// The largest value that passes.
    pub max: Option<f64>,
}

/// An error from [`MetricLimits::set`].
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum LimitError {
    /// No metric has this name.
    #[error("unknown metric `{name}`; did you mean `{closest}`?")]
    Unknown {
        /// The requested name.
        name: String,
        /// The most similar name that exists.
        closest: &'static str,
    },
    /// The range has no bound, has a bound that is not finite, or is empty.
    #[error("a limit needs a finite `min` or `max`, and `min` must not exceed `max`")]
    Range,
}

/// A range for each of some metrics.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MetricLimits(BTreeMap<&'static str, Limit>);

impl MetricLimits {
    /// Sets the limit of the metric called `name`, in kebab or snake case.
    ///
    /// # Errors
    /// The name is unknown, or the range is invalid.
    pub fn set(&mut self, name: &str, limit: Limit) -> Result<(), LimitError> {
        let key = name.replace('-', "_");
        let closest = find_closest_name(&key, Metrics::default().list_values().map(|row| row.0));
        if closest != key {
            return Err(LimitError::Unknown { name: name.to_owned(), closest });
        }
        let bounds: Vec<_> = limit.min.into_iter().chain(limit.max).collect();
        if bounds.is_empty() || !bounds.is_sorted() || !bounds.iter().all(|x| x.is_finite()) {
            return Err(LimitError::Range);
        }
        self.0.insert(closest, limit);
        Ok(())
    }

    /// Whether no metric has a limit.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns a `metric-limit` error for each of `metrics` that is outside its range. The rule is
    /// listed as skipped if a metric that has a limit has no value.
    #[must_use]
    pub fn check(&self, metrics: &Metrics) -> CheckResult {
        let (rule, mut result) = (Violation::METRIC_LIMIT_RULE, CheckResult::default());
        for (key, value, unit) in metrics.list_values() {
            let Some(limit) = self.0.get(key) else { continue };
            let Some(value) = value else {
                result.skipped = vec![SkippedRule { rule, need: Need::Metric }];
                continue;
            };
            let (relation, bound) = match (limit.min, limit.max) {
                (Some(min), _) if value < min => ("below the minimum", min),
                (_, Some(max)) if value > max => ("above the maximum", max),
                _ => continue,
            };
            let message = format!("metric `{key}` is {value}{unit}, {relation} of {bound}{unit}");
            result.violations.push(Violation {
                elements: vec![key.to_owned()],
                amount: Some(value),
                ..Violation::new_error(rule, Layer::Layout, message)
            });
        }
        result
    }
}
