//! The roles that `data-railcheck-*` attributes and the caller's selectors declare. They replace
//! those of a dialect.

use std::collections::HashMap;

use railcheck_diagram::suggest::suggest_correction;
use railcheck_diagram::{ElementRef, Group, GroupId, Node, NodeId, NodeKind, Role, SceneItem};

use crate::svg::dialect::model_builder::{DECORATION, ElementRole, ModelBuilder};
use crate::svg::document::Document;
use crate::svg::element::{Element, get_tag, iter_elements};
use crate::svg::error::SvgError;
use crate::svg::limits::charge_budget;
use crate::svg::options::{DeclaredRole, ReadOptions};

const ROLE_ATTRIBUTE: &str = "data-railcheck-role";
const ID_ATTRIBUTE: &str = "data-railcheck-id";
const END_ATTRIBUTES: [&str; 2] = ["data-railcheck-source", "data-railcheck-target"];

/// Sets the declared roles in `builder`, and returns whether there are any.
pub(crate) fn assign_declared_roles(
    document: &Document,
    options: &ReadOptions,
    builder: &mut ModelBuilder,
) -> Result<bool, SvgError> {
    let selectors = &options.role_selectors;
    // The declared elements that enclose the current one, outermost first.
    let mut scopes: Vec<(Element, DeclaredRole)> = Vec::new();
    let mut declared = Vec::new();
    for element in iter_elements(document.root) {
        while scopes
            .pop_if(|(scope, _)| !element.ancestors().any(|other| other == *scope))
            .is_some()
        {}
        let enclosing_role = scopes.last().map(|&(_, role)| role);
        let role = parse_role_attribute(element)?.or_else(|| {
            let (role, _) =
                selectors.iter().rfind(|(_, list)| list.matches(element, &document.budget))?;
            // A selector such as `.node *` matches the parts of one node. Only groups nest.
            Some(*role).filter(|&role| enclosing_role != Some(role) || role == DeclaredRole::Group)
        });
        charge_budget(&document.budget, element, selectors.len())?;
        if let Some(role) = role {
            let element_role = create_role(element, role, builder);
            builder.set_role(element, element_role);
            scopes.push((element, role));
            declared.push((element, element_role));
        } else if let Some(&(scope, role)) = scopes.last() {
            assign_descendant_role(element, scope, role, builder);
        }
    }
    bind_declared_ends(&declared, builder)?;
    Ok(!declared.is_empty())
}

fn parse_role_attribute(element: Element) -> Result<Option<DeclaredRole>, SvgError> {
    let Some(value) = element.attribute(ROLE_ATTRIBUTE) else { return Ok(None) };
    let entry =
        DeclaredRole::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(value.trim()));
    entry.map(|&(_, role)| Some(role)).ok_or_else(|| {
        let names = DeclaredRole::NAMES.map(|(name, _)| name).join(", ");
        SvgError::at_element(
            element,
            format!("`{ROLE_ATTRIBUTE}` is `{value}`; expected one of {names}"),
        )
    })
}

/// Elements with the same `data-railcheck-id` are parts of one node, group or edge.
fn create_role(element: Element, role: DeclaredRole, builder: &mut ModelBuilder) -> ElementRole {
    let id = element.attribute(ID_ATTRIBUTE);
    let parent =
        element.ancestors().skip(1).find_map(|ancestor| match builder.get_role(ancestor)? {
            ElementRole::Group(group) => Some(group),
            _ => None,
        });
    let existing_role = builder.get_role(element);
    let model = &mut builder.model;
    match (role, id, existing_role) {
        (DeclaredRole::Node, None, Some(existing @ ElementRole::Node(_)))
        | (DeclaredRole::Group, None, Some(existing @ ElementRole::Group(_)))
        | (DeclaredRole::Edge, None, Some(existing @ ElementRole::Edge(_))) => existing,
        (DeclaredRole::Node, Some(id), _) => {
            let node = builder.intern_node(id);
            builder.model.nodes[node.0].group = parent;
            ElementRole::Node(node)
        }
        (DeclaredRole::Node, None, _) => {
            model.nodes.push(Node { group: parent, ..Node::default() });
            ElementRole::Node(NodeId(model.nodes.len() - 1))
        }
        (DeclaredRole::Group, Some(id), _) => {
            let group = builder.intern_group(id);
            builder.model.groups[group.0].parent = parent.filter(|&parent| parent != group);
            ElementRole::Group(group)
        }
        (DeclaredRole::Group, None, _) => {
            model.groups.push(Group { parent, ..Group::default() });
            ElementRole::Group(GroupId(model.groups.len() - 1))
        }
        (DeclaredRole::Edge, Some(id), _) => {
            let edge = builder.intern_edge(id);
            builder.named_edges.insert(edge);
            ElementRole::Edge(edge)
        }
        (DeclaredRole::Edge, None, _) => ElementRole::Edge(builder.add_edge(element, "")),
        (DeclaredRole::Label, ..) => {
            let owner = builder.find_role(element).and_then(ElementRole::get_owner);
            ElementRole::Fixed(Role::Label, owner)
        }
        (DeclaredRole::Decoration, ..) => DECORATION,
        (DeclaredRole::Ignore, ..) => ElementRole::Ignored,
    }
}

