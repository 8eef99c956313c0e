//! Translation of coordinates, because the SVG contract allows no `transform` on routes or markers.

use kurbo::Vec2;

use super::graph::{GraphGeometry, GroupBracket, PlacedIcon};
use super::page::{Legend, LegendRow};
use super::text::PlacedText;

impl GraphGeometry {
    /// Returns the geometry translated by `offset`.
    #[must_use]
    pub fn translated(mut self, offset: Vec2) -> Self {
        let mut rects = vec![&mut self.bounds];
        let mut texts = Vec::new();
        let mut routes = Vec::new();
        for section in &mut self.sections {
            rects.push(&mut section.bounds);
            if let Some(header) = &mut section.header {
                if let Some(badge) = &mut header.badge {
                    badge.circle.center += offset;
                }
                texts.push(&mut header.name);
            }
        }
        for station in &mut self.stations {
            rects.push(&mut station.marker);
            rects.extend(station.interchange_markers.iter_mut().map(|marker| &mut marker.bounds));
            texts.extend(&mut station.label);
            station.icons = station.icons.drain(..).map(|icon| icon.translated(offset)).collect();
        }
        for edge in &mut self.edges {
            routes.push(&mut edge.route);
            texts.extend(&mut edge.label);
        }
        self.group_brackets =
            self.group_brackets.drain(..).map(|bracket| bracket.translated(offset)).collect();
        rects.extend(self.ports.iter_mut().map(|port| &mut port.bounds));
        routes.extend(self.strokes.iter_mut().map(|stroke| &mut stroke.route));
        for bounds in rects {
            *bounds = *bounds + offset;
        }
        for text in texts {
            text.anchor += offset;
        }
        for waypoint in routes.into_iter().flat_map(|route| &mut route.0) {
            waypoint.position += offset;
        }
        self
    }
}

impl PlacedText {
    /// Returns the text translated by `offset`.
    #[must_use]
    pub fn translated(self, offset: Vec2) -> Self {
        Self { anchor: self.anchor + offset, ..self }
    }
}

impl PlacedIcon {
    pub(crate) fn translated(self, offset: Vec2) -> Self {
        let caption = self.caption.map(|caption| caption.translated(offset));
        Self {
            bounds: self.bounds + offset,
            type_label: self.type_label.translated(offset),
            caption,
        }
    }
}

impl GroupBracket {
    pub(crate) fn translated(self, offset: Vec2) -> Self {
        Self {
            bracket: self.bracket.map(|point| point + offset),
            caption: self.caption.translated(offset),
        }
    }
}

impl Legend {
    pub(crate) fn translated(self, offset: Vec2) -> Self {
        Self {
            bounds: self.bounds + offset,
            rows: self.rows.into_iter().map(|row| row.translated(offset)).collect(),
            logo: self.logo.map(|logo| logo + offset),
        }
    }
}

impl LegendRow {
    pub(crate) fn translated(self, offset: Vec2) -> Self {
        Self { key: self.key, swatch: self.swatch + offset, text: self.text.translated(offset) }
    }
}
