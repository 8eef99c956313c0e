//! The arrowheads of a flowchart's directed edges.

use itertools::Itertools;
use kurbo::{BezPath, Vec2};
use railcheck_diagram::geometry::compute_unit_direction;
use railcheck_layout::GraphGeometry;
use railcheck_layout::map::{LineId, LineStyle, Map};

use super::writer::build_polyline;

/// The length of an arrowhead, in stroke widths. The marker covers its tip, where it is narrower
/// than the stroke.
const LENGTH_WIDTHS: f64 = 4.0;
/// Half the base of an arrowhead, in stroke widths, for a normal and a thick stroke.
const HALF_BASE_WIDTHS: f64 = 1.5;
const THICK_HALF_BASE_WIDTHS: f64 = 2.0;

/// Returns a triangle for each lane by which a directed edge enters a visible station. A map that
/// declares lines has none.
pub(super) fn build_arrowheads(map: &Map, graph: &GraphGeometry) -> Vec<(LineId, BezPath)> {
    if !map.is_flowchart() {
        return Vec::new();
    }
    let width = graph.style.stroke_width;
    let edges = map.edges.iter().zip(&graph.edges);
    let arrivals = edges.filter(|(edge, _)| !edge.undirected && !map[edge.to].hidden).filter_map(
        |(edge, placed)| {
            let segment = placed.route.segments().last()?;
            let direction = compute_unit_direction(segment);
            let station = &graph.stations[edge.to.0];
            let half_marker = station.marker.size().to_vec2() / 2.0;
            let project = |axis: Vec2| half_marker.dot(Vec2::new(axis.x.abs(), axis.y.abs()));
            let mut setback = project(direction);
            if station.build_rhombus(&map[edge.to]).is_some() {
                let lane_offset = (segment.p1 - station.marker.center()).cross(direction).abs();
                setback *= 1.0 - lane_offset / project(direction.turn_90());
            }
            setback -= width / 2.0;
            Some((edge.line, segment.p1 - direction * setback, direction))
        },
    );
    let unique_arrivals = arrivals
        .unique_by(|(line, tip, _)| (*line, tip.x.round().to_bits(), tip.y.round().to_bits()));
    unique_arrivals
        .map(|(line, tip, direction)| {
            let is_thick = map[line].style == LineStyle::Thick;
            let half_base = if is_thick { THICK_HALF_BASE_WIDTHS } else { HALF_BASE_WIDTHS };
            let (base, normal) =
                (tip - direction * LENGTH_WIDTHS * width, direction.turn_90() * half_base * width);
            let mut triangle = build_polyline([base + normal, tip, base - normal]);
            triangle.close_path();
            (line, triangle)
        })
        .collect()
}
