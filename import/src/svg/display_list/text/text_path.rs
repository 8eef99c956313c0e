//! The path that a `<textPath>` follows, parametrised by arc length.

use kurbo::{Affine, Line, Point};
use railcheck_diagram::geometry::flatten_path;

use crate::svg::display_list::shapes::{build_outline, estimate_segment_count, parse_path_data};
use crate::svg::document::Document;
use crate::svg::document::style::ComputedStyle;
use crate::svg::element::{Element, find_href, get_tag};
use crate::svg::error::SvgError;
use crate::svg::limits::charge_budget;

/// The path is flattened at this scale, so that the direction of its edges is that of its tangent.
const FLATTENING_SCALE: f64 = 16.0;
/// The work to flatten and measure one edge, in steps.
const EDGE_STEPS: usize = 30;

pub(super) struct TextPath {
    /// Each edge, with the path length at its end. Not empty.
    edges: Vec<(Line, f64)>,
    start_offset: f64,
}

impl TextPath {
    /// Resolves the `path` or the reference of the `<textPath>` `element`. Returns `None` if it is invalid, in
    /// which case a browser draws no text.
    pub fn resolve<'a>(
        element: Element<'a>,
        style: &ComputedStyle<'a>,
        document: &Document<'a>,
    ) -> Result<Option<Self>, SvgError> {
        let target = find_href(element).and_then(|href| document.resolve_reference(href));
        let target =
            target.filter(|&target| get_tag(target) == "path" && !element.has_attribute("path"));
        let path = Affine::scale(FLATTENING_SCALE)
            * match target {
                Some(target) => {
                    let target_style = style.compute_child_style(target, document);
                    target_style.non_inherited.transform * build_outline(target, &target_style)?
                }
                None => parse_path_data(element, element.attribute("path").unwrap_or_default())?,
            };
        let steps = EDGE_STEPS.saturating_mul(estimate_segment_count(&path));
        charge_budget(&document.budget, element, steps)?;
        let (mut edges, mut length) = (Vec::new(), 0.0);
        flatten_path(&path, |edge| {
            let edge = Affine::scale(FLATTENING_SCALE.recip()) * edge;
            if edge.length() > 0.0 {
                length += edge.length();
                edges.push((edge, length));
            }
        });
        let declared_length =
            target.and_then(|target| target.attribute("pathLength")?.parse().ok());
        let declared_length = declared_length.filter(|&length| length > 0.0).unwrap_or(length);
        let offset = element.attribute("startOffset");
        let offset = offset.and_then(|value| style.parse_length(value, declared_length));
        let start_offset = offset.unwrap_or(0.0) * length / declared_length;
        Ok((!edges.is_empty()).then_some(Self { edges, start_offset }))
    }

    /// Returns the point and tangent at `distance` past the start offset, as a transform. Returns
    /// `None` beyond the ends of the path.
    pub fn compute_frame(&self, distance: f64) -> Option<Affine> {
        let distance = Some(self.start_offset + distance).filter(|&distance| distance >= 0.0)?;
        let &(edge, end) =
            self.edges.get(self.edges.partition_point(|&(_, end)| end < distance))?;
        let point = edge.p1.lerp(edge.p0, (end - distance) / edge.length());
        Some(Affine::translate(point.to_vec2()).pre_rotate((edge.p1 - edge.p0).atan2()))
    }

    pub fn get_end_point(&self) -> Point {
        self.edges.last().map_or(Point::ZERO, |(edge, _)| edge.p1)
    }
}