/// Makes `element` inherit the role of `scope`. A `<rect>` in a label or edge is a background.
fn assign_descendant_role(
    element: Element,
    scope: Element,
    role: DeclaredRole,
    builder: &mut ModelBuilder,
) {
    if get_tag(element) == "rect" && matches!(role, DeclaredRole::Label | DeclaredRole::Edge) {
        let owner = builder.get_role(scope).and_then(ElementRole::get_owner);
        builder.set_role(element, ElementRole::Fixed(Role::Decoration, owner));
    } else if role != DeclaredRole::Group
        && let Some(slot) = builder.element_roles.get_mut(element.id().get_usize())
    {
        *slot = None;
    }
}

/// Resolves the source and target attributes, which name a `data-railcheck-id`, the `id` of a
/// declared element, or a node or group of the dialect.
fn bind_declared_ends(
    declared: &[(Element, ElementRole)],
    builder: &mut ModelBuilder,
) -> Result<(), SvgError> {
    let xml_ids = declared.iter().filter_map(|(element, role)| match role {
        ElementRole::Node(_) | ElementRole::Group(_) => {
            element.attribute("id").zip(role.get_owner())
        }
        _ => None,
    });
    let groups = builder.groups.iter().map(|(id, &group)| (id.as_str(), ElementRef::Group(group)));
    let nodes = builder.nodes.iter().map(|(id, &node)| (id.as_str(), ElementRef::Node(node)));
    let elements_by_id: HashMap<_, _> = xml_ids.chain(groups).chain(nodes).collect();
    for &(element, role) in declared {
        let ElementRole::Edge(edge) = role else { continue };
        for (end, attribute) in END_ATTRIBUTES.into_iter().enumerate() {
            let Some(id) = element.attribute(attribute) else { continue };
            let target = elements_by_id.get(id).ok_or_else(|| {
                let mut known_ids: Vec<_> = elements_by_id.keys().copied().collect();
                known_ids.sort_unstable();
                let hint = suggest_correction(id, known_ids)
                    .map_or_else(String::new, |hint| format!("; {hint}"));
                let message =
                    format!("`{attribute}` is `{id}`, which is no declared node or group{hint}");
                SvgError::at_element(element, message)
            })?;
            builder.bound_ends.entry(edge).or_default()[end] = Some(*target);
        }
    }
    Ok(())
}

/// Marks the nodes as hidden whose items all received another role, and detaches their edges.
pub(crate) fn hide_displaced_nodes(builder: &mut ModelBuilder, items: &[SceneItem]) {
    let mut is_drawn = vec![false; builder.model.nodes.len()];
    for item in items {
        if let Some(ElementRef::Node(node)) = item.owner {
            is_drawn[node.0] = true;
        }
    }
    for (node, _) in
        builder.model.nodes.iter_mut().zip(&is_drawn).filter(|(_, is_drawn)| !**is_drawn)
    {
        node.kind = NodeKind::Hidden;
    }
    for end in builder.model.edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]) {
        *end = end.filter(|node| is_drawn[node.0]);
    }
}
