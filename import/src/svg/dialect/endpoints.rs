//! Resolves the source and target node of each edge.

use std::collections::HashMap;

use kurbo::{PathEl, Point, Rect};
use railcheck_diagram::geometry::{Polygon, RTree};
use railcheck_diagram::{ElementRef, Geometry, Model, Role, SceneItem};

use crate::svg::dialect::model_builder::ModelBuilder;
use crate::svg::dialect::naming::make_unique;

/// Node id, port and compass point.
const MAX_NAME_COMPONENTS: usize = 3;
/// The largest distance between an edge endpoint and its node. Arrowheads occupy this gap.
const MAX_ARROW_GAP_PX: f64 = 20.0;

/// The limit on name splits, and on shapes near an endpoint, that are tested for one edge.
const MAX_CANDIDATES: usize = 64;

/// Resolves the endpoints of each edge by name, or else by geometry, and sets its id to `from->to`.
pub(crate) fn resolve_endpoints(builder: &mut ModelBuilder, scene: &[SceneItem]) {
    let mut names: Vec<Option<[&str; 2]>> = vec![None; builder.model.edges.len()];
    for (edge, text, separators) in &builder.endpoint_names {
        let separator_matches = separators
            .iter()
            .flat_map(|separator| text.match_indices(separator).take(MAX_CANDIDATES));
        let mut splits = separator_matches
            .map(|(index, separator)| [&text[..index], &text[index + separator.len()..]]);
        let resolved_names = splits.find_map(|[from, to]| {
            Some([resolve_name(builder, from)?, resolve_name(builder, to)?])
        });
        names[*edge] = names[*edge].or(resolved_names);
    }
    let find_element = |name: &str| {
        let node = builder.nodes.get(name).copied().map(ElementRef::Node);
        node.or_else(|| builder.groups.get(name).copied().map(ElementRef::Group))
    };
    let mut endpoints: Vec<_> =
        names.iter().map(|names| names.map(|pair| pair.map(find_element))).collect();
    for (&edge, &ends) in &builder.bound_ends {
        let named_ends = endpoints[edge].unwrap_or_default();
        endpoints[edge] = Some([0, 1].map(|end| ends[end].or(named_ends[end])));
    }
    if endpoints.contains(&None) {
        find_endpoints_by_geometry(&mut endpoints, scene);
    }
    let (Model { nodes, groups, edges, .. }, mut id_counts) = (&mut builder.model, HashMap::new());
    for (index, (edge, ends)) in edges.iter_mut().zip(endpoints).enumerate() {
        let ends = ends.unwrap_or_default();
        [edge.from, edge.to] = ends.map(|end| match end {
            Some(ElementRef::Node(node)) => Some(node),
            _ => None,
        });
        for (edge_end, end) in edge.ends.iter_mut().zip(ends) {
            if let Some(ElementRef::Group(group)) = end {
                edge_end.group = Some(group);
            }
        }
        let participants = builder.participants.get(&index).copied().unwrap_or_default();
        let end_names = [0, 1].map(|end| match ends[end].or(participants[end])? {
            ElementRef::Node(node) => Some(nodes[node.0].id.as_str()),
            ElementRef::Group(group) => Some(groups[group.0].id.as_str()),
            _ => None,
        });
        let is_complete = end_names.iter().all(Option::is_some);
        if edge.id.is_empty() || is_complete && !builder.named_edges.contains(&index) {
            edge.id = end_names.map(|name| name.unwrap_or("?")).join("->");
        }
        edge.id = make_unique(std::mem::take(&mut edge.id), &mut id_counts);
    }
}

/// Returns the node or group id in `name`, which has the Graphviz form `id[:port[:compass]]`.
fn resolve_name<'a>(builder: &ModelBuilder, name: &'a str) -> Option<&'a str> {
    let prefixes = std::iter::successors(Some(name), |name| Some(name.rsplit_once(':')?.0));
    prefixes
        .take(MAX_NAME_COMPONENTS)
        .find(|&name| builder.nodes.contains_key(name) || builder.groups.contains_key(name))
}

fn find_endpoints_by_geometry(
    endpoints: &mut [Option<[Option<ElementRef>; 2]>],
    scene: &[SceneItem],
) {
    let shapes = RTree::new(scene.iter().filter_map(|item| match (item.role, item.owner) {
        (Role::Marker, Some(ElementRef::Node(node))) => {
            Some((item.bounds(), (node, Polygon::from_item(item))))
        }
        _ => None,
    }));
    let find_node_at = |point: Point| {
        let candidates = shapes
            .near(Rect::from_center_size(point, (2.0 * MAX_ARROW_GAP_PX, 2.0 * MAX_ARROW_GAP_PX)));
        let depths = candidates
            .take(MAX_CANDIDATES)
            .map(|(_, (node, polygon))| (polygon.compute_penetration_depth(point), *node));
        let within_gap = depths.filter(|&(depth, _)| depth > -MAX_ARROW_GAP_PX);
        within_gap
            .min_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))
            .map(|(_, node)| ElementRef::Node(node))
    };
    for item in scene {
        if let (Role::Route, Some(ElementRef::Edge(edge)), Geometry::Stroke { path, .. }) =
            (item.role, item.owner, &item.geometry)
        {
            let mut points = path.elements().iter().filter_map(PathEl::end_point);
            endpoints[edge].get_or_insert_with(|| {
                [points.next(), points.next_back()].map(|end| end.and_then(find_node_at))
            });
        }
    }
}
