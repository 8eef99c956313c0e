//! Infers roles from geometry and paint order, for the items to which no markup gives one.
//!
//! `drawing` holds the texts, closed regions and open curves. Each further module is one stage that
//! annotates it, in the order of [`infer_roles`]. `docs/roles.md` describes the heuristics.

mod arrowheads;
mod bodies;
mod connectors;
mod containers;
mod content;
mod drawing;
mod labels;
mod lines;
mod outlined_text;
mod output;
mod sketch;
mod symbols;

use railcheck_diagram::{ContentKind, Inference};

use crate::svg::dialect::inference::drawing::Drawing;
use crate::svg::dialect::model_builder::ModelBuilder;
use crate::svg::display_list::DisplayList;

/// Sets the role and owner of the items of `display_list` that have none, and adds their elements
/// to `builder`. Changes nothing unless the content is a graph. Returns `None` if the work budget is
/// exceeded.
pub(crate) fn infer_roles(
    display_list: &mut DisplayList,
    builder: &mut ModelBuilder,
) -> Option<Inference> {
    let mut items = sketch::normalise_strokes(&display_list.items);
    let mut drawing = Drawing::new(&items, display_list.canvas, display_list.background);
    outlined_text::find_outlined_texts(&mut drawing);
    arrowheads::attach_arrowheads(&mut drawing, &items);
    bodies::build_bodies(&mut drawing);
    lines::find_lifelines(&mut drawing);
    lines::find_legend_samples(&mut drawing);
    lines::find_metro_lines(&mut drawing);
    containers::classify_containers(&mut drawing);
    symbols::classify_symbols(&mut drawing);
    containers::assign_parents(&mut drawing);
    connectors::find_edges(&mut drawing);
    labels::assign_texts(&mut drawing);
    if drawing.budget.is_exceeded() {
        return None;
    }
    let has_declared_elements = !builder.is_empty() || !builder.model.edges.is_empty();
    let content = if has_declared_elements {
        ContentKind::Graph
    } else {
        content::classify_content(&drawing)
    };
    if content != ContentKind::Graph {
        return Some(Inference { content, ..Inference::default() });
    }
    let inference = output::write_roles(&drawing, &mut items, builder);
    display_list.items = items;
    Some(inference)
}
