//! The `--debug` overlay: grid lines, waypoints, ports and hidden stations.
//! Names are written as tooltips, so that they occlude nothing.

use itertools::Itertools;
use kurbo::Rect;
use railcheck_diagram::PortRole;

use super::writer::{SvgWriter, build_polyline};

const GRID_COLOR: &str = "#d9a400";
const GRID_STROKE_WIDTH_PX: f64 = 0.5;
const GRID_DASH_ARRAY_PX: &str = "2,4";
const GRID_OPACITY: f64 = 0.5;
const WAYPOINT_COLOR: &str = "#e040fb";
const WAYPOINT_RADIUS_PX: f64 = 1.5;
const ENTRY_PORT_COLOR: &str = "#00c853";
const EXIT_PORT_COLOR: &str = "#ff5252";
const PORT_PADDING_PX: f64 = 4.0;
const HIDDEN_STATION_COLOR: &str = "#00b8d4";
const HIDDEN_STATION_PADDING_PX: f64 = 2.0;
const HIGHLIGHT_STROKE_WIDTH_PX: f64 = 1.0;
const HIGHLIGHT_FILL_OPACITY: f64 = 0.3;

impl SvgWriter<'_> {
    pub(super) fn write_debug_overlay(&mut self) {
        self.xml.start_element("g").class(&["nf-metro-debug"]).open();
        self.write_grid_lines();
        for waypoint in self.graph.strokes.iter().flat_map(|stroke| &stroke.route.0) {
            let element = self.xml.start_circle(waypoint.position, WAYPOINT_RADIUS_PX);
            element.attr("fill", WAYPOINT_COLOR).end();
        }
        for port in &self.graph.ports {
            let (role, color) = match port.role {
                PortRole::Entry => ("entry", ENTRY_PORT_COLOR),
                PortRole::Exit => ("exit", EXIT_PORT_COLOR),
            };
            let line_ids = self.join_line_ids(port.lines.iter().copied());
            let tooltip = format!("{role} {}: {line_ids}", port.side.name());
            self.write_highlight(port.bounds, PORT_PADDING_PX, color, &tooltip);
        }
        for (placed, station) in self.graph.stations.iter().zip(&self.map.stations) {
            if station.hidden {
                let (padding, color) = (HIDDEN_STATION_PADDING_PX, HIDDEN_STATION_COLOR);
                self.write_highlight(placed.marker, padding, color, &station.id);
            }
        }
        self.xml.close();
    }

    /// Writes a horizontal and a vertical line through each station, spanning its section.
    fn write_grid_lines(&mut self) {
        let segments = self.graph.stations.iter().flat_map(|station| {
            let center = station.marker.center();
            let Rect { x0, y0, x1, y1 } = self.graph.sections[station.section].bounds;
            [[(center.x, y0), (center.x, y1)], [(x0, center.y), (x1, center.y)]]
        });
        let unique_segments =
            segments.unique_by(|endpoints| endpoints.map(|(x, y)| (x.to_bits(), y.to_bits())));
        let element = self.xml.start_path(unique_segments.flat_map(build_polyline), "none");
        element.stroke(GRID_COLOR, GRID_STROKE_WIDTH_PX);
        element
            .attr("stroke-dasharray", GRID_DASH_ARRAY_PX)
            .number_attr("opacity", GRID_OPACITY)
            .end();
    }

    fn write_highlight(&mut self, bounds: Rect, padding: f64, color: &str, tooltip: &str) {
        let element = self.xml.start_element("rect").bounds(bounds.inflate(padding, padding));
        element.attr("fill", color).number_attr("fill-opacity", HIGHLIGHT_FILL_OPACITY);
        element
            .stroke(color, HIGHLIGHT_STROKE_WIDTH_PX)
            .open()
            .start_element("title")
            .end_with_text(tooltip);
        element.close();
    }
}
