//! Phase `labels`: measures markers, labels and icons, and chooses each label's side by dynamic
//! programming, one block at a time, the block with the most labels first.
//!
//! Input: the ordered and aligned layered graph, and the style. Output: [`Labels`], for which
//! coordinate assignment reserves space.

mod geometry;
mod input;
mod side_selection;

use std::cmp::Reverse;

use itertools::Itertools;
use kurbo::Size;
use railcheck_diagram::Side;
use railcheck_oracle::{Class, Guard, Phase};

pub use self::geometry::{LabelGeometry, compute_bounding_box};
pub use self::input::Input;
use self::side_selection::{LabelCandidate, LabelCandidates, choose_sides};
use super::ids::{NodeId, VertexId};
use super::preprocess::VertexKind;
use crate::map::{MarkerShape, Station};
use crate::util::direction::{get_flow_transform, get_sides};
use crate::util::guard::fail_on_first;
use crate::util::index::{TiVec, fill_table_for, group_by_id};
use crate::util::pair::Bound;

/// The size of an interchange's markers, relative to a plain marker's.
const INTERCHANGE_MARKER_SCALE: f64 = 1.35;
/// The diagonal of a decision's rhombus, relative to a plain marker's diameter.
const DECISION_MARKER_SCALE: f64 = 1.8;
/// The length of a pill marker along the flow, relative to a plain marker's.
const PILL_LENGTH_SCALE: f64 = 2.0;
/// The `label_offset` that the default gaps correspond to.
const DEFAULT_LABEL_OFFSET_PX: f64 = 11.0;
/// At a smaller `label_offset`, a label would touch its marker.
const MIN_LABEL_OFFSET_PX: f64 = 9.0;

pub struct Labels {
    /// The size in px of each node's marker on the page, without its outline.
    pub marker_sizes: TiVec<NodeId, Option<Size>>,
    /// The label and icons attached to each node.
    pub geometries: TiVec<NodeId, LabelGeometry>,
}

pub fn define_phase<'a>() -> Phase<'a, Input<'a>, Labels> {
    Phase {
        name: "labels",
        body: place_labels,
        guards: &[Guard {
            id: "label-lost",
            class: Class::AlwaysOn,
            reason: "Each visible station has measured boxes for its icons, or else for its label.",
            check: label_lost,
        }],
    }
}

fn place_labels(input: &Input) -> Labels {
    let layered = input.layered;
    let mut labels = Labels {
        marker_sizes: layered.nodes.keys().map(|node| compute_marker_size(input, node)).collect(),
        geometries: fill_table_for(&layered.nodes, LabelGeometry::default()),
    };
    let candidates = (input.graph.vertices.keys())
        .filter_map(|vertex| create_candidates(input, vertex, &mut labels))
        .sorted_by_key(|candidates| layered.get_layer(candidates[Bound::Min].node))
        .collect_vec();
    let blocks = group_by_id(
        layered.nodes.len(),
        candidates.iter().map(|pair| (input.alignment.block_roots[pair[Bound::Min].node], pair)),
    );
    let mut has_label = fill_table_for(&layered.nodes, [false; 2]);
    for block in
        blocks.iter().filter(|block| !block.is_empty()).sorted_by_key(|block| Reverse(block.len()))
    {
        for (candidates, side) in block.iter().zip(choose_sides(input, block, &has_label)) {
            let LabelCandidate { node, geometry } = &candidates[side];
            has_label[*node][side] = true;
            labels.geometries[*node] = geometry.clone();
        }
    }
    labels
}

