//! Station markers and interchanges.

use kurbo::{RoundedRect, Shape};
use railcheck_diagram::xml::XmlWriter;
use railcheck_layout::geometry::PlacedStation;
use railcheck_layout::map::{Marker, MarkerFill, Station};

use super::writer::{SvgWriter, get_muted_class};
use crate::manifest::{compute_corner_radius, get_label_or_id};
use crate::palette::{INACTIVE_COLOR, STATION_FILL};

/// A rounded rectangle within this distance of its corner diameter is written as a `circle`.
const CIRCLE_TOLERANCE_PX: f64 = 0.01;

/// A marker's colours, and the classes through which CSS overrides them.
#[derive(Clone, Copy)]
pub(super) struct MarkerStyle<'a> {
    fill: &'a str,
    fill_class: &'static str,
    outline: &'a str,
    outline_class: &'static str,
    muted_class: &'static str,
}

impl<'a> SvgWriter<'a> {
    pub(super) fn write_stations(&mut self) {
        let has_manifest = !self.map.options.no_manifest;
        let stations = self.graph.stations.iter().zip(&self.map.stations);
        for (placed, station) in stations.filter(|(_, station)| !station.hidden) {
            if has_manifest {
                self.open_station_group(placed, station);
            }
            let is_muted = self.is_muted(&placed.lines);
            let style = self.resolve_marker_style(station.marker.as_ref(), is_muted);
            if let Some(rhombus) = placed.build_rhombus(station) {
                let element = self.xml.start_path(rhombus, style.fill);
                element
                    .stroke(style.outline, self.style.marker_outline)
                    .class(&["nf-metro-station"]);
                self.end_with_station_data(placed, station);
            } else if placed.interchange_markers.is_empty() {
                for shape in placed.iter_marker_shapes(station) {
                    self.start_marker(shape, style, "nf-metro-station");
                    self.end_with_station_data(placed, station);
                }
            } else {
                self.write_interchange(placed, station, style);
            }
            for (placed_icon, icon) in placed.icons.iter().zip(&station.icons) {
                self.write_icon(placed_icon, icon, &station.id, is_muted);
            }
            if has_manifest {
                self.xml.close();
            }
        }
    }

    /// Opens a `g` element whose `data-node-*` attributes mirror the station's manifest entry.
    fn open_station_group(&mut self, placed: &PlacedStation, station: &Station) {
        let line_ids = self.join_line_ids(placed.lines.iter().copied());
        let section = self.graph.sections[placed.section].section.map(|id| &self.map[id]);
        let (center, size) = (placed.marker.center(), placed.marker.size());
        let group = self.xml.start_element("g").class(&["nf-metro-station-group"]);
        group.attr("data-node-id", &station.id);
        group.number_attr("data-node-cx", center.x).number_attr("data-node-cy", center.y);
        group
            .number_attr("data-node-r", self.style.marker_radius)
            .attr("data-node-groups", &line_ids);
        group.attr_if("data-node-region", section.map(|section| section.id.as_str()));
        group.number_attr("data-node-w", size.width).number_attr("data-node-h", size.height);
        group.number_attr("data-node-rx", compute_corner_radius(placed, station)).open();
    }

