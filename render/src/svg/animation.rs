//! The `--animate` balls, which move along the active lines by CSS `offset-path`.

use std::collections::BTreeMap;

use itertools::Itertools;
use kurbo::{BezPath, PathEl, Shape};
use railcheck_diagram::xml::{format_number, format_path};
use railcheck_layout::map::LineId;

use super::writer::SvgWriter;
use crate::palette::STATION_FILL;

const BALL_SPEED_PX_PER_SECOND: f64 = 80.0;
const BALL_OUTLINE_WIDTH_PX: f64 = 0.75;
const MIN_DURATION_SECONDS: f64 = 2.0;
const ARC_LENGTH_ACCURACY_PX: f64 = 1.0;

impl SvgWriter<'_> {
    /// Only the keyframes make a ball visible, so a static renderer displays none.
    pub(super) fn write_animation(&mut self) {
        let class = format!("{}nf-metro-ball", self.options.format_class_prefix());
        self.xml.start_element("style").end_with_text(&format!(
            "@keyframes nfm-travel{{from{{offset-distance:0%;opacity:.9}}to{{offset-distance:100%;opacity:.9}}}}\
             .{class}{{animation:nfm-travel linear infinite}}\
             @media (prefers-reduced-motion:reduce){{.{class}{{animation:none}}}}"
        ));
        for (line, path) in self.decompose_into_trails() {
            let length = path.perimeter(ARC_LENGTH_ACCURACY_PX);
            let seconds = (length / BALL_SPEED_PX_PER_SECOND).max(MIN_DURATION_SECONDS);
            let (path_data, duration) = (format_path(path), format_number(seconds));
            let style = format!("offset-path:path('{path_data}');animation-duration:{duration}s");
            let ball = self.xml.start_element("circle").number_attr("r", self.style.stroke_width);
            ball.attr("fill", STATION_FILL);
            ball.stroke(self.palette.station_outline, BALL_OUTLINE_WIDTH_PX);
            ball.number_attr("opacity", 0.0).attr("style", &style);
            ball.class(&["nf-metro-ball"]).attr("data-line-id", &self.map[line].id).end();
        }
    }

    /// Greedily partitions the edges of each active line into trails, starting from source stations.
    fn decompose_into_trails(&self) -> Vec<(LineId, BezPath)> {
        let edges = self.map.edges.iter().zip(&self.graph.edges);
        let edges = edges.filter(|(edge, _)| !self.map[edge.line].inactive).collect_vec();
        let in_degrees = edges.iter().map(|(edge, _)| (edge.line, edge.to)).counts();
        let mut out_edges: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &(edge, placed) in edges.iter().rev() {
            out_edges.entry((edge.line, edge.from)).or_default().push((edge.to, &placed.route));
        }
        let starts = edges.iter().map(|(edge, _)| (edge.line, edge.from));
        let mut trails = Vec::new();
        for (line, mut station) in starts.sorted_by_key(|start| in_degrees.contains_key(start)) {
            let mut trail = BezPath::new();
            // Each iteration removes an edge, so the edge count bounds the loop.
            while let Some((target, route)) = out_edges.get_mut(&(line, station)).and_then(Vec::pop)
            {
                let is_continuation = !trail.elements().is_empty();
                trail.extend(route.to_path().iter().map(|element| match element {
                    PathEl::MoveTo(point) if is_continuation => PathEl::LineTo(point),
                    _ => element,
                }));
                station = target;
            }
            trails.extend((!trail.is_empty()).then_some((line, trail)));
        }
        trails
    }
}
