//! The root type: a model, a scene and a canvas.

use std::collections::BTreeSet;

use kurbo::Rect;

use crate::inference::Inference;
use crate::limitation::Limitation;
use crate::model::Model;
use crate::scene::{ElementRef, Scene};
use crate::source_defect::SourceDefect;

/// A diagram from a layout engine or from an SVG. Lengths are in px, and the y axis points down.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Diagram {
    /// The viewport.
    pub canvas: Rect,
    /// The graph that the diagram represents.
    pub model: Model,
    /// The geometry that is drawn.
    pub scene: Scene,
    /// The parts of the source that the reader could not interpret.
    pub limitations: BTreeSet<Limitation>,
    /// Evidence that the tool that wrote the source failed.
    pub source_defects: Vec<SourceDefect>,
    /// The SVG dialect that assigned the roles, such as `graphviz`. `None` for a layout, and for an
    /// SVG that matches no dialect.
    pub dialect: Option<&'static str>,
    /// The result of role inference, if the markup of an SVG did not give all roles.
    pub inference: Option<Inference>,
}

impl Diagram {
    /// Whether the role of `element` was inferred from weak evidence.
    #[must_use]
    pub fn has_weak_evidence(&self, element: ElementRef) -> bool {
        self.inference.as_ref().is_some_and(|inference| inference.weak_elements.contains(&element))
    }
}
