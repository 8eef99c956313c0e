//! The topology and style from which labels and coordinates are computed.

use kurbo::Axis;

use crate::Style;
use crate::map::Map;
use crate::phases::block_alignment::BlockAlignment;
use crate::phases::crossing_minimisation::NodeOrder;
use crate::phases::grid::Grid;
use crate::phases::layered_graph::LayeredGraph;
use crate::phases::line_ordering::LineOrdering;
use crate::phases::preprocess::ClusteredGraph;

/// The default distance between columns with horizontal labels, before `font_scale`.
const DEFAULT_COLUMN_PITCH_PX: f64 = 56.0;
/// The same for rotated labels or a vertical flow.
const NARROW_COLUMN_PITCH_PX: f64 = 40.0;

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub map: &'a Map,
    pub style: &'a Style,
    pub graph: &'a ClusteredGraph,
    pub grid: &'a Grid,
    pub layered: &'a LayeredGraph,
    pub order: &'a NodeOrder,
    pub alignment: &'a BlockAlignment,
    pub ordering: &'a LineOrdering,
}

impl Input<'_> {
    /// Returns the rotation of station labels in degrees, if a flow along `axis` has one.
    pub fn get_label_angle(&self, axis: Axis) -> Option<f64> {
        self.map
            .options
            .label_angle
            .filter(|degrees| degrees % 180.0 != 0.0 && axis == Axis::Horizontal)
    }

    /// Returns the minimum distance in px between the columns of a flow along `axis`.
    pub fn get_column_pitch(&self, axis: Axis) -> f64 {
        let options = &self.map.options;
        let (spacing, default) = match axis {
            Axis::Horizontal if self.get_label_angle(axis).is_none() => {
                (options.x_spacing, DEFAULT_COLUMN_PITCH_PX)
            }
            Axis::Horizontal => (options.x_spacing, NARROW_COLUMN_PITCH_PX),
            Axis::Vertical => (options.y_spacing, NARROW_COLUMN_PITCH_PX),
        };
        spacing.unwrap_or(default * self.style.font_scale)
    }
}
