//! Placement for a map without `grid` directives: longest-path layering of the quotient graph, then
//! graph wrapping into rows of alternating direction. "Row" and "column" refer to a left-to-right
//! map; the result is transposed for a vertical one.

use itertools::Itertools;
use kurbo::Axis;
use petgraph::unionfind::UnionFind;
use railcheck_diagram::{FlowDirection, Side};

use super::flow_direction::{FlowChoice, choose_flow, find_common_side, infer_flow_from_hints};
use super::model::{GridLinePair, GridPlacement, QuotientGraph};
use crate::map::{GridCell, Map, RowAlign, Section};
use crate::phases::decision::Reason;
use crate::phases::ids::ClusterId;
use crate::phases::preprocess::ClusteredGraph;
use crate::util::dag;
use crate::util::direction::{Direction, get_sides};
use crate::util::index::{Interner, TiVec, fill_table_for};
use crate::util::numeric::{compute_weighted_mean, round_to_i32, usize_to_f64, usize_to_i32};
use crate::util::pair::{PerAxis, find_bounds};

/// Width of a row, in station columns, unless `fold_threshold` is set or the map is large.
const DEFAULT_ROW_WIDTH: usize = 15;
/// Station columns by which a row may exceed its target width.
const ROW_WIDTH_TOLERANCE: usize = 2;
/// The squared target row width of a large map, per station column of its clusters.
const ROW_WIDTH_SQUARED_PER_COLUMN: usize = 5;
/// By flow axis, the station columns up to which a map is not wrapped by default. A second row
/// would be very short, and a page is taller than it is wide.
const MAX_UNWRAPPED_WIDTH: PerAxis<usize> = PerAxis { x: 18, y: 54 };
/// Width, in station columns, of clusters whose flow is perpendicular to their row.
const PERPENDICULAR_WIDTH: usize = 2;
/// A rank with more clusters than this is split into several columns.
const MAX_CLUSTERS_PER_COLUMN: usize = 16;
/// Quantisation steps per unit of the means in a [`StackKey`].
const STACK_KEY_RESOLUTION: f64 = 16.0;

/// Clusters of one rank of one connected component, which are stacked in a column.
struct RankColumn {
    clusters: Vec<ClusterId>,
    starts_component: bool,
}

struct WrappedRow {
    /// Each column's grid index and clusters.
    columns: Vec<(i32, Vec<ClusterId>)>,
    direction: Side,
}

/// The order of the clusters in a column.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct StackKey {
    predecessor_barycenter: i32,
    mean_line_rank: i32,
}

#[derive(Clone, Copy)]
struct ClusterCell {
    cluster: ClusterId,
    column: i32,
    row: i32,
}

struct RowWrapper<'a> {
    map: &'a Map,
    graph: &'a ClusteredGraph,
    explicit_flows: &'a TiVec<ClusterId, Option<FlowChoice>>,
    quotient: &'a QuotientGraph,
    /// The direction of the first row.
    map_direction: Side,
}

pub fn place_clusters(
    map: &Map,
    graph: &ClusteredGraph,
    explicit_flows: &TiVec<ClusterId, Option<FlowChoice>>,
    quotient: &QuotientGraph,
) -> TiVec<ClusterId, GridPlacement> {
    let map_direction = map.options.flow.end_side();
    let wrapper = RowWrapper { map, graph, explicit_flows, quotient, map_direction };
    let rows = wrapper.wrap_columns(&wrapper.build_rank_columns());
    let columns = rows.iter().flat_map(|row| &row.columns).map(|&(column, _)| column);
    let min_column = columns.min().unwrap_or(0);
    let mut placements = Vec::new();
    let mut row_buffer = fill_table_for(&graph.clusters, None);
    let mut top = 0;
    for (row_index, row) in rows.iter().enumerate() {
        let cells = wrapper.stack_clusters(row, &mut row_buffer);
        let [min_row, max_row] = find_bounds(cells.iter().map(|cell| cell.row));
        let bottom = top + max_row - min_row + 1;
        for cell in cells {
            let cell = ClusterCell {
                column: cell.column - min_column,
                row: top + cell.row - min_row,
                ..cell
            };
            let placement = wrapper.create_placement(cell, row.direction, row_index, [top, bottom]);
            placements.push((cell.cluster, placement));
        }
        top = bottom;
    }
    placements.sort_by_key(|&(cluster, _)| cluster);
    placements.into_iter().map(|(_, placement)| placement).collect()
}

