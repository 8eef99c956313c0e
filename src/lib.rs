//! Renders metro maps and checks diagrams for visual defects.
//!
//! Inputs and outputs are text or bytes. Only the `cli` module, behind the default feature of the
//! same name, uses the file system, the clock or threads; other callers can supply them as a [`Host`].
//!
//! | To | Use |
//! |---|---|
//! | Check SVG, layout JSON or map text | [`check_source`], [`Config::parse`] |
//! | Check the SVG that another tool renders from a source | [`extract_diagram_sources`], [`DiagramSource::check_rendered`] |
//! | Format the results | [`CheckedSource::to_report`], [`oracle::report::Report`] |
//! | Render a map | [`draw_map`], [`Drawing::export`] |
//! | Describe a map and its layout | [`MapInfo`], [`Explanation`] |
//!
//! ```
//! use railcheck::{Settings, Source};
//!
//! let source = Source { path: "map.mmd".into(), text: "graph LR\n trim --> align".into() };
//! let mut settings = Settings::default();
//! settings.set("theme", "seqera")?;
//! let drawing = railcheck::draw_map(&source, &settings)?;
//! assert_eq!(drawing.validate(&drawing.to_svg()), []);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod checked_source;
#[cfg(feature = "cli")]
pub mod cli;
mod config;
mod diagram_source;
mod error;
mod explanation;
mod format;
mod gallery_settings;
mod host;
mod icon;
mod info;
mod input_graph;
mod line_index;
mod manifest;
mod pipeline;
mod role_entry;
mod settings;
mod source;
mod source_check;

pub use check::{CheckOptions, InputKind, check_source, check_source_with};
pub use checked_source::{CheckedSource, is_annotated_svg};
pub use config::{Config, IgnoreEntry};
pub use diagram_source::{
    DiagramSource, SourceLanguage, extract_diagram_sources, is_markdown_path,
};
pub use error::Error;
pub use explanation::Explanation;
pub use format::Format;
pub use gallery_settings::GallerySettings;
pub use host::{DefaultHost, Host};
pub use info::MapInfo;
pub use input_graph::InputGraph;
pub use manifest::validate_manifest;
pub use pipeline::{Drawing, draw_map, draw_map_with, parse_map};
#[cfg(feature = "cli")]
pub use railcheck_gallery as gallery;
pub use railcheck_layout as layout;
pub use railcheck_oracle as oracle;
pub use railcheck_render as render;
pub use role_entry::RoleEntry;
pub use settings::Settings;
pub use source::Source;
