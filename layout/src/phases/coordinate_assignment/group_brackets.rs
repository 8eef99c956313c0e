//! Stacks the captioned brackets of `group` directives outside the other content of their cluster.

use itertools::Itertools;
use kurbo::{Point, Rect, Size};

use super::assigner::CoordinateAssigner;
use crate::geometry::GroupBracket;
use crate::map::Group;
use crate::phases::ids::{ClusterId, NodeId, VertexId};
use crate::phases::labels::{self, LabelGeometry};
use crate::util::direction::get_sides;
use crate::util::interval_map::IntervalMap;
use crate::util::line_breaking::TextBlock;
use crate::util::numeric::round_to_i32;
use crate::util::pair::Bound;

const TICK_LENGTH_PX: f64 = 5.0;
/// Between a bracket and the content or bracket inside it.
const CROSS_GAP_PX: f64 = 6.0;
/// Added to both ends of a bracket's interval when testing for overlap.
const MAIN_MARGIN_PX: f64 = 4.0;
/// The font size of a caption, relative to a station label's.
const CAPTION_SCALE: f64 = 0.95;
/// A caption up to this wide is not wrapped, however short its bracket.
const MIN_WRAP_WIDTH_EM: f64 = 14.0;

impl CoordinateAssigner<'_> {
    /// Returns the brackets of `groups` in `cluster`, and the bounding box of them and `content`.
    pub fn lay_out_group_brackets(
        &self,
        cluster: ClusterId,
        groups: &[&Group],
        content: Rect,
    ) -> (Vec<GroupBracket>, Rect) {
        let labels::Input { style, grid, layered, .. } = self.input;
        let to_page = self.get_page_transform(cluster);
        // For each side, the distance from `content` that earlier brackets occupy.
        let mut occupied_depths: [IntervalMap<f64>; 2] = Default::default();
        let (mut brackets, mut bounds) = (Vec::new(), content);
        for group in groups {
            let nodes = (group.stations.iter())
                .map(|&station| layered.vertex_nodes[VertexId::from_station(station)][0])
                .filter(|&node| layered.get_cluster(node) == cluster)
                .collect_vec();
            let coordinates = nodes.iter().map(|&node| self.main_coordinates[node]);
            let Some((first, last)) = coordinates.minmax().into_option() else { continue };
            let (first, last) =
                (first - 2.0 * style.marker_radius, last + 2.0 * style.marker_radius);
            let bound = Bound::max_if(
                !group.above.unwrap_or_else(|| self.has_fewer_vertices_above(cluster, &nodes)),
            );
            let side = get_sides(grid.placements[cluster].flow.axis().cross())[bound];

            let font_size = CAPTION_SCALE * style.label_size;
            let block = TextBlock::new(
                &group.label,
                font_size,
                true,
                ((last - first) / font_size).max(MIN_WRAP_WIDTH_EM),
            );
            let caption = LabelGeometry::from_text(&block, side, Size::ZERO);
            let caption_box = to_page.inverse().transform_rect_bbox(caption.compute_bounds());
            let center = first.midpoint(last);
            let (start, end) =
                (first.min(center + caption_box.x0), last.max(center + caption_box.x1));

            let interval = i64::from(round_to_i32(start - MAIN_MARGIN_PX))
                ..i64::from(round_to_i32(end + MAIN_MARGIN_PX));
            let overlaps = occupied_depths[bound].find_overlaps(interval.clone());
            let tip_depth = overlaps.map(|(_, depth)| depth).fold(0.0, f64::max) + CROSS_GAP_PX;
            let bar_depth = tip_depth + TICK_LENGTH_PX;
            let outer_depth = bar_depth + caption_box.y0.abs().max(caption_box.y1.abs());
            occupied_depths[bound].insert(interval, outer_depth);

            let get_point = |main: f64, depth: f64| {
                Point::new(main, [content.y0 - depth, content.y1 + depth][bound])
            };
            let bracket =
                [(first, tip_depth), (first, bar_depth), (last, bar_depth), (last, tip_depth)]
                    .map(|(main, depth)| to_page * get_point(main, depth));
            let caption =
                caption.translate((to_page * get_point(center, bar_depth)).to_vec2()).label;
            brackets.extend(caption.map(|caption| GroupBracket { bracket, caption }));
            bounds = bounds
                .union_pt(get_point(start, outer_depth))
                .union_pt(get_point(end, outer_depth));
        }
        (brackets, bounds)
    }

    /// Whether the layers of `nodes` have fewer other vertex nodes above them than below. A bracket
    /// beyond other stations would appear to group those.
    fn has_fewer_vertices_above(&self, cluster: ClusterId, nodes: &[NodeId]) -> bool {
        let labels::Input { layered, order, .. } = self.input;
        let signs = nodes.iter().flat_map(|&node| {
            (order.layers[cluster][layered.get_layer(node)].iter())
                .filter(move |&&other| {
                    layered
                        .get_vertex(other)
                        .is_some_and(|vertex| Some(vertex) != layered.get_vertex(node))
                })
                .map(move |&other| (self.cross_origins[other] - self.cross_origins[node]).signum())
        });
        signs.sum::<i32>() > 0
    }
}
