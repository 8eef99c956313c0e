//! The state and helpers that the element writers share.

use std::collections::BTreeSet;

use itertools::Itertools;
use kurbo::{BezPath, Point, Rect};
use railcheck_diagram::Route;
use railcheck_diagram::geometry::RTree;
use railcheck_diagram::xml::XmlWriter;
use railcheck_layout::map::{LineId, Map};
use railcheck_layout::{GraphGeometry, Layout, Style};

use crate::color::{MIN_TEXT_CONTRAST, ModeColors, resolve_line_colors};
use crate::options::SvgOptions;
use crate::palette::{INACTIVE_COLOR, Palette};
use crate::theme::Theme;

pub(super) struct SvgWriter<'a> {
    pub xml: XmlWriter,
    pub map: &'a Map,
    pub layout: &'a Layout,
    pub graph: &'a GraphGeometry,
    pub style: &'a Style,
    pub options: &'a SvgOptions,
    pub theme: Theme<'a>,
    /// The palette of the presentation attributes.
    pub palette: Palette<'a>,
    /// The colours of each line as drawn, which are grey for an inactive line.
    pub line_colors: Vec<ModeColors>,
    /// The colours of each annotation that has its own.
    pub annotation_colors: Vec<Option<ModeColors>>,
    /// The characters to embed, for the regular and the bold face.
    pub used_characters: [BTreeSet<char>; 2],
    /// The bounds of the section boxes. Built for the transparent theme only.
    section_index: Option<RTree<()>>,
}

impl<'a> SvgWriter<'a> {
    pub fn new(map: &'a Map, layout: &'a Layout, options: &'a SvgOptions) -> Self {
        let graph = &layout.graph;
        let theme = Theme::new(&map.options);
        let mut line_colors = resolve_line_colors(map);
        for (colors, _) in line_colors.iter_mut().zip(&map.lines).filter(|(_, line)| line.inactive)
        {
            *colors = ModeColors { light: INACTIVE_COLOR.into(), dark: INACTIVE_COLOR.into() };
        }
        let annotation_colors = map.annotations.iter().map(|annotation| {
            Some(ModeColors::new(annotation.color.as_ref()?, &theme, MIN_TEXT_CONTRAST))
        });
        Self {
            line_colors,
            annotation_colors: annotation_colors.collect(),
            xml: XmlWriter::new(options.format_class_prefix()),
            map,
            layout,
            graph,
            style: &graph.style,
            options,
            palette: theme.fallback_palette(),
            used_characters: Default::default(),
            section_index: theme.is_transparent.then(|| {
                let sections = graph.sections.iter().filter(|placed| placed.section.is_some());
                RTree::new(sections.map(|placed| (placed.bounds, ())))
            }),
            theme,
        }
    }

    /// Returns `nf-metro-loose` if text at `position` is drawn directly on the host page's
    /// background, and otherwise an empty string.
    pub fn get_loose_class(&self, position: Point) -> &'static str {
        let query = Rect::from_points(position, position);
        let is_outside_sections =
            self.section_index.as_ref().is_some_and(|index| index.near(query).next().is_none());
        if is_outside_sections { "nf-metro-loose" } else { "" }
    }

    /// Returns the ids of `lines`, comma-separated.
    pub fn join_line_ids(&self, lines: impl IntoIterator<Item = LineId>) -> String {
        lines.into_iter().map(|line| &self.map[line].id).join(",")
    }

    /// Whether a station on `lines` is muted: it has at least one line, and all are inactive.
    pub fn is_muted(&self, lines: &[LineId]) -> bool {
        !lines.is_empty() && lines.iter().all(|&line| self.map[line].inactive)
    }
}

pub(super) fn get_muted_class(is_muted: bool) -> &'static str {
    if is_muted { "nf-metro-muted" } else { "" }
}

pub(super) fn build_polyline(points: impl IntoIterator<Item = impl Into<Point>>) -> BezPath {
    Route::polyline(points).to_path()
}
