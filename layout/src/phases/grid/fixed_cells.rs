//! First-fit placement for a map with `grid` directives. Columns and rows span the whole page.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use kurbo::Axis;
use railcheck_diagram::FlowDirection;

use super::flow_direction::{FlowChoice, choose_flow};
use super::model::{GridLinePair, GridPlacement, QuotientGraph};
use crate::Diagnostic;
use crate::map::{GridCell, Map, Section};
use crate::phases::decision::Reason;
use crate::phases::ids::ClusterId;
use crate::util::direction::GridPoint;
use crate::util::index::{TiVec, fill_table_for};
use crate::util::interval_map::IntervalMap;
use crate::util::numeric::usize_to_i32;
use crate::util::pair::{Bound, PerAxis};

type Sections<'a> = TiVec<ClusterId, Option<&'a Section>>;

/// For each column, the cluster that occupies each interval of rows.
#[derive(Default)]
struct OccupancyGrid(BTreeMap<i32, IntervalMap<ClusterId>>);

impl OccupancyGrid {
    fn get_rows(cell: GridCell) -> Range<i64> {
        i64::from(cell.row)..i64::from(cell.row + cell.row_span)
    }

    fn find_occupant(&self, cell: GridCell) -> Option<ClusterId> {
        let mut columns = self.0.range(cell.column..cell.column + cell.column_span);
        let overlap = columns.find_map(|(_, rows)| rows.find_overlaps(Self::get_rows(cell)).next());
        overlap.map(|(_, cluster)| cluster)
    }

    /// Assigns the first free cell at or below `cell` to `cluster`, and returns it.
    fn allocate_cell(&mut self, mut cell: GridCell, cluster: ClusterId) -> GridCell {
        // Bound: the row after the last occupied one is free.
        while self.find_occupant(cell).is_some() {
            cell.row += 1;
        }
        for column in cell.column..cell.column + cell.column_span {
            self.0.entry(column).or_default().insert(Self::get_rows(cell), cluster);
        }
        cell
    }
}

#[derive(Clone, Copy)]
struct CellAssignment {
    cell: GridCell,
    cell_reason: Reason,
    flow_choice: FlowChoice,
}

pub fn place_clusters(
    map: &Map,
    sections: &Sections,
    explicit_flows: &TiVec<ClusterId, Option<FlowChoice>>,
    quotient: &QuotientGraph,
    diagnostics: &mut Vec<Diagnostic>,
) -> TiVec<ClusterId, GridPlacement> {
    let mut occupancy = OccupancyGrid::default();
    let fixed_cells = allocate_fixed_cells(sections, &mut occupancy, diagnostics);
    let mut assignments: TiVec<ClusterId, CellAssignment> = TiVec::new();
    for cluster in sections.keys() {
        let predecessors =
            quotient.incoming[cluster].iter().map(|edge| assignments[edge.source]).collect_vec();
        let successors = (quotient.outgoing[cluster].iter())
            .filter_map(|edge| fixed_cells[edge.target].map(|(cell, _)| cell))
            .collect_vec();
        let (cell, cell_reason) = fixed_cells[cluster].unwrap_or_else(|| {
            let preferred = choose_preferred_cell(&predecessors, &successors);
            (occupancy.allocate_cell(preferred, cluster), Reason::AdjacentToNeighbours)
        });
        // With all predecessors on its right, a left-to-right cluster is entered at its end side.
        let is_return_row = !predecessors.is_empty()
            && predecessors.iter().all(|other| other.cell.column >= cell.column + cell.column_span)
            && successors.iter().all(|other| other.column <= cell.column);
        let (flow, reason) = match map.options.flow {
            _ if is_return_row => (FlowDirection::Left, Reason::ReturnRow),
            FlowDirection::Right => (FlowDirection::Right, Reason::MapDirection),
            _ => (FlowDirection::Right, Reason::FixedGridDirection),
        };
        let flow_choice =
            choose_flow(explicit_flows[cluster], sections[cluster], FlowChoice { flow, reason });
        assignments.push(CellAssignment { cell, cell_reason, flow_choice });
    }
    let mut placements = map_to_routing_grid(sections, &assignments);
    choose_anchors(quotient, &mut placements);
    placements
}

/// Allocates the cells of the `grid` directives in source order. Equal cells are shared; of two
/// that overlap otherwise, the later is moved down.
fn allocate_fixed_cells(
    sections: &Sections,
    occupancy: &mut OccupancyGrid,
    diagnostics: &mut Vec<Diagnostic>,
) -> TiVec<ClusterId, Option<(GridCell, Reason)>> {
    let get_directive =
        |cluster: ClusterId| Some((cluster, sections[cluster]?, sections[cluster]?.cell?));
    let mut cells = fill_table_for(sections, None);
    let directives =
        sections.keys().filter_map(get_directive).sorted_by_key(|(.., cell)| cell.span);
    for (cluster, section, directive) in directives {
        let occupant = occupancy.find_occupant(directive.value);
        let occupant_cell = occupant.and_then(|occupant| cells[occupant]).map(|(cell, _)| cell);
        if occupant_cell == Some(directive.value) {
            cells[cluster] = Some((directive.value, Reason::Directive));
            continue;
        }
        let mut reason = Reason::Directive;
        if let Some((_, other, other_directive)) = occupant.and_then(get_directive) {
            let message = format!(
                "the cells of `{}` and `{}` overlap, so `{0}` is moved down",
                section.id, other.id
            );
            let related = format!("the cell of `{}`", other.id);
            diagnostics.push(
                Diagnostic::warning(directive.span, message)
                    .with_related(other_directive.span, related),
            );
            reason = Reason::CellOccupied;
        }
        cells[cluster] = Some((occupancy.allocate_cell(directive.value, cluster), reason));
    }
    cells
}

