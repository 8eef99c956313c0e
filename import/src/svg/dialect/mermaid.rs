//! Mermaid. Up to version 11, names are encoded in ids; from version 13, in `data-ast`.

use railcheck_diagram::{ElementRef, Role, SceneItem};

use crate::svg::dialect::completion::complete_graph;
use crate::svg::dialect::interface::Dialect;
use crate::svg::dialect::mermaid_sequence::{
    assign_sequence_roles, has_messages_or_notes, mark_number_discs,
};
use crate::svg::dialect::model_builder::{DECORATION, ElementRole, ModelBuilder};
use crate::svg::display_list::DisplayList;
use crate::svg::element::{Element, find_child, get_tag, has_class, iter_elements};
use crate::svg::error::SvgError;

const NODE_CLASSES: &[&str] = &[
    "node",
    "rough-node",
    "icon-shape",
    "image-shape",
    "architecture-service",
    "mindmap-node",
    "classGroup",
];
const GROUP_CLASSES: &[&str] =
    &["cluster", "statediagram-cluster", "architecture-group", "node-bkg"];
const EDGE_CLASSES: &[&str] =
    &["edge", "edgePath", "flowchart-link", "transition", "relation", "relationshipLine"];

pub(crate) struct Mermaid;

impl Dialect for Mermaid {
    fn name(&self) -> &'static str {
        "mermaid"
    }

    fn matches_svg(&self, root: Element, _: &DisplayList) -> bool {
        root.has_attribute("data-mermaid-version")
            || root.has_attribute("aria-roledescription")
                && root.attribute("role") == Some("graphics-document document")
            // Before version 10, only the style sheet identifies the tool.
            || root.children().filter(|&child| get_tag(child) == "style").any(|style| {
                style.text().is_some_and(|sheet| sheet.contains("--mermaid-font-family"))
            })
    }

    fn assign_roles(
        &self,
        root: Element,
        _: &DisplayList,
        builder: &mut ModelBuilder,
    ) -> Result<(), SvgError> {
        if is_sequence(root) {
            assign_sequence_roles(root, builder);
            return Ok(());
        }
        let prefix = format!("{}-", root.attribute("id").unwrap_or_default());
        let is_c4 = root.attribute("aria-roledescription") == Some("c4");
        for element in iter_elements(root) {
            let id = element.attribute("data-id").or(element.attribute("id"));
            let id = id.map(|id| id.strip_prefix(&prefix).unwrap_or(id));
            let ast = element.attribute("data-ast").and_then(|ast| Some(ast.split_once(':')?.1));
            let generate_id = || format!("#{}", element.id().get());
            let name = || ast.or(id.map(parse_node_name)).map_or_else(generate_id, str::to_owned);
            let is_composite = || element.children().any(|child| has_class(child, &["composite"]));
            match builder.find_role(element) {
                Some(ElementRole::Node(node)) if has_class(element, &["background"]) => {
                    builder.set_role(
                        element,
                        ElementRole::Fixed(Role::Decoration, Some(ElementRef::Node(node))),
                    );
                }
                _ if has_class(element, &["background"]) => builder.set_role(element, DECORATION),
                // A Gantt chart draws its `today` line even when it is outside the canvas.
                _ if has_class(element, &["today"]) => {
                    builder.set_role(element, ElementRole::Ignored);
                }
                _ if has_class(element, &["marker"]) => {
                    builder.set_role(element, ElementRole::Fixed(Role::Arrow, None));
                }
                Some(ElementRole::Node(_) | ElementRole::Edge(_)) => {}
                Some(ElementRole::Group(_)) if get_tag(element) != "g" => {}
                _ if has_class(element, GROUP_CLASSES)
                    || has_class(element, NODE_CLASSES) && is_composite() =>
                {
                    builder.add_group(element, &derive_stable_group_id(element, name(), builder));
                }
                _ if has_class(element, NODE_CLASSES) => {
                    let node = builder.add_node(element, &name());
                    // The id of an ER relationship contains the full ids of its entities.
                    builder.nodes.extend(
                        id.filter(|id| id.starts_with("entity-")).map(|id| (id.to_owned(), node)),
                    );
                }
                _ if is_legacy_entity(element) => _ = builder.add_unnamed_node(element),
                _ if has_class(element, EDGE_CLASSES) || element.has_attribute("data-edge") => {
                    assign_edge_role(
                        element,
                        &id.map_or_else(generate_id, str::to_owned),
                        ast,
                        builder,
                    );
                }
                // A C4 diagram's relations have neither class nor id.
                _ if is_c4
                    && ["marker-start", "marker-end"]
                        .iter()
                        .any(|&name| element.has_attribute(name)) =>
                {
                    builder.add_edge(element, &generate_id());
                }
                _ if has_class(element, &["edgeLabel", "label"]) => {
                    if let Some(&edge) = id.and_then(|id| builder.edges.get(id)) {
                        builder.set_role(element, ElementRole::Edge(edge));
                    }
                }
                _ => {}
            }
        }
        bind_labels_by_order(root, builder);
        Ok(())
    }

    fn complete_model(&self, builder: &mut ModelBuilder, items: &mut Vec<SceneItem>) {
        mark_number_discs(items);
        complete_graph(builder, items);
    }
}

