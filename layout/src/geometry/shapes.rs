//! Shapes derived from the stored geometry, shared by the renderer and the `Diagram` conversion.

use kurbo::{BezPath, Line, Point, Rect, RoundedRect};
use railcheck_diagram::Route;
use railcheck_diagram::text::{Font, measure_advance};

use super::graph::{Badge, PlacedStation};
use super::text::{PlacedText, TextAnchor};
use crate::map::{MarkerShape, Station};
use crate::style::Style;

/// The width of an interchange's bar, in marker radii.
const BAR_WIDTH_RADII: f64 = 1.4;
/// The maximum width of a section number, in badge radii.
const MAX_NUMBER_WIDTH_RADII: f64 = 1.5;
/// The maximum font size of a section number, in badge radii.
const MAX_NUMBER_SIZE_RADII: f64 = 1.1;
/// The distance from a badge's centre down to the number's baseline.
const NUMBER_BASELINE_OFFSET_EM: f64 = 0.35;

impl PlacedStation {
    /// Iterates over the shape of the station's marker, or of each marker of an interchange.
    pub fn iter_marker_shapes(&self, station: &Station) -> impl Iterator<Item = RoundedRect> {
        let is_interchange = !self.interchange_markers.is_empty();
        let is_icon_only = !station.icons.is_empty() && station.label.trim().is_empty();
        let is_square = match &station.marker {
            Some(marker) => marker.shape == MarkerShape::Square,
            None => (is_icon_only || station.is_decision) && !is_interchange,
        };
        let marker_bounds = self.interchange_markers.iter().map(|marker| marker.bounds);
        marker_bounds.chain((!is_interchange).then_some(self.marker)).map(move |bounds| {
            bounds.to_rounded_rect(if is_square { 0.0 } else { bounds.size().min_side() / 2.0 })
        })
    }

    /// Returns the outline that replaces the marker shape of a decision without a custom marker.
    #[must_use]
    pub fn build_rhombus(&self, station: &Station) -> Option<BezPath> {
        let is_rhombus =
            station.is_decision && station.marker.is_none() && self.interchange_markers.is_empty();
        let (Rect { x0, y0, x1, y1 }, Point { x, y }) = (self.marker, self.marker.center());
        is_rhombus.then(|| {
            let mut outline = Route::polyline([(x0, y), (x, y0), (x1, y), (x, y1)]).to_path();
            outline.close_path();
            outline
        })
    }

    /// Returns the centre line of an interchange's bar and its width, excluding the outline.
    #[must_use]
    pub fn compute_interchange_bar(&self, style: &Style) -> Option<(Line, f64)> {
        let (first, last) = (self.interchange_markers.first()?, self.interchange_markers.last()?);
        let center_line = Line::new(first.bounds.center(), last.bounds.center());
        Some((center_line, BAR_WIDTH_RADII * style.marker_radius))
    }
}

impl Badge {
    /// Returns the number as text that is centred on the badge and fits inside it.
    #[must_use]
    pub fn lay_out_number(&self) -> PlacedText {
        let digits = self.number.to_string();
        let width_em = measure_advance(&digits, Font::SANS_BOLD);
        let size =
            self.circle.radius * (MAX_NUMBER_WIDTH_RADII / width_em).min(MAX_NUMBER_SIZE_RADII);
        let center = self.circle.center;
        PlacedText {
            lines: vec![digits],
            anchor: Point::new(center.x, center.y + NUMBER_BASELINE_OFFSET_EM * size),
            text_anchor: TextAnchor::Middle,
            size,
            bold: true,
            angle: 0.0,
        }
    }
}
