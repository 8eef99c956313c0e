//! Reads metro maps and lays them out.

mod diagnostic;
pub mod geometry;
pub mod limits;
pub mod map;
mod model;
mod parse;
mod phases;
mod style;
mod theme_file;
mod to_diagram;
mod util;
mod workflow;

pub use diagnostic::Diagnostic;
pub use geometry::GraphGeometry;
pub use geometry::page::{Layout, Legend, LegendKey, LegendRow};
pub use map::Map;
pub use parse::{ParseResult, is_other_diagram, parse};
pub use phases::page_layout::{PageOptions, lay_out_page};
pub use phases::{
    Decision, LayoutError, LayoutResult, lay_out_graph, lay_out_graph_observed, list_guards,
};
pub use style::Style;
pub use theme_file::apply_theme_files;
pub use workflow::{
    ImportedMap, ProcessMapping, WorkflowManager, import_nextflow, import_workflow,
    list_nextflow_processes,
};
