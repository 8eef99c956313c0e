//! Graphviz: one `<g>` per element, with its kind as the class and its name in `<title>`.

use railcheck_diagram::Role;

use crate::svg::dialect::interface::Dialect;
use crate::svg::dialect::model_builder::{ElementRole, ModelBuilder};
use crate::svg::display_list::DisplayList;
use crate::svg::element::{Element, find_child, get_tag, has_class, iter_classes, iter_elements};
use crate::svg::error::SvgError;

pub(crate) struct Graphviz;

impl Dialect for Graphviz {
    fn name(&self) -> &'static str {
        "graphviz"
    }

    fn matches_svg(&self, root: Element, _: &DisplayList) -> bool {
        iter_elements(root).any(|element| get_tag(element) == "g" && has_class(element, &["graph"]))
    }

    fn assign_roles(
        &self,
        root: Element,
        _: &DisplayList,
        builder: &mut ModelBuilder,
    ) -> Result<(), SvgError> {
        for group in iter_elements(root).filter(|&element| get_tag(element) == "g") {
            let title = || find_child(group, "title").and_then(|title| title.text());
            let name = || title().or(group.attribute("id")).unwrap_or_default();
            match iter_classes(group).next() {
                Some("graph") => assign_graph_roles(group, builder),
                Some("node") => _ = builder.add_node(group, name()),
                Some("cluster") => _ = builder.add_group(group, name()),
                Some("edge") => {
                    let edge = builder.add_edge(group, name());
                    builder.add_endpoint_names(edge, name(), &["->", "--"]);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn assign_graph_roles(graph: Element, builder: &mut ModelBuilder) {
    let first = graph.children().find(|&child| child.is_element() && get_tag(child) != "title");
    if let Some(background) = first.filter(|&first| get_tag(first) == "polygon") {
        builder.set_role(background, ElementRole::Background);
    }
    for text in graph.children().filter(|&child| get_tag(child) == "text") {
        builder.set_role(text, ElementRole::Fixed(Role::Title, None));
    }
}
