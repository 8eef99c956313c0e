//! What role inference concluded about an SVG whose markup has no roles.

use std::collections::BTreeSet;
use std::fmt;

use kurbo::Point;

use crate::scene::ElementRef;

/// The result of inferring roles from geometry and paint order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Inference {
    /// What the SVG shows. Only a [`ContentKind::Graph`] has nodes, edges and groups.
    pub content: ContentKind,
    /// The elements whose role is uncertain. An error that involves one is reported as a warning.
    pub weak_elements: BTreeSet<ElementRef>,
    /// The nodes and groups whose role the markup or a selector gives.
    pub declared_elements: BTreeSet<ElementRef>,
    /// The edge ends that touch nothing although the other edges are attached, each with its index
    /// into [`Model::edges`](crate::Model::edges).
    pub dangling_ends: Vec<(usize, Point)>,
}

/// What an SVG shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ContentKind {
    /// Shapes that contain text, or that lines connect.
    #[default]
    Graph,
    /// A plot of data, with a numeric axis or labelled bars.
    Chart,
    /// A drawing in which no node or edge was found.
    Illustration,
    /// An icon or logo: a small or simple drawing with at most a few words.
    Icon,
}

impl fmt::Display for ContentKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Graph => "a graph",
            Self::Chart => "a chart",
            Self::Illustration => "an illustration",
            Self::Icon => "an icon or logo",
        })
    }
}