    /// Returns the style of a custom `marker`, or of the default marker for `None`.
    pub(super) fn resolve_marker_style(
        &self,
        marker: Option<&'a Marker>,
        is_muted: bool,
    ) -> MarkerStyle<'a> {
        let (fill, fill_class) = match marker.map(|marker| &marker.fill) {
            None | Some(MarkerFill::Solid) => (STATION_FILL, ""),
            Some(MarkerFill::Open) => (self.palette.background, "nf-metro-marker-open"),
            Some(MarkerFill::Color(_)) if is_muted => (INACTIVE_COLOR, ""),
            Some(MarkerFill::Color(color)) => (color.as_str(), ""),
        };
        let (outline, outline_class) = match marker {
            Some(_) => (self.palette.custom_marker_outline, "nf-metro-marker-stroke"),
            None => (self.palette.station_outline, ""),
        };
        let outline = if is_muted { INACTIVE_COLOR } else { outline };
        let muted_class = get_muted_class(is_muted);
        MarkerStyle { fill, fill_class, outline, outline_class, muted_class }
    }

    /// Starts a marker's `rect` element. The caller ends it.
    pub(super) fn start_marker(&mut self, shape: RoundedRect, style: MarkerStyle, class: &str) {
        let element = self.xml.start_rect(shape).attr("fill", style.fill);
        element.stroke(style.outline, self.style.marker_outline);
        element.class(&[class, style.outline_class, style.fill_class, style.muted_class]);
    }

    fn end_with_station_data(&mut self, placed: &PlacedStation, station: &Station) {
        let section = self.graph.sections[placed.section].section.map(|id| &self.map[id]);
        let line_ids = self.join_line_ids(placed.lines.iter().copied());
        let element = self.xml.attr("data-station-id", &station.id);
        element.attr("data-station-lines", &line_ids);
        element.attr("data-station-label", get_label_or_id(station));
        element.attr("data-section-id", section.map_or("__implicit__", |section| &section.id));
        element.attr("data-section-name", section.map_or("", |section| &section.name)).end();
    }

    /// Paints the outlines of the bar and the markers, then their interiors, so that they merge
    /// into one shape.
    fn write_interchange(&mut self, placed: &PlacedStation, station: &Station, style: MarkerStyle) {
        let Some((bar, bar_width)) = placed.compute_interchange_bar(self.style) else { return };
        let MarkerStyle { fill, fill_class, outline, outline_class, muted_class } = style;
        let outline_width = self.style.marker_outline;
        let element = self.xml.start_path(bar.path_elements(0.0), "none");
        element.stroke(outline, bar_width + outline_width);
        element.class(&["nf-metro-rail-connector", "nf-metro-station", outline_class, muted_class]);
        self.end_with_station_data(placed, station);
        self.write_interchange_markers(placed, station, 0.0, |element| {
            element.attr("fill", fill).stroke(outline, outline_width);
            element.class(&["nf-metro-rail-knob-outline", outline_class, fill_class, muted_class]);
        });
        // The interior is a filled `rect`, because the CSS rule for open markers sets `fill`.
        let radius = (bar_width - outline_width) / 2.0;
        let interior = bar.bounding_box().inflate(radius, radius).to_rounded_rect(radius);
        let element = self.xml.start_rect(interior).attr("fill", fill);
        element.class(&["nf-metro-rail-connector-interior", fill_class]);
        self.end_with_station_data(placed, station);
        self.write_interchange_markers(placed, station, outline_width / 2.0, |element| {
            element.attr("fill", fill).class(&["nf-metro-rail-knob", fill_class]);
        });
    }

    /// Writes each marker of an interchange, shrunk by `inset` px on every side.
    fn write_interchange_markers(
        &mut self,
        placed: &PlacedStation,
        station: &Station,
        inset: f64,
        write_paint_attributes: impl Fn(&mut XmlWriter),
    ) {
        let shapes = placed.iter_marker_shapes(station);
        for (marker, shape) in placed.interchange_markers.iter().zip(shapes) {
            let (bounds, radius) = (shape.rect().inset(-inset), shape.radii().top_left - inset);
            if bounds.size().max_side() < 2.0 * radius + CIRCLE_TOLERANCE_PX {
                self.xml.start_circle(bounds.center(), radius);
            } else {
                self.xml.start_rect(bounds.to_rounded_rect(radius.max(0.0)));
            }
            write_paint_attributes(&mut self.xml);
            let line_id = marker.lines.first().map(|&line| self.map[line].id.as_str());
            self.xml.attr("data-station-id", &station.id).attr_if("data-line-id", line_id).end();
        }
    }
}
