//! The [`Diagram`] type that every rule checks, with geometry, text metrics and an XML writer.

pub mod budget;
mod builder;
mod color;
mod diagram;
mod direction;
pub mod geometry;
mod inference;
mod limitation;
pub mod manifest;
mod model;
mod route;
mod scene;
mod severity;
mod source_defect;
pub mod suggest;
#[cfg(feature = "fonts")]
pub mod text;
pub mod xml;

pub use builder::{BuildError, DiagramBuilder, IntoRect};
pub use color::{Rgba, SchemeColors};
pub use diagram::Diagram;
pub use direction::{FlowDirection, Side};
pub use inference::{ContentKind, Inference};
pub use limitation::Limitation;
pub use model::{
    DiagramKind, Edge, EdgeEnd, Group, GroupId, LineId, MetroLine, Model, Node, NodeId, NodeKind,
    NodePort, Port, PortRole, Routing, Vertex,
};
pub use route::{Route, Waypoint};
pub use scene::{ElementRef, Geometry, Role, Scene, SceneItem, StrokeStyle, TextLayout, TextRun};
pub use severity::Severity;
pub use source_defect::{SourceDefect, SourceDefectKind};
