//! Converts a layout to the `Diagram` that the oracle checks.

use kurbo::Shape;
use railcheck_diagram::{
    Diagram, ElementRef, Geometry, GroupId, LineId, NodeId, Role, Scene, SceneItem, StrokeStyle,
};

use crate::geometry::page::Layout;
use crate::geometry::{PlacedStation, PlacedText};
use crate::map::{Map, Station};
use crate::style::Style;

/// The maximum error of the Bézier approximation of an arc.
const ARC_TOLERANCE_PX: f64 = 0.1;
/// The outline width of a section's box: SVG's default `stroke-width`.
const SECTION_OUTLINE_WIDTH_PX: f64 = 1.0;

impl Layout {
    /// Returns the model and scene of this layout of `map`.
    #[must_use]
    pub fn to_diagram(&self, map: &Map) -> Diagram {
        let graph = &self.graph;
        let model = graph.to_model(map);
        let mut builder = SceneBuilder::default();
        for text in self.title.iter().chain(&self.caption).chain(&self.annotations) {
            builder.add_text(Role::Title, None, text);
        }
        for (index, section) in graph.sections.iter().enumerate() {
            let owner = Some(ElementRef::Group(GroupId(index)));
            if section.section.is_some() {
                builder.add_shape(Role::GroupBox, owner, &section.bounds, SECTION_OUTLINE_WIDTH_PX);
            }
            if let Some(header) = &section.header {
                if let Some(badge) = &header.badge {
                    builder.add_shape(Role::Badge, owner, &badge.circle, 0.0);
                    builder.add_text(Role::InnerLabel, owner, &badge.lay_out_number());
                }
                builder.add_text(Role::Header, owner, &header.name);
            }
        }
        for stroke in &graph.strokes {
            let geometry =
                Geometry::Stroke { path: stroke.route.to_path(), width: graph.style.stroke_width };
            builder.add_item(Role::Route, Some(ElementRef::Line(LineId(stroke.line.0))), geometry);
        }
        for (index, (placed, station)) in graph.stations.iter().zip(&map.stations).enumerate() {
            if !station.hidden {
                builder.add_station(
                    Some(ElementRef::Node(NodeId(index))),
                    placed,
                    station,
                    &graph.style,
                );
            }
        }
        for (index, edge) in graph.edges.iter().enumerate() {
            if let Some(label) = &edge.label {
                builder.add_text(Role::Label, Some(ElementRef::Edge(index)), label);
            }
        }
        for bracket in &graph.group_brackets {
            builder.add_text(Role::Title, None, &bracket.caption);
        }
        if let Some(legend) = &self.legend {
            builder.add_shape(Role::LegendBox, Some(ElementRef::Legend), &legend.bounds, 0.0);
            for row in &legend.rows {
                builder.add_text(Role::InnerLabel, Some(ElementRef::Legend), &row.text);
            }
        }
        let scene = Scene { background: None, items: builder.items };
        Diagram { canvas: self.canvas, model, scene, ..Diagram::default() }
    }
}

#[derive(Default)]
struct SceneBuilder {
    items: Vec<SceneItem>,
}

impl SceneBuilder {
    fn add_item(&mut self, role: Role, owner: Option<ElementRef>, geometry: Geometry) {
        self.items.push(SceneItem {
            role,
            owner,
            geometry,
            colors: None,
            stroke_style: StrokeStyle::default(),
        });
    }

    fn add_shape(
        &mut self,
        role: Role,
        owner: Option<ElementRef>,
        shape: &impl Shape,
        outline: f64,
    ) {
        self.add_item(
            role,
            owner,
            Geometry::Shape { path: shape.to_path(ARC_TOLERANCE_PX), outline_width: outline },
        );
    }

    fn add_text(&mut self, role: Role, owner: Option<ElementRef>, text: &PlacedText) {
        for run in text.iter_text_runs().filter(|run| !run.text.trim().is_empty()) {
            self.add_item(role, owner, Geometry::Text(run));
        }
    }

    fn add_station(
        &mut self,
        owner: Option<ElementRef>,
        placed: &PlacedStation,
        station: &Station,
        style: &Style,
    ) {
        if let Some((bar, width)) = placed.compute_interchange_bar(style) {
            let width = width + style.marker_outline;
            self.add_item(
                Role::Bar,
                owner,
                Geometry::Stroke { path: bar.to_path(ARC_TOLERANCE_PX), width },
            );
        }
        if let Some(rhombus) = placed.build_rhombus(station) {
            self.add_shape(Role::Marker, owner, &rhombus, style.marker_outline);
        } else {
            for shape in placed.iter_marker_shapes(station) {
                self.add_shape(Role::Marker, owner, &shape, style.marker_outline);
            }
        }
        for icon in &placed.icons {
            self.add_shape(Role::Icon, owner, &icon.bounds, 0.0);
            self.add_text(Role::InnerLabel, owner, &icon.type_label);
        }
        let captions = placed.icons.iter().filter_map(|icon| icon.caption.as_ref());
        for label in placed.label.iter().chain(captions) {
            self.add_text(Role::Label, owner, label);
        }
    }
}