impl RowWrapper<'_> {
    fn get_section(&self, cluster: ClusterId) -> Option<&Section> {
        self.graph.clusters[cluster].get_section(self.map)
    }

    /// Exit hints alone do not imply a flow direction in a wrapped map.
    fn get_section_with_entries(&self, cluster: ClusterId) -> Option<&Section> {
        self.get_section(cluster).filter(|section| !section.entries.is_empty())
    }

    fn get_explicit_flow(&self, cluster: ClusterId) -> Option<FlowDirection> {
        self.explicit_flows[cluster].map(|choice| choice.flow)
    }

    fn build_rank_columns(&self) -> Vec<RankColumn> {
        let clusters = &self.graph.clusters;
        let edges = self.quotient.outgoing.iter().flatten();
        let arcs = edges.map(|edge| (edge.source, edge.target)).collect_vec();
        let ranks = dag::assign_ranks(&arcs, fill_table_for(clusters, 0));
        let mut union_find = UnionFind::new(clusters.len());
        for &(source, target) in &arcs {
            union_find.union(source.0, target.0);
        }
        let mut interner = Interner::default();
        let components: TiVec<ClusterId, usize> = clusters
            .keys()
            .map(|cluster| interner.intern(union_find.find_mut(cluster.0)))
            .collect();
        let get_key = |&cluster: &ClusterId| (components[cluster], ranks[cluster]);
        let sorted = clusters.keys().sorted_by_key(get_key).collect_vec();
        let mut previous_component = None;
        let create_column = |clusters: &[ClusterId]| {
            let component = components[clusters[0]];
            let starts_component = previous_component.replace(component) != Some(component);
            RankColumn { clusters: clusters.to_vec(), starts_component }
        };
        sorted
            .chunk_by(|a, b| get_key(a) == get_key(b))
            .flat_map(|rank| rank.chunks(MAX_CLUSTERS_PER_COLUMN.max((2 * rank.len()).isqrt())))
            .map(create_column)
            .collect()
    }

    /// Returns the width of `column` in station columns.
    fn compute_width(&self, column: &RankColumn) -> usize {
        let width = column.clusters.iter().map(|&id| self.graph.clusters[id].column_count).max();
        width.filter(|_| !self.is_perpendicular(column)).unwrap_or(PERPENDICULAR_WIDTH)
    }

    /// Whether all clusters of `column` flow across their row. It is then narrow, and can end a row.
    fn is_perpendicular(&self, column: &RankColumn) -> bool {
        column.clusters.iter().all(|&cluster| {
            self.get_explicit_flow(cluster)
                .is_some_and(|flow| flow.axis() != self.map_direction.axis())
        })
    }

    /// Returns the wrapping threshold in station columns. The default balances the rows, and grows
    /// with the square root of the map's size to keep the aspect ratio of a page.
    fn compute_threshold(&self, columns: &[RankColumn]) -> usize {
        if let Some(threshold) = self.map.options.fold_threshold {
            return threshold;
        }
        let widths = columns.iter().map(|column| self.compute_width(column)).collect_vec();
        let total_width: usize = widths.iter().sum();
        if total_width <= MAX_UNWRAPPED_WIDTH[self.map_direction.axis()] {
            return total_width;
        }
        // Stacked clusters make a row taller, so each counts towards the area.
        let area: usize = columns
            .iter()
            .zip(&widths)
            .map(|(column, width)| (width + 1) * column.clusters.len())
            .sum();
        let max_threshold = DEFAULT_ROW_WIDTH.max((area * ROW_WIDTH_SQUARED_PER_COLUMN).isqrt())
            + ROW_WIDTH_TOLERANCE;
        let count_rows = |threshold: usize| {
            let (mut row_count, mut row_width) = (1, 0);
            for &width in &widths {
                if row_width > 0 && row_width + width > threshold {
                    (row_count, row_width) = (row_count + 1, 0);
                }
                row_width += width;
            }
            row_count
        };
        let row_count = count_rows(max_threshold);
        (total_width / row_count..max_threshold)
            .find(|&threshold| count_rows(threshold) <= row_count)
            .unwrap_or(max_threshold)
    }

    fn wrap_columns(&self, columns: &[RankColumn]) -> Vec<WrappedRow> {
        let threshold = self.compute_threshold(columns);
        let is_whole_component = |index: usize| {
            columns[index].starts_component
                && columns.get(index + 1).is_none_or(|next| next.starts_component)
        };
        let mut rows: Vec<WrappedRow> = Vec::new();
        let (mut grid_column, mut row_width) = (0, 0);
        for (index, column) in columns.iter().enumerate() {
            let width = self.compute_width(column);
            let requested = self.find_requested_direction(column);
            // If hints forbid reversing the direction, wrapping sends every line across the page.
            let keeps_direction =
                requested.is_some() && requested == rows.last().map(|row| row.direction);
            let max_row_width = if keeps_direction && self.map.options.fold_threshold.is_none() {
                2 * threshold.max(DEFAULT_ROW_WIDTH)
            } else {
                threshold
            };
            let is_full = row_width + width > max_row_width && !self.is_perpendicular(column);
            let new_row_direction = match rows.last() {
                Some(_)
                    if is_whole_component(index) && is_whole_component(index - 1) && !is_full =>
                {
                    None
                }
                Some(row) if !column.starts_component => {
                    let is_below = self.is_hinted_below_predecessor(column);
                    let follows_corner = self.is_perpendicular(&columns[index - 1]);
                    let reverses =
                        is_full || (is_below && (follows_corner || row_width * 2 > threshold));
                    let direction = requested.unwrap_or(if reverses {
                        row.direction.opposite()
                    } else {
                        row.direction
                    });
                    (is_full || is_below || direction != row.direction).then_some(direction)
                }
                _ => {
                    grid_column = 0;
                    Some(requested.unwrap_or(self.map_direction))
                }
            };
            if let Some(direction) = new_row_direction {
                rows.push(WrappedRow { columns: Vec::new(), direction });
                row_width = 0;
            }
            let Some(row) = rows.last_mut() else { continue };
            if new_row_direction.is_none() {
                grid_column += row.direction.sign();
            }
            row.columns.push((grid_column, column.clusters.clone()));
            row_width += width;
        }
        rows
    }

    /// Returns the row direction on which the directives of all clusters of `column` agree.
    fn find_requested_direction(&self, column: &RankColumn) -> Option<Side> {
        let default = self.map.options.flow;
        let get_request = |&cluster: &ClusterId| {
            let explicit =
                self.get_explicit_flow(cluster).filter(|flow| flow.axis() == default.axis());
            let hinted = infer_flow_from_hints(self.get_section_with_entries(cluster), default);
            explicit.or(hinted).map(FlowDirection::end_side)
        };
        // In a plain flowchart, a `direction` affects only its own section.
        let is_metro_map = self.map.lines.iter().any(|line| !line.is_default);
        column
            .clusters
            .iter()
            .map(get_request)
            .all_equal_value()
            .ok()
            .flatten()
            .filter(|_| is_metro_map)
    }

    /// Whether side hints put all clusters of `column` below a predecessor.
    fn is_hinted_below_predecessor(&self, column: &RankColumn) -> bool {
        let [top, bottom] = get_sides(self.map_direction.cross_axis());
        let has_predecessor_exit = |cluster: ClusterId, side: Side| {
            (self.quotient.incoming[cluster].iter())
                .filter_map(|edge| self.get_section(edge.source))
                .any(|predecessor| find_common_side(&predecessor.exits) == Some(side))
        };
        column.clusters.iter().all(|&cluster| {
            let entry =
                self.get_section(cluster).and_then(|section| find_common_side(&section.entries));
            let flows_down =
                self.get_explicit_flow(cluster) == Some(FlowDirection::from_end_side(bottom));
            has_predecessor_exit(cluster, bottom)
                || (entry == Some(top) && !flows_down && !has_predecessor_exit(cluster, top))
        })
    }

    /// Assigns grid rows within `wrapped_row`. In each column, the cluster with the heaviest incoming
    /// edge gets the grid row of that edge's source. `rows` is all `None` on entry and on return.
    fn stack_clusters(
        &self,
        wrapped_row: &WrappedRow,
        rows: &mut TiVec<ClusterId, Option<i32>>,
    ) -> Vec<ClusterCell> {
        let mut cells = Vec::new();
        let right_sign = f64::from(wrapped_row.direction.right_sign());
        for (column, clusters) in &wrapped_row.columns {
            let iter_predecessor_rows = |cluster: ClusterId| {
                let edges = self.quotient.incoming[cluster].iter();
                edges.filter_map(|edge| Some((rows[edge.source]?, edge.line_count)))
            };
            let compute_key = |&cluster: &ClusterId| {
                let barycenter = compute_weighted_mean(
                    iter_predecessor_rows(cluster)
                        .map(|(row, count)| (f64::from(row), usize_to_f64(count))),
                );
                let vertices = self.graph.clusters[cluster].vertices.iter();
                let lines =
                    vertices.flat_map(|&vertex| self.graph.iter_incident_lines(vertex)).unique();
                StackKey {
                    predecessor_barycenter: barycenter
                        .map_or(i32::MAX, |row| round_to_i32(row * STACK_KEY_RESOLUTION)),
                    mean_line_rank: round_to_i32(
                        right_sign
                            * STACK_KEY_RESOLUTION
                            * self.graph.compute_mean_line_rank(lines),
                    ),
                }
            };
            let sorted = clusters.iter().copied().sorted_by_cached_key(compute_key).collect_vec();
            let candidates = sorted.iter().zip(0..).flat_map(|(&cluster, index): (_, usize)| {
                iter_predecessor_rows(cluster)
                    .map(move |(row, count)| (count, row - usize_to_i32(index)))
            });
            let best = candidates.max_by_key(|&(line_count, top)| (line_count, -top.abs()));
            for (cluster, row) in sorted.into_iter().zip(best.map_or(0, |(_, top)| top)..) {
                rows[cluster] = Some(row);
                cells.push(ClusterCell { cluster, column: *column, row });
            }
        }
        for cell in &cells {
            rows[cell.cluster] = None;
        }
        cells
    }

    /// `row_bounds` are the first grid row of the wrapped row, and the one after its last.
    fn create_placement(
        &self,
        ClusterCell { cluster, column, row }: ClusterCell,
        direction: Side,
        wrapped_row_index: usize,
        row_bounds: [i32; 2],
    ) -> GridPlacement {
        let reason =
            if direction == self.map_direction { Reason::MapDirection } else { Reason::ReturnRow };
        let default = FlowChoice { flow: FlowDirection::from_end_side(direction), reason };
        let flow_choice = choose_flow(
            self.explicit_flows[cluster],
            self.get_section_with_entries(cluster),
            default,
        );
        let row_bounds =
            if self.map.options.row_align == RowAlign::Top { [row, row + 1] } else { row_bounds };
        let axis: Axis = direction.axis();
        let point = PerAxis::from_main_and_cross(axis, 2 * column + 1, 2 * row + 1);
        GridPlacement {
            cell: GridCell { column: point.x / 2, row: point.y / 2, row_span: 1, column_span: 1 },
            cell_reason: Reason::AdjacentToNeighbours,
            flow: flow_choice.flow,
            flow_reason: flow_choice.reason,
            corners: [point; 2],
            anchor: point,
            grid_lines: PerAxis::from_main_and_cross(
                axis,
                GridLinePair {
                    group: wrapped_row_index,
                    coordinates: [2 * column, 2 * column + 2],
                },
                GridLinePair { group: 0, coordinates: row_bounds.map(|row| 2 * row) },
            ),
            aligns_to_max: PerAxis::from_main_and_cross(axis, direction.sign() < 0, false),
        }
    }
}
