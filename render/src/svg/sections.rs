//! Section boxes and their headers.

use std::collections::BTreeSet;

use super::writer::SvgWriter;

const CORNER_RADIUS_PX: f64 = 8.0;
const BADGE_TEXT_COLOR: &str = "#ffffff";

impl SvgWriter<'_> {
    pub(super) fn write_sections(&mut self) {
        let mut lines_by_section = vec![BTreeSet::new(); self.graph.sections.len()];
        for station in &self.graph.stations {
            lines_by_section[station.section].extend(&station.lines);
        }
        for (placed, lines) in self.graph.sections.iter().zip(lines_by_section) {
            let Some(id) = placed.section.map(|section| self.map[section].id.as_str()) else {
                continue;
            };
            let line_ids = self.join_line_ids(lines);
            let radius =
                self.map.options.theme_overrides.section_corner_radius.unwrap_or(CORNER_RADIUS_PX);
            let element = self.xml.start_rect(placed.bounds.to_rounded_rect(radius));
            element.attr("fill", self.palette.section_fill);
            element.attr("stroke", self.palette.section_outline);
            element.class(&["nf-metro-section-box"]).attr("data-section-id", id);
            element.attr("data-section-lines", &line_ids).end();
            let Some(header) = &placed.header else { continue };
            let owner = Some(("data-section-id", id));
            if let Some(badge) = &header.badge {
                let element = self.xml.start_circle(badge.circle.center, badge.circle.radius);
                element
                    .attr("fill", self.palette.badge_fill)
                    .class(&["nf-metro-section-num-circle"]);
                element.attr("data-section-id", id).end();
                self.write_text(&badge.lay_out_number(), BADGE_TEXT_COLOR, &[], owner);
            }
            self.write_text(&header.name, self.palette.header, &["nf-metro-section-label"], owner);
        }
    }
}
