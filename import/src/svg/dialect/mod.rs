//! Assigns roles to a display list and builds the model.
//!
//! A dialect sets only the role of XML elements. `role_assignment` then derives the role and owner
//! of each display item from its nearest such ancestor, in the same way for every dialect.
//! `declared` roles replace those of a dialect, and `inference` assigns the remaining ones.

mod completion;
mod d2;
mod declared;
mod drawio;
mod drawio_model;
mod endpoints;
mod graphviz;
mod inference;
mod interface;
mod mermaid;
mod mermaid_sequence;
pub(crate) mod metro;
mod model_builder;
mod naming;
mod plantuml;
mod plantuml_sequence;
mod role_assignment;

use railcheck_diagram::{Diagram, Limitation};

use crate::svg::dialect::completion::complete_graph;
use crate::svg::dialect::d2::D2;
use crate::svg::dialect::declared::{assign_declared_roles, hide_displaced_nodes};
use crate::svg::dialect::drawio::DrawIo;
use crate::svg::dialect::graphviz::Graphviz;
use crate::svg::dialect::inference::infer_roles;
use crate::svg::dialect::interface::Dialect;
use crate::svg::dialect::mermaid::Mermaid;
use crate::svg::dialect::metro::Metro;
use crate::svg::dialect::model_builder::ModelBuilder;
use crate::svg::dialect::plantuml::PlantUml;
use crate::svg::dialect::role_assignment::{apply_element_roles, build_scene};
use crate::svg::display_list::DisplayList;
use crate::svg::document::Document;
use crate::svg::error::SvgError;
use crate::svg::options::ReadOptions;

/// The first entry that matches an SVG reads it.
const DIALECTS: &[&dyn Dialect] = &[&DrawIo, &D2, &Mermaid, &Metro, &PlantUml, &Graphviz];

pub(crate) fn build_diagram<'a>(
    document: &Document<'a>,
    options: &ReadOptions,
    mut display_list: DisplayList<'a>,
) -> Result<Diagram, SvgError> {
    let root = document.root;
    let dialect = DIALECTS.iter().find(|dialect| dialect.matches_svg(root, &display_list));
    let mut builder = ModelBuilder::default();
    if let Some(dialect) = dialect {
        dialect.assign_roles(root, &display_list, &mut builder)?;
    }
    // A chart or sequence diagram can match a dialect and have no nodes.
    let model_dialect = dialect.filter(|_| !builder.is_empty());
    if model_dialect.is_none() {
        builder.clear_model();
    }
    let has_declared_roles = assign_declared_roles(document, options, &mut builder)?;
    apply_element_roles(&mut builder, &mut display_list);
    let mut inference = None;
    let is_inference_requested =
        dialect.is_some_and(|dialect| dialect.needs_inference(root, &display_list));
    if model_dialect.is_none() || is_inference_requested {
        inference = infer_roles(&mut display_list, &mut builder);
        if inference.is_none() {
            document.record_limitation(Limitation::InferenceLimit);
        }
    }
    let canvas = display_list.canvas;
    let mut scene = build_scene(display_list);
    // A dialect that relies on inference also completes an entirely inferred model.
    match model_dialect.or(dialect.filter(|_| is_inference_requested)) {
        Some(dialect) => dialect.complete_model(&mut builder, &mut scene.items),
        None => complete_graph(&mut builder, &mut scene.items),
    }
    if has_declared_roles {
        hide_displaced_nodes(&mut builder, &scene.items);
    }
    Ok(Diagram {
        canvas,
        model: builder.model,
        scene,
        dialect: dialect.map(|dialect| dialect.name()),
        inference,
        ..Diagram::default()
    })
}