/// Returns the cell after the last of `predecessors`, or else before the first of `successors`.
fn choose_preferred_cell(predecessors: &[CellAssignment], successors: &[GridCell]) -> GridCell {
    let get_cell_after = |&CellAssignment { cell, flow_choice, .. }: &_| match flow_choice.flow {
        FlowDirection::Left if cell.column > 0 => (cell.column - 1, cell.row),
        FlowDirection::Left | FlowDirection::Down => (cell.column, cell.row + cell.row_span),
        FlowDirection::Right | FlowDirection::Up => (cell.column + cell.column_span, cell.row),
    };
    let get_cell_before = |cell: &GridCell| ((cell.column - 1).max(0), cell.row);
    let last = predecessors.iter().map(get_cell_after).max_by_key(|&(column, row)| (column, -row));
    let (column, row) = last.or(successors.iter().map(get_cell_before).min()).unwrap_or_default();
    GridCell { column, row, row_span: 1, column_span: 1 }
}

/// Coordinate compression: drops the grid lines that bound no cell, and subdivides a column among
/// the clusters that share a cell.
fn map_to_routing_grid(
    sections: &Sections,
    assignments: &TiVec<ClusterId, CellAssignment>,
) -> TiVec<ClusterId, GridPlacement> {
    let occupants = assignments
        .keys()
        .sorted_by_key(|&cluster| sections[cluster].and_then(|section| Some(section.cell?.span)))
        .into_group_map_by(|&cluster| {
            (assignments[cluster].cell.column, assignments[cluster].cell.row)
        });
    let get_lines = |cell: GridCell, axis: Axis| match axis {
        Axis::Horizontal => [cell.column, cell.column + cell.column_span],
        Axis::Vertical => [cell.row, cell.row + cell.row_span],
    };
    let line_coordinates = PerAxis::from_fn(|axis| {
        let mut subdivision_counts = BTreeMap::new();
        for &CellAssignment { cell, .. } in assignments {
            let occupant_count = usize_to_i32(occupants[&(cell.column, cell.row)].len());
            let counts = [if axis == Axis::Horizontal { occupant_count } else { 1 }, 1];
            for (line, count) in get_lines(cell, axis).into_iter().zip(counts) {
                let max_count = subdivision_counts.entry(line).or_insert(1);
                *max_count = count.max(*max_count);
            }
        }
        let coordinates = subdivision_counts.into_iter().scan(0, |next, (line, count)| {
            Some((line, std::mem::replace(next, *next + 2 * count)))
        });
        coordinates.collect::<BTreeMap<i32, i32>>()
    });
    let create_placement = |(cluster, assignment): (ClusterId, &CellAssignment)| {
        let CellAssignment { cell, cell_reason, flow_choice } = *assignment;
        let lines = PerAxis::from_fn(|axis| {
            get_lines(cell, axis).map(|line| line_coordinates[axis][&line])
        });
        let occupants = &occupants[&(cell.column, cell.row)];
        let index = occupants.iter().position(|&occupant| occupant == cluster).unwrap_or(0);
        let is_reversed = assignments[occupants[0]].flow_choice.flow == FlowDirection::Left;
        let index = if is_reversed { occupants.len() - 1 - index } else { index };
        let left = lines.x[Bound::Min] + 1 + 2 * usize_to_i32(index);
        let right = if index + 1 == occupants.len() { lines.x[Bound::Max] - 1 } else { left };
        let top_left = GridPoint { x: left, y: lines.y[Bound::Min] + 1 };
        GridPlacement {
            cell,
            cell_reason,
            flow: flow_choice.flow,
            flow_reason: flow_choice.reason,
            corners: [top_left, GridPoint { x: right, y: lines.y[Bound::Max] - 1 }],
            anchor: top_left,
            grid_lines: PerAxis::from_fn(|axis| GridLinePair {
                group: 0,
                coordinates: lines[axis],
            }),
            aligns_to_max: PerAxis { x: is_reversed, y: false },
        }
    };
    assignments.iter_enumerated().map(create_placement).collect()
}

/// Moves each anchor, within its cell, to the cross-axis coordinate with the most lines to
/// neighbouring clusters.
fn choose_anchors(quotient: &QuotientGraph, placements: &mut TiVec<ClusterId, GridPlacement>) {
    for cluster in quotient.incoming.keys() {
        let neighbours = itertools::chain!(
            quotient.incoming[cluster].iter().map(|edge| (edge.source, edge.line_count)),
            quotient.outgoing[cluster].iter().map(|edge| (edge.target, edge.line_count)),
        );
        let axis = placements[cluster].flow.axis().cross();
        let [min, max] = placements[cluster].corners.map(|corner| corner[axis]);
        let line_counts = neighbours
            .map(|(neighbour, line_count)| (placements[neighbour].anchor[axis], line_count))
            .filter(|(coordinate, _)| (min..=max).contains(coordinate))
            .into_grouping_map()
            .sum();
        let best = line_counts.into_iter().max_by_key(|&(coordinate, count)| (count, -coordinate));
        placements[cluster].anchor[axis] = best.map_or(min, |(coordinate, _)| coordinate);
    }
}
