//! The preconditions of a rule.

use std::fmt;

/// A precondition of a rule. If it does not hold, the rule is reported as skipped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Need {
    /// A metro map. On other diagrams the rule does not apply, so it is reported as skipped only
    /// if it is [enabled](crate::Oracle::enable) explicitly.
    Metro,
    /// A diagram that is not a metro map. On a metro map the rule does not apply, so it is not
    /// reported as skipped.
    Graph,
    /// Roles that identify scene items as nodes, edges and labels.
    Roles,
    /// Colours.
    Paint,
    /// The waypoints of the edges.
    Routes,
    /// The waypoints or the strokes of the edges.
    Paths,
    /// The source and target node of each edge.
    EdgeEnds,
    /// The reference layout that the SVG was rendered from.
    Plan,
    /// A call of [`Oracle::enable`](crate::Oracle::enable). Without it the rule is off.
    OptIn,
    /// A layout: the rule has no layer that checks an SVG.
    Layout,
    /// A value of each metric that has a limit.
    Metric,
}

impl fmt::Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Metro => "a metro map",
            Self::Graph => "a diagram that is not a metro map",
            Self::Paths => "to know the path of each edge",
            Self::Roles => "to know which shapes are nodes and edges",
            Self::Paint => "colours",
            Self::Routes => "the waypoints of the edges",
            Self::EdgeEnds => "a list of the edges and their ends",
            Self::Plan => "the reference layout",
            Self::OptIn => {
                "a severity or one of its tolerances in the config; it is off by default"
            }
            Self::Layout => "a map or layout JSON instead of an SVG",
            Self::Metric => "a value of each metric that has a limit",
        })
    }
}
