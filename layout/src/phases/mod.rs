//! The layout engine: runs the phases in order. `CONTRACT.md` lists their postconditions.

mod block_alignment;
mod channel_routing;
mod compaction;
mod coordinate_assignment;
mod crossing_minimisation;
mod decision;
mod diagonal_routing;
mod global_routing;
mod grid;
#[cfg(test)]
mod guard_tests;
mod ids;
mod labels;
mod layered_graph;
mod line_ordering;
pub(crate) mod page_layout;
mod preprocess;
mod route_geometry;
mod size_limit;

use itertools::Itertools;
use railcheck_oracle::{GuardError, GuardInfo, Phase};

use self::channel_routing::{track_assignment, trunks};
pub use self::decision::Decision;
use crate::{Diagnostic, GraphGeometry, Map, Style};

/// The geometry of a map, with the engine's warnings and decisions.
#[derive(Debug, Clone, PartialEq)]
pub struct LayoutResult {
    /// The geometry.
    pub geometry: GraphGeometry,
    /// Warnings about directives that were overridden.
    pub diagnostics: Vec<Diagnostic>,
    /// Why each section has its cell, its direction and its port sides.
    pub decisions: Vec<Decision>,
    /// Pinned guards that failed.
    pub pin_hits: Vec<GuardError>,
}

/// Why a map has no layout.
#[derive(Debug, thiserror::Error)]
pub enum LayoutError {
    /// The map exceeds a size limit.
    #[error("{}", .0.message)]
    TooLarge(Box<Diagnostic>),
    /// A phase violated its postcondition, which is a bug in the engine.
    #[error(transparent)]
    Guard(#[from] GuardError),
}

struct PhaseRunner<'a> {
    pin_hits: Vec<GuardError>,
    on_phase_end: &'a dyn Fn(&'static str),
}

impl PhaseRunner<'_> {
    fn run_phase<I, O>(&mut self, phase: &Phase<I, O>, input: &I) -> Result<O, GuardError> {
        let output = phase.run(input, &mut self.pin_hits);
        (self.on_phase_end)(phase.name);
        output
    }
}

/// Lays out a map's sections, stations and lines.
///
/// # Errors
/// The map exceeds a size limit, or a guard failed.
pub fn lay_out_graph(map: &Map) -> Result<LayoutResult, LayoutError> {
    lay_out_graph_observed(map, &|_| ())
}

/// As [`lay_out_graph`], and calls `on_phase_end` with each phase's id after its guards have run.
///
/// # Errors
/// As [`lay_out_graph`].
pub fn lay_out_graph_observed(
    map: &Map,
    on_phase_end: &dyn Fn(&'static str),
) -> Result<LayoutResult, LayoutError> {
    let style = &Style::new(&map.options);
    let mut runner = PhaseRunner { pin_hits: Vec::new(), on_phase_end };
    let graph = &runner.run_phase(&preprocess::define_phase(), &map)?;
    if let Some(diagnostic) = size_limit::find_span_limit_error(map, graph) {
        return Err(LayoutError::TooLarge(Box::new(diagnostic)));
    }
    let grid = &runner.run_phase(&grid::define_phase(), &(map, graph))?;
    let routing = &runner.run_phase(&global_routing::define_phase(), &(map, graph, grid))?;
    let trunk_routing = &runner.run_phase(&trunks::define_phase(), &routing)?;

    let routed = layered_graph::Input { map, graph, grid, routing, trunk_routing };
    let layered = &runner.run_phase(&layered_graph::define_phase(), &routed)?;
    let order = &runner.run_phase(&crossing_minimisation::define_phase(), &(routed, layered))?;
    let alignment =
        &runner.run_phase(&block_alignment::define_phase(), &(map, graph, layered, order))?;
    let ordering =
        &runner.run_phase(&line_ordering::define_phase(), &(routed, layered, order, alignment))?;
    let tracks = &runner
        .run_phase(&track_assignment::define_phase(), &(routing, trunk_routing, layered, order))?;

    let ordered = labels::Input { map, style, graph, grid, layered, order, alignment, ordering };
    let labels = &runner.run_phase(&labels::define_phase(), &ordered)?;
    let local =
        &runner.run_phase(&coordinate_assignment::define_phase(), &(ordered, routing, labels))?;
    let layout = compaction::Input {
        map,
        style,
        grid,
        routing,
        trunk_routing,
        layered,
        ordering,
        local,
        tracks,
    };
    let global = &runner.run_phase(&compaction::define_phase(), &layout)?;
    let placed = route_geometry::Input { layout, graph, labels, global };
    let geometry = runner.run_phase(&route_geometry::define_phase(), &placed)?;

    let decisions = grid::iter_decisions(graph, grid)
        .chain(global_routing::iter_decisions(graph, routing))
        .sorted_by_key(|decision| decision.section)
        .collect();
    Ok(LayoutResult {
        geometry,
        diagnostics: grid.diagnostics.clone(),
        decisions,
        pin_hits: runner.pin_hits,
    })
}

/// Returns the guards of every phase, in execution order.
#[must_use]
pub fn list_guards() -> Vec<GuardInfo> {
    [
        preprocess::define_phase().list_guards(),
        grid::define_phase().list_guards(),
        global_routing::define_phase().list_guards(),
        trunks::define_phase().list_guards(),
        layered_graph::define_phase().list_guards(),
        crossing_minimisation::define_phase().list_guards(),
        block_alignment::define_phase().list_guards(),
        line_ordering::define_phase().list_guards(),
        track_assignment::define_phase().list_guards(),
        labels::define_phase().list_guards(),
        coordinate_assignment::define_phase().list_guards(),
        compaction::define_phase().list_guards(),
        route_geometry::define_phase().list_guards(),
        page_layout::phase().list_guards(),
    ]
    .concat()
}