fn compute_marker_size(input: &Input, node: NodeId) -> Option<Size> {
    let Input { map, style, graph, grid, layered, ordering, .. } = *input;
    let vertex = layered.get_vertex(node)?;
    let station = graph.vertices[vertex].get_station(map).filter(|station| !station.hidden)?;
    let scale = if layered.vertex_nodes[vertex].len() > 1 {
        INTERCHANGE_MARKER_SCALE
    } else if station.is_decision && station.marker.is_none() {
        DECISION_MARKER_SCALE
    } else {
        1.0
    };
    let diameter = 2.0 * style.marker_radius * scale;
    let is_pill = station.marker.as_ref().is_some_and(|marker| marker.shape == MarkerShape::Pill);
    let [min_offset, max_offset] = ordering.compute_offset_bounds(layered, node);
    let size = Size::new(
        if is_pill { PILL_LENGTH_SCALE * diameter } else { diameter },
        diameter + f64::from(max_offset - min_offset) * style.pitch,
    );
    let to_page = get_flow_transform(grid.placements[graph.vertices[vertex].cluster].flow);
    Some(to_page.transform_rect_bbox(size.to_rect()).size())
}

fn needs_label(station: &Station) -> bool {
    !station.hidden && (!station.icons.is_empty() || !station.label.trim().is_empty())
}

/// Returns the two candidates for the label or icons of `id`. The icons of a source or sink have
/// one position, in line with its block; they are written to `labels` instead.
fn create_candidates(input: &Input, id: VertexId, labels: &mut Labels) -> Option<LabelCandidates> {
    let Input { map, style, graph, grid, layered, order, .. } = *input;
    let vertex = &graph.vertices[id];
    let flow = grid.placements[vertex.cluster].flow;
    let outer_nodes =
        layered.vertex_nodes[id].iter().copied().minmax_by_key(|&node| order.index_in_layer[node]);
    let outer_nodes: [NodeId; 2] = outer_nodes.into_option()?.into();
    let outer_sizes = outer_nodes.map(|node| {
        labels.marker_sizes[node].unwrap_or(Size::new(style.stroke_width, style.stroke_width))
            + Size::new(style.marker_outline, style.marker_outline)
    });
    let create_on_both_sides = |create_geometry: &dyn Fn(Side, Size) -> LabelGeometry| {
        Some(Bound::BOTH.map(|bound| LabelCandidate {
            node: outer_nodes[bound],
            geometry: create_geometry(get_sides(flow.axis().cross())[bound], outer_sizes[bound]),
        }))
    };
    if let VertexKind::LabelDummy { edge_index } = vertex.kind {
        let block = geometry::wrap_edge_label(map.edges[edge_index].label.as_ref()?, style);
        return create_on_both_sides(&|side, size| LabelGeometry::from_text(&block, side, size));
    }
    let station = vertex.get_station(map).filter(|station| needs_label(station))?;
    if station.icons.is_empty() {
        let angle = input.get_label_angle(flow.axis());
        let block = geometry::wrap_station_label(&station.label, style, angle.is_some());
        let label_offset = map.options.label_offset.unwrap_or(DEFAULT_LABEL_OFFSET_PX);
        let growth = 2.0 * (label_offset.max(MIN_LABEL_OFFSET_PX) - DEFAULT_LABEL_OFFSET_PX);
        return create_on_both_sides(&|side, size| {
            let size = size + Size::new(growth, growth);
            match angle {
                Some(degrees) => LabelGeometry::from_rotated_text(&block, side, size, degrees),
                None => LabelGeometry::from_text(&block, side, size),
            }
        });
    }
    let create_icons =
        |side, size| LabelGeometry::from_icons(&station.icons, side, size, flow, style);
    let free_side = match (vertex.incoming.is_empty(), vertex.outgoing.is_empty()) {
        (true, _) => flow.start_side(),
        (_, true) => flow.end_side(),
        _ => return create_on_both_sides(&create_icons),
    };
    labels.geometries[outer_nodes[Bound::Min]] = create_icons(free_side, outer_sizes[Bound::Min]);
    None
}

fn label_lost(input: &Input, labels: &Labels) -> Result<(), String> {
    fail_on_first(input.map.stations.iter().zip(&input.layered.vertex_nodes).filter_map(
        |(station, nodes)| {
            let expected = usize::from(needs_label(station));
            let count =
                nodes.iter().filter(|&&node| !labels.geometries[node].boxes.is_empty()).count();
            (count != expected)
                .then(|| format!("`{}` has {count} labels; expected {expected}", station.id))
        },
    ))
}
