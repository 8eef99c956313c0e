//! Station labels, edge labels and group brackets.

use railcheck_layout::geometry::PlacedText;

use super::writer::{SvgWriter, build_polyline, get_muted_class};
use crate::palette::INACTIVE_COLOR;

const BRACKET_STROKE_WIDTH_PX: f64 = 1.5;
const BRACKET_OPACITY: f64 = 0.45;

impl SvgWriter<'_> {
    pub(super) fn write_labels(&mut self) {
        for (placed, station) in self.graph.stations.iter().zip(&self.map.stations) {
            if let Some(label) = placed.label.as_ref().filter(|_| !station.hidden) {
                self.write_station_label(label, &station.id, self.is_muted(&placed.lines));
            }
        }
        for (index, edge) in self.graph.edges.iter().enumerate() {
            let Some(label) = &edge.label else { continue };
            let classes = ["nf-metro-edge-label", self.get_loose_class(label.anchor)];
            let index = index.to_string();
            self.write_text(label, self.palette.label, &classes, Some(("data-edge", &index)));
        }
    }

    pub(super) fn write_station_label(
        &mut self,
        label: &PlacedText,
        station_id: &str,
        is_muted: bool,
    ) {
        let (fill, modifier_class) = if is_muted {
            (INACTIVE_COLOR, get_muted_class(is_muted))
        } else {
            (self.palette.label, self.get_loose_class(label.anchor))
        };
        let classes = ["nf-metro-station-label", modifier_class];
        self.write_text(label, fill, &classes, Some(("data-station-id", station_id)));
    }

    pub(super) fn write_group_brackets(&mut self) {
        for group in &self.graph.group_brackets {
            let element = self.xml.start_path(build_polyline(group.bracket), "none");
            element.stroke(self.palette.header, BRACKET_STROKE_WIDTH_PX);
            element.number_attr("stroke-opacity", BRACKET_OPACITY);
            element.class(&["nf-metro-group-underline"]).end();
            let classes = ["nf-metro-group-label", self.get_loose_class(group.caption.anchor)];
            self.write_text(&group.caption, self.palette.header, &classes, None);
        }
    }
}
