//! The strokes of the metro lines, with their chevrons and arrowheads.

use std::cell::LazyCell;

use itertools::Itertools;
use kurbo::{BezPath, PathEl};
use railcheck_diagram::xml::{XmlWriter, format_number};
use railcheck_layout::map::{LineId, LineStyle};

use super::arrowheads::build_arrowheads;
use super::bridges::insert_gaps;
use super::chevrons::ChevronPlacer;
use super::writer::{SvgWriter, get_muted_class};

/// Dash and gap lengths, in stroke widths. Round caps move one width from each gap to each dash.
const DASHED_PATTERN_WIDTHS: [f64; 2] = [2.0, 2.2];
const DOTTED_PATTERN_WIDTHS: [f64; 2] = [0.1, 1.9];
/// The width of a thick stroke, in stroke widths.
const THICK_WIDTH_FACTOR: f64 = 1.75;

impl SvgWriter<'_> {
    pub(super) fn write_routes(&mut self) {
        let graph = self.graph;
        let paths = graph.strokes.iter().map(|stroke| stroke.route.to_path()).collect_vec();
        let lines = graph.strokes.iter().map(|stroke| stroke.line).collect_vec();
        let paths = insert_gaps(paths, &lines, self.style);
        // Inactive lines are painted first, below the active ones.
        let mut strokes = graph.strokes.iter().zip(&paths).collect_vec();
        strokes.sort_by_key(|(stroke, _)| !self.map[stroke.line].inactive);
        for &(stroke, path) in &strokes {
            self.start_line_path(path.iter(), stroke.line);
            self.end_with_line_data("metro-line", "stroke", stroke.line);
        }
        let placer = LazyCell::new(|| ChevronPlacer::new(graph));
        for (stroke, path) in strokes.into_iter().filter(|(stroke, _)| stroke.chevrons) {
            let chevrons = placer.build_chevrons(path, self.style.chevron_radius());
            self.write_chevrons(chevrons, stroke.line);
        }
        for (line, arrowheads) in build_arrowheads(self.map, graph) {
            let color = self.line_colors[line.0].select_color(self.theme.fallback_mode());
            self.xml.start_path(arrowheads, color);
            self.end_with_line_data("metro-direction", "fill", line);
        }
    }

    /// Starts a `path` element with the colour and dash pattern of `line`.
    pub(super) fn start_line_path(
        &mut self,
        path: impl Iterator<Item = PathEl>,
        line: LineId,
    ) -> &mut XmlWriter {
        let color = self.line_colors[line.0].select_color(self.theme.fallback_mode());
        let is_thick = self.map[line].style == LineStyle::Thick;
        let width = self.style.stroke_width * if is_thick { THICK_WIDTH_FACTOR } else { 1.0 };
        let pattern = match self.map[line].style {
            LineStyle::Solid | LineStyle::Thick => None,
            LineStyle::Dashed => Some(DASHED_PATTERN_WIDTHS),
            LineStyle::Dotted => Some(DOTTED_PATTERN_WIDTHS),
        };
        let dash_array =
            pattern.map(|pattern| pattern.map(|length| format_number(length * width)).join(","));
        let element = self.xml.start_path(path, "none").stroke(color, width);
        element.attr_if("stroke-dasharray", dash_array.as_deref())
    }

    fn write_chevrons(&mut self, chevrons: BezPath, line: LineId) {
        if !chevrons.is_empty() {
            let color = self.line_colors[line.0].select_color(self.theme.fallback_mode());
            self.xml.start_path(chevrons, "none").stroke(color, self.style.stroke_width / 2.0);
            self.end_with_line_data("metro-direction", "stroke", line);
        }
    }

    /// Ends the current element with the class `{class_stem}-{line id}` and `data-line-id`.
    fn end_with_line_data(&mut self, class_stem: &str, color_property: &str, line: LineId) {
        let color_class = self.line_colors[line.0].format_class(color_property);
        let line = &self.map[line];
        let class = format!("{class_stem}-{}", line.id);
        self.xml.class(&[&class, &color_class, get_muted_class(line.inactive)]);
        self.xml.attr("data-line-id", &line.id).end();
    }
}