fn is_sequence(root: Element) -> bool {
    root.attribute("aria-roledescription").is_none_or(|kind| kind == "sequence")
        && !iter_elements(root).any(|element| has_class(element, NODE_CLASSES))
        && has_messages_or_notes(root)
}

/// Up to version 10, an ER entity is a group without a class.
fn is_legacy_entity(element: Element) -> bool {
    element.first_element_child().is_some_and(|first| has_class(first, &["entityBox"]))
}

/// Up to version 10, labels have no id, and are in the same order as their edges.
fn bind_labels_by_order(root: Element, builder: &mut ModelBuilder) {
    let label_lists = iter_elements(root).filter(|&element| has_class(element, &["edgeLabels"]));
    let list_pairs =
        label_lists.filter_map(|labels| Some((labels.prev_sibling_element()?, labels)));
    for (edge_list, label_list) in list_pairs.chain([(root, root)]) {
        let edges = edge_list.children().filter_map(|child| match builder.get_role(child)? {
            ElementRole::Edge(edge) => Some(edge),
            _ => None,
        });
        let edges: Vec<_> = edges.collect();
        let labels = label_list
            .children()
            .filter(|&child| has_class(child, &["edgeLabel", "relationshipLabel"]));
        let has_id = |label: Element| {
            label.has_attribute("data-id")
                || find_child(label, "g").is_some_and(|inner| inner.has_attribute("data-id"))
        };
        if labels.clone().count() != edges.len() || labels.clone().any(has_id) {
            continue;
        }
        for (label, edge) in labels.zip(edges) {
            builder.set_role(label, ElementRole::Edge(edge));
            let backgrounds = label.descendants().chain(label.prev_sibling_element());
            for background in backgrounds.filter(|&element| get_tag(element) == "rect") {
                builder.set_role(
                    background,
                    ElementRole::Fixed(Role::Decoration, Some(ElementRef::Edge(edge))),
                );
            }
        }
    }
}

fn assign_edge_role(element: Element, id: &str, ast: Option<&str>, builder: &mut ModelBuilder) {
    let edge = builder.intern_edge(id);
    // An architecture diagram puts an edge's arrowheads and label next to its path.
    let container = element.parent().filter(|parent| {
        parent.parent().is_some_and(|list| has_class(list, &["architecture-edges"]))
    });
    builder.set_role(container.unwrap_or(element), ElementRole::Edge(edge));
    if let Some(ends) = ast {
        builder.add_endpoint_names(
            edge,
            ends.rsplit_once('@').map_or(ends, |(ends, _)| ends),
            &["->", ">"],
        );
    } else if let Some((kind, rest)) = id.split_once(['_', '-']) {
        let ends = if kind == "L" || kind == "id" { strip_counter(rest) } else { rest };
        builder.add_endpoint_names(edge, ends, &["_", "-"]);
    }
}

/// Mermaid numbers subgraphs that have no id, so inserting one renumbers the rest. Uses the title
/// of such a subgraph instead.
fn derive_stable_group_id(group: Element, name: String, builder: &ModelBuilder) -> String {
    let title = || {
        let label = group.children().find(|&child| has_class(child, &["cluster-label"]))?;
        let texts = label.descendants().filter(Element::is_text).filter_map(|node| node.text());
        Some(texts.collect::<String>().trim().to_owned())
    };
    let is_numbered =
        name.strip_prefix("subGraph").is_some_and(|suffix| suffix.parse::<u32>().is_ok());
    let title = is_numbered.then(title).flatten();
    title.filter(|title| !title.is_empty() && !builder.groups.contains_key(title)).unwrap_or(name)
}

fn parse_node_name(id: &str) -> &str {
    match id.split_once('-') {
        Some(("flowchart" | "state" | "classId" | "classid" | "entity", rest)) => {
            strip_counter(rest)
        }
        Some(("service" | "group", rest)) => rest,
        _ => id,
    }
}

fn strip_counter(id: &str) -> &str {
    id.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(['-', '_']).unwrap_or(id)
}
