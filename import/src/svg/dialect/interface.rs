//! The interface that each entry of the dialect table implements.

use railcheck_diagram::SceneItem;

use crate::svg::dialect::completion::complete_graph;
use crate::svg::dialect::model_builder::ModelBuilder;
use crate::svg::display_list::DisplayList;
use crate::svg::element::Element;
use crate::svg::error::SvgError;

/// The conventions of one SVG generator. Both the XML and the geometry are available, so an
/// implementation may use either alone.
pub(crate) trait Dialect {
    /// The identifier stored in [`Diagram::dialect`](railcheck_diagram::Diagram::dialect).
    fn name(&self) -> &'static str;

    /// Whether the SVG is in this dialect.
    fn matches_svg(&self, root: Element, display_list: &DisplayList) -> bool;

    /// Adds nodes, edges and groups to `builder`, and sets the roles of their elements.
    fn assign_roles(
        &self,
        root: Element,
        display_list: &DisplayList,
        builder: &mut ModelBuilder,
    ) -> Result<(), SvgError>;

    /// Whether the items that [`assign_roles`](Self::assign_roles) leaves without a role get an
    /// inferred one. They always do if it adds no node.
    fn needs_inference(&self, _root: Element, _display_list: &DisplayList) -> bool {
        false
    }

    /// Derives the rest of the model from `items`, whose roles and owners are set.
    fn complete_model(&self, builder: &mut ModelBuilder, items: &mut Vec<SceneItem>) {
        complete_graph(builder, items);
    }
}
