//! First-fit placement of a section's badge and name above its top side, between the lanes there.

use itertools::Itertools;
use kurbo::{Circle, Point, Rect, Size};

use crate::Style;
use crate::geometry::{Badge, SectionHeader, TextAnchor};
use crate::map::{Map, Section, SectionId};
use crate::util::line_breaking::TextBlock;

/// Before `font_scale`.
const BADGE_RADIUS_PX: f64 = 11.0;
/// Between the badge and the name.
const BADGE_GAP_PX: f64 = 5.0;
/// Between the header and the section's box.
const BOX_GAP_PX: f64 = 4.0;
/// Between the header and a lane.
const LANE_GAP_PX: f64 = 10.0;
/// By how much the header may be wider than its interval, to absorb rounding error.
const FIT_TOLERANCE_PX: f64 = 0.01;
/// A name up to this wide is not wrapped, however narrow its box.
const MIN_WRAP_WIDTH_EM: f64 = 12.0;
/// The middle of a longer path of nested section names is elided.
const MAX_PATH_COMPONENT_COUNT: usize = 5;

pub struct HeaderLayout {
    name: TextBlock,
    /// `None` for a section with `number: 0`.
    badge_radius: Option<f64>,
}

impl HeaderLayout {
    /// The name includes those of the enclosing sections. Returns `None` if `section` is hidden,
    /// or has neither a name nor an explicit badge.
    pub fn new(map: &Map, section: SectionId, box_width: f64, style: &Style) -> Option<Self> {
        let names = map
            .ancestors(Some(section))
            .filter(|&id| !map[id].hidden)
            .map(|id| map[id].name.as_str());
        let mut names = names.filter(|name| !name.trim().is_empty()).collect_vec();
        if names.len() > MAX_PATH_COMPONENT_COUNT {
            names.splice(MAX_PATH_COMPONENT_COUNT - 2..names.len() - 1, ["…"]);
        }
        let name = names.into_iter().rev().join(" / ");
        let badge_radius = BADGE_RADIUS_PX * style.font_scale;
        let max_width_em = ((box_width - 2.0 * badge_radius - BADGE_GAP_PX) / style.header_size)
            .max(MIN_WRAP_WIDTH_EM);
        let Section { number, hidden, .. } = map[section];
        let number = number.or(map.options.theme_overrides.no_section_numbers.then_some(0));
        (!hidden && (!name.is_empty() || number > Some(0))).then(|| Self {
            name: TextBlock::new(&name, style.header_size, true, max_width_em),
            badge_radius: (number != Some(0)).then_some(badge_radius),
        })
    }

    /// The distance from the header's left edge to its name, in px.
    fn compute_name_offset(&self) -> f64 {
        self.badge_radius.map_or(0.0, |radius| 2.0 * radius + BADGE_GAP_PX)
    }

    /// The size in px, including the gap to the box.
    pub fn size(&self) -> Size {
        let diameter = 2.0 * self.badge_radius.unwrap_or(0.0);
        Size::new(
            self.compute_name_offset() + self.name.size.width,
            diameter.max(self.name.size.height) + BOX_GAP_PX,
        )
    }

    /// Returns the minimum x in `bounds` at which the header clears the sorted `lane_xs`.
    fn find_free_x(&self, bounds: Rect, lane_xs: &[f64]) -> Option<f64> {
        let starts = std::iter::once(bounds.x0).chain(lane_xs.iter().map(|x| x + LANE_GAP_PX));
        let ends = lane_xs.iter().map(|x| x - LANE_GAP_PX).chain([bounds.x1]);
        let interval = starts
            .zip(ends)
            .find(|(start, end)| end - start >= self.size().width - FIT_TOLERANCE_PX);
        interval.map(|(start, _)| start)
    }

    /// Returns `bounds`, widened by the minimum that lets the header clear the sorted `lane_xs`.
    pub fn widen_bounds(&self, bounds: Rect, lane_xs: &[f64]) -> Rect {
        let width = self.size().width;
        match (self.find_free_x(bounds, lane_xs), lane_xs.first().zip(lane_xs.last())) {
            (Some(_), _) => bounds,
            (None, None) => bounds.inflate((width - bounds.width()) / 2.0, 0.0),
            (None, Some((first, last))) => {
                let left = Rect { x0: first - LANE_GAP_PX - width, ..bounds };
                let right = Rect { x1: last + LANE_GAP_PX + width, ..bounds };
                if left.width() <= right.width() { left } else { right }
            }
        }
    }

    pub fn position_above(&self, bounds: Rect, lane_xs: &[f64], number: u32) -> SectionHeader {
        let x = self.find_free_x(bounds, lane_xs).unwrap_or(bounds.x0);
        let center_y = bounds.y0 - BOX_GAP_PX - (self.size().height - BOX_GAP_PX) / 2.0;
        let origin =
            Point::new(x + self.compute_name_offset(), center_y - self.name.size.height / 2.0);
        SectionHeader {
            badge: (self.badge_radius).map(|radius| Badge {
                number,
                circle: Circle::new((x + radius, center_y), radius),
            }),
            name: self
                .name
                .position_in(Rect::from_origin_size(origin, self.name.size), TextAnchor::Start),
        }
    }
}
